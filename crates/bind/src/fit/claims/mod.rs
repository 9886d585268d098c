//! Binds claims.
//!
//! A claim holds whatever the arguments that it does not speak of. So once a function is seen to be about the claim, the
//! defaults are the hardest setting that was found, and not the plainest.

mod bans;
mod calendar;
mod checklists;
mod exclusions;
mod figures;
mod indifference;
mod levels;
mod limits;
mod naming;
mod ownership;
mod precedence;
mod rounding;
mod sightings;

use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::{Arguments, Binding, CodeValue, Ground, Observation, OutputBinding};
use proviso_rules::{APPLIES, Gist, NO, Outcome, YES};

use super::landmarks::Landmarks;
use super::survey::{overlaid, single};
use super::{Approach, Fit, Subject, Trial, edges};
use crate::harness::{Harness, Output, Slot};
use crate::reach::MAX_DEPTH;
use crate::translate::{ACCEPTED, REJECTED, same};

/// Functions that are probed for one claim.
const MAX_APPROACHES: usize = 3;
const MAX_PAIRS: usize = 1500;
const MAX_SERVICE_OUTPUTS: usize = 2;
/// With fewer words in common, a function is about something else.
const RELATED: usize = 2;

type Harnessed<'a> = Result<Rc<Harness<'a>>, String>;

pub fn approaches<'a>(
    subject: &Subject<'_>,
    gist: &Gist,
    harnesses: Vec<Harnessed<'a>>,
) -> Vec<Result<Approach<'a>, String>> {
    let is_current = *gist == Gist::Figure && figures::is_current(subject, harnesses.iter().flatten());
    let suiting = harnesses.iter().enumerate().filter_map(|(at, harness)| {
        let harness = harness.as_ref().ok()?;
        let landmarks = Landmarks::new(subject, harness);
        let outputs = outputs(subject, gist, harness, &landmarks, is_current);
        let harness = match gist {
            _ if outputs.is_empty() => return None,
            Gist::Exclusion { record } => Rc::new(exclusions::harness(record, harness, &landmarks)),
            _ => harness.clone(),
        };
        Some((at, landmarks.kinship(), Approach { harness, outputs, turn: 0, is_likeliest: true }))
    });
    let suiting = suiting.collect_vec();
    let calls = |caller: &Approach<'_>, callee: &Approach<'_>| {
        let reached = subject.index.reach(caller.harness.function, MAX_DEPTH);
        reached[1..].iter().any(|it| it.id == callee.harness.function.id)
    };
    let has_figure = !subject.table.figures().is_empty();
    let ranked = suiting.iter().filter_map(|(at, kinship, own)| {
        let mut callees = suiting.iter().filter(|(.., other)| calls(own, other));
        let is_outer = callees.any(|(.., other)| !other.harness.has_fakes);
        let mut likelier = suiting.iter().filter(|(_, theirs, _)| theirs > kinship);
        let is_likeliest = !has_figure || likelier.all(|(.., other)| calls(own, other) || calls(other, own));
        // A test of the function that does the work is shorter and quicker than one of its caller.
        let rank = (own.harness.has_fakes, is_outer, *at);
        (!(has_figure && own.harness.has_fakes && is_outer)).then(|| (rank, Approach { is_likeliest, ..own.clone() }))
    });
    let mut all = harnesses.iter().map(|_| Err(String::new())).collect_vec();
    for (turn, ((.., at), own)) in ranked.sorted_by_key(|(rank, _)| *rank).take(MAX_APPROACHES).enumerate() {
        all[at] = Ok(Approach { turn, ..own });
    }
    all
}

