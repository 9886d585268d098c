//! A script with how each step ended, and the cuts that keep linked calls together.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_languages::arena::{Ending, Target};
use proviso_plans::script::{Form, Script, Step, Term};

use crate::literals::{amount, is_date, oddity};
use crate::lore::{callable, way_of};

const MAX_FIGURES: usize = 4;

pub type Genome = Vec<Line>;

#[derive(Clone, Debug)]
pub struct Line {
    pub step: Step,
    /// Until it is run, what is hoped for.
    pub ending: Ending,
}

impl Line {
    pub fn new(step: Step, shape: &str) -> Self {
        Self { step, ending: Ending::Gave(shape.into(), false) }
    }

    /// Its variable and the shape of that.
    pub fn variable(&self) -> Option<(&str, &str)> {
        let Ending::Gave(shape, _) = &self.ending else { return None };
        Some((self.step.names.first().filter(|_| !self.step.is_statement)?, shape))
    }

    /// Whether it ran any of the file.
    pub fn is_inside(&self) -> bool {
        matches!(self.ending, Ending::Gave(_, true) | Ending::Threw { is_inside: true, .. })
    }

    pub fn has_thrown(&self) -> bool {
        matches!(self.ending, Ending::Threw { .. })
    }

    pub fn needs(&self, other: &Self) -> bool {
        self.step.term.names().any(|name| other.step.names.iter().any(|it| it == name))
    }

    /// The variable whose method it calls, or whose member it reads or sets.
    pub fn receiver(&self) -> Option<&str> {
        let term = &self.step.term;
        let member = if term.form == Form::Call || self.step.is_statement { term.parts.first()? } else { term };
        member.root().filter(|_| matches!(member.form, Form::Member(_)))
    }
}

pub fn script(lines: &[Line]) -> Script {
    lines.iter().map(|it| it.step.clone()).collect()
}

pub fn shape_of<'l>(lines: &'l [Line], variable: &str) -> Option<&'l str> {
    lines.iter().filter_map(Line::variable).find(|(name, _)| *name == variable).map(|(_, shape)| shape)
}

/// The places of the last line and of all that it needs. With `history`, also of the calls on those objects.
pub fn linked(lines: &[Line], history: bool) -> Vec<usize> {
    let mut places = Vec::from_iter(lines.len().checked_sub(1));
    for (at, line) in lines.iter().enumerate().rev().skip(1) {
        let is_used = |name: &str| places.iter().any(|it| lines[*it].step.term.names().any(|own| own == name));
        if line.step.names.iter().any(|it| is_used(it)) || history && line.receiver().is_some_and(is_used) {
            places.push(at);
        }
    }
    places.reverse();
    places
}

pub fn slice(lines: &[Line], history: bool) -> Genome {
    linked(lines, history).into_iter().map(|at| lines[at].clone()).collect()
}

/// Without these lines, and without those that need them.
pub fn without(lines: &[Line], is_gone: impl Fn(usize) -> bool) -> Genome {
    let (mut kept, mut gone) = (Vec::new(), Vec::<&Line>::new());
    for (at, line) in lines.iter().enumerate() {
        if is_gone(at) || gone.iter().any(|it| line.needs(it)) { gone.push(line) } else { kept.push(line.clone()) }
    }
    kept
}

/// A statement keeps its names, which may stand in its verbatim text.
pub fn renamed(mut lines: Genome, mut name: impl FnMut(&Line) -> String) -> Genome {
    let mut names = HashMap::new();
    for line in &mut lines {
        line.step.term.substitute(&names);
        if !line.step.is_statement && !line.step.names.is_empty() {
            let new = name(line);
            names.insert(std::mem::replace(&mut line.step.names[0], new.clone()), Term::name(new));
        }
    }
    lines
}

/// How bad it is as a test, apart from its length: a crash is worse than a refusal.
pub fn flaws(lines: &[Line]) -> usize {
    let flaw = |line: &Line| match line.ending {
        Ending::Gave(..) => 0,
        Ending::Threw { is_meant: true, .. } | Ending::Skipped => 1,
        Ending::Threw { .. } => 4,
    };
    lines.iter().map(flaw).sum()
}

pub fn cost(lines: &[Line], target: &Target) -> usize {
    let left_out = lines.iter().map(|it| &it.step.term).filter(|it| it.is_call()).filter_map(|call| {
        let required = callable(target, &way_of(lines, call)?)?.slots.iter().filter(|it| !it.is_optional);
        required.count().checked_sub(call.parts.len() - 1)
    });
    let size = lines.iter().flat_map(|it| it.step.term.all()).map(|it| 1 + oddity(it));
    let reaching_in = lines.iter().filter(|it| it.step.is_statement).count();
    // Figures that differ from each other show a wrong sum or a mixed-up field, where defaults would not.
    // A list's items earn nothing, or a list would be preferred where a number is meant.
    let holders = lines.iter().flat_map(|it| it.step.term.all()).filter(|it| !matches!(it.form, Form::List(..)));
    let figures = holders.flat_map(|it| &it.parts).filter(|it| amount(it).is_some_and(|it| it > 9.0) || is_date(it));
    let blandness = MAX_FIGURES - figures.unique().take(MAX_FIGURES).count();
    100 * flaws(lines)
        + 5 * blandness
        + 30 * reaching_in
        + 10 * left_out.sum::<usize>()
        + 4 * lines.len()
        + size.sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `a = make(); b = make(); c = a.put(b); d = other(); e = a.get()`
    fn lines() -> Genome {
        let made = |name: &str| Term::name(name).call([]);
        let on_a = |method: &str, given: Option<Term>| Term::name("a").member(method).call(given);
        let terms = [made("make"), made("make"), on_a("put", Some(Term::name("b"))), made("other"), on_a("get", None)];
        terms.into_iter().zip('a'..).map(|(term, name)| Line::new(Step::value(Some(name.into()), term), "")).collect()
    }

    fn names(lines: &[Line]) -> String {
        lines.iter().map(|it| it.step.names[0].as_str()).collect()
    }

    #[test]
    fn a_call_moves_with_what_it_needs_and_what_was_done_to_that() {
        assert_eq!(names(&slice(&lines(), false)), "ae");
        assert_eq!(names(&slice(&lines(), true)), "abce");
    }

    #[test]
    fn a_line_takes_its_users_with_it() {
        assert_eq!(names(&without(&lines(), |at| at == 1)), "ade");
        assert_eq!(names(&without(&lines(), |at| at == 0)), "bd");
    }
}
