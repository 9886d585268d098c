//! What one sentence says about a value: the figures that it gives, to whom, and within what limits.

use std::ops::Range;

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::{Quantity, Unit};
use proviso_words::{WordSet, word_set};

use super::clamps::{self, Per};
use super::draft::Condition;
use super::phrases::{AUXILIARIES, Lexicon, Phrase, is_verb, phrases, without_measuring_words};
use crate::tokens::{Role, Token, ends_with, has_any, position, starts_with};

const EXEMPTION: [&str; 7] = [
    "waived|exempt|excused|free",
    "not|never pay|pays|charged|get|gets|earn|earns|receive|receives|qualify|eligible|discounted",
    "pay|pays|cost|costs|carry|carries|get|gets|earn|earns|receive|receives|have|has nothing|none|no",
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

const NO_DIFFERENCE: [&str; 2] =
    ["not extend|change|affect|alter|increase|raise|shorten|lower|matter", "no difference"];
/// What any business calls a sum or a share.
static VALUE_NOUNS: WordSet = word_set!(
    "allowance bonus charge cost credit deposit discount fee fine levy penalty price rate rebate refund surcharge tax"
);

/// A value for those who meet some conditions.
#[derive(Clone, Debug, Default)]
pub struct Offer {
    /// `None` is an exemption: nothing at all.
    pub value: Option<Quantity>,
    pub per: Option<Per>,
    /// It comes on top of some other price.
    pub extra: bool,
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
    /// It gives a price that no offer could hold, so its bounds are not limits.
    pub prices: bool,
}

/// "Half the usual rate".
#[derive(Clone, Debug)]
pub struct Factor {
    pub times: Decimal,
    pub conditions: Vec<Condition>,
    /// It scales the percentage, so a floor and a ceiling stay as they are.
    pub of_rate: bool,
}

/// `open_rate` is the label of a percentage from the sentences before, which this one could be limiting.
pub fn read(tokens: &[Token], lexicon: &Lexicon<'_>, open_rate: Option<&str>) -> Terms {
    let tokens = &clamps::spelled_out(tokens);
    let clamps = clamps::find(tokens, open_rate);
    let mut terms = Terms { floor: clamps.floor, ceiling: clamps.ceiling, ..Terms::default() };
    let preamble = preamble(tokens, lexicon);
    let mut subject = Vec::new();
    for range in clauses(tokens) {
        let clause = &tokens[range.clone()];
        let (bounds, mut taken) = lexicon.bounds(clause, |at| !clamps.positions.contains(&(range.start + at)));
        let at = (0..clause.len()).find(|at| gives_value(clause, *at, terms.offers.last()));
        let label = at.map_or_else(|| exempted_from(clause), |at| label(clause, at));
        taken.extend(label.iter().map(|label| label.range.clone()));
        let end = clamps.positions.iter().find(|at| range.contains(at)).map_or(clause.len(), |at| at - range.start);
        let words = without_measuring_words(&clause[..end]);
        let conditions = [lexicon.conditions(&words, &taken), bounds.clone()].concat();
        let label = label.as_ref().map(|label| label.text().trim_start_matches("free ").to_owned());
        let mut offer = Offer { label, conditions, prevails: has_any(clause, &PRECEDENCE), ..Offer::default() };

        if let Some((at, stated)) = at.and_then(|at| Some((at, value(&clause[at])?))) {
            match at {
                // "Staff get 10% on food and 5% on drink": the second figure has the first one's subject.
                0 => offer.conditions.splice(..0, subject.clone()).for_each(drop),
                _ => subject = lexicon.conditions(&words[..at.min(end)], &taken),
            }
            // "…and members have sixty" takes its unit from the clause before.
            let before =
                terms.offers.last().and_then(|last| last.value.as_ref()).filter(|_| stated.unit == Unit::Plain);
            offer.value = Some(Quantity::new(stated.amount(), before.unwrap_or(stated).unit.clone()));
            offer.per = clamps::per(clause, at);
            offer.extra = ends_with(&clause[..at], "extra|additional|further|add|adds|plus")
                .or_else(|| starts_with(&clause[at + 1..], "extra|more|less|cheaper|dearer"))
                .is_some();
            if range.start > 0 && !clause[0].is("if|when") {
                offer.conditions.splice(
                    ..0,
                    preamble
                        .iter()
                        .filter(|shared| !offer.conditions.iter().any(|own| own.input() == shared.input()))
                        .cloned()
                        .collect_vec(),
                );
            }
            // A price for each unit within a band is charged at the margin, which a row cannot say.
            if offer.per.is_none() || bounds.is_empty() && !has_any(clause, &["first|next|additional|extra"]) {
                terms.offers.push(offer);
            } else {
                terms.prices = true;
            }
        } else if let Some(factor) = factor(clause, &offer.conditions) {
            terms.factor = Some(factor);
        } else if has_any(clause, &EXEMPTION) {
            let groups =
                if bounds.is_empty() { alternatives(&words, lexicon, &taken) } else { vec![offer.conditions.clone()] };
            let the_rest = has_any(clause, &["other|others|else|otherwise"]);
            let exemption = |conditions: Vec<Condition>| Offer { conditions, prevails: true, ..offer.clone() };
            terms
                .offers
                .extend(groups.into_iter().filter(|conditions| the_rest || !conditions.is_empty()).map(exemption));
        } else if has_any(clause, &NO_DIFFERENCE) {
            terms.offers.last_mut().into_iter().for_each(|last| last.despite.extend(offer.conditions.clone()));
        } else if clause[0].is("except|unless|apart") {
            offer.conditions.retain(|condition| matches!(condition, Condition::Flag(_, false)));
            let earlier = terms.offers.iter_mut().map(|earlier| &mut earlier.conditions);
            earlier
                .chain(terms.factor.as_mut().map(|factor| &mut factor.conditions))
                .for_each(|conditions| conditions.extend(offer.conditions.clone()));
        }
    }
    terms
}

/// The conditions of an opening "If …,", which hold for every figure after it.
fn preamble(tokens: &[Token], lexicon: &Lexicon<'_>) -> Vec<Condition> {
    let end = tokens.iter().position(|token| token.is(",|then")).filter(|_| tokens[0].is("if|when|given|for"));
    let opening = &tokens[..end.filter(|end| tokens[..*end].iter().all(|token| value(token).is_none())).unwrap_or(0)];
    let (bounds, taken) = lexicon.bounds(opening, |_| true);
    [lexicon.conditions(&without_measuring_words(opening), &taken), bounds].concat()
}

/// Those whom an exemption is for. In "residents and staff pay nothing" either is enough.
fn alternatives(clause: &[Token], lexicon: &Lexicon<'_>, taken: &[Range<usize>]) -> Vec<Vec<Condition>> {
    let subordinate = position(clause, "if|when|who|that").unwrap_or(clause.len());
    let joints = clause[..subordinate].iter().positions(|token| token.is("and|or"));
    let edges = [0].into_iter().chain(joints.map(|joint| joint + 1)).chain([clause.len()]);
    let conditions = |(start, end): (usize, usize)| {
        let inside = taken.iter().filter(|range| range.start >= start);
        let taken = inside.map(|range| range.start - start..range.end - start).collect_vec();
        // In "apart from guests, who pay nothing" the guests are the ones that it is for.
        let spared = clause[start..].first().is_some_and(|first| first.is("apart|except"));
        let conditions = lexicon.conditions(&clause[start..end], &taken).into_iter();
        conditions
            .map(|condition| match condition {
                Condition::Flag(name, _) if spared => Condition::Flag(name, true),
                other => other,
            })
            .collect()
    };
    edges.tuple_windows().map(conditions).collect()
}

pub fn names_a_value(label: &str) -> bool {
    label.rsplit(' ').next().is_some_and(|noun| VALUE_NOUNS.has(noun))
}

pub fn value(token: &Token) -> Option<&Quantity> {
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
            Unit::Clock | Unit::Date | Unit::Moment => false,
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
    // Before the first verb, a comma only divides the subject.
    let has_verb =
        |end: usize| !values.is_empty() || (0..end).any(|at| tokens[at].is(AUXILIARIES) || is_verb(tokens, at));
    cuts.extend(rider.filter(|cut| has_verb(cut.start)).min_by_key(|cut| cut.start));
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
            .is_some_and(|token| token.is("for|on|in|under|with|if|when|to|by|from"));
        let fresh = phrase.range.start > 0 && clause[phrase.range.start - 1].is("the|a|an") && !governed;
        copula
            && phrase.range.end < at
            && (phrase.range.start == 0 || fresh)
            && !has_any(&clause[phrase.range.end..at], &["it"])
    });
    let named_earlier = all.iter().find(|phrase| priced && phrase.range.end <= at && names_a_value(&phrase.text()));
    adjacent.or(before_of).or(subject).or(named_earlier).filter(|phrase| phrase.words.len() <= 3).cloned()
}

