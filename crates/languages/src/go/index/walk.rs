//! One bottom-up pass over a body. It folds constants, follows types as far as syntax tells them, and notes what is used.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{CodeType, Function, FunctionId, Shape, Symbol, Uses};

use super::Declarations;
use super::fold::Folded;
use super::scope::FileScope;
use super::values::{ValueSpec, value_specs};
use crate::go::syntax::Syntax;

/// What is known of an expression.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Meaning {
    pub ty: Option<CodeType>,
    pub value: Option<Folded>,
}

pub struct Walker<'a> {
    declarations: &'a Declarations<'a>,
    scope: &'a FileScope<'a>,
    /// Local names, innermost block last.
    blocks: Vec<HashMap<String, Meaning>>,
    iota: Option<i128>,
    uses: Uses,
}

impl Meaning {
    fn of(ty: Option<CodeType>) -> Self {
        Self { ty, value: None }
    }

    /// It comes from outside the module, so none of its methods is in the index.
    fn foreign() -> Self {
        Self::of(Some(CodeType::Opaque(String::new())))
    }
}

impl<'a> Walker<'a> {
    pub fn new(declarations: &'a Declarations<'a>, scope: &'a FileScope<'a>) -> Self {
        Self { declarations, scope, blocks: vec![HashMap::new()], iota: None, uses: Uses::default() }
    }

    pub fn function_uses(mut self, function: Syntax) -> Uses {
        self.function(function);
        self.uses
    }

    pub fn value_uses(mut self, spec: &ValueSpec) -> Uses {
        let meaning = self.value(spec);
        self.note_figure(&meaning);
        self.uses
    }

    pub fn value(&mut self, spec: &ValueSpec) -> Meaning {
        self.iota = spec.iota;
        let meaning = self.visit_if(spec.value);
        match spec.ty {
            Some(ty) => self.convert(meaning, self.type_of(ty)),
            None => meaning,
        }
    }

    /// A constant is not noted here but by the caller, which alone knows that it is part of no larger one.
    fn visit(&mut self, node: Syntax) -> Meaning {
        match node.kind() {
            "identifier" => return self.identifier(node.text()),
            "iota" => return Meaning { ty: None, value: self.iota.map(Folded::Integer) },
            "parenthesized_expression" | "literal_element" => return self.visit_if(node.children().next()),
            "selector_expression" => return self.selector(node),
            "unary_expression" => return self.unary(node),
            "binary_expression" => return self.binary(node),
            "call_expression" => return self.call(node).into_iter().next().unwrap_or_default(),
            "composite_literal" => {
                let ty = node.field("type").map(|ty| self.type_of(ty));
                self.elements(node.list("body"), ty.as_ref());
                return Meaning::of(ty);
            }
            "index_expression" => {
                let collection = self.settle(node.field("operand"));
                self.compared(node.field("index"));
                return Meaning::of(self.item_type(collection.ty.as_ref()));
            }
            "type_assertion_expression" => {
                self.settle(node.field("operand"));
                return Meaning::of(node.field("type").map(|ty| self.type_of(ty)));
            }
            "func_literal" => self.in_block(|walker| walker.function(node)),
            "short_var_declaration" => self.assign(node),
            "range_clause" => {
                let collection = self.settle(node.field("right"));
                let item = Meaning::of(self.item_type(collection.ty.as_ref()));
                self.declare_all(node.list("left"), vec![Meaning::default(), item]);
            }
            "const_declaration" | "var_declaration" => {
                for spec in value_specs(node) {
                    let meaning = self.value(&spec);
                    self.note_figure(&meaning);
                    self.declare(spec.name, if spec.iota.is_some() { meaning } else { Meaning::of(meaning.ty) });
                }
            }
            "expression_case" => self.in_block(|walker| {
                node.list("value").into_iter().for_each(|value| walker.compared(Some(value)));
                node.children().skip(1).for_each(|statements| _ = walker.visit(statements));
            }),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "type_switch_statement"
            | "default_case"
            | "type_case"
            | "communication_case" => self.in_block(|walker| {
                walker.declare_all(node.list("alias"), Vec::new());
                walker.settle_children(node);
            }),
            kind => match Folded::literal(kind, node.text()) {
                None => self.settle_children(node),
                value => return Meaning { ty: None, value },
            },
        }
        Meaning::default()
    }

    fn visit_if(&mut self, node: Option<Syntax>) -> Meaning {
        node.map(|node| self.visit(node)).unwrap_or_default()
    }

    /// Visits an expression that is part of no larger constant.
    fn settle(&mut self, node: Option<Syntax>) -> Meaning {
        let meaning = self.visit_if(node);
        self.note_figure(&meaning);
        meaning
    }

    fn settle_children(&mut self, node: Syntax) {
        node.children().for_each(|child| _ = self.settle(Some(child)));
    }

    /// Visits a key or a case.
    fn compared(&mut self, node: Option<Syntax>) {
        let meaning = self.settle(node);
        self.note_text(&meaning);
    }

