use leptos::ev::{keyup, pointerup};
use leptos::prelude::*;

use crate::Action;

/// Offers to make a requirement of the text that is selected in the document.
#[island]
pub fn QuotePicker(document_name: String) -> impl IntoView {
    let quote = RwSignal::new(None::<String>);
    Effect::new(move || {
        // Setting an equal value would rebuild the form between the press and the release of its button.
        let follow = move || {
            let selected = selected_text();
            if selected != quote.get_untracked() {
                quote.set(selected);
            }
        };
        window_event_listener(pointerup, move |_| follow());
        window_event_listener(keyup, move |_| follow());
    });

    move || {
        quote.get().map(|quote| {
            view! {
                <form class="toast stays" method="post" aria-label="Selected text">
                    <input type="hidden" name="action" value=Action::AddRequirement.name() />
                    <input type="hidden" name="id" value=document_name.clone() />
                    <input type="hidden" name="quote" value=quote.clone() />
                    <q>{quote}</q>
                    <button class="primary" data-key="a" on:pointerdown=|event| event.prevent_default()>
                        "Add as a requirement"
                        <kbd aria-hidden="true">"A"</kbd>
                    </button>
                </form>
            }
        })
    }
}

fn selected_text() -> Option<String> {
    let selection = window().get_selection().ok()??;
    selection.anchor_node()?.parent_element()?.closest(".document").ok()??;
    let text = String::from(selection.to_string());
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
