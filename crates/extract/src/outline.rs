//! Cuts a document into statements, each knowing the section, list and table around it.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::{Block, Diagram, Document, Passage, Place, Span, Style};
use proviso_words::{WordSet, capitalised, stems, word_set};

use crate::chinese::layout;
use crate::register::Register;

/// A longer heading is a sentence, and would bury the name that follows it.
const MAX_PREFIX_WORDS: usize = 4;
pub const UNTITLED: &str = "General";
const FIGURE: &str = "Figure, as a model described it";

macro_rules! pattern {
    ($name:ident, $($part:literal)+) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(concat!($($part),+)).unwrap());
    };
}
pub(crate) use pattern;

const MIN_BODY_SECTIONS: usize = 5;

pattern!(BACKGROUND,
    r"(?i)\b(background|introduction|overview|summary|preamble|preface|purpose|context|motivation|problem|why( (now|we|are we|this|bother|build|it matters)|\W*$)|goals?|"
    r"objectives?|vision|personas?|stakeholders?|audience|who it|scope|not (in this|doing)|non-goals|metrics|kpis?|success|roll-?out|"
    r"timeline|milestones?|roadmap|launch plan|^(\w+ )?risks|risks (and|&)|questions|open issues|undecided|for decision|future|ideas|maybe|someday|"
    r"(not|n[’']t) (yet )?(settled|decided|covered)|to be decided|being (argued|debated|discussed)|leaves? (alone|out)|leaving out|"
    r"design notes|mock-?ups?|references|contents|research|sign-?off)\b"
);
pattern!(GLOSSARY, r"(?i)\b(glossary|definitions?|terminology|vocabulary|defined terms|key terms)\b");
pattern!(HISTORY,
    r"(?i)\b((change|revision|version|amendment|document) ?(log|history|notes|record|register)|amendments|revisions|errata|"
    r"addend(a|um)|decisions?( log| since)|(record|list|summary|log|history) of (changes|decisions)|"
    r"what( has|[’']s| we)? changed|(changes|updates|corrections) (since|after|to this)|(later|recent|agreed) (changes|decisions))\b|"
    r"^since (the )?(first|last|previous|version|revision|draft)\b|^(history|updates|changes|memos|memoranda|bulletins|circulars)$"
);
pattern!(
    DISCLAIMER,
    r"(?i)\b(non-normative|informative only|for information only|not (form )?part of th|not requirements)"
);
pattern!(
    NUMBERING,
    r"(?i)^\W*((chapter|section|part|story|epic|feature|annex|appendix|article)\s+\w+(\.\d+)*[.:]?|\d+(\.\d+)*[.):]?)?\s+"
);
pattern!(OWN_ID, r"^\[?([A-Z]{1,8}(?:-[A-Z]{1,8})?[-_]?\d+(?:[.-]\d+)*)\]?(?:[:.)]|\s+[-–—]|$|\s)\s*");
pattern!(ITEM_LABEL, r"^(\(?[a-z]\)|\d+(\.\d+)+\.?)\s+|^[a-z]\.(\s+|$)");
// An item in lower case completes the sentence that leads to it.
pattern!(FRESH_ITEM, r"^(•|[a-z][.)]) \P{Ll}");
// A wiki shows this word as an icon.
pattern!(CALLOUT, r"^(Info|Note|Tip|Warning|Important|Caution): ");
pattern!(SENTENCE_END, r#"[.!?]["”’)]?\s+"#);
static ABBREVIATIONS: WordSet =
    word_set!("approx art cf dr e.g etc fig i.e incl max min mr mrs ms no nos para sec st vs");

/// A sentence, or a row of a table.
pub struct Statement<'a> {
    pub document: &'a Document,
    pub section: Rc<Section>,
    /// One for a sentence, one for each cell of a row.
    pub parts: Vec<(&'a Passage, Range<usize>)>,
    /// The header of the row's table.
    pub header: Option<&'a [Passage]>,
    /// The diagram that it is an arrow of.
    pub diagram: Option<&'a Diagram>,
    /// The id of the first passage of the list or table that it is in, or else of its own paragraph.
    pub block: u32,
    /// It is an item of a numbered list.
    pub numbered: bool,
    /// The id that the document gives it.
    pub own_id: Option<String>,
    /// The number of the Chinese article that it is in, such as 第十三条 or 3.2.
    pub article: Option<&'a str>,
    /// The label that opens its paragraph, such as `Article 4.2`.
    pub label: &'a str,
}

#[derive(Debug, Default)]
pub struct Section {
    /// The headings above, outermost first.
    pub path: Vec<String>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Behaviour,
    Background,
    Glossary,
    History,
    /// Its row says that it no longer holds.
    Withdrawn,
}

impl<'a> Statement<'a> {
    pub fn cells(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().map(|(passage, range)| &passage.text[range.clone()])
    }

    pub fn text(&self) -> String {
        self.cells().collect::<Vec<_>>().join(" | ")
    }

    pub fn passage(&self) -> &'a Passage {
        self.parts[0].0
    }

    pub fn place(&self) -> Place {
        Place {
            document: self.document.name.clone(),
            at: self.passage().position_at(self.parts[0].1.start),
            section: self.section.path.clone(),
            spans: self.parts.iter().map(|(passage, range)| passage.span(range.clone())).collect::<Vec<Span>>(),
        }
    }
}

