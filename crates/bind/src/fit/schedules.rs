//! Binds a rule that gives values, by finding the settings in which the function gives its rows' figures.

use itertools::Itertools;
use proviso_domain::{Arguments, Binding, CodeValue, Decimal, Ground, InputBinding, Observation, OutputBinding};
use proviso_rules::{
    Case, Clause, Expected, Expr, Grains, Inputs, NO, OTHER, Outcome, Row, Ruling, Table, Type, Unit, Value, YES,
};

use super::landmarks::{CLOSE, Landmarks};
use super::survey::{Survey, overlaid, single, variations};
use super::{Fit, Sketch, Subject, Trial, slot_scales};
use crate::harness::{Contrast, Harness, Kind, Output, Slot};
use crate::names::{Word, named_choices, value_named};
use crate::translate::meets;

/// Settings of the defaults that are tried.
const MAX_DEFAULTS: usize = 64;
const MAX_CONTRASTS: usize = 6;

/// One ordinary case of a row, with every answer by which the row would be recognised.
#[derive(Clone)]
struct Example<'a> {
    row: &'a Row,
    inputs: Inputs,
    words: Vec<Word>,
    answers: Vec<(Expected, Sighting)>,
}

/// In falling order of what it proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sighting {
    /// A figure that the documents give or gave.
    Figure,
    /// A figure that no document has, under a name that fits the rule.
    NamedStray,
    Stray,
    /// Zero or a refusal, which code gives for many reasons.
    Blank,
}

struct Attempt<'a> {
    sketch: Sketch<'a>,
    seen: Vec<(&'a Row, Expected, Sighting)>,
    /// Rows that names alone bind, and in which the function gave none of the answers.
    missed: usize,
    /// How far the binding strays from the plainest arguments.
    changes: usize,
}

pub fn suits(
    subject: &Subject<'_>,
    harness: &Harness<'_>,
    output: &Output,
    landmarks: &Landmarks<'_>,
) -> Result<(), String> {
    let table = subject.table;
    if forms(&Sketch::new(subject, &harness.slots, harness.driver(output)), output).is_empty() {
        return Err(format!("its result cannot be {}", table.output.ty));
    }
    let figures = table.figures().into_iter().filter(|figure| !figure.base.is_zero()).collect_vec();
    let is_present = figures.iter().any(|figure| landmarks.has(figure));
    if !is_present && !figures.is_empty() && landmarks.affinity < CLOSE {
        return Err("it has none of the rule's figures".into());
    }
    // Yes and no turn up by chance, so only names can bind a rule without figures.
    match figures.is_empty() && named_choices(table, &harness.slots).is_empty() {
        true => Err("none of its parameters is named in the rule".into()),
        false => Ok(()),
    }
}

pub(super) fn fit(trial: &mut Trial<'_, '_>) -> Result<Fit, String> {
    let plain = trial.sketch();
    let Trial { subject, harness, output, landmarks, ref mut survey } = *trial;
    suits(subject, harness, output, landmarks)?;
    let examples = examples(subject, landmarks);
    let present = subject.table.figures().into_iter().any(|figure| !figure.base.is_zero() && landmarks.has(figure));
    let mut found = best(&plain, output, &examples, landmarks, survey)
        .filter(|attempt| attempt.convinces(landmarks))
        .map(Attempt::into_fit);

    // A fee that is only ever part of a total shows as the difference that one switch makes.
    let adds_up = output.slot.as_ref().is_some_and(|slot| matches!(slot.kind, Kind::Number { .. }));

    for contrast in contrasts(&plain)
        .into_iter()
        .filter(|_| adds_up && present && examples.len() <= 2 && harness.outputs.len() <= 2)
    {
        if found.is_some() {
            break;
        }
        let slots = harness.slots.iter().filter(|slot| slot.parameter != contrast.parameter).cloned().collect_vec();
        let sketch = Sketch::new(subject, &slots, harness.contrasting_driver(output, &contrast));
        survey.contrast = Some(contrast);
        found = best(&sketch, output, &examples, landmarks, survey)
            .filter(|attempt| attempt.seen.len() == examples.len() && attempt.convinces(landmarks))
            .map(Attempt::into_fit);
    }
    found.ok_or_else(|| survey.silence().unwrap_or("it does not give the rule's figures".into()))
}

