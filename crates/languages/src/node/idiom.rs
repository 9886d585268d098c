//! How the tests of Vitest, Jest, Mocha and node:test are found and written.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{CodeIndex, Function, Symbol};
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::{Term, words_of};
use regex::Regex;

use super::{Node, is_case, is_typed, split, testing};
use crate::common::{is_in_tests, literal_text};
use crate::scripts::{Draft, Found, Idiom, NAME, Reader, Scouting, Spelling, Uses, indented, parse, statements};
use crate::syntax::{SourceFile, Syntax};

pub const SPELLING: Spelling = Spelling {
    null: "null",
    bools: ["false", "true"],
    new: "new ",
    indent: "  ",
    comment: "//",
    end: ";",
    has_last_comma: true,
    has_named_arguments: false,
    has_records: true,
};
const GROUPS: [&str; 3] = ["describe", "context", "suite"];
const FAILING: &str = "function failing«<T extends object>»(collaborator«: T», method«: string»)«: T» {
  const fail = () => {
    throw new Error(`${method} failed`);
  };
  return new Proxy(collaborator, { get: (own, name) => (name === method ? fail : Reflect.get(own, name)) });
}";

static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(await |return )?(expect|assert|should|t\.assert)\b|^[^{]*\.should\b").expect("a valid pattern")
});
static JEST_LIKE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.to[A-Z]\w+\(").expect("a valid pattern"));

/// A statement's call, with the last of its arguments that is a function.
fn registration(statement: Syntax<'_>) -> Option<(Syntax<'_>, Syntax<'_>)> {
    let call = statement.children().next().filter(|_| statement.kind() == "expression_statement")?;
    Some((call, call.list("arguments").into_iter().rfind(|it| it.kind().contains("function"))?))
}

fn find<'f>(block: Vec<Syntax<'f>>, mut shared: Vec<Syntax<'f>>, reader: &Reader<'f>, tests: &mut Vec<Found<'f>>) {
    let hooks = block
        .iter()
        .filter_map(|it| registration(*it))
        .filter(|(call, _)| call.field_text("function").starts_with("before"));
    shared.extend(hooks.filter_map(|(_, hook)| hook.field("body")).flat_map(statements));
    for whole in &block {
        let Some((call, function)) = registration(*whole) else { continue };
        let (callee, body) = (call.field_text("function"), function.field("body").map(statements).unwrap_or_default());
        if GROUPS.contains(&callee) {
            // What a group declares is there for its tests, as a hook's work is.
            let declared = body.iter().filter(|it| it.kind().ends_with("_declaration") && reader.is_for_seeds());
            find(body.clone(), shared.iter().chain(declared).copied().collect(), reader, tests);
        } else if words_of(callee).next().is_some_and(|name| ["it", "test"].contains(&name)) {
            tests.extend(found(*whole, (call, function), shared.clone(), body, reader));
        }
    }
}

fn found<'f>(
    whole: Syntax<'f>,
    (call, function): (Syntax<'f>, Syntax<'f>),
    shared: Vec<Syntax<'f>>,
    body: Vec<Syntax<'f>>,
    reader: &Reader<'f>,
) -> Option<Found<'f>> {
    let (callee, title) = (call.field("function")?, *call.list("arguments").first()?);
    let parameters = function.field("parameter").map_or(function.list("parameters"), |only| vec![only]);
    let names = parameters.iter().flat_map(|it| words_of(it.field("pattern").unwrap_or(*it).text())).collect_vec();
    let rows = match callee.list("arguments").first() {
        Some(table) => reader.columns(&names, &reader.term(*table))?,
        // One that is told when it is done cannot be cut short after its call.
        None if names == ["done"] && !reader.is_for_seeds() || callee.text().contains(".skip") => return None,
        None => HashMap::new(),
    };
    let kept = if rows.is_empty() { parameters.iter().map(|it| it.text()).join(", ") } else { String::new() };
    let head = format!("{}({NAME}, async ({kept}) => {{", words_of(callee.text()).next()?);
    let name = title.text().trim_matches(['"', '\'', '`']).into();
    Some(Found { name, title, whole, head, tail: "});", shared, given: Vec::new(), rows, body })
}

