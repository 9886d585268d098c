//! Reads Mermaid and PlantUML state diagrams.

mod flatten;
mod syntax;

use std::sync::LazyLock;

use proviso_domain::{Diagram, Passage};
use regex::Regex;

static MERMAID_STATES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?mi)^\s*stateDiagram(-v2)?\b").unwrap());
/// PlantUML names no kind of diagram, and a sequence diagram has the same arrows.
static PLANTUML_STATES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?mi)\[\*\]|^\s*state\s+[\w\x22]").unwrap());

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Mermaid,
    PlantUml,
}

/// Why a diagram cannot be read.
struct Problem {
    /// A position among the diagram's lines.
    line: usize,
    cause: String,
}

impl Language {
    /// From the text after a code fence, or failing that from the block's first line.
    pub fn of_block(info: &str, text: &str) -> Option<Self> {
        let word = info.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
        match word.to_lowercase().as_str() {
            "mermaid" | "mmd" => Some(Self::Mermaid),
            "plantuml" | "puml" | "uml" => Some(Self::PlantUml),
            _ if text.trim_start().starts_with("@startuml") => Some(Self::PlantUml),
            _ if text.trim_start().starts_with("stateDiagram") => Some(Self::Mermaid),
            _ => None,
        }
    }

    pub fn draws_states(self, text: &str) -> bool {
        match self {
            Self::Mermaid => MERMAID_STATES.is_match(text),
            Self::PlantUml => PLANTUML_STATES.is_match(text),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mermaid => "mermaid",
            Self::PlantUml => "plantuml",
        }
    }
}

/// The diagrams of a text, of which PlantUML allows several. `passages` counts the document's passages so far.
pub fn read(language: Language, text: &str, first_line: u32, passages: &mut u32) -> Vec<Diagram> {
    let mut sources: Vec<Vec<Passage>> = vec![Vec::new()];
    for (text, line) in text.lines().zip(first_line..) {
        let opens = |text: &str| text.trim_start().starts_with("@startuml");
        if opens(text) && sources.last().is_some_and(|lines| lines.iter().any(|line| opens(&line.text))) {
            sources.push(Vec::new());
        }
        *passages += 1;
        let text = text.trim_end().replace('\t', "    ").replace('\u{a0}', " ").replace(['\u{200b}', '\u{feff}'], "");
        let last = sources.len() - 1;
        sources[last].push(Passage { id: *passages, line, text, ..Passage::default() });
    }
    sources
        .into_iter()
        .filter(|lines| lines.iter().any(|line| !line.text.is_empty()))
        .map(|lines| diagram(language, lines))
        .collect()
}

fn diagram(language: Language, lines: Vec<Passage>) -> Diagram {
    let texts: Vec<&str> = lines.iter().map(|line| line.text.trim()).collect();
    let read = match language.draws_states(&texts.join("\n")) {
        true => syntax::parse(language, &texts).and_then(flatten::flatten),
        false => Err(Problem::at(0, "it is not a state diagram, and no other kind is read")),
    };
    let diagram = read.unwrap_or_else(|Problem { line, cause }| Diagram {
        problem: Some(format!("line {}: {cause}", lines[line].line)),
        ..Diagram::default()
    });
    Diagram { language: language.name().into(), lines, ..diagram }
}

impl Problem {
    fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}
