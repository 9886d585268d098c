//! Checks arithmetic, comparisons and logic.

use proviso_domain::{CodeType, CodeValue};

use super::Checker;
use super::values::Hint;
use crate::members::{Sort, pointee};
use crate::mistake::{Checked, Place};
use crate::names::UNKNOWN;
use crate::syntax::{Expr, Operator, Prefix};
use crate::typed::{Kind, Value};

impl Checker<'_> {
    pub(super) fn prefixed(&mut self, prefix: Prefix, operand: &Expr, hint: Hint<'_>) -> Checked<Value> {
        match prefix {
            Prefix::Not => Ok(self.expect(operand, &CodeType::Bool)?.within(CodeType::Bool, Kind::Not)),
            Prefix::Address => {
                let target = self.value(operand, hint.map(pointee))?;
                let ty = if target.ty == UNKNOWN { UNKNOWN } else { CodeType::Pointer(target.ty.clone().into()) };
                Ok(target.within(ty, Kind::PointerTo))
            }
            Prefix::Minus => {
                let Value { ty, kind } = self.value(operand, hint)?;
                let kind = match (kind, self.sort(&ty)) {
                    (Kind::Literal(CodeValue::Number(number)), _) => Kind::Literal(CodeValue::Number(-number)),
                    (Kind::Literal(CodeValue::Seconds(seconds)), _) => Kind::Literal(CodeValue::Seconds(-seconds)),
                    (kind, Some(Sort::Integer | Sort::Float | Sort::Duration)) => {
                        Kind::Negative(Value::new(ty.clone(), kind).into())
                    }
                    _ => return operand.at.refuse(format!("{} cannot be negative", self.show(&ty))),
                };
                Ok(Value::new(ty, kind))
            }
            Prefix::Try => self.tried(operand),
            Prefix::Must => self.setting_up(operand, hint),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        [left, right]: [&Expr; 2],
        hint: Hint<'_>,
        at: Place,
    ) -> Checked<Value> {
        if matches!(operator, Operator::And | Operator::Or) {
            let (left, right) = (self.expect(left, &CodeType::Bool)?, self.expect(right, &CodeType::Bool)?);
            return Ok(Value::new(CodeType::Bool, Kind::Binary(operator, left.into(), right.into())));
        }
        let left = self.value(left, hint.filter(|_| !operator.compares()))?;
        let right = self.value(right, Some(&left.ty))?;
        self.combine(operator, left, right, at)
    }

    pub(super) fn combine(&self, operator: Operator, left: Value, right: Value, at: Place) -> Checked<Value> {
        use Operator::{Add, Divide, Equal, Multiply, Remainder, Subtract, Unequal};
        use Sort::{Duration, Float, Instant, Integer, Text};

        let is_equality = matches!(operator, Equal | Unequal);
        let asks_if_empty = is_equality && right.kind == Kind::Empty;
        let [left, right] = [left, right].map(|side| if asks_if_empty { side } else { self.plain(side) });
        let (shown_left, shown_right) = (self.show(&left.ty), self.show(&right.ty));
        let misfit = |advice: &str| {
            at.mistake(format!("cannot work out {shown_left} {} {shown_right}{advice}", operator.sign()))
        };
        let result = |ty, left: Value, right: Value| Value::new(ty, Kind::Binary(operator, left.into(), right.into()));
        Ok(match (self.sort(&left.ty), operator, self.sort(&right.ty)) {
            (Some(Instant), Add | Subtract, Some(Duration)) => result(CodeType::Instant, left, right),
            (Some(Instant), Add | Subtract, None) if right.ty == UNKNOWN => result(CodeType::Instant, left, right),
            (Some(Instant), Subtract, Some(Instant))
            | (Some(Duration), Multiply | Divide, Some(Integer))
            | (Some(Integer), Multiply, Some(Duration)) => result(CodeType::Duration, left, right),
            (Some(Duration), Divide, Some(Duration)) => result(CodeType::Integer("int64".into()), left, right),
            (Some(Text), Add, Some(Integer | Float)) | (Some(Integer | Float), Add, Some(Text)) => {
                result(CodeType::Text, self.as_text(left), self.as_text(right))
            }
            _ => {
                let is_narrowed = self.index.has_classes
                    && (self.sort(&left.ty), self.sort(&right.ty)) == (Some(Integer), Some(Float));
                let (left, right) = match self.fit(right.clone(), &left.ty, at) {
                    Ok(fitted) if !matches!(left.kind, Kind::Literal(_) | Kind::Untyped(_)) && !is_narrowed => {
                        (left, fitted)
                    }
                    fitted => match self.fit(left.clone(), &right.ty, at) {
                        Ok(left) => (left, right),
                        Err(_) => (left, fitted.map_err(|_| misfit("; convert one side, as in `int64(…)`"))?),
                    },
                };
                let is_known = left.ty != UNKNOWN && right.ty != UNKNOWN;
                let ty = if is_known { left.ty.clone() } else { UNKNOWN };
                let is_allowed = match (self.sort(&ty), operator) {
                    (None, _) if self.parts(&ty).is_some() => asks_if_empty,
                    (None, _) => is_equality || self.is_opaque(&ty),
                    (Some(Sort::Bool), _) => is_equality,
                    (Some(Integer), _) | (Some(Text), Add) | (Some(Duration), Add | Subtract | Remainder) => true,
                    (Some(Float), _) => operator != Remainder,
                    _ => operator.compares(),
                };
                if !is_allowed {
                    return Err(misfit(""));
                }
                result(if operator.compares() { CodeType::Bool } else { ty }, left, right)
            }
        })
    }

    /// A value to reckon with: not a pointer to one, and not a renamed instant or duration.
    fn plain(&self, value: Value) -> Value {
        let value = if self.sort(pointee(&value.ty)).is_some() { self.followed(value) } else { value };
        match self.underlying(&value.ty) {
            ty @ (CodeType::Instant | CodeType::Duration) if ty != value.ty => value.within(ty, Kind::Convert),
            _ => value,
        }
    }

    pub(super) fn as_text(&self, value: Value) -> Value {
        match (&value.kind, self.sort(&value.ty)) {
            _ if value.ty == CodeType::Text => value,
            (Kind::Literal(_), Some(Sort::Text)) => Value { ty: CodeType::Text, ..value },
            (_, Some(Sort::Text)) => value.within(CodeType::Text, Kind::Convert),
            _ => value.within(CodeType::Text, Kind::Spelled),
        }
    }
}
