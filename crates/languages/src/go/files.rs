//! Builds and runs whole test files, a package at a time.

use std::fs;
use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;

use super::survey::{Package, Survey};
use super::workshop::{OwnTests, Workshop};
use crate::syntax::folder_of;
use crate::text::name_of;
use crate::{Fault, FilesRun, LanguageError, NOTES_VARIABLE, Written};

/// Keeps the `-test.run` pattern within what one argument can hold.
const MAX_TESTS_PER_PROCESS: usize = 400;
/// A panic ends the process, and the rest run in a new one.
const MAX_PANICS: usize = 20;

pub fn run(
    workshop: &Workshop,
    survey: &Survey,
    files: &[Written],
    patience: Duration,
) -> Result<FilesRun, LanguageError> {
    let by_folder = files.iter().into_group_map_by(|it| folder_of(&it.file.path));
    let packages = survey.0.values().filter_map(|package| Some((package, by_folder.get(&*package.folder)?)));
    let runs =
        packages.collect_vec().into_par_iter().map(|(package, own)| run_package(workshop, package, own, patience));
    let mut all = FilesRun::default();
    for run in runs.collect::<Result<Vec<_>, _>>()? {
        all.results.extend(run.results);
        all.faults.extend(run.faults);
        (all.notes, all.output) = (all.notes + &run.notes, all.output + &run.output);
    }
    Ok(all)
}

fn run_package(
    workshop: &Workshop,
    package: &Package,
    files: &[&Written],
    patience: Duration,
) -> Result<FilesRun, LanguageError> {
    let binary = match workshop.compile(package, files.iter().map(|it| &it.file), OwnTests::Included)? {
        Ok(binary) => binary,
        Err(output) => return Ok(refused(workshop, files, &output)),
    };
    let (folder, mut run, mut panics) = (workshop.scratch.folder()?, FilesRun::default(), 0);
    let notes = folder.path().join("notes");
    let mut pending = files.iter().flat_map(|it| &it.tests).map(|it| it.name.as_str()).collect_vec();
    while !pending.is_empty() && panics < MAX_PANICS {
        let pattern = format!("-test.run=^({})$", pending.iter().take(MAX_TESTS_PER_PROCESS).join("|"));
        let mut job = workshop.job(&binary).arguments(["-test.v", &pattern]).variable(NOTES_VARIABLE, &notes);
        job.writable.push(folder.path().into());
        job.limits.time = patience;
        let (outcome, before) = (workshop.run(&job)?, pending.len());
        run.results.extend(results(&outcome.stdout));
        pending.retain(|name| !run.results.contains_key(*name));
        panics += usize::from(outcome.stderr.contains("panic: "));
        if pending.len() == before {
            run.output = workshop.excerpt(&outcome.complaint());
            break;
        }
    }
    Ok(FilesRun { notes: fs::read_to_string(notes).unwrap_or_default(), ..run })
}

/// Those of subtests are left out: a test fails with any of them.
fn results(output: &str) -> impl Iterator<Item = (String, Option<String>)> {
    let mut said = Vec::new();
    output.lines().filter_map(move |line| match line.split(' ').next_tuple() {
        Some(("---", "PASS:", name)) => Some((name.to_owned(), None)).inspect(|_| said.clear()),
        Some(("---", "FAIL:", name)) => Some((name.to_owned(), Some(said.drain(..).join("\n")))),
        _ => {
            said.extend(line.starts_with(' ').then(|| line.trim()));
            None
        }
    })
}

fn refused(workshop: &Workshop, files: &[&Written], output: &str) -> FilesRun {
    let faults_in = |it: &&Written| {
        let marker = format!("{}:", name_of(&it.file.path));
        let faults = output.lines().filter_map(|line| {
            let (place, message) = line.split_once(&marker)?.1.split_once(": ")?;
            Some(Fault { line: place.split(':').next()?.parse().ok()?, message: message.into() })
        });
        Some((it.file.path.clone(), faults.collect_vec())).filter(|(_, faults)| !faults.is_empty())
    };
    let mut run = FilesRun { faults: files.iter().filter_map(faults_in).collect(), ..FilesRun::default() };
    if run.faults.is_empty() {
        let fault = Fault { line: 0, message: workshop.excerpt(output) };
        run.faults = files.iter().map(|it| (it.file.path.clone(), vec![fault.clone()])).collect();
    }
    run
}
