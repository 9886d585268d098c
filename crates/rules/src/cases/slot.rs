//! The values worth trying for one input, or for one field of a list.

use itertools::Itertools;
use proviso_domain::Decimal;

use super::Grains;
use super::axis::{Axis, lone_tests};
use crate::{Builtin, Expr, Field, Inputs, Table, Type, Value};

const MAX_TEXT: usize = 5000;

pub struct Slot<'a> {
    pub input: &'a str,
    pub field: Option<&'a str>,
    pub axis: Option<Axis<'a>>,
    /// One value of each kind, the plainest first. There is always one.
    pub classes: Vec<Value>,
    /// The classes, then the values at and beside boundaries.
    pub values: Vec<Value>,
    examples: Vec<Value>,
}

/// Where a value stands in a case: its slot and, for a field, which record.
#[derive(Clone, Copy)]
pub struct Place<'s> {
    pub slot: &'s Slot<'s>,
    pub record: usize,
}

/// A slot for each input in order, then one for each field.
pub fn slots<'a>(table: &'a Table, grains: &Grains) -> Vec<Slot<'a>> {
    let tests = lone_tests(table.expressions());
    let slot = |input: &'a Field, field: Option<&'a Field>, fields: &[Slot<'a>]| {
        let (ty, name) = (&field.unwrap_or(input).ty, [input].into_iter().chain(field).map(|own| &own.name).join("."));
        let field = field.map(|field| field.name.as_str());
        let examples = table.examples.iter().filter(|own| own.input == input.name && own.field.as_deref() == field);
        let examples = examples.flat_map(|own| own.values.clone()).collect_vec();
        let axis = ty.unit().map(|unit| Axis::new(table, &tests, name.clone(), unit, grains.get(&name).copied()));
        let edges = axis.iter().flat_map(Axis::edges).map(Value::Amount).collect_vec();
        let own = match (&axis, ty) {
            (Some(_), _) if edges.is_empty() && !examples.is_empty() => Vec::new(),
            (Some(axis), _) => axis.representatives().into_iter().map(Value::Amount).collect(),
            (_, Type::Text) => texts(table, &input.name, examples.len() < 2),
            _ if ty.is_list() => {
                let own = fields.iter().filter(|slot| slot.input == input.name);
                let plain = own.filter_map(|slot| Some((slot.field?.to_owned(), slot.classes[0].clone())));
                vec![Value::List(vec![plain.collect()]), Value::List(Vec::new())]
            }
            _ => ty.choices().into_iter().map(|choice| Value::Choice(choice.into())).collect(),
        };
        let mut classes = examples.iter().cloned().chain(own).unique().collect_vec();
        if classes.is_empty() {
            classes.push(edges.first().cloned().unwrap_or(Value::Amount(Decimal::ONE)));
        }
        let values = classes.iter().cloned().chain(edges).unique().collect();
        Slot { input: &input.name, field, axis, classes, values, examples }
    };
    let fields = table.inputs.iter().flat_map(|input| input.ty.fields().iter().map(move |field| (input, field)));
    let fields = fields.map(|(input, field)| slot(input, Some(field), &[])).collect_vec();
    table.inputs.iter().map(|input| slot(input, None, &fields)).collect_vec().into_iter().chain(fields).collect()
}

/// The texts that the input is compared with, and near misses of them.
fn texts(table: &Table, input: &str, wants_samples: bool) -> Vec<Value> {
    let parts = table.expressions().filter(|expr| expr.names().contains(&input)).flat_map(Expr::parts).collect_vec();
    let calls =
        |wanted: &[Builtin]| parts.iter().any(|part| matches!(part, Expr::Call(own, _) if wanted.contains(own)));
    let mut texts = if wants_samples { vec!["Ab1".to_owned(), "Cd2".to_owned()] } else { Vec::new() };
    for part in &parts {
        match part {
            Expr::Text(text) => texts.extend([text.clone(), format!("{text}1"), format!("A{text}")]),
            Expr::Binary(operator, left, right) if operator.compares() => {
                let measures =
                    |side: &Expr| side.parts().iter().any(|part| matches!(part, Expr::Call(Builtin::Length, _)));
                let limit = [(left, right), (right, left)].into_iter().find(|(side, _)| measures(side));
                let limit = limit.and_then(|(_, limit)| usize::try_from(limit.amount(&Inputs::new())?).ok());
                let lengths =
                    limit.into_iter().filter(|limit| *limit < MAX_TEXT).flat_map(|at| at.saturating_sub(1)..=at + 1);
                texts.extend(lengths.map(|length| "Ab1".chars().cycle().take(length).collect()));
            }
            _ => {}
        }
    }
    if calls(&[Builtin::Upper, Builtin::Lower]) {
        texts.extend(texts.iter().flat_map(|text| [text.to_lowercase(), text.to_uppercase()]).collect_vec());
    }
    if calls(&[Builtin::Trim]) {
        texts.extend(texts.iter().map(|text| format!(" {text} ")).collect_vec());
    }
    texts.into_iter().map(Value::Text).collect()
}

impl Slot<'_> {
    pub fn places(&self, inputs: &Inputs) -> impl Iterator<Item = Place<'_>> + use<'_> {
        let count =
            if self.field.is_some() { inputs.get(self.input).map_or(0, |list| list.records().len()) } else { 1 };
        (0..count).map(|record| Place { slot: self, record })
    }

    /// "Up to 5" seldom means to include nothing at all, which code often refuses.
    pub fn is_stray_zero(&self, value: &Value) -> bool {
        value.amount().is_some_and(|amount| amount.is_zero())
            && self.axis.as_ref().is_some_and(|axis| !axis.is_boundary(Decimal::ZERO))
            && !self.examples.contains(value)
    }
}

impl Place<'_> {
    pub fn get(self, inputs: &Inputs) -> Option<&Value> {
        let value = inputs.get(self.slot.input)?;
        self.slot.field.map_or(Some(value), |field| value.records().get(self.record)?.get(field))
    }

    pub fn set(self, inputs: &mut Inputs, value: Value) {
        match (self.slot.field, inputs.get_mut(self.slot.input)) {
            (Some(field), Some(Value::List(records))) => drop(records[self.record].insert(field.into(), value)),
            _ => drop(inputs.insert(self.slot.input.into(), value)),
        }
    }

    pub fn with(self, inputs: &Inputs, value: Value) -> Inputs {
        let mut changed = inputs.clone();
        self.set(&mut changed, value);
        changed
    }
}
