use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::HtmlElement;

use super::elements;

/// Keeps the two panes of `.beside` level: the one under the pointer leads, by its first link into the other.
#[island]
pub fn InStep() -> impl IntoView {
    Effect::new(|| {
        let Ok([left, right]) = <[_; 2]>::try_from(elements(document().query_selector_all(".beside > .pane"))) else {
            return;
        };
        for (own, other) in [(left.clone(), right.clone()), (right, left)] {
            let pane = own.clone();
            let listener = Closure::<dyn Fn()>::new(move || _ = follow(&own, &other));
            pane.set_onscroll(Some(listener.into_js_value().unchecked_ref()));
        }
    });
}

fn follow(own: &HtmlElement, other: &HtmlElement) -> Option<()> {
    own.matches(":hover").ok()?.then_some(())?;
    let top = |element: &web_sys::Element| element.get_bounding_client_rect().top();
    let links = elements(own.query_selector_all("a[href^='#']"));
    let link = links.get(links.partition_point(|link| top(link) < top(own)))?;
    let twin = document().get_element_by_id(&link.get_attribute("href")?[1..])?;
    other.scroll_by_with_x_and_y(0.0, top(&twin) - top(link));
    Some(())
}
