//! The suspicion pass: the model reads each function beside its requirements, and names situations worth trying.

use itertools::Itertools;
use proviso_domain::{Decision, Function, Knowledge, Rule, Suspicion, digest};
use proviso_llm::{ModelError, Request, tokens_in};
use proviso_review::Rulebook;
use proviso_rules::{Grains, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::intents::Relevance;
use super::source::{Piece, Source, Sources, show, weighed};
use crate::ModelAuthor;
use crate::documents::{Library, Selection, Situation};
use crate::prompt::{conventions, head, tagged};
use crate::tasks::{Step, Task, subject};

const SUSPICIONS: Step = Step {
    purpose: "suspicions",
    prompts: &[include_str!("../../prompts/suspicions.md")],
    room: 12_000,
    failed_to: "review",
    instead: "only the rules' own cases are tried",
};
/// Of one function in one review.
const MAX_SUSPICIONS: usize = 8;

struct Review<'a> {
    function: &'a Function,
    code: Vec<Piece>,
    requirements: Selection,
    /// Each requirement's id, with its tokens and those of its rules.
    sizes: Vec<(String, u64)>,
    key: String,
}

#[derive(Deserialize)]
struct Reply {
    suspicions: Vec<Suspected>,
}

/// It has no field for a result.
#[derive(Serialize, Deserialize)]
struct Suspected {
    function: String,
    #[serde(default)]
    reason: String,
    situation: String,
    #[serde(default)]
    rule: String,
    #[serde(default)]
    inputs: String,
}

