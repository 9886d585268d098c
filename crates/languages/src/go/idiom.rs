//! How Go's tests are found and written.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, Function, Symbol, digest};
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::{Term, words_of};
use regex::Regex;

use super::Go;
use super::syntax::likely_name;
use crate::common::literal_text;
use crate::scripts::{
    Draft, Found, Idiom, NAME, Reader, Scouting, Spelling, Uses, indented, parse, replaced, statements,
};
use crate::syntax::{SourceFile, Syntax, folder_of};
use crate::text::{case_words, name_of};

const STANDARD: &str = "bytes context errors fmt io math os reflect strconv strings time";
const SCOUT: &str = "provisoScout";
const SPELLING: Spelling = Spelling {
    null: "nil",
    bools: ["false", "true"],
    new: "",
    indent: "\t",
    comment: "//",
    end: "",
    has_last_comma: true,
    has_named_arguments: false,
    has_records: true,
};

static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\w+\.(Error|Fatal|Fail)\w*\([^)]|(assert|require)\.\w+\()").expect("a valid pattern")
});
static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\t*)(\w+(?:, \w+)*) := ").expect("a valid pattern"));
static FAILING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bfailing_(\w+?)_(\w+)\{").expect("a valid pattern"));

impl Idiom for Go {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    /// A test that is made of subtests gives one for each.
    fn find_tests<'f>(&self, file: &'f SourceFile, _: &Reader<'f>) -> Vec<Found<'f>> {
        let is_test = |it: &Syntax| {
            it.field_text("name").starts_with("Test") && it.field_text("parameters").ends_with("*testing.T)")
        };
        let subtest = |it: Syntax<'f>| {
            let call = it.children().next().filter(|call| call.field_text("function").ends_with(".Run"))?;
            Some(call.list("arguments").first()?.text().trim_matches('"').replace(' ', "_"))
        };
        let tests = |whole: Syntax<'f>| {
            let (title, all) = (whole.field("name")?, statements(whole.field("body")?));
            let all = all.into_iter().filter(|it| !it.text().ends_with(".Parallel()")).collect_vec();
            let found = |name: String, body| {
                let (head, (shared, given, rows)) =
                    (format!("func {NAME}{} {{", whole.field_text("parameters")), Default::default());
                Found { name, title, whole, head, tail: "}", shared, given, rows, body }
            };
            let own = all.iter().enumerate().filter_map(|(at, it)| {
                let before = all[..at].iter().filter(|it| subtest(**it).is_none());
                Some(found(format!("{}/{}", title.text(), subtest(*it)?), before.chain([it]).copied().collect()))
            });
            Some(
                Some(own.collect_vec())
                    .filter(|it| !it.is_empty())
                    .unwrap_or(vec![found(title.text().into(), all.clone())]),
            )
        };
        file.declarations()
            .filter(|it| file.path.ends_with("_test.go") && is_test(it))
            .filter_map(tests)
            .flatten()
            .collect()
    }

    fn is_assertion(&self, statement: Syntax) -> bool {
        match statement.kind() {
            "expression_statement" => CHECK.is_match(statement.text()),
            "if_statement" => {
                statement.field("consequence").into_iter().flat_map(statements).any(|it| self.is_assertion(it))
            }
            _ => false,
        }
    }

    fn holding(&self, name: &str, function: &Function) -> (String, Vec<String>) {
        let count = function.results.iter().filter(|it| it.ty != CodeType::Error).count();
        let names = (1..=count).map(|at| if at == 1 { name.into() } else { format!("{name}{at}") }).collect_vec();
        let all = names.iter().map(String::as_str).chain(function.can_refuse().then_some("err")).join(", ");
        (if all.is_empty() { all } else { all + " := " }, names)
    }

    fn test_name(&self, origin: &str, label: &str, copy: usize) -> String {
        format!("{}_{}", words_of(origin).join("_"), case_words("", label, copy).join("_"))
    }

    fn path(&self, origin: &str, mark: &str) -> String {
        format!("{}_{mark}_test.go", origin.trim_end_matches("_test.go"))
    }

    fn scout(&self, _: &Draft, Scouting { name, filled, results, effects }: &Scouting) -> String {
        let watch = |it: &&str| format!("scout.watch({}, func() interface{{}} {{ return {it} }})", literal_text(it));
        let then = filled.after.iter().cloned().chain(results.iter().map(watch)).join("\n");
        let error = if words_of(&filled.head).last() == Some("err") { "err" } else { "nil" };
        let effects = effects.iter().map(watch).join("\n");
        let lines = format!(
            "{}{}\nif scout.accepts({error}) {{\n{}\n}}\n{effects}",
            filled.head,
            filled.call,
            indented(&then, "\t")
        );
        format!(
            "{SCOUT}{{name: {name}}}.run(func(scout {SCOUT}) {{\n{}\n}})",
            indented(&filled.after_set_up(&lines, ""), "\t")
        )
    }

    fn call(&self, draft: &Draft, head: &str, call: &str, refusal: Option<&Refusal>) -> String {
        let t = tester(draft);
        let check = match refusal.map(|it| it.message.as_str()) {
            None if words_of(head).last() != Some("err") => return format!("{head}{call}"),
            None => format!("if err != nil {{\n\t{t}.Fatal(err)\n}}"),
            Some("") => format!("if err == nil {{\n\t{t}.Fatal(\"want an error\")\n}}"),
            Some(words) => format!(
                "if want := {words}; err == nil || !strings.Contains(err.Error(), want) {{\n\t{t}.Fatalf(\"err = %v, want %s\", err, want)\n}}"
            ),
        };
        format!("{head}{call}\n{check}")
    }

    fn assertion(&self, draft: &Draft, Fact { subject, literal }: &Fact) -> String {
        let [shown, wanted] = [subject, literal].map(|it| it.replace('%', "%%"));
        let message = literal_text(&format!("{shown} = %v, want {wanted}"));
        let condition = match literal.as_str() {
            "true" => format!("!{subject}"),
            "false" => subject.clone(),
            _ => format!("{subject} != {literal}"),
        };
        format!("if {condition} {{\n\t{}.Errorf({message}, {subject})\n}}", tester(draft))
    }

    /// Go refuses a variable that nothing reads, and a `:=` that declares none.
    fn settled(&self, body: String) -> String {
        let (lines, mut declared) = (body.lines().collect_vec(), HashSet::new());
        let line = |(at, line): (usize, &&str)| {
            let Some(found) = DECLARATION.captures(line) else { return line.to_string() };
            let is_read = |name: &str| {
                let later =
                    lines[at + 1..].iter().map(|line| DECLARATION.find(line).map_or(*line, |it| &line[it.end()..]));
                later.flat_map(|line| line.split('"').step_by(2)).any(|code| {
                    code.match_indices(name).any(|(at, _)| {
                        let is_word = |it: char| it.is_alphanumeric() || it == '_';
                        !code[..at].ends_with(|it| is_word(it) || it == '.')
                            && !code[at + name.len()..].starts_with(is_word)
                    })
                })
            };
            let names = found[2].split(", ").map(|name| if is_read(name) { name } else { "_" }).collect_vec();
            let new = names.iter().filter(|name| **name != "_" && declared.insert((found[1].len(), name.to_string())));
            let sign = if new.count() > 0 { ":=" } else { "=" };
            format!("{}{} {sign} {}", &found[1], names.join(", "), &line[found[0].len()..])
        };
        lines.iter().enumerate().map(line).join("\n")
    }

    fn failing(&self, collaborator: &str, interface: &str, method: &str) -> String {
        format!("failing_{}_{method}{{{collaborator}}}", interface.rsplit('.').next().unwrap_or(interface))
    }

    /// The package has the original's helpers already, so only the new tests stay.
    fn complete(&self, draft: &Draft, text: String) -> String {
        let (Some(file), Some(original)) = (parse(draft.path, &text), parse(draft.origin, draft.text)) else {
            return text;
        };
        let is_head = |it: &Syntax| ["package_clause", "import_declaration"].contains(&it.kind());
        let old: HashSet<_> = original.declarations().map(Syntax::text).collect();
        let new = file.declarations().filter(|it| !is_head(it) && !old.contains(it.text()));
        let with_comments = |it: Syntax| {
            let above = text[..it.bytes().start].lines().rev().take_while(|line| line.starts_with("//")).collect_vec();
            above.into_iter().rev().chain([it.text()]).join("\n")
        };
        let mut code = new.map(with_comments).join("\n\n");
        // Several files of one package may each need these.
        let own = &digest([draft.path])[..4];
        let fakes = FAILING.captures_iter(&code).map(|it| (it[1].to_owned(), it[2].to_owned())).unique().collect_vec();
        for (interface, method) in fakes {
            let name = format!("failing{method}{}", proviso_words::capitalised(&interface));
            let name =
                format!("{name}In{}", crate::text::pascal_case(name_of(draft.path).trim_end_matches("_test.go")));
            code = code.replace(&format!("failing_{interface}_{method}{{"), &format!("{name}{{"));
            code += &failing_type(draft, &name, &interface, &method).unwrap_or_default();
        }
        if code.contains(SCOUT) {
            code = format!("{code}\n\n{}", include_str!("scout.go.txt")).replace(SCOUT, &format!("{SCOUT}{own}"));
        }
        let package = original.declarations().find(is_head).map_or("", |it| &draft.text[..it.bytes().end]);
        let package =
            package.lines().filter(|line| line.starts_with("//go:build") || line.starts_with("package ")).join("\n\n");
        format!("{package}\n\n{}\n\n{code}", imports(draft, &original, &code))
    }

    fn tidy(&self, _: &SourceFile, _: &Uses) -> Vec<(Range<usize>, String)> {
        Vec::new()
    }

    fn reference(&self, index: &CodeIndex, file: &str, ty: &Symbol, member: Option<&str>) -> Term {
        let (name, home) = (member.unwrap_or(&ty.name), index.types.get(ty).map(|it| folder_of(&it.extent.file)));
        match index.packages.get(&ty.package).filter(|_| home != Some(folder_of(file))) {
            Some(package) => Term::name(package).member(name),
            None => Term::name(name),
        }
    }
}

