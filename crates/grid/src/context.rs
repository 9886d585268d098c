//! What the cells are read against: the grid's variables and derived values, as a table without rows.

use itertools::Itertools;
use proviso_records::{Cell, Column, Grid, Picker, Spot};
use proviso_rules::{EVENT, Field, STATE, Table, Type, Unit};

use crate::{Mistakes, lines, variables};

/// How many lines with mistakes are left out before all are.
const MAX_SKIPPED: usize = 50;

pub struct Context {
    pub table: Table,
    pub columns: Vec<Column>,
    /// The lines that declare the variables, and the same with a state machine's events spelled out.
    pub declarations: Vec<String>,
    pub with_events: Vec<String>,
}

impl Context {
    /// A variable or a line that has a mistake is left out, so that the rest can still be checked.
    pub fn new(grid: &Grid, mistakes: &mut Mistakes) -> Self {
        let mut read = grid.variables().map(|(owner, variable)| {
            let field = variables::field(variable);
            if let Err(why) = &field {
                mistakes.entry(Spot::Variable(owner)).or_insert_with(|| why.clone());
            }
            field.ok().filter(|field| !field.name.is_empty())
        });
        let mut inputs = read.by_ref().take(grid.inputs.len()).flatten().collect_vec();
        let output = read.next().flatten();
        let is_machine = grid.is_machine() && output.is_some();
        let output = output.unwrap_or(Field { name: "outcome".into(), ty: Type::Any });
        let declarations = variables::declarations(&inputs, &output, is_machine);
        if is_machine {
            inputs.retain(|input| input.name != EVENT);
            inputs.insert(0, Field { name: EVENT.into(), ty: Type::Enumeration(events(grid)) });
        }
        let with_events = variables::declarations(&inputs, &output, is_machine);

        let kept = grid.origin.text.lines().filter(|line| ["let", "given", "examples"].contains(&lines::keyword(line)));
        let mut lines = with_events.iter().map(String::as_str).chain(kept).collect_vec();
        let mut table = Table::new(String::new(), inputs, output, Vec::new());
        for _ in 0..MAX_SKIPPED {
            let error = match format!("rule r\n{}\nz: otherwise accepted", lines.join("\n")).parse() {
                Ok(parsed) => {
                    table = Table { rows: Vec::new(), ..parsed };
                    break;
                }
                Err(error) => error,
            };
            mistakes.entry(Spot::Rule).or_insert(format!("In `{}`: {}", error.source.trim(), error.message));
            let is_kept = |at: &usize| (with_events.len()..lines.len()).contains(at);
            let Some(at) = error.line.checked_sub(2).filter(is_kept) else { break };
            lines.remove(at);
        }
        Self { columns: columns(grid, &table), table, declarations, with_events }
    }

    pub fn type_of(&self, column: &str) -> Option<&Type> {
        let derived = || self.table.derived.iter().find(|derived| derived.name == column).map(|derived| &derived.ty);
        self.table.input(column).map(|input| &input.ty).or_else(derived)
    }
}

/// Those that are declared, and those that rows name. An enumeration cannot be empty, so with none there is a spare.
fn events(grid: &Grid) -> Vec<String> {
    let declared = grid.inputs.iter().filter(|input| input.name.known == EVENT).flat_map(|input| input.choices());
    let named = grid.rows.iter().flat_map(|row| match row.cells.get(EVENT) {
        Some(Cell::OneOf(events)) => events.clone(),
        _ => Vec::new(),
    });
    let events = declared.chain(named).filter(|event| !event.is_empty()).unique().collect_vec();
    if events.is_empty() { vec!["start".into()] } else { events }
}

/// A state machine's first two are its state and its event. Lists have none.
pub fn columns(grid: &Grid, table: &Table) -> Vec<Column> {
    let inputs = table.inputs.iter().map(|input| (&input.name, &input.ty));
    let all = inputs.chain(table.derived.iter().map(|derived| (&derived.name, &derived.ty)));
    let is_own = |name: &str| grid.is_machine() && table.is_machine && [STATE, EVENT].contains(&name);
    let column = |(name, ty): (&String, &Type)| {
        let picker = match ty {
            Type::Enumeration(events) if is_own(name) && name == EVENT => Picker::Event(events.clone()),
            Type::Enumeration(members) => Picker::Members(members.clone()),
            Type::YesNo => Picker::YesNo,
            Type::Text => Picker::Text,
            Type::Amount(Unit::Clock) => Picker::Moment("09:30"),
            Type::Amount(Unit::Date) => Picker::Moment("2025-03-14"),
            Type::Amount(Unit::Moment) => Picker::Moment("2025-03-14 09:30"),
            Type::Amount(_) => Picker::Amount,
            Type::List(_) | Type::History(_) | Type::Verdict | Type::Any => return None,
        };
        let kind = if matches!(ty, Type::Amount(_) | Type::Text) { ty.to_string() } else { String::new() };
        let origin = if table.input(name).is_some() { "" } else { "derived" };
        let about = [origin, &kind].into_iter().filter(|part| !part.is_empty()).join(" ");
        Some(Column { name: name.clone(), picker, about })
    };
    all.filter_map(column).collect()
}
