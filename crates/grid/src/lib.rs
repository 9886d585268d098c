//! A rule as a table of pickers, and back.
//!
//! Each cell is read by the rule language's own parser, so a table can say nothing that text cannot. A line whose cells
//! are untouched is written back as it was, so an edit shows in the knowledge file as the lines that it changed.

mod cells;
mod changes;
mod context;
mod lines;
mod outcomes;
mod rename;
mod typed;
mod variables;
mod write;

use std::collections::BTreeMap;

use proviso_records::{Grid, GridChange, GridRow, Origin, Sheet, Spot};
use proviso_rules::{RuleError, Table};

use crate::context::Context;

type Mistakes = BTreeMap<Spot, String>;

pub fn open(text: &str) -> Result<Sheet, RuleError> {
    let table: Table = text.parse()?;
    let (preamble, sources) = lines::split(text, &table);
    let (inputs, output) = variables::of(&table, &preamble);
    let origin = |text| Origin { text, digest: String::new() };
    let mut grid = Grid { origin: origin(preamble), name: table.name.clone(), inputs, output, rows: Vec::new() };
    let columns = context::columns(&grid, &table);
    for (row, source) in table.rows.iter().zip(sources) {
        let (verb, object) = outcomes::split(&table, &row.clause.then);
        let mut line = GridRow {
            origin: origin(source),
            label: row.label.clone(),
            verb,
            object,
            overrides: row.overrides.clone(),
            cites: row.clause.cites.clone(),
            ..GridRow::default()
        };
        row.clause.when.iter().for_each(|when| cells::spread(when, &columns, &mut line));
        grid.rows.push(line);
    }
    Ok(write::write(grid, Mistakes::new(), true))
}

/// Makes the change, carries new names through the rule, and checks every cell.
pub fn work_out(mut grid: Grid, change: Option<GridChange>) -> Sheet {
    let changed = change.and_then(|change| changes::apply(&mut grid, change));
    let mut mistakes = Mistakes::new();
    let before = Context::new(&grid, &mut Mistakes::new());
    let (renames, added) = rename::settle(&mut grid, &before, &mut mistakes);
    renames.apply(&mut grid, &before);
    Sheet { focus: changed.or(added), ..write::write(grid, mistakes, false) }
}
