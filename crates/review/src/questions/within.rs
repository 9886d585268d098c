//! The points that one rule leaves open, as questions.

use itertools::Itertools;
use proviso_domain::{Question, QuestionId, QuestionKind, RuleChange, RuleId};
use proviso_rules::{EARLIER_EVENTS, Expr, Grains, Inputs, OpenKind, OpenPoint, Outcome, Row, Table, Value};

use super::Open;
use super::outcomes::{add_row, overlap, reword, stated};
use crate::basis::Rulebook;

const APPLIES: [&str; 2] = ["Yes, it applies", "No, it does not apply"];
const COMES_FIRST: &str = "It comes first";
const NEVER_APPLIES: &str = "It never applies";
const NO_OTHER_MOVES: &str = "Every move without an arrow is rejected";

pub fn points<'a>(book: &Rulebook<'_>, rule: &'a RuleId, table: &'a Table) -> Vec<Open<'a>> {
    let points = table.space(&Grains::new()).solved_by(&proviso_solver::Z3).open_points();
    // A row that an answer put aside was meant to be.
    let is_settled = |point: &OpenPoint| {
        let winner =
            point.rows.get(1).and_then(|label| table.row(label)).filter(|_| point.kind == OpenKind::Unreachable);
        winner.is_some_and(|row| book.cited(&row.clause.cites).iter().any(|cited| cited.is_answer()))
    };
    points.into_iter().filter(|point| !is_settled(point)).map(|point| Point { rule, table, point }.open()).collect()
}

pub fn show(table: &Table, inputs: &Inputs) -> String {
    let mut inputs = inputs.clone();
    inputs.retain(|name, _| !table.is_machine || name != EARLIER_EVENTS);
    table.show_inputs(&inputs)
}

struct Point<'a> {
    rule: &'a RuleId,
    table: &'a Table,
    point: OpenPoint,
}

