//! Glyphs into fragments, which have no wide gap in them, and fragments into lines.

use std::sync::LazyLock;

use itertools::Itertools;
use pdfplumber::BBox;
use proviso_domain::Style;
use regex::Regex;

/// These are shares of the font's size. A wider gap is a space.
const SPACE: f64 = 0.14;
const WIDE_GAP: f64 = 0.9;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[•◦▪▫■□●○‣·∙⁃☐☑✓➢]|[-–—*o] |(?<label>\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)|(?:\d{1,3}|[a-z]|[ivx]{1,4})\.) ) ?").unwrap()
});
static SECTION_NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\d{1,2}(\.\d{1,2})+\.?$").unwrap());

#[derive(Clone)]
pub struct Glyph {
    pub text: String,
    pub bounds: BBox,
    pub size: f64,
    pub style: Option<Style>,
    /// As the mark of a footnote is.
    pub is_raised: bool,
}

#[derive(Clone)]
pub struct Fragment {
    pub glyphs: Vec<Glyph>,
    pub bounds: BBox,
    pub size: f64,
}

#[derive(Clone)]
pub struct Line {
    /// From the left.
    pub fragments: Vec<Fragment>,
    pub bounds: BBox,
    pub size: f64,
}

fn share_a_line(a: &BBox, b: &BBox) -> bool {
    a.bottom.min(b.bottom) - a.top.max(b.top) > 0.55 * a.height().min(b.height())
}

impl Fragment {
    /// The glyphs come in the order in which they were drawn.
    pub fn all(glyphs: Vec<Glyph>) -> Vec<Self> {
        let mut fragments: Vec<Self> = Vec::new();
        let mut spaced = false;
        for glyph in glyphs {
            if glyph.text.trim().is_empty() {
                // A struck glyph has no text, and leaves no gap.
                let before = fragments
                    .last_mut()
                    .filter(|last| glyph.text.is_empty() && share_a_line(&last.bounds, &glyph.bounds));
                before.into_iter().for_each(|last| last.bounds.x1 = last.bounds.x1.max(glyph.bounds.x1));
                spaced |= !glyph.text.is_empty();
                continue;
            }
            let own = Self { bounds: glyph.bounds, size: glyph.size, glyphs: vec![glyph] };
            let follows = |last: &&mut Self| {
                let gap = (own.bounds.x0 - last.bounds.x1) / own.size.max(last.size);
                // A typewriter's two spaces after a full stop are wider than other fonts' gaps.
                let widest = if own.glyphs[0].style == Some(Style::Code) { 1.3 } else { WIDE_GAP };
                share_a_line(&last.bounds, &own.bounds) && (-0.7..widest).contains(&gap)
            };
            match fragments.last_mut().filter(follows) {
                Some(last) => last.join(own, spaced),
                None => fragments.push(own),
            }
            spaced = false;
        }
        fragments
    }

    fn join(&mut self, other: Self, spaced: bool) {
        if spaced || other.bounds.x0 - self.bounds.x1 > SPACE * self.size.max(other.size) {
            let space = self.glyphs.last().map(|last| Glyph { text: " ".into(), style: None, ..last.clone() });
            self.glyphs.extend(space);
        }
        self.glyphs.extend(other.glyphs);
        (self.bounds, self.size) = (self.bounds.union(&other.bounds), self.size.max(other.size));
    }

    pub fn text(&self) -> String {
        self.glyphs.iter().map(|glyph| glyph.text.as_str()).collect()
    }

    /// A bullet or a number, with nothing after it.
    pub fn is_marker(&self) -> bool {
        let text = self.text() + " ";
        MARKER.find(&text).is_some_and(|marker| marker.len() == text.len()) || SECTION_NUMBER.is_match(text.trim())
    }
}

impl Line {
    /// From the top.
    pub fn all(mut fragments: Vec<Fragment>) -> Vec<Self> {
        fragments.sort_by(|a, b| a.bounds.top.total_cmp(&b.bounds.top));
        let mut rows: Vec<Vec<Fragment>> = Vec::new();
        for fragment in fragments {
            match rows.last_mut().filter(|row| share_a_line(&row[0].bounds, &fragment.bounds)) {
                Some(row) => row.push(fragment),
                None => rows.push(vec![fragment]),
            }
        }
        rows.into_iter().map(Self::new).collect()
    }

    pub fn new(mut fragments: Vec<Fragment>) -> Self {
        fragments.sort_by(|a, b| a.bounds.x0.total_cmp(&b.bounds.x0));
        let bounds = fragments.iter().fold(fragments[0].bounds, |all, own| all.union(&own.bounds));
        let size = super::commonest(fragments.iter().flat_map(|it| &it.glyphs).map(|it| it.size), 0.25)
            .unwrap_or(1.0)
            .max(1.0);
        for glyph in fragments.iter_mut().flat_map(|it| &mut it.glyphs) {
            glyph.is_raised = glyph.size < 0.9 * size && glyph.bounds.bottom < bounds.bottom - 0.25 * size;
        }
        let opens_item = fragments.len() == 2 && fragments[0].is_marker();
        let widest = size * if opens_item { 3.5 } else { WIDE_GAP };
        let mut joined: Vec<Fragment> = Vec::new();
        for fragment in fragments {
            match joined.last_mut().filter(|left| fragment.bounds.x0 - left.bounds.x1 < widest) {
                Some(left) => left.join(fragment, false),
                None => joined.push(fragment),
            }
        }
        Self { fragments: joined, bounds, size }
    }

    pub fn glyphs(&self) -> impl Iterator<Item = &Glyph> {
        self.fragments.iter().flat_map(|fragment| &fragment.glyphs)
    }

    pub fn text(&self) -> String {
        self.fragments.iter().map(Fragment::text).join(" ")
    }

    pub fn is_all(&self, style: Style) -> bool {
        self.glyphs().all(|glyph| glyph.style == Some(style) || !glyph.text.contains(char::is_alphanumeric))
    }

    /// As a share of the size.
    pub fn gap_under(&self, above: &Self) -> f64 {
        (self.bounds.top - above.bounds.bottom) / self.size.min(above.size)
    }

    /// The label of the list item that it may open, empty for a bullet, and the bytes that the marker takes.
    pub fn marker(&self) -> Option<(String, usize)> {
        let text = self.text();
        let marker = MARKER.captures(&text)?;
        Some((marker.name("label").map_or("", |label| label.as_str()).into(), marker[0].len()))
    }

    pub fn drop_start(&mut self, mut bytes: usize) {
        for fragment in &mut self.fragments {
            fragment.glyphs.retain(|glyph| {
                let stays = bytes == 0;
                bytes = bytes.saturating_sub(glyph.text.len());
                stays
            });
            bytes = bytes.saturating_sub(1);
        }
    }
}
