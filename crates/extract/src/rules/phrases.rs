//! Finds the noun phrases of a clause and tells which of them are conditions.
//!
//! There is no tagger: a phrase is a run of words between function words, common verbs, marks and figures.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use proviso_domain::Term;
use proviso_rules::Unit;
use proviso_words::{FUNCTION_WORDS, WordSet, stem, stems, word_set};

use super::draft::Condition;
use crate::sentences::Sentence;
use crate::tokens::{Figure, Role, Token, VERBS, ends_with, position, starts_with};

/// Verbs that are as often nouns: they count as verbs only straight before a figure or an article.
static NOUN_VERBS: WordSet = word_set!("charge charges cost last need needs offer offers save saves use uses");
/// Nouns that name no kind by themselves.
static GENERIC: WordSet = word_set!(
    "abl account applic case client custom date day item kind made member peopl person possibl product request
     servic system thing time type use user way"
);
/// Words that say how much rather than which.
static DEGREE: WordSet = word_set!("additional extra first flat full fixed normal single total usual whole");
/// Words that only introduce a measure: "worth $5", "aged 18".
static MEASURING: WordSet = word_set!("aged lasting long old totaling totalling valued weighing weighs worth");

pub const AUXILIARIES: &str = "is|are|be|been|has|have|shall|must|will|should|can|may|do|does";
const DETERMINERS: &str = "a|an|the|any|all|every|each|their|its|our|that|this|those|these";

pub struct Lexicon<'a> {
    glossary: Vec<(Vec<String>, &'a Term)>,
    /// Stems so common in these documents that they single nothing out.
    common: HashSet<String>,
}

#[derive(Clone, Debug)]
pub struct Phrase {
    pub range: Range<usize>,
    pub words: Vec<String>,
}

impl Phrase {
    pub fn text(&self) -> String {
        self.words.join(" ")
    }
}

pub fn is_verb(tokens: &[Token], at: usize) -> bool {
    let word = tokens[at].word();
    let before = |words: &str| {
        tokens[..at]
            .iter()
            .rev()
            .find(|token| !token.is("not|also|never|always|only"))
            .is_some_and(|token| token.is(words))
    };
    let object_follows =
        tokens.get(at + 1).is_some_and(|next| next.figure().is_some() || next.is("a|an|the|to|between"));
    VERBS.has(word)
        || NOUN_VERBS.has(word) && object_follows
        || !FUNCTION_WORDS.has(word) && before("shall|must|will|should|can|may|do|does|we")
}

pub fn phrases(tokens: &[Token]) -> Vec<Phrase> {
    let is_content = |at: usize| {
        let word = tokens[at].word();
        let hyphenated = starts_with(&tokens[at + 1..], "-").or(ends_with(&tokens[..at], "-")).is_some();
        hyphenated && tokens[at].is("off|on|in|out|over|under|up")
            || word.starts_with(char::is_alphanumeric) && !FUNCTION_WORDS.has(word) && !is_verb(tokens, at)
    };
    // A hyphen joins, and so does the "of" in "change of plan".
    let joins = |at: usize| {
        tokens[at].is("-|of") && at > 0 && at + 1 < tokens.len() && is_content(at - 1) && is_content(at + 1)
    };
    let runs = (0..tokens.len()).chunk_by(|at| is_content(*at) || joins(*at));
    let runs = runs.into_iter().filter(|(inside, _)| *inside).map(|(_, run)| run.collect_vec());
    let phrase = |run: Vec<usize>| Phrase {
        range: run[0]..run[run.len() - 1] + 1,
        words: run.iter().map(|at| tokens[*at].word().to_owned()).filter(|word| !word.is_empty()).collect(),
    };
    runs.map(phrase).collect()
}

/// The word that governs a phrase: what precedes it, articles aside.
fn governor<'t>(tokens: &'t [Token], phrase: &Phrase) -> &'t [Token] {
    let end = tokens[..phrase.range.start].iter().rposition(|token| !token.is(DETERMINERS) && !token.is("other"));
    &tokens[..end.map_or(0, |at| at + 1)]
}

