//! How pytest's and unittest's tests are found and written.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use proviso_domain::Function;
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::words_of;

use super::Python;
use crate::common::{literal_text, string_in};
use crate::scripts::{
    Draft, Found, Idiom, NAME, Reader, Scouting, Spelling, Uses, indented, parse, returned, statements,
};
use crate::syntax::{SourceFile, Syntax};
use crate::text::{case_words, name_of};

pub const SPELLING: Spelling = Spelling {
    null: "None",
    bools: ["False", "True"],
    new: "",
    indent: "    ",
    comment: "#",
    end: "",
    has_last_comma: true,
    has_named_arguments: true,
    has_records: false,
};
/// Each with its module. One without is a module itself.
pub const STANDARD: [(&str, &str); 8] = [
    ("re", ""),
    ("pytest", ""),
    ("Decimal", "decimal"),
    ("date", "datetime"),
    ("datetime", "datetime"),
    ("timedelta", "datetime"),
    ("SimpleNamespace", "types"),
    ("Mock", "unittest.mock"),
];
const HOOKS: [&str; 4] = ["setUp", "asyncSetUp", "setup", "setup_method"];
const FAILING: &str = r#"def failing(collaborator, method):
    fake = Mock(wraps=collaborator)
    getattr(fake, method).side_effect = RuntimeError(f"{method} failed")
    return fake"#;

/// A function or a class, under its decorators if it has any.
fn definition(node: Syntax) -> Syntax {
    node.field("definition").unwrap_or(node)
}

fn decorators(node: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    node.children().filter(|it| it.kind() == "decorator")
}

fn is_test(node: Syntax) -> bool {
    definition(node).kind() == "function_definition" && definition(node).field_text("name").starts_with("test")
}

impl Idiom for Python {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    fn find_tests<'f>(&self, file: &'f SourceFile, reader: &Reader<'f>) -> Vec<Found<'f>> {
        let is_fixture = |it: &Syntax| decorators(*it).any(|it| it.text().contains("fixture"));
        let fixtures = file.declarations().filter(is_fixture).map(definition).map(|it| (it.field_text("name"), it));
        let fixtures: HashMap<_, _> = fixtures.collect();
        let groups = file.declarations().filter(|_| name_of(&file.path).contains("test")).map(|it| {
            match definition(it).kind() {
                "class_definition" => definition(it).list("body"),
                _ => vec![it],
            }
        });
        let tests = groups.flat_map(|members| {
            let hooks = members.iter().map(|it| definition(*it)).filter(|it| HOOKS.contains(&it.field_text("name")));
            let shared = hooks.filter_map(|it| it.field("body")).flat_map(statements).collect_vec();
            let own = members.into_iter().filter(|it| is_test(*it));
            own.filter_map(|whole| found(whole, shared.clone(), &fixtures, reader)).collect_vec()
        });
        tests.collect()
    }

    fn is_assertion(&self, statement: Syntax) -> bool {
        let is_call = |it: Syntax| {
            let name = it.field_text("function").rsplit('.').next().unwrap_or_default();
            name.starts_with("assert") || name == "fail"
        };
        statement.kind() == "assert_statement"
            || statement.kind() == "expression_statement" && statement.children().any(is_call)
    }

    fn holding(&self, name: &str, _: &Function) -> (String, Vec<String>) {
        (format!("{name} = "), vec![name.into()])
    }

    fn test_name(&self, origin: &str, label: &str, copy: usize) -> String {
        format!("{origin}_{}", case_words("", label, copy).join("_"))
    }

    fn path(&self, origin: &str, mark: &str) -> String {
        match origin.strip_suffix("_test.py") {
            Some(stem) => format!("{stem}_{mark}_test.py"),
            None => format!("{}_{mark}.py", origin.trim_end_matches(".py")),
        }
    }

    fn scout(&self, _: &Draft, Scouting { name, filled, results, effects }: &Scouting) -> String {
        let watch = |it: &&str| format!("scout.watch({}, lambda: {it})", literal_text(it));
        let call = [format!("{}{}", filled.head, filled.call), "scout.note(\"accepted\")".into()];
        let tried =
            indented(&call.into_iter().chain(filled.after.clone()).chain(results.iter().map(watch)).join("\n"), "    ");
        let effects = effects.iter().map(watch).join("\n");
        let lines = format!("try:\n{tried}\nexcept Exception as error:\n    scout.thrown(error)\n{effects}");
        format!("with ProvisoScout({name}) as scout:\n{}", indented(&filled.after_set_up(&lines, "    "), "    "))
    }

