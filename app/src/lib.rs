//! The web app's views. They take plain data and do no I/O: the server loads a page's data and acts on its forms.
//!
//! Every page works as plain HTML. Only the `islands` go to the browser, as WASM.

#![recursion_limit = "256"]

mod action;
mod case_query;
mod islands;
mod parts;
mod screen;

#[cfg(feature = "ssr")]
mod page;
#[cfg(feature = "ssr")]
pub mod pages;
#[cfg(feature = "ssr")]
mod ui;

pub use action::{Action, Fields};
pub use case_query::CaseQuery;
#[cfg(feature = "ssr")]
pub use page::{Assets, Draft, Notice, Outcome, Page};
pub use screen::{Screen, with_query};
#[cfg(feature = "ssr")]
pub use ui::document::Part;
#[cfg(feature = "ssr")]
pub use ui::paging::{PAGE_SIZE, passages};

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
