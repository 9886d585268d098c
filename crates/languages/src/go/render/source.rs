//! A driver that is source text.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::DriverBody;

use super::text::Names;
use crate::go::syntax::{SourceFile, Syntax};

const OPENING: &str = "func _() {\n";

/// The body and the declarations. Drivers are copied from one another, so a name that `top` has is changed.
pub fn split(source: &str, top: &mut Names) -> (String, String) {
    let mut lines = source.lines();
    let body = lines.by_ref().take_while(|line| line.trim() != DriverBody::DECLARATIONS).join("\n");
    let declarations = crate::go::syntax::parse(String::new(), lines.join("\n"));
    let declared =
        declarations.declarations().flat_map(Syntax::declared_names).filter(|name| !["_", "init"].contains(name));
    let names: BTreeMap<&str, String> = declared.unique().map(|name| (name, top.claim(name))).collect();
    if names.iter().all(|(old, new)| old == new) {
        return (body, declarations.text.trim_end().to_owned());
    }
    let body = renamed(&crate::go::syntax::parse(String::new(), format!("{OPENING}{body}\n}}\n")), &names);
    (body[OPENING.len()..body.len() - "\n}".len()].to_owned(), renamed(&declarations, &names))
}

fn renamed(file: &SourceFile, names: &BTreeMap<&str, String>) -> String {
    let (mut pending, mut uses) = (file.declarations().collect_vec(), Vec::new());
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "type_identifier" => uses.extend(names.get(node.text()).map(|new| (node.bytes(), new))),
            "qualified_type" => {}
            _ => pending.extend(node.children()),
        }
    }
    let mut text = file.text.clone();
    for (bytes, new) in uses.into_iter().sorted_by_key(|(bytes, _)| bytes.start).rev() {
        text.replace_range(bytes, new);
    }
    text.trim_end().to_owned()
}
