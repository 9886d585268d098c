//! Binds a limit or a threshold, by finding the argument and the setting in which the result steps near its figure.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Decimal, Ground, InputBinding, Observation, OutputBinding};
use proviso_rules::{Expr, Field, Gist, Mention, Operator, Outcome, Row, TimeUnit, Type, Unit, YES};

use super::ladders::{Ladder, Rank, ladders, steps};
use super::landmarks::Landmarks;
use super::survey::{amount, overlaid, variations, with};
use super::{Fit, Sketch, Subject, Trial};
use crate::harness::{Harness, Kind, Output, Slot};
use crate::names::Word;
use crate::translate::{ACCEPTED, REJECTED, later, same};
use crate::units::is_everyday;

const MAX_EXPLORED: usize = 24;

/// Where a function was seen to step.
pub(super) struct Step<'a> {
    pub sketch: Sketch<'a>,
    pub ladder: Ladder,
    pub setting: Arguments,
    pub seen: Vec<Observation>,
}

pub fn forms(sketch: &Sketch<'_>, output: &Output) -> Option<OutputBinding> {
    let answers =
        |accepted| [(ACCEPTED.into(), CodeValue::Bool(accepted)), (REJECTED.into(), CodeValue::Bool(!accepted))].into();
    match (&sketch.table.output.ty, &output.slot) {
        (Type::Verdict, None) => Some(OutputBinding::Refusal),
        (Type::Verdict, Some(slot)) if slot.default == CodeValue::Bool(false) => {
            Some(OutputBinding::Choices(answers(true)))
        }
        (Type::Verdict, Some(_)) => None,
        _ => Some(OutputBinding::Opaque),
    }
}

pub fn suits(
    subject: &Subject<'_>,
    harness: &Harness<'_>,
    output: &Output,
    landmarks: &Landmarks<'_>,
) -> Result<(), String> {
    let sketch = Sketch::new(subject, &harness.slots, harness.driver(output));
    forms(&sketch, output).ok_or("it neither accepts nor refuses anything")?;
    let (table, has_edges) = (subject.table, subject.table.rows.iter().any(|row| row.clause.is_relation()));
    let measure = measure(&sketch).filter(|_| has_edges || table.output.ty == Type::Verdict);
    let measure = measure.ok_or("the rule has no figure to find it by")?;
    if landmarks.affinity == 0 && (subject.gist.is_none() || landmarks.kinship() == 0) {
        return Err("it has no word in common with the rule".into());
    }
    let mut ways = ways(&sketch, landmarks).filter(|way| way.binding.inputs.contains_key(&measure.name));
    match ways.any(|way| !ladders(&way, measure, landmarks).is_empty()) {
        true => Ok(()),
        false => Err("it compares nothing with the rule's figure".into()),
    }
}

