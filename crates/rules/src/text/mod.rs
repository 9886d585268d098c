//! A rule's text: reading it, with every mistake pointed at, and writing it.

mod fields;
mod formula;
mod lex;
mod outcome;
mod parse;
mod print;
mod values;

pub use lex::RuleError;
pub use print::written;

type Parsed<T> = Result<T, RuleError>;
