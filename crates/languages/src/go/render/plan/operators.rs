//! A plan's arithmetic, comparisons and logic.

use proviso_domain::CodeType;
use proviso_plans::Sort;
use proviso_plans::typed::{Kind, Operator, Value};

use super::values::{Code, Level, makes_calls};
use super::{Writer, Written, braced};
use crate::go::render::literal::Place;

impl Writer<'_> {
    pub(super) fn binary(&mut self, operator: Operator, left: &Value, right: &Value, ty: &CodeType) -> Written<Code> {
        if matches!(operator, Operator::And | Operator::Or) {
            return self.logic(operator, left, right);
        }
        let is_constant = |side: &Value| matches!(side.kind, Kind::Literal(_) | Kind::Untyped(_) | Kind::Empty);
        let scales = *ty == CodeType::Duration && matches!(operator, Operator::Multiply | Operator::Divide);
        // Between two constants, Go would work out `7 / 2` in whole numbers whatever type is wanted.
        let first = self.code(left, if is_constant(right) && !scales { Place::Untyped } else { Place::Typed })?;
        let first = if makes_calls(right) { self.before_calls(left, first) } else { first };
        let second = self.code(right, Place::Typed)?;
        let sorts = [left, right].map(|side| Sort::of(self.namespace.index, &side.ty));
        if sorts[0] == Some(Sort::Instant) {
            return Ok(with_instant(operator, first.at_least(Level::Primary), second, sorts[1]));
        }
        let [first, second] = [(first, left), (second, right)].map(|(code, side)| {
            let needs_unit = scales && side.ty != CodeType::Duration && !is_constant(side);
            if needs_unit { self.namespace.conversion(ty, &code.text).into() } else { code }
        });
        let level = match operator {
            Operator::Add | Operator::Subtract => Level::Sum,
            _ if operator.compares() => Level::Comparison,
            _ => Level::Product,
        };
        let text = format!("{} {} {}", first.at_least(level), operator.sign(), second.above(level));
        let is_count = operator == Operator::Divide && sorts == [Some(Sort::Duration); 2];
        Ok(if is_count { self.namespace.conversion(ty, &text).into() } else { Code::new(level, text) })
    }

    /// The right side runs only if the left leaves the answer open, even where it needs statements.
    fn logic(&mut self, operator: Operator, left: &Value, right: &Value) -> Written<Code> {
        let first = self.code(left, Place::Typed)?;
        let holds = self.fresh("holds");
        let (mut statements, second) = self.apart(|writer| writer.code(right, Place::Typed))?;
        let (level, sign, not) =
            if operator == Operator::And { (Level::And, "&&", "") } else { (Level::Or, "||", "!") };
        if statements.is_empty() {
            self.names.0.remove(&holds);
            return Ok(Code::new(level, format!("{} {sign} {}", first.at_least(level), second.at_least(level))));
        }
        statements.push(format!("{holds} = {}", second.text));
        self.push(format!("{holds} := {}\nif {not}{holds} {}", first.text, braced(&statements)));
        Ok(holds.into())
    }
}

fn with_instant(operator: Operator, instant: String, other: Code, sort: Option<Sort>) -> Code {
    let (not, method, other) = match operator {
        Operator::Subtract if sort == Some(Sort::Instant) => ("", "Sub", other.text),
        Operator::Subtract => ("", "Add", format!("-{}", other.at_least(Level::Primary))),
        Operator::Equal => ("", "Equal", other.text),
        Operator::Unequal => ("!", "Equal", other.text),
        Operator::Less => ("", "Before", other.text),
        Operator::AtLeast => ("!", "Before", other.text),
        Operator::Greater => ("", "After", other.text),
        Operator::AtMost => ("!", "After", other.text),
        _ => ("", "Add", other.text),
    };
    Code::new(
        if not.is_empty() { Level::Primary } else { Level::Prefixed },
        format!("{not}{instant}.{method}({other})"),
    )
}
