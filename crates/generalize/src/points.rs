//! Variation points without a model: every place in a test that the code's types and constants offer other settings for.

use std::collections::HashSet;

use itertools::Itertools;
use jiff::civil::Date;
use proviso_domain::{CodeIndex, CodeType, Function, Shape, Symbol, Variable};
use proviso_languages::Spelling;
use proviso_plans::script::{Form, Step, Term, words_of};
use proviso_plans::template::{Point, Role, Template, marker};
use proviso_words::words;

use crate::Origin;
use crate::origin::{ByName, DEPTH, by_name, resolve};
use crate::values::Landmarks;

const MAX_POINTS: usize = 100;
const MAX_MEMBERS: usize = 14;
/// A test that mocks a collaborator says that its details do not matter.
const MOCKING: &str =
    "mock Mock MagicMock AsyncMock patch spy spyOn when given doReturn doThrow stub fn create_autospec EXPECT On";
const MONTHS: &str = "january february march april may june july august september october november december";

pub fn propose_points(origin: &Origin<'_>) -> Template {
    let reach = origin.index.reach(origin.function, DEPTH);
    let terms = origin.steps.iter().flat_map(|(_, step)| step.term.all()).map(Term::opened).collect_vec();
    let mut finder = Finder {
        origin,
        index: origin.index,
        spelling: origin.source.spelling(),
        functions: by_name(origin.index),
        landmarks: Landmarks::of(origin.index, &reach),
        mentioned: reach.iter().flat_map(|it| words_of(&it.listing.source)).collect(),
        terms: terms.iter().flat_map(Term::all).cloned().collect(),
        points: Vec::new(),
    };
    // The call comes first, so that its arguments get the plain names and are not crowded out.
    let order = origin.steps.iter().enumerate().filter(|(_, (role, _))| *role != Role::Then).rev();
    let mut steps = origin.steps.iter().map(|(_, step)| step.clone()).collect_vec();
    for (at, (_, Step { names, term, .. })) in order {
        steps[at].term =
            finder.mark(term, Place { name: names.first().map_or("", String::as_str), ..Place::default() });
    }
    Template { points: finder.points, ..origin.template_of(steps.into_iter()) }
}

struct Finder<'a> {
    origin: &'a Origin<'a>,
    index: &'a CodeIndex,
    spelling: &'static Spelling,
    functions: ByName<'a>,
    landmarks: Landmarks,
    /// The words of the focal function and of those that it calls.
    mentioned: HashSet<&'a str>,
    /// Everything in the test.
    terms: Vec<Term>,
    points: Vec<Point>,
}

/// What is known of where a term stands.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    name: &'a str,
    ty: Option<&'a CodeType>,
    /// A dot follows it, or its address is taken.
    is_owner: bool,
}

impl<'a> Finder<'a> {
    /// The term with a marker for each point in it.
    fn mark(&mut self, term: &Term, place: Place) -> Term {
        let is_mocking =
            |it: &Term| it.is_call() && it.last_name().is_some_and(|name| MOCKING.split(' ').contains(&name));
        if self.points.len() >= MAX_POINTS || std::iter::successors(Some(term), |it| it.parts.first()).any(is_mocking) {
            return term.clone();
        }
        let (rows, term) = if term.form == Form::Rows { (&term.parts[1..], &term.parts[0]) } else { (&[][..], term) };
        let marked = self.inside(term, place);
        let opens = self.opening(&marked, place);
        let own = self.spelling.term(&marked);
        let others = rows
            .iter()
            .cloned()
            .chain(self.others(term, &marked, place))
            .map(|it| self.spelling.term(&it))
            .collect_vec();
        let plain = self.spelling.term(term);
        let settings =
            others.into_iter().chain(self.failures(&own, place)).filter(|it| *it != plain).unique().collect_vec();
        if settings.is_empty() && opens.is_none() {
            return marked;
        }
        self.add(
            Some(place.name).filter(|it| !it.is_empty()).or(term.last_name()).unwrap_or("value"),
            Point { own, opens, settings, ..Point::default() },
        )
    }

    fn add(&mut self, name: &str, point: Point) -> Term {
        let name = Some(words(name).join(" ")).filter(|it| !it.is_empty()).unwrap_or("value".into());
        let mut names = [name.clone()].into_iter().chain((2..).map(|copy| format!("{name} {copy}")));
        let name = names.find(|name| self.points.iter().all(|it| it.name != *name)).expect("the names never end");
        self.points.push(Point { name: name.clone(), ..point });
        Term::source(marker(&name))
    }

