//! Cuts a file into its declarations and its functions' bodies, so that each is parsed once and bodies need not be held.
//!
//! It goes by gofmt's layout. Both halves keep every line's number.

use itertools::Itertools;

use crate::go::syntax::{SourceFile, parse};

/// The file with blank lines for its bodies, or the whole of one that cannot be cut.
pub fn outline(path: &str, text: &str) -> SourceFile {
    let outline = parse(path.into(), only(text, |place| place != Place::Body));
    if outline.warnings.is_empty() { outline } else { parse(path.into(), text.into()) }
}

/// The functions that its outline has no body for.
pub fn bodies(outline: &SourceFile, text: &str) -> SourceFile {
    let is_whole = outline.text.trim_end() == text.trim_end();
    parse(outline.path.clone(), only(text, |place| !is_whole && place != Place::Outside))
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    /// A function's first or last line.
    Edge,
    Body,
}

fn only(text: &str, is_kept: impl Fn(Place) -> bool) -> String {
    let mut is_inside = false;
    let mut lines = text.lines().map(|line| {
        let is_edge = if is_inside { line == "}" } else { line.starts_with("func ") && line.ends_with(" {") };
        is_inside ^= is_edge;
        let place = [(is_edge, Place::Edge), (is_inside, Place::Body)].into_iter().find(|(holds, _)| *holds);
        if is_kept(place.map_or(Place::Outside, |(_, place)| place)) { line } else { "" }
    });
    lines.join("\n")
}
