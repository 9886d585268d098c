//! Turns a test's syntax into a script. The four grammars name their nodes differently enough for one table.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_plans::script::{Form, Script, Step, Term, words_of};

use super::{Found, Helpers, Idiom, statements};
use crate::syntax::Syntax;

/// Of helpers inside helpers.
const MAX_ALIAS_DEPTH: usize = 3;
const JAVA_LISTS: [&str; 3] = ["List.of", "Set.of", "Arrays.asList"];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// One pass through a table or a loop, in the test's own words.
    Template,
    /// Every loop whole, and without types, so that it can be run as it stands.
    Seed,
}

#[derive(Clone)]
pub struct Reader<'f> {
    idiom: &'static dyn Idiom,
    helpers: &'f Helpers<'f>,
    pub(super) purpose: Purpose,
    /// The names that stand for a table's column.
    pub(super) rows: HashMap<String, Term>,
    locals: HashSet<String>,
    depth: usize,
    /// The indentation of the statement that is being read.
    margin: &'f str,
    pub(super) steps: Script,
}

impl<'f> Reader<'f> {
    pub fn new(idiom: &'static dyn Idiom, helpers: &'f Helpers<'f>, purpose: Purpose) -> Self {
        let (rows, locals, steps) = Default::default();
        Self { idiom, helpers, purpose, rows, locals, depth: 0, margin: "", steps }
    }

    pub fn is_for_seeds(&self) -> bool {
        self.purpose == Purpose::Seed
    }

    pub fn script(&self, test: &Found<'f>) -> Script {
        let mut reader = Self { rows: test.rows.clone(), ..self.clone() };
        for (name, value) in &test.given {
            reader.margin = value.margin();
            reader.declare(vec![name.clone()], format!("{name} = "), *value);
        }
        test.shared.iter().for_each(|it| reader.statement(*it));
        reader.steps.iter_mut().for_each(|step| step.is_shared = true);
        test.body.iter().for_each(|it| reader.statement(*it));
        reader.steps
    }

    /// A statement by itself.
    pub fn steps_of(&self, node: Syntax<'f>) -> Script {
        let mut reader = self.clone();
        reader.statement(node);
        reader.steps
    }

    pub(super) fn block(&mut self, body: Option<Syntax<'f>>) {
        body.into_iter().flat_map(statements).for_each(|it| self.statement(it));
    }

    pub(super) fn statement(&mut self, node: Syntax<'f>) {
        self.margin = node.margin();
        if self.idiom.is_assertion(node) {
            self.steps.push(Step::statement(self.term(node)));
        } else if self.modelled(node).is_none() {
            let declarations = node.children().filter(|it| ["variable_declarator", "var_spec"].contains(&it.kind()));
            let names = declarations.chain([node]).flat_map(Syntax::names).map(String::from).collect_vec();
            self.steps.push(Step { names: names.clone(), ..Step::statement(self.term(node)) });
            self.locals.extend(names);
        }
    }

    /// Nothing if the statement must be kept as it is written.
    fn modelled(&mut self, node: Syntax<'f>) -> Option<()> {
        let bound = |target: Syntax| {
            let is_name = |it: &Syntax| ["identifier", "shorthand_property_identifier_pattern"].contains(&it.kind());
            let is_place = |it: Syntax| {
                ["attribute", "member_expression", "field_access", "subscript"].contains(&it.kind())
                    || it.text().ends_with(']') && !it.text().starts_with('[')
            };
            (!is_place(target))
                .then(|| target.descendants().filter(is_name).map(|it| it.text().to_owned()).collect_vec())
        };
        match node.kind() {
            "short_var_declaration" => match (node.list("left"), &node.list("right")[..]) {
                (_, [value]) => self.declare(bound(node.field("left")?)?, node.text_before(*value).into(), *value),
                (names, values) => names.iter().zip(values).for_each(|(name, value)| {
                    self.declare(vec![name.text().into()], format!("{} := ", name.text()), *value)
                }),
            },
            "lexical_declaration" | "variable_declaration" | "local_variable_declaration" | "field_declaration" => {
                let declarator = node.children().filter(|it| it.kind() == "variable_declarator").exactly_one().ok()?;
                let (value, start) = (declarator.field("value")?, node.field("type").unwrap_or(node).bytes().start);
                let head = &node.text_before(value)[start - node.bytes().start..];
                self.declare(bound(declarator.field("name")?)?, head.into(), value);
            }
            "expression_statement" => {
                let value = node.children().exactly_one().ok()?;
                match value.kind() {
                    "assignment" | "assignment_expression" if value.has_token("=") => {
                        let right = value.field("right")?;
                        self.declare(bound(value.field("left")?)?, value.text_before(right).into(), right);
                    }
                    "string" => {}
                    "augmented_assignment" => return None,
                    _ => self.subtest(value).unwrap_or_else(|| self.steps.push(Step::value(None, self.term(value)))),
                }
            }
            "with_statement" if is_expected_failure(node) => self.block(node.field("body")),
            "with_statement" if self.purpose == Purpose::Template => {
                self.steps.push(Step::statement(Term::source(node.text_before(node.field("body")?).trim_end())));
                self.block(node.field("body"));
            }
            "try_statement" if self.has_assertion(node) => self.block(node.field("body")),
            "try_with_resources_statement" => {
                for resource in node.list("resources") {
                    let value = resource.field("value")?;
                    self.declare(vec![resource.field_text("name").into()], resource.text_before(value).into(), value);
                }
                self.block(node.field("body"));
            }
            "for_statement" | "for_in_statement" | "enhanced_for_statement" => self.table(node)?,
            "return_statement" => self.steps.push(Step::value(None, self.term(node.children().next()?))),
            kind if kind.ends_with("_expression") => self.steps.push(Step::value(None, self.term(node))),
            _ => return None,
        }
        Some(())
    }

