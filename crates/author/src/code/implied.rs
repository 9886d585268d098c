//! The binding lines that follow from names and types, so that the model writes only the exceptions.

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, Decimal, Driver, Parameter, Shape};
use proviso_rules::{Field, Table, Type, Unit};
use proviso_words::words;

pub struct Implied<'a> {
    pub index: &'a CodeIndex,
    /// How many of the code's units make one of money.
    pub money_scale: u32,
}

impl Implied<'_> {
    /// The implied lines, and then those that were `written`, which take their place.
    pub fn lines(&self, table: &Table, driver: &Driver, written: &str) -> String {
        let implied = self
            .inputs(&table.inputs, &driver.parameters, ["", ""])
            .into_iter()
            .chain(self.output(table, driver))
            .collect_vec();
        let written = written.lines().map(|line| with_parameter(line.trim(), &implied).unwrap_or(line.trim().into()));
        implied.iter().cloned().chain(written.filter(|line| !implied.contains(line))).join("\n")
    }

    fn inputs(&self, fields: &[Field], parameters: &[Parameter], [list, records]: [&str; 2]) -> Vec<String> {
        let lines = fields.iter().filter_map(|field| {
            let parameter = parameters.iter().find(|it| bare(&it.name) == bare(&field.name))?;
            let (word, code) = (format!("{list}{}", field.name), format!("{records}{}", parameter.name));
            let plain = vec![format!("{word} -> {code}")];
            Some(match (&field.ty, self.index.underlying(&parameter.ty)) {
                (Type::Amount(unit), ty) => vec![format!("{word} -> {code}{}", self.scale(unit, ty))],
                (_, CodeType::Records(inner)) => {
                    [plain, self.inputs(field.ty.fields(), inner, [&format!("{word}."), &format!("{code}.")])].concat()
                }
                (_, CodeType::Bool) if field.ty == Type::YesNo => plain,
                (Type::Text | Type::Enumeration(_), CodeType::Text) => plain,
                (ty, _) => self
                    .members(ty, &parameter.ty)
                    .map(|(own, theirs)| format!("{word} is {own} -> {code} = {theirs}"))
                    .collect(),
            })
        });
        lines.flatten().collect()
    }

    fn output(&self, table: &Table, driver: &Driver) -> Vec<String> {
        let returns = driver.returns.as_ref().map(|ty| self.index.underlying(ty));
        let line = match (&table.output.ty, returns) {
            (Type::Any, _) => "output -> any".into(),
            (Type::Verdict | Type::YesNo, Some(CodeType::Bool)) => "output -> result".into(),
            (Type::Verdict | Type::YesNo, _) | (_, None) if driver.can_refuse => "output -> refusal".into(),
            (Type::Amount(unit), Some(ty)) => format!("output -> result{}", self.scale(unit, ty)),
            (Type::Text | Type::Enumeration(_), Some(CodeType::Text)) => "output -> result".into(),
            (own, Some(ty)) => {
                return self.members(own, ty).map(|(own, theirs)| format!("output is {own} -> {theirs}")).collect();
            }
            (_, None) => return Vec::new(),
        };
        vec![line]
    }

    fn scale(&self, unit: &Unit, ty: &CodeType) -> String {
        let scale = match (unit, ty) {
            (Unit::Money(_), _) => self.money_scale.max(1).into(),
            (Unit::Time(_) | Unit::Clock, CodeType::Duration) => unit.size(),
            _ => Decimal::ONE,
        };
        if scale == Decimal::ONE { String::new() } else { format!(" * {scale}") }
    }

    /// Each member with the one constant that has its name, perhaps after the name of its type.
    fn members<'t>(&'t self, own: &'t Type, ty: &'t CodeType) -> impl Iterator<Item = (&'t str, &'t String)> {
        let constants = if let Some(Shape::Enum(members)) = self.index.shape(self.index.underlying(ty)) {
            &members[..]
        } else {
            &[]
        };
        own.choices().into_iter().filter_map(move |member| {
            let same = constants.iter().find(|name| bare(name) == bare(member));
            Some((
                member,
                same.or_else(|| {
                    constants.iter().filter(|name| words(name).ends_with(&words(member))).exactly_one().ok()
                })?,
            ))
        })
    }
}

/// Models often repeat the input's own name where its parameter belongs, as in `car weight -> car weight * 1000`.
fn with_parameter(line: &str, implied: &[String]) -> Option<String> {
    let (input, target) = line.split_once(" -> ")?;
    let scale = target.strip_prefix(input).filter(|rest| rest.is_empty() || rest.starts_with(" *"))?;
    let plain = implied.iter().find(|own| own.starts_with(&format!("{input} -> ")))?.split(" * ").next()?;
    Some(format!("{plain}{scale}"))
}

fn bare(name: &str) -> String {
    words(name).concat()
}

#[cfg(test)]
mod tests {
    use super::with_parameter;

    #[test]
    fn an_inputs_own_name_stands_for_its_parameter() {
        let implied = ["car weight -> carWeight * 100".to_owned()];
        let mended = with_parameter("car weight -> car weight * 1000", &implied);
        assert_eq!(mended.as_deref(), Some("car weight -> carWeight * 1000"));
        assert_eq!(with_parameter("car weight -> grams * 1000", &implied), None);
    }
}
