//! How many requirements have each status, as a bar and as its legend.

use leptos::prelude::*;
use proviso_domain::CoverageStatus;
use proviso_records::Counts;

use super::{each, status_class};

/// From best to worst, so that progress grows from the start of a bar.
const ORDER: [CoverageStatus; 9] = [
    CoverageStatus::Passing,
    CoverageStatus::VerifiedByHand,
    CoverageStatus::PartlyChecked,
    CoverageStatus::AwaitingReview,
    CoverageStatus::Drifted,
    CoverageStatus::Failing,
    CoverageStatus::Untested,
    CoverageStatus::OwnedElsewhere,
    CoverageStatus::NotInRelease,
];

pub fn meter(counts: &Counts) -> AnyView {
    view! { <div class="stack tight">{bar(counts)}{legend(counts)}</div> }.into_any()
}

pub fn passing(counts: &Counts) -> String {
    format!("{} of {}", counts.get(&CoverageStatus::Passing).unwrap_or(&0), counts.values().sum::<usize>())
}

pub fn bar(counts: &Counts) -> AnyView {
    let label = Vec::from_iter(present(counts).map(|(status, size)| format!("{size} {}", status.label()))).join(", ");
    stripes(present(counts).map(|(status, size)| (status_class(status), size)), label)
}

/// Each part has its class and size. It is SVG, because the content security policy allows no inline style.
pub fn stripes(parts: impl IntoIterator<Item = (&'static str, usize)>, label: String) -> AnyView {
    let mut x = 0;
    let parts = each(parts, |(class, size)| {
        x += size;
        view! { <rect class=class x=x - size width=size height="1" /> }.into_any()
    });
    let frame = format!("0 0 {} 1", x.max(1));
    view! { <svg class="meter" role="img" aria-label=label viewBox=frame preserveAspectRatio="none">{parts}</svg> }
        .into_any()
}

fn legend(counts: &Counts) -> AnyView {
    let items = each(present(counts), |(status, size)| {
        view! { <li><span class=format!("dot {}", status_class(status))></span><b>{size}</b>{status.label()}</li> }
            .into_any()
    });
    view! { <ul class="legend">{items}</ul> }.into_any()
}

fn present(counts: &Counts) -> impl Iterator<Item = (CoverageStatus, usize)> {
    ORDER.into_iter().filter_map(|status| Some((status, *counts.get(&status)?)))
}
