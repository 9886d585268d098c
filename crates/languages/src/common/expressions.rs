//! Reads expressions. The three grammars give their nodes different names, so one match serves them all.

use std::collections::{BTreeSet, HashMap};

use proviso_domain::{CodeValue, Decimal};

use super::{Global, Written};
use crate::syntax::Syntax;

const MAX_TEXT_BYTES: usize = 40;

/// What a body refers to, by name.
#[derive(Clone, Default)]
pub struct Mentions {
    /// Each with the last name before its dot, which is empty if there is none.
    pub calls: BTreeSet<(String, String)>,
    pub selections: BTreeSet<(String, String)>,
    pub names: BTreeSet<String>,
    pub figures: BTreeSet<CodeValue>,
    pub texts: BTreeSet<String>,
    /// The called name, and the types that its arguments are seen to have.
    pub arguments: Vec<(String, Vec<Written>)>,
}

pub struct Call<'a> {
    pub owner: Option<Syntax<'a>>,
    pub name: &'a str,
    pub arguments: Vec<Syntax<'a>>,
}

/// A file's constants so far, with which expressions are folded.
#[derive(Default)]
pub struct Values(HashMap<String, CodeValue>);

pub fn member_of(node: Syntax<'_>) -> Option<(Syntax<'_>, &str)> {
    let name = match node.kind() {
        "attribute" => "attribute",
        "member_expression" => "property",
        "field_access" => "field",
        _ => return None,
    };
    Some((node.field("object")?, node.field_text(name)))
}

