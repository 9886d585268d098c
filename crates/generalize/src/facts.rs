//! Chooses what a test asserts, out of all that its scout saw: a few facts that are steady and that say something.

use std::collections::HashSet;
use std::fs;
use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::TestFile;
use proviso_languages::{Body, LanguageError, TestSource, draws_lots, with_clocks_moved};
use proviso_plans::expectation::{Expectation, Fact};
use proviso_plans::script::words_of;

use crate::origin::DEPTH;
use crate::{Explored, Instance, Lab, Origin};

const MAX_FACTS: usize = 8;
/// A coin that is tossed in every run gives the same in all of these one time in 256.
const RUNS_AGAINST_CHANCE: usize = 8;

impl Explored<'_> {
    /// What the initial test looks at comes first, then what this instance changes, then what any other does.
    pub fn primary(&self, instance: &Instance) -> Expectation {
        let spelling = self.origin.source.spelling();
        let assertions =
            self.origin.test().script.iter().filter(|it| it.is_assertion()).map(|it| spelling.step(it)).join(" ");
        let looked_at: HashSet<_> = words_of(&assertions).collect();
        let initial = &self.instances[0].observed;
        let rank = |fact: &Fact| {
            let is_looked_at =
                words_of(&fact.subject).rfind(|it| it.parse::<u8>().is_err()).is_some_and(|it| looked_at.contains(it));
            let varies = || {
                self.instances
                    .iter()
                    .any(|it| it.observed.literal_of(&fact.subject).is_some_and(|it| it != fact.literal))
            };
            match () {
                () if is_looked_at || self.template.watched.contains(&fact.subject) => 0,
                () if !initial.facts.contains(fact) => 1,
                () if varies() => 2,
                () => 3,
            }
        };
        let ranked = instance
            .observed
            .facts
            .iter()
            .enumerate()
            .map(|(at, fact)| (rank(fact), at, fact))
            .sorted_by_key(|it| (it.0, it.1));
        let chosen = ranked.enumerate().filter(|(place, (rank, ..))| *place < if *rank < 3 { MAX_FACTS } else { 2 });
        let facts = chosen.map(|(_, it)| it).sorted_by_key(|(_, at, _)| *at).map(|(.., fact)| fact.clone()).collect();
        Expectation { refusal: instance.observed.refusal.clone(), facts }
    }
}

impl Lab<'_> {
    /// Runs the instances again with the clocks moved, and takes out of each what was not the same. One that then ends
    /// in another way is left with nothing to assert.
    pub(crate) fn steady(&mut self, all: &mut [(&Origin<'_>, &mut Instance)]) -> Result<(), LanguageError> {
        let origins = all.iter().map(|(origin, _)| *origin).unique_by(|it| it.id()).collect_vec();
        let mut restore = Vec::new();
        for origin in origins.iter().unique_by(|it| &it.index.name) {
            let read = |path: &String| {
                Some(TestFile { path: path.clone(), text: fs::read_to_string(origin.index.path_of(path)).ok()? })
            };
            let moved = |file: TestFile| {
                Some((TestFile { text: with_clocks_moved(&file.path, &file.text)?, ..file.clone() }, file))
            };
            let (moved, sources): (Vec<_>, Vec<_>) =
                origin.index.files.iter().filter_map(read).filter_map(moved).unzip();
            if !moved.is_empty() {
                self.bench.rewrite(&origin.function.id, &moved)?;
                restore.push((&origin.function.id, sources));
            }
        }
        // The tests and their helpers read clocks too.
        let later = |origin: &Origin<'_>, text: &mut String| {
            _ = with_clocks_moved(&origin.source.path, text).map(|moved| *text = moved)
        };
        let moved = origins.iter().map(|origin| {
            let mut text = origin.source.text().to_owned();
            later(origin, &mut text);
            let source = TestSource::read(&origin.source.path, &text).map_or(origin.source.clone(), Rc::new);
            (origin.id(), Origin { source, steps: Vec::new(), watched: Vec::new(), calls: Vec::new(), ..**origin })
        });
        let moved: std::collections::HashMap<_, _> = moved.collect();
        let entries = all.iter().map(|(origin, instance)| {
            let mut filled = instance.filled.clone();
            filled
                .before
                .iter_mut()
                .chain([&mut filled.call])
                .chain(&mut filled.after)
                .for_each(|text| later(origin, text));
            self.entry(&moved[&origin.id()], Body::Scout(filled))
        });
        let entries = entries.collect_vec();
        let by_chance = |origin: &Origin<'_>| {
            let reached = origin.calls.iter().flat_map(|it| origin.index.reach(it, 2 * DEPTH));
            draws_lots(origin.source.text()) || { reached }.any(|it| draws_lots(&it.listing.source))
        };
        let chancy: HashSet<_> = origins.iter().filter(|it| by_chance(it)).map(|it| it.id()).collect();
        for run in 0..RUNS_AGAINST_CHANCE {
            let places = all.iter().positions(|(origin, _)| run == 0 || chancy.contains(&origin.id())).collect_vec();
            let ran = self.run(&places.iter().map(|at| entries[*at].clone()).collect_vec())?;
            places
                .into_iter()
                .for_each(|at| keep_common(&mut all[at].1.observed, ran.scouted.get(&entries[at].sketch.name)));
        }
        restore.into_iter().try_for_each(|(function, sources)| self.bench.rewrite(function, &sources).map(drop))
    }
}

fn keep_common(seen: &mut Expectation, again: Option<&Expectation>) {
    let kind = |it: &Expectation| it.refusal.as_ref().map(|it| it.kind.clone());
    match again.filter(|again| kind(again) == kind(seen)) {
        Some(again) => {
            seen.facts.retain(|fact| again.facts.contains(fact));
            seen.refusal
                .iter_mut()
                .filter(|it| Some(&**it) != again.refusal.as_ref())
                .for_each(|it| it.message.clear());
        }
        None => *seen = Expectation::default(),
    }
}