impl Idiom for Node {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    fn find_tests<'f>(&self, file: &'f SourceFile, reader: &Reader<'f>) -> Vec<Found<'f>> {
        let mut tests = Vec::new();
        if is_case(&file.path) || is_in_tests(&file.path) {
            find(file.declarations().collect(), Vec::new(), reader, &mut tests);
        }
        tests
    }

    fn is_assertion(&self, statement: Syntax) -> bool {
        let is_whole = ["expression_statement", "return_statement"].contains(&statement.kind())
            || statement.kind() == "call_expression"
                && statement.parent().is_some_and(|it| it.kind() == "arrow_function");
        is_whole && CHECK.is_match(statement.text())
    }

    fn holding(&self, name: &str, _: &Function) -> (String, Vec<String>) {
        (format!("const {name} = "), vec![name.into()])
    }

    fn test_name(&self, origin: &str, label: &str, copy: usize) -> String {
        testing::name(&origin.replace(['%', '$'], ""), label, copy)
    }

    fn path(&self, origin: &str, mark: &str) -> String {
        let (stem, extension) = split(origin);
        match split(stem) {
            (stem, kind @ ("test" | "spec")) => format!("{stem}.{mark}.{kind}.{extension}"),
            _ => format!("{stem}.{mark}.test.{extension}"),
        }
    }

    fn scout(&self, _: &Draft, Scouting { name, filled, results, effects }: &Scouting) -> String {
        let watch = |it: &&str| format!("scout.watch({}, () => {it});", literal_text(it));
        let call = [format!("{}{};", filled.head, filled.call), "scout.note(\"accepted\");".into()];
        let tried =
            indented(&call.into_iter().chain(filled.after.clone()).chain(results.iter().map(watch)).join("\n"), "  ");
        let lines = format!(
            "try {{\n{tried}\n}} catch (error) {{\n  scout.thrown(error);\n}}\n{}",
            effects.iter().map(watch).join("\n")
        );
        format!(
            "await provisoScout({name}, async (scout) => {{\n{}\n}});",
            indented(&filled.after_set_up(&lines, ""), "  ")
        )
    }

    fn call(&self, draft: &Draft, head: &str, call: &str, refusal: Option<&Refusal>) -> String {
        refusal.map_or(format!("{head}{call};"), |it| throwing(call, it, JEST_LIKE.is_match(draft.text)))
    }

    fn assertion(&self, draft: &Draft, fact: &Fact) -> String {
        assertion(fact, JEST_LIKE.is_match(draft.text))
    }

    fn failing(&self, collaborator: &str, _: &str, method: &str) -> String {
        format!("failing({collaborator}, \"{method}\")")
    }

    fn complete(&self, draft: &Draft, mut text: String) -> String {
        let Some(original) = parse(draft.origin, draft.text) else { return text };
        let is_import = |it: &Syntax| {
            it.kind() == "import_statement" || it.kind().ends_with("declaration") && it.text().contains("require(")
        };
        let imports = original.declarations().filter(is_import).collect_vec();
        let (end, is_module) =
            (imports.last().map_or(0, |it| it.bytes().end), imports.iter().any(|it| it.kind() == "import_statement"));
        let line = |names: &str, from: &str| match is_module {
            true => format!("\nimport {names} from {};", literal_text(from)),
            false => format!("\nconst {names} = require({});", literal_text(from)),
        };
        let (old, new) = (Uses::of(draft.text), Uses::of(&text));
        let is_missing = |name: &str| new.has(name, "") && !old.has(name, "");
        let extension = if imports.iter().any(|it| it.text().contains(".js")) { ".js" } else { "" };
        let types =
            draft.index.types.iter().filter(|(symbol, it)| is_missing(&symbol.name) && !it.extent.file.is_empty());
        let types = types.filter(|(symbol, _)| {
            text.contains(&format!("new {}(", symbol.name)) || text.contains(&format!("{}.", symbol.name))
        });
        let types = types.map(|(symbol, it)| {
            line(&format!("{{ {} }}", symbol.name), &testing::specifier(draft.path, &it.extent.file, extension))
        });
        let mut added = types.collect::<String>();
        added.extend(is_missing("assert").then(|| line("assert", "node:assert")));
        added.extend(is_missing("failing").then(|| format!("\n\n{}", testing::typed(FAILING, is_typed(draft.path)))));
        let is_scout = is_missing("provisoScout");
        text.insert_str(end.min(text.len()), &if end == 0 { added + "\n" } else { added });
        // Facts are read from values, so their paths go through what the types leave optional.
        let head = if is_scout || is_typed(draft.path) { "// @ts-nocheck\n" } else { "" };
        if is_scout { format!("{head}{text}\n{}", include_str!("scout.cjs")) } else { format!("{head}{text}") }
    }

