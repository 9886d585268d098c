//! Proviso's vocabulary as plain data. Nothing here does I/O, so all of it compiles to WASM.

mod acceptance;
mod binding;
mod code;
mod coverage;
mod diagram;
mod document;
mod driver;
mod edit;
mod glossary;
mod id;
mod knowledge;
mod progress;
mod question;
mod report;
mod review;
mod rule_view;
mod scenario;

pub use acceptance::*;
pub use binding::*;
pub use code::*;
pub use coverage::*;
pub use diagram::*;
pub use document::*;
pub use driver::*;
pub use edit::*;
pub use glossary::*;
pub use id::*;
pub use knowledge::*;
pub use progress::*;
pub use question::*;
pub use report::*;
pub use review::*;
pub use rule_view::*;
pub use rust_decimal::Decimal;
pub use scenario::*;
