//! What one sentence says about a value: the figures that it gives, to whom, and within what limits.

use std::ops::Range;

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::{Operator, Quantity, Unit};

use super::draft::Condition;
use super::phrases::{AUXILIARIES, Lexicon, Phrase, phrases, without_measuring_words};
use crate::tokens::{Role, Token, ends_with, has_any, position, starts_with};

const EXEMPTION: [&str; 7] = [
    "waived|exempt|free",
    "not|never pay|pays|charged",
    "pay|pays|cost|costs|carry|carries|get|gets|earn|earns|have|has nothing|none|no",
    "is|are none|nothing",
    "no charge|fee|cost",
    "not be charged",
    "never be charged",
];
const PRECEDENCE: [&str; 5] = [
    "regardless|irrespective|whatever|whichever|always|instead",
    "any kind|type|sort",
    "even if|when|for",
    "in all|every cases|case",
    "no matter",
];

/// A value for those who meet some conditions.
#[derive(Clone, Debug)]
pub struct Offer {
    /// `None` is an exemption: nothing at all.
    pub value: Option<Quantity>,
    /// What the value is called.
    pub label: Option<String>,
    pub conditions: Vec<Condition>,
    /// It holds whatever else does.
    pub prevails: bool,
    /// Conditions that are said to make no difference to it.
    pub despite: Vec<Condition>,
}

#[derive(Debug, Default)]
pub struct Terms {
    pub offers: Vec<Offer>,
    pub floor: Option<Quantity>,
    pub ceiling: Option<Quantity>,
    pub factor: Option<Factor>,
}

/// "Half the usual rate".
#[derive(Clone, Debug)]
pub struct Factor {
    pub times: Decimal,
    pub conditions: Vec<Condition>,
    /// It scales the percentage, so a floor and a ceiling stay as they are.
    pub of_rate: bool,
}

/// `after_rate` is whether the sentences before gave a percentage that this one could be limiting.
pub fn read(tokens: &[Token], lexicon: &Lexicon<'_>, after_rate: Option<&str>) -> Terms {
    let mut terms = Terms::default();
    let rate = tokens.iter().position(|token| value(token).is_some_and(|value| value.unit == Unit::Percent));
    let continues = after_rate.is_some_and(|label| {
        let subject = phrases(tokens)
            .into_iter()
            .next()
            .filter(|phrase| tokens[..phrase.range.start].iter().all(|token| token.figure().is_none()));
        tokens.iter().take(2).any(|token| token.is("it"))
            || subject.is_some_and(|subject| subject.words.iter().any(|word| label.split(' ').any(|own| own == word)))
    });
    let clamps = (0..tokens.len()).filter(|at| is_clamp(tokens, *at, rate, continues)).collect_vec();
    for figure in clamps.iter().filter_map(|at| tokens[*at].figure()) {
        let negated = has_any(tokens, &["not|never be|go|fall|drop|rise", "not|never"])
            && matches!(figure.role, Role::Bound { operator: Operator::Greater | Operator::Less, .. });
        let upward = matches!(figure.role, Role::Bound { operator: Operator::AtLeast | Operator::Greater, .. });
        *(if upward != negated { &mut terms.floor } else { &mut terms.ceiling }) = Some(figure.quantity.clone());
    }

    let mut subject = Vec::new();
    for range in clauses(tokens) {
        let clause = &tokens[range.clone()];
        let (bounds, mut taken) = lexicon.bounds(clause, |at| !clamps.contains(&(range.start + at)));
        let at = (0..clause.len()).find(|at| gives_value(clause, *at, terms.offers.last()));
        let label =
            at.and_then(|at| label(clause, at)).or_else(|| at.is_none().then(|| exempted_from(clause)).flatten());
        taken.extend(label.iter().map(|label| label.range.clone()));
        let clamped_from = clamps.iter().find(|at| range.contains(at)).map_or(clause.len(), |at| at - range.start);
        let words = without_measuring_words(&clause[..clamped_from]);
        let mut conditions = [lexicon.conditions(&words, &taken), bounds].concat();
        match at {
            // "Staff get 10% on food and 5% on drink": the second figure has the first one's subject.
            Some(0) => conditions = [subject.clone(), conditions].concat(),
            Some(at) => subject = lexicon.conditions(&words[..at.min(words.len())], &taken),
            None => {}
        }
        let (prevails, label) = (has_any(clause, &PRECEDENCE), label.as_ref().map(Phrase::text));
        if let Some(stated) = at.and_then(|at| value(&clause[at])) {
            // "…and members have sixty" takes its unit from the clause before.
            let before =
                terms.offers.last().and_then(|offer| offer.value.as_ref()).filter(|_| stated.unit == Unit::Plain);
            let value =
                Some(before.map_or(stated.clone(), |before| Quantity::new(stated.amount(), before.unit.clone())));
            terms.offers.push(Offer { value, label, conditions, prevails, despite: Vec::new() });
        } else if let Some(factor) = factor(clause, &conditions) {
            terms.factor = Some(factor);
        } else if has_any(clause, &EXEMPTION) {
            let conditions = conditions.into_iter().map(exempted).collect_vec();
            terms.offers.extend((!conditions.is_empty()).then_some(Offer {
                value: None,
                label,
                conditions,
                prevails: true,
                despite: Vec::new(),
            }));
        } else if let Some(offer) = terms.offers.last_mut() {
            if has_any(clause, &["not extend|change|affect|alter|increase|raise|shorten|lower|matter", "no difference"])
            {
                offer.despite.extend(conditions);
            } else if is_exception(clause) {
                for offer in &mut terms.offers {
                    offer.conditions.extend(
                        conditions.iter().filter(|condition| matches!(condition, Condition::Flag(_, false))).cloned(),
                    );
                }
            }
        }
    }
    terms
}

