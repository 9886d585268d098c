//! Acceptance cases from documents alone: the cases, their business scenario coverage, and the files that hold them.
//!
//! Each rule is first expanded by itself (`expand`, `paths`). Its cases then get their earlier steps from the other
//! rules (`chain`, `history`), and are put into words (`describe`, `classes`).

mod assemble;
mod chain;
mod classes;
mod describe;
mod expand;
mod export;
mod history;
mod origin;
mod paths;
mod shown;
mod summary;
mod text;

pub use assemble::{MAX_CASES, Options, acceptance, acceptance_with};
pub use export::{Column, Export, ExportError, XLSX, column, export, sheet};
pub use summary::coverage_summary;
