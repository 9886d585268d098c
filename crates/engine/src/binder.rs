//! Keeps the bindings that still hold, and looks for a function for every rule that has none.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use proviso_bind::{Fit, Harness, Lead, Linker, Prober, Subject, Translator, fit};
use proviso_domain::{
    Arguments, Binding, Code, CodeIndex, Driver, FunctionId, Knowledge, Link, Monitor, Observation, Rule, RunEvent,
    Stage,
};
use proviso_languages::{Bench, LanguageError, Probe};
use proviso_retrieval::Meanings;
use proviso_review::{BINDING_MOVED, Rulebook, binding_basis, refresh};
use proviso_rules::{Table, Type};

use crate::change::Focus;

/// A binding that is in force, with its built driver or the reason that it has none.
pub struct Bound {
    pub binding: Binding,
    pub probe: Result<Probe, String>,
}

pub struct Binder<'a> {
    pub code: &'a Code,
    pub knowledge: &'a Knowledge,
    pub book: &'a Rulebook<'a>,
    pub meanings: &'a Meanings<'a>,
    pub focus: &'a Focus,
    pub monitor: &'a Monitor,
}

/// A function's harness, with a probe for each of its outputs.
type Rig<'a> = Result<(Harness<'a>, Vec<Result<Probe, String>>), String>;

/// A rule that one part has no binding for, with the functions there that may implement it.
struct Open<'a> {
    index: &'a CodeIndex,
    rule: &'a Rule,
    table: &'a Table,
    leads: Vec<Lead<'a>>,
}

/// A function that is gone leaves its binding to the first part, in which nothing of it builds.
pub fn translator<'a>(code: &'a Code, table: &'a Table, binding: &'a Binding) -> Translator<'a> {
    let index = code.function(&binding.driver.function).map_or(&code.parts[0], |(index, _)| index);
    Translator { index, table, binding }
}

impl<'a> Binder<'a> {
    pub fn bind(&self, bench: &mut dyn Bench) -> Result<(Vec<Bound>, Vec<Link>), LanguageError> {
        let (mut bound, skipped) = self.frozen(bench)?;
        let standing = bound.iter().map(|bound| &bound.binding).chain(&skipped).collect_vec();
        let mut ruled: HashSet<_> = standing.iter().map(|binding| &binding.rule).collect();
        let mut links = self.knowledge.obstacles.iter().filter(|link| ruled.insert(&link.rule)).cloned().collect_vec();
        let built = self.code.parts.iter().filter(|index| !index.is_unbuilt);
        let open = built.flat_map(|index| self.open(index, &standing)).collect_vec();
        let rigs = self.rigs(bench, &open)?;
        let documented =
            self.knowledge.requirements.iter().flat_map(|item| proviso_extract::figures_in(&item.quote)).collect_vec();

        let mut found = Vec::new();
        for (done, Open { index, rule, table, leads }) in open.iter().enumerate() {
            self.monitor.emit(RunEvent::Advanced { stage: Stage::Bind, done, total: open.len() });
            let subject = Subject { index, id: &rule.id, table, prose: &self.prose(table), documented: &documented };
            let mut fits = Vec::new();
            for lead in leads {
                let complete = fits.iter().any(|fit: &Fit| fit.is_complete(table));
                let attempt = if complete {
                    Err("a likelier function implements the rule".into())
                } else {
                    try_lead(&subject, &rigs[&lead.function.id], bench)?
                };
                let obstacle = attempt.map(|fit| fits.push(fit)).err();
                links.push(Link {
                    rule: rule.id.clone(),
                    function: lead.function.id.clone(),
                    reason: lead.reason(),
                    obstacle,
                });
            }
            found.extend(choose(index, table, fits, &mut links));
        }
        found.retain(|binding| self.focus.has(binding, self.code));
        let probes = bench.build_probes(&found.iter().map(|binding| binding.driver.clone()).collect_vec())?;
        bound.extend(found.into_iter().zip(probes).map(|(binding, probe)| Bound { binding, probe }));
        Ok((bound, links))
    }

