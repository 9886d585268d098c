//! Folds Markdown events into blocks.

use std::iter::Peekable;
use std::sync::LazyLock;

use proviso_domain::{Block, Passage, Style};
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::diagram::{self, Language};

pub const MAX_NESTING: usize = 32;

static HTML_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?is)<!--.*?-->|<script.*?</script>|<style.*?</style>|<[^>]*>").unwrap());

/// `None` when the document nests too deeply.
pub fn parse(source: &str) -> Option<Vec<Block>> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = Reader {
        events: Parser::new_ext(source, options).into_offset_iter().peekable(),
        line_ends: source.match_indices('\n').map(|(offset, _)| offset).collect(),
        passages: 0,
        pictures: Vec::new(),
    };
    reader.blocks(0)
}

struct Reader<'a> {
    events: Peekable<OffsetIter<'a>>,
    line_ends: Vec<usize>,
    passages: u32,
    /// The address, caption and offset of each picture in the block that is being read.
    pictures: Vec<(String, String, usize)>,
}

impl Reader<'_> {
    /// Reads to the end of the container that is open.
    fn blocks(&mut self, depth: usize) -> Option<Vec<Block>> {
        if depth > MAX_NESTING {
            return None;
        }
        let mut blocks = Vec::new();
        while let Some((event, _)) = self.events.peek() {
            // The items of a tight list hold their text with no paragraph around it.
            let block = if is_inline(event) {
                Some(Block::Paragraph(self.passage()))
            } else {
                match self.events.next()? {
                    (Event::End(_), _) => break,
                    (Event::Start(Tag::CodeBlock(kind)), range) => {
                        blocks.extend(self.code(&kind, range.start));
                        None
                    }
                    (Event::Start(tag), range) => self.block(tag, range.start, depth)?,
                    _ => None,
                }
            };
            blocks.extend(block.filter(|block| !matches!(block, Block::Paragraph(text) if text.text.is_empty())));
            for (address, caption, offset) in std::mem::take(&mut self.pictures) {
                blocks.push(Block::Figure(crate::figure::figure(&address, caption, self.new_passage(offset))));
            }
        }
        Some(blocks)
    }

    fn block(&mut self, tag: Tag<'_>, offset: usize, depth: usize) -> Option<Option<Block>> {
        Some(Some(match tag {
            Tag::Paragraph => Block::Paragraph(self.closed_passage()),
            Tag::Heading { level, .. } => Block::Heading { level: level as u8, text: self.closed_passage() },
            Tag::BlockQuote(_) => Block::Quote(self.blocks(depth + 1)?),
            Tag::List(first_number) => {
                let mut items = Vec::new();
                while self.opens() {
                    items.push(self.blocks(depth + 1)?);
                }
                Block::List { first_number, items }
            }
            Tag::Table(_) => self.table(),
            Tag::HtmlBlock => {
                let mut passage = self.new_passage(offset);
                append(&mut passage, &HTML_MARKUP.replace_all(&self.raw_text(), " "), None);
                Block::Paragraph(trimmed(passage))
            }
            _ => {
                self.raw_text();
                return Some(None);
            }
        }))
    }

    fn code(&mut self, kind: &CodeBlockKind<'_>, offset: usize) -> Vec<Block> {
        let (language, first_line) = match kind {
            CodeBlockKind::Fenced(language) => (language.to_string(), self.line_at(offset) + 1),
            CodeBlockKind::Indented => (String::new(), self.line_at(offset)),
        };
        let text = self.raw_text();
        match Language::of_block(&language, &text).filter(|drawn| drawn.draws_states(&text)) {
            Some(drawn) => {
                diagram::read(drawn, &text, first_line, &mut self.passages).into_iter().map(Block::Diagram).collect()
            }
            None => vec![Block::Code { language, text }],
        }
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
        let mut passage = self.new_passage(offset);
        let mut styles = Vec::new();
        let mut struck = 0_usize;
        while let Some((event, range)) = self.events.next_if(|(event, _)| is_inline(event)) {
            match event {
                Event::Start(Tag::Strikethrough) => struck += 1,
                Event::End(TagEnd::Strikethrough) => struck -= 1,
                Event::Start(Tag::Strong) => styles.push(Style::Strong),
                Event::Start(Tag::Emphasis) => styles.push(Style::Emphasis),
                Event::End(TagEnd::Strong | TagEnd::Emphasis) => drop(styles.pop()),
                Event::Start(Tag::Image { dest_url, .. }) => {
                    let caption = self.caption();
                    self.pictures.extend((struck == 0).then(|| (dest_url.to_string(), caption, range.start)));
                }
                Event::SoftBreak | Event::HardBreak => {
                    append(&mut passage, " ", styles.last().copied());
                    passage.wraps.push(passage.text.len());
                }
                Event::Text(text) if struck == 0 => append(&mut passage, &text, styles.last().copied()),
                Event::Code(text) if struck == 0 => append(&mut passage, &text, Some(Style::Code)),
                Event::InlineHtml(tag) if tag.to_lowercase().starts_with("<br") => append(&mut passage, " ", None),
                _ => {}
            }
        }
        trimmed(passage)
    }

    /// The text of a picture, to its end.
    fn caption(&mut self) -> String {
        let mut caption = Passage::default();
        while let Some((event, _)) = self.events.next().filter(|(event, _)| *event != Event::End(TagEnd::Image)) {
            match event {
                Event::Text(text) | Event::Code(text) => append(&mut caption, &text, None),
                Event::SoftBreak | Event::HardBreak => append(&mut caption, " ", None),
                _ => {}
            }
        }
        trimmed(caption).text
    }

    fn new_passage(&mut self, offset: usize) -> Passage {
        self.passages += 1;
        Passage { id: self.passages, line: self.line_at(offset), ..Passage::default() }
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.line_ends.partition_point(|end| *end < offset) as u32 + 1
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

/// Every kind of white space becomes one space, and invisible characters go, so that equal text compares equal.
fn append(passage: &mut Passage, text: &str, style: Option<Style>) {
    let start = passage.text.len();
    for c in text.chars().filter(|c| !matches!(c, '\u{200b}' | '\u{feff}' | '\u{ad}')) {
        if !c.is_whitespace() && !c.is_control() {
            passage.text.push(c);
        } else if !passage.text.is_empty() && !passage.text.ends_with(' ') {
            passage.text.push(' ');
        }
    }
    let end = passage.text.len();
    match (style, passage.styles.last_mut()) {
        (Some(style), Some((range, last))) if *last == style && range.end == start => range.end = end,
        (Some(style), _) if start < end => passage.styles.push((start..end, style)),
        _ => {}
    }
}

fn trimmed(mut passage: Passage) -> Passage {
    let length = passage.text.trim_end().len();
    passage.text.truncate(length);
    passage.styles.retain_mut(|(range, _)| {
        range.end = range.end.min(length);
        range.start < range.end
    });
    passage
}
