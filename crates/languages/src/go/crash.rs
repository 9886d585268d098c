//! Reads what a dying Go program leaves behind.

use std::ops::Range;

use proviso_domain::Function;
use proviso_plans::typed::{Callee, Kind, Node, Plan, nodes};
use proviso_sandbox::{Ending, Outcome};

use super::module::Module;

const LAST_WORDS: [&str; 3] = ["panic: ", "fatal error: ", "SIGSEGV: "];

/// Where a focal function lies, in the terms of a stack trace.
pub struct Focal {
    file: String,
    lines: Range<usize>,
    /// Whether the driver calls nothing else, so that even a death without a trace is the focal function's.
    is_only_call: bool,
}

pub struct Crash {
    pub message: String,
    pub in_focal: bool,
}

impl Focal {
    pub fn new(module: &Module, function: &Function, plan: Option<&Plan>) -> Self {
        let first = function.listing.line as usize;
        let is_other_call = |node| match node {
            Node::Call(call) => match &call.callee {
                Callee::Function(callee) => callee.kind != Kind::Global(function.symbol.clone()),
                Callee::Method(_, name) => *name != function.symbol.name,
            },
            _ => false,
        };
        Self {
            file: format!("{}:", module.import_path(&function.listing.file)),
            lines: first..first + function.listing.source.lines().count(),
            is_only_call: plan.is_some_and(|plan| !nodes(&plan.steps).any(is_other_call)),
        }
    }

    pub fn is_on(&self, stack: &str) -> bool {
        let places = stack.lines().filter_map(|frame| frame.trim_start().strip_prefix(&self.file));
        places.filter_map(|place| place.split(' ').next()?.parse().ok()).any(|line| self.lines.contains(&line))
    }

    /// Why a process ended in the middle of a call.
    pub fn crash(&self, outcome: &Outcome) -> Crash {
        let cause = outcome.stderr.lines().find(|line| LAST_WORDS.iter().any(|start| line.starts_with(start)));
        match (outcome.ending, cause) {
            (Ending::Exited(_), Some(cause)) => Crash {
                message: cause.split(" [recovered").next().unwrap_or(cause).to_owned(),
                in_focal: self.is_on(&outcome.stderr) || (!cause.starts_with("panic") && self.is_only_call),
            },
            (ending, _) => Crash { message: ending.to_string(), in_focal: self.is_only_call },
        }
    }
}