pub fn call_of(node: Syntax<'_>) -> Option<Call<'_>> {
    let callee = match node.kind() {
        "call" | "call_expression" => node.field("function")?,
        "new_expression" => node.field("constructor")?,
        "object_creation_expression" => node.field("type")?,
        "method_invocation" => node.field("name")?,
        _ => return None,
    };
    let (owner, name) =
        member_of(callee).map_or((node.field("object"), callee.text()), |(owner, name)| (Some(owner), name));
    Some(Call { owner, name, arguments: node.list("arguments") })
}

/// The two sides and the sign of an operation or a comparison.
pub fn operation_of(node: Syntax<'_>) -> Option<(Syntax<'_>, &str, Syntax<'_>)> {
    match node.kind() {
        "comparison_operator" => Some((node.children().next()?, node.field_text("operators"), node.children().nth(1)?)),
        "binary_operator"
        | "boolean_operator"
        | "binary_expression"
        | "augmented_assignment"
        | "augmented_assignment_expression" => {
            Some((node.field("left")?, node.field_text("operator"), node.field("right")?))
        }
        _ => None,
    }
}

pub fn string_in(node: Syntax<'_>) -> Option<&str> {
    let is_plain =
        matches!(node.kind(), "string" | "string_literal") && node.children().all(|it| it.kind() != "interpolation");
    is_plain.then(|| node.text().trim_start_matches(char::is_alphabetic).trim_matches(['"', '\'']))
}

pub fn number_in(node: Syntax<'_>) -> Option<Decimal> {
    let kinds = ["integer", "float", "number", "decimal_integer_literal", "decimal_floating_point_literal"];
    let digits = kinds.contains(&node.kind()).then(|| node.text().replace('_', ""))?;
    let digits = digits.trim_end_matches(['l', 'L', 'f', 'F', 'd', 'D', 'n']);
    digits.parse().or_else(|_| Decimal::from_scientific(digits)).ok()
}

fn last_name(node: Syntax<'_>) -> &str {
    member_of(node).map(|(_, name)| name).or(call_of(node).map(|call| call.name)).unwrap_or(node.text())
}

impl Values {
    /// A declaration of a constant, which later expressions may use.
    pub fn declare(&mut self, name: &str, whole: Syntax, written: Written, value: Option<Syntax>) -> Global {
        let folded = value.and_then(|value| self.fold(value));
        self.0.extend(folded.clone().map(|folded| (name.to_owned(), folded)));
        let mentions = value.map(|value| self.mentions(value)).unwrap_or_default();
        Global {
            name: name.into(),
            doc: whole.doc(),
            extent: whole.extent(),
            is_reachable: true,
            written,
            value: folded,
            mentions,
        }
    }

    fn fold(&self, node: Syntax) -> Option<CodeValue> {
        if let Some((left, sign, right)) = operation_of(node) {
            let (left, right) = (self.fold(left)?, self.fold(right)?);
            let (a, b) = left.amount().zip(right.amount())?;
            let amount = match sign {
                "+" => a.checked_add(b),
                "-" => a.checked_sub(b),
                "*" => a.checked_mul(b),
                "/" => a.checked_div(b),
                _ => None,
            };
            let is_time = [left, right].iter().any(|side| matches!(side, CodeValue::Seconds(_)));
            return amount.map(|amount| amount.normalize()).map(if is_time {
                CodeValue::Seconds
            } else {
                CodeValue::Number
            });
        }
        match (node.kind(), call_of(node)) {
            ("true" | "false", _) => Some(CodeValue::Bool(node.kind() == "true")),
            ("identifier", _) => self.0.get(node.text()).cloned(),
            ("parenthesized_expression" | "as_expression", _) => self.fold(node.children().next()?),
            ("unary_operator" | "unary_expression", _) if node.text().starts_with('-') => {
                Some(CodeValue::Number(-self.fold(node.children().next()?)?.amount()?))
            }
            (_, Some(call)) => self.fold_call(&call),
            _ => number_in(node).map(CodeValue::Number).or(string_in(node).map(|text| CodeValue::Text(text.into()))),
        }
    }

    /// `timedelta(days=14)` and `Duration.ofDays(14)` are durations, and `Decimal("0.5")` or `Money.of("5")` a number.
    fn fold_call(&self, call: &Call) -> Option<CodeValue> {
        let unit = |name: &str| {
            let units = [("weeks", 604_800), ("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1)];
            units
                .into_iter()
                .find(|(unit, _)| unit.eq_ignore_ascii_case(name))
                .map(|(_, seconds)| Decimal::from(seconds))
        };
        let lasting = |name: &str, count| self.fold(count)?.amount()?.checked_mul(unit(name)?);
        match (call.name, &call.arguments[..]) {
            ("timedelta", parts) => {
                let mut parts = parts.iter().map(|part| lasting(part.field_text("name"), part.field("value")?));
                parts.try_fold(Decimal::ZERO, |sum, part| sum.checked_add(part?)).map(CodeValue::Seconds)
            }
            (name, [count]) if name.strip_prefix("of").and_then(unit).is_some() => {
                lasting(&name[2..], *count).map(CodeValue::Seconds)
            }
            (name, [only]) => match self.fold(*only)? {
                CodeValue::Text(text) => text.parse().ok().map(CodeValue::Number),
                number @ CodeValue::Number(_) => {
                    (name.ends_with("Decimal") || ["of", "valueOf"].contains(&name)).then_some(number)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn mentions(&self, body: Syntax) -> Mentions {
        let mut mentions = Mentions::default();
        self.walk(body, &mut mentions, true);
        mentions
    }

    /// Texts that are passed to a call are mostly messages, so they are not `telling`.
    fn walk(&self, node: Syntax, found: &mut Mentions, is_telling: bool) {
        match self.fold(node) {
            Some(CodeValue::Text(text)) if is_telling && text.len() <= MAX_TEXT_BYTES && !text.contains(' ') => {
                _ = found.texts.insert(text)
            }
            Some(figure) if figure.amount().is_some() => {
                found.figures.insert(figure);
                let names = node.descendants().filter(|it| it.kind() == "identifier");
                return found.names.extend(names.map(|it| it.text().to_owned()));
            }
            _ => {}
        }
        let call = call_of(node);
        if let Some(Call { owner, name, arguments }) = &call {
            found.calls.insert((owner.map_or("", last_name).into(), (*name).into()));
            let types = arguments.iter().map(|argument| super::type_of(*argument, &[]));
            found.arguments.push(((*name).into(), types.collect()));
        } else if let Some((owner, name)) = member_of(node) {
            found.selections.insert((last_name(owner).into(), name.into()));
        } else if node.kind().ends_with("identifier") || node.kind() == "shorthand_property_identifier_pattern" {
            found.names.insert(node.text().into());
        }
        let is_telling =
            call.map_or(is_telling, |call| ["equals", "includes", "of", "Set", "frozenset"].contains(&call.name));
        node.children().for_each(|child| self.walk(child, found, is_telling || child.kind() == "array"));
    }
}
