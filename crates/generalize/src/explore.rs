//! Runs a template's instances to see what they do: each setting alone, and then combinations that start from those
//! with the rarest outcomes.

use std::collections::{BTreeSet, HashMap, HashSet};

use fastrand::Rng;
use itertools::Itertools;
use proviso_domain::{Author, Stage};
use proviso_languages::{Body, LanguageError};
use proviso_plans::expectation::{Expectation, Fact};
use proviso_plans::script::words_of;
use proviso_plans::template::{Filled, Point, Settings, Template};

use crate::{Lab, Origin};

/// How many instances of each template run in each wave. A wave is one build.
const WAVES: [usize; 5] = [200, 100, 100, 80, 60];
const MAX_SETTINGS: usize = 5;

pub struct Explored<'o> {
    pub origin: &'o Origin<'o>,
    pub template: Template,
    pub author: Author,
    /// Those that people have decided about, which are run whatever else is.
    pub pinned: Vec<Settings>,
    /// Those that ran to their end. The first is the initial test.
    pub instances: Vec<Instance>,
    /// For each named instance that did not, why.
    pub problems: Vec<String>,
    tried: HashSet<Filled>,
    random: Rng,
}

#[derive(Clone)]
pub struct Instance {
    pub settings: Settings,
    pub filled: Filled,
    pub observed: Expectation,
}

impl<'o> Explored<'o> {
    pub fn new(origin: &'o Origin<'o>, template: Template, author: Author, pinned: Vec<Settings>) -> Self {
        let (instances, problems, tried) = Default::default();
        Self { origin, template, author, pinned, instances, problems, tried, random: Rng::with_seed(1) }
    }

    /// Nothing if the test did not run as it was read.
    pub fn initial(&self) -> Option<&Instance> {
        self.instances.first().filter(|it| it.settings.is_empty())
    }

    pub fn outcomes(&self) -> HashMap<&Settings, &Expectation> {
        self.instances.iter().map(|it| (&it.settings, &it.observed)).collect()
    }

    /// The points that were seen to change an outcome. A value that only comes out as it went in is incidental.
    pub fn telling_points(&self) -> BTreeSet<&str> {
        let (outcomes, mut telling) = (self.outcomes(), BTreeSet::new());
        for Instance { settings, observed, .. } in &self.instances {
            for (point, setting) in settings {
                let Some(before) = outcomes.get(&without(settings, point)) else { continue };
                let is_echo = |literal: &str| {
                    words_of(literal)
                        .last()
                        .is_none_or(|word| words_of(setting).any(|it| it.eq_ignore_ascii_case(word)))
                };
                let mut changed = observed.facts.iter().filter(|fact| !before.facts.contains(fact));
                if observed.refusal != before.refusal
                    || changed.any(|fact| !is_echo(&fact.literal) || observed.facts.len() == 1)
                {
                    telling.insert(point.as_str());
                    telling.extend(self.needs(point).map(|(other, _)| other.as_str()));
                }
            }
        }
        telling
    }

    fn named(&self) -> Vec<Settings> {
        let named = self.template.instances.iter().map(|it| it.settings.clone());
        [Settings::new()].into_iter().chain(named).chain(self.pinned.iter().cloned()).collect()
    }

    /// Each point's first setting, then each one's second, and so on.
    fn singles(&self) -> Vec<Settings> {
        let all = self.template.points.iter().flat_map(|point| {
            let single = |setting: &String| self.with(Settings::new(), point, setting);
            point.settings.iter().map(single).enumerate()
        });
        all.sorted_by_key(|(place, _)| *place).map(|(_, settings)| self.without_own(settings)).collect()
    }

    /// Also with the settings that the point needs.
    fn with(&self, mut settings: Settings, point: &Point, setting: &str) -> Settings {
        settings.insert(point.name.clone(), setting.into());
        settings.extend(self.needs(&point.name).cloned());
        settings
    }

    pub(crate) fn needs(&self, point: &str) -> impl Iterator<Item = &(String, String)> {
        let of = |point: &str| self.template.point(point)?.needs.as_ref();
        std::iter::successors(of(point), move |(other, _)| of(other)).take(self.template.points.len())
    }

    /// The accepted instances with the least and the greatest first number, which is where floors and caps act.
    pub(crate) fn extremes(&self) -> Vec<&Instance> {
        let number =
            |fact: &Fact| fact.literal.trim_matches(|it: char| !it.is_ascii_digit() && it != '-').parse::<f64>().ok();
        let subject = self.instances[0].observed.facts.iter().find(|it| number(it).is_some()).map(|it| &it.subject);
        let sized = self.instances.iter().filter_map(|it| {
            let own = number(it.observed.facts.iter().find(|it| Some(&it.subject) == subject)?)?;
            (own > 0.0 && it.observed.refusal.is_none()).then_some((own, it))
        });
        let [least, most] = [1.0, -1.0].map(|sign| {
            sized.clone().min_by(|(a, one), (b, other)| {
                (sign * a).total_cmp(&(sign * b)).then(one.settings.len().cmp(&other.settings.len()))
            })
        });
        least.into_iter().chain(most).map(|(_, it)| it).collect()
    }

