//! Reads a repository's own tests into scripts, and writes new tests in their manner.

mod helpers;
mod notes;
mod read;
mod spell;
mod tables;
mod write;

use std::collections::HashMap;
use std::ops::Range;

use proviso_domain::{CodeIndex, Function, Symbol};
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::{Script, Term};

pub(crate) use self::helpers::{Helpers, returned};
pub use self::notes::{Scouted, read_notes};
pub(crate) use self::read::{Purpose, Reader};
pub use self::spell::Spelling;
pub(crate) use self::spell::indented;
pub use self::write::{Body, Sketch, Written};
pub(crate) use self::write::{Draft, Scouting, Uses, replaced};
use crate::language_of;
use crate::syntax::{SourceFile, Syntax};

/// Stands for a new test's name in `Found::head`.
pub(crate) const NAME: &str = "\u{0}";

/// How one language's tests are written.
pub(crate) trait Idiom: Sync {
    fn spelling(&self) -> &'static Spelling;

    fn find_tests<'f>(&self, file: &'f SourceFile, reader: &Reader<'f>) -> Vec<Found<'f>>;

    fn is_assertion(&self, statement: Syntax) -> bool;

    /// Whether a bench can run this existing test as it is written.
    fn can_run(&self, _source: &str) -> bool {
        true
    }

    /// The head of a step that keeps a call's results, and the names of those that are not errors.
    fn holding(&self, name: &str, function: &Function) -> (String, Vec<String>);

    /// A new test's name, from that of the one that it grew from. `copy` counts from 1.
    fn test_name(&self, origin: &str, label: &str, copy: usize) -> String;

    /// Where the tests that grow from a file go. `mark` is a word in lower case.
    fn path(&self, origin: &str, mark: &str) -> String;

    /// The body of a test that notes what it observes.
    fn scout(&self, draft: &Draft, scouting: &Scouting) -> String;

    /// The call, which must be accepted, or refused in this way.
    fn call(&self, draft: &Draft, head: &str, call: &str, refusal: Option<&Refusal>) -> String;

    fn assertion(&self, draft: &Draft, fact: &Fact) -> String;

    /// The last changes to a test's body.
    fn settled(&self, body: String) -> String {
        body
    }

    /// A collaborator like this one, but for a method that fails.
    fn failing(&self, collaborator: &str, interface: &str, method: &str) -> String;

    /// The file with the helpers and imports that its new tests need.
    fn complete(&self, draft: &Draft, text: String) -> String;

    /// Replacements that take out what nothing uses.
    fn tidy(&self, file: &SourceFile, uses: &Uses) -> Vec<(Range<usize>, String)>;

    /// How a test in this file names a type, or with `member` a member of an enumeration.
    fn reference(&self, _index: &CodeIndex, _file: &str, ty: &Symbol, member: Option<&str>) -> Term {
        member.into_iter().fold(Term::name(&ty.name), Term::member)
    }
}

/// A test as its language's adapter finds it.
pub(crate) struct Found<'f> {
    /// As the runner prints it.
    pub name: String,
    /// Where its name stands in the source.
    pub title: Syntax<'f>,
    pub whole: Syntax<'f>,
    /// What a new test in its place starts and ends with.
    pub head: String,
    pub tail: &'static str,
    /// The hooks' statements, and the fields.
    pub shared: Vec<Syntax<'f>>,
    /// What the runner gives its parameters: a fixture's value.
    pub given: Vec<(String, Syntax<'f>)>,
    /// The rows of a table, by parameter.
    pub rows: HashMap<String, Term>,
    pub body: Vec<Syntax<'f>>,
}

/// One of the repository's test files.
pub struct TestSource {
    pub path: String,
    pub tests: Vec<ExistingTest>,
    text: String,
    idiom: &'static dyn Idiom,
}

pub struct ExistingTest {
    /// As the runner prints it.
    pub name: String,
    pub line: u32,
    pub source: String,
    pub script: Script,
    bytes: Range<usize>,
    title: Range<usize>,
    head: String,
    tail: &'static str,
}

impl TestSource {
    /// Nothing for a file that holds no test.
    pub fn read(path: &str, text: &str) -> Option<Self> {
        Self::read_for(Purpose::Template, &parse(path, text)?)
    }

    pub(crate) fn read_for(purpose: Purpose, file: &SourceFile) -> Option<Self> {
        let idiom = language_of(&file.path)?.idiom();
        let helpers = Helpers::of(file);
        let reader = Reader::new(idiom, &helpers, purpose);
        let tests = idiom.find_tests(file, &reader).into_iter().map(|found| ExistingTest {
            script: reader.script(&found),
            name: found.name,
            line: found.whole.line(),
            source: found.whole.dedented(),
            bytes: found.whole.bytes(),
            title: found.title.bytes(),
            head: found.head,
            tail: found.tail,
        });
        let tests = Vec::from_iter(tests);
        (!tests.is_empty()).then(|| Self { path: file.path.clone(), tests, text: file.text.clone(), idiom })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file without its tests.
    pub fn surroundings(&self) -> String {
        let text = replaced(&self.text, self.tests.iter().map(|test| (test.bytes.clone(), String::new())).collect());
        Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty())).join("\n")
    }

    pub fn spelling(&self) -> &'static Spelling {
        self.idiom.spelling()
    }

    pub fn holding(&self, name: &str, function: &Function) -> (String, Vec<String>) {
        self.idiom.holding(name, function)
    }

    pub fn test_name(&self, origin: &str, label: &str, copy: usize) -> String {
        self.idiom.test_name(origin, label, copy)
    }

    pub fn failing(&self, index: &CodeIndex, collaborator: &str, interface: &Symbol, method: &str) -> String {
        self.idiom.failing(collaborator, &self.spelling().flat(&self.reference(index, interface, None)), method)
    }

    pub fn reference(&self, index: &CodeIndex, ty: &Symbol, member: Option<&str>) -> Term {
        self.idiom.reference(index, &self.path, ty, member)
    }
}

/// A byte-order mark and Windows line ends are dropped, so that they cannot end up in the middle of a new file.
pub(crate) fn parse(path: &str, text: &str) -> Option<SourceFile> {
    let (language, text) = (language_of(path)?, text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    Some(SourceFile::parse(path.into(), text, language.grammar(path), language.ecosystem().name))
}

/// The statements of a block, or the one value of a function without a block.
pub(crate) fn statements(body: Syntax) -> Vec<Syntax> {
    match body.kind() {
        "block" | "statement_block" | "statement_list" | "class_body" => body
            .children()
            .flat_map(|it| if it.kind() == "statement_list" { statements(it) } else { vec![it] })
            .collect(),
        _ => vec![body],
    }
}
