//! What a run hands to people and to other tools.

mod markdown;
mod out;
mod page;
mod patch;
mod reqif;
mod terminal;
mod workbook;

pub use markdown::ticket;
pub use out::{OutError, prepare_out, write_out, write_transcript};
pub use patch::patch;
pub use reqif::reqif;
pub use terminal::terminal;
pub use workbook::workbook;
