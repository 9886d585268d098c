//! Conditions: from one expression to a row's cells, and from each cell back.

use itertools::Itertools;
use proviso_records::{Cell, Column, Comparison, GridRow, Picker};
use proviso_rules::{Expr, NO, Operator, Type, YES, written};

use crate::context::Context;
use crate::typed;

const OPERATORS: [(Comparison, Operator); 7] = [
    (Comparison::Less, Operator::Less),
    (Comparison::AtMost, Operator::AtMost),
    (Comparison::Equal, Operator::Equal),
    (Comparison::Unequal, Operator::NotEqual),
    (Comparison::AtLeast, Operator::AtLeast),
    (Comparison::Greater, Operator::Greater),
    (Comparison::MultipleOf, Operator::MultipleOf),
];

/// Puts each part of the condition in its column, where there is room, and the rest under "and also".
pub fn spread(condition: &Expr, columns: &[Column], row: &mut GridRow) {
    let mut rest = Vec::new();
    for part in condition.conjuncts() {
        let placed = as_cell(part, columns).and_then(|(column, cell)| {
            let cell = match row.cells.get(column) {
                Some(held) => range(held, &cell).or_else(|| range(&cell, held))?,
                None => cell,
            };
            Some((column.to_owned(), cell))
        });
        match placed {
            Some((column, cell)) => drop(row.cells.insert(column, cell)),
            None => rest.push(part.clone()),
        }
    }
    row.also = Expr::all(rest).map(|rest| rest.to_string()).unwrap_or_default();
}

fn range(lower: &Cell, upper: &Cell) -> Option<Cell> {
    let (Cell::Compares(lower), Cell::Compares(upper)) = (lower, upper) else { return None };
    let ([lower], [upper]) = (lower.as_slice(), upper.as_slice()) else { return None };
    (lower.0.starts_range() && upper.0.ends_range()).then(|| Cell::Compares(vec![lower.clone(), upper.clone()]))
}

fn name_of(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Name(name) => Some(name),
        Expr::Derived(derived) => Some(&derived.name),
        _ => None,
    }
}

fn as_cell<'a>(part: &'a Expr, columns: &[Column]) -> Option<(&'a str, Cell)> {
    let (test, is_negated) = if let Expr::Not(inner) = part { (&**inner, true) } else { (part, false) };
    let (subject, cell) = match test {
        Expr::Is(subject, members) if is_negated => (&**subject, Cell::NoneOf(members.clone())),
        Expr::Is(subject, members) => (&**subject, Cell::OneOf(members.clone())),
        Expr::Binary(operator, subject, value) if !is_negated => {
            let comparison = OPERATORS.iter().find(|(_, own)| own == operator)?.0;
            let is_text = columns.iter().any(|it| Some(&*it.name) == name_of(subject) && it.picker == Picker::Text);
            let value = match &**value {
                // A text's cell holds the text itself, which a form would trim.
                Expr::Text(text) if !text.is_empty() && text.trim() == text => text.clone(),
                _ if is_text => return None,
                formula => formula.to_string(),
            };
            (&**subject, Cell::Compares(vec![(comparison, value)]))
        }
        flag => (flag, Cell::OneOf(vec![if is_negated { NO } else { YES }.into()])),
    };
    let name = name_of(subject)?;
    columns.iter().any(|column| column.name == name && fits(&cell, &column.picker)).then_some((name, cell))
}

/// Whether the picker can show the cell.
pub fn fits(cell: &Cell, picker: &Picker) -> bool {
    match (cell, picker) {
        (Cell::OneOf(members), Picker::YesNo) => *members == [YES] || *members == [NO],
        (Cell::OneOf(events), Picker::Event(_)) => !events.iter().any(|event| event.contains('|')),
        (Cell::OneOf(_) | Cell::NoneOf(_), Picker::Members(_)) | (Cell::Compares(_), Picker::Amount) => true,
        (Cell::Compares(held), Picker::Moment(_)) => held.iter().all(|(it, _)| *it != Comparison::MultipleOf),
        (Cell::Compares(held), Picker::Text) => matches!(held[..], [(Comparison::Equal | Comparison::Unequal, _)]),
        _ => false,
    }
}

fn symbol(comparison: Comparison) -> &'static str {
    OPERATORS.iter().find(|(own, _)| *own == comparison).map_or("", |(_, operator)| operator.symbol())
}

/// The cell in the rule's words, right or wrong.
pub fn words(column: &str, cell: &Cell) -> String {
    let (column, listed) = (written(column), |members: &[String]| members.iter().map(|it| written(it)).join(" | "));
    match cell {
        Cell::OneOf(members) => format!("{column} is {}", listed(members)),
        Cell::NoneOf(members) => format!("{column} is not {}", listed(members)),
        Cell::Compares(held) => {
            held.iter().map(|(it, value)| format!("{column} {} {value}", symbol(*it))).join(" and ")
        }
    }
}

/// The cell's conditions. Its values are rewritten as the rule will have them: `20` becomes `20 minutes`.
pub fn conditions(context: &Context, column: &Column, cell: &mut Cell) -> Result<Vec<Expr>, String> {
    let parse = |text: &str| context.table.parse_condition(text).map_err(|error| error.message);
    let name = written(&column.name);
    match cell {
        Cell::OneOf(members) | Cell::NoneOf(members) if members.is_empty() => Err("tick at least one".into()),
        Cell::OneOf(members) if column.picker == Picker::YesNo => {
            Ok(vec![parse(&format!("{}({name})", if *members == [NO] { "not " } else { "" }))?])
        }
        Cell::OneOf(_) | Cell::NoneOf(_) => Ok(vec![parse(&words(&column.name, cell))?]),
        Cell::Compares(held) => {
            let unit = context.type_of(&column.name).and_then(Type::unit);
            let compare = |(comparison, value): &mut (Comparison, String)| {
                if value.is_empty() {
                    return Err("give a value to compare with".to_owned());
                }
                let formula = match unit {
                    Some(unit) => typed::amount(value, unit),
                    None => Expr::Text(value.clone()).to_string(),
                };
                let condition = parse(&format!("{name} {} ({formula})", symbol(*comparison)));
                match condition.map_err(|message| typed::explained(message, value, unit))? {
                    Expr::Binary(operator, left, right) if name_of(&left) == Some(&column.name) => {
                        if unit.is_some() {
                            *value = right.to_string();
                        }
                        Ok(Expr::Binary(operator, left, right))
                    }
                    _ => Err("a bracket is out of place".to_owned()),
                }
            };
            let conditions: Vec<Expr> = held.iter_mut().map(compare).try_collect()?;
            match conditions.iter().map(limit).collect_tuple() {
                Some((Some(lower), Some(upper))) if lower > upper => Err("the range ends below its start".into()),
                _ => Ok(conditions),
            }
        }
    }
}

fn limit(comparison: &Expr) -> Option<proviso_domain::Decimal> {
    if let Expr::Binary(_, _, value) = comparison { value.literal().map(|figure| figure.base) } else { None }
}
