//! The floor and the ceiling of a rate: "at least $2", "capped at $50", "or $5, whichever is greater".

use itertools::Itertools;
use proviso_rules::{Builtin, Expr, Field, Operator, Quantity, TimeUnit, Type, Unit};

use super::offers::value;
use super::phrases::phrases;
use crate::tokens::{Figure, Role, Token, has_any, position, starts_with};

#[derive(Default)]
pub struct Clamps {
    pub floor: Option<Quantity>,
    pub ceiling: Option<Quantity>,
    /// Their tokens, which are no conditions.
    pub positions: Vec<usize>,
}

/// Rewrites "4% or $5, whichever is greater" as a percentage with a floor.
pub fn spelled_out(tokens: &[Token]) -> Vec<Token> {
    let mut tokens = tokens.to_vec();
    let greater = position(&tokens, "whichever is greater|higher|larger|more").map(|at| (at, Operator::AtLeast));
    let lesser = position(&tokens, "whichever is less|lower|smaller").map(|at| (at, Operator::AtMost));
    let Some((at, operator)) = greater.or(lesser) else { return tokens };
    let find = |wanted: fn(&Unit) -> bool| {
        tokens[..at].iter().rposition(|token| value(token).is_some_and(|value| wanted(&value.unit)))
    };
    if let Some((rate, sum)) = find(|unit| *unit == Unit::Percent).zip(find(|unit| matches!(unit, Unit::Money(_)))) {
        if let Token::Figure(Figure { role, .. }) = &mut tokens[sum] {
            *role = Role::Bound { operator, clear: true, caps: true };
        }
        if sum < rate {
            tokens.swap(sum, rate);
        }
        tokens.drain(at..at + 3);
    }
    tokens
}

/// `open_rate` is the label of a percentage from the sentences before.
pub fn find(tokens: &[Token], open_rate: Option<&str>) -> Clamps {
    let is_rate =
        |at: &usize| value(&tokens[*at]).is_some_and(|value| value.unit == Unit::Percent || per(tokens, *at).is_some());
    let rate = (0..tokens.len()).find(is_rate);
    let continues = open_rate.is_some_and(|label| {
        let opens = |start: usize| tokens[..start].iter().all(|token| token.figure().is_none());
        let subject = phrases(tokens).into_iter().next().filter(|phrase| opens(phrase.range.start));
        let mut shared = subject.iter().flat_map(|subject| &subject.words).cartesian_product(label.split(' '));
        tokens.iter().take(2).any(|token| token.is("it")) || shared.any(|(word, own)| word == own)
    });
    let mut clamps = Clamps::default();
    for (at, token) in tokens.iter().enumerate() {
        let Some(Figure { quantity, role: Role::Bound { operator, caps, .. } }) = token.figure() else { continue };
        let picks_out = |from: usize| has_any(&tokens[from..at], &["for|on|if|when|where|whose|that"]);
        let limits = match rate {
            Some(rate) if rate < at => {
                *caps
                    || tokens[at - 1].is(",|(|but|not|never")
                    || tokens[at - 1].is("is|be") && has_any(&tokens[rate..at], &["and|but that|this|it|the"])
                    || !picks_out(rate) && tokens[at - 1].is("and|off")
            }
            Some(_) => false,
            None => continues && !picks_out(0),
        };
        let in_kind = rate
            .and_then(|rate| value(&tokens[rate]))
            .is_some_and(|price| price.unit == quantity.unit && price.unit != Unit::Percent);
        if limits && (in_kind || matches!(quantity.unit, Unit::Money(_))) {
            // "Must not exceed" is a ceiling, although "exceed" looks upward.
            let negated =
                has_any(&tokens[..at], &["not|never"]) && matches!(operator, Operator::Greater | Operator::Less);
            let is_floor = matches!(operator, Operator::AtLeast | Operator::Greater) != negated;
            *(if is_floor { &mut clamps.floor } else { &mut clamps.ceiling }) = Some(quantity.clone());
            clamps.positions.push(at);
        }
    }
    clamps
}

/// What a price is for each of: "$2 per night", "$2 a started hour".
#[derive(Clone, Debug, PartialEq)]
pub struct Per {
    pub input: Field,
    /// A part of a unit counts as a whole one.
    pub started: bool,
}

pub fn per(tokens: &[Token], at: usize) -> Option<Per> {
    value(&tokens[at]).filter(|price| matches!(price.unit, Unit::Money(_) | Unit::Named(_)))?;
    let after = &tokens[at + 1..];
    let article = starts_with(after, "a|an started|commenced").map(|_| 1);
    let after = &after[starts_with(after, "per|/").or_else(|| starts_with(after, "for each|every")).or(article)?..];
    let adjective = starts_with(after, "started|commenced");
    let noun = after.get(adjective.unwrap_or(0)).map(Token::word).filter(|noun| !noun.is_empty())?;
    let input = match TimeUnit::from_word(noun) {
        Some(unit) => Field { name: "duration".into(), ty: Type::Amount(Unit::Time(unit)) },
        None => {
            Field { name: if noun.len() > 2 { format!("{noun}s") } else { noun.into() }, ty: Type::Amount(Unit::Plain) }
        }
    };
    Some(Per { input, started: adjective.is_some() || has_any(after, &["or part"]) })
}

impl Per {
    /// How many times the price is due.
    pub fn count(&self) -> Expr {
        let input = Expr::Name(self.input.name.clone());
        let Some(unit @ Unit::Time(_)) = self.input.ty.unit() else { return input };
        let units = Expr::binary(Operator::Divide, input, Expr::Literal(unit.of(unit.size())));
        if self.started { Expr::Call(Builtin::Ceil, vec![units]) } else { units }
    }
}
