//! Builds the agent's drafts, and has those that fail repaired in calls of their own.
//!
//! A repair is told of build errors and of set-up that fails. It is never told whether a test would pass.

use itertools::Itertools;
use proviso_bind::Translator;
use proviso_domain::{Binding, Observation};
use proviso_languages::{Bench, LanguageError, Probe};
use proviso_llm::{ModelError, Request};
use proviso_rules::Grains;

use super::bindings::{Attempt, LANGUAGE, Wanted};
use super::drafts::Drafts;
use super::source::{Source, show};
use crate::ModelAuthor;
use crate::prompt::{instructions, tagged};

const MAX_REPAIRS: usize = 3;
/// Of each row, the cases that a driver is tried on.
const TRIAL_CASES: usize = 4;

struct Batch<'w, 'a> {
    wanted: Vec<&'w Wanted<'a>>,
    drafts: Drafts,
    /// For each rule, its binding once that is settled, or its latest error.
    states: Vec<Result<Binding, String>>,
    /// The model could not be asked, so what failed may yet be mended in a later run.
    is_interrupted: bool,
}

impl ModelAuthor {
    /// Each rule's attempt, and whether that is the model's last word.
    pub(super) fn build_and_repair<'w, 'a>(
        &self,
        drafted: Vec<(Vec<&'w Wanted<'a>>, Drafts)>,
        source: &Source<'_>,
        bench: &mut dyn Bench,
    ) -> Result<Vec<(&'w Wanted<'a>, Attempt, bool)>, LanguageError> {
        let batch = |(wanted, drafts): (Vec<_>, _)| Batch {
            states: vec![Err(String::new()); wanted.len()],
            wanted,
            drafts,
            is_interrupted: false,
        };
        let mut batches = drafted.into_iter().map(batch).collect_vec();
        for attempt in 0..=MAX_REPAIRS {
            build(&mut batches, source, bench, attempt == 0)?;
            if attempt == MAX_REPAIRS {
                break;
            }
            let repairs = self.model.each(&batches, |batch| {
                (!batch.is_interrupted && !batch.failing().is_empty()).then(|| self.repair(batch, source, attempt))
            });
            for (batch, repair) in batches.iter_mut().zip(repairs) {
                match repair {
                    Some(Ok(repair)) => batch.drafts.amend(repair, &batch.failing()),
                    Some(Err(error)) => {
                        batch.is_interrupted = true;
                        let failing = batch.failing().into_iter().map(|number| {
                            format!("“{}”: {}", batch.wanted[number - 1].table.name, batch.error(number))
                        });
                        self.warn(format!(
                            "The model did not repair these drivers, so the built-in engine tried: {error}.\n{}",
                            { failing }.join("\n")
                        ));
                    }
                    None => {}
                }
            }
        }
        Ok(batches.into_iter().flat_map(Batch::attempts).collect())
    }

    fn repair(&self, batch: &Batch<'_, '_>, source: &Source<'_>, attempt: usize) -> Result<Drafts, ModelError> {
        let failing = batch.failing().into_iter().filter_map(|number| batch.drafts.draft(number)).collect_vec();
        let functions = failing.iter().filter_map(|draft| source.index.find_function(&draft.function));
        let code = functions.flat_map(|function| source.to_call(function, 1)).collect_vec();
        let used =
            batch.drafts.setups.iter().filter(|setup| failing.iter().any(|draft| draft.driver.contains(&setup.name)));
        let drivers = failing.iter().map(|draft| {
            let (head, error) = (&batch.wanted[draft.rule - 1].head, batch.error(draft.rule));
            format!(
                "{}. {head}\nfunction: {}\nlines: {}\n{}\nError: {error}",
                draft.rule, draft.function, draft.lines, draft.driver
            )
        });
        let text = [
            tagged("code", &show(&code)),
            tagged("setups", &used.map(|setup| format!("{}:\n{}", setup.name, setup.steps)).join("\n\n")),
            tagged("drivers", &{ drivers }.join("\n\n")),
            source.index.guide.into(),
            format!("money_scale is {}. This is attempt {} of {MAX_REPAIRS}.", batch.drafts.money_scale, attempt + 1),
        ];
        self.model.ask(&Request {
            purpose: "repair",
            subject: format!("{} of {} drivers", failing.len(), batch.wanted.len()),
            instructions: instructions(&[include_str!("../../prompts/repair.md"), LANGUAGE]),
            text: text.concat(),
            answer: Drafts::example(),
            ..Request::default()
        })
    }
}

