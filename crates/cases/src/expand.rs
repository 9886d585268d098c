//! Expands one rule into cases, and finds out which of its paths they take.

use itertools::Itertools;
use proviso_domain::{Combine, Rule};
use proviso_rules::{Case, Clause, Combining, Given, Grains, Row, Space, Table};

use crate::Options;
use crate::paths::{MAX_PATHS, Path, paths};

pub struct Expansion<'a> {
    pub rule: &'a Rule,
    pub table: &'a Table,
    pub space: Space<'a>,
    /// By row. The first of a row is its ordinary example.
    pub cases: Vec<(&'a Row, Case)>,
    pub walks: Vec<Walk<'a>>,
    pub notes: Vec<String>,
}

/// A path, and what became of it.
pub struct Walk<'a> {
    pub row: &'a Row,
    pub name: String,
    pub fate: Fate,
}

pub enum Fate {
    /// By these of the rule's cases.
    Taken(Vec<usize>),
    Missed(String),
    /// No input takes it, though others take its row.
    Impossible,
}

impl Options<'_> {
    fn space<'a>(&'a self, table: &'a Table) -> Space<'a> {
        let combining = if self.combine == Combine::Full { Combining::Full } else { Combining::Pairwise };
        let space = table.space(&Grains::new()).combining(combining);
        match self.solver {
            Some(solver) => space.solved_by(solver),
            None => space,
        }
    }
}

/// `room` is how many more cases may be made. It becomes `None` at the first row that does not fit.
pub fn expand<'a>(
    rule: &'a Rule,
    table: &'a Table,
    rows: &[&'a Row],
    options: &'a Options<'a>,
    room: &mut Option<usize>,
) -> Expansion<'a> {
    let (cases, walks, notes) = Default::default();
    let mut expansion = Expansion { rule, table, space: options.space(table), cases, walks, notes };
    for row in rows {
        let paths = paths(table, row);
        if paths.is_reduced {
            expansion.notes.push(format!(
                "Row {} has more than {MAX_PATHS} paths, so coverage counts each of its alternatives by itself.",
                row.label
            ));
        }
        let fates = room.and_then(|left| expansion.add_row(row, &paths.all, options, left));
        *room = fates.as_ref().map(|(_, left)| *left);
        let past_limit = || Fate::Missed(format!("It is past the limit of {} cases.", options.limit));
        let fates = fates.map_or_else(|| paths.all.iter().map(|_| past_limit()).collect(), |(fates, _)| fates);
        for (path, fate) in paths.all.iter().zip(fates) {
            // A move that its arrows always take is no refused move.
            if row.clause.when.is_some() || !matches!(fate, Fate::Impossible) {
                let name = table.show_clause(&Clause { when: path.condition(), ..row.clause.clone() });
                expansion.walks.push(Walk { row, name, fate });
            }
        }
    }
    expansion
}

impl<'a> Expansion<'a> {
    /// The fate of each path and the room that is left, unless the row does not fit.
    fn add_row(
        &mut self,
        row: &'a Row,
        paths: &[Path],
        options: &Options<'_>,
        room: usize,
    ) -> Option<(Vec<Fate>, usize)> {
        let mut cases = self.space.cases(row);
        let mut notes = self.space.notes(row);
        if cases.is_empty() && notes.is_empty() {
            notes.push(format!("Row {} has no case: none was found.", row.label));
        }
        let mut misses = Vec::new();
        for path in paths {
            if cases.is_empty() && self.agreeing(row, path).is_empty() {
                self.cases.extend(self.shadowing(row, path, options));
            }
            let is_taken = cases.iter().any(|case| path.holds(&case.inputs)) || !self.agreeing(row, path).is_empty();
            misses.push(match is_taken {
                true => None,
                false if cases.is_empty() => Some(Fate::Missed(notes.join(" "))),
                false => self.seek(row, path, options, &cases).map(|case| cases.push(case)).err(),
            });
        }
        let left = room.checked_sub(cases.len())?;

        self.notes.extend(notes);
        let start = self.cases.len();
        let fates = paths.iter().zip(misses).map(|(path, miss)| {
            let own = cases.iter().positions(|case| path.holds(&case.inputs)).map(|at| start + at).collect_vec();
            match miss {
                _ if !own.is_empty() => Fate::Taken(own),
                Some(miss) => miss,
                None => Fate::Taken(self.agreeing(row, path)),
            }
        });
        let fates = fates.collect();
        self.cases.extend(cases.into_iter().map(|case| (row, case)));
        Some((fates, left))
    }

    /// Of two rows that hold and agree, the first gets the case. It tests the second just as well.
    fn agreeing(&self, row: &Row, path: &Path) -> Vec<usize> {
        if row.clause.when.is_none() || row.clause.is_relation() {
            return Vec::new();
        }
        let agrees =
            |case: &Case| path.holds(&case.inputs) && row.clause.expects(&case.inputs).as_ref() == Some(&case.expected);
        self.cases.iter().positions(|(_, case)| agrees(case)).collect()
    }

    /// A case on this path of an earlier row that says the same, and so decides wherever this one would.
    fn shadowing(&self, row: &Row, path: &Path, options: &Options<'_>) -> Option<(&'a Row, Case)> {
        let mut narrowed = self.table.clone();
        narrowed.givens.push(Given { condition: path.condition()?, cites: Vec::new() });
        let (space, earlier) =
            (options.space(&narrowed), self.table.rows.iter().take_while(|other| other.label != row.label));
        earlier
            .filter(|other| other.clause.then == row.clause.then)
            .find_map(|other| Some((other, space.example(other)?)))
    }

    /// A case for a path that none of the row's `cases` takes.
    fn seek(&self, row: &Row, path: &Path, options: &Options<'_>, cases: &[Case]) -> Result<Case, Fate> {
        let mut narrowed = self.table.clone();
        narrowed.givens.extend(path.condition().map(|condition| Given { condition, cites: Vec::new() }));
        let space = options.space(&narrowed);
        if let Some(case) = space.example(row) {
            let is_left_out =
                options.combine == Combine::Pairwise && path.is_met_pairwise(cases.iter().map(|it| &it.inputs));
            let why = "Pairwise leaves this combination out; the full product has it.";
            return if is_left_out { Err(Fate::Missed(why.into())) } else { Ok(case) };
        }
        if !space.is_impossible(row) {
            return Err(Fate::Missed(format!("On this path: {}", space.notes(row).join(" "))));
        }
        if row.clause.when.is_none() {
            return Err(Fate::Impossible);
        }
        // It may be impossible only because another row disputes it.
        let mut undisputed = narrowed.clone();
        undisputed.rows.retain(|other| other.label == row.label || self.table.beats(other, &row.label));
        Err(match options.space(&undisputed).is_impossible(row) {
            true => Fate::Impossible,
            false => Fate::Missed("Wherever it holds, another row holds too and is not overridden.".into()),
        })
    }
}
