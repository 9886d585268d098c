//! Reads a binding's text.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{Arguments, Binding, Choice, CodeType, CodeValue, Decimal, Ground, InputBinding, OutputBinding};
use proviso_rules::{Field, NO, Outcome, Row, Table, Type, Unit, YES};

use super::{BECAUSE, DEFAULTS};
use crate::translate::{ACCEPTED, REJECTED};

const GROUND: Ground = Ground::Person;

/// `binding` with what the text says in place of its words. The error names the line.
pub fn parse_binding(text: &str, table: &Table, binding: &Binding) -> Result<Binding, String> {
    let (inputs, reasons) = Default::default();
    let mut reader = Reader { table, binding: Binding { inputs, reasons, ..binding.clone() }, output: None };
    for (number, line) in (1..).zip(text.lines()) {
        let content = split_outside_quotes(line, '#')[0].trim();
        if !content.is_empty() {
            reader.line(content).map_err(|problem| format!("line {number}: {problem}\n{line}"))?;
        }
    }
    let output = reader.output.ok_or("say how the result meets the rule's output, such as `output -> result * 100`")?;
    Ok(Binding { output, ..reader.binding })
}

struct Reader<'a> {
    table: &'a Table,
    binding: Binding,
    output: Option<OutputBinding>,
}

/// What a line can set: the driver's parameters, or the fields of one that is a list.
struct Targets {
    /// The list's parameter and a dot, or nothing.
    prefix: String,
    defaults: Arguments,
}

impl Reader<'_> {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let Some((word, code)) = line.split_once("->").map(|(word, code)| (word.trim().replace('"', ""), code.trim()))
        else {
            let settings =
                line.strip_prefix("default ").ok_or("expected `word -> code` or `default parameter = value`")?;
            return split_outside_quotes(settings, ',')
                .into_iter()
                .try_for_each(|setting| self.set_default(setting.trim()));
        };
        if word == "output" {
            return self.output(code).map(|output| self.output = Some(output));
        } else if let Some(choice) = word.strip_prefix("output is ") {
            return self.output_choice(choice, code);
        } else if let Some(reason) = word.strip_prefix(BECAUSE) {
            return self.reason(reason, code);
        }
        let top = self.targets(None)?;
        if bind(&self.table.inputs, &mut self.binding.inputs, &top, &word, code)? {
            return Ok(());
        }
        for list in self.table.inputs.iter().filter(|input| input.ty.is_list()) {
            let Some(field) = word.strip_prefix(&list.name).and_then(|rest| rest.strip_prefix('.')) else { continue };
            let Some(InputBinding::Records { parameter, mut fields }) = self.binding.inputs.remove(&list.name) else {
                return Err(format!("bind the list before its fields, with `{} -> parameter`", list.name));
            };
            if bind(list.ty.fields(), &mut fields, &self.targets(Some(&parameter))?, field, code)? {
                self.binding.inputs.insert(list.name.clone(), InputBinding::Records { parameter, fields });
                return Ok(());
            }
        }
        Err(format!(
            "the rule has no word `{word}`; it has {}",
            words(&self.table.inputs, "").iter().map(|word| format!("`{word}`")).join(", ")
        ))
    }

    fn targets(&self, list: Option<&str>) -> Result<Targets, String> {
        let top = Targets { prefix: String::new(), defaults: self.binding.defaults.clone() };
        let Some(list) = list else { return Ok(top) };
        match top.get(list)?.1 {
            CodeValue::Records(records) => {
                Ok(Targets { prefix: format!("{list}."), defaults: records.first().cloned().unwrap_or_default() })
            }
            _ => Err(format!("`{list}` is not a list")),
        }
    }

    fn set_default(&mut self, setting: &str) -> Result<(), String> {
        let list = setting.split('=').next().and_then(|name| Some(name.split_once('.')?.0));
        let mut targets = self.targets(list)?;
        targets.defaults.extend(targets.settings(setting)?);
        match list {
            Some(list) => drop(self.binding.defaults.insert(list.into(), CodeValue::Records(vec![targets.defaults]))),
            None => self.binding.defaults = targets.defaults,
        }
        Ok(())
    }

    fn reasons(&self) -> impl Iterator<Item = &str> {
        self.table.rows.iter().flat_map(Row::clauses).filter_map(|clause| match &clause.then {
            Outcome::Rejected(reason) => reason.as_deref(),
            _ => None,
        })
    }

    fn reason(&mut self, reason: &str, code: &str) -> Result<(), String> {
        match value(code) {
            _ if !self.reasons().contains(reason) => Err(format!("no row is rejected because {reason}")),
            Ok(CodeValue::Text(part)) if !part.is_empty() => {
                self.binding.reasons.insert(reason.into(), part);
                Ok(())
            }
            _ => Err("expected a part of the refusal's message, in double quotes".into()),
        }
    }

    fn output(&self, code: &str) -> Result<OutputBinding, String> {
        let (form, scale) = scaled(code)?;
        let parameter = |prefix: &str| {
            let known = |name: &str| self.targets(None)?.get(name).map(|(name, _)| name);
            form.strip_prefix(prefix)
                .map(|names| names.split('*').map(known).collect::<Result<Vec<_>, _>>())
                .transpose()
        };
        let output = match (form, parameter("share of ")?, parameter("taken from ")?, parameter("added to ")?) {
            ("any", ..) => return Ok(OutputBinding::Opaque),
            ("refusal", ..) if self.binding.driver.can_refuse => return Ok(OutputBinding::Refusal),
            ("refusal", ..) => return Err("this driver observes no refusal".into()),
            ("result", ..) => OutputBinding::Scaled { scale },
            (_, Some(whole), ..) => OutputBinding::ShareOf { whole },
            (_, _, Some(whole), _) => OutputBinding::TakenFrom { whole, scale },
            (.., Some(whole)) => OutputBinding::AddedTo { whole, scale },
            _ => return Err("expected `result`, `share of …`, `taken from …`, `added to …`, `refusal` or `any`".into()),
        };
        let ty = &self.table.output.ty;
        let output = ty.unit().map(|_| output).or_else(|| self.copied_output().filter(|_| code == "result"));
        output.ok_or(format!("the rule's output is {ty}, not an amount; write lines such as `output is … -> value`"))
    }

    /// `output -> result` for an output that is no amount: a yes/no for a yes/no, and a text for a member.
    fn copied_output(&self) -> Option<OutputBinding> {
        let answers =
            |yes: &str, no: &str| [(yes.into(), CodeValue::Bool(true)), (no.into(), CodeValue::Bool(false))].into();
        Some(OutputBinding::Choices(match (&self.table.output.ty, self.binding.driver.returns.as_ref()?) {
            (Type::YesNo, CodeType::Bool) => answers(YES, NO),
            (Type::Verdict, CodeType::Bool) => answers(ACCEPTED, REJECTED),
            (Type::Enumeration(members), CodeType::Text) => {
                members.iter().map(|own| (own.clone(), CodeValue::Text(own.clone()))).collect()
            }
            (Type::Text, _) => return Some(OutputBinding::Scaled { scale: Decimal::ONE }),
            _ => return None,
        }))
    }

    fn output_choice(&mut self, choice: &str, code: &str) -> Result<(), String> {
        let mut known = self.table.output.ty.choices().into_iter().chain([ACCEPTED, REJECTED]).chain(self.reasons());
        if !known.contains(choice) || self.table.output.ty == Type::Any {
            return Err(format!("the rule's output is never `{choice}`"));
        }
        drop(known);
        let mut values =
            if let Some(OutputBinding::Choices(values)) = self.output.take() { values } else { BTreeMap::new() };
        values.insert(choice.into(), value(code)?);
        self.output = Some(OutputBinding::Choices(values));
        Ok(())
    }
}