/// Those that could show whether the claim holds.
fn outputs(
    subject: &Subject<'_>,
    gist: &Gist,
    harness: &Harness<'_>,
    landmarks: &Landmarks<'_>,
    is_current: bool,
) -> Vec<usize> {
    let suits = |output: &Output| match gist {
        Gist::Figure => figures::suits(subject, output, landmarks, is_current),
        // Each output of a service costs a search of its own, and most of its result's amounts are only copied.
        Gist::Threshold | Gist::Total if harness.has_fakes && output.is_field() && output.is_number() => false,
        Gist::Threshold | Gist::Total => edges::suits(subject, harness, output, landmarks).is_ok(),
        Gist::Indifference { .. } => indifference::suits(gist, harness, output, landmarks),
        Gist::Best { among, nearby, .. } => precedence::suits([among, nearby], harness, output, landmarks),
        Gist::Exclusion { record } => !exclusions::marks(record, harness, landmarks).is_empty(),
        Gist::Edge | Gist::Margin { .. } => levels::suits(subject, harness, output, landmarks),
        _ if landmarks.kinship() < RELATED => false,
        Gist::Bound { .. } | Gist::Limit { .. } => limits::suits(subject, harness, output, landmarks),
        Gist::Calendar(edge) => calendar::suits(edge, harness),
        Gist::Rounding { figures } => rounding::suits(figures, harness, output, landmarks),
        Gist::Checklist { conditions, .. } => checklists::suits(conditions, harness, output, landmarks),
        Gist::Ban { .. } => bans::suits(subject, harness, output),
        Gist::OwnOnly { .. } | Gist::SelfDealing => ownership::suits(gist, harness, output),
    };
    let mut outputs = harness.outputs.iter().positions(suits).collect_vec();
    // A value's driver sees refusals too.
    if outputs.starts_with(&[0, 1]) && harness.outputs[0].slot.is_none() && !harness.outputs[1].is_field() {
        outputs.remove(0);
    }
    outputs.truncate(if harness.has_fakes && *gist != Gist::Figure { MAX_SERVICE_OUTPUTS } else { usize::MAX });
    outputs
}

pub(super) fn fit(trial: &mut Trial<'_, '_>, gist: &Gist) -> Option<Fit> {
    match gist {
        Gist::Figure => figures::fit(trial),
        Gist::Threshold | Gist::Total => edges::fit(trial).ok(),
        Gist::Bound { before, after } => limits::fit_bound(trial, before.as_deref(), after),
        Gist::Limit { limit, before, after } => limits::fit_last(trial, limit.as_deref(), before, after),
        Gist::Indifference { .. } => indifference::fit(trial, gist),
        Gist::Best { among, nearby, .. } => precedence::fit(trial, [among, nearby]),
        Gist::Exclusion { record } => exclusions::fit(trial, record),
        Gist::Calendar(edge) => calendar::fit(trial, edge),
        Gist::Rounding { figures } => rounding::fit(trial, figures),
        Gist::Checklist { conditions, needed } => checklists::fit(trial, conditions, *needed),
        Gist::Ban { permitted } => bans::fit(trial, permitted),
        Gist::OwnOnly { who, free, figures } => ownership::fit_own_only(trial, who, free.as_deref(), figures),
        Gist::SelfDealing => ownership::fit_self_dealing(trial),
        Gist::Edge => levels::fit_edge(trial),
        Gist::Margin { .. } => levels::fit_margin(trial),
    }
}

/// Two calls that a claim says must agree: the setting with each of two sets of arguments.
#[derive(Clone)]
struct Pair {
    setting: Arguments,
    /// What makes the claim apply. It is part of the setting.
    subject: Arguments,
    sides: [Arguments; 2],
}

impl Pair {
    fn calls(&self) -> Vec<Arguments> {
        self.calls_in(&self.setting)
    }

    fn calls_in(&self, setting: &Arguments) -> Vec<Arguments> {
        self.sides.iter().map(|side| overlaid(&overlaid(setting, &self.subject), side)).collect()
    }
}

fn returns(seen: &Observation) -> bool {
    matches!(seen, Observation::Returned(_))
}

fn differ(seen: &[Observation]) -> bool {
    let answered = seen.iter().all(|it| matches!(it, Observation::Returned(_) | Observation::Refused(_)));
    answered && !same(&seen[0], &seen[1])
}

/// Each other value of each switch, as a change to the setting.
fn flips<'s>(slots: impl IntoIterator<Item = &'s Slot>, setting: &Arguments) -> Vec<Arguments> {
    let others = |slot: &'s Slot| {
        let values = slot.values().iter().filter(|value| setting.get(slot.name()) != Some(value));
        values.map(|value| single(slot.name(), value.clone())).collect_vec()
    };
    slots.into_iter().filter(|slot| !slot.unread).flat_map(others).collect()
}

