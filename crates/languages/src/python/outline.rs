//! Reads a module's declarations.

use itertools::Itertools;
use proviso_domain::CodeType;

use crate::common::{
    Class, Holder, Kind, Making, Member, Outline, Routine, Setting, Values, Written, guess_parameters, guess_result,
    is_checked, member_of, string_in, type_of,
};
use crate::syntax::{SourceFile, Syntax};

pub fn read(file: &SourceFile, package: String, is_test: bool) -> Outline {
    let mut reader = Reader { outline: Outline::of(file, package, is_test), values: Values::default() };
    file.declarations().for_each(|node| reader.declaration(node));
    reader.outline
}

struct Reader {
    outline: Outline,
    values: Values,
}

/// A definition, with the text of its decorators.
fn undecorated(node: Syntax<'_>) -> (Syntax<'_>, String) {
    let decorators = node.children().filter(|it| it.kind() == "decorator").map(Syntax::text).join(" ");
    (node.field("definition").unwrap_or(node), decorators)
}

fn assignment_in(node: Syntax<'_>) -> Option<Syntax<'_>> {
    [node]
        .into_iter()
        .chain(node.children().filter(|_| node.kind() == "expression_statement"))
        .find(|it| it.kind() == "assignment")
}

fn docstring(definition: Syntax) -> Option<String> {
    let first = definition.field("body")?.children().next()?;
    Some(
        string_in(first.children().next().filter(|_| first.kind() == "expression_statement").unwrap_or(first))?
            .split_whitespace()
            .join(" "),
    )
}

impl Reader {
    fn declaration(&mut self, whole: Syntax) {
        let (node, _) = undecorated(whole);
        match (node.kind(), assignment_in(node)) {
            ("import_statement" | "import_from_statement", _) => self.imports(node),
            // As under `if TYPE_CHECKING` and `try`.
            ("if_statement" | "try_statement" | "block", _) => {
                node.children()
                    .filter(|it| it.kind().starts_with("import") || it.kind() == "block")
                    .for_each(|it| self.declaration(it));
            }
            ("function_definition", _) => self.outline.routines.extend(self.routine(whole, false)),
            ("class_definition", _) => self.class(whole, ""),
            (_, Some(assignment)) => self.global(assignment),
            _ => {}
        }
    }

    fn imports(&mut self, node: Syntax) {
        let from = node.field("module_name");
        for item in node.children().filter(|it| from.is_none_or(|from| from.bytes() != it.bytes())) {
            let name = item.field("name").unwrap_or(item).text();
            let origin = from
                .map_or((name.replace('.', "/"), String::new()), |from| (from.text().replace('.', "/"), name.into()));
            self.outline.imports.insert(item.field("alias").map_or(name, Syntax::text).into(), origin);
        }
    }

    fn global(&mut self, assignment: Syntax) {
        let (name, value) = (assignment.field_text("left"), assignment.field("right"));
        let is_type_name = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        let aliased = value.filter(|_| is_type_name).map(|value| match value.field_text("function") {
            "NewType" | "typing.NewType" => value.list("arguments").get(1).copied().map(written).unwrap_or_default(),
            _ => written(value),
        });
        match aliased.filter(|it| *it != Written::Unknown) {
            Some(aliased) => {
                let kind = if let Written::Texts(texts) = aliased { Kind::Texts(texts) } else { Kind::Alias(aliased) };
                self.outline
                    .classes
                    .push(Class { doc: assignment.doc(), ..Class::new(name, kind, assignment.extent()) });
            }
            None if assignment.field("left").is_some_and(|it| it.kind() == "identifier") && !name.starts_with("__") => {
                let global = self.values.declare(name, assignment, stated(assignment, "right"), value);
                self.outline.values.push(global);
            }
            None => {}
        }
    }

    fn class(&mut self, whole: Syntax, outer: &str) {
        let (node, decorators) = undecorated(whole);
        let bases = node.list("superclasses").into_iter().filter(|it| it.kind() != "keyword_argument");
        let bases = bases.map(|base| base.field("value").unwrap_or(base)).collect_vec();
        let has_base = |names: &[&str]| bases.iter().any(|base| names.iter().any(|name| base.text().ends_with(name)));
        let kind = match () {
            () if has_base(&["Enum", "Flag", "Choices"]) => Kind::Enum(Vec::new()),
            () if has_base(&["Protocol"]) => Kind::Interface,
            () if has_base(&["TypedDict"]) => Kind::Object(Making::Literal),
            () => Kind::Object(Making::Constructor),
        };
        let mut class = Class::new(node.field_text("name"), kind, whole.extent());
        (class.outer, class.doc) = (outer.into(), docstring(node).unwrap_or_else(|| whole.comment_above()));
        class.is_immutable = decorators.replace(' ', "").contains("frozen=True") || has_base(&["NamedTuple"]);
        let is_marker =
            |base: &&Syntax| ["Protocol", "Generic", "ABC", "object"].iter().any(|name| base.text().ends_with(name));
        class.bases = bases.iter().filter(|it| !is_marker(it)).map(|base| Written::Name(base.text().into())).collect();
        class.is_record = ["dataclass", "attr", "define"].iter().any(|name| decorators.contains(name));
        // A base such as pydantic's makes a record too.
        let is_record = class.is_record || !class.bases.is_empty();
        for item in node.list("body") {
            let (inner, decorators) = undecorated(item);
            match (inner.kind(), assignment_in(item)) {
                ("class_definition", _) => self.class(item, &format!("{outer}{}.", class.name)),
                ("function_definition", _) if inner.field_text("name") == "__init__" => {
                    self.constructor(&mut class, item)
                }
                ("function_definition", _) if decorators.contains(".setter") => {}
                ("function_definition", _) => {
                    let Some(mut method) = self.routine(item, true) else { continue };
                    method.is_abstract = class.kind == Kind::Interface || decorators.contains("abstractmethod");
                    if method.is_property {
                        class.add(Member {
                            setting: Setting::Never,
                            ..Member::new(&method.name, method.result.clone())
                        });
                    }
                    class.methods.push(method);
                }
                (_, Some(assignment)) => self.attribute(&mut class, assignment, is_record),
                _ => {}
            }
        }
        let is_marked = node.list("body").iter().any(|it| it.text().trim_end().ends_with("abstract = True"));
        class.is_abstract =
            class.kind != Kind::Interface && (is_marked || class.methods.iter().any(|it| it.is_abstract));
        if class.members.is_empty() && !class.methods.is_empty() && class.methods.iter().all(|it| it.is_abstract) {
            class.kind = Kind::Interface;
        } else if has_base(&["Error", "Exception"]) && !class.has_constructor && !decorators.contains("dataclass") {
            class.members.insert(0, Member { has_default: true, ..Member::new("", Written::Known(CodeType::Text)) });
        }
        self.outline.classes.push(class.finished());
    }

    fn attribute(&mut self, class: &mut Class, assignment: Syntax, is_record: bool) {
        let (name, value) = (assignment.field_text("left"), assignment.field("right"));
        let is_field =
            assignment.field("type").is_some_and(|ty| !ty.text().contains("ClassVar") && !ty.text().contains("Final"));
        match &mut class.kind {
            Kind::Enum(members) => members.extend((!name.starts_with('_')).then(|| name.to_owned())),
            _ if is_field && (is_record || value.is_none()) => {
                let is_specified = |value: Syntax| value.field_text("function").to_lowercase().ends_with("field");
                let has_default = value.is_some_and(|value| !is_specified(value) || value.text().contains("default"));
                let is_set = is_record && !assignment.text().replace(' ', "").contains("init=False");
                let setting = if is_set { Setting::Constructor } else { Setting::Assignment };
                class.add(Member {
                    doc: assignment.doc(),
                    has_default,
                    is_named: true,
                    setting,
                    ..Member::new(name, stated(assignment, "right"))
                });
            }
            _ => class.values.push(self.values.declare(name, assignment, stated(assignment, "right"), value)),
        }
    }

    /// Its parameters come first, and then the attributes that it sets besides.
    fn constructor(&self, class: &mut Class, whole: Syntax) {
        let (node, _) = undecorated(whole);
        let (mut parameters, is_variadic) = parameters(node, true);
        parameters.pop_if(|_| is_variadic);
        parameters.iter_mut().for_each(|it| it.is_checked = is_checked(node.field_text("body"), &it.name));
        // One that takes only `*args` hands them to its base.
        class.has_constructor = !is_variadic || !parameters.is_empty() || class.bases.is_empty();
        let declared = std::mem::replace(&mut class.members, parameters);
        declared.into_iter().for_each(|member| class.add(Member { setting: Setting::Assignment, ..member }));
        for assignment in node.descendants().filter(|it| it.kind() == "assignment") {
            if let Some((_, name)) =
                assignment.field("left").and_then(member_of).filter(|(owner, _)| owner.text() == "self")
            {
                let copied = assignment.field("right").map(|value| type_of(value, &class.members)).unwrap_or_default();
                class.add(Member {
                    setting: Setting::Assignment,
                    ..Member::new(name, assignment.field("type").map(written).unwrap_or(copied))
                });
            }
        }
    }

    fn routine(&self, whole: Syntax, is_method: bool) -> Option<Routine> {
        let (node, decorators) = undecorated(whole);
        let (name, body) = (node.field_text("name"), node.field("body")?);
        if name.starts_with("__") && name.ends_with("__") || decorators.contains("overload") {
            return None;
        }
        let (parameters, is_variadic) = parameters(node, is_method && !decorators.contains("staticmethod"));
        let routine = Routine::at(name, whole, Some(body));
        Some(Routine {
            doc: docstring(node).unwrap_or(routine.doc.clone()),
            result: node.field("return_type").map_or_else(|| guess_result(body, &parameters), written),
            is_async: node.has_token("async"),
            is_static: decorators.contains("staticmethod") || decorators.contains("classmethod"),
            is_property: decorators.contains("property"),
            is_public: !name.starts_with('_'),
            uncallable: (is_method && name.starts_with("__")).then_some("it is private to its class"),
            mentions: self.values.mentions(body),
            parameters,
            is_variadic,
            ..routine
        })
    }
}

/// With whether the last takes any number of arguments.
fn parameters(function: Syntax, has_self: bool) -> (Vec<Member>, bool) {
    let (mut members, mut is_named, mut is_variadic) = (Vec::new(), false, false);
    for node in function.list("parameters").into_iter().skip(has_self.into()) {
        let name = node.field("name").or(node.children().next()).unwrap_or(node);
        match node.text() {
            "/" => {}
            "*" => is_named = true,
            text if text.starts_with("**") => {}
            text if text.starts_with('*') => {
                (is_named, is_variadic) = (true, true);
                members.push(Member::new(
                    name.text().trim_start_matches('*'),
                    Written::list(stated(node, "value"), Holder::Plain),
                ));
            }
            // A plan has no way to give these after a list of any length.
            _ if is_variadic => {}
            _ => members.push(Member {
                has_default: node.field("value").is_some(),
                is_named,
                ..Member::new(name.text(), stated(node, "value"))
            }),
        }
    }
    function.field("body").into_iter().for_each(|body| guess_parameters(&mut members, body, &Making::Loose));
    (members, is_variadic)
}

/// Its annotation, or else the type of the value in this field.
fn stated(node: Syntax, value: &str) -> Written {
    let shown = || node.field(value).map(|value| type_of(value, &[])).unwrap_or_default();
    node.field("type").map(written).unwrap_or_default().or(shown())
}

fn written(node: Syntax) -> Written {
    let parts = node.children().collect_vec();
    match (node.kind(), &parts[..]) {
        ("type" | "parenthesized_expression", [inner]) => written(*inner),
        ("none", _) => Written::Nothing,
        ("identifier" | "attribute" | "member_type", _) => applied(node.text(), &[]),
        ("string", _) => string_in(node)
            .filter(|it| it.chars().all(|c| c.is_alphanumeric() || "._".contains(c)))
            .map(|it| applied(it, &[]))
            .unwrap_or_default(),
        ("union_type", _) => Written::union(parts.iter().copied().map(written).collect()),
        ("binary_operator", _) if node.field_text("operator") == "|" => {
            Written::union(parts.iter().copied().map(written).collect())
        }
        ("generic_type", [name, arguments]) => applied(name.text(), &arguments.children().collect_vec()),
        ("subscript", [name, arguments @ ..]) => applied(name.text(), arguments),
        _ => Written::Unknown,
    }
}

fn applied(path: &str, arguments: &[Syntax]) -> Written {
    let argument = |at: usize| arguments.get(at).copied().map(written).unwrap_or_default();
    match path.rsplit('.').next().unwrap_or(path) {
        "Any" | "object" | "Self" | "TypeAlias" | "type" | "Type" => Written::Unknown,
        "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Collection" => {
            Written::list(argument(0), Holder::Plain)
        }
        "set" | "Set" | "AbstractSet" => Written::list(argument(0), Holder::Set),
        "frozenset" | "FrozenSet" => Written::list(argument(0), Holder::FrozenSet),
        "tuple" | "Tuple" if arguments.get(1).is_none_or(|it| it.text() == "...") => {
            Written::list(argument(0), Holder::Tuple)
        }
        "tuple" | "Tuple" => Written::list(Written::Unknown, Holder::Tuple),
        "dict" | "Dict" | "Mapping" | "MutableMapping" => Written::map(argument(0), argument(1), Holder::Plain),
        "Optional" => argument(0).optional(),
        "Union" => Written::union((0..arguments.len()).map(argument).collect()),
        "Annotated" | "Final" | "ClassVar" | "Required" | "NotRequired" | "InitVar" | "Awaitable" | "Mapped" => {
            argument(0)
        }
        "Literal" => {
            let texts = arguments
                .iter()
                .map(|it| string_in(it.descendants().find(|it| it.kind() == "string")?).map(str::to_owned));
            texts.collect::<Option<_>>().map(Written::Texts).unwrap_or_default()
        }
        "Callable" => {
            let list = arguments.first().and_then(|it| it.descendants().find(|it| it.kind() == "list"));
            Written::Function(list.iter().flat_map(|it| it.children()).map(written).collect(), argument(1).into())
        }
        _ => Written::Name(path.into()),
    }
}
