//! A state machine as SVG. The style sheet colours it.

mod layout;

use layout::{Arrow, LINE_HEIGHT, Label, MAX_ARROWS, MAX_STATES, Point, layout};
use leptos::prelude::*;
use proviso_domain::MachineView;

use super::{each, note};

pub fn diagram(machine: &MachineView) -> AnyView {
    let Some(layout) = layout(machine) else {
        return note(format!("A diagram is drawn for up to {MAX_STATES} states and {MAX_ARROWS} arrows."));
    };
    let (width, height) = (layout.width, layout.height);
    view! {
        <div class="diagram" tabindex="0">
            <svg role="img" aria-label=in_words(machine) width=width height=height viewBox=format!("0 0 {width} {height}")>
                <circle cx=pixels(layout.start.0) cy=pixels(layout.start.1) r="5" />
                {each(&layout.arrows, arrow)}
                {each(&layout.arrows[1..], |arrow| label(&arrow.label, "event"))}
                {each(&layout.states, |state| label(state, "state"))}
            </svg>
        </div>
    }
    .into_any()
}

fn in_words(machine: &MachineView) -> String {
    let moves = machine.transitions.iter().map(|it| {
        let guard = it.guard.as_ref().map(|guard| format!(" when {guard}")).unwrap_or_default();
        let event = if it.event.is_empty() { String::new() } else { format!(" on {}", it.event) };
        format!(" From {} to {}{event}{guard}.", it.from, it.to)
    });
    format!("State diagram. It starts in {}.{}", machine.states[0], String::from_iter(moves))
}

/// A curve that each inner point pulls towards itself, and a head.
fn arrow(arrow: &Arrow) -> AnyView {
    let [first, .., last] = arrow.points[..] else { return ().into_any() };
    let at = |(x, y): Point| format!("{} {}", pixels(x), pixels(y));
    let halfway = |a: Point, b: Point| ((a.0 + b.0) / 2.0, (a.1 + b.1) / 2.0);
    let bends = arrow
        .points
        .windows(3)
        .map(|it| format!("L{}Q{} {}", at(halfway(it[0], it[1])), at(it[1]), at(halfway(it[1], it[2]))));
    let line = format!("M{}{}L{}", at(first), String::from_iter(bends), at(last));

    let before = arrow.points[arrow.points.len() - 2];
    let angle = (before.1 - last.1).atan2(before.0 - last.0);
    let barb = |turn: f64| at((last.0 + 8.0 * (angle + turn).cos(), last.1 + 8.0 * (angle + turn).sin()));
    let head = format!("M{}L{}L{}z", at(last), barb(0.4), barb(-0.4));
    view! { <path class="line" d=line /><path class="head" d=head /> }.into_any()
}

fn label(label: &Label, class: &'static str) -> AnyView {
    let (left, top) = label.corner(-0.5);
    let first = label.centre.1 - (label.lines.len() as f64 - 1.0) * LINE_HEIGHT / 2.0;
    let lines = each(label.lines.iter().zip(0..), |((line, is_condition), index)| {
        let (x, y) = (pixels(label.centre.0), pixels(first + f64::from(index) * LINE_HEIGHT));
        view! { <text x=x y=y class=is_condition.then_some("condition")>{line.clone()}</text> }.into_any()
    });
    view! {
        <g class=class>
            <rect x=pixels(left) y=pixels(top) width=pixels(label.width) height=pixels(label.height) rx="7" />
            {lines}
        </g>
    }
    .into_any()
}

fn pixels(length: f64) -> String {
    format!("{length:.1}")
}
