//! The built-in author of bindings.
//!
//! Names bind first. What they leave open is settled by probing the function on one ordinary example of each row,
//! never on the boundaries and overlaps that the tests will then judge it by.

mod claims;
mod edges;
mod explore;
mod ladders;
mod landmarks;
mod schedules;
mod survey;

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::{
    Arguments, Binding, BindingId, Choice, CodeIndex, CodeType, CodeValue, Decimal, Driver, Ground, InputBinding,
    Observation, OutputBinding, Review, RuleId,
};
use proviso_rules::{Clause, Expr, Field, Gist, NO, OTHER, Quantity, Row, Table, Type, Unit, YES};

use self::landmarks::Landmarks;
use self::survey::Survey;
pub use self::survey::overlaid;
use crate::harness::{Harness, Kind, Output, Slot, defaults};
use crate::mentions::Mentions;
use crate::names::{Word, named_choices, names_amount};
use crate::translate::Translator;
use crate::units::{announced_scale, scales};

/// Ways to bind a rule's amounts that are tried for one function.
const MAX_AMOUNT_BINDINGS: usize = 12;
/// A figure past this is not the length of a list that a test should build.
const MAX_LENGTH: Decimal = Decimal::ONE_THOUSAND;

/// Calls a harness's driver.
pub trait Prober {
    fn observe(&mut self, calls: &[Arguments]) -> Vec<Observation>;
}

/// A rule, and what is known around it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub index: &'a CodeIndex,
    pub id: &'a RuleId,
    pub table: &'a Table,
    /// The text of its requirements.
    pub prose: &'a str,
    /// Set where the rule is a claim.
    pub gist: Option<&'a Gist>,
    pub mentions: &'a Mentions<'a>,
}

#[derive(Debug)]
pub struct Fit {
    pub binding: Binding,
    /// The labels of the rows that the function was seen to implement.
    pub rows: Vec<String>,
    /// The function was seen to depart from a claim.
    pub departs: bool,
}

/// A harness, and those of its outputs that are worth probing.
#[derive(Clone)]
pub struct Approach<'a> {
    pub harness: Rc<Harness<'a>>,
    pub outputs: Vec<usize>,
    /// Its place in the order in which a claim's leads are tried.
    pub turn: usize,
    /// No other function with the claim's figure is nearer to its sentence. If one is, a departure here is chance.
    pub is_likeliest: bool,
}

impl Fit {
    /// Whether no row is left that another function could be recognised by.
    pub fn is_complete(&self, table: &Table) -> bool {
        let has_figure = |row: &&Row| {
            row.clause.formula().is_some_and(|formula| formula.literal().is_none_or(|value| !value.base.is_zero()))
        };
        table.rows.iter().filter(has_figure).all(|row| self.rows.contains(&row.label))
    }
}

/// For each lead's harness, what can be told without building anything. An error says why it cannot fit.
pub fn approaches<'a>(
    subject: &Subject<'_>,
    harnesses: Vec<Result<Rc<Harness<'a>>, String>>,
) -> Vec<Result<Approach<'a>, String>> {
    if let Some(gist) = subject.gist {
        return claims::approaches(subject, gist, harnesses);
    }
    let approach = |harness: Rc<Harness<'a>>| {
        // A rule's conditions cannot be told from the many that a service has of its own.
        if harness.has_fakes {
            return Err("it needs fakes, and the built-in engine binds only claims through those".into());
        }
        let landmarks = Landmarks::new(subject, &harness);
        let suits = |(at, output)| {
            let has_edges = || edges::suits(subject, &harness, output, &landmarks);
            let suits = match subject.table.output.ty {
                Type::Verdict | Type::Any => has_edges(),
                _ => schedules::suits(subject, &harness, output, &landmarks).or_else(|why| has_edges().or(Err(why))),
            };
            suits.map(|()| at)
        };
        let (outputs, obstacles): (Vec<_>, Vec<_>) = harness.outputs.iter().enumerate().map(suits).partition_result();
        // A function's refusal is its first output, and the one that a limit is about.
        let obstacle = if subject.table.output.ty == Type::Verdict { obstacles.first() } else { obstacles.last() };
        match obstacle.filter(|_| outputs.is_empty()) {
            Some(obstacle) => Err(obstacle.clone()),
            None => Ok(Approach { harness: harness.clone(), outputs, turn: 0, is_likeliest: true }),
        }
    };
    harnesses.into_iter().map(|harness| approach(harness?)).collect()
}

