//! Builds a passage. White space becomes one space and invisible characters go, so that equal text compares equal.

use proviso_domain::{Passage, Position, Style};
use unicode_normalization::UnicodeNormalization;

/// For formats with no lines or pages. Paragraphs are numbered once the tree is whole.
pub const PARAGRAPH: Position = Position::Paragraph(0);
/// Opens each item of a list that had to be written into one passage.
pub const BULLET: &str = "• ";

pub struct Text(Passage);

pub fn passage(text: &str, at: Position) -> Passage {
    let mut passage = Text::new(at);
    passage.push(text, None);
    passage.finish()
}

/// `text` after a bold label, as authors write a term or an id.
pub fn labelled(label: &str, text: &Passage) -> Passage {
    let mut whole = Text::new(text.at.clone());
    whole.push(&format!("{}:", label.trim_end_matches([':', ' '])), Some(Style::Strong));
    whole.push(" ", None);
    whole.append(text);
    whole.finish()
}

/// Turns an offset into a line, from 1.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(source: &str) -> Self {
        Self(source.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    pub fn at(&self, offset: usize) -> u32 {
        self.0.partition_point(|end| *end < offset) as u32 + 1
    }
}

impl Text {
    pub fn new(at: Position) -> Self {
        Self(Passage { at, ..Passage::default() })
    }

    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    pub fn push(&mut self, text: &str, style: Option<Style>) {
        let Passage { text: own, styles, .. } = &mut self.0;
        let start = own.len();
        for c in text.nfc() {
            match c {
                '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {}
                // A task's box, as Markdown's `[ ]`.
                '☐' | '☑' | '☒' if own.is_empty() => {}
                '\u{2010}' | '\u{2011}' => own.push('-'),
                'ﬀ'..='ﬄ' => *own += ["ff", "fi", "fl", "ffi", "ffl"][c as usize - 'ﬀ' as usize],
                _ if !c.is_whitespace() && !c.is_control() => own.push(c),
                _ if !own.is_empty() && !own.ends_with(' ') => own.push(' '),
                _ => {}
            }
        }
        match (style, styles.last_mut()) {
            (Some(style), Some((range, last))) if *last == style && matches!(&own[range.end..start], "" | " ") => {
                range.end = own.len();
            }
            (Some(style), _) if start < own.len() => styles.push((start..own.len(), style)),
            _ => {}
        }
    }

    /// The source goes on to its next line.
    pub fn wrap(&mut self) {
        self.push(" ", None);
        self.0.wraps.push(self.0.text.len());
    }

    /// The source goes on to its next page.
    pub fn turn(&mut self) {
        self.0.turns.push(self.0.text.len());
    }

    pub fn append(&mut self, other: &Passage) {
        let (start, mut done) = (self.0.text.len(), 0);
        for (range, style) in &other.styles {
            self.push(&other.text[done..range.start], None);
            self.push(&other.text[range.clone()], Some(*style));
            done = range.end;
        }
        self.push(&other.text[done..], None);
        self.0.wraps.extend(other.wraps.iter().map(|wrap| start + wrap));
        self.0.turns.extend(other.turns.iter().map(|turn| start + turn));
    }

    pub fn finish(self) -> Passage {
        let Self(mut passage) = self;
        passage.text.truncate(passage.text.trim_end().len());
        passage.styles.retain_mut(|(range, _)| {
            range.end = passage.text[..range.end.min(passage.text.len())].trim_end().len();
            range.start < range.end
        });
        passage
    }
}

pub fn is_bold(passage: &Passage) -> bool {
    passage.styles == [(0..passage.text.len(), Style::Strong)]
}

pub fn style(bold: bool, italic: bool, code: bool) -> Option<Style> {
    [(code, Style::Code), (bold, Style::Strong), (italic, Style::Emphasis)]
        .into_iter()
        .find_map(|(is_set, style)| is_set.then_some(style))
}

/// Raised digits are a power or the mark of a note, and must not join the figure before them.
pub fn raised(text: &str) -> String {
    text.chars()
        .map(|c| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or(c))
        .collect()
}

/// The characters of the Symbol font that can change what a sentence means.
pub fn symbol(code: u32) -> Option<&'static str> {
    Some(match code & 0xff {
        0xa3 => "≤",
        0xb3 => "≥",
        0xb9 => "≠",
        0xb4 => "×",
        0xb1 => "±",
        0xae => "→",
        _ => return None,
    })
}
