//! A test file's constants, and its functions that only return a value. A test can be read through these.

use std::collections::HashMap;

use itertools::Itertools;

use super::statements;
use crate::syntax::{SourceFile, Syntax};

pub struct Helpers<'f>(HashMap<&'f str, Helper<'f>>);

#[derive(Clone)]
pub struct Helper<'f> {
    /// Each with its default. A constant has no list at all.
    pub parameters: Option<Vec<(&'f str, Option<Syntax<'f>>)>>,
    pub value: Syntax<'f>,
}

impl<'f> Helpers<'f> {
    pub fn of(file: &'f SourceFile) -> Self {
        let members = |it: Syntax<'f>| match it.kind() {
            "class_declaration" => it.list("body"),
            _ => vec![it],
        };
        let found = file.declarations().flat_map(members).flat_map(declared).into_group_map();
        // Overloads cannot be told apart without types.
        Self(found.into_iter().filter_map(|(name, own)| Some((name, own.into_iter().exactly_one().ok()?))).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Helper<'f>> {
        self.0.get(name)
    }
}

fn declared(node: Syntax<'_>) -> Vec<(&str, Helper<'_>)> {
    let constant =
        |name, value| Helper::function(value).map_or((name, Helper { parameters: None, value }), |it| (name, it));
    match node.kind() {
        "function_declaration" | "function_definition" | "method_declaration" if node.field("receiver").is_none() => {
            Vec::from_iter(Helper::function(node).map(|helper| (node.field_text("name"), helper)))
        }
        "field_declaration" if !node.text().contains("static ") => Vec::new(),
        "var_declaration"
        | "const_declaration"
        | "var_spec_list"
        | "lexical_declaration"
        | "field_declaration"
        | "expression_statement" => node.children().flat_map(declared).collect(),
        "var_spec" | "const_spec" => match (&node.names()[..], &node.list("value")[..]) {
            ([name], [value]) => vec![constant(*name, *value)],
            _ => Vec::new(),
        },
        "variable_declarator" => Vec::from_iter(node.field("value").map(|it| constant(node.field_text("name"), it))),
        "assignment" => Vec::from_iter(node.field("right").map(|it| constant(node.field_text("left"), it))),
        _ => Vec::new(),
    }
}

impl<'f> Helper<'f> {
    fn function(node: Syntax<'f>) -> Option<Self> {
        let mut parameters = Vec::new();
        for parameter in node.field("parameters").filter(|_| !node.has_token("async"))?.children() {
            let names = match parameter.kind() {
                "identifier" => vec![parameter.text()],
                "typed_parameter" => vec![parameter.children().next()?.text()],
                "required_parameter" | "optional_parameter" => vec![parameter.field_text("pattern")],
                "parameter_declaration" | "formal_parameter" | "default_parameter" | "typed_default_parameter" => {
                    parameter.names()
                }
                _ => return None,
            };
            parameters.extend(names.into_iter().map(|name| (name, parameter.field("value"))));
        }
        let is_plain = parameters.iter().all(|(name, _)| name.chars().all(|it| it.is_alphanumeric() || it == '_'));
        Some(Self { parameters: Some(parameters), value: returned(node).filter(|_| is_plain)? })
    }
}

/// The value of a function that does nothing but return it.
pub fn returned(function: Syntax<'_>) -> Option<Syntax<'_>> {
    let body = function.field("body")?;
    let is_doc = |it: &Syntax| it.kind() == "expression_statement" && it.children().all(|it| it.kind() == "string");
    let only = statements(body).into_iter().filter(|it| !is_doc(it)).exactly_one().ok()?;
    let value = match only.kind() {
        "return_statement" => only.children().next()?,
        _ if only.bytes() == body.bytes() && function.kind() == "arrow_function" => only,
        _ => return None,
    };
    match value.kind() {
        "expression_list" | "parenthesized_expression" => value.children().exactly_one().ok(),
        _ => Some(value),
    }
}
