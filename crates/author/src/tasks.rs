//! Asks about many things in few calls, and remembers each answer by itself, so that a change costs only what it touches.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{Knowledge, digest};
use proviso_llm::ModelError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ModelAuthor;

/// One kind of question.
pub struct Step {
    /// What the transcript calls it.
    pub purpose: &'static str,
    pub prompts: &'static [&'static str],
    /// The most tokens of material in one call.
    pub room: u64,
    /// For a warning: what was not done, and what happens instead.
    pub failed_to: &'static str,
    pub instead: &'static str,
}

pub trait Task: Sync {
    /// A digest of everything that the answer rests on.
    fn key(&self) -> &str;

    fn label(&self) -> String;

    /// What it adds to a call, each with its tokens. A piece that several tasks share is sent once.
    fn pieces(&self) -> Vec<(&str, u64)>;
}

impl Step {
    pub fn instructions(&self) -> String {
        crate::prompt::instructions(self.prompts)
    }

    /// A better prompt misses the cache, but does not rewrite knowledge that a team has kept.
    pub fn cache_key(&self, task: &impl Task) -> String {
        self.cache_key_of(task.key())
    }

    pub fn cache_key_of(&self, key: &str) -> String {
        digest(self.prompts.iter().copied().chain([key]))
    }

    pub fn is_done(&self, knowledge: &Knowledge, key: &str) -> bool {
        knowledge.consulted.contains(&self.mark(key))
    }

    pub fn note_done(&self, knowledge: &mut Knowledge, key: &str) {
        knowledge.consulted.insert(self.mark(key));
    }

    /// The tasks that the knowledge has no answer to. It forgets those that are no longer asked.
    pub fn open<T: Task>(&self, knowledge: &mut Knowledge, mut tasks: Vec<T>) -> Vec<T> {
        let (marks, prefix): (HashSet<_>, _) =
            (tasks.iter().map(|task| self.mark(task.key())).collect(), self.mark(""));
        knowledge.consulted.retain(|mark| !mark.starts_with(&prefix) || marks.contains(mark));
        tasks.retain(|task| !self.is_done(knowledge, task.key()));
        tasks
    }

    fn mark(&self, key: &str) -> String {
        Knowledge::mark(self.purpose, key)
    }

    /// In their order, as many to a call as there is room for.
    pub fn batches<'t, T: Task>(&self, tasks: impl IntoIterator<Item = &'t T>) -> Vec<Vec<&'t T>> {
        let (mut batches, mut held, mut used) = (Vec::<Vec<_>>::new(), HashSet::new(), 0);
        for task in tasks {
            let pieces = task.pieces();
            let more: u64 = pieces.iter().filter(|(name, _)| !held.contains(name)).map(|(_, tokens)| tokens).sum();
            match batches.last_mut().filter(|_| used + more <= self.room) {
                Some(batch) => batch.push(task),
                None => {
                    batches.push(vec![task]);
                    (held, used) = (HashSet::new(), 0);
                }
            }
            used += pieces.into_iter().filter(|(name, _)| held.insert(*name)).map(|(_, tokens)| tokens).sum::<u64>();
        }
        batches
    }
}

impl ModelAuthor {
    /// Each task that was answered, now or before, with its answer. `ask` gives one for each task of a batch.
    pub(crate) fn answer<'t, T: Task, A: Serialize + DeserializeOwned + Send>(
        &self,
        step: &Step,
        tasks: &'t [T],
        ask: impl Fn(&[&T]) -> Result<Vec<A>, ModelError> + Sync,
    ) -> Vec<(&'t T, A)> {
        let known = tasks.iter().map(|task| self.model.recall(&step.cache_key(task))).collect_vec();
        let missing = tasks.iter().zip(&known).filter(|(_, answer)| answer.is_none()).map(|(task, _)| task);
        let fresh = self.in_batches(step, missing, |batch| {
            let answers = ask(batch)?;
            batch.iter().zip(&answers).for_each(|(task, answer)| self.model.remember(&step.cache_key(*task), answer));
            Ok(answers)
        });
        let mut fresh = fresh.into_iter().flat_map(|(batch, answers)| batch.into_iter().zip(answers)).peekable();
        let answered = tasks.iter().zip(known).filter_map(|(task, known)| {
            Some((task, known.or_else(|| Some(fresh.next_if(|(own, _)| std::ptr::eq(*own, task))?.1))?))
        });
        answered.collect()
    }

    /// The batches that went through. One that is too much for the model is halved, and any other failure is a warning.
    pub(crate) fn in_batches<'t, T: Task, A: Send>(
        &self,
        step: &Step,
        tasks: impl IntoIterator<Item = &'t T>,
        ask: impl Fn(&[&T]) -> Result<A, ModelError> + Sync,
    ) -> Vec<(Vec<&'t T>, A)> {
        let outcomes = self.model.each(&step.batches(tasks), |batch| {
            let (mut pending, mut outcomes) = (vec![&batch[..]], Vec::new());
            while let Some(part) = pending.pop() {
                match ask(part) {
                    Err(error) if error.is_about_size() && part.len() > 1 => {
                        let (first, second) = part.split_at(part.len() / 2);
                        pending.extend([second, first]);
                    }
                    outcome => outcomes.push((part.to_vec(), outcome)),
                }
            }
            outcomes
        });
        let (mut done, mut failed) = (Vec::new(), Vec::new());
        for (batch, outcome) in outcomes.into_iter().flatten() {
            match outcome {
                Ok(answer) => done.push((batch, answer)),
                Err(error) => failed.extend(batch.into_iter().map(|task| (task, error.clone()))),
            }
        }
        if let Some((_, error)) = failed.first().filter(|(_, error)| *error != ModelError::Cancelled) {
            let subject = subject(&failed.iter().map(|(task, _)| *task).collect_vec());
            let cause = error.to_string();
            self.warn(format!(
                "The model did not {} {subject}, so {}: {}.",
                step.failed_to,
                step.instead,
                cause.trim_end_matches('.')
            ));
        }
        done
    }
}

/// `“Fines”, “Stays” and 4 more`.
pub fn subject<T: Task>(tasks: &[&T]) -> String {
    const NAMED: usize = 2;
    let named = tasks.iter().take(NAMED).map(|task| format!("“{}”", task.label())).join(", ");
    if tasks.len() > NAMED { format!("{named} and {} more", tasks.len() - NAMED) } else { named }
}

/// Sorts what a reply numbers from 1 into a list for each task. Other numbers are dropped.
pub fn by_number<A>(count: usize, numbered: impl IntoIterator<Item = (usize, A)>) -> Vec<Vec<A>> {
    let mut groups = numbered.into_iter().into_group_map();
    (1..=count).map(|number| groups.remove(&number).unwrap_or_default()).collect()
}
