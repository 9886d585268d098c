//! What running scripts has taught: how objects are made, which calls lead into the file, and what is compared.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_languages::arena::{Arena, Callable, Kind, Slot, Target, Trace};
use proviso_plans::script::{Form, Step, Term};

use crate::genome::{Genome, Line, shape_of, slice};

/// For each shape, one for each way to make it.
const MAX_MAKERS: usize = 10;
const MAX_MAKER_LINES: usize = 10;
const MAX_UNNAMED_SHAPES: usize = 40;
const MAX_CONSTANTS: usize = 150;
const PRIMITIVES: [&str; 7] = ["", "boolean", "number", "string", "nothing", "function", "bigint"];

/// A function's name, after the shape whose method it is.
pub type Way = (Option<String>, String);

#[derive(Default)]
pub struct Lore {
    pub makers: BTreeMap<String, Vec<Genome>>,
    /// Calls of the file's own code.
    pub entrances: Vec<Way>,
    /// Calls of other code that ran the file's.
    pub leads: Vec<Way>,
    pub texts: Vec<String>,
    pub numbers: Vec<f64>,
    /// The kind that a name has wherever it is declared with one.
    pub kinds: BTreeMap<String, Kind>,
    pub enumerations: Vec<Vec<Term>>,
    /// Functions that throw: the standard error, and each of the project's own.
    pub failures: Vec<Term>,
}

pub fn is_object(shape: &str) -> bool {
    !PRIMITIVES.contains(&shape)
}

pub fn callable<'t>(target: &'t Target, (owner, name): &Way) -> Option<&'t Callable> {
    let all = match owner {
        Some(shape) => &target.shapes.get(shape)?.methods,
        None => &target.functions,
    };
    all.iter().find(|it| it.name == *name)
}

/// What a call calls.
pub fn way_of(lines: &[Line], call: &Term) -> Option<Way> {
    let callee = if call.is_call() { &call.parts[0] } else { call };
    match (&callee.form, callee.parts.first().map(|it| &it.form)) {
        (Form::Name(name), _) => Some((None, name.clone())),
        (Form::Member(name), Some(Form::Name(owner))) => Some(match shape_of(lines, owner) {
            Some(shape) => (Some(shape.into()), name.clone()),
            None => (None, format!("{owner}.{name}")),
        }),
        _ => None,
    }
}

impl Lore {
    pub fn new(arena: &dyn Arena) -> Self {
        let (mut lore, target) = (Self::default(), arena.target());
        let is_error = |shape: &&String| {
            target.shapes.get(*shape).is_some_and(|it| it.bases.iter().any(|it| it == "Error" || it == "Exception"))
        };
        let errors = target.functions.iter().filter(|it| it.makes.as_ref().filter(is_error).is_some());
        lore.failures = errors.map(|it| Some(it.name.as_str())).chain([None]).map(|it| arena.failing(it)).collect();
        target.records.values().flatten().for_each(|slot| lore.note_slot(slot));
        for function in &target.functions {
            function.slots.iter().for_each(|slot| lore.note_slot(slot));
            lore.entrances.extend(function.is_inside.then(|| (None, function.name.clone())));
            function.makes.iter().for_each(|shape| lore.note_shape(target, shape));
        }
        target.values.iter().for_each(|(_, shape)| lore.note_shape(target, shape));
        lore
    }

    fn note_slot(&mut self, Slot { name, kind, .. }: &Slot) {
        if *kind != Kind::Any {
            self.kinds.entry(name.clone()).or_insert_with(|| kind.clone());
        }
        let inner = std::iter::successors(Some(kind), |it| match it {
            Kind::Optional(inner) | Kind::List(inner) | Kind::Within(_, inner) => Some(inner),
            _ => None,
        });
        if let Some(Kind::OneOf(members)) = inner.last()
            && !self.enumerations.contains(members)
        {
            self.enumerations.push(members.clone());
        }
    }

