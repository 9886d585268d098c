//! Every call that a run made to the model.

use leptos::prelude::*;
use proviso_domain::Exchange;

use crate::parts::Tone;
use crate::ui::list::{Entry, List};
use crate::ui::{callout, column, disclosure, each, empty, heading};
use crate::{Page, Screen};

pub fn transcript(page: &Page, run: i64, exchanges: &[Exchange], selected: usize) -> AnyView {
    let back = || page.link_button(Screen::Runs(Some(run)), &format!("Back to run {run}"), "");
    if exchanges.is_empty() {
        return column(vec![empty("No calls", "The model has had nothing new to read in this run.", back())]);
    }
    let entry = |&(call, exchange): &(usize, &Exchange)| Entry {
        screen: Screen::Transcript(run, call),
        group: String::new(),
        title: format!("{call}. {}: {}", exchange.purpose, exchange.subject),
        detail: cost(exchange),
        state: match (&exchange.problem, exchange.cached) {
            (Some(_), _) => (Tone::Bad, "not used".into()),
            (None, true) => (Tone::Neutral, "cached".into()),
            (None, false) => (Tone::Good, "answered".into()),
        },
    };
    let detail = match selected.checked_sub(1).and_then(|at| exchanges.get(at)) {
        None => vec![page.missing("call")],
        Some(exchange) => {
            let parts = [
                ("Instructions", &exchange.instructions, false),
                ("Sent", &exchange.prompt, false),
                ("Reply", &exchange.reply, true),
            ];
            let parts = parts.into_iter().filter(|(_, text, _)| !text.is_empty()).map(|(title, text, is_open)| {
                disclosure(title, is_open, view! { <pre class="said">{readable(text)}</pre> }.into_any())
            });
            let title = format!("Call {selected}: {}", exchange.purpose);
            let details = view! { <span>{exchange.subject.clone()}</span><span>{cost(exchange)}</span> }.into_any();
            let problem = each(&exchange.problem, |problem| callout(Tone::Bad, "Not used", problem));
            [heading(title, details, back()), problem].into_iter().chain(parts).collect()
        }
    };
    let items = Vec::from_iter((1..).zip(exchanges));
    List { noun: "Calls", items: &items, selected: selected.checked_sub(1), entry: &entry }.beside(page, detail)
}

fn cost(exchange: &Exchange) -> String {
    let (tokens, seconds) = (exchange.tokens, exchange.milliseconds as f64 / 1000.0);
    if exchange.cached {
        "from the cache".into()
    } else {
        format!("{} in · {} out · {seconds:.1} s", tokens.input, tokens.output)
    }
}

/// JSON with its rules and drivers on lines of their own. Anything else stays as it is.
fn readable(text: &str) -> String {
    let json = text.strip_prefix("submit(").and_then(|call| call.strip_suffix(')')).unwrap_or(text);
    serde_json::from_str::<serde_json::Value>(json)
        .map_or(text.into(), |json| format!("{json:#}").replace("\\n", "\n        "))
}
