//! Cuts a sheet into its blocks.

use itertools::Itertools;

use super::{Sheet, SheetMistake};

const STARTS: &str = "`rule`, `bind`, `setup`, `reject`, `requirement` or `conventions`";

/// In the order in which they are applied, so that a block may stand before one that it needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Conventions,
    Requirement,
    Rule,
    Setup,
    Bind,
    Reject,
}

pub struct Block<'s> {
    pub kind: Kind,
    sheet: &'s str,
    line: usize,
    /// The first is its heading.
    pub lines: Vec<&'s str>,
}

/// A block starts at the margin, and the rest of it is indented.
pub fn blocks(sheet: &Sheet) -> Result<Vec<Block<'_>>, SheetMistake> {
    let mut blocks: Vec<Block> = Vec::new();
    for (line, text) in (1..).zip(sheet.text.trim_start_matches('\u{feff}').lines().map(str::trim_end)) {
        let kind = match text.split(char::is_whitespace).next() {
            Some("requirement") => Some(Kind::Requirement),
            Some("conventions") => Some(Kind::Conventions),
            Some("rule") => Some(Kind::Rule),
            Some("setup") => Some(Kind::Setup),
            Some("bind") => Some(Kind::Bind),
            Some("reject") => Some(Kind::Reject),
            _ => None,
        };
        let is_remark = text.is_empty() || text.starts_with('#');
        match (kind, blocks.last_mut()) {
            (Some(kind), _) => blocks.push(Block { kind, sheet: &sheet.name, line, lines: vec![text] }),
            (None, Some(block)) if is_remark => block.lines.push(""),
            (None, Some(block)) if text.starts_with(char::is_whitespace) => block.lines.push(text),
            (None, None) if is_remark => {}
            _ => {
                let message = format!("a block starts at the margin with {STARTS}, and its other lines are indented");
                return Err(SheetMistake { sheet: sheet.name.clone(), line, message });
            }
        }
    }
    if blocks.is_empty() {
        return Err(SheetMistake {
            sheet: sheet.name.clone(),
            line: 1,
            message: format!("this sheet has no {STARTS} block"),
        });
    }
    Ok(blocks)
}

impl<'s> Block<'s> {
    /// The heading after its first word.
    pub fn subject(&self) -> &'s str {
        self.lines[0].split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim())
    }

    pub fn text(&self) -> String {
        self.lines.join("\n")
    }

    /// A bind block's binding lines, and its driver with the number of lines that stand before that.
    pub fn binding_and_driver(&self) -> (String, Option<(usize, String)>) {
        let is_header =
            |line: &&str| line.trim().strip_prefix("driver").is_some_and(|rest| rest.trim().starts_with('('));
        let start = self.lines.iter().position(is_header);
        let binding = self.lines[1..start.unwrap_or(self.lines.len())].iter().join("\n");
        (binding, start.map(|start| (start, self.lines[start..].join("\n"))))
    }

    pub fn mistake(&self, message: impl ToString) -> SheetMistake {
        self.mistake_after(0, message)
    }

    /// A mistake in the part of the block that follows `skipped` lines. Every parser starts its message with
    /// `line N`, which becomes the sheet's own line.
    pub fn mistake_after(&self, skipped: usize, message: impl ToString) -> SheetMistake {
        let message = message.to_string();
        let placed = message.strip_prefix("line ").and_then(|rest| rest.split_once(": ")).and_then(|(place, rest)| {
            let line: usize = place.split(',').next()?.parse().ok()?;
            Some((skipped + line.saturating_sub(1), rest.to_owned()))
        });
        let (offset, message) = placed.unwrap_or((0, message));
        SheetMistake { sheet: self.sheet.into(), line: self.line + offset, message }
    }
}
