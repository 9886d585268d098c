//! Ranks the functions that may implement a rule, by the figures and words that they share with it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, CodeValue, Function, FunctionId, digest};
use proviso_retrieval::{Collection, Meanings};
use proviso_words::stems;

use crate::Harness;
use crate::reach::{MAX_DEPTH, Reach};
use crate::units::{is_everyday, spellings};
use proviso_rules::{Gist, Table};

/// How many leads a rule gets, and the share of the best score below which a function is not worth probing.
const FOR_A_RULE: (usize, f64) = (5, 0.3);
/// A claim passes over most of its leads without building anything, so it can afford more.
const FOR_A_CLAIM: (usize, f64) = (32, 0.0);
/// A word or figure in more functions than this singles none out, and would make linking quadratic.
const MAX_POSTINGS: usize = 300;
/// A shared word counts for less than a shared figure, because prose and code agree on words by chance.
const WORD_WEIGHT: f64 = 0.3;

/// A function this near to a rule's sentences in meaning is tried whatever words it uses.
const SIMILAR: f32 = 0.5;
const MAX_SIMILAR: usize = 2;
const MAX_NEIGHBOURS: usize = 60;
const MAX_DESCRIPTION_WORDS: usize = 60;

/// A function that may implement a rule.
#[derive(Clone, Debug)]
pub struct Lead<'a> {
    pub function: &'a Function,
    score: f64,
    pub figures: BTreeSet<String>,
    pub words: BTreeSet<String>,
}

pub struct Linker<'a> {
    index: &'a CodeIndex,
    /// Each function with how much the match counts for it.
    by_figure: HashMap<&'a CodeValue, Vec<(&'a Function, f64)>>,
    by_word: HashMap<String, Vec<(&'a Function, f64)>>,
    by_meaning: OnceCell<Collection>,
    callers: HashMap<&'a FunctionId, Vec<&'a Function>>,
    /// The figures in each file's functions.
    by_file: HashMap<&'a str, BTreeSet<&'a CodeValue>>,
    harnesses: RefCell<HashMap<&'a FunctionId, Result<Rc<Harness<'a>>, String>>>,
    digests: RefCell<HashMap<&'a FunctionId, String>>,
}

impl<'a> Linker<'a> {
    pub fn new(index: &'a CodeIndex) -> Self {
        let (by_figure, by_word, by_meaning, callers, by_file, harnesses, digests) = Default::default();
        let mut linker = Self { index, by_figure, by_word, by_meaning, callers, by_file, harnesses, digests };
        for function in index.functions.values() {
            function.uses.calls.iter().for_each(|callee| linker.callers.entry(callee).or_default().push(function));
            for (figure, depth) in Reach::within(index, function, 2).figures {
                linker.by_figure.entry(figure).or_default().push((function, [1.0, 0.6, 0.3][depth]));
                linker.by_file.entry(&function.listing.file).or_default().extend((depth == 0).then_some(figure));
            }
            let title = stems(&function.symbol.name);
            for word in vocabulary(index, function) {
                let weight = if title.contains(&word) { 2.5 } else { 1.0 };
                linker.by_word.entry(word).or_default().push((function, weight));
            }
        }
        linker
    }

