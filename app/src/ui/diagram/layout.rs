//! Places a state machine's states, arrows and labels. The layering is dagre's.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use proviso_domain::MachineView;

pub const LINE_HEIGHT: f64 = 15.0;
/// Past either limit a drawing is slow to make and no help to read.
pub const MAX_STATES: usize = 40;
pub const MAX_ARROWS: usize = 100;
/// A drawing runs from left to right if it then fits a column, and otherwise downwards.
const COLUMN_WIDTH: f64 = 740.0;
const LINE_COLUMNS: usize = 24;
const LOOP_REACH: f64 = 26.0;
const MARGIN: f64 = 12.0;
const START: &str = "start";

pub type Point = (f64, f64);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub width: f64,
    pub height: f64,
    /// The dot before the initial state.
    pub start: Point,
    pub states: Vec<Label>,
    /// The first leaves the dot.
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    pub centre: Point,
    pub width: f64,
    pub height: f64,
    /// Each with whether it is part of a condition.
    pub lines: Vec<(String, bool)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    pub points: Vec<Point>,
    pub label: Label,
}

/// All the transitions from one state to another.
struct Move {
    from: usize,
    to: usize,
    label: Label,
}

pub fn layout(machine: &MachineView) -> Option<Layout> {
    if !(1..=MAX_STATES).contains(&machine.states.len()) {
        return None;
    }
    let states =
        Vec::from_iter(machine.states.iter().map(|name| Label::new(wrapped(name, false).collect(), 14.0, 8.0)));
    let moves = Some(moves(machine)).filter(|moves| moves.len() <= MAX_ARROWS)?;
    let across = place(&states, &moves, RankDir::LR)?;
    if across.width <= COLUMN_WIDTH {
        return Some(across);
    }
    place(&states, &moves, RankDir::TB).map(|down| if down.width < across.width { down } else { across })
}

fn moves(machine: &MachineView) -> Vec<Move> {
    let position = |name: &String| machine.states.iter().position(|state| state == name);
    let mut lines = std::collections::BTreeMap::<_, Vec<_>>::new();
    for transition in &machine.transitions {
        let Some(ends) = position(&transition.from).zip(position(&transition.to)) else { continue };
        let lines = lines.entry(ends).or_default();
        lines.extend(wrapped(&transition.event, false).filter(|(line, _)| !line.is_empty()));
        lines.extend(transition.guard.iter().flat_map(|guard| wrapped(&format!("when {guard}"), true)));
    }
    lines.into_iter().map(|((from, to), lines)| Move { from, to, label: Label::new(lines, 4.0, 1.0) }).collect()
}

fn wrapped(text: &str, is_condition: bool) -> impl Iterator<Item = (String, bool)> + use<> {
    let lines = Vec::from_iter(textwrap::wrap(text, LINE_COLUMNS).into_iter().map(String::from));
    lines.into_iter().map(move |line| (line, is_condition))
}

fn place(states: &[Label], moves: &[Move], rankdir: RankDir) -> Option<Layout> {
    let is_across = rankdir == RankDir::LR;
    let id = |index: usize| format!("s{index}");
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    let node = |width, height| Some(NodeLabel { width, height, ..NodeLabel::default() });
    let edge = |width, height| Some(EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() });
    // Cycles are broken in the order of the nodes, so the arrows that turn back are those towards the start.
    graph.set_node(START, node(10.0, 10.0));
    for (index, state) in states.iter().enumerate() {
        graph.set_node(id(index), node(state.width, state.height));
    }
    graph.set_edge(START, id(0), edge(0.0, 0.0), None);
    for Move { from, to, label } in moves {
        // dagre keeps a loop's room beside its state. The loop itself is drawn here.
        let reach = if from == to { LOOP_REACH } else { 0.0 };
        let (wider, taller) = if is_across { (0.0, reach) } else { (reach, 0.0) };
        graph.set_edge(id(*from), id(*to), edge(label.width + wider, label.height + taller), None);
    }
    let options = LayoutOptions { rankdir, nodesep: 28.0, edgesep: 14.0, ranksep: 44.0, ..LayoutOptions::default() };
    dagre::layout(&mut graph, Some(options));

    let centre = |id: &str| graph.node(id).and_then(|node| node.x.zip(node.y));
    let placed = states.iter().enumerate().map(|(index, state)| Some(state.at(centre(&id(index))?)));
    let states: Vec<Label> = placed.collect::<Option<_>>()?;
    let arrow = |from: &str, to: &str, label: &Label| {
        let edge = graph.edge(from, to, None)?;
        let points = Vec::from_iter(edge.points.iter().map(|point| (point.x, point.y)));
        Some(Arrow { label: label.at(edge.x.zip(edge.y).or(points.first().copied())?), points })
    };
    let mut arrows = vec![arrow(START, &id(0), &Label::default())?];
    for Move { from, to, label } in moves {
        let is_loop = from == to;
        arrows.push(if is_loop {
            self_loop(&states[*from], label, is_across)
        } else {
            arrow(&id(*from), &id(*to), label)?
        });
    }
    Some(Layout { start: centre(START)?, states, arrows, ..Layout::default() }.framed())
}

