//! Contradictions between rules: each one's cases are put to the other.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::mem::discriminant;

use itertools::Itertools;
use proviso_domain::{Question, QuestionId, QuestionKind, Requirement, RuleChange, RuleId, Term};
use proviso_rules::{
    Clause, Expected, Field, Grains, Inputs, NO, OTHER, Outcome, Row, Ruling, Table, Type, Value, YES, written,
};

use super::outcomes::{add_row, overlap, replace_figure, reword, stated};
use super::topics::{Namer, Words, is_one_topic};
use super::{Open, within};
use crate::basis::Rulebook;

/// A rule is compared with so many of those after it that share its output and a word. More is a catalogue.
const MAX_RIVALS: usize = 25;

struct Side<'a> {
    rule: &'a RuleId,
    table: &'a Table,
    /// The words of its names and members.
    words: Words,
    cases: OnceCell<Vec<Inputs>>,
}

/// What one rule says of the example.
#[derive(Clone)]
struct Stand<'a> {
    rule: &'a RuleId,
    table: &'a Table,
    row: &'a Row,
    inputs: Inputs,
    expected: Expected,
    sentence: &'a Requirement,
}

pub fn contradictions<'a>(book: &'a Rulebook<'a>, glossary: &[Term]) -> Vec<Open<'a>> {
    let namer = Namer::new(glossary);
    let sides = book.rules.iter().filter(|(_, table)| table.output.ty != Type::Any).map(|(rule, table)| {
        let members = table.inputs.iter().filter(|input| input.ty != Type::YesNo).flat_map(|input| input.ty.choices());
        let names = table.inputs.iter().chain([&table.output]).map(|field| field.name.as_str());
        Side {
            rule: &rule.id,
            table,
            words: names.chain(members).flat_map(|name| namer.words(name)).collect(),
            cases: OnceCell::new(),
        }
    });
    let output = |side: &Side<'_>| {
        if side.table.output.ty == Type::Verdict { Vec::new() } else { namer.key(&side.table.output.name) }
    };
    let groups = sides.into_group_map_by(output).into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    let mut open = Vec::new();
    for (_, sides) in groups {
        for (at, a) in sides.iter().enumerate() {
            let is_rival = |b: &&Side<'_>| a.words == b.words || !a.words.is_disjoint(&b.words);
            for b in sides[at + 1..].iter().filter(is_rival).take(MAX_RIVALS) {
                let found = clash(book, &namer, a, b)
                    .or_else(|| clash(book, &namer, b, a).map(|[second, first]| [first, second]));
                open.extend(found.map(question));
            }
        }
    }
    open
}

/// The first of `a`'s cases that `b` decides otherwise.
fn clash<'a>(book: &Rulebook<'a>, namer: &Namer, a: &Side<'a>, b: &Side<'a>) -> Option<[Stand<'a>; 2]> {
    let sources = b.table.inputs.iter().map(|input| source(namer, a, b, input)).collect::<Option<Vec<_>>>()?;
    let are_one_machine = a.table.is_machine && b.table.is_machine && a.table.inputs.len() == b.table.inputs.len() && {
        let states = |table: &Table| table.output.ty.choices().into_iter().map(|state| namer.key(state)).collect_vec();
        let (own, others) = (states(a.table), states(b.table));
        4 * own.iter().filter(|state| others.contains(state)).count() >= 3 * own.len().max(others.len())
    };
    let stand = |side: &Side<'a>, inputs: Inputs| {
        let Ruling::Decided(row, expected) = side.table.decide(&inputs) else { return None };
        let sentence =
            book.cited(&row.clause.cites).into_iter().next().filter(|sentence| sentence.superseded_by.is_none())?;
        Some(Stand { rule: side.rule, table: side.table, row, inputs, expected, sentence })
    };
    let mut compared = HashSet::new();
    a.cases().iter().find_map(|case| {
        let mut inputs = b.cases().first()?.clone();
        for (input, source) in b.table.inputs.iter().zip(&sources) {
            inputs.insert(
                input.name.clone(),
                source
                    .value(namer, input, case)
                    .or_else(|| inputs.get(&input.name).filter(|_| matches!(source, Source::Any)).cloned())?,
            );
        }
        let [first, second] = [stand(a, case.clone())?, stand(b, inputs)?];
        if first.sentence.id == second.sentence.id || !differ(namer, &first, &second) {
            return None;
        }
        // Amounts have no bearing on the topic, so of the cases that differ only in them one is enough.
        if !compared.insert([&first, &second].map(|it| (&it.row.label, it.choices()))) {
            return None;
        }
        let scope = namer.scope(first.table, first.row, &first.inputs);
        let is_same = || {
            scope == namer.scope(second.table, second.row, &second.inputs)
                && is_one_topic(&scope.0, first.sentence, second.sentence)
        };
        (are_one_machine || !a.table.is_machine && is_same()).then_some([first, second])
    })
}

