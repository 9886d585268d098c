//! Requirements that the sentence filter passes over, because their wording alone promises nothing that it can check.

use std::collections::HashSet;

use proviso_domain::{Place, Requirement, RequirementId, Span};

use crate::machines::Lifecycle;
use crate::outline::{Purpose, Statement, pattern};
use crate::{Copies, VagueKind, passes, vagueness};

pattern!(OBLIGES, r"(?i)\b(shall|must)\b|应当|必须|系统|自动");

pub type Position = (String, Option<Span>);

pub fn position(place: &Place) -> Position {
    (place.document.clone(), place.spans.first().copied())
}

/// Arrows and other moves, lists of required parts, references to other rules, and promises with a hole in them.
pub fn find(
    statements: &[Statement<'_>],
    arrows: &[Statement<'_>],
    machines: &[Lifecycle],
    found: &[Requirement],
) -> Vec<Requirement> {
    let found: HashSet<Position> = found.iter().map(|requirement| position(&requirement.place)).collect();
    let moves: HashSet<Position> = machines.iter().flat_map(Lifecycle::places).map(position).collect();
    let is_implied = |at: usize| {
        let (statement, text) = (&statements[at], statements[at].text());
        let has_hole =
            || vagueness(&text).is_some_and(|vague| vague.kind == VagueKind::Undecided || OBLIGES.is_match(&text));
        statement.section.purpose == Purpose::Behaviour
            && statement.header.is_none()
            && !crate::requirements::is_story(&text)
            && (passes::demands_parts(statement, &statements[at + 1..]).is_some()
                || passes::borrows(&text)
                || is_body(statement) && has_hole())
    };
    let new = statements.iter().chain(arrows).enumerate().filter(|(at, statement)| {
        let own = position(&statement.place());
        !found.contains(&own) && (moves.contains(&own) || *at < statements.len() && is_implied(*at))
    });
    let mut copies = Copies::default();
    let requirement = |(_, statement): (usize, &Statement<'_>)| {
        let quote = statement.text();
        let id = RequirementId::derive(copies.next(format!("implied {}", proviso_words::folded(&quote))));
        Requirement::proposed(id, quote, statement.place())
    };
    new.map(requirement).collect()
}

/// "Owner: TBD" is about the document.
fn is_body(statement: &Statement<'_>) -> bool {
    let text = statement.text();
    if proviso_words::is_chinese(&text) {
        text.chars().count() > 6
    } else {
        text.split(' ').count() > 3 && !text.split(' ').take(2).any(|word| word.ends_with(':'))
    }
}
