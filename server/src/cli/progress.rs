//! A run's events, on standard error.

use std::io::{IsTerminal, stderr};

use clap::builder::styling::Style;
use proviso_domain::{Knowledge, Monitor, RunEvent};

const LABEL: Style = Style::new().bold();
const CLEAR_LINE: &str = "\r\x1b[2K";

pub fn analysed(documents: usize, knowledge: &Knowledge) {
    let (requirements, rules) = (knowledge.requirements.len(), knowledge.rules.len());
    let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let found = format!("{}, {}", count(requirements, "requirement"), count(rules, "rule"));
    anstream::eprintln!("{LABEL}Reading {}{LABEL:#}\n  {found}", count(documents, "document"));
}

pub fn monitor() -> Monitor {
    // A counter that rewrites itself would only clutter a CI log.
    let is_live = stderr().is_terminal();
    Monitor::new(move |event| {
        if is_live {
            eprint!("{CLEAR_LINE}");
        }
        match event {
            RunEvent::Started { stage } => anstream::eprintln!("{LABEL}{}{LABEL:#}", stage.label()),
            RunEvent::Advanced { done, total, .. } if is_live => eprint!("  {done} of {total}\r"),
            RunEvent::Advanced { .. } => {}
            RunEvent::Finished { summary: line, .. } | RunEvent::Log { line } => eprintln!("  {}", printable(&line)),
        }
    })
}

/// The text can come from the repository, which must not get to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "\u{fffd}")
}
