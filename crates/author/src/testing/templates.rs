//! Has the model write a template. It gives structured settings, and the steps stay the initial test's.

use itertools::Itertools;
use proviso_domain::ExamResult;
use proviso_llm::{ModelError, Request};
use proviso_plans::expectation::Expectation;
use proviso_plans::script::words_of;
use proviso_plans::template::{Exam, Instance, Point, Role, Settings, Template, marker};
use serde::Deserialize;
use serde_json::json;

use super::Initial;
use crate::ModelAuthor;
use crate::prompt::{instructions, tagged};

const TEMPLATE: &str = include_str!("../../prompts/template.md");
const MAX_QUERIES: usize = 2;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    definitions: Vec<String>,
    actions: Vec<String>,
    points: Vec<PointAnswer>,
    instances: Vec<InstanceAnswer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PointAnswer {
    name: String,
    step: usize,
    text: String,
    settings: Vec<String>,
    needs_point: String,
    needs_setting: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct InstanceAnswer {
    name: String,
    settings: Vec<Setting>,
    alternatives: Vec<String>,
}

#[derive(Deserialize)]
struct Setting {
    point: String,
    setting: String,
}

impl ModelAuthor {
    /// For each test its exam's result, and its template unless the model failed.
    pub fn write_templates(
        &self,
        tests: &mut [Initial<'_>],
        exams: &[Exam],
        rules: &[String],
    ) -> Vec<(Option<ExamResult>, Option<Template>)> {
        let work = tests.iter_mut().map(std::sync::Mutex::new).zip(exams).collect_vec();
        self.model.each(&work, |(initial, exam)| {
            let initial = &mut **initial.lock().expect("only this thread has it");
            let written =
                self.examine(initial, exam).and_then(|result| Ok((result, Some(self.template(initial, rules, None)?))));
            written.unwrap_or_else(|cause| {
                self.warn(format!(
                    "The model wrote no template for “{}”, so the engine's is used: {cause}.",
                    initial.name
                ));
                (None, None)
            })
        })
    }

    /// Only settings can change here. What an instance expects is observed afterwards, or chosen by a person.
    pub fn mend_templates(
        &self,
        tests: Vec<(&mut Initial<'_>, &Template, &[String])>,
        rules: &[String],
    ) -> Vec<Option<Template>> {
        let work =
            tests.into_iter().map(|(initial, template, problems)| (std::sync::Mutex::new(initial), template, problems));
        self.model.each(&work.collect_vec(), |(initial, template, problems)| {
            let initial = &mut **initial.lock().expect("only this thread has it");
            initial.fetch(
                problems
                    .iter()
                    .flat_map(|it| words_of(it))
                    .filter(|it| it.starts_with(char::is_uppercase))
                    .map(String::from),
            );
            let earlier = tagged("earlier_answer", &template.to_string()) + &tagged("problems", &problems.join("\n"));
            self.template(initial, rules, Some(&earlier)).ok()
        })
    }

    pub(super) fn template(
        &self,
        initial: &mut Initial<'_>,
        rules: &[String],
        to_mend: Option<&str>,
    ) -> Result<Template, ModelError> {
        let step = |(number, step): (usize, &proviso_plans::template::Step)| {
            format!("{number}. {}{}", step.source, if step.role == Role::Call { "   <- the focal call" } else { "" })
        };
        let steps = format!(
            "{}\nwatched: {}",
            (1..).zip(&initial.plain.steps).map(step).join("\n"),
            initial.plain.watched.join(", ")
        );
        for queries in 0.. {
            let may_ask = queries < MAX_QUERIES;
            let parts = [
                ("rules_for_variation_points", rules.join("\n")),
                ("test", initial.source.clone()),
                ("steps", steps.clone()),
            ];
            let request = Request {
                purpose: if to_mend.is_some() { "mend template" } else { "template" },
                subject: initial.name.clone(),
                instructions: instructions(&[
                    TEMPLATE,
                    if to_mend.is_some() { include_str!("../../prompts/mend-template.md") } else { "" },
                ]),
                text: initial.code()
                    + &parts.iter().map(|(tag, text)| tagged(tag, text)).join("")
                    + to_mend.unwrap_or_default()
                    + if may_ask { "" } else { "No more definitions can be fetched." },
                answer: json!({
                    "definitions": [""],
                    "actions": [""],
                    "points": [{"name": "", "step": 1, "text": "", "settings": [""], "needs_point": "", "needs_setting": ""}],
                    "instances": [{"name": "", "settings": [{"point": "", "setting": ""}], "alternatives": [""]}],
                }),
                ..Request::default()
            };
            let is_query = |answer: &Answer| may_ask && answer.points.is_empty() && !answer.definitions.is_empty();
            let fault = |answer: &Answer| answer.on(&initial.plain).err().filter(|_| !is_query(answer));
            let answer = self.model.ask_for(&request, &fault)?;
            if !is_query(&answer) {
                return answer.on(&initial.plain).map_err(ModelError::Nonsense);
            }
            initial.fetch(answer.definitions);
        }
        unreachable!("the last round takes no query")
    }
}

impl Answer {
    /// Puts a marker for each point into the steps, and checks that every instance can be filled in.
    fn on(&self, plain: &Template) -> Result<Template, String> {
        let (mut template, one_line) = (plain.clone(), |text: &str| text.split_whitespace().join(" "));
        let name_of = |name: &str| one_line(&name.replace([':', '«', '»'], " "));
        template.steps.iter_mut().zip(&self.actions).for_each(|(step, action)| step.action = one_line(action));
        for PointAnswer { name, step, text, settings, needs_point, needs_setting } in &self.points {
            let (name, own) = (name_of(name), text.trim().to_owned());
            let step = template.steps.get_mut(step.wrapping_sub(1)).ok_or(format!("`{name}` is in no step"))?;
            let at = whole_place(&step.source, &own)
                .ok_or(format!("the text of `{name}` is not in its step, or overlaps another point's"))?;
            step.source.replace_range(at..at + own.len(), &marker(&name));
            let needs =
                Some((name_of(needs_point), needs_setting.trim().to_owned())).filter(|(point, _)| !point.is_empty());
            let settings = settings.iter().map(|it| it.trim().to_owned()).filter(|it| *it != own).collect();
            template.points.push(Point { name, own, opens: None, settings, needs });
        }
        for InstanceAnswer { name, settings: given, alternatives } in &self.instances {
            let mut settings = Settings::new();
            for (name, setting) in given.iter().map(|it| (name_of(&it.point), it.setting.trim().to_owned())) {
                let point = template
                    .points
                    .iter_mut()
                    .find(|it| it.name == name)
                    .ok_or(format!("there is no point `{name}`"))?;
                if setting != point.own {
                    point.settings.extend(Some(setting.clone()).filter(|it| !point.settings.contains(it)));
                    settings.insert(name, setting);
                }
            }
            let alternatives =
                alternatives.iter().filter_map(|it| Some(it.parse::<Expectation>().ok()?.to_string())).collect();
            template.instances.extend((!settings.is_empty()).then(|| Instance {
                name: one_line(name),
                settings,
                alternatives,
            }));
        }
        // It is stored as text, so it must come back from that.
        template.to_string().parse()
    }
}

/// The first place at which the text stands, other than inside a word or a marker.
fn whole_place(source: &str, text: &str) -> Option<usize> {
    let joins = |a: Option<char>, b: Option<char>| {
        [a, b].iter().all(|it| it.is_some_and(|it| it.is_alphanumeric() || it == '_'))
    };
    source.match_indices(text).map(|(at, _)| at).filter(|_| !text.is_empty()).find(|at| {
        let (before, after) = (&source[..*at], &source[at + text.len()..]);
        before.rfind('«') <= before.rfind('»')
            && !joins(before.chars().last(), text.chars().next())
            && !joins(text.chars().last(), after.chars().next())
    })
}
