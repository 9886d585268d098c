//! What a run hands to people and to other tools.

mod alerts;
mod formats;
mod html;
mod junit;
mod markdown;
mod out;
mod page;
mod patch;
mod reqif;
mod terminal;
mod workbook;

pub use formats::{Format, Subject};
pub use markdown::ticket;
pub use out::{OutError, prepare_out, read_tests, write_out, write_reports, write_transcript};
pub use patch::patch;
pub use reqif::reqif;
pub use terminal::terminal;
pub use workbook::workbook;
