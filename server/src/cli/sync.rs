//! `proviso pull`, `push` and `upload`: keeping a repository and a server in step.

use std::io::stdout;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use proviso_domain::{Conclusion, Knowledge, counted};
use proviso_engine::{Ancestor, Conflict, Repositories, Side, ancestor, merge, write_knowledge};
use proviso_records::Run;
use proviso_service::Results;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use similar::TextDiff;

use super::checkout::commit_of;
use super::documents::{read_file, read_knowledge};
use super::progress::printable;
use super::remote::Remote;
use super::{print, replace, warn};
use crate::api::Merge;

const LOCK_FORMAT: u32 = 1;

#[derive(Args)]
#[command(
    after_help = "Commit the lock file that it writes beside the knowledge file. Exit codes: 0 done, 1 conflicts, 2 error."
)]
pub struct Sync {
    #[command(flatten)]
    remote: Remote,
    /// The knowledge file
    #[arg(long, value_name = "FILE", default_value = "knowledge.json")]
    knowledge: PathBuf,
    /// Which side wins where both have changed an item
    #[arg(long, value_name = "SIDE", value_parser = PossibleValuesParser::new(["file", "server"])
        .map(|name| if name == "file" { Side::File } else { Side::Server }))]
    prefer: Option<Side>,
}

#[derive(Args)]
pub struct Upload {
    #[command(flatten)]
    remote: Remote,
    /// The folder that `proviso check` wrote
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A repository that was checked, for its commit; may repeat
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: Vec<PathBuf>,
}

/// What the file and the server last agreed on, which tells each side's changes apart.
#[derive(Serialize, Deserialize)]
struct Lock {
    format: u32,
    project: String,
    items: Ancestor,
}

impl Sync {
    pub fn pull(self) -> Result<Conclusion> {
        // With no file, the lock would say that everything had been removed.
        let (file, agreed) = if self.knowledge.exists() {
            (read_knowledge(&self.knowledge)?, self.agreed()?)
        } else {
            Default::default()
        };
        let server = proviso_engine::read_knowledge(&self.remote.get("knowledge")?)?;
        let merged = match merge(&file, &server, &agreed, self.prefer) {
            Ok(merged) => merged,
            Err(conflicts) => return show(&conflicts),
        };
        self.store(&merged.knowledge, &server)?;
        let waiting = match merged.from_file.len() {
            0 => String::new(),
            count => format!(" The file has {} to push.", counted(count, "change")),
        };
        print(stdout(), &format!("Took {} from the server.{waiting}", counted(merged.from_server, "change")))?;
        Ok(Conclusion::Clean)
    }

    pub fn push(self) -> Result<Conclusion> {
        let knowledge = serde_json::to_value(read_knowledge(&self.knowledge)?)?;
        let merged = match self
            .remote
            .post("knowledge/merges", &Merge { knowledge, ancestor: self.agreed()?, prefer: self.prefer })?
        {
            Ok(merged) => proviso_engine::read_knowledge(&merged)?,
            Err(conflicts) => return show(&conflicts),
        };
        self.store(&merged, &merged)?;
        print(stdout(), &format!("{} and the server are in step.", self.knowledge.display()))?;
        Ok(Conclusion::Clean)
    }

    fn lock_file(&self) -> PathBuf {
        self.knowledge.with_added_extension("lock")
    }

    fn agreed(&self) -> Result<Ancestor> {
        if !self.lock_file().exists() {
            return Ok(Ancestor::new());
        }
        let Lock { format, project, items } = read_json(self.lock_file())?;
        ensure!(format <= LOCK_FORMAT, "{} is from a newer Proviso; upgrade", self.lock_file().display());
        Ok(if project == self.remote.parts()?.1 { items } else { Ancestor::new() })
    }

    /// The file first: a lock that is ahead of it would make the server's changes look undone.
    fn store(&self, file: &Knowledge, server: &Knowledge) -> Result<()> {
        replace(&self.knowledge, &write_knowledge(file))?;
        let lock = Lock { format: LOCK_FORMAT, project: self.remote.parts()?.1.into(), items: ancestor(server) };
        replace(&self.lock_file(), &(serde_json::to_string_pretty(&lock)? + "\n"))
    }
}

impl Upload {
    pub fn run(self) -> Result<()> {
        let (report, knowledge) =
            (read_json(self.out.join("report.json"))?, read_json(self.out.join("knowledge.json"))?);
        let code = Repositories::of(&self.repo);
        let commits =
            code.named_folders().filter_map(|(name, folder)| Some((name.into(), commit_of(folder)?))).collect();
        let results = Results { report, knowledge, tests: proviso_reports::read_tests(&self.out)?, commits };
        let run: Run = serde_json::from_slice(&self.remote.post("results", &results)?.unwrap_or_default())?;
        if run.project_version.is_none() {
            warn(
                "the server's knowledge or documents differ from those that were checked, so the run counts as outdated; pull or push",
            );
        }
        let (server, project) = self.remote.parts()?;
        print(stdout(), &format!("Uploaded as run {}: {server}/projects/{project}/coverage", run.number))
    }
}

fn read_json<T: DeserializeOwned>(path: PathBuf) -> Result<T> {
    serde_json::from_slice(&read_file(&path, u64::MAX)?)
        .map_err(|error| anyhow!("cannot read {}: {error}", path.display()))
}

fn show(conflicts: &[Conflict]) -> Result<Conclusion> {
    let shown = conflicts.iter().map(|Conflict { item, file, server }| {
        let [file, server] =
            [file, server].map(|side| if side.is_null() { String::new() } else { format!("{side:#}\n") });
        format!("conflict: {item}\n{}\n", TextDiff::from_lines(&server, &file).unified_diff().header("server", "file"))
    });
    let advice = "Nothing was changed. Make the two sides alike, or run again with --prefer file or --prefer server.";
    print(
        stdout(),
        &printable(&format!("{}{}. {advice}", shown.collect::<String>(), counted(conflicts.len(), "conflict"))),
    )?;
    Ok(Conclusion::Findings)
}