    fn note_shape(&mut self, target: &Target, shape: &str) {
        if is_object(shape) && !self.makers.contains_key(shape) {
            self.makers.insert(shape.into(), Vec::new());
            for method in target.shapes.get(shape).iter().flat_map(|it| &it.methods) {
                method.slots.iter().for_each(|slot| self.note_slot(slot));
                self.entrances.extend(method.is_inside.then(|| (Some(shape.into()), method.name.clone())));
            }
        }
    }

    pub fn learn(&mut self, target: &Target, lines: &[Line], trace: &Trace, is_seed: bool) {
        for (at, line) in lines.iter().enumerate() {
            let way = line.is_inside().then(|| way_of(lines, &line.step.term)).flatten();
            let is_lead =
                |way: &Way| callable(target, way).is_some_and(|it| !it.is_inside) && !self.leads.contains(way);
            self.leads.extend(way.filter(is_lead));
            if let Some((_, shape)) = line.variable().filter(|(_, shape)| is_object(shape)) {
                self.learn_maker(target, shape, &lines[..=at], is_seed);
                if is_seed {
                    self.learn_parts(target, &lines[..=at]);
                }
            }
        }
        let compared = trace.misses.iter().filter_map(|it| it.operands.as_ref()).map(|[_, constant]| constant);
        let written = lines.iter().filter(|_| is_seed).flat_map(|it| it.step.term.all());
        // A large one is mostly a date as a count of days, and as the size of something it would only cost time.
        let compared = compared.filter(|it| it.as_number().is_none_or(|it| it.abs() < 1e5));
        for term in compared.chain(written) {
            match (&term.form, term.as_number()) {
                (Form::Text(text), _) => remember(&mut self.texts, text),
                (_, Some(number)) if number.abs() < 1e9 => remember(&mut self.numbers, &number),
                _ => {}
            }
        }
    }

    /// A test's harness holds the services and fakes that it has wired up, also those that this test does not use.
    fn learn_parts(&mut self, target: &Target, lines: &[Line]) {
        let Some((whole, shape)) = lines.last().and_then(Line::variable) else { return };
        let members = target.shapes.get(shape).into_iter().flat_map(|it| &it.members);
        for (member, own) in members.filter(|(name, own)| !name.starts_with('_') && target.shapes.contains_key(own)) {
            let step = Step {
                head: member.clone(),
                ..Step::value(Some(format!("{whole}_")), Term::name(whole).member(member))
            };
            if target.shapes[own].methods.iter().any(|it| !it.is_property) {
                self.learn_maker(target, own, &[lines, &[Line::new(step, own)]].concat(), true);
            }
        }
    }

    fn learn_maker(&mut self, target: &Target, shape: &str, lines: &[Line], is_seed: bool) {
        let is_unnamed = |it: &&str| it.contains('{');
        let unnamed = || self.makers.keys().map(String::as_str).filter(is_unnamed).count();
        if !is_seed && is_unnamed(&shape) && !self.makers.contains_key(shape) && unnamed() >= MAX_UNNAMED_SHAPES {
            return;
        }
        self.note_shape(target, shape);
        let (makers, term) = (self.makers.entry(shape.into()).or_default(), &lines[lines.len() - 1].step.term);
        let known = makers.iter().filter_map(|it| it.last()).map(|it| &it.step.term).collect_vec();
        // Seeds make their objects in many useful ways, but chance mostly in one.
        let is_known = |it: &&Term| {
            it.last_name() == term.last_name()
                && (!is_seed || *it == term && !term.names().any(|it| it.starts_with('_')))
        };
        if known.len() < MAX_MAKERS && !known.iter().any(is_known) {
            let maker = slice(lines, is_seed);
            let is_new = makers.iter().all(|it| !it.iter().map(|it| &it.step).eq(maker.iter().map(|it| &it.step)));
            makers.extend((is_new && maker.len() <= MAX_MAKER_LINES).then_some(maker));
        }
    }
}

fn remember<T: Clone + PartialEq>(all: &mut Vec<T>, one: &T) {
    if all.len() < MAX_CONSTANTS && !all.contains(one) {
        all.push(one.clone());
    }
}