/// Amounts so large that a factor of 100 is only a part of them, with the other factors at nothing.
fn ample(harness: &Harness<'_>, factors: &[&Slot]) -> Arguments {
    let level = |slot: &Slot| match slot.words.iter().any(|word| ["pct", "percent"].contains(&word.as_str())) {
        _ if factors.iter().any(|it| it.name() == slot.name()) => 0,
        true => 10,
        false => 2000,
    };
    harness.slots.iter().filter(|slot| slot.is_number()).map(|it| (it.name().into(), number(level(it)))).collect()
}

fn allows(seen: &Observation) -> Option<bool> {
    match seen {
        Observation::Returned(value) => Some(*value != Some(CodeValue::Bool(false))),
        Observation::Refused(_) => Some(false),
        _ => None,
    }
}

fn verdict(output: &Output) -> OutputBinding {
    let answers = [(ACCEPTED.into(), CodeValue::Bool(true)), (REJECTED.into(), CodeValue::Bool(false))];
    if output.slot.is_some() { OutputBinding::Choices(answers.into()) } else { OutputBinding::Refusal }
}

fn number(amount: i64) -> CodeValue {
    CodeValue::Number(amount.into())
}

impl Trial<'_, '_> {
    /// What was explored, and for a function without fakes each switch by itself too.
    fn settings_and_flips(&mut self) -> Vec<Arguments> {
        let plain = self.harness.plain_arguments();
        let near = flips(self.harness.slots.iter().filter(|_| !self.harness.has_fakes), &plain);
        let near = [Arguments::new()].into_iter().chain(near).map(|flip| overlaid(&plain, &flip));
        near.chain(self.settings().iter().cloned()).unique().collect()
    }

    fn fitted(&self, binding: Binding, departs: bool) -> Fit {
        Fit { binding, departs, rows: self.subject.table.rows.iter().map(|row| row.label.clone()).collect() }
    }

    /// A binding that has no inputs yet.
    fn binding(&self, defaults: Arguments, output: OutputBinding) -> Binding {
        Binding { defaults, output, ..self.sketch().binding }
    }

    /// Binds an `is unchanged by` to the first pair that disagrees, or else to the first that returns anything.
    fn fit_pairs(&mut self, pairs: Vec<Pair>, is_departure: impl Fn(&[Observation]) -> bool) -> Option<Fit> {
        let departing = self.survey.find(&pairs, |it| it.calls(), |_, seen| is_departure(seen));
        let is_kept = |seen: &[Observation]| seen.iter().all(returns) && !differ(seen);
        let pair = departing.or_else(|| self.survey.find(&pairs, |it| it.calls(), |_, seen| is_kept(seen)))?;
        // Only its switches: the amounts are what keep it a case of the claim.
        let mut plain = self.harness.plain_arguments();
        let is_paired = |name: &str| self.harness.slots.iter().any(|it| it.is_twin && it.name().starts_with(name));
        let is_varied = |name: &str| pair.sides.iter().any(|side| side.contains_key(name));
        plain.retain(|name, value| value.amount().is_none() && !is_paired(name) && !is_varied(name));
        let answers = self.survey.observe(&pair.calls());
        let setting =
            self.survey.simplest(pair.setting.clone(), &plain, |it| pair.calls_in(it), |_, seen| seen == answers);

        let Outcome::UnchangedBy(factor) = &self.subject.table.rows[0].clause.then else { return None };
        let mut sketch = self.sketch();
        sketch.binding.defaults = setting;
        for (choice, sets) in [NO, YES].into_iter().zip(&pair.sides) {
            sketch.bind(&(factor.clone(), choice.into()), sets.clone(), Ground::Name);
        }
        sketch.bind(&(APPLIES.into(), YES.into()), pair.subject.clone(), Ground::Name);
        Some(self.fitted(sketch.binding, departing.is_some()))
    }
}
