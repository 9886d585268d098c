//! Reads figures and concrete values.

use proviso_domain::Decimal;

use super::Parsed;
use super::fields::unit;
use super::lex::{Line, Token};
use crate::{Expr, Field, Inputs, Quantity, Table, Type, Unit, Value};

impl Table {
    /// Reads `permit = resident, length = 45 minutes`. Inputs that it does not name take their plainest value.
    pub fn parse_inputs(&self, text: &str) -> Parsed<Inputs> {
        let (mut line, mut inputs) = (Line::new(1, text)?, self.plain_inputs());
        if line.peek(0).is_some() || !self.inputs.is_empty() {
            inputs.extend(settings(&mut line, &self.inputs, "input")?);
        }
        line.finish().map(|()| inputs)
    }
}

/// One of `fields`, by its name.
pub fn named<'f>(line: &mut Line<'_>, fields: &'f [Field], what: &str) -> Parsed<&'f Field> {
    let (start, name) = (line.position(), line.name(&format!("the name of one {what}"))?);
    let found = fields.iter().find(|field| field.name == name);
    found.ok_or_else(|| line.error_from(start, format!("there is no {what} `{name}`")))
}

pub fn value(line: &mut Line<'_>, ty: &Type) -> Parsed<Value> {
    let start = line.position();
    let expr = match (ty, line.peek(0).cloned()) {
        (Type::List(fields) | Type::History(fields), _) => return records(line, fields).map(Value::List),
        (_, Some(Token::Word(_) | Token::Quoted(_))) if !ty.choices().is_empty() => {
            Expr::Member(line.name("a member")?)
        }
        (Type::Text, Some(Token::Text(text))) => {
            line.advance();
            Expr::Text(text)
        }
        (Type::Amount(_), _) => Expr::Literal(quantity(line)?),
        _ => return Err(line.error(format!("expected a value of the type {ty}"))),
    };
    let table = Table::new(String::new(), Vec::new(), Field { name: String::new(), ty: Type::Any }, Vec::new());
    table.expect(&expr, ty).map_err(|mistake| line.error_from(start, mistake.message))?;
    expr.evaluate(&Inputs::new()).ok_or_else(|| line.error_from(start, "expected a plain value"))
}

fn settings(line: &mut Line<'_>, fields: &[Field], what: &str) -> Parsed<Inputs> {
    let setting = |line: &mut Line<'_>| {
        let field = named(line, fields, what)?;
        line.expect("=")?;
        Ok((field.name.clone(), value(line, &field.ty)?))
    };
    Ok(line.separated(",", setting)?.into_iter().collect())
}

fn records(line: &mut Line<'_>, fields: &[Field]) -> Parsed<Vec<Inputs>> {
    if line.eat("[ ]") {
        return Ok(Vec::new());
    }
    line.expect("[")?;
    let records = line.separated(",", |line| {
        line.expect("(")?;
        let record = settings(line, fields, "field")?;
        match fields.iter().find(|field| !record.contains_key(&field.name)) {
            Some(missing) => Err(line.error(format!("this record has no `{}`", missing.name))),
            None => line.expect(")").map(|()| record),
        }
    })?;
    line.expect("]").map(|()| records)
}

pub fn quantity(line: &mut Line<'_>) -> Parsed<Quantity> {
    if let Some(&Token::Date(date)) = line.peek(0) {
        line.advance();
        let day = Quantity::on_calendar(date.into(), Unit::Date);
        return Ok(clock(line)?.map_or(day.clone(), |time| Unit::Moment.of(day.base + time.base)));
    }
    if let Some(time) = clock(line)? {
        return Ok(time);
    }
    let negative = line.eat("-");
    let mut currency = None;
    if let Some(&Token::Currency(symbol)) = line.peek(0) {
        currency = Some(Unit::Money(symbol.into()));
        line.advance();
    }
    let Some(&Token::Number(amount)) = line.peek(0) else { return Err(line.error("expected a value")) };
    line.advance();
    let unit = match (currency, line.peek(0).filter(|token| !token.is_keyword()).cloned()) {
        (Some(currency), _) => currency,
        _ if line.eat("working days") || line.eat("working day") => unit("working days"),
        (None, Some(Token::Word(word))) => {
            line.advance();
            unit(&word)
        }
        _ if line.eat("%") => Unit::Percent,
        _ => Unit::Plain,
    };
    let Quantity { base, unit } = Quantity::new(if negative && !amount.is_zero() { -amount } else { amount }, unit);
    Ok(if let Unit::Time(unit) = unit { Unit::Time(unit.exact_for(base)) } else { unit }.of(base))
}

fn clock(line: &mut Line<'_>) -> Parsed<Option<Quantity>> {
    let Some(&Token::Clock(hour, minute, second)) = line.peek(0) else { return Ok(None) };
    let time = Quantity::clock(hour, minute).filter(|_| second < 60 && (hour < 24 || second == 0));
    let time = time.ok_or_else(|| line.error("this is no time of day"))?;
    line.advance();
    Ok(Some(Unit::Clock.of(time.base + Decimal::from(second))))
}
