//! XML and HTML within limits. Namespaces are ignored: strict and transitional Office files differ in nothing else.

use roxmltree::{Document, Node};

use crate::error::{Fault, MAX_MARKUP_BYTES, MAX_MARKUP_NESTING, Read, limit, limit_bytes};

pub type Element<'a> = Node<'a, 'a>;

pub fn parse(text: &str) -> Read<Document<'_>> {
    check(text, |_| true)?;
    Document::parse(text).map_err(Fault::damaged)
}

/// Parsers recurse or slow down with depth, so it is measured first. Only the tags that `nests` count.
pub fn check(text: &str, nests: impl Fn(&str) -> bool) -> Read<()> {
    let (mut depth, mut bytes) = (0_usize, 0);
    for piece in text.split('<').skip(1) {
        let tag = piece.split('>').next().unwrap_or_default();
        let name = tag.trim_start_matches('/').split([' ', '\t', '\n', '/']).next().unwrap_or_default();
        bytes += if name == "img" { name.len() } else { piece.len() } + 1;
        if name.starts_with(char::is_alphabetic) && !tag.ends_with('/') && nests(name) {
            depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + 1 };
            check_depth(depth)?;
        }
    }
    limit_bytes(bytes, MAX_MARKUP_BYTES, "of markup")
}

pub fn check_depth(depth: usize) -> Read<()> {
    limit(depth, MAX_MARKUP_NESTING, "levels of markup")
}

pub trait Xml<'a>: Sized {
    fn name(self) -> &'a str;
    fn all(self, name: &'static str) -> impl Iterator<Item = Self>;
    /// The first element along a path such as `pPr/numPr`.
    fn get(self, path: &'static str) -> Option<Self>;
    /// At any depth.
    fn below(self, name: &'static str) -> impl Iterator<Item = Self>;
    fn attr(self, name: &str) -> Option<&'a str>;
    /// The `val` attribute at the end of a path.
    fn val(self, path: &'static str) -> Option<&'a str>;
}

impl<'a> Xml<'a> for Element<'a> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    fn get(self, path: &'static str) -> Option<Self> {
        path.split('/').try_fold(self, |node, name| node.all(name).next())
    }

    fn below(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.name() == name)
    }

    fn attr(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
    }

    fn val(self, path: &'static str) -> Option<&'a str> {
        self.get(path)?.attr("val")
    }
}

/// Office writes a switch as an element that is on unless its value says otherwise.
pub fn is_on(switch: Element<'_>) -> bool {
    !matches!(switch.attr("val"), Some("0" | "false" | "off" | "none"))
}
