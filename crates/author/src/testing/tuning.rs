//! Learns rules for variation points from templates that reviewers corrected: Algorithm 1 of TestGeneralizer.

use std::sync::Mutex;

use itertools::Itertools;
use proviso_llm::{ModelError, Request};
use proviso_plans::template::Template;
use serde::Deserialize;
use serde_json::json;

use super::Initial;
use crate::ModelAuthor;
use crate::prompt::{instructions, tagged};

const BATCH: usize = 4;
const MAX_RULES: usize = 12;

pub struct Tuning {
    /// The first is the rules that the project had.
    pub epochs: Vec<Epoch>,
    /// The place of the one with the best F1. Of equals, the earliest.
    pub best: usize,
    pub learnt_from: usize,
    pub kept_apart: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Epoch {
    pub rules: Vec<String>,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

type Example<'e, 'a> = (Mutex<&'e mut Initial<'a>>, &'e Template);

impl ModelAuthor {
    /// A third of the examples, drawn by the seed, are kept apart to choose the epoch.
    pub fn tune(
        &self,
        examples: &mut [(Initial<'_>, Template)],
        rules: &[String],
        epochs: usize,
        seed: u64,
    ) -> Result<Tuning, ModelError> {
        fastrand::Rng::with_seed(seed).shuffle(examples);
        let examples = examples.iter_mut().map(|(initial, truth)| (Mutex::new(initial), &*truth)).collect_vec();
        let (apart, training) = examples.split_at(examples.len().div_ceil(3));
        let mut scored = vec![self.score(apart, rules.to_vec())?];
        let mut rules = rules.to_vec();
        for _ in 0..epochs {
            for batch in training.chunks(BATCH) {
                let advice: Vec<_> =
                    self.model.each(batch, |example| self.advice(example, &rules)).into_iter().try_collect()?;
                rules = self.revised(rules, &advice.concat())?;
            }
            scored.push(self.score(apart, rules.clone())?);
        }
        let best =
            scored.iter().enumerate().rev().max_by(|(_, a), (_, b)| a.f1.total_cmp(&b.f1)).map_or(0, |(at, _)| at);
        Ok(Tuning { epochs: scored, best, learnt_from: training.len(), kept_apart: apart.len() })
    }

    fn proposal(&self, (initial, _): &Example, rules: &[String]) -> Result<Template, ModelError> {
        self.template(&mut initial.lock().expect("only this thread has it"), rules, None)
    }

    fn advice(&self, example: &Example, rules: &[String]) -> Result<Vec<String>, ModelError> {
        #[derive(Deserialize)]
        struct Answer {
            advice: Vec<String>,
        }
        let proposed = self.proposal(example, rules)?;
        let (initial, truth) = (example.0.lock().expect("only this thread has it"), example.1);
        if agreement(&proposed, truth).iter().all_equal() {
            return Ok(Vec::new());
        }
        let parts = [("rules", rules.join("\n")), ("proposed", proposed.to_string()), ("corrected", truth.to_string())];
        let answer: Answer = self.model.ask(&Request {
            purpose: "feedback",
            subject: initial.name.clone(),
            instructions: instructions(&[include_str!("../../prompts/tune-feedback.md")]),
            text: tagged("focal_function", &initial.function.listing.source)
                + &parts.iter().map(|(tag, text)| tagged(tag, text)).join(""),
            answer: json!({"advice": [""]}),
            ..Request::default()
        })?;
        Ok(answer.advice)
    }

    fn revised(&self, rules: Vec<String>, advice: &[String]) -> Result<Vec<String>, ModelError> {
        #[derive(Deserialize)]
        struct Answer {
            rules: Vec<String>,
        }
        if advice.is_empty() {
            return Ok(rules);
        }
        let answer: Answer = self.model.ask(&Request {
            purpose: "variation rules",
            subject: proviso_domain::counted(advice.len(), "piece") + " of advice",
            instructions: instructions(&[include_str!("../../prompts/tune-rules.md")]),
            text: tagged("rules", &rules.join("\n")) + &tagged("advice", &advice.join("\n")),
            answer: json!({"rules": [""]}),
            ..Request::default()
        })?;
        Ok(answer
            .rules
            .iter()
            .map(|it| it.split_whitespace().join(" "))
            .filter(|it| !it.is_empty())
            .unique()
            .take(MAX_RULES)
            .collect())
    }

    fn score(&self, examples: &[Example], rules: Vec<String>) -> Result<Epoch, ModelError> {
        let counts = self.model.each(examples, |example| Ok(agreement(&self.proposal(example, &rules)?, example.1)));
        let counts: Vec<_> = counts.into_iter().collect::<Result<_, ModelError>>()?;
        let [both, proposed, wanted] = [0, 1, 2].map(|at| counts.iter().map(|it| it[at]).sum::<usize>() as f64);
        Ok(Epoch {
            rules,
            precision: both / proposed.max(1.0),
            recall: both / wanted.max(1.0),
            f1: 2.0 * both / (proposed + wanted).max(1.0),
        })
    }
}

/// How many points both have, how many were proposed, and how many are wanted. Two are one point if one's text is in the
/// other's, or one adds a field that the other sets.
fn agreement(proposed: &Template, truth: &Template) -> [usize; 3] {
    let points = |template: &Template| {
        let varied = template.points.iter().filter(|it| !it.settings.is_empty());
        varied.map(|it| (template.plain(&it.own), it.settings.clone())).collect_vec()
    };
    let (proposed, mut wanted) = (points(proposed), points(truth));
    let total = wanted.len();
    for (own, settings) in &proposed {
        let same = wanted.iter().position(|(text, _)| text == own);
        let overlapping = || {
            wanted.iter().position(|(text, theirs)| {
                !own.is_empty() && !text.is_empty() && (text.contains(own.as_str()) || own.contains(text.as_str()))
                    || settings
                        .iter()
                        .any(|it| theirs.iter().any(|setting| it.contains(setting.as_str()) && text.is_empty()))
            })
        };
        if let Some(at) = same.or_else(overlapping) {
            wanted.remove(at);
        }
    }
    [total - wanted.len(), proposed.len(), total]
}
