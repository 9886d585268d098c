//! Has rules written for each section, and for situations that no rule could express.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Author, Document, Knowledge, Review, Rule, RuleId, digest};
use proviso_extract::Section;
use proviso_llm::{ModelError, Request, tokens_in};
use proviso_review::rule_basis_in;
use proviso_rules::Table;

use super::library::{Library, Selection};
use super::rule_writer::{LANGUAGE, Written};
use crate::ModelAuthor;
use crate::prompt::{conventions, head, tagged};
use crate::tasks::{Step, Task, subject};

const GUIDE: &str = include_str!("../../prompts/rules.md");
const RULES: Step = Step {
    purpose: "rules",
    prompts: &[GUIDE, LANGUAGE],
    room: 2200,
    failed_to: "write rules for",
    instead: "the built-in engine's stand",
};
const SITUATIONS: Step = Step {
    purpose: "situations",
    prompts: &[GUIDE, include_str!("../../prompts/situations.md"), LANGUAGE],
    room: 5000,
    failed_to: "say what to expect of",
    instead: "that has no test",
};
/// A reply with no rule for this many requirements is no answer.
const TELLING_COUNT: usize = 5;

/// A set-up and an action that someone wants tried. It says nothing of any result.
pub struct Situation {
    pub text: String,
    pub requirements: Selection,
}

struct Commission<'a> {
    section: &'a Section,
    requirements: Selection,
    /// What to write rules for.
    text: String,
    key: String,
    tokens: u64,
}

impl ModelAuthor {
    pub(super) fn write_rules(&self, documents: &[Document], knowledge: &mut Knowledge) {
        let library = Library::new(documents, knowledge);
        let commissions = library.promises().into_iter().map(|(section, requirements)| {
            let text = format!(
                "{}: {}",
                section.label(),
                library.requirements(&requirements).iter().map(|it| &it.id).join(" ")
            );
            Commission::new(&library, knowledge, section, requirements, text)
        });
        let mut commissions = commissions.collect_vec();
        // A rule may cite another section, whose change its own key does not see.
        for own in &mut commissions {
            let is_stale =
                |rule: &&Rule| own.is_home_of(rule) && !rule.review.is_curated() && rule.review.stale.is_some();
            if let Some(rule) = knowledge.rules.iter().find(is_stale).filter(|_| RULES.is_done(knowledge, &own.key)) {
                own.key = digest([&own.key, &rule.review.basis]);
            }
        }
        let sections: HashSet<_> = commissions.iter().map(|own| &own.section.id).collect();
        let is_adrift =
            |rule: &Rule| rule.review.is_by_model() && !rule.review.is_curated() && !sections.contains(&rule.section);
        knowledge.rules.retain(|rule| !is_adrift(rule));
        let commissions = RULES.open(knowledge, commissions);
        let written = self.answer(&RULES, &commissions, |batch| {
            let count: usize = batch.iter().map(|own| own.requirements.len()).sum();
            self.commission(&RULES, batch, count >= TELLING_COUNT, &library, knowledge)
        });
        for (own, _) in &written {
            knowledge.rules.retain(|rule| !own.is_home_of(rule) || rule.review.is_curated());
        }
        for (own, rules) in written {
            own.adopt(knowledge, rules);
            RULES.note_done(knowledge, &Commission::key(&library, knowledge, &own.requirements, &own.text));
        }
    }

    /// Has the expectation for each situation fixed from the documents alone, and gives its rules if it was answered.
    pub(crate) fn write_situations(
        &self,
        library: &Library,
        knowledge: &mut Knowledge,
        situations: Vec<Situation>,
    ) -> Vec<Option<Vec<RuleId>>> {
        let commissions = situations.iter().filter_map(|Situation { text, requirements }| {
            let home = library.select(library.closest(text, requirements));
            Some(Commission::new(library, knowledge, library.section_of(&home)?, requirements.clone(), text.clone()))
        });
        let commissions = commissions.unique_by(|own| own.text.clone()).collect_vec();
        let written = self
            .answer(&SITUATIONS, &commissions, |batch| self.commission(&SITUATIONS, batch, false, library, knowledge));
        let rules: HashMap<_, _> =
            written.into_iter().map(|(own, rules)| (&own.text, own.adopt(knowledge, rules))).collect();
        situations.iter().map(|situation| rules.get(&situation.text).cloned()).collect()
    }

