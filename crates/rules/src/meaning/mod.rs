//! What a rule means: its types and units, and its answer on concrete inputs.

mod calendar;
mod check;
mod decide;
mod evaluate;

pub use decide::{Expected, Ruling};
pub(crate) use evaluate::Scope;
pub use evaluate::{Inputs, Value};
