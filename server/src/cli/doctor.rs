//! `proviso doctor`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::styling::AnsiColor;
use proviso_domain::{Checkup, Conclusion, Health, Monitor};

use super::progress::printable;
use super::{Running, cancel_on_stop, print};

#[derive(Args)]
#[command(after_help = "Exit codes: 0 the repository can be checked, 2 it cannot.")]
pub struct Doctor {
    /// A repository, which is never written to; may repeat
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: Vec<PathBuf>,
    /// How many public functions to try the built-in drivers on
    #[arg(long, value_name = "N", default_value_t = proviso_engine::SAMPLE)]
    sample: usize,
    #[command(flatten)]
    running: Running,
}

impl Doctor {
    pub async fn run(self) -> Result<Conclusion> {
        let (setup, monitor) = (self.running.setup()?, Monitor::silent());
        cancel_on_stop(&monitor)?;
        let code = proviso_engine::Repositories::of(&self.repo);
        let diagnosis =
            tokio::task::spawn_blocking(move || proviso_engine::diagnose(&code, &setup, self.sample, &monitor)).await?;
        print(anstream::stdout(), &diagnosis.checks.iter().map(shown).collect::<String>())?;
        Ok(if diagnosis.has_failed() { Conclusion::Error } else { Conclusion::Clean })
    }
}

fn shown(Checkup { subject, health, finding, details }: &Checkup) -> String {
    let colour = match health {
        Health::Ok => AnsiColor::Green,
        Health::Warning => AnsiColor::Yellow,
        Health::Failure => AnsiColor::Red,
    };
    let (style, text) = (colour.on_default().bold(), [std::slice::from_ref(finding), details].concat().join("\n"));
    format!("{style}{:<8}{style:#} {subject}: {}\n", health.label(), printable(&text).replace('\n', "\n           "))
}