/// The ways in which an output could express the rule's, the plainest first.
pub fn forms(sketch: &Sketch<'_>, output: &Output) -> Vec<OutputBinding> {
    let answers = [(YES.into(), CodeValue::Bool(true)), (NO.into(), CodeValue::Bool(false))];
    match (&sketch.table.output.ty, &output.slot) {
        (Type::YesNo, None) => vec![OutputBinding::Refusal],
        (Type::YesNo, Some(slot)) if slot.default == CodeValue::Bool(false) => {
            vec![OutputBinding::Choices(answers.into())]
        }
        (Type::Enumeration(members), Some(slot)) if slot.default != CodeValue::Bool(false) => {
            let named =
                members.iter().filter_map(|member| Some((member.clone(), value_named(member, slot)?))).collect_vec();
            (named.len() >= 2).then(|| OutputBinding::Choices(named.into_iter().collect())).into_iter().collect()
        }
        (Type::Amount(unit), Some(slot)) => amount_forms(sketch, unit, output, slot),
        _ => Vec::new(),
    }
}

fn amount_forms(sketch: &Sketch<'_>, unit: &Unit, output: &Output, result: &Slot) -> Vec<OutputBinding> {
    let mut scales = slot_scales(result, unit);
    // Of a record's many amounts, one may be 40 without being 40%.
    let is_unlikely = *unit == Unit::Percent && output.is_field() && !result.holds_a_rate();
    let mut forms =
        scales.iter().filter(|_| !is_unlikely).map(|scale| OutputBinding::Scaled { scale: *scale }).collect_vec();
    match (unit, &result.kind) {
        (Unit::Time(_), Kind::Instant) => scales = vec![unit.size()],
        (Unit::Percent, Kind::Number { .. }) => scales = vec![Decimal::ONE],
        (Unit::Money(_), Kind::Number { .. }) => {}
        _ => return forms,
    }
    let wholes =
        sketch.slots.iter().filter(|slot| slot.parameter.ty == result.parameter.ty && slot.kind == result.kind);
    let alone = wholes.clone().count() == 1 || result.kind == Kind::Instant;
    let mut shares = Vec::new();
    let counts = sketch
        .slots
        .iter()
        .filter(|slot| slot.kind == (Kind::Number { whole: true }) && !slot.holds_money())
        .take(2)
        .collect_vec();
    for slot in wholes.filter(|slot| alone || slot.holds_money()).take(2) {
        let products = counts
            .iter()
            .filter(|_| slot.holds_money())
            .map(|count| vec![slot.name().to_owned(), count.name().to_owned()]);
        for whole in products.chain([vec![slot.name().to_owned()]]) {
            shares.extend((*unit == Unit::Percent).then(|| OutputBinding::ShareOf { whole: whole.clone() }));
            for scale in scales.iter().copied() {
                forms.push(OutputBinding::TakenFrom { whole: whole.clone(), scale });
                forms.push(OutputBinding::AddedTo { whole: whole.clone(), scale });
            }
        }
    }
    [shares, forms].concat()
}

fn contrasts(sketch: &Sketch<'_>) -> Vec<Contrast> {
    let mut contrasts = Vec::new();
    for slot in sketch.slots.iter().filter(|slot| !slot.unread) {
        let Some(off) = sketch.binding.defaults.get(slot.name()) else { continue };
        for on in slot
            .values()
            .iter()
            .filter(|value| *value != off && (slot.values().len() == 2 || sketch.is_claimed(slot.name(), value)))
        {
            let pairs = [(on, off), (off, on)].map(|(a, b)| Contrast {
                parameter: slot.parameter.clone(),
                greater: a.clone(),
                lesser: b.clone(),
            });
            contrasts.push((!sketch.is_claimed(slot.name(), on), pairs));
        }
    }
    contrasts
        .into_iter()
        .sorted_by_key(|(unnamed, _)| *unnamed)
        .flat_map(|(_, pairs)| pairs)
        .take(MAX_CONTRASTS)
        .collect()
}

