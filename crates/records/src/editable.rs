//! What people edit in forms. A form says which version it began from, so that nobody overwrites an edit unseen.

use proviso_domain::{Knowledge, digest};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Editable {
    Functionality,
    Term,
    Rule,
    Scenario,
    Binding,
    Fixture,
    Marking,
    Conventions,
    Template,
    VariationRules,
}

/// The version of an item that an edit began from.
pub struct Seen<'a> {
    pub kind: Editable,
    pub id: &'a str,
    pub version: &'a str,
}

impl Editable {
    /// What its form holds. Approving it changes none of that.
    pub fn words(self, knowledge: &Knowledge, id: &str) -> Option<String> {
        let parts = match self {
            Self::Functionality => knowledge
                .functionality(&id.into())
                .map(|it| vec![it.name.clone(), it.intent.clone(), it.workflow.join("\n")]),
            Self::Term => knowledge.term(id).map(|it| {
                let lists = [&it.members, &it.parts, &it.synonyms, &it.states, &it.events].map(|list| list.join(", "));
                [it.name.clone(), it.meaning.clone()].into_iter().chain(lists).collect()
            }),
            Self::Rule => knowledge.rule(&id.into()).map(|it| vec![it.text.clone()]),
            Self::Scenario => knowledge.scenario(&id.into()).map(|it| {
                vec![
                    it.name.clone(),
                    it.preconditions.join("\n"),
                    it.action.clone(),
                    it.expected_outcome.clone(),
                    it.extra_cases.join("\n"),
                ]
            }),
            Self::Binding => knowledge
                .binding(&id.into())
                .map(|it| vec![format!("{:?}", (&it.inputs, &it.defaults, &it.output, &it.driver))]),
            Self::Fixture => Some(Vec::from_iter(knowledge.fixture(id).map(|it| it.steps.clone()))),
            Self::Marking => Some(Vec::from_iter(
                knowledge.marking(&id.into()).map(|it| format!("{}: {}", it.mark.status().label(), it.note)),
            )),
            Self::Template => knowledge.template(&id.into()).map(|it| vec![it.text.clone()]),
            Self::VariationRules => Some(knowledge.variation_rules.clone()),
            Self::Conventions => Some(knowledge.conventions.clone()),
        };
        Some(Vec::from_iter(parts?.into_iter().filter(|part| !part.is_empty())).join("\n"))
    }

    pub fn version(self, knowledge: &Knowledge, id: &str) -> Option<String> {
        self.words(knowledge, id).map(|words| digest([words]))
    }
}
