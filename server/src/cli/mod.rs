//! The commands. Results go to standard output, and everything else to standard error.

mod backup;
mod cases;
mod check;
mod checkout;
mod config;
mod doctor;
mod documents;
mod environment;
mod growing;
mod impact;
mod installation;
mod mcp;
mod progress;
mod questions;
mod remote;
mod serve;
mod sync;
mod worker;
mod write;

use std::fmt::Display;
use std::io::{ErrorKind, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::builder::styling::AnsiColor;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use proviso_domain::{Conclusion, Monitor};
use proviso_engine::{Isolation, Setup};
use tokio::signal::unix::{SignalKind, signal};

pub use config::load_config;

/// Finds where code disagrees with its PRD, and proves it with failing unit tests.
#[derive(Parser)]
#[command(name = "proviso", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// A file of PROVISO_NAME=value lines; flags and the environment win over it
    #[arg(long, global = true, value_name = "FILE", env = "PROVISO_CONFIG", display_order = 900)]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Start the web app
    Serve(serve::Serve),
    /// Test a repository against its documents
    Check(check::Check),
    /// Grow existing tests into the scenarios that their authors meant
    Generalize(growing::Generalize),
    /// Search for tests that reach every branch of JavaScript, TypeScript or Python files
    Evolve(growing::Evolve),
    /// Learn a model's rules for variation points from reviewed templates
    Tune(growing::Tune),
    /// Say whether a repository can be checked here, and what to do if not
    Doctor(doctor::Doctor),
    /// Write acceptance cases from the documents alone
    Cases(cases::Cases),
    /// Print a document as Proviso understood it, in Markdown
    Read(documents::Read),
    /// Print the knowledge file for some documents
    Extract(documents::Sources),
    /// Apply plain-text sheets of rules and bindings to a knowledge file
    Write(write::Write),
    /// Show what the drivers in a knowledge file observe
    Try(write::Try),
    /// Print what the documents leave open: contradictions, gaps and vague figures
    Questions(questions::Questions),
    /// Show which rules, tests and functions a change to the documents would reach
    Impact(impact::Impact),
    /// Take a server's changes into the knowledge file
    Pull(sync::Sync),
    /// Send the knowledge file's changes to a server, and take the server's
    Push(sync::Sync),
    /// Send the results of a check to a server's Coverage screen
    Upload(sync::Upload),
    /// Serve a coding agent over the Model Context Protocol, on standard input and output
    Mcp(mcp::Mcp),
    /// Carry out the runs that are queued in a database
    Worker(worker::Work),
    /// Copy the database to a file, while it is in use
    Backup(backup::Backup),
    /// Fill a new database, SQLite or PostgreSQL, from a backup
    Restore(backup::Backup),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a repository's code is run.
#[derive(Args)]
struct Running {
    /// Run the repository's code without a sandbox: it can then read and change whatever you can
    #[arg(long)]
    no_sandbox: bool,
    /// The sandbox to use; by default bubblewrap, or Landlock where that cannot start
    #[arg(long, value_name = "KIND", env = "PROVISO_SANDBOX")]
    sandbox: Option<SandboxKind>,
}

#[derive(Clone, Copy, ValueEnum)]
enum SandboxKind {
    Bubblewrap,
    Landlock,
    Docker,
    Podman,
}

impl Cli {
    pub async fn run(self) -> Result<Conclusion> {
        match self.command {
            Command::Serve(serve) => serve.run().await?,
            Command::Check(check) => return check.run().await,
            Command::Generalize(generalize) => return generalize.run().await,
            Command::Evolve(evolve) => return evolve.run().await,
            Command::Tune(tune) => tune.run()?,
            Command::Doctor(doctor) => return doctor.run().await,
            Command::Cases(cases) => return cases.run(),
            Command::Read(read) => read.run()?,
            Command::Extract(sources) => sources.extract()?,
            Command::Write(write) => write.run()?,
            Command::Try(trial) => return trial.run().await,
            Command::Questions(questions) => questions.run()?,
            Command::Impact(impact) => impact.run()?,
            Command::Pull(sync) => return sync.pull(),
            Command::Push(sync) => return sync.push(),
            Command::Upload(upload) => upload.run()?,
            Command::Mcp(mcp) => mcp.run().await?,
            Command::Worker(work) => work.run().await?,
            Command::Backup(backup) => backup.save().await?,
            Command::Restore(backup) => backup.restore().await?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "proviso", &mut script);
                write(stdout(), &script)?;
            }
        }
        Ok(Conclusion::Clean)
    }
}

impl Running {
    fn setup(&self) -> Result<Setup> {
        if self.no_sandbox {
            warn("the repository's code will run without a sandbox");
        }
        let isolation = match self.sandbox {
            _ if self.no_sandbox => Isolation::None,
            None => Isolation::Sandboxed,
            Some(SandboxKind::Bubblewrap) => Isolation::Bubblewrap,
            Some(SandboxKind::Landlock) => Isolation::Landlock,
            Some(SandboxKind::Docker) => Isolation::Docker,
            Some(SandboxKind::Podman) => Isolation::Podman,
        };
        Ok(Setup { cache_dir: environment::cache_dir()?, isolation })
    }
}

pub fn complain(colour: AnsiColor, label: &str, message: impl Display) {
    let style = colour.on_default().bold();
    anstream::eprintln!("{style}{label}{style:#}: {message}");
}

fn warn(message: impl Display) {
    complain(AnsiColor::Yellow, "warning", message);
}

fn print(stdout: impl Write, text: &str) -> Result<()> {
    write(stdout, format!("{}\n", text.trim_end()).as_bytes())
}

/// A reader that stops early, such as `head`, is no error.
fn write(mut stdout: impl Write, content: &[u8]) -> Result<()> {
    match stdout.write_all(content).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(anyhow!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// Through a file beside it, so that a full disk or an interruption leaves the old one whole.
fn replace(path: &Path, text: &str) -> Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let temporary = path.with_added_extension(format!("{}.new", std::process::id()));
    let write = || {
        let mut file = std::fs::File::create_new(&temporary)?;
        file.write_all(text.as_bytes())?;
        path.metadata().map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        file.sync_all()?;
        std::fs::rename(&temporary, &path)
    };
    let written = write().inspect_err(|_| _ = std::fs::remove_file(&temporary));
    written.map_err(|error| anyhow!("cannot write {}: {error}", path.display()))
}

/// Cancelling, rather than dying, ends the tests' processes and removes the scratch copy.
fn cancel_on_stop(monitor: &Monitor) -> Result<()> {
    let (stop, monitor) = (asked_to_stop()?, monitor.clone());
    tokio::spawn(async move {
        stop.await;
        monitor.cancel();
    });
    Ok(())
}

/// Completes on Ctrl-C or SIGTERM. Both are caught from this call on.
fn asked_to_stop() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
