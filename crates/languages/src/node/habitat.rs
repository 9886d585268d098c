//! What search needs of JavaScript and TypeScript.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use proviso_domain::TestFile;
use proviso_plans::script::{Form, Term, words_of};

use super::dialect::NodeDialect;
use super::idiom::{SPELLING, assertion, throwing};
use super::package::Runner;
use super::{EXTENSIONS, split, testing};
use crate::Spelling;
use crate::arena::{Evolved, Habitat, Import, Kind};
use crate::common::{literal_text, string_in};
use crate::scripts::indented;
use crate::syntax::{SourceFile, Syntax, folder_of};
use crate::text::{comment_with, in_folder};

pub struct NodeHabitat {
    pub dialect: NodeDialect,
    pub root: PathBuf,
    /// Of the new tests, from which libraries can be found.
    pub folder: String,
    pub files: BTreeSet<String>,
    pub entry: Option<String>,
}

impl NodeHabitat {
    /// The repository's file that a specifier means, or else the specifier.
    fn resolve(&self, importer: &str, specifier: &str) -> String {
        let mut parts = folder_of(importer).split('/').filter(|it| !it.is_empty()).collect_vec();
        for part in specifier.split('/').filter(|it| !["", "."].contains(it)) {
            if part == ".." { _ = parts.pop() } else { parts.push(part) }
        }
        let path = parts.join("/");
        let stems = [path.clone(), split(&path).0.into(), in_folder(&path, "index")];
        let mut files = [path.clone()]
            .into_iter()
            .chain(stems.iter().cartesian_product(EXTENSIONS).map(|(stem, end)| format!("{stem}.{end}")));
        files.find(|it| specifier.starts_with('.') && self.files.contains(it)).unwrap_or(specifier.into())
    }

    fn body(&self, test: &Evolved, has_expect: bool) -> String {
        let statements = test
            .steps
            .iter()
            .filter(|(it, _)| it.is_statement || it.term.all().any(|it| matches!(it.form, Form::Verbatim(_))));
        let opaque = statements.map(|(it, _)| SPELLING.flat(&it.term)).join("\n");
        let lines = test.steps.iter().flat_map(|(step, seen)| {
            let value = format!("{}{}", if seen.is_awaited { "await " } else { "" }, SPELLING.term(&step.term));
            let is_changed = |name: &str| {
                [" = ", " += ", " -= ", "++", "--"].iter().any(|sign| opaque.contains(&format!("{name}{sign}")))
            };
            let line = match (&seen.refusal, step.names.first()) {
                (Some(refusal), _) if step.is_statement => {
                    throwing(&format!("(() => {{ {value} }})()"), refusal, has_expect)
                }
                (Some(refusal), _) => throwing(&value, refusal, has_expect),
                _ if step.is_statement => format!("{};", value.trim_end_matches(';')),
                (_, Some(name)) => format!("{} {name} = {value};", if is_changed(name) { "let" } else { "const" }),
                (_, None) if seen.facts.is_empty() => {
                    format!("{};", if value.starts_with('{') { format!("({value})") } else { value })
                }
                (_, None) => return seen.facts.iter().map(|it| assertion(&it.about(&value), has_expect)).collect_vec(),
            };
            [line].into_iter().chain(seen.facts.iter().map(|it| assertion(it, has_expect))).collect()
        });
        lines.chain(test.changes.iter().map(|it| assertion(it, has_expect))).join("\n")
    }
}

impl Habitat for NodeHabitat {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    fn runtime(&self) -> TestFile {
        let text = [include_str!("scout.cjs"), include_str!("arena.cjs")].concat();
        TestFile { path: in_folder(&self.folder, ".proviso-arena.cjs"), text }
    }

    fn address(&self, from: &str) -> String {
        if self.files.contains(from) { self.root.join(from).display().to_string() } else { from.into() }
    }

    fn imports(&self, file: &SourceFile) -> Vec<Import> {
        let import = |local: &str, from: Syntax, member: Option<&str>| {
            Some(Import {
                local: local.into(),
                from: self.resolve(&file.path, string_in(from)?),
                member: member.map(String::from),
            })
        };
        let declared = file.declarations().filter(|it| it.kind() == "import_statement").flat_map(|statement| {
            statement.descendants().filter_map(move |it| match (it.kind(), it.parent()?.kind()) {
                ("identifier", "import_clause") => import(it.text(), statement.field("source")?, Some("default")),
                ("identifier", "namespace_import") => import(it.text(), statement.field("source")?, None),
                ("import_specifier", _) => import(
                    it.field("alias").or(it.field("name"))?.text(),
                    statement.field("source")?,
                    Some(it.field_text("name")),
                ),
                _ => None,
            })
        });
        let required = file.declarations().flat_map(Syntax::children).filter_map(|it| {
            let (name, value) = (it.field("name")?, it.field("value")?);
            let call =
                Some(value.field("object").unwrap_or(value)).filter(|it| it.field_text("function") == "require")?;
            let from = *call.list("arguments").first()?;
            let fields = name
                .children()
                .filter_map(|it| import(words_of(it.text()).next_back()?, from, words_of(it.text()).next()));
            Some(match name.kind() {
                "identifier" => Vec::from_iter(import(name.text(), from, value.field("property").map(Syntax::text))),
                _ => fields.collect(),
            })
        });
        declared
            .chain(required.flatten())
            .filter(|it| !["vitest", "node:test", "@jest/globals", "mocha"].contains(&it.from.as_str()))
            .collect()
    }

