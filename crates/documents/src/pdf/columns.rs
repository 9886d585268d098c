//! Puts a page in reading order: down each column, with what spans the columns between them.

use itertools::{Either, Itertools};
use pdfplumber::BBox;

use super::lines::{Fragment, Line};
use super::page::Page;
use super::pictures::Placed;
use super::tables::Ruled;

/// So many full lines beside a gutter make a column of text, and not one of a table.
const MIN_LINES: usize = 3;

pub struct Column {
    pub page: u32,
    /// Where its full lines end, if it has another beside it.
    pub right: Option<f64>,
    /// From the top.
    pub items: Vec<Item>,
}

pub enum Item {
    Line(Line),
    Table(Ruled),
    Picture(Placed),
}

/// What has a place on the page, before fragments are put into lines.
type Piece = Either<Fragment, Item>;

impl Item {
    fn bounds(&self) -> BBox {
        match self {
            Self::Line(line) => line.bounds,
            Self::Table(table) => table.bounds,
            Self::Picture(picture) => picture.bounds,
        }
    }

    pub fn line(&self) -> Option<&Line> {
        if let Self::Line(line) = self { Some(line) } else { None }
    }
}

fn bounds(piece: &Piece) -> BBox {
    piece.as_ref().either(|fragment| fragment.bounds, Item::bounds)
}

pub fn in_reading_order(page: Page) -> Vec<Column> {
    let others = page.tables.into_iter().map(Item::Table).chain(page.pictures.into_iter().map(Item::Picture));
    let pieces = page.fragments.into_iter().map(Either::Left).chain(others.map(Either::Right));
    let mut columns = Vec::new();
    divide(pieces.sorted_by(|a, b| bounds(a).top.total_cmp(&bounds(b).top)).collect(), page.number, None, &mut columns);
    columns
}

fn divide(pieces: Vec<Piece>, page: u32, right: Option<f64>, columns: &mut Vec<Column>) {
    let Some(gutter) = gutter(&pieces) else { return columns.push(column(pieces, page, right)) };
    let spans = |own: BBox| own.x0 < gutter && gutter < own.x1;
    let spanning = pieces.iter().map(bounds).filter(|own| spans(*own)).collect_vec();
    let is_across = |piece: &Piece| {
        let own = bounds(piece);
        spans(own) || spanning.iter().any(|it| it.top < own.bottom - 2.0 && own.top < it.bottom - 2.0)
    };
    // A band on one side of the gutter, such as a short heading, stays with what spans it.
    let bands = pieces.into_iter().chunk_by(is_across);
    let bands = bands.into_iter().map(|(across, band)| (across, band.collect_vec()));
    let bands = bands.map(|(across, band)| (!across && has_columns(&band, gutter), band));
    let bands = bands.coalesce(|(a, mut above), (b, below)| match a || b {
        true => Err(((a, above), (b, below))),
        false => Ok((false, above.drain(..).chain(below).collect())),
    });
    for (is_divided, band) in bands {
        if !is_divided {
            columns.push(column(band, page, right));
            continue;
        }
        let sides: (Vec<_>, Vec<_>) = band.into_iter().partition(|piece| bounds(piece).x0 < gutter);
        for side in <[_; 2]>::from(sides) {
            let right = side.iter().map(|piece| bounds(piece).x1).fold(0.0, f64::max);
            divide(side, page, Some(right), columns);
        }
    }
}

fn column(pieces: Vec<Piece>, page: u32, right: Option<f64>) -> Column {
    let (fragments, mut items): (Vec<_>, Vec<_>) = pieces.into_iter().partition_map(|piece| piece);
    items.extend(Line::all(fragments).into_iter().map(Item::Line));
    items.sort_by(|a, b| a.bounds().top.total_cmp(&b.bounds().top));
    Column { page, right, items }
}

fn texts(pieces: &[Piece]) -> impl Iterator<Item = &Fragment> + Clone {
    pieces.iter().filter_map(|piece| piece.as_ref().left())
}

/// Just left of where the most lines start, among those that start well into the page and have a column beside them.
fn gutter(pieces: &[Piece]) -> Option<f64> {
    let whole = texts(pieces).map(|it| it.bounds).reduce(|all, own| all.union(&own))?;
    let inner = whole.x0 + 0.25 * whole.width()..whole.x0 + 0.8 * whole.width();
    let starts = texts(pieces).map(|it| it.bounds.x0).filter(|start| inner.contains(start));
    let starts = starts
        .map(|start| start as i64)
        .counts()
        .into_iter()
        .sorted_by_key(|(start, count)| (usize::MAX - count, *start));
    starts.take(4).map(|(start, _)| start as f64 - 3.0).find(|gutter| has_columns(pieces, *gutter))
}

/// Whether the text left of the gutter is prose, which mostly fills its lines and runs on from one to the next.
fn has_columns(pieces: &[Piece], gutter: f64) -> bool {
    let left = texts(pieces).filter(|it| it.bounds.x1 <= gutter && !it.is_marker()).collect_vec();
    let right =
        texts(pieces).filter(|it| it.bounds.x0 >= gutter).map(|it| it.bounds).reduce(|all, own| all.union(&own));
    let (Some(start), Some(right)) = (left.iter().map(|it| it.bounds.x0).reduce(f64::min), right) else { return false };
    let width = gutter - start;
    let full = left.iter().filter(|it| it.bounds.width() > 0.6 * width && it.glyphs.len() > 18).count();
    let runs_on =
        left.iter().filter(|it| it.text().starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())).count();
    let beside = texts(pieces).filter(|it| it.bounds.x0 >= gutter && !it.is_marker()).collect_vec();
    let is_prose_beside = 2 * beside.iter().filter(|it| it.bounds.width() > 0.5 * width).count() >= beside.len();
    full >= MIN_LINES && is_prose_beside && 2 * full >= left.len() && 5 * runs_on >= full && right.width() > 0.4 * width
}
