//! The claim of a sentence that lists conditions, each of which is enough to settle the answer.

use itertools::Itertools;
use proviso_rules::{Gist, Item, Table, Type};

use super::{Reader, text};
use crate::tokens::{Token, has_any, position, starts_with};

const ALL_NEEDED: [&str; 5] = ["only if|when|where|once", "provided|providing that", "as|so long as", "must", "both"];
const ANY_WILL_DO: [&str; 1] = ["if|when|where|whenever"];
/// After "or", these end a figure's bound and begin no alternative.
const BOUNDS: &str = "more|less|fewer|over|under|above|below|older|younger|later|earlier|longer|higher|lower|not";

pub fn read(reader: &Reader<'_>) -> Vec<(Gist, Table)> {
    let tokens = reader.prose();
    let after =
        |cues: &[&str]| cues.iter().find_map(|it| Some(&tokens[position(tokens, it)? + it.split(' ').count()..]));
    let listed = match after(&ALL_NEEDED) {
        _ if has_any(tokens, &["unless|except|otherwise|though|but|either"]) => None,
        Some(list) => items(list, "and", "or").map(|conditions| Gist::Checklist { conditions, needed: true }),
        // A condition that opens its sentence runs into the main clause.
        None if starts_with(tokens, ANY_WILL_DO[0]).is_some() => None,
        None => {
            let conditions = after(&ANY_WILL_DO).and_then(|list| items(list, "or", "and"));
            conditions.map(|conditions| Gist::Checklist { conditions, needed: false })
        }
    };
    let claim = |gist| (gist, reader.unchanged_by("each condition settles it", "another condition", Type::Any));
    listed.map(claim).into_iter().collect()
}

/// The parts of "A, B and C". One that holds the `other` conjunction is left out.
fn items(list: &[Token], joint: &str, other: &str) -> Option<Vec<Item>> {
    let list = list.split(|token| token.is(";|:|.")).next()?;
    let has = |word: &str, pair: &[Token]| pair[0].is(word) && !pair[1].is(BOUNDS);
    let last = list.windows(2).rposition(|pair| has(joint, pair))?;
    let parts = list[..last].split(|token| token.is(",")).chain(list[last + 1..].split(|token| token.is(",")).take(1));
    let item = |part: &[Token]| Item {
        words: text(part),
        figure: part.iter().find_map(Token::figure).map(|it| it.quantity.clone()),
    };
    let plain = parts.filter(|part| !part.is_empty() && !part.windows(2).any(|pair| has(other, pair)));
    Some(plain.map(item).collect_vec()).filter(|items| items.len() > 1)
}
