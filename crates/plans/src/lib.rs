//! Drivers as text. A call plan is parsed into [`syntax`], and checked against the code into a [`typed`] plan, which
//! is what a language's adapter renders.
//!
//! A plan that comes from a test or from search is a [`script`], which only the language itself checks. A
//! [`template`] is one with variation points, and an [`expectation`] is what an instance of it asserts.

mod check;
mod driver;
pub mod expectation;
mod lex;
mod members;
mod mistake;
mod names;
mod parse;
mod print;
pub mod script;
mod setups;
pub mod syntax;
pub mod template;
pub mod typed;

pub use driver::{PLAIN_INSTANT, default_for, driver_text, plan_of, read_driver};
pub use members::{Methods, Sort, interface_methods};
pub use mistake::Mistake;
pub use names::{Names, UNKNOWN, show_type};
pub use parse::parse_steps;
pub use print::print_steps;
pub use setups::{uses_fixture, with_fixture, with_setups, without_fixture};
