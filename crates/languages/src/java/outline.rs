//! Reads a file's classes, and works out how a test can build each.

use itertools::Itertools;
use proviso_words::capitalised;

use crate::common::{
    Class, Global, Holder, Kind, Making, Member, Outline, Routine, Setting, Values, Written, is_checked,
};
use crate::syntax::{SourceFile, Syntax};

pub fn read(file: &SourceFile) -> Outline {
    let name_in = |node: Syntax<'_>| {
        node.children().find(|it| it.kind().ends_with("identifier")).map(|it| it.text().replace('.', "/"))
    };
    let package =
        file.declarations().find(|it| it.kind() == "package_declaration").and_then(name_in).unwrap_or_default();
    let root = format!("/{}", &file.path[..file.path.rfind(&package).unwrap_or(0)]).to_lowercase();
    let is_test = !root.contains("/src/main/")
        && (root.contains("test") || root.contains("/src/it/") || root.contains("/src/jmh/"));
    let mut reader = Reader { outline: Outline::of(file, package, is_test), values: Values::default() };
    for import in file.declarations().filter(|it| it.kind() == "import_declaration").filter_map(name_in) {
        let (from, name) = import.rsplit_once('/').unwrap_or_default();
        reader.outline.imports.insert(name.into(), (from.into(), name.into()));
    }
    file.declarations().for_each(|node| reader.class(node, "", true));
    reader.outline
}

struct Reader {
    outline: Outline,
    values: Values,
}

/// With its annotations.
fn has(node: Syntax, modifier: &str) -> bool {
    let modifiers = node.children().find(|it| it.kind() == "modifiers").map_or("", Syntax::text);
    modifiers.split(|c: char| c.is_whitespace() || c == '(').any(|word| word == modifier)
}

impl Reader {
    fn class(&mut self, node: Syntax, outer: &str, is_reachable: bool) {
        let items = node
            .list("body")
            .into_iter()
            .flat_map(|it| if it.kind() == "enum_body_declarations" { it.children().collect() } else { vec![it] });
        let items = items.collect_vec();
        let of_kind = |kind: &'static str| items.iter().copied().filter(move |it| it.kind() == kind);
        let kind = match node.kind() {
            "enum_declaration" => Kind::Enum(of_kind("enum_constant").map(|it| it.field_text("name").into()).collect()),
            "interface_declaration" => Kind::Interface,
            "class_declaration" | "record_declaration" => Kind::Object(Making::Constructor),
            _ => return,
        };
        let mut class = Class::new(node.field_text("name"), kind, node.extent());
        (class.outer, class.doc, class.is_reachable) =
            (outer.into(), node.comment_above(), is_reachable && !has(node, "private"));
        let bases =
            node.children().filter(|it| ["superclass", "super_interfaces", "extends_interfaces"].contains(&it.kind()));
        let bases = bases
            .flat_map(Syntax::children)
            .flat_map(|it| if it.kind() == "type_list" { it.children().collect() } else { vec![it] });
        class.bases = bases.map(written).collect();

        let mut fields = Vec::new();
        for field in items.iter().filter(|it| ["field_declaration", "constant_declaration"].contains(&it.kind())) {
            for variable in field.children().filter(|it| it.kind() == "variable_declarator") {
                let member = Member {
                    doc: field.doc(),
                    has_default: variable.field("value").is_some(),
                    ..self.member(variable.field_text("name"), *field)
                };
                if has(*field, "static") || node.kind() == "interface_declaration" {
                    let global = self.values.declare(&member.name, *field, member.written, variable.field("value"));
                    class.values.push(Global { is_reachable: !has(*field, "private"), ..global });
                } else {
                    fields.push((member, *field));
                }
            }
        }
        class.methods = of_kind("method_declaration").map(|it| self.routine(it)).collect();
        if node.kind() == "record_declaration" {
            let checks = of_kind("compact_constructor_declaration").map(Syntax::text).join("");
            let component =
                |it: Member| Member { getter: Some(it.name.clone()), is_checked: is_checked(&checks, &it.name), ..it };
            (class.members, class.is_immutable, class.has_constructor) =
                (self.parameters(node).into_iter().map(component).collect(), true, true);
        } else if node.kind() == "class_declaration" {
            self.making(&mut class, node, &of_kind("constructor_declaration").collect_vec(), &fields);
            if has(node, "abstract") {
                (class.kind, class.is_abstract) = (Kind::Interface, true);
            }
        }
        items.iter().for_each(|item| self.class(*item, &format!("{outer}{}.", class.name), class.is_reachable));
        self.outline.classes.push(class.finished());
    }

