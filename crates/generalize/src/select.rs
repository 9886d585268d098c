//! Keeps the few instances that each add something to the initial test and to each other.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Author, ScenarioCoverage, TemplateResult, counted};
use proviso_languages::{Body, LanguageError};
use proviso_plans::expectation::{Expectation, Refusal};
use proviso_plans::template::Settings;

use crate::explore::without;
use crate::{Entry, Explored, Instance, Kills, Lab, Origin, scenario_coverage};

/// Of one template: how many instances are tried on changed code, and how many are kept.
const MAX_CANDIDATES: usize = 90;
const MAX_KEPT: usize = 10;
/// And how many more are kept for their variety.
const MAX_VARIETY: usize = 24;

pub struct Selected {
    pub result: TemplateResult,
    /// Each with its primary oracle, and with what it adds.
    pub kept: Vec<(Instance, Expectation, String)>,
}

struct Candidate<'o> {
    instance: Instance,
    primary: Expectation,
    entry: Entry<'o>,
    kills: Kills,
}

impl Lab<'_> {
    /// `existing` are the passing tests of the same focal functions, the initial ones too.
    pub fn select<'o>(
        &mut self,
        all: &[&Explored<'o>],
        existing: &[&'o Origin<'o>],
        mutants: usize,
    ) -> Result<Vec<Selected>, LanguageError> {
        let mut shortlists = all.iter().map(|it| it.shortlist()).collect_vec();
        let flat =
            all.iter().zip(&mut shortlists).flat_map(|(it, own)| own.iter_mut().map(|instance| (it.origin, instance)));
        self.steady(&mut flat.collect_vec())?;
        let mut candidates = all.iter().zip(shortlists).map(|(it, own)| self.candidates(it, own)).collect_vec();
        let existing = existing.iter().map(|origin| self.entry(origin, Body::AsIs)).collect_vec();

        // A compiler may refuse one assertion, where a value's own type has more than its declared one.
        let entries = |candidates: &[Vec<Candidate<'o>>]| {
            candidates.iter().flatten().map(|it| &it.entry).chain(&existing).cloned().collect_vec()
        };
        let (mut ran, mut files) = self.build_and_run(&entries(&candidates))?;
        for _ in 0..3 {
            if ran.refused.is_empty() {
                break;
            }
            let lines: HashSet<_> = ran.refused.values().map(|(line, _)| line.as_str()).collect();
            for (explored, own) in all.iter().zip(&mut candidates) {
                let mut instances = own.drain(..).map(|it| it.instance).collect_vec();
                let is_refused = |subject: &str| {
                    !explored.template.watched.iter().any(|it| it == subject)
                        && lines.iter().any(|line| line.contains(subject))
                };
                instances.iter_mut().for_each(|it| it.observed.facts.retain(|fact| !is_refused(&fact.subject)));
                *own = self.candidates(explored, instances);
            }
            (ran, files) = self.build_and_run(&entries(&candidates))?;
        }
        candidates.iter_mut().for_each(|own| own.retain(|it| ran.passed(&it.entry.sketch.name) == Some(true)));

        let passing =
            entries(&candidates).into_iter().filter(|it| ran.passed(&it.sketch.name) == Some(true)).collect_vec();
        let matrix = self.kills(&passing.iter().collect_vec(), &files, &ran, mutants)?;
        let kills_of = |entry: &Entry| matrix.kills.get(&entry.sketch.name).cloned().unwrap_or_default();
        // What one template's tests notice, another of the same function need not.
        let mut earlier = HashMap::<_, Vec<(Kills, Expectation)>>::new();
        let mut shown = HashMap::new();
        let select = |(explored, mut own): (&&Explored<'o>, Vec<Candidate<'o>>)| {
            own.iter_mut().for_each(|it| it.kills = kills_of(&it.entry));
            let origin = explored.origin;
            let siblings = existing.iter().filter(|it| it.origin.function.id == origin.function.id);
            let (initial, others): (Vec<_>, Vec<_>) = siblings.partition(|it| std::ptr::eq(it.origin, origin));
            let initial = initial.into_iter().flat_map(kills_of).collect();
            let (others, earlier) =
                (others.into_iter().map(kills_of).collect_vec(), earlier.entry(&origin.function.id).or_default());
            let kept = explored.choose(own, &initial, earlier, shown.entry(&origin.function.id).or_default());
            earlier.extend(kept.iter().map(|(it, _)| (it.kills.clone(), it.primary.clone())));
            earlier.push((initial.clone(), Expectation::default()));
            explored.selected(kept, &initial, &others, matrix.tried.get(&origin.function.id).copied().unwrap_or(0))
        };
        Ok(all.iter().zip(candidates).map(select).collect())
    }

    fn candidates<'o>(&mut self, explored: &Explored<'o>, instances: Vec<Instance>) -> Vec<Candidate<'o>> {
        // Of a function that only checks, that it accepts is all there is to say.
        let is_check = explored.instances.iter().any(|it| it.observed.refusal.is_some())
            && explored.instances.iter().all(|it| it.observed.facts.is_empty());
        let is_accepted =
            |own: &Instance| explored.instances.iter().any(|it| it.settings == own.settings && it.observed.is_empty());
        let asserted = instances.into_iter().map(|it| (explored.primary(&it), it));
        let asserted = asserted.filter(|(primary, it)| !primary.is_empty() || is_check && is_accepted(it));
        let candidate = |(primary, instance): (Expectation, Instance)| {
            let entry = self.entry(explored.origin, Body::Test(instance.filled.clone(), primary.clone()));
            Candidate { instance, primary, entry, kills: Kills::new() }
        };
        asserted.map(candidate).collect()
    }
}