    /// A rule may be implemented in several parts. Where a model has been through it, the engine would only guess.
    fn open(&self, index: &'a CodeIndex, standing: &[&Binding]) -> Vec<Open<'a>> {
        let is_elsewhere = |binding: &Binding| {
            self.code.function(&binding.driver.function).is_some_and(|(own, _)| !std::ptr::eq(own, index))
        };
        let here = standing.iter().filter(|it| it.review.is_by_model() || !is_elsewhere(it));
        let served: HashSet<_> =
            here.map(|it| &it.rule).chain(self.knowledge.obstacles.iter().map(|it| &it.rule)).collect();
        let linker = Linker::new(index);
        let rules = self.book.rules.iter().filter(|(rule, _)| !served.contains(&rule.id));
        let open = rules.map(|(rule, table)| Open { index, rule, table, leads: self.leads(&linker, rule, table) });
        // All of a rule's leads are tried or none, so that a change is bound as the whole would be.
        open.filter(|it| it.leads.iter().any(|lead| self.focus.has_lead(&it.rule.id, &lead.function.id))).collect()
    }

    /// Earlier bindings are not fitted again, or a bug that came in since could talk its way out of its test.
    /// Those that are out of focus come second, unbuilt.
    fn frozen(&self, bench: &mut dyn Bench) -> Result<(Vec<Bound>, Vec<Binding>), LanguageError> {
        let (mut kept, mut lost, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for mut binding in self.knowledge.bindings.iter().filter(|binding| !binding.review.is_rejected()).cloned() {
            let Some((_, table)) = self.book.get(&binding.rule) else { continue };
            let function = self.code.function(&binding.driver.function).map(|(_, function)| function);
            let basis = binding_basis(table, function.map_or("", |function| &function.signature));
            if binding.review.is_kept() || binding.review.basis == basis {
                refresh(&mut binding.review, basis, BINDING_MOVED);
                match function {
                    Some(_) if self.focus.has(&binding, self.code) => kept.push(binding),
                    Some(_) => skipped.push(binding),
                    None => lost.push(Bound {
                        probe: Err(format!("there is no function {}", binding.driver.function)),
                        binding,
                    }),
                }
            }
        }
        let probes = bench.build_probes(&kept.iter().map(|binding| binding.driver.clone()).collect_vec())?;
        let built = kept.into_iter().zip(probes).map(|(binding, probe)| Bound { binding, probe });
        Ok((built.filter(|bound| bound.probe.is_ok() || bound.binding.review.is_kept()).chain(lost).collect(), skipped))
    }

    fn prose(&self, table: &Table) -> String {
        self.book.cited(&table.cites()).iter().map(|requirement| &requirement.quote).join(" ")
    }

    fn leads(&self, linker: &Linker<'a>, rule: &Rule, table: &Table) -> Vec<Lead<'a>> {
        let refused = self
            .knowledge
            .bindings
            .iter()
            .filter(|binding| binding.rule == rule.id)
            .filter(|binding| binding.review.is_rejected());
        let refused = refused.map(|binding| &binding.driver.function).collect_vec();
        linker
            .leads(table, &self.prose(table), self.meanings)
            .into_iter()
            .filter(|lead| !refused.contains(&&lead.function.id))
            .collect()
    }

    /// Everything is built at once, because a build costs far more than a call.
    fn rigs(&self, bench: &mut dyn Bench, open: &[Open<'a>]) -> Result<BTreeMap<FunctionId, Rig<'a>>, LanguageError> {
        let functions = open.iter().flat_map(|it| it.leads.iter().map(|lead| (it.index, lead.function)));
        let harnesses = functions
            .unique_by(|(_, function)| &function.id)
            .map(|(index, function)| (function.id.clone(), Harness::new(index, function)))
            .collect_vec();
        let callable = harnesses.iter().filter_map(|(_, harness)| harness.as_ref().ok());
        let drivers: Vec<Driver> =
            callable.flat_map(|harness| harness.outputs.iter().map(|output| harness.driver(output))).collect();
        let mut probes = bench.build_probes(&drivers)?.into_iter();
        let mut rig = |harness: Harness<'a>| {
            let own = probes.by_ref().take(harness.outputs.len()).collect();
            (harness, own)
        };
        Ok(harnesses.into_iter().map(|(id, harness)| (id, harness.map(&mut rig))).collect())
    }
}

/// The function that implements most rows, and any other that implements rows of its own.
fn choose(index: &CodeIndex, table: &Table, fits: Vec<Fit>, links: &mut [Link]) -> Vec<Binding> {
    let mut covered = HashSet::new();
    let mut chosen = Vec::new();
    for Fit { mut binding, rows } in fits.into_iter().sorted_by_key(|fit| std::cmp::Reverse(fit.rows.len())) {
        if rows.iter().all(|row| covered.contains(row)) {
            let link = links.iter_mut().rfind(|link| link.function == binding.driver.function);
            link.into_iter().for_each(|link| link.obstacle = Some("another function implements the same rows".into()));
            continue;
        }
        covered.extend(rows);
        binding.review.basis = binding_basis(table, &index.functions[&binding.driver.function].signature);
        chosen.push(binding);
    }
    chosen
}

/// The best fit among the function's outputs, or why there is none.
fn try_lead(subject: &Subject<'_>, rig: &Rig<'_>, bench: &dyn Bench) -> Result<Result<Fit, String>, LanguageError> {
    let (harness, probes) = match rig {
        Ok(rig) => rig,
        Err(obstacle) => return Ok(Err(obstacle.clone())),
    };
    let mut attempts = Vec::new();
    for (output, probe) in harness.outputs.iter().zip(probes) {
        attempts.push(match probe {
            Err(message) => Err(format!("its driver does not build: {message}")),
            Ok(probe) => {
                let mut prober = BenchProber { bench, probe: *probe, failure: None };
                let attempt = fit(subject, harness, output, &mut prober);
                prober.failure.map_or(Ok(()), Err)?;
                attempt
            }
        });
    }
    let (fits, mut obstacles): (Vec<Fit>, Vec<String>) = attempts.into_iter().partition_result();
    // A function's refusal is its first output, and the one that a limit is about.
    if subject.table.output.ty == Type::Verdict {
        obstacles.truncate(1);
    }
    Ok(fits.into_iter().rev().max_by_key(|fit| fit.rows.len()).ok_or_else(|| obstacles.pop().unwrap_or_default()))
}

struct BenchProber<'b> {
    bench: &'b dyn Bench,
    probe: Probe,
    failure: Option<LanguageError>,
}

impl Prober for BenchProber<'_> {
    fn observe(&mut self, calls: &[Arguments]) -> Vec<Observation> {
        if self.failure.is_some() {
            return Vec::new();
        }
        self.bench.observe(self.probe, calls).map_err(|failure| self.failure = Some(failure)).unwrap_or_default()
    }
}
