//! Takes the model's readings into the knowledge, and merges functionalities that were found in different calls.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{
    Author, Functionality, FunctionalityId, Knowledge, Requirement, RequirementId, Review, Role, Term,
};
use proviso_extract::{Section, Sentence};
use proviso_llm::Request;
use proviso_words::stems;
use serde::Deserialize;
use serde_json::json;

use super::functionalities::{Group, Reading};
use crate::ModelAuthor;
use crate::prompt::{instructions, tagged};

#[derive(Deserialize)]
struct Merges {
    groups: Vec<Vec<usize>>,
}

/// What people wrote or decided stays as it is.
pub fn adopt(knowledge: &mut Knowledge, section: &Section, reading: &Reading) {
    let earlier = knowledge.requirements.iter_mut().filter(|it| section.holds(it) && !it.review.is_curated());
    let earlier: HashSet<_> = earlier
        .map(|requirement| {
            (requirement.review.author, requirement.role) = (Author::Engine, Role::Promise);
            requirement.id.clone()
        })
        .collect();
    for functionality in knowledge.functionalities.iter_mut().filter(|it| !it.review.is_curated()) {
        functionality.requirements.retain(|id| !earlier.contains(id));
    }
    for (at, role, group) in &reading.requirements {
        let Some(sentence) = section.sentences.get(*at) else { continue };
        let id = requirement(knowledge, sentence, *role);
        if let Some(group) =
            group.as_ref().filter(|it| !it.name.trim().is_empty() && knowledge.functionality_of(&id).is_none())
        {
            functionality(knowledge, group).requirements.push(id);
        }
    }
    for (at, name) in &reading.definitions {
        let Some(Sentence { quote, place, .. }) = section.sentences.get(*at) else { continue };
        let term = Term {
            meaning: quote.clone(),
            place: Some(place.clone()),
            review: Review::by_model(),
            ..Term::named(name)
        };
        let is_known = |known: &Term| !known.meaning.is_empty() && quote.contains(&known.meaning);
        if !name.trim().is_empty() && knowledge.term(name).is_none() && !knowledge.glossary.iter().any(is_known) {
            knowledge.glossary.push(term.tidied());
        }
    }
}

fn requirement(knowledge: &mut Knowledge, sentence: &Sentence, role: Role) -> RequirementId {
    if let Some(known) = knowledge.requirements.iter_mut().find(|it| sentence.is(it)) {
        known.role = role;
        if known.review.author == Author::Engine {
            known.review.author = Author::Model;
        }
        return known.id.clone();
    }
    let mut id = sentence.id.clone();
    while knowledge.requirement(&id).is_some() {
        id = RequirementId::derive([id.as_str()]);
    }
    let found = Requirement::proposed(id.clone(), sentence.quote.clone(), sentence.place.clone());
    knowledge.requirements.push(Requirement { role, review: Review::by_model(), ..found });
    id
}

/// The same name in two sections is one functionality.
fn functionality<'k>(knowledge: &'k mut Knowledge, group: &Group) -> &'k mut Functionality {
    let id = FunctionalityId::derive(["model".into(), stems(&group.name).join(" ")]);
    let at = knowledge.functionalities.iter().position(|known| known.id == id).unwrap_or_else(|| {
        knowledge.functionalities.push(Functionality {
            id,
            name: group.name.trim().into(),
            intent: group.intent.trim().into(),
            requirements: Vec::new(),
            evidence: Vec::new(),
            terms: Vec::new(),
            workflow: group.workflow.iter().filter(|step| !step.trim().is_empty()).cloned().collect(),
            review: Review::by_model(),
        });
        knowledge.functionalities.len() - 1
    });
    &mut knowledge.functionalities[at]
}

impl ModelAuthor {
    pub(super) fn merge_functionalities(&self, knowledge: &mut Knowledge) {
        let is_free =
            |it: &&mut Functionality| it.review.is_by_model() && !it.review.is_curated() && !it.requirements.is_empty();
        let mut own =
            knowledge.functionalities.iter_mut().filter(is_free).sorted_by_key(|it| it.name.clone()).collect_vec();
        let listed = own.iter().zip(1..).map(|(it, number)| format!("{number}. {}: {}", it.name, it.intent)).join("\n");
        let request = Request {
            purpose: "merging",
            subject: format!("{} functionalities", own.len()),
            instructions: instructions(&[include_str!("../../prompts/merge.md")]),
            text: tagged("functionalities", &listed),
            answer: json!({"groups": [[1]]}),
            ..Request::default()
        };
        let groups = match (own.len() > 1).then(|| self.model.ask::<Merges>(&request)) {
            Some(Ok(merges)) => merges.groups,
            Some(Err(error)) => return self.warn(format!("The model did not merge functionalities: {error}.")),
            None => return,
        };
        for group in groups {
            let places =
                group.iter().filter_map(|number| number.checked_sub(1)).filter(|at| *at < own.len()).collect_vec();
            let requirements = places.iter().flat_map(|at| std::mem::take(&mut own[*at].requirements)).collect();
            if let Some(first) = places.first() {
                own[*first].requirements = requirements;
            }
        }
    }
}