pub(super) fn fit(trial: &mut Trial<'_, '_>) -> Result<Fit, String> {
    suits(trial.subject, trial.harness, trial.output, trial.landmarks)?;
    let (mut start, table) = (trial.sketch(), trial.subject.table);
    start.binding.output = forms(&start, trial.output).expect("it suits");
    let measure = measure(&start).expect("it suits");
    let words = table.rows.iter().flat_map(words_of).unique().collect_vec();
    let named = words.iter().filter(|word| start.sets(word).is_some()).unique_by(|(input, _)| input);
    let named = named.filter_map(|word| start.sets(word)).fold(Arguments::new(), |all, sets| overlaid(&all, sets));
    // One kind among several may be the very one that the code gets wrong, so kinds are not pinned.
    let kinds = words.iter().filter(|(_, choice)| choice != YES).filter_map(|word| start.sets(word));
    let kinds = kinds.flat_map(Arguments::keys).collect_vec();
    let pinned: Arguments = named.clone().into_iter().filter(|(name, _)| !kinds.contains(&name)).collect();

    let mut best: Option<Step<'_>> = None;
    for sketch in ways(&start, trial.landmarks) {
        let mut open = sketch.open_switches(&pinned);
        open.extend(sketch.free_slots().map(|slot| (slot.name(), slot.levels())));
        let base = overlaid(&sketch.binding.defaults, &named);
        let near = variations(&base, &open).into_iter().filter(|it| !trial.harness.has_fakes || it.is_empty());
        let mut settings = near.map(|changes| overlaid(&base, &changes)).collect_vec();
        settings.extend(trial.settings().iter().take(MAX_EXPLORED).map(|setting| overlaid(setting, &pinned)));
        for ladder in ladders(&sketch, measure, trial.landmarks) {
            if best.as_ref().is_none_or(|best| ladder.rank < best.ladder.rank) {
                best = climb(trial, &sketch, &ladder, &base, &settings).or(best);
            }
        }
    }
    let silence = trial.survey.silence().unwrap_or("its result does not change at the rule's figure".into());
    let Step { mut sketch, ladder, mut setting, seen } = best.ok_or(silence)?;
    let mut departs = !ladder.is_met_by(&seen);
    if trial.subject.gist == Some(&Gist::Total) {
        halve(&mut sketch, &mut setting, measure).filter(|()| !departs).ok_or("its limit is not on a list's items")?;
        // It says more than any rule of its sentence, so it stands beside them.
        departs = true;
    }
    // A time of day leaves the date to the setting.
    let bound = sketch.binding.inputs.get(&measure.name).filter(|it| !matches!(it, InputBinding::ClockOf { .. }));
    let set_by_input = bound.and_then(|it| it.parameters().pop()).map(String::from);
    let base = overlaid(&sketch.binding.defaults, &named);
    setting.retain(|name, value| base.get(name) != Some(value) && Some(name) != set_by_input.as_ref());
    let rows = table.rows.iter().filter(|row| row.clause.formula().is_none()).map(|row| row.label.clone()).collect();
    Ok(Fit { rows, departs, binding: settle(sketch, &words, &named, &setting, &seen).binding })
}

pub(super) fn measure<'a>(sketch: &Sketch<'a>) -> Option<&'a Field> {
    sketch.table.inputs.iter().find(|input| input.ty.unit().is_some())
}

/// The sketch with each way to bind its amounts.
pub(super) fn ways<'a>(start: &Sketch<'a>, landmarks: &Landmarks<'_>) -> impl Iterator<Item = Sketch<'a>> {
    start.amount_bindings(Some(landmarks)).into_iter().map(|amounts| {
        let mut sketch = start.clone();
        sketch.binding.inputs.extend(amounts);
        sketch
    })
}

/// The plainest setting in which the function steps on this ladder.
fn climb<'a>(
    trial: &mut Trial<'_, '_>,
    sketch: &Sketch<'a>,
    ladder: &Ladder,
    plain: &Arguments,
    settings: &[Arguments],
) -> Option<Step<'a>> {
    let calls = |setting: &Arguments| ladder.calls(sketch, setting, &ladder.rungs);
    let ends = |setting: &&Arguments| ladder.calls(sketch, setting, &[ladder.rungs[1], ladder.rungs[3]]);
    let moving = trial.survey.filter(settings, ends, |_, seen| matches!(seen, [low, high] if !same(low, high)));
    let found = trial.survey.find(moving, |setting| calls(setting), |_, seen| steps(seen))?;
    let is_met = ladder.is_met_by(&trial.survey.observe(&calls(found)));
    let is_alike = |_: &Arguments, seen: &[Observation]| steps(seen) && ladder.is_met_by(seen) == is_met;
    let setting = trial.survey.simplest(found.clone(), plain, calls, is_alike);
    let seen = trial.survey.observe(&calls(&setting));
    let step = Step { sketch: sketch.clone(), ladder: ladder.clone(), setting, seen };
    let is_chance = step.is_slope(trial) || step.is_tied(trial) || !step.has_every_edge(trial);
    (!is_chance && (is_met || !step.is_explained(trial))).then_some(step)
}

