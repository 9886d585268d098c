//! English sentences that have no figure.

mod common;

use expect_test::{Expect, expect};

fn check(sentences: &[&str], expected: Expect) {
    expected.assert_eq(&common::rules("prd.md", &sentences.join("\n\n")));
}

#[test]
fn and_binds_before_or_unless_a_comma_says_otherwise() {
    check(
        &[
            "If the door is open and the alarm is armed or the panic button is pressed then the siren sounds.",
            "If the tank is low or the filter is blocked, and the pump is running, the lamp flashes.",
        ],
        expect![[r#"
            rule Siren sounds
              inputs  door open: yes/no, alarm armed: yes/no, panic button pressed: yes/no
              output  siren sounds: yes/no
              a: when door open and alarm armed or panic button pressed then siren sounds = yes  # L1
            rule Lamp flashes
              inputs  tank low: yes/no, filter blocked: yes/no, pump running: yes/no
              output  lamp flashes: yes/no
              a: when (tank low or filter blocked) and pump running then lamp flashes = yes  # L3
        "#]],
    );
}

#[test]
fn each_effect_is_a_rule_and_the_other_case_stays_open() {
    check(
        &["When a meter is disconnected, the system shall notify the owner and close the valve."],
        expect![[r#"
        rule Notify owner
          inputs  meter disconnected: yes/no
          output  notify owner: yes/no
          a: when meter disconnected then notify owner = yes  # L1
        rule Close valve
          inputs  meter disconnected: yes/no
          output  close valve: yes/no
          a: when meter disconnected then close valve = yes  # L1
    "#]],
    );
}

#[test]
fn unless_and_otherwise_give_the_other_case() {
    check(
        &["The heater runs unless a window is open.", "If the tank is empty, the pump stops, otherwise the pump runs."],
        expect![[r#"
            rule Heater runs
              inputs  window open: yes/no
              output  heater runs: yes/no
              a: when not window open then heater runs = yes  # L1
              b: when window open then heater runs = no  # L1
            rule Pump stops
              inputs  tank empty: yes/no
              output  pump stops: yes/no
              a: when tank empty then pump stops = yes  # L3
              b: when not tank empty then pump stops = no  # L3
            rule Pump runs
              inputs  tank empty: yes/no
              output  pump runs: yes/no
              a: when not tank empty then pump runs = yes  # L3
              b: when tank empty then pump runs = no  # L3
        "#]],
    );
}

#[test]
fn the_constraints_on_one_action_join_one_rule() {
    check(
        &[
            "A booking may be cancelled only if it is unpaid.",
            "A booking cannot be cancelled if the guest has checked in, unless the warden agrees.",
            "Only wardens and managers may delete a booking.",
        ],
        expect![[r#"
            rule Booking cancelled
              inputs  unpaid: yes/no, guest checked in: yes/no, warden agrees: yes/no
              output  outcome: verdict
              a: when not unpaid then rejected  # L1
              b: when guest checked in and not warden agrees then rejected  # L3
              c: otherwise accepted  # L1, L3
            rule Delete booking
              inputs  actor: wardens | managers | other
              output  outcome: verdict
              a: when actor is not wardens | managers then rejected  # L5
              b: otherwise accepted  # L5
        "#]],
    );
}

#[test]
fn a_prohibition_accepts_nothing() {
    check(
        &[
            "Suspended drivers cannot reserve a bay.",
            "The request is rejected with the error \"lot full\" if no bay is free.",
        ],
        expect![[r#"
            rule Reserve bay
              inputs  actor: one of drivers, suspended: yes/no
              output  outcome: verdict
              a: when actor is drivers and suspended then rejected  # L1
            rule Request
              inputs  bay free: yes/no
              output  outcome: verdict
              a: when not bay free then rejected because lot full  # L3
        "#]],
    );
}

#[test]
fn prerequisites_and_required_parts_reject_what_lacks_them() {
    check(
        &[
            "To borrow a bike, a rider must have a helmet.",
            "Staff may enter the store provided that they wear a badge and are not on leave.",
            "A delivery note must include a name, an address and a phone number.",
        ],
        expect![[r#"
            rule Borrow bike
              inputs  "rider have helmet": yes/no
              output  outcome: verdict
              a: when not "rider have helmet" then rejected  # L1
              b: otherwise accepted  # L1
            rule Enter store
              inputs  actor: one of staff, wear badge: yes/no, on leave: yes/no
              output  outcome: verdict
              a: when actor is staff and not wear badge then rejected, overrides c  # L3
              b: when actor is staff and on leave then rejected, overrides c  # L3
              c: when actor is staff then accepted  # L3
            rule Delivery note
              inputs  missing: nothing | name | address | phone number
              output  outcome: verdict
              a: when missing is nothing then accepted  # L5
              b: when missing is name | address | phone number then rejected  # L5
        "#]],
    );
}

#[test]
fn a_clause_without_a_comma_ends_where_the_next_subject_starts() {
    check(
        &["When the lid is closed the drum starts spinning and the door is locked."],
        expect![[r#"
        rule Drum starts spinning
          inputs  lid closed: yes/no
          output  drum starts spinning: yes/no
          a: when lid closed then drum starts spinning = yes  # L1
        rule Door locked
          inputs  lid closed: yes/no
          output  door locked: yes/no
          a: when lid closed then door locked = yes  # L1
    "#]],
    );
}

#[test]
fn two_inputs_are_compared() {
    check(
        &[
            "The refund must not exceed the price.",
            "If the reading is lower than the previous reading, the system shall flag the meter.",
            "The return date must be at least 2 working days after the collection date.",
        ],
        expect![[r#"
            rule Refund
              inputs  refund: money in $, price: money in $
              output  outcome: verdict
              a: when refund > price then rejected  # L1
              b: otherwise accepted  # L1
            rule Flag meter
              inputs  reading: number, previous reading: number
              output  flag meter: yes/no
              a: when reading < previous reading then flag meter = yes  # L3
            rule Return date workdays limit
              inputs  return date: yes/no, workdays: number of workdays
              output  outcome: verdict
              a: when return date and workdays < 2 workdays then rejected  # L5
              b: when return date and workdays = 2 workdays then accepted  # L5
            rule Return date
              inputs  return date: date, collection date: date
              output  outcome: verdict
              a: when return date < working days after(collection date, 2) then rejected  # L5
              b: otherwise accepted  # L5
        "#]],
    );
}

#[test]
fn a_sentence_that_is_read_only_in_part_gives_no_rule() {
    check(
        &[
            "If the van is late, the driver calls the depot or sends a message.",
            "Members may book a court.",
            "The system shall log every request.",
        ],
        expect![""],
    );
}
