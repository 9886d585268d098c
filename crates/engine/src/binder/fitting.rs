//! Tries the open rules on their leads. Everything is built at once, because a build costs far more than a call.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_bind::{Approach, Fit, Prober, Subject, approaches, fit};
use proviso_domain::{Arguments, Binding, Driver, FunctionId, Link, Observation, RequirementId, RunEvent, Stage};
use proviso_languages::{Bench, LanguageError, Probe};
use proviso_review::binding_basis;
use proviso_rules::{Gist, Table};

use super::{Binder, Open};

const UNCHANGED: &str = "it did not fit in an earlier run, and neither it nor the rule has changed";

/// An approach, with a probe for each of its outputs.
type Rig<'a> = Result<(Approach<'a>, Vec<Result<Probe, String>>), String>;

impl Binder<'_> {
    /// For each open rule, its bindings, and whether any code was run to find them.
    pub(super) fn fit_all(
        &self,
        open: &[Open<'_>],
        standing: &[&Binding],
        bench: &mut dyn Bench,
        links: &mut Vec<Link>,
    ) -> Result<Vec<(Vec<Binding>, bool)>, LanguageError> {
        let mut tested = Tested::default();
        for binding in standing {
            self.book.get(&binding.rule).into_iter().for_each(|(_, table)| tested.add(table, binding));
        }
        let mut all = Vec::new();
        for (done, (own, rigs)) in open.iter().zip(self.rigs(open, bench)?).enumerate() {
            self.monitor.emit(RunEvent::Advanced { stage: Stage::Bind, done, total: open.len() });
            let found = match own.subject.gist {
                Some(gist) => fit_claim(own, gist, &rigs, bench, &tested, links)?,
                None => fit_rule(own, &rigs, bench, links)?,
            };
            let finished = |mut binding: Binding| {
                let signature = &own.subject.index.functions[&binding.driver.function].signature;
                binding.review.basis = binding_basis(own.subject.table, signature);
                tested.add(own.subject.table, &binding);
                binding
            };
            all.push((found.into_iter().map(finished).collect(), rigs.iter().any(Result::is_ok)));
        }
        Ok(all)
    }

    fn rigs<'o>(&self, open: &[Open<'o>], bench: &mut dyn Bench) -> Result<Vec<Vec<Rig<'o>>>, LanguageError> {
        let approach = |open: &Open<'o>| {
            let all = approaches(&open.subject, open.leads.iter().map(|it| open.linker.harness(it.function)).collect());
            let unless_tried = |approach| if self.was_tried(open) { Err(UNCHANGED.into()) } else { Ok(approach) };
            all.into_iter().map(|approach| approach.and_then(unless_tried)).collect_vec()
        };
        let approaches = open.iter().map(approach).collect_vec();
        let drivers =
            |it: &Approach<'_>| it.outputs.iter().map(|at| it.harness.driver(&it.harness.outputs[*at])).collect_vec();
        let wanted = approaches.iter().flatten().flatten().flat_map(drivers).unique().collect_vec();
        let probes: HashMap<&Driver, _> = wanted.iter().zip(bench.build_probes(&wanted)?).collect();
        let rig = |approach: Approach<'o>| {
            let own = drivers(&approach).iter().map(|driver| probes[driver].clone()).collect();
            (approach, own)
        };
        Ok(approaches.into_iter().map(|own| own.into_iter().map(|it| it.map(rig)).collect()).collect())
    }
}

/// The figures that each function is tested for, by the sentence that states them.
#[derive(Default)]
struct Tested(HashSet<(FunctionId, RequirementId, String)>);

impl Tested {
    fn add(&mut self, table: &Table, binding: &Binding) {
        self.0.extend(Self::keys(table, binding));
    }

    fn has(&self, table: &Table, binding: &Binding) -> bool {
        let keys = Self::keys(table, binding);
        !keys.is_empty() && keys.iter().all(|key| self.0.contains(key))
    }

    fn keys(table: &Table, binding: &Binding) -> Vec<(FunctionId, RequirementId, String)> {
        let stated = table.rows.iter().flat_map(|row| row.clause.cites.iter().cartesian_product(row.clause.figures()));
        stated.map(|(cite, figure)| (binding.driver.function.clone(), cite.clone(), figure.to_string())).collect()
    }
}

