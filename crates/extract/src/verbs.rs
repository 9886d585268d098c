//! Past participles, and the verbs that they come from.

use proviso_words::irregular;
pub use proviso_words::root;

use crate::outline::pattern;

pattern!(
    SILENT_E,
    r"([vczu]|[^s]s|[dr]g|[ae]ng|[^aeioulr]l|creat|invit|[^aeiou](at|ut|ot|id|ud|od|ad|in|ir|ur|ar|ok|ak|um|am|il|ul|ib|ag|ap)|"
    r"iat|uat|let|stor|quir)$"
);
pattern!(DOUBLED, r"(bb|gg|mm|nn|pp|rr|tt|[aeiou].*ell|troll)$");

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn participles_give_their_verbs() {
        let participles =
            "submitted approved cancelled filled paid verified closed rejected edited settled declined opened";
        let verbs = "submit approve cancel fill pay verify close reject edit settle decline open";
        assert_eq!(participles.split(' ').map(plain_form).collect::<Vec<_>>().join(" "), verbs);
    }
}