    /// The body of Go's `t.Run`.
    fn subtest(&mut self, call: Syntax<'f>) -> Option<()> {
        let body = call.list("arguments").last().filter(|it| it.kind() == "func_literal")?.field("body");
        call.field_text("function").ends_with(".Run").then(|| self.block(body))
    }

    pub(super) fn declare(&mut self, names: Vec<String>, head: String, value: Syntax<'f>) {
        let term = self.term(value);
        names.iter().for_each(|name| _ = self.rows.remove(name));
        self.locals.extend(names.clone());
        self.steps.push(Step { names, head: head.split_whitespace().join(" ") + " ", ..Step::value(None, term) });
    }

    pub(super) fn has_assertion(&self, node: Syntax) -> bool {
        node.descendants().any(|it| self.idiom.is_assertion(it) || is_expected_failure(it))
    }

    pub fn term(&self, node: Syntax<'f>) -> Term {
        if self.idiom.is_assertion(node) {
            return Form::Assertion.of([self.verbatim(node)]);
        }
        self.form(node).unwrap_or_else(|| self.verbatim(node))
    }

    fn form(&self, node: Syntax<'f>) -> Option<Term> {
        let field = |names: [&str; 2]| names.into_iter().find_map(|name| node.field(name));
        let (text, is_seed) = (node.text(), self.purpose == Purpose::Seed);
        let parts = || node.children().map(|it| self.term(it));
        Some(match node.kind() {
            "true" | "false" => Form::Bool(node.kind() == "true").into(),
            "nil" | "none" | "null" | "null_literal" => Form::Null.into(),
            "int_literal"
            | "float_literal"
            | "integer"
            | "float"
            | "number"
            | "decimal_integer_literal"
            | "decimal_floating_point_literal" => Term::number(text),
            "unary_expression" | "unary_operator" if text.starts_with('-') && text[1..].parse::<f64>().is_ok() => {
                Term::number(text)
            }
            "string" | "interpreted_string_literal" | "string_literal" | "template_string" | "concatenated_string" => {
                let inner = text.strip_prefix(['"', '\'']).and_then(|it| it.strip_suffix(['"', '\'']));
                match inner.filter(|it| {
                    !it.contains(['\\', '"', '\n']) && !it.starts_with('\'') && node.kind() != "concatenated_string"
                }) {
                    Some(inner) => Term::text(inner),
                    None => return None,
                }
            }
            "identifier" => self.name(text),
            "shorthand_property_identifier" => self.name(text).named(text),
            "selector_expression" | "attribute" | "member_expression" | "field_access"
                if node.field("optional_chain").is_none() =>
            {
                let name = node.children().last()?.text();
                let owner = self.term(field(["operand", "object"])?);
                super::tables::column(&owner, name).unwrap_or_else(|| owner.member(name))
            }
            "call" | "call_expression" | "method_invocation" | "new_expression" | "object_creation_expression" => {
                self.call(node)?
            }
            "keyword_argument" => self.term(node.field("value")?).named(node.field_text("name")),
            "pair" | "keyed_element" => {
                let (key, value) = node.children().collect_tuple()?;
                let is_field = node.kind() == "keyed_element" || key.kind() == "property_identifier";
                match is_field && words_of(key.text()).eq([key.text()]) && !key.text().starts_with(char::is_numeric) {
                    true => self.term(value).named(key.text()),
                    false => Form::Entry.of([self.term(key), self.term(value)]),
                }
            }
            "literal_element" | "expression_list" if node.children().len() == 1 => parts().next()?,
            "list" | "array" | "tuple" | "set" | "array_initializer" if text.starts_with(['[', '(', '{']) => {
                Form::List(text[..1].into(), text[text.len() - 1..].into()).of(parts())
            }
            "object" | "dictionary" | "literal_value" => Form::record().of(parts()),
            "composite_literal" => self.composite(node)?,
            "as_expression" | "satisfies_expression" | "non_null_expression" if is_seed => parts().next()?,
            "type_annotation" | "type_arguments" if is_seed => Term::source(""),
            _ => return None,
        })
    }

