//! Cuts English at "and" and "or" into clauses, and reads each as a fact.

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::Operator::{self, AtLeast, AtMost, Equal, Greater, Less};
use proviso_rules::{TimeUnit, Unit};
use proviso_words::{FUNCTION_WORDS, WordSet, word_set};

use crate::rules::elements::{Fact, Operand};
use crate::rules::phrases::AUXILIARIES;
use crate::tokens::{Role, Token, VERBS, starts_with};

pub const ARTICLES: &str = "a|an|the|their|its|his|her|our|your|this|these|any|each|every|all";
pub const NEGATIONS: &str = "not|never|no|nobody|none|neither";
const PRONOUNS: &str = "it|they|he|she|we|you|there|someone|nobody|anyone";
/// A longer clause is no name for an input.
const MAX_WORDS: usize = 12;

static MONEY: WordSet = word_set!("amount budget charge cost fee price refund total");
static DATES: WordSet = word_set!("date day deadline");

const COMPARISONS: &[(&str, Operator)] = &[
    ("greater|more|higher|later than or equal to", AtLeast),
    ("less|lower|earlier than or equal to", AtMost),
    ("greater|more|higher|larger|later|longer|heavier than", Greater),
    ("less|fewer|lower|smaller|earlier|shorter|lighter than", Less),
    ("at|on or after|above", AtLeast),
    ("at|on or before|below", AtMost),
    ("at least", AtLeast),
    ("at most", AtMost),
    ("exceed|exceeds|above|after", Greater),
    ("below|before|precede|precedes", Less),
    ("equal to", Equal),
    ("equal|equals", Equal),
];

#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub subject: Vec<Token>,
    /// From its first verb on.
    pub predicate: Vec<Token>,
}

/// How a clause is joined to the one before.
#[derive(Clone, Copy, PartialEq)]
pub struct Joint {
    pub or: bool,
    /// A comma before the word makes it bind last.
    loose: bool,
}

pub fn is_content(token: &Token) -> bool {
    token.word().starts_with(char::is_alphanumeric) && !FUNCTION_WORDS.has(token.word())
}

