//! Formats, builds and runs whole test files.

use std::fs;
use std::time::{Duration, Instant};

use itertools::Itertools;
use proviso_domain::TestFile;
use rayon::prelude::*;

use super::bench::CommonBench;
use super::worker::Reply;
use super::workshop::NOTES;
use super::{Placement, Results};
use crate::{Fault, FilesRun, LanguageError, Written};

impl CommonBench {
    /// A file stays as it was if the repository has no formatter or that fails.
    pub(crate) fn format<'f>(&self, files: impl IntoIterator<Item = &'f mut TestFile>) -> Result<(), LanguageError> {
        let workshop = &self.workshop;
        let formatter = |file: &TestFile| match &workshop.options.format {
            Some(script) => Some(script.instead_of(workshop.shell("").variable("FILE", &file.path))),
            None => self.kit.formatter(workshop, file),
        };
        let jobs = files.into_iter().filter_map(|file| Some((formatter(file)?, file))).collect_vec();
        jobs.into_par_iter().try_for_each(|(mut job, file)| {
            job.input = file.text.clone().into();
            let outcome = workshop.run(&job)?;
            if outcome.succeeded() && !outcome.stdout.trim().is_empty() {
                file.text = outcome.stdout;
            }
            Ok(())
        })
    }

    pub(crate) fn run_whole(&mut self, files: &[Written], patience: Duration) -> Result<FilesRun, LanguageError> {
        self.dismiss_workers();
        self.workshop.write(&TestFile { path: NOTES.into(), text: String::new() })?;
        files.iter().try_for_each(|it| self.workshop.write(&it.file))?;
        let usual = std::mem::replace(&mut self.workshop.patience, patience);
        let mut run = FilesRun::default();
        let units = files.iter().into_group_map_by(|it| self.kit.place(&it.file.path, "").unit);
        let ran = units.into_iter().try_for_each(|(unit, own)| self.run_unit(unit, own, &mut run));
        self.workshop.patience = usual;
        // Some runners take every file that they find.
        files.iter().for_each(|it| _ = fs::remove_file(self.workshop.path(&it.file.path)));
        ran.map(|()| FilesRun { notes: self.workshop.read(NOTES), ..run })
    }

    fn run_unit(&mut self, unit: String, mut files: Vec<&Written>, run: &mut FilesRun) -> Result<(), LanguageError> {
        let changed = files.iter().map(|it| &it.file).filter(|it| self.compiled.get(&it.path) != Some(&it.text));
        run.faults.extend(self.kit.compile(&self.workshop, &unit, &changed.collect_vec())?);
        files.retain(|it| !run.faults.contains_key(&it.file.path));
        self.compiled.extend(files.iter().map(|it| (it.file.path.clone(), it.file.text.clone())));
        if files.is_empty() {
            return Ok(());
        }
        let ran = self.kit.run(&self.workshop, &unit, &files.iter().map(|it| &it.file).collect_vec())?;
        let (results, output) = ran.map_or_else(|| self.one_by_one(unit, &files), Ok)?;
        // Where nothing is compiled first, a file that does not load has its fault in what the runner said.
        let unloaded = files
            .iter()
            .filter(|it| !results.keys().any(|name| it.tests.iter().any(|test| name.starts_with(&test.name))));
        run.faults.extend(
            unloaded.filter_map(|it| Some((it.file.path.clone(), vec![syntax_error(&it.file.path, &output)?]))),
        );
        run.results.extend(results.into_iter().map(|(name, failure)| (name, failure.map(|it| self.message(&it)))));
        run.output += &output;
        Ok(())
    }

    fn one_by_one(&self, unit: String, files: &[&Written]) -> Result<(Results, String), LanguageError> {
        let (mut results, start) = (Results::new(), Instant::now());
        let placement = Placement { unit, file: files[0].file.path.clone() };
        let tests = files.iter().flat_map(|it| it.tests.iter().map(|test| (&it.file.path, &test.name)));
        for (path, name) in tests.take_while(|_| start.elapsed() < self.workshop.patience) {
            let failure = match self.ask(&placement, path, Some(("test", std::slice::from_ref(name))))? {
                Reply::Said(texts) if texts[0] == "passed" => None,
                Reply::Said(texts) => Some(texts.into_iter().nth(1).unwrap_or_default()),
                Reply::Silence => Some("the test does not end".into()),
                Reply::Died(words) => Some(words),
            };
            results.insert(name.clone(), failure);
        }
        Ok((results, String::new()))
    }
}

fn syntax_error(path: &str, output: &str) -> Option<Fault> {
    let message = output.lines().find_map(|line| Some(&line[line.find("SyntaxError")?..]))?;
    let after = output.rsplit_once(path).into_iter().chain(output.split_once(path)).map(|(_, after)| after);
    let mut numbers = after.map(|it| it.trim_start_matches(':').trim_start_matches("\", line "));
    let line = numbers.find_map(|it| it.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok())?;
    Some(Fault { line, message: message.into() })
}
