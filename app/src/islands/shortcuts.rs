use leptos::ev::{KeyboardEvent, MouseEvent, SubmitEvent, click, keydown, submit};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::is_typing;

/// A key presses the element that names it in `data-key`, so a shortcut can do nothing that a click cannot.
#[island]
pub fn Shortcuts() -> impl IntoView {
    Effect::new(|| {
        window_event_listener(keydown, press);
        window_event_listener(submit, show_waiting);
        window_event_listener(click, |event| _ = copy(event));
    });
}

fn press(event: KeyboardEvent) {
    let key = event.key();
    if key == "Escape" {
        let focused = document().active_element().and_then(|element| element.dyn_into::<HtmlElement>().ok());
        focused.map(|element| element.blur());
        return;
    }
    if event.ctrl_key() || event.meta_key() || event.alt_key() || event.repeat() || is_typing() {
        return;
    }
    let named = document().query_selector(&format!("[data-key={key:?}]")).ok().flatten();
    let Some(element) = named.and_then(|element| element.dyn_into::<HtmlElement>().ok()) else { return };
    event.prevent_default();
    element.focus().ok();
    element.click();
}

/// Trying a binding or fetching a repository takes seconds, and a key press leaves no other trace.
fn show_waiting(event: SubmitEvent) {
    if let Some(button) = event.submitter() {
        button.set_attribute("aria-busy", "true").ok();
    }
}

fn copy(event: MouseEvent) -> Option<()> {
    let button = event.target()?.dyn_into::<HtmlElement>().ok()?;
    let source = document().get_element_by_id(&button.get_attribute("data-copy")?)?;
    // Over plain HTTP a browser has no clipboard, and the text is selected instead.
    if window().is_secure_context() {
        _ = window().navigator().clipboard().write_text(&source.text_content()?);
        button.set_text_content(Some("Copied"));
        return Some(());
    }
    source.closest("details").ok()?.map(|fold| fold.set_attribute("open", ""));
    window().get_selection().ok()??.select_all_children(&source).ok()
}
