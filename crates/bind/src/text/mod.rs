//! A binding as text that a developer can edit: one line for each word, `word -> code`.

mod parse;
mod print;

pub use parse::parse_binding;
pub use print::binding_text;

const DEFAULTS: &str = "(defaults)";
const BECAUSE: &str = "rejected because ";
