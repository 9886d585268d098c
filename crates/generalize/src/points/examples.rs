//! Values that the test has none of, such as an item for an empty list. Each is one setting, with points inside it.

use proviso_domain::{CodeType, Shape, Symbol, Variable};
use proviso_plans::script::{Form, Term, words_of};

use super::{Finder, Place};

const MAX_DEPTH: usize = 2;
const MAX_FIELDS: usize = 12;

impl Finder<'_> {
    /// Whether it shows nothing of its type: it is absent, empty, or made by a helper in another file.
    pub(super) fn is_opaque(&self, term: &Term) -> bool {
        match &term.form {
            Form::Null | Form::List(..) => term.parts.is_empty(),
            // Where fields can be given by name, the helper takes them itself.
            Form::Call if self.is_positional() => self.function(term).is_none(),
            _ => false,
        }
    }

    fn is_positional(&self) -> bool {
        !self.spelling.has_named_arguments && !self.spelling.has_records
    }

    /// For a record or a list.
    pub(super) fn marked_example(&mut self, name: &str, ty: &CodeType, given: impl Fn(Term) -> Term) -> Option<String> {
        let ty = if let (CodeType::Pointer(inner), true) = (ty, self.index.has_classes) { inner } else { ty };
        let example = match self.index.underlying(ty) {
            _ if self.depth == MAX_DEPTH => None,
            CodeType::List(item) => self.example(item, 0).and_then(|it| self.list(item, vec![it])),
            CodeType::Named(symbol) => self.record(symbol, 0),
            _ => None,
        };
        let example = example?;
        self.depth += 1;
        let marked = self.inside(&example, Place { name, ty: Some(ty), is_owner: false });
        self.depth -= 1;
        Some(self.spelling.flat(&given(marked)))
    }

    fn example(&self, ty: &CodeType, depth: usize) -> Option<Term> {
        match self.index.underlying(ty) {
            CodeType::Bool => Some(Form::Bool(false).into()),
            CodeType::Integer(_) | CodeType::Float(_) => self.values_of(ty).into_iter().take(2).next_back(),
            CodeType::Pointer(_) if !self.spelling.has_records => Some(Form::Null.into()),
            CodeType::Pointer(_) => None,
            CodeType::List(item) => self.list(item, Vec::new()),
            CodeType::Named(symbol)
                if depth < MAX_DEPTH
                    && let Some(record) = self.record(symbol, depth + 1) =>
            {
                Some(record)
            }
            _ => self.values_of(ty).into_iter().next(),
        }
    }

    /// One of the test's own if it has one, since that is known to be valid.
    fn record(&self, symbol: &Symbol, depth: usize) -> Option<Term> {
        let Shape::Struct(fields) = &self.index.types.get(symbol).filter(|_| !symbol.package.is_empty())?.shape else {
            return None;
        };
        let is_one = |it: &&Term| match &it.form {
            Form::Record(written) => words_of(written).last() == Some(&symbol.name),
            _ => it.is_call() && it.last_name() == Some(&symbol.name),
        };
        if let Some(own) = self.terms.iter().find(is_one) {
            return Some(own.clone());
        } else if !(1..=MAX_FIELDS).contains(&fields.len()) {
            return None;
        }
        let class = self.origin.source.reference(self.index, symbol, None);
        let named = |Variable { name, ty, .. }: &Variable| Some(self.example(ty, depth)?.named(name));
        if self.spelling.has_records {
            let written = if self.index.has_classes { String::new() } else { self.spelling.flat(&class) };
            return Some(Form::Record(written).of(fields.iter().filter(|it| it.public).filter_map(named)));
        } else if self.spelling.has_named_arguments {
            return Some(class.call(fields.iter().filter_map(named)));
        }
        let arguments = fields.iter().map(|it| self.example(&it.ty, depth));
        Some(Form::New.of([Some(class)].into_iter().chain(arguments).collect::<Option<Vec<_>>>()?))
    }

    fn list(&self, item: &CodeType, items: Vec<Term>) -> Option<Term> {
        Some(match item {
            _ if self.is_positional() => Form::List("List.of(".into(), ")".into()).of(items),
            _ if self.index.has_classes => Form::list().of(items),
            CodeType::Named(symbol) if !items.is_empty() => {
                let written = self.spelling.flat(&self.origin.source.reference(self.index, symbol, None));
                Form::List(format!("[]{written}{{"), "}".into()).of(items)
            }
            _ => return None,
        })
    }
}
