//! Instruments JavaScript, TypeScript and Python. Each condition that cannot be split is put inside a probe, which
//! notes the way that it goes and how far it is from the other.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Goal, GoalId, Outcome};
use crate::scripts::{replaced, statements};
use crate::syntax::{SourceFile, Syntax};

/// The global through which the runtime is reached.
const PROBES: &str = "_proviso_";
const MAX_CONDITION_CHARS: usize = 70;
const COMPARISONS: [&str; 12] = ["<", "<=", ">", ">=", "==", "!=", "===", "!==", "in", "not in", "is", "is not"];
const FUNCTIONS: [&str; 7] = [
    "function_definition",
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
    "generator_function",
    "generator_function_declaration",
];

pub fn instrument(file: &SourceFile) -> (String, Vec<Goal>) {
    let (goals, function, entries, callers) = Default::default();
    let mut writer = Writer { is_python: file.path.ends_with(".py"), goals, function, entries, callers };
    let mut text = replaced(&file.text, file.declarations().map(|it| (it.bytes(), writer.code(it, &[]))).collect());
    // A function that only this file calls is as far off as its calls are.
    for (name, entry) in &writer.entries {
        let is_private = name.starts_with(['_', '#'])
            || file.declarations().any(|it| it.field_text("name") == name && !writer.is_python);
        let is_only_called = proviso_plans::script::words_of(&file.text).filter(|it| it == name).count()
            == writer.callers.get(name).map_or(0, Vec::len) + 1;
        let calls = writer
            .callers
            .get(name)
            .filter(|calls| is_private && is_only_called && calls.iter().all(|it| !it.is_empty()));
        let parents =
            calls.into_iter().flatten().flatten().copied().filter(|it| writer.goals[*it].function.0 != Some(*entry));
        writer.goals[*entry].parents = parents.unique().collect();
    }
    if !writer.is_python {
        let is_variable = |it: &Syntax| ["lexical_declaration", "variable_declaration"].contains(&it.kind());
        let declared = file
            .declarations()
            .filter(|it| !it.text().starts_with("declare"))
            .map(|it| it.field("declaration").unwrap_or(it))
            .filter(is_variable);
        let names = declared.flat_map(|it| {
            it.children().filter_map(|it| it.field("name")).map(move |name| (name, it.has_token("const")))
        });
        let names = names
            .filter(|(name, _)| name.kind() == "identifier")
            .map(|(name, is_fixed)| (name.text(), is_fixed))
            .collect_vec();
        let [all, changing] =
            [true, false].map(|fixed| names.iter().filter(|it| fixed || !it.1).map(|it| it.0).join(", "));
        let start = if text.starts_with("#!") { "//" } else { "" };
        text = format!(
            "// @ts-nocheck\n{start}{text}\n;{PROBES}.module([{all}], [{changing}], (_all_) => {{ [{changing}] = _all_; }});\n"
        );
    }
    (text, writer.goals)
}

struct Writer {
    is_python: bool,
    goals: Vec<Goal>,
    function: (Option<GoalId>, String),
    entries: Vec<(String, GoalId)>,
    /// For each name that is called, the goals that lead to each call.
    callers: HashMap<String, Vec<Vec<GoalId>>>,
}

/// A condition's text, with the goals that make it true and those that make it false.
struct Tested {
    text: String,
    sides: [Vec<GoalId>; 2],
}

impl Writer {
    fn goal(&mut self, node: Syntax, condition: &str, outcome: Outcome, parents: &[GoalId]) -> GoalId {
        let condition = condition.split_whitespace().join(" ").chars().take(MAX_CONDITION_CHARS).collect();
        let (function, is_branch) = (self.function.clone(), outcome != Outcome::Edge);
        self.goals.push(Goal { line: node.line(), function, condition, outcome, parents: parents.into(), is_branch });
        self.goals.len() - 1
    }

    /// True, and then false.
    fn pair(&mut self, node: Syntax, condition: &str, parents: &[GoalId]) -> GoalId {
        let first = self.goal(node, condition, Outcome::True, parents);
        self.goal(node, condition, Outcome::False, parents);
        first
    }

