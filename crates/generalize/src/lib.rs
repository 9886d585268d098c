//! Grows an existing test into the scenarios that its author meant, after TestGeneralizer.
//!
//! An [`Origin`] is an initial test with its template. The [`Lab`] runs the template's instances to see what they do,
//! and then runs them on changed code to see which of them add anything.

mod coverage;
mod exam;
mod explore;
mod facts;
mod kills;
mod lab;
mod origin;
mod points;
mod select;
mod values;
mod variety;

pub use coverage::{Kills, scenario_coverage};
pub use explore::{Explored, Instance};
pub use lab::{Entry, Lab, Ran};
pub use origin::{Origin, origins};
pub use points::propose_points;
pub use select::Selected;
