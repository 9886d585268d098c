//! Joins lines into a passage. The document's own words say whether a hyphen at a line's end is part of the word.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{Passage, Position, Style};

use super::lines::Line;
use crate::text::{Text, raised};

pub struct Words {
    /// Those that stand whole on some line, in lower case.
    known: HashSet<String>,
    /// The typesetter breaks words, as TeX does and Word mostly does not.
    breaks_words: bool,
    /// Nearly all is in a font of one width, which elsewhere marks code.
    pub is_typewritten: bool,
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic() && c != '-').filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The two sides of a hyphen that ends a line.
fn halves(above: &str, below: &str) -> Option<(String, String)> {
    let start = above.strip_suffix(['-', '\u{2010}']).filter(|start| start.ends_with(char::is_alphabetic))?;
    words(start).next_back().zip(words(below).next()).filter(|_| below.starts_with(char::is_lowercase))
}

impl Words {
    pub fn of(lines: &[&Line]) -> Self {
        let texts = lines.iter().map(|line| line.text()).collect_vec();
        let mut known = HashSet::new();
        for (above, text) in [&String::new()].into_iter().chain(&texts).tuple_windows() {
            known.extend(words(text).skip(usize::from(above.ends_with('-'))));
        }
        let broken = texts.iter().tuple_windows().filter_map(|(above, below)| halves(above, below)).collect_vec();
        let is_broken =
            |(a, b): &&(String, String)| known.contains(&format!("{a}{b}")) || !known.contains(a) && !known.contains(b);
        let breaks_words = 2 * broken.iter().filter(is_broken).count() > broken.len();
        let is_typewritten = 2 * lines.iter().filter(|line| line.is_all(Style::Code)).count() > lines.len();
        Self { known, breaks_words, is_typewritten }
    }

    fn is_one_word(&self, (start, end): &(String, String)) -> bool {
        let has = |word: &String| self.known.contains(word);
        has(&format!("{start}{end}"))
            || self.breaks_words && !has(&format!("{start}-{end}")) && !(has(start) && has(end))
    }

    /// Each line comes with its page.
    pub fn join(&self, lines: &[(u32, Line)], first_page: u32) -> Passage {
        let mut text = Text::new(Position::Page(first_page));
        for (at, (page, line)) in lines.iter().enumerate() {
            let (own, next) = (line.text(), lines.get(at + 1));
            let below = next.map(|(_, line)| line.text()).unwrap_or_default();
            let drops_hyphen = halves(&own, &below).is_some_and(|halves| self.is_one_word(&halves));
            for (index, fragment) in line.fragments.iter().enumerate() {
                let is_last = index + 1 == line.fragments.len();
                for glyph in fragment.glyphs.iter().dropping_back(usize::from(is_last && drops_hyphen)) {
                    text.push(
                        &if glyph.is_raised { raised(&glyph.text) } else { glyph.text.clone() },
                        glyph.style.filter(|style| *style != Style::Code || !self.is_typewritten),
                    );
                }
                text.push(if is_last { "" } else { " " }, None);
            }
            let is_wide = |c: char| pdfplumber::is_cjk(c) || "，。；：、）".contains(c);
            let joins =
                own.ends_with(['-', '\u{2010}', '\u{ad}', '—', '–', '/']) && own.chars().nth_back(1) != Some(' ');
            if next.is_some() && !joins && !own.ends_with(is_wide) && !below.starts_with(is_wide) {
                text.wrap();
            }
            if next.is_some_and(|(next, _)| next != page) {
                text.turn();
            }
        }
        text.finish()
    }
}