    /// By a builder, its fullest constructor or a factory, in that order, and then through setters. Lombok's count.
    fn making(&self, class: &mut Class, node: Syntax, constructors: &[Syntax], fields: &[(Member, Syntax)]) {
        let lombok = |names: &[&str]| names.iter().any(|name| has(node, &format!("@{name}")));
        let statics = || class.methods.iter().filter(|it| it.is_static && it.uncallable.is_none());
        let constructor =
            constructors.iter().rev().filter(|it| !has(**it, "private")).max_by_key(|it| it.list("parameters").len());
        let factory =
            statics().find(|it| it.result == Written::Name(class.name.clone())).filter(|_| !constructors.is_empty());
        let is_instance = |it: &&Global| it.is_reachable && it.written == Written::Name(class.name.clone());
        let instance = class.values.iter().find(is_instance).filter(|_| !constructors.is_empty());
        let unset = fields.iter().filter(|(member, field)| !(member.has_default && has(*field, "final")));
        let (making, members) = match (constructor, factory) {
            _ if lombok(&["Builder"]) || statics().any(|it| it.name == "builder" && it.parameters.is_empty()) => (
                Making::Builder,
                unset.map(|(member, _)| Member { is_checked: !member.has_default, ..member.clone() }).collect(),
            ),
            (Some(constructor), _) => {
                let checked =
                    |it: Member| Member { is_checked: is_checked(constructor.field_text("body"), &it.name), ..it };
                (Making::Constructor, self.parameters(*constructor).into_iter().map(checked).collect())
            }
            (_, Some(factory)) => (
                Making::Factory(factory.name.clone()),
                factory.parameters.iter().map(|it| Member { is_checked: true, ..it.clone() }).collect(),
            ),
            _ if let Some(only) = instance => (Making::Constant(only.name.clone()), Vec::new()),
            _ => {
                let is_passed = |field: Syntax| {
                    lombok(&["AllArgsConstructor", "Value"])
                        || lombok(&["RequiredArgsConstructor", "Data"]) && has(field, "final")
                };
                (
                    Making::Constructor,
                    unset
                        .filter(|(_, field)| is_passed(*field))
                        .map(|(member, _)| Member { has_default: false, ..member.clone() })
                        .collect(),
                )
            }
        };
        // With no way in, it is never put in place of its base.
        class.is_abstract = !constructors.is_empty()
            && constructor.is_none()
            && !matches!(making, Making::Builder | Making::Factory(_));
        (class.kind, class.members, class.has_constructor) = (Kind::Object(making), members, true);
        for (field, declared) in fields {
            let method = |name: String, count: usize| {
                class
                    .methods
                    .iter()
                    .any(|it| {
                        it.name == name
                            && it.parameters.len() == count
                            && it.uncallable.is_none()
                            && (count > 0 || it.result == field.written)
                    })
                    .then_some(name)
            };
            let title = capitalised(&field.name);
            let made = format!("{}{title}", if field.spelled == "boolean" { "is" } else { "get" });
            let getter = [format!("get{title}"), format!("is{title}"), field.name.clone()]
                .into_iter()
                .find_map(|name| method(name, 0));
            let getter = getter.or(lombok(&["Getter", "Data", "Value"]).then_some(made));
            let setting =
                match method(format!("set{title}"), 1).or(lombok(&["Setter", "Data"]).then(|| format!("set{title}"))) {
                    _ if has(*declared, "final") => Setting::Never,
                    Some(setter) => Setting::Setter(setter),
                    None if has(*declared, "private") => Setting::Never,
                    None => Setting::Assignment,
                };
            match class.members.iter_mut().find(|it| it.name == field.name) {
                Some(member) => (member.getter, member.doc) = (getter, field.doc.clone()),
                None if getter.is_some() || setting != Setting::Never || !has(*declared, "private") => {
                    class.members.push(Member { getter, setting, ..field.clone() })
                }
                None => {}
            }
        }
    }

