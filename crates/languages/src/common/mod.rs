//! What the adapters for Python, JavaScript and Java share: languages with classes and exceptions.
//!
//! Each gives an [`Outline`] of its files, a [`Dialect`] that spells a call plan, and a [`Kit`] that runs code. The
//! index, the order of a test's steps, probes and verdicts are the same for all.

mod bench;
mod catalog;
mod checks;
mod dialect;
mod expressions;
mod files;
mod forms;
mod guess;
mod indexing;
mod kit;
mod outline;
mod sources;
mod steps;
mod suites;
mod types;
mod uses;
mod values;
mod wire;
mod worker;
mod workshop;
mod writer;

pub use bench::CommonBench;
pub use catalog::{Catalog, Home, Vocabulary};
pub use checks::Check;
pub use dialect::{Closure, Dialect, Signature, Spelled};
pub use expressions::{Mentions, Values, member_of, string_in};
pub use forms::Form;
pub use guess::{guess_parameters, guess_result, type_of};
pub use kit::{Faults, Kit, Placement, Results, Test, junit_results, messages};
pub use outline::*;
pub use sources::{Sources, files_under, is_aside, is_in_tests};
pub use worker::Reply;
pub use workshop::Workshop;
pub use writer::{Writer, applied, grouped, literal_text, words_in};
