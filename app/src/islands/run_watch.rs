use std::time::Duration;

use gloo_net::http::Request;
use leptos::prelude::*;
use leptos::task::spawn_local;
use proviso_domain::Stage;
use proviso_records::RunProgress;

use super::curves::curves;
use super::is_typing;
use crate::parts::{badge, run_outcome};

const PAUSE: Duration = Duration::from_millis(500);

/// A run's stages, live. When the run ends, the page reloads to show what it found.
#[island]
pub fn RunWatch(url: String, progress: RunProgress, with_log: bool) -> impl IntoView {
    let is_active = progress.run.state.is_active();
    let title = if with_log { "Progress".into() } else { format!("Run {}", progress.run.number) };
    let progress = RwSignal::new(progress);
    Effect::new(move || {
        if is_active {
            poll(url.clone(), progress);
        }
    });

    let state = move || {
        let (tone, text) = run_outcome(&progress.read().run);
        badge(tone, text)
    };
    let log = move || view! { <pre class="log" aria-label="Log">{move || progress.read().log.join("\n")}</pre> };
    view! {
        <div class="panel">
            <header>
                <h3>{title}</h3>
                <span role="status">{state}</span>
            </header>
            <ol class="stages">{move || Vec::from_iter(progress.read().plan().map(|stage| stage_row(&progress.read(), stage)))}</ol>
            {move || curves(&progress.read().reached)}
            {with_log.then(log)}
        </div>
    }
}

fn stage_row(progress: &RunProgress, stage: Stage) -> AnyView {
    let reached = progress.stages.iter().find(|reached| reached.stage == stage);
    let (class, detail) = match reached {
        None => ("pending", ().into_any()),
        Some(reached) => match &reached.summary {
            Some(summary) => ("done", summary.clone().into_any()),
            None if !progress.run.state.is_active() => ("stopped", "stopped here".into_any()),
            None if reached.total == 0 => ("current", ().into_any()),
            None => ("current", view! { <progress max=reached.total value=reached.done></progress> }.into_any()),
        },
    };
    view! { <li class=class><span>{stage.label()}</span><span class="muted">{detail}</span></li> }.into_any()
}

fn poll(url: String, progress: RwSignal<RunProgress>) {
    let look = async move {
        // A server that does not answer may be restarting, and the run will resume with it.
        if let Ok(response) = Request::get(&url).send().await
            && let Ok(latest) = response.json::<RunProgress>().await
        {
            let has_ended = !latest.run.state.is_active();
            if latest != *progress.read_untracked() {
                progress.set(latest);
            }
            if has_ended && !is_typing() {
                return show_results();
            }
        }
        poll(url, progress);
    };
    set_timeout(move || spawn_local(look), PAUSE);
}

/// Not by reloading, which would send the page's form again; and not over a refusal, which holds someone's text.
fn show_results() {
    let location = window().location();
    if let (Ok(None), Ok(path)) = (document().query_selector(".refusal"), location.pathname()) {
        location.replace(&path).ok();
    }
}
