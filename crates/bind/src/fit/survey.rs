//! Probes a function, asking nothing twice.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Decimal, Observation};

use super::Prober;
use crate::harness::Contrast;

/// Settings of a function's switches that are tried at one time.
const MAX_VARIATIONS: usize = 96;
const MAX_CHANGES: usize = 3;
/// Calls for one rule and one function. Past this the answers are "not run", and what was found stands.
const BUDGET: usize = 40_000;

pub struct Survey<'p> {
    prober: &'p mut dyn Prober,
    seen: HashMap<Arguments, Observation>,
    pub has_hung: bool,
    /// While set, what is observed is the difference that this switch makes.
    pub contrast: Option<Contrast>,
}

impl<'p> Survey<'p> {
    pub fn new(prober: &'p mut dyn Prober) -> Self {
        Self { prober, seen: HashMap::new(), has_hung: false, contrast: None }
    }

    pub fn observe(&mut self, calls: &[Arguments]) -> Vec<Observation> {
        let Some(Contrast { parameter, greater, lesser }) = self.contrast.clone() else { return self.recall(calls) };
        let sides = calls.iter().flat_map(|call| {
            [&greater, &lesser].map(|value| overlaid(call, &[(parameter.name.clone(), value.clone())].into()))
        });
        let difference = |pair| match pair {
            (Observation::Returned(Some(CodeValue::Number(a))), Observation::Returned(Some(CodeValue::Number(b)))) => {
                Observation::Returned(a.checked_sub(b).map(CodeValue::Number))
            }
            _ => Observation::NotRun,
        };
        self.recall(&sides.collect_vec()).into_iter().tuples().map(difference).collect()
    }

    /// The first of the candidates whose calls pass the test. All are probed at once, which costs little more than one.
    pub fn find<C>(
        &mut self,
        candidates: impl IntoIterator<Item = C>,
        calls: impl Fn(&C) -> Vec<Arguments>,
        test: impl Fn(&C, &[Observation]) -> bool,
    ) -> Option<C> {
        self.filter(candidates, calls, test).into_iter().next()
    }

    pub fn filter<C>(
        &mut self,
        candidates: impl IntoIterator<Item = C>,
        calls: impl Fn(&C) -> Vec<Arguments>,
        test: impl Fn(&C, &[Observation]) -> bool,
    ) -> Vec<C> {
        let mut candidates = Vec::from_iter(candidates);
        let calls = candidates.iter().map(calls).collect_vec();
        let (mut observed, mut counts) = (self.observe(&calls.concat()).into_iter(), calls.iter().map(Vec::len));
        candidates.retain(|it| test(it, &observed.by_ref().take(counts.next().unwrap_or(0)).collect_vec()));
        candidates
    }

    /// The setting with as many arguments back at `plain` as can be while its calls still pass the test.
    pub fn simplest(
        &mut self,
        mut setting: Arguments,
        plain: &Arguments,
        calls: impl Fn(&Arguments) -> Vec<Arguments>,
        test: impl Fn(&Arguments, &[Observation]) -> bool,
    ) -> Arguments {
        let changed = plain.iter().filter(|(name, value)| setting.get(*name) != Some(value)).collect_vec();
        let resets = changed.into_iter().map(|(name, value)| single(name, value.clone()));
        let harmless =
            self.filter(resets, |it| calls(&overlaid(&setting, it)), |it, seen| test(&overlaid(&setting, it), seen));
        let at_once = harmless.iter().fold(setting.clone(), |all, reset| overlaid(&all, reset));
        if let Some(plainest) = self.find([at_once], &calls, &test) {
            return plainest;
        }
        for reset in &harmless {
            setting = self.find([overlaid(&setting, reset)], &calls, &test).unwrap_or(setting);
        }
        setting
    }

    /// Why nothing could be learned, if the function never once answered.
    pub fn silence(&self) -> Option<String> {
        let answered =
            self.seen.values().any(|seen| matches!(seen, Observation::Returned(_) | Observation::Refused(_)));
        self.seen.values().filter(|_| !answered).min().map(|seen| match seen {
            Observation::Crashed { message, .. } => {
                format!("it crashes on plain arguments: {}", message.lines().next().unwrap_or_default())
            }
            _ => "it did not answer in time".into(),
        })
    }

    fn recall(&mut self, calls: &[Arguments]) -> Vec<Observation> {
        let fresh = calls.iter().filter(|call| !self.seen.contains_key(*call)).unique().cloned().collect_vec();
        // A function that hangs once would hang again, and each wait is long.
        if !fresh.is_empty() && self.seen.len() < BUDGET && !self.has_hung {
            let observed = self.prober.observe(&fresh);
            self.has_hung = observed.contains(&Observation::TimedOut);
            self.seen.extend(fresh.into_iter().zip(observed));
        }
        calls.iter().map(|call| self.seen.get(call).cloned().unwrap_or(Observation::NotRun)).collect()
    }
}

pub fn overlaid(base: &Arguments, changes: &Arguments) -> Arguments {
    base.iter().chain(changes).map(|(name, value)| (name.clone(), value.clone())).collect()
}

pub fn single(parameter: &str, value: CodeValue) -> Arguments {
    [(parameter.to_owned(), value)].into()
}

pub fn with(base: &Arguments, parameter: &str, value: CodeValue) -> Arguments {
    overlaid(base, &single(parameter, value))
}

/// The amount that a call returned.
pub fn amount(observation: &Observation) -> Option<Decimal> {
    if let Observation::Returned(Some(value)) = observation { value.amount() } else { None }
}

/// Changes to `base`, the fewest first, starting with none.
pub fn variations(base: &Arguments, open: &[(&str, Vec<CodeValue>)]) -> Vec<Arguments> {
    let changes = open.iter().map(|(name, values)| {
        values
            .iter()
            .filter(|value| base.get(*name) != Some(value))
            .map(|value| ((*name).to_owned(), value.clone()))
            .collect_vec()
    });
    let changes = changes.filter(|values| !values.is_empty()).collect_vec();
    let sets = (0..=MAX_CHANGES).flat_map(|count| changes.iter().combinations(count));
    sets.flat_map(|set| set.into_iter().cloned().multi_cartesian_product())
        .map(Arguments::from_iter)
        .take(MAX_VARIATIONS)
        .collect()
}
