//! Variation points without a model: every place in a test that the code's types and constants offer other settings for.

mod examples;
mod settings;

use std::collections::HashSet;

use itertools::Itertools;
use jiff::civil::Date;
use proviso_domain::{CodeIndex, CodeType, Shape, Symbol, Variable};
use proviso_languages::Spelling;
use proviso_plans::script::{Form, Step, Term, words_of};
use proviso_plans::template::{Point, Role, Template, marker};
use proviso_words::words;

use crate::Origin;
use crate::origin::{ByName, DEPTH, by_name};
use crate::values::Landmarks;

const MAX_POINTS: usize = 100;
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
        depth: 0,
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
    /// How many examples it is inside.
    depth: usize,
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
        let is_done = self.points.len() >= MAX_POINTS || self.point_at(term).is_some();
        if is_done || std::iter::successors(Some(term), |it| it.parts.first()).any(is_mocking) {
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
        let is_opaque = opens.is_none() && self.is_opaque(term);
        let example = place.ty.filter(|_| is_opaque).and_then(|ty| self.marked_example(place.name, ty, |it| it));
        let all = example.into_iter().chain(others).chain(self.failures(&own, place));
        let settings = all.filter(|it| *it != plain).unique().collect_vec();
        if settings.is_empty() && opens.is_none() {
            return marked;
        }
        self.add(
            Some(place.name).filter(|it| !it.is_empty()).or(term.last_name()).unwrap_or("value"),
            Point { own, opens, settings, ..Point::default() },
        )
    }

    /// A helper's arguments are marked before the helper is opened, and are met again inside it.
    fn point_at(&self, term: &Term) -> Option<&Point> {
        self.points.iter().find(|it| matches!(&term.form, Form::Verbatim(pieces) if pieces[..] == [marker(&it.name)]))
    }

    fn add(&mut self, name: &str, point: Point) -> Term {
        let name = Some(words(name).join(" ")).filter(|it| !it.is_empty()).unwrap_or("value".into());
        let mut names = [name.clone()].into_iter().chain((2..).map(|copy| format!("{name} {copy}")));
        let name = names.find(|name| self.points.iter().all(|it| it.name != *name)).expect("the names never end");
        // The points inside an example exist only while it is the setting.
        for setting in &point.settings {
            let inner = self.points.iter_mut().filter(|it| it.needs.is_none() && setting.contains(&marker(&it.name)));
            inner
                .filter(|it| !point.own.contains(&marker(&it.name)))
                .for_each(|it| it.needs = Some((name.clone(), setting.clone())));
        }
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
        let may_add = may_add && given.iter().all(|it| self.point_at(it).is_none_or(|it| !it.own.is_empty()));
        let is_read = |it: &Variable| it.public && !is_id(&it.name) && self.mentioned.contains(it.name.as_str());
        let absent = all
            .iter()
            .filter(|it| may_add && is_read(it) && !variables.iter().flatten().any(|own| own.name == it.name))
            .collect_vec();
        for Variable { name, ty, .. } in absent {
            let given = |it: Term| if is_by_name { it.named(name) } else { it };
            if self.points.len() >= MAX_POINTS {
                break;
            }
            let mut settings = self.values_of(ty).into_iter().map(|it| self.spelling.flat(&given(it))).collect_vec();
            settings.extend(self.marked_example(name, ty, given));
            if !settings.is_empty() {
                parts.push(self.add(name, Point { settings, ..Point::default() }));
            }
        }
        parts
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

/// An id is incidental: another one is only not found.
fn is_id(name: &str) -> bool {
    words(name).last().is_some_and(|it| ["id", "key", "ref", "reference"].contains(&it.as_str()))
}
