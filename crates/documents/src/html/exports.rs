//! What Confluence, Notion and Google Docs put around and into a page.

use std::sync::LazyLock;

use proviso_domain::Block;
use scraper::{ElementRef, Html, Selector};

use crate::text::{PARAGRAPH, passage};
use crate::tree::TITLE;

macro_rules! selector {
    ($name:ident, $($part:literal)+) => {
        static $name: LazyLock<Selector> = LazyLock::new(|| Selector::parse(concat!($($part),+)).unwrap());
    };
}

selector!(WIKI_CONTENT, "#main-content");
selector!(WIKI_TITLE, "#title-text");
selector!(FURNITURE,
    "head, script, style, noscript, template, nav, button, select, iframe, body > footer, "
    "#breadcrumb-section, #footer, #comments-section, .page-metadata, .toc-macro, .table_of_contents, .emoticon, "
    ".aui-icon, .icon, .page-header-icon, .page-cover-image, .expand-control-icon, .footnote-back, .headerlink, "
    "[role=doc-toc], a[href^='#cmnt'], a[href^='#ftnt_ref'], .msocomtxt, .MsoCommentReference"
);
selector!(TITLE_MARK, "p.title, h1.title, h1.page-title");
selector!(CALLOUT, "blockquote, aside, .callout, .confluence-information-macro");
selector!(NOTE_MARK, "a[href^='#ftnt'], a[href^='#fn'], a[href^='#_ftn'], a[role=doc-noteref]");

/// The title, if it stands apart, and the element that holds the text.
pub fn content(page: &Html) -> (Option<Block>, ElementRef<'_>) {
    let Some((title, content)) = page.select(&WIKI_TITLE).next().zip(page.select(&WIKI_CONTENT).next()) else {
        return (None, page.root_element());
    };
    let title = title.text().collect::<String>();
    // Confluence writes "Space : Page".
    let text = passage(title.split_once(" : ").map_or(&title, |(_, own)| own), PARAGRAPH);
    (Some(Block::Heading { level: TITLE, text }), content)
}

pub fn is_furniture(element: ElementRef<'_>) -> bool {
    // Google Docs writes each comment as a box that opens with a link back to its place.
    let opening = element.child_elements().next().and_then(|first| first.child_elements().next());
    let is_comment = opening.and_then(|link| link.attr("href")).is_some_and(|to| to.starts_with("#cmnt_ref"));
    is_comment && element.value().name() == "div" || FURNITURE.matches(&element)
}

pub fn is_title(element: ElementRef<'_>) -> bool {
    TITLE_MARK.matches(&element)
}

pub fn is_callout(element: ElementRef<'_>) -> bool {
    CALLOUT.matches(&element)
}

/// The id of the footnote that a link refers to.
pub fn note_of(element: ElementRef<'_>) -> Option<&str> {
    element.attr("href").filter(|to| !to.contains("ref") && NOTE_MARK.matches(&element))?.strip_prefix('#')
}

/// Google Docs writes nested lists side by side, with the level at the end of a class.
pub fn list_level(list: ElementRef<'_>) -> Option<i32> {
    list.value()
        .classes()
        .find_map(|class| class.strip_prefix("lst-kix_")?.rsplit('-').next()?.parse::<u8>().ok())
        .map(i32::from)
}