/// The error says why the function does not seem to implement the rule.
pub fn fit(
    subject: &Subject<'_>,
    harness: &Harness<'_>,
    output: &Output,
    prober: &mut dyn Prober,
) -> Result<Fit, String> {
    let (survey, landmarks) = (&mut Survey::new(prober), &Landmarks::new(subject, harness));
    // A rule may yet be bound by a call that does return, and the one that hangs is then a finding.
    survey.has_hung = harness.has_hung.get() && subject.gist.is_some();
    let mut trial = Trial { subject, harness, output, landmarks, survey };
    let fit = match (subject.gist, &subject.table.output.ty) {
        (Some(gist), _) => claims::fit(&mut trial, gist).ok_or_else(String::new),
        (_, Type::Verdict | Type::Any) => edges::fit(&mut trial),
        // A function that does not give the rule's values may still step where the rule does.
        _ => schedules::fit(&mut trial).or_else(|obstacle| {
            trial.survey.contrast = None;
            edges::fit(&mut trial).or(Err(obstacle))
        }),
    };
    harness.has_hung.update(|before| before || survey.has_hung);
    let mut fit = fit?;
    harness.prune(&mut fit.binding);
    Ok(fit)
}

/// One rule, tried on one output of one function.
struct Trial<'t, 'p> {
    subject: &'t Subject<'t>,
    harness: &'t Harness<'t>,
    output: &'t Output,
    landmarks: &'t Landmarks<'t>,
    survey: &'t mut Survey<'p>,
}

impl<'t> Trial<'t, '_> {
    fn settings(&mut self) -> &'t [Arguments] {
        explore::settings(self.harness, self.output, self.survey)
    }

    fn sketch(&self) -> Sketch<'t> {
        Sketch::new(self.subject, &self.harness.slots, self.harness.driver(self.output))
    }
}

/// What names and types alone suggest, for a person to finish.
pub fn draft(subject: &Subject<'_>, harness: &Harness<'_>) -> Binding {
    let wants_value = !matches!(subject.table.output.ty, Type::Verdict);
    let output = harness
        .outputs
        .iter()
        .find_or_first(|output| output.slot.is_some() == wants_value)
        .expect("a harness has an output");
    let mut sketch = Sketch::new(subject, &harness.slots, harness.driver(output));
    sketch.binding.inputs.extend(sketch.amount_bindings(None).into_iter().next().unwrap_or_default());
    sketch.binding.output = schedules::forms(&sketch, output)
        .into_iter()
        .chain(edges::forms(&sketch, output))
        .next()
        .unwrap_or(OutputBinding::Opaque);
    // A word that every row asks for only sets the scene, which the person has done by naming the function.
    for input in subject.table.inputs.iter().filter(|input| input.ty == Type::YesNo) {
        let (word, flag) = ((input.name.clone(), YES.to_owned()), Expr::Name(input.name.clone()));
        let mut conditions = subject.table.rows.iter().map(|row| row.clause.when.as_ref().map(Expr::conjuncts));
        if sketch.sets(&word).is_none()
            && conditions.all(|conjuncts| conjuncts.is_some_and(|conjuncts| conjuncts.contains(&&flag)))
        {
            sketch.bind(&word, Arguments::new(), Ground::Type);
        }
    }
    sketch.close();
    sketch.binding
}

/// Other values for the parameters that the rule does not speak of. If the code agrees under one of them, a
/// disagreement may only mean that the binding chose the wrong one.
pub fn other_settings(translator: &Translator<'_>, set_by_case: &Arguments) -> Vec<Arguments> {
    let (index, binding) = (translator.index, translator.binding);
    let Some(harness) =
        index.functions.get(&binding.driver.function).and_then(|function| Harness::new(index, function, &[]).ok())
    else {
        return Vec::new();
    };
    let sketch = Sketch { index, table: translator.table, slots: &harness.slots, binding: binding.clone() };
    let mut open = sketch.open_switches(set_by_case);
    open.extend(sketch.free_slots().map(|slot| (slot.name(), slot.levels())));
    let texts = sketch.free_slots().filter(|slot| slot.kind == Kind::Text);
    let same_texts = texts.map(|slot| (slot.name().to_owned(), CodeValue::Text(explore::SAME.into()))).collect();
    survey::variations(&binding.defaults, &open).into_iter().chain([same_texts]).collect()
}

/// A binding in the making.
#[derive(Clone)]
struct Sketch<'a> {
    index: &'a CodeIndex,
    table: &'a Table,
    slots: &'a [Slot],
    binding: Binding,
}

