use proviso_grid::{open, work_out};
use proviso_records::{Cell, Comparison, Grid, GridChange, Kind, Name, Owner, Sheet, Spot, Variable, Verb};

const PARKING: &str = r#"rule Parking charge
  after Book a space
  inputs  permit: none | resident | staff, length: duration in minutes  # as the barrier reads them
  inputs  stays: list of (length: duration in minutes, overnight: yes/no), badge: none | blue
  output  charge: money in $
  let billed = length + (sum of stays.length where not overnight)  # FR-4 "Nights are free."
  given permit is not none or badge is none
  examples permit = none, staff
  # The free period
  a: when billed <= 20 min and permit is none then charge = $0  # FR-1 "On us."
  b: when billed > 20 minutes and (permit = none or length > 1 h) then charge = $2 * ceil(length / 1 hour)  # FR-9, FR-2
     formerly when length > 20 minutes then charge = $1.50  # FR-2
  c: when permit is resident then charge = $0, overrides b  # FR-3"#;

const BARRIER: &str = "rule Barrier
  inputs  paid: yes/no
  states  closed | open | locked
  a: closed -> open on ticket when paid  # FR-5
  b: closed | open -> locked on alarm  # FR-7
  z: otherwise rejected  # FR-8";

fn edited(text: &str, edit: impl FnOnce(&mut Grid)) -> Sheet {
    let mut grid = open(text).unwrap().grid;
    edit(&mut grid);
    work_out(grid, None)
}

fn changed(text: &str, change: GridChange) -> Sheet {
    work_out(open(text).unwrap().grid, Some(change))
}

fn compares(comparison: Comparison, value: &str) -> Cell {
    Cell::Compares(vec![(comparison, value.into())])
}

/// The lines of the sheet's rule that `before` lacks.
#[track_caller]
fn new_lines<'a>(sheet: &'a Sheet, before: &str) -> Vec<&'a str> {
    assert!(sheet.mistakes.is_empty(), "{:?}\n{}", sheet.mistakes, sheet.text);
    sheet.text.lines().filter(|line| !before.lines().any(|old| old == *line)).map(str::trim).collect()
}

