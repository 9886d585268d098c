//! Search-based testing after LSET: DynaMOSA on scripts, from seeds and from chance. It knows no language.

mod breeding;
mod builder;
mod dynamosa;
mod genome;
mod guessing;
mod literals;
mod lore;
mod minimising;
mod mutation;
mod paths;
mod presenting;
mod ranking;
mod steering;
mod values;

pub use breeding::Scripts;
pub use dynamosa::{Problem, Search, Tried};
pub use presenting::Found;
