//! Binds a limit or a threshold, by finding the argument and the setting in which the result steps near its figure.

use itertools::Itertools;
use proviso_domain::{Arguments, CodeValue, Decimal, Ground, Observation, OutputBinding};
use proviso_rules::{Expr, Field, Grains, Operator, Outcome, Quantity, Row, TimeUnit, Type, Unit, Value, YES};

use super::landmarks::Landmarks;
use super::survey::{Survey, overlaid, variations};
use super::{Fit, Sketch, Subject};
use crate::harness::{Harness, Output};
use crate::names::Word;
use crate::translate::{ACCEPTED, REJECTED, same};

/// A figure at which the code may step, and five values around it to look at.
struct Ladder {
    rungs: [Decimal; 5],
    /// Lower is better evidence: the documented figure, then a superseded one, then one that no document has.
    rank: u8,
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

pub fn fit(
    subject: &Subject<'_>,
    harness: &Harness<'_>,
    output: &Output,
    survey: &mut Survey<'_>,
) -> Result<Fit, String> {
    let table = subject.table;
    let mut start = Sketch::new(subject, &harness.slots, harness.driver(output));
    start.binding.output = forms(&start, output).ok_or("it neither accepts nor refuses anything")?;
    let (measure, unit) = table
        .inputs
        .iter()
        .find_map(|input| Some((input, input.ty.unit()?)))
        .ok_or("the rule has no figure to find it by")?;
    let landmarks = Landmarks::new(subject, harness.function);
    if landmarks.affinity == 0 {
        return Err("it has no word in common with the rule".into());
    }
    let words = table.rows.iter().flat_map(words_of).unique().collect_vec();

    let mut best: Option<(u8, Sketch<'_>)> = None;
    for amounts in start.amount_bindings(Some(&landmarks)) {
        let mut sketch = start.clone();
        sketch.binding.inputs.extend(amounts);
        let ladders = ladders(&sketch, measure, unit, &landmarks);
        let named: Arguments = words
            .iter()
            .filter(|word| sketch.sets(word).is_some())
            .unique_by(|(input, _)| input)
            .filter_map(|word| sketch.sets(word))
            .flatten()
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        // One kind among several may be the very one that the code gets wrong, so kinds are not pinned.
        let kinds = words
            .iter()
            .filter(|(_, choice)| choice != YES)
            .filter_map(|word| sketch.sets(word))
            .flat_map(Arguments::keys)
            .collect_vec();
        let mut open =
            sketch.open_switches(&named.clone().into_iter().filter(|(name, _)| !kinds.contains(&name)).collect());
        open.extend(sketch.free_slots().map(|slot| (slot.name(), slot.levels())));
        let base = overlaid(&sketch.binding.defaults, &named);
        let settings = variations(&base, &open);
        for ladder in
            ladders.iter().filter(|ladder| best.as_ref().is_none_or(|(rank, _)| ladder.rank < *rank)).collect_vec()
        {
            let rungs: Result<Vec<Arguments>, _> =
                ladder.rungs.iter().map(|rung| sketch.translator().settings(measure, &Value::Amount(*rung))).collect();
            let Ok(rungs) = rungs else { continue };
            let calls = settings
                .iter()
                .cartesian_product(&rungs)
                .map(|(setting, rung)| overlaid(&overlaid(&base, setting), rung))
                .collect_vec();
            let observed = survey.observe(&calls);
            if let Some((setting, seen)) = settings.iter().zip(observed.chunks(5)).find(|(_, seen)| steps(seen))
                && !is_slope(&sketch, measure, &overlaid(&base, setting), ladder, seen, survey)
            {
                best = Some((ladder.rank, settle(sketch.clone(), &words, &named, setting, seen)));
                break;
            }
        }
    }
    let (_, sketch) =
        best.ok_or_else(|| survey.silence().unwrap_or("its result does not change at the rule's figure".into()))?;
    let rows = table.rows.iter().filter(|row| row.clause.formula().is_none());
    Ok(Fit { rows: rows.map(|row| row.label.clone()).collect(), binding: sketch.binding })
}

/// Flat below, flat above, and different: a step, as opposed to a slope.
fn steps(seen: &[Observation]) -> bool {
    same(&seen[0], &seen[1]) && same(&seen[3], &seen[4]) && !same(&seen[1], &seen[3])
}

/// A slope that is rounded to whole numbers also steps by one, but it goes on rising.
fn is_slope(
    sketch: &Sketch<'_>,
    measure: &Field,
    base: &Arguments,
    ladder: &Ladder,
    seen: &[Observation],
    survey: &mut Survey<'_>,
) -> bool {
    let number = |observation: &Observation| {
        if let Observation::Returned(Some(CodeValue::Number(number))) = observation { Some(*number) } else { None }
    };
    if number(&seen[1]).zip(number(&seen[3])).is_none_or(|(below, above)| (below - above).abs() > Decimal::ONE) {
        return false;
    }
    let far = [10, 30]
        .map(|times| sketch.translator().settings(measure, &Value::Amount(ladder.rungs[2] * Decimal::from(times))));
    let far = far.into_iter().flatten().map(|setting| overlaid(base, &setting)).collect_vec();
    !matches!(survey.observe(&far).iter().map(number).all_equal_value(), Ok(Some(_)))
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

fn ladders(sketch: &Sketch<'_>, measure: &Field, unit: &Unit, landmarks: &Landmarks<'_>) -> Vec<Ladder> {
    let grains: Grains = sketch.translator().grains();
    let Some(step) = sketch.table.space(&grains).step(&measure.name) else { return Vec::new() };
    let figures = |parts: Vec<&Expr>, wanted: fn(Operator) -> bool| -> Vec<Quantity> {
        let figure = |part: &Expr| match part {
            Expr::Binary(operator, left, right) if wanted(*operator) && left.names() == [measure.name.as_str()] => {
                right.literal().cloned()
            }
            _ => None,
        };
        parts.into_iter().filter_map(figure).collect()
    };
    let rows = &sketch.table.rows;
    let limits = |operator: Operator| operator.other_edge().is_some();
    let stated = figures(rows.iter().flat_map(|row| row.clause.parts()).collect(), limits);
    let former =
        figures(rows.iter().flat_map(|row| &row.readings).flat_map(|reading| reading.clause.parts()).collect(), limits);
    let multiple =
        figures(rows.iter().flat_map(|row| row.clause.parts()).collect(), |operator| operator == Operator::MultipleOf)
            .pop();
    let strays = stated
        .iter()
        .flat_map(|figure| landmarks.stand_ins(figure))
        .filter(|(_, named)| *named)
        .map(|(figure, _)| figure);
    let ranked = stated
        .iter()
        .cloned()
        .map(|figure| (0, figure))
        .chain(former.into_iter().map(|figure| (1, figure)))
        .chain(strays.map(|figure| (2, figure)));

    // Code that compares whole hours or days steps a whole unit late when it is off by one.
    let coarse = match unit {
        Unit::Clock => Some(TimeUnit::Hour.seconds()),
        Unit::Money(_) => Some(Decimal::ONE),
        _ => None,
    };
    let mut ladders = Vec::new();
    for (rank, figure) in
        ranked.filter(|(_, figure)| figure.base > Decimal::ZERO && figure.base < Decimal::from(i64::MAX))
    {
        let fine = multiple.as_ref().map_or(step, |multiple| multiple.base);
        let present = [Decimal::ZERO, step, -step].iter().any(|off| landmarks.has(&unit.of(figure.base + off)));
        for near in [fine]
            .into_iter()
            .chain(coarse.filter(|coarse| *coarse > fine && (figure.base % coarse).is_zero()))
            .filter(|_| present)
        {
            // Far enough out that a slope, rounded to whole units, would show.
            let slope = if matches!(unit, Unit::Money(_)) {
                (figure.base / Decimal::from(20) / near).floor() * near
            } else {
                Decimal::ZERO
            };
            let far = slope.max(near * Decimal::TWO);
            let lowest = if figure.base > far { figure.base - far } else { figure.base - near };
            ladders.push(Ladder {
                rungs: [lowest, figure.base - near, figure.base, figure.base + near, figure.base + far],
                rank,
            });
        }
    }
    ladders
}
