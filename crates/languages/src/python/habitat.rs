//! What search needs of Python.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::TestFile;
use proviso_plans::script::{Term, words_of};

use super::dialect::PythonDialect;
use super::idiom::{SPELLING, STANDARD, assertion, import, raising};
use super::testing::Runner;
use crate::Spelling;
use crate::arena::{Evolved, Habitat, Import, Kind};
use crate::scripts::indented;
use crate::syntax::{SourceFile, Syntax};
use crate::text::{case_words, comment_with, snake_case};

pub struct PythonHabitat {
    pub dialect: PythonDialect,
    /// Each file's dotted name.
    pub modules: BTreeMap<String, String>,
}

impl PythonHabitat {
    fn file_of(&self, module: &str) -> Option<&String> {
        self.modules.iter().find(|(_, own)| *own == module).map(|(file, _)| file)
    }

    fn body(&self, test: &Evolved) -> String {
        let is_unittest = self.dialect.runner == Runner::Unittest;
        let lines = test.steps.iter().flat_map(|(step, seen)| {
            let value = SPELLING.term(&if seen.is_awaited {
                Term::name("asyncio.run").call([step.term.clone()])
            } else {
                step.term.clone()
            });
            let line = match (&seen.refusal, step.names.first().filter(|_| !step.is_statement)) {
                (Some(refusal), _) => raising(&value, refusal, is_unittest),
                (_, Some(name)) => format!("{name} = {value}"),
                (_, None) if seen.facts.is_empty() => value,
                (_, None) => {
                    return seen.facts.iter().map(|it| assertion(&it.about(&value), is_unittest)).collect_vec();
                }
            };
            [line].into_iter().chain(seen.facts.iter().map(|it| assertion(it, is_unittest))).collect()
        });
        lines.chain(test.changes.iter().map(|it| assertion(it, is_unittest))).join("\n")
    }
}

impl Habitat for PythonHabitat {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    /// The two share one file, since the worker loads one.
    fn runtime(&self) -> TestFile {
        let own = include_str!("arena.py").lines().filter(|line| !line.starts_with("from scout import")).join("\n");
        TestFile { path: ".proviso/arena.py".into(), text: format!("{}\n{own}\n", include_str!("scout.py")) }
    }

    fn address(&self, from: &str) -> String {
        self.modules.get(from).map_or(from, String::as_str).into()
    }

    fn imports(&self, file: &SourceFile) -> Vec<Import> {
        let own = self.modules.get(&file.path).map_or("", String::as_str);
        let absolute = |module: &str| {
            let dots = module.len() - module.trim_start_matches('.').len();
            let above = own
                .split('.')
                .collect_vec()
                .into_iter()
                .dropping_back(dots - usize::from(dots > 0 && file.path.ends_with("__init__.py")));
            above.filter(|_| dots > 0).chain(module.split('.')).filter(|it| !it.is_empty()).join(".")
        };
        let imports =
            file.declarations().flat_map(Syntax::descendants).filter(|it| it.kind().starts_with("import_")).flat_map(
                |statement| {
                    let module = absolute(statement.field_text("module_name"));
                    statement
                        .list_of("name")
                        .into_iter()
                        .map(move |it| (module.clone(), it.field("name").unwrap_or(it).text(), it.field("alias")))
                },
            );
        let import = |(module, name, alias): (String, &str, Option<Syntax>)| {
            let (local, whole) = (
                alias.map_or(name, Syntax::text).to_owned(),
                format!("{module}.{name}").trim_start_matches('.').to_owned(),
            );
            match self.file_of(&whole) {
                Some(file) => Import { local, from: file.clone(), member: None },
                None if module.is_empty() => Import { local, from: whole, member: None },
                None => {
                    Import { local, from: self.file_of(&module).cloned().unwrap_or(module), member: Some(name.into()) }
                }
            }
        };
        imports.map(import).filter(|it| !it.local.contains('.')).collect()
    }