impl<'a> Sketch<'a> {
    fn new(subject: &Subject<'a>, slots: &'a [Slot], driver: Driver) -> Self {
        let binding = Binding {
            reasons: BTreeMap::new(),
            id: BindingId::derive([subject.id.as_str(), driver.function.as_str()]),
            rule: subject.id.clone(),
            inputs: BTreeMap::new(),
            defaults: defaults(slots),
            output: OutputBinding::Opaque,
            driver,
            fingerprint: String::new(),
            review: Review::proposed_by_engine(),
        };
        let mut sketch = Self { index: subject.index, table: subject.table, slots, binding };
        // A claim's words are matched by its gist.
        if subject.gist.is_some() {
            return sketch;
        }
        for (word, sets) in named_choices(subject.table, slots) {
            sketch.bind(&word, sets, Ground::Name);
        }
        // A default must not already be what some word means.
        for slot in slots.iter().filter(|slot| sketch.is_claimed(slot.name(), &slot.default)).collect_vec() {
            let unclaimed = slot.values().iter().find(|value| !sketch.is_claimed(slot.name(), value)).cloned();
            sketch.binding.defaults.extend(unclaimed.map(|value| (slot.name().to_owned(), value)));
        }
        sketch
    }

    fn translator(&self) -> Translator<'_> {
        Translator { index: self.index, table: self.table, binding: &self.binding }
    }

    fn bind(&mut self, (input, choice): &Word, sets: Arguments, ground: Ground) {
        if let InputBinding::Choices(choices) =
            self.binding.inputs.entry(input.clone()).or_insert(InputBinding::Choices(BTreeMap::new()))
        {
            choices.insert(choice.clone(), Choice { sets, ground });
        }
    }

    fn choices(&self, input: &str) -> impl Iterator<Item = (&String, &Choice)> {
        let choices = if let Some(InputBinding::Choices(choices)) = self.binding.inputs.get(input) {
            Some(choices)
        } else {
            None
        };
        choices.into_iter().flatten()
    }

    fn sets(&self, (input, choice): &Word) -> Option<&Arguments> {
        self.choices(input).find(|(own, _)| *own == choice).map(|(_, choice)| &choice.sets)
    }

    fn is_claimed(&self, parameter: &str, value: &CodeValue) -> bool {
        self.binding
            .inputs
            .keys()
            .flat_map(|input| self.choices(input))
            .any(|(_, choice)| choice.sets.get(parameter) == Some(value))
    }

    /// The slots that no input and no output speaks of.
    fn free_slots(&self) -> impl Iterator<Item = &'a Slot> {
        let mut used = self.binding.inputs.values().flat_map(InputBinding::parameters).collect_vec();
        used.extend(self.binding.output.whole().iter().map(String::as_str));
        self.slots
            .iter()
            .filter(move |slot| !used.contains(&slot.name()) && self.binding.defaults.contains_key(slot.name()))
    }

    /// For each switch that is not pinned, the values that no word means.
    fn open_switches(&self, pinned: &Arguments) -> Vec<(&'a str, Vec<CodeValue>)> {
        let open = self.slots.iter().filter(|slot| {
            !slot.unread && !pinned.contains_key(slot.name()) && self.binding.defaults.contains_key(slot.name())
        });
        open.map(|slot| {
            (slot.name(), slot.values().iter().filter(|value| !self.is_claimed(slot.name(), value)).cloned().collect())
        })
        .collect()
    }

    /// Code that refuses a kind that it does not know has no "other".
    fn forget_others(&mut self) {
        for input in self.binding.inputs.values_mut() {
            if let InputBinding::Choices(choices) = input {
                choices.remove(OTHER);
            }
        }
    }

    /// Binds "no" and "other" to the defaults, wherever the defaults are known not to mean something else.
    fn close(&mut self) {
        for input in &self.table.inputs {
            let rest = if input.ty == Type::YesNo { NO } else { OTHER };
            let at_default = |sets: &Arguments| {
                sets.iter().all(|(parameter, value)| self.binding.defaults.get(parameter) == Some(value))
            };
            let taken = self.choices(&input.name).any(|(choice, bound)| choice == rest || at_default(&bound.sets));
            if input.ty.choices().contains(&rest) && !taken {
                let ground = self
                    .choices(&input.name)
                    .find(|(choice, _)| *choice == YES)
                    .map_or(Ground::Type, |(_, yes)| yes.ground);
                self.bind(&(input.name.clone(), rest.into()), Arguments::new(), ground);
            }
        }
    }

    /// The ways to give each of the rule's amounts a parameter of its own, the likeliest first.
    fn amount_bindings(&self, landmarks: Option<&Landmarks<'_>>) -> Vec<BTreeMap<String, InputBinding>> {
        let amounts = self.table.inputs.iter().filter_map(|input| Some((input, input.ty.unit()?)));
        let ways = amounts.map(|(input, unit)| {
            self.ways_to_bind(input, unit, landmarks).into_iter().map(|way| (input.name.clone(), way)).collect_vec()
        });
        let combined = ways.filter(|ways| !ways.is_empty()).multi_cartesian_product().take(MAX_AMOUNT_BINDINGS * 8);
        let distinct = combined.filter(|ways| ways.iter().flat_map(|(_, way)| way.parameters()).all_unique());
        distinct.map(BTreeMap::from_iter).take(MAX_AMOUNT_BINDINGS).collect()
    }

    fn ways_to_bind(&self, input: &Field, unit: &Unit, landmarks: Option<&Landmarks<'_>>) -> Vec<InputBinding> {
        let money = matches!(unit, Unit::Money(_));
        let slots =
            self.slots.iter().sorted_by_key(|slot| (!names_amount(&input.name, slot), slot.holds_money() != money));
        let limits = limits_on(self.table, &input.name);
        let mut ways = Vec::new();
        for slot in
            slots.filter(|slot| slot.kind != Kind::Length || limits.iter().all(|limit| limit.base <= MAX_LENGTH))
        {
            let ground = if names_amount(&input.name, slot) { Ground::Name } else { Ground::Type };
            let parameter = || slot.name().to_owned();
            // A unit that no name announces must be borne out by one of the rule's limits standing in the code.
            let evident = slot.kind == Kind::Duration || announced_scale(unit, &slot.words).is_some();
            let borne_out = |scale: &Decimal| {
                evident
                    || limits.is_empty()
                    || landmarks
                        .is_none_or(|landmarks| limits.iter().any(|limit| landmarks.bear_out(limit, *scale, ground)))
            };
            ways.extend(slot_scales(slot, unit).into_iter().filter(borne_out).map(|scale| InputBinding::Scaled {
                parameter: parameter(),
                scale,
                ground,
            }));
            match (&slot.kind, unit) {
                (_, Unit::Named(name)) if name.starts_with("char") && slot.parameter.ty == CodeType::Text => {
                    ways.push(InputBinding::LengthOf { parameter: parameter(), ground });
                }
                (Kind::Instant, Unit::Clock) => ways.push(InputBinding::ClockOf { parameter: parameter(), ground }),
                (Kind::Instant, Unit::Time(_)) => {
                    let others =
                        self.slots.iter().filter(|other| other.kind == Kind::Instant && other.name() != slot.name());
                    ways.extend(others.map(|to| InputBinding::Elapsed {
                        from: parameter(),
                        to: to.name().into(),
                        ground: Ground::Type,
                    }));
                }
                _ => {}
            }
        }
        ways
    }
}

