//! Relation mining: which rule's action has to come before which, from words of order and from state machines.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Move, Term};
use proviso_rules::{Outcome, Table, Type};
use proviso_words::{FUNCTION_WORDS, akin, is_chinese, is_han, likeness, narrowed, words};

use super::{Book, enumerations};
use crate::outline::pattern;
use crate::verbs::{is_participle, root};

/// More earlier steps than this make a case that nobody can follow.
const MAX_EARLIER: usize = 3;

pattern!(
    ENGLISH,
    r"(?i)^(?:only )?(?<first>after|once|before|until|prior to) (?<opening>[^,]+), (?<rest>.+)|"
    r"^(?<main>.+?),? (?<word>after|once|before|until|prior to) (?<closing>[^,;]+)"
);
pattern!(
    CHINESE,
    r"^(?<main>.+?),?(?<word>直至|直到)(?<closing>[^,;。]+)|"
    r"^(?<lead>.*?[,在于]|)(?<opening>[^,在于;]{2,20}?[^,目当提之以最然此前先])[之以]?(?<first>前|后),?(?<rest>.+)"
);
pattern!(DENIES, r"(?i)\b(not|cannot|can[’']t|never|no|nobody|rejected|refused)\b|不得|不能|不可|禁止|不允许");
pattern!(OBLIGES, r"(?i)\b(must|shall|has to|have to|needs? to|required)\b|应当?|必须|须|需");
pattern!(
    MOMENT,
    r"(?i)^\W*((an?|one|two|three|five|ten) (second|minute|hour|day|week|month|year)|[$€£]?\d)|[0-9][^,]{0,4}$"
);

/// What a clause is about: the things done, and all its words. In Chinese both are pairs of characters.
#[derive(Default)]
struct Topic {
    actions: Vec<String>,
    words: HashSet<String>,
}

/// A sentence that orders two things.
struct Order {
    main: String,
    /// The clause after "after", "before" or "until".
    other: String,
    /// Whether `other` has to have happened. If not, `main` has to have happened before it.
    other_first: Option<bool>,
}

struct Miner<'b, 'a> {
    book: &'b Book<'a>,
    topics: Vec<Topic>,
    /// Rules by the first letters of their actions.
    index: HashMap<String, Vec<usize>>,
}

pub fn order(book: &mut Book<'_>) {
    let miner = Miner::new(book);
    let pairs =
        miner.by_words().into_iter().chain(book.glossary.iter().flat_map(|term| miner.by_machine(term))).collect_vec();
    let names = book.entries.iter().map(|entry| entry.table.name.clone()).collect_vec();
    let by_name = names.iter().zip(0..).into_group_map();
    let known =
        |table: &Table| table.after.iter().filter_map(|name| by_name.get(name)).flatten().copied().collect_vec();
    let mut earlier: Vec<Vec<usize>> = book.entries.iter().map(|entry| known(&entry.table)).collect();
    let mut added = Vec::new();
    for (first, then) in pairs {
        let is_new =
            !reaches(&earlier, then, first) && earlier[then].len() < MAX_EARLIER && !book.entries[then].is_reviewed;
        if is_new && !reaches(&earlier, first, then) {
            earlier[then].push(first);
            added.push((first, then));
        }
    }
    // A rule is referred to by name, so one that shares its name is numbered.
    for first in added.iter().map(|(first, _)| *first).unique() {
        let place = by_name[&names[first]].iter().position(|own| *own == first).unwrap_or_default();
        if by_name[&names[first]].len() > 1 {
            book.entries[first].change(|table| table.name = format!("{} ({})", table.name, place + 1));
        }
    }
    for (first, then) in added {
        let name = book.entries[first].table.name.clone();
        book.entries[then].change(|table| table.after.push(name));
    }
}

/// Whether `goal` is `rule` or comes before it.
fn reaches(earlier: &[Vec<usize>], rule: usize, goal: usize) -> bool {
    let (mut pending, mut seen) = (vec![rule], HashSet::new());
    while let Some(next) = pending.pop() {
        if next == goal {
            return true;
        }
        pending.extend(earlier[next].iter().filter(|own| seen.insert(**own)));
    }
    false
}

