//! The lines of a state diagram, as nodes and edges. The two languages differ mostly in what is decoration.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Language, Problem};

/// A rule has a row for each arrow, and may have 200.
pub const MAX_ARROWS: usize = 150;
const MAX_NODES: usize = 200;

macro_rules! pattern {
    ($name:ident, $($part:expr),+) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new(&[$($part),+].concat()).unwrap());
    };
}

/// A state at either end of an arrow, then its stereotype. A style class or a colour is passed over.
const END: &str =
    r#"(\[\*\]|\[H\*?\]|"[^"]+"|[^\s:<>{}\[\]\#"-]+(?:\[H\*?\])?)(?::::[\w-]+)?\s*(?:<<(\w+)>>)?\s*(?:\#\w+)?"#;
const SHAFT: &str = r"(?:\[[^\]]*\])?(?:left|right|up|down|le?|ri?|u|do?)?(?:\[[^\]]*\])?";

pattern!(ARROW, "(?i)^", END, r"\s*(?:-+", SHAFT, r"-*>(?:o\s)?|(<)-*", SHAFT, r"-+)\s*", END, r"\s*(?::(.*))?$");
pattern!(
    STATE,
    r#"(?i)^state\s+(?:"(?<shown>[^"]*)"\s+as\s+(?<id>[^\s{:<]+)|(?<own>[^\s{:<"]+)(?:\s+as\s+"(?<alias>[^"]*)")?|"(?<quoted>[^"]+)")"#,
    r"(?<rest>.*)$"
);
pattern!(STEREOTYPE, r"(?:<<|\[\[)(\w+)(?:>>|\]\])");
pattern!(DESCRIBED, r#"^([^\s:<>{}\[\]"-]+)(?::::[\w-]+)?\s*(?::(.*))?$"#);
pattern!(TITLE, r"(?i)^(?:title|accTitle)(?:\s*:\s*|\s+)(.+)");
pattern!(
    DECORATION,
    r"(?i)^(?:[@!'#]|stateDiagram|accDescr|(?:left to right|top to bottom) direction|(?:(?:left|right|center) )?(?:header|footer)\b|",
    r"(?:direction|classDef|class|style|click|hide|show|remove|scale|skinparam|skin|caption|note|set|mainframe)\s)"
);
pattern!(ONE_LINE_NOTE, r#"(?i)^note\s+(?:"|[^:]*:)"#);
pattern!(BREAK, r"(?i)\\[nlr]|<br\s*/?>|\*\*|</?[biu]>");

#[derive(Default)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    ids: HashMap<String, usize>,
    /// Mermaid draws a state inside the braces that name it. PlantUML leaves it where it was first named.
    adopts: bool,
}

pub struct Node {
    pub name: String,
    pub kind: Kind,
    /// The composite state that it is inside.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    State,
    Choice,
    Start,
    End,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub line: usize,
}

pub fn parse(language: Language, lines: &[&str]) -> Result<Graph, Problem> {
    let mut graph = Graph { adopts: language == Language::Mermaid, ..Graph::default() };
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut last_declared = None;
    let mut lines = lines.iter().copied().enumerate();
    while let Some((at, text)) = lines.next() {
        let text = without_comment(language, text);
        let parent = open.last().map(|(node, _)| *node);
        let problem = |cause: String| Problem::at(at, cause);
        if let Some(found) = ARROW.captures(text).filter(|_| !text.starts_with(['\'', '!'])) {
            graph.arrow(&found, parent, at).map_err(problem)?;
        } else if let Some(closer) = closer(text) {
            let closes = |text: &str| text.to_lowercase().replace(' ', "").ends_with(closer);
            let mut depth = 0_usize;
            let end = lines.find(|(_, inner)| {
                if let Some(title) = TITLE.captures(inner).filter(|_| closer == "---") {
                    graph.title = plain(&title[1]);
                }
                depth += usize::from(closer == "}" && inner.ends_with('{'));
                closes(inner) && depth.checked_sub(1).inspect(|less| depth = *less).is_none()
            });
            end.ok_or_else(|| problem("what opens here is never closed".into()))?;
        } else if let Some(title) = TITLE.captures(text) {
            graph.title = plain(&title[1]);
        } else if let Some(found) = STATE.captures(text) {
            let node = graph.declare(&found, parent).map_err(problem)?;
            last_declared = Some(node);
            if found["rest"].ends_with('{') || found["rest"].trim() == "begin" {
                open.push((node, at));
            }
        } else if let Some(node) = last_declared.filter(|_| text == "{") {
            open.push((node, at));
        } else if ["}", "end state", "endstate"].contains(&text) {
            open.pop().ok_or_else(|| problem("this closes no state".into()))?;
        } else if text.len() > 1 && (text.chars().all(|c| c == '-') || text.chars().all(|c| c == '|')) {
            return Err(problem(unsupported("concurrent regions")));
        } else if text.is_empty() || DECORATION.is_match(text) {
            if text.starts_with("@enduml") {
                break;
            }
        } else if let Some(found) = DESCRIBED.captures(text) {
            let node = graph.node(&found[1], Kind::State, parent).map_err(problem)?;
            // Mermaid shows the text in place of the id, but it is as often a remark on a state that has a good name.
            let is_code = found[1].len() <= 2 || found[1].contains(|c: char| c.is_ascii_digit());
            if let Some(shown) = found.get(2).filter(|_| language == Language::Mermaid && is_code) {
                graph.show_as(node, shown.as_str());
            }
        } else {
            return Err(problem(format!(
                "“{}” is neither a state nor an arrow",
                &text[..text.floor_char_boundary(60)]
            )));
        }
    }
    match open.last() {
        Some((_, at)) => Err(Problem::at(*at, "this state is never closed")),
        None => Ok(graph),
    }
}

fn without_comment(language: Language, text: &str) -> &str {
    let text = match language {
        Language::Mermaid => text.split("%%").next().unwrap_or_default(),
        Language::PlantUml if text.ends_with("'/") => text.rsplit_once("/'").map_or(text, |(before, _)| before),
        Language::PlantUml => text,
    };
    text.trim_end_matches(';').trim()
}

/// How a run of lines that holds no states ends, without spaces, if this line opens one.
fn closer(text: &str) -> Option<&'static str> {
    let lower = text.to_lowercase();
    Some(match lower.split([' ', '{']).next()? {
        "---" => "---",
        "note" if !ONE_LINE_NOTE.is_match(text) => "endnote",
        "legend" => "endlegend",
        "title" if lower == "title" => "endtitle",
        "header" if lower == "header" => "endheader",
        "footer" if lower == "footer" => "endfooter",
        "<style>" => "</style>",
        "skinparam" | "accdescr" | "json" if text.contains('{') && !text.contains('}') => "}",
        _ if text.starts_with("/'") => "'/",
        _ => return None,
    })
}