    /// What a helper or a constant stands for, if there are points in that.
    fn opening(&mut self, marked: &Term, place: Place) -> Option<String> {
        let (Form::Alias(_), before) = (&marked.form, self.points.len()) else { return None };
        let name = marked.last_name().filter(|_| place.name.is_empty()).unwrap_or(place.name);
        let opened = self.mark(&marked.opened(), Place { name, ..place });
        let is_loose = place.is_owner && matches!(marked.parts[1].form, Form::Verbatim(_));
        (self.points.len() > before)
            .then(|| self.spelling.term(&if is_loose { opened.between("(", ")") } else { opened }))
    }

    /// Marks its parts, and adds a marker for each field or argument that it leaves out.
    fn inside(&mut self, term: &Term, place: Place) -> Term {
        let mut marked = term.clone();
        match &term.form {
            Form::Alias(parameters) => {
                for (argument, name) in marked.parts[0].parts.iter_mut().skip(1).zip(parameters) {
                    *argument = self.argument(argument, Place { name, ..Place::default() });
                }
            }
            Form::Call | Form::New => marked = self.call(term, place),
            Form::Member(_) => marked.parts[0] = self.owner(&term.parts[0]),
            Form::Record(written) => {
                let ty = self
                    .type_named(words_of(written).last().unwrap_or_default())
                    .or(place.ty.and_then(|it| self.symbol(it)));
                marked.parts = self.fields(
                    &term.parts,
                    self.members(ty),
                    self.spelling.has_records && !written.starts_with("map["),
                );
            }
            Form::List(open, _) => {
                let written = self.type_named(words_of(open).last().unwrap_or_default()).cloned().map(CodeType::Named);
                let ty = match place.ty.map(|it| self.index.underlying(it)) {
                    Some(CodeType::List(item)) => Some(&**item),
                    _ => written.as_ref(),
                };
                marked
                    .parts
                    .iter_mut()
                    .take(3)
                    .for_each(|item| *item = self.mark(item, Place { ty, is_owner: false, ..place }));
            }
            Form::Entry => marked.parts[1] = self.mark(&term.parts[1], Place { name: place.name, ..Place::default() }),
            Form::Verbatim(pieces) => {
                // In `a.b = value`, the value is named by what stands before it.
                for (at, part) in marked.parts.iter_mut().enumerate() {
                    let name = term.parts[..at].last().and_then(Term::last_name).unwrap_or(place.name);
                    *part = self.mark(
                        part,
                        Place { name, ty: place.ty.filter(|_| term.parts.len() == 1), is_owner: pieces[0] == "&" },
                    );
                }
            }
            _ => {}
        }
        marked
    }

    fn owner(&mut self, owner: &Term) -> Term {
        if matches!(owner.form, Form::Name(_)) {
            owner.clone()
        } else {
            self.mark(owner, Place { is_owner: true, ..Place::default() })
        }
    }

    fn argument(&mut self, argument: &Term, place: Place) -> Term {
        match &argument.form {
            Form::Named(name) => self.mark(&argument.parts[0], Place { name, ..place }).named(name),
            _ => self.mark(argument, place),
        }
    }

