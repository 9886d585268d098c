//! Business scenario coverage as a few lines of text.

use itertools::Itertools;
use proviso_domain::{Acceptance, Share};

use crate::text::{clipped, one_line};

/// The workbook lists them all.
const MAX_LISTED: usize = 20;
const MAX_NAME_CHARS: usize = 100;

pub fn coverage_summary(acceptance: &Acceptance) -> String {
    let share = acceptance.share();
    let cases = acceptance.cases.len();
    let mut lines = vec![format!(
        "{cases} {} {} of {} business scenarios ({}%)",
        if cases == 1 { "case covers" } else { "cases cover" },
        share.covered,
        share.total,
        share.percent()
    )];
    let width = share.total.to_string().len();
    for functionality in acceptance.by_functionality() {
        let Share { covered, total } = functionality.share;
        lines.push(format!("  {covered:width$} of {total:width$}  {}", one_line(&functionality.name)));
    }

    // A requirement with no rule is the commonest, and the least surprising.
    let uncovered = acceptance.uncovered().sorted_by_key(|scenario| scenario.origin.rule.is_empty()).collect_vec();
    lines.extend((!uncovered.is_empty()).then(|| "Without a case:".into()));
    for scenario in uncovered.iter().take(MAX_LISTED) {
        let origin = &scenario.origin;
        let owner = match origin.requirements.first() {
            Some(cited) if origin.rule.is_empty() => cited.id.as_str(),
            _ => &origin.rule,
        };
        let (status, name) = (scenario.status.label(), clipped(&scenario.name, MAX_NAME_CHARS));
        lines.push(format!("  {status:8}  {}", one_line(&format!("{owner}: {name}"))));
        lines.extend((!origin.rule.is_empty()).then(|| format!("{:12}{}", "", one_line(&scenario.reason))));
    }
    if uncovered.len() > MAX_LISTED {
        lines.push(format!("  and {} more, which --format xlsx lists", uncovered.len() - MAX_LISTED));
    }
    lines.join("\n")
}