impl<'a> Point<'a> {
    fn open(self) -> Open<'a> {
        let Self { rule, table, point } = &self;
        let kind = match point.kind {
            OpenKind::Conflict => QuestionKind::Conflict,
            OpenKind::Gap => QuestionKind::Gap,
            OpenKind::Unreachable => QuestionKind::Unreachable,
            OpenKind::Unclear => QuestionKind::Unclear,
        };
        let condition = || self.rows().first().and_then(|row| row.clause.when.as_ref()).map(ToString::to_string);
        let example = point.example.as_ref().map(|inputs| show(table, inputs)).or_else(condition).unwrap_or_default();
        let about = if point.rows.is_empty() { example.clone() } else { point.rows.join(" ") };
        let question = Question {
            id: QuestionId::derive([kind.name(), rule.as_str(), &point.cites.iter().join(" "), &about]),
            kind,
            rule: Some((*rule).clone()),
            requirements: point.cites.clone(),
            text: point.question.clone(),
            example,
            answers: self.suggestions(),
        };
        Open { question, settle: Box::new(move |answer, _| self.settle(answer).unwrap_or_default().into()) }
    }

    fn rows(&self) -> Vec<&'a Row> {
        self.point.rows.iter().filter_map(|label| self.table.row(label)).collect()
    }

    fn suggestions(&self) -> Vec<String> {
        match (self.point.kind, &self.rows()[..], &self.point.example) {
            // The row as it stands comes first, then its other reading.
            (OpenKind::Unclear, [row], Some(example)) => {
                let clauses = [&row.clause].into_iter().chain(row.possible_readings().take(1)).collect_vec();
                match clauses.iter().all(|clause| clause.holds(example)) {
                    true => clauses.iter().map(|clause| self.table.show_outcome(&clause.then)).collect(),
                    false => clauses.iter().map(|clause| APPLIES[usize::from(!clause.holds(example))].into()).collect(),
                }
            }
            (OpenKind::Unreachable, [row, winner], _) if winner.overrides.contains(&row.label) => {
                vec![COMES_FIRST.into(), NEVER_APPLIES.into()]
            }
            (OpenKind::Unreachable, ..) => vec![NEVER_APPLIES.into()],
            (OpenKind::Gap, ..) if self.table.is_machine => {
                [&self.point.answers[..], &[NO_OTHER_MOVES.into()]].concat()
            }
            _ => self.point.answers.clone(),
        }
    }

    fn settle(&self, answer: &str) -> Option<Vec<RuleChange>> {
        let Self { rule, table, point } = self;
        let (rows, shown) = (self.rows(), |row: &Row| table.show_clause(&row.clause));
        let first =
            |row: &Row, over: &Row| RuleChange::Override { rule: (*rule).clone(), row: shown(row), over: shown(over) };
        let clause = table.parse_clause(answer).ok();
        Some(match (point.kind, &rows[..]) {
            (OpenKind::Conflict, [a, b]) => {
                let (when, then) = match clause {
                    Some(clause) => (clause.when, clause.then),
                    None => (None, stated(table, answer)?),
                };
                let example = point.example.as_ref()?;
                let gives = |row: &Row| {
                    proviso_rules::Clause { then: then.clone(), ..row.clause.clone() }.expects(example)
                        == row.clause.expects(example)
                };
                match when {
                    None if gives(a) => vec![first(a, b)],
                    None if gives(b) => vec![first(b, a)],
                    _ => vec![add_row(
                        rule,
                        table,
                        when.or(overlap(rows.iter().flat_map(|row| &row.clause.when))),
                        then,
                        &rows,
                    )],
                }
            }
            (OpenKind::Gap, _) => vec![match clause {
                Some(clause) => add_row(rule, table, clause.when, clause.then, &[]),
                None if answer == NO_OTHER_MOVES => add_row(rule, table, None, Outcome::Rejected(None), &[]),
                None => add_row(rule, table, gap_round(table, point.example.as_ref()?), stated(table, answer)?, &[]),
            }],
            (OpenKind::Unclear, [row]) => {
                let is_picked = |suggestion: &String| {
                    let word = answer.trim_end_matches('.');
                    suggestion == answer
                        || suggestion.split(',').next().is_some_and(|short| short.eq_ignore_ascii_case(word))
                };
                let picked = self.suggestions().iter().position(is_picked);
                let picked =
                    picked.and_then(|at| [&row.clause].into_iter().chain(row.possible_readings()).nth(at)).cloned();
                let restated = || Some(proviso_rules::Clause { then: stated(table, answer)?, ..row.clause.clone() });
                let is_about_outcome = row.possible_readings().all(|reading| reading.when == row.clause.when);
                reword(rule, table, row, &picked.or(clause).or_else(|| restated().filter(|_| is_about_outcome))?)
            }
            (OpenKind::Unreachable, [row, winner]) if answer == COMES_FIRST => {
                vec![
                    RuleChange::DropOverride { rule: (*rule).clone(), row: shown(winner), over: shown(row) },
                    first(row, winner),
                ]
            }
            _ => return None,
        })
    }
}

/// A condition for the uncovered stretch in which the example lies: the rule's subject, and one reason for each row
/// why it does not hold.
fn gap_round(table: &Table, example: &Inputs) -> Option<Expr> {
    let rows = table.rows.iter().filter(|row| !row.clause.is_relation()).filter_map(|row| row.clause.when.as_ref());
    let rows = rows.map(Expr::conjuncts).collect_vec();
    let subject = rows.first()?.iter().filter(|part| rows.iter().all(|row| row.contains(part)) && part.holds(example));
    let reason = |row: &Vec<&Expr>| {
        let failing = row.iter().filter(|part| !part.holds(example)).min_by_key(|part| part.membership().is_none())?;
        Some(match (*failing, failing.membership().and_then(|(input, _)| Some((input, example.get(input)?)))) {
            (_, Some((input, Value::Choice(member)))) => Expr::is(input, vec![member.clone()]),
            (Expr::Not(inner), _) => (**inner).clone(),
            (Expr::Binary(operator, left, right), _) if let Some(opposite) = operator.opposite() => {
                Expr::Binary(opposite, left.clone(), right.clone())
            }
            (other, _) => other.clone().negated(),
        })
    };
    overlap(&subject.map(|part| (*part).clone()).chain(rows.iter().filter_map(reason)).collect_vec())
}
