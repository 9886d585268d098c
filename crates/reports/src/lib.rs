//! What a run hands to people and to other tools.

mod out;
mod page;
mod patch;
mod terminal;

pub use out::{OutError, prepare_out, write_out, write_transcript};
pub use patch::patch;
pub use terminal::terminal;
