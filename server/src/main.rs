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
    run()
}

#[tokio::main]
async fn run() -> ExitCode {
    let conclusion = cli::Cli::parse().run().await.unwrap_or_else(|error| {
        cli::complain(AnsiColor::Red, "error", format_args!("{error}"));
        Conclusion::Error
    });
    ExitCode::from(conclusion as u8)
}
