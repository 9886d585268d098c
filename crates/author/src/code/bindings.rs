//! The agent that writes bindings and drivers. It sees the code, and of each rule only its head.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use proviso_domain::{Author, Binding, Code, CodeIndex, Function, FunctionId, Knowledge, Link, Rule, digest};
use proviso_languages::{Bench, LanguageError};
use proviso_llm::{ModelError, Request, tokens_in};
use proviso_review::{Rulebook, binding_basis};
use proviso_rules::{Outcome, Table};
use serde::{Deserialize, Serialize};

use super::Workplace;
use super::drafts::Drafts;
use super::intents::Relevance;
use super::source::{Piece, Source, Sources, show, weighed};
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
    /// The part in which it is wanted.
    index: &'a CodeIndex,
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
        sources: &Sources<'_>,
        relevance: &Relevance,
        knowledge: &mut Knowledge,
        Workplace { code, bench, isolation }: Workplace<'_>,
    ) -> Result<(), LanguageError> {
        let before = knowledge.clone();
        let book = Rulebook::new(&before);
        let sound = sound_bindings(&before, &book, code, bench)?;
        // The engine's other rules are those that the model saw no cause to write.
        let rules = book
            .rules
            .iter()
            .filter(|(rule, table)| !rule.review.is_by_engine() || rule.review.is_curated() || table.is_machine);
        let wanted = rules.flat_map(|(rule, table)| {
            let bound = sound.iter().filter(|it| it.rule == rule.id).map(|it| &it.driver.function).collect_vec();
            let each = sources.0.iter().map(|source| Wanted::new(rule, table, source, relevance, &before));
            // A rule is bound in each part that seems to implement it, or else looked for in the largest.
            let (likely, others): (Vec<_>, Vec<_>) = each.partition(|own| !own.functions.is_empty());
            let last_resort = others.into_iter().take(usize::from(likely.is_empty() && bound.is_empty()));
            let is_open = move |own: &Wanted<'_>| bound.iter().all(|function| !own.may_hold(function, code));
            likely.into_iter().chain(last_resort).filter(is_open)
        });
        let wanted = BINDINGS.open(knowledge, wanted.collect());
        knowledge.obstacles.retain(|link| wanted.iter().all(|own| own.rule.id != link.rule));
        for source in &sources.0 {
            let own = wanted.iter().filter(|own| std::ptr::eq(own.index, source.index)).collect();
            let tools = Tools::new(source, isolation, &self.monitor);
            for (own, attempt) in self.attempt(own, source, &tools, &conventions(&before), bench)? {
                self.adopt(knowledge, code, own, attempt);
            }
        }
        Ok(())
    }

    /// What the model has made of these rules in one part, now or before.
    fn attempt<'w, 'a>(
        &self,
        wanted: Vec<&'w Wanted<'a>>,
        source: &Source<'_>,
        tools: &Tools<'_>,
        conventions: &str,
        bench: &mut dyn Bench,
    ) -> Result<Vec<(&'w Wanted<'a>, Attempt)>, LanguageError> {
        let known = wanted.iter().map(|own| self.model.recall::<Attempt>(&BINDINGS.cache_key(*own))).collect_vec();
        let (mut attempts, mut missing) = (Vec::new(), Vec::new());
        let cached =
            known.iter().flatten().filter_map(Attempt::binding).map(|binding| binding.driver.clone()).collect_vec();
        let mut built = bench.build_probes(&cached)?.into_iter();
        for (own, attempt) in wanted.into_iter().zip(known) {
            match attempt.filter(|it| it.binding().is_none() || built.next().is_some_and(|probe| probe.is_ok())) {
                Some(attempt) => attempts.push((own, attempt)),
                None => missing.push(own),
            }
        }
        let package = |function: &&'a Function| &function.symbol.package;
        let functions = missing.iter().flat_map(|own| &own.functions).unique_by(|it| package(it));
        let fixtures: HashMap<_, _> = functions.map(|it| (package(it), bench.fixtures(&it.id))).collect();
        missing.sort_by_key(|own| own.functions.first().map(package));
        let drafted = self.in_batches(&BINDINGS, missing, |batch| {
            let packages: BTreeSet<_> = batch.iter().flat_map(|own| &own.functions).map(package).collect();
            let fixtures = packages.into_iter().flat_map(|package| &fixtures[package]).unique().join("\n");
            self.draft(batch, tools, tagged("in_the_repositorys_tests", &fixtures) + conventions + source.index.guide)
        });
        for (own, attempt, is_final) in self.build_and_repair(drafted, source, bench)? {
            if is_final {
                self.model.remember(&BINDINGS.cache_key(own), &attempt);
                attempts.push((own, attempt));
            }
        }
        Ok(attempts)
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

    fn adopt(&self, knowledge: &mut Knowledge, code: &Code, own: &Wanted<'_>, attempt: Attempt) {
        let rule = &own.rule.id;
        let (function, obstacle) = match attempt {
            Attempt::Bound(binding) if knowledge.binding(&binding.id).is_some_and(|old| old.review.is_rejected()) => {
                (binding.driver.function, "its binding to this function was rejected".into())
            }
            Attempt::Bound(binding) => {
                knowledge.bindings.retain(|old| {
                    old.rule != *rule || old.review.is_curated() || !own.may_hold(&old.driver.function, code)
                });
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
    code: &Code,
    bench: &mut dyn Bench,
) -> Result<Vec<&'k Binding>, LanguageError> {
    let standing = knowledge.bindings.iter().filter(|binding| !binding.review.is_rejected());
    let (curated, others): (Vec<_>, Vec<_>) = standing.partition(|binding| binding.review.is_curated());
    let fits = |binding: &&Binding| {
        let both = book.get(&binding.rule).zip(code.function(&binding.driver.function));
        binding.review.author == Author::Model
            && both.is_some_and(|((_, table), (_, function))| {
                binding.review.basis == binding_basis(table, &function.signature)
            })
    };
    let fitting = others.into_iter().filter(fits).collect_vec();
    let probes = bench.build_probes(&fitting.iter().map(|binding| binding.driver.clone()).collect_vec())?;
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
        let suspected = knowledge
            .suspicions
            .iter()
            .filter(|it| it.rule == rule.id)
            .map(|it| &it.function)
            .filter(|id| source.has(id))
            .unique()
            .collect_vec();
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
        let signatures = functions.iter().flat_map(|function| [function.id.as_str(), &function.signature]);
        let key = digest([rule.id.as_str(), &head].into_iter().chain(signatures));
        Self { rule, table, head, index: source.index, functions, code, key }
    }

    /// Whether a function is this part's, or is gone and may have been.
    fn may_hold(&self, function: &FunctionId, code: &Code) -> bool {
        code.function(function).is_none_or(|(index, _)| std::ptr::eq(index, self.index))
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
