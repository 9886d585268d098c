//! Follows each arrow through choices and composite states, to leave plain states and moves.

use std::sync::LazyLock;

use proviso_domain::{Arrow, Diagram, Guard};
use regex::Regex;

use super::Problem;
use super::syntax::{Edge, Graph, Kind, MAX_ARROWS};

/// UML's `event [guard] / action`, with the guard also in words.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(.*?)\s*(?:[\[【](.*)[\]】].*|\(?\b(?:if|when)\s(.*?)\)?(?:\s/\s.*)?|(?:^|\s)/\s.*)?$").unwrap()
});

/// An arrow as far as it has been followed.
#[derive(Clone, Default)]
struct Path {
    from: Vec<usize>,
    event: String,
    guards: Vec<Guard>,
    lines: Vec<usize>,
}

pub fn flatten(graph: Graph) -> Result<Diagram, Problem> {
    let is_marker = |node: usize, kind| graph.nodes[node].kind == kind && graph.nodes[node].parent.is_none();
    let starts: Vec<&Edge> = graph.edges.iter().filter(|edge| is_marker(edge.from, Kind::Start)).collect();
    let mut diagram =
        Diagram { title: graph.title.clone(), start: starts.first().map(|edge| edge.line), ..Diagram::default() };
    let mut paths = Vec::new();
    for edge in &starts {
        graph.follow(edge, Path { from: vec![edge.from], ..Path::default() }, &mut paths)?;
    }
    // With one way in, its end is the initial state. With several, the marker is a state of its own.
    let initial = match paths.as_slice() {
        [(_, only)] => Some(*only),
        _ => starts.first().map(|edge| edge.from),
    };
    if paths.len() == 1 {
        paths.clear();
    }
    for edge in graph.edges.iter().filter(|edge| graph.nodes[edge.from].kind == Kind::State) {
        let from = graph.sources(edge);
        if is_marker(edge.to, Kind::End) && edge.label.is_empty() {
            diagram.ends.extend(from.iter().map(|node| (graph.name(*node), edge.line)));
        } else if !from.is_empty() && (graph.nodes[edge.to].kind != Kind::End || !edge.label.is_empty()) {
            graph.follow(edge, Path { from, ..Path::default() }, &mut paths)?;
        }
    }
    if paths.is_empty() {
        return Err(Problem::at(0, "it has no arrow from one state to another"));
    }
    let used = paths.iter().flat_map(|(path, to)| path.from.iter().chain([to])).copied();
    let drawn = (0..graph.nodes.len()).filter(|node| graph.is_leaf(*node));
    for name in initial.into_iter().chain(used).chain(drawn).map(|node| graph.name(node)) {
        if !diagram.states.contains(&name) {
            diagram.states.push(name);
        }
    }
    let arrow = |(Path { from, event, guards, lines }, to): (Path, usize)| Arrow {
        from: from.iter().map(|node| graph.name(*node)).collect(),
        to: graph.name(to),
        event,
        guards,
        lines,
    };
    diagram.arrows = paths.into_iter().map(arrow).collect();
    Ok(diagram)
}

/// The event and the guard.
fn label(text: &str) -> (&str, &str) {
    let Some(found) = LABEL.captures(text) else { return (text, "") };
    let part = |group| found.get(group).map(|part| part.as_str().trim());
    (part(1).unwrap_or_default(), part(2).or(part(3)).unwrap_or_default())
}

