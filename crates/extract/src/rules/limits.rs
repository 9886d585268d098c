//! Sentences whose only figures are bounds: limits on what is accepted, and thresholds at which something changes.

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::{Field, Operator, Outcome, Quantity, Table, Type, Unit};

use super::draft::{Condition, Draft, DraftRow};
use super::phrases::{AUXILIARIES, Lexicon, is_verb, phrases, without_measuring_words};
use crate::sentences::Sentence;
use crate::tokens::{Figure, Role, Token, has_any};

const REFUSAL: [&str; 5] = [
    "is|are|be|gets|get refused|rejected|declined|denied|blocked|forbidden|prohibited|ineligible|invalid",
    "must|shall|will|should|we reject|refuse|decline|deny|block",
    "rejects|refuses|declines|denies",
    "an error",
    "not allowed|accepted|permitted|eligible|valid",
];
const MODALS: &str = "must|shall|should|can|may|needs|need|requires";

/// One rule for each thing that the sentence measures.
pub fn read(sentence: &Sentence<'_>, lexicon: &Lexicon<'_>) -> Vec<Table> {
    let clauses = sentence.cells[0].split(|token| token.is(";")).flat_map(parallel).flat_map(|clause| apart(&clause));
    clauses.flat_map(|clause| read_clause(sentence, &clause, lexicon)).collect()
}

/// "At least 2 m for cars and at least 3 m for vans" is two clauses with one opening.
fn parallel(tokens: &[Token]) -> Vec<Vec<Token>> {
    let bounds = tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.figure()?))).collect_vec();
    let alike = |((_, a), (at, b)): (&(usize, &Figure), &(usize, &Figure))| {
        a.role == b.role && a.role != Role::Value && a.quantity.unit == b.quantity.unit && tokens[at - 1].is("and|or|,")
    };
    if bounds.len() < 2 || !bounds.iter().tuple_windows().all(alike) {
        return vec![tokens.to_vec()];
    }
    let starts = bounds.iter().map(|(at, _)| *at).chain([tokens.len() + 1]);
    starts.tuple_windows().map(|(start, next)| [&tokens[..bounds[0].0], &tokens[start..next - 1]].concat()).collect()
}

/// Two bounds in one unit with words between them each belong to their own part of the sentence.
fn apart(tokens: &[Token]) -> Vec<Vec<Token>> {
    let figures = tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.figure()?)));
    let bounds = figures.filter(|(_, figure)| matches!(figure.role, Role::Bound { .. }));
    let distant = bounds
        .tuple_windows()
        .filter(|((first, a), (second, b))| second - first > 3 && a.quantity.unit.goes_with(&b.quantity.unit));
    let cuts =
        distant.filter_map(|((first, _), (second, _))| (first..second).rfind(|at| tokens[*at].is(",|and|but|while")));
    let edges = [0].into_iter().chain(cuts.map(|cut| cut + 1)).chain([tokens.len()]);
    edges.tuple_windows().map(|(start, end)| tokens[start..end].to_vec()).collect()
}

