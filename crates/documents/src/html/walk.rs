//! Folds elements into blocks.

use std::collections::{HashMap, HashSet};

use ego_tree::NodeId;
use proviso_domain::{Block, Passage, Position};
use scraper::{ElementRef, Html, Node};

use super::css::{Classes, Look};
use super::exports;
use crate::error::{MAX_CELLS, Read, limit};
use crate::flow::{Flow, letters, roman};
use crate::table::{self, Cell};
use crate::text::{self, Text, labelled};
use crate::tree::TITLE;
use crate::{diagram, figure, markup};

const CONTAINERS: &str = "address article body caption center dd details div dl dt fieldset figcaption figure footer \
                          form header hr html li main p section summary";
/// As browsers limit it.
const MAX_SPAN: usize = 1000;

pub struct Walk<'a> {
    at: Position,
    classes: Classes,
    by_id: HashMap<&'a str, ElementRef<'a>>,
    /// The footnotes that were read where they are referred to.
    moved: HashSet<NodeId>,
    depth: usize,
}

/// The blocks so far, and the paragraph that is open.
struct Output {
    flow: Flow,
    text: Text,
    after: Vec<Block>,
}

impl<'a> Walk<'a> {
    pub fn new(page: &'a Html, at: Position) -> Self {
        let by_id = page.root_element().descendent_elements().filter_map(|it| Some((it.attr("id")?, it))).collect();
        Self { at, classes: Classes::of(page), by_id, moved: HashSet::new(), depth: 0 }
    }

    pub fn blocks(&mut self, parent: ElementRef<'a>) -> Read<Vec<Block>> {
        let mut output = Output { flow: Flow::default(), text: Text::new(self.at.clone()), after: Vec::new() };
        let look = self.classes.look(parent, Look::default());
        if !look.is_void {
            self.children(parent, look, &mut output)?;
        }
        self.end_paragraph(&mut output);
        Ok(output.flow.finish())
    }

    fn end_paragraph(&self, output: &mut Output) {
        let text = std::mem::replace(&mut output.text, Text::new(self.at.clone())).finish();
        output.flow.extend([Block::Paragraph(text)].into_iter().chain(output.after.drain(..)));
    }

