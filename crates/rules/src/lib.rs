//! The rule language. Everything here is pure: the same text gives the same cases.

mod cases;
mod check;
mod decide;
mod lex;
mod parse;
mod print;
mod quantity;
mod questions;
mod syntax;
mod values;

pub use cases::{Case, Grains, Space};
pub use decide::{Expected, Inputs, Ruling, Value};
pub use lex::RuleError;
pub use print::written;
pub use quantity::{Quantity, TimeUnit, Unit};
pub use questions::OpenPoint;
pub use syntax::*;
