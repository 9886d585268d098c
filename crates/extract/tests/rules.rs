mod common;

use expect_test::{Expect, expect};

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&common::rules("prd.md", text));
}

#[test]
fn limits_are_refused_beyond_and_accepted_at_the_edge() {
    check(
        "A stay must not exceed 12 hours.\n\nTop-ups under £2.50 are rejected.\n\nThe minimum height is 150 cm.",
        expect![[r#"
            rule Stay limit
              inputs  stay: duration in hours
              output  outcome: verdict
              a: when stay > 12 hours then rejected  # L1
              b: when stay = 12 hours then accepted  # L1
            rule Top ups amount limit
              inputs  top ups: yes/no, amount: money in £
              output  outcome: verdict
              a: when top ups and amount < £2.50 then rejected  # L3
              b: when top ups and amount = £2.50 then accepted  # L3
            rule Height limit
              inputs  height: number of cm
              output  outcome: verdict
              a: when height < 150 cm then rejected  # L5
              b: when height = 150 cm then accepted  # L5
        "#]],
    );
}

#[test]
fn a_range_has_two_edges_and_a_step() {
    check(
        "A top-up must be between $5 and $200 inclusive, in multiples of $5.",
        expect![[r#"
        rule Top up limit
          inputs  top up: money in $
          output  outcome: verdict
          a: when top up < $5 then rejected  # L1
          b: when top up = $5 then accepted  # L1
          c: when top up > $200 then rejected  # L1
          d: when top up = $200 then accepted  # L1
          e: when top up is not a multiple of $5 then rejected  # L1
    "#]],
    );
}

#[test]
fn a_bound_that_picks_out_cases_is_a_threshold_and_no_limit() {
    check(
        "A warden must approve fines over $90.\n\nA ticket expires after two hours.\n\nGates close from 9:30 pm.",
        expect![[r#"
            rule Warden fine amount threshold
              inputs  warden: yes/no, fine amount: money in $
              output  outcome: any
              a: when warden and fine amount > $90 then outcome changes with fine amount  # L1
            rule Ticket duration threshold
              inputs  ticket: yes/no, duration: duration in hours
              output  outcome: any
              a: when ticket and duration > 2 hours then outcome changes with duration  # L3
                 or when ticket and duration >= 2 hours then outcome changes with duration  # L3
            rule Gates close time threshold
              inputs  gates close: yes/no, time: time of day
              output  outcome: any
              a: when gates close and time >= 21:30 then outcome changes with time  # L5
        "#]],
    );
}

#[test]
fn values_side_by_side_are_kinds_of_one_thing() {
    check(
        "The levy is 2% for cars, 5% for vans and 8% for everything else, apart from ambulances, which pay nothing.",
        expect![[r#"
        rule Levy
          inputs  kind: other | cars | vans | ambulances
          output  levy: percentage
          a: when kind is cars then levy = 2%  # L1
          b: when kind is vans then levy = 5%  # L1
          c: otherwise levy = 8%  # L1
          d: when kind is ambulances then levy = 0%, overrides a, b  # L1
    "#]],
    );
}

#[test]
fn a_higher_tier_overrides_the_lower() {
    check(
        "- Top-ups of $50 or more earn a 5% bonus.\n- Top-ups of $100 or more earn a 12% bonus.",
        expect![[r#"
            rule Bonus
              inputs  top ups: yes/no, amount: money in $
              output  bonus: percentage
              a: when top ups and amount >= $50 then bonus = 5%  # L1
              b: when top ups and amount >= $100 then bonus = 12%, overrides a  # L2
              c: when top ups and amount >= $50 then bonus changes with amount  # L1
        "#]],
    );
}

#[test]
fn nothing_has_to_change_where_a_scale_starts() {
    check(
        "A stay over 0 hours and up to 2 hours costs $3. A stay over 2 hours and up to 5 hours costs $7.",
        expect![[r#"
            rule Price
              inputs  stay: yes/no, duration: duration in hours
              output  price: money in $
              a: when stay and duration > 0 hours and duration <= 2 hours then price = $3  # L1
              b: when stay and duration > 2 hours and duration <= 5 hours then price = $7  # L1
              c: when stay and duration <= 5 hours then price changes with duration  # L1
        "#]],
    );
}

#[test]
fn exceptions_and_precedence_carry_across_sentences() {
    check(
        "Drivers have ten minutes to leave, and residents have twenty. For lorries it is five minutes, and residents do not \
         change that. Blue badges of any kind get forty minutes.",
        expect![[r#"
            rule Period
              inputs  kind: other | drivers | residents, lorries: yes/no, blue badges: yes/no
              output  period: duration in minutes
              a: when kind is drivers then period = 10 minutes  # L1
              b: when kind is residents then period = 20 minutes  # L1
              c: when lorries then period = 5 minutes, overrides b  # L1
              d: when blue badges then period = 40 minutes, overrides a, b, c  # L1
        "#]],
    );
}

#[test]
fn a_rate_takes_its_floor_its_ceiling_and_the_documents_rounding() {
    check(
        "All amounts are rounded up to the cent.\n\nThe booking fee is 4% of the price, with a minimum of 50 cents and a \
         maximum of $6. It is waived for residents.",
        expect![[r#"
            rule Booking fee
              inputs  residents: yes/no, amount: money in $
              output  booking fee: money in $
              a: otherwise booking fee = min(max(ceil(4% * amount, $0.01), $0.50), $6)  # L3, L1
              b: when residents then booking fee = $0  # L3
        "#]],
    );
}

#[test]
fn tables_give_kinds_ranges_and_units_from_their_headers() {
    check(
        "| Vehicle | Length (cm) | Day rate (USD) |\n|-|-|-|\n| Car or motorbike | up to 500 | 12 |\n| Van | 501–700 | 18 |\n\
         | Coach | over 700 | not available |\n\n| Band | Points |\n|-|-|\n| Low | 0 to 3 |\n| High | 4 or more |",
        expect![[r#"
            rule Day rate
              inputs  vehicle: car | motorbike | van | coach, length: number of cm
              output  day rate: money in $
              a: when vehicle is car | motorbike and length <= 500 cm then day rate = $12  # L3
              b: when vehicle is van and length >= 501 cm and length <= 700 cm then day rate = $18  # L4
              c: when vehicle is coach and length > 700 cm then rejected  # L5
            rule Band
              inputs  points: number
              output  band: low | high
              a: when points >= 0 and points <= 3 then band = low  # L9
              b: when points >= 4 then band = high  # L10
        "#]],
    );
}

#[test]
fn the_glossary_turns_a_word_into_its_members() {
    check(
        "## Definitions\n\nThere are three permit kinds: resident permit, trade permit and visitor permit. \"Paid permits\" \
         means all of them except resident permit.\n\n## Permits\n\nFor paid permits, the length must be at least 7 days.",
        expect![[r#"
            rule Permits: permit kinds length limit
              inputs  permit kinds: trade permit | visitor permit, length: duration in days
              output  outcome: verdict
              a: when permit kinds is trade permit | visitor permit and length < 7 days then rejected  # L7
              b: when permit kinds is trade permit | visitor permit and length = 7 days then accepted  # L7
        "#]],
    );
}

#[test]
fn a_later_note_supersedes_the_one_figure_that_it_speaks_of() {
    check(
        "## Fines\n\nA lost ticket costs $25.\n\nThe towing fee is $120.\n\n## Change log\n\n| Date | Change |\n|-|-|\n\
         | 3 May 2024 | The towing fee rises to $140. |\n| 9 June 2024 | The towing fee goes up from $140 to $150. |\n\
         | 1 July 2024 | Dropped the proposed $2 card surcharge. |",
        expect![[r#"
            rule Fines: price
              inputs  lost ticket: yes/no
              output  price: money in $
              a: when lost ticket then price = $25  # L3
            rule Towing fee
              output  towing fee: money in $
              a: otherwise towing fee = $150  # L12, L5
                 formerly otherwise towing fee = $120  # L5
                 formerly otherwise towing fee = $140  # L11, L5
        "#]],
    );
}

#[test]
fn a_note_that_fits_two_figures_leaves_both_in_doubt() {
    check(
        "The north gate fee is $4.\n\nThe south gate fee is $5.\n\nUpdate: the gate fee is now $7.",
        expect![[r#"
        rule Fee
          inputs  gate: north | south
          output  fee: money in $
          a: when gate is north then fee = $4  # L1
             or when gate is north then fee = $7  # L5, L1
          b: when gate is south then fee = $5  # L3
             or when gate is south then fee = $7  # L5, L3
    "#]],
    );
}

#[test]
fn references_dates_and_examples_are_no_figures() {
    check("Section 4.2 applies from 1 March 2025 in zone 3.\n\nExample: a car pays $2. A van pays $3.", expect![""]);
}