fn examples<'a>(subject: &Subject<'a>, landmarks: &Landmarks<'_>) -> Vec<Example<'a>> {
    let space = subject.table.space(&Grains::new());
    let mut examples = Vec::new();
    for row in &subject.table.rows {
        let Some(case) = space.example(row).map(|case| off_the_hundred(subject.table, row, case)) else { continue };
        let asked = row.clause.when.iter().flat_map(Expr::names).collect_vec();
        let words_of = |inputs: &Inputs| {
            let choices = inputs.iter().filter_map(|(input, value)| {
                if let Value::Choice(choice) = value { Some((input.clone(), choice.clone())) } else { None }
            });
            choices
                .filter(|(input, choice)| asked.contains(&input.as_str()) && choice != NO && choice != OTHER)
                .collect_vec()
        };
        // A row that lists several kinds gives an example for each.
        let kin = space.neighbours(&case.inputs).into_iter().filter(|inputs| {
            row.clause.holds(inputs) && subject.table.expects(inputs).as_ref() == Some(&case.expected)
        });
        for inputs in [case.inputs.clone()].into_iter().chain(kin).unique_by(words_of) {
            examples.push(Example { row, words: words_of(&inputs), answers: answers(row, &inputs, landmarks), inputs });
        }
    }
    examples.sort_by_key(|example| example.words.len());
    examples
}

/// 10% of 100 is 10, so on 100 a share and a rate look alike.
fn off_the_hundred(table: &Table, row: &Row, case: Case) -> Case {
    let mut inputs = case.inputs.clone();
    for value in inputs.values_mut().filter(|value| **value == Value::Amount(Decimal::ONE_HUNDRED)) {
        *value = Value::Amount(Decimal::from(120));
    }
    match table.decide(&inputs) {
        Ruling::Decided(decider, expected) if decider.label == row.label => Case { inputs, expected },
        _ => case,
    }
}

fn answers(row: &Row, inputs: &Inputs, landmarks: &Landmarks<'_>) -> Vec<(Expected, Sighting)> {
    let stated = row.clauses().filter_map(|clause| clause.expects(inputs)).map(|expected| {
        let blank = matches!(expected, Expected::Rejected(_) | Expected::Accepted)
            || expected == Expected::Value(Value::Amount(Decimal::ZERO));
        (expected, if blank { Sighting::Blank } else { Sighting::Figure })
    });
    let formula = row.clause.formula().into_iter();
    let strays = formula
        .flat_map(|formula| formula.parts().into_iter().filter_map(Expr::literal).map(move |figure| (formula, figure)));
    let strays = strays.flat_map(|(formula, figure)| {
        landmarks.stand_ins(figure).into_iter().filter_map(move |(stray, named)| {
            let misread = Clause { then: Outcome::Is(formula.replacing(figure, &stray)), ..row.clause.clone() };
            Some((misread.expects(inputs)?, if named { Sighting::NamedStray } else { Sighting::Stray }))
        })
    });
    stated.chain(strays).unique_by(|(expected, _)| expected.clone()).collect()
}

fn best<'a>(
    start: &Sketch<'a>,
    output: &Output,
    examples: &[Example<'a>],
    landmarks: &Landmarks<'_>,
    survey: &mut Survey<'_>,
) -> Option<Attempt<'a>> {
    let mut attempts = Vec::new();
    for (amounts, form) in start.amount_bindings(Some(landmarks)).into_iter().cartesian_product(forms(start, output)) {
        let mut sketch = start.clone();
        sketch.binding.inputs.extend(amounts);
        // A share of 1 would round to nothing, and a count of 1 would hide whether it is a factor.
        for (parameter, level) in form.whole().iter().zip([20_000, 2]) {
            let one =
                sketch.binding.defaults.get_mut(parameter).filter(|value| **value == CodeValue::Number(Decimal::ONE));
            one.into_iter().for_each(|value| *value = CodeValue::Number(level.into()));
        }
        sketch.binding.output = form;
        attempts.extend(Some(attempt(sketch, examples, survey)).filter(|it| it.follows_its_whole(examples, survey)));
        // There may be hundreds more, and each costs a process.
        if attempts.last().is_some_and(|attempt| attempt.is_flawless(examples)) {
            break;
        }
    }
    attempts.into_iter().min_by_key(|attempt| {
        (std::cmp::Reverse((attempt.count(Sighting::Figure), attempt.seen.len())), attempt.changes)
    })
}