fn read_clause(sentence: &Sentence<'_>, tokens: &[Token], lexicon: &Lexicon<'_>) -> Vec<Table> {
    let positions = tokens
        .iter()
        .positions(|token| token.figure().is_some_and(|figure| matches!(figure.role, Role::Bound { .. })))
        .collect_vec();
    let (bounds, taken) = lexicon.bounds(tokens, |_| true);
    // Past the next verb or comma come the consequences, which are not conditions.
    let ends = |at: &usize| tokens[*at].is(",|but|until") || tokens[*at].is(AUXILIARIES) || is_verb(tokens, *at);
    let reach = positions.last().and_then(|last| (*last..tokens.len()).find(ends));
    let mut conditions = lexicon.conditions(&without_measuring_words(&tokens[..reach.unwrap_or(tokens.len())]), &taken);
    conditions.retain(|condition| !lexicon.is_commonplace(condition));
    let cites = || vec![sentence.requirement.id.clone()];
    let row =
        |condition: Condition, outcome| DraftRow::new([conditions.clone(), vec![condition]].concat(), outcome, cites());

    let mut tables = Vec::new();
    for input in bounds.iter().map(Condition::input).unique() {
        let own = bounds.iter().zip(&positions).filter(|(bound, _)| bound.input() == input).collect_vec();
        let Condition::Bound { figure: first, .. } = own[0].0 else { continue };
        let senses: Option<Vec<bool>> = own.iter().map(|(_, at)| allowed(tokens, **at)).collect();
        let hedged = has_any(tokens, &["unless|except", "only if|when|where", "save that"])
            || bounds.len() > own.len() && has_any(tokens, &REFUSAL);
        let (kind, ty, rows) = match senses.filter(|_| first.unit != Unit::Clock && !hedged) {
            Some(senses) => {
                let multiple = tokens
                    .iter()
                    .filter_map(Token::figure)
                    .find(|figure| figure.role == Role::Multiple && figure.quantity.unit.goes_with(&first.unit));
                let mut rows = own
                    .iter()
                    .zip(senses)
                    .flat_map(|((bound, _), allowed)| limit(bound, allowed, multiple.is_some()))
                    .collect_vec();
                rows.extend(multiple.map(|step| {
                    (Condition::NotMultiple(input.into(), step.quantity.clone()), Outcome::Rejected(None))
                }));
                ("limit", Type::Verdict, rows.into_iter().map(|(condition, outcome)| row(condition, outcome)).collect())
            }
            None => {
                let rows = own.iter().map(|(bound, _)| row((*bound).clone(), Outcome::ChangesWith(input.into())));
                ("threshold", Type::Any, rows.collect())
            }
        };
        let name = {
            let subject = conditions.first().map(Condition::input).filter(|subject| !subject.contains(input));
            sentence.statement.section.name_for(&subject.into_iter().chain([input, kind]).join(" "))
        };
        tables.push(Draft { name, output: Field { name: "outcome".into(), ty }, operands: Vec::new(), rows }.finish());
    }
    tables
}

/// Whether the bound at `at` describes what is allowed or what is refused. `None` when the clause says neither.
fn allowed(tokens: &[Token], at: usize) -> Option<bool> {
    if has_any(tokens, &REFUSAL) {
        return Some(false);
    }
    let Role::Bound { operator, clear: true, caps } = tokens[at].figure()?.role else { return None };
    let modal = tokens[..at].iter().rposition(|token| token.is(MODALS));
    let Some(modal) = modal else { return (caps && has_any(&tokens[..at], &["is|are|has|have"])).then_some(true) };
    // In "must approve claims over $5" the bound picks out the claims; it is not what "must" demands.
    if !phrases(tokens).iter().all(|phrase| phrase.range.end <= modal || phrase.range.start >= at) {
        return None;
    }
    let negated = tokens[modal..at].iter().any(|token| token.is("not|never")) || tokens[0].is("no|nobody|none|neither");
    let permission = tokens[modal].is("can|may") && !negated;
    // "May be over 5" forbids nothing, but "may have up to 5" does.
    (!permission || operator == Operator::AtMost).then_some(!negated)
}

/// Refused beyond the limit, and accepted at the last value within it. Other sentences may refuse anything else.
fn limit(bound: &Condition, allowed: bool, in_multiples: bool) -> Vec<(Condition, Outcome)> {
    let Condition::Bound { input, operator, figure, clear } = bound.clone() else { return Vec::new() };
    let refused = if allowed { operator.opposite().unwrap_or(operator) } else { operator };
    let step = match figure.unit {
        Unit::Money(_) => Decimal::new(1, 2),
        _ => figure.unit.size() * Decimal::new(1, figure.amount().scale()),
    };
    let last = match refused {
        _ if !clear => None,
        Operator::Less | Operator::Greater => Some(figure.base),
        _ if in_multiples => None,
        Operator::AtLeast => Some(figure.base - step),
        _ => Some(figure.base + step),
    };
    let condition = |operator, figure: Quantity| Condition::Bound { input: input.clone(), operator, figure, clear };
    let accepted = last.map(|last| (condition(Operator::Equal, figure.unit.of(last)), Outcome::Accepted));
    [(condition(refused, figure.clone()), Outcome::Rejected(None))].into_iter().chain(accepted).collect()
}
