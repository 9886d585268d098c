//! Probes: drivers that are compiled once and then called with any arguments. `probe.go` is their other half.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use proviso_domain::{Arguments, CodeIndex, Driver, Observation, TestFile};
use proviso_sandbox::Ending;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

use super::crash::{Crash, Focal};
use super::render::{Namespace, RenderedDriver, Signature};
use super::survey::Survey;
use super::workshop::{Binary, OwnTests, Workshop};
use crate::LanguageError;
use crate::text::in_folder;

/// The leading underscore keeps it out of `./...`.
const HARNESS_FOLDER: &str = "_provisoprobe";
/// A call that kills the process costs a new one. After this many, the remaining calls are not run.
const MAX_DEATHS: usize = 20;

pub struct BuiltProbe {
    binary: Arc<Binary>,
    /// What the binary knows the driver by.
    name: String,
    signature: Signature,
    focal: Focal,
}

#[derive(Deserialize)]
struct Reply {
    kind: ReplyKind,
    #[serde(default)]
    text: String,
    #[serde(default)]
    stack: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum ReplyKind {
    Ready,
    Returned,
    Refused,
    Panicked,
    TimedOut,
}

type Built = Result<BuiltProbe, String>;

pub fn build(
    workshop: &Workshop,
    survey: &Survey,
    index: &CodeIndex,
    drivers: &[Driver],
) -> Result<Vec<Built>, LanguageError> {
    let package_of = |driver: &Driver| index.functions.get(&driver.function).map(|function| &function.symbol.package);
    let borrows =
        |driver: &Driver| package_of(driver).and_then(|path| survey.0.get(path)).is_some_and(|it| it.lends_to(driver));
    let by_package = drivers.iter().enumerate().into_group_map_by(|(_, driver)| (package_of(driver), borrows(driver)));
    let built =
        by_package.into_par_iter().map(|(_, drivers)| match Namespace::of_driver(index, survey, drivers[0].1) {
            Ok(namespace) => build_package(workshop, &namespace, &drivers),
            Err(cause) => Ok(drivers.iter().map(|(place, _)| (*place, Err(cause.clone()))).collect()),
        });
    let in_order: BTreeMap<usize, Built> = built.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    Ok(in_order.into_values().collect())
}

/// Each driver gets a file of its own, so that the compiler's messages tell which is at fault.
fn build_package(
    workshop: &Workshop,
    namespace: &Namespace,
    drivers: &[(usize, &Driver)],
) -> Result<Vec<(usize, Built)>, LanguageError> {
    let home = in_folder(&workshop.module.member_of(&namespace.package.folder).folder, HARNESS_FOLDER);
    let harness = format!("provisoprobe \"{}\"", workshop.module.import_path(&home));
    let package = namespace.package;
    let (mut built, mut files, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
    let mut top = namespace.top_names();
    for &(place, driver) in drivers {
        let rendered = Signature::of(namespace, driver).and_then(|signature| {
            Ok((RenderedDriver::new(namespace, driver, &signature, &Arguments::new(), &mut top)?, signature))
        });
        match rendered {
            Ok((RenderedDriver { header, body, declarations }, signature)) => {
                let name = format!("proviso_probe_{place}_test.go");
                // The directives make the compiler count lines as the driver's source text has them.
                let after = body.split('\n').count() + 2;
                let code = format!(
                    "func init() {{\nprovisoprobe.Register(\"{place}\", {header} {{\n//line {name}:1\n{body}\n}})\n}}\n\
                     //line {name}:{after}\n{declarations}\n"
                );
                let text =
                    format!("package {}\nimport {harness}\n{}{code}", package.name, namespace.imports_for(&code));
                files.push(TestFile { path: package.file(&name), text });
                candidates.push((place, driver, signature));
            }
            Err(cause) => built.push((place, Err(cause))),
        }
    }
    // The package's own tests may have a TestMain. Files start in the order of their names, so this one is last.
    let main = format!("package {}\nimport {harness}\nfunc init() {{ provisoprobe.Serve() }}\n", package.name);
    let support = [
        TestFile { path: package.file("zzz_proviso_probe_test.go"), text: main },
        TestFile { path: format!("{home}/harness.go"), text: include_str!("probe.go").to_owned() },
    ];
    let own_tests = if package.lends_to(drivers[0].1) { OwnTests::Included } else { OwnTests::Hidden };
    let mut sifted = workshop.sift(package, &files, &support, own_tests)?;
    let binary = sifted.binary.map(Arc::new);
    for (file, (place, driver, signature)) in candidates.into_iter().enumerate() {
        let focal = Focal::new(
            &workshop.module,
            namespace.function(&driver.function).expect("it rendered"),
            signature.plan.as_ref(),
        );
        let probe = match (sifted.errors.remove(&file), &binary) {
            (None, Some(binary)) => {
                Ok(BuiltProbe { binary: binary.clone(), name: place.to_string(), signature, focal })
            }
            (error, _) => Err(error.unwrap_or_default()),
        };
        built.push((place, probe));
    }
    Ok(built)
}

impl BuiltProbe {
    pub fn observe(&self, workshop: &Workshop, calls: &[Arguments]) -> Result<Vec<Observation>, LanguageError> {
        let mut fitting = Vec::new();
        let misfits = calls.iter().map(|call| self.encode(call).map(|texts| fitting.push(texts)).err()).collect_vec();
        let mut observed = Vec::new();
        for _ in 0..=MAX_DEATHS {
            if observed.len() >= fitting.len() || observed.last() == Some(&Observation::TimedOut) {
                break;
            }
            observed.extend(self.run(workshop, &fitting[observed.len()..])?);
        }
        let mut observed = observed.into_iter();
        let observation = |misfit: Option<String>| match misfit {
            Some(message) => Observation::Crashed { message, in_focal: false },
            None => observed.next().unwrap_or(Observation::NotRun),
        };
        Ok(misfits.into_iter().map(observation).collect())
    }

    fn encode(&self, call: &Arguments) -> Result<Vec<Json>, String> {
        self.signature.inputs.iter().map(|input| Ok(input.given.argument(&input.key, call)?.into_json())).collect()
    }

    /// Observes as many of the calls as one process survives, and always at least one.
    fn run(&self, workshop: &Workshop, calls: &[Vec<Json>]) -> Result<Vec<Observation>, LanguageError> {
        let mut job = workshop.job(&self.binary).arguments([&self.name]);
        job.input = serde_json::to_vec(calls).expect("texts always serialise");
        let outcome = workshop.run(&job)?;
        let lines = outcome.stdout.lines().filter_map(|line| line.strip_prefix('\x1e'));
        let mut replies = lines.filter_map(|line| serde_json::from_str::<Reply>(line).ok());
        if replies.next().is_none_or(|reply| reply.kind != ReplyKind::Ready) {
            let message = format!("the package failed as it started: {}", self.focal.crash(&outcome).message);
            return Ok(vec![Observation::Crashed { message, in_focal: false }; calls.len()]);
        }
        let observed = replies.filter_map(|reply| self.observation(reply)).take(calls.len());
        let mut observed = observed.take_while_inclusive(|it| *it != Observation::TimedOut).collect_vec();
        // Output, memory and time add up over calls, so only a call that had the process to itself is blamed for them.
        let is_to_blame = observed.is_empty() || matches!(outcome.ending, Ending::Exited(_));
        if observed.len() < calls.len() && observed.last() != Some(&Observation::TimedOut) && is_to_blame {
            let Crash { message, in_focal } = self.focal.crash(&outcome);
            observed.push(match outcome.ending {
                Ending::TimedOut => Observation::TimedOut,
                _ => Observation::Crashed { message, in_focal },
            });
        }
        Ok(observed)
    }

    fn observation(&self, Reply { kind, text, stack }: Reply) -> Option<Observation> {
        Some(match kind {
            ReplyKind::Ready => return None,
            ReplyKind::Returned => {
                Observation::Returned(self.signature.returns.as_ref().map(|scalar| scalar.read(&text)))
            }
            ReplyKind::Refused => Observation::Refused(text),
            ReplyKind::Panicked => Observation::Crashed { message: text, in_focal: self.focal.is_on(&stack) },
            ReplyKind::TimedOut => Observation::TimedOut,
        })
    }
}
