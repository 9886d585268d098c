//! Makes a scenario and a test of each instance that was kept, with the oracles that it could have.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{
    Assertion, Candidate, CaseResult, Checked, CodeValue, Constraint, ConstraintKind, Control, Finding, FindingId,
    Monitor, Oracle, Review, Scenario, ScenarioId, ScenarioResult, TestName, Verdict, digest,
};
use proviso_generalize::{Entry, Explored, Instance, Lab, Origin, Ran};
use proviso_languages::{Bench, Body, LanguageError, Sketch};
use proviso_plans::expectation::{Expectation, Refusal, split_outside};
use proviso_plans::script::words_of;
use proviso_plans::template::{Settings, Template, marker};
use proviso_review::carry_scenarios;

use super::Growth;
use super::linking::Documented;

const MAX_SETTING_CHARS: usize = 28;

pub struct Grown<'o> {
    pub origin: &'o Origin<'o>,
    pub instance: Instance,
    /// As implemented.
    pub primary: Expectation,
    pub documented: Option<Documented>,
    name: String,
    /// Each setting, in words.
    departures: Vec<String>,
    adds: String,
    initial: Expectation,
    /// Those that the template gives.
    alternatives: Vec<String>,
}

/// A few words for each setting.
pub fn label(template: &Template, settings: &Settings) -> String {
    let words = |(point, setting): (&String, &String)| {
        let [own, new] = [template.point(point).map_or("", |it| &it.own), setting].map(|it| template.plain(it));
        let value = split_outside(&new, ": ")
            .into_iter()
            .chain(split_outside(&new, "=").into_iter().skip(1))
            .last()
            .unwrap_or(&new);
        let old: HashSet<_> = words_of(&own).collect();
        let (mut changed, is_day) = (
            words_of(value).filter(|it| !old.contains(it)),
            value.contains(", ") && words_of(value).any(|it| it.len() == 4 && it.parse::<u16>().is_ok()),
        );
        let shown = match changed.clone().collect_vec()[..] {
            _ if template.points.iter().any(|it| {
                it.needs.as_ref().is_some_and(|it| (&it.0, &it.1) == (point, setting))
                    && setting.contains(&marker(&it.name))
            }) =>
            {
                "given".into()
            }
            [first, ..] if first.starts_with("failing") => {
                format!("failing {}", changed.next_back().unwrap_or(first).rsplit('_').next().unwrap_or(first))
            }
            [] if value.starts_with('"') && value.len() > 2 => value.chars().take(MAX_SETTING_CHARS).collect(),
            [] if new.len() > own.len() => "longer".into(),
            [] if new.len() == own.len() => "reordered".into(),
            [] if ["[]", "()", "{}", "\"\""].iter().any(|it| new.ends_with(it)) => "empty".into(),
            [] => "shorter".into(),
            _ if is_day => words_of(value).filter(|it| it.parse::<u16>().is_ok()).take(3).join("-"),
            _ if value.len() <= MAX_SETTING_CHARS && !value.contains(char::is_alphabetic) => {
                let bare = value.replace('"', "");
                bare.strip_prefix('-').map_or(bare.clone(), |size| format!("minus {size}"))
            }
            _ => changed.join(" ").chars().take(MAX_SETTING_CHARS).collect(),
        };
        format!("{} {shown}", point.trim_end_matches(|it: char| it.is_numeric() || it == ' '))
    };
    Some(settings.iter().map(words).join(", ")).filter(|it| !it.is_empty()).unwrap_or("as it is".into())
}

impl<'o> Grown<'o> {
    pub fn new(
        explored: &Explored<'o>,
        template: &Template,
        instance: Instance,
        primary: Expectation,
        adds: String,
    ) -> Self {
        let named = template.instances.iter().find(|it| it.settings == instance.settings);
        let departure = |(point, setting): (&String, &String)| {
            format!("{point}: {}", template.plain(setting).split_whitespace().join(" "))
        };
        Self {
            origin: explored.origin,
            name: named.map_or_else(|| label(template, &instance.settings), |it| it.name.clone()),
            alternatives: named.map(|it| it.alternatives.clone()).unwrap_or_default(),
            departures: instance.settings.iter().map(departure).collect(),
            initial: explored.initial().map(|it| it.observed.clone()).unwrap_or_default(),
            documented: None,
            instance,
            primary,
            adds,
        }
    }

    fn scenario(&self) -> Scenario {
        let (template, settings) = (self.origin.id(), self.instance.settings.clone());
        let constraints =
            [(ConstraintKind::Parameter, self.adds.clone()), (ConstraintKind::Result, self.primary.to_string())];
        Scenario {
            id: ScenarioId::derive(
                [template.as_str()].into_iter().chain(settings.iter().flat_map(|(a, b)| [a.as_str(), b])),
            ),
            name: format!("{}: {}", self.origin.test().name, self.name),
            requirement: self.documented.as_ref().map(|it| it.quote.requirement.clone()),
            preconditions: self.departures.clone(),
            action: format!("Call {}", self.origin.function.id),
            expected_outcome: self.documented.as_ref().map_or(self.primary.to_string(), |it| it.expected.clone()),
            constraints: constraints.map(|(kind, description)| Constraint { kind, description }).into(),
            review: Review { basis: digest([&self.origin.test().source]), ..Review::proposed_by_engine() },
            growth: Some(proviso_domain::Growth { template, settings }),
            ..Scenario::default()
        }
    }