impl Section {
    /// A name for something in this section.
    pub fn name_for(&self, subject: &str) -> String {
        let title = self.title();
        if title == UNTITLED || title.split(' ').count() > MAX_PREFIX_WORDS || stems(&title) == stems(subject) {
            subject.into()
        } else {
            format!("{title}: {subject}")
        }
    }

    /// The innermost heading that names a topic, without its number.
    pub fn title(&self) -> String {
        let titles = self.path.iter().rev().map(|heading| bare_title(heading));
        let mut topical = titles.filter(|title| !FORMAL_HEADING.is_match(title) && title != FIGURE);
        topical.next().unwrap_or_else(|| UNTITLED.into())
    }
}

pattern!(
    FORMAL_HEADING,
    r"(?i)^(acceptance criteria|(business )?rules|(functional )?requirements|details|notes|behaviou?r|edge cases|sheet ?\d*|)$"
);

/// The id that a text is, as `FR-12` is.
pub fn as_id(text: &str) -> Option<String> {
    OWN_ID.captures(text).filter(|id| id[0].len() == text.len()).map(|id| id[1].to_owned())
}

pub fn bare_title(heading: &str) -> String {
    let title = NUMBERING.replace(layout::unnumbered(heading), "");
    let title = title.trim_matches(|c: char| !c.is_alphanumeric() && c != ')');
    let shouted = title.len() > 4 && !title.contains(char::is_lowercase);
    if shouted { capitalised(&title.to_lowercase()) } else { title.into() }
}

pub fn statements(document: &Document) -> Vec<Statement<'_>> {
    let walk = |bodies: HashSet<String>| {
        let mut walk = Walk { document, bodies, headings: Vec::new(), section: Rc::default(), statements: Vec::new() };
        walk.blocks(&document.blocks, None);
        walk.statements
    };
    let first = walk(HashSet::new());
    let bodies = bodies(&first);
    if bodies.is_empty() { first } else { walk(bodies) }
}

/// The headings that sound like background, but have too much of the document under them to be so.
fn bodies(statements: &[Statement<'_>]) -> HashSet<String> {
    let background = statements.chunk_by(|a, b| Rc::ptr_eq(&a.section, &b.section));
    let background = background.filter(|run| run[0].section.purpose == Purpose::Background);
    let under = background.filter_map(|run| {
        let (_, above) = run[0].section.path.split_last()?;
        Some((above.iter().rfind(|heading| BACKGROUND.is_match(&bare_title(heading)))?, run.len()))
    });
    let is_large =
        |runs: &[usize]| runs.len() >= MIN_BODY_SECTIONS && 5 * runs.iter().sum::<usize>() > statements.len();
    under.into_group_map().into_iter().filter(|(_, runs)| is_large(runs)).map(|(heading, _)| heading.clone()).collect()
}

struct Walk<'a> {
    document: &'a Document,
    bodies: HashSet<String>,
    headings: Vec<(u8, String, Purpose)>,
    section: Rc<Section>,
    statements: Vec<Statement<'a>>,
}