/// Under the state in a drawing that runs across, and otherwise to its right.
fn self_loop(state: &Label, label: &Label, is_across: bool) -> Arrow {
    let (x, y) = state.centre;
    let at = |out: f64, along: f64| match is_across {
        true => (x + along, y + state.height / 2.0 + out),
        false => (x + state.width / 2.0 + out, y + along),
    };
    let depth = if is_across { label.height } else { label.width };
    let turn = LOOP_REACH - 2.0;
    Arrow {
        points: vec![at(0.0, -7.0), at(turn, -14.0), at(turn, 14.0), at(0.0, 7.0)],
        label: label.at(at(LOOP_REACH + depth / 2.0, 0.0)),
    }
}

impl Layout {
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.states.iter().chain(self.arrows.iter().map(|arrow| &arrow.label).filter(|label| !label.lines.is_empty()))
    }

    /// Moved and sized so that a margin runs round all of it.
    fn framed(mut self) -> Self {
        let corners = self.labels().flat_map(|label| [label.corner(-0.5), label.corner(0.5)]);
        let points = self.arrows.iter().flat_map(|arrow| arrow.points.iter().copied());
        let (mut low, mut high) = (self.start, self.start);
        for (x, y) in corners.chain(points) {
            (low, high) = ((low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y)));
        }
        let shift = |point: &mut Point| *point = (point.0 - low.0 + MARGIN, point.1 - low.1 + MARGIN);
        shift(&mut self.start);
        self.states.iter_mut().for_each(|state| shift(&mut state.centre));
        for arrow in &mut self.arrows {
            arrow.points.iter_mut().chain([&mut arrow.label.centre]).for_each(shift);
        }
        (self.width, self.height) = ((high.0 - low.0 + 2.0 * MARGIN).ceil(), (high.1 - low.1 + 2.0 * MARGIN).ceil());
        self
    }
}

impl Label {
    fn new(lines: Vec<(String, bool)>, side: f64, top: f64) -> Self {
        // The server has no fonts. This is a little more than 12 px of a sans-serif takes.
        let width = |line: &str| {
            let broad = line.chars().filter(|c| c.is_uppercase() || "mw".contains(*c)).count();
            textwrap::core::display_width(line) as f64 * 6.5 + broad as f64 * 2.5
        };
        if lines.is_empty() {
            return Self::default();
        }
        Self {
            centre: (0.0, 0.0),
            width: lines.iter().map(|(line, _)| width(line)).fold(0.0, f64::max) + 2.0 * side,
            height: lines.len() as f64 * LINE_HEIGHT + 2.0 * top,
            lines,
        }
    }

    fn at(&self, centre: Point) -> Self {
        Self { centre, ..self.clone() }
    }

    /// The top left for -0.5, and the bottom right for 0.5.
    pub fn corner(&self, share: f64) -> Point {
        (self.centre.0 + self.width * share, self.centre.1 + self.height * share)
    }
}

#[cfg(test)]
mod tests {
    use proviso_domain::TransitionView;

    use super::*;

    fn machine(seed: u64) -> MachineView {
        let mut random = fastrand::Rng::with_seed(seed);
        let words = ["open", "OUT_OF_ORDER", "等待取件", "held until the attendant has looked at it", "x"];
        let states = Vec::from_iter((0..random.usize(1..8)).map(|n| format!("{} {n}", words[random.usize(..5)])));
        let transitions = Vec::from_iter((0..random.usize(..14)).map(|_| TransitionView {
            from: states[random.usize(..states.len())].clone(),
            to: states[random.usize(..states.len())].clone(),
            event: words[random.usize(..5)].into(),
            guard: random.bool().then(|| words[random.usize(..5)].into()),
        }));
        MachineView { states, transitions }
    }

    #[test]
    fn no_two_labels_overlap_and_all_are_inside_the_frame() {
        for seed in 0..60 {
            let machine = machine(seed);
            let drawn = layout(&machine).unwrap();
            let boxes = Vec::from_iter(drawn.labels().map(|label| (label.corner(-0.5), label.corner(0.5))));
            assert_eq!(boxes.len(), machine.states.len() + moves(&machine).len());
            for (at, (low, high)) in boxes.iter().enumerate() {
                assert!(low.0 >= 0.0 && low.1 >= 0.0 && high.0 <= drawn.width && high.1 <= drawn.height, "seed {seed}");
                for (other_low, other_high) in &boxes[..at] {
                    let apart = high.0 <= other_low.0
                        || other_high.0 <= low.0
                        || high.1 <= other_low.1
                        || other_high.1 <= low.1;
                    assert!(apart, "seed {seed}: {drawn:#?}");
                }
            }
            assert_eq!(layout(&machine), Some(drawn), "seed {seed} is drawn the same each time");
        }
    }

    #[test]
    fn too_many_states_are_not_drawn() {
        let states = Vec::from_iter((0..=MAX_STATES).map(|number| number.to_string()));
        assert_eq!(layout(&MachineView { states, transitions: Vec::new() }), None);
    }
}