/// The function that implements most rows, and any other that implements rows of its own.
fn fit_rule(
    open: &Open<'_>,
    rigs: &[Rig<'_>],
    bench: &dyn Bench,
    links: &mut Vec<Link>,
) -> Result<Vec<Binding>, LanguageError> {
    let (mut fits, first) = (Vec::<(usize, Fit)>::new(), links.len());
    links.extend((0..rigs.len()).map(|at| link(open, at)));
    for (at, rig) in rigs.iter().enumerate() {
        let attempt = match fits.iter().any(|(_, fit)| fit.is_complete(open.subject.table)) {
            true => Err("a likelier function implements the rule".into()),
            false => try_rig(&open.subject, rig, bench)?,
        };
        links[first + at].obstacle = attempt.map(|fit| fits.push((at, fit))).err();
    }
    let (mut covered, mut chosen) = (HashSet::new(), Vec::new());
    for (at, Fit { binding, rows, .. }) in fits.into_iter().sorted_by_key(|(_, fit)| Reverse(fit.rows.len())) {
        if rows.iter().all(|row| covered.contains(row)) {
            links[first + at].obstacle = Some("another function implements the same rows".into());
        } else {
            covered.extend(rows);
            chosen.push(binding);
        }
    }
    Ok(chosen)
}

/// The likeliest function that fits, or for a permission each one. What a rule already tests is left to it.
fn fit_claim(
    open: &Open<'_>,
    gist: &Gist,
    rigs: &[Rig<'_>],
    bench: &dyn Bench,
    tested: &Tested,
    links: &mut Vec<Link>,
) -> Result<Vec<Binding>, LanguageError> {
    let mut found = Vec::new();
    let rigs_in_turn = rigs.iter().enumerate().filter_map(|(at, rig)| Some((at, rig, &rig.as_ref().ok()?.0)));
    for (at, rig, approach) in rigs_in_turn.sorted_by_key(|(.., approach)| approach.turn) {
        let attempt = try_rig(&open.subject, rig, bench)?;
        let Some(fit) = attempt.ok().filter(|fit| approach.is_likeliest || !fit.departs) else { continue };
        if fit.departs || !tested.has(open.subject.table, &fit.binding) {
            links.push(link(open, at));
            found.push(fit.binding);
        }
        if !matches!(gist, Gist::Ban { .. } | Gist::OwnOnly { .. } | Gist::SelfDealing) {
            break;
        }
    }
    Ok(found)
}

fn link(open: &Open<'_>, at: usize) -> Link {
    let lead = &open.leads[at];
    Link { rule: open.subject.id.clone(), function: lead.function.id.clone(), reason: lead.reason(), obstacle: None }
}

/// The best fit among the function's outputs, or why there is none.
fn try_rig(subject: &Subject<'_>, rig: &Rig<'_>, bench: &dyn Bench) -> Result<Result<Fit, String>, LanguageError> {
    let (Approach { harness, outputs, .. }, probes) = match rig {
        Ok(rig) => rig,
        Err(obstacle) => return Ok(Err(obstacle.clone())),
    };
    let (mut fits, mut obstacles) = (Vec::new(), Vec::new());
    for (output, probe) in outputs.iter().zip(probes) {
        let attempt = match probe {
            Err(message) => Err(format!("its driver does not build: {message}")),
            Ok(probe) => {
                let mut prober = BenchProber { bench, probe: *probe, failure: None };
                let attempt = fit(subject, harness, &harness.outputs[*output], &mut prober);
                prober.failure.map_or(Ok(()), Err)?;
                attempt
            }
        };
        attempt.map_or_else(|obstacle| obstacles.push(obstacle), |fit| fits.push(fit));
        if fits.last().is_some_and(|fit| fit.rows.len() == subject.table.rows.len()) {
            break;
        }
    }
    Ok(fits.into_iter().rev().max_by_key(|fit| fit.rows.len()).ok_or_else(|| obstacles.swap_remove(0)))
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