impl Order {
    fn of(quote: &str) -> Option<Self> {
        let text = if is_chinese(quote) { narrowed(quote) } else { quote.to_owned() };
        let found = if is_chinese(quote) { CHINESE.captures(&text)? } else { ENGLISH.captures(&text)? };
        let part =
            |names: &[&str]| names.iter().filter_map(|name| found.name(name)).map(|part| part.as_str()).join(" ");
        let (main, other) = (part(&["main", "lead", "rest"]), part(&["opening", "closing"]));
        let other_first = match part(&["first", "word"]).to_lowercase().as_str() {
            _ if MOMENT.is_match(&other) => return None,
            "after" | "once" | "后" => Some(true),
            _ if DENIES.is_match(&main) => Some(true),
            "before" | "prior to" | "前" if OBLIGES.is_match(&main) => Some(false),
            // What may be done before something does not have to be done at all.
            _ => None,
        };
        Some(Self { main, other, other_first })
    }
}

impl Topic {
    fn of(clause: &str) -> Self {
        if is_chinese(clause) {
            let pairs = clause.chars().tuple_windows().filter(|(a, b)| is_han(*a) && is_han(*b));
            let actions = pairs
                .map(|(a, b)| format!("{a}{b}"))
                .filter(|pair| !["完成", "成功", "可以", "应当"].contains(&pair.as_str()))
                .collect_vec();
            return Self { words: actions.iter().cloned().collect(), actions };
        }
        let all = words(clause);
        let is_content = |word: &&String| !FUNCTION_WORDS.has(word) && !word.starts_with(char::is_numeric);
        let follows_modal = |at: usize| {
            let before = all[..at].iter().rev().find(|word| !["not", "only", "then", "first"].contains(&word.as_str()));
            before.is_some_and(|word| ["can", "cannot", "may", "must", "shall", "to", "will"].contains(&word.as_str()))
        };
        let verbs = all
            .iter()
            .enumerate()
            .filter(|(at, word)| is_participle(word) || word.ends_with("ing") || follows_modal(*at));
        // "A booking must not exceed…" is about booking.
        let subject = all.iter().skip_while(|word| !is_content(word)).take_while(is_content).take(3);
        let actions =
            verbs.map(|(_, word)| word).filter(is_content).chain(subject).map(|word| root(word)).unique().collect();
        Self { actions, words: all.iter().filter(is_content).map(|word| root(word)).collect() }
    }

    /// What a clause of order waits for: its verb if it has one, or else any of its nouns.
    fn awaited(clause: &str) -> Self {
        let topic = Self::of(clause);
        let verb = words(clause)
            .into_iter()
            .rfind(|word| is_participle(word))
            .filter(|word| !["completed", "finished", "made", "done"].contains(&word.as_str()));
        let gerund = || words(clause).into_iter().next().filter(|word| word.ends_with("ing"));
        Self { actions: verb.or_else(gerund).map_or(topic.actions.clone(), |verb| vec![root(&verb)]), ..topic }
    }

    /// How many of `wanted`'s actions it has.
    fn does(&self, wanted: &Self) -> usize {
        wanted.actions.iter().filter(|action| self.actions.iter().any(|own| akin(own, action))).count()
    }
}

impl<'b, 'a> Miner<'b, 'a> {
    fn new(book: &'b Book<'a>) -> Self {
        let topic = |table: &Table| {
            let source =
                table.rows.first().and_then(|row| row.clause.cites.iter().find_map(|id| book.positions.get(id)));
            let Some(sentence) = source.map(|at| &book.sentences[*at]).filter(|_| !table.is_machine) else {
                return Topic::default();
            };
            let quote = &sentence.requirement.quote;
            Topic::of(&if sentence.is_row() {
                table.name.clone()
            } else {
                Order::of(quote).map_or(quote.clone(), |order| order.main)
            })
        };
        let topics = book.entries.iter().map(|entry| topic(&entry.table)).collect_vec();
        let actions = topics
            .iter()
            .enumerate()
            .flat_map(|(at, topic)| topic.actions.iter().map(move |action| (opening(action), at)));
        Self { book, index: actions.unique().into_group_map(), topics }
    }

    /// Pairs of rules, the earlier first.
    fn by_words(&self) -> Vec<(usize, usize)> {
        let (citing, mut pairs) = (self.book.citing(), Vec::new());
        for requirement in
            self.book.sentences.iter().filter(|sentence| !sentence.is_row()).map(|sentence| sentence.requirement)
        {
            let Some(Order { main, other, other_first: Some(other_first) }) = Order::of(&requirement.quote) else {
                continue;
            };
            let own = citing.get(&requirement.id).cloned().unwrap_or_default();
            let (main, other) = (Topic::awaited(&main), Topic::awaited(&other));
            let own = if own.is_empty() { self.doing(&main) } else { own };
            let others = self.doing(&other).into_iter().filter(|at| !own.contains(at)).collect_vec();
            let (firsts, thens) = if other_first { (others, own) } else { (own, others) };
            pairs.extend(thens.into_iter().filter_map(|then| Some((self.best(&firsts, then)?, then))));
        }
        pairs
    }

