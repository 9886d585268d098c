//! The form that asks a run for more than the rules' tests, and what a search reached.

use leptos::prelude::*;
use proviso_domain::{Branch, Evolution, EvolveOptions};

use crate::parts::{count, mono, table, text};
use crate::ui::paging::{PAGE_SIZE, rest};
use crate::ui::{disclosure, each, note, padded, section, side_by_side};
use crate::{Action, Page};

pub fn run_options(page: &Page) -> AnyView {
    if page.snapshot.repositories.is_empty() || page.snapshot.active.is_some() {
        return ().into_any();
    }
    let form = page.form(Action::StartRun, "options");
    let option = |name: &'static str, label: &'static str| {
        view! { <label class="choice"><input type="checkbox" name=name value="yes" checked=form.is_checked(name, "yes") />{label}</label> }.into_any()
    };
    let fields = vec![
        option("generalize", "Grow the existing tests into more scenarios"),
        option("evolve", "Search for tests that reach every branch (JavaScript, TypeScript and Python)"),
        form.textarea("Files or folders to search, one on each line; all if empty", "files", ""),
        side_by_side(
            form.input("Seconds for each file", "seconds", &EvolveOptions::SECONDS.to_string(), ""),
            form.input("Seed", "seed", "1", ""),
        ),
        option("strength", "Check the strength of the rules' tests"),
    ];
    form.folded("Start a run with options", fields, "Start")
}

pub fn evolved(files: &[Evolution]) -> AnyView {
    if files.is_empty() {
        return ().into_any();
    }
    let row = |it: &Evolution| {
        let seeds = format!("{}, which took {}", it.seeds, it.covered_by_seeds);
        let search = format!("{} with seed {}", count(it.evaluations, "candidate"), it.seed);
        vec![
            mono(&it.file),
            text(format!("{} of {}", it.covered, it.branches)),
            text(it.tests.len()),
            text(seeds),
            text(search),
        ]
    };
    let rows = files.iter().take(PAGE_SIZE).map(row).collect();
    let lists = [
        (
            "Undocumented behaviour",
            "Tests take these branches, and no case of the function's rules does.",
            true,
            branches(files, |it| &it.undocumented),
        ),
        ("Not reached", "The search found no way to these.", false, branches(files, |it| &it.uncovered)),
    ];
    let lists = each(lists.into_iter().filter(|(.., all)| !all.is_empty()), |(title, about, is_open, all)| {
        let row = |(file, it): &(&str, &Branch)| {
            vec![mono(format!("{file}:{}", it.line)), text(&it.description), it.test.as_ref().map(mono).into_any()]
        };
        let shown = table(&["Place", "Branch", "Test"], all.iter().take(PAGE_SIZE).map(row).collect());
        let body = view! { {note(about)}{shown}{rest(all.len(), "which report.json lists")} };
        disclosure(&format!("{title} ({})", all.len()), is_open, padded(body.into_any()))
    });
    let table = table(&["File", "Branches", "Tests", "Seeds", "Search"], rows);
    section("Search", view! { {table}{rest(files.len(), "which report.json lists")}{lists} }.into_any())
}

fn branches(files: &[Evolution], of: fn(&Evolution) -> &Vec<Branch>) -> Vec<(&str, &Branch)> {
    files.iter().flat_map(|it| of(it).iter().map(|branch| (it.file.as_str(), branch))).collect()
}
