//! Retrieval from the function's side: a summary of its intent finds the few functionalities that it serves.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proviso_domain::{Function, FunctionId, Functionality, FunctionalityId, Intent, Knowledge, Role, digest};
use proviso_llm::{Request, tokens_in};
use proviso_retrieval::{Collection, Meanings};
use serde::Deserialize;
use serde_json::json;

use super::source::{Sources, show};
use crate::ModelAuthor;
use crate::prompt::tagged;
use crate::tasks::{Step, Task, subject};

pub const INTENTS: Step = Step {
    purpose: "intents",
    prompts: &[include_str!("../../prompts/intents.md")],
    room: 8000,
    failed_to: "summarise",
    instead: "names and comments stood in",
};
/// For each functionality, so many functions are summarised. The rest of a large repository costs nothing.
const MAX_CANDIDATES: usize = 25;
/// SeGa found that loosely related requirements make tests worse, so a function keeps only its best few.
const CLOSE: f32 = 0.7;
const MAX_SERVED: usize = 3;
/// However the functions choose, a functionality keeps so many of its own best.
const MIN_FUNCTIONS: usize = 3;

/// Which functions serve which functionalities.
#[derive(Default)]
pub struct Relevance(BTreeMap<FunctionId, BTreeSet<FunctionalityId>>);

pub struct Unread<'a> {
    pub function: &'a Function,
    key: String,
}

#[derive(Deserialize)]
struct Reply {
    functions: Vec<Summary>,
}

#[derive(Deserialize)]
struct Summary {
    name: String,
    intent: String,
}

/// A function of one statement is read with its callers.
pub fn is_worth_reading(function: &Function) -> bool {
    function.listing.source.lines().count() > 3
}

impl ModelAuthor {
    pub(super) fn retrieve(
        &self,
        sources: &Sources<'_>,
        knowledge: &mut Knowledge,
        meanings: &Meanings<'_>,
    ) -> Relevance {
        let standing = knowledge.functionalities.iter().filter(|it| !it.review.is_rejected());
        let entries = standing.filter_map(|it| Some((it.id.clone(), texts(knowledge, it)?))).collect_vec();
        let functions = sources.functions().filter(|it| is_worth_reading(it)).collect_vec();
        let by_words = Collection::new(functions.iter().map(|it| vec![sources.description(it)]).collect());
        let near =
            entries.iter().flat_map(|(_, texts)| by_words.closest(&texts.join(" "), meanings, 0.0, MAX_CANDIDATES));
        let candidates = near.map(|hit| hit.entry).sorted().dedup().map(|at| functions[at]);
        let summaries = self.summarise(sources, knowledge, candidates.collect());

        let functionalities = Collection::new(entries.iter().map(|(_, texts)| texts.clone()).collect());
        let mut relevance = Relevance::default();
        let mut link = |function: usize, entry: usize| {
            relevance.0.entry(summaries[function].0.clone()).or_default().insert(entries[entry].0.clone());
        };
        for (at, (_, summary)) in summaries.iter().enumerate() {
            functionalities.closest(summary, meanings, CLOSE, MAX_SERVED).iter().for_each(|hit| link(at, hit.entry));
        }
        let by_intent = Collection::new(summaries.iter().map(|(_, summary)| vec![summary.clone()]).collect());
        for (at, (_, texts)) in entries.iter().enumerate() {
            by_intent
                .closest(&texts.join(" "), meanings, CLOSE, MIN_FUNCTIONS)
                .iter()
                .for_each(|hit| link(hit.entry, at));
        }
        relevance
    }

    /// Each function that is more than plumbing, with the text that it is matched by.
    fn summarise(
        &self,
        sources: &Sources<'_>,
        knowledge: &mut Knowledge,
        functions: Vec<&Function>,
    ) -> Vec<(FunctionId, String)> {
        let (known, unread): (Vec<_>, Vec<_>) =
            functions.iter().map(|it| Unread::new(it)).partition(|it| it.known(knowledge).is_some());
        let fresh = self.answer(&INTENTS, &unread, |batch| {
            let request = Request {
                purpose: INTENTS.purpose,
                subject: subject(batch),
                instructions: INTENTS.instructions(),
                text: tagged(
                    "code",
                    &show(&batch.iter().map(|it| sources.of(&it.function.id).function(it.function)).collect_vec()),
                ),
                answer: json!({"functions": [{"name": "as in the comment above it", "intent": ""}]}),
                ..Request::default()
            };
            let of = |reply: &Reply, own: &Unread<'_>| {
                let is_named =
                    |it: &&Summary| format!(".{}", own.function.id).ends_with(&format!(".{}", it.name.trim()));
                reply
                    .functions
                    .iter()
                    .filter(is_named)
                    .max_by_key(|it| it.name.len())
                    .map(|it| it.intent.trim().to_owned())
            };
            let reply = self.model.ask_for(&request, &|reply| {
                batch.iter().all(|own| of(reply, own).is_none()).then(|| "it names none of the functions".into())
            })?;
            Ok(batch.iter().map(|own| of(&reply, own).unwrap_or_else(|| sources.description(own.function))).collect())
        });
        let fresh = fresh.into_iter().map(|(own, summary)| Intent {
            function: own.function.id.clone(),
            basis: own.key.clone(),
            summary,
        });
        let intents = known.iter().filter_map(|it| it.known(knowledge).cloned()).chain(fresh);
        knowledge.intents = intents.sorted_by(|a, b| a.function.cmp(&b.function)).collect();
        let matched_by = |function: &&Function| {
            let text = match knowledge.intents.iter().find(|it| it.function == function.id) {
                Some(Intent { summary, .. }) if summary.is_empty() => return None,
                Some(Intent { summary, .. }) => {
                    format!("{summary} {}", proviso_words::words(function.id.as_str()).join(" "))
                }
                None => sources.description(function),
            };
            Some((function.id.clone(), text))
        };
        functions.iter().filter_map(matched_by).collect()
    }
}

/// What a functionality is matched by. One that only holds conventions or notes is served by no function.
fn texts(knowledge: &Knowledge, functionality: &Functionality) -> Option<Vec<String>> {
    let requirements = functionality.requirements.iter().filter_map(|id| knowledge.requirement(id));
    let quotes = requirements
        .filter(|it| it.role == Role::Promise && !it.review.is_rejected())
        .map(|it| it.quote.clone())
        .collect_vec();
    let opening = format!("{}: {} {}", functionality.name, functionality.intent, functionality.terms.join(", "));
    (!quotes.is_empty()).then(|| [vec![opening], quotes].concat())
}

impl Relevance {
    pub fn pairs(&self) -> impl Iterator<Item = (&FunctionId, &BTreeSet<FunctionalityId>)> {
        self.0.iter()
    }

    pub fn serving(&self, functionality: &FunctionalityId) -> impl Iterator<Item = &FunctionId> {
        self.0.iter().filter(move |(_, served)| served.contains(functionality)).map(|(function, _)| function)
    }
}

impl<'a> Unread<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self { function, key: digest([function.id.as_str(), &function.listing.source]) }
    }

    pub fn known<'k>(&self, knowledge: &'k Knowledge) -> Option<&'k Intent> {
        knowledge.intents.iter().find(|intent| intent.basis == self.key)
    }
}

impl Task for Unread<'_> {
    fn key(&self) -> &str {
        &self.key
    }

    fn label(&self) -> String {
        self.function.id.to_string()
    }

    fn pieces(&self) -> Vec<(&str, u64)> {
        vec![(&self.key, tokens_in(&self.function.listing.source))]
    }
}
