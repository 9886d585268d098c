//! A run's events, on standard error.

use std::io::{IsTerminal, stderr};
use std::sync::{Arc, Mutex, PoisonError};

use clap::builder::styling::Style;
use proviso_domain::{Exchange, Knowledge, Monitor, RunEvent, counted};

const LABEL: Style = Style::new().bold();
const CLEAR_LINE: &str = "\r\x1b[2K";

pub fn analysed(documents: usize, knowledge: &Knowledge) {
    let (requirements, rules) = (
        knowledge.requirements.iter().filter(|item| !item.review.is_rejected()).count(),
        knowledge.rules.iter().filter(|item| !item.review.is_rejected()).count(),
    );
    let found = format!("{}, {}", counted(requirements, "requirement"), counted(rules, "rule"));
    anstream::eprintln!("{LABEL}Reading {}{LABEL:#}\n  {found}", counted(documents, "document"));
}

pub fn monitor() -> Monitor {
    recording(Arc::default())
}

/// It also keeps each call to the model.
pub fn recording(transcript: Arc<Mutex<Vec<Exchange>>>) -> Monitor {
    // A counter that rewrites itself would only clutter a CI log.
    let is_live = stderr().is_terminal();
    Monitor::new(move |event| {
        if is_live {
            eprint!("{CLEAR_LINE}");
        }
        match event {
            RunEvent::Started { stage } => anstream::eprintln!("{LABEL}{}{LABEL:#}", stage.label()),
            RunEvent::Advanced { done, total, .. } if is_live => eprint!("  {done} of {total}\r"),
            RunEvent::Reached { point } if is_live => {
                eprint!("  {}: {} of {} branches\r", printable(&point.file), point.covered, point.branches)
            }
            RunEvent::Advanced { .. } | RunEvent::Reached { .. } => {}
            RunEvent::Consulted { exchange } => {
                let cost =
                    if exchange.cached { "cached".into() } else { format!("{} tokens", exchange.tokens.total()) };
                eprintln!("  {}: {} ({cost})", exchange.purpose, printable(&exchange.subject));
                transcript.lock().unwrap_or_else(PoisonError::into_inner).push(*exchange);
            }
            RunEvent::Finished { summary: line, .. } | RunEvent::Log { line } => eprintln!("  {}", printable(&line)),
        }
    })
}

/// The text can come from the repository, which must not get to drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "\u{fffd}")
}
