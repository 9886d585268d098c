//! Names and units. Every author's rule passes through here.

use crate::{Builtin, Expr, Inputs, NO, Operator, Outcome, Row, Table, Type, Unit, Value, YES};

pub struct Mistake {
    /// The text to point at.
    pub culprit: String,
    pub message: String,
}

type Checked<T> = Result<T, Mistake>;

fn mistake<T>(culprit: impl ToString, message: String) -> Checked<T> {
    Err(Mistake { culprit: culprit.to_string(), message })
}

impl Table {
    pub(crate) fn check_condition(&self, condition: &Expr) -> Checked<()> {
        self.expect(condition, &Type::YesNo)
    }

    pub(crate) fn check_outcome(&self, outcome: &Outcome) -> Checked<()> {
        match (outcome, &self.output.ty) {
            (Outcome::ChangesWith(input), _) => self.type_of(&Expr::Name(input.clone())).map(drop),
            (Outcome::Is(formula), ty @ (Type::Verdict | Type::Any)) => {
                mistake(formula, format!("an output of type {ty} has no value; give it another type"))
            }
            (Outcome::Is(formula), ty) => self.expect(formula, ty),
            (Outcome::Accepted | Outcome::Rejected, _) => Ok(()),
        }
    }

    pub(crate) fn check_overrides(&self, row: &Row) -> Checked<()> {
        match row.overrides.iter().find(|label| self.row(label).is_none()) {
            Some(label) => mistake("overrides", format!("there is no row `{label}`")),
            None if self.beats(row, &row.label) => mistake("overrides", "these rows override each other".into()),
            None => Ok(()),
        }
    }

    pub(crate) fn check_input_value(&self, input: &str, value: &Expr) -> Checked<Value> {
        self.expect(value, &self.type_of(&Expr::Name(input.into()))?)?;
        let constant =
            value.evaluate(&Inputs::new()).filter(|_| value.names().iter().all(|name| self.input(name).is_none()));
        constant.map_or_else(|| mistake(value, "expected a plain value".into()), Ok)
    }

    fn expect(&self, expr: &Expr, wanted: &Type) -> Checked<()> {
        if let (Expr::Name(member), Type::Enumeration(members)) = (expr, wanted) {
            return check_member(member, members);
        }
        match (self.type_of(expr)?, wanted) {
            (Type::Amount(found), Type::Amount(unit)) if found.goes_with(unit) => Ok(()),
            (Type::Amount(_), Type::Amount(_)) if expr.literal().is_some_and(|zero| zero.base.is_zero()) => Ok(()),
            (found, _) if found == *wanted => Ok(()),
            (found, _) => mistake(expr, format!("expected {wanted}, but `{expr}` is {found}")),
        }
    }

    fn unit_of(&self, expr: &Expr) -> Checked<Unit> {
        match self.type_of(expr)? {
            Type::Amount(unit) => Ok(unit),
            found => mistake(expr, format!("expected an amount, but `{expr}` is {found}")),
        }
    }

    fn type_of(&self, expr: &Expr) -> Checked<Type> {
        match expr {
            Expr::Literal(quantity) => Ok(Type::Amount(quantity.unit.clone())),
            Expr::Name(name) => match self.input(name) {
                Some(input) => Ok(input.ty.clone()),
                None if name == YES || name == NO => Ok(Type::YesNo),
                None => mistake(name, format!("there is no input `{name}`")),
            },
            Expr::Is(input, members) => {
                let ty = self.type_of(&Expr::Name(input.clone()))?;
                if ty.choices().is_empty() {
                    return mistake(input, format!("`{input}` is {ty}; compare it with =, < or >"));
                }
                members.iter().try_for_each(|member| check_member(member, &ty.choices())).map(|()| Type::YesNo)
            }
            Expr::Not(inner) => self.check_condition(inner).map(|()| Type::YesNo),
            Expr::Binary(operator, left, right) => self.type_of_binary(*operator, left, right),
            Expr::Call(builtin, arguments) => {
                let picks = matches!(builtin, Builtin::Min | Builtin::Max);
                if picks && arguments.len() < 2 || !picks && arguments.len() > 2 {
                    let takes = if picks { "two or more amounts" } else { "an amount and, if you like, a step" };
                    return mistake(builtin.word(), format!("`{}` takes {takes}", builtin.word()));
                }
                let ty = Type::Amount(self.unit_of(&arguments[0])?);
                arguments[1..].iter().try_for_each(|argument| self.expect(argument, &ty)).map(|()| ty)
            }
        }
    }

    fn type_of_binary(&self, operator: Operator, left: &Expr, right: &Expr) -> Checked<Type> {
        if matches!(operator, Operator::And | Operator::Or) {
            return self.check_condition(left).and(self.check_condition(right)).map(|()| Type::YesNo);
        }
        let unit = self.unit_of(left)?;
        if !matches!(operator, Operator::Multiply | Operator::Divide) {
            let ty = Type::Amount(unit);
            self.expect(right, &ty)?;
            return Ok(if matches!(operator, Operator::Add | Operator::Subtract) { ty } else { Type::YesNo });
        }
        match (operator, unit, self.unit_of(right)?) {
            (_, unit, Unit::Plain) | (Operator::Multiply, Unit::Plain | Unit::Percent, unit) => Ok(Type::Amount(unit)),
            (Operator::Divide, a, b) if a.goes_with(&b) => Ok(Type::Amount(Unit::Plain)),
            (_, unit, Unit::Percent) => Ok(Type::Amount(unit)),
            (Operator::Multiply, unit, Unit::Named(_)) | (Operator::Multiply, Unit::Named(_), unit) => {
                Ok(Type::Amount(unit))
            }
            (_, a, b) => {
                let (a, b) = (Type::Amount(a), Type::Amount(b));
                mistake(right, format!("{a} {} {b} has no unit; divide by one unit first", operator.symbol()))
            }
        }
    }
}

fn check_member(member: &str, members: &[impl AsRef<str>]) -> Checked<()> {
    if members.iter().any(|known| known.as_ref() == member) {
        return Ok(());
    }
    let known = members.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    mistake(member, format!("`{member}` is not one of {known}"))
}
