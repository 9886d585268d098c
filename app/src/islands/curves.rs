//! How a search's coverage of each file has risen.

use leptos::prelude::*;
use proviso_domain::Reached;

/// The latest, since the one under way is last.
const MAX_CURVES: usize = 12;

pub fn curves(points: &[Reached]) -> AnyView {
    let files = Vec::from_iter(points.chunk_by(|a, b| a.file == b.file));
    let shown = Vec::from_iter(files[files.len().saturating_sub(MAX_CURVES)..].iter().map(|own| curve(own)));
    (!shown.is_empty()).then(|| view! { <div class="curves">{shown}</div> }).into_any()
}

fn curve(points: &[Reached]) -> AnyView {
    let last = &points[points.len() - 1];
    let step = |it: &Reached| {
        let (x, y) =
            (it.milliseconds as f64 / last.milliseconds.max(1) as f64, it.covered as f64 / it.branches.max(1) as f64);
        format!("H{:.1}V{:.1}", x * 100.0, 100.0 - y * 100.0)
    };
    let line = format!("M0 100{}H100", String::from_iter(points.iter().map(step)));
    let caption =
        format!("{} of {} branches in {:.1} s", last.covered, last.branches, last.milliseconds as f64 / 1000.0);
    view! {
        <figure>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                <path class="area" d=format!("{line}V100Z") />
                <path d=line.clone() />
            </svg>
            <figcaption><b title=last.file.clone()>{last.file.rsplit('/').next().map(String::from)}</b><small>{caption}</small></figcaption>
        </figure>
    }
    .into_any()
}
