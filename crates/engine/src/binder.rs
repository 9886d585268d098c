//! Keeps the bindings that still hold, and looks for a function for every rule that has none.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use proviso_bind::{Fit, Harness, Lead, Linker, Prober, Subject, fit};
use proviso_domain::{
    Arguments, Binding, CodeIndex, Driver, FunctionId, Knowledge, Link, Monitor, Observation, Rule, RunEvent, Stage,
};
use proviso_languages::{Bench, LanguageError, Probe};
use proviso_retrieval::Meanings;
use proviso_review::{BINDING_MOVED, Rulebook, binding_basis, refresh};
use proviso_rules::{Table, Type};

/// A binding that is in force, with its built driver or the reason that it has none.
pub struct Bound {
    pub binding: Binding,
    pub probe: Result<Probe, String>,
}

pub struct Binder<'a> {
    pub index: &'a CodeIndex,
    pub knowledge: &'a Knowledge,
    pub book: &'a Rulebook<'a>,
    pub meanings: &'a Meanings<'a>,
    pub monitor: &'a Monitor,
}

/// A function's harness, with a probe for each of its outputs.
type Rig<'a> = Result<(Harness<'a>, Vec<Result<Probe, String>>), String>;

impl<'a> Binder<'a> {
    pub fn bind(&self, bench: &mut dyn Bench) -> Result<(Vec<Bound>, Vec<Link>), LanguageError> {
        let mut bound = self.frozen(bench)?;
        let mut served: HashSet<_> = bound.iter().map(|bound| bound.binding.rule.clone()).collect();
        // Where a model found no way, the engine would only guess.
        let given_up =
            self.knowledge.obstacles.iter().filter(|link| served.insert(link.rule.clone())).cloned().collect_vec();
        let linker = Linker::new(self.index);
        let rules = self.book.rules.iter().filter(|(rule, _)| !served.contains(&rule.id));
        let open = rules.map(|(rule, table)| (*rule, table, self.leads(&linker, rule, table))).collect_vec();
        let rigs = self.rigs(bench, open.iter().flat_map(|(.., leads)| leads))?;
        let documented =
            self.knowledge.requirements.iter().flat_map(|item| proviso_extract::figures_in(&item.quote)).collect_vec();

        let (mut links, mut found) = (given_up, Vec::new());
        for (done, (rule, table, leads)) in open.iter().enumerate() {
            self.monitor.emit(RunEvent::Advanced { stage: Stage::Bind, done, total: open.len() });
            let subject =
                Subject { index: self.index, id: &rule.id, table, prose: &self.prose(table), documented: &documented };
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
            found.extend(self.choose(table, fits, &mut links));
        }
        let probes =
            bench.build_probes(self.index, &found.iter().map(|binding| binding.driver.clone()).collect_vec())?;
        bound.extend(found.into_iter().zip(probes).map(|(binding, probe)| Bound { binding, probe }));
        Ok((bound, links))
    }

    /// Earlier bindings are not fitted again, or a bug that came in since could talk its way out of its test.
    fn frozen(&self, bench: &mut dyn Bench) -> Result<Vec<Bound>, LanguageError> {
        let (mut kept, mut lost) = (Vec::new(), Vec::new());
        for mut binding in self.knowledge.bindings.iter().filter(|binding| !binding.review.is_rejected()).cloned() {
            let Some((_, table)) = self.book.get(&binding.rule) else { continue };
            let function = self.index.functions.get(&binding.driver.function);
            let basis = binding_basis(table, function.map_or("", |function| &function.signature));
            if binding.review.is_kept() || binding.review.basis == basis {
                refresh(&mut binding.review, basis, BINDING_MOVED);
                match function {
                    Some(_) => kept.push(binding),
                    None => lost.push(Bound {
                        probe: Err(format!("there is no function {}", binding.driver.function)),
                        binding,
                    }),
                }
            }
        }
        let probes =
            bench.build_probes(self.index, &kept.iter().map(|binding| binding.driver.clone()).collect_vec())?;
        let built = kept.into_iter().zip(probes).map(|(binding, probe)| Bound { binding, probe });
        Ok(built.filter(|bound| bound.probe.is_ok() || bound.binding.review.is_kept()).chain(lost).collect())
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
    fn rigs<'l>(
        &self,
        bench: &mut dyn Bench,
        leads: impl Iterator<Item = &'l Lead<'a>>,
    ) -> Result<BTreeMap<FunctionId, Rig<'a>>, LanguageError>
    where
        'a: 'l,
    {
        let functions = leads.map(|lead| lead.function).unique_by(|function| &function.id);
        let harnesses =
            functions.map(|function| (function.id.clone(), Harness::new(self.index, function))).collect_vec();
        let callable = harnesses.iter().filter_map(|(_, harness)| harness.as_ref().ok());
        let drivers: Vec<Driver> =
            callable.flat_map(|harness| harness.outputs.iter().map(|output| harness.driver(output))).collect();
        let mut probes = bench.build_probes(self.index, &drivers)?.into_iter();
        let mut rig = |harness: Harness<'a>| {
            let own = probes.by_ref().take(harness.outputs.len()).collect();
            (harness, own)
        };
        Ok(harnesses.into_iter().map(|(id, harness)| (id, harness.map(&mut rig))).collect())
    }

    /// The function that implements most rows, and any other that implements rows of its own.
    fn choose(&self, table: &Table, fits: Vec<Fit>, links: &mut [Link]) -> Vec<Binding> {
        let mut covered = HashSet::new();
        let mut chosen = Vec::new();
        for Fit { mut binding, rows } in fits.into_iter().sorted_by_key(|fit| std::cmp::Reverse(fit.rows.len())) {
            if rows.iter().all(|row| covered.contains(row)) {
                let link = links.iter_mut().rfind(|link| link.function == binding.driver.function);
                link.into_iter()
                    .for_each(|link| link.obstacle = Some("another function implements the same rows".into()));
                continue;
            }
            covered.extend(rows);
            binding.review.basis = binding_basis(table, &self.index.functions[&binding.driver.function].signature);
            chosen.push(binding);
        }
        chosen
    }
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
