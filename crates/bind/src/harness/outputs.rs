//! What a call lets a driver observe.

use std::cell::OnceCell;

use proviso_domain::{Arguments, CodeType, Shape, Variable};

use super::{Builder, Kind, Slot};

const MAX_OUTPUTS: usize = 6;

#[derive(Clone, Debug)]
pub struct Output {
    /// `None` for a function that only accepts or refuses.
    pub(crate) slot: Option<Slot>,
    pub(super) result: usize,
    pub(super) part: Part,
    /// Arguments under which the function does different things, once they have been looked for.
    pub(crate) settings: OnceCell<Vec<Arguments>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Part {
    Whole,
    Field(String),
    Length,
    /// Whether there is a result at all.
    Presence,
}

impl Output {
    pub(super) fn refusal() -> Self {
        Self { slot: None, result: 0, part: Part::Whole, settings: OnceCell::new() }
    }

    pub(crate) fn is_field(&self) -> bool {
        matches!(self.part, Part::Field(_))
    }

    pub(crate) fn is_number(&self) -> bool {
        self.slot.as_ref().is_some_and(|slot| slot.is_number() || slot.kind == Kind::Duration)
    }

    /// Whether it is a refusal or a yes/no.
    pub(crate) fn is_verdict(&self) -> bool {
        !self.is_field() && self.slot.as_ref().is_none_or(Slot::is_flag)
    }
}

impl Builder<'_> {
    /// The refusal comes first.
    pub(super) fn outputs(&self) -> Vec<Output> {
        let results = self.function.results.iter().filter(|result| result.ty != CodeType::Error);
        let outputs = results.enumerate().flat_map(|(at, result)| {
            let parts = self.parts(result).into_iter();
            parts.map(move |(slot, part)| Output { slot: Some(slot), result: at, part, settings: OnceCell::new() })
        });
        self.function.can_refuse().then(Output::refusal).into_iter().chain(outputs.take(MAX_OUTPUTS)).collect()
    }

    fn parts(&self, result: &Variable) -> Vec<(Slot, Part)> {
        let name = format!("{} {}", self.function.symbol.name, result.name);
        let whole = Variable { name, doc: self.function.doc.clone(), ..result.clone() };
        let seen_as = |ty: &CodeType, part: Part| self.slot(&whole, ty, "").map(|slot| (slot, part));
        let mut parts = Vec::from_iter(match self.index.underlying(&result.ty) {
            CodeType::List(_) => seen_as(&CodeType::Integer("int".into()), Part::Length),
            CodeType::Pointer(_) if self.index.has_classes => seen_as(&CodeType::Bool, Part::Presence),
            _ => seen_as(&result.ty, Part::Whole),
        });
        let record = if let CodeType::Pointer(inner) = &result.ty { inner } else { &result.ty };
        if let (CodeType::Named(symbol), Some(Shape::Struct(fields))) = (record, self.index.shape(record)) {
            let visible = fields.iter().filter(|field| field.public || symbol.package == self.function.symbol.package);
            let slots = visible.filter_map(|field| Some((self.slot(field, &field.ty, "")?, field.name.clone())));
            parts.extend(slots.filter(|(slot, _)| slot.kind != Kind::Text).map(|(it, name)| (it, Part::Field(name))));
        }
        parts
    }
}