/// Binds `word` if it is one of `fields` or of their members, and says whether it was.
fn bind(
    fields: &[Field],
    bound: &mut BTreeMap<String, InputBinding>,
    targets: &Targets,
    word: &str,
    code: &str,
) -> Result<bool, String> {
    if let Some(field) = fields.iter().find(|field| field.name == word) {
        bound.insert(field.name.clone(), targets.whole(&field.ty, code)?);
        return Ok(true);
    }
    let member = |field: &'_ Field| {
        word.strip_prefix(&field.name)?.strip_prefix(" is ").filter(|own| field.ty.choices().contains(own))
    };
    let Some((field, member)) = fields.iter().find_map(|field| Some((field, member(field)?))) else { return Ok(false) };
    let sets = if code == DEFAULTS { Arguments::new() } else { targets.settings(code)? };
    if let InputBinding::Choices(choices) =
        bound.entry(field.name.clone()).or_insert(InputBinding::Choices(BTreeMap::new()))
    {
        choices.insert(member.into(), Choice { sets, ground: GROUND });
    }
    Ok(true)
}

fn words(fields: &[Field], list: &str) -> Vec<String> {
    let own = |Field { name, ty }: &Field| match ty.choices() {
        choices if choices.is_empty() => {
            [vec![format!("{list}{name}")], words(ty.fields(), &format!("{name}."))].concat()
        }
        choices => choices.iter().map(|choice| format!("{list}{name} is {choice}")).collect(),
    };
    fields.iter().flat_map(own).collect()
}

impl Targets {
    /// The name without its prefix, and its default.
    fn get(&self, name: &str) -> Result<(String, &CodeValue), String> {
        let found =
            name.trim().strip_prefix(&self.prefix).and_then(|own| Some((own.to_owned(), self.defaults.get(own)?)));
        let known = || self.defaults.keys().map(|own| format!("{}{own}", self.prefix)).join(", ");
        found.ok_or_else(|| format!("the driver has no parameter `{}` to set here; it has {}", name.trim(), known()))
    }

