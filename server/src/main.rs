//! The `proviso` binary: the command line, and the server behind `proviso serve`.

mod api;
mod cli;
mod http;
mod pages;

use std::process::ExitCode;

use clap::Parser;
use clap::builder::styling::AnsiColor;
use proviso_domain::Conclusion;

#[tokio::main]
async fn main() -> ExitCode {
    let conclusion = cli::Cli::parse().run().await.unwrap_or_else(|error| {
        cli::complain(AnsiColor::Red, "error", format_args!("{error}"));
        Conclusion::Error
    });
    ExitCode::from(conclusion as u8)
}
