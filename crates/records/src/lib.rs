//! What the web app keeps about a project, as plain data. The store writes it, and the views and the API show it.

mod account;
mod editable;
mod grid;
mod model;
mod project;
mod run;
mod snapshot;

pub use account::*;
pub use editable::*;
pub use grid::*;
pub use model::ModelStatus;
pub use project::*;
pub use run::*;
pub use snapshot::*;
