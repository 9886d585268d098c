//! Changes a script. A line is never moved or removed without those that are linked to it.

use itertools::Itertools;
use proviso_languages::arena::{GoalId, Kind, Slot};
use proviso_plans::script::{Form, Step, Term};

use crate::builder::{Builder, MAX_DEPTH, MAX_LINES};
use crate::genome::{Line, shape_of, slice, without};
use crate::literals::{amount, is_literal, is_year, later, with_amount};
use crate::lore::{callable, is_object, way_of};
use crate::values::key_of;

const MAX_ITEMS: usize = 14;
const MAX_TEXT_CHARS: usize = 60;

impl Builder<'_> {
    pub fn mutate(&mut self, mate: &[Line], aim: Option<GoalId>) {
        let count = self.lines.len();
        self.cursor = if self.chance(55) { count } else { self.rng.usize(..=count) };
        let Some(at) = self.rng.choice(0..count) else { return self.add_call(aim) };
        match self.rng.u8(..100) {
            ..42 => self.vary_line(at),
            42..56 if count < MAX_LINES => self.add_call(aim),
            42..65 if count < MAX_LINES => drop(self.add_call_on_any()),
            42..76 if count < MAX_LINES => self.repeat(at),
            42..83 if count < MAX_LINES => self.cross(mate),
            42..87 if count < MAX_LINES => self.assign(),
            _ => self.lines = without(&self.lines, |it| it == at),
        }
    }

    /// Crossover: one of the mate's calls, with what it needs or on this script's own objects.
    fn cross(&mut self, mate: &[Line]) {
        if let Some(at) = self.pick(mate.iter().positions(Line::is_inside)) {
            let (history, shares) = (self.rng.bool(), self.rng.bool());
            self.splice(slice(&mate[..=at], history), shares);
        }
    }

    /// Again with other values, which is how a structure grows deep.
    fn repeat(&mut self, at: usize) {
        let line = self.lines[at].clone();
        self.cursor = at + 1;
        for _ in 0..[1, 1, 2, 4, 8][self.rng.usize(..5)] {
            self.splice(vec![line.clone()], false);
            if self.chance(85) {
                self.vary_line(self.cursor - 1);
            }
        }
    }

    /// Sets a public field, for the states that no call leads to.
    fn assign(&mut self) {
        let shapes = &self.target.shapes;
        let Some((owner, shape)) = self.variable(|it| shapes.get(it).is_some_and(|it| !it.members.is_empty())) else {
            return;
        };
        let public = shapes[&shape].members.iter().filter(|(name, _)| name.starts_with(char::is_alphabetic));
        if let Some((member, own)) = self.pick(public) {
            let kind = self.kind_of_member(&shape, member, own);
            let parts = [owner.member(member), self.value(member, &kind)];
            let statement = Form::Verbatim(["", " = ", ""].map(String::from).into()).of(parts);
            self.insert(Line::new(Step::statement(statement), ""));
        }
    }

    /// What the new values need is put before the line, and the cursor stays at the line that it was at.
    pub fn vary_line(&mut self, at: usize) {
        let (cursor, count, line) = (self.cursor, self.lines.len(), self.lines[at].clone());
        if self.depth > MAX_DEPTH {
            return;
        }
        (self.cursor, self.depth) = (at, self.depth + 1);
        let mut term = line.step.term.clone();
        match line.variable() {
            Some((_, shape))
                if term.is_call() && is_object(shape) && self.chance(30) && self.override_field(&mut term, shape) => {}
            _ if matches!(term.form, Form::Member(_) | Form::Name(_)) => {}
            _ if term.is_call() => self.vary_call(&mut term),
            _ => self.vary(&mut term, &Slot { name: line.step.head, ..Slot::default() }),
        }
        self.lines[self.cursor].step.term = term;
        (self.cursor, self.depth) = (cursor + if cursor > at { self.lines.len() - count } else { 0 }, self.depth - 1);
    }

    /// Test helpers take the fields that are to differ from their defaults, by name or in one object.
    fn override_field(&mut self, call: &mut Term, shape: &str) -> bool {
        let members = self.target.shapes.get(shape).into_iter().flat_map(|it| &it.members);
        let Some((name, own)) = self.pick(members).filter(|_| call.form == Form::Call) else { return false };
        let has_names = self.spelling.has_named_arguments;
        if !has_names && call.parts.len() == 1 {
            call.parts.push(Form::record().into());
        }
        let holder = if has_names { Some(call) } else { call.parts.last_mut().filter(|it| it.form == Form::record()) };
        let Some(holder) = holder.filter(|it| it.field(name).is_none()) else { return false };
        let kind = self.kind_of_member(shape, name, own);
        holder.parts.push(self.value(name, &kind).named(name));
        true
    }

    /// `own` is the shape that the member was seen to have.
    fn kind_of_member(&self, shape: &str, member: &str, own: &str) -> Kind {
        let records = self.target.records.iter().filter(|(name, _)| self.fits(shape, name));
        let declared = records.flat_map(|(_, fields)| fields).find(|it| it.name == member).map(|it| &it.kind);
        declared.or(self.lore.kinds.get(member)).cloned().unwrap_or_else(|| match own {
            "boolean" => Kind::Bool,
            "number" => Kind::Real,
            "string" => Kind::Text,
            _ if self.lore.makers.contains_key(own) => Kind::Object(own.into()),
            _ => Kind::Any,
        })
    }

    fn vary(&mut self, term: &mut Term, slot: &Slot) {
        let siblings = self.lore.enumerations.iter().find(|it| it.contains(term));
        let is_typed = slot.kind != Kind::Any;
        let is_renewed = !slot.name.is_empty() && self.chance(if is_typed { 25 } else { 18 });
        match &term.form {
            _ if is_renewed => *term = self.value(&slot.name, &slot.kind),
            _ if let Some(members) = siblings => *term = members[self.rng.usize(..members.len())].clone(),
            _ if is_literal(term) => *term = self.nudged(term, slot.kind == Kind::Integer),
            Form::Call | Form::New => self.vary_call(term),
            Form::List(..) => self.vary_list(term, slot),
            Form::Record(_) => self.vary_record(term, slot),
            Form::Name(name) if let Some(shape) = shape_of(&self.lines, name).filter(|it| is_object(it)) => {
                let shape = shape.to_owned();
                *term = self.object(&shape, 60);
            }
            Form::Name(_) | Form::Null | Form::Member(_) if !slot.name.is_empty() => {
                *term = self.value(&slot.name, &slot.kind)
            }
            Form::Callback(_) => self.vary(&mut term.parts[0], &Slot { name: "result".into(), ..Slot::default() }),
            _ => {
                if let Some((route, _)) = self.pick(term.routes().into_iter().filter(|(_, it)| is_literal(it))) {
                    self.vary(term.at_mut(&route), &Slot::default());
                }
            }
        }
    }

    fn vary_call(&mut self, call: &mut Term) {
        let function = way_of(&self.lines, call).and_then(|way| callable(self.target, &way));
        let at = self.rng.choice(1..call.parts.len());
        match (function, at) {
            (Some(function), _) if at.is_none() || self.chance(12) => {
                call.parts.truncate(1);
                call.parts.extend(self.arguments(function));
            }
            (Some(function), _) if self.chance(15) && self.add_argument(call, &function.slots) => {}
            (_, Some(at)) => {
                let (slots, key) =
                    (function.map_or(&[][..], |it| &it.slots), key_of(&call.parts[at]).map(String::from));
                let slot = key.as_ref().map_or(slots.get(at - 1), |key| slots.iter().find(|it| it.name == *key));
                // The arguments of a standard constructor, such as a date's, are only nudged.
                let unknown =
                    if call.parts[0].last_name() == Some("call") || function.is_some() { "argument" } else { "" };
                let slot =
                    slot.cloned().unwrap_or(Slot { name: key.clone().unwrap_or(unknown.into()), ..Slot::default() });
                self.vary(if key.is_some() { &mut call.parts[at].parts[0] } else { &mut call.parts[at] }, &slot);
            }
            _ => {}
        }
    }

    fn add_argument(&mut self, call: &mut Term, slots: &[Slot]) -> bool {
        let has_names = self.spelling.has_named_arguments;
        let placed = call.parts[1..].iter().filter(|it| key_of(it).is_none()).count();
        let missing = slots.iter().skip(placed).filter(|it| call.field(&it.name).is_none());
        let Some(slot) = self.pick(missing.take(if has_names { usize::MAX } else { 1 })) else { return false };
        let value = self.value(&slot.name, &slot.kind);
        call.parts.push(if has_names { value.named(&slot.name) } else { value });
        true
    }

    fn vary_list(&mut self, list: &mut Term, slot: &Slot) {
        let kind = if let Kind::List(item) = &slot.kind { (**item).clone() } else { Kind::Any };
        let item = Slot { name: slot.name.trim_end_matches('s').into(), kind, ..Slot::default() };
        match (self.rng.choice(0..list.parts.len()), self.rng.u8(..100)) {
            (None, _) => list.parts.push(self.value(&item.name, &item.kind)),
            (Some(at), ..18) => drop(list.parts.remove(at)),
            (Some(at), ..55) if list.parts.len() < MAX_ITEMS => {
                let mut copy = list.parts[at].clone();
                if self.chance(75) {
                    self.vary(&mut copy, &item);
                }
                list.parts.insert(self.rng.usize(..=list.parts.len()), copy);
            }
            (Some(at), _) => self.vary(&mut list.parts[at], &item),
        }
    }

    fn vary_record(&mut self, record: &mut Term, slot: &Slot) {
        let inner = if let Kind::Optional(inner) = &slot.kind { inner } else { &slot.kind };
        let fields = self.fields(if let Kind::Object(name) = inner { name } else { &slot.name });
        let missing = fields.iter().filter(|it| record.parts.iter().all(|own| key_of(own) != Some(&it.name)));
        match (self.pick(missing), self.rng.choice(0..record.parts.len())) {
            (Some(field), at) if at.is_none() || self.chance(35) => {
                let value = self.value(&field.name, &field.kind);
                self.set_field(record, &field.name, value);
            }
            (_, Some(at)) => {
                let name = key_of(&record.parts[at]).unwrap_or_default().to_owned();
                let field = fields.into_iter().find(|it| it.name == name);
                if field.as_ref().is_none_or(|it| it.is_optional) && self.chance(12) {
                    record.parts.remove(at);
                } else if let Some(value) = record.parts[at].parts.last_mut() {
                    self.vary(value, &field.unwrap_or(Slot { name, ..Slot::default() }));
                }
            }
            _ => {}
        }
    }

    pub fn set_field(&self, record: &mut Term, name: &str, value: Term) {
        let is_object = record.parts.iter().all(|it| it.form != Form::Entry);
        record.parts.retain(|it| key_of(it) != Some(name));
        record.parts.push(if is_object { value.named(name) } else { self.entry(Term::text(name), value) });
    }

    /// A literal of the same sort, mostly a near one.
    fn nudged(&mut self, literal: &Term, is_whole: bool) -> Term {
        let sign = if self.rng.bool() { 1.0 } else { -1.0 };
        let days = if self.chance(10) { 1.0 / 24.0 } else { self.number().round().max(1.0) };
        match (&literal.form, amount(literal)) {
            (Form::Bool(value), _) => Form::Bool(!value).into(),
            (_, Some(own)) if is_year(literal) && self.chance(90) => Term::number(own + sign),
            (_, Some(own)) => {
                let moved = match self.rng.u8(..100) {
                    ..45 => self.number(),
                    45..62 => own + sign,
                    62..85 => own + sign * (own.abs().max(4.0) * self.rng.f64().powi(3)),
                    85..93 => own * [2.0, 0.5, 10.0, 0.1][self.rng.usize(..4)],
                    _ => own + sign / 100.0,
                };
                let keeps_whole = is_whole || own.fract() == 0.0 && self.chance(85);
                with_amount(literal, if keeps_whole { moved.round() } else { moved })
            }
            _ if let Some(moved) = later(literal, sign * days) => moved,
            (Form::Text(own), _) if own.len() < MAX_TEXT_CHARS && self.chance(45) => {
                let cut = self.pick(own.char_indices().map(|(at, _)| at).chain([own.len()])).unwrap_or_default();
                Term::text(match self.rng.u8(..4) {
                    0 => own[..cut].to_owned(),
                    1 => own.clone() + &self.text(),
                    2 => self.text() + own,
                    _ => format!("{}{}{}", &own[..cut], self.rng.lowercase(), &own[cut..]),
                })
            }
            _ => Term::text(self.text()),
        }
    }
}
