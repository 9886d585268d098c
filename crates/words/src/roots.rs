//! Lets "paid", "payment" and "pay" meet, so that an action is recognised wherever it is named.

use crate::{FUNCTION_WORDS, stem, words};

const IRREGULAR: &str = "begun:begin bought:buy built:build chosen:choose done:do drawn:draw frozen:freeze given:give \
    held:hold hidden:hide kept:keep lent:lend lost:lose made:make paid:pay repaid:repay resent:resend sent:send \
    shown:show sold:sell spent:spend taken:take undone:undo withdrawn:withdraw won:win written:write";

/// The plain form of an irregular past participle.
pub fn irregular(word: &str) -> Option<&'static str> {
    IRREGULAR.split_whitespace().find_map(|pair| pair.strip_prefix(word)?.strip_prefix(':'))
}

/// What a verb's forms and its noun share. Compare two with `akin`.
pub fn root(word: &str) -> String {
    let singular =
        word.strip_suffix('s').filter(|rest| rest.ends_with("ment") || rest.ends_with("mission")).unwrap_or(word);
    match (singular.strip_suffix("ment"), singular.strip_suffix("mission")) {
        (Some(verb), _) if verb.len() > 2 => stem(verb),
        (_, Some(start)) => format!("{start}mit"),
        _ => stem(irregular(word).unwrap_or(word)),
    }
}

/// The roots of the words that carry a topic. An adverb meets its noun too: "weekly" is "week".
pub fn roots(text: &str) -> Vec<String> {
    let topical = words(text).into_iter().filter(|word| !FUNCTION_WORDS.has(word));
    topical.map(|word| root(word.strip_suffix("ly").filter(|rest| rest.len() > 3).unwrap_or(&word))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::akin;

    #[test]
    fn a_verb_meets_its_noun() {
        for (verb, noun) in [("paid", "payments"), ("submitted", "submission"), ("registers", "registration")] {
            assert!(akin(&root(verb), &root(noun)), "{verb}");
        }
    }
}