impl<'a> Walk<'a> {
    /// `list` is the enclosing list's block id, and whether it is numbered.
    fn blocks(&mut self, blocks: &'a [Block], list: Option<(u32, bool)>) {
        let mut blocks = blocks.iter().peekable();
        while let Some(block) = blocks.next() {
            match block {
                // A glossary may set each term on a line of its own.
                Block::Paragraph(term)
                    if self.section.purpose == Purpose::Glossary
                        && is_title(term)
                        && let Some(Block::Paragraph(meaning)) = blocks.next_if(|next| is_plain_paragraph(next)) =>
                {
                    let start = self.statements.len();
                    self.prose(meaning, (meaning.id, false), None);
                    self.label(start, &term.text);
                }
                Block::Heading { level, text } => self.heading(*level, &text.text),
                Block::Paragraph(text) if list.is_none() && is_title(text) => self.heading(7, &text.text),
                Block::Paragraph(_)
                    if is_caption(block)
                        && matches!(
                            blocks.clone().take(4).find(|next| !is_caption(next)),
                            Some(Block::Table { .. })
                        ) => {}
                Block::Paragraph(text) => self.prose(text, list.unwrap_or((text.id, false)), None),
                Block::Quote(inner) | Block::Footnote { blocks: inner, .. } => self.blocks(inner, list),
                Block::List { first_number, labels, items } => {
                    let first = items.iter().flatten().find_map(|block| match block {
                        Block::Paragraph(text) => Some(text.id),
                        _ => None,
                    });
                    for (at, item) in items.iter().enumerate() {
                        let start = self.statements.len();
                        self.blocks(item, first.map(|id| (id, first_number.is_some())));
                        labels.get(at).into_iter().for_each(|label| self.label(start, label));
                    }
                }
                Block::Table { header, rows } => self.table(header, rows),
                Block::Diagram(diagram) => self.arrows(diagram),
                Block::Figure(figure) => {
                    // The heading tells a reader that these are a model's words.
                    let path = [self.section.path.clone(), vec![FIGURE.into()]].concat();
                    let inside = Rc::new(Section { path, purpose: self.section.purpose });
                    let outside = std::mem::replace(&mut self.section, inside);
                    self.prose(&figure.description, (figure.description.id, false), None);
                    self.section = outside;
                }
                Block::Code { .. } => {}
            }
        }
    }

    fn heading(&mut self, level: u8, text: &str) {
        self.headings.retain(|(above, ..)| *above < level);
        let title = bare_title(text);
        let is_document_title = self.statements.is_empty() && level == 1;
        let purpose = match self.headings.last() {
            _ if !is_document_title && let Some(purpose) = layout::purpose(&title) => purpose,
            _ if HISTORY.is_match(&title) => Purpose::History,
            _ if GLOSSARY.is_match(&title) => Purpose::Glossary,
            _ if FORMAL_HEADING.is_match(&title) && !title.eq_ignore_ascii_case("notes") => Purpose::Behaviour,
            _ if BACKGROUND.is_match(&title) && !is_document_title && !self.bodies.contains(text) => {
                Purpose::Background
            }
            Some((_, _, inherited)) => *inherited,
            None => Purpose::Behaviour,
        };
        self.headings.push((level, text.into(), purpose));
        self.enter(purpose);
    }

    fn enter(&mut self, purpose: Purpose) {
        let path = self.headings.iter().map(|(_, text, _)| text.clone()).collect();
        self.section = Rc::new(Section { path, purpose });
    }

    /// Gives the paragraph whose statements begin at `start` the label that its list shows.
    fn label(&mut self, start: usize, label: &'a str) {
        let Some(paragraph) = self.statements.get(start).map(|first| first.passage().id) else { return };
        let id = OWN_ID.captures(label).map(|id| id[1].to_owned());
        self.statements[start].own_id = self.statements[start].own_id.take().or(id);
        let article = proviso_words::is_chinese(label).then_some(label);
        for statement in self.statements[start..].iter_mut().take_while(|own| own.passage().id == paragraph) {
            statement.label = if statement.label.is_empty() { label } else { statement.label };
            statement.article = statement.article.or(article);
        }
    }

    fn table(&mut self, header: &'a [Passage], rows: &'a [Vec<Passage>]) {
        let register = Register::of(header, rows);
        let outside = self.section.clone();
        for row in rows {
            let own_id = register.id(row);
            let longest = row.iter().map(|cell| cell.text.len()).max();
            let is_entry = |cell: &&Passage| Some(cell.text.len()) == longest || cell.text.split(' ').count() > 5;
            let longest = || row.iter().filter(is_entry).collect();
            let sentences = register.sentences(row).or_else(|| (outside.purpose == Purpose::History).then(longest));
            let Some(cells) = sentences else {
                let (parts, block) = (
                    row.iter().map(|cell| (cell, 0..cell.text.len())).collect(),
                    header.first().map_or(0, |cell| cell.id),
                );
                self.section = outside.clone();
                self.statements.push(Statement { parts, header: Some(header), ..self.statement(block) });
                continue;
            };
            let path = outside.path.iter().cloned().chain(register.topic(row).map(String::from)).collect();
            let purpose = if register.is_withdrawn(row) { Purpose::Withdrawn } else { outside.purpose };
            self.section = Rc::new(Section { path, purpose });
            for (at, cell) in cells.into_iter().enumerate() {
                self.prose(cell, (cell.id, false), own_id.clone().filter(|_| at == 0));
            }
        }
        self.section = outside;
    }

    fn arrows(&mut self, diagram: &'a Diagram) {
        for line in diagram.arrow_lines().into_iter().map(|at| &diagram.lines[at]) {
            let parts = vec![(line, line.text.len() - line.text.trim_start().len()..line.text.len())];
            self.statements.push(Statement { parts, diagram: Some(diagram), ..self.statement(diagram.lines[0].id) });
        }
    }