/// What the test calls its `*testing.T`.
fn tester<'d>(draft: &Draft<'d>) -> &'d str {
    draft.head.split_once('(').and_then(|(_, rest)| words_of(rest).next()).unwrap_or("t")
}

/// Those of the original, the repository's packages and the standard library that the code names.
fn imports(draft: &Draft, original: &SourceFile, code: &str) -> String {
    let Some(file) = parse(draft.path, &format!("package p\n{code}")) else { return String::new() };
    let qualifiers = file.declarations().flat_map(|it| {
        let all = it.descendants().collect_vec();
        let declarations = all.iter().flat_map(|it| match it.kind() {
            "short_var_declaration" | "range_clause" => it.list("left").into_iter().map(Syntax::text).collect(),
            "parameter_declaration" | "var_spec" => it.names(),
            _ => Vec::new(),
        });
        let locals: HashSet<_> = declarations.collect();
        let named = all.iter().filter_map(|it| {
            it.field("package").or(it.field("operand").filter(|_| it.kind() == "selector_expression"))
        });
        named.map(Syntax::text).filter(|name| !locals.contains(name)).collect_vec()
    });
    let qualifiers: HashSet<_> = qualifiers.collect();
    let name_of_path = |path: &str| draft.index.packages.get(path).cloned().unwrap_or(likely_name(path).into());
    let declared: HashSet<_> = original.declarations().flat_map(|it| it.declared_names()).collect();
    let written = original.imports().map(|it| (it.alias, it.path));
    let known = STANDARD.split(' ').chain(draft.index.packages.keys().map(String::as_str)).map(|path| (None, path));
    let all =
        written.chain(known).map(|(alias, path)| (alias.map_or_else(|| name_of_path(path), String::from), alias, path));
    let used =
        all.filter(|(name, ..)| name == "." || qualifiers.contains(name.as_str()) && !declared.contains(name.as_str()));
    let lines = used.unique_by(|(name, ..)| name.clone()).sorted_by_key(|(.., path)| (path.contains('.'), *path));
    let groups = lines.chunk_by(|(.., path)| path.contains('.'));
    let line = |(_, alias, path): (String, Option<&str>, &str)| {
        format!("\t{}{path:?}", alias.map_or(String::new(), |it| format!("{it} ")))
    };
    format!("import (\n{}\n)", groups.into_iter().map(|(_, lines)| lines.map(line).join("\n")).join("\n\n"))
}