fn attempt<'a>(mut sketch: Sketch<'a>, examples: &[Example<'a>], survey: &mut Survey<'_>) -> Attempt<'a> {
    let (named, unnamed): (Vec<_>, Vec<_>) =
        examples.iter().partition(|example| example.words.iter().all(|word| sketch.sets(word).is_some()));
    // The defaults are settled by the rows that need nothing but names.
    let mut open = sketch.open_switches(&Arguments::new());
    // A count that the rule does not speak of may bring a charge of its own at some level.
    let counts = sketch.free_slots().filter(|slot| matches!(slot.kind, Kind::Number { .. }));
    open.extend(counts.map(|slot| (slot.name(), slot.levels())));
    let settings = variations(&sketch.binding.defaults, &open).into_iter().take(MAX_DEFAULTS).collect_vec();
    // One large batch costs little more than each of the many small ones that it answers ahead of time.
    survey.observe(&examples.iter().flat_map(|example| calls(&sketch, example, &settings)).collect_vec());
    let sightings = named.iter().map(|example| look(&sketch, example, &settings, survey)).collect_vec();
    let worth = |at: &usize| {
        sightings
            .iter()
            .filter_map(|row| row[*at].as_ref())
            .map(|(_, sighting)| if *sighting == Sighting::Figure { 2 } else { 1 })
            .sum::<usize>()
    };
    let chosen = (0..settings.len()).rev().max_by_key(worth).unwrap_or(0);
    sketch.binding.defaults.extend(settings[chosen].clone());
    let seen = named
        .iter()
        .zip(&sightings)
        .filter_map(|(example, row)| row[chosen].clone().map(|(expected, sighting)| (example.row, expected, sighting)))
        .collect_vec();
    let mut attempt = Attempt { missed: named.len() - seen.len(), seen, changes: settings[chosen].len(), sketch };

    // Yes and no turn up by chance, so only figures can place a word.
    for example in unnamed.into_iter().filter(|_| attempt.sketch.table.output.ty.unit().is_some()).collect_vec() {
        attempt.place_words(example, examples, survey);
    }
    attempt.sketch.close();
    let unknown_kind = examples.first().map(|example| Example { words: Vec::new(), ..example.clone() });
    let plain = unknown_kind.map(|example| calls(&attempt.sketch, &example, &[Arguments::new()])).unwrap_or_default();
    if matches!(survey.observe(&plain)[..], [Observation::Refused(_)]) {
        attempt.sketch.forget_others();
    }
    attempt
}

/// The example's call under each setting. There are none if its amounts do not fit the code's units.
fn calls(sketch: &Sketch<'_>, example: &Example<'_>, settings: &[Arguments]) -> Vec<Arguments> {
    let translator = sketch.translator();
    let amounts = sketch
        .table
        .inputs
        .iter()
        .filter(|input| input.ty.unit().is_some() && sketch.binding.inputs.contains_key(&input.name));
    let amounts: Result<Vec<Arguments>, _> =
        amounts.map(|input| translator.settings(input, &example.inputs[&input.name])).collect();
    let Ok(amounts) = amounts else { return Vec::new() };
    let sets = example.words.iter().filter_map(|word| sketch.sets(word)).chain(&amounts);
    let pinned = sets.fold(Arguments::new(), |all, sets| overlaid(&all, sets));
    settings.iter().map(|setting| overlaid(&overlaid(&sketch.binding.defaults, setting), &pinned)).collect()
}

/// Under each setting, the answer of the example that the function gives, if it gives one.
fn look(
    sketch: &Sketch<'_>,
    example: &Example<'_>,
    settings: &[Arguments],
    survey: &mut Survey<'_>,
) -> Vec<Option<(Expected, Sighting)>> {
    let calls = calls(sketch, example, settings);
    let assertion = |expected| sketch.translator().assertion(expected, calls.first()?).ok();
    let assertions = example.answers.iter().filter_map(|answer| Some((answer, assertion(&answer.0)?))).collect_vec();
    if assertions.is_empty() {
        return vec![None; settings.len()];
    }
    let answer = |observed| {
        assertions.iter().find(|(_, assertion)| meets(assertion, &observed, None)).map(|(answer, _)| (*answer).clone())
    };
    survey.observe(&calls).into_iter().map(answer).collect()
}

