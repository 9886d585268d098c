//! `proviso write` and `proviso try`: knowledge by hand, from a terminal.

use std::io::stdout;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use proviso_domain::{Binding, Conclusion, Knowledge, Monitor, Trial, counted};
use proviso_engine::{Aides, Repositories, Sheet, rule_name, rule_named};

use super::documents::{analyse, read_file, read_knowledge};
use super::{Running, cancel_on_stop, print, progress, replace};

const MAX_SHEET_BYTES: u64 = 4 << 20;

#[derive(Args)]
#[command(
    after_help = "A sheet holds `rule`, `bind`, `reject` and `requirement` blocks; docs/drivers.md describes them."
)]
pub struct Write {
    /// A requirement document, or a folder of them; may repeat
    #[arg(long, value_name = "PATH", required = true)]
    docs: Vec<PathBuf>,
    /// The knowledge file to change; it is made from the documents if it is missing
    #[arg(long, value_name = "FILE")]
    knowledge: PathBuf,
    /// A repository that bindings are checked against, with none of its code run; may repeat
    #[arg(long, value_name = "DIR")]
    repo: Vec<PathBuf>,
    /// Print a bind block for this rule to start from, and change nothing
    #[arg(long, value_name = "RULE", requires_all = ["to", "repo"])]
    draft: Option<String>,
    /// The function for --draft
    #[arg(long, value_name = "FUNCTION", requires = "draft")]
    to: Option<String>,
    /// Plain-text files of rules and bindings, applied all or not at all
    #[arg(value_name = "SHEET")]
    sheets: Vec<PathBuf>,
}

#[derive(Args)]
#[command(after_help = "It shows no expected value. It exits with 2 if a driver could not be called.")]
pub struct Try {
    /// The knowledge file
    #[arg(long, value_name = "FILE")]
    knowledge: PathBuf,
    /// A repository to call, which is never written to; may repeat
    #[arg(long, value_name = "DIR", required = true)]
    repo: Vec<PathBuf>,
    /// Try only this rule's bindings, whoever wrote them; may repeat
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    #[command(flatten)]
    running: Running,
}

impl Write {
    pub fn run(self) -> Result<()> {
        let documents = proviso_engine::read_documents(&self.docs)?;
        let previous = if self.knowledge.exists() { read_knowledge(&self.knowledge)? } else { Knowledge::default() };
        let sheets = self.sheets.iter().map(|path| read_sheet(path)).collect::<Result<Vec<_>>>()?;
        let knowledge = analyse(&Aides::default(), &documents, &previous, &Monitor::silent())?;
        let code = (!self.repo.is_empty()).then(|| Repositories::of(&self.repo));
        let (knowledge, notes) = proviso_engine::write_sheets(&knowledge, &documents, &sheets, code.as_ref())?;
        if let (Some(rule), Some(function), Some(code)) = (&self.draft, &self.to, &code) {
            return print(stdout(), &proviso_engine::bind_block(&knowledge, rule, function, code)?);
        }
        let file = self.knowledge.display();
        let last = if knowledge == previous {
            format!("{file} is unchanged")
        } else {
            replace(&self.knowledge, &proviso_engine::write_knowledge(&knowledge))?;
            format!("Wrote {file}")
        };
        print(stdout(), &[notes, vec![last]].concat().join("\n"))
    }
}

impl Try {
    pub async fn run(self) -> Result<Conclusion> {
        let knowledge = read_knowledge(&self.knowledge)?;
        let rules = self.rule.iter().map(|name| rule_named(&knowledge, name)).collect::<Result<Vec<_>, _>>()?;
        let is_wanted = |binding: &&Binding| match &rules[..] {
            _ if binding.review.is_rejected() => false,
            [] => {
                !binding.review.is_by_engine()
                    && knowledge.rule(&binding.rule).is_some_and(|rule| !rule.review.is_rejected())
            }
            rules => rules.contains(&binding.rule),
        };
        let bindings = Vec::from_iter(knowledge.bindings.iter().filter(is_wanted));
        ensure!(!bindings.is_empty(), "there is no binding to try; write a `bind` block with `proviso write`");
        let title = |binding: &&Binding| {
            format!(
                "{} to {}",
                knowledge.rule(&binding.rule).map(rule_name).unwrap_or_default(),
                binding.driver.function
            )
        };
        let titles = Vec::from_iter(bindings.iter().map(title));
        let ids = Vec::from_iter(bindings.iter().map(|binding| binding.id.clone()));

        let (setup, monitor) = (self.running.setup()?, progress::monitor());
        cancel_on_stop(&monitor)?;
        let trials =
            move || proviso_engine::try_bindings(&knowledge, &ids, &Repositories::of(&self.repo), &setup, &monitor);
        let trials = tokio::task::spawn_blocking(trials).await??;
        let shown = Vec::from_iter(titles.iter().zip(&trials).map(|(title, trial)| show(title, trial)));
        print(stdout(), &format!("{}\n\n{}", shown.join("\n\n"), summary(&trials)))?;
        Ok(if trials.iter().any(|trial| trial.problem.is_some()) { Conclusion::Error } else { Conclusion::Clean })
    }
}

/// A driver with one result may not be reaching the code.
fn summary(trials: &[Trial]) -> String {
    let count = |is: fn(&Trial) -> bool| trials.iter().filter(|trial| is(trial)).count();
    format!(
        "{}: {} called, {} with one result only, {} with unbound words",
        counted(trials.len(), "driver"),
        count(|trial| trial.problem.is_none()),
        count(|trial| trial.calls.len() > 1 && trial.calls.iter().all(|call| call.observed == trial.calls[0].observed)),
        count(|trial| !trial.unbound.is_empty()),
    )
}

fn show(title: &str, trial: &Trial) -> String {
    let mut lines = Vec::new();
    lines.extend((!trial.unbound.is_empty()).then(|| format!("unbound: {}", trial.unbound.join(", "))));
    if let Some(problem) = &trial.problem {
        lines.extend(format!("problem: {problem}").lines().map(str::to_owned));
        // The compiler's lines are those of the source text.
        let source = trial.driver_source.lines().filter(|_| problem.starts_with("line "));
        lines.extend((1..).zip(source).map(|(number, line)| format!("{number:>4} | {line}")));
    }
    for call in &trial.calls {
        lines.extend([
            call.inputs.clone(),
            format!("  with {}", call.arguments),
            format!("  observed {}", call.observed),
        ]);
    }
    let lines = lines.iter().map(|line| line.replace(|it: char| it.is_control() && it != '\t', " "));
    lines.fold(title.to_owned(), |text, line| format!("{text}\n  {line}"))
}

fn read_sheet(path: &Path) -> Result<Sheet> {
    let name = path.display().to_string();
    let bytes = read_file(path, MAX_SHEET_BYTES + 1)?;
    ensure!(bytes.len() as u64 <= MAX_SHEET_BYTES, "{name} is larger than 4 MB; split it into several sheets");
    let text = String::from_utf8(bytes).ok().with_context(|| format!("{name} is not UTF-8 text"))?;
    Ok(Sheet { name, text: text.replace("\r\n", "\n").replace('\r', "\n") })
}
