//! Works out a file's imports from the qualifiers that its code uses, whoever wrote that code.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::namespace::{Namespace, Qualifier};
use super::text::quote;
use crate::go::syntax::Syntax;

impl Namespace<'_> {
    /// The import declaration for some functions: the standard library first, as goimports has it.
    pub fn imports_for(&self, code: &str) -> String {
        let line = |(path, Qualifier { name, own_name, .. }): (&&str, &Qualifier)| {
            if name == own_name { quote(path) } else { format!("{name} {}", quote(path)) }
        };
        let needed = self.needed_by(code).into_iter();
        let (standard, others): (Vec<_>, Vec<_>) = needed.partition(|(_, qualifier)| qualifier.is_standard);
        let lines = [standard, others].map(|group| group.into_iter().map(line).join("\n")).join("\n\n");
        match lines.trim() {
            "" => String::new(),
            one if !one.contains('\n') => format!("import {one}\n\n"),
            several => format!("import (\n{several}\n)\n\n"),
        }
    }

    /// The compiler blames no file for a cycle of imports, so one driver's would cost the whole package its drivers.
    pub fn refuse_cycles(&self, code: &str) -> Result<(), String> {
        let own = self.package.path.as_str();
        let mut used = self.needed_by(code).into_iter().filter_map(|(path, _)| self.survey.0.get(*path));
        used.find(|other| self.survey.reachable(other).contains(&own)).map_or(Ok(()), |other| {
            Err(format!("the driver lives in {own}, so it cannot use {}, which imports that package", other.path))
        })
    }

    fn needed_by(&self, code: &str) -> Vec<(&&str, &Qualifier<'_>)> {
        let file = crate::go::syntax::parse(String::new(), code.to_owned());
        let mut used = BTreeSet::new();
        file.declarations().for_each(|declaration| find_qualifiers(declaration, &mut Vec::new(), &mut used));
        self.qualifiers.iter().filter(|(_, qualifier)| used.contains(qualifier.name.as_str())).collect()
    }
}

fn find_qualifiers<'a>(node: Syntax<'a>, locals: &mut Vec<&'a str>, used: &mut BTreeSet<&'a str>) {
    let qualifier = match node.kind() {
        "selector_expression" => node.field("operand").filter(|operand| operand.kind() == "identifier"),
        "qualified_type" => node.field("package"),
        _ => None,
    };
    used.extend(qualifier.map(Syntax::text).filter(|name| !locals.contains(name)));

    let outer = locals.len();
    node.children().for_each(|child| find_qualifiers(child, locals, used));
    match node.kind() {
        "short_var_declaration" | "range_clause" => locals.extend(node.list("left").into_iter().map(Syntax::text)),
        "var_spec" | "parameter_declaration" => locals.extend(node.names()),
        "function_declaration" | "method_declaration" | "function_type" => locals.truncate(outer),
        "block" | "func_literal" | "if_statement" | "for_statement" => locals.truncate(outer),
        _ => {}
    }
}
