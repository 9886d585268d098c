//! Line icons on a 16 by 16 grid.

use leptos::prelude::*;

pub const PROJECT: &str = "M2.5 7.2 8 2.5l5.5 4.7v6.3h-4V10h-3v3.5h-4z";
pub const INBOX: &str = "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.7h3l1-1.7H14";
pub const RELEASES: &str = "M2.5 2.5h5l6 6-5 5-6-6zM5.4 5.4h.1";
pub const HISTORY: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.8V8l2.2 1.5";
pub const DOCUMENTS: &str = "M3.5 2h6l3 3v9h-9zM9.5 2v3h3M6 8.5h4M6 11h4";
pub const KNOWLEDGE: &str =
    "M8 4C6.5 2.8 4.5 2.7 2 3v9.5c2.5-.3 4.5-.2 6 1 1.5-1.2 3.5-1.3 6-1V3c-2.5-.3-4.5-.2-6 1v9.5";
pub const CASES: &str = "M2 3h12v10H2zM2 6.3h12M2 9.7h12M6 3v10";
pub const SCENARIOS: &str = "M2 4l1.2 1.2L5.2 3M8 4h6M2 8.5l1.2 1.2 2-2.2M8 8.5h6M2.5 13h2M8 13h6";
pub const ORACLES: &str = "M8 14V9L3 3.5M8 9l5-5.5M3 6.5v-3h3M13 6.5v-3h-3";
pub const RUNS: &str = "M4.5 2.8v10.4L13 8z";
pub const FINDINGS: &str = "M3.5 14V2.5h9l-2 3.2 2 3.3h-9";
pub const COVERAGE: &str = "M8 2a6 6 0 1 0 6 6H8zM10.5 2.5a6 6 0 0 1 3 3h-3z";
pub const MEMBERS: &str = "M6 3a2.3 2.3 0 1 0 0 4.6A2.3 2.3 0 0 0 6 3zM1.8 13c.3-4.3 8.1-4.3 8.4 0M10.5 3.3a2.2 2.2 0 0 1 0 4M12 9.9c1.2.5 2.1 1.5 2.2 3.1";
pub const ACCOUNT: &str = "M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM3 13.5c.4-4.8 9.6-4.8 10 0";
pub const SETTINGS: &str = "M2 4.5h12M2 11.5h12M6 2.5v4M10 9.5v4";
pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3 14 14";
pub const UP: &str = "M4 10l4-4 4 4";
pub const DOWN: &str = "M4 6l4 4 4-4";
pub const ADD: &str = "M8 3.5v9M3.5 8h9";
pub const REMOVE: &str = "M4.5 4.5l7 7M11.5 4.5l-7 7";
pub const COPY: &str = "M6 6h7v7H6zM3 10V3h7";

pub fn icon(path: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }.into_any()
}
