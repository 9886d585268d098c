//! What the web app keeps about a project, as plain data. The store writes it, and the views and the API show it.

mod account;
mod editable;
mod filter;
mod grid;
mod model;
mod project;
mod release;
mod run;
mod search;
mod snapshot;
mod standing;
mod teamwork;

pub use account::*;
pub use editable::*;
pub use filter::*;
pub use grid::*;
pub use model::ModelStatus;
pub use project::*;
pub use release::*;
pub use run::*;
pub use snapshot::*;
pub use standing::*;
pub use teamwork::*;
