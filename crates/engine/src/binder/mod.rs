//! Keeps the bindings that still hold, and looks for a function for every rule that has none.

mod fitting;

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use proviso_bind::{Lead, Linker, Mentions, Subject, Translator};
use proviso_domain::{Binding, Code, CodeIndex, Knowledge, Link, Monitor, Rule, RuleId, digest};
use proviso_languages::{Bench, LanguageError, Probe};
use proviso_retrieval::Meanings;
use proviso_review::{BINDING_MOVED, Rulebook, binding_basis, refresh};
use proviso_rules::{Claim, Table};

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
    /// Their rules are in the book.
    pub claims: &'a [Claim],
    pub meanings: &'a Meanings<'a>,
    pub focus: &'a Focus,
    pub monitor: &'a Monitor,
}

/// What came of binding.
pub struct Bindings {
    pub bound: Vec<Bound>,
    pub links: Vec<Link>,
    /// The marks of the rules that found no function.
    pub tried: BTreeSet<String>,
}

/// A rule that one part has no binding for, with the functions there that may implement it.
struct Open<'a> {
    linker: &'a Linker<'a>,
    subject: Subject<'a>,
    leads: Vec<Lead<'a>>,
    /// It stands for all that fitting the rule depends on.
    mark: String,
}

/// A function that is gone leaves its binding to the first part, in which nothing of it builds.
pub fn translator<'a>(code: &'a Code, table: &'a Table, binding: &'a Binding) -> Translator<'a> {
    let index = code.function(&binding.driver.function).map_or(&code.parts[0], |(index, _)| index);
    Translator { index, table, binding }
}

impl<'a> Binder<'a> {
    pub fn bind(&self, bench: &mut dyn Bench) -> Result<Bindings, LanguageError> {
        let (mut bound, skipped) = self.frozen(bench)?;
        let standing = bound.iter().map(|bound| &bound.binding).chain(&skipped).collect_vec();
        let mut ruled: HashSet<_> = standing.iter().map(|binding| &binding.rule).collect();
        let mut links = self.knowledge.obstacles.iter().filter(|link| ruled.insert(&link.rule)).cloned().collect_vec();

        let mentions = Mentions::new(&self.knowledge.requirements, proviso_extract::mentions_in);
        let claims: HashMap<_, _> = self.claims.iter().map(|claim| (&claim.rule.id, claim)).collect();
        let prose = |(rule, table): &(&Rule, Table)| match claims.get(&rule.id) {
            Some(claim) => claim.topic.clone(),
            None => self.book.cited(&table.cites()).iter().map(|requirement| &requirement.quote).join(" "),
        };
        let proses = self.book.rules.iter().map(prose).collect_vec();
        let parts = self.code.parts.iter().filter(|index| !index.is_unbuilt);
        let linkers = parts.map(|index| (index, Linker::new(index))).collect_vec();
        let mut open = Vec::new();
        for (index, linker) in &linkers {
            let served = self.served(index, &standing);
            for ((rule, table), prose) in self.book.rules.iter().zip(&proses) {
                let gist = claims.get(&rule.id).filter(|it| it.rule.text == rule.text).map(|claim| &claim.gist);
                if !served.contains(&rule.id) && (gist.is_some() || !rule.is_claim || rule.review.is_kept()) {
                    open.push(self.open(
                        linker,
                        rule,
                        Subject { index, id: &rule.id, table, prose, gist, mentions: &mentions },
                    ));
                }
            }
        }
        let mut tried: BTreeSet<_> = open.iter().filter(|it| self.was_tried(it)).map(|it| it.mark.clone()).collect();
        // All of a rule's leads are tried or none, so that a change is bound as the whole would be.
        open.retain(|it| it.leads.iter().any(|lead| self.focus.has_lead(it.subject.id, &lead.function.id)));

        let fitted = self.fit_all(&open, &standing, bench, &mut links)?;
        let mut bindings = Vec::new();
        for (open, (found, was_probed)) in open.iter().zip(fitted) {
            tried.extend((was_probed && found.is_empty()).then(|| open.mark.clone()));
            bindings.extend(found.into_iter().filter(|binding| self.focus.has(binding, self.code)));
        }
        bound.extend(built(bindings, bench)?);
        Ok(Bindings { bound, links, tried })
    }

    /// A rule may be implemented in several parts. Where a model has been through it, the engine would only guess.
    fn served<'b>(&'b self, index: &CodeIndex, standing: &[&'b Binding]) -> HashSet<&'b RuleId> {
        let is_elsewhere = |binding: &Binding| {
            self.code.function(&binding.driver.function).is_some_and(|(own, _)| !std::ptr::eq(own, index))
        };
        let here = standing.iter().filter(|it| it.review.is_by_model() || !is_elsewhere(it));
        here.map(|it| &it.rule).chain(self.knowledge.obstacles.iter().map(|it| &it.rule)).collect()
    }

    fn open<'o>(&self, linker: &'o Linker<'o>, rule: &Rule, subject: Subject<'o>) -> Open<'o> {
        let own = self.knowledge.bindings.iter().filter(|it| it.rule == rule.id && it.review.is_rejected());
        let refused = own.map(|binding| &binding.driver.function).collect_vec();
        let mut leads = linker.leads(subject.table, subject.prose, subject.gist, self.meanings);
        leads.retain(|lead| !refused.contains(&&lead.function.id));
        let own = [env!("CARGO_PKG_VERSION"), &rule.text, subject.prose].map(String::from);
        let mark = digest(own.into_iter().chain(leads.iter().map(|lead| linker.digest(lead.function))));
        Open { linker, subject, leads, mark }
    }

    fn was_tried(&self, open: &Open<'_>) -> bool {
        self.knowledge.tried.contains(&open.mark)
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
        let usable = built(kept, bench)?.filter(|bound| bound.probe.is_ok() || bound.binding.review.is_kept());
        Ok((usable.chain(lost).collect(), skipped))
    }
}

fn built(bindings: Vec<Binding>, bench: &mut dyn Bench) -> Result<impl Iterator<Item = Bound> + use<>, LanguageError> {
    let probes = bench.build_probes(&bindings.iter().map(|binding| binding.driver.clone()).collect_vec())?;
    Ok(bindings.into_iter().zip(probes).map(|(binding, probe)| Bound { binding, probe }))
}
