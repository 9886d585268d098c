//! Writes Go. Nothing here does I/O.

mod checks;
mod driver;
mod imports;
mod literal;
mod namespace;
mod plan;
mod source;
mod suite;
mod text;

pub use driver::{RenderedDriver, Signature};
pub use namespace::{Namespace, STANDARD};
pub use plan::DEADLOCK;
pub use suite::RenderedSuite;
pub use text::{Names, comment};
