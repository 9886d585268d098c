//! Reads a module's declarations, and which of them it exports.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::CodeType;

use super::types::{counted, property, tags, written};
use crate::common::{
    Class, Holder, Kind, Making, Member, Outline, Routine, Setting, Values, Written, guess_parameters, guess_result,
    is_checked, member_of, string_in, type_of,
};
use crate::syntax::{SourceFile, Syntax};
use crate::text::name_of;

/// Marks, among a file's imports, that it is an ES module.
pub const IS_MODULE: &str = "import.meta";

pub fn read(file: &SourceFile, package: String, is_test: bool) -> Outline {
    let mut reader =
        Reader { outline: Outline::of(file, package, is_test), values: Values::default(), exported: HashSet::new() };
    file.declarations().for_each(|node| reader.declaration(node, node));
    file.comments()
        .filter(|(text, _)| text.contains("@typedef"))
        .for_each(|(text, extent)| reader.typedef(text, extent));
    let Reader { mut outline, exported, .. } = reader;
    for routine in outline.routines.iter_mut().filter(|it| !exported.contains(&it.name)) {
        (routine.is_public, routine.uncallable) = (false, Some("its module does not export it"));
    }
    outline.classes.iter_mut().for_each(|it| it.is_reachable = exported.contains(&it.name));
    outline.values.iter_mut().for_each(|it| it.is_reachable = exported.contains(&it.name));
    outline
}

pub(super) struct Reader {
    pub outline: Outline,
    values: Values,
    exported: HashSet<String>,
}

pub(super) fn is_function(node: Syntax) -> bool {
    ["arrow_function", "function_expression", "function_declaration"].contains(&node.kind())
}

impl Reader {
    /// `whole` has the `export` before it.
    fn declaration(&mut self, node: Syntax, whole: Syntax) {
        let name = node.field_text("name");
        if whole.kind() == "export_statement" && !name.is_empty() {
            self.export(name, whole.has_token("default"));
        }
        match node.kind() {
            "import_statement" => self.imports(node, node.field("source")),
            "export_statement" => self.exports(node),
            "function_declaration" => self.outline.routines.push(self.routine(name, node, whole)),
            "class_declaration" | "abstract_class_declaration" => self.class(name, node, whole),
            "lexical_declaration" | "variable_declaration" => {
                node.children().for_each(|it| self.declaration(it, whole))
            }
            "variable_declarator" => self.variable(name, node, node.field("value"), whole),
            "expression_statement" => node
                .children()
                .filter(|it| it.kind() == "assignment_expression")
                .for_each(|it| self.common_export(it, whole)),
            "interface_declaration" => self.shape(name, node, node.list("body"), whole),
            "enum_declaration" => {
                let members = node.list("body").into_iter().map(|it| it.field("name").unwrap_or(it).text().to_owned());
                self.add(name, Kind::Enum(members.collect()), whole);
            }
            "type_alias_declaration" => {
                match (node.field("value"), node.field("value").map(|value| self.aliased(value))) {
                    (Some(value), Some(Written::Object(..))) if value.kind() == "object_type" => {
                        self.shape(name, node, value.children().collect(), whole)
                    }
                    (_, Some(Written::Object(members, making))) => {
                        self.add(name, Kind::Object(making), whole).members = members
                    }
                    (_, Some(Written::Texts(texts))) => _ = self.add(name, Kind::Texts(texts), whole),
                    (_, other) => _ = self.add(name, Kind::Alias(other.unwrap_or_default()), whole),
                }
            }
            _ => {}
        }
    }

    /// `(typeof SIZES)[number]` is the texts of that list.
    fn aliased(&self, value: Syntax) -> Written {
        let queried =
            value.descendants().find(|it| it.kind() == "type_query").filter(|_| value.kind() == "lookup_type");
        let list = queried.and_then(|it| self.outline.values.iter().find(|list| it.text().ends_with(&list.name)));
        list.map_or_else(|| written(value), |list| Written::Texts(list.mentions.texts.iter().cloned().collect()))
    }

    fn add(&mut self, name: &str, kind: Kind, whole: Syntax) -> &mut Class {
        self.outline.classes.push_mut(Class { doc: whole.comment_above(), ..Class::new(name, kind, whole.extent()) })
    }

