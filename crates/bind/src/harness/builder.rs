//! Builds the values that a call needs, from the types of its parameters and the fields that it reads.

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, CodeValue, Decimal, Function, Shape, Symbol, Variable};
use proviso_plans::Names;
use proviso_plans::syntax::{Expr, Form, Prefix};

use super::{Kind, Slot, steps};
use crate::reach::Reach;

const MAX_NESTING: usize = 7;
const MAX_SLOTS: usize = 48;

pub(super) struct Builder<'a> {
    pub index: &'a CodeIndex,
    pub function: &'a Function,
    callers: Vec<&'a Function>,
    pub names: Names<'a>,
    pub reach: Reach<'a>,
    pub is_draft: bool,
    pub slots: Vec<Slot>,
    pub has_fakes: bool,
    /// The names of the variables whose records are being built, the outermost first.
    pub holders: Vec<String>,
    /// Their types. One that holds itself is left empty.
    open: Vec<Symbol>,
}

impl<'a> Builder<'a> {
    pub fn new(index: &'a CodeIndex, function: &'a Function, callers: &[&'a Function], is_draft: bool) -> Self {
        let (names, reach, callers) = (Names::new(index, function), Reach::of(index, function), callers.to_vec());
        let (slots, has_fakes, holders, open) = Default::default();
        Self { index, function, callers, names, reach, is_draft, slots, has_fakes, holders, open }
    }

    pub fn argument(&mut self, variable: &Variable) -> Form {
        self.operand(variable, &variable.ty, "", 0)
    }

    pub fn operand(&mut self, variable: &Variable, ty: &CodeType, owner: &str, depth: usize) -> Form {
        if depth > MAX_NESTING || self.slots.len() >= MAX_SLOTS {
            return Form::Empty;
        }
        if let Some(slot) = self.slot(variable, ty, owner) {
            return self.add(slot);
        }
        let ty_within = self.index.underlying(ty);
        match (ty_within, self.index.shape(ty_within)) {
            (CodeType::Pointer(inner), _) => match self.operand(variable, inner, owner, depth + 1) {
                Form::Empty => Form::Empty,
                fake @ (Form::Fake(..) | Form::FakeFunction(..)) => fake,
                value => Form::Prefixed(Prefix::Address, Expr::from(value).into()),
            },
            (CodeType::List(item), _) => self.list(variable, item, owner, depth),
            (CodeType::Named(symbol), Some(Shape::Struct(fields))) if !self.open.contains(symbol) => {
                self.open.push(symbol.clone());
                self.holders.push(variable.name.clone());
                let fields = self.fields(symbol, fields, depth);
                self.holders.pop();
                self.open.pop();
                Form::Composite(self.names.spell(ty), fields)
            }
            (CodeType::Named(symbol), Some(Shape::Interface(_))) if !self.open.contains(symbol) => {
                self.open.push(symbol.clone());
                let fake = self.fake(ty);
                self.open.pop();
                fake
            }
            (CodeType::Function(prototype), _) => {
                Form::FakeFunction(None, self.routine(&variable.name, prototype, &[]))
            }
            (CodeType::Map(..), _) => Form::Composite(None, Vec::new()),
            _ => Form::Empty,
        }
    }

    pub fn add(&mut self, slot: Slot) -> Form {
        let operand = Form::Name(slot.name().into());
        self.slots.push(slot);
        operand
    }

    /// Its items are all alike.
    fn list(&mut self, variable: &Variable, item: &CodeType, owner: &str, depth: usize) -> Form {
        let first = self.slots.len();
        let item = self.operand(variable, item, owner, depth + 1);
        let count = Variable {
            name: format!("{}Count", variable.name),
            ty: CodeType::Integer("int".into()),
            ..variable.clone()
        };
        let Some(count) = self.slot(&count, &count.ty, owner) else { return Form::Empty };
        self.slots[first..].iter_mut().for_each(|slot| _ = slot.list.get_or_insert_with(|| count.name().into()));
        steps::repeated(item, self.add(Slot { kind: Kind::Length, default: CodeValue::Number(Decimal::ONE), ..count }))
    }

    fn fields(&mut self, owner: &Symbol, fields: &[Variable], depth: usize) -> Vec<(Expr, Expr)> {
        let is_local = owner.package == self.function.symbol.package;
        let (mut set, first) = (Vec::new(), self.slots.len());
        let visible = || fields.iter().filter(|field| field.public || is_local);
        for field in visible().filter(|field| self.is_read(field)).collect_vec() {
            match self.operand(field, &field.ty, &owner.name, depth + 1) {
                Form::Empty => {}
                // Without constructors, a struct that is left out is as good as an empty one.
                Form::Composite(Some(_), inner) if inner.is_empty() && !self.index.has_classes => {}
                value => set.push((Expr::name(&field.name), self.optional(field, value, &owner.name).into())),
            }
        }
        // Someone with a role also belongs somewhere, which a check of permissions may have forgotten.
        let has_role = self.slots[first..].iter().any(|slot| slot.is_option() && !slot.is_flag());
        let is_actor = has_role && self.holders.len() == 1 && !self.is_draft && self.gives_a_verdict();
        let is_place =
            |field: &Variable| is_actor && self.index.underlying(&field.ty) == &CodeType::Text && self.is_unread(field);
        // Deep in a service, nearly every field is unread, and for good reason.
        for field in visible().filter(|it| !self.has_fakes && self.is_overlooked(it) || is_place(it)).collect_vec() {
            let slot = self.slot(field, &field.ty, &owner.name).filter(|_| self.slots.len() < MAX_SLOTS);
            set.extend(slot.map(|slot| (Expr::name(&field.name), self.add(Slot { unread: true, ..slot }).into())));
        }
        set
    }

    /// A field that may be missing gets a switch for that.
    fn optional(&mut self, field: &Variable, value: Form, owner: &str) -> Form {
        let is_data = matches!(&value, Form::Prefixed(_, inner) if !steps::has_fake(inner));
        let switch = Variable { name: format!("has {}", field.name), ty: CodeType::Bool, ..field.clone() };
        match self.slot(&switch, &switch.ty, owner).filter(|_| is_data && !self.is_draft) {
            Some(slot) => {
                let is_present = self.add(Slot { default: CodeValue::Bool(true), is_presence: true, ..slot });
                Form::Choose([is_present.into(), value.into(), Form::Empty.into()].into())
            }
            None => value,
        }
    }

    fn gives_a_verdict(&self) -> bool {
        self.function.can_refuse() || self.function.results.iter().all(|result| result.ty == CodeType::Bool)
    }

    fn is_read(&self, field: &Variable) -> bool {
        let is_embedded = matches!(&field.ty, CodeType::Named(own) if own.name == field.name)
            && matches!(self.index.shape(&field.ty), Some(Shape::Struct(_)));
        is_embedded || self.reach.fields.contains(field.name.as_str())
    }

    /// A switch that nothing looks at.
    fn is_overlooked(&self, field: &Variable) -> bool {
        (field.ty == CodeType::Bool || matches!(self.index.shape(&field.ty), Some(Shape::Enum(_))))
            && self.is_unread(field)
    }

    /// By the function, and by its callers too.
    fn is_unread(&self, field: &Variable) -> bool {
        !self.reach.fields.contains(field.name.as_str())
            && !self.callers.iter().any(|it| it.uses.fields.contains(&field.name))
    }
}
