//! `proviso impact`: what a change to the documents would do, before anyone accepts it.

use std::io::stdout;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use proviso_domain::{Changes, Requirement};

use super::documents::Sources;
use super::print;

#[derive(Args)]
pub struct Impact {
    #[command(flatten)]
    sources: Sources,
    /// Reworded or new sentences, or a change-log entry; a ~~struck~~ sentence is removed
    #[arg(long, value_name = "TEXT", required_unless_present = "revised", allow_hyphen_values = true)]
    change: Option<String>,
    /// The next revision of the documents, in place of --change; may repeat
    #[arg(long, value_name = "PATH", conflicts_with = "change")]
    revised: Vec<PathBuf>,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

impl Impact {
    pub fn run(self) -> Result<()> {
        let (documents, knowledge) = self.sources.read()?;
        let changes = match &self.change {
            Some(text) => proviso_engine::preview_change(&documents, &knowledge, text)?,
            None => {
                let before = proviso_engine::analyse(&documents, &knowledge)?;
                let after = proviso_engine::analyse(&proviso_engine::read_documents(&self.revised)?, &before)?;
                proviso_engine::changes(&before, &after)
            }
        };
        print(stdout(), &if self.json { serde_json::to_string_pretty(&changes)? } else { show(&changes) })
    }
}

fn show(Changes { added, changed, removed, superseded, impact }: &Changes) -> String {
    let head = |what: &str, it: &Requirement| format!("{what} {} ({})", it.id, it.place);
    let mut groups: Vec<Vec<String>> = Vec::new();
    for (what, pairs) in [("Changed", changed), ("Superseded", superseded)] {
        groups.extend(
            pairs
                .iter()
                .map(|(old, new)| vec![head(what, old), format!("- {}", old.quote), format!("+ {}", new.quote)]),
        );
    }
    groups.extend(added.iter().map(|it| vec![head("Added", it), format!("+ {}", it.quote)]));
    groups.extend(removed.iter().map(|it| vec![head("Removed", it), format!("- {}", it.quote)]));
    groups.extend(impact.iter().map(|rule| {
        let functions = rule.functions.iter().map(|function| format!("function: {function}"));
        let tests = rule
            .tests
            .iter()
            .map(|it| format!("test: {}{}", it.name, if it.has_oracle { " (its oracle reopens)" } else { "" }));
        [format!("Rule “{}”: {}", rule.name, rule.fate.name())]
            .into_iter()
            .chain(rule.example.clone())
            .chain(functions)
            .chain(tests)
            .collect()
    }));
    let shown = groups
        .iter()
        .map(|lines| Vec::from_iter(lines.iter().map(|it| it.replace(char::is_control, " "))).join("\n  "));
    Some(Vec::from_iter(shown).join("\n\n")).filter(|text| !text.is_empty()).unwrap_or("No requirement changes".into())
}