fn value(token: &Token) -> Option<&Quantity> {
    token.figure().filter(|figure| figure.role == Role::Value).map(|figure| &figure.quantity)
}

/// Whether the token is a figure that the clause hands out, rather than one that describes something.
fn gives_value(clause: &[Token], at: usize, before: Option<&Offer>) -> bool {
    let Some(quantity) = value(&clause[at]) else { return false };
    let describes = ends_with(&clause[..at], "the|first|last|next|every|each|per|from|than|by|about|roughly").is_some();
    let handed_out = at == 0
        || ends_with(
            &clause[..at],
            "is|are|be|has|have|get|gets|for|of|include|includes|last|lasts|earn|earns|receive|receives|:",
        )
        .is_some();
    !describes
        && match quantity.unit {
            Unit::Money(_) | Unit::Percent => true,
            Unit::Time(_) | Unit::Named(_) => handed_out && (at > 0 || before.is_some()),
            Unit::Plain => handed_out && (before.is_some() || ends_with(&clause[..at], "is|be").is_some()),
            Unit::Clock => false,
        }
}

fn is_clamp(tokens: &[Token], at: usize, rate: Option<usize>, continues: bool) -> bool {
    let Some(figure) = tokens[at].figure().filter(|figure| matches!(figure.quantity.unit, Unit::Money(_))) else {
        return false;
    };
    let Role::Bound { caps, .. } = figure.role else { return false };
    let picks_out = |from: usize| has_any(&tokens[from..at], &["for|on|if|when|where|whose|that"]);
    match rate {
        Some(rate) if rate < at => {
            caps || tokens[at - 1].is(",|(|but") || !picks_out(rate) && tokens[at - 1].is("and|off")
        }
        Some(_) => false,
        None => continues && !picks_out(0),
    }
}