/// The figures that the rule's rows, in any reading, compare an input with.
fn limits_on<'t>(table: &'t Table, input: &str) -> Vec<&'t Quantity> {
    let parts = table.rows.iter().flat_map(Row::clauses).flat_map(Clause::parts);
    parts
        .filter_map(|part| match part {
            Expr::Binary(operator, left, right) if operator.compares() && left.names() == [input] => right.literal(),
            _ => None,
        })
        .collect()
}

/// The scales at which a slot could hold an amount in `unit`.
fn slot_scales(slot: &Slot, unit: &Unit) -> Vec<Decimal> {
    match (&slot.kind, unit, announced_scale(unit, &slot.words)) {
        (Kind::Duration, Unit::Time(_) | Unit::Clock, _) => vec![unit.size()],
        (Kind::Length, Unit::Plain | Unit::Named(_), _) => vec![Decimal::ONE],
        (Kind::Number { .. }, _, Some(scale)) => vec![scale],
        // Something that says that it is in cents is no count and no duration.
        (Kind::Number { .. }, Unit::Time(_) | Unit::Clock | Unit::Named(_) | Unit::Percent, _)
            if announced_scale(&Unit::Money(String::new()), &slot.words).is_some_and(|scale| scale > Decimal::ONE) =>
        {
            Vec::new()
        }
        (Kind::Number { whole: false }, Unit::Money(_), _) => vec![Decimal::ONE, Decimal::ONE_HUNDRED],
        (Kind::Number { whole }, ..) => scales(unit).into_iter().filter(|scale| !whole || scale.is_integer()).collect(),
        _ => Vec::new(),
    }
}
