//! Runs tests on changed code. Changes that no test reaches two of share a build.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::{FunctionId, Stage};
use proviso_languages::{LanguageError, Mutants, Mutation};

use crate::lab::{Built, Ran};
use crate::origin::DEPTH;
use crate::{Entry, Kills, Lab, Origin};

/// What the tests of one focal function were tried on.
struct Subject<'o> {
    origin: &'o Origin<'o>,
    mutants: Mutants,
    /// Every change that one of its tests could come across, in set-up too.
    within_reach: HashSet<Mutation>,
    entries: Vec<&'o Entry<'o>>,
}

#[derive(Default)]
pub struct Matrix {
    /// By a test's name.
    pub kills: HashMap<String, Kills>,
    /// How many of each function's changes built and ran.
    pub tried: HashMap<FunctionId, usize>,
}

impl Lab<'_> {
    /// The entries pass on the code as it is, in these files, and `ran` says how long that takes.
    pub(crate) fn kills<'o>(
        &mut self,
        entries: &[&'o Entry<'o>],
        files: &[Built<'o>],
        ran: &Ran,
        most: usize,
    ) -> Result<Matrix, LanguageError> {
        let by_function = entries
            .iter()
            .copied()
            .into_group_map_by(|it| &it.origin.function.id)
            .into_iter()
            .sorted_by_key(|(id, _)| *id);
        let subjects = by_function.map(|(_, entries)| Subject::of(entries, most)).collect_vec();
        let (mut pending, mut matrix, mut done) = (rounds(&subjects), Matrix::default(), 0);
        let patience = ran.took * 2 + Duration::from_secs(3);
        while let Some(round) = pending.pop() {
            self.monitor.advance(Stage::Select, done, done + pending.len() + 1);
            done += 1;
            let Some(ran) = self.on_changed(&round, &subjects, files, patience)? else {
                pending.extend(round.iter().filter(|_| round.len() > 1).map(|it| vec![*it]));
                continue;
            };
            for (change, subject) in round.iter().cartesian_product(&subjects) {
                let Some(number) = subject.mutants.changes.iter().position(|it| it == *change) else { continue };
                let verdicts = subject.entries.iter().map(|it| ran.passed(&it.sketch.name)).collect::<Option<Vec<_>>>();
                // A change that does not build, or that hangs, tells no two tests apart.
                let Some(verdicts) = verdicts else { continue };
                *matrix.tried.entry(subject.origin.function.id.clone()).or_default() += 1;
                for (entry, _) in subject.entries.iter().zip(verdicts).filter(|(_, passed)| !passed) {
                    matrix.kills.entry(entry.sketch.name.clone()).or_default().insert(number);
                }
            }
        }
        Ok(matrix)
    }

    /// Nothing if several changes together kept some test from running.
    fn on_changed(
        &mut self,
        round: &[&Mutation],
        subjects: &[Subject<'_>],
        files: &[Built<'_>],
        patience: Duration,
    ) -> Result<Option<Ran>, LanguageError> {
        let concerned =
            subjects.iter().filter(|it| round.iter().any(|change| it.mutants.changes.contains(change))).collect_vec();
        let sources = concerned.iter().flat_map(|it| &it.mutants.sources).unique_by(|it| &it.path).cloned().collect();
        let (changed, sources) = Mutants { sources, changes: Vec::new() }.with(round);
        let (entries, function) =
            (concerned.iter().flat_map(|it| &it.entries).collect_vec(), &concerned[0].origin.function.id);
        let names: HashSet<_> = entries.iter().map(|it| &it.sketch.name).collect();
        let own = files.iter().map(|(origin, written)| {
            let mut written = written.clone();
            written.tests.retain(|test| names.contains(&test.name));
            (*origin, written)
        });
        let own = own.filter(|(_, written)| !written.tests.is_empty()).collect_vec();
        let ran = if self.bench.rewrite(function, &changed)? {
            self.run_again(&own.iter().collect_vec(), patience)?
        } else {
            Ran::default()
        };
        self.bench.rewrite(function, &sources)?;
        Ok(Some(ran).filter(|ran| round.len() == 1 || names.iter().all(|name| ran.passed(name).is_some())))
    }
}

impl<'o> Subject<'o> {
    fn of(entries: Vec<&'o Entry<'o>>, most: usize) -> Self {
        let (origin, index) = (entries[0].origin, entries[0].origin.index);
        let called = entries.iter().flat_map(|it| &it.origin.calls).unique_by(|it| &it.id);
        let reached = called.flat_map(|it| index.reach(it, 2 * DEPTH)).unique_by(|it| &it.id).collect_vec();
        // Half of the changes are to the function and those that it calls itself.
        let mut mutants = Mutants::of(index, &index.reach(origin.function, DEPTH), most);
        let near = Mutants::of(index, &index.reach(origin.function, 1), most / 2).changes;
        let far = mutants.changes.iter().filter(|it| !near.contains(it)).cloned().collect_vec();
        let room = (most - near.len()).min(far.len());
        mutants.changes = near.into_iter().chain((0..room).map(|step| far[step * far.len() / room].clone())).collect();
        Self {
            origin,
            mutants,
            within_reach: Mutants::of(index, &reached, usize::MAX).changes.into_iter().collect(),
            entries,
        }
    }
}

/// Each change goes into the first round in which no test that it is meant for meets another, and the reverse.
fn rounds<'s>(subjects: &'s [Subject<'_>]) -> Vec<Vec<&'s Mutation>> {
    let disturbs = |change: &Mutation, other: &Mutation| {
        subjects.iter().any(|it| it.mutants.changes.contains(other) && it.within_reach.contains(change))
    };
    let mut rounds: Vec<(&str, Vec<&Mutation>)> = Vec::new();
    let all =
        subjects.iter().flat_map(|it| it.mutants.changes.iter().map(|change| (it.origin.index.name.as_str(), change)));
    for (part, change) in all.unique() {
        let fits = |(own, round): &&mut (&str, Vec<&Mutation>)| {
            *own == part && round.iter().all(|it| !disturbs(change, it) && !disturbs(it, change))
        };
        match rounds.iter_mut().find(fits) {
            Some((_, round)) => round.push(change),
            None => rounds.push((part, vec![change])),
        }
    }
    rounds.into_iter().map(|(_, round)| round).collect()
}
