//! Lets "paid", "payment" and "pay" meet, so that an action is recognised wherever it is named.

use proviso_words::stem;

use crate::outline::pattern;

const IRREGULAR: &str = "begun:begin bought:buy built:build chosen:choose done:do drawn:draw frozen:freeze given:give \
    held:hold hidden:hide kept:keep lent:lend lost:lose made:make paid:pay repaid:repay resent:resend sent:send \
    shown:show sold:sell spent:spend taken:take undone:undo withdrawn:withdraw won:win written:write";

pattern!(
    SILENT_E,
    r"([vczu]|[^s]s|[dr]g|[ae]ng|[^aeioulr]l|creat|invit|[^aeiou](at|ut|ot|id|ud|od|ad|in|ir|ur|ar|ok|ak|um|am|il|ul|ib|ag|ap)|"
    r"iat|uat|let|stor|quir)$"
);
pattern!(DOUBLED, r"(bb|gg|mm|nn|pp|rr|tt|[aeiou].*ell|troll)$");

fn irregular(word: &str) -> Option<&'static str> {
    IRREGULAR.split_whitespace().find_map(|pair| pair.strip_prefix(word)?.strip_prefix(':'))
}

/// `word` is in lower case.
pub fn is_participle(word: &str) -> bool {
    word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed") || irregular(word).is_some()
}

/// The plain form of a past participle. Any other word is left alone.
pub fn plain_form(word: &str) -> String {
    match (irregular(word), word.strip_suffix("ed").filter(|_| is_participle(word))) {
        (Some(plain), _) => plain.into(),
        (_, Some(rest)) if rest.ends_with('i') => format!("{}y", &rest[..rest.len() - 1]),
        (_, Some(rest)) if DOUBLED.is_match(rest) => rest[..rest.len() - 1].into(),
        (_, Some(rest)) if SILENT_E.is_match(rest) => format!("{rest}e"),
        (_, rest) => rest.unwrap_or(word).into(),
    }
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

#[cfg(test)]
mod tests {
    use proviso_words::akin;

    use super::*;

    #[test]
    fn participles_give_their_verbs() {
        let participles =
            "submitted approved cancelled filled paid verified closed rejected edited settled declined opened";
        let verbs = "submit approve cancel fill pay verify close reject edit settle decline open";
        assert_eq!(participles.split(' ').map(plain_form).collect::<Vec<_>>().join(" "), verbs);
    }

    #[test]
    fn a_verb_meets_its_noun() {
        for (verb, noun) in [("paid", "payments"), ("submitted", "submission"), ("registers", "registration")] {
            assert!(akin(&root(verb), &root(noun)), "{verb}");
        }
    }
}
