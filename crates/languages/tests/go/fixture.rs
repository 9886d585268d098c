//! Repositories written as one string, in which `-- path --` starts a file, and short ways to spell drivers and cases.

use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use proviso_domain::{Arguments, Assertion, CodeIndex, CodeType, CodeValue, Driver, DriverBody, Monitor, Parameter};
use proviso_languages::{Bench, CaseGroup, Codebase, LanguageError, Repositories, Setup, Suite, TestCase, TestRun};
use proviso_plans::{Mistake, Names, read_driver};
use proviso_sandbox::Isolation;
use tempfile::TempDir;

pub struct Prepared {
    pub root: TempDir,
    pub index: CodeIndex,
    pub bench: Box<dyn Bench>,
}

pub fn repository(fixture: &str) -> TempDir {
    let root = TempDir::new().unwrap();
    write(root.path(), "go.mod", "module example.test/town\n\ngo 1.20\n");
    for file in format!("\n{fixture}").split("\n-- ").skip(1) {
        let (path, text) = file.split_once(" --\n").unwrap();
        write(root.path(), path, &format!("{text}\n"));
    }
    root
}

pub fn write(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn index_of(root: &TempDir) -> CodeIndex {
    Codebase::read(&Repositories::at(root)).unwrap().into_code().parts.remove(0)
}

pub fn setup() -> Setup {
    Setup { cache_dir: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), isolation: Isolation::Sandboxed }
}

pub fn prepare(root: &TempDir) -> Result<Box<dyn Bench>, LanguageError> {
    Ok(Codebase::read(&Repositories::at(root))?.prepare(&setup(), &Monitor::silent())?.1)
}

impl Prepared {
    pub fn new(fixture: &str) -> Self {
        Self::at(repository(fixture))
    }

    pub fn at(root: TempDir) -> Self {
        Self { index: index_of(&root), bench: prepare(&root).unwrap(), root }
    }

    /// Hands each of a function's parameters to it, and observes its first result.
    pub fn driver(&self, function: &str) -> Driver {
        let function = &self.index.functions[&function.into()];
        let returns = function.results.first().map(|result| result.ty.clone()).filter(|ty| *ty != CodeType::Error);
        let call = format!("{}({})", function.symbol.name, function.parameters.iter().map(|it| &it.name).join(", "));
        let steps = if returns.is_some() { format!("observe {call}") } else { call };
        Driver {
            function: function.id.clone(),
            parameters: function
                .parameters
                .iter()
                .map(|it| Parameter { name: it.name.clone(), ty: it.ty.clone() })
                .collect(),
            returns,
            can_refuse: function.results.iter().any(|result| result.ty == CodeType::Error),
            body: DriverBody::Plan(steps),
        }
    }

    pub fn written(&self, function: &str, text: &str) -> Driver {
        read(&self.index, function, text).unwrap_or_else(|mistake| panic!("{mistake}"))
    }

    pub fn source_driver(&self, function: &str, source: &str) -> Driver {
        Driver { body: DriverBody::Source(source.into()), ..self.driver(function) }
    }

    pub fn run(&mut self, suites: &[Suite]) -> TestRun {
        self.bench.run_tests(suites).unwrap()
    }

    /// Adds the files to the repository as a user would, and returns what `go` then prints.
    pub fn adopt(&self, run: &TestRun, arguments: &[&str]) -> (bool, String) {
        run.files.iter().for_each(|file| write(self.root.path(), &file.path, &file.text));
        let mut go = Command::new("go");
        go.env("GOCACHE", setup().cache_dir.join("go-build")).env("GOFLAGS", "-trimpath");
        let output = go.args(arguments).arg("./...").current_dir(self.root.path()).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }
}

pub fn read(index: &CodeIndex, function: &str, text: &str) -> Result<Driver, Mistake> {
    read_driver(text, Names::new(index, &index.functions[&function.into()]), None)
}

/// `true`, `1.5`, `90s`, `2030-01-31T09:00`, `'text'`, `Member` or `[a=1,b=2/a=3,b=4]`.
pub fn value(text: &str) -> CodeValue {
    if let Some(records) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return CodeValue::Records(records.split_terminator('/').map(|it| arguments(&it.replace(',', " "))).collect());
    }
    let seconds = text.strip_suffix('s').and_then(|number| number.parse().ok()).map(CodeValue::Seconds);
    let quoted = text.strip_prefix('\'').map(|rest| CodeValue::Text(rest.trim_end_matches('\'').into()));
    let parsed = text.parse().map(CodeValue::Bool).ok().or(text.parse().map(CodeValue::Number).ok());
    let instant = text.parse().map(CodeValue::Instant).ok();
    parsed.or(seconds).or(quoted).or(instant).unwrap_or(CodeValue::Member(text.into()))
}

/// `permit=Resident minutes=45`.
pub fn arguments(text: &str) -> Arguments {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(name, text)| (name.to_owned(), value(text))).collect()
}

/// A line is `# a comment`, which starts a group, or `label | arguments | assertion`.
pub fn suite(title: &str, driver: Driver, table: &str) -> Suite {
    let mut groups = vec![CaseGroup { comments: Vec::new(), cases: Vec::new() }];
    for line in table.trim().lines().map(str::trim) {
        if let Some(comment) = line.strip_prefix("# ") {
            groups.push(CaseGroup { comments: vec![comment.into()], cases: Vec::new() });
            continue;
        }
        let (label, given, expected) = line.split('|').map(str::trim).collect_tuple().unwrap();
        let changed = |changes| arguments(&format!("{given} {changes}"));
        let assertion = match expected.split_once(' ').unwrap_or((expected, "")) {
            ("accepted", _) => Assertion::Accepted,
            ("refused", "") => Assertion::Refused,
            ("refused", reason) => Assertion::RefusedWith(reason.into()),
            (">=", bound) => Assertion::AtLeast(value(bound)),
            ("<=", bound) => Assertion::AtMost(value(bound)),
            (gap, changes) if changes.starts_with("over ") => Assertion::DiffersBy(changed(&changes[5..]), value(gap)),
            ("unlike", changes) => Assertion::DiffersFrom(changed(changes)),
            ("like", changes) => Assertion::SameAs(changed(changes)),
            _ => Assertion::Returns(value(expected)),
        };
        groups.last_mut().unwrap().cases.push(TestCase { label: label.into(), arguments: arguments(given), assertion });
    }
    Suite { title: title.into(), driver, groups }
}

/// A line for each case, with the first line of its output.
pub fn verdicts(run: &TestRun) -> String {
    let lines = run.outcomes.iter().flatten().map(|outcome| {
        let output = outcome.output.lines().next().map(|line| format!(": {line}")).unwrap_or_default();
        format!("{} {}{output}\n", outcome.test.name, outcome.verdict.label())
    });
    lines.collect()
}
