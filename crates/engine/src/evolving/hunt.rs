//! A bound rule's violation as one more objective. The candidates are the rule's inputs, histories included, so the rule
//! says what each should give, and the code's branches lead the search to where the rule's own cases never went.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;
use proviso_bind::{Call, meets};
use proviso_domain::{Decimal, Knowledge, Observation};
use proviso_languages::LanguageError;
use proviso_languages::arena::{Arena, Goal, GoalId, Outcome, Trace};
use proviso_plans::script::Script;
use proviso_rules::{Inputs, Ruling, Value};
use proviso_search::{Problem, Search, Tried};

use crate::plan::{Departure, Expanded};

/// For each binding: in all, and with nothing new.
const MAX_EVALUATIONS: usize = 3_000;
const PATIENCE: usize = 500;
const MAX_SEEDS: usize = 200;

#[derive(Default)]
pub struct Hunted {
    pub departures: Vec<Departure>,
    /// The goals that some case took, and those that one took on which the code does as documented.
    entered: BTreeSet<GoalId>,
    explained: BTreeSet<GoalId>,
}

struct Hunt<'h> {
    driver: usize,
    bound: &'h Expanded<'h>,
    arena: &'h mut dyn Arena,
    hunted: &'h mut Hunted,
    documented: Vec<Inputs>,
    /// For each row, the goal of breaking it.
    violations: BTreeMap<&'h str, GoalId>,
}

/// An example of each scenario that a person has approved.
pub fn approved(
    driver: usize,
    Expanded { bound, translator, space }: &Expanded<'_>,
    knowledge: &Knowledge,
    arena: &mut dyn Arena,
) -> Result<Vec<Script>, LanguageError> {
    let own = knowledge.scenarios.iter().filter(|it| it.binding == bound.binding.id);
    let rows = own
        .filter(|it| it.review.is_curated() && !it.review.is_rejected())
        .filter_map(|it| translator.table.row(&it.row));
    let calls = rows.filter_map(|row| translator.call(&space.example(row)?).ok());
    calls.filter_map(|call| arena.seed_of(driver, &call.arguments).transpose()).collect()
}

impl Hunted {
    pub fn hunt(
        &mut self,
        driver: usize,
        bound: &Expanded<'_>,
        arena: &mut dyn Arena,
        seed: u32,
    ) -> Result<(), LanguageError> {
        let (table, mut goals) = (bound.translator.table, arena.target().goals.clone());
        let violations: BTreeMap<_, _> = table.rows.iter().map(|row| row.label.as_str()).zip(goals.len()..).collect();
        goals.extend(table.rows.iter().map(|row| Goal {
            line: 0,
            function: (None, String::new()),
            condition: row.label.clone(),
            outcome: Outcome::False,
            parents: Vec::new(),
            is_branch: false,
        }));
        let cases = table.rows.iter().flat_map(|row| bound.space.cases(row).into_iter().take(MAX_SEEDS));
        let documented = cases.map(|it| it.inputs).collect_vec();
        if documented.is_empty() {
            return Ok(());
        }
        let hunt = &mut Hunt {
            driver,
            bound,
            arena,
            hunted: self,
            documented: documented.clone(),
            violations: violations.clone(),
        };
        let mut search = Search::seeded(hunt, goals, documented, seed)?;
        // What the rule's own cases break is a finding already.
        let unbroken = violations.into_iter().filter(|(_, goal)| search.best(*goal).is_none()).collect_vec();
        while search.evaluations() < MAX_EVALUATIONS && search.idle() < PATIENCE {
            search.advance(hunt)?;
        }
        self.departures.extend(unbroken.into_iter().filter_map(|(row, goal)| {
            let case = table.show_inputs(&search.best(goal)?.candidate);
            Some(Departure { binding: bound.bound.binding.id.clone(), row: row.into(), case })
        }));
        Ok(())
    }

