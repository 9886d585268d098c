//! The outcome that an answer states, and the changes that put it in a rule.

use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{Decimal, RequirementId, RuleChange, RuleId};
use proviso_rules::{Clause, Expr, Operator, Outcome, Quantity, Row, Table, Type, Unit, written};
use regex::Regex;

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(reject|refus|not (be )?(allowed|accepted|permitted))|拒绝|不允许|不接受|不成功").unwrap()
});
static CONSENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)\b(accept|allow|permit)|允许|接受|成功").unwrap());
static NOTHING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)\b(free|nothing|zero|waived)\b|免费").unwrap());
/// With one of these, a figure or a verdict in the answer may be the very one that it does not mean.
static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)\b(not|never|unless|except|if|than|least|most|maybe|ask|plus|per|each|off)\b|n[’']t|\?|不|除非|如果",
    )
    .unwrap()
});

/// An outcome in the rule language, a formula, or plain words with one figure, member or verdict in them.
pub fn stated(table: &Table, answer: &str) -> Option<Outcome> {
    let answer = answer.trim_end_matches(['.', '。']);
    let value = |text: &str| table.parse_outcome(&format!("{} = {text}", written(&table.output.name))).ok();
    if let Some(outcome) =
        table.parse_outcome(answer).ok().or_else(|| value(answer)).or_else(|| value(&answer.to_lowercase()))
    {
        return Some(outcome);
    }
    if HEDGE.is_match(&REFUSAL.replace(answer, "")) {
        return None;
    }
    match &table.output.ty {
        _ if REFUSAL.is_match(answer) => Some(Outcome::Rejected(None)),
        Type::Verdict => CONSENT.is_match(answer).then_some(Outcome::Accepted),
        Type::Amount(unit) => {
            let bare = answer.parse().ok().map(|amount| Quantity::new(amount, unit.clone()));
            let zero = NOTHING.is_match(answer).then(|| unit.of(Decimal::ZERO));
            let figures = proviso_extract::figures_in(answer)
                .into_iter()
                .filter(|figure| figure.unit.goes_with(unit) && figure.unit != Unit::Plain);
            value(&bare.or(figures.exactly_one().ok()).or(zero)?.to_string())
        }
        ty => {
            let said = proviso_words::words(answer);
            let is_said = |member: &&str| {
                said.windows(proviso_words::words(member).len().max(1)).any(|run| run == proviso_words::words(member))
            };
            value(&written(ty.choices().into_iter().filter(is_said).exactly_one().ok()?))
        }
    }
}

pub fn add_row(rule: &RuleId, table: &Table, when: Option<Expr>, then: Outcome, overrides: &[&Row]) -> RuleChange {
    RuleChange::AddRow {
        rule: rule.clone(),
        clause: table.show_clause(&Clause { when, then, cites: Vec::new() }),
        overrides: overrides
            .iter()
            .filter(|row| row.clause.when.is_some())
            .map(|row| table.show_clause(&row.clause))
            .collect(),
    }
}

/// The row says `clause`, and nothing else that its wording allowed.
pub fn reword(rule: &RuleId, table: &Table, row: &Row, clause: &Clause) -> Vec<RuleChange> {
    let (old, new) = (table.show_clause(&row.clause), table.show_clause(clause));
    let dropped = row.possible_readings().map(|reading| RuleChange::DropReading {
        rule: rule.clone(),
        row: old.clone(),
        clause: table.show_clause(reading),
        cites: reading.cites.clone(),
    });
    let reworded = (old != new).then(|| RuleChange::Reword { rule: rule.clone(), row: old.clone(), clause: new });
    dropped.chain(reworded).collect()
}

/// Puts one figure for another in every row that rests on a sentence.
pub fn replace_figure(
    rule: &RuleId,
    table: &Table,
    sentence: &RequirementId,
    old: &Quantity,
    new: &Quantity,
) -> Vec<RuleChange> {
    let rows =
        table.rows.iter().filter(|row| row.clause.cites.contains(sentence) && row.clause.figures().contains(&old));
    let replaced =
        |row: &Row| row.clause.rewritten(&|part| (part.literal() == Some(old)).then(|| Expr::Literal(new.clone())));
    rows.flat_map(|row| reword(rule, table, row, &replaced(row))).collect()
}

/// Where all of the conditions hold, with no needless bound.
pub fn overlap<'a>(conditions: impl IntoIterator<Item = &'a Expr>) -> Option<Expr> {
    let parts = conditions.into_iter().flat_map(Expr::conjuncts).collect_vec();
    let needed = parts.iter().filter(|wide| !parts.iter().any(|narrow| is_tighter(narrow, wide)));
    let pinned = needed.map(|part| match part {
        Expr::Binary(Operator::AtLeast | Operator::AtMost, value, figure)
            if [Operator::AtLeast, Operator::AtMost]
                .iter()
                .all(|side| parts.contains(&&Expr::Binary(*side, value.clone(), figure.clone()))) =>
        {
            Expr::Binary(Operator::Equal, value.clone(), figure.clone())
        }
        _ => (*part).clone(),
    });
    Expr::all(pinned.unique_by(ToString::to_string))
}

/// Of two bounds on the same side of one value, whether the first makes the second needless.
fn is_tighter(a: &Expr, b: &Expr) -> bool {
    let bound = |part: &Expr| {
        let Expr::Binary(operator, value, figure) = part else { return None };
        let (figure, is_strict) = (figure.literal()?.base, matches!(operator, Operator::Less | Operator::Greater));
        let is_lower = matches!(operator.other_edge()?, Operator::Greater | Operator::AtLeast);
        Some(((value.clone(), is_lower), (if is_lower { figure } else { -figure }, is_strict)))
    };
    bound(a).zip(bound(b)).is_some_and(|((side, a), (same, b))| side == same && a > b)
}
