//! Checks a grid cell by cell, and writes its rule.

use itertools::Itertools;
use proviso_domain::digest;
use proviso_records::{Grid, GridRow, Origin, Sheet, Spot};
use proviso_rules::{Clause, Expr, Row, RuleError, Table, written};

use crate::context::Context;
use crate::{Mistakes, cells, lines, outcomes, typed};

/// With `is_fresh`, the grid says just what its origins do, and is marked so.
pub fn write(mut grid: Grid, mut mistakes: Mistakes, is_fresh: bool) -> Sheet {
    let context = Context::new(&grid, &mut mistakes);
    if grid.name.is_empty() {
        mistakes.insert(Spot::Name, "a rule needs a name".into());
    }
    let stands = |origin: &mut Origin, said: &str| {
        if is_fresh {
            origin.digest = digest([said]);
        }
        origin.digest == digest([said])
    };

    let mut rows = Vec::new();
    for (at, row) in grid.rows.iter_mut().enumerate() {
        let said = row_line(&context, at, row, &mut mistakes);
        let is_untouched = stands(&mut row.origin, &said);
        rows.push(if is_untouched { row.origin.text.clone() } else { with_origin(said, &row.origin.text) });
    }
    let is_untouched = stands(&mut grid.origin, &context.declarations.join("\n"));
    let preamble = match is_untouched {
        true => grid.origin.text.clone(),
        false => redeclared(&grid.origin.text, &context.declarations),
    };
    let assemble = |preamble: &str| {
        let text = format!("rule {}\n{preamble}\n{}", grid.name.split_whitespace().join(" "), rows.join("\n"));
        let error = text.parse::<Table>().err();
        (text, error, preamble.lines().count())
    };
    let (mut text, mut error, mut preamble_lines) = assemble(&preamble);
    // An event that no arrow has named by then has to be declared.
    if error.is_some() && mistakes.is_empty() && grid.is_machine() {
        (text, error, preamble_lines) = assemble(&redeclared(&grid.origin.text, &context.with_events));
    }
    if let Some(error) = error.filter(|_| mistakes.is_empty()) {
        let (spot, message) = locate(&error, preamble_lines + 1, &rows);
        mistakes.insert(spot, message);
    }

    let is_shown = |line: &&str| !line.trim().is_empty() && !lines::is_declaration(line);
    let kept = grid.origin.text.lines().filter(is_shown).map(|line| line.trim().to_owned()).collect();
    let kept_by_row = grid.rows.iter().map(|row| (row.label.clone(), unshown(&row.origin.text))).collect();
    Sheet { grid, columns: context.columns, kept, kept_by_row, mistakes, text, focus: None }
}

/// The row's line as its cells have it.
fn row_line(context: &Context, at: usize, row: &mut GridRow, mistakes: &mut Mistakes) -> String {
    let table = &context.table;
    let known = mistakes.len();
    // A cell whose column has gone, or changed its type, goes on as words.
    let has_picker =
        |name: &str, cell: &_| context.columns.iter().any(|it| it.name == name && cells::fits(cell, &it.picker));
    let strays = row.cells.extract_if(.., |name, cell| !has_picker(name, cell)).collect_vec();
    let strays = strays.iter().map(|(name, cell)| cells::words(name, cell)).collect_vec();
    row.also = joined(strays, &row.also);
    if let Ok(also) = table.parse_condition(&typed::plain(&row.also)) {
        // Only once every cell is sound, so that no mistake is put at a cell that the page shows empty.
        let mut spread = row.clone();
        cells::spread(&also, &context.columns, &mut spread);
        if conditions(context, at, &mut spread, &mut Mistakes::new()).is_some() {
            *row = spread;
        }
    }

    let conditions = conditions(context, at, row, mistakes);
    let outcome = outcomes::read(table, row).map_err(|why| mistakes.insert(Spot::Outcome(at), why)).ok();
    if let Some(outcome) = &outcome {
        (row.verb, row.object) = outcomes::split(table, outcome);
    }
    let line = match conditions.zip(outcome).filter(|_| mistakes.len() == known) {
        Some((conditions, then)) => {
            let clause = Clause { when: Expr::all(conditions), then, cites: row.cites.clone() };
            let row = Row { label: row.label.clone(), clause, overrides: row.overrides.clone(), readings: Vec::new() };
            let alone = Table::new(String::new(), table.inputs.clone(), table.output.clone(), vec![row]);
            Table { is_machine: table.is_machine, ..alone }.to_string().lines().last().unwrap_or_default().to_owned()
        }
        None => as_typed(context, row),
    };
    if row.cites.is_empty() {
        mistakes.insert(Spot::Row(at), "choose the requirement that says so".into());
    }
    line
}

