use gloo_net::http::Request;
use leptos::ev::{KeyboardEvent, keydown};
use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::task::spawn_local;
use proviso_records::Words;
use web_sys::HtmlElement;

use super::{elements, parsed};
use crate::screen::with_query;

/// What has a key on this page, and what the top bar offers.
const BUTTONS: &str = "main :is(button[data-key], a.button[data-key], .bar button):not(:disabled)";
const MAX_FOUND: usize = 8;

#[derive(Clone, PartialEq)]
struct Command {
    label: String,
    hint: String,
    target: Target,
}

#[derive(Clone, PartialEq)]
enum Target {
    Address(String),
    /// Its place among `BUTTONS`.
    Button(usize),
}

/// The page's buttons, every screen, and whatever a search finds. Each of `places` is a label and an address.
#[island]
pub fn Palette(places: Vec<(String, String)>, search: String) -> impl IntoView {
    let dialog = NodeRef::<Dialog>::new();
    let (query, at) = (RwSignal::new(String::new()), RwSignal::new(0));
    let (known, found) = (RwSignal::new(Vec::<Command>::new()), RwSignal::new(Vec::<Command>::new()));
    let (places, search) = (StoredValue::new(places), StoredValue::new(search));
    let commands = Memo::new(move |_| {
        let words = Words::of(&query.get());
        Vec::from_iter(known.get().into_iter().filter(|it| words.are_in(&it.label.to_lowercase())).chain(found.get()))
    });
    let ask = move |words: String| {
        at.set(0);
        found.set(Vec::new());
        query.set(words.clone());
        spawn_local(async move {
            let results = look_up(&search.get_value(), &words).await;
            if query.get_untracked() == words {
                found.set(results.unwrap_or_default());
            }
        });
    };
    let open = move || {
        let place = |(label, href)| Command { label, hint: "Go to".into(), target: Target::Address(href) };
        known.set(buttons().chain(places.get_value().into_iter().map(place)).collect());
        ask(String::new());
        dialog.get_untracked().map(|dialog| dialog.show_modal());
    };
    let run = move |at: usize| {
        let Some(command) = commands.get_untracked().into_iter().nth(at) else { return };
        dialog.get_untracked().inspect(|dialog| dialog.close());
        match command.target {
            Target::Address(href) => _ = window().location().assign(&href),
            Target::Button(at) => {
                elements(document().query_selector_all(BUTTONS)).get(at).into_iter().for_each(HtmlElement::click)
            }
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let (size, now) = (commands.read_untracked().len().max(1), at.get_untracked());
        match event.key().as_str() {
            "ArrowDown" => at.set((now + 1) % size),
            "ArrowUp" => at.set((now + size - 1) % size),
            "Enter" if !event.is_composing() => run(now),
            _ => return,
        }
        event.prevent_default();
        let chosen = document().get_element_by_id(&format!("command-{}", at.get_untracked()));
        chosen.inspect(|row| row.scroll_into_view_with_bool(false));
    };
    Effect::new(move || {
        window_event_listener(keydown, move |event| {
            if event.key() == "k" && (event.ctrl_key() || event.meta_key()) {
                event.prevent_default();
                open();
            }
        });
    });

    let row = move |(number, Command { label, hint, .. })| {
        view! {
            <li role="option" id=format!("command-{number}") aria-selected=move || (at.get() == number).to_string() on:click=move |_| run(number)>
                <span class="grow">{label}</span><small>{hint}</small>
            </li>
        }
    };
    view! {
        <button type="button" class="commands with-islands" on:click=move |_| open()>"Commands"<kbd aria-hidden="true">"Ctrl K"</kbd></button>
        <dialog class="palette" aria-label="Commands" node_ref=dialog closedby="any">
            <input
                role="combobox"
                aria-label="Command or search"
                aria-expanded="true"
                aria-controls="commands"
                aria-activedescendant=move || format!("command-{}", at.get())
                placeholder="Type a command, a screen, or words to find"
                prop:value=query
                on:input=move |event| ask(event_target_value(&event))
                on:keydown=on_key
            />
            <ul id="commands" role="listbox" aria-label="Commands" tabindex="0">{move || Vec::from_iter(commands.get().into_iter().enumerate().map(row))}</ul>
        </dialog>
    }
}

fn buttons() -> impl Iterator<Item = Command> {
    elements(document().query_selector_all(BUTTONS)).into_iter().enumerate().map(|(at, button)| {
        let key = button.query_selector("kbd").ok().flatten().and_then(|key| key.text_content()).unwrap_or_default();
        let words = button.text_content().unwrap_or_default();
        let label =
            button.get_attribute("aria-label").unwrap_or_else(|| words.strip_suffix(&key).unwrap_or(&words).into());
        Command { label, hint: "On this page".into(), target: Target::Button(at) }
    })
}

/// The first results of the search page, and then that page itself.
async fn look_up(search: &str, words: &str) -> Option<Vec<Command>> {
    (!words.trim().is_empty()).then_some(())?;
    let href = with_query(search.into(), [("q", words)]);
    let page = parsed(&Request::get(&href).send().await.ok()?.text().await.ok()?)?;
    let hits = elements(page.query_selector_all("main a.covers")).into_iter().take(MAX_FOUND).filter_map(|link| {
        let hint = link.closest("section").ok()??.query_selector("h3").ok()??.text_content()?;
        Some(Command { label: link.text_content()?, hint, target: Target::Address(link.get_attribute("href")?) })
    });
    let all =
        Command { label: format!("Search for “{words}”"), hint: String::new(), target: Target::Address(href) };
    Some(hits.chain([all]).collect())
}