    pub fn harness(&self, function: &'a Function) -> Result<Rc<Harness<'a>>, String> {
        let callers = self.callers.get(&function.id).map_or(&[][..], Vec::as_slice);
        let built = || {
            let mut harness = Harness::new(self.index, function, callers)?;
            let neighbours = self.by_file.get(function.listing.file.as_str()).into_iter().flatten().copied();
            harness.neighbours = neighbours.filter(|it| !is_everyday(it)).take(MAX_NEIGHBOURS).collect();
            Ok(Rc::new(harness))
        };
        self.harnesses.borrow_mut().entry(&function.id).or_insert_with(built).clone()
    }

    /// It changes with anything that could change what the function does.
    pub fn digest(&self, function: &'a Function) -> String {
        let worked_out = || {
            let figures = Reach::of(self.index, function).figures.into_keys().join(" ");
            let sources = self.index.reach(function, MAX_DEPTH).into_iter().map(|it| it.listing.source.as_str());
            digest(sources.chain([function.id.as_str(), &figures]))
        };
        self.digests.borrow_mut().entry(&function.id).or_insert_with(worked_out).clone()
    }

    /// The best first. `prose` is the text of the rule's requirements.
    pub fn leads(&self, table: &Table, prose: &str, gist: Option<&Gist>, meanings: &Meanings<'_>) -> Vec<Lead<'a>> {
        let is_claim = gist.is_some();
        let (most, worth_trying) = if is_claim { FOR_A_CLAIM } else { FOR_A_RULE };
        let mut leads: BTreeMap<&FunctionId, Lead<'a>> = BTreeMap::new();
        let rarity = |functions: usize| (1.0 + self.index.functions.len() as f64 / functions as f64).ln();
        let blank = |function| Lead { function, score: 0.0, figures: BTreeSet::new(), words: BTreeSet::new() };
        for figure in table
            .figures()
            .into_iter()
            .chain(gist.into_iter().flat_map(Gist::figures))
            .filter(|figure| !figure.base.is_zero())
        {
            for spelling in spellings(figure) {
                let distinctness = if is_everyday(&spelling) { 0.25 } else { 1.0 };
                let functions = self.by_figure.get(&spelling).filter(|functions| functions.len() <= MAX_POSTINGS);
                for (function, weight) in functions.into_iter().flatten() {
                    let lead = leads.entry(&function.id).or_insert_with(|| blank(function));
                    if lead.figures.insert(figure.to_string()) {
                        lead.score += weight * distinctness * rarity(functions.map_or(1, Vec::len));
                    }
                }
            }
        }
        for word in proviso_words::words(&format!("{} {prose}", table.name)).into_iter().unique_by(|word| stems(word)) {
            let functions = stems(&word).pop().and_then(|stem| self.by_word.get(&stem));
            for (function, weight) in
                functions.filter(|functions| functions.len() <= MAX_POSTINGS).into_iter().flatten()
            {
                let lead = leads.entry(&function.id).or_insert_with(|| blank(function));
                lead.score += WORD_WEIGHT * weight * rarity(functions.map_or(1, Vec::len));
                lead.words.insert(word.clone());
            }
        }
        let is_plausible = |lead: &Lead<'_>| match is_claim {
            true => lead.function.uncallable.is_none(),
            false => !lead.figures.is_empty() || lead.words.len() >= 2,
        };
        let plausible = leads.into_values().filter(is_plausible);
        let mut ranked = plausible.sorted_by(|a, b| b.score.total_cmp(&a.score)).take(most).collect_vec();
        let best = ranked.first().map_or(0.0, |lead| lead.score);
        ranked.retain(|lead| lead.score >= best * worth_trying);
        for function in if is_claim { Vec::new() } else { self.similar(prose, meanings) } {
            if ranked.iter().all(|lead| lead.function.id != function.id) {
                ranked.push(blank(function));
            }
        }
        ranked
    }

    fn similar(&self, prose: &str, meanings: &Meanings<'_>) -> Vec<&'a Function> {
        if !meanings.are_at_hand() {
            return Vec::new();
        }
        let functions = || self.index.functions.values();
        let collection = self
            .by_meaning
            .get_or_init(|| Collection::new(functions().map(|it| vec![description(self.index, it)]).collect()));
        let hits = collection.rank(prose, meanings).into_iter().take(MAX_SIMILAR);
        hits.filter(|hit| hit.similarity >= Some(SIMILAR)).filter_map(|hit| functions().nth(hit.entry)).collect()
    }
}

impl Lead<'_> {
    pub fn reason(&self) -> String {
        if self.figures.is_empty() && self.words.is_empty() {
            return "is close in meaning".into();
        }
        let listed = |kind: &str, items: &BTreeSet<String>| {
            let plural = if items.len() == 1 { "" } else { "s" };
            (!items.is_empty()).then(|| format!("the {kind}{plural} {}", items.iter().take(6).join(", ")))
        };
        format!(
            "shares {}",
            listed("figure", &self.figures).into_iter().chain(listed("word", &self.words)).join(" and ")
        )
    }
}

/// The stems of the names and comments in and around a function.
pub fn vocabulary(index: &CodeIndex, function: &Function) -> BTreeSet<String> {
    names(index, function)
        .flat_map(stems)
        .filter(|word| word.len() > 2 && !word.starts_with(char::is_numeric))
        .collect()
}

/// The same as plain words, the function's own first, for ranking by meaning.
pub fn description(index: &CodeIndex, function: &Function) -> String {
    names(index, function).flat_map(proviso_words::words).unique().take(MAX_DESCRIPTION_WORDS).join(" ")
}

fn names<'a>(index: &'a CodeIndex, function: &'a Function) -> impl Iterator<Item = &'a str> {
    let variables = function.parameters.iter().chain(&function.results).chain(&function.receiver);
    let variables = variables.flat_map(|variable| match &variable.ty {
        CodeType::Named(symbol) => vec![variable.name.as_str(), symbol.name.as_str()],
        _ => vec![variable.name.as_str()],
    });
    let reach = Reach::within(index, function, 0);
    let constants = reach.constants.into_iter().map(|symbol| symbol.name.as_str());
    let texts = [function.id.as_str(), &function.doc].into_iter().chain(variables).chain(constants);
    texts.chain(reach.fields).chain(reach.texts)
}
