//! Each feature of call plans, through a probe and through a generated test.

use expect_test::{expect, expect_file};
use itertools::Itertools;
use proviso_domain::{Assertion, Driver, DriverBody, Observation, Verdict};
use proviso_languages::{Suite, TestRun};

use crate::fixture::{Prepared, arguments, suite, verdicts};

pub const ROOMS: &str = include_str!("rooms.txt");

const BOOKINGS: &str = r#"
driver(earlier: list of (room: store.RoomID, length: duration, mine: bool), room: store.RoomID) observes store.Credits or refusal
let rooms: map of store.RoomID to store.Room = {"a": {Kind: Desk}, "b": {Kind: Studio}}
let saved: map of text to store.Booking
let office = must NewOffice(fake {
  Room(id) {
    if not has(rooms, id) { fail store.ErrMissing }
    return rooms[id]
  }
  Bookings(member) { return [booking for booking in saved if booking.Member == member] }
  Add(bookings) {
    for booking in bookings { saved[booking.Ref] = booking }
  }
}, fake {}, empty)
for i, it in earlier {
  must office.Book({Ref: "r" + i, Member: if it.mine then "ann" else "bob", Room: it.room, Length: it.length})
}
observe office.Book({Member: "ann", Room: room, Length: 3h})"#;

const FAILURES: &str = r#"
driver(times: int, failing: int, isBroke: bool) observes store.Credits
let charges: list of store.Credits
let refunded: store.Credits
let adds = 0
let wallet = fake Wallet {
  Charge(_, amount) {
    if isBroke { fail "no credits" }
    charges += amount
  }
  Refund(_, amount) { refunded += amount }
}
let rooms = fake store.Store {
  Room() { return {} }
  Add() {
    adds += 1
    if adds == failing { fail "disk is full" }
  }
}
let office = NewOffice(rooms, wallet, empty)
repeat times { try office.Book({Length: 1h}) }
observe sum(charges) - refunded"#;

const CLOCK: &str = r#"
driver(now: instant, wait: duration) observes int or refusal
let steps = 0
let rooms = fake store.Store {
  Within(work) {
    steps += 1
    work()
  }
  Add() { steps += 10 }
}
let office = Office{store: rooms, clock: fake { Now() { return now } }}
let booking = store.Booking{From: now + Notice * 2}
now += wait
office.Cancel(booking)
observe steps"#;

const NOTICES: &str = r#"
driver(isMissing: bool) observes text
let sent: list of text
let office = must NewOffice(fake { Room() { if isMissing { fail store.ErrMissing } else { return {} } } }, fake {}, empty)
office.Notify = fake (member, message) { sent += member + ":" + message }
office.Rates[Desk] = 7
let accepted, price = try office.Book({Ref: "x", Member: "ann", Length: 1h})
if accepted and len(sent) > 0 and try office.Book({Ref: "y", Member: "bob"}) {
  observe sent[len(sent) - 1] + price
} else if not accepted {
  observe "none"
}
observe "other""#;

const NESTED: &str = r#"
driver(zones: list of (type: text, hours: int), limit: int) observes duration
let plan = Plan{Hours: {}, Limit: limit, Usage: {Bookings: [{Length: 30min} for _ in 2]}}
for zone in zones { plan.Hours[zone.type] += zone.hours * 1h }
delete(plan.Hours, "west")
observe plan.Spare("east") + plan.Spare("west") / 2"#;

const RACE: &str = r#"
driver(atOnce: bool, seats: int) observes int
let room = store.Room{Seats: seats}
let office = Office{store: fake {
  Room() { return room }
  SaveRoom(changed) {
    meet
    room = changed
  }
}}
let entered = 0
together if atOnce {
  if try office.ENTER("a") { entered += 1 }
} and {
  if try office.ENTER("a") { entered += 1 }
}
observe entered"#;

