//! `proviso questions`: the document checks, with no server and no repository.

use std::io::stdout;

use anyhow::{Result, anyhow};
use clap::Args;
use proviso_domain::{Edit, Knowledge, Question};

use super::documents::{Sources, consult};
use super::{print, warn};

#[derive(Args)]
pub struct Questions {
    #[command(flatten)]
    sources: Sources,
    /// Answer a question, and print the knowledge file that keeps the answer; may repeat
    #[arg(long, value_name = "ID=TEXT")]
    answer: Vec<String>,
    /// Print the questions as JSON
    #[arg(long, conflicts_with = "answer")]
    json: bool,
}

impl Questions {
    pub fn run(self) -> Result<()> {
        let (documents, previous) = self.sources.read()?;
        let mut knowledge = consult(&documents, &previous)??;
        for given in &self.answer {
            let (id, text) =
                given.split_once('=').ok_or_else(|| anyhow!("write --answer as ID=TEXT, not as {given}"))?;
            let edit = Edit::Answer { question: id.trim().into(), answer: text.into() };
            proviso_engine::apply(&mut knowledge, &documents, edit)
                .map_err(|error| anyhow!("cannot answer {id}: {error}"))?;
            if knowledge.answers.last().is_some_and(|answer| answer.changes.is_empty()) {
                warn(format_args!("the answer to {id} is on record, but states no outcome that changes a rule"));
            }
        }
        if !self.answer.is_empty() {
            return print(stdout(), &proviso_engine::write_knowledge(&knowledge));
        }
        let questions = proviso_engine::questions(&knowledge);
        let text = match questions.len() {
            _ if self.json => serde_json::to_string_pretty(&questions)?,
            0 => "No open questions".into(),
            count => {
                let listed: String = questions.iter().map(|question| show(question, &knowledge)).collect();
                format!("{listed}{count} open question{}", if count == 1 { "" } else { "s" })
            }
        };
        print(stdout(), &text)
    }
}

fn show(question: &Question, knowledge: &Knowledge) -> String {
    let mut lines = vec![format!("{} ({})", question.id, question.kind.name()), question.text.clone()];
    let quotes = question.requirements.iter().filter_map(|id| knowledge.requirement(id));
    lines.extend(quotes.map(|quoted| format!("{}  “{}”", quoted.place, quoted.quote)));
    lines.extend(question.answers.iter().map(|answer| format!("Possible answer: {answer}")));
    // A diagram's lines are as they were typed, and must not steer the terminal.
    let lines: Vec<String> = lines.iter().map(|line| line.replace(char::is_control, " ")).collect();
    lines.join("\n  ") + "\n\n"
}
