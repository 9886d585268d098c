//! Values as the texts that a probe reads and writes. Nothing is rounded or wrapped on the way.

use proviso_domain::{Arguments, CodeType, CodeValue, Decimal, Parameter};
use proviso_plans::Sort;

use super::{Catalog, Form};

/// One text for each parameter. A list is its length, and then the fields of each record.
pub fn encode(catalog: &Catalog, parameters: &[Parameter], arguments: &Arguments) -> Result<Vec<String>, String> {
    let mut texts = Vec::new();
    for Parameter { name, ty } in parameters {
        match (ty, arguments.get(name).ok_or_else(|| format!("no value was given for {name}"))?) {
            (CodeType::Records(fields), CodeValue::Records(records)) => {
                texts.push(records.len().to_string());
                for record in records {
                    texts.extend(encode(catalog, fields, record)?);
                }
            }
            (_, value) => texts.push(
                text_of(catalog, value, ty)
                    .ok_or_else(|| format!("{name}: {value} does not fit {}", proviso_plans::show_type(ty)))?,
            ),
        }
    }
    Ok(texts)
}

pub fn text_of(catalog: &Catalog, value: &CodeValue, ty: &CodeType) -> Option<String> {
    match (value, catalog.form(ty), Sort::of(&catalog.index, ty)?) {
        (CodeValue::Member(name) | CodeValue::Text(name), Form::Enum(_, members) | Form::Texts(members), _) => {
            members.contains(name).then(|| name.clone())
        }
        (CodeValue::Bool(value), _, Sort::Bool) => Some(value.to_string()),
        (CodeValue::Text(text), _, Sort::Text) => Some(text.clone()),
        (CodeValue::Number(number), Form::Whole(width), _) => {
            let most =
                Decimal::from(if width == "int" && !catalog.index.is_duck_typed { i32::MAX.into() } else { i64::MAX });
            (number.is_integer() && number.abs() <= most).then(|| number.normalize().to_string())
        }
        (CodeValue::Number(number), _, Sort::Float) | (CodeValue::Seconds(number), _, Sort::Duration) => {
            Some(number.normalize().to_string())
        }
        (CodeValue::Instant(instant), _, Sort::Instant) if instant.year() > 0 => Some(instant.to_string()),
        _ => None,
    }
}

/// A value that a `CodeValue` cannot hold, such as NaN or null, stays text.
pub fn read(catalog: &Catalog, text: &str, ty: &CodeType) -> CodeValue {
    let number =
        || text.parse().or_else(|_| Decimal::from_scientific(text)).ok().map(|number: Decimal| number.normalize());
    let value = match (catalog.form(ty), Sort::of(&catalog.index, ty)) {
        (Form::Enum(_, members) | Form::Texts(members), _) => {
            members.iter().find(|it| *it == text).cloned().map(CodeValue::Member)
        }
        (_, Some(Sort::Bool)) => text.parse().ok().map(CodeValue::Bool),
        (_, Some(Sort::Integer | Sort::Float)) => number().map(CodeValue::Number),
        (_, Some(Sort::Duration)) => number().map(CodeValue::Seconds),
        (_, Some(Sort::Instant)) => text.trim_end_matches('Z').parse().ok().map(CodeValue::Instant),
        _ => None,
    };
    value.unwrap_or_else(|| CodeValue::Text(text.into()))
}
