//! A binding as text that a developer can edit: one line for each word, `word -> code`.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{Arguments, Binding, Choice, CodeValue, Decimal, Ground, InputBinding, OutputBinding};
use proviso_rules::{Table, Type, Unit};

use crate::translate::{ACCEPTED, REJECTED, show_arguments};

const DEFAULTS: &str = "(defaults)";

pub fn binding_text(binding: &Binding) -> String {
    let line = |word: &str, code: String, ground: &Ground| {
        let why = match ground {
            Ground::Name => "  # by name",
            Ground::Type => "  # by type",
            Ground::Figure => "  # by figure",
            Ground::Person => "",
        };
        format!("{word} -> {code}{why}")
    };
    let mut lines = Vec::new();
    for (input, bound) in &binding.inputs {
        match bound {
            InputBinding::Choices(choices) => lines.extend(choices.iter().map(|(choice, Choice { sets, ground })| {
                line(
                    &format!("{input} is {choice}"),
                    if sets.is_empty() { DEFAULTS.into() } else { show_arguments(sets) },
                    ground,
                )
            })),
            InputBinding::Scaled { parameter, scale, ground } => {
                lines.push(line(input, times(parameter, *scale), ground))
            }
            InputBinding::LengthOf { parameter, ground } => {
                lines.push(line(input, format!("length of {parameter}"), ground))
            }
            InputBinding::ClockOf { parameter, ground } => {
                lines.push(line(input, format!("time of {parameter}"), ground))
            }
            InputBinding::Elapsed { from, to, ground } => {
                lines.push(line(input, format!("time from {from} to {to}"), ground))
            }
        }
    }
    lines.extend(binding.defaults.iter().map(|(parameter, value)| format!("default {parameter} = {value}")));
    match &binding.output {
        OutputBinding::Choices(values) => {
            lines.extend(values.iter().map(|(choice, value)| format!("output is {choice} -> {value}")))
        }
        OutputBinding::Scaled { scale } => lines.push(format!("output -> {}", times("result", *scale))),
        OutputBinding::ShareOf { whole } => lines.push(format!("output -> share of {}", whole.join(" * "))),
        OutputBinding::TakenFrom { whole, scale } => {
            lines.push(format!("output -> taken from {}", times(&whole.join(" * "), *scale)))
        }
        OutputBinding::AddedTo { whole, scale } => {
            lines.push(format!("output -> added to {}", times(&whole.join(" * "), *scale)))
        }
        OutputBinding::Refusal => lines.push("output -> refusal".into()),
        OutputBinding::Opaque => lines.push("output -> any".into()),
    }
    lines.join("\n")
}

fn times(name: &str, scale: Decimal) -> String {
    if scale == Decimal::ONE { name.into() } else { format!("{name} * {}", scale.normalize()) }
}

/// `binding` with what the text says in place of its words. The error names the line.
pub fn parse_binding(text: &str, table: &Table, binding: &Binding) -> Result<Binding, String> {
    let mut reader =
        Reader { table, before: binding, inputs: BTreeMap::new(), defaults: binding.defaults.clone(), output: None };
    for (number, line) in (1..).zip(text.lines()) {
        let content = split_outside_quotes(line, '#')[0].trim();
        if !content.is_empty() {
            reader.line(content).map_err(|problem| format!("line {number}: {problem}\n{line}"))?;
        }
    }
    let output = reader.output.ok_or("say how the result meets the rule's output, such as `output -> result * 100`")?;
    Ok(Binding { inputs: reader.inputs, defaults: reader.defaults, output, ..binding.clone() })
}

struct Reader<'a> {
    table: &'a Table,
    before: &'a Binding,
    inputs: BTreeMap<String, InputBinding>,
    defaults: Arguments,
    output: Option<OutputBinding>,
}