    fn call(&self, draft: &Draft, head: &str, call: &str, refusal: Option<&Refusal>) -> String {
        refusal.map_or(format!("{head}{call}"), |it| raising(call, it, is_unittest(draft)))
    }

    fn assertion(&self, draft: &Draft, fact: &Fact) -> String {
        assertion(fact, is_unittest(draft))
    }

    fn failing(&self, collaborator: &str, _: &str, method: &str) -> String {
        format!("failing({collaborator}, \"{method}\")")
    }

    fn complete(&self, draft: &Draft, mut text: String) -> String {
        let Some(original) = parse(draft.origin, draft.text) else { return text };
        let is_import = |it: &Syntax| it.kind().contains("import_");
        let imports = original.declarations().take_while(|it| is_import(it) || it.kind() == "expression_statement");
        let end = imports.filter(is_import).last().map_or(0, |it| it.bytes().end);
        let helper = if text.contains("failing(") && !draft.text.contains("failing(") {
            format!("\n\n\n{FAILING}")
        } else {
            String::new()
        };
        text.insert_str(end, &helper);

        let bound = original.declarations().flat_map(|it| match is_import(&it) {
            true => it.list_of("name").into_iter().map(|it| it.field("alias").unwrap_or(it).text()).collect(),
            false => vec![definition(it).field_text("name")],
        });
        let (bound, Some(file)) = (bound.collect_vec(), parse(draft.path, &text)) else { return text };
        let is_free = |it: &Syntax| it.kind() == "identifier" && !text[..it.bytes().start].ends_with('.');
        let named = file.declarations().filter(|it| !is_import(it)).flat_map(Syntax::descendants).filter(is_free);
        let own = draft
            .index
            .types
            .keys()
            .filter(|it| !it.package.is_empty())
            .map(|it| (it.name.as_str(), it.package.as_str()));
        let homes: HashMap<_, _> = own.chain(STANDARD).collect();
        let missing = named.map(Syntax::text).filter(|name| !bound.contains(name)).unique();
        let lines =
            missing.filter_map(|name| Some(import(name, homes.get(name)?))).sorted().map(|line| format!("\n{line}"));
        let lines = lines.collect::<String>();
        text.insert_str(end, &if end == 0 { lines + "\n\n\n" } else { lines });
        if text.contains("ProvisoScout(") { format!("{text}\n\n{}", include_str!("scout.py")) } else { text }
    }

    fn tidy(&self, file: &SourceFile, uses: &Uses) -> Vec<(Range<usize>, String)> {
        let imports = file.declarations().filter(|it| it.kind().contains("import_")).map(Syntax::text).join("\n");
        let change = |node: Syntax| {
            let (inner, gone) = (definition(node), Some((node.bytes(), String::new())));
            match inner.kind() {
                "import_from_statement" | "import_statement" => {
                    // Those from one module become one, in the place of the first.
                    let module = inner.field_text("module_name");
                    let is_alike = |it: &Syntax| {
                        it.bytes() == node.bytes() || !module.is_empty() && it.field_text("module_name") == module
                    };
                    let alike = file.declarations().filter(is_alike).collect_vec();
                    let is_used = |it: &Syntax| {
                        words_of(it.field("alias").unwrap_or(*it).text())
                            .next()
                            .is_some_and(|it| uses.has(it, &imports))
                    };
                    let all =
                        alike.iter().flat_map(|it| it.list_of("name")).filter(|_| alike[0].bytes() == node.bytes());
                    let used = all
                        .filter(|it| is_used(it) || module == "__future__")
                        .map(Syntax::text)
                        .sorted()
                        .dedup()
                        .collect_vec();
                    let is_same = inner.list_of("name").into_iter().map(Syntax::text).sorted().eq(used.iter().copied());
                    let line = if used.is_empty() { String::new() } else { import(&used.join(", "), module) };
                    (!is_same && !node.text().contains('*')).then(|| (node.bytes(), line))
                }
                "class_definition" if inner.list("body").into_iter().any(is_test) => None,
                "function_definition" if is_test(inner) || node.text().contains("autouse") => None,
                "function_definition"
                    if ["setup", "setUp", "teardown", "tearDown"]
                        .iter()
                        .any(|it| inner.field_text("name").starts_with(it)) =>
                {
                    None
                }
                "class_definition" | "function_definition" => {
                    gone.filter(|_| !uses.has(inner.field_text("name"), node.text()))
                }
                _ => None,
            }
        };
        file.declarations().filter_map(change).map(|(bytes, new)| (with_line_end(file, bytes, &new), new)).collect()
    }
}

