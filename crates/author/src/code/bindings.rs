//! The agent that writes bindings and drivers. It sees the code, and of each rule only its head.

use std::collections::BTreeSet;

use itertools::Itertools;
use proviso_domain::{Author, Binding, Function, FunctionId, Knowledge, Link, Rule, digest};
use proviso_languages::{Bench, LanguageError};
use proviso_llm::{ModelError, Request, tokens_in};
use proviso_review::{Rulebook, binding_basis};
use proviso_rules::{Outcome, Table};
use serde::{Deserialize, Serialize};

use super::Repository;
use super::drafts::Drafts;
use super::intents::Relevance;
use super::source::{Piece, Source, show, weighed};
use super::tools::Tools;
use crate::ModelAuthor;
use crate::prompt::{conventions, head, tagged};
use crate::tasks::{Step, Task, subject};

pub const LANGUAGE: &str = include_str!("../../prompts/plan-language.md");
const BINDINGS: Step = Step {
    purpose: "bindings",
    prompts: &[include_str!("../../prompts/bindings.md"), LANGUAGE],
    room: 20_000,
    failed_to: "write a driver for",
    instead: "the built-in engine tried",
};
/// What a rule's driver takes of a reply, about.
const DRIVER_TOKENS: u64 = 250;
const MAX_FUNCTIONS: usize = 12;
const MAX_CALLERS: usize = 2;

/// A rule that needs a binding.
pub struct Wanted<'a> {
    pub rule: &'a Rule,
    pub table: &'a Table,
    /// All that the model is told of it.
    pub head: String,
    functions: Vec<&'a Function>,
    code: Vec<Piece>,
    key: String,
}

/// A binding, or the function that was tried and why there is none.
#[derive(Serialize, Deserialize)]
pub enum Attempt {
    Bound(Box<Binding>),
    Skipped(String),
    Broken(FunctionId, String),
}

impl ModelAuthor {
    pub(super) fn bind(
        &self,
        source: &Source<'_>,
        relevance: &Relevance,
        knowledge: &mut Knowledge,
        repository: Repository<'_>,
    ) -> Result<(), LanguageError> {
        let Repository { index, bench, isolation, .. } = repository;
        let before = knowledge.clone();
        let book = Rulebook::new(&before);
        let sound = sound_bindings(&before, &book, source, bench)?;
        // The engine's other rules are those that the model saw no cause to write.
        let rules = book
            .rules
            .iter()
            .filter(|(rule, table)| !rule.review.is_by_engine() || rule.review.is_curated() || table.is_machine);
        let unbound = rules.filter(|(rule, _)| !sound.iter().any(|binding| binding.rule == rule.id));
        let wanted = unbound.map(|(rule, table)| Wanted::new(rule, table, source, relevance, &before)).collect_vec();
        let wanted = BINDINGS.open(knowledge, wanted);

        let known = wanted.iter().map(|own| self.model.recall::<Attempt>(&BINDINGS.cache_key(own))).collect_vec();
        let (mut attempts, mut missing) = (Vec::new(), Vec::new());
        let cached =
            known.iter().flatten().filter_map(Attempt::binding).map(|binding| binding.driver.clone()).collect_vec();
        let mut built = bench.build_probes(index, &cached)?.into_iter();
        for (own, attempt) in wanted.iter().zip(known) {
            match attempt.filter(|it| it.binding().is_none() || built.next().is_some_and(|probe| probe.is_ok())) {
                Some(attempt) => attempts.push((own, attempt)),
                None => missing.push(own),
            }
        }
        let (tools, fixtures) = (Tools::new(source, isolation, &self.monitor), bench.fixtures());
        let missing =
            missing.into_iter().sorted_by_key(|own| own.functions.first().map(|function| &function.symbol.package));
        let drafted = self.in_batches(&BINDINGS, missing, |batch| {
            let packages: BTreeSet<_> =
                batch.iter().flat_map(|own| &own.functions).map(|it| &it.symbol.package).collect();
            let fixtures =
                packages.into_iter().filter_map(|package| fixtures.get(package)).flatten().unique().join("\n");
            self.draft(
                batch,
                &tools,
                [tagged("in_the_repositorys_tests", &fixtures), conventions(&before), index.guide.into()].concat(),
            )
        });
        for (own, attempt, is_final) in self.build_and_repair(drafted, source, bench)? {
            if is_final {
                self.model.remember(&BINDINGS.cache_key(own), &attempt);
                attempts.push((own, attempt));
            }
        }
        for (own, attempt) in attempts {
            self.adopt(knowledge, own, attempt);
        }
        Ok(())
    }

