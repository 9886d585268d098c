//! Adds calls to a script, with the objects that they need.

use fastrand::Rng;
use itertools::Itertools;
use proviso_languages::Spelling;
use proviso_languages::arena::{Callable, GoalId, Harvest, Kind, Naming, Slot, Target};
use proviso_plans::script::{Form, Step, Term};

use crate::genome::{Genome, Line, renamed};
use crate::lore::{Lore, Way, callable, is_object};

pub const MAX_LINES: usize = 40;
/// Of values within values.
pub const MAX_DEPTH: usize = 5;
const FILLING_VERBS: [&str; 8] = ["add", "set", "put", "push", "insert", "append", "register", "save"];

pub struct Builder<'b> {
    pub target: &'b Target,
    pub lore: &'b Lore,
    pub spelling: &'static Spelling,
    pub rng: &'b mut Rng,
    pub lines: Genome,
    /// Where the next line goes. Only the variables before it can be used.
    pub cursor: usize,
    pub depth: usize,
    /// Of the names given out so far.
    pub serial: usize,
}

impl<'b> Builder<'b> {
    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn pick<T>(&mut self, all: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(all))
    }

    pub fn finish(mut self) -> Genome {
        self.lines.truncate(MAX_LINES);
        let mut places = 0..;
        renamed(self.lines, |_| format!("_s{}", places.next().unwrap_or_default()))
    }

    fn fresh_name(&mut self) -> String {
        self.serial += 1;
        format!("_n{}", self.serial)
    }

    pub fn insert(&mut self, line: Line) {
        self.lines.insert(self.cursor, line);
        self.cursor += 1;
    }

    pub fn emit(&mut self, term: Term, shape: &str) -> Term {
        let name = self.fresh_name();
        self.insert(Line::new(Step::value(Some(name.clone()), term), shape));
        Term::name(name)
    }

    /// Copies lines in, and gives the last one's variable. With `shares`, an object that is here stands in for theirs.
    pub fn splice(&mut self, lines: Genome, shares: bool) -> Option<Term> {
        let (mut lines, mut last) = (renamed(lines, |_| self.fresh_name()), None);
        let own = self.cursor;
        while !lines.is_empty() {
            let line = lines.remove(0);
            let shared = line.variable().filter(|(_, shape)| shares && is_object(shape) && !lines.is_empty());
            let here = shared.and_then(|(name, shape)| {
                let alike = self.lines[..own].iter().filter_map(Line::variable).filter(|it| it.1 == shape);
                Some((name.to_owned(), Term::name(self.rng.choice(alike.collect_vec())?.0)))
            });
            match here {
                Some(pair) => lines.iter_mut().for_each(|it| it.step.term.substitute(&[pair.clone()].into())),
                None => {
                    last = line.variable().map(|(name, _)| Term::name(name));
                    self.insert(line);
                }
            }
        }
        last
    }

    /// One of the variables in reach, or a member of one, whose shape will do.
    pub fn variable(&mut self, fits: impl Fn(&str) -> bool) -> Option<(Term, String)> {
        let variables = self.lines[..self.cursor].iter().filter_map(Line::variable).collect_vec();
        let whole = variables.iter().filter(|it| fits(it.1)).map(|(name, shape)| (*name, None, *shape)).collect_vec();
        let members = variables.iter().flat_map(|(name, shape)| {
            let members = self.target.shapes.get(*shape).into_iter().flat_map(|it| &it.members);
            members.map(|(member, shape)| (*name, Some(member), shape.as_str()))
        });
        let public = members.filter(|it| it.1.is_some_and(|it| !it.starts_with('_')) && fits(it.2));
        let all = if whole.is_empty() || self.rng.u8(..8) == 0 { public.chain(whole).collect() } else { whole };
        let (name, member, shape) = self.rng.choice(all)?;
        Some((member.into_iter().fold(Term::name(name), Term::member), shape.into()))
    }

    /// Mostly of the file's own code, and with an aim mostly of that goal's function.
    pub fn add_call(&mut self, aim: Option<GoalId>) {
        let Self { target, lore, .. } = *self;
        let wanted = aim.map(|goal| target.goals[goal].function.1.as_str());
        let aimed = self.pick(lore.entrances.iter().filter(|(_, name)| name.rsplit('.').next() == wanted));
        let way = match self.rng.u8(..100) {
            ..55 if aimed.is_some() => aimed,
            ..12 => self.rng.choice(&lore.leads),
            12..86 => self.rng.choice(&lore.entrances).or(self.rng.choice(&lore.leads)),
            _ => None,
        };
        match way {
            Some(way) => self.call(way),
            None if self.chance(60) && self.add_call_on_any() => {}
            None => self.rng.choice(&target.functions).into_iter().for_each(|it| drop(self.call_function(it))),
        }
    }

    /// Of a method of an object that is here, or else of a function that a call gave.
    pub fn add_call_on_any(&mut self) -> bool {
        let shapes = &self.target.shapes;
        let found = self.variable(|it| it == "function" || shapes.get(it).is_some_and(|it| !it.methods.is_empty()));
        let Some((receiver, shape)) = found else { return false };
        match shapes.get(&shape).and_then(|it| self.rng.choice(&it.methods)) {
            Some(method) => self.call_method(receiver, method),
            None => {
                let arguments = self.arguments(&Callable { is_variadic: true, ..Callable::default() });
                self.emit(receiver.call(arguments), "");
            }
        }
        true
    }

    fn call(&mut self, way: &Way) {
        match (&way.0, callable(self.target, way)) {
            (Some(shape), Some(method)) => {
                let receiver = self.object(shape, 90);
                self.call_method(receiver, method);
            }
            (None, Some(function)) => drop(self.call_function(function)),
            _ => {}
        }
    }

    pub fn call_method(&mut self, receiver: Term, method: &Callable) {
        let member = receiver.member(&method.name);
        let term = if method.is_property { member } else { member.call(self.arguments(method)) };
        self.emit(term, "");
    }

    pub fn call_function(&mut self, function: &Callable) -> Term {
        let callee = Term::name(&function.name);
        let owner = function.needs_owner.then(|| self.value(Harvest::OWNER, &Kind::Any));
        let arguments = self.arguments(function);
        let term = match (&function.makes, owner) {
            // A constructor of the old kind may guard against a call without `new`.
            (Some(_), _) if !function.is_inside || self.chance(97) => {
                Form::New.of([callee].into_iter().chain(arguments))
            }
            (_, Some(owner)) if !function.name.contains('.') => {
                callee.member("call").call([owner].into_iter().chain(arguments))
            }
            _ => callee.call(arguments),
        };
        self.emit(term, function.makes.as_deref().unwrap_or_default())
    }

    pub fn arguments(&mut self, function: &Callable) -> Vec<Term> {
        let has_names = self.spelling.has_named_arguments;
        let (mut arguments, mut is_naming) = (Vec::new(), function.slots.len() > 3 && !function.is_variadic);
        for slot in &function.slots {
            let leaving = match slot {
                Slot { is_optional: true, .. } => 45,
                _ if !self.target.is_loosely_typed => 0,
                Slot { kind: Kind::Any, .. } => 10,
                _ => 2,
            };
            if self.chance(leaving) {
                is_naming = true;
                if has_names { continue } else { break }
            }
            let value = self.value(&slot.name, &slot.kind);
            let is_named =
                slot.naming == Naming::Always || slot.naming == Naming::Maybe && (is_naming || slot.is_optional);
            is_naming |= is_named;
            arguments.push(if is_named { value.named(&slot.name) } else { value });
        }
        if function.is_variadic && !is_naming {
            let last = function.slots.last().cloned().unwrap_or_default();
            let kind = self.settled(&last.name, &last.kind);
            (0..self.rng.usize(..4)).for_each(|_| arguments.push(self.value(&last.name, &kind)));
        }
        arguments
    }

    /// Puts things into a new collection or registry, as an empty one takes few branches.
    pub fn fill(&mut self, object: &Term, shape: &str) {
        let methods = self.target.shapes.get(shape).into_iter().flat_map(|it| &it.methods);
        let filling =
            methods.filter(|it| !it.slots.is_empty() && FILLING_VERBS.iter().any(|verb| it.name.starts_with(verb)));
        if let Some(method) = self.pick(filling).filter(|_| self.depth < 3) {
            for _ in 0..self.rng.usize(1..6) {
                if self.lines.len() < MAX_LINES / 2 {
                    self.call_method(object.clone(), method);
                }
            }
        }
    }
}
