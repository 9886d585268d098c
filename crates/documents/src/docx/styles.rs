//! What a paragraph or a run is, by its own properties or those of the styles that it is based on.

use std::collections::HashMap;
use std::iter::successors;

use crate::markup::{Element, Xml, is_on};
use crate::tree::TITLE;

/// Styles can be based on each other in a ring.
const MAX_BASES: usize = 16;

pub struct Styles<'a>(HashMap<&'a str, Element<'a>>);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Body,
    Heading(u8),
    Quote,
    Code,
    Contents,
}

impl<'a> Styles<'a> {
    pub fn new(root: Element<'a>) -> Self {
        Self(root.all("style").filter_map(|style| Some((style.attr("styleId")?, style))).collect())
    }

    /// The element, and then its styles from the nearest.
    fn chain(&self, element: Element<'a>, style: &'static str) -> impl Iterator<Item = Element<'a>> {
        let named = |id: Option<&str>| self.0.get(id?).copied();
        let styles = successors(named(element.val(style)), move |style| named(style.val("basedOn")));
        [element].into_iter().chain(styles.take(MAX_BASES))
    }

    /// Built-in styles keep their English names in every language.
    pub fn kind(&self, paragraph: Element<'a>) -> Kind {
        let kind = self.chain(paragraph, "pPr/pStyle").find_map(|own| {
            let name = own.val("name").unwrap_or_default().to_lowercase();
            let level = name.strip_prefix("heading ").and_then(|level| level.parse::<u8>().ok());
            let outline = own.val("pPr/outlineLvl").and_then(|level| level.parse::<u8>().ok()?.checked_add(1));
            Some(match name.as_str() {
                "title" => Kind::Heading(TITLE),
                "subtitle" => Kind::Body,
                "quote" | "intense quote" | "block text" | "quotations" => Kind::Quote,
                "code" | "source code" | "html preformatted" | "preformatted text" => Kind::Code,
                _ if name.starts_with("toc ") || name == "table of figures" => Kind::Contents,
                _ => level.or(outline).map(|level| if level <= 9 { Kind::Heading(level) } else { Kind::Body })?,
            })
        });
        kind.unwrap_or(Kind::Body)
    }

    /// The id of its list, and its level there.
    pub fn list(&self, paragraph: Element<'a>) -> Option<(&'a str, usize)> {
        let inherited = |path| self.chain(paragraph, "pPr/pStyle").find_map(|own| own.val(path));
        Some((inherited("pPr/numPr/numId")?, inherited("pPr/numPr/ilvl").and_then(|it| it.parse().ok()).unwrap_or(0)))
    }

    pub fn is_on(&self, run: Element<'a>, paragraph: Element<'a>, switch: &'static str) -> bool {
        let mut chain = self.chain(run, "rPr/rStyle").chain(self.chain(paragraph, "pPr/pStyle").skip(1));
        chain.find_map(|own| own.get(switch)).is_some_and(is_on)
    }

    pub fn is_code(&self, run: Element<'a>) -> bool {
        run.val("rPr/rStyle").is_some_and(|style| style.contains("Verbatim") || style.contains("Code"))
    }
}
