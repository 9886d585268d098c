//! The pictures of a page, in a form that a model takes.

use itertools::Itertools;
use pdfplumber::{BBox, ImageContent, ImageFormat, Pdf};

use super::page::Page;
use crate::figure::{self, Picture};

/// In points. Anything smaller is an icon or a rule.
const MIN_SIDE: f64 = 30.0;

pub struct Placed {
    pub bounds: BBox,
    pub caption: &'static str,
    pub picture: Picture,
}

pub fn of(pdf: &Pdf, page: &pdfplumber::Page, index: usize, is_scan: bool) -> Vec<Placed> {
    let placed = page.images().iter().filter(|image| image.width.min(image.height) >= MIN_SIDE).map(|image| {
        let content = pdf.extract_image_content(index, &image.name).ok();
        let bytes = content.and_then(|content| encoded(content, image.color_space.as_deref().unwrap_or_default()));
        Placed {
            bounds: BBox::new(image.x0, image.top, image.x1, image.bottom),
            caption: if is_scan { "A scanned page" } else { "" },
            picture: bytes
                .ok_or("the PDF holds it in a form that is not read".into())
                .and_then(|it| figure::image(&it)),
        }
    });
    placed.collect()
}

fn encoded(ImageContent { data, format, width, height }: ImageContent, colours: &str) -> Option<Vec<u8>> {
    let pixels = width as usize * height as usize;
    let colour = match format {
        ImageFormat::Jpeg => return Some(data),
        _ if data.starts_with(b"\x89PNG") => return Some(data),
        _ if data.len() == 3 * pixels => png::ColorType::Rgb,
        _ if data.len() == pixels && !colours.contains("Indexed") => png::ColorType::Grayscale,
        _ => return None,
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().ok()?.write_image_data(&data).ok()?;
    Some(bytes)
}

/// A picture on most pages is a logo.
pub fn remove_repeated(pages: &mut [Page]) {
    let digest = |placed: &Placed| placed.picture.as_ref().ok().map(|image| image.digest.clone());
    let counts = pages.iter().flat_map(|page| page.pictures.iter().filter_map(digest).unique()).counts();
    let most = (pages.len() / 2).max(1);
    for page in pages {
        page.pictures.retain(|placed| digest(placed).is_none_or(|own| counts[&own] <= most));
    }
}
