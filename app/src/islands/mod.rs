//! The parts of pages that run in the browser. Each adds to a page that works without it.

mod curves;
mod in_step;
mod live_form;
mod palette;
mod quote_picker;
mod run_watch;
mod shortcuts;

#[cfg(feature = "ssr")]
pub use {
    in_step::InStep, live_form::LiveForm, palette::Palette, quote_picker::QuotePicker, run_watch::RunWatch,
    shortcuts::Shortcuts,
};

/// Whether the keyboard belongs to a field just now.
fn is_typing() -> bool {
    let focused = leptos::prelude::document().active_element();
    focused.is_some_and(|element| element.matches("input:not([type=checkbox]), textarea, select").unwrap_or(false))
}

fn elements(list: Result<web_sys::NodeList, wasm_bindgen::JsValue>) -> Vec<web_sys::HtmlElement> {
    let Ok(list) = list else { return Vec::new() };
    (0..list.length()).filter_map(|at| wasm_bindgen::JsCast::dyn_into(list.item(at)?).ok()).collect()
}

/// A page that the server sent, as elements that are in no document.
fn parsed(html: &str) -> Option<web_sys::DocumentFragment> {
    let template = leptos::prelude::document().create_element("template").ok()?;
    let template: web_sys::HtmlTemplateElement = wasm_bindgen::JsCast::dyn_into(template).ok()?;
    template.set_inner_html(html);
    Some(template.content())
}
