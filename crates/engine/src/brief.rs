//! What the documents ask of a function, as text for someone who is about to change it.

use itertools::Itertools;
use proviso_bind::Linker;
use proviso_domain::{Code, Knowledge, Oracle, Requirement, Rule};
use proviso_retrieval::Meanings;
use proviso_review::Rulebook;
use proviso_rules::Table;
use proviso_words::stems;

use crate::EngineError;

const MAX_LISTED: usize = 20;

/// Runs no code. `name` is a function's id, or as much of its end as is unique.
pub fn brief(knowledge: &Knowledge, code: &Code, name: &str) -> Result<String, EngineError> {
    let Some((index, function)) = code.find_function(name) else {
        let wanted = name.trim().to_lowercase();
        let ids = code.functions().map(|(_, it)| it.id.as_str()).filter(|id| id.to_lowercase().contains(&wanted));
        return Err(EngineError::Invalid(match ids.take(MAX_LISTED).join(", ") {
            ids if ids.is_empty() => format!("there is no function {name}"),
            ids => format!("{name} could be any of {ids}"),
        }));
    };
    let (book, linker, meanings) = (Rulebook::new(knowledge), Linker::new(index), Meanings::new(None));
    let calls_it = |id| code.function(id).is_some_and(|(_, caller)| caller.uses.calls.contains(&function.id));
    let describe = |(rule, table): &(&Rule, Table)| {
        let cited = book.cited(&table.cites());
        let own = knowledge.bindings.iter().filter(|it| it.rule == rule.id && !it.review.is_rejected()).collect_vec();
        let is_lead = || {
            linker
                .leads(table, &cited.iter().map(|it| &it.quote).join(" "), None, &meanings)
                .iter()
                .any(|it| it.function.id == function.id)
        };
        let how = match own.iter().map(|it| &it.driver.function).find(|id| **id == function.id || calls_it(id)) {
            Some(id) if *id == function.id => "It is tested against".into(),
            Some(caller) => format!("Through its caller {caller}, it is tested against"),
            None if own.is_empty() && is_lead() => "Going by words and figures alone, it may implement".into(),
            None => return None,
        };
        let scenarios = knowledge.scenarios.iter().filter(|it| own.iter().any(|binding| binding.id == it.binding));
        let departures = scenarios.filter(|it| *it.chosen_oracle() != Oracle::Documented);
        let departures =
            departures.map(|it| format!("\nFor row {}, a reviewer chose instead: {}", it.row, it.chosen_oracle()));
        Some(format!(
            "{how} this rule:\n\n{}\n\nThe documents say:\n{}{}",
            rule.text,
            quoted(cited),
            departures.format("")
        ))
    };
    let mut parts = book.rules.iter().filter_map(describe).collect_vec();
    if parts.is_empty() {
        parts.push("No rule is about it. Search the requirements for what it does.".into());
    }
    Ok(format!("{} ({}:{})\n\n{}", function.id, function.listing.file, function.listing.line, parts.join("\n\n")))
}

/// Those that share most of the words, the best first.
pub fn requirements_about(knowledge: &Knowledge, words: &str) -> String {
    let (book, wanted) = (Rulebook::new(knowledge), stems(words));
    let shared = |it: &Requirement| {
        let own = stems(&format!("{} {} {}", it.id, it.origin(), it.quote));
        wanted.iter().filter(|word| own.contains(word)).count()
    };
    let scored = knowledge.requirements.iter().filter(|it| !book.is_set_aside(&it.id)).map(|it| (shared(it), it));
    let best = scored.filter(|(shared, _)| *shared > 0).sorted_by_key(|(shared, _)| std::cmp::Reverse(*shared));
    Some(quoted(best.take(MAX_LISTED).map(|(_, it)| it).collect()))
        .filter(|text| !text.is_empty())
        .unwrap_or("No requirement has those words.".into())
}

fn quoted(requirements: Vec<&Requirement>) -> String {
    let note = |it: &Requirement| it.superseded_by.as_ref().map(|id| format!(" [changed by {id}]")).unwrap_or_default();
    requirements.iter().map(|it| format!("- {} ({}): {}{}", it.id, it.place, it.quote, note(it))).join("\n")
}
