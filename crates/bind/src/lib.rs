//! Links rules to focal functions, and writes and applies bindings and drivers.

mod fit;
mod harness;
mod link;
mod mentions;
mod names;
mod reach;
mod text;
mod translate;
mod units;

pub use fit::{Approach, Fit, Prober, Subject, approaches, draft, fit, other_settings, overlaid};
pub use harness::{Harness, Output};
pub use link::{Lead, Linker, description};
pub use mentions::Mentions;
pub use reach::has_figure;
pub use text::{binding_text, parse_binding};
pub use translate::{Call, Gap, Translator, meets, show_arguments};