#[test]
fn conditions_go_to_their_columns_and_the_rest_under_and_also() {
    let sheet = open(PARKING).unwrap();
    assert_eq!(Vec::from_iter(sheet.columns.iter().map(|it| &it.name)), ["permit", "length", "badge", "billed"]);
    let row = &sheet.grid.rows[1];
    assert_eq!(Vec::from_iter(&row.cells), [(&"billed".to_owned(), &compares(Comparison::Greater, "20 minutes"))]);
    assert_eq!(row.also, "permit = none or length > 1 hour");
    assert_eq!(sheet.kept_by_row["a"], [r#""On us.""#]);
}

#[test]
fn an_edit_changes_only_its_own_line_and_keeps_the_remark() {
    let sheet =
        edited(PARKING, |grid| drop(grid.rows[0].cells.insert("billed".into(), compares(Comparison::Less, "30"))));
    assert_eq!(
        new_lines(&sheet, PARKING),
        [r#"a: when permit is none and billed < 30 minutes then charge = $0  # FR-1 "On us.""#]
    );
    assert_eq!(sheet.text.lines().count(), PARKING.lines().count());
}

#[test]
fn a_value_is_read_as_people_type_it() {
    for (ty, typed, meant) in [
        ("duration in minutes", "20", "20 minutes"),
        ("duration in minutes", "20min", "20 minutes"),
        ("duration in minutes", "2 h", "2 hours"),
        ("duration in minutes", "２０分钟", "20 minutes"),
        ("money in $", "5", "$5"),
        ("money in $", "$ 1,250.5", "$1250.50"),
        ("money in $", "5 dollars", "$5"),
        ("money in $", "−.5", "-$0.50"),
        ("money in €", "5€", "€5"),
        ("money in ¥", "5元", "¥5"),
        ("money in CHF", "CHF 5", "5 CHF"),
        ("percentage", "8", "8%"),
        ("percentage", "8 %", "8%"),
        ("number of kg", "25KG", "25 kg"),
        ("number of kg", "2 * x", "2 * x"),
        ("time of day", "5:30 pm", "17:30"),
        ("time of day", "12am", "00:00"),
        ("date", "2025年3月4日", "2025-03-04"),
        ("text", "it's", "'it''s'"),
    ] {
        let rule = format!("rule R\n  inputs  x: {ty}\n  output  y: verdict\n  a: otherwise rejected  # FR-1");
        let sheet =
            edited(&rule, |grid| drop(grid.rows[0].cells.insert("x".into(), compares(Comparison::Equal, typed))));
        assert_eq!(new_lines(&sheet, &rule), [format!("a: when x = {meant} then rejected  # FR-1")]);
    }
}

#[test]
fn every_mistake_is_at_its_cell_and_what_was_typed_stays() {
    let sheet = edited(PARKING, |grid| {
        grid.rows[0].cells.insert("length".into(), compares(Comparison::Less, "$5"));
        grid.rows[0].cells.insert("billed".into(), compares(Comparison::Less, "1,5"));
        grid.rows[1].also = "colour is red".into();
        grid.rows[1].object.clear();
        let backwards = vec![(Comparison::AtLeast, "9".into()), (Comparison::Less, "3".into())];
        grid.rows[2].cells.insert("length".into(), Cell::Compares(backwards));
        grid.rows[2].cells.insert("billed".into(), compares(Comparison::Less, "1 h) or (yes"));
        grid.rows[2].cites.clear();
    });
    let expected = [
        (Spot::Cell(0, 1), "is money"),
        (Spot::Cell(0, 3), "neither a value such as `20 minutes`"),
        (Spot::Cell(2, 1), "ends below its start"),
        (Spot::Cell(2, 3), "bracket"),
        (Spot::Also(1), "no input `colour`"),
        (Spot::Outcome(1), "give a value"),
        (Spot::Row(2), "choose the requirement"),
    ];
    assert_eq!(Vec::from_iter(sheet.mistakes.keys().copied()), expected.map(|(spot, _)| spot));
    for (spot, words) in expected {
        assert!(sheet.mistakes[&spot].contains(words), "{spot:?}: {}", sheet.mistakes[&spot]);
    }
    assert_eq!(sheet.grid.rows[0].cells["billed"], compares(Comparison::Less, "1,5"));
    assert!(sheet.text.contains("billed < 1,5") && sheet.text.contains("colour is red"), "{}", sheet.text);
}

#[test]
fn rows_that_win_over_each_other_are_a_mistake_of_a_row() {
    let sheet = edited(PARKING, |grid| grid.rows[1].overrides.push("c".into()));
    assert_eq!(Vec::from_iter(sheet.mistakes), [(Spot::Row(1), "these rows win over each other".into())]);
}

#[test]
fn a_new_name_reaches_every_use_and_no_namesake() {
    let sheet = edited(PARKING, |grid| {
        grid.inputs[0].members[0].typed = "no permit".into();
        grid.inputs[1].name.typed = "time and a half".into();
        grid.inputs[2].name.typed = "停留".into();
        grid.output.name.typed = "fee".into();
    });
    assert_eq!(
        new_lines(&sheet, PARKING)[..],
        [
            r#"inputs  permit: no permit | resident | staff, "time and a half": duration in minutes"#,
            "inputs  停留: list of (length: duration in minutes, overnight: yes/no), badge: none | blue",
            "output  fee: money in $",
            "# as the barrier reads them",
            r#"let billed = "time and a half" + (sum of 停留.length where not overnight)  # FR-4 "Nights are free.""#,
            "given permit is not no permit or badge is none",
            "examples permit = no permit, staff",
            r#"a: when permit is no permit and billed <= 20 minutes then fee = $0  # FR-1 "On us.""#,
            r#"b: when billed > 20 minutes and (permit = no permit or "time and a half" > 1 hour) then fee = $2 * ceil("time and a half" / 1 hour)  # FR-9, FR-2"#,
            r#"formerly when "time and a half" > 20 minutes then fee = $1.50  # FR-2"#,
            "c: when permit is resident then fee = $0, overrides b  # FR-3",
        ]
    );
}

#[test]
fn a_name_that_is_taken_renames_nothing() {
    let sheet = edited(PARKING, |grid| grid.inputs[1].name.typed = "billed".into());
    assert_eq!(
        Vec::from_iter(sheet.mistakes),
        [(Spot::Variable(Owner::Input(1)), "there is already a `billed`".into())]
    );
    assert_eq!((&*sheet.text, &*sheet.grid.inputs[1].name.typed), (PARKING, "billed"));
}

#[test]
fn what_a_removal_or_a_new_type_breaks_is_shown_and_not_dropped() {
    let sheet = changed(PARKING, GridChange::RemoveMember(Owner::Input(0), 1));
    assert!(sheet.mistakes[&Spot::Cell(2, 0)].contains("`resident` is not one of"));

    let sheet = changed(PARKING, GridChange::RemoveInput(2));
    assert!(sheet.mistakes[&Spot::Rule].contains("let billed"));
    assert_eq!(sheet.grid.rows[0].also, "billed <= 20 minutes");

    let mut sheet = edited(BARRIER, |grid| grid.inputs[0].kind = Kind::Money);
    assert!(sheet.mistakes.contains_key(&Spot::Also(0)));
    sheet.grid.inputs[0].kind = Kind::YesNo;
    assert_eq!(work_out(sheet.grid, None).text, BARRIER);
}

#[test]
fn rows_and_inputs_are_added_copied_and_removed() {
    let copied = changed(PARKING, GridChange::CopyRow(2));
    assert_eq!(new_lines(&copied, PARKING), ["d: when permit is resident then charge = $0, overrides b  # FR-3"]);

    let removed = changed(PARKING, GridChange::RemoveRow(1));
    assert_eq!(new_lines(&removed, PARKING), ["c: when permit is resident then charge = $0  # FR-3"]);
    assert!(!removed.text.contains("formerly"));

    let mut grid = changed(BARRIER, GridChange::AddRow).grid;
    let name = Name { typed: "height".into(), ..Name::default() };
    grid.inputs.push(Variable { name, kind: Kind::Number, unit: "cm".into(), ..Variable::default() });
    let mut sheet = work_out(grid, None);
    assert_eq!(Vec::from_iter(sheet.mistakes.keys()), [&Spot::Outcome(3)]);
    let row = &mut sheet.grid.rows[3];
    row.cells.insert("state".into(), Cell::OneOf(vec!["open".into()]));
    row.cells.insert("event".into(), Cell::OneOf(vec!["pass".into()]));
    row.cells.insert("height".into(), compares(Comparison::AtMost, "210"));
    (row.verb, row.object) = (Verb::Member, "closed".into());
    assert_eq!(
        new_lines(&work_out(sheet.grid, None), BARRIER),
        ["inputs  paid: yes/no, height: number of cm", "c: open -> closed on pass when height <= 210 cm  # FR-8"]
    );
}

#[test]
fn an_event_that_is_only_refused_is_declared() {
    let sheet = edited(BARRIER, |grid| {
        let row = &mut grid.rows[2];
        row.cells.insert("event".into(), Cell::OneOf(vec!["ram".into()]));
        row.object = "no entry".into();
    });
    assert_eq!(
        new_lines(&sheet, BARRIER),
        [
            "inputs  event: ticket | alarm | ram, paid: yes/no",
            "z: when event is ram then rejected because no entry  # FR-8"
        ]
    );
}