    fn note_figure(&mut self, meaning: &Meaning) {
        if !self.is_member(meaning) {
            self.uses.figures.extend(self.declarations.value_of(meaning).filter(|value| value.amount().is_some()));
        }
    }

    fn note_text(&mut self, meaning: &Meaning) {
        if let (Some(Folded::Text(text)), false) = (&meaning.value, self.is_member(meaning)) {
            self.uses.texts.insert(text.clone());
        }
    }

    /// What an enumeration's member is stored as says nothing about the business.
    fn is_member(&self, meaning: &Meaning) -> bool {
        matches!(meaning.ty.as_ref().and_then(|ty| self.declarations.index.shape(ty)), Some(Shape::Enum(_)))
    }

    fn function(&mut self, node: Syntax) {
        let lists = ["receiver", "parameters", "result"].into_iter().filter_map(|name| node.field(name));
        for list in lists.filter(|list| list.kind() == "parameter_list") {
            for variable in self.declarations.types.variables(list, self.scope) {
                self.declare(&variable.name, Meaning::of(Some(variable.ty)));
            }
        }
        self.settle(node.field("body"));
    }

    fn in_block(&mut self, walk: impl FnOnce(&mut Self)) {
        self.blocks.push(HashMap::new());
        walk(self);
        self.blocks.pop();
    }

    fn declare(&mut self, name: &str, meaning: Meaning) {
        self.blocks.last_mut().expect("the outermost block stays").insert(name.to_owned(), meaning);
    }

    fn declare_all(&mut self, names: Vec<Syntax>, meanings: Vec<Meaning>) {
        let mut types = meanings.into_iter().map(|meaning| meaning.ty);
        for name in names {
            self.declare(name.text(), Meaning::of(types.next().flatten()));
        }
    }

    fn local(&self, name: &str) -> Option<&Meaning> {
        self.blocks.iter().rev().find_map(|block| block.get(name))
    }

    fn assign(&mut self, node: Syntax) {
        let meanings = match node.list("right")[..] {
            [call] if call.kind() == "call_expression" => self.call(call),
            ref values => values.iter().map(|value| self.visit(*value)).collect(),
        };
        meanings.iter().for_each(|meaning| self.note_figure(meaning));
        self.declare_all(node.list("left"), meanings);
    }

    fn identifier(&mut self, name: &str) -> Meaning {
        let scope = self.scope;
        let local = self.local(name).cloned();
        local.or_else(|| scope.unqualified(name).find_map(|symbol| self.global(symbol))).unwrap_or_default()
    }

    /// A function that is passed as a value counts as called.
    fn global(&mut self, symbol: Symbol) -> Option<Meaning> {
        if let Some(function) = self.declarations.functions.get(&symbol) {
            self.uses.calls.insert(function.clone());
            return Some(Meaning::default());
        }
        let meaning = self.declarations.values.get(&symbol)?.clone();
        if self.declarations.index.constants.contains_key(&symbol) {
            self.uses.constants.insert(symbol);
        }
        Some(meaning)
    }

    /// The symbol that a selector such as `money.Round` stands for.
    fn imported(&self, selector: Syntax) -> Option<Symbol> {
        let qualifier = selector.field("operand").filter(|operand| operand.kind() == "identifier")?.text();
        self.scope.qualified(qualifier, selector.field_text("field")).filter(|_| self.local(qualifier).is_none())
    }

    fn selector(&mut self, node: Syntax) -> Meaning {
        let name = node.field_text("field");
        if let Some(symbol) = self.imported(node) {
            return match Folded::time_unit(name).filter(|_| symbol.package == "time") {
                None => self.global(symbol).unwrap_or_else(Meaning::foreign),
                value => Meaning { ty: Some(CodeType::Duration), value },
            };
        }
        let owner = self.settle(node.field("operand")).ty;
        if let Some(method) = owner.as_ref().and_then(|owner| self.declarations.method(owner, name)) {
            self.uses.calls.insert(method.clone());
            return Meaning::default();
        }
        self.uses.fields.insert(name.to_owned());
        Meaning::of(owner.and_then(|owner| self.declarations.field(&owner, name).cloned()))
    }

    fn unary(&mut self, node: Syntax) -> Meaning {
        let operand = self.visit_if(node.field("operand"));
        let value = operand.value.as_ref().and_then(|value| value.unary(node.field_text("operator")));
        if value.is_none() {
            self.note_figure(&operand);
        }
        // A pointer has the fields and methods of what it points at, so `&` and `*` may keep the type.
        Meaning { ty: operand.ty, value }
    }

