//! Cuts the archive down to short tests that each have a reason.

use std::collections::BTreeSet;

use itertools::Itertools;
use proviso_languages::LanguageError;
use proviso_languages::arena::{Ending, GoalId};
use proviso_plans::script::{Form, Term};

use crate::genome::{Genome, Line, flaws, slice, without};
use crate::literals::{amount, with_amount};
use crate::{Scripts, Search, Tried};

const MAX_ROUNDS: usize = 10;
const MAX_SIMPLIFICATIONS: usize = 24;

impl Scripts<'_> {
    /// One for each goal that no other test covers as well. The deepest come first, as they cover the way to them.
    pub(crate) fn minimised(&mut self, search: &Search<Genome>) -> Result<Vec<(GoalId, Tried<Genome>)>, LanguageError> {
        let archive = (0..self.arena.target().goals.len()).rev().filter_map(|goal| Some((goal, search.best(goal)?)));
        let (mut tests, mut done) = (Vec::new(), BTreeSet::new());
        for (goal, best) in archive.sorted_by_key(|(_, it)| flaws(&it.candidate) > 0) {
            if !done.contains(&goal)
                && let Some(test) = self.smallest(goal, &best.candidate)?
            {
                done.extend(test.trace.hits.iter().copied());
                tests.push((goal, test));
            }
        }
        tests.sort_by_key(|(goal, _)| *goal);
        Ok(tests)
    }

    fn smallest(&mut self, goal: GoalId, lines: &[Line]) -> Result<Option<Tried<Genome>>, LanguageError> {
        let lines = without(lines, |at| lines[at].ending == Ending::Skipped);
        let ends = lines.iter().positions(Line::is_inside).map(|at| &lines[..=at]);
        let cuts = ends.flat_map(|it| [slice(it, false), slice(it, true), it.to_vec()]).chain([lines.clone()]);
        let Some(mut best) = self.cheapest(goal, cuts.collect(), usize::MAX)? else { return Ok(None) };
        for _ in 0..MAX_ROUNDS {
            let lines = &best.candidate;
            let singly = self.run((0..lines.len()).map(|at| without(lines, |it| it == at)).collect())?;
            let needless = singly.iter().positions(|it| it.hits(goal)).collect_vec();
            // Lines that are needless alone are mostly needless together.
            let together = (0..needless.len()).map(|at| without(lines, |it| needless[at..].contains(&it)));
            let all = if needless.is_empty() { simpler(lines, self) } else { together.collect() };
            match self.cheapest(goal, all, best.cost)? {
                Some(better) => best = better,
                None => break,
            }
        }
        Ok(Some(best))
    }

    fn cheapest(
        &mut self,
        goal: GoalId,
        all: Vec<Genome>,
        to_beat: usize,
    ) -> Result<Option<Tried<Genome>>, LanguageError> {
        let all = all.into_iter().unique_by(|it| crate::genome::script(it)).collect();
        let is_whole = |it: &Tried<Genome>| it.candidate.iter().all(|it| it.ending != Ending::Skipped);
        Ok(self
            .run(all)?
            .into_iter()
            .filter(|it| it.hits(goal) && it.cost < to_beat && is_whole(it))
            .min_by_key(|it| it.cost))
    }
}

/// Each with one item or undeclared field less, or with one rounder number.
fn simpler(lines: &[Line], scripts: &Scripts<'_>) -> Vec<Genome> {
    let declared: BTreeSet<_> = scripts.arena.target().records.values().flatten().map(|it| it.name.as_str()).collect();
    let plainer = |term: &Term| match (&term.form, amount(term)) {
        (Form::List(..) | Form::Record(_), _) => {
            let spare =
                term.parts.iter().positions(|it| crate::values::key_of(it).is_none_or(|key| !declared.contains(key)));
            spare.map(|at| term.form.clone().of([&term.parts[..at], &term.parts[at + 1..]].concat())).collect()
        }
        (_, Some(own)) => {
            let size = 10f64.powf(own.abs().max(1.0).log10().floor() - 1.0).max(1.0);
            vec![with_amount(term, if own <= 0.0 { own.abs().max(2.0) } else { (own / size).round() * size })]
        }
        _ => Vec::new(),
    };
    let places =
        lines.iter().enumerate().flat_map(|(at, line)| line.step.term.routes().into_iter().map(move |it| (at, it)));
    let changes = places.flat_map(|(at, (route, term))| {
        plainer(term).into_iter().filter(move |it| it != term).map(move |plain| {
            let mut lines = lines.to_vec();
            *lines[at].step.term.at_mut(&route) = plain;
            lines
        })
    });
    changes.take(MAX_SIMPLIFICATIONS).collect()
}
