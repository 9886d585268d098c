//! Runs one test function until each of its subtests has a verdict.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::Verdict;
use proviso_sandbox::{Ending, Outcome};

use super::crash::Focal;
use super::render::DEADLOCK;
use super::workshop::{Binary, Workshop};
use crate::LanguageError;

/// The binary reports each subtest as it starts and ends, so silence is a subtest that takes this long.
const CASE_DEADLINE: Duration = Duration::from_secs(5);
/// After this many, a test's remaining cases are not run.
const MAX_TIMEOUTS: usize = 5;
/// Keeps the `-test.run` pattern within what one argument can hold.
const MAX_SUBTESTS_PER_PROCESS: usize = 200;
const MAX_OUTPUT_BYTES: usize = 2000;
/// Under `-test.v=test2json` this starts the runner's own lines, even after a print that left its line open.
const FRAME: char = '\x16';

pub struct Judged {
    pub verdict: Verdict,
    pub output: String,
}

struct Runner<'a> {
    workshop: &'a Workshop,
    binary: &'a Binary,
    test: &'a str,
    focal: &'a Focal,
}

/// What a process printed about one subtest.
struct Report<'a> {
    subtest: &'a str,
    /// None if the process ended first.
    verdict: Option<Verdict>,
    output: String,
}

/// A subtest that does not pass is run again in a new process, and is flaky if it then does.
pub fn judge(
    workshop: &Workshop,
    binary: &Binary,
    test: &str,
    subtests: &[&str],
    focal: &Focal,
) -> Result<BTreeMap<String, Judged>, LanguageError> {
    let runner = Runner { workshop, binary, test, focal };
    let mut judged = runner.run_all(subtests.to_vec())?;
    let failed = subtests.iter().filter(|name| !matches!(judged[**name].verdict, Verdict::Agrees | Verdict::DidNotRun));
    for (name, _) in
        runner.run_all(failed.copied().collect())?.into_iter().filter(|(_, again)| again.verdict == Verdict::Agrees)
    {
        judged.entry(name).and_modify(|first| first.verdict = Verdict::Flaky);
    }
    Ok(judged)
}

impl Runner<'_> {
    /// Starts a new process for the rest whenever a subtest takes one down.
    fn run_all(&self, mut pending: Vec<&str>) -> Result<BTreeMap<String, Judged>, LanguageError> {
        let mut judged = BTreeMap::<String, Judged>::new();
        while !pending.is_empty() {
            let outcome = self.run(&pending[..pending.len().min(MAX_SUBTESTS_PER_PROCESS)])?;
            judged.extend(self.read(&outcome).into_iter().filter(|(name, _)| pending.contains(&name.as_str())));
            let before = pending.len();
            pending.retain(|name| !judged.contains_key(*name));
            let output = if pending.len() == before {
                format!("the test never started: {}", self.focal.crash(&outcome).message)
            } else if judged.values().filter(|it| it.verdict == Verdict::TimedOut).count() >= MAX_TIMEOUTS {
                format!("{MAX_TIMEOUTS} earlier cases timed out")
            } else {
                continue;
            };
            let not_run =
                |name: &str| (name.to_owned(), Judged { verdict: Verdict::DidNotRun, output: output.clone() });
            judged.extend(pending.drain(..).map(not_run));
        }
        Ok(judged)
    }

    fn run(&self, subtests: &[&str]) -> Result<Outcome, LanguageError> {
        let pattern =
            format!("-test.run=^{}$/^({})$", self.test, subtests.iter().map(|name| regex::escape(name)).join("|"));
        let mut job = self.workshop.job(self.binary).arguments(["-test.v=test2json", &pattern]);
        job.limits.silence = Some(CASE_DEADLINE);
        self.workshop.run(&job)
    }

    fn read(&self, outcome: &Outcome) -> Vec<(String, Judged)> {
        let mut reports = self.reports(&outcome.stdout);
        // The runner reports a subtest that panics as failed, and then dies.
        let panicked = outcome.ending == Ending::Exited(2) && outcome.stderr.contains("panic: ");
        let is_cut_short =
            |last: &mut Report| last.verdict.is_none() || panicked && last.verdict != Some(Verdict::Agrees);
        if let Some(mut last) = reports.pop_if(is_cut_short) {
            let crash = self.focal.crash(outcome);
            last.verdict = Some(match outcome.ending {
                Ending::TimedOut => Verdict::TimedOut,
                _ if crash.message.ends_with(DEADLOCK) => Verdict::TimedOut,
                _ if crash.in_focal => Verdict::Crashed,
                _ => Verdict::FailedInSetUp,
            });
            last.output = format!("{}\n{}", crash.message, last.output);
            // Output and memory add up over subtests, so one is blamed for them only when it had the process to itself.
            if reports.is_empty() || matches!(outcome.ending, Ending::Exited(_) | Ending::TimedOut) {
                reports.push(last);
            }
        }
        let judged = |report: Report| {
            Some((report.subtest.to_owned(), Judged { verdict: report.verdict?, output: report.tidy_output() }))
        };
        reports.into_iter().filter_map(judged).collect()
    }

    fn reports<'o>(&self, stdout: &'o str) -> Vec<Report<'o>> {
        let mut reports: Vec<Report> = Vec::new();
        for frame in stdout.split(FRAME).skip(1) {
            let (line, output) = frame.split_once('\n').unwrap_or((frame, ""));
            let Some((_, event, name)) = line.split_whitespace().next_tuple() else { continue };
            let Some(subtest) = name.strip_prefix(self.test).and_then(|rest| rest.strip_prefix('/')) else { continue };
            if event == "RUN" {
                reports.push(Report { subtest, verdict: None, output: String::new() });
            }
            let Some(report) = reports.last_mut().filter(|report| report.subtest == subtest) else { continue };
            match event {
                "PASS:" => report.verdict = Some(Verdict::Agrees),
                "FAIL:" => report.verdict = Some(Verdict::Disagrees),
                "SKIP:" => report.verdict = Some(Verdict::DidNotRun),
                _ => report.output += output,
            }
        }
        reports
    }
}

impl Report<'_> {
    /// Where there is too much, the start and the end, which holds the test's own message.
    fn tidy_output(&self) -> String {
        if self.verdict == Some(Verdict::Agrees) {
            return String::new();
        }
        let text = self.output.trim();
        let (head, tail) =
            (text.floor_char_boundary(MAX_OUTPUT_BYTES / 2), text.len().saturating_sub(MAX_OUTPUT_BYTES / 2));
        let text = if tail > head {
            format!("{}\n…\n{}", &text[..head], &text[text.ceil_char_boundary(tail)..])
        } else {
            text.to_owned()
        };
        text.lines().map(|line| line.replace(char::is_control, "").trim().to_owned()).join("\n")
    }
}