/// Every case agrees as a test, and as a probe where it names a value or a refusal. The files pass `go vet`.
fn all_agree(prepared: &mut Prepared, suites: &[Suite]) -> TestRun {
    let drivers = suites.iter().map(|suite| suite.driver.clone()).collect_vec();
    for (suite, probe) in suites.iter().zip(prepared.bench.build_probes(&drivers).unwrap()) {
        let cases = &suite.groups[0].cases;
        let calls = cases.iter().map(|case| case.arguments.clone()).collect_vec();
        let source = prepared.bench.driver_source(&suite.driver).unwrap_or_default();
        let probe = probe.unwrap_or_else(|problem| panic!("{problem}\n{source}"));
        for (case, observed) in cases.iter().zip(prepared.bench.observe(probe, &calls).unwrap()) {
            match (&case.assertion, observed) {
                (Assertion::RefusedWith(part), Observation::Refused(message)) => assert!(message.contains(part)),
                (Assertion::Returns(value), observed) => {
                    assert_eq!(observed, Observation::Returned(Some(value.clone())), "{source}")
                }
                (assertion, observed) => panic!("{assertion:?}, and the probe observed {observed:?}"),
            }
        }
    }
    let run = prepared.run(suites);
    assert!(run.outcomes.iter().flatten().all(|outcome| outcome.verdict == Verdict::Agrees), "{}", verdicts(&run));
    assert_eq!(prepared.adopt(&run, &["vet"]), (true, String::new()));
    run
}

fn features(prepared: &Prepared) -> Vec<Suite> {
    let two = "room='a',length=3600s,mine=true/room='b',length=60s,mine";
    let bookings = format!(
        "none | earlier=[] room='a' | 6
         one is another's | earlier=[{two}=false] room='b' | 15
         two | earlier=[{two}=true] room='b' | refused too many
         unknown | earlier=[] room='z' | refused no such room"
    );
    let features = [
        ("Keyed store", "Office.Book", BOOKINGS, bookings.as_str()),
        (
            "Failures",
            "Office.Book",
            FAILURES,
            "never | times=3 failing=0 isBroke=false | 6
             second | times=3 failing=2 isBroke=false | 4
             always | times=3 failing=0 isBroke=true | 0",
        ),
        (
            "Clock",
            "Office.Cancel",
            CLOCK,
            "in time | now=2030-01-31T09:00 wait=7200s | 11\nlate | now=2030-01-31T09:00 wait=7201s | refused too late",
        ),
        (
            "Notices",
            "Office.Book",
            NOTICES,
            "found | isMissing=false | 'bob:booked-y7'\nmissing | isMissing=true | 'none'",
        ),
        (
            "Nested",
            "Plan.Spare",
            NESTED,
            "one | zones=[type='east',hours=2/type='east',hours=1/type='west',hours=9] limit=1 | 8100s
             both | zones=[] limit=2 | -5400s",
        ),
        (
            "Package clock",
            "Expiry",
            "driver(days: uint) observes instant\ntoday = fake () { return 2030-01-31 - 90min }\nobserve Expiry(days)",
            "two | days=2 | 2030-02-01T22:30",
        ),
        (
            "Libraries",
            "Opens",
            r#"driver(day: instant) observes bool
               observe Opens(day.Weekday(), must time.LoadLocation("UTC")) and Share(7 / 2, float64(maxBookings)) == 1.75"#,
            "saturday | day=2030-02-02T00:00 | true\nsunday | day=2030-02-03T00:00 | false",
        ),
    ];
    let suites = features.map(|(title, function, text, table)| {
        suite(title, prepared.written(&format!("rooms.{function}"), text), table)
    });
    suites.into()
}

#[test]
fn fakes_clocks_and_sequences_run_and_read_as_go() {
    let mut prepared = Prepared::new(ROOMS);
    let suites = features(&prepared);
    let run = all_agree(&mut prepared, &suites);
    expect_file!["rooms_prd_test.go.txt"].assert_eq(&run.files[0].text);
}

#[test]
fn source_text_has_lists_and_declarations_whose_names_never_clash() {
    let mut prepared = Prepared::new(ROOMS);
    let as_source = |suite: Suite| {
        let source = prepared.bench.driver_source(&suite.driver).unwrap();
        Suite { driver: Driver { body: DriverBody::Source(source), ..suite.driver }, ..suite }
    };
    let suites = features(&prepared).into_iter().map(as_source).collect_vec();
    let run = all_agree(&mut prepared, &suites);
    assert!(run.files[0].text.contains("type fakeStore4 struct"));

    let broken = "driver() observes int\nsource\n  return one()\ndeclarations\n  func one() int { return two }";
    let broken = prepared.written("rooms.Seats", broken);
    assert_eq!(prepared.bench.build_probes(&[broken]).unwrap(), [Err("line 3: undefined: two".into())]);
}