    fn export(&mut self, name: &str, is_default: bool) {
        self.exported.insert(name.into());
        if is_default {
            self.outline.default_export = Some(name.into());
        }
    }

    fn imports(&mut self, names: Syntax, source: Option<Syntax>) {
        let from = source.and_then(string_in).unwrap_or_default();
        let from = if super::EXTENSIONS.contains(&super::split(from).1) { super::split(from).0 } else { from };
        if names.kind() == "import_statement" {
            self.outline.imports.insert(IS_MODULE.into(), Default::default());
        }
        for name in names.descendants().filter(|it| it.kind().contains("identifier")) {
            let original = name
                .parent()
                .and_then(|it| it.field("name").or(it.field("key")))
                .filter(|it| it.kind().contains("identifier"));
            let is_whole =
                name.parent().is_some_and(|it| ["namespace_import", "variable_declarator"].contains(&it.kind()));
            let original = if is_whole { "" } else { original.unwrap_or(name).text() };
            self.outline.imports.insert(name.text().into(), (from.into(), original.into()));
        }
    }

    fn exports(&mut self, node: Syntax) {
        self.outline.imports.insert(IS_MODULE.into(), Default::default());
        match (node.field("declaration"), node.field("value")) {
            (Some(inner), _) => self.declaration(inner, node),
            (_, Some(value)) => self.whole_export(value, node),
            _ => {
                let named =
                    node.descendants().filter(|it| it.kind() == "export_specifier" && node.field("source").is_none());
                for item in named.filter(|it| ["", "default"].contains(&it.field_text("alias"))) {
                    self.export(item.field_text("name"), item.field("alias").is_some());
                }
            }
        }
    }

    /// `module.exports = …` and `exports.name = …`.
    fn common_export(&mut self, assignment: Syntax, whole: Syntax) {
        let (Some(target), Some(value)) = (assignment.field("left"), assignment.field("right")) else { return };
        // `a.x = a.y = …` is known by its last name, unless that is only the local `exports`.
        if value.kind() == "assignment_expression" && value.field_text("left") != "exports" {
            return self.common_export(value, whole);
        }
        let value = value.field("right").filter(|_| value.kind() == "assignment_expression").unwrap_or(value);
        match member_of(target).map(|(owner, name)| (owner.text(), name)) {
            Some(("module", "exports")) if value.kind() == "object" => {
                for item in value.children() {
                    let (name, own) = (
                        item.field("key").or(item.field("name")).unwrap_or(item).text(),
                        item.field("value").unwrap_or(item),
                    );
                    if is_function(own) || item.kind() == "method_definition" {
                        self.outline.routines.push(self.routine(name, own, item));
                    }
                    self.export(name, false);
                }
            }
            Some(("module", "exports")) => self.whole_export(value, whole),
            Some(("exports" | "module.exports", name)) => {
                self.export(name, false);
                if value.kind() != "identifier" {
                    self.variable(name, assignment, Some(value), whole);
                }
            }
            Some((owner, name)) if is_function(value) => self.attach(owner, name, value, whole),
            _ => {}
        }
    }

    /// One without a name takes its file's.
    fn whole_export(&mut self, value: Syntax, whole: Syntax) {
        let of_file = crate::text::camel_case(name_of(&self.outline.package));
        let name = value
            .field("name")
            .or((value.kind() == "identifier").then_some(value))
            .map_or(of_file, |it| it.text().into());
        self.export(&name, true);
        if is_function(value) || value.kind() == "class" {
            self.variable(&name, value, Some(value), whole);
        }
    }

    fn variable(&mut self, name: &str, node: Syntax, value: Option<Syntax>, whole: Syntax) {
        match value {
            Some(value) if value.field_text("function") == "require" => {
                self.imports(node.field("name").unwrap_or(node), value.list("arguments").pop())
            }
            Some(value) if value.text().contains("module.exports =") && value.kind() == "assignment_expression" => {
                self.export(name, true);
                self.variable(name, node, value.field("right"), whole)
            }
            Some(value) if is_function(value) => self.outline.routines.push(self.routine(name, value, whole)),
            Some(value) if value.kind() == "class" => self.class(name, value, whole),
            _ => {
                let own = node.field("type").map(written).or(value.map(|it| type_of(it, &[]))).unwrap_or_default();
                self.outline.values.push(self.values.declare(name, whole, own, value));
                value.into_iter().for_each(|value| self.attach_all(name, value));
            }
        }
    }