/// Where the value of one rule's input comes from in a case of the other.
enum Source<'a> {
    Input(&'a Field),
    /// A yes/no input that the other rule's names already say, or that one of its members may.
    Flag(bool),
    Any,
}

fn source<'a>(namer: &Namer, from: &Side<'a>, to: &Side<'a>, input: &Field) -> Option<Source<'a>> {
    let fits = |own: &&Field| match (&own.ty, &input.ty) {
        (Type::Amount(a), Type::Amount(b)) => a.goes_with(b),
        (Type::Enumeration(a), Type::Enumeration(b)) => {
            a.iter().any(|own| own != OTHER && b.iter().any(|other| namer.key(own) == namer.key(other)))
        }
        (a, b) => a == b,
    };
    let fitting = from.table.inputs.iter().filter(fits).collect_vec();
    let named = fitting.iter().find(|own| namer.key(&own.name) == namer.key(&input.name));
    let has_namesake = from.table.inputs.iter().any(|own| namer.key(&own.name) == namer.key(&input.name));
    Some(match (named, &fitting[..], &input.ty) {
        (Some(own), ..) => Source::Input(own),
        // The two rules are about different kinds of the same thing.
        (None, _, Type::Enumeration(members)) if has_namesake && !members.iter().any(|own| own == OTHER) => {
            return None;
        }
        (_, _, Type::YesNo) => {
            let names = from.table.inputs.iter().chain([&from.table.output]).filter(|field| field.ty != Type::YesNo);
            let said: Words = names.flat_map(|field| namer.words(&field.name)).collect();
            Source::Flag(namer.words(&input.name).all(|word| said.contains(&word)))
        }
        (_, [only], _) => Source::Input(only),
        // Every row of the other rule asks for it, so none of them has this rule's scope.
        _ if to
            .table
            .rows
            .iter()
            .all(|row| row.clause.when.iter().any(|when| when.names().contains(&input.name.as_str()))) =>
        {
            return None;
        }
        _ => Source::Any,
    })
}

impl Source<'_> {
    fn value(&self, namer: &Namer, input: &Field, case: &Inputs) -> Option<Value> {
        let is_chosen = |name: &str| {
            case.values().any(|value| matches!(value, Value::Choice(member) if namer.key(member) == namer.key(name)))
        };
        match self {
            Self::Input(own) => match case.get(&own.name)? {
                Value::Choice(member) if input.ty != Type::YesNo => {
                    let choices = input.ty.choices();
                    let same =
                        choices.iter().find(|choice| *choice == member || namer.key(choice) == namer.key(member));
                    Some(Value::Choice((*same?).into()))
                }
                value => Some(value.clone()),
            },
            Self::Flag(is_said) => {
                Some(Value::Choice(if *is_said || is_chosen(&input.name) { YES } else { NO }.into()))
            }
            Self::Any => None,
        }
    }
}

impl Side<'_> {
    fn cases(&self) -> &[Inputs] {
        self.cases.get_or_init(|| {
            let space = self.table.space(&Grains::new());
            let rows = self.table.rows.iter().filter(|row| !row.clause.is_relation());
            rows.flat_map(|row| space.cases(row)).map(|case| case.inputs).collect()
        })
    }
}