    /// Whether it is in a function that a rule's cases run, and no case that agrees with its rule takes it.
    pub fn is_undocumented(&self, id: GoalId, goal: &Goal) -> bool {
        goal.function.0.is_some_and(|start| self.entered.contains(&start)) && !self.explained.contains(&id)
    }
}

impl<'h> Hunt<'h> {
    /// The row that decides, and its call. A relation needs two calls, and is left to the rule's own cases.
    fn planned(&self, inputs: &Inputs) -> Option<(&'h str, Call)> {
        let Expanded { translator, space, .. } = self.bound;
        let Ruling::Decided(row, _) = translator.table.decide(inputs) else { return None };
        let call = translator.call(&space.case(row, inputs)?).ok()?;
        call.assertion.other().is_none().then_some((&row.label, call))
    }

    fn try_out(&mut self, inputs: &Inputs) -> Result<Trace, LanguageError> {
        let Some((row, call)) = self.planned(inputs) else { return Ok(Trace::default()) };
        let (seen, mut trace) = self.arena.follow(self.driver, &call.arguments)?;
        self.hunted.entered.extend(&trace.hits);
        if meets(&call.assertion, &seen, None) {
            self.hunted.explained.extend(&trace.hits);
        } else if matches!(seen, Observation::Returned(_) | Observation::Refused(_)) {
            trace.hits.push(self.violations[row]);
        }
        Ok(trace)
    }
}

impl Problem for Hunt<'_> {
    type Candidate = Inputs;

    fn random(&mut self, _: Option<GoalId>, rng: &mut Rng) -> Inputs {
        let [mut one, other] = [(); 2].map(|()| self.documented[rng.usize(..self.documented.len())].clone());
        one.extend(other.into_iter().filter(|_| rng.bool()));
        one
    }

    fn breed(&mut self, [parent, _]: [&Tried<Inputs>; 2], aim: Option<GoalId>, rng: &mut Rng) -> Inputs {
        let mut child = parent.candidate.clone();
        let miss = aim.and_then(|goal| parent.miss(goal)).or_else(|| rng.choice(&parent.trace.misses));
        let sides = miss.and_then(|it| it.operands.as_ref()).and_then(|[a, b]| a.as_number().zip(b.as_number()));
        let amounts = child.iter().filter_map(|(name, it)| Some((name.clone(), it.amount()?))).collect_vec();
        if let Some(((a, b), (name, own))) = sides.zip(rng.choice(amounts)).filter(|_| rng.u8(..3) > 0) {
            // The code may count in other units than the rule, which a factor is blind to.
            let step = self.bound.space.step(&name).unwrap_or(Decimal::ONE);
            let factor =
                Decimal::try_from(if rng.bool() { b / a } else { a / b }).ok().and_then(|it| own.checked_mul(it));
            let sum = Decimal::try_from(b - a)
                .ok()
                .and_then(|it| own.checked_add(it.checked_mul(if rng.bool() { step } else { Decimal::ONE })?));
            let steps = if rng.bool() { factor } else { sum }.and_then(|it| it.checked_div(step));
            let moved = steps.and_then(|it| it.round().checked_add(rng.i8(-1..=1).into())?.checked_mul(step));
            // A rule that does not speak of amounts below zero is not broken by one.
            if let Some(moved) = moved.filter(|it| *it > Decimal::ZERO && *it < Decimal::from(1_000_000_000)) {
                child.insert(name, Value::Amount(moved.normalize()));
                return child;
            }
        }
        rng.choice(self.bound.space.neighbours(&child)).unwrap_or(child)
    }

    fn evaluate(&mut self, all: Vec<Inputs>) -> Result<Vec<Tried<Inputs>>, LanguageError> {
        let table = self.bound.translator.table;
        let tried = |candidate: Inputs| {
            Ok(Tried { trace: self.try_out(&candidate)?, cost: table.show_inputs(&candidate).len(), candidate })
        };
        all.into_iter().map(tried).collect()
    }
}
