//! What one page draws: fragments of text, ruled tables and pictures. Distances are in points, from the top left.

use itertools::Itertools;
use pdfplumber::{BBox, Char, Pdf};

use super::lines::{Fragment, Glyph};
use super::pictures::{self, Placed};
use super::tables::Ruled;
use super::upright::Upright;

/// A line is drawn as a rectangle no thicker than this.
const HAIRLINE: f64 = 2.5;
/// Past this a page is a drawing, and looking for tables in it takes too long.
const MAX_RULES: usize = 4000;

pub struct Page {
    pub number: u32,
    pub height: f64,
    /// Those outside the ruled tables.
    pub fragments: Vec<Fragment>,
    pub tables: Vec<Ruled>,
    pub pictures: Vec<Placed>,
    pub is_scan: bool,
}

impl Page {
    pub fn read(pdf: &Pdf, page: &pdfplumber::Page, index: usize) -> Self {
        let number = index as u32 + 1;
        let upright = Upright::of(page);
        let rules = rules(page).into_iter().map(|rule| upright.turned(rule)).collect_vec();
        let level = rules.iter().filter(|rule| rule.height() <= HAIRLINE).sorted_by(|a, b| a.top.total_cmp(&b.top));
        let level = level.copied().collect_vec();
        // A tagged PDF marks its headers and footers.
        let shown = page.chars().iter().filter(|it| upright.is_level(it) && it.tag.as_deref() != Some("Artifact"));
        let shown = shown
            .map(|it| glyph(it, upright.turned(it.bbox)))
            .map(|it| if is_struck(&it.bounds, &level) { Glyph { text: String::new(), ..it } } else { it });

        let mut tables = Ruled::find(upright.page(), &rules);
        let mut glyphs = Vec::new();
        for glyph in shown {
            match tables.iter_mut().find_map(|table| table.cell_at(&glyph.bounds)) {
                Some(cell) => cell.push(glyph),
                None => glyphs.push(glyph),
            }
        }
        let mut fragments = Fragment::all(glyphs);
        let bullets = drawn_bullets(page, &upright, &fragments);
        fragments.extend(bullets);
        let covers = |it: &pdfplumber::Image| it.width * it.height > 0.5 * page.width() * page.height();
        // A scanner may stamp a few words on its picture.
        let is_scan = page.images().iter().any(covers) && page.chars().len() < 60;
        let mut pictures = pictures::of(pdf, page, index, is_scan);
        pictures.iter_mut().for_each(|it| it.bounds = upright.turned(it.bounds));
        Self { number, height: upright.page().height(), fragments, tables, pictures, is_scan }
    }
}

pub fn is_unmapped(text: &str) -> bool {
    text.starts_with("(cid:") || text.contains(|c: char| c == '\u{fffd}' || c.is_control() && !c.is_whitespace())
}

fn glyph(drawn: &Char, bounds: BBox) -> Glyph {
    let font = drawn.fontname.to_lowercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| font.contains(mark));
    let bold = has(&["bold", "black", "heavy", "demi", "cmbx", "sfbx", "-medi"]);
    let style = crate::text::style(
        bold,
        has(&["italic", "oblique", "cmti", "sfti"]),
        has(&["mono", "courier", "consol", "cmtt"]),
    );
    // Symbol fonts draw bullets from the private area.
    let is_bullet = is_unmapped(&drawn.text) || drawn.text.starts_with(|c| ('\u{e000}'..='\u{f8ff}').contains(&c));
    let code = drawn
        .text
        .chars()
        .next()
        .map(u32::from)
        .filter(|code| has(&["symbol"]) && (*code >> 8 == 0xf0 || font == "symbol" && *code < 0x100));
    let text = code.and_then(crate::text::symbol).unwrap_or(if is_bullet { "•" } else { &drawn.text }).into();
    Glyph { text, bounds, size: bounds.height(), style, is_raised: false }
}

/// Every straight line, however it is drawn. A shaded box has none.
fn rules(page: &pdfplumber::Page) -> Vec<BBox> {
    let lines = page.lines().iter().map(|it| BBox::new(it.x0, it.top, it.x1, it.bottom));
    let is_thin = |it: &BBox| it.width().min(it.height()) <= HAIRLINE;
    let rectangles = page.rects().iter().flat_map(|it| match BBox::new(it.x0, it.top, it.x1, it.bottom) {
        thin if is_thin(&thin) => vec![thin],
        BBox { x0, top, x1, bottom } if it.stroke => {
            [(x0, top, x1, top), (x0, bottom, x1, bottom), (x0, top, x0, bottom), (x1, top, x1, bottom)]
                .map(|(x0, top, x1, bottom)| BBox::new(x0, top, x1, bottom))
                .into()
        }
        _ => Vec::new(),
    });
    let curves = page.curves().iter().flat_map(|it| match BBox::new(it.x0, it.top, it.x1, it.bottom) {
        thin if is_thin(&thin) => vec![thin],
        _ if it.stroke => {
            let sides = it.pts.iter().tuple_windows();
            sides.map(|(a, b)| BBox::new(a.0.min(b.0), a.1.min(b.1), a.0.max(b.0), a.1.max(b.1))).collect()
        }
        _ => Vec::new(),
    });
    let rules =
        lines.chain(rectangles).chain(curves).filter(|it| is_thin(it) && it.width().max(it.height()) > HAIRLINE);
    Some(rules.collect_vec()).filter(|rules| rules.len() <= MAX_RULES).unwrap_or_default()
}

/// `level` are the horizontal rules, from the top.
fn is_struck(glyph: &BBox, level: &[BBox]) -> bool {
    let (from, to) = (glyph.top + 0.3 * glyph.height(), glyph.top + 0.75 * glyph.height());
    let near = level[level.partition_point(|rule| rule.top < from)..].iter().take_while(|rule| rule.top <= to);
    near.into_iter().any(|rule| (rule.x0..=rule.x1).contains(&f64::midpoint(glyph.x0, glyph.x1)))
}

/// Browsers draw a bullet as a small shape, just before the item's first line.
fn drawn_bullets(page: &pdfplumber::Page, upright: &Upright, fragments: &[Fragment]) -> Vec<Fragment> {
    let curves = page.curves().iter().map(|it| BBox::new(it.x0, it.top, it.x1, it.bottom));
    let shapes = curves.chain(page.rects().iter().map(|it| BBox::new(it.x0, it.top, it.x1, it.bottom)));
    let dots = shapes
        .map(|it| upright.turned(it))
        .filter(|it| (1.0..7.0).contains(&it.width()) && (1.0..7.0).contains(&it.height()));
    let dots = dots.take(MAX_RULES).collect_vec();
    let bullets = fragments.iter().filter_map(|item| {
        let BBox { x0, top, bottom, .. } = item.bounds;
        let dot = dots
            .iter()
            .find(|dot| (1.0..2.0 * item.size).contains(&(x0 - dot.x1)) && top < dot.top && dot.bottom < bottom)?;
        let bounds = BBox::new(dot.x0, top, dot.x1, bottom);
        Some(Glyph { text: "•".into(), bounds, size: item.size, style: None, is_raised: false })
    });
    bullets.flat_map(|bullet| Fragment::all(vec![bullet])).collect()
}
