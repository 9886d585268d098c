//! Writes a driver's tree as text that parses back to it.

use std::fmt;

use itertools::Itertools;
use proviso_domain::{CodeValue, Decimal};

use crate::lex::{UNITS, is_name, is_word};
use crate::syntax::{
    Action, Collect, Expr, Form, Header, NOT_LEVEL, Name, PREFIX_LEVEL, Prefix, Routine, Statement, Type,
};

/// A longer list of arguments, items or fields gets a line for each.
const MAX_WIDTH: usize = 80;
const INDENT: &str = "  ";

pub fn print_steps(steps: &[Statement]) -> String {
    steps.iter().map(|step| action(&step.action)).join("\n")
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "driver({}) observes ", typed_names(&self.parameters))?;
        match (&self.observes, self.can_refuse) {
            (Some(ty), true) => write!(f, "{ty} or refusal"),
            (Some(ty), false) => write!(f, "{ty}"),
            (None, true) => f.write_str("refusal"),
            (None, false) => f.write_str("nothing"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(None, own) => write!(f, "{own}"),
            Self::Named(Some(package), own) if is_name(package) => write!(f, "{}.{own}", name(package)),
            Self::Named(Some(path), own) => write!(f, "{}.{own}", quoted(path)),
            Self::List(item) => write!(f, "list of {item}"),
            Self::Map(key, item) => write!(f, "map of {key} to {item}"),
            Self::Pointer(target) => write!(f, "*{target}"),
            Self::Records(fields) => write!(f, "list of ({})", typed_names(fields)),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name(&self.text))
    }
}

fn typed_names(names: &[(Name, Type)]) -> String {
    names.iter().map(|(name, ty)| format!("{name}: {ty}")).join(", ")
}

fn name(text: &str) -> String {
    if is_word(text) { format!("`{text}`") } else { text.into() }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn action(step: &Action) -> String {
    match step {
        Action::Let(names, ty, value) => {
            let value = value.as_ref().map(expression);
            format!("let {}{}{}", names.iter().join(", "), after(": ", ty.as_ref()), after(" = ", value))
        }
        Action::Assign(target, operator, value) => {
            format!("{} {}= {}", operand(target, 1), operator.map_or("", |it| it.sign()), expression(value))
        }
        Action::Do(call) => operand(call, 1),
        Action::If(when, then, otherwise) => {
            let otherwise = match &otherwise[..] {
                [] => None,
                [Statement { action: chained @ Action::If(..), .. }] => Some(action(chained)),
                steps => Some(block(steps)),
            };
            format!("if {} {}{}", head(when), block(then), after(" else ", otherwise))
        }
        Action::For(names, over, body) => format!("for {} in {} {}", names.iter().join(", "), head(over), block(body)),
        Action::Repeat(count, body) => format!("repeat {} {}", head(count), block(body)),
        Action::Together(when, first, second) => {
            format!("together{} {} and {}", after(" if ", when.as_ref().map(head)), block(first), block(second))
        }
        Action::Meet => "meet".into(),
        Action::Observe(value) => format!("observe{}", after(" ", value.as_ref().map(expression))),
        Action::Return(values) => format!("return {}", values.iter().map(expression).join(", ")).trim_end().into(),
        Action::Fail(error) => format!("fail {}", expression(error)),
    }
}

fn after(lead: &str, part: Option<impl fmt::Display>) -> String {
    part.map(|part| format!("{lead}{part}")).unwrap_or_default()
}

fn block(steps: &[Statement]) -> String {
    match steps {
        [Statement { action: only @ Action::Return(_), .. }] => format!("{{ {} }}", action(only)),
        _ => lines(&print_steps(steps)),
    }
}

fn lines(text: &str) -> String {
    if text.is_empty() { "{}".into() } else { format!("{{\n{}\n}}", textwrap::indent(text, INDENT)) }
}

/// What stands before a block, where a brace would be taken for the block's.
fn head(expr: &Expr) -> String {
    let text = expression(expr);
    if text.contains('{') { format!("({text})") } else { text }
}

fn operand(expr: &Expr, at_least: u8) -> String {
    let level = match &expr.form {
        Form::Choose(_) => 0,
        Form::Binary(operator, ..) => operator.level(),
        Form::Prefixed(Prefix::Not, _) => NOT_LEVEL,
        Form::Prefixed(..) => PREFIX_LEVEL,
        _ => u8::MAX,
    };
    if level < at_least { format!("({})", expression(expr)) } else { expression(expr) }
}

fn expression(expr: &Expr) -> String {
    let tight = |expr: &Expr| operand(expr, u8::MAX);
    match &expr.form {
        Form::Literal(value) => literal(value),
        Form::Empty => "empty".into(),
        Form::Name(text) => name(text),
        Form::Member(owner, member) => format!("{}.{member}", tight(owner)),
        Form::Item(owner, key) => format!("{}[{}]", tight(owner), expression(key)),
        Form::Call(callee, arguments) => format!("{}({})", tight(callee), items(arguments.iter().map(expression))),
        Form::Composite(ty, entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", tight(key), expression(value)));
            format!("{}{{{}}}", after("", ty.as_ref()), items(entries))
        }
        Form::List(list) => format!("[{}]", items(list.iter().map(expression))),
        Form::Collect(collect) => {
            let Collect { item, names, over, filter } = &**collect;
            let filter = after(" if ", filter.as_ref().map(expression));
            format!("[{} for {} in {}{filter}]", expression(item), names.iter().join(", "), expression(over))
        }
        Form::Prefixed(Prefix::Not, inner) => format!("not {}", operand(inner, NOT_LEVEL)),
        Form::Prefixed(word @ (Prefix::Try | Prefix::Must), inner) => format!("{} {}", word.sign(), tight(inner)),
        Form::Prefixed(sign, inner) => format!("{}{}", sign.sign(), tight(inner)),
        Form::Binary(operator, left, right) => {
            let level = operator.level();
            format!("{} {} {}", operand(left, level), operator.sign(), operand(right, level + 1))
        }
        Form::Choose(parts) => {
            let [when, yes, no] = parts.each_ref().map(expression);
            format!("if {when} then {yes} else {no}")
        }
        Form::Fake(ty, methods) => {
            let methods = methods.iter().map(|(name, body)| format!("{name}{}", routine(body))).join("\n");
            format!("fake{} {}", after(" ", ty.as_ref()), lines(&methods))
        }
        Form::FakeFunction(ty, body) => format!("fake {}{}", after("", ty.as_ref()), routine(body)),
    }
}

fn routine(Routine { parameters, body }: &Routine) -> String {
    format!("({}) {}", parameters.iter().join(", "), block(body))
}

fn items(items: impl Iterator<Item = String>) -> String {
    let items = items.collect_vec();
    let line = items.join(", ");
    if line.len() <= MAX_WIDTH && !line.contains('\n') {
        return line;
    }
    format!("\n{},\n", textwrap::indent(&items.join(",\n"), INDENT))
}

fn literal(value: &CodeValue) -> String {
    match value {
        CodeValue::Text(text) => quoted(text),
        // As written, because 2.0 is a fraction and 2 is not.
        CodeValue::Number(number) => number.to_string(),
        CodeValue::Seconds(seconds) => {
            let counts =
                UNITS.iter().filter_map(|(unit, size)| Some((seconds.checked_div(Decimal::new(*size, 3))?, unit)));
            let whole = { counts }.find(|(count, _)| count.is_integer() && !count.is_zero());
            whole.map_or_else(|| value.to_string(), |(count, unit)| format!("{}{unit}", count.normalize()))
        }
        _ => value.to_string(),
    }
}
