use std::time::Duration;

use gloo_net::http::Request;
use leptos::prelude::*;
use leptos::task::spawn_local;
use proviso_domain::RuleView;
use serde_json::{Value, json};

use crate::parts::{rule_cases, textarea_html};

const PAUSE: Duration = Duration::from_millis(200);

/// The inside of a rule's form: its text, with cases that follow as it is typed.
#[island]
pub fn RuleEditor(text: String, preview: Result<RuleView, String>) -> impl IntoView {
    let problem = RwSignal::new(preview.clone().err());
    // The last cases stay while the text is half typed, so the page does not jump.
    let rule = RwSignal::new(preview.ok());
    let keystrokes = StoredValue::new(0_u32);

    let typed = move |text: String| {
        keystrokes.update_value(|count| *count += 1);
        let mine = keystrokes.get_value();
        let is_latest = move || keystrokes.get_value() == mine;
        let update = async move {
            if !is_latest() {
                return;
            }
            let preview = fetch_preview(&text).await;
            if is_latest() {
                problem.set(preview.map(|view| rule.set(Some(view))).err());
            }
        };
        set_timeout(move || spawn_local(update), PAUSE);
    };

    view! {
        <textarea
            name="text"
            class="source"
            aria-label="Rule text"
            spellcheck="false"
            rows=text.lines().count().max(4) + 1
            inner_html=textarea_html(&text)
            on:input=move |event| typed(event_target_value(&event))
        ></textarea>
        <div class="actions">
            <button>"Save rule"</button>
            <button class="without-islands" name="intent" value="preview">"Update cases"</button>
        </div>
        <div aria-live="polite">
            {move || problem.get().map(|problem| view! { <pre class="callout bad">{problem}</pre> })}
        </div>
        <div class="stack tight cases" class:faded=move || problem.read().is_some()>
            {move || rule.read().as_ref().map(rule_cases)}
        </div>
    }
}

async fn fetch_preview(text: &str) -> Result<RuleView, String> {
    let unreachable = |_| "The cases could not be updated: the server did not answer.".to_owned();
    let request = Request::post("/api/v1/rule-previews").json(&json!({ "text": text })).map_err(unreachable)?;
    let response = request.send().await.map_err(unreachable)?;
    if response.ok() {
        return response.json().await.map_err(unreachable);
    }
    let body: Value = response.json().await.map_err(unreachable)?;
    Err(body["error"]["message"].as_str().unwrap_or_default().to_owned())
}