impl Step<'_> {
    /// A slope that is rounded to whole numbers also steps by one, but it goes on rising.
    fn is_slope(&self, trial: &mut Trial<'_, '_>) -> bool {
        if amount(&self.seen[1]).zip(amount(&self.seen[3])).is_none_or(|(low, high)| (low - high).abs() > Decimal::ONE)
        {
            return false;
        }
        let large = trial.harness.slots.iter().filter(|it| it.is_number() && it.holds_money());
        let large =
            large.fold(self.setting.clone(), |all, it| with(&all, it.name(), CodeValue::Number(1_000_000.into())));
        let magnified = trial.survey.observe(&self.ladder.calls(&self.sketch, &large, &self.ladder.rungs));
        if magnified.iter().filter_map(amount).dedup().count() > 2 {
            return true;
        }
        let far = [10, 30].map(|times| self.ladder.rungs[2] * Decimal::from(times));
        let far = trial.survey.observe(&self.ladder.calls(&self.sketch, &self.setting, &far));
        !matches!(far.iter().map(amount).all_equal_value(), Ok(Some(_)))
    }

    /// A rule that only says where things change may speak of several arguments, of which this is one.
    fn has_every_edge(&self, trial: &mut Trial<'_, '_>) -> bool {
        let table = self.sketch.table;
        let edges = table.rows.iter().filter(|row| matches!(row.clause.then, Outcome::ChangesWith(_)));
        let figures = edges.flat_map(|row| row.clause.when.iter().flat_map(Expr::parts)).filter_map(Expr::literal);
        let figures = figures.filter(|it| it.unit.goes_with(&self.ladder.figure.unit)).map(|it| it.base).unique();
        let (figures, near) = (figures.collect_vec(), self.ladder.rungs[2] - self.ladder.rungs[1]);
        let around = |at: &Decimal| self.ladder.calls(&self.sketch, &self.setting, &[at - near, at + near]);
        let is_flat = |_: &Decimal, seen: &[Observation]| matches!(seen, [low, high] if same(low, high));
        let is_held = |at: &Decimal| trial.landmarks.has(&self.ladder.figure.unit.of(*at));
        figures.len() < 2 || figures.iter().all(is_held) && trial.survey.find(figures, around, is_flat).is_none()
    }

    /// If the step moves with another argument, the code compares the two, or limits their sum, and not this one.
    pub fn is_tied(&self, trial: &mut Trial<'_, '_>) -> bool {
        let Self { sketch, ladder, setting, seen } = self;
        let own = sketch.binding.inputs.get(&ladder.measure).map(InputBinding::parameters).unwrap_or_default();
        let given = |at: usize| ladder.calls(sketch, setting, &[ladder.rungs[at]]).pop()?.get(*own.first()?)?.amount();
        let (low, high) = (given(1), given(2));
        let is_timed = matches!(ladder.figure.unit, Unit::Time(_) | Unit::Clock);
        let near = if is_timed { (ladder.rungs[2] - ladder.rungs[1]).abs() } else { TimeUnit::Day.seconds() };
        let gap = low.zip(high).map_or(Decimal::ONE, |(low, high)| (high - low).abs().max(Decimal::ONE));
        let nudges = |(name, value): (&String, &CodeValue)| {
            let nudged = |sign: Decimal| match value {
                CodeValue::Number(at) => {
                    Some(at + sign * gap).filter(|to| !to.is_sign_negative()).map(CodeValue::Number)
                }
                CodeValue::Seconds(at) => Some(CodeValue::Seconds(at + sign * near)),
                CodeValue::Instant(at) => later(*at, sign * near),
                _ => None,
            };
            let values = [Decimal::ONE, Decimal::NEGATIVE_ONE].into_iter().filter_map(nudged);
            values.flat_map(|value| ladder.calls(sketch, &with(setting, name, value), &ladder.rungs)).collect_vec()
        };
        let pattern = |seen: &[Observation]| seen.iter().tuple_windows().map(|(a, b)| same(a, b)).collect_vec();
        let is_lost =
            |others: &[Observation]| !others.is_empty() && others.chunks(5).all(|it| pattern(it) != pattern(seen));
        let others = setting.iter().filter(|(name, _)| !own.contains(&name.as_str()));
        trial.survey.find(others, |it| nudges(*it), |_, others| is_lost(others)).is_some()
    }

    /// Whether correct code would step here too, and not where the rule does.
    pub fn is_explained(&self, trial: &Trial<'_, '_>) -> bool {
        let Self { sketch, ladder, .. } = self;
        let Some(bound) = sketch.binding.inputs.get(&ladder.measure) else { return true };
        let is_elsewhere =
            |it: &Mention| ladder.rank != Rank::Stated || it.operator.is_none_or(|it| !ladder.has_edge_of(it));
        // Days that count both ends, and a list or a tally of the earlier ones, are each rightly one short.
        let function = trial.harness.function;
        let source = function.listing.source.replace(' ', "");
        let counts_both_ends = source.contains("+1");
        let is_earlier = |slot: &Slot| {
            // With no second argument, there is no new one to come on top.
            let is_whole = function.parameters.len() + function.receiver.iter().len() == 1 && !trial.harness.has_fakes;
            let is_given = (slot.holder.is_empty() || is_whole) && sketch.table.output.ty == Type::Verdict;
            let is_tally = ["+=", "++"].iter().any(|step| source.contains(&format!(".{}{step}", slot.own_name)));
            (slot.kind == Kind::Length && !is_given || is_tally) && bound.parameters().contains(&slot.name())
        };
        let is_one_short =
            matches!(bound, InputBinding::Elapsed { .. }) && counts_both_ends || sketch.slots.iter().any(is_earlier);
        let is_everyday = matches!(bound, InputBinding::Scaled { scale, ground: Ground::Type, .. }
            if is_everyday(&CodeValue::Number(ladder.figure.amount() * scale)) && ladder.figure.unit == Unit::Percent);
        trial.landmarks.is_rivalled(&ladder.figure, is_elsewhere)
            || is_everyday
            || ladder.rank == Rank::Stated && is_one_short
    }
}