    fn children(&mut self, parent: ElementRef<'a>, look: Look, output: &mut Output) -> Read<()> {
        self.depth += 1;
        markup::check_depth(self.depth)?;
        for child in parent.children() {
            if let Node::Text(words) = child.value() {
                let raised = look.is_raised.then(|| text::raised(words));
                output.text.push(raised.as_deref().unwrap_or(words), text::style(look.bold, look.italic, look.code));
            } else if let Some(element) = ElementRef::wrap(child) {
                let look = self.classes.look(element, look);
                if !look.is_void && !self.is_left_out(element) {
                    self.element(element, look, output)?;
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn is_left_out(&self, element: ElementRef<'a>) -> bool {
        self.moved.contains(&element.id()) || exports::is_furniture(element)
    }

    fn element(&mut self, element: ElementRef<'a>, look: Look, output: &mut Output) -> Read<()> {
        let name = element.value().name();
        let level = name.strip_prefix('h').and_then(|level| level.parse::<u8>().ok()).filter(|level| *level <= 6);
        let blocks = match name {
            "br" => {
                output.text.wrap();
                return Ok(());
            }
            "img" | "object" | "svg" if element.attr("src").or(element.attr("data")).is_some() || name == "svg" => {
                output.after.push(self.picture(element));
                return Ok(());
            }
            "a" if let Some(note) = exports::note_of(element).and_then(|id| self.by_id.get(id).copied()) => {
                output.after.extend(self.footnote(element, note)?);
                return Ok(());
            }
            "ul" | "ol" => {
                self.end_paragraph(output);
                return self.list(element, exports::list_level(element).unwrap_or(0), &mut output.flow);
            }
            _ if level.is_some() || exports::is_title(element) => {
                let (text, after) = self.line(element)?;
                let level = level.filter(|_| !exports::is_title(element)).unwrap_or(TITLE);
                [vec![Block::Heading { level, text }], after].concat()
            }
            _ if exports::is_callout(element) => vec![Block::Quote(self.blocks(element)?)],
            "pre" => self.code(element),
            "table" => self.table(element)?,
            "dl" => self.definitions(element)?,
            _ if CONTAINERS.split(' ').any(|container| container == name) => {
                self.end_paragraph(output);
                self.children(element, look, output)?;
                Vec::new()
            }
            _ => return self.children(element, look, output),
        };
        self.end_paragraph(output);
        output.flow.extend(blocks);
        Ok(())
    }

    /// All its text as one passage, and what cannot be text.
    fn line(&mut self, element: ElementRef<'a>) -> Read<(Passage, Vec<Block>)> {
        let (mut text, mut after) = (Text::new(self.at.clone()), Vec::new());
        table::flatten(self.blocks(element)?, &mut text, &mut after);
        Ok((text.finish(), after))
    }

    fn picture(&self, element: ElementRef<'a>) -> Block {
        let caption = element.attr("alt").or(element.attr("title")).unwrap_or_default();
        match element.attr("src").or(element.attr("data")) {
            Some(address) => figure::linked(address, caption, self.at.clone()),
            None => figure::held(Err("it is a drawing, not a picture".into()), caption, self.at.clone()),
        }
    }

    fn footnote(&mut self, link: ElementRef<'a>, target: ElementRef<'a>) -> Read<Option<Block>> {
        let around = [target].into_iter().chain(target.ancestors().filter_map(ElementRef::wrap));
        let note = around.take(3).find(|it| matches!(it.value().name(), "li" | "div" | "aside")).unwrap_or(target);
        if link.ancestors().any(|above| above.id() == note.id()) || !self.moved.insert(note.id()) {
            return Ok(None);
        }
        let label = link.text().collect::<String>().trim_matches(['[', ']', ' ']).into();
        Ok(Some(Block::Footnote { label, blocks: self.blocks(note)? }))
    }

    fn code(&self, element: ElementRef<'a>) -> Vec<Block> {
        let classes = element.descendent_elements().flat_map(|it| it.value().classes());
        let language = classes.filter_map(|class| class.strip_prefix("language-")).next().unwrap_or_default();
        diagram::code(language, &element.text().collect::<String>(), &self.at)
    }

    fn list(&mut self, list: ElementRef<'a>, level: i32, flow: &mut Flow) -> Read<()> {
        markup::check_depth(self.depth + level as usize)?;
        let mut number: u32 = list.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1);
        let style = list.attr("style").unwrap_or_default();
        let is = |kind: &str, css: &str| list.attr("type") == Some(kind) || style.contains(css);
        for item in list.child_elements() {
            if matches!(item.value().name(), "ul" | "ol") {
                self.list(item, level + 1, flow)?;
                continue;
            }
            number = item.attr("value").and_then(|value| value.parse().ok()).unwrap_or(number);
            let label = match list.value().name() {
                "ul" => String::new(),
                _ if is("a", "lower-alpha") => letters(number) + ".",
                _ if is("A", "upper-alpha") => letters(number).to_uppercase() + ".",
                _ if is("i", "lower-roman") => roman(number) + ".",
                _ if is("I", "upper-roman") => roman(number).to_uppercase() + ".",
                _ => format!("{number}."),
            };
            if !self.is_left_out(item) {
                flow.item(level, label, self.blocks(item)?);
            }
            number = number.saturating_add(1);
        }
        Ok(())
    }

    fn definitions(&mut self, list: ElementRef<'a>) -> Read<Vec<Block>> {
        let ungrouped =
            |it: ElementRef<'a>| if it.value().name() == "div" { it.child_elements().collect() } else { vec![it] };
        let mut blocks = Vec::new();
        let mut term = None;
        for part in list.child_elements().flat_map(ungrouped) {
            if part.value().name() == "dt" {
                blocks.extend(term.replace(self.line(part)?.0).map(Block::Paragraph));
                continue;
            }
            let mut meaning = self.blocks(part)?;
            match (term.take(), meaning.first_mut()) {
                (Some(term), Some(Block::Paragraph(first))) => *first = labelled(&term.text, first),
                (term, _) => blocks.extend(term.map(Block::Paragraph)),
            }
            blocks.extend(meaning);
        }
        Ok(blocks.into_iter().chain(term.map(Block::Paragraph)).collect())
    }

    fn table(&mut self, element: ElementRef<'a>) -> Read<Vec<Block>> {
        let (mut blocks, mut cells) = (Vec::new(), Vec::new());
        // For each column, the first row that no cell from above covers.
        let mut free: Vec<usize> = Vec::new();
        let (captions, groups): (Vec<_>, Vec<_>) =
            element.child_elements().partition(|it| it.value().name() == "caption");
        for caption in captions {
            blocks.extend(self.blocks(caption)?);
        }
        let rows = groups.iter().flat_map(|group| group.child_elements());
        let rows = Vec::from_iter(rows.filter(|row| !self.classes.look(*row, Look::default()).is_void));
        for (row, element) in rows.into_iter().enumerate() {
            let mut column = 0;
            for cell in element.child_elements().filter(|cell| matches!(cell.value().name(), "td" | "th")) {
                let span = |name| cell.attr(name).and_then(|it| it.trim().parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN);
                column += free.iter().skip(column).take_while(|free| **free > row).count();
                let (rows, columns) = (row..row + span("rowspan"), column..column + span("colspan"));
                column = columns.end;
                limit(column, MAX_CELLS, "table cells")?;
                free.resize(free.len().max(column), 0);
                free[columns.clone()].fill(rows.end);
                let is_header = cell.value().name() == "th";
                cells.push(Cell { rows, columns, at: self.at.clone(), is_header, blocks: self.blocks(cell)? });
            }
        }
        Ok([blocks, table::blocks(cells)?].concat())
    }
}