/// A type that passes every call on to a collaborator, but for one method.
fn failing_type(draft: &Draft, name: &str, interface: &str, method: &str) -> Option<String> {
    let candidates = draft.index.types.iter().filter(|(symbol, _)| symbol.name == interface);
    let (symbol, definition) = candidates.max_by_key(|(_, it)| folder_of(&it.extent.file) == folder_of(draft.path))?;
    let path = &definition.extent.file;
    let file = parse(path, &fs::read_to_string(draft.index.path_of(path)).ok()?)?;
    let is_inside = |it: &Syntax| (definition.extent.first..=definition.extent.last).contains(&it.line());
    let mut methods = file.declarations().flat_map(Syntax::descendants).filter(|it| it.kind() == "method_elem");
    let declared = methods.find(|it| is_inside(it) && it.field_text("name") == method)?;
    let spelled = |node: Syntax| {
        let qualified = |it: Syntax| {
            let own = Symbol { name: it.text().into(), ..symbol.clone() };
            let is_bare = it.kind() == "type_identifier"
                && it.parent()?.kind() != "qualified_type"
                && draft.index.types.contains_key(&own);
            let place = it.bytes().start - node.bytes().start..it.bytes().end - node.bytes().start;
            is_bare.then(|| (place, SPELLING.flat(&Go.reference(draft.index, draft.path, &own, None))))
        };
        replaced(node.text(), node.descendants().filter_map(qualified).collect())
    };
    let results = declared.field("result").filter(|it| it.kind() == "parameter_list").map(Syntax::children);
    let types = results.into_iter().flatten().dropping_back(1).filter_map(|it| it.field("type"));
    let (zeros, signature) = (types.map(|it| format!("*new({}), ", spelled(it))).join(""), spelled(declared));
    let embedded = SPELLING.flat(&Go.reference(draft.index, draft.path, symbol, None));
    Some(format!(
        "\n\ntype {name} struct{{ {embedded} }}\n\nfunc ({name}) {signature} {{\n\treturn {zeros}errors.New(\"{method} failed\")\n}}"
    ))
}
