//! Gathers the literals in source files, and what the code does with each name, which is all the type that untyped code has.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Harvest;
use crate::common::string_in;
use crate::syntax::{SourceFile, Syntax};

const MAX_TEXT_CHARS: usize = 32;
/// Of the files round the target, whose literals matter less.
const MAX_FOREIGN: usize = 16;

/// The target comes first.
pub fn harvest(files: &[SourceFile]) -> Harvest {
    let mut harvest = Harvest::default();
    for (at, file) in files.iter().enumerate() {
        let is_code = |it: &Syntax| !it.kind().contains("import");
        let nodes = file.declarations().filter(is_code).flat_map(Syntax::descendants).collect_vec();
        let most =
            |own: usize| if at == 0 { usize::MAX } else { MAX_FOREIGN.min(own.max(2 * MAX_FOREIGN) / files.len() + 1) };
        let is_number = |it: &&Syntax| ["number", "integer", "float", "string"].contains(&it.kind());
        let numbers = nodes
            .iter()
            .filter(is_number)
            .filter_map(|it| string_in(*it).unwrap_or(it.text()).replace('_', "").parse::<f64>().ok());
        let numbers = numbers
            .filter(|it| it.is_finite() && !harvest.numbers.contains(it))
            .dedup()
            .take(most(harvest.numbers.len()))
            .collect_vec();
        harvest.numbers.extend(numbers);

        let is_prose = |it: Syntax| {
            let around = std::iter::successors(it.parent(), |it| it.parent()).take(3);
            it.parent().is_some_and(|it| it.kind() == "expression_statement") || { around }
                .any(|it| ["throw_statement", "raise_statement"].contains(&it.kind()))
        };
        let texts = nodes.iter().filter(|it| it.kind() == "string" && !is_prose(**it)).filter_map(|it| string_in(*it));
        let texts = texts.filter(|it| it.len() <= MAX_TEXT_CHARS && !it.contains('\\')).map(String::from).unique();
        let texts = texts.filter(|it| !harvest.texts.contains(it)).take(most(harvest.texts.len())).collect_vec();
        harvest.texts.extend(texts);
        harvest.patterns.extend(nodes.iter().filter(|_| at == 0).filter_map(|it| pattern(*it)));
        for (name, uses) in uses(&nodes) {
            harvest.uses.entry(name).or_insert(uses);
        }
    }
    harvest
}

fn pattern(node: Syntax) -> Option<String> {
    match node.kind() {
        "regex_pattern" => Some(node.text().replace("\\/", "/")),
        "call" if node.field_text("function").starts_with("re.") => {
            Some(node.list("arguments").first()?.children().find(|it| it.kind() == "string_content")?.text().into())
        }
        _ => None,
    }
}

fn uses(nodes: &[Syntax]) -> BTreeMap<String, Vec<(String, bool)>> {
    let name_of = |it: Syntax| match it.kind() {
        "identifier" | "this" => Some(it.text().to_owned()),
        "member_expression" | "attribute" => Some(it.children().last()?.text().to_owned()),
        _ => None,
    };
    let is_called = |it: Syntax| {
        it.parent().and_then(|call| call.field("function")).is_some_and(|callee| callee.bytes() == it.bytes())
    };
    let fields = |pattern: Syntax| {
        pattern
            .children()
            .filter_map(|it| Some((proviso_plans::script::words_of(it.text()).next()?.to_owned(), false)))
            .collect_vec()
    };
    let (mut found, mut aliases) = (BTreeMap::<String, Vec<_>>::new(), Vec::new());
    for node in nodes.iter().copied() {
        let mark = |name: &str| vec![(name.to_owned(), false)];
        let (owner, members) = match node.kind() {
            "member_expression" | "attribute" => {
                (node.field("object").and_then(name_of), Vec::from_iter(name_of(node).map(|it| (it, is_called(node)))))
            }
            "call" | "call_expression" => (node.field("function").and_then(name_of), mark(Harvest::CALLED)),
            "subscript" | "subscript_expression" => match node.children().collect_tuple() {
                Some((owner, key)) => (name_of(owner), mark(string_in(key).unwrap_or(Harvest::INDEXED))),
                None => continue,
            },
            "for_in_statement" | "for_statement" | "for_in_clause" => {
                (node.field("right").and_then(name_of), mark(Harvest::INDEXED))
            }
            "binary_expression" if node.has_token("in") => (
                node.field("right").and_then(name_of),
                node.field("left").and_then(string_in).map(mark).unwrap_or_default(),
            ),
            // A parameter that is taken apart goes by its own text.
            "required_parameter"
                if let Some(pattern) = node.field("pattern").filter(|it| it.kind() == "object_pattern") =>
            {
                (Some(pattern.text().split_whitespace().join(" ")), fields(pattern))
            }
            "variable_declarator" | "assignment" | "assignment_expression" => {
                let (Some(left), Some(right)) =
                    (node.field("name").or(node.field("left")), node.field("value").or(node.field("right")))
                else {
                    continue;
                };
                let source = name_of(right.field("left").unwrap_or(right));
                aliases.extend(source.clone().zip(name_of(left)));
                (source, if left.kind() == "object_pattern" { fields(left) } else { Vec::new() })
            }
            _ => continue,
        };
        owner
            .into_iter()
            .filter(|_| !members.is_empty())
            .for_each(|owner| found.entry(owner).or_default().extend(members.clone()));
    }
    // After `const opts = options || {}`, what is taken from the one is taken from the other.
    for (source, alias) in aliases {
        let taken = found.get(&alias).cloned().unwrap_or_default();
        found.entry(source).or_default().extend(taken);
    }
    found
        .into_iter()
        .filter(|(_, all)| !all.is_empty())
        .map(|(name, all)| (name, all.into_iter().unique().collect()))
        .collect()
}
