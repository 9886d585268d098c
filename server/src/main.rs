//! The `proviso` binary: the command line, and the server behind `proviso serve`.

mod api;
mod cli;
mod http;
mod pages;

use std::env;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::styling::AnsiColor;
use proviso_domain::Conclusion;

fn main() -> ExitCode {
    if env::args_os().nth(1).is_some_and(|first| first == proviso_engine::READ_PDF) {
        return proviso_engine::read_pdf_for_parent().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    // On Linux this names the running program even after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() };
    program.into_iter().for_each(proviso_engine::read_pdfs_in);
    // The file goes into the environment, which is safe only before there are threads.
    let conclusion = cli::load_config().and_then(|()| run()).unwrap_or_else(|error| {
        cli::complain(AnsiColor::Red, "error", format_args!("{error}"));
        Conclusion::Error
    });
    ExitCode::from(conclusion as u8)
}

#[tokio::main]
async fn run() -> anyhow::Result<Conclusion> {
    cli::Cli::parse().run().await
}