/// "The fee is waived for…", "…pay no fee".
fn exempted_from(clause: &[Token]) -> Option<Phrase> {
    phrases(clause).into_iter().find(|phrase| {
        let waived = ["is|are waived|free", "shall|will be waived"]
            .iter()
            .any(|verb| starts_with(&clause[phrase.range.end..], verb).is_some());
        let for_whom = has_any(&clause[phrase.range.end..], &["for|on|if|when|to"]);
        phrase.words.len() > 1 && phrase.words[0] == "free"
            || waived && for_whom
            || ends_with(&clause[..phrase.range.start], "no").is_some()
            || ends_with(&clause[..phrase.range.start], "pay|charged|from|get|earn|receive|for the|a|any").is_some()
    })
}

fn factor(clause: &[Token], conditions: &[Condition]) -> Option<Factor> {
    let at = position(clause, "half|double|twice|doubled|halved")?;
    let compares =
        clause[at].is("doubled|halved") || at + 1 == clause.len() || clause[at + 1].is("the|that|price|rate|as|of|.");
    let times = if clause[at].is("half|halved") { Decimal::new(5, 1) } else { Decimal::TWO };
    let of_rate = has_any(clause, &["percentage|rate|percent"]);
    (compares && !conditions.is_empty()).then(|| Factor { times, conditions: conditions.to_vec(), of_rate })
}