    /// One line for all of an input's values.
    fn whole(&self, ty: &Type, code: &str) -> Result<InputBinding, String> {
        if let Some(unit) = ty.unit() {
            return self.amount(code, unit);
        }
        let each = |sets: &dyn Fn(&str) -> Arguments| {
            let choice = |member: &str| (member.to_owned(), Choice { sets: sets(member), ground: GROUND });
            InputBinding::Choices(ty.choices().into_iter().map(choice).collect())
        };
        if code == DEFAULTS && !ty.choices().is_empty() {
            return Ok(each(&|_| Arguments::new()));
        }
        let (parameter, like) = self.get(code)?;
        Ok(match (ty, like) {
            (Type::YesNo, CodeValue::Bool(_)) => {
                each(&|answer| [(parameter.clone(), CodeValue::Bool(answer == YES))].into())
            }
            (Type::Enumeration(_), CodeValue::Text(_)) => {
                each(&|member| [(parameter.clone(), CodeValue::Text(member.into()))].into())
            }
            (Type::Text, CodeValue::Text(_)) => InputBinding::Scaled { parameter, scale: Decimal::ONE, ground: GROUND },
            (_, CodeValue::Records(_)) if ty.is_list() => InputBinding::Records { parameter, fields: BTreeMap::new() },
            (Type::YesNo | Type::Enumeration(_), _) => {
                return Err(format!(
                    "write a line for each member, such as `… is {} -> {code} = {like}`",
                    ty.choices()[0]
                ));
            }
            _ => return Err(format!("`{code}` cannot hold {ty}")),
        })
    }

    fn amount(&self, code: &str, unit: &Unit) -> Result<InputBinding, String> {
        let instant = |name: &str, fits: bool| match self.get(name)? {
            (name, CodeValue::Instant(_)) if fits => Ok(name),
            _ => Err(format!("`{code}` needs an instant, and an input that is a time of day or a duration")),
        };
        if let Some(name) = code.strip_prefix("length of ") {
            let (parameter, CodeValue::Text(_)) = self.get(name)? else {
                return Err(format!("`{name}` is not a text"));
            };
            return Ok(InputBinding::LengthOf { parameter, ground: GROUND });
        }
        if let Some(name) = code.strip_prefix("time of ") {
            return Ok(InputBinding::ClockOf { parameter: instant(name, *unit == Unit::Clock)?, ground: GROUND });
        }
        if let Some((from, to)) = code.strip_prefix("time from ").and_then(|rest| rest.split_once(" to ")) {
            let lasts = matches!(unit, Unit::Time(_));
            return Ok(InputBinding::Elapsed { from: instant(from, lasts)?, to: instant(to, lasts)?, ground: GROUND });
        }
        let (name, scale) = scaled(code)?;
        let (parameter, like) = self.get(name)?;
        match (unit, like) {
            (Unit::Date | Unit::Moment, CodeValue::Instant(_)) | (Unit::Date, CodeValue::Text(_))
                if scale == Decimal::ONE => {}
            (Unit::Date | Unit::Moment, _) => {
                return Err(format!("a date is copied to an instant, which `{code}` is not"));
            }
            _ => drop(like.amount().ok_or(format!("`{name}` is not a number or a duration"))?),
        }
        Ok(InputBinding::Scaled { parameter, scale, ground: GROUND })
    }

    fn settings(&self, code: &str) -> Result<Arguments, String> {
        let setting = |setting: &str| {
            let (name, written) =
                setting.split_once('=').ok_or(format!("expected `parameter = value` or `{DEFAULTS}`"))?;
            match (self.get(name)?, value(written.trim())?) {
                ((name, like), value) if std::mem::discriminant(like) == std::mem::discriminant(&value) => {
                    Ok((name, value))
                }
                ((name, like), _) => Err(format!("`{name}` takes a value such as {like}")),
            }
        };
        split_outside_quotes(code, ',').into_iter().map(setting).collect()
    }
}

fn scaled(code: &str) -> Result<(&str, Decimal), String> {
    let Some((name, scale)) = code.rsplit_once('*').filter(|(_, last)| !last.trim().starts_with(char::is_alphabetic))
    else {
        return Ok((code, Decimal::ONE));
    };
    let scale = scale.trim().parse().ok().filter(|scale| *scale > Decimal::ZERO);
    Ok((name.trim(), scale.ok_or("expected a positive number after `*`")?))
}

fn value(text: &str) -> Result<CodeValue, String> {
    let quoted = || serde_json::from_str(text).ok().map(CodeValue::Text);
    let seconds = || text.strip_suffix('s')?.parse().ok().map(CodeValue::Seconds);
    let member = || {
        (text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_'))
            .then(|| CodeValue::Member(text.into()))
    };
    let plain = text
        .parse()
        .map(CodeValue::Bool)
        .or(text.parse().map(CodeValue::Number))
        .or(text.parse().map(CodeValue::Instant));
    plain
        .ok()
        .or_else(quoted)
        .or_else(seconds)
        .or_else(member)
        .ok_or(format!("`{text}` is no value; write true, 42, \"text\", a member's name, 90s or 2025-01-15T10:00:00"))
}

fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut quoted, mut escaped) = (false, false);
    let splits = |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        c == separator && !quoted
    };
    text.split(splits).collect()
}
