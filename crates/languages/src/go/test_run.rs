//! Turns suites into test files, builds each package once, and runs what it built.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{CodeIndex, Function, TestFile, TestName, Verdict};
use rayon::prelude::*;

use super::crash::Focal;
use super::render::{Names, Namespace, RenderedSuite, comment};
use super::survey::Survey;
use super::verdicts::{self, Judged};
use super::workshop::{Binary, OwnTests, Workshop};
use crate::{LanguageError, Suite, TestOutcome, TestRun};

/// A suite on its way to its verdicts.
struct Draft<'a> {
    /// Among all the suites.
    place: usize,
    function: &'a Function,
    focal: Focal,
    path: String,
    rendered: RenderedSuite,
    /// Whether it uses what the package's own tests declare.
    borrows: bool,
    build_error: Option<String>,
    /// By subtest.
    judged: BTreeMap<String, Judged>,
}

struct PackageRun<'a> {
    workshop: &'a Workshop,
    namespace: Namespace<'a>,
    /// The names at the top of the package.
    top: Names,
    drafts: Vec<Draft<'a>>,
}

pub fn run(
    workshop: &Workshop,
    survey: &Survey,
    index: &CodeIndex,
    suites: &[Suite],
) -> Result<TestRun, LanguageError> {
    let declared = survey.0.values().flat_map(|package| &package.declared);
    let mut test_names = Names(declared.filter(|name| name.starts_with("Test")).cloned().collect());
    test_names.0.insert("TestMain".into());
    let mut packages = BTreeMap::<&str, PackageRun>::new();
    let mut outcomes = vec![Vec::new(); suites.len()];
    for (place, suite) in suites.iter().enumerate() {
        let mut draft = || {
            let known = index.functions.get(&suite.driver.function).map(|function| function.symbol.package.as_str());
            let package = match known.and_then(|path| packages.remove(path)) {
                Some(package) => package,
                None => {
                    let namespace = Namespace::of_driver(index, survey, &suite.driver)?;
                    PackageRun { workshop, top: namespace.top_names(), namespace, drafts: Vec::new() }
                }
            };
            packages.entry(&package.namespace.package.path).or_insert(package).add(place, suite, &mut test_names)
        };
        if let Err(output) = draft() {
            let outcome = TestOutcome { test: TestName::default(), verdict: Verdict::DidNotBuild, output };
            outcomes[place] = vec![outcome; suite.groups.iter().map(|group| group.cases.len()).sum()];
        }
    }
    let files: Vec<Vec<TestFile>> =
        packages.par_iter_mut().map(|(_, package)| package.run()).collect::<Result<_, _>>()?;
    for draft in packages.into_values().flat_map(|package| package.drafts) {
        outcomes[draft.place] = draft.outcomes();
    }
    Ok(TestRun { files: files.concat(), outcomes })
}

impl<'a> PackageRun<'a> {
    fn add(&mut self, place: usize, suite: &Suite, test_names: &mut Names) -> Result<(), String> {
        let function = self.namespace.function(&suite.driver.function)?;
        let stem = function.listing.file.trim_end_matches(".go");
        let numbers = std::iter::once(String::new()).chain((2..).map(|number: u32| number.to_string()));
        let mut paths = numbers.map(|number| format!("{stem}_prd{number}_test.go"));
        let is_free = |path: &String| self.workshop.original.join(path).symlink_metadata().is_err();
        let plan = proviso_plans::plan_of(self.namespace.index, &suite.driver)?;
        self.drafts.push(Draft {
            place,
            function,
            focal: Focal::new(&self.workshop.module, function, plan.as_ref()),
            path: paths.find(is_free).expect("the numbers never end"),
            rendered: RenderedSuite::new(&self.namespace, suite, test_names, &mut self.top)?,
            borrows: self.namespace.package.lends_to(&suite.driver),
            build_error: None,
            judged: BTreeMap::new(),
        });
        Ok(())
    }

    /// Judges the drafts, and returns the files that built.
    fn run(&mut self) -> Result<Vec<TestFile>, LanguageError> {
        let mut built = self.build(OwnTests::Included)?;
        if built.is_err() && self.drop_broken_suites()? {
            built = self.build(OwnTests::Included)?;
        }
        let obstacle = match built {
            Ok(None) => return Ok(Vec::new()),
            Ok(Some((files, binary))) => {
                if self.judge(&binary)? || self.namespace.package.test_files.is_empty() {
                    return Ok(files);
                }
                "keep others from running"
            }
            Err(_) => "do not build",
        };
        match self.build(OwnTests::Hidden)? {
            Ok(None) => Ok(Vec::new()),
            Ok(Some((files, binary))) => {
                let path = &self.namespace.package.path;
                self.workshop
                    .monitor
                    .log(format!("The existing tests of {path} {obstacle}, so the new ones ran without them"));
                self.judge(&binary)?;
                Ok(files)
            }
            Err(message) => {
                self.drafts.iter_mut().for_each(|draft| _ = draft.build_error.get_or_insert(message.clone()));
                Ok(Vec::new())
            }
        }
    }

