//! Compares words with each other and with identifiers.

mod chinese;
mod roots;

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

pub use self::chinese::{is_chinese, is_han, narrowed};
pub use self::roots::{irregular, root, roots};

/// A set of words, written as one string.
pub struct WordSet(LazyLock<HashSet<&'static str>>);

#[macro_export]
macro_rules! word_set {
    ($words:literal) => {
        $crate::WordSet::new(|| $words.split_whitespace().collect())
    };
}

impl WordSet {
    pub const fn new(words: fn() -> HashSet<&'static str>) -> Self {
        Self(LazyLock::new(words))
    }

    /// `word` is in lower case.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

/// Articles, pronouns, prepositions, conjunctions and auxiliaries: the words that carry no topic.
pub static FUNCTION_WORDS: WordSet = word_set!(
    "a about above across after again against all already also although always am an and another any anybody anyone
     anything apart are around as at be because been before being below between beyond both but by can cannot could
     did do does down during each either else even ever every everybody everyone everything except excluding few for
     from further given had has have having he her here him his how however i if in including inclusive instead into is it
     its itself just least less may me meaning might more most must my neither never no nobody non none nor not nothing notwithstanding now of
     off on once one only onto or other others otherwise our out over own per provided rather regardless same shall
     she should since so some someone something still such than that the their them themselves then there these they
     this those though through to together too under unless until up upon us very via was we were what whatever when
     whenever where whereas wherever whether which whichever while who whoever whom whose why will with within without
     would yet you your"
);

/// What programmers shorten, whatever they are writing about.
const ABBREVIATIONS: [(&str, &str); 12] = [
    ("amt", "amount"),
    ("avg", "average"),
    ("cnt", "count"),
    ("len", "length"),
    ("max", "maximum"),
    ("min", "minimum"),
    ("mins", "minutes"),
    ("num", "number"),
    ("pct", "percent"),
    ("percentage", "percent"),
    ("qty", "quantity"),
    ("secs", "seconds"),
];

/// The words of a text or an identifier, in lower case: `maxHTTPRetries` is max, http, retries.
pub fn words(text: &str) -> Vec<String> {
    // The sign is all that tells the mark B+ from B.
    if let [letter, sign @ (b'+' | b'-')] = text.as_bytes() {
        let sign = if *sign == b'+' { "plus" } else { "minus" };
        return vec![char::from(*letter).to_lowercase().collect(), sign.into()];
    }
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = run.chars().collect();
        let starts_word = |at: usize| {
            let ends_acronym = letters.get(at + 1).is_some_and(|next| next.is_lowercase()) && at + 2 < letters.len();
            letters[at].is_uppercase() && (!letters[at - 1].is_uppercase() || ends_acronym)
                || letters[at].is_numeric() != letters[at - 1].is_numeric()
        };
        let mut start = 0;
        for end in (1..=letters.len()).filter(|&end| end == letters.len() || starts_word(end)) {
            words.push(letters[start..end].iter().collect::<String>().to_lowercase());
            start = end;
        }
    }
    words
}

/// A text without what a word processor or a change of format alters: case, spaces, and the shape of quotes and dashes.
pub fn folded(text: &str) -> String {
    let plain = text.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).map(|c| match c {
        '‘' | '’' | '“' | '”' | '"' => '\'',
        '–' | '—' | '−' => '-',
        other => other,
    });
    plain.collect::<String>().replace('…', "...").replace("---", "-").replace("--", "-")
}

pub fn stem(word: &str) -> String {
    static ENGLISH: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    let word = ABBREVIATIONS.iter().find(|(short, _)| *short == word).map_or(word, |(_, long)| long);
    ENGLISH.stem(word).into_owned()
}

/// The stems of the words that carry a topic, in order.
pub fn stems(text: &str) -> Vec<String> {
    words(text).iter().filter(|word| !FUNCTION_WORDS.has(word)).map(|word| stem(word)).collect()
}

/// Whether two stems are the same word, or one is the other cut short.
pub fn akin(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    short == long || short.len() >= 5 && long.starts_with(short)
}

/// The share of stems that two texts have in common, from 0 to 1.
pub fn likeness(a: &HashSet<String>, b: &HashSet<String>) -> f64 {
    let shared = a.intersection(b).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

pub fn camel_case(text: &str) -> String {
    words(text).into_iter().enumerate().map(|(at, word)| if at == 0 { word } else { capitalised(&word) }).collect()
}

pub fn uncapitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_lowercase).chain(text.chars().skip(1)).collect()
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_into_words() {
        assert_eq!(words("maxHTTPRetries, user_IDs zone2"), ["max", "http", "retries", "user", "ids", "zone", "2"]);
    }

    #[test]
    fn prose_and_code_meet_at_the_stem() {
        assert_eq!(stems("the maximum quantities of permits"), stems("maxQtyPermit"));
        assert!(akin(&stem("electric"), &stem("electrical")));
        assert!(!akin(&stem("car"), &stem("card")));
    }
}