#[test]
fn a_race_shows_on_every_run_and_a_lock_passes() {
    let mut prepared = Prepared::new(ROOMS);
    let [racy, locked] = ["Enter", "EnterLocked"]
        .map(|name| prepared.written(&format!("rooms.Office.{name}"), &RACE.replace("ENTER", name)));
    let table = |entered| {
        format!(
            "serial | atOnce=false seats=1 | 1\nat once | atOnce=true seats=1 | {entered}\nroom for both | atOnce=true seats=2 | 2"
        )
    };
    let run = all_agree(&mut prepared, &[suite("Racy", racy.clone(), &table(2)), suite("Locked", locked, &table(1))]);
    assert!(run.files[0].text.contains("threads.meet()"));

    let probe = prepared.bench.build_probes(&[racy]).unwrap().remove(0).unwrap();
    let observed = prepared.bench.observe(probe, &vec![arguments("atOnce=true seats=1"); 200]).unwrap();
    assert_eq!(observed.iter().unique_by(|it| format!("{it:?}")).count(), 1, "{observed:?}");
    let (passed, output) = prepared.adopt(&run, &["test", "-race", "-count=3"]);
    assert!(passed, "{output}");
}

#[test]
fn a_deadlock_times_out_and_a_refused_set_up_is_no_refusal() {
    let mut prepared = Prepared::new(ROOMS);
    let hold = "driver(seats: int) observes refusal
        let office = Office{}
        together { try office.Hold(seats) } and { try office.Hold(seats) }";
    let set_up = "driver(seats: int) observes refusal\nlet office = Office{}\nmust office.Hold(seats)\noffice.Hold(1)";
    let drivers = [hold, set_up].map(|text| prepared.written("rooms.Office.Hold", text));
    let probes = prepared.bench.build_probes(&drivers).unwrap();
    let observed =
        probes.into_iter().flat_map(|probe| prepared.bench.observe(probe.unwrap(), &[arguments("seats=5")]).unwrap());
    let observed = format!("{:?}\n", observed.collect_vec());
    let table = "few | seats=4 | accepted\nmany | seats=5 | refused";
    let run = prepared.run(&drivers.map(|driver| suite("", driver, table)));
    expect![[r#"
        [TimedOut, Crashed { message: "panic: the room is full", in_focal: false }]
        TestOfficeHold/few agrees
        TestOfficeHold/many timed out: panic: deadlock: the two threads did not finish within 3 seconds
        TestOfficeHold_2/few agrees
        TestOfficeHold_2/many failed in set-up: panic: the room is full
    "#]]
    .assert_eq(&(observed + &verdicts(&run)));
}

#[test]
fn reasons_bounds_and_differences_can_pass_and_can_fail() {
    let mut prepared = Prepared::new(ROOMS);
    let expiry = "driver(days: uint) observes instant\ntoday = fake () { return 2030-01-01 }\nobserve Expiry(days)";
    let hold = prepared.written("rooms.Office.Hold", "driver(seats: int) observes refusal\nOffice{}.Hold(seats)");
    let run = prepared.run(&[
        suite(
            "",
            hold,
            "yes | seats=5 | refused is full\nno | seats=5 | refused 100% \"shut\"\nnone | seats=1 | refused full",
        ),
        suite(
            "",
            prepared.driver("rooms.Seats"),
            "yes | tables=2 | >= 8\nno | tables=2 | >= 9\nyes | tables=2 | <= 8\nno | tables=2 | <= 7
             yes | tables=2 | -4 over tables=3\nno | tables=2 | 4 over tables=3",
        ),
        suite(
            "",
            prepared.driver("rooms.Share"),
            "yes | part=0.3 whole=0.1 | >= 3\nno | part=0 whole=0 | <= 1\nyes | part=0.3 whole=1 | 0.2 over part=0.1",
        ),
        suite(
            "",
            prepared.written("rooms.Expiry", expiry),
            "yes | days=1 | <= 2030-01-02T00:00\nno | days=1 | >= 2030-01-02T00:01\nyes | days=2 | 86400s over days=1",
        ),
    ]);
    expect![[r#"
        TestOfficeHold/yes agrees
        TestOfficeHold/no disagrees: rooms_prd_test.go:33: Office.Hold(seats: 5) failed with "the room is full", want a message with "100% \"shut\""
        TestOfficeHold/none disagrees: rooms_prd_test.go:31: Office.Hold(seats: 1) succeeded, want an error
        TestSeats/yes agrees
        TestSeats/no disagrees: rooms_prd_test.go:52: Seats(2) = 8, want at least 9
        TestSeats/yes_(2) agrees
        TestSeats/no_(2) disagrees: rooms_prd_test.go:69: Seats(2) = 8, want at most 7
        TestSeats/yes_(3) agrees
        TestSeats/no_(3) disagrees: rooms_prd_test.go:88: Seats(2) - Seats(3) = -4, want 4
        TestShare/yes agrees
        TestShare/no disagrees: rooms_prd_test.go:124: Share(0, 0) = NaN, want at most 1
        TestShare/yes_(2) agrees
        TestExpiry/yes agrees
        TestExpiry/no disagrees: rooms_prd_test.go:170: Expiry(days: 1) = 2030-01-02 00:00:00 +0000 UTC, want at least 2030-01-02 00:01:00 +0000 UTC
        TestExpiry/yes_(2) agrees
    "#]].assert_eq(&verdicts(&run));
    assert_eq!(prepared.adopt(&run, &["vet"]), (true, String::new()));
}

#[test]
fn every_driver_in_the_manual_builds() {
    let mut prepared = Prepared::new(ROOMS);
    let examples = include_str!("../../../../docs/drivers.md").split("```").skip(1).step_by(2);
    let texts =
        examples.filter_map(|example| Some(&example[example.find("driver(")?..])).filter(|it| !it.contains('…'));
    let drivers = texts.map(|text| prepared.written("rooms.Office.Book", text)).collect_vec();
    let built = prepared.bench.build_probes(&drivers).unwrap();
    assert_eq!(built.into_iter().map(|probe| probe.map(drop)).collect_vec(), vec![Ok(()); 7]);
}

#[test]
fn values_mean_in_go_what_they_mean_in_the_plan() {
    let mut prepared = Prepared::new(ROOMS);
    let truths = [
        "observe maxBookings * 1d == 48 * time.Hour and 3 * 1h / 1min == 180 and n * 90min - 30min > 2h",
        "observe -n - -2 == 0 and 10 - (n - 1) == 9 and 7 % n == 1 and not (n > 1 and n > 2)",
        "observe 2030-01-01 - (1h + 30min) < 2030-01-01 and (2030-01-01).Year() - 30 == 2000",
        "observe IsShut(fake () { fail ErrShut }) and not IsShut(fake () { fail text(ErrShut) })",
        "let room: *store.Room\nobserve room == empty or must Office{}.store.Room(\"a\").Seats > 0",
        "let room: store.Room\nlet same = &room\nsame.Seats += n\nobserve room != empty and room.Seats == 2",
        "let order = \"\"
         let step: Wallet = fake { Charge(name, _) { order += name } }
         let both = [order, text(try step.Charge(\"a\", 1)), order]
         observe both[0] + both[1] + both[2] == \"truea\"",
        "let clocks: list of Clock = [fake { Now() { return 2030-01-01 + i * 1h } } for i in n]
         observe clocks[1].Now() - clocks[0].Now() == 1h",
        "let sizes: map of int to text = {3: \"c\", 1: \"a\", n: \"b\"}
         let all = \"\"
         for size, name in sizes { all += name + size }
         observe all == \"a1b2c3\"",
        "let store = store.Room{Kind: store.Studio}\nlet len = 1\nlet err = [store.Kind]\nobserve len(err) == len and err[0] != store.Desk",
    ];
    let suites = truths.map(|steps| {
        suite(
            "",
            prepared.written("rooms.Seats", &format!("driver(n: int) observes bool\n{steps}")),
            "two | n=2 | true",
        )
    });
    all_agree(&mut prepared, &suites);
}

#[test]
fn a_cycle_of_imports_costs_only_its_own_driver() {
    let mut prepared = Prepared::new(ROOMS);
    let cyclic = prepared.written("rooms.Seats", "driver() observes uint\nobserve Seats(demo.Tables)");
    let built = prepared.bench.build_probes(&[cyclic, prepared.driver("rooms.Seats")]).unwrap();
    assert!(
        built[0].as_ref().unwrap_err().contains("cannot use example.test/town/demo") && built[1].is_ok(),
        "{built:?}"
    );
}