impl ModelAuthor {
    pub(super) fn suspect(
        &self,
        sources: &Sources<'_>,
        library: &Library,
        relevance: &Relevance,
        knowledge: &mut Knowledge,
    ) {
        let reviews = relevance.pairs().map(|(function, served)| {
            let ids = served.iter().filter_map(|id| knowledge.functionality(id)).flat_map(|it| &it.requirements);
            let source = sources.of(function);
            Review::new(source, library, knowledge, &source.index.functions[function], library.select(ids))
        });
        let reviews = reviews.collect_vec();
        let reviews = SUSPICIONS.open(knowledge, reviews);
        let book = Rulebook::new(knowledge);
        let answers = self.answer(&SUSPICIONS, &reviews, |batch| self.review(batch, library, knowledge, &book));

        let (mut suspicions, mut situations, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        for (review, suspected) in answers.iter().flat_map(|(review, all)| all.iter().map(move |own| (*review, own))) {
            let rule = book.rules.iter().find(|(_, table)| table.name.eq_ignore_ascii_case(suspected.rule.trim()));
            match rule.and_then(|(rule, table)| Some((rule, decided_case(table, &suspected.inputs)?))) {
                Some((rule, case)) => suspicions.push(review.suspicion(rule, case, suspected)),
                None => {
                    situations.push(Situation {
                        text: suspected.situation.clone(),
                        requirements: review.requirements.clone(),
                    });
                    waiting.push((review, suspected));
                }
            }
        }
        let written = self.write_situations(library, knowledge, situations);
        let mut unanswered = Vec::new();
        for ((review, suspected), rules) in waiting.into_iter().zip(written) {
            unanswered.extend(rules.is_none().then_some(&review.key));
            let rules = rules.iter().flatten().filter_map(|id| knowledge.rule(id));
            suspicions.extend(rules.map(|rule| review.suspicion(rule, String::new(), suspected)));
        }
        // An earlier suspicion stays when its function changes: it is the regression test of the fix.
        let all = knowledge.suspicions.drain(..).chain(suspicions);
        knowledge.suspicions = all.unique_by(|it| (it.rule.clone(), it.case.clone())).collect();
        for (review, _) in answers.iter().filter(|(review, _)| !unanswered.contains(&&review.key)) {
            SUSPICIONS.note_done(knowledge, &review.key);
        }
    }

    fn review(
        &self,
        batch: &[&Review<'_>],
        library: &Library,
        knowledge: &Knowledge,
        book: &Rulebook<'_>,
    ) -> Result<Vec<Vec<Suspected>>, ModelError> {
        let requirements: Selection = batch.iter().flat_map(|review| &review.requirements).copied().collect();
        let is_about = |(rule, table): &&(&Rule, Table)| {
            !rule.review.is_by_engine() && !library.select(&table.cites()).is_disjoint(&requirements)
        };
        let rules = book.rules.iter().filter(is_about).map(|(rule, table)| head(table, &rule.action)).join("\n\n");
        let text = [
            library.show(&library.with_related(&requirements)),
            conventions(knowledge),
            tagged(
                "accepted_as_intended",
                &batch.iter().flat_map(|review| intended(knowledge, review.function)).join("\n"),
            ),
            tagged("rules", &rules),
            tagged("code", &show(batch.iter().flat_map(|review| &review.code))),
            tagged("under_review", &batch.iter().map(|review| &review.function.id).join(" ")),
        ];
        let request = Request {
            purpose: SUSPICIONS.purpose,
            subject: subject(batch),
            instructions: SUSPICIONS.instructions(),
            text: text.concat(),
            answer: json!({"suspicions": [{"function": "", "reason": "", "situation": "", "rule": "", "inputs": ""}]}),
            ..Request::default()
        };
        let mut found = batch.iter().map(|_| Vec::new()).collect_vec();
        for suspected in self.model.ask::<Reply>(&request)?.suspicions {
            let name = suspected.function.trim();
            let is_named = |review: &&Review<'_>| format!(".{}", review.function.id).ends_with(&format!(".{name}"));
            // A fault in a helper counts for the first function that calls it.
            let calls = |review: &&Review<'_>| {
                review.code.iter().any(|piece| piece.text.lines().next().is_some_and(|it| it.contains(name)))
            };
            let owner = batch.iter().position(is_named).or_else(|| batch.iter().position(calls));
            if let Some(own) = owner.map(|at| &mut found[at]).filter(|own| own.len() < MAX_SUSPICIONS) {
                own.push(suspected);
            }
        }
        Ok(found)
    }
}

/// The inputs in their plain form, if some row of the rule says what to expect of them.
fn decided_case(table: &Table, inputs: &str) -> Option<String> {
    let (inputs, space) = (table.parse_inputs(inputs).ok()?, table.space(&Grains::new()));
    table.rows.iter().any(|row| space.case(row, &inputs).is_some()).then(|| table.show_inputs(&inputs))
}

fn intended(knowledge: &Knowledge, function: &Function) -> Vec<String> {
    let reasons = knowledge.triage.iter().filter_map(|triage| match (&triage.decision, &triage.subject) {
        (Decision::Intended { reason }, Some(subject)) if subject.function == function.id => {
            Some(format!("{} departs from [{}]: {reason}", function.id, subject.requirement))
        }
        _ => None,
    });
    reasons.collect()
}

impl<'a> Review<'a> {
    fn new(
        source: &Source<'a>,
        library: &Library,
        knowledge: &Knowledge,
        function: &'a Function,
        requirements: Selection,
    ) -> Self {
        let constants = function.uses.constants.iter().filter_map(|symbol| source.constant(symbol));
        let callees = source.call_chain(function, 1).into_iter().filter(|(it, _)| !super::is_worth_reading(it));
        // A callee that is worth reading has a review of its own.
        let own =
            [source.function(function)].into_iter().chain(constants).chain(callees.map(|(it, _)| source.function(it)));
        let text = [library.show(&library.with_bearing(&requirements)), conventions(knowledge)];
        let key = digest(own.map(|piece| piece.text).chain(text));
        let sizes = library
            .requirements(&requirements)
            .iter()
            .map(|it| (it.id.to_string(), 2 * tokens_in(&it.quote)))
            .collect();
        Self { function, code: source.around(function), requirements, sizes, key }
    }

    fn suspicion(&self, rule: &Rule, case: String, suspected: &Suspected) -> Suspicion {
        Suspicion {
            rule: rule.id.clone(),
            function: self.function.id.clone(),
            case,
            reason: suspected.reason.trim().into(),
        }
    }
}

impl Task for Review<'_> {
    fn key(&self) -> &str {
        &self.key
    }

    fn label(&self) -> String {
        self.function.id.to_string()
    }

    fn pieces(&self) -> Vec<(&str, u64)> {
        weighed(&self.code).chain(self.sizes.iter().map(|(id, tokens)| (id.as_str(), *tokens))).collect()
    }
}
