//! PDF files. They hold glyphs at coordinates, so every paragraph, list and table is inferred from the layout.

mod child;
mod columns;
mod fonts;
mod furniture;
mod lines;
mod notes;
mod page;
mod pictures;
mod prose;
mod tables;
mod upright;
mod words;

use std::panic::catch_unwind;

use itertools::Itertools;
use pdfplumber::{ExtractOptions, Pdf, PdfError, PdfErrorKind};
use proviso_domain::Block;

pub use self::child::{READ_PDF, read, read_pdf_for_parent, read_pdfs_in};
use self::lines::Line;
use self::page::Page;
use self::words::Words;
use crate::error::{Fault, MAX_PAGES, MAX_TEXT_BYTES, Read, limit, limit_bytes};

/// What is usual in the document, and so marks nothing.
struct Norm {
    size: f64,
    /// The white between two lines of a paragraph, as a share of their size.
    leading: f64,
    /// Where full lines end.
    right: f64,
    words: Words,
}

fn read_here(bytes: &[u8]) -> Read<Vec<Block>> {
    catch_unwind(|| blocks(pages(bytes)?)).unwrap_or_else(|_| Err(Fault::damaged("its structure cannot be followed")))
}

fn pages(bytes: &[u8]) -> Read<Vec<Page>> {
    let options = ExtractOptions { collect_warnings: false, ..ExtractOptions::default() };
    let pdf =
        Pdf::open_bytes(fonts::with_unicode_maps(bytes).as_deref().unwrap_or(bytes), Some(options)).map_err(fault)?;
    limit(pdf.page_count(), MAX_PAGES, "pages")?;
    let (mut pages, mut glyphs, mut unmapped) = (Vec::new(), 0, 0);
    for index in 0..pdf.page_count() {
        let page = pdf.page(index).map_err(fault)?;
        glyphs += page.chars().iter().filter(|glyph| !glyph.text.trim().is_empty()).count();
        unmapped += page.chars().iter().filter(|glyph| page::is_unmapped(&glyph.text)).count();
        limit_bytes(glyphs, MAX_TEXT_BYTES, "of text")?;
        pages.push(Page::read(&pdf, &page, index));
    }
    if pages.iter().any(|page| page.is_scan)
        && pages.iter().all(|page| page.is_scan || page.fragments.is_empty() && page.tables.is_empty())
    {
        return Err(Fault::Scanned);
    }
    if unmapped * 5 > glyphs { Err(Fault::Unmapped) } else { Ok(pages) }
}

fn blocks(mut pages: Vec<Page>) -> Read<Vec<Block>> {
    let sizes = pages.iter().flat_map(|page| &page.fragments).flat_map(|it| &it.glyphs).map(|glyph| glyph.size);
    let size = commonest(sizes, 0.25).unwrap_or(10.0);
    furniture::remove(&mut pages, size);
    pictures::remove_repeated(&mut pages);
    let right = pages.iter().flat_map(|page| &page.fragments).map(|it| it.bounds.x1).fold(0.0, f64::max);
    let columns = pages.into_iter().map(columns::in_reading_order).collect_vec();

    let lines = columns.iter().flatten().flat_map(|column| &column.items).filter_map(columns::Item::line).collect_vec();
    let wraps = lines.iter().tuple_windows().filter(|(_, below)| below.text().starts_with(char::is_lowercase));
    let gaps =
        wraps.map(|(above, below): (&&Line, &&Line)| below.gap_under(above)).filter(|gap| (-0.5..2.0).contains(gap));
    let leading = commonest(gaps, 0.05).unwrap_or(0.25);
    let norm = Norm { size, leading, right, words: Words::of(&lines) };
    prose::blocks(columns, &norm)
}

/// To the nearest `step`.
fn commonest(values: impl Iterator<Item = f64>, step: f64) -> Option<f64> {
    let counts = values.map(|value| (value / step).round() as i64).counts();
    counts.into_iter().max_by_key(|(value, count)| (*count, -value)).map(|(value, _)| value as f64 * step)
}

fn fault(error: PdfError) -> Fault {
    match error.kind() {
        PdfErrorKind::PasswordRequired | PdfErrorKind::InvalidPassword => Fault::Encrypted,
        PdfErrorKind::ResourceLimit => Fault::Limit("what one page may draw".into()),
        _ => Fault::damaged("it is cut short, or is not a PDF"),
    }
}
