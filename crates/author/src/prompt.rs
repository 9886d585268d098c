//! Puts instructions and other people's text together, so that the one cannot pass for the other.

use itertools::Itertools;
use proviso_domain::Knowledge;
use proviso_rules::Table;

const GUARD: &str = include_str!("../prompts/guard.md");

pub fn instructions(parts: &[&str]) -> String {
    parts.iter().chain([&GUARD]).map(|part| part.trim()).join("\n\n")
}

/// The text between tags that it cannot close. Without text, nothing.
pub fn tagged(tag: &str, text: &str) -> String {
    match text.trim() {
        "" => String::new(),
        text => format!("<{tag}>\n{}\n</{tag}>\n", text.replace("</", "<\\/")),
    }
}

pub fn conventions(knowledge: &Knowledge) -> String {
    tagged("team_conventions", &knowledge.conventions.join("\n"))
}

/// All that those who see the code are told of a rule. It holds no row, and so no expected value.
pub fn head(table: &Table, action: &str) -> String {
    let inputs = table.inputs.iter().join(", ");
    let lines = [table.name.clone(), action.into(), format!("inputs {inputs}"), format!("output {}", table.output)];
    lines.iter().filter(|line| !line.is_empty()).join("\n")
}