    /// An event comes after the nearest one that lies on every way to it.
    fn by_machine(&self, term: &Term) -> Vec<(usize, usize)> {
        let events = term.moves.iter().map(|step| &step.event).unique().collect_vec();
        let wanted = events.iter().map(|event| Topic::of(event)).collect_vec();
        let thing = Topic::of(&term.name);
        let is_about =
            |at: &usize| is_chinese(&term.name) || self.topics[*at].words.iter().any(|word| thing.words.contains(word));
        let does_all = |event: usize, at: &usize| self.topics[*at].does(&wanted[event]) == wanted[event].actions.len();
        let doers = (0..events.len()).flat_map(|event| {
            self.doing(&wanted[event]).into_iter().filter(move |at| does_all(event, at)).map(move |at| (at, event))
        });
        // A rule that fits several events is about the one with the longest name.
        let by_rule =
            doers.filter(|(at, _)| is_about(at)).into_grouping_map().max_by_key(|_, event| events[*event].len());
        let rules = by_rule.into_iter().sorted().map(|(at, event)| (events[event], at)).into_group_map();
        let mut pairs = Vec::new();
        for event in events.iter().filter(|event| rules.contains_key(*event)) {
            let needed = rules.keys().filter(|first| *first != event && is_needed(term, first, event)).collect_vec();
            let Some(nearest) = needed
                .iter()
                .max_by_key(|first| (needed.iter().filter(|other| is_needed(term, other, first)).count(), **first))
            else {
                continue;
            };
            pairs.extend(rules[*event].iter().filter_map(|then| Some((self.best(&rules[**nearest], *then)?, *then))));
        }
        pairs
    }

    /// The rules that are most about the action.
    fn doing(&self, wanted: &Topic) -> Vec<usize> {
        let candidates =
            wanted.actions.iter().filter_map(|action| self.index.get(&opening(action))).flatten().copied().unique();
        let is_enough =
            |count: usize| count > 0 && (3 * count >= wanted.actions.len() || !is_chinese(&wanted.actions[0]));
        candidates
            .filter(|at| is_enough(self.topics[*at].does(wanted)))
            .max_set_by_key(|at| self.topics[*at].does(wanted))
    }

    /// Of the rules that could be the step before `then`, the one most like it.
    fn best(&self, firsts: &[usize], then: usize) -> Option<usize> {
        let table = |at: usize| &self.book.entries[at].table;
        let can_precede = |first: &usize| {
            *first != then
                && !table(then).is_machine
                && succeeds(table(*first))
                && !differ_in_kind(table(*first), table(then))
        };
        let score = |first: &usize| {
            (likeness(&self.topics[*first].words, &self.topics[then].words), std::cmp::Reverse(first.abs_diff(then)))
        };
        firsts
            .iter()
            .copied()
            .filter(can_precede)
            .max_by(|a, b| score(a).partial_cmp(&score(b)).unwrap_or(std::cmp::Ordering::Equal))
    }
}

fn opening(action: &str) -> String {
    action.chars().take(3).collect()
}

/// Whether it has a case that can serve as an earlier step.
fn succeeds(table: &Table) -> bool {
    let works =
        table.rows.iter().any(|row| !row.clause.is_relation() && !matches!(row.clause.then, Outcome::Rejected(_)));
    works && !table.is_machine && table.output.ty != Type::Any
}

fn differ_in_kind(a: &Table, b: &Table) -> bool {
    let pairs = enumerations(a).into_iter().cartesian_product(enumerations(b));
    pairs
        .into_iter()
        .any(|((input, some), (other, others))| input == other && !some.iter().any(|member| others.contains(member)))
}

/// Whether `then` can happen, but never without `first` before it.
fn is_needed(term: &Term, first: &str, then: &str) -> bool {
    let can_happen = |open: &dyn Fn(&Move) -> bool| {
        let mut reached = term.states.iter().take(1).collect_vec();
        let mut next = 0;
        while let Some(state) = reached.get(next).copied() {
            for step in term.moves.iter().filter(|step| step.from == *state && open(step)) {
                if step.event == then {
                    return true;
                } else if !reached.contains(&&step.to) {
                    reached.push(&step.to);
                }
            }
            next += 1;
        }
        false
    };
    first != then && !can_happen(&|step| step.event != first) && can_happen(&|_| true)
}
