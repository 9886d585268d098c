//! Constants and package-level variables: their order of evaluation, and the enumerations that they form.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use proviso_domain::{CodeType, Prototype, Symbol};

use super::Declarations;
use super::fold::Folded;
use super::scope::{FileScope, TypeNames};
use super::walk::Meaning;
use crate::go::syntax::{Syntax, join_docs};

/// One name of a `const` or `var` declaration.
pub struct ValueSpec<'a> {
    pub name: &'a str,
    pub ty: Option<Syntax<'a>>,
    pub value: Option<Syntax<'a>>,
    /// Its place in a `const` group. A variable has none.
    pub iota: Option<i128>,
    pub doc: String,
}

pub struct Global<'a> {
    pub symbol: Symbol,
    pub spec: ValueSpec<'a>,
    /// The declaration that it stands in.
    pub group: Syntax<'a>,
    pub scope: &'a FileScope<'a>,
}

pub fn value_specs(declaration: Syntax<'_>) -> Vec<ValueSpec<'_>> {
    let is_const = declaration.kind() == "const_declaration";
    let group_doc = declaration.comment_above();
    let (mut ty, mut values) = (None, Vec::new());
    let mut specs = Vec::new();
    for (iota, spec) in (0..).zip(declaration.specs()) {
        // A constant with no value repeats the one before it.
        if !is_const || spec.field("value").is_some() {
            (ty, values) = (spec.field("type"), spec.list("value"));
        }
        let doc =
            if spec.line() > declaration.line() { join_docs([group_doc.clone(), spec.doc()]) } else { spec.doc() };
        specs.extend(spec.names().into_iter().enumerate().map(|(place, name)| ValueSpec {
            name,
            ty,
            value: values.get(place).copied(),
            iota: is_const.then_some(iota),
            doc: doc.clone(),
        }));
    }
    specs
}

/// Orders globals so that each follows those that it mentions. It keeps its own stack, as a chain can be long.
pub fn in_dependency_order<'g, 'a>(globals: &'g [Global<'a>]) -> Vec<&'g Global<'a>> {
    let places: HashMap<&Symbol, usize> = globals.iter().map(|global| &global.symbol).zip(0..).collect();
    let mut entered = vec![false; globals.len()];
    let mut pending = (0..globals.len()).rev().map(|place| (place, false)).collect_vec();
    let mut order = Vec::new();
    while let Some((place, is_ready)) = pending.pop() {
        if is_ready {
            order.push(&globals[place]);
        } else if !std::mem::replace(&mut entered[place], true) {
            pending.push((place, true));
            pending.extend(globals[place].mentions().iter().filter_map(|name| Some((*places.get(name)?, false))));
        }
    }
    order
}

impl TypeNames<'_> {
    /// A constant's or variable's own type, where syntax tells it for certain.
    pub fn of_global(&self, spec: &ValueSpec, scope: &FileScope, meaning: &Meaning) -> Option<CodeType> {
        let composite = |node: Syntax| {
            node.field("type").filter(|_| node.kind() == "composite_literal").map(|ty| self.resolve(ty, scope))
        };
        let value = spec.value?;
        match (spec.ty, value.kind(), value.field("function").unwrap_or(value).text()) {
            (Some(ty), ..) => Some(self.resolve(ty, scope)),
            _ if meaning.value.is_some() => meaning.ty.clone(),
            (_, "func_literal", _) => Some(CodeType::Function(self.prototype(value, scope))),
            (_, "selector_expression", "time.Now") => {
                Some(CodeType::Function(Prototype { results: vec![CodeType::Instant], ..Prototype::default() }))
            }
            (_, "call_expression", "errors.New" | "fmt.Errorf") => Some(CodeType::Error),
            (_, "unary_expression", _) => composite(value.field("operand")?).map(|ty| CodeType::Pointer(ty.into())),
            _ => composite(value),
        }
    }
}

impl Global<'_> {
    fn mentions(&self) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        let mut pending = Vec::from_iter(self.spec.value);
        while let Some(node) = pending.pop() {
            match node.kind() {
                "identifier" => symbols.extend(self.scope.unqualified(node.text())),
                "selector_expression" => {
                    symbols.extend(self.scope.qualified(node.field_text("operand"), node.field_text("field")));
                }
                _ => {}
            }
            pending.extend(node.children());
        }
        symbols
    }

    /// `1 << (10 * iota)` makes units, not kinds.
    fn counts_with_iota(&self) -> bool {
        let text = self.spec.value.map_or("", Syntax::text);
        text.contains("iota") && !(text.contains("<<") && text.contains('*'))
    }
}

/// The named types whose constants list kinds, and not amounts, each with its members.
pub fn enumerations(globals: &[Global], declarations: &Declarations) -> Vec<(Symbol, Vec<String>)> {
    let mut constants: BTreeMap<&Symbol, Vec<(&Global, &Folded)>> = BTreeMap::new();
    for global in globals.iter().filter(|global| global.spec.iota.is_some()) {
        let meaning = &declarations.values[&global.symbol];
        let is_alias = global.spec.value.is_some_and(|value| value.kind() == "identifier");
        if let (Some(CodeType::Named(ty)), Some(value)) = (&meaning.ty, &meaning.value)
            && ty.package == global.symbol.package
            && !is_alias
        {
            constants.entry(ty).or_default().push((global, value));
        }
    }
    let members = |(ty, constants): (&Symbol, Vec<(&Global, &Folded)>)| {
        let distinct = constants.into_iter().unique_by(|(_, value)| *value).collect_vec();
        let is_duration = *declarations.index.underlying(&CodeType::Named(ty.clone())) == CodeType::Duration;
        let names = distinct.iter().map(|(global, _)| global.symbol.name.clone()).collect();
        (!is_duration && lists_kinds(ty, &distinct)).then(|| (ty.clone(), names))
    };
    constants.into_iter().filter_map(members).collect()
}

fn lists_kinds(ty: &Symbol, constants: &[(&Global, &Folded)]) -> bool {
    if constants.iter().any(|(global, _)| global.counts_with_iota()) {
        return true;
    }
    let mut numbers = Vec::new();
    for (_, value) in constants {
        match value {
            Folded::Integer(number) => numbers.push(*number),
            Folded::Text(_) | Folded::Bool(_) => return constants.len() > 1,
            Folded::Float(_) => return false,
        }
    }
    numbers.sort_unstable();
    let counts_up = (-1..=1).contains(&numbers[0]) && numbers.iter().copied().eq((numbers[0]..).take(numbers.len()));
    let named_after_type = constants.iter().all(|(global, _)| global.symbol.name.starts_with(&ty.name));
    numbers.len() > 1 && (counts_up || named_after_type)
}
