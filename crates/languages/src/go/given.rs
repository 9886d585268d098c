//! What a driver's parameter takes: one value, or a list of records of them.

use proviso_domain::{Arguments, CodeIndex, CodeType, CodeValue};
use serde_json::Value as Json;

use super::scalar::{Scalar, Stored};

pub enum Given {
    One(Scalar),
    /// With each field's name.
    Records(Vec<(String, Scalar)>),
}

/// An argument as Go holds it.
pub enum Held<'a> {
    One(&'a Scalar, Stored),
    Records(Vec<Vec<(&'a str, &'a Scalar, Stored)>>),
}

impl Given {
    pub fn of(index: &CodeIndex, ty: &CodeType) -> Result<Self, String> {
        let CodeType::Records(fields) = ty else { return Scalar::of(index, ty).map(Self::One) };
        let fields = fields.iter().map(|field| Ok((field.name.clone(), Scalar::of(index, &field.ty)?)));
        fields.collect::<Result<_, String>>().map(Self::Records)
    }

    pub fn argument(&self, name: &str, arguments: &Arguments) -> Result<Held<'_>, String> {
        match (self, arguments.get(name)) {
            (Self::One(scalar), _) => Ok(Held::One(scalar, scalar.argument(name, arguments)?)),
            (Self::Records(fields), Some(CodeValue::Records(records))) => {
                let record = |record: &Arguments| {
                    fields
                        .iter()
                        .map(|(field, scalar)| Ok((field.as_str(), scalar, scalar.argument(field, record)?)))
                        .collect()
                };
                let records = records.iter().map(record).collect::<Result<_, String>>();
                records.map(Held::Records).map_err(|cause| format!("{name}: {cause}"))
            }
            (Self::Records(_), _) => Err(format!("no list was given for {name}")),
        }
    }
}

impl Held<'_> {
    /// As a probe reads it: a text, or a list of lists of them.
    pub fn into_json(self) -> Json {
        match self {
            Self::One(_, stored) => stored.into_text().into(),
            Self::Records(records) => {
                let fields =
                    |record: Vec<(_, _, Stored)>| Json::from_iter(record.into_iter().map(|it| it.2.into_text()));
                records.into_iter().map(fields).collect()
            }
        }
    }
}
