//! Reads TypeScript's types, and those in JSDoc.

use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::CodeType;
use regex::Regex;

use crate::common::{Holder, Making, Member, Written, string_in};
use crate::syntax::{SourceFile, Syntax};

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"@(param|returns?|property|typedef)\s+\{(.*?)\}\s*(\[)?([\w$.]*)").expect("a valid pattern")
});

pub struct Tag {
    pub kind: String,
    pub member: Member,
}

pub fn written(node: Syntax) -> Written {
    let parts = node.children().collect_vec();
    match (node.kind(), &parts[..]) {
        ("type_annotation" | "parenthesized_type" | "readonly_type", [inner]) | ("intersection_type", [inner, ..]) => {
            written(*inner)
        }
        ("type_predicate_annotation", _) => Written::Known(CodeType::Bool),
        ("literal_type", [inner]) => match (inner.kind(), string_in(*inner)) {
            (_, Some(text)) => Written::Texts(vec![text.into()]),
            ("true" | "false", _) => Written::Known(CodeType::Bool),
            ("null" | "undefined", _) => Written::Nothing,
            _ => Written::Name("number".into()),
        },
        ("predefined_type" | "type_identifier" | "nested_type_identifier", _) => applied(node.text(), &[]),
        ("generic_type", [name, arguments]) => applied(name.text(), &arguments.children().collect_vec()),
        ("array_type", [item]) => Written::list(written(*item), Holder::Plain),
        ("union_type", _) => Written::union(parts.iter().copied().map(written).collect()),
        ("function_type", _) => function(node),
        ("object_type", [index]) if index.kind() == "index_signature" => Written::map(
            Written::Known(CodeType::Text),
            index.field("type").map(written).unwrap_or_default(),
            Holder::Plain,
        ),
        ("object_type", _) => Written::Object(parts.iter().copied().filter_map(property).collect(), Making::Literal),
        _ => Written::Unknown,
    }
}

/// A property, or a method as a property that holds a function.
pub fn property(node: Syntax) -> Option<Member> {
    let name = node.field("name")?;
    let own = if node.kind() == "method_signature" {
        function(node)
    } else {
        node.field("type").map(written).unwrap_or_default()
    };
    let has_default = node.has_token("?");
    let own = if has_default { own.optional() } else { own };
    Some(Member {
        doc: node.doc(),
        has_default,
        ..Member::new(string_in(name).unwrap_or(name.text()), counted(name.text(), own))
    })
}

/// A number of cents is whole, so that a rule's half cent is not put to code that must round it.
pub fn counted(name: &str, own: Written) -> Written {
    let is_whole = proviso_words::words(name).iter().any(|word| ["cents", "pence", "count"].contains(&word.as_str()));
    if is_whole && own == Written::Name("number".into()) {
        Written::Known(CodeType::Integer("int".into()))
    } else {
        own
    }
}

fn function(node: Syntax) -> Written {
    let parameters = node.list("parameters").into_iter().map(|it| it.field("type").map(written).unwrap_or_default());
    Written::Function(parameters.collect(), node.field("return_type").map(written).unwrap_or_default().into())
}

fn applied(path: &str, arguments: &[Syntax]) -> Written {
    let argument = |at: usize| arguments.get(at).copied().map(written).unwrap_or_default();
    match path {
        "any" | "unknown" | "object" | "Object" | "this" | "symbol" | "Function" => Written::Unknown,
        "void" | "never" | "undefined" | "null" => Written::Nothing,
        "Number" | "String" | "Boolean" => Written::Name(path.to_lowercase()),
        "Array" | "ReadonlyArray" | "Iterable" => Written::list(argument(0), Holder::Plain),
        "Set" | "ReadonlySet" => Written::list(argument(0), Holder::Set),
        "Record" => Written::map(argument(0), argument(1), Holder::Plain),
        "Map" | "ReadonlyMap" => Written::map(argument(0), argument(1), Holder::Keyed),
        "Promise" | "PromiseLike" | "Readonly" | "Partial" | "Required" | "Pick" | "Omit" | "NonNullable"
        | "Exclude" | "Extract" => argument(0),
        // A type that is computed from numbers, as a range is.
        _ if arguments.iter().any(|it| it.text().parse::<i64>().is_ok()) => {
            Written::Known(CodeType::Integer("int".into()))
        }
        _ => Written::Name(path.into()),
    }
}

/// JSDoc writes its types much as TypeScript does, so they are read as that.
pub fn tags(doc: &str) -> Vec<Tag> {
    let tag = |found: regex::Captures| {
        let text =
            format!("type T = {};", found[2].replace(".<", "<").replace('*', "any").trim_matches(['?', '!', '=']));
        let file = SourceFile::parse(String::new(), text, tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), "");
        let own = file.declarations().next().and_then(|it| it.field("value")).map(written).unwrap_or_default();
        let has_default = found.get(3).is_some() || found[2].ends_with('=');
        Tag { kind: found[1].into(), member: Member { has_default, ..Member::new(&found[4], counted(&found[4], own)) } }
    };
    TAG.captures_iter(doc).map(tag).collect()
}
