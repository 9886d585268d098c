//! A document with its requirements marked. It is built from typed blocks, so no markup in it reaches the page.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use leptos::prelude::*;
use proviso_domain::{Block, Document, Passage, Requirement, RequirementId, Span, Style};

use super::each;
use crate::screen::escape;
use crate::{Page, Screen};

#[derive(Clone)]
struct Mark {
    span: Span,
    class: &'static str,
    title: String,
    href: String,
    /// On a requirement's first span only.
    anchor: Option<String>,
}

/// By passage, in order.
struct Marks(BTreeMap<u32, Vec<Mark>>);

pub fn anchor(id: &RequirementId) -> String {
    format!("at-{}", escape(id.as_str()))
}

/// A requirement's class and tooltip.
type Look = (&'static str, String);

pub fn marked(page: &Page, document: &Document, look: impl Fn(&Requirement) -> Look) -> AnyView {
    let marks = Marks::new(page, document, &page.snapshot.knowledge.requirements, look);
    view! { <article class="document">{marks.blocks(&document.blocks)}</article> }.into_any()
}

/// The paragraphs, lists and tables that hold the requirements, if this document has any.
pub fn excerpt(page: &Page, document: &Document, requirements: &[&Requirement]) -> Option<AnyView> {
    let marks = Marks::new(page, document, requirements.iter().copied(), |it| ("accent", it.id.to_string()));
    let blocks = each(document.blocks.iter().filter(|block| marks.touch(block)), |block| marks.block(block));
    (!marks.0.is_empty()).then(|| view! { <div class="document">{blocks}</div> }.into_any())
}

impl Marks {
    fn new<'a>(
        page: &Page,
        document: &Document,
        requirements: impl IntoIterator<Item = &'a Requirement>,
        look: impl Fn(&Requirement) -> Look,
    ) -> Self {
        let mut marks: BTreeMap<u32, Vec<Mark>> = BTreeMap::new();
        for requirement in requirements.into_iter().filter(|it| it.place.document == document.name) {
            let (class, title) = look(requirement);
            let href = page.href(&Screen::Requirement(requirement.id.clone()));
            let mut anchor = Some(anchor(&requirement.id));
            for &span in &requirement.place.spans {
                let mark = Mark { span, class, title: title.clone(), href: href.clone(), anchor: anchor.take() };
                marks.entry(span.passage).or_default().push(mark);
            }
        }
        marks.values_mut().for_each(|marks| marks.sort_by_key(|mark| mark.span));
        Self(marks)
    }

    fn touch(&self, block: &Block) -> bool {
        let is_marked = |passage: &Passage| self.0.contains_key(&passage.id);
        match block {
            Block::Heading { text, .. } | Block::Paragraph(text) => is_marked(text),
            Block::List { items, .. } => items.iter().flatten().any(|block| self.touch(block)),
            Block::Table { header, rows } => rows.iter().flatten().chain(header).any(is_marked),
            Block::Quote(blocks) => blocks.iter().any(|block| self.touch(block)),
            Block::Diagram(diagram) => diagram.lines.iter().any(is_marked),
            Block::Code { .. } => false,
        }
    }

    fn blocks(&self, blocks: &[Block]) -> AnyView {
        each(blocks, |block| self.block(block))
    }

    fn block(&self, block: &Block) -> AnyView {
        match block {
            Block::Heading { level: 1, text } => view! { <h2>{self.passage(text)}</h2> }.into_any(),
            Block::Heading { level: 2, text } => view! { <h3>{self.passage(text)}</h3> }.into_any(),
            Block::Heading { text, .. } => view! { <h4>{self.passage(text)}</h4> }.into_any(),
            Block::Paragraph(text) => view! { <p>{self.passage(text)}</p> }.into_any(),
            Block::List { first_number, items } => {
                let items = each(items, |item| view! { <li>{self.blocks(item)}</li> }.into_any());
                match *first_number {
                    Some(first) => view! { <ol start=first>{items}</ol> }.into_any(),
                    None => view! { <ul>{items}</ul> }.into_any(),
                }
            }
            Block::Table { header, rows } => {
                let titles = each(header, |cell| view! { <th scope="col">{self.passage(cell)}</th> }.into_any());
                let has_titles = header.iter().any(|cell| !cell.text.is_empty());
                let header = has_titles.then(|| view! { <thead><tr>{titles}</tr></thead> });
                let cells = |row| each(row, |cell| view! { <td>{self.passage(cell)}</td> }.into_any());
                let rows = each(rows, |row| view! { <tr>{cells(row)}</tr> }.into_any());
                view! { <div class="table"><table>{header}<tbody>{rows}</tbody></table></div> }.into_any()
            }
            Block::Quote(blocks) => view! { <blockquote>{self.blocks(blocks)}</blockquote> }.into_any(),
            Block::Diagram(diagram) => {
                let lines = each(&diagram.lines, |line| view! { {self.passage(line)}"\n" }.into_any());
                let problem =
                    diagram.problem.as_ref().map(|why| view! { <p>{format!("This diagram was not read: {why}.")}</p> });
                view! { <pre>{lines}</pre>{problem} }.into_any()
            }
            Block::Code { text, .. } => view! { <pre>{text.clone()}</pre> }.into_any(),
        }
    }

    fn passage(&self, passage: &Passage) -> AnyView {
        let mut pieces = Vec::new();
        let mut done = 0;
        for Mark { span, class, title, href, anchor } in self.0.get(&passage.id).cloned().unwrap_or_default() {
            // Requirements can overlap, and an imported file can hold any offsets.
            let range = span.start.max(done)..span.end;
            if passage.text.get(range.clone()).is_none() {
                continue;
            }
            pieces.push(styled(passage, done..range.start));
            done = range.end;
            let class = format!("mark {class}");
            pieces
                .push(view! { <a class=class id=anchor href=href title=title>{styled(passage, range)}</a> }.into_any());
        }
        pieces.push(styled(passage, done..passage.text.len()));
        pieces.into_any()
    }
}

fn styled(passage: &Passage, range: Range<usize>) -> AnyView {
    let edges = passage.styles.iter().flat_map(|(styled, _)| [styled.start, styled.end]);
    let cuts: BTreeSet<usize> = edges.filter(|edge| range.contains(edge)).chain([range.start, range.end]).collect();
    each(cuts.iter().zip(cuts.iter().skip(1)), |(&start, &end)| {
        let text = passage.text.get(start..end).unwrap_or_default().to_owned();
        match passage.styles.iter().find(|(styled, _)| styled.contains(&start)) {
            Some((_, Style::Strong)) => view! { <strong>{text}</strong> }.into_any(),
            Some((_, Style::Emphasis)) => view! { <em>{text}</em> }.into_any(),
            Some((_, Style::Code)) => view! { <code>{text}</code> }.into_any(),
            None => text.into_any(),
        }
    })
}
