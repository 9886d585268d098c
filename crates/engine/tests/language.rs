//! Every kind of rule, written by a person, passes on correct code and fails on one planted bug each.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use proviso_domain::{Knowledge, Monitor, Report, Verdict};
use proviso_engine::{Isolation, Repositories, Setup, Sheet, analyse, check, read_document, write_sheets};

const PRD: &str = "\
- FR-1 A car must not stay more than 4 hours a day in any one zone.
- FR-2 A fine is due 2 working days after it is issued. Whole-day closures are not working days.
- FR-3 A ticket opens the barrier and a passing car closes it. Any other move must be refused.
- FR-4 A top-up must raise the card's credit by its amount, and must count once if it is sent again.
- FR-5 Staff must pay $2 less than visitors, and nobody pays more than $18.
";

const SHEET: &str = r#"
reject engine rules

rule Zone limit
  inputs  stays: list of (zone: north | south, length: duration in hours)
  output  entry: verdict
  a: when any of stays grouped by zone where (sum of stays.length) > 4 hours then rejected because too long  # FR-1
  z: otherwise accepted  # FR-1

bind Zone limit to CheckStays
  stays -> items
  stays.zone -> items.zone
  stays.length -> items.length * 3600
  rejected because too long -> "too long"
  output -> refusal

  driver(items: list of (zone: text, length: duration)) observes refusal
  CheckStays([{Zone: item.zone, Length: item.length} for item in items])

rule Due date
  inputs  issued: date, closures: list of (day: date, whole: yes/no)
  output  due: date
  a: otherwise due = working days after(issued, 2, each of closures.day where whole)  # FR-2

bind Due date to Due
  issued -> issued
  closures -> closures
  closures.day -> closures.day
  closures.whole -> closures.whole
  output -> result

  driver(issued: instant, closures: list of (day: instant, whole: bool)) observes instant
  observe Due(issued, [{Day: one.day, Whole: one.whole} for one in closures])

rule Barrier
  states  closed | open
  a: closed -> open on ticket  # FR-3
  b: open -> closed on pass  # FR-3
  z: otherwise rejected  # FR-3

bind Barrier to Barrier.Handle
  event -> event
  earlier events -> earlier
  earlier events.event -> earlier.event
  output is open -> true
  output is closed -> false

  driver(earlier: list of (event: text), event: text) observes bool or refusal
  let barrier = Barrier{}
  for step in earlier { must barrier.Handle(step.event) }
  barrier.Handle(event)
  observe barrier.Open

rule Top-up
  inputs  credit: money in $, amount: money in $
  output  credit: money in $
  a: otherwise credit rises by amount  # FR-4
  b: otherwise credit is the same when repeated  # FR-4

bind Top-up to Card.TopUp
  credit -> credit * 100
  amount -> cents * 100
  repeated -> again
  output -> result * 100

  driver(credit: int, cents: int, again: bool) observes int
  let card = Card{Credit: credit}
  card.TopUp("t-1", cents)
  if again { card.TopUp("t-1", cents) }
  observe card.Credit

rule Charge
  inputs  staff: yes/no, length: duration in hours
  output  charge: money in $
  examples length = 2 hours, 20 hours
  a: when staff then charge differs by -$2 against staff = no  # FR-5
  b: otherwise charge is at most $18  # FR-5

bind Charge to Charge
  staff -> staff
  length -> hours
  output -> result * 100

  driver(staff: bool, hours: int) observes int
  observe Charge(staff, hours)
"#;

const CODE: &str = r#"package lot

import ("errors"; "time")

type Stay struct { Zone string; Length time.Duration }

func CheckStays(stays []Stay) error {
	spent := map[string]time.Duration{}
	for _, stay := range stays {
		spent[stay.Zone] += stay.Length
		if spent[stay.Zone] > 4*time.Hour { return errors.New("stayed too long") }
	}
	return nil
}

type Closure struct { Day time.Time; Whole bool }

func Due(day time.Time, closures []Closure) time.Time {
	for left := 2; left > 0; {
		day = day.AddDate(0, 0, 1)
		open := day.Weekday() != time.Saturday && day.Weekday() != time.Sunday
		for _, closure := range closures { open = open && !(closure.Whole && closure.Day.Equal(day)) }
		if open { left-- }
	}
	return day
}

type Barrier struct{ Open bool }

func (b *Barrier) Handle(event string) error {
	if b.Open == (event == "ticket") { return errors.New("wrong move") }
	b.Open = event == "ticket"
	return nil
}

type Card struct { Credit int; last string }

func (c *Card) TopUp(id string, cents int) {
	if id != c.last { c.Credit += cents }
	c.last = id
}

func Charge(staff bool, hours int) int {
	cents := min(hours*200, 1800)
	if staff { cents -= 200 }
	return cents
}
"#;

const BUGS: [(&str, &str); 5] = [
    ("] += stay", "] = stay"),
    ("closure.Whole && ", ""),
    (r#"b.Open == (event == "ticket")"#, r#"!b.Open && event == "pass""#),
    ("c.last = id", ""),
    ("if staff {", "if staff && hours < 9 {"),
];

fn report(code: &str) -> Report {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("go.mod"), "module example.com/lot\n\ngo 1.22\n").unwrap();
    fs::write(folder.path().join("lot.go"), code).unwrap();
    let documents = [read_document("prd.md", PRD.as_bytes()).unwrap()];
    let sheets = [Sheet { name: "lot.sheet".into(), text: SHEET.into() }];
    let knowledge = analyse(&documents, &Knowledge::default()).unwrap();
    let (knowledge, _) = write_sheets(&knowledge, &documents, &sheets, Some(&Repositories::at(&folder)))
        .unwrap_or_else(|error| panic!("{error}"));
    let setup =
        Setup { cache_dir: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), isolation: Isolation::Sandboxed };
    check(&knowledge, &Repositories::at(&folder), &setup, &Monitor::silent()).unwrap().report
}

#[test]
fn correct_code_agrees_on_every_row() {
    let report = report(CODE);
    assert_eq!((&report.errors[..], &report.warnings[..]), (&[][..], &[][..]));
    assert_eq!(report.scenarios.iter().map(|scenario| scenario.verdict).collect_vec(), [Verdict::Agrees; 10]);
}

#[test]
fn each_planted_bug_is_one_finding() {
    let report = report(&BUGS.iter().fold(CODE.to_owned(), |code, (right, wrong)| code.replace(right, wrong)));
    let shown = report.findings.iter().map(|found| {
        format!(
            "{}\n  {}\n  expected {}, got {}\n",
            found.title, found.case.inputs, found.case.expected, found.case.actual
        )
    });
    expect_test::expect![[r#"
        Barrier: lot.Barrier.Handle accepts what should be rejected
          state = open, event = ticket, earlier events = [(event = ticket)]
          expected rejected, got open (true)
        Top-up: lot.Card.TopUp gives another credit when only “repeated” differs
          credit = $100, amount = $100, repeated = yes
          expected the same credit as with repeated = no, got $300 (30000) against $200 (20000)
        Charge: lot.Charge gives the wrong charge
          staff = yes, length = 20 hours
          expected $2 less than with staff = no, got $18 (1800) on both
        Zone limit: lot.CheckStays accepts what should be rejected
          stays = [(zone = south, length = 3 hours), (zone = south, length = 3 hours)]
          expected rejected because too long, got accepted
        Due date: lot.Due gives the wrong due
          issued = 2025-03-12, closures = [(day = 2025-03-14, whole = no)]
          expected 2025-03-14, got 2025-03-17
    "#]]
    .assert_eq(&shown.collect::<String>());
}
