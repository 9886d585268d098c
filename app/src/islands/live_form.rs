use std::time::Duration;

use gloo_net::http::Request;
use leptos::ev::{Event, SubmitEvent, change, input, submit};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{Element, FormData, HtmlElement, HtmlFormElement, UrlSearchParams};

const PAUSE: Duration = Duration::from_millis(250);
const PREVIEW: &str = "preview";

/// Keeps the page's `#editor` form in step with the server, which draws it as it would with scripts off.
///
/// Typing replaces only the elements of class `live`. A picker or button of class `redraws` replaces the whole form.
#[island]
pub fn LiveForm() -> impl IntoView {
    let live = Live { requests: StoredValue::new(0), redraw: StoredValue::new(None) };
    let in_editor = |event: &Event, selector: &str| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        target.is_some_and(|target| target.matches(selector).unwrap_or(false))
    };
    Effect::new(move || {
        window_event_listener(input, move |event| {
            if in_editor(&event, "#editor *") {
                live.send_after(PAUSE);
            }
        });
        window_event_listener(change, move |event| {
            if in_editor(&event, "#editor .redraws") {
                live.redraw.update_value(|intent| *intent = intent.take().or(Some(PREVIEW.into())));
                live.send_after(Duration::ZERO);
            }
        });
        window_event_listener(submit, move |event: SubmitEvent| {
            if let Some(button) = event.submitter().filter(|button| button.class_list().contains("redraws")) {
                event.prevent_default();
                live.redraw.set_value(button.get_attribute("value"));
                live.send_after(Duration::ZERO);
            }
        });
    });
}

#[derive(Clone, Copy)]
struct Live {
    requests: StoredValue<u32>,
    /// The intent of a redraw that is due. Typing in the meantime has it asked for again, so no key is lost.
    redraw: StoredValue<Option<String>>,
}

impl Live {
    fn send_after(self, pause: Duration) {
        self.requests.update_value(|count| *count += 1);
        let mine = self.requests.get_value();
        let is_latest = move || self.requests.get_value() == mine;
        let update = async move {
            let form = document().get_element_by_id("editor").filter(|_| is_latest())?.dyn_into().ok()?;
            let intent = self.redraw.get_value();
            let fresh = fetch(&form, intent.as_deref().unwrap_or(PREVIEW)).await;
            is_latest().then_some(())?;
            form.class_list().toggle_with_force("unreachable", fresh.is_none()).ok();
            match intent {
                Some(_) => redraw(&form, &fresh?),
                None => refresh(&form, &fresh?),
            }
            self.redraw.set_value(None);
            Some(())
        };
        set_timeout(move || spawn_local(async move { update.await.unwrap_or_default() }), pause);
    }
}

/// The form as the server would send it back.
async fn fetch(form: &HtmlFormElement, intent: &str) -> Option<Element> {
    let entries = FormData::new_with_form(form).ok()?;
    let fields = UrlSearchParams::new_with_str_sequence_sequence(&entries).ok()?;
    fields.append("intent", intent);
    // The property would be the field that is named `action`.
    let response = Request::post(&form.get_attribute("action")?).body(fields).ok()?.send().await.ok()?;
    super::parsed(&response.text().await.ok()?)?.get_element_by_id("editor")
}

fn refresh(form: &Element, fresh: &Element) {
    let parts = form.get_elements_by_class_name("live");
    for part in (0..parts.length()).filter_map(|index| parts.item(index)) {
        let Ok(Some(new)) = fresh.query_selector(&format!("#{}", part.id())) else { continue };
        // The last cases stay while a rule is half typed, so the page does not jump.
        part.set_class_name(&new.class_name());
        if !new.class_list().contains("faded") && part.inner_html() != new.inner_html() {
            part.set_inner_html(&new.inner_html());
        }
    }
}

fn redraw(form: &Element, fresh: &Element) {
    let same = document().active_element().and_then(|focused| {
        let attribute = if focused.matches("button").ok()? { "value" } else { "name" };
        Some(format!("[{attribute}={:?}]", focused.get_attribute(attribute)?))
    });
    form.set_inner_html(&fresh.inner_html());
    let find = |selector: &str| form.query_selector(selector).ok()??.dyn_into::<HtmlElement>().ok();
    if let Some(element) = find("[autofocus]").or_else(|| find(&same?)) {
        element.focus().ok();
    }
}
