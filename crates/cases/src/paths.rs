//! The paths through a row: one for each choice among its members and `or` branches.

use itertools::Itertools;
use proviso_rules::{EVENT, Expr, Inputs, Operator, Row, STATE, Table};

pub const MAX_PATHS: usize = 256;

/// Conditions that all hold. With none, it is the whole of an `otherwise`.
#[derive(Clone, Default)]
pub struct Path {
    terms: Vec<Term>,
}

#[derive(Clone)]
struct Term {
    condition: Expr,
    /// Another path of the row has something else in its place.
    is_choice: bool,
}

pub struct Paths {
    pub all: Vec<Path>,
    /// There were too many, so each alternative stands alone and is not combined with the others.
    pub is_reduced: bool,
}

impl Path {
    fn of(condition: Expr) -> Self {
        Self { terms: vec![Term { condition, is_choice: false }] }
    }

    pub fn condition(&self) -> Option<Expr> {
        Expr::all(self.terms.iter().map(|term| term.condition.clone()))
    }

    pub fn holds(&self, inputs: &Inputs) -> bool {
        self.terms.iter().all(|term| term.condition.holds(inputs))
    }

    /// Whether it takes three choices or more, and each two of them are met together by one of the cases.
    pub fn is_met_pairwise<'a>(&self, cases: impl Iterator<Item = &'a Inputs> + Clone) -> bool {
        let choices = self.terms.iter().filter(|term| term.is_choice).map(|term| &term.condition).collect_vec();
        let met = |(a, b): (&&Expr, &&Expr)| cases.clone().any(|inputs| a.holds(inputs) && b.holds(inputs));
        choices.len() > 2 && choices.iter().tuple_combinations().all(met)
    }
}

pub fn paths(table: &Table, row: &Row) -> Paths {
    let whole = |all| Paths { all, is_reduced: false };
    let Some(when) = &row.clause.when else {
        let is_other_moves = table.is_machine && !row.clause.is_relation();
        return whole(if is_other_moves { moves_without_an_arrow(table) } else { vec![Path::default()] });
    };
    if let Some(all) = alternatives(table, when, true) {
        return whole(all);
    }
    let conjuncts = when.conjuncts().into_iter().map(|conjunct| Path::of(conjunct.clone())).collect_vec();
    let varied = when.conjuncts().into_iter().enumerate().flat_map(|(at, conjunct)| {
        let own = alternatives(table, conjunct, true).filter(|own| own.len() > 1).unwrap_or_default();
        let (before, after) = (&conjuncts[..at], &conjuncts[at + 1..]);
        own.into_iter().map(move |alternative| joined(before.iter().chain([&alternative]).chain(after)))
    });
    let all = varied.collect_vec();
    Paths { all: if all.is_empty() { vec![Path::of(when.clone())] } else { all }, is_reduced: true }
}

/// A move whose arrow has a guard is among them, for when the guard fails.
fn moves_without_an_arrow(table: &Table) -> Vec<Path> {
    let transitions = table.machine().map(|machine| machine.transitions).unwrap_or_default();
    let always = transitions.iter().filter(|it| it.guard.is_none()).map(|it| (&*it.from, &*it.event)).counts();
    let [states, events] = [STATE, EVENT].map(|name| table.input(name).map_or(Vec::new(), |input| input.ty.choices()));
    let moves = states.into_iter().cartesian_product(events).filter(|own| !always.contains_key(own));
    let is = |input, member: &str| Path::of(Expr::is(input, vec![member.into()]));
    moves.map(|(state, event)| joined([&is(STATE, state), &is(EVENT, event)])).collect()
}

/// The ways for `condition` to come out as `wanted`, unless there are more than `MAX_PATHS`.
fn alternatives(table: &Table, condition: &Expr, wanted: bool) -> Option<Vec<Path>> {
    let as_it_stands = || vec![Path::of(if wanted { condition.clone() } else { opposite(condition) })];
    let all = match condition {
        Expr::Not(inner) => return alternatives(table, inner, !wanted),
        Expr::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
            let (left, right) = (alternatives(table, left, wanted)?, alternatives(table, right, wanted)?);
            if (*operator == Operator::And) == wanted {
                let pairs = left.iter().cartesian_product(&right).take(MAX_PATHS + 1);
                pairs.map(|(left, right)| joined([left, right])).collect()
            } else {
                chosen_among([left, right].concat())
            }
        }
        // Its name says more than its formula, unless the formula has alternatives.
        Expr::Derived(derived) => Some(alternatives(table, &derived.formula, wanted)?)
            .filter(|all| all.len() > 1)
            .unwrap_or_else(as_it_stands),
        Expr::Is(subject, members) => {
            let every = match &**subject {
                Expr::Name(name) => table.input(name).map_or(Vec::new(), |input| input.ty.choices()),
                Expr::Derived(derived) => derived.ty.choices(),
                _ => Vec::new(),
            };
            let members = members.iter().map(String::as_str).collect_vec();
            let fitting = if wanted { members } else { every.into_iter().filter(|it| !members.contains(it)).collect() };
            let each = fitting.into_iter().map(|member| Path::of(Expr::Is(subject.clone(), vec![member.into()])));
            Some(chosen_among(each.collect())).filter(|all| !all.is_empty()).unwrap_or_else(as_it_stands)
        }
        _ => as_it_stands(),
    };
    (all.len() <= MAX_PATHS).then_some(all)
}

fn chosen_among(mut paths: Vec<Path>) -> Vec<Path> {
    let is_choice = paths.len() > 1;
    paths.iter_mut().flat_map(|path| &mut path.terms).for_each(|term| term.is_choice |= is_choice);
    paths
}

fn joined<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Path {
    Path { terms: paths.into_iter().flat_map(|path| path.terms.iter().cloned()).collect() }
}

fn opposite(condition: &Expr) -> Expr {
    match condition {
        Expr::Binary(operator, left, right) if let Some(opposite) = operator.opposite() => {
            Expr::Binary(opposite, left.clone(), right.clone())
        }
        _ => condition.clone().negated(),
    }
}