    fn prose(&mut self, passage: &'a Passage, (block, numbered): (u32, bool), mut own_id: Option<String>) {
        if DISCLAIMER.is_match(&passage.text) && self.headings.len() > 1 {
            self.enter(Purpose::Background);
        }
        let lead = Some(lead_in(passage)).filter(|end| *end < passage.text.len() && is_label(&passage.text, *end));
        let lead = lead.or_else(|| CALLOUT.find(&passage.text).map(|word| word.end()));
        let label = passage.text[..lead.unwrap_or(0)].trim();
        own_id = own_id.or_else(|| OWN_ID.captures(label).map(|id| id[1].to_owned()));
        let mut article = layout::article(&passage.text).map(|(number, _)| number);
        for mut range in sentences(passage, lead.unwrap_or(0)) {
            if let Some((number, end)) = layout::article(&passage.text[range.clone()]) {
                article = Some(number);
                range.start += end;
            }
            if let Some(id) = OWN_ID.captures(&passage.text[range.clone()]) {
                own_id = Some(id[1].to_owned());
                range.start += id[0].len();
            }
            range.start += ITEM_LABEL.find(&passage.text[range.clone()]).map_or(0, |label| label.len());
            if !range.is_empty() {
                let parts = vec![(passage, range)];
                self.statements.push(Statement {
                    parts,
                    numbered,
                    own_id: own_id.take(),
                    article,
                    label,
                    ..self.statement(block)
                });
            }
        }
    }

    fn statement(&self, block: u32) -> Statement<'a> {
        let (document, section) = (self.document, self.section.clone());
        Statement {
            document,
            section,
            parts: Vec::new(),
            header: None,
            diagram: None,
            block,
            numbered: false,
            own_id: None,
            article: None,
            label: "",
        }
    }
}

/// A short line that is bold throughout is a heading in all but markup.
fn is_title(passage: &Passage) -> bool {
    lead_in(passage) == passage.text.len() && passage.text.len() < 60
}

/// A few words that say nothing by themselves, as the title of a table.
fn is_caption(block: &Block) -> bool {
    pattern!(SAYS, r"(?i)[.:。：]$|\b(is|are|shall|must|should|may|can|will|only|never)\b");
    matches!(block, Block::Paragraph(text) if text.text.len() < 100 && !SAYS.is_match(&text.text))
}

fn is_plain_paragraph(block: &Block) -> bool {
    matches!(block, Block::Paragraph(text) if lead_in(text) == 0)
}

/// Where the bold text that opens a passage ends.
fn lead_in(passage: &Passage) -> usize {
    let opening = passage.styles.first().filter(|(range, style)| {
        *style == Style::Strong && !passage.text[..range.start].contains(char::is_alphanumeric)
    });
    opening.map_or(0, |(range, _)| range.end)
}

/// A bold opening is a label when punctuation closes it, and otherwise the start of the sentence.
fn is_label(text: &str, end: usize) -> bool {
    end > 0
        && (text[..end].ends_with(['.', ':'])
            || text[end..].trim_start().starts_with([':', '-', '–', '—'])
            || OWN_ID.is_match(&text[..end]))
}

fn sentences(passage: &Passage, from: usize) -> Vec<Range<usize>> {
    let text = passage.text.as_str();
    let ends = SENTENCE_END.find_iter(text).filter(|end| {
        let word = text[..end.start()].rsplit([' ', '(']).next().unwrap_or_default().to_lowercase();
        let next = text[end.end()..].chars().next().unwrap_or_default();
        !next.is_lowercase() && !(ABBREVIATIONS.has(&word) && (word.contains('.') || !next.is_uppercase()))
    });
    // A line that opens with an id starts afresh, even if the one above had no full stop.
    let opens = |line: &str| OWN_ID.is_match(line) || FRESH_ITEM.is_match(line) || layout::article(line).is_some();
    let fresh_lines = passage.wraps.iter().copied().filter(|wrap| text.get(*wrap..).is_some_and(opens));
    let ends = ends.map(|end| end.end()).chain(layout::sentence_ends(text));
    let mut cuts: Vec<usize> = ends.chain(fresh_lines).filter(|cut| *cut > from).collect();
    cuts.extend([from, text.len()]);
    cuts.sort_unstable();
    let trimmed = cuts.windows(2).map(|cut| {
        let sentence = text[cut[0]..cut[1]].trim_end();
        cut[0] + sentence.len() - sentence.trim_start_matches([' ', ':', '-', '–', '—', '•']).len()
            ..cut[0] + sentence.len()
    });
    trimmed.filter(|range| !range.is_empty()).collect()
}