    fn standard(&self) -> Vec<Import> {
        Vec::new()
    }

    fn entry(&self) -> Option<String> {
        self.entry.clone()
    }

    fn special(&self, name: &str, within: Kind) -> Kind {
        let made = |class: &str, kind: Kind| Kind::Within(Form::New.of([Term::name(class)]), kind.into());
        match name {
            "instant" => made("Date", Kind::InstantText("Z")),
            "bigint" => Kind::Within(Term::name("BigInt").call([]), within.into()),
            "Set" => made("Set", within),
            "Keyed" => made("Map", Kind::Within(Term::name("Object").member("entries").call([]), within.into())),
            _ => within,
        }
    }

    fn failing(&self, class: Option<&str>) -> Term {
        Term::name(class.unwrap_or("Error")).between("() => { throw new ", "(\"failed\"); }")
    }

    fn test_name(&self, function: &str, label: &str, copy: usize) -> String {
        testing::name(function, label, copy)
    }

    fn file(&self, path: &str, about: &str, imports: &[Import], tests: &[(String, &Evolved)]) -> String {
        let NodeDialect { runner, is_module, is_typed, extension } = self.dialect;
        let line = |names: &str, from: &str| match (is_module, names.is_empty()) {
            (true, true) => format!("import {};", literal_text(from)),
            (true, false) => format!("import {names} from {};", literal_text(from)),
            (false, true) => format!("require({});", literal_text(from)),
            (false, false) => format!("const {names} = require({});", literal_text(from)),
        };
        let standard = runner.imports().chunk_by(|a, b| a.1 == b.1).filter(|names| !names[0].1.is_empty()).map(
            |names| match names {
                [("assert", from)] => line("assert", from),
                _ => line(&format!("{{ {} }}", names.iter().map(|it| it.0).join(", ")), names[0].1),
            },
        );
        let by_module = imports
            .iter()
            .filter(|it| it.local != "assert")
            .into_group_map_by(|it| (!it.local.is_empty(), &it.from))
            .into_iter()
            .sorted_by_key(|(key, _)| *key);
        let own = by_module.flat_map(|((_, from), own)| {
            let from = if self.files.contains(from) { testing::specifier(path, from, extension) } else { from.clone() };
            let (named, whole): (Vec<&Import>, Vec<&Import>) =
                own.into_iter().partition(|it| it.member.as_ref().is_some_and(|it| it != "default" || !is_module));
            let renamed = |it: &&Import| match it.member.as_deref().filter(|member| *member != it.local) {
                Some(member) => format!("{member}{} {}", if is_module { " as" } else { ":" }, it.local),
                None => it.local.clone(),
            };
            let all = |it: &Import| {
                if is_module && it.member.is_none() && !it.local.is_empty() {
                    format!("* as {}", it.local)
                } else {
                    it.local.clone()
                }
            };
            let names = whole
                .into_iter()
                .map(all)
                .chain((!named.is_empty()).then(|| format!("{{ {} }}", named.iter().map(renamed).join(", "))));
            names.map(|names| line(&names, &from)).collect_vec()
        });
        let has_expect = matches!(runner, Runner::Vitest | Runner::Jest);
        let tests = tests.iter().map(|(name, test)| {
            let body = self.body(test, has_expect);
            format!(
                "it({}, {}() => {{\n{}\n}});",
                literal_text(name),
                if body.contains("await ") { "async " } else { "" },
                indented(&body, "  ")
            )
        });
        // Search also tries what the types forbid.
        let head = format!("{}{}", if is_typed { "// @ts-nocheck\n" } else { "" }, comment_with("//", about));
        let title = literal_text(crate::text::name_of(path).split('.').next().unwrap_or_default());
        let text = format!(
            "{head}{}\n\ndescribe({title}, () => {{\n{}\n}});\n",
            standard.chain(own).join("\n"),
            indented(&{ tests }.join("\n\n"), "  ")
        );
        text.replace("@vitest-", r"\u0040vitest-").replace("@jest-", r"\u0040jest-")
    }
}
