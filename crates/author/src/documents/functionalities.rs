//! Has the model pick the requirements out of each section. It only points at sentences, so it cannot invent one.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{Document, Knowledge, READING, Role};
use proviso_extract::{Corpus, Section};
use proviso_llm::{ModelError, Request, tokens_in};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::library::show;
use crate::ModelAuthor;
use crate::prompt::tagged;
use crate::tasks::{Step, Task, subject};

pub const FUNCTIONALITIES: Step = Step {
    purpose: READING,
    prompts: &[include_str!("../../prompts/functionalities.md")],
    room: 6000,
    failed_to: "read",
    instead: "the built-in engine did",
};
/// A reply that finds none of this many requirements that the engine finds is no reading.
const TELLING_COUNT: usize = 5;

/// What the model made of one section. Sentences are known by their place in it.
#[derive(Default, Serialize, Deserialize)]
pub struct Reading {
    pub requirements: Vec<(usize, Role, Option<Group>)>,
    pub definitions: Vec<(usize, String)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    pub name: String,
    pub intent: String,
    pub workflow: Vec<String>,
}

#[derive(Deserialize)]
struct Reply {
    functionalities: Vec<Found>,
    #[serde(default)]
    conventions: Vec<String>,
    #[serde(default)]
    amendments: Vec<String>,
    #[serde(default)]
    definitions: Vec<Definition>,
}

#[derive(Deserialize)]
struct Found {
    #[serde(flatten)]
    group: Group,
    requirements: Vec<String>,
}

#[derive(Deserialize)]
struct Definition {
    term: String,
    quote: String,
}

impl ModelAuthor {
    pub(super) fn extract_functionalities(&self, documents: &[Document], knowledge: &mut Knowledge) {
        let sections = Corpus::new(&knowledge.described(documents)).sections();
        let is_long = FUNCTIONALITIES.batches(&sections).len() > 1;
        let sections = FUNCTIONALITIES.open(knowledge, sections);
        let readings = self.answer(&FUNCTIONALITIES, &sections, |batch| self.read_sections(batch, knowledge));
        for (section, reading) in &readings {
            super::grouping::adopt(knowledge, section, reading);
            FUNCTIONALITIES.note_done(knowledge, section.key());
        }
        if is_long && !readings.is_empty() {
            self.merge_functionalities(knowledge);
        }
    }

    fn read_sections(&self, batch: &[&Section], knowledge: &Knowledge) -> Result<Vec<Reading>, ModelError> {
        let is_here = |id| knowledge.requirement(id).is_some_and(|it| batch.iter().any(|section| section.holds(it)));
        let earlier = knowledge
            .functionalities
            .iter()
            .filter(|it| it.review.is_by_model() && it.requirements.iter().any(is_here));
        let request = Request {
            purpose: FUNCTIONALITIES.purpose,
            subject: subject(batch),
            instructions: FUNCTIONALITIES.instructions(),
            text: tagged("document", &batch.iter().map(|section| show(section, |_| Some(String::new()))).join("\n"))
                + &tagged("names_in_use", &earlier.map(|it| &it.name).join("\n")),
            answer: json!({
                "functionalities": [{"name": "", "intent": "", "requirements": [""], "workflow": [""]}],
                "conventions": [""], "amendments": [""], "definitions": [{"term": "", "quote": ""}]
            }),
            ..Request::default()
        };
        let promising = batch.iter().flat_map(|section| &section.sentences).filter(|it| it.is_promise).count();
        let reply = self.model.ask_for(&request, &|reply: &Reply| {
            let is_empty = locate(batch, reply).0.iter().all(|reading| reading.requirements.is_empty());
            (is_empty && promising >= TELLING_COUNT).then(|| "it quotes no requirement of the document".into())
        })?;
        let (readings, invented) = locate(batch, &reply);
        for quote in invented {
            self.warn(format!("The model quoted “{quote}”, which is not in the document, so that was left out."));
        }
        Ok(readings)
    }
}

/// A reading for each section, and the quotes that stand in none.
fn locate<'r>(batch: &[&Section], reply: &'r Reply) -> (Vec<Reading>, Vec<&'r str>) {
    let sentences = batch.iter().enumerate().flat_map(|(section, own)| {
        own.sentences.iter().enumerate().map(move |(at, it)| ((section, at), bare(&it.quote), bare(&it.label)))
    });
    let sentences = sentences.collect_vec();
    let (mut invented, mut readings) = (Vec::new(), batch.iter().map(|_| Reading::default()).collect_vec());
    let mut find = |quote: &'r str, taken: &HashSet<(usize, usize)>| {
        let words = bare(quote);
        let holding = sentences.iter().filter(|_| !words.is_empty()).filter_map(|(place, own, label)| {
            let words = words.strip_prefix(label.as_str()).filter(|rest| !rest.is_empty()).unwrap_or(&words);
            // The whole sentence is the surest match, then its opening, then a quote that runs on, then a middle.
            let closeness =
                [own == words, own.starts_with(words), own.len() > 20 && words.starts_with(own), own.contains(words)];
            Some((taken.contains(place), closeness.iter().position(|is| *is)?, *place))
        });
        let found = holding.min();
        invented.extend(found.is_none().then_some(quote));
        found.filter(|(is_taken, ..)| !is_taken).map(|(.., place)| place)
    };
    let grouped = reply
        .functionalities
        .iter()
        .flat_map(|found| found.requirements.iter().map(|quote| (quote, Role::Promise, Some(found.group.clone()))));
    let amendments = reply.amendments.iter().map(|quote| (quote, Role::Amendment, None));
    let conventions = reply.conventions.iter().map(|quote| (quote, Role::Convention, None));
    let mut taken = HashSet::new();
    for (quote, role, group) in amendments.chain(conventions).chain(grouped) {
        if let Some((section, at)) = find(quote, &taken) {
            taken.insert((section, at));
            readings[section].requirements.push((at, role, group));
        }
    }
    for Definition { term, quote } in &reply.definitions {
        if let Some((section, at)) = find(quote, &HashSet::new()) {
            readings[section].definitions.push((at, term.clone()));
        }
    }
    (readings, invented)
}

/// Models straighten quotation marks and drop the bars of a table, so only letters and digits are compared.
fn bare(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Task for Section {
    fn key(&self) -> &str {
        &self.digest
    }

    fn label(&self) -> String {
        self.path.last().unwrap_or(&self.document).clone()
    }

    fn pieces(&self) -> Vec<(&str, u64)> {
        vec![(&self.id, self.sentences.iter().map(|sentence| tokens_in(&sentence.quote)).sum())]
    }
}
