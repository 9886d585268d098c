//! The parts of pages that run in the browser. Each adds to a page that works without it.

mod live_form;
mod quote_picker;
mod run_watch;
mod shortcuts;

#[cfg(feature = "ssr")]
pub use {live_form::LiveForm, quote_picker::QuotePicker, run_watch::RunWatch, shortcuts::Shortcuts};

/// Whether the keyboard belongs to a field just now.
fn is_typing() -> bool {
    let focused = leptos::prelude::document().active_element();
    focused.is_some_and(|element| element.matches("input:not([type=checkbox]), textarea, select").unwrap_or(false))
}
