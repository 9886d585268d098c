//! Makes a value of a kind, from the code's constants, the script's own values and chance.

use itertools::Itertools;
use proviso_languages::arena::{Harvest, Kind, Shape, Slot, Target};
use proviso_plans::script::{Form, Term};

use crate::builder::{Builder, MAX_DEPTH, MAX_LINES};
use crate::genome::Line;
use crate::literals::{amount, later, sample, with_amount};

const WORDS: [&str; 12] = ["a", "b", "c", "abc", "abcd", "key", "Name", "two words", "/a", "/a/:b", "a.txt", "12"];
const FIRST_DAY: &str = "2025-01-01";

impl Builder<'_> {
    /// `name` is that of the parameter or the field that it is for.
    pub fn value(&mut self, name: &str, kind: &Kind) -> Term {
        if self.depth > MAX_DEPTH + 2 {
            return Form::Null.into();
        }
        self.depth += 1;
        let is_doubted = self.target.is_loosely_typed && self.chance(2);
        let kind = if is_doubted { self.any_kind(name) } else { self.settled(name, kind) };
        let value = self.reference(name, &kind).unwrap_or_else(|| self.of_kind(name, &kind));
        self.depth -= 1;
        value
    }

    /// For `order_id`, the `id` of an order that is here: chance would not guess what a helper has put there.
    fn reference(&mut self, name: &str, kind: &Kind) -> Option<Term> {
        let wanted = Some(proviso_words::words(name).concat()).filter(|it| !it.is_empty() && *kind == Kind::Text)?;
        let members = self.lines[..self.cursor].iter().filter_map(Line::variable).flat_map(|(variable, shape)| {
            let members = self.target.shapes.get(shape).into_iter().flat_map(|it| &it.members);
            members.filter(|it| it.1 == "string").map(move |(member, _)| (variable, member))
        });
        let fitting = members.filter(|(_, member)| wanted.ends_with(&member.replace('_', "").to_lowercase()));
        let found =
            self.rng.choice(fitting.collect_vec()).map(|(variable, member)| Term::name(variable).member(member));
        found.filter(|_| self.chance(75))
    }

    fn of_kind(&mut self, name: &str, kind: &Kind) -> Term {
        let count = if self.depth > MAX_DEPTH { 0 } else { [0, 1, 1, 2, 2, 3, 3, 4][self.rng.usize(..8)] };
        match kind {
            Kind::Any | Kind::Integer => Term::number(self.number().round() + 0.0),
            Kind::Bool => Form::Bool(self.rng.bool()).into(),
            Kind::Real => with_amount(&Term::number(0), self.number()),
            Kind::NumberText => with_amount(&Term::text(""), self.number()),
            Kind::Text => Term::text(self.text()),
            Kind::DayText => self.near(FIRST_DAY.into()),
            Kind::InstantText(ending) => self.near(format!("{FIRST_DAY}T12:00:00{ending}")),
            Kind::OneOf(members) => self.rng.choice(members).cloned().unwrap_or(Form::Null.into()),
            Kind::Optional(_) if self.chance(25) || self.depth > MAX_DEPTH => Form::Null.into(),
            Kind::Optional(inner) => self.value(name, inner),
            Kind::List(item) => {
                let name = name.trim_end_matches('s');
                let item = self.settled(name, item);
                Form::list().of((0..count).map(|_| self.value(name, &item)).collect_vec())
            }
            Kind::Map(key, item) => {
                let item = self.settled("", item);
                let mut entry = |_| {
                    let key = if **key == Kind::Any { Term::text(self.text()) } else { self.value("key", key) };
                    let value = self.value("", &item);
                    self.entry(key, value)
                };
                Form::record().of((0..count).map(&mut entry).unique_by(|it| it.form.clone()).collect_vec())
            }
            Kind::Function(_) if self.chance(8) => {
                self.lore.failures[self.rng.usize(..self.lore.failures.len())].clone()
            }
            Kind::Function(result) => Form::Callback(0).of([self.value("result", result)]),
            Kind::Object(shape) => self.object(shape, 55),
            Kind::Within(call, inner) => {
                let mut call = call.clone();
                call.parts.push(self.of_kind(name, inner));
                call
            }
        }
    }

    pub fn entry(&self, key: Term, value: Term) -> Term {
        match key.form {
            _ if self.spelling.has_named_arguments => Form::Entry.of([key, value]),
            Form::Text(name) | Form::Number(name) => value.named(name),
            _ => Form::Entry.of([key.between("[", "]"), value]),
        }
    }

    /// One that the script has already, so that a key that was put in is also asked for.
    fn written<T>(&mut self, read: impl Fn(&Term) -> Option<T>) -> Option<T> {
        let all = self.lines.iter().flat_map(|it| it.step.term.all()).filter_map(read).collect_vec();
        self.rng.choice(all)
    }

    pub fn number(&mut self) -> f64 {
        let found = match self.rng.u8(..100) {
            ..15 => self.written(amount),
            15..42 => {
                self.rng.choice(&self.target.harvest.numbers).map(|it| it + [0.0, 0.0, 1.0, -1.0][self.rng.usize(..4)])
            }
            42..52 => self.rng.choice(&self.lore.numbers).copied(),
            52..56 => Some(-f64::from(self.rng.u8(1..10))),
            56..60 => Some(f64::from(self.rng.u8(1..200)) / 20.0),
            60..72 => Some(f64::from(self.rng.u8(1..100)) * 10f64.powi(self.rng.i32(0..4))),
            _ => None,
        };
        found.unwrap_or_else(|| self.rng.u8(..13).into())
    }

    pub fn text(&mut self) -> String {
        let Harvest { texts, patterns, .. } = &self.target.harvest;
        let found = match self.rng.u8(..100) {
            ..20 => self.written(|it| if let Form::Text(text) = &it.form { Some(text.clone()) } else { None }),
            20..45 => self.rng.choice(texts).cloned(),
            45..57 => self.rng.choice(&self.lore.texts).cloned(),
            57..70 => self.rng.choice(patterns).and_then(|it| sample(it, self.rng)),
            70..74 => Some(String::new()),
            74..76 => Some(FIRST_DAY.into()),
            _ => None,
        };
        found.unwrap_or_else(|| WORDS[self.rng.usize(..WORDS.len())].into())
    }

    /// Near a date of the same form that the script has, or else near this one.
    fn near(&mut self, first: String) -> Term {
        let is_alike = |it: &Term| matches!(&it.form, Form::Text(text) if text.len() == first.len());
        let own = self.written(|it| later(it, 0.0).filter(is_alike)).filter(|_| self.chance(70));
        let start = own.unwrap_or(Term::text(first));
        let days = if self.chance(50) { self.number().round() } else { self.rng.i16(-400..400).into() };
        later(&start, days).unwrap_or(start)
    }

    /// Whether a value of this shape will do for the class, the interface or the record.
    pub fn fits(&self, shape: &str, wanted: &str) -> bool {
        fits(self.target, shape, wanted)
    }

    /// `reuse` is the chance in percent of one that is here already.
    pub fn object(&mut self, wanted: &str, reuse: u8) -> Term {
        let Self { target, lore, .. } = *self;
        let is_cramped = self.depth > MAX_DEPTH || self.lines.len() > MAX_LINES;
        if (is_cramped || self.chance(reuse))
            && let Some((variable, _)) = self.variable(|shape| fits(target, shape, wanted))
        {
            return variable;
        }
        let shapes = lore.makers.iter().filter(|(shape, _)| self.fits(shape, wanted)).collect_vec();
        let is_described = target.records.contains_key(wanted) && !target.shapes.contains_key(wanted);
        let chosen = self.rng.choice(shapes).filter(|_| !is_cramped && (!is_described || self.chance(65)));
        let Some((shape, makers)) = chosen else { return self.record(wanted) };
        let constructor = target.functions.iter().find(|it| it.makes.as_ref() == Some(shape));
        let value = self.pick(target.values.iter().filter(|it| it.1 == *shape));
        let made = match (constructor, self.rng.choice(makers), value) {
            (Some(constructor), maker, _)
                if maker.is_none() || self.chance(if constructor.slots.len() > 3 { 25 } else { 45 }) =>
            {
                Some(self.call_function(constructor))
            }
            (_, maker, Some((value, _))) if maker.is_none() || self.chance(40) => return value.clone(),
            (_, Some(maker), _) => {
                let start = self.cursor;
                let made = self.splice(maker.clone(), false);
                if self.chance(60) {
                    let at = self.rng.usize(start..self.cursor);
                    self.vary_line(at);
                }
                made
            }
            _ => None,
        };
        let Some(made) = made else { return self.record(wanted) };
        if self.chance(50) {
            self.fill(&made, shape);
        }
        made
    }

    /// A plain object with the type's fields or, if nothing describes it, with those that the code takes from the name.
    fn record(&mut self, wanted: &str) -> Term {
        let fields = self.fields(wanted);
        let mut parts = Vec::new();
        for Slot { name, kind, is_optional, .. } in &fields {
            if !(*is_optional && (self.depth > MAX_DEPTH || self.chance(if fields.len() > 4 { 55 } else { 25 }))) {
                parts.push(self.value(name, kind).named(name));
            }
        }
        if self.spelling.has_named_arguments && !self.target.records.contains_key(wanted) && self.chance(40) {
            parts = parts
                .into_iter()
                .map(|it| Form::Entry.of([Term::text(key_of(&it).unwrap_or_default()), it.unnamed().clone()]))
                .collect();
        }
        Form::record().of(parts)
    }

    pub fn fields(&self, wanted: &str) -> Vec<Slot> {
        let used = self.target.harvest.uses.get(wanted).into_iter().flatten();
        let guessed = used.filter(|(name, _)| ![Harvest::CALLED, Harvest::INDEXED].contains(&name.as_str()));
        let slot = |(name, is_called): &(String, bool)| Slot {
            name: name.clone(),
            kind: if *is_called { Kind::Function(Kind::Any.into()) } else { Kind::Any },
            is_optional: !is_called,
            ..Slot::default()
        };
        let guessed = || guessed.unique_by(|it| &it.0).take(12).map(slot).collect();
        self.target.records.get(wanted).cloned().unwrap_or_else(guessed)
    }
}

/// The name of a field, an entry or a named argument.
pub fn key_of(part: &Term) -> Option<&str> {
    match (&part.form, part.parts.first().map(|it| &it.form)) {
        (Form::Named(name), _) | (Form::Entry, Some(Form::Text(name))) => Some(name),
        _ => None,
    }
}

fn fits(target: &Target, shape: &str, wanted: &str) -> bool {
    let has_all = |own: &Shape, slots: &[Slot]| {
        let has =
            |name: &String| own.members.iter().any(|it| it.0 == *name) || own.methods.iter().any(|it| it.name == *name);
        slots.iter().any(|it| has(&it.name))
            && slots.iter().all(|it| it.is_optional || matches!(it.kind, Kind::Optional(_)) || has(&it.name))
    };
    let slots = target.records.get(wanted).filter(|_| !target.shapes.contains_key(wanted));
    shape == wanted
        || target
            .shapes
            .get(shape)
            .is_some_and(|own| own.bases.iter().any(|it| it == wanted) || slots.is_some_and(|it| has_all(own, it)))
}