    /// Its text with some of its children replaced.
    fn with<'f>(node: Syntax, parts: impl IntoIterator<Item = (Syntax<'f>, String)>) -> String {
        let start = node.bytes().start;
        replaced(
            node.text(),
            parts.into_iter().map(|(it, text)| (it.bytes().start - start..it.bytes().end - start, text)).collect(),
        )
    }

    fn code(&mut self, node: Syntax, parents: &[GoalId]) -> String {
        self.statement(node, &mut parents.to_vec())
    }

    /// `parents` becomes what leads past it.
    fn statement(&mut self, node: Syntax, parents: &mut Vec<GoalId>) -> String {
        self.special(node, parents).unwrap_or_else(|| {
            let mut inner = parents.clone();
            Self::with(node, node.children().map(|it| (it, self.statement(it, &mut inner))).collect_vec())
        })
    }

    fn special(&mut self, node: Syntax, parents: &mut Vec<GoalId>) -> Option<String> {
        let parts = match node.kind() {
            kind if FUNCTIONS.contains(&kind) => return self.function(node, parents),
            kind if kind.contains("type") && !kind.contains("param") || kind == "decorator" => {
                return Some(node.text().into());
            }
            "if_statement"
                if node.field_text("condition").contains("TYPE_CHECKING")
                    || node.field_text("condition").contains("__main__") =>
            {
                return Some(node.text().into());
            }
            "if_statement" => self.choice(node, parents)?,
            "while_statement" | "do_statement" | "for_statement"
                if node.field("condition").is_some_and(|it| it.text() != ";") =>
            {
                let condition = node
                    .field("condition")
                    .map(|it| if it.kind() == "expression_statement" { it.children().next() } else { Some(it) })??;
                let Tested { text, sides } = self.condition(condition, parents);
                let inside = if node.kind() == "do_statement" { &*parents } else { &sides[0] };
                let others = node.children().filter(|it| !it.bytes().contains(&condition.bytes().start));
                others.map(|it| (it, self.code(it, inside))).chain([(condition, text)]).collect()
            }
            "for_statement" if self.is_python && !node.has_token("async") => {
                let (over, body) = (node.field("right")?, node.field("body")?);
                let first = self.pair(over, over.text(), parents);
                vec![
                    (over, format!("{PROBES}.each({first}, ({}))", self.code(over, parents))),
                    (body, self.code(body, &[first])),
                ]
            }
            "ternary_expression" | "conditional_expression" => {
                let (first, second, otherwise) = node.children().collect_tuple()?;
                let (condition, then) = if self.is_python { (second, first) } else { (first, second) };
                let Tested { text, sides } = self.condition(condition, parents);
                vec![
                    (condition, text),
                    (then, self.code(then, &sides[0])),
                    (otherwise, self.code(otherwise, &sides[1])),
                ]
            }
            "binary_expression" | "boolean_operator" if let Some(side) = continuing_side(node) => {
                let (left, right) = (node.field("left")?, node.field("right")?);
                let Tested { text, sides } = self.operand(node, left, parents);
                vec![(left, text), (right, self.code(right, &sides[side]))]
            }
            // An answer that is returned is as worth telling apart as one that is branched on.
            "binary_expression" | "comparison_operator" if comparison(node).is_some() => {
                let first = self.goals.len();
                let text = self.condition(node, parents).text;
                self.goals[first..first + 2].iter_mut().for_each(|it| it.is_branch = false);
                return Some(text);
            }
            "if_clause" => node.children().map(|it| (it, self.condition(it, parents).text)).collect(),
            "switch_statement" => self.switch(node, parents)?,
            "except_clause" | "case_clause" | "catch_clause" => {
                let body = node.children().last()?;
                let goal =
                    self.goal(node, node.text_before(body).trim().trim_end_matches(':'), Outcome::Reached, parents);
                vec![(body, self.entered(body, goal))]
            }
            "required_parameter" | "optional_parameter" | "assignment_pattern" | "object_assignment_pattern" => {
                let value = node.field("value").or(node.field("right"))?;
                let goal = self.goal(node, node.text(), Outcome::Reached, parents);
                vec![(value, format!("({PROBES}.reach({goal}), {})", self.code(value, &[goal])))]
            }
            "call" | "call_expression" => return self.call(node, parents),
            _ => return None,
        };
        Some(Self::with(node, parts))
    }

    fn function(&mut self, node: Syntax, parents: &[GoalId]) -> Option<String> {
        let body = node.field("body").filter(|it| it.text() != "...")?;
        let holder = node.parent().and_then(|it| it.field("name").or(it.field("key")).or(it.field("left")));
        let name = node.field("name").or(holder).map(|it| it.text().rsplit('.').next().unwrap_or_default().to_owned());
        let outer = self.function.clone();
        if let Some(name) = name.clone().filter(|_| outer.0.is_none()).or(outer.0.is_none().then(|| "function".into()))
        {
            self.function = (Some(self.goals.len()), name);
        }
        let is_nested = outer.0.is_some();
        let entry = self.goal(
            node,
            if is_nested { node.text_before(body) } else { "" },
            Outcome::Reached,
            if is_nested { parents } else { &[] },
        );
        self.entries.extend(name.filter(|_| !is_nested).map(|name| (name, entry)));
        let parameters = node.field("parameters").filter(|_| !self.is_python).map(|it| (it, self.code(it, &[entry])));
        let parts = parameters.into_iter().chain([(body, self.entered(body, entry))]).collect_vec();
        self.function = outer;
        Some(Self::with(node, parts))
    }

    /// A body that first says that it was reached.
    fn entered(&mut self, body: Syntax, goal: GoalId) -> String {
        let (probe, mut parents) = (format!("{PROBES}.reach({goal})"), vec![goal]);
        if !body.kind().ends_with("block") {
            return format!("({probe}, {})", self.code(body, &parents));
        }
        let mut parts = body.children().map(|it| (it, self.statement(it, &mut parents))).collect_vec();
        // A docstring and "use strict" must stay first.
        let is_text =
            |it: &Syntax| it.kind() == "expression_statement" && it.children().all(|it| it.kind() == "string");
        let is_inline = |it: Syntax| {
            body.parent()
                .is_some_and(|own| own.text_before(it).lines().last().is_some_and(|line| !line.trim().is_empty()))
        };
        let gap =
            |it: Syntax| if self.is_python && !is_inline(it) { format!("\n{}", it.margin()) } else { "; ".into() };
        match parts.iter().position(|(it, _)| !is_text(it)) {
            Some(at) => parts[at].1 = format!("{probe}{}{}", gap(parts[at].0), parts[at].1),
            None if let Some((last, text)) = parts.last_mut() => *text += &format!("{}{probe}", gap(*last)),
            None => return format!("{{ {probe}; }}"),
        }
        Self::with(body, parts)
    }

    fn choice<'f>(&mut self, node: Syntax<'f>, parents: &mut Vec<GoalId>) -> Option<Vec<(Syntax<'f>, String)>> {
        let (mut parts, mut left, mut passing, mut has_exit) = (Vec::new(), parents.clone(), Vec::new(), false);
        for clause in [node].into_iter().chain(node.list_of("alternative")) {
            let Some(condition) = clause.field("condition") else {
                parts.push((clause, self.code(clause, &left)));
                continue;
            };
            let (Tested { text, sides: [yes, no] }, body) =
                (self.condition(condition, &left), clause.field("consequence")?);
            parts.extend([(condition, text), (body, self.code(body, &yes))]);
            let exits = statements(body).last().is_some_and(|it| {
                ["return", "throw", "raise", "continue", "break"].iter().any(|word| it.kind().starts_with(word))
            });
            has_exit |= exits;
            passing.extend(yes.into_iter().filter(|_| !exits));
            left = no;
        }
        if has_exit {
            *parents = [passing, left].concat();
        }
        Some(parts)
    }

    fn switch<'f>(&mut self, node: Syntax<'f>, parents: &[GoalId]) -> Option<Vec<(Syntax<'f>, String)>> {
        let (value, first) = (node.field("value")?, self.goals.len());
        let (mut parts, mut left) =
            (vec![(value, format!("({PROBES}.hold({first}, {}))", self.code(value, parents)))], parents.to_vec());
        for case in node.list("body") {
            let mut inside = left.clone();
            if let Some(label) = case.field("value") {
                let goal =
                    self.pair(label, &format!("{} === {}", value.text().trim_matches(['(', ')']), label.text()), &left);
                parts.push((label, format!("{PROBES}.match({goal}, {first}, {})", label.text())));
                (inside, left) = (vec![goal], vec![goal + 1]);
            }
            parts
                .extend(case.list_of("body").into_iter().map(|it| (it, self.statement(it, &mut inside))).collect_vec());
        }
        Some(parts)
    }

    fn call(&mut self, node: Syntax, parents: &[GoalId]) -> Option<String> {
        let callee = node.field_text("function");
        self.callers.entry(callee.rsplit('.').next().unwrap_or(callee).into()).or_default().push(parents.into());
        let (a, b) = node
            .list("arguments")
            .into_iter()
            .collect_tuple()
            .filter(|_| ["min", "max", "Math.min", "Math.max"].contains(&callee))?;
        if [a, b]
            .iter()
            .any(|it| ["splat", "spread", "keyword", "generator"].iter().any(|kind| it.kind().contains(kind)))
        {
            return None;
        }
        let first = self.pair(node, &format!("{} < {}", a.text(), b.text()), parents);
        self.goals[first..].iter_mut().for_each(|it| it.is_branch = false);
        let spread = if self.is_python { "*" } else { "..." };
        Some(format!("{callee}({spread}{PROBES}.sides({first}, {}, {}))", self.code(a, parents), self.code(b, parents)))
    }

    /// The left one of `&&`, `||` or `??`.
    fn operand(&mut self, whole: Syntax, left: Syntax, parents: &[GoalId]) -> Tested {
        if !whole.has_token("??") {
            return self.condition(left, parents);
        }
        let first = self.pair(left, &format!("{} != null", left.text()), parents);
        Tested {
            text: format!("{PROBES}.given({first}, {})", self.code(left, parents)),
            sides: [vec![first], vec![first + 1]],
        }
    }

    fn condition(&mut self, node: Syntax, parents: &[GoalId]) -> Tested {
        let is_negation = node.kind() == "not_operator" || node.kind() == "unary_expression" && node.has_token("!");
        if let Some(inner) =
            node.children().exactly_one().ok().filter(|_| is_negation || node.kind() == "parenthesized_expression")
        {
            let Tested { text, sides: [yes, no] } = self.condition(inner, parents);
            return Tested {
                text: Self::with(node, [(inner, text)]),
                sides: if is_negation { [no, yes] } else { [yes, no] },
            };
        }
        if let Some(((side, left), right)) = continuing_side(node).zip(node.field("left")).zip(node.field("right")) {
            let first = self.operand(node, left, parents);
            let Tested { text, mut sides } = self.condition(right, &first.sides[side]);
            sides[1 - side].extend(&first.sides[1 - side]);
            return Tested { text: Self::with(node, [(left, first.text), (right, text)]), sides };
        }
        if node.kind() == "true" {
            let goal = self.goal(node, node.text(), Outcome::Reached, parents);
            return Tested { text: format!("{PROBES}.reach({goal})"), sides: [vec![goal], Vec::new()] };
        }
        let Some(links) = comparison(node) else {
            let first = self.pair(node, node.text(), parents);
            let inner = Self::with(node, node.children().map(|it| (it, self.code(it, parents))).collect_vec());
            let text = if node.kind().contains("ternary") || node.kind().contains("conditional") {
                node.text().into()
            } else {
                inner
            };
            return Tested { text: format!("{PROBES}.test({first}, ({text}))"), sides: [vec![first], vec![first + 1]] };
        };
        let (mut texts, mut sides) = (Vec::new(), [parents.to_vec(), Vec::new()]);
        for (a, sign, b) in links {
            let words = format!("{} {sign} {}", a.text(), b.text());
            let first = self.pair(node, &words, &sides[0]);
            if sign.starts_with(['<', '>']) {
                self.goal(node, &words, Outcome::Edge, &sides[0]);
            }
            texts.push(format!(
                "{PROBES}.compare({first}, ({}), \"{sign}\", ({}))",
                self.code(a, &sides[0]),
                self.code(b, &sides[0])
            ));
            sides = [vec![first], [&sides[1][..], &[first + 1]].concat()];
        }
        // A statement that starts with a bracket could run on from the one before.
        Tested { text: if texts.len() == 1 { texts.concat() } else { format!("({})", texts.join(" and ")) }, sides }
    }
}

