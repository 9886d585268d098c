//! One source file under search: instrumented, and loaded in a worker that runs scripts on it by the thousand.

mod api;
mod branches;
mod harvest;
mod seeds;
mod session;
mod target;

use proviso_domain::{Arguments, Observation, TestFile};
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::{Script, Step, Term};

pub(crate) use self::session::Session;
pub use self::target::*;
use crate::syntax::SourceFile;
use crate::{LanguageError, Spelling, Written};

/// Dropping it puts the file back as it was.
pub trait Arena {
    fn target(&self) -> &Target;

    /// The repository's tests that import the file, as scripts.
    fn own_seeds(&mut self) -> Result<Vec<Script>, LanguageError>;

    /// The tests in a text that stands where the file's new tests will.
    fn seeds_in(&mut self, text: &str) -> Result<Vec<Script>, LanguageError>;

    /// A call of one of the drivers that the arena was opened with.
    fn seed_of(&mut self, driver: usize, arguments: &Arguments) -> Result<Option<Script>, LanguageError>;

    /// One for each script, which starts from the state that the code had when it was loaded.
    fn run(&mut self, scripts: &[&[Step]]) -> Result<Vec<Execution>, LanguageError>;

    /// What a driver observes, and where it goes in the file.
    fn follow(&mut self, driver: usize, arguments: &Arguments) -> Result<(Observation, Trace), LanguageError>;

    /// What is the same in each script whatever the clock and chance say. No script can be run afterwards.
    fn observe(&mut self, scripts: &[&[Step]]) -> Result<Vec<Option<Sighting>>, LanguageError>;

    fn spelling(&self) -> &'static Spelling;

    /// A function that throws an error of this class, or else the standard one.
    fn failing(&self, class: Option<&str>) -> Term;

    /// Where the new tests go, and an empty file of them that shows a model their framework and imports.
    fn sample(&self) -> TestFile;

    /// In the repository's own framework, with the places of the tests that pass there. Nothing if none does.
    fn export(&mut self, tests: &[Evolved]) -> Result<Option<(Written, Vec<usize>)>, LanguageError>;
}

/// What a run of some code came to in the file.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In rising order.
    pub hits: Vec<GoalId>,
    pub misses: Vec<Miss>,
}

/// A goal whose condition was tested, and went another way.
#[derive(Clone, Debug)]
pub struct Miss {
    pub goal: GoalId,
    /// The branch distance.
    pub distance: f64,
    /// What was compared, if they are numbers or texts.
    pub operands: Option<[Term; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct Execution {
    pub trace: Trace,
    /// One for each step. There are none if the script hung, ended the process or wrote to a file.
    pub steps: Vec<Ending>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// With the name of its value's shape, and whether it ran any of the file.
    Gave(String, bool),
    /// With whether the code meant it, whether it ran any of the file, and the member that the message misses.
    Threw { is_meant: bool, is_inside: bool, member: Option<String> },
    /// It needs a value that an earlier step did not give.
    Skipped,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sighting {
    pub steps: Vec<Seen>,
    /// What later steps changed in the variables.
    pub changes: Vec<Fact>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    pub is_awaited: bool,
    /// Without a message if it is a crash, whose words are the runtime's own.
    pub refusal: Option<Refusal>,
    pub facts: Vec<Fact>,
}

/// A test as search hands it over.
#[derive(Clone, Debug)]
pub struct Evolved {
    pub function: String,
    /// What it is there for, in words.
    pub label: String,
    pub steps: Vec<(Step, Seen)>,
    pub changes: Vec<Fact>,
}

/// A name that scripts can use, and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Import {
    pub local: String,
    /// A file of the repository, or a library's name.
    pub from: String,
    /// Nothing for the module itself.
    pub member: Option<String>,
}

/// What search needs of a language.
pub(crate) trait Habitat {
    fn spelling(&self) -> &'static Spelling;

    /// The path and the text of the probe that runs scripts.
    fn runtime(&self) -> TestFile;

    /// How the runtime is told to load a file or a library.
    fn address(&self, from: &str) -> String;

    /// What a file imports.
    fn imports(&self, file: &SourceFile) -> Vec<Import>;

    /// The standard names that values are made with.
    fn standard(&self) -> Vec<Import>;

    /// The module that a package's users load, which may complete the others.
    fn entry(&self) -> Option<String>;

    /// How a value of a built-in type other than a plain literal is made.
    fn special(&self, name: &str, within: Kind) -> Kind;

    fn failing(&self, class: Option<&str>) -> Term;

    fn test_name(&self, function: &str, label: &str, copy: usize) -> String;

    /// `tests` have their names.
    fn file(&self, path: &str, about: &str, imports: &[Import], tests: &[(String, &Evolved)]) -> String;
}