    fn standard(&self) -> Vec<Import> {
        let import = |(name, module): (&str, &str)| match module {
            "" => Import { local: name.into(), from: name.into(), member: None },
            _ => Import { local: name.into(), from: module.into(), member: Some(name.into()) },
        };
        STANDARD.into_iter().filter(|(name, _)| *name != "pytest").chain([("asyncio", "")]).map(import).collect()
    }

    fn entry(&self) -> Option<String> {
        None
    }

    fn special(&self, name: &str, within: Kind) -> Kind {
        let made = |callee: Term, kind: Kind| Kind::Within(callee.call([]), kind.into());
        match name {
            "Decimal" => made(Term::name(name), Kind::NumberText),
            "date" => made(Term::name(name).member("fromisoformat"), Kind::DayText),
            "instant" => made(
                Term::name("datetime").member("fromisoformat"),
                Kind::InstantText(if self.dialect.is_aware { "+00:00" } else { "" }),
            ),
            "duration" => made(Term::name("timedelta"), within),
            "Tuple" | "Set" | "FrozenSet" => made(Term::name(name.to_lowercase()), within),
            _ => within,
        }
    }

    fn failing(&self, class: Option<&str>) -> Term {
        Term::name(class.unwrap_or("RuntimeError")).between("Mock(side_effect=", ")")
    }

    fn test_name(&self, function: &str, label: &str, copy: usize) -> String {
        format!("test_{}", case_words(&snake_case(function), label, copy).join("_"))
    }

    fn file(&self, _: &str, about: &str, imports: &[Import], tests: &[(String, &Evolved)]) -> String {
        let is_unittest = self.dialect.runner == Runner::Unittest;
        let written = tests.iter().map(|(name, test)| {
            format!("def {name}({}):\n{}", if is_unittest { "self" } else { "" }, indented(&self.body(test), "    "))
        });
        let code = match is_unittest {
            true => format!("class Evolved(unittest.TestCase):\n{}", indented(&{ written }.join("\n\n"), "    ")),
            false => { written }.join("\n\n\n"),
        };
        let line = |((_, from), own): ((bool, &String), Vec<&Import>)| {
            let module = self.address(from);
            let (named, whole): (Vec<&Import>, Vec<&Import>) = own.into_iter().partition(|it| it.member.is_some());
            let renamed =
                |name: &str, local: &str| if name == local { name.to_owned() } else { format!("{name} as {local}") };
            let (package, last) = module.rsplit_once('.').unwrap_or(("", &module));
            let names =
                named.iter().map(|it| renamed(it.member.as_deref().unwrap_or_default(), &it.local)).collect_vec();
            let names = if names.join(", ").len() + module.len() > 76 {
                format!("(\n    {},\n)", names.join(",\n    "))
            } else {
                names.join(", ")
            };
            whole
                .iter()
                .map(|it| import(&renamed(last, &it.local), package))
                .chain((!named.is_empty()).then(|| import(&names, &module)))
                .join("\n")
        };
        let by_module = imports
            .iter()
            .into_group_map_by(|it| (self.modules.contains_key(&it.from), &it.from))
            .into_iter()
            .sorted_by_key(|(key, _)| *key);
        let (own, standard): (Vec<_>, Vec<_>) = by_module.partition(|((is_own, _), _)| *is_own);
        let runner = if is_unittest { "unittest" } else { "pytest" };
        let runner = (tests.is_empty() || words_of(&code).contains(&runner)).then(|| import(runner, ""));
        let groups = [
            standard.into_iter().map(line).join("\n"),
            runner.unwrap_or_default(),
            own.into_iter().map(line).join("\n"),
        ];
        format!(
            "{}\n{}\n\n\n{code}\n",
            comment_with("#", about),
            groups.iter().filter(|it| !it.is_empty()).join("\n\n")
        )
    }
}
