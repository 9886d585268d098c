//! Folds Markdown events into blocks.

use std::collections::HashMap;
use std::iter::Peekable;

use proviso_domain::{Block, Passage, Position, Style};
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};

use crate::error::Read;
use crate::text::{Lines, Text, labelled, passage};
use crate::tree::{TITLE, check_nesting};
use crate::{diagram, figure, html};

pub fn read(source: &str) -> Read<Vec<Block>> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_DEFINITION_LIST
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let events = Parser::new_ext(source, options).into_offset_iter().peekable();
    let mut reader = Reader { events, lines: Lines::of(source), after: Vec::new(), notes: HashMap::new(), title: None };
    let mut blocks = reader.blocks(0)?;
    fill_notes(&mut blocks, &mut reader.notes);
    let first_level = blocks.iter().filter(|block| matches!(block, Block::Heading { level: 1, .. })).count();
    let has_title = first_level == 1 && matches!(blocks[0], Block::Heading { level: 1, .. });
    let title = reader.title.filter(|_| !has_title).map(|text| Block::Heading { level: TITLE, text });
    Ok(title.into_iter().chain(blocks).collect())
}

struct Reader<'a> {
    events: Peekable<OffsetIter<'a>>,
    lines: Lines,
    /// The pictures and footnotes of the block that is being read.
    after: Vec<Block>,
    /// What each footnote says, by its label in lower case.
    notes: HashMap<String, Vec<Block>>,
    /// From the front matter.
    title: Option<Passage>,
}