    fn tidy(&self, file: &SourceFile, uses: &Uses) -> Vec<(Range<usize>, String)> {
        let has_test = |node: Syntax| {
            let mut calls = node.descendants().filter_map(registration);
            calls.any(|(call, _)| {
                words_of(call.field_text("function")).next().is_some_and(|it| ["it", "test"].contains(&it))
            })
        };
        let is_empty_group = |it: &Syntax| {
            registration(*it).is_some_and(|(call, _)| GROUPS.contains(&call.field_text("function"))) && !has_test(*it)
        };
        let groups = file
            .declarations()
            .flat_map(Syntax::descendants)
            .filter(is_empty_group)
            .map(|it| (it.bytes(), String::new()));
        let unused = file.declarations().filter_map(|node| {
            let is_used = |name: &str| uses.has(name, node.text());
            let gone = (
                node.bytes().start..node.bytes().end + usize::from(file.text[node.bytes().end..].starts_with('\n')),
                String::new(),
            );
            match node.kind() {
                "import_statement" => {
                    let clause = node.children().find(|it| it.kind() == "import_clause")?;
                    let named = clause.children().exactly_one().ok().filter(|it| it.kind() == "named_imports");
                    let all = named.map_or(vec![clause], |it| it.children().collect());
                    let used = all
                        .iter()
                        .filter(|it| words_of(it.text()).last().is_some_and(is_used))
                        .map(|it| it.text())
                        .collect_vec();
                    match named.filter(|_| used.len() < all.len()) {
                        _ if used.is_empty() && (named.is_some() || !clause.text().contains(',')) => Some(gone),
                        named => Some((named?.bytes(), format!("{{ {} }}", used.join(", ")))),
                    }
                }
                "function_declaration" => Some(gone).filter(|_| !is_used(node.field_text("name"))),
                _ => None,
            }
        });
        groups.chain(unused).collect()
    }

    /// A member of a union of texts is that text.
    fn reference(&self, index: &CodeIndex, _: &str, ty: &Symbol, member: Option<&str>) -> Term {
        let is_enumeration = || {
            let extent = &index.types.get(ty)?.extent;
            Some(std::fs::read_to_string(index.path_of(&extent.file)).ok()?.contains(&format!("enum {}", ty.name)))
        };
        match member {
            Some(member) if is_enumeration() != Some(true) => Term::text(member),
            _ => member.into_iter().fold(Term::name(&ty.name), Term::member),
        }
    }
}

pub fn throwing(call: &str, Refusal { message, .. }: &Refusal, has_expect: bool) -> String {
    let is_async = call.contains("await ");
    let call = if call.starts_with('{') { format!("({call})") } else { call.into() };
    let check =
        if message.is_empty() { String::new() } else { format!(", (error) => error.message.includes({message})") };
    match (has_expect, is_async) {
        (true, true) if let Some(promise) = call.strip_prefix("await ").filter(|it| !it.contains("await ")) => {
            format!("await expect({promise}).rejects.toThrow({message});")
        }
        (true, true) => format!("await expect((async () => {call})()).rejects.toThrow({message});"),
        (true, false) => format!("expect(() => {call}).toThrow({message});"),
        (false, true) => format!("await assert.rejects(async () => {call}{check});"),
        (false, false) => format!("assert.throws(() => {call}{check});"),
    }
}

pub fn assertion(Fact { subject, literal }: &Fact, has_expect: bool) -> String {
    if has_expect {
        format!("expect({subject}).toBe({literal});")
    } else {
        format!("assert.strictEqual({subject}, {literal});")
    }
}