    /// Nothing where the document is expected and the code departs from it: the rule's own test shows that.
    fn expectation(&self, oracle: &Oracle) -> Option<Expectation> {
        let text = match oracle {
            Oracle::Documented if self.documented.as_ref().is_some_and(|it| !it.agrees) => return None,
            Oracle::Reading { row: text } | Oracle::Custom { outcome: text } => text,
            Oracle::Implemented { observed }
                if let Some(Assertion::Returns(CodeValue::Text(text))) = observed.values().next() =>
            {
                text
            }
            Oracle::Documented | Oracle::Implemented { .. } => return Some(self.primary.clone()),
        };
        text.parse().ok()
    }

    /// The default comes first.
    fn candidates(&self, chosen: &Oracle) -> Vec<Candidate> {
        let candidate = |oracle: Oracle, title: &str, reason: String| {
            let expectation = self.expectation(&oracle);
            let documented = self.documented.as_ref().filter(|_| oracle == Oracle::Documented);
            Candidate {
                title: title.into(),
                reason,
                example_inputs: self.departures.join(", "),
                example_expected: documented
                    .map(|it| it.expected.clone())
                    .or(expectation.as_ref().map(ToString::to_string))
                    .unwrap_or_default(),
                agrees: expectation.is_some_and(|it| it.is_met_by(&self.instance.observed)),
                oracle,
            }
        };
        let documented = self.documented.iter().map(|it| {
            candidate(
                Oracle::Documented,
                "As documented",
                format!("What {} says of {}.", it.quote.at.cite(&it.quote.document), it.inputs),
            )
        });
        let observed = [("outcome".into(), Assertion::Returns(CodeValue::Text(self.primary.to_string())))].into();
        let guard = "What the code did. It guards against change, and says nothing about being right.";
        let implemented = candidate(Oracle::Implemented { observed }, "As implemented", guard.into());
        let frozen = matches!(chosen, Oracle::Implemented { observed } if !observed.is_empty());
        let frozen = frozen.then(|| candidate(chosen.clone(), "As implemented when chosen", guard.into()));

        let mut unchanged = self.initial.clone();
        unchanged.facts.retain(|fact| self.primary.literal_of(&fact.subject).is_some());
        let opposite =
            Expectation { refusal: self.primary.refusal.is_none().then(Refusal::default), facts: Vec::new() };
        let given = self
            .alternatives
            .iter()
            .map(|it| (it.clone(), "Another intent", "The template gives it as what a developer might want."));
        let others = given.chain([
            (unchanged.to_string(), "As the initial test", "If these settings should make no difference."),
            (
                opposite.to_string(),
                if opposite.refusal.is_some() { "Refused" } else { "Accepted" },
                "If the code should decide the other way.",
            ),
        ]);
        let others = others.filter(|(text, ..)| !text.starts_with("refused") || self.origin.function.can_refuse());
        let others = others.map(|(row, title, reason)| candidate(Oracle::Reading { row }, title, reason.into()));
        let custom = matches!(chosen, Oracle::Custom { .. })
            .then(|| candidate(chosen.clone(), "Custom", "A reviewer wrote it.".into()));
        let all = documented
            .chain([implemented])
            .chain(frozen)
            .chain(others.filter(|it| !it.agrees).unique_by(|it| it.example_expected.clone()));
        all.chain(custom).dedup_by(|a, b| a.oracle == b.oracle).collect()
    }

    fn comments(&self, scenario: &Scenario) -> Vec<String> {
        let quote =
            self.documented.iter().map(|it| format!("{}: {}", it.quote.at.cite(&it.quote.document), it.quote.text));
        let choice = matches!(scenario.chosen_oracle(), Oracle::Reading { .. } | Oracle::Custom { .. });
        quote.chain(choice.then(|| "A reviewer chose what this expects.".into())).collect()
    }
}