    fn commission(
        &self,
        step: &Step,
        batch: &[&Commission<'_>],
        expects_some: bool,
        library: &Library,
        knowledge: &Knowledge,
    ) -> Result<Vec<Vec<Written>>, ModelError> {
        let requirements: Selection = batch.iter().flat_map(|own| &own.requirements).copied().collect();
        let heads = |wanted: &dyn Fn(&Rule, &Table) -> bool| {
            let tables = knowledge.rules.iter().filter_map(|rule| Some((rule, rule.text.parse::<Table>().ok()?)));
            tables.filter(|(rule, table)| wanted(rule, table)).map(|(_, table)| head(&table, "")).join("\n\n")
        };
        // Under the same names and inputs, a rewritten rule keeps its binding and its triage.
        let earlier =
            heads(&|rule, _| expects_some && !rule.review.is_curated() && batch.iter().any(|own| own.is_home_of(rule)));
        let reviewed = heads(&|rule, table| {
            let is_theirs =
                rule.review.is_curated() && (rule.review.author != Author::Engine || !rule.review.is_rejected());
            is_theirs && !library.select(&table.cites()).is_disjoint(&requirements)
        });
        let tasks = batch.iter().zip(1..).map(|(own, number)| format!("{number}. {}", own.text)).join("\n");
        let text = [
            library.show(&library.with_related(&requirements)),
            conventions(knowledge),
            tagged("earlier_rules_whose_names_and_inputs_to_keep", &earlier),
            tagged("reviewed_rules_not_to_repeat", &reviewed),
            tagged("tasks", &tasks),
        ];
        let (purpose, instructions) = (step.purpose, step.instructions());
        let request =
            Request { purpose, subject: subject(batch), instructions, text: text.concat(), ..Request::default() };
        self.ask_for_rules(request, batch.len(), expects_some, knowledge)
    }
}

impl<'a> Commission<'a> {
    fn new(
        library: &Library,
        knowledge: &Knowledge,
        section: &'a Section,
        requirements: Selection,
        text: String,
    ) -> Self {
        let tokens = library.requirements(&requirements).iter().map(|it| tokens_in(&it.quote)).sum();
        Self { section, key: Self::key(library, knowledge, &requirements, &text), requirements, text, tokens }
    }

    fn key(library: &Library, knowledge: &Knowledge, requirements: &Selection, text: &str) -> String {
        digest([&library.show(&library.with_bearing(requirements)), &conventions(knowledge), text])
    }

    fn is_home_of(&self, rule: &Rule) -> bool {
        rule.section == self.section.id
    }

    fn adopt(&self, knowledge: &mut Knowledge, rules: Vec<Written>) -> Vec<RuleId> {
        let mut ids = Vec::new();
        for written in rules {
            // A cached rule may cite a sentence of another section that has gone since.
            let Ok(table) = written.table(knowledge) else { continue };
            let mut id = RuleId::derive(["model", &table.name]);
            while let Some(namesake) = knowledge.rule(&id) {
                if self.is_home_of(namesake)
                    && (namesake.review.is_curated() || namesake.text == table.to_string().trim())
                {
                    break;
                }
                id = RuleId::derive([id.as_str()]);
            }
            let (text, action, section) =
                (table.to_string().trim().into(), written.action.trim().into(), self.section.id.clone());
            let mut rule = Rule { id, text, action, section, is_claim: false, review: Review::by_model() };
            rule.review.basis = rule_basis_in(knowledge, &rule);
            ids.push(rule.id.clone());
            if knowledge.rule(&rule.id).is_none() {
                knowledge.rules.push(rule);
            }
        }
        ids
    }
}

impl Task for Commission<'_> {
    fn key(&self) -> &str {
        &self.key
    }

    fn label(&self) -> String {
        self.section.label()
    }

    fn pieces(&self) -> Vec<(&str, u64)> {
        vec![(&self.section.id, self.tokens), (&self.key, tokens_in(&self.text))]
    }
}
