//! Writes the tests that search found, and runs them as the repository would.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{TestFile, TestName};
use proviso_plans::script::words_of;

use super::{LOAD_TIME, Session};
use crate::arena::{Evolved, Import};
use crate::text::in_folder;
use crate::{LanguageError, Written};

const EXPORT_ROUNDS: usize = 4;

impl Session<'_> {
    pub(super) fn write(&self, tests: &[(String, &Evolved)]) -> Written {
        let (path, source) = (&self.placement.file, &self.originals[0].path);
        let about = format!("Tests of {source}, found by Proviso's search. They expect what the code did.");
        let bare = self.habitat.file(path, &about, &[], tests);
        let words: HashSet<_> = words_of(&bare).collect();
        let is_used = |it: &&Import| {
            it.local.is_empty()
                || words.contains(it.local.as_str()) && !tests.is_empty()
                || tests.is_empty() && it.from == *source
        };
        let text =
            self.habitat.file(path, &about, &self.imports.values().filter(is_used).cloned().collect_vec(), tests);
        let tests = tests.iter().map(|(name, _)| TestName { file: path.clone(), name: name.clone() }).collect();
        Written { file: TestFile { path: path.clone(), text }, tests }
    }

    pub(super) fn passing(&mut self, all: &[Evolved]) -> Result<Option<(Written, Vec<usize>)>, LanguageError> {
        self.restore()?;
        let mut names = HashSet::new();
        let mut name = |it: &Evolved| {
            (1..)
                .map(|copy| self.habitat.test_name(&it.function, &it.label, copy))
                .find(|name| names.insert(name.clone()))
        };
        let mut tests = all.iter().filter_map(|it| Some((name(it)?, it))).collect_vec();
        let places: HashMap<_, _> = tests.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        // Without one test, another may start from a different state.
        for _ in 0..if tests.is_empty() { 0 } else { EXPORT_ROUNDS } {
            let mut written = self.write(&tests);
            self.bench.format([&mut written.file])?;
            let run = self.bench.run_whole(std::slice::from_ref(&written), LOAD_TIME)?;
            let before = tests.len();
            tests.retain(|(name, _)| run.results.get(name) == Some(&None));
            if tests.len() == before {
                written.file.path = in_folder(&self.folder, &written.file.path);
                written.tests.iter_mut().for_each(|test| test.file.clone_from(&written.file.path));
                return Ok(Some((written, tests.iter().map(|(name, _)| places[name]).collect())));
            } else if tests.is_empty() {
                run.output.lines().for_each(|line| self.bench.workshop.monitor.log(line));
                break;
            }
        }
        Ok(None)
    }
}
