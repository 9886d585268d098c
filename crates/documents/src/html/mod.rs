//! Web pages, and the exports of wikis. Only text and structure are taken, so no markup or script survives.

mod css;
mod exports;
mod walk;

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use mail_parser::{MessageParser, MimeHeaders};
use proviso_domain::{Block, Document, Position};
use regex::bytes::Regex;
use scraper::Html;

use self::walk::Walk;
use crate::archive::COMPOUND_FILE;
use crate::error::{Fault, Read};
use crate::text::PARAGRAPH;
use crate::{figure, markup};

static CHARSET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)<meta[^>]*charset\s*=\s*["']?([\w-]+)"#).unwrap());
/// Those with no end tag, or one that authors may leave out.
const FLAT_TAGS: &str = "area base br col colgroup dd dt embed hr img input li link meta option p source tbody td tfoot \
                         th thead tr track wbr a font b i";

/// HTML names its encoding in its first kilobyte.
pub fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let label = CHARSET.captures(&bytes[..bytes.len().min(1024)]);
    label.and_then(|label| Encoding::for_label(&label[1])).map_or(UTF_8, Encoding::output_encoding)
}

pub fn read(source: &str) -> Read<Vec<Block>> {
    let page = parse(source)?;
    let mut walk = Walk::new(&page, PARAGRAPH);
    let (title, content) = exports::content(&page);
    Ok(title.into_iter().chain(walk.blocks(content)?).collect())
}

/// HTML inside another format, all of it cited as `at`.
pub fn read_fragment(source: &str, at: Position) -> Read<Vec<Block>> {
    let page = parse(source)?;
    Walk::new(&page, at).blocks(page.root_element())
}

/// A page and its pictures in one MIME message.
pub fn read_mime(bytes: &[u8]) -> Read<Vec<Block>> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(Fault::OldWord);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let message = MessageParser::new().parse(bytes).ok_or(Fault::Unsupported)?;
    let page = message.parts.iter().find(|part| part.is_text_html()).and_then(|part| part.text_contents());
    let mut document = Document { blocks: read(page.ok_or(Fault::Unsupported)?)?, ..Document::default() };
    let last_name = |address: &str| address.rsplit(['/', ':']).next().unwrap_or_default().to_owned();
    figure::load(&mut document, &|address| {
        let names = |part: &&mail_parser::MessagePart<'_>| {
            part.content_location().into_iter().chain(part.content_id()).any(|own| last_name(own) == last_name(address))
        };
        message.parts.iter().find(names).map(|part| part.contents().to_vec())
    });
    Ok(document.blocks)
}

fn parse(source: &str) -> Read<Html> {
    markup::check(source, |name| !FLAT_TAGS.split(' ').any(|flat| flat.eq_ignore_ascii_case(name)))?;
    Ok(Html::parse_document(source))
}