fn with_line_end(file: &SourceFile, bytes: Range<usize>, new: &str) -> Range<usize> {
    bytes.start..bytes.end + usize::from(new.is_empty() && file.text[bytes.end..].starts_with('\n'))
}

fn found<'f>(
    whole: Syntax<'f>,
    shared: Vec<Syntax<'f>>,
    fixtures: &HashMap<&str, Syntax<'f>>,
    reader: &Reader<'f>,
) -> Option<Found<'f>> {
    let function = definition(whole);
    let (tables, kept): (Vec<_>, Vec<_>) = decorators(whole).partition(|it| it.text().contains(".parametrize("));
    let mut rows = HashMap::new();
    for table in tables {
        let (names, values) = table.children().next()?.list("arguments").into_iter().next_tuple()?;
        let names = words_of(string_in(names).unwrap_or(names.text())).collect_vec();
        rows.extend(reader.columns(&names, &reader.term(values))?);
    }
    let name_of = |it: &Syntax<'f>| words_of(it.text()).next().unwrap_or_default();
    let parameters = function.list("parameters").into_iter().filter(|it| !rows.contains_key(name_of(it))).collect_vec();
    let mut given = Vec::new();
    parameters.iter().for_each(|it| give(name_of(it), fixtures, &mut given, 0));

    let (title, above) = (function.field("name")?, kept.iter().map(|it| it.dedented() + "\n").join(""));
    let result = function.field("return_type").map_or("", |_| " -> None");
    let head = format!(
        "{above}{}{NAME}({}){result}:",
        function.text_before(title),
        parameters.iter().map(|it| it.text()).join(", ")
    );
    Some(Found {
        name: title.text().into(),
        title,
        whole,
        head,
        tail: "",
        shared,
        given,
        rows,
        body: statements(function.field("body")?),
    })
}

/// A fixture that only returns a value, after those that it takes.
fn give<'f>(name: &str, fixtures: &HashMap<&str, Syntax<'f>>, given: &mut Vec<(String, Syntax<'f>)>, depth: usize) {
    let Some(fixture) = fixtures.get(name).filter(|_| depth < 4 && given.iter().all(|(own, _)| own != name)) else {
        return;
    };
    for parameter in fixture.list("parameters") {
        give(words_of(parameter.text()).next().unwrap_or_default(), fixtures, given, depth + 1);
    }
    given.extend(returned(*fixture).map(|value| (name.to_owned(), value)));
}

fn is_unittest(draft: &Draft) -> bool {
    draft.head.contains("(self") && draft.text.contains("TestCase")
}

pub fn import(name: &str, module: &str) -> String {
    if module.is_empty() {
        format!("import {name}")
    } else {
        format!("from {} import {name}", module.replace('/', "."))
    }
}

pub fn raising(call: &str, Refusal { kind, message }: &Refusal, is_unittest: bool) -> String {
    let kind = if kind.is_empty() { "Exception" } else { kind };
    let is_plain = !message.contains(|it| r"\^$.|?*+()[]{}".contains(it));
    let pattern = if is_plain { message.clone() } else { format!("re.escape({message})") };
    let guard = match (is_unittest, message.len() <= 2) {
        (false, true) => format!("pytest.raises({kind})"),
        (false, false) => format!("pytest.raises({kind}, match={pattern})"),
        (true, true) => format!("self.assertRaises({kind})"),
        (true, false) => format!("self.assertRaisesRegex({kind}, {pattern})"),
    };
    format!("with {guard}:\n{}", indented(call, "    "))
}

pub fn assertion(Fact { subject, literal }: &Fact, is_unittest: bool) -> String {
    match (is_unittest, ["None", "True", "False"].contains(&literal.as_str())) {
        (true, true) => format!("self.assertIs({subject}, {literal})"),
        (true, false) => format!("self.assertEqual({subject}, {literal})"),
        (false, true) => format!("assert {subject} is {literal}"),
        (false, false) => format!("assert {subject} == {literal}"),
    }
}