/// For `and` and its like: whether the right side runs when the left is true (0) or false (1).
fn continuing_side(node: Syntax) -> Option<usize> {
    match node.field_text("operator") {
        "&&" | "and" => Some(0),
        "||" | "or" | "??" => Some(1),
        _ => None,
    }
}

/// Python's `a < b < c` has two links. It is split only where naming `b` twice can do no harm.
fn comparison(node: Syntax<'_>) -> Option<Vec<(Syntax<'_>, String, Syntax<'_>)>> {
    let operands = node.children().collect_vec();
    let is_plain = ["binary_expression", "comparison_operator"].contains(&node.kind())
        && !node.text().starts_with('#')
        && operands.iter().skip(1).dropping_back(1).all(|it| !it.text().contains('('));
    let link = |(a, b): (&Syntax<'_>, &Syntax<'_>)| {
        let sign = node.text()[a.bytes().end - node.bytes().start..b.bytes().start - node.bytes().start]
            .split_whitespace()
            .join(" ");
        COMPARISONS.contains(&sign.as_str()).then_some(sign)
    };
    let signs = operands
        .iter()
        .filter(|_| is_plain)
        .tuple_windows()
        .map(link)
        .collect::<Option<Vec<_>>>()
        .filter(|it| !it.is_empty())?;
    Some(signs.into_iter().enumerate().map(|(at, sign)| (operands[at], sign, operands[at + 1])).collect())
}