/// Cuts a sentence so that each clause has at most one value, and a rider after the last stands alone.
fn clauses(tokens: &[Token]) -> Vec<Range<usize>> {
    let values = tokens.iter().positions(|token| value(token).is_some()).collect_vec();
    let mut cuts = Vec::new();
    for (first, second) in values.iter().tuple_windows() {
        let between = || (*first..*second).rev();
        let joint = ["; ", ", and|but|while|whereas|or", "but|while|whereas", ",", "and|or"];
        cuts.extend(
            joint
                .iter()
                .find_map(|joint| between().find_map(|at| Some(at..at + starts_with(&tokens[at..], joint.trim())?))),
        );
    }
    let last = values.last().map_or(0, |at| at + 1);
    let riders = [(", and|but|though", 2), (", which", 1), (", apart from", 1), (", except|unless", 1), (";", 1)];
    let rider = riders
        .iter()
        .filter_map(|(joint, length)| position(&tokens[last..], joint).map(|at| last + at..last + at + length));
    cuts.extend(rider.min_by_key(|cut| cut.start));
    let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut.end));
    starts
        .zip(cuts.iter().map(|cut| cut.start).chain([tokens.len()]))
        .map(|(start, end)| start..end)
        .filter(|range| !range.is_empty())
        .collect()
}

/// "A 5% service fee", "a fee of 5%", "the fee for vans is 5%".
fn label(clause: &[Token], at: usize) -> Option<Phrase> {
    let all = phrases(clause);
    let is_noun = |word: &str| {
        !word.ends_with("ed")
            && !["taken", "cheaper", "dearer", "higher", "lower", "past", "late", "back"].contains(&word)
    };
    let priced = value(&clause[at]).is_some_and(|value| matches!(value.unit, Unit::Money(_) | Unit::Percent));
    let named = ends_with(&clause[..at], "a|an").is_some();
    let adjacent =
        all.iter().find(|phrase| phrase.range.start == at + 1 && (named || priced && is_noun(&phrase.words[0])));
    let before_of =
        all.iter().find(|phrase| phrase.range.end + 1 == at && clause[at - 1].is("of") && phrase.text() != "half");
    let copula = clause[..at]
        .iter()
        .rev()
        .take_while(|token| token.is(AUXILIARIES) || token.is("a|an|only|always|:"))
        .any(|token| token.is("is|be|:"));
    let subject = all.iter().find(|phrase| {
        let governed = clause[..phrase.range.start]
            .iter()
            .rev()
            .find(|token| !token.is("a|an|the|other"))
            .is_some_and(|token| token.is("for|on|in|under|with|if|when"));
        let fresh = phrase.range.start > 0 && clause[phrase.range.start - 1].is("the") && !governed;
        copula
            && phrase.range.end < at
            && (phrase.range.start == 0 || fresh)
            && !has_any(&clause[phrase.range.end..at], &["it"])
    });
    adjacent.or(before_of).or(subject).filter(|phrase| phrase.words.len() <= 3).cloned()
}

/// "The fee is waived for…", "…pay no fee".
fn exempted_from(clause: &[Token]) -> Option<Phrase> {
    phrases(clause).into_iter().find(|phrase| {
        let waived = ["is|are waived|free", "shall|will be waived"]
            .iter()
            .any(|verb| starts_with(&clause[phrase.range.end..], verb).is_some());
        let for_whom = has_any(&clause[phrase.range.end..], &["for|on|if|when|to"]);
        waived && for_whom
            || ends_with(&clause[..phrase.range.start], "no").is_some()
            || ends_with(&clause[..phrase.range.start], "pay|charged|from the|a").is_some()
    })
}

/// In "apart from guests, who pay nothing" the guests are the ones that the exemption is for.
fn exempted(condition: Condition) -> Condition {
    match condition {
        Condition::Flag(name, _) => Condition::Flag(name, true),
        other => other,
    }
}

fn is_exception(clause: &[Token]) -> bool {
    clause[0].is("except|unless|apart")
}

fn factor(clause: &[Token], conditions: &[Condition]) -> Option<Factor> {
    let at = position(clause, "half|double|twice|doubled|halved")?;
    let compares =
        clause[at].is("doubled|halved") || at + 1 == clause.len() || clause[at + 1].is("the|that|price|rate|as|of|.");
    let times = if clause[at].is("half|halved") { Decimal::new(5, 1) } else { Decimal::TWO };
    let of_rate = has_any(clause, &["percentage|rate|percent"]);
    (compares && !conditions.is_empty()).then(|| Factor { times, conditions: conditions.to_vec(), of_rate })
}
