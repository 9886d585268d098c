//! ReqIF, the exchange format of DOORS, Polarion and their like: objects in a hierarchy, each a bag of attributes.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use proviso_domain::{Block, Position};
use regex::Regex;

use crate::error::{Fault, Read};
use crate::markup::{self, Element, Xml};
use crate::text::{Lines, Text, labelled, passage};
use crate::{html, table};

/// What tools call each part of an object, without case, spaces or "ReqIF.". The first name that is there counts.
const IDS: [&str; 5] = ["foreignid", "uid", "id", "requirementid", "objectidentifier"];
const HEADINGS: [&str; 3] = ["chaptername", "objectheading", "heading"];
const TEXTS: [&str; 5] = ["text", "objecttext", "statement", "description", "requirement"];
const NAMES: [&str; 2] = ["name", "title"];

static PREFIX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(</?)[\w.-]+:").unwrap());

struct Reader<'a> {
    source: &'a str,
    lines: Lines,
    by_id: HashMap<&'a str, Element<'a>>,
    done: HashSet<&'a str>,
    blocks: Vec<Block>,
}

pub fn read(source: &str) -> Read<Vec<Block>> {
    let tree = markup::parse(source)?;
    let root = tree.root_element();
    if root.name() != "REQ-IF" {
        return Err(Fault::damaged("it is XML, but not ReqIF"));
    }
    let by_id = root.descendants().filter_map(|it| Some((it.attr("IDENTIFIER")?, it))).collect();
    let mut reader = Reader { source, lines: Lines::of(source), by_id, done: HashSet::new(), blocks: Vec::new() };
    for specification in root.below("SPECIFICATION") {
        let text = passage(specification.attr("LONG-NAME").unwrap_or_default(), reader.position(specification));
        reader.blocks.push(Block::Heading { level: 1, text });
        reader.children(specification, 2)?;
    }
    root.below("SPEC-OBJECT").try_for_each(|unplaced| reader.object(unplaced, 2, false))?;
    Ok(reader.blocks)
}

impl<'a> Reader<'a> {
    fn position(&self, element: Element<'a>) -> Position {
        Position::Line(self.lines.at(element.range().start))
    }

    fn referred(&self, holder: Element<'a>) -> Option<Element<'a>> {
        self.by_id.get(holder.first_element_child()?.text()?.trim()).copied()
    }

    fn children(&mut self, parent: Element<'a>, level: u8) -> Read<()> {
        for child in parent.all("CHILDREN").flat_map(|children| children.all("SPEC-HIERARCHY")) {
            if let Some(object) = child.get("OBJECT").and_then(|it| self.referred(it)) {
                self.object(object, level, child.get("CHILDREN/SPEC-HIERARCHY").is_some())?;
            }
            self.children(child, level + 1)?;
        }
        Ok(())
    }

    fn object(&mut self, object: Element<'a>, level: u8, has_children: bool) -> Read<()> {
        if !self.done.insert(object.attr("IDENTIFIER").unwrap_or_default()) {
            return Ok(());
        }
        let mut values = self.values(object)?;
        let mut take = |names: &[&str]| {
            let at = names.iter().find_map(|name| values.iter().position(|(own, _)| own == name))?;
            Some(values.remove(at).1)
        };
        let line = |blocks: Vec<Block>| {
            let mut text = Text::new(self.position(object));
            table::flatten(blocks, &mut text, &mut Vec::new());
            text.finish()
        };
        let (id, mut heading, mut text, name) = (take(&IDS).map(line), take(&HEADINGS), take(&TEXTS), take(&NAMES));
        match (&heading, &text) {
            (None, _) if has_children => heading = name,
            (None, None) => text = name,
            _ => {}
        }
        if heading.is_none() && text.is_none() {
            text = values.into_iter().map(|(_, blocks)| blocks).max_by_key(|blocks| line(blocks.clone()).text.len());
        }
        let heading = heading.map(|heading| Block::Heading { level, text: line(heading) });
        let mut text = text.unwrap_or_default();
        if let (Some(id), Some(Block::Paragraph(first))) = (id, text.first_mut()) {
            // DOORS numbers its objects, and shows them with the module's prefix.
            let prefix = if id.text.bytes().all(|byte| byte.is_ascii_digit()) { "ID-" } else { "" };
            *first = labelled(&format!("{prefix}{}", id.text), first);
        }
        self.blocks.extend(heading.into_iter().chain(text));
        Ok(())
    }

    /// Those that hold something, each with its attribute's name.
    fn values(&self, object: Element<'a>) -> Read<Vec<(String, Vec<Block>)>> {
        let mut values = Vec::new();
        for value in object.all("VALUES").flat_map(|values| values.children()) {
            let name = value.get("DEFINITION").and_then(|it| self.referred(it)?.attr("LONG-NAME")).unwrap_or_default();
            let name = name.to_lowercase().trim_start_matches("reqif.").replace([' ', '_', '-'], "");
            let at = self.position(value);
            let mut blocks = match (value.attr("THE-VALUE"), value.get("THE-VALUE")) {
                (Some(text), _) if value.name() == "ATTRIBUTE-VALUE-STRING" || IDS.contains(&&*name) => {
                    text.split("\n\n").map(|it| Block::Paragraph(passage(it, at.clone()))).collect()
                }
                (_, Some(xhtml)) => html::read_fragment(&PREFIX.replace_all(&self.source[xhtml.range()], "$1"), at)?,
                _ => Vec::new(),
            };
            blocks.retain(|block| !crate::tree::is_empty(block));
            values.extend((!blocks.is_empty()).then_some((name, blocks)));
        }
        Ok(values)
    }
}
