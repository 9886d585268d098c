//! Reads Mermaid and PlantUML state diagrams.

mod flatten;
mod syntax;

use std::sync::LazyLock;

use proviso_domain::{Block, Diagram, Passage, Position};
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
    fn of_block(info: &str, text: &str) -> Option<Self> {
        let word = info.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
        match word.to_lowercase().as_str() {
            "mermaid" | "mmd" => Some(Self::Mermaid),
            "plantuml" | "puml" | "uml" => Some(Self::PlantUml),
            _ if text.trim_start().starts_with("@startuml") => Some(Self::PlantUml),
            _ if text.trim_start().starts_with("stateDiagram") => Some(Self::Mermaid),
            _ => None,
        }
    }

    fn draws_states(self, text: &str) -> bool {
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

/// A block of code, or the state diagrams that it draws. Where the format has no lines, all of it stands `at`.
pub fn code(info: &str, text: &str, at: &Position) -> Vec<Block> {
    match Language::of_block(info, text).filter(|drawn| drawn.draws_states(text)) {
        Some(drawn) => read(drawn, text, at),
        None => vec![Block::Code { language: info.into(), text: text.into() }],
    }
}

/// The diagrams of a text, of which PlantUML allows several.
pub fn read(language: Language, text: &str, start: &Position) -> Vec<Block> {
    let mut sources: Vec<Vec<Passage>> = vec![Vec::new()];
    for (text, below) in text.lines().zip(0..) {
        let opens = |text: &str| text.trim_start().starts_with("@startuml");
        if opens(text) && sources.last().is_some_and(|lines| lines.iter().any(|line| opens(&line.text))) {
            sources.push(Vec::new());
        }
        let at = start.line().map_or(start.clone(), |first| Position::Line(first + below));
        let text = text.trim_end().replace('\t', "    ").replace('\u{a0}', " ").replace(['\u{200b}', '\u{feff}'], "");
        let last = sources.len() - 1;
        sources[last].push(Passage { at, text, ..Passage::default() });
    }
    sources
        .into_iter()
        .filter(|lines| lines.iter().any(|line| !line.text.is_empty()))
        .map(|lines| Block::Diagram(diagram(language, lines)))
        .collect()
}

fn diagram(language: Language, lines: Vec<Passage>) -> Diagram {
    let texts: Vec<&str> = lines.iter().map(|line| line.text.trim()).collect();
    let read = match language.draws_states(&texts.join("\n")) {
        true => syntax::parse(language, &texts).and_then(flatten::flatten),
        false => Err(Problem::at(0, "it is not a state diagram, and no other kind is read")),
    };
    let diagram = read.unwrap_or_else(|Problem { line, cause }| Diagram {
        problem: Some(format!(
            "{}: {cause}",
            lines[line].at.line().map_or(format!("its line {}", line + 1), |own| format!("line {own}"))
        )),
        ..Diagram::default()
    });
    Diagram { language: language.name().into(), lines, ..diagram }
}

impl Problem {
    fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}