fn conditions(context: &Context, at: usize, row: &mut GridRow, mistakes: &mut Mistakes) -> Option<Vec<Expr>> {
    let mut read = Vec::new();
    for (index, column) in context.columns.iter().enumerate() {
        if let Some(cell) = row.cells.get_mut(&column.name) {
            read.push((Spot::Cell(at, index), cells::conditions(context, column, cell)));
        }
    }
    if !row.also.is_empty() {
        let also = context.table.parse_condition(&typed::plain(&row.also)).map_err(|error| error.message);
        read.push((Spot::Also(at), also.map(|also| also.conjuncts().into_iter().cloned().collect())));
    }
    let read = read.into_iter().map(|(spot, it)| it.map_err(|why| mistakes.insert(spot, why)).ok()).collect_vec();
    read.into_iter().collect::<Option<Vec<_>>>().map(|parts| parts.concat())
}

fn joined(mut parts: Vec<String>, also: &str) -> String {
    match also {
        "" => {}
        _ if parts.is_empty() || !also.contains(" or ") => parts.push(also.into()),
        _ => parts.push(format!("({also})")),
    }
    parts.join(" and ")
}

/// A row with a mistake, for the text tab.
fn as_typed(context: &Context, row: &GridRow) -> String {
    let cells = context.columns.iter().filter_map(|it| Some(cells::words(&it.name, row.cells.get(&it.name)?)));
    let when = match joined(cells.collect(), &row.also) {
        none if none.is_empty() => "otherwise".into(),
        condition => format!("when {condition} then"),
    };
    let overrides =
        if row.overrides.is_empty() { String::new() } else { format!(", overrides {}", row.overrides.join(", ")) };
    let then = outcomes::words(&context.table, row.verb, &row.object);
    format!("  {}: {when} {then}{overrides}  # {}", written(&row.label), row.cites.iter().join(", "))
}

/// A rewritten row, with the remark and the lines under it that it had.
fn with_origin(mut said: String, origin: &str) -> String {
    let mut lines = origin.lines();
    if let Some(remark) = lines.next().map(lines::remark).filter(|remark| !remark.is_empty()) {
        said += if lines::comment(&said).is_empty() { "  # " } else { " " };
        said += remark;
    }
    std::iter::once(said.as_str()).chain(lines).join("\n")
}

fn unshown(origin: &str) -> Vec<String> {
    let mut lines = origin.lines();
    let remark = lines.next().map(lines::remark);
    remark.into_iter().chain(lines).map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// New declarations where the first of the old stood. A comment on one of those gets a line of its own.
fn redeclared(preamble: &str, declarations: &[String]) -> String {
    let mut declarations = declarations.iter().cloned();
    let mut written = Vec::new();
    for line in preamble.lines() {
        let is_before = ["", "after"].contains(&lines::keyword(line));
        written.extend(declarations.by_ref().take(if is_before { 0 } else { usize::MAX }));
        match lines::comment(line) {
            _ if !lines::is_declaration(line) => written.push(line.to_owned()),
            "" => {}
            comment => written.push(format!("  {comment}")),
        }
    }
    written.into_iter().chain(declarations).join("\n")
}

/// For a mistake that only the whole rule shows, such as rows that win over each other.
fn locate(error: &RuleError, lines_before: usize, rows: &[String]) -> (Spot, String) {
    let mut first = lines_before + 1;
    for (at, row) in rows.iter().enumerate() {
        let next = first + row.split('\n').count();
        if error.line == first {
            return (Spot::Row(at), error.message.replace("override each other", "win over each other"));
        } else if (first..next).contains(&error.line) {
            return (
                Spot::Row(at),
                format!("In `{}`: {}. Change it on the Text tab.", error.source.trim(), error.message),
            );
        }
        first = next;
    }
    (Spot::Rule, if rows.is_empty() { "a rule needs at least one row".into() } else { error.message.clone() })
}