    fn draft(&self, batch: &[&Wanted<'_>], tools: &Tools<'_>, setting: String) -> Result<Drafts, ModelError> {
        let rules = batch.iter().zip(1..).map(|(own, number)| format!("{number}. {}", own.head)).join("\n\n");
        let request = Request {
            purpose: BINDINGS.purpose,
            subject: subject(batch),
            instructions: BINDINGS.instructions(),
            text: [tagged("code", &show(batch.iter().flat_map(|own| &own.code))), setting, tagged("rules", &rules)]
                .concat(),
            answer: Drafts::example(),
            tools: tools.offered(),
            image: None,
        };
        let check = |drafts: &Drafts| {
            let is_answered =
                |number| drafts.draft(number).is_some() || drafts.skipped.iter().any(|it| it.rule == number);
            (!(1..=batch.len()).any(is_answered)).then(|| "it neither binds nor skips any rule".into())
        };
        self.model.converse(&request, &|tool, arguments| tools.call(tool, arguments), &check)
    }

    fn adopt(&self, knowledge: &mut Knowledge, own: &Wanted<'_>, attempt: Attempt) {
        let rule = &own.rule.id;
        knowledge.obstacles.retain(|link| link.rule != *rule);
        let (function, obstacle) = match attempt {
            Attempt::Bound(binding) if knowledge.binding(&binding.id).is_some_and(|old| old.review.is_rejected()) => {
                (binding.driver.function, "its binding to this function was rejected".into())
            }
            Attempt::Bound(binding) => {
                knowledge.bindings.retain(|old| old.rule != *rule || old.review.is_curated());
                return knowledge.bindings.push(*binding);
            }
            Attempt::Skipped(why) => (FunctionId::default(), why),
            Attempt::Broken(function, errors) => {
                self.warn(format!("The model's driver for “{}” on {function} never ran: {errors}", own.table.name));
                (function, format!("its driver never ran: {errors}"))
            }
        };
        let reason = "the model looked for it".into();
        knowledge.obstacles.push(Link { rule: rule.clone(), function, reason, obstacle: Some(obstacle) });
        BINDINGS.note_done(knowledge, &own.key);
    }
}

/// The bindings that are not to be written again: those of people, and the others while they fit and build.
fn sound_bindings<'k>(
    knowledge: &'k Knowledge,
    book: &Rulebook<'_>,
    source: &Source<'_>,
    bench: &mut dyn Bench,
) -> Result<Vec<&'k Binding>, LanguageError> {
    let standing = knowledge.bindings.iter().filter(|binding| !binding.review.is_rejected());
    let (curated, others): (Vec<_>, Vec<_>) = standing.partition(|binding| binding.review.is_curated());
    let fits = |binding: &&Binding| {
        let both = book.get(&binding.rule).zip(source.index.functions.get(&binding.driver.function));
        binding.review.author == Author::Model
            && both
                .is_some_and(|((_, table), function)| binding.review.basis == binding_basis(table, &function.signature))
    };
    let fitting = others.into_iter().filter(fits).collect_vec();
    let probes =
        bench.build_probes(source.index, &fitting.iter().map(|binding| binding.driver.clone()).collect_vec())?;
    Ok(fitting
        .into_iter()
        .zip(probes)
        .filter(|(_, probe)| probe.is_ok())
        .map(|(binding, _)| binding)
        .chain(curated)
        .collect())
}

impl Attempt {
    fn binding(&self) -> Option<&Binding> {
        if let Self::Bound(binding) = self { Some(binding) } else { None }
    }
}

impl<'a> Wanted<'a> {
    fn new(
        rule: &'a Rule,
        table: &'a Table,
        source: &Source<'a>,
        relevance: &Relevance,
        knowledge: &Knowledge,
    ) -> Self {
        let suspected =
            knowledge.suspicions.iter().filter(|it| it.rule == rule.id).map(|it| &it.function).unique().collect_vec();
        let homes = table
            .cites()
            .iter()
            .filter_map(|cite| knowledge.functionality_of(cite))
            .map(|it| &it.id)
            .unique()
            .collect_vec();
        let serving = homes.into_iter().flat_map(|home| relevance.serving(home));
        let functions =
            suspected.iter().copied().chain(serving).unique().filter_map(|id| source.index.functions.get(id));
        let functions = functions.take(MAX_FUNCTIONS).collect_vec();
        // The action often happens further out than the logic that was retrieved.
        let callers =
            functions.iter().flat_map(|function| source.callers(&function.id).iter().take(MAX_CALLERS).copied());
        let shown = functions.iter().copied().chain(callers).unique_by(|function| &function.id).take(MAX_FUNCTIONS);
        let refused = knowledge
            .bindings
            .iter()
            .filter(|it| it.rule == rule.id && it.review.is_rejected())
            .map(|it| &it.driver.function);
        let rejects = table.output.ty.unit().is_some()
            && table.rows.iter().any(|row| matches!(row.clause.then, Outcome::Rejected(_)));
        let notes = [("must reach", suspected.iter().join(", ")), ("not through", { refused }.join(", "))];
        let notes =
            notes.iter().filter(|(_, names)| !names.is_empty()).map(|(note, names)| format!("\n{note} {names}"));
        let head = head(table, &rule.action) + if rejects { " or refusal" } else { "" } + &{ notes }.join("");
        let code = shown.flat_map(|function| source.to_call(function, usize::MAX)).sorted().dedup().collect();
        let signatures = functions.iter().map(|function| function.signature.as_str());
        let key = digest([rule.id.as_str(), &head].into_iter().chain(signatures));
        Self { rule, table, head, functions, code, key }
    }
}

impl Task for Wanted<'_> {
    fn key(&self) -> &str {
        &self.key
    }

    fn label(&self) -> String {
        self.table.name.clone()
    }

    fn pieces(&self) -> Vec<(&str, u64)> {
        weighed(&self.code).chain([(self.key.as_str(), tokens_in(&self.head) + DRIVER_TOKENS)]).collect()
    }
}