    fn call(&mut self, call: &Term, place: Place) -> Term {
        let (mut marked, name) = (call.clone(), call.last_name().unwrap_or_default());
        if let Form::Member(_) = call.parts[0].form {
            marked.parts[0].parts[0] = self.owner(&call.parts[0].parts[0]);
        }
        if date_in(call).is_some() {
            for (part, name) in marked.parts.iter_mut().skip(4).zip(["hour", "minute"]) {
                *part = self.mark(part, Place { name, ..Place::default() });
            }
            return marked;
        }
        let (function, class) = (self.function(call), self.type_named(words_of(name).next().unwrap_or_default()));
        let built = self.built_by(name).filter(|_| function.is_none() && class.is_none() && call.form == Form::Call);
        let mut arguments = call.parts[1..].to_vec();
        if let Some(built) =
            built.filter(|_| self.spelling.has_records && self.index.has_classes && arguments.len() <= 1)
        {
            let (record, ty) = (arguments.pop().unwrap_or(Form::record().into()), CodeType::Named(built.clone()));
            arguments = vec![self.mark(&record, Place { ty: Some(&ty), name, is_owner: false })];
        } else if let Some(parameters) =
            function.map(|it| &it.parameters[..]).or(class.or(built).map(|it| self.members(Some(it))))
        {
            // `Money.of("5")` is named by where it stands, and not by its parameter.
            let is_wrapping =
                arguments.len() == 1 && !place.name.is_empty() && function.is_none_or(|it| it.receiver.is_none());
            let renamed =
                parameters.iter().take(1).map(|it| Variable { name: place.name.into(), ..it.clone() }).collect_vec();
            let is_plain =
                is_wrapping && parameters.len() == 1 && function.is_none_or(|it| it.id != self.origin.function.id);
            let may_add = self.spelling.has_named_arguments
                || function.is_some_and(|it| it.optional > 0 && it.parameters.len() == arguments.len() + 1);
            arguments = self.fields(&arguments, if is_plain { &renamed } else { parameters }, may_add && !is_plain);
        } else {
            let name = if place.name.is_empty() || arguments.len() > 1 { name } else { place.name };
            arguments = arguments.iter().map(|it| self.argument(it, Place { name, ..Place::default() })).collect();
        }
        marked.parts.splice(1.., arguments);
        marked
    }

    fn fields(&mut self, given: &[Term], all: &[Variable], may_add: bool) -> Vec<Term> {
        let variable = |(at, part): (usize, &Term)| match &part.form {
            Form::Named(name) => all.iter().find(|it| it.name == *name),
            _ => all.get(at),
        };
        let variables = given.iter().enumerate().map(variable).collect_vec();
        let place =
            |it: Option<&'_ Variable>| it.map_or((String::new(), None), |it| (it.name.clone(), Some(it.ty.clone())));
        let places = given.iter().zip(&variables).map(|(part, it)| (part, place(*it)));
        let mut parts = places
            .map(|(part, (name, ty))| self.argument(part, Place { name: &name, ty: ty.as_ref(), is_owner: false }))
            .collect_vec();
        let is_by_name = self.spelling.has_named_arguments
            || given.iter().all(|it| matches!(it.form, Form::Named(_) | Form::Verbatim(_)));
        let is_read = |it: &Variable| it.public && self.mentioned.contains(it.name.as_str());
        let absent = all
            .iter()
            .filter(|it| may_add && is_read(it) && !variables.iter().flatten().any(|own| own.name == it.name))
            .collect_vec();
        for Variable { name, ty, .. } in absent {
            let values = self.values_of(ty).into_iter().map(|it| if is_by_name { it.named(name) } else { it });
            let settings = values.map(|it| self.spelling.flat(&it)).collect_vec();
            if !settings.is_empty() && self.points.len() < MAX_POINTS {
                parts.push(self.add(name, Point { settings, ..Point::default() }));
            }
        }
        parts
    }

    /// What could stand in its place. `marked` has the points inside it.
    fn others(&self, term: &Term, marked: &Term, place: Place) -> Vec<Term> {
        let with = |form: Form| Term { form, parts: marked.parts.clone() };
        let mut others = match &term.form {
            Form::Bool(value) => vec![Form::Bool(!value).into()],
            Form::Number(written) => self.landmarks.numbers(written).into_iter().map(Term::number).collect(),
            Form::Text(text) => self.texts(text, place),
            Form::Null => place.ty.map(|ty| self.values_of(ty)).unwrap_or_default(),
            Form::Name(name) => self.fellows(name, None, place).map(Term::name).collect(),
            Form::Member(name) => {
                self.fellows(name, term.parts[0].last_name(), place).map(|it| with(Form::Member(it.into()))).collect()
            }
            Form::List(..) => {
                let (items, sized) = (&marked.parts, |parts: Vec<Term>| Term { parts, ..marked.clone() });
                let repeated = |times: usize| {
                    sized(items.iter().chain(items.iter().take(1).cycle().take(times)).cloned().collect())
                };
                let shorter =
                    [Vec::new(), items.iter().skip(1).cloned().collect(), items.iter().rev().cloned().collect()]
                        .map(sized);
                shorter.into_iter().chain([repeated(1), repeated(2)]).filter(|it| it != marked).collect()
            }
            Form::Call | Form::New => self.other_calls(term, marked),
            _ => Vec::new(),
        };
        let is_optional = matches!(place.ty, Some(CodeType::Pointer(_))) && self.index.has_classes;
        others.extend(is_optional.then(|| Form::Null.into()));
        others
    }