impl<'a> Lexicon<'a> {
    pub fn new(sentences: &[Sentence<'_>], glossary: &'a [Term]) -> Self {
        let counts =
            sentences.iter().flat_map(|sentence| stems(&sentence.requirement.quote).into_iter().unique()).counts();
        let inner_words =
            sentences.iter().flat_map(|sentence| &sentence.cells).flat_map(|tokens| tokens.iter().skip(1));
        let (capitalised, plain): (Vec<_>, Vec<_>) =
            inner_words.partition(|token| matches!(token, Token::Word(lower, written) if lower != written));
        let plain: HashSet<String> = plain.iter().map(|token| stem(token.word())).collect();
        // A word that is always capitalised is a name, however often it comes, unless it comes nearly everywhere.
        let names: HashSet<String> =
            capitalised.iter().map(|token| stem(token.word())).filter(|word| !plain.contains(word)).collect();
        let common = counts.into_iter().filter(|(word, count)| {
            *count >= 3 && count * if names.contains(word) { 3 } else { 12 } >= sentences.len()
        });
        let words = |name: &str| proviso_words::words(name).iter().map(|word| stem(word)).collect();
        Self {
            glossary: glossary.iter().map(|term| (words(&term.name), term)).collect(),
            common: common.map(|(word, _)| word).collect(),
        }
    }

    /// Whether a condition only names what the documents are about, like the "drivers" of a parking policy.
    pub fn is_commonplace(&self, condition: &Condition) -> bool {
        let Condition::Flag(name, true) = condition else { return false };
        let words = stems(name);
        let nouns = if name.ends_with("ed") && words.len() == 2 { &words[..1] } else { &words[..] };
        matches!(nouns, [noun] if self.common.contains(noun)) && self.glossary.iter().all(|(term, _)| *term != words)
    }

    /// The conditions that a clause puts on its figure. Phrases in `taken` have another job.
    pub fn conditions(&self, tokens: &[Token], taken: &[Range<usize>]) -> Vec<Condition> {
        // What follows "even if" is precisely what makes no difference.
        let tokens = &tokens[..position(tokens, "even if|when|for").unwrap_or(tokens.len())];
        let mut conditions = Vec::new();
        let mut previous: Option<(usize, bool)> = None;
        let mut subordinate = false;
        let mut read_to = 0;
        for phrase in phrases(tokens) {
            let before = governor(tokens, &phrase);
            let after = |words: &str| ends_with(before, words).is_some();
            let gap = &tokens[read_to..phrase.range.start];
            subordinate = gap.iter().fold(subordinate, |inside, token| {
                token.is("if|given|when|where|unless|that|who|which") || inside && !token.is(",|then")
            });
            read_to = phrase.range.end;
            let verb_follows = phrase.range.end < tokens.len()
                && (is_verb(tokens, phrase.range.end) || tokens[phrase.range.end].is(AUXILIARIES));
            let mut rest = tokens[phrase.range.end..].iter().skip_while(|token| token.is("for"));
            let figure_follows = rest.next().is_some_and(|token| token.figure().is_some());
            let opens = before.is_empty() || after(",|;|:|then") && (verb_follows || figure_follows);
            let holds = match previous {
                // "Any car with a permit" is about permits.
                _ if ends_with(&tokens[..phrase.range.start], "any|every").is_some()
                    && starts_with(&tokens[phrase.range.end..], "on|in|with|that|whose").is_some() =>
                {
                    None
                }
                _ if !opens && ends_with(&tokens[..phrase.range.start], "each|every").is_some() => None,
                _ if after("without|unless|except|excluding")
                    || after("non -")
                    || after("apart from")
                    || after("other than")
                    || after("except for|on") =>
                {
                    Some(false)
                }
                _ if subordinate && after("is|are|been|has|have not") => Some(false),
                _ if subordinate && after("is|are|been|has|have") => Some(true),
                _ if opens || after("for|on|in|under|with|during|if|given|when|where|which") => Some(true),
                _ if after("at") && before.iter().rev().nth(1).is_some_and(|token| token.figure().is_some()) => {
                    Some(true)
                }
                Some((end, holds)) if end + 1 == before.len() && after("and|or") && !holds => Some(false),
                _ => None,
            };
            previous = holds.map(|holds| (phrase.range.end, holds));
            if let Some(holds) = holds.filter(|_| !taken.contains(&phrase.range)) {
                let other = phrase.range.start > 0 && tokens[phrase.range.start - 1].is("other");
                conditions.extend(self.condition(&phrase, other, holds));
            }
        }
        conditions.into_iter().unique_by(|condition| condition.input().to_owned()).collect()
    }

    /// `other` is whether "other" precedes the phrase: it means the rest, unless the glossary says which.
    pub fn condition(&self, phrase: &Phrase, other: bool, holds: bool) -> Option<Condition> {
        let words = phrase.words.iter().map(|word| stem(word)).collect_vec();
        let written = other.then(|| "other".to_owned()).into_iter().chain(words.iter().cloned()).collect_vec();
        if let Some(kind) = self.kind(&written).filter(|_| holds) {
            return Some(kind);
        }
        if other {
            return None;
        }
        let within = |term: &[String]| !term.is_empty() && words.windows(term.len()).any(|window| window == term);
        let specific = |word: &String| !GENERIC.has(word) && !DEGREE.has(word) && !FUNCTION_WORDS.has(word);

        let term = self
            .glossary
            .iter()
            .filter(|(term, _)| within(term) && term.iter().any(specific))
            .max_by_key(|(term, _)| term.len());
        let name = match term {
            Some((term, defined)) if words.iter().all(|word| term.contains(word) || !specific(word)) => {
                defined.name.to_lowercase()
            }
            // "Items sent" is the start of a clause about items, not a kind of item.
            _ if is_participle(phrase) && words.len() > 1 && !words[..words.len() - 1].iter().any(specific) => {
                return None;
            }
            _ if words.iter().any(specific) && words.len() <= 4 && !phrase.text().contains('.') => phrase.text(),
            _ => return None,
        };
        Some(Condition::Flag(name, holds))
    }

    /// A phrase that names a family from the glossary, some of it, or one member.
    fn kind(&self, words: &[String]) -> Option<Condition> {
        let named = self.glossary.iter().find(|(name, term)| name == words && !term.members.is_empty());
        let single = || self.glossary.iter().flat_map(|(_, term)| &term.members).find(|member| stems(member) == words);
        let members = named.map(|(_, term)| term.members.clone()).or_else(|| Some(vec![single()?.clone()]))?;
        let families = self.glossary.iter().map(|(_, term)| term).filter(|term| term.members.contains(&members[0]));
        let family = families.max_by_key(|term| term.members.len())?;
        Some(Condition::Kind(family.name.to_lowercase(), members))
    }

    /// What the bound at `at` measures, and the phrase that says so.
    pub fn measure(&self, tokens: &[Token], at: usize, figure: &Figure) -> (String, Option<Range<usize>>) {
        let all = phrases(tokens);
        // The second end of a range measures what the first does.
        let first = (0..at)
            .rev()
            .take_while(|at| {
                tokens[*at].figure().is_some_and(|other| other.role != Role::Value) || tokens[*at].is("and|but")
            })
            .filter(|at| tokens[*at].figure().is_some())
            .last()
            .unwrap_or(at);
        let named_after =
            all.iter().find(|phrase| phrase.range.start == at + 2 && starts_with(&tokens[at + 1..], "of").is_some());
        let linked = |phrase: &&Phrase| {
            phrase.range.end <= first
                && tokens[phrase.range.end..first]
                    .iter()
                    .all(|token| token.is(AUXILIARIES) || token.is("of|not|to|never"))
        };
        // In "the length of a stay is over", it is the length that is measured.
        let owner = |phrase: &Phrase| {
            all.iter().find(|head| head.range.end + 2 == phrase.range.start && tokens[head.range.end].is("of"))
        };
        let named_before = all.iter().rfind(linked).map(|phrase| owner(phrase).unwrap_or(phrase));
        let plain = match &figure.quantity.unit {
            Unit::Clock | Unit::Date | Unit::Moment => return ("time".into(), None),
            Unit::Named(name) if ["g", "kg", "kilo", "kilos", "lb", "oz"].contains(&name.as_str()) => "weight",
            Unit::Named(name) if ["km", "mile", "miles"].contains(&name.as_str()) => "distance",
            Unit::Named(name) if ["mm", "cm", "m", "inch", "inches", "foot"].contains(&name.as_str()) => "size",
            Unit::Named(name) if name.len() > 3 && name != "years" => return (name.clone(), None),
            Unit::Money(_) => "amount",
            Unit::Percent => "percentage",
            Unit::Time(_) => "duration",
            Unit::Named(name) => name,
            Unit::Plain => "count",
        };
        let of_people =
            ends_with(&tokens[..first], "users|customers|members|people|anyone|nobody|adults|children").is_some();
        let aged = of_people || tokens.iter().any(|token| token.is("aged|age|old|older|younger"));
        match named_after.or(named_before) {
            _ if aged && matches!(plain, "count" | "years") => ("age".into(), None),
            Some(phrase)
                if phrase.words.len() <= 3
                    && !is_participle(phrase)
                    && (named_after.is_some() || plain != "duration" || phrase.range.end < first) =>
            {
                let nouns = phrase.words.iter().filter(|word| !MEASURING.has(word)).join(" ");
                let free = phrase.words[0] == "free";
                // "Bookings over $50" speaks of the bookings' amount, and which bookings still matters.
                let adjective = ["ible", "able", "ing"].iter().any(|ending| nouns.ends_with(ending));
                let sized = phrase.range.end == first && matches!(plain, "weight" | "distance" | "size");
                let belongs = !nouns.ends_with('s') && ends_with(governor(tokens, phrase), "for|on|per|one").is_some();
                let person = plain == "years" && named_after.is_none();
                let thing = nouns.ends_with('s')
                    || adjective
                    || sized
                    || belongs
                    || person
                    || free
                    || phrase.words.iter().any(|word| MEASURING.has(word));
                // Only a transaction has an amount of its own, so a bare noun there singles nobody out.
                let bare = nouns.strip_suffix('s').filter(|noun| plain == "amount" && !noun.contains(' '));
                if let Some(noun) = bare {
                    (format!("{noun} {plain}"), Some(phrase.range.clone()))
                } else if thing {
                    (plain.into(), None)
                } else {
                    (nouns, Some(phrase.range.clone()))
                }
            }
            _ => (plain.into(), None),
        }
    }

    /// The clause's bounds as conditions, with the phrases that name what they measure.
    pub fn bounds(&self, tokens: &[Token], include: impl Fn(usize) -> bool) -> (Vec<Condition>, Vec<Range<usize>>) {
        let (mut bounds, mut taken) = (Vec::new(), Vec::new());
        for (at, figure) in tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.figure()?))) {
            if let (Role::Bound { operator, clear, .. }, true) = (figure.role, include(at)) {
                let (input, phrase) = self.measure(tokens, at, figure);
                bounds.push(Condition::Bound { input, operator, figure: figure.quantity.clone(), clear });
                taken.extend(phrase);
            }
        }
        (bounds, taken)
    }
}

fn is_participle(phrase: &Phrase) -> bool {
    phrase.words.last().is_some_and(|word| word.ends_with("ed") && !MEASURING.has(word))
}

/// Without the words that only introduce a measure, which would otherwise cling to a condition.
pub fn without_measuring_words(tokens: &[Token]) -> Vec<Token> {
    tokens.iter().map(|token| if MEASURING.has(token.word()) { Token::Mark('·') } else { token.clone() }).collect()
}