impl Graph {
    /// Adds each way from this edge to a plain state, with that state.
    fn follow(&self, edge: &Edge, mut path: Path, paths: &mut Vec<(Path, usize)>) -> Result<(), Problem> {
        if path.lines.contains(&edge.line) {
            return Err(Problem::at(edge.line, "these arrows go round without reaching a state"));
        }
        let (tail, (event, guard)) = (&self.nodes[edge.from], label(&edge.label));
        if tail.kind == Kind::Choice {
            let text = [guard, event].into_iter().find(|text| !text.is_empty());
            let is_fork = self.leaving(edge.from).count() > 1;
            let text = text.or(is_fork.then_some("else"));
            path.guards.extend(text.map(|text| Guard { text: text.into(), choice: tail.name.clone() }));
            path.lines.insert(0, edge.line);
        } else {
            if path.event.is_empty() && (tail.kind != Kind::Start || tail.parent.is_none()) {
                path.event = event.into();
            }
            path.guards.extend((!guard.is_empty()).then(|| Guard { text: guard.into(), choice: String::new() }));
            path.lines.push(edge.line);
        }
        self.arrive(edge.to, path, paths, edge.line)
    }

    fn arrive(&self, node: usize, path: Path, paths: &mut Vec<(Path, usize)>, line: usize) -> Result<(), Problem> {
        let onward: Vec<&Edge> = match (self.nodes[node].kind, self.nodes[node].parent) {
            (Kind::Choice, _) => self.leaving(node).collect(),
            (Kind::End, Some(parent)) => self.leaving(parent).filter(|edge| label(&edge.label).0.is_empty()).collect(),
            _ => self.inside(node, Kind::Start).flat_map(|start| self.leaving(start)).collect(),
        };
        if !onward.is_empty() {
            return onward.into_iter().try_for_each(|edge| self.follow(edge, path.clone(), paths));
        } else if self.nodes[node].kind == Kind::Choice {
            return Err(Problem::at(line, format!("no arrow leaves the choice “{}”", self.nodes[node].name)));
        } else if let Some(first) = self.inside(node, Kind::State).next() {
            return self.arrive(first, path, paths, line);
        } else if paths.len() >= MAX_ARROWS {
            return Err(Problem::at(line, format!("its choices make more than the limit of {MAX_ARROWS} moves")));
        }
        paths.push((path, node));
        Ok(())
    }

    /// The plain states that an edge leaves.
    fn sources(&self, edge: &Edge) -> Vec<usize> {
        let event = label(&edge.label).0;
        let leaves = |outer: usize| {
            (0..self.nodes.len()).filter(move |node| self.is_leaf(*node) && self.is_within(*node, outer))
        };
        let finishing: Vec<&Edge> = self
            .inside(edge.from, Kind::End)
            .flat_map(|end| self.edges.iter().filter(move |inner| inner.to == end))
            .collect();
        if event.is_empty() && !finishing.is_empty() {
            // An arrow with no event is taken when the states inside have finished. Labelled ways there are followed from within.
            return finishing
                .iter()
                .filter(|inner| inner.label.is_empty())
                .flat_map(|inner| leaves(inner.from))
                .collect();
        }
        // A state's own arrow comes before that of the state round it.
        let has_own = |leaf: usize| {
            leaf != edge.from && !event.is_empty() && self.leaving(leaf).any(|own| label(&own.label) == (event, ""))
        };
        leaves(edge.from).filter(|leaf| !has_own(*leaf)).collect()
    }

    fn leaving(&self, node: usize) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.from == node)
    }

    fn inside(&self, parent: usize, kind: Kind) -> impl Iterator<Item = usize> {
        (0..self.nodes.len())
            .filter(move |node| self.nodes[*node].parent == Some(parent) && self.nodes[*node].kind == kind)
    }

    fn is_leaf(&self, node: usize) -> bool {
        self.nodes[node].kind == Kind::State && self.inside(node, Kind::State).next().is_none()
    }

    /// Two states that are shown alike are numbered.
    fn name(&self, node: usize) -> String {
        let name = &self.nodes[node].name;
        let is_namesake = |other: &usize| self.nodes[*other].name.eq_ignore_ascii_case(name) && self.is_leaf(*other);
        let earlier = if self.is_leaf(node) { 0..node } else { 0..self.nodes.len() };
        match earlier.filter(is_namesake).count() {
            0 => name.clone(),
            count => format!("{name} {}", count + 1),
        }
    }
}
