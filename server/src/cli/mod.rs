//! The commands. Results go to standard output, and everything else to standard error.

mod cases;
mod check;
mod doctor;
mod documents;
mod environment;
mod impact;
mod progress;
mod questions;
mod serve;
mod write;

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Result, anyhow};
use clap::builder::styling::AnsiColor;
use clap::{Args, Parser, Subcommand, ValueEnum};
use proviso_domain::{Conclusion, Monitor};
use proviso_engine::{Isolation, Setup};
use tokio::signal::unix::{SignalKind, signal};

/// Finds where code disagrees with its PRD, and proves it with failing unit tests.
#[derive(Parser)]
#[command(name = "proviso", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start the web app
    Serve(serve::Serve),
    /// Test a repository against its documents
    Check(check::Check),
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
            Command::Doctor(doctor) => return doctor.run().await,
            Command::Cases(cases) => return cases.run(),
            Command::Read(read) => read.run()?,
            Command::Extract(sources) => sources.extract()?,
            Command::Write(write) => write.run()?,
            Command::Try(trial) => return trial.run().await,
            Command::Questions(questions) => questions.run()?,
            Command::Impact(impact) => impact.run()?,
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