impl Reader<'_> {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let Some((word, code)) = line.split_once("->").map(|(word, code)| (word.trim(), code.trim())) else {
            let settings =
                line.strip_prefix("default ").ok_or("expected `word -> code` or `default parameter = value`")?;
            return self.settings(settings).map(|settings| self.defaults.extend(settings));
        };
        if word == "output" {
            return self.output(code).map(|output| self.output = Some(output));
        }
        if let Some(choice) = word.strip_prefix("output is ") {
            return self.output_choice(choice, code);
        }
        let ground = Ground::Person;
        for input in &self.table.inputs {
            let choice = word.strip_prefix(&input.name).and_then(|rest| rest.strip_prefix(" is "));
            if let Some(choice) = choice.filter(|choice| input.ty.choices().contains(choice)) {
                let sets = if code == DEFAULTS { Arguments::new() } else { self.settings(code)? };
                let entry = self.inputs.entry(input.name.clone()).or_insert(InputBinding::Choices(BTreeMap::new()));
                if let InputBinding::Choices(choices) = entry {
                    choices.insert(choice.into(), Choice { sets, ground });
                }
                return Ok(());
            }
            if let Some(unit) = input.ty.unit().filter(|_| word == input.name) {
                let bound = self.amount(code, unit)?;
                self.inputs.insert(input.name.clone(), bound);
                return Ok(());
            }
        }
        let words = self.table.inputs.iter().flat_map(|input| match input.ty.choices() {
            choices if choices.is_empty() => vec![input.name.clone()],
            choices => choices.iter().map(|choice| format!("{} is {choice}", input.name)).collect(),
        });
        Err(format!("the rule has no word `{word}`; it has {}", words.map(|word| format!("`{word}`")).join(", ")))
    }

    fn amount(&self, code: &str, unit: &Unit) -> Result<InputBinding, String> {
        let ground = Ground::Person;
        let instant = |name: &str, fits: bool| match self.default(name)? {
            CodeValue::Instant(_) if fits => Ok(name.to_owned()),
            _ => Err(format!("`{code}` needs an instant, and an input that is a time of day or a duration")),
        };
        if let Some(name) = code.strip_prefix("length of ") {
            let is_text = matches!(self.default(name)?, CodeValue::Text(_));
            return is_text
                .then(|| InputBinding::LengthOf { parameter: name.into(), ground })
                .ok_or(format!("`{name}` is not a text"));
        }
        if let Some(name) = code.strip_prefix("time of ") {
            return Ok(InputBinding::ClockOf { parameter: instant(name, *unit == Unit::Clock)?, ground });
        }
        if let Some((from, to)) = code.strip_prefix("time from ").and_then(|rest| rest.split_once(" to ")) {
            let lasts = matches!(unit, Unit::Time(_));
            return Ok(InputBinding::Elapsed { from: instant(from, lasts)?, to: instant(to, lasts)?, ground });
        }
        let (parameter, scale) = scaled(code)?;
        self.default(parameter)?.amount().ok_or(format!("`{parameter}` is not a number or a duration"))?;
        Ok(InputBinding::Scaled { parameter: parameter.into(), scale, ground })
    }

    fn output(&self, code: &str) -> Result<OutputBinding, String> {
        let (form, scale) = scaled(code)?;
        let parameter = |prefix: &str| {
            let known = |name: &str| self.default(name.trim()).map(|_| name.trim().to_owned());
            form.strip_prefix(prefix)
                .map(|names| names.split('*').map(known).collect::<Result<Vec<_>, _>>())
                .transpose()
        };
        let output = match (form, parameter("share of ")?, parameter("taken from ")?, parameter("added to ")?) {
            ("any", ..) => return Ok(OutputBinding::Opaque),
            ("refusal", ..) if self.before.driver.can_refuse => return Ok(OutputBinding::Refusal),
            ("refusal", ..) => return Err("this driver observes no refusal".into()),
            ("result", ..) => OutputBinding::Scaled { scale },
            (_, Some(whole), ..) => OutputBinding::ShareOf { whole },
            (_, _, Some(whole), _) => OutputBinding::TakenFrom { whole, scale },
            (.., Some(whole)) => OutputBinding::AddedTo { whole, scale },
            _ => return Err("expected `result`, `share of …`, `taken from …`, `added to …`, `refusal` or `any`".into()),
        };
        self.table
            .output
            .ty
            .unit()
            .map(|_| output)
            .ok_or(format!("the rule's output is {}, not an amount", self.table.output.ty))
    }

    fn output_choice(&mut self, choice: &str, code: &str) -> Result<(), String> {
        let known = [self.table.output.ty.choices(), vec![ACCEPTED, REJECTED]].concat();
        if !known.contains(&choice) || self.table.output.ty == Type::Any {
            return Err(format!("the rule's output is never `{choice}`"));
        }
        let mut values =
            if let Some(OutputBinding::Choices(values)) = self.output.take() { values } else { BTreeMap::new() };
        values.insert(choice.into(), value(code)?);
        self.output = Some(OutputBinding::Choices(values));
        Ok(())
    }

    fn settings(&self, code: &str) -> Result<Arguments, String> {
        let setting = |setting: &str| {
            let (name, written) =
                setting.split_once('=').ok_or(format!("expected `parameter = value` or `{DEFAULTS}`"))?;
            let (name, value) = (name.trim(), value(written.trim())?);
            match self.default(name)? {
                like if std::mem::discriminant(like) == std::mem::discriminant(&value) => Ok((name.to_owned(), value)),
                like => Err(format!("`{name}` takes a value such as {like}")),
            }
        };
        split_outside_quotes(code, ',').into_iter().map(setting).collect()
    }

    fn default(&self, parameter: &str) -> Result<&CodeValue, String> {
        let known = &self.before.defaults;
        known
            .get(parameter)
            .ok_or_else(|| format!("the driver has no parameter `{parameter}`; it has {}", known.keys().join(", ")))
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
