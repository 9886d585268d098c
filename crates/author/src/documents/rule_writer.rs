//! One call for rules, and the calls that send those with mistakes back.

use itertools::Itertools;
use proviso_domain::Knowledge;
use proviso_llm::{ModelError, Request};
use proviso_review::checked_rule;
use proviso_rules::Table;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::ModelAuthor;
use crate::prompt::{instructions, tagged};
use crate::tasks::by_number;

pub const LANGUAGE: &str = include_str!("../../prompts/rule-language.md");
const MAX_MENDINGS: usize = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct Written {
    #[serde(default)]
    pub action: String,
    pub text: String,
}

#[derive(Deserialize)]
struct Reply {
    rules: Vec<Numbered>,
}

#[derive(Deserialize)]
struct Numbered {
    #[serde(alias = "section")]
    number: usize,
    #[serde(flatten)]
    rule: Written,
}

impl ModelAuthor {
    /// The sound rules for each of the request's tasks. If it `expects_some`, a reply with none is no answer.
    pub(super) fn ask_for_rules(
        &self,
        request: Request,
        tasks: usize,
        expects_some: bool,
        knowledge: &Knowledge,
    ) -> Result<Vec<Vec<Written>>, ModelError> {
        let request = Request { answer: json!({"rules": [{"section": 1, "action": "", "text": ""}]}), ..request };
        let reply = self.model.ask_for(&request, &|reply: &Reply| {
            let is_rule =
                |it: &Numbered| (1..=tasks).contains(&it.number) && it.rule.text.trim_start().starts_with("rule ");
            (expects_some && !reply.rules.iter().any(is_rule)).then(|| "it holds no rule for any task".into())
        })?;
        let mut rules = reply.rules;
        for attempt in 0..=MAX_MENDINGS {
            let faulty = rules
                .iter()
                .enumerate()
                .filter_map(|(at, it)| Some((at, it.rule.table(knowledge).err()?)))
                .collect_vec();
            if faulty.is_empty() {
                break;
            } else if attempt == MAX_MENDINGS {
                for (at, mistake) in faulty.iter().rev() {
                    let name = rules.remove(*at).rule.text.lines().next().unwrap_or_default().to_owned();
                    self.warn(format!(
                        "The model's “{name}” was left out, because of a mistake that it did not mend: {mistake}"
                    ));
                }
                break;
            }
            let listed = faulty.iter().zip(1..).map(|((at, mistake), number)| {
                let Written { action, text } = &rules[*at].rule;
                format!("{number}. action: {action}\n{text}\nMistake: {mistake}")
            });
            let mending = Request {
                purpose: "mending rules",
                subject: format!("{} of {} rules", faulty.len(), rules.len()),
                instructions: instructions(&[include_str!("../../prompts/mend-rules.md"), LANGUAGE]),
                text: tagged("rules", &{ listed }.join("\n\n")),
                answer: json!({"rules": [{"number": 1, "action": "", "text": ""}]}),
                ..Request::default()
            };
            for mended in self.model.ask::<Reply>(&mending)?.rules {
                if let Some((at, _)) = mended.number.checked_sub(1).and_then(|at| faulty.get(at)) {
                    rules[*at].rule = mended.rule;
                }
            }
        }
        Ok(by_number(tasks, rules.into_iter().map(|it| (it.number, it.rule))))
    }
}

impl Written {
    /// The checks of a person's rule, and one more: whoever writes the driver reads the action.
    pub fn table(&self, knowledge: &Knowledge) -> Result<Table, String> {
        let table = checked_rule(knowledge, &self.text).map_err(|mistake| mistake.to_string())?;
        let outcomes = table.rows.iter().filter_map(|row| row.clause.then.expression()).flat_map(|it| it.parts());
        let expected = outcomes.filter_map(|part| part.literal()).collect_vec();
        let has_digits = self.action.contains(|c: char| c.is_ascii_digit());
        match proviso_extract::figures_in(&self.action).iter().find(|figure| has_digits && expected.contains(figure)) {
            Some(figure) => Err(format!("its action gives away the figure {figure}")),
            None => Ok(table),
        }
    }
}
