//! State machines, from diagrams, tables of moves and sentences.

mod guards;
mod prose;
mod tables;
mod text;

use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::{Diagram, Guard, Move, Place, Review, Term};
use proviso_words::{capitalised, is_chinese};

use crate::outline::{Purpose, Statement, UNTITLED, pattern};

pattern!(
    PARTIAL,
    r"(?i)\b(simplified|not exhaustive|non-exhaustive|(is|are) (partial|incomplete|not shown|omitted)|happy path|"
    r"(main|typical|common|usual|example) (flow|path|moves|transitions)|among others)\b|示意|简化|主要流程|未列出全部"
);
pattern!(
    NO_OTHERS,
    r"(?i)\bno other (\w+ )?(moves?|transitions?|changes?)\b|"
    r"\b(any|all|every) other (\w+ )?(moves?|transitions?|changes?)\b.*\b(reject|refus|invalid|illegal|forbid|not |error)|"
    r"其[他它余].{0,6}(流转|转换|变更|迁移).{0,6}(不|拒绝|禁止|无效)|(不允许|禁止|不得).{0,4}其[他它].{0,6}(流转|转换|变更|迁移)"
);
pattern!(ABOUT_STATES, r"(?i)\b(life ?cycle|states?|status(es)?|workflow)\b|状态|生命周期|流转");

/// A state machine as the documents give it. Each part has the place of the statement that says so.
#[derive(Default)]
pub struct Lifecycle {
    name: String,
    /// The initial one first.
    states: Vec<String>,
    steps: Vec<Step>,
    /// The arrow to the initial state.
    start: Option<Place>,
    ends: Vec<(String, Place)>,
    /// What says or implies that a move with no arrow is rejected.
    closed_by: Option<Place>,
}

#[derive(Clone)]
struct Step {
    from: Vec<String>,
    /// None for a move that is refused.
    to: Option<String>,
    event: String,
    guards: Vec<Guard>,
    /// The event is refused in every state that has no arrow for it.
    only: bool,
    places: Vec<Place>,
}