/// Checks, builds and tries every draft that is not settled, all in one build.
fn build(
    batches: &mut [Batch<'_, '_>],
    source: &Source<'_>,
    bench: &mut dyn Bench,
    is_first: bool,
) -> Result<(), LanguageError> {
    let mut checked = Vec::new();
    for (at, batch) in batches.iter_mut().enumerate() {
        for number in batch.failing() {
            let (own, Some(draft)) = (batch.wanted[number - 1], batch.drafts.draft(number)) else { continue };
            match batch.drafts.binding(draft, own.rule, own.table, source.index) {
                Ok(binding) => checked.push((at, number - 1, binding)),
                Err(mistake) => batch.states[number - 1] = Err(mistake),
            }
        }
    }
    let probes = bench.build_probes(&checked.iter().map(|(.., binding)| binding.driver.clone()).collect_vec())?;
    for ((batch, at, binding), probe) in checked.into_iter().zip(probes) {
        let translator = Translator { index: source.index, table: batches[batch].wanted[at].table, binding: &binding };
        let problem = match probe {
            Ok(probe) => trial(&translator, bench, probe, is_first)?,
            Err(errors) => Some(with_lines(&errors, &bench.driver_source(&binding.driver).unwrap_or_default())),
        };
        batches[batch].states[at] = problem.map_or(Ok(binding), Err);
    }
    Ok(())
}

/// What shows that a driver does not reach its function. Refusing everything may also be the code's own fault, so it
/// is queried once and then let be.
fn trial(
    translator: &Translator<'_>,
    bench: &dyn Bench,
    probe: Probe,
    is_first: bool,
) -> Result<Option<String>, LanguageError> {
    let (table, grains): (_, Grains) = (translator.table, translator.grains());
    let space = table.space(&grains);
    let cases = table.rows.iter().flat_map(|row| space.cases(row).into_iter().take(TRIAL_CASES));
    let calls = cases.filter_map(|case| translator.arguments(&case.inputs).ok()).unique().collect_vec();
    let observed = bench.observe(probe, &calls)?;
    let broken = observed.iter().filter_map(|seen| match seen {
        Observation::Crashed { message, in_focal: false } => Some(message),
        _ => None,
    });
    let broken = broken.collect_vec();
    Ok(match observed.iter().all_equal_value() {
        _ if calls.is_empty() => {
            Some("its parameters can hold none of the rule's cases; check their types and scales".into())
        }
        _ if broken.len() * 2 > calls.len() => Some(format!("its set-up fails: {}", broken[0])),
        Ok(Observation::Refused(message)) if is_first && calls.len() > 1 => {
            Some(format!("every call is refused with {message:?}. If the set-up is not at fault, leave it as it is"))
        }
        _ => None,
    })
}

/// The compiler counts the lines of the rendered source, which the model has not seen.
fn with_lines(errors: &str, source: &str) -> String {
    let quoted = errors.lines().map(|error| {
        let number = error.strip_prefix("line ").and_then(|rest| rest.split(':').next()?.parse::<usize>().ok());
        let line = number.and_then(|number| source.lines().nth(number.checked_sub(1)?));
        line.map_or(error.into(), |line| format!("{error}, in `{}`", line.trim()))
    });
    { quoted }.join("\n")
}

impl<'w, 'a> Batch<'w, 'a> {
    /// The numbers of the rules whose drafts are neither settled nor given up.
    fn failing(&self) -> Vec<usize> {
        let is_open = |number: &usize| {
            self.drafts.draft(*number).is_some() && self.drafts.skipped.iter().all(|it| it.rule != *number)
        };
        self.states.iter().positions(Result::is_err).map(|at| at + 1).filter(is_open).collect()
    }

    fn error(&self, number: usize) -> &str {
        self.states[number - 1].as_ref().err().map_or("", String::as_str)
    }

    fn attempts(self) -> impl Iterator<Item = (&'w Wanted<'a>, Attempt, bool)> {
        let Self { wanted, drafts, states, is_interrupted } = self;
        wanted.into_iter().zip(states).zip(1..).map(move |((own, state), number)| {
            let skipped = drafts.skipped.iter().find(|it| it.rule == number).map(|it| it.why.clone());
            match (state, drafts.draft(number)) {
                (Ok(binding), _) => (own, Attempt::Bound(Box::new(binding)), true),
                (Err(errors), Some(draft)) if !errors.is_empty() => {
                    (own, Attempt::Broken(draft.function.as_str().into(), errors), !is_interrupted)
                }
                _ => (own, Attempt::Skipped(skipped.unwrap_or("the model passed over it".into())), true),
            }
        })
    }
}
