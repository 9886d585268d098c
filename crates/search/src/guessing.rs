//! Guesses the kind of a parameter that has no type, from what the code does with it and from its name.

use itertools::Itertools;
use proviso_languages::arena::{Harvest, Kind};
use proviso_plans::script::{Form, Term};
use proviso_words::words;

use crate::builder::{Builder, MAX_DEPTH};
use crate::lore::is_object;

const LIST_MEMBERS: &str =
    "length forEach map filter reduce push pop shift slice sort some every join concat indexOf includes append extend";
const TEXT_MEMBERS: &str = "length split trim replace match toLowerCase toUpperCase charAt charCodeAt codePointAt substr substring startsWith endsWith lower upper strip startswith endswith encode";
const MAP_MEMBERS: &str = "items keys values get hasOwnProperty";
const NUMBER_NAMES: &str =
    "n i x y count index size length number num total position limit width height offset min max value";
const TEXT_NAMES: &str = "name text string str key id message path word prefix label type format char";
const FUNCTION_NAMES: &str = "callback cb fn func function handler next predicate";
const LIST_NAMES: &str = "list array arr args";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

impl Builder<'_> {
    /// The kind itself, or a guess if it says nothing.
    pub fn settled(&mut self, name: &str, kind: &Kind) -> Kind {
        if *kind != Kind::Any {
            return kind.clone();
        }
        let declared = self.lore.kinds.get(name).cloned().filter(|_| self.chance(75));
        let guess = declared.or_else(|| self.chance(80).then(|| self.by_use(name)).flatten());
        guess.or_else(|| self.chance(65).then(|| self.by_name(name)).flatten()).unwrap_or_else(|| self.any_kind(name))
    }

    fn by_use(&mut self, name: &str) -> Option<Kind> {
        let uses = self.target.harvest.uses.get(name).filter(|_| self.depth <= MAX_DEPTH)?;
        let (member, _) = self.rng.choice(uses)?;
        let built_in = [
            (member == Harvest::CALLED, Kind::Function(Kind::Any.into())),
            (member == Harvest::INDEXED || is_among(LIST_MEMBERS, member), Kind::List(Kind::Any.into())),
            (
                member == Harvest::INDEXED || is_among(MAP_MEMBERS, member),
                Kind::Map(Kind::Any.into(), Kind::Any.into()),
            ),
            (is_among(TEXT_MEMBERS, member), Kind::Text),
        ];
        if let Some(kind) = self.pick(built_in.into_iter().filter(|it| it.0)).filter(|_| self.chance(85)) {
            return Some(kind.1);
        }
        let shared = |shape: &&String| {
            let own = self.target.shapes.get(*shape).into_iter();
            let names =
                own.flat_map(|it| it.members.iter().map(|it| &it.0).chain(it.methods.iter().map(|it| &it.name)));
            names.filter(|own| uses.iter().any(|it| it.0 == **own)).count()
        };
        let best = self
            .lore
            .makers
            .keys()
            .max_set_by_key(shared)
            .into_iter()
            .filter(|it| 2 * shared(it) >= uses.len())
            .collect_vec();
        let known = self.rng.choice(best).filter(|_| self.chance(75));
        Some(Kind::Object(known.map_or(name, String::as_str).into()))
    }

    fn by_name(&mut self, name: &str) -> Option<Kind> {
        let all = words(name);
        let last = all.last()?.as_str();
        let classes = self.lore.makers.keys().filter(|it| !it.contains(['{', '[']));
        if let Some(class) = self.pick(classes.filter(|it| it.to_lowercase().ends_with(last) && last.len() > 2)) {
            return Some(Kind::Object(class.clone()));
        }
        Some(match last {
            _ if is_among("is has should can keep", &all[0]) => Kind::Bool,
            _ if is_among(NUMBER_NAMES, last) => Kind::Integer,
            _ if is_among(TEXT_NAMES, last) => Kind::Text,
            _ if is_among(FUNCTION_NAMES, last) => Kind::Function(Kind::Any.into()),
            _ if is_among(LIST_NAMES, last) || last.ends_with('s') && self.chance(50) => Kind::List(Kind::Any.into()),
            _ => return None,
        })
    }

    pub fn any_kind(&mut self, name: &str) -> Kind {
        let Self { target, lore, spelling, .. } = *self;
        let is_flat = self.depth > 3;
        let found = match self.rng.u8(..if is_flat { 64 } else { 100 }) {
            ..24 => None,
            24..28 => Some(Kind::Real),
            28..50 => Some(Kind::Text),
            50..57 => Some(Kind::Bool),
            57..60 if !spelling.has_named_arguments => Some(Kind::OneOf(vec![Term::name("undefined")])),
            57..64 => Some(Kind::OneOf(vec![Form::Null.into()])),
            64..72 => Some(Kind::List(Kind::Any.into())),
            72..75 => Some(Kind::Function(Kind::Any.into())),
            75..79 => Some(Kind::Map(Kind::Any.into(), Kind::Any.into())),
            79..81 if !spelling.has_named_arguments => {
                Some(Kind::Within(Form::New.of([Term::name("Date")]), Kind::InstantText("Z").into()))
            }
            // It may be passed on, and go by another name there.
            79..85 => self.rng.choice(target.harvest.uses.keys()).cloned().map(Kind::Object),
            85..88 => Some(Kind::Object(name.into())),
            88..93 => self.variable(|it| is_object(it) || it == "function").map(|(it, _)| Kind::OneOf(vec![it])),
            _ => self.rng.choice(lore.makers.keys()).cloned().map(Kind::Object),
        };
        found.unwrap_or(Kind::Integer)
    }
}
