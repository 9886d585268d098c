//! A prepared ecosystem: where its tests go, and how they are built and run.

use std::collections::HashMap;

use proviso_domain::{Function, TestFile, TestName};
use proviso_sandbox::Job;

use super::{Catalog, Dialect, Workshop};
use crate::arena::Habitat;
use crate::{Fault, LanguageError};

/// By a test's name: nothing if it passed, and else its message.
pub type Results = HashMap<String, Option<String>>;

pub type Faults = HashMap<String, Vec<Fault>>;

pub trait Kit {
    fn dialect(&self, function: &Function) -> Box<dyn Dialect>;

    /// For the tests of a source file. `mark` is a word in lower case that tells them from the repository's own.
    fn place(&self, source: &str, mark: &str) -> Placement;

    /// Where the probe of this number goes.
    fn probe_path(&self, placement: &Placement, number: usize) -> String;

    /// Builds files that have been written, and gives the errors of those that do not build, by their paths.
    fn compile(&self, _: &Workshop, _unit: &str, _: &[&TestFile]) -> Result<Faults, LanguageError> {
        Ok(HashMap::new())
    }

    fn worker(&self, workshop: &Workshop, placement: &Placement) -> Result<Job, LanguageError>;

    /// Runs test files with the repository's runner, and gives what it said too. Without one, the worker runs each test.
    fn run(&self, _: &Workshop, _unit: &str, _: &[&TestFile]) -> Result<Option<(Results, String)>, LanguageError> {
        Ok(None)
    }

    /// What search needs, for a source file.
    fn habitat(&self, _: &Workshop, _: &Catalog, _source: &str) -> Option<Box<dyn Habitat>> {
        None
    }

    /// How a developer runs one test.
    fn command(&self, workshop: &Workshop, unit: &str, test: &TestName) -> String;

    /// The repository's formatter, if it has one, reading this file's text from its input.
    fn formatter(&self, _: &Workshop, _: &TestFile) -> Option<Job> {
        None
    }
}

#[derive(Clone)]
pub struct Placement {
    /// The folder of the module or workspace, which has a worker of its own.
    pub unit: String,
    pub file: String,
}

pub struct Test {
    /// The sentences that it and the next few check.
    pub comments: Vec<String>,
    pub name: String,
    pub body: String,
    /// Why it must not run, as a string literal: it would take the others down with it.
    pub skipped: Option<String>,
}

pub fn junit_results(xml: &str) -> Results {
    let Ok(document) = roxmltree::Document::parse(xml) else { return Results::new() };
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let ran = cases.filter(|case| !case.children().any(|it| it.has_tag_name("skipped")));
    let result = |case: roxmltree::Node| {
        let failure = case.children().find(|it| it.has_tag_name("failure") || it.has_tag_name("error"));
        Some((
            case.attribute("name")?.into(),
            failure.map(|it| it.attribute("message").or(it.text()).unwrap_or_default().into()),
        ))
    };
    ran.filter_map(result).collect()
}

pub fn messages(faults: &[Fault]) -> String {
    faults.iter().map(|fault| fault.message.as_str()).collect()
}