fn differ(namer: &Namer, a: &Stand<'_>, b: &Stand<'_>) -> bool {
    let units = a.table.output.ty.unit().zip(b.table.output.ty.unit());
    match (&a.expected, &b.expected) {
        _ if units.is_some_and(|(a, b)| !a.goes_with(b)) => false,
        _ if discriminant(&a.table.output.ty) != discriminant(&b.table.output.ty) => false,
        (Expected::Value(Value::Choice(a)), Expected::Value(Value::Choice(b))) => namer.key(a) != namer.key(b),
        (a, b) => a != b && !(a.is_rejection() && b.is_rejection()),
    }
}

fn question(stands: [Stand<'_>; 2]) -> Open<'_> {
    let [a, b] = &stands;
    let [first, second] = [a, b].map(|stand| stand.table.show_expected(&stand.expected));
    let example = within::show(a.table, &a.inputs);
    let (here, there, output) = (&a.sentence.place, &b.sentence.place, &a.table.output.name);
    let opening = if example.is_empty() { "Is".into() } else { format!("With {example}, is") };
    let question = Question {
        id: QuestionId::derive([
            a.rule.as_str(),
            b.rule.as_str(),
            a.sentence.id.as_str(),
            b.sentence.id.as_str(),
            &a.row.label,
        ]),
        kind: QuestionKind::Conflict,
        rule: Some(a.rule.clone()),
        requirements: vec![a.sentence.id.clone(), b.sentence.id.clone()],
        text: format!("{opening} the {output} {first}, as {here} says, or {second}, as {there} says?"),
        example: if example.is_empty() { format!("any {output}") } else { example },
        answers: vec![first, second],
    };
    let settle = move |answer: &str, _: &_| {
        let [a, b] = &stands;
        let told =
            |stand: &Stand<'_>| stated(stand.table, answer).map(|then| Clause { then, ..stand.row.clause.clone() });
        let is_right = |stand: &Stand<'_>| {
            told(stand)
                .and_then(|clause| clause.expects(&stand.inputs))
                .is_some_and(|told| told == stand.expected || told.is_rejection() && stand.expected.is_rejection())
        };
        let restated = |stand: &Stand<'_>| {
            told(stand).map_or(Vec::new(), |clause| reword(stand.rule, stand.table, stand.row, &clause))
        };
        match (is_right(a), is_right(b)) {
            (true, _) => b.yields_to(a).unwrap_or_else(|| restated(b)),
            (_, true) => a.yields_to(b).unwrap_or_else(|| restated(a)),
            _ => [restated(a), restated(b)].concat(),
        }
        .into()
    };
    Open { question, settle: Box::new(settle) }
}

impl Stand<'_> {
    fn choices(&self) -> Vec<String> {
        self.inputs
            .values()
            .filter_map(|value| if let Value::Choice(member) = value { Some(member.clone()) } else { None })
            .collect()
    }

    /// What makes its rule agree with the winner's.
    fn yields_to(&self, winner: &Self) -> Option<Vec<RuleChange>> {
        let Self { rule, table, row, .. } = self;
        // Between two limits, the answer picks the figure.
        if let (Type::Verdict, [old], [new]) =
            (&table.output.ty, &row.clause.figures()[..], &winner.row.clause.figures()[..])
            && old != new
        {
            return Some(replace_figure(rule, table, &self.sentence.id, old, new));
        }
        let then = match &winner.row.clause.then {
            Outcome::Is(formula) => {
                table.parse_outcome(&format!("{} = {formula}", written(&table.output.name))).ok()?
            }
            Outcome::Rejected(_) | Outcome::Accepted => winner.row.clause.then.clone(),
            _ => return None,
        };
        let theirs = winner.row.clause.when.as_ref().and_then(|when| table.parse_condition(&when.to_string()).ok());
        Some(match overlap(row.clause.when.iter().chain(&theirs)) {
            shared if shared == row.clause.when => reword(rule, table, row, &Clause { then, ..row.clause.clone() }),
            shared => vec![add_row(rule, table, shared, then, &[row])],
        })
    }
}