/// Gives the amount as two equal records of the list that it is in.
fn halve(sketch: &mut Sketch<'_>, setting: &mut Arguments, measure: &Field) -> Option<()> {
    let InputBinding::Scaled { parameter, scale, .. } = sketch.binding.inputs.get_mut(&measure.name)? else {
        return None;
    };
    let list = sketch.slots.iter().find(|slot| slot.name() == parameter)?.list.clone()?;
    *scale /= Decimal::TWO;
    (setting.insert(list, CodeValue::Number(Decimal::TWO))? == CodeValue::Number(Decimal::ONE)).then_some(())
}

/// Writes the setting in which the step was seen into the binding.
fn settle<'a>(
    mut sketch: Sketch<'a>,
    words: &[Word],
    named: &Arguments,
    setting: &Arguments,
    seen: &[Observation],
) -> Sketch<'a> {
    let (moved, free): (Arguments, Arguments) =
        setting.clone().into_iter().partition(|(name, _)| named.contains_key(name));
    sketch.binding.defaults.extend(free);
    for (input, own) in words.iter().into_group_map_by(|(input, _)| input).into_iter().sorted() {
        let parameters = own.iter().filter_map(|word| sketch.sets(word)).flat_map(Arguments::keys).collect_vec();
        let sets: Arguments = moved.clone().into_iter().filter(|(name, _)| parameters.contains(&name)).collect();
        let unnamed = own.iter().find(|word| sketch.sets(word).is_none());
        if let Some(word) = unnamed.filter(|_| !sets.is_empty() || sketch.choices(input).next().is_none()) {
            sketch.bind(word, sets, Ground::Figure);
        }
    }
    // A yes/no result may mean "allowed" or "too much"; the side far past the limit tells which.
    let refuses_above = sketch
        .table
        .rows
        .iter()
        .filter(|row| matches!(row.clause.then, Outcome::Rejected(_)))
        .flat_map(|row| row.clause.parts())
        .find_map(|part| match part {
            Expr::Binary(operator, ..) if operator.other_edge().is_some() => {
                Some(matches!(operator, Operator::Greater | Operator::AtLeast))
            }
            _ => None,
        });
    let beyond = &seen[if refuses_above == Some(true) { 4 } else { 0 }];
    if let (OutputBinding::Choices(answers), Observation::Returned(Some(CodeValue::Bool(refused)))) =
        (&mut sketch.binding.output, beyond)
    {
        answers.extend([(REJECTED.into(), CodeValue::Bool(*refused)), (ACCEPTED.into(), CodeValue::Bool(!refused))]);
    }
    sketch.close();
    sketch
}

/// The choices that a row's condition asks for.
fn words_of(row: &Row) -> Vec<Word> {
    let conjuncts = row.clause.when.iter().flat_map(Expr::conjuncts);
    let words = conjuncts.flat_map(|conjunct| match conjunct {
        Expr::Name(flag) => vec![(flag.clone(), YES.into())],
        _ => conjunct.membership().map_or(Vec::new(), |(input, members)| {
            members.iter().map(|member| (input.clone(), member.clone())).collect()
        }),
    });
    words.collect()
}
