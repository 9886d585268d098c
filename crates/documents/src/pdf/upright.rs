//! Turns a page so that its text runs from left to right, however the page is rotated.

use itertools::Itertools;
use pdfplumber::{BBox, Char, Page};

/// Text that slants more against the rest, in degrees, is a watermark or a stamp.
const MAX_SLANT: f64 = 17.0;

pub struct Upright {
    /// Clockwise quarter turns from "rightwards" to the way in which the text runs.
    turns: usize,
    page: BBox,
    angle: f64,
}

fn angle(glyph: &Char) -> f64 {
    glyph.ctm[1].atan2(glyph.ctm[0]).to_degrees()
}

impl Upright {
    pub fn of(page: &Page) -> Self {
        let ways = page.chars().iter().tuple_windows().map(|(a, b)| {
            let (right, down) = (b.bbox.x0 - a.bbox.x0, b.bbox.top - a.bbox.top);
            if right.abs() >= down.abs() {
                if right >= 0.0 { 0 } else { 2 }
            } else if down > 0.0 {
                1
            } else {
                3
            }
        });
        let turns = ways.counts().into_iter().max_by_key(|(way, count)| (*count, 4 - way)).map_or(0, |(way, _)| way);
        let angle = super::commonest(page.chars().iter().map(angle), 1.0).unwrap_or(0.0);
        Self { turns, page: BBox::new(0.0, 0.0, page.width(), page.height()), angle }
    }

    pub fn is_level(&self, glyph: &Char) -> bool {
        (angle(glyph) - self.angle).to_radians().cos() > MAX_SLANT.to_radians().cos()
    }

    pub fn page(&self) -> BBox {
        self.turned(self.page)
    }

    pub fn turned(&self, BBox { x0, top, x1, bottom }: BBox) -> BBox {
        let (width, height) = (self.page.x1, self.page.bottom);
        match self.turns {
            0 => BBox::new(x0, top, x1, bottom),
            1 => BBox::new(top, width - x1, bottom, width - x0),
            2 => BBox::new(width - x1, height - bottom, width - x0, height - top),
            _ => BBox::new(height - bottom, x0, height - top, x1),
        }
    }
}
