//! Cuts the archive down to short tests that each have a reason.

use std::collections::BTreeSet;

use itertools::Itertools;
use proviso_languages::LanguageError;
use proviso_languages::arena::{Ending, GoalId};
use proviso_plans::script::{Form, Route, Term};

use crate::genome::{Genome, Line, flaws, slice, without};
use crate::literals::{amount, is_year, with_amount};
use crate::paths::Path;
use crate::values::key_of;
use crate::{Scripts, Search, Tried};

const MAX_ROUNDS: usize = 4;
const MAX_SIMPLIFICATIONS: usize = 32;

/// Of the line at a place.
enum Edit {
    Drop(usize),
    /// An item, a named argument or a field that no type declares.
    Cut(usize, Route),
    Put(usize, Route, Term),
}

impl Scripts<'_> {
    /// One for each goal that no other test covers as well. The deepest come first, as they cover the way to them.
    /// Then come those for paths.
    pub(crate) fn minimised(&mut self, search: &Search<Genome>) -> Result<Vec<(Path, Tried<Genome>)>, LanguageError> {
        let archive = (0..self.arena.target().goals.len()).rev().filter_map(|goal| Some((goal, search.best(goal)?)));
        let (mut tests, mut done) = (Vec::new(), BTreeSet::new());
        for (goal, best) in archive.sorted_by_key(|(_, it)| flaws(&it.candidate) > 0) {
            if !done.contains(&goal)
                && let Some(test) = self.smallest(&[goal], &best.candidate)?
            {
                done.extend(test.trace.hits.iter().copied());
                tests.push((vec![goal], test));
            }
        }
        let passing = tests.iter().filter(|(_, it)| flaws(&it.candidate) == 0).map(|(_, it)| &it.trace.hits[..]);
        for (path, lines) in self.paths.beyond(&self.arena.target().goals, passing) {
            tests.extend(self.smallest(&path, &lines)?.map(|it| (path, it)));
        }
        tests.sort_by_key(|(path, _)| path.last().copied());
        Ok(tests)
    }

    fn smallest(&mut self, path: &[GoalId], lines: &[Line]) -> Result<Option<Tried<Genome>>, LanguageError> {
        let lines = without(lines, |at| lines[at].ending == Ending::Skipped);
        let ends = lines.iter().positions(Line::is_inside).map(|at| &lines[..=at]);
        let cuts = ends.flat_map(|it| [slice(it, false), slice(it, true), it.to_vec()]).chain([lines.clone()]);
        let Some(mut best) = self.cheapest(path, cuts.collect(), usize::MAX)? else { return Ok(None) };
        let declared: BTreeSet<_> = self.arena.target().records.values().flatten().map(|it| it.name.clone()).collect();
        for _ in 0..MAX_ROUNDS {
            let before = best.cost;
            best = self.edited(path, (0..best.candidate.len()).map(Edit::Drop).collect(), best)?;
            best = self.edited(path, simplifications(&best.candidate, &declared), best)?;
            if best.cost == before {
                break;
            }
        }
        Ok(Some(best))
    }

    /// Edits that do no harm alone mostly do none together, which saves trying them one after another.
    fn edited(
        &mut self,
        path: &[GoalId],
        edits: Vec<Edit>,
        best: Tried<Genome>,
    ) -> Result<Tried<Genome>, LanguageError> {
        let singly = self.run(edits.iter().map(|it| applied(&best.candidate, &[it])).collect())?;
        let harmless =
            edits.iter().zip(&singly).filter(|(_, it)| path.iter().all(|goal| it.hits(*goal)) && it.cost < best.cost);
        let harmless = harmless.map(|(edit, _)| edit).collect_vec();
        let together = (0..harmless.len()).map(|at| applied(&best.candidate, &harmless[at..])).collect();
        Ok(self.cheapest(path, together, best.cost)?.unwrap_or(best))
    }

    fn cheapest(
        &mut self,
        path: &[GoalId],
        all: Vec<Genome>,
        to_beat: usize,
    ) -> Result<Option<Tried<Genome>>, LanguageError> {
        let all = all.into_iter().unique_by(|it| crate::genome::script(it)).collect();
        let is_whole = |it: &Tried<Genome>| it.candidate.iter().all(|it| it.ending != Ending::Skipped);
        Ok(self
            .run(all)?
            .into_iter()
            .filter(|it| path.iter().all(|goal| it.hits(*goal)) && it.cost < to_beat && is_whole(it))
            .min_by_key(|it| it.cost))
    }
}

/// In the order of their places, so that applying them from the last moves none.
fn simplifications(lines: &[Line], declared: &BTreeSet<String>) -> Vec<Edit> {
    let places =
        lines.iter().enumerate().flat_map(|(at, line)| line.step.term.routes().into_iter().map(move |it| (at, it)));
    let edits = places.filter_map(|(at, (route, term))| {
        let holder = lines[at].step.term.at(route.split_last()?.1);
        let is_spare = match holder.form {
            Form::List(..) => true,
            Form::Record(_) => key_of(term).is_none_or(|key| !declared.contains(key)),
            _ => holder.is_call() && matches!(term.form, Form::Named(_)),
        };
        let rounder = amount(term).map(|own| {
            let size = 10f64.powf(own.abs().max(1.0).log10().floor() - 1.0).max(1.0);
            with_amount(term, if own <= 0.0 { own.abs().max(2.0) } else { (own / size).round() * size })
        });
        let put = rounder
            .filter(|it| amount(it) != amount(term) && !is_year(term))
            .map(|it| Edit::Put(at, route.clone(), it));
        Some(is_spare.then_some(Edit::Cut(at, route)).into_iter().chain(put))
    });
    edits.flatten().take(MAX_SIMPLIFICATIONS).collect()
}

fn applied(lines: &[Line], edits: &[&Edit]) -> Genome {
    let mut lines = lines.to_vec();
    for edit in edits.iter().rev() {
        match edit {
            Edit::Drop(gone) => lines = without(&lines, |at| at == *gone),
            Edit::Cut(at, route) => {
                drop(lines[*at].step.term.at_mut(&route[..route.len() - 1]).parts.remove(route[route.len() - 1]))
            }
            Edit::Put(at, route, term) => *lines[*at].step.term.at_mut(route) = term.clone(),
        }
    }
    lines
}