    fn routine(&self, node: Syntax) -> Routine {
        let is_private = has(node, "private");
        Routine {
            parameters: self.parameters(node),
            is_variadic: node.list("parameters").last().is_some_and(|it| it.kind() == "spread_parameter"),
            result: node.field("type").map(written).unwrap_or_default(),
            spelled_result: self.spelled(node.field("type")),
            is_static: has(node, "static"),
            is_public: !is_private,
            uncallable: is_private.then_some("it is private to its class"),
            mentions: node.field("body").map(|body| self.values.mentions(body)).unwrap_or_default(),
            ..Routine::at(node.field_text("name"), node, node.field("body"))
        }
    }

    fn parameters(&self, node: Syntax) -> Vec<Member> {
        let parameter = |node: Syntax| match node.children().filter(|it| it.kind() != "modifiers").collect_tuple() {
            Some((ty, name)) if node.kind() == "spread_parameter" => Member {
                spelled: self.spelled(Some(ty)) + "...",
                ..Member::new(name.text(), Written::list(written(ty), Holder::Plain))
            },
            _ => self.member(node.field_text("name"), node),
        };
        node.list("parameters").into_iter().map(parameter).collect()
    }

    fn member(&self, name: &str, typed: Syntax) -> Member {
        Member {
            spelled: self.spelled(typed.field("type")),
            ..Member::new(name, typed.field("type").map(written).unwrap_or_default())
        }
    }

    /// With the package of each name that the file imports.
    fn spelled(&self, ty: Option<Syntax>) -> String {
        let pieces = ty.map_or("", Syntax::text).split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
        let qualified = pieces.map(|piece| {
            match self.outline.imports.get(piece.trim_end_matches(|c: char| !c.is_alphanumeric())) {
                Some((from, _)) => format!("{}.{piece}", from.replace('/', ".")),
                None => piece.into(),
            }
        });
        qualified.collect()
    }
}

fn written(node: Syntax) -> Written {
    let parts = node.children().collect_vec();
    match (node.kind(), &parts[..]) {
        ("void_type", _) => Written::Nothing,
        ("array_type", [item, ..]) => Written::list(written(*item), Holder::Array),
        ("wildcard" | "annotated_type", [.., bound]) => written(*bound),
        ("wildcard", []) => Written::Unknown,
        ("generic_type", [name, arguments]) => applied(name.text(), &arguments.children().map(written).collect_vec()),
        _ => applied(node.text(), &[]),
    }
}

fn applied(path: &str, arguments: &[Written]) -> Written {
    let argument = |at: usize| arguments.get(at).cloned().unwrap_or_default();
    let function = |count: usize, result: Written| Written::Function((0..count).map(argument).collect(), result.into());
    match path.rsplit('.').next().unwrap_or(path) {
        "List" | "Collection" | "Iterable" | "ArrayList" => Written::list(argument(0), Holder::Plain),
        "Set" | "HashSet" => Written::list(argument(0), Holder::Set),
        "Map" | "HashMap" => Written::map(argument(0), argument(1), Holder::Plain),
        "Optional" => Written::Optional(argument(0).into()),
        "Runnable" => function(0, Written::Nothing),
        "Supplier" => function(0, argument(0)),
        "Consumer" => function(1, Written::Nothing),
        "Predicate" => function(1, Written::Name("boolean".into())),
        "Function" if arguments.len() == 2 => function(1, argument(1)),
        "BiFunction" => function(2, argument(2)),
        _ => Written::Name(path.into()),
    }
}
