//! Types for code that states none, from how it uses its values.

use itertools::Itertools;
use proviso_domain::CodeType;

use super::expressions::{call_of, member_of, number_in, operation_of, string_in};
use super::{Holder, Making, Member, Written};
use crate::syntax::Syntax;

const MAX_DEPTH: usize = 2;
const OF_TEXT: &str = "lower upper strip lstrip rstrip split startswith endswith replace format encode isdigit \
    toLowerCase toUpperCase trim startsWith endsWith charAt charCodeAt substring match padStart normalize";
const OF_LISTS: &str = "append push map filter reduce forEach some every find sort join concat";
const OF_DATES: &str =
    "year month day hour weekday isoweekday strftime getTime getFullYear getMonth getDate getDay getUTCDay";
const NUMERIC_CALLS: &str = "round abs min max floor ceil range pow sqrt trunc toFixed";

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

/// The language's ordinary number. Each vocabulary gives it a meaning.
fn number() -> Written {
    Written::Name("number".into())
}

/// The type that an expression shows by itself, or through these parameters.
pub fn type_of(node: Syntax, parameters: &[Member]) -> Written {
    let inner = |node: Option<Syntax>| node.map_or(Written::Unknown, |node| type_of(node, parameters));
    let either =
        |a: Written, b: Written| if a == Written::Unknown || b == Written::Name("Decimal".into()) { b } else { a };
    if let Some((left, sign, right)) = operation_of(node) {
        return match sign {
            "+" | "and" | "or" | "&&" | "||" | "??" => either(inner(Some(left)), inner(Some(right))),
            "-" | "*" | "/" | "//" | "%" | "**" => either(either(inner(Some(left)), inner(Some(right))), number()),
            _ => Written::Known(CodeType::Bool),
        };
    }
    match (node.kind(), call_of(node)) {
        ("true" | "false" | "not_operator", _) => Written::Known(CodeType::Bool),
        ("unary_expression", _) if node.text().starts_with('!') => Written::Known(CodeType::Bool),
        ("string" | "template_string", _) => Written::Known(CodeType::Text),
        ("integer", _) => Written::Known(CodeType::Integer("int".into())),
        ("identifier", _) => {
            parameters.iter().find(|it| it.name == node.text()).map(|it| it.written.clone()).unwrap_or_default()
        }
        ("ternary_expression", _) => either(inner(node.field("consequence")), inner(node.field("alternative"))),
        ("parenthesized_expression" | "unary_operator" | "unary_expression" | "conditional_expression", _) => {
            inner(node.children().next())
        }
        ("list" | "array", _) => Written::list(inner(node.children().next()), Holder::Plain),
        (_, Some(call)) if is_among(NUMERIC_CALLS, call.name) && call.name != "toFixed" => {
            call.arguments.iter().fold(Written::Unknown, |found, it| either(found, inner(Some(*it)))).or(number())
        }
        (_, Some(call))
            if is_among("int float str bool datetime date timedelta", call.name)
                || call.name.starts_with(char::is_uppercase) =>
        {
            Written::Name(call.name.into())
        }
        _ if number_in(node).is_some() => number(),
        _ => Written::Unknown,
    }
}

/// Fills in the types that are unknown. `making` is how the language has an object with some attributes.
pub fn guess_parameters(parameters: &mut [Member], body: Syntax, making: &Making) {
    for parameter in parameters.iter_mut().filter(|it| it.written == Written::Unknown) {
        let uses = body.descendants().filter(|it| it.kind() == "identifier" && it.text() == parameter.name);
        parameter.written = from_uses(&uses.collect_vec(), body, making, 0);
    }
}