    /// The files of the suites that are left and their binary, if any are left, or the reason why they do not build.
    fn build(&self, own_tests: OwnTests) -> Result<Result<Option<Build>, String>, LanguageError> {
        let mut files = Vec::new();
        let by_file = self.drafts.iter().filter(|draft| draft.is_live()).into_group_map_by(|draft| &draft.path);
        for (path, drafts) in by_file.into_iter().sorted_by_key(|(path, _)| *path) {
            match self.workshop.format(self.file_text(&drafts))? {
                Ok(text) => files.push(TestFile { path: path.clone(), text }),
                Err(message) => return Ok(Err(message)),
            }
        }
        if files.is_empty() {
            return Ok(Ok(None));
        }
        let binary = self.workshop.compile(self.namespace.package, &files, own_tests)?;
        Ok(binary.map(|binary| Some((files, binary))).map_err(|output| self.workshop.excerpt(&output)))
    }

    /// Builds each suite as a file of its own to learn which are at fault, and says whether any is.
    fn drop_broken_suites(&mut self) -> Result<bool, LanguageError> {
        let package = self.namespace.package;
        let live = self.drafts.iter().positions(Draft::is_live).collect_vec();
        let file = |place: &usize| TestFile {
            path: package.file(&format!("proviso_suite_{place}_test.go")),
            text: self.file_text(&[&self.drafts[*place]]),
        };
        let own_tests =
            if self.drafts.iter().any(|draft| draft.borrows) { OwnTests::Included } else { OwnTests::Hidden };
        let errors = self.workshop.sift(package, &live.iter().map(file).collect_vec(), &[], own_tests)?.errors;
        for (file, message) in &errors {
            // The lines are those of a file that nobody sees.
            let lines = message
                .lines()
                .map(|line| line.strip_prefix("line ").and_then(|it| Some(it.split_once(": ")?.1)).unwrap_or(line));
            self.drafts[live[*file]].build_error = Some({ lines }.join("\n"));
        }
        Ok(!errors.is_empty())
    }

    fn file_text(&self, drafts: &[&Draft]) -> String {
        let (package, source) = (self.namespace.package, &drafts[0].function.listing.file);
        let constraint =
            package.build_lines.get(source).map(|line| format!("//go:build {line}\n\n")).unwrap_or_default();
        let about = comment(&format!("Tests of {source}, written by Proviso from the requirements that they quote."));
        let code = drafts.iter().map(|draft| &draft.rendered.code).join("\n");
        format!("{constraint}{about}\npackage {}\n\n{}{code}", package.name, self.namespace.imports_for(&code))
    }

    /// Says whether any case ran at all.
    fn judge(&mut self, binary: &Binary) -> Result<bool, LanguageError> {
        self.drafts.par_iter_mut().filter(|draft| draft.is_live()).try_for_each(|draft| {
            let written = draft.rendered.cases.iter().filter(|(_, problem)| problem.is_none());
            let subtests = written.map(|(name, _)| name.as_str()).collect_vec();
            draft.judged = verdicts::judge(self.workshop, binary, &draft.rendered.name, &subtests, &draft.focal)?;
            Ok::<_, LanguageError>(())
        })?;
        Ok(self
            .drafts
            .iter()
            .flat_map(|draft| draft.judged.values())
            .any(|judged| judged.verdict != Verdict::DidNotRun))
    }
}

type Build = (Vec<TestFile>, Binary);

impl Draft<'_> {
    fn is_live(&self) -> bool {
        self.build_error.is_none() && !self.rendered.code.is_empty()
    }

    fn outcomes(&self) -> Vec<TestOutcome> {
        let outcome = |(subtest, problem): &(String, Option<String>)| {
            let (verdict, output) = match (&self.build_error, problem, self.judged.get(subtest)) {
                (Some(message), ..) => (Verdict::DidNotBuild, message.clone()),
                (_, Some(problem), _) => (Verdict::FailedInSetUp, problem.clone()),
                (.., Some(judged)) => (judged.verdict, judged.output.clone()),
                _ => (Verdict::DidNotRun, String::new()),
            };
            let test = TestName { file: self.path.clone(), name: format!("{}/{subtest}", self.rendered.name) };
            TestOutcome { test, verdict, output }
        };
        self.rendered.cases.iter().map(outcome).collect()
    }
}
