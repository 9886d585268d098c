//! Turns a rate, its floor and ceiling and the document's rounding into a formula.

use itertools::Itertools;
use proviso_domain::{Decimal, RequirementId};
use proviso_rules::{Builtin, Expr, Operator, Quantity, Unit};

use crate::outline::{Purpose, pattern};
use crate::sentences::Sentence;

pattern!(ROUNDED, r"(?i)\brounded (down |up )?to (?:the|a) (nearest )?(?:whole )?(?:cent|penny)");
pattern!(DROPPED, r"(?i)\bfractions? of a (?:cent|penny) (?:is|are) (?:dropped|discarded|ignored|truncated)");
pattern!(EVERYWHERE, r"(?i)^(all|any|every|wherever|whenever)\b");

/// How amounts of money are brought to whole cents.
#[derive(Clone, Debug)]
pub struct Rounding {
    builtin: Builtin,
    pub cite: RequirementId,
}

impl Rounding {
    pub fn stated_in(sentence: &Sentence<'_>) -> Option<Self> {
        if DROPPED.is_match(&sentence.requirement.quote) {
            return Some(Self { builtin: Builtin::Floor, cite: sentence.requirement.id.clone() });
        }
        let found = ROUNDED.captures(&sentence.requirement.quote)?;
        let builtin = match found.get(1).map(|direction| direction.as_str().to_lowercase()).as_deref() {
            Some("down ") => Builtin::Floor,
            Some(_) => Builtin::Ceil,
            // "Nearest" alone leaves the halves open.
            None if sentence.requirement.quote.to_lowercase().split(' ').any(|word| word.starts_with("up")) => {
                Builtin::Round
            }
            None => return None,
        };
        Some(Self { builtin, cite: sentence.requirement.id.clone() })
    }

    /// The convention that holds throughout the documents, if they state just one.
    pub fn general(sentences: &[Sentence<'_>]) -> Option<Self> {
        let general = sentences.iter().filter(|sentence| {
            sentence.statement.section.purpose == Purpose::Glossary || EVERYWHERE.is_match(&sentence.requirement.quote)
        });
        general.filter_map(Self::stated_in).exactly_one().ok()
    }
}

/// `rate` times `base`, rounded to the cent of `currency` and then held within its limits.
pub fn share(
    rate: &Quantity,
    base: Expr,
    currency: &Unit,
    limits: [Option<&Quantity>; 2],
    rounding: Option<&Rounding>,
) -> Expr {
    let mut formula = Expr::binary(Operator::Multiply, Expr::Literal(rate.clone()), base);
    if let Some(rounding) = rounding {
        formula = Expr::Call(rounding.builtin, vec![formula, Expr::Literal(currency.of(Decimal::new(1, 2)))]);
    }
    for (limit, builtin) in limits.into_iter().zip([Builtin::Max, Builtin::Min]) {
        if let Some(limit) = limit {
            formula = Expr::Call(builtin, vec![formula, Expr::Literal(limit.clone())]);
        }
    }
    formula
}