pub fn find(statements: &[Statement<'_>], arrows: &[Statement<'_>]) -> Vec<Lifecycle> {
    let is_current = |run: &&[Statement<'_>]| run[0].section.purpose != Purpose::History;
    let sections = statements.chunk_by(|a, b| Rc::ptr_eq(&a.section, &b.section)).filter(is_current).collect_vec();
    let mut machines = Vec::new();
    for lines in arrows.chunk_by(|a, b| a.block == b.block && std::ptr::eq(a.document, b.document)).filter(is_current) {
        let around = sections.iter().find(|section| Rc::ptr_eq(&section[0].section, &lines[0].section));
        machines.extend(lines[0].diagram.map(|diagram| drawn(diagram, lines).within(around.unwrap_or(&&[][..]))));
    }
    let sections = sections.iter().filter(|section| section[0].section.purpose == Purpose::Behaviour);
    for section in sections.clone() {
        let tables = section.chunk_by(|a, b| a.block == b.block).filter_map(tables::read);
        machines.extend(tables.map(|machine| machine.within(section)));
    }
    for section in sections {
        let told = prose::read(section, &mut machines);
        machines.extend(told.map(|machine| machine.within(section)));
    }
    machines
}

fn drawn(diagram: &Diagram, lines: &[Statement<'_>]) -> Lifecycle {
    let place = |at: usize| lines.iter().find(|line| line.passage().id == diagram.lines[at].id).map(Statement::place);
    let state = |name: &String| {
        let namesakes = diagram.states.iter().filter(|other| spoken(other) == spoken(name));
        if namesakes.count() == 1 { spoken(name) } else { name.clone() }
    };
    let steps = diagram.arrows.iter().map(|arrow| Step {
        guards: arrow.guards.clone(),
        ..Step::new(
            arrow.from.iter().map(state).collect(),
            state(&arrow.to),
            &arrow.event,
            arrow.lines.iter().filter_map(|at| place(*at)).collect(),
        )
    });
    // A diagram may mark a state as an end and still let it be left.
    let ends = diagram.ends.iter().filter(|(end, _)| diagram.arrows.iter().all(|arrow| !arrow.from.contains(end)));
    let start = diagram.start.and_then(place);
    Lifecycle {
        name: named(&diagram.title, &lines[0]),
        states: diagram.states.iter().map(state).collect(),
        steps: steps.collect(),
        ends: ends.filter_map(|(name, at)| Some((state(name), place(*at)?))).collect(),
        closed_by: start.clone().filter(|_| !PARTIAL.is_match(&diagram.title)),
        start,
    }
}

/// `PendingReview` and `pending_review` are "pending review".
fn spoken(name: &str) -> String {
    let words = name.split_whitespace().map(|word| {
        match word.contains(|c: char| c.is_numeric() || is_chinese(&c.to_string())) {
            true => word.to_lowercase().replace('_', " "),
            false => proviso_words::words(word).join(" "),
        }
    });
    Some(words.filter(|word| !word.is_empty()).join(" "))
        .filter(|spoken| !spoken.is_empty())
        .unwrap_or_else(|| name.into())
}

/// After its own title, or else its section or its file.
fn named(title: &str, statement: &Statement<'_>) -> String {
    let file =
        || spoken(&std::path::Path::new(&statement.document.name).file_stem().unwrap_or_default().to_string_lossy());
    let section = Some(statement.section.title()).filter(|title| title != UNTITLED);
    let name = capitalised(&if title.is_empty() { section.unwrap_or_else(file) } else { title.into() });
    match is_chinese(&name) {
        _ if ABOUT_STATES.is_match(&name) => name,
        true => name + "状态",
        false => name + " states",
    }
}

impl Step {
    /// A move that names no event is called after its end.
    fn new(from: Vec<String>, to: String, event: &str, places: Vec<Place>) -> Self {
        let event = match is_chinese(&to) {
            _ if !event.is_empty() => spoken(event),
            true => format!("转为{to}"),
            false => format!("move to {to}"),
        };
        Self { from, to: Some(to), event, guards: Vec::new(), only: false, places }
    }
}

impl Lifecycle {
    /// With no mark, the initial state is the first that no move leads to.
    fn of(name: String, steps: Vec<Step>) -> Self {
        let mut states = steps.iter().flat_map(|step| step.from.iter().chain(&step.to)).unique().cloned().collect_vec();
        let leaves = |state: &String| steps.iter().any(|step| step.to.is_some() && step.from.contains(state));
        let initial =
            states.iter().position(|state| leaves(state) && steps.iter().all(|step| step.to.as_ref() != Some(state)));
        states[..initial.map_or(0, |at| at + 1)].rotate_right(usize::from(initial.is_some()));
        Self { name, states, steps, ..Self::default() }
    }

    /// The sentences beside it may say that it is complete, or that it is not.
    fn within(mut self, section: &[Statement<'_>]) -> Self {
        let sentences = || section.iter().filter(|statement| statement.header.is_none());
        if let Some(closing) = sentences().find(|sentence| NO_OTHERS.is_match(&sentence.text())) {
            self.closed_by = Some(closing.place());
        } else if PARTIAL.is_match(&self.name) || sentences().any(|sentence| PARTIAL.is_match(&sentence.text())) {
            self.closed_by = None;
        }
        self
    }

    /// Of every statement that it rests on.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let steps = self.steps.iter().flat_map(|step| &step.places);
        steps.chain(&self.start).chain(self.ends.iter().map(|(_, place)| place)).chain(&self.closed_by)
    }

    pub fn term(&self) -> Term {
        let moves = self.steps.iter().flat_map(|step| {
            let ends = step.from.iter().cartesian_product(&step.to);
            ends.map(|(from, to)| Move { from: from.clone(), to: to.clone(), event: step.event.clone() })
        });
        Term {
            states: self.states.clone(),
            events: self.steps.iter().map(|step| step.event.clone()).collect(),
            moves: moves.collect(),
            place: self.places().next().cloned(),
            review: Review::proposed_by_engine(),
            ..Term::named(&self.name)
        }
    }
}