    /// One with only methods is an interface to fake, and any other is an object to build.
    fn shape(&mut self, name: &str, node: Syntax, items: Vec<Syntax>, whole: Syntax) {
        let function_of = |item: Syntax<'_>| {
            let held = item.field("type").and_then(|it| it.children().next()).filter(|it| it.kind() == "function_type");
            held.or((item.kind() == "method_signature").then_some(item))
                .map(|function| self.routine(item.field_text("name"), function, item))
        };
        let methods = items.iter().map(|it| function_of(*it)).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
        let class =
            self.add(name, if methods.is_some() { Kind::Interface } else { Kind::Object(Making::Literal) }, whole);
        class.bases = node
            .children()
            .filter(|it| it.kind() == "extends_type_clause")
            .flat_map(Syntax::children)
            .map(written)
            .collect();
        match methods {
            Some(methods) => class.methods = methods,
            None => class.members = items.into_iter().filter_map(property).collect(),
        }
    }

    fn typedef(&mut self, comment: &str, extent: proviso_domain::Extent) {
        let mut tags = tags(comment).into_iter().skip_while(|tag| tag.kind != "typedef").map(|tag| tag.member);
        let Some(Member { name, written, .. }) = tags.next() else { return };
        let (kind, members) = match written {
            Written::Texts(texts) => (Kind::Texts(texts), Vec::new()),
            Written::Unknown => (Kind::Object(Making::Literal), tags.collect()),
            other => (Kind::Alias(other), Vec::new()),
        };
        self.outline.classes.push(Class { members, ..Class::new(&name, kind, extent) });
    }

    fn class(&mut self, name: &str, node: Syntax, whole: Syntax) {
        let mut class =
            Class { doc: whole.comment_above(), ..Class::new(name, Kind::Object(Making::Constructor), whole.extent()) };
        class.is_abstract = node.kind() == "abstract_class_declaration";
        let heritage = node.children().filter(|it| it.kind() == "class_heritage").flat_map(Syntax::children);
        class.bases =
            heritage.filter_map(|it| it.field("value")).map(|base| Written::Name(base.text().into())).collect();
        let items = node.list("body").into_iter().sorted_by_key(|it| it.field_text("name") != "constructor");
        for item in items.filter(|it| {
            it.field("name").is_some_and(|name| name.kind().ends_with("identifier")) && it.kind() != "method_signature"
        }) {
            let (name, value) = (item.field_text("name"), item.field("value"));
            let is_private = name.starts_with('#')
                || item.children().any(|it| it.kind() == "accessibility_modifier" && it.text() != "public");
            if name == "constructor" {
                (class.members, class.has_constructor) = (self.routine(name, item, item).parameters, true);
                class.members.iter_mut().for_each(|it| it.is_checked = is_checked(item.field_text("body"), &it.name));
                for assignment in item.descendants().filter(|it| it.kind() == "assignment_expression") {
                    let Some((_, name)) =
                        assignment.field("left").and_then(member_of).filter(|(owner, _)| owner.text() == "this")
                    else {
                        continue;
                    };
                    let copied =
                        assignment.field("right").map(|value| type_of(value, &class.members)).unwrap_or_default();
                    class.add(Member { setting: Setting::Assignment, ..Member::new(name, copied) });
                }
            } else if item.kind().contains("method") || value.is_some_and(is_function) {
                let method = self.routine(name, value.unwrap_or(item), item);
                if item.has_token("get") && !item.has_token("static") {
                    class.add(Member { setting: Setting::Never, ..Member::new(name, method.result.clone()) });
                }
                let method = Routine {
                    is_static: item.has_token("static"),
                    is_property: item.has_token("get"),
                    is_public: !is_private && !name.starts_with('_'),
                    uncallable: is_private.then_some("it is private to its class"),
                    ..method
                };
                class.methods.extend((!item.has_token("set")).then_some(method));
            } else if item.has_token("static") {
                class.values.push(self.values.declare(
                    name,
                    item,
                    item.field("type").map(written).unwrap_or_default(),
                    value,
                ));
            } else if let Some(field) = property(item).filter(|_| !is_private) {
                class.add(Member {
                    setting: Setting::Assignment,
                    written: field.written.clone().or(value.map(|it| type_of(it, &[])).unwrap_or_default()),
                    ..field
                });
            }
        }
        if class.bases == [Written::Name("Error".into())] && !class.has_constructor {
            class.members.insert(0, Member::new("message", Written::Known(CodeType::Text)));
        }
        self.outline.classes.push(class.finished());
    }

    pub fn routine(&self, name: &str, node: Syntax, whole: Syntax) -> Routine {
        let (body, routine) = (node.field("body"), Routine::at(name, whole, node.field("body")));
        let tags = tags(&routine.doc);
        let documented =
            |name: &str| tags.iter().find(|tag| tag.kind == "param" && tag.member.name == name).map(|tag| &tag.member);
        let nodes = node.field("parameter").map_or_else(|| node.list("parameters"), |only| vec![only]);
        let is_variadic = nodes.last().is_some_and(|it| it.text().starts_with("..."));
        let parameters = nodes.iter().filter(|it| it.field_text("pattern") != "this").map(|node| {
            let (pattern, default) = (node.field("pattern").unwrap_or(*node), node.field("value"));
            let name =
                if pattern.kind() == "object_pattern" { "options" } else { pattern.text().trim_start_matches('.') };
            let prefix = format!("{name}.");
            let parts = tags
                .iter()
                .filter_map(|tag| {
                    Some(Member { name: tag.member.name.strip_prefix(&prefix)?.into(), ..tag.member.clone() })
                })
                .collect_vec();
            let own =
                node.field("type").map(written).or(documented(name).map(|it| it.written.clone())).unwrap_or_default();
            let own = own.or(if parts.is_empty() {
                destructured(pattern, body)
            } else {
                Written::Object(parts, Making::Literal)
            });
            let own = own.or(default.map(|it| type_of(it, &[])).unwrap_or_default());
            let own = if pattern.kind() == "rest_pattern" {
                own.or(Written::list(Written::Unknown, Holder::Plain))
            } else {
                own
            };
            let has_default = default.is_some()
                || node.kind() == "optional_parameter"
                || documented(name).is_some_and(|it| it.has_default);
            Member { has_default, ..Member::new(name, counted(name, own)) }
        });
        let mut parameters = parameters.collect_vec();
        body.into_iter().for_each(|body| guess_parameters(&mut parameters, body, &Making::Literal));
        let stated = node
            .field("return_type")
            .map(written)
            .or(tags.iter().find(|tag| tag.kind.starts_with("return")).map(|tag| tag.member.written.clone()));
        Routine {
            result: counted(name, stated.or(body.map(|body| guess_result(body, &parameters))).unwrap_or_default()),
            is_async: node.has_token("async")
                || node.field_text("return_type").contains("Promise<")
                || routine.doc.contains("{Promise"),
            mentions: body.map(|body| self.values.mentions(body)).unwrap_or_default(),
            parameters,
            is_variadic,
            ..routine
        }
    }
}

/// The object that `{ a, b = 1 }` takes apart.
fn destructured(pattern: Syntax, body: Option<Syntax>) -> Written {
    let (Some(body), "object_pattern") = (body, pattern.kind()) else { return Written::Unknown };
    let parts = pattern.children().filter(|it| it.kind() != "rest_pattern").map(|part| {
        let (name, default) = (part.field("left").or(part.field("key")).unwrap_or(part), part.field("right"));
        Member {
            has_default: default.is_some(),
            ..Member::new(name.text(), default.map(|it| type_of(it, &[])).unwrap_or_default())
        }
    });
    let mut parts = parts.collect_vec();
    guess_parameters(&mut parts, body, &Making::Literal);
    Written::Object(parts, Making::Literal)
}
