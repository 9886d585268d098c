//! The rule language. Everything here is pure: the same text gives the same cases.

mod cases;
mod claim;
mod meaning;
mod questions;
mod syntax;
mod text;

pub use cases::{Answer, Case, Combining, Grains, MAX_CASES, Problem, Solver, Space, Term};
pub use claim::{APPLIES, CalendarEdge, Claim, Gist, Item, Mention, OWN, SIDES};
pub use meaning::{Expected, Inputs, Ruling, Value};
pub use questions::{OpenKind, OpenPoint};
pub use syntax::*;
pub use text::{RuleError, written};