fn unsupported(what: &str) -> String {
    format!(
        "{what} cannot be read, because a rule is in one known state at a time; draw each part as a diagram of its own"
    )
}

fn plain(text: &str) -> String {
    BREAK.replace_all(text, " ").trim().trim_matches('"').split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Graph {
    fn arrow(&mut self, found: &Captures<'_>, parent: Option<usize>, line: usize) -> Result<(), String> {
        if self.edges.len() >= MAX_ARROWS {
            return Err(format!("it has more than the limit of {MAX_ARROWS} arrows"));
        }
        let (tail, head) = if found.get(3).is_some() { (4, 1) } else { (1, 4) };
        let mut end = |group: usize, marker: Kind| {
            let node = self.node(&found[group], marker, parent)?;
            found.get(group + 1).map_or(Ok(()), |stereotype| self.mark(node, stereotype.as_str())).map(|()| node)
        };
        let (from, to) = (end(tail, Kind::Start)?, end(head, Kind::End)?);
        self.edges.push(Edge { from, to, label: plain(found.get(6).map_or("", |label| label.as_str())), line });
        Ok(())
    }

    fn declare(&mut self, found: &Captures<'_>, parent: Option<usize>) -> Result<usize, String> {
        let first = |names: &[&str]| names.iter().find_map(|name| found.name(name)).map(|text| text.as_str());
        let node = self.node(first(&["id", "own", "quoted"]).unwrap_or_default(), Kind::State, parent)?;
        if let Some(shown) = first(&["shown", "alias"]) {
            self.show_as(node, shown);
        }
        if let Some(stereotype) = STEREOTYPE.captures(&found["rest"]) {
            self.mark(node, &stereotype[1])?;
        }
        Ok(node)
    }

    /// `marker` is what `[*]` means at this end of an arrow. Each composite state has markers of its own.
    fn node(&mut self, id: &str, marker: Kind, parent: Option<usize>) -> Result<usize, String> {
        let (key, name, kind) = match (id.trim_matches('"'), marker) {
            (id, _) if id.contains("[H") => return Err(unsupported("history states")),
            (id, _) if id.starts_with("==") => return Err(unsupported("forks and joins")),
            ("[*]", Kind::Start) => (format!("[start {parent:?}]"), "start", marker),
            ("[*]", _) => (format!("[end {parent:?}]"), "end", marker),
            (id, _) => (id.to_owned(), id, Kind::State),
        };
        let node = *self.ids.entry(key).or_insert(self.nodes.len());
        if node >= MAX_NODES {
            return Err(format!("it has more than the limit of {MAX_NODES} states"));
        } else if node == self.nodes.len() {
            self.nodes.push(Node { name: name.into(), kind, parent });
        } else if self.adopts
            && self.nodes[node].parent.is_none()
            && !parent.is_some_and(|parent| self.is_within(parent, node))
        {
            self.nodes[node].parent = parent;
        }
        Ok(node)
    }

    pub fn is_within(&self, node: usize, outer: usize) -> bool {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent).any(|above| above == outer)
    }

    fn show_as(&mut self, node: usize, shown: &str) {
        const MAX_NAME_WORDS: usize = 6;
        let shown = plain(shown.split("\\n").next().unwrap_or_default());
        if (1..=MAX_NAME_WORDS).contains(&shown.split_whitespace().count()) {
            self.nodes[node].name = shown;
        }
    }

    fn mark(&mut self, node: usize, stereotype: &str) -> Result<(), String> {
        self.nodes[node].kind = match stereotype.to_lowercase().as_str() {
            "fork" | "join" => return Err(unsupported("forks and joins")),
            "history" => return Err(unsupported("history states")),
            "choice" | "entrypoint" | "exitpoint" => Kind::Choice,
            "start" => Kind::Start,
            "end" => Kind::End,
            _ => return Ok(()),
        };
        Ok(())
    }
}
