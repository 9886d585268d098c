//! Reads a clause: its condition, and what follows `then`.

use super::Parsed;
use super::lex::Line;
use super::values::{named, value};
use crate::{Change, Clause, Expr, Field, Outcome, REPEATED, Table, TimeUnit, Type, Unit};

impl Table {
    /// Reads `when … then …` in this table's words.
    pub fn parse_clause(&self, text: &str) -> Parsed<Clause> {
        whole(text, |line| self.clause(line))
    }

    /// Reads what stands between `when` and `then`.
    pub fn parse_condition(&self, text: &str) -> Parsed<Expr> {
        whole(text, |line| self.formula_of(line, &Type::YesNo))
    }

    /// Reads what follows `then`.
    pub fn parse_outcome(&self, text: &str) -> Parsed<Outcome> {
        whole(text, |line| self.outcome(line))
    }

    pub(super) fn clause(&self, line: &mut Line<'_>) -> Parsed<Clause> {
        let mut when = None;
        if !line.eat("otherwise") {
            line.expect("when")?;
            when = Some(self.formula_of(line, &Type::YesNo)?);
            line.expect("then")?;
        }
        Ok(Clause { when, then: self.outcome(line)?, cites: line.cites() })
    }

    fn outcome(&self, line: &mut Line<'_>) -> Parsed<Outcome> {
        let (start, name) = (line.position(), line.name("an outcome")?);
        let alone = line.peek(0).is_none() || line.sees(",") || line.sees("because");
        match name.as_str() {
            "accepted" if alone => Ok(Outcome::Accepted),
            "rejected" if alone => {
                Ok(Outcome::Rejected(line.eat("because").then(|| line.name("a reason")).transpose()?))
            }
            _ if name == self.output.name => self.of_output(line),
            _ => Err(line.error_from(start, format!("expected `{} = …`, `accepted` or `rejected`", self.output.name))),
        }
    }

    fn of_output(&self, line: &mut Line<'_>) -> Parsed<Outcome> {
        let input = |line: &mut Line<'_>| named(line, &self.inputs, "input");
        Ok(if line.eat("changes with") {
            Outcome::ChangesWith(input(line)?.name.clone())
        } else if line.eat("is unchanged by") {
            Outcome::UnchangedBy(input(line)?.name.clone())
        } else if line.eat("is the same when repeated") {
            Outcome::UnchangedBy(REPEATED.into())
        } else if line.eat("is the same in any order of") {
            Outcome::SameInAnyOrder(self.list(line)?.name.clone())
        } else if line.eat("is the same in any split of") {
            self.split(line)?
        } else if line.eat("is at least") {
            Outcome::AtLeast(self.amount(line, Unit::clone)?)
        } else if line.eat("is at most") {
            Outcome::AtMost(self.amount(line, Unit::clone)?)
        } else if line.eat("differs by") {
            let by = self.amount(line, difference)?;
            let against = line.expect("against").and_then(|()| input(line))?;
            let value = line.expect("=").and_then(|()| value(line, &against.ty))?;
            Outcome::DiffersBy { by, input: against.name.clone(), value }
        } else if line.sees("rises") || line.sees("falls") || line.sees("is unchanged") {
            self.effect(line)?
        } else if !line.eat("=") {
            return Err(line.error("expected `=`, an effect such as `rises by`, or a relation such as `is at most`"));
        } else if let ty @ (Type::Verdict | Type::Any) = &self.output.ty {
            return Err(line.error(format!("an output of type {ty} has no value; give it another type")));
        } else {
            Outcome::Is(self.formula_of(line, &self.output.ty)?)
        })
    }

    fn effect(&self, line: &mut Line<'_>) -> Parsed<Outcome> {
        let Field { name, ty } = &self.output;
        let before = self.input(name);
        if before.is_some_and(|before| before.ty != *ty) || before.is_none() && ty.unit().is_none() {
            return Err(line.error(format!("an effect needs the state before, as the input `{name}: {ty}`")));
        }
        let change = if line.eat("is unchanged") {
            Change::None
        } else if line.eat("rises by") {
            Change::RisesBy(self.amount(line, difference)?)
        } else {
            line.expect("falls by")?;
            Change::FallsBy(self.amount(line, difference)?)
        };
        Ok(Outcome::Effect { change, before: before.map(|before| before.name.clone()) })
    }

    fn split(&self, line: &mut Line<'_>) -> Parsed<Outcome> {
        let list = self.list(line)?;
        line.expect(".")?;
        let (start, field) = (line.position(), named(line, list.ty.fields(), "field")?);
        match field.ty.unit() {
            Some(unit) if difference(unit) == *unit => {
                Ok(Outcome::SameInAnySplit { list: list.name.clone(), field: field.name.clone() })
            }
            _ => Err(line.error_from(start, format!("{} cannot be split", field.ty))),
        }
    }

    fn list(&self, line: &mut Line<'_>) -> Parsed<&Field> {
        let (start, list) = (line.position(), named(line, &self.inputs, "input")?);
        list.ty.is_list().then_some(list).ok_or_else(|| line.error_from(start, format!("`{}` is no list", list.name)))
    }

    /// A formula in the unit that `unit` makes of the output's.
    fn amount(&self, line: &mut Line<'_>, unit: fn(&Unit) -> Unit) -> Parsed<Expr> {
        let not_amount = || line.error(format!("the output is {}, not an amount", self.output.ty));
        let unit = unit(self.output.ty.unit().ok_or_else(not_amount)?);
        self.formula_of(line, &Type::Amount(unit))
    }
}

/// The unit of the difference between two amounts.
pub(super) fn difference(unit: &Unit) -> Unit {
    match unit {
        Unit::Date => Unit::Time(TimeUnit::Day),
        Unit::Moment | Unit::Clock => Unit::Time(TimeUnit::Hour),
        _ => unit.clone(),
    }
}

fn whole<T>(text: &str, read: impl FnOnce(&mut Line<'_>) -> Parsed<T>) -> Parsed<T> {
    let mut line = Line::new(1, text)?;
    let read = read(&mut line)?;
    line.finish().map(|()| read)
}