/// Where the finite verb stands. With no tagger, an auxiliary is the surest sign, and then an ending after a noun.
pub fn verb_at(tokens: &[Token]) -> Option<usize> {
    let after_noun = |at: &usize| *at > 0 && (is_content(&tokens[at - 1]) || tokens[at - 1].is(PRONOUNS));
    let relative = |at: &usize| *at > 0 && tokens[at - 1].is("who|that|which");
    let inflected = |at: &usize| {
        let word = tokens[*at].word();
        is_content(&tokens[*at])
            && (word.ends_with("ed") || word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us"))
    };
    let after_plural =
        |at: &usize| is_content(&tokens[*at]) && (tokens[at - 1].word().ends_with('s') || tokens[at - 1].is(PRONOUNS));
    if tokens.first()?.word().ends_with("ing") && tokens.get(1).is_some_and(|next| next.is(ARTICLES)) {
        return Some(0);
    }
    let places = || 0..tokens.len();
    let auxiliary = places()
        .find(|at| (tokens[*at].is(AUXILIARIES) || tokens[*at].is("was|were|had|did|could|would")) && !relative(at));
    let listed = places().filter(after_noun).find(|at| VERBS.has(tokens[*at].word()));
    let before_object = || {
        places()
            .filter(after_noun)
            .filter(inflected)
            .find(|at| tokens.get(at + 1).is_some_and(|next| next.is(ARTICLES)))
    };
    let sure = auxiliary.into_iter().chain(listed).chain(before_object()).min();
    sure.or_else(|| places().filter(after_noun).find(inflected))
        .or_else(|| places().filter(after_noun).find(after_plural))
}

/// The words that name a thing or a state, without articles, auxiliaries and negations.
pub fn name(tokens: &[Token]) -> String {
    let idle = |token: &&Token| {
        token.is(ARTICLES)
            || token.is(NEGATIONS)
            || token
                .is("is|are|was|were|be|been|shall|must|will|should|do|does|did|could|either|both|also|then|currently|there|it|they")
    };
    let perfect = |at: usize| {
        tokens[at].is("has|have|had")
            && tokens[at + 1..].iter().take(2).any(|next| next.is("been") || next.word().ends_with("ed"))
    };
    let kept = tokens.iter().enumerate().filter(|(at, token)| !idle(token) && !perfect(*at));
    let words =
        kept.map(|(_, token)| token.figure().map_or(token.word().to_owned(), |figure| figure.quantity.to_string()));
    words.filter(|word| !word.is_empty()).join(" ")
}

/// The clauses of a coordination. One that lacks a subject or a verb shares its neighbour's.
pub fn coordinated(tokens: &[Token]) -> Vec<(Joint, Clause)> {
    let mut pieces: Vec<(Option<Joint>, Vec<Token>)> = vec![(None, Vec::new())];
    let mut neither = false;
    for (at, token) in tokens.iter().enumerate() {
        neither |= token.is("neither");
        let inside_comparison = token.is("or")
            && tokens
                .get(at + 1)
                .is_some_and(|next| next.is("equal|after|before|above|below|more|less|fewer|higher|lower"));
        let between_bounds = token.is("and")
            && at > 0
            && tokens[at - 1].figure().is_some()
            && tokens.get(at + 1).is_some_and(|next| next.figure().is_some());
        if token.is("and|or|nor|but|,") && !inside_comparison && !between_bounds {
            let loose = pieces.pop_if(|(_, words)| words.is_empty()).is_some();
            let joint = (!token.is(",")).then_some(Joint { or: token.is("or"), loose });
            pieces.push((
                joint,
                Vec::from_iter((neither && token.is("nor")).then(|| Token::Word("no".into(), "no".into()))),
            ));
        } else if let Some((_, words)) =
            pieces.last_mut().filter(|(_, words)| !words.is_empty() || !token.is("if|when"))
        {
            words.push(token.clone());
        }
    }
    pieces.retain(|(_, words)| !words.is_empty());
    // The commas of "A, B, or C" take the word that ends the list.
    let listed = pieces.iter().skip(1).any(|(joint, _)| joint.is_none());
    let joints = (0..pieces.len()).map(|at| {
        let joint = pieces[at..].iter().find_map(|(joint, _)| *joint).unwrap_or(Joint { or: false, loose: false });
        Joint { loose: joint.loose && !listed, ..joint }
    });
    let mut clauses: Vec<Clause> = Vec::new();
    for (at, (_, words)) in pieces.iter().enumerate() {
        let split = |words: &[Token]| {
            verb_at(words).map(|verb| Clause { subject: words[..verb].to_vec(), predicate: words[verb..].to_vec() })
        };
        let next =
            || pieces[at + 1..].iter().find_map(|(_, words)| split(words)).filter(|next| !next.subject.is_empty());
        let opens_like_a_verb =
            is_content(&words[0]) && words.get(1).is_some_and(|next| next.is(ARTICLES) || next.is("it|them"));
        clauses.push(match (split(words).filter(|_| !opens_like_a_verb || at == 0), clauses.last()) {
            (Some(own), Some(before)) if own.subject.iter().all(|word| word.is("it|they|also|then")) => {
                Clause { subject: before.subject.clone(), ..own }
            }
            (Some(own), _) => own,
            (None, before)
                if (before.is_none() || words[0].is(ARTICLES))
                    && let Some(next) = next() =>
            {
                Clause { subject: words.clone(), predicate: next.predicate }
            }
            (None, Some(before)) => before.continued(words, opens_like_a_verb),
            (None, None) => Clause { subject: words.clone(), predicate: Vec::new() },
        });
    }
    joints.zip(clauses).collect()
}

/// "And" binds before "or", unless a comma or an "either" says otherwise.
pub fn condition(tokens: &[Token]) -> Option<Fact> {
    let clauses = coordinated(tokens);
    let mut facts = Vec::new();
    let mut in_either = false;
    for (joint, clause) in &clauses {
        let fact = clause.fact()?;
        match facts.pop_if(|_| in_either && joint.or) {
            Some((joint, before)) => facts.push((joint, Fact::any([before, fact])?)),
            None => facts.push((*joint, fact)),
        }
        in_either =
            in_either && joint.or || clause.subject.iter().chain(&clause.predicate).any(|word| word.is("either"));
    }
    let tight = |group: &[(Joint, Fact)]| {
        let terms = group.chunk_by(|_, (joint, _)| !joint.or);
        Fact::any(terms.filter_map(|term| Fact::all(term.iter().map(|(_, fact)| fact.clone()))))
    };
    let mut groups = facts.chunk_by(|_, (joint, _)| !joint.loose);
    let first = tight(groups.next()?);
    groups.fold(first, |before, group| {
        let both = [before?, tight(group)?];
        if group[0].0.or { Fact::any(both) } else { Fact::all(both) }
    })
}

impl Clause {
    /// "Is locked or suspended", "enters a name and a password", "shall log the call and send a reply".
    fn continued(&self, words: &[Token], is_verb: bool) -> Self {
        let auxiliaries =
            self.predicate.iter().take_while(|word| word.is(AUXILIARIES) || word.is("not|never|was|were")).count();
        let has_object = self.predicate.len() > auxiliaries + 1;
        let inflected = ["s", "ed"].iter().any(|ending| {
            words[0].word().ends_with(ending)
                && self.predicate.first().is_some_and(|verb| verb.word().ends_with(ending))
        });
        let opens_with_verb = is_verb || inflected && words.len() > 1 || words[0].word().ends_with("ed");
        let another_object = has_object && !opens_with_verb;
        let kept =
            if another_object && !self.predicate[0].is("is|are|has|have") { auxiliaries + 1 } else { auxiliaries };
        let kept = self.predicate[..kept].iter().filter(|word| !word.is("not") || !words[0].is("not|no"));
        Self { subject: self.subject.clone(), predicate: kept.chain(words).cloned().collect() }
    }

    pub fn words(&self) -> Vec<Token> {
        [&self.subject[..], &self.predicate].concat()
    }

    pub fn holds(&self) -> bool {
        self.subject.iter().chain(&self.predicate).filter(|word| word.is(NEGATIONS)).count() % 2 == 0
    }

    pub fn fact(&self) -> Option<Fact> {
        let words = self.words();
        let flag = || {
            let name = name(&words);
            let fits = (1..=MAX_WORDS).contains(&name.split_whitespace().count()) && words.iter().any(is_content);
            // A second subject shows that two clauses were taken for one.
            let single = !self.predicate.iter().any(|word| word.is("we|they|there|if|when"));
            (fits && single && !self.predicate.is_empty()).then_some(Fact::Flag(name))
        };
        let bounded = words.iter().filter_map(Token::figure).any(|figure| figure.role != Role::Value);
        let fact = self.comparison().or_else(|| if bounded { self.bounds() } else { flag() })?;
        Some(fact.holding(self.holds()))
    }

    /// "The weight is over 5 kg".
    fn bounds(&self) -> Option<Fact> {
        let words = self.words();
        let first = words.iter().position(|word| word.figure().is_some())?;
        let aged = words.last()?.is("old");
        let input = name(&words[..first]);
        let input = Some(if aged && !input.contains("age") { format!("{input} age") } else { input });
        let input = input.filter(|name| (1..=4).contains(&name.split_whitespace().count()))?;
        let facts =
            words[first..].iter().filter(|word| !word.is("and|old|long")).map(|word| match word.figure()?.role {
                Role::Bound { operator, clear: true, .. } => {
                    Some(Fact::Compare(input.clone(), operator, Operand::Figure(word.figure()?.quantity.clone())))
                }
                _ => None,
            });
        Fact::all(facts.collect::<Option<Vec<_>>>()?)
    }

    /// "The refund exceeds the price", "the return date is at least 2 working days after the pick-up date".
    pub fn comparison(&self) -> Option<Fact> {
        let start = self.predicate.iter().position(|word| !word.is(AUXILIARIES) && !word.is(NEGATIONS))?;
        let (gap, rest) = match self.predicate[start].figure() {
            Some(gap) => (Some(gap), &self.predicate[start + 1..]),
            None => (None, &self.predicate[start..]),
        };
        let of = starts_with(rest, "of").filter(|_| gap.is_some()).map(|length| (length, Greater));
        let (length, sign) =
            of.or_else(|| COMPARISONS.iter().find_map(|(words, sign)| Some((starts_with(rest, words)?, *sign))))?;
        let other = &rest[length..];
        let is_noun_phrase = |words: &[Token]| {
            (1..=5).contains(&words.len())
                && words.iter().all(|word| is_content(word) || word.is(ARTICLES) || word.is("of|-|no"))
                && words.iter().any(is_content)
        };
        if !is_noun_phrase(&self.subject) || !is_noun_phrase(other) || other.last()?.word().ends_with("ed") {
            return None;
        }
        let (input, other) = (name(&self.subject), name(other));
        let has = |set: &WordSet| input.split(' ').chain(other.split(' ')).any(|word| set.has(word));
        let in_time = rest[..length].iter().any(|word| word.is("before|after|earlier|later|precede|precedes"));
        let unit = match () {
            () if has(&DATES) => Unit::Date,
            () if in_time && input.ends_with("time") => Unit::Clock,
            // "Is after the review" orders two events, and measures nothing.
            () if in_time => return None,
            () if has(&MONEY) => Unit::Money("$".into()),
            () => Unit::Plain,
        };
        let Some(gap) = gap else { return Some(Fact::Compare(input, sign, Operand::Input(other, unit))) };
        let (Role::Bound { operator, .. }, by) = (gap.role, gap.quantity.clone()) else { return None };
        let in_days = matches!(&by.unit, Unit::Time(TimeUnit::Day))
            || matches!(&by.unit, Unit::Named(unit) if ["workdays", "months", "years"].contains(&unit.as_str()));
        match sign {
            _ if of.is_some() && by.unit == Unit::Percent => {
                Some(Fact::Compare(input, operator, Operand::Share(other, unit, by)))
            }
            _ if unit != Unit::Date || !in_days || by.base <= Decimal::ZERO => None,
            Greater => Some(Fact::Compare(input, operator, Operand::Shifted(other, by))),
            Less => Some(Fact::Compare(other, operator, Operand::Shifted(input, by))),
            _ => None,
        }
    }
}