    fn binary(&mut self, node: Syntax) -> Meaning {
        let operator = node.field_text("operator");
        let sides = [self.visit_if(node.field("left")), self.visit_if(node.field("right"))];
        let ty = match operator {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => Some(CodeType::Bool),
            "<<" | ">>" => sides[0].ty.clone(),
            _ => sides.iter().find_map(|side| side.ty.clone()),
        };
        let operands = sides[0].value.as_ref().zip(sides[1].value.as_ref());
        let value = operands.and_then(|(left, right)| left.binary(operator, right));
        if value.is_none() {
            sides.iter().for_each(|side| self.note_figure(side));
        }
        if matches!(operator, "==" | "!=") {
            sides.iter().for_each(|side| self.note_text(side));
        }
        match ty {
            Some(ty) => self.convert(Meaning { ty: None, value }, ty),
            None => Meaning { ty, value },
        }
    }

    /// The meaning of each result.
    fn call(&mut self, node: Syntax) -> Vec<Meaning> {
        let Some(callee) = node.field("function") else { return Vec::new() };
        let arguments = node.list("arguments");
        let is_local = callee.kind() == "identifier" && self.local(callee.text()).is_some();
        if let ([argument], false) = (&arguments[..], is_local)
            && let Some(ty) = self.declarations.types.named(callee, self.scope)
        {
            let meaning = self.visit(*argument);
            return vec![self.convert(meaning, ty)];
        }
        let imported = self.imported(callee);
        let compares = imported.as_ref().is_some_and(|symbol| {
            let tests = ["EqualFold", "Has", "Contains"];
            symbol.package == "strings" && tests.iter().any(|test| symbol.name.starts_with(test))
        });
        for argument in &arguments {
            if compares { self.compared(Some(*argument)) } else { _ = self.settle(Some(*argument)) }
        }
        let functions = &self.declarations.functions;
        let target = match (callee.kind(), imported) {
            (_, Some(symbol)) => functions.get(&symbol).ok_or_else(|| self.selector(callee)),
            ("identifier", _) if matches!(callee.text(), "new" | "make") => {
                Err(Meaning::of(arguments.first().map(|ty| self.type_of(*ty))))
            }
            ("identifier", _) if !is_local => {
                let function = self.scope.unqualified(callee.text()).find_map(|symbol| functions.get(&symbol));
                function.ok_or_else(|| self.visit(callee))
            }
            ("selector_expression", _) => self.method(callee),
            _ => {
                self.visit(callee);
                Err(Meaning::default())
            }
        };
        target.map_or_else(|result| vec![result], |id| self.note_call(&self.declarations.index.functions[id]))
    }

    /// The method that a selector calls, or else what is known of the call's result.
    fn method(&mut self, selector: Syntax) -> Result<&'a FunctionId, Meaning> {
        let name = selector.field_text("field");
        let Some(owner) = self.settle(selector.field("operand")).ty else {
            return self.declarations.only_method(name).ok_or_else(Meaning::default);
        };
        if let Some(method) = self.declarations.method(&owner, name) {
            Ok(method)
        } else if self.declarations.field(&owner, name).is_some() {
            self.uses.fields.insert(name.to_owned());
            Err(Meaning::default())
        } else if self.declarations.is_interface(&owner) {
            self.uses.fields.insert(name.to_owned());
            self.declarations.only_method(name).ok_or_else(Meaning::default)
        } else {
            Err(Meaning::foreign())
        }
    }

    fn note_call(&mut self, function: &Function) -> Vec<Meaning> {
        self.uses.calls.insert(function.id.clone());
        function.results.iter().map(|result| Meaning::of(Some(result.ty.clone()))).collect()
    }

    fn elements(&mut self, elements: Vec<Syntax>, ty: Option<&CodeType>) {
        let item_type = self.item_type(ty);
        for element in elements {
            let parts =
                if element.kind() == "keyed_element" { element.children().collect_vec() } else { vec![element] };
            for (place, part) in parts.iter().filter_map(|part| part.children().next()).enumerate() {
                let is_key = place + 1 < parts.len();
                if part.kind() == "literal_value" {
                    self.elements(part.children().collect(), item_type.as_ref().filter(|_| !is_key));
                } else if !is_key {
                    self.settle(Some(part));
                } else if ty.is_none_or(|ty| self.declarations.field(ty, part.text()).is_none()) {
                    self.compared(Some(part));
                }
            }
        }
    }

    fn convert(&self, meaning: Meaning, ty: CodeType) -> Meaning {
        let value = meaning.value.and_then(|value| value.convert(self.declarations.index.underlying(&ty)));
        Meaning { ty: Some(ty), value }
    }

    /// Only the type of its items matters here, so a map or an array passes for a list.
    fn type_of(&self, node: Syntax) -> CodeType {
        match node.field("element").or(node.field("value")) {
            Some(item) => CodeType::List(self.type_of(item).into()),
            None => self.declarations.types.resolve(node, self.scope),
        }
    }

    fn item_type(&self, collection: Option<&CodeType>) -> Option<CodeType> {
        match self.declarations.index.underlying(collection?) {
            CodeType::List(item) | CodeType::Map(_, item) => Some((**item).clone()),
            _ => None,
        }
    }
}