    fn texts(&self, text: &str, place: Place) -> Vec<Term> {
        let (day, rest) = text.split_at_checked(10).unwrap_or((text, ""));
        let members = self.fellows(text, None, place).map(String::from).collect_vec();
        let others = match day.parse::<Date>() {
            Ok(own) if day.contains('-') => self.days(own).into_iter().map(|it| format!("{it}{rest}")).collect(),
            _ if !members.is_empty() => members,
            _ if text.parse::<f64>().is_ok() => self.landmarks.numbers(text),
            // An id is incidental: another one is only not found.
            _ if words(place.name)
                .last()
                .is_some_and(|it| ["id", "key", "ref", "reference"].contains(&it.as_str())) =>
            {
                Vec::new()
            }
            _ if place.ty.is_none() && self.landmarks.texts.is_empty() => Vec::new(),
            _ => self
                .landmarks
                .texts
                .iter()
                .take(6)
                .cloned()
                .chain(self.own_texts().take(2))
                .chain([String::new()])
                .collect(),
        };
        others.into_iter().map(Term::text).collect()
    }

    fn own_texts(&self) -> impl Iterator<Item = String> {
        self.terms
            .iter()
            .filter_map(|it| if let Form::Text(text) = &it.form { Some(text.clone()) } else { None })
            .unique()
    }

    fn days(&self, own: Date) -> Vec<Date> {
        let written = self.own_texts().filter_map(|it| it.get(..10)?.parse().ok());
        self.landmarks.days(own, &self.terms.iter().filter_map(date_in).chain(written).collect_vec())
    }

    /// Another day, another subtype, or a sibling that takes the same.
    fn other_calls(&self, term: &Term, marked: &Term) -> Vec<Term> {
        let changed = |from: usize, new: Vec<Term>| {
            let mut other = marked.clone();
            other.parts.splice(from..from + new.len(), new);
            other
        };
        if let Some(own) = date_in(term) {
            let numbers = |day: Date| [day.year(), day.month().into(), day.day().into()].map(Term::number).into();
            return self.days(own).into_iter().map(|day| changed(1, numbers(day))).collect();
        }
        let renamed = |name: &str| match &marked.parts[0].form {
            Form::Member(_) => marked.parts[0].parts[0].clone().member(name),
            _ => Term::name(name),
        };
        let class = term
            .last_name()
            .and_then(|name| self.type_named(name))
            .and_then(|it| Some((it, self.index.types.get(it)?)));
        if let Some((own, definition)) = class {
            let is_fellow = |bases: &[CodeType]| {
                bases.iter().any(|it| matches!(it, CodeType::Named(_)) && definition.embeds.contains(it))
            };
            let fellows =
                self.index.types.iter().filter(|(symbol, it)| *symbol != own && is_fellow(&it.embeds)).take(6);
            let callees = fellows.map(|(symbol, _)| self.origin.source.reference(self.index, symbol, None));
            return callees
                .flat_map(|callee| [changed(0, vec![callee.clone()]), term.form.clone().of([callee])])
                .collect();
        }
        let Some(own) = self.function(term).filter(|it| it.id != self.origin.function.id) else { return Vec::new() };
        let is_sibling = |it: &&Function| {
            it.id.owner_and_name().0 == own.id.owner_and_name().0
                && it.id != own.id
                && it.public
                && it.prototype() == own.prototype()
        };
        self.index
            .functions
            .values()
            .filter(is_sibling)
            .take(8)
            .map(|it| changed(0, vec![renamed(it.name())]))
            .collect()
    }