impl Reader<'_> {
    /// Reads to the end of the container that is open.
    fn blocks(&mut self, depth: usize) -> Read<Vec<Block>> {
        check_nesting(depth)?;
        let mut blocks = Vec::new();
        loop {
            // The items of a tight list hold their text with no paragraph around it.
            if self.events.peek().is_some_and(|(event, _)| is_inline(event)) {
                blocks.push(Block::Paragraph(self.passage()));
            } else {
                match self.events.next() {
                    None | Some((Event::End(_), _)) => return Ok(blocks),
                    Some((Event::Start(tag), range)) => blocks.extend(self.block(tag, range.start, depth)?),
                    _ => {}
                }
            }
            blocks.append(&mut self.after);
        }
    }

    fn block(&mut self, tag: Tag<'_>, offset: usize, depth: usize) -> Read<Vec<Block>> {
        let line = self.lines.at(offset);
        Ok(vec![match tag {
            Tag::Paragraph => Block::Paragraph(self.closed_passage()),
            Tag::Heading { level, .. } => Block::Heading { level: level as u8, text: self.closed_passage() },
            Tag::BlockQuote(_) => Block::Quote(self.blocks(depth + 1)?),
            Tag::List(first_number) => {
                let mut items = Vec::new();
                while self.opens() {
                    items.push(self.blocks(depth + 1)?);
                }
                Block::List { first_number, labels: Vec::new(), items }
            }
            Tag::Table(_) => self.table(),
            Tag::DefinitionList => return self.definitions(depth),
            Tag::HtmlBlock => return html::read_fragment(&self.raw_text(), Position::Line(line)),
            Tag::CodeBlock(CodeBlockKind::Indented) => {
                return Ok(diagram::code("", &self.raw_text(), &Position::Line(line)));
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                return Ok(diagram::code(&info, &self.raw_text(), &Position::Line(line + 1)));
            }
            Tag::FootnoteDefinition(label) => {
                let note = self.blocks(depth + 1)?;
                self.notes.insert(label.to_lowercase(), note);
                return Ok(Vec::new());
            }
            _ => {
                let front_matter = self.raw_text();
                let title = front_matter.lines().find_map(|line| line.strip_prefix("title:"));
                self.title = title.map(|title| passage(title.trim_matches([' ', '"', '\'']), Position::Line(line)));
                return Ok(Vec::new());
            }
        }])
    }

    fn definitions(&mut self, depth: usize) -> Read<Vec<Block>> {
        let (mut blocks, mut term) = (Vec::new(), String::new());
        while let Some((Event::Start(tag), _)) = self.events.next() {
            if tag == Tag::DefinitionListTitle {
                term = self.closed_passage().text;
                continue;
            }
            let mut meaning = self.blocks(depth + 1)?;
            if let Some(Block::Paragraph(first)) = meaning.first_mut() {
                *first = labelled(&term, first);
            }
            blocks.extend(meaning);
        }
        Ok(blocks)
    }

    /// Takes the next event, and says whether it opened a child rather than closed the parent.
    fn opens(&mut self) -> bool {
        matches!(self.events.next(), Some((Event::Start(_), _)))
    }

    fn table(&mut self) -> Block {
        let mut rows = Vec::new();
        while self.opens() {
            let mut cells = Vec::new();
            while self.opens() {
                cells.push(self.closed_passage());
            }
            rows.push(cells);
        }
        let mut rows = rows.into_iter();
        let header = rows.next().unwrap_or_default();
        Block::Table { header, rows: rows.filter(|row| row.iter().any(|cell| !cell.text.is_empty())).collect() }
    }

    fn raw_text(&mut self) -> String {
        let mut raw = String::new();
        while let Some((Event::Text(text) | Event::Html(text), _)) = self.events.next() {
            raw += &text;
        }
        raw
    }

    fn closed_passage(&mut self) -> Passage {
        let passage = self.passage();
        self.events.next();
        passage
    }

    fn passage(&mut self) -> Passage {
        let offset = self.events.peek().map_or(0, |(_, range)| range.start);
        let mut text = Text::new(Position::Line(self.lines.at(offset)));
        let mut styles = Vec::new();
        let mut struck = 0_usize;
        while let Some((event, range)) = self.events.next_if(|(event, _)| is_inline(event)) {
            match event {
                Event::Start(Tag::Strikethrough) => struck += 1,
                Event::End(TagEnd::Strikethrough) => struck = struck.saturating_sub(1),
                Event::Start(Tag::Strong) => styles.push(Style::Strong),
                Event::Start(Tag::Emphasis) => styles.push(Style::Emphasis),
                Event::End(TagEnd::Strong | TagEnd::Emphasis) => drop(styles.pop()),
                Event::Start(Tag::Image { dest_url, .. }) => {
                    let figure = figure::linked(&dest_url, &self.caption(), Position::Line(self.lines.at(range.start)));
                    self.after.extend((struck == 0).then_some(figure));
                }
                Event::SoftBreak | Event::HardBreak => text.wrap(),
                Event::InlineHtml(tag) => match tag[1..].to_lowercase().split([' ', '>']).next().unwrap_or_default() {
                    "br" | "br/" => text.push(" ", None),
                    "s" | "del" | "strike" => struck += 1,
                    "/s" | "/del" | "/strike" => struck = struck.saturating_sub(1),
                    "img" => self.after.extend(
                        html::read_fragment(&tag, Position::Line(self.lines.at(range.start))).into_iter().flatten(),
                    ),
                    _ => {}
                },
                _ if struck > 0 => {}
                Event::Text(words) => text.push(&words, styles.last().copied()),
                Event::Code(words) => text.push(&words, Some(Style::Code)),
                Event::FootnoteReference(label) => {
                    self.after.push(Block::Footnote { label: label.to_string(), blocks: Vec::new() })
                }
                _ => {}
            }
        }
        text.finish()
    }

    /// The text of a picture, to its end.
    fn caption(&mut self) -> String {
        let mut caption = String::new();
        while let Some((event, _)) = self.events.next().filter(|(event, _)| *event != Event::End(TagEnd::Image)) {
            match event {
                Event::Text(text) | Event::Code(text) => caption += &text,
                Event::SoftBreak | Event::HardBreak => caption.push(' '),
                _ => {}
            }
        }
        caption
    }
}

/// Each footnote goes where it is first referred to.
fn fill_notes(blocks: &mut [Block], notes: &mut HashMap<String, Vec<Block>>) {
    for block in blocks {
        match block {
            Block::Footnote { label, blocks } => *blocks = notes.remove(&label.to_lowercase()).unwrap_or_default(),
            Block::Quote(inner) => fill_notes(inner, notes),
            Block::List { items, .. } => items.iter_mut().for_each(|item| fill_notes(item, notes)),
            _ => {}
        }
    }
}

fn is_inline(event: &Event<'_>) -> bool {
    let inline =
        |tag| matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image);
    match event {
        Event::Start(tag) => inline(tag.to_end()),
        Event::End(tag) => inline(*tag),
        Event::Rule | Event::Html(_) => false,
        _ => true,
    }
}