impl<'a> Attempt<'a> {
    /// Gives the example's unbound words the fewest switches under which the function answers as its row does.
    fn place_words(&mut self, example: &Example<'a>, all: &[Example<'a>], survey: &mut Survey<'_>) {
        let sketch = &mut self.sketch;
        let unbound = example.words.iter().filter(|word| sketch.sets(word).is_none()).collect_vec();
        let pinned = example
            .words
            .iter()
            .filter_map(|word| sketch.sets(word))
            .fold(Arguments::new(), |all, sets| overlaid(&all, sets));
        let mut settings = variations(&sketch.binding.defaults, &sketch.open_switches(&pinned));
        settings.retain(|setting| setting.len() <= 2 * unbound.len());
        let sightings = look(sketch, example, &settings, survey)
            .into_iter()
            .zip(&settings)
            .filter_map(|(seen, setting)| Some((seen?, setting)));
        // A zero places a word only if a switch brings it about, and no other switch does.
        let mut sightings = sightings.sorted_by_key(|((_, sighting), _)| *sighting).peekable();
        let Some(((expected, sighting), setting)) = sightings.next() else {
            self.missed += usize::from(unbound.is_empty());
            return;
        };
        let rival = sightings.peek().is_some_and(|(_, other)| other.len() == setting.len());
        if sighting == Sighting::Blank && !unbound.is_empty() && (setting.is_empty() || rival) {
            return;
        }
        let rarest =
            unbound.iter().min_by_key(|word| all.iter().filter(|other| other.words.contains(word)).count()).copied();
        let alone = all.len() == 1;
        for word in unbound {
            sketch.bind(
                word,
                if Some(word) == rarest && !alone { setting.clone() } else { Arguments::new() },
                Ground::Figure,
            );
        }
        if alone {
            sketch.binding.defaults.extend(setting.clone());
        }
        self.changes += setting.len();
        self.seen.push((example.row, expected, sighting));
    }

    /// One sum can come out right by chance. It must do so again with twice the amount that it is added to.
    fn follows_its_whole(&self, examples: &[Example<'a>], survey: &mut Survey<'_>) -> bool {
        let Binding { output, defaults, .. } = &self.sketch.binding;
        let doubled =
            output.whole().first().and_then(|name| Some((name, defaults.get(name)?.amount()? * Decimal::TWO)));
        let Some((name, doubled)) = doubled.filter(|_| self.seen.len() == 1) else { return true };
        let setting = [single(name, CodeValue::Number(doubled))];
        let mut own = examples.iter().filter(|example| example.row.label == self.seen[0].0.label);
        matches!(output, OutputBinding::ShareOf { .. })
            || own.any(|it| look(&self.sketch, it, &setting, survey)[0].is_some())
    }

    /// Every row's own value was seen with the plainest arguments, so no other attempt could do better.
    fn is_flawless(&self, examples: &[Example<'a>]) -> bool {
        let stated = self
            .seen
            .iter()
            .filter(|(row, _, it)| !row.clause.is_relation() && matches!(it, Sighting::Figure | Sighting::Blank));
        let wanted = examples.iter().filter(|example| !example.row.clause.is_relation()).count();
        self.changes == 0 && wanted > 0 && stated.count() == wanted
    }

    /// How many different answers of this sort were seen.
    fn count(&self, sort: Sighting) -> usize {
        self.seen.iter().filter(|(.., sighting)| *sighting == sort).map(|(_, expected, _)| expected).unique().count()
    }

    fn convinces(&self, landmarks: &Landmarks<'_>) -> bool {
        let figures = self.count(Sighting::Figure);
        let clauses =
            self.seen.iter().filter(|(.., sighting)| *sighting == Sighting::Figure).flat_map(|(row, ..)| row.clauses());
        let mut own = clauses.filter_map(Clause::formula).flat_map(Expr::parts).filter_map(Expr::literal);
        let telling = own.any(|figure| landmarks.has_telling(figure));
        let named =
            self.sketch.binding.inputs.values().flat_map(InputBinding::grounds).any(|ground| ground == Ground::Name);
        let affinity = landmarks.affinity + usize::from(named);
        let lone = self.sketch.table.rows.len() == 1;
        // The fewer the figures, the more the words must agree.
        let enough = match figures {
            _ if self.count(Sighting::NamedStray) > 0 => true,
            0 => false,
            1 => telling && affinity >= 2 || lone && affinity > CLOSE,
            2 => telling || affinity > 0,
            _ => true,
        };
        // What was seen must mostly be what the documents say, or this is some other function.
        let agrees = self.missed < self.seen.len() + usize::from(affinity >= CLOSE);
        enough && agrees && self.count(Sighting::Stray) <= figures
    }

    fn into_fit(self) -> Fit {
        let telling = self.seen.iter().filter(|(.., sighting)| *sighting != Sighting::Blank);
        let edges = self.sketch.table.rows.iter().filter(|row| row.clause.is_relation());
        let rows = telling.map(|(row, ..)| *row).chain(edges);
        Fit { rows: rows.map(|row| row.label.clone()).unique().collect(), binding: self.sketch.binding, departs: false }
    }
}