    fn name(&self, name: &str) -> Term {
        let constant = self.helper(name).filter(|helper| helper.parameters.is_none());
        match (self.rows.get(name), constant) {
            (Some(column), _) => column.clone(),
            (_, Some(helper)) => {
                Form::Alias(Vec::new()).of([Term::name(name), self.inside(helper.value, []).term(helper.value)])
            }
            _ => Term::name(name),
        }
    }

    fn helper(&self, name: &str) -> Option<&'f super::helpers::Helper<'f>> {
        self.helpers.get(name).filter(|_| self.depth < MAX_ALIAS_DEPTH && !self.locals.contains(name))
    }

    fn inside(&self, value: Syntax<'f>, parameters: impl IntoIterator<Item = &'f str>) -> Self {
        let locals = parameters.into_iter().map(String::from).collect();
        Self {
            locals,
            depth: self.depth + 1,
            margin: value.margin(),
            ..Self::new(self.idiom, self.helpers, self.purpose)
        }
    }

    fn call(&self, node: Syntax<'f>) -> Option<Term> {
        let is_generic = node.field("type_arguments").is_some() && self.purpose != Purpose::Seed;
        let list = node.field("arguments").filter(|it| it.kind().starts_with("argument") && !is_generic)?;
        if list.bytes().end != node.bytes().end || node.has_token("?.") {
            return None;
        }
        let mut arguments = list.children().map(|it| self.term(it)).collect_vec();
        let callee = match (node.kind(), node.field("object")) {
            ("new_expression", _) => self.term(node.field("constructor")?),
            ("object_creation_expression", _) => Term::name(node.field_text("type")),
            ("method_invocation", Some(owner)) => self.term(owner).member(node.field_text("name")),
            ("method_invocation", None) => Term::name(node.field_text("name")),
            _ => self.term(node.field("function")?),
        };
        let written = node.text_before(list);
        if JAVA_LISTS.contains(&written) {
            return Some(Form::List(format!("{written}("), ")".into()).of(arguments));
        }
        // Python's `assertRaises(Error, function, argument)` makes the call itself.
        if ["self.assertRaises", "pytest.raises"].contains(&written)
            && arguments.get(1).is_some_and(|it| it.last_name().is_some())
        {
            let deferred = Form::Call.of(arguments.split_off(1));
            arguments.push(Form::Callback(0).of([deferred]));
        }
        let form = if node.kind().starts_with(['n', 'o']) { Form::New } else { Form::Call };
        let call = form.of([callee].into_iter().chain(arguments));
        Some(self.alias(written, &call).unwrap_or(call))
    }

    fn alias(&self, name: &str, call: &Term) -> Option<Term> {
        let helper = self.helper(name)?;
        let parameters = helper.parameters.as_ref()?;
        let given = call.parts[1..].iter().enumerate().map(|(at, argument)| match &argument.form {
            Form::Named(name) => Some(name.clone()),
            _ => Some(parameters.get(at)?.0.to_owned()),
        });
        let given: Vec<_> = given.collect::<Option<_>>()?;
        let inside = self.inside(helper.value, parameters.iter().map(|(name, _)| *name));
        let left_out = parameters.iter().filter(|(name, _)| !given.iter().any(|own| own == name));
        let defaults = left_out.map(|(name, default)| Some((name.to_string(), inside.term((*default)?))));
        let mut body = inside.term(helper.value);
        body.substitute(&defaults.collect::<Option<_>>()?);
        Some(Form::Alias(given).of([call.clone(), body]))
    }

    /// Its own text, round the parts that mean something.
    fn verbatim(&self, node: Syntax<'f>) -> Term {
        let (mut pieces, mut parts, mut from) = (vec![String::new()], Vec::new(), node.bytes().start);
        let text = |from: usize, to: usize| {
            let start = node.bytes().start;
            node.text()[from - start..to - start].replace(&format!("\n{}", self.margin), "\n")
        };
        for child in node.children() {
            *pieces.last_mut().expect("there is one") += &text(from, child.bytes().start);
            from = child.bytes().end;
            match self.term(child) {
                Term { form: Form::Verbatim(inner), parts: own } if !inner[0].starts_with("await") => {
                    *pieces.last_mut().expect("there is one") += &inner[0];
                    pieces.extend(inner.into_iter().skip(1));
                    parts.extend(own);
                }
                term => {
                    parts.push(term);
                    pieces.push(String::new());
                }
            }
        }
        *pieces.last_mut().expect("there is one") += &text(from, node.bytes().end);
        Form::Verbatim(pieces).of(parts)
    }
}

fn is_expected_failure(node: Syntax) -> bool {
    node.kind() == "with_statement"
        && node.children().next().is_some_and(|it| it.text().to_lowercase().contains("raises"))
}
