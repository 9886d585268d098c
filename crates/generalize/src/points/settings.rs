//! The other settings of a point: fellow members, landmarks, sizes, siblings and collaborators that fail.

use itertools::Itertools;
use jiff::civil::Date;
use proviso_domain::{CodeType, Function, Shape, Symbol};
use proviso_plans::script::{Form, Term};

use super::{Finder, Place, date_in, is_id};
use crate::origin::resolve;

const MAX_MEMBERS: usize = 14;

impl<'a> Finder<'a> {
    /// What could stand in its place. `marked` has the points inside it.
    pub(super) fn others(&self, term: &Term, marked: &Term, place: Place) -> Vec<Term> {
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
            _ if is_id(place.name) => Vec::new(),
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
                && it.receiver == own.receiver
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
    pub(super) fn failures(&self, own: &str, place: Place) -> Vec<String> {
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

    pub(super) fn values_of(&self, ty: &CodeType) -> Vec<Term> {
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
                let is_day = |it: &Term| matches!(&it.form, Form::Text(text) if text.get(..10).is_some_and(|it| it.contains('-') && it.parse::<Date>().is_ok()));
                let is_date =
                    |it: &&Term| date_in(it).is_some() || it.is_call() && it.parts.len() == 2 && is_day(&it.parts[1]);
                self.terms.iter().filter(is_date).unique().take(2).cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn function(&self, call: &Term) -> Option<&'a Function> {
        resolve(&self.functions, &self.origin.source, &self.origin.test().script, call)
    }
}