impl Growth<'_> {
    /// Writes the tests, runs those very files, and adds all to the run's results.
    pub fn finish(self, checked: &mut Checked, bench: &mut dyn Bench, monitor: &Monitor) -> Result<(), LanguageError> {
        let scenarios = carry_scenarios(self.grown.iter().map(Grown::scenario).collect(), &self.earlier);
        let (mut names, mut tested) = (HashSet::new(), Vec::new());
        for (grown, scenario) in self.grown.iter().zip(&scenarios).filter(|(_, it)| !it.review.is_rejected()) {
            let Grown { origin, instance, .. } = grown;
            let mut free = (1..).map(|copy| origin.source.test_name(&origin.test().name, &grown.name, copy));
            let name = free.find(|name| names.insert(name.clone())).expect("the names never end");
            let body = grown.expectation(scenario.chosen_oracle()).map(|it| Body::Test(instance.filled.clone(), it));
            let sketch = body.map(|body| Sketch { origin: origin.at, name, comments: grown.comments(scenario), body });
            tested.push((grown, scenario, sketch.map(|sketch| Entry { origin, sketch })));
        }
        let lab = &mut Lab::new(bench, monitor);
        let entries = tested.iter().filter_map(|(.., entry)| entry.clone()).collect_vec();
        let (first, failing) = (lab.run(&entries)?, |ran: &Ran, it: &Entry| ran.passed(&it.sketch.name) == Some(false));
        let second = lab.run(&entries.iter().filter(|it| failing(&first, it)).cloned().collect_vec())?;
        let verdict = |entry: &Entry| match first.passed(&entry.sketch.name) {
            Some(true) => Verdict::Agrees,
            Some(false) if failing(&second, entry) => Verdict::Disagrees,
            Some(false) => Verdict::Flaky,
            None if first.refused.contains_key(&entry.sketch.name) => Verdict::DidNotBuild,
            None => Verdict::DidNotRun,
        };
        // A failing test is handed over only where a person chose what it expects.
        let is_wanted = |scenario: &Scenario, it: &Entry| {
            verdict(it) == Verdict::Agrees || verdict(it) == Verdict::Disagrees && scenario.oracle.is_some()
        };
        let files = lab.files(
            &tested
                .iter()
                .filter_map(|(_, it, entry)| entry.as_ref().filter(|entry| is_wanted(it, entry)))
                .collect_vec(),
        )?;
        let homes: HashMap<_, _> =
            files.iter().flat_map(|(file, names)| names.iter().map(|name| (name, &file.path))).collect();

        let report = &mut checked.report;
        for (grown, scenario, entry) in &tested {
            let oracle = scenario.chosen_oracle().clone();
            let own = entry.as_ref().map(|it @ Entry { sketch: Sketch { name, .. }, .. }| CaseResult {
                test: TestName {
                    file: homes.get(name).map(|it| it.to_string()).unwrap_or_default(),
                    name: name.clone(),
                },
                inputs: grown.name.clone(),
                arguments: grown.departures.join(", "),
                expected: grown.expectation(&oracle).unwrap_or_default().to_string(),
                actual: grown.primary.to_string(),
                verdict: verdict(it),
                output: if verdict(it) == Verdict::Agrees { String::new() } else { first.complaint(name).into() },
            });
            let by_rule = || {
                report.cases().find(|it| grown.documented.as_ref().is_some_and(|own| own.inputs == it.inputs)).cloned()
            };
            let cases = Vec::from_iter(own.or_else(by_rule));
            match cases.first().filter(|_| entry.is_some() && scenario.oracle.is_some()) {
                Some(case) if case.verdict == Verdict::Disagrees => {
                    report.findings.push(finding(grown, scenario, case, lab.bench))
                }
                Some(case) if case.verdict != Verdict::Agrees => report.errors.push(format!(
                    "the test of “{}” gave no answer: {}. {}",
                    scenario.name,
                    case.verdict.label(),
                    case.output
                )),
                _ => {}
            }
            let (verdict, candidates) =
                (cases.first().map_or(Verdict::Disagrees, |it| it.verdict), grown.candidates(&oracle));
            report.scenarios.push(ScenarioResult { scenario: scenario.id.clone(), verdict, oracle, cases, candidates });
            report.functions.insert(grown.origin.function.id.clone(), grown.origin.function.listing.clone());
        }
        report.warnings.extend(
            self.skipped.iter().map(|it| {
                format!("The test “{}” in {} was not grown, because {}", it.test.name, it.test.file, it.reason)
            }),
        );
        (report.templates, report.skipped) = (self.results, self.skipped);
        checked.tests.extend(files.iter().map(|(file, _)| file.clone()));
        checked.knowledge.scenarios.extend(scenarios.iter().cloned());
        Ok(())
    }
}

/// The initial test is its control: the same steps with other settings, which passes.
fn finding(grown: &Grown<'_>, scenario: &Scenario, case: &CaseResult, bench: &dyn Bench) -> Finding {
    let function = &grown.origin.function.id;
    Finding {
        id: FindingId::derive([scenario.id.as_str()]),
        function: function.clone(),
        suspect: None,
        title: format!("{} does not do what a reviewer chose for “{}”", grown.origin.function.name(), grown.name),
        rule: Default::default(),
        scenarios: vec![scenario.id.clone()],
        quotes: grown.documented.iter().map(|it| it.quote.clone()).collect(),
        tests: vec![case.test.clone()],
        command: bench.command(function, &case.test),
        case: case.clone(),
        failing_cases: 1,
        control: Some(Control { inputs: grown.origin.test().name.clone(), actual: "what its author expected".into() }),
        hint: None,
        doubt: None,
        triage: None,
    }
}