    fn without_own(&self, mut settings: Settings) -> Settings {
        settings.retain(|name, setting| self.template.point(name).is_none_or(|point| point.own != *setting));
        settings
    }

    fn combinations(&mut self, count: usize) -> Vec<Settings> {
        let (telling, mut random) = (self.telling_points(), self.random.clone());
        let groups = self
            .instances
            .iter()
            .skip(1)
            .into_group_map_by(|it| (&it.observed.refusal, it.settings.keys().collect_vec()));
        let groups = groups.into_values().sorted_by_key(|group| &group[0].settings).collect_vec();
        let (accepted, refused): (Vec<_>, Vec<_>) =
            groups.iter().partition(|group| group[0].observed.refusal.is_none());
        // A switch that changes nothing by itself often does once another is set.
        let weight = |name: &str, settings: usize| {
            if telling.contains(name) {
                3
            } else {
                usize::from(settings > 0) + usize::from((1..=2).contains(&settings))
            }
        };
        let points = self
            .template
            .points
            .iter()
            .flat_map(|it| std::iter::repeat_n(it, weight(&it.name, it.settings.len())))
            .collect_vec();
        let extremes = self.extremes();
        let mut draw = || {
            let from =
                if accepted.is_empty() || !refused.is_empty() && random.u8(..4) == 0 { &refused } else { &accepted };
            let group = random.choice(from)?;
            let is_climbing = random.u8(..4) == 0;
            let start = random.choice(if is_climbing && !extremes.is_empty() { &extremes } else { &**group })?;
            let is_full = start.settings.len() >= MAX_SETTINGS;
            let point = random.choice(&points).filter(|it| !is_full || start.settings.contains_key(&it.name))?;
            Some(self.with(start.settings.clone(), point, random.choice(&point.settings)?))
        };
        let drawn = (0..count * 3).filter_map(|_| draw()).collect();
        self.random = random;
        drawn
    }
}

pub(crate) fn without(settings: &Settings, point: &str) -> Settings {
    settings.iter().filter(|(name, _)| *name != point).map(|(name, setting)| (name.clone(), setting.clone())).collect()
}

impl Lab<'_> {
    /// Runs the initial test as it was read, and the instances that have a name.
    pub fn try_named(&mut self, all: &mut [&mut Explored<'_>]) -> Result<(), LanguageError> {
        all.iter_mut().for_each(|it| (it.instances, it.problems, it.tried) = Default::default());
        self.wave(all, usize::MAX, |it| it.named())
    }

    pub fn explore(&mut self, all: &mut [&mut Explored<'_>]) -> Result<(), LanguageError> {
        for (wave, count) in WAVES.into_iter().enumerate() {
            self.monitor.advance(Stage::Grow, wave, WAVES.len());
            self.wave(all, count, |it| if wave == 0 { it.singles() } else { it.combinations(count) })?;
        }
        Ok(())
    }

    fn wave(
        &mut self,
        all: &mut [&mut Explored<'_>],
        most: usize,
        draw: impl Fn(&mut Explored<'_>) -> Vec<Settings>,
    ) -> Result<(), LanguageError> {
        let (mut entries, mut drawn) = (Vec::new(), Vec::new());
        for (at, explored) in all.iter_mut().enumerate() {
            let filled = draw(explored)
                .into_iter()
                .filter_map(|settings| Some((explored.template.fill(&settings).ok()?, settings)));
            let fresh = filled.filter(|(filled, _)| explored.tried.insert(filled.clone())).take(most).collect_vec();
            entries.extend(fresh.iter().map(|(filled, _)| self.entry(explored.origin, Body::Scout(filled.clone()))));
            drawn.extend(fresh.into_iter().map(|it| (at, it)));
        }
        let mut ran = self.run(&entries)?;
        for (entry, (at, (filled, settings))) in entries.iter().zip(drawn) {
            let (explored, name) = (&mut all[at], &entry.sketch.name);
            let named =
                explored.template.instances.iter().find(|it| it.settings == settings).map(|it| it.name.as_str());
            match (ran.scouted.remove(name), named.or(settings.is_empty().then_some("the test itself"))) {
                (Some(observed), _) => explored.instances.push(Instance { settings, filled, observed }),
                (None, Some(label)) => {
                    let said = Some(ran.complaint(name)).filter(|_| ran.passed(name) != Some(true));
                    let problem =
                        format!("“{label}”: {}", said.unwrap_or("it fails in set-up, crashes or does not end"));
                    explored.problems.push(problem);
                }
                (None, None) => {}
            }
        }
        Ok(())
    }
}