    /// The other members of the enumeration that has this one.
    fn fellows(&self, member: &str, owner: Option<&str>, place: Place) -> impl Iterator<Item = &'a str> {
        let wanted = place.ty.and_then(|ty| self.symbol(ty));
        let all = self.index.types.iter().filter_map(|(symbol, it)| {
            if let Shape::Enum(members) = &it.shape { Some((symbol, members)) } else { None }
        });
        let is_owner = |symbol: &Symbol| {
            owner.is_none_or(|it| {
                it == symbol.name || self.index.packages.get(&symbol.package).is_some_and(|own| own == it)
            })
        };
        let holding = all.filter(|(symbol, members)| members.iter().any(|it| it == member) && is_owner(symbol));
        let best =
            holding.max_by_key(|(symbol, _)| (Some(*symbol) == wanted, self.mentioned.contains(symbol.name.as_str())));
        let members = best.into_iter().flat_map(|(_, members)| members).map(String::as_str).filter(|it| *it != member);
        members.sorted_by_key(|it| !self.mentioned.contains(it)).take(MAX_MEMBERS).collect_vec().into_iter()
    }

    /// For each method that the code calls on a collaborator, one in which that fails.
    fn failures(&self, own: &str, place: Place) -> Vec<String> {
        let Some((symbol, Shape::Interface(methods))) =
            place.ty.filter(|_| !place.is_owner).and_then(|ty| self.symbol(ty).zip(self.index.shape(ty)))
        else {
            return Vec::new();
        };
        let fallible = methods
            .iter()
            .filter(|it| it.prototype.results.contains(&CodeType::Error) && self.mentioned.contains(it.name.as_str()));
        fallible.take(4).map(|it| self.origin.source.failing(self.index, own, symbol, &it.name)).collect()
    }

    fn values_of(&self, ty: &CodeType) -> Vec<Term> {
        let special = self.symbol(ty).filter(|it| it.package.is_empty()).map(|it| it.name.as_str());
        let wrapped = |amount: String| match special {
            Some(class) => if self.spelling.has_named_arguments { Form::Call } else { Form::New }
                .of([Term::name(class), Term::text(amount)]),
            None => Term::number(amount),
        };
        match (self.index.underlying(ty), self.index.shape(self.index.underlying(ty))) {
            (CodeType::Pointer(inner), _) if self.index.has_classes => self.values_of(inner),
            (CodeType::Named(symbol), Some(Shape::Enum(members))) => members
                .iter()
                .take(MAX_MEMBERS)
                .map(|it| self.origin.source.reference(self.index, symbol, Some(it)))
                .collect(),
            (CodeType::Bool, _) => vec![Form::Bool(true).into(), Form::Bool(false).into()],
            (CodeType::Integer(_) | CodeType::Float(_), _) => {
                self.landmarks.amounts().into_iter().map(wrapped).collect()
            }
            (CodeType::Text, _) => {
                self.own_texts().take(3).chain(self.landmarks.texts.iter().take(3).cloned()).map(Term::text).collect()
            }
            (CodeType::Instant, _) => {
                self.terms.iter().filter(|it| date_in(it).is_some()).unique().take(2).cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    fn function(&self, call: &Term) -> Option<&'a Function> {
        resolve(&self.functions, &self.origin.source, &self.origin.test().script, call)
    }

    fn symbol<'t>(&self, ty: &'t CodeType) -> Option<&'t Symbol> {
        match ty {
            CodeType::Named(symbol) => Some(symbol),
            CodeType::Pointer(inner) => self.symbol(inner),
            _ => None,
        }
    }

    fn type_named(&self, name: &str) -> Option<&'a Symbol> {
        let namesakes = self.index.types.keys().filter(|it| it.name == name && !it.package.is_empty());
        namesakes.max_by_key(|it| it.package == self.origin.function.symbol.package)
    }

    /// The type that a helper such as `an_order` or `makeOrder` is named after. It usually takes fields to override.
    fn built_by(&self, helper: &str) -> Option<&'a Symbol> {
        let own = words(helper);
        let named = self.index.types.iter().filter(|(symbol, it)| {
            matches!(it.shape, Shape::Struct(_)) && own.len() > 1 && own[1..] == words(&symbol.name)
        });
        named.map(|(symbol, _)| symbol).next()
    }

    fn members(&self, ty: Option<&Symbol>) -> &'a [Variable] {
        match ty.and_then(|it| self.index.types.get(it)).map(|it| &it.shape) {
            Some(Shape::Struct(fields)) => fields,
            _ => &[],
        }
    }
}

/// The day that a call such as `date(2025, 3, 10)` makes.
fn date_in(call: &Term) -> Option<Date> {
    let [_, year, month, day, ..] = &call.parts[..] else { return None };
    let named = || MONTHS.split(' ').position(|it| month.last_name().is_some_and(|own| own.eq_ignore_ascii_case(it)));
    let month = month.as_number().or_else(|| Some(named()? as f64 + 1.0))?;
    let year = year.as_number().filter(|it| call.is_call() && (1900.0..2200.0).contains(it))?;
    Date::new(year as i16, month as i8, day.as_number()? as i8).ok()
}
