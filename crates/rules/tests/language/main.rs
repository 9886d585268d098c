mod cases;
mod meaning;
mod properties;
mod questions;
mod text;

const PARKING: &str = "\
rule Parking charge
  inputs  permit: none | resident, length: duration in minutes
  output  charge: money in $
  a: when length <= 20 minutes then charge = $0  # R-1
  b: when length > 20 minutes then charge = min($2 * ceil(length / 1 hour), $18)  # R-2, R-3
     formerly when length > 20 minutes then charge = $1.50  # R-4
  c: when permit is resident then charge = $0, overrides b  # R-5";

const STAYS: &str = "\
rule Day's parking
  after Enter the car park
  inputs  permit: none | resident, stays: list of (length: duration in minutes, overnight: yes/no)
  output  charge: money in $
  let billed = sum of stays.length where not overnight  # R-4
  given all of stays have length <= 10 hours
  examples stays.length = 15 minutes, 60 minutes
  a: when billed <= 20 minutes then charge = $0  # R-1
  b: when billed > 20 minutes then charge = min($2 * ceil(billed / 1 hour), $18)  # R-2
  c: when permit is resident then charge = $0, overrides b  # R-3
  d: otherwise charge is the same in any split of stays.length  # R-4";

const BARRIER: &str = "\
rule Barrier
  inputs  paid: yes/no
  states  closed | open | locked
  a: closed -> open on ticket when paid  # R-5
  b: open -> closed on pass  # R-6
  c: open -> locked on alarm  # R-7
  z: otherwise rejected because wrong move  # R-8";