impl Explored<'_> {
    fn is_named(&self, settings: &Settings) -> bool {
        self.template.instances.iter().any(|it| it.settings == *settings)
    }

    fn is_pinned(&self, settings: &Settings) -> bool {
        self.pinned.contains(settings) || self.author == Author::Person && self.is_named(settings)
    }

    /// Those in which every setting counts, the simplest first.
    fn lean(&self) -> Vec<&Instance> {
        let (telling, outcomes) = (self.telling_points(), self.outcomes());
        // A test with no assertion gains something from being run as it is.
        let has_assertion = self.origin.test().script.iter().any(|it| it.is_assertion());
        let is_lean = |it: &&Instance| {
            let is_idle = |point: &String| outcomes.get(&without(&it.settings, point)) == Some(&&it.observed);
            it.settings.keys().all(|point| telling.contains(point.as_str()))
                && (it.settings.len() == 1 || !it.settings.keys().any(is_idle) || self.is_precedence(it))
                && (!it.settings.is_empty() || !has_assertion)
        };
        self.instances.iter().filter(is_lean).sorted_by_key(|it| it.settings.len()).collect()
    }

    /// One of each outcome, then a second of each, and so on, the simplest first.
    fn shortlist(&self) -> Vec<Instance> {
        let lean = self.lean();
        let varied: HashSet<_> =
            self.variety(&lean).into_iter().take(2 * MAX_VARIETY).map(|(it, _)| &it.settings).collect();
        let is_asked = |it: &Instance| {
            self.is_named(&it.settings) || self.is_pinned(&it.settings) || varied.contains(&it.settings)
        };
        let worthy = self.instances.iter().filter(|it| is_asked(it)).chain(lean.into_iter().filter(|it| !is_asked(it)));
        let mut seen = HashMap::new();
        let ranked = worthy.sorted_by_key(|it| it.settings.len()).map(|it| {
            let same_outcome = *seen.entry((Some(&it.observed), None)).and_modify(|count| *count += 1).or_insert(0);
            let same_points = *seen
                .entry((None, Some(it.settings.keys().collect_vec())))
                .and_modify(|count| *count += 1)
                .or_insert(0);
            let crowding = if it.settings.len() == 1 {
                same_outcome / 2 + same_points / 3
            } else {
                same_outcome + same_points + it.settings.len().saturating_sub(1)
            };
            ((!is_asked(it), crowding), it)
        });
        ranked.sorted_by_key(|(rank, _)| *rank).take(MAX_CANDIDATES).map(|(_, it)| it.clone()).collect()
    }

    /// Each with what it adds: first the changes that nothing else notices, then outcomes, whole scenarios and variety.
    fn choose<'o>(
        &self,
        mut pool: Vec<Candidate<'o>>,
        initial: &Kills,
        earlier: &[(Kills, Expectation)],
        shown: &mut HashSet<(Settings, Option<String>)>,
    ) -> Vec<(Candidate<'o>, String)> {
        let pinned = pool.extract_if(.., |it| self.is_pinned(&it.instance.settings));
        let mut kept = pinned.map(|it| (it, "A person asked for it.".to_owned())).collect_vec();
        for _ in 0..MAX_KEPT {
            let before = earlier
                .iter()
                .map(|(kills, primary)| (kills, primary))
                .chain(kept.iter().map(|(it, _)| (&it.kills, &it.primary)));
            let (mut given, outcomes): (Vec<_>, Vec<_>) = before.unzip();
            given.push(initial);
            let noticed: Kills = given.iter().copied().flatten().copied().collect();
            let is_other = |it: &Candidate| {
                let is_new = it.instance.observed != self.instances[0].observed && !outcomes.contains(&&it.primary);
                let is_new_refusal =
                    it.primary.refusal.is_some() && !outcomes.iter().any(|own| cause(own) == cause(&it.primary));
                // Without mutants, only outcomes tell instances apart.
                is_new
                    && (is_new_refusal || noticed.is_empty() && kept.len() < 3 || self.is_named(&it.instance.settings))
            };
            let worth = |it: &Candidate| {
                let uncovered = 1.0 - scenario_coverage(&[&it.kills], &given).unwrap_or(1.0);
                (it.kills.difference(&noticed).count(), is_other(it), (uncovered * 1000.0) as usize)
            };
            let best =
                pool.iter().enumerate().map(|(at, it)| (worth(it), Reverse((it.instance.settings.len(), at)))).max();
            let Some((worth, Reverse((_, at)))) = best.filter(|(worth, _)| *worth != (0, false, 0)) else { break };
            let adds = match worth {
                (0, true, _) => "No test before it has this outcome.".into(),
                (0, ..) => "No one test before it notices all that it does.".into(),
                (count, ..) => {
                    format!("It notices {} to the code that no test before it does.", counted(count, "change"))
                }
            };
            kept.push((pool.remove(at), adds));
        }
        let most = kept.len() + MAX_VARIETY;
        for (instance, shows) in self.variety(&self.lean()) {
            // Another test of the same function may have shown the same setting at work.
            let is_new =
                |it: &Candidate| shown.insert((it.instance.settings.clone(), cause(&it.primary).map(|it| it.1)));
            let at = pool.iter().position(|it| it.instance.settings == instance.settings);
            if let Some(candidate) = at.filter(|_| kept.len() < most).map(|at| pool.remove(at)).filter(is_new) {
                kept.push((candidate, shows));
            }
        }
        kept
    }

    fn selected(
        &self,
        kept: Vec<(Candidate<'_>, String)>,
        initial: &Kills,
        others: &[Kills],
        mutants: usize,
    ) -> Selected {
        let grown = kept.iter().map(|(it, _)| &it.kills).collect_vec();
        let (wanted, together) =
            (others.iter().filter(|it| !it.is_empty()).collect_vec(), [&grown[..], &[initial]].concat());
        let coverage = || {
            let [initial, grown, together] =
                [&[initial][..], &grown, &together].map(|given| scenario_coverage(&wanted, given));
            Some(ScenarioCoverage { others: wanted.len(), initial: initial?, grown: grown?, together: together? })
        };
        let result = TemplateResult {
            template: self.origin.id(),
            test: self.origin.name(),
            function: self.origin.function.id.clone(),
            tried: self.instances.len() - 1,
            kept: kept.len(),
            mutants,
            noticed_before: initial.len(),
            noticed_after: together.iter().copied().flatten().unique().count(),
            coverage: coverage(),
            exam: None,
        };
        Selected { result, kept: kept.into_iter().map(|(it, adds)| (it.instance, it.primary, adds)).collect() }
    }
}

/// Why a call was refused, without the figures in its message. All failures of collaborators are one cause.
pub(crate) fn cause(outcome: &Expectation) -> Option<(&str, String)> {
    let Refusal { kind, message } = outcome.refusal.as_ref()?;
    let words = message.chars().filter(|it| it.is_alphabetic() && !message.ends_with(" failed\""));
    Some((kind, words.take(16).collect()))
}