/// From what the function itself returns, leaving out the functions inside it.
pub fn guess_result(body: Syntax, parameters: &[Member]) -> Written {
    if !matches!(body.kind(), "block" | "statement_block") {
        return type_of(body, parameters);
    }
    let (mut pending, mut returned, mut known) = (vec![body], Vec::new(), parameters.to_vec());
    while let Some(node) = pending.pop() {
        let declared = [("left", "right"), ("name", "value")]
            .into_iter()
            .find_map(|(name, value)| node.field(name).zip(node.field(value)));
        match (node.kind(), declared) {
            ("return_statement", _) => returned.extend(node.children().next()),
            ("assignment" | "variable_declarator", Some((name, value))) => {
                known.push(Member::new(name.text(), type_of(value, &known)))
            }
            (kind, _) if kind.contains("function") || kind == "lambda" => {}
            _ => pending.extend(node.children().rev()),
        }
    }
    let mut types = returned.iter().map(|value| type_of(*value, &known));
    if returned.is_empty() { Written::Nothing } else { types.find(|ty| *ty != Written::Unknown).unwrap_or_default() }
}

fn from_uses(uses: &[Syntax], body: Syntax, making: &Making, depth: usize) -> Written {
    let (mut attributes, mut keys, mut plain, mut is_tested) = (Vec::new(), Vec::new(), Written::Unknown, false);
    for (node, parent) in uses.iter().filter_map(|node| Some((*node, node.parent()?))) {
        let is = |field: &str| parent.field(field).is_some_and(|it| it.bytes() == node.bytes());
        let key = parent.field("subscript").or(parent.field("index")).and_then(string_in);
        let seen = match (member_of(parent).filter(|_| is("object")), operation_of(parent), key) {
            (Some((_, name)), ..) if is_among(OF_TEXT, name) => Written::Known(CodeType::Text),
            (Some((_, name)), ..) if is_among(OF_LISTS, name) => Written::list(Written::Unknown, Holder::Plain),
            (Some((_, name)), ..) if is_among(OF_DATES, name) => Written::Known(CodeType::Instant),
            (Some((_, "quantize")), ..) => Written::Name("Decimal".into()),
            (Some((_, name)), ..) => {
                let is_called =
                    parent.parent().and_then(|it| it.field("function")).is_some_and(|it| it.bytes() == parent.bytes());
                attributes.extend((!is_called && name != "length").then_some((name, parent)));
                continue;
            }
            (.., Some(key)) => {
                keys.push((key, parent));
                continue;
            }
            (_, Some((left, sign, right)), _) => {
                match (sign, type_of(if left.bytes() == node.bytes() { right } else { left }, &[])) {
                    ("and" | "or" | "&&" | "||" | "in" | "not in" | "is" | "is not" | "instanceof", _) => {
                        is_tested |= !sign.starts_with(['i', 'n']);
                        continue;
                    }
                    ("==" | "!=" | "===" | "!==" | "+" | "+=" | "??", other) => other,
                    (_, other @ Written::Name(_)) => other,
                    _ => number(),
                }
            }
            _ if parent.kind().starts_with("for_") && is("right") && depth < MAX_DEPTH => {
                let item = parent.field_text("left");
                let uses = body.descendants().filter(|it| it.kind() == "identifier" && it.text() == item);
                Written::list(from_uses(&uses.collect_vec(), body, making, depth + 1), Holder::Plain)
            }
            _ if parent.parent().and_then(call_of).is_some_and(|call| is_among(NUMERIC_CALLS, call.name)) => number(),
            _ => {
                is_tested |= is("condition")
                    || ["not_operator", "unary_expression", "parenthesized_expression"].contains(&parent.kind());
                continue;
            }
        };
        plain = plain.or(seen);
    }
    let object = |named: Vec<(&str, Syntax)>, own: Making| {
        let grouped = named.into_iter().into_group_map().into_iter().sorted_by_key(|(name, _)| *name);
        Written::Object(
            grouped.map(|(name, uses)| Member::new(name, from_uses(&uses, body, making, depth + 1))).collect(),
            own,
        )
    };
    match plain {
        Written::Unknown if depth < MAX_DEPTH && !attributes.is_empty() => object(attributes, making.clone()),
        Written::Unknown if depth < MAX_DEPTH && !keys.is_empty() => object(keys, Making::Literal),
        Written::Unknown if is_tested && uses.len() <= 2 => Written::Known(CodeType::Bool),
        plain => plain,
    }
}

impl Written {
    pub fn or(self, other: Self) -> Self {
        if self == Self::Unknown { other } else { self }
    }
}
