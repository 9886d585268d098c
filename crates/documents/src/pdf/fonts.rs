//! Chinese, Japanese and Korean fonts that are addressed by Unicode, which the parser takes for GBK or the like.

use lopdf::{Dictionary, Document, Object, Stream};

const IDENTITY: &str =
    "1 begincodespacerange <0000> <FFFF> endcodespacerange\n1 beginbfrange <0000> <FFFF> <0000> endbfrange";

/// The file with a map from each such font's codes to themselves, if it has any.
pub fn with_unicode_maps(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut pdf = Document::load_mem(bytes).ok()?;
    let fonts =
        Vec::from_iter(pdf.objects.iter().filter(|(_, it)| it.as_dict().is_ok_and(lacks_map)).map(|(id, _)| *id));
    if fonts.is_empty() {
        return None;
    }
    let map = pdf.add_object(Stream::new(Dictionary::new(), IDENTITY.into()));
    for id in fonts {
        let descendants =
            pdf.get_dictionary(id).and_then(|font| font.get_deref(b"DescendantFonts", &pdf)?.as_array()).ok()?;
        let mut glyphs = pdf.dereference(descendants.first()?).and_then(|(_, it)| it.as_dict()).ok()?.clone();
        // Its widths go by glyph and not by code. Latin letters are half as wide as the rest.
        glyphs.set("W", [0, 255, 500].map(Object::from).to_vec());
        let font = pdf.get_dictionary_mut(id).ok()?;
        font.set("Encoding", "Identity-H");
        font.set("ToUnicode", map);
        font.set("DescendantFonts", vec![Object::from(glyphs)]);
    }
    let mut repaired = Vec::new();
    pdf.save_to(&mut repaired).ok().map(|_| repaired)
}

fn lacks_map(font: &Dictionary) -> bool {
    let encoding = String::from_utf8_lossy(font.get(b"Encoding").and_then(Object::as_name).unwrap_or_default());
    encoding.starts_with("Uni") && (encoding.contains("-UCS2-") || encoding.contains("-UTF16-"))
}
