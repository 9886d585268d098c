//! A document with its requirements marked. It is built from typed blocks, so no markup in it reaches the page.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use leptos::prelude::*;
use proviso_domain::{
    Block, Diagram, Document, Figure, MachineView, Passage, Place, Requirement, RequirementId, Span, Style,
    TransitionView,
};
use proviso_records::DocumentHistory;

use super::diagram::diagram;
use super::paging::part_pager;
use super::{callout, each};
use crate::parts::{Tone, count};
use crate::screen::escape;
use crate::{Page, Screen};

#[derive(Clone)]
struct Mark {
    span: Span,
    class: &'static str,
    title: String,
    href: String,
    /// On a requirement's first span only.
    requirement: Option<RequirementId>,
}

struct Marks<'p> {
    page: &'p Page,
    /// The address of the document's revision in the API.
    revision: Option<String>,
    /// Each in order.
    by_passage: BTreeMap<u32, Vec<Mark>>,
}

pub fn anchor(id: &RequirementId) -> String {
    format!("at-{}", escape(id.as_str()))
}

pub fn passage_anchor(passage: u32) -> String {
    format!("passage-{passage}")
}

pub fn why_unread(page: &Page, figure: &Figure) -> String {
    match &figure.image {
        Err(why) => why.clone(),
        Ok(_) if page.snapshot.has_model => "the model has found no requirement in it so far".into(),
        Ok(_) => "no model is set".into(),
    }
}

/// A requirement's class and tooltip.
type Look = (&'static str, String);

/// The part of a document that a page shows.
pub struct Part<'a> {
    pub history: &'a DocumentHistory,
    pub document: Document,
    pub passages: Range<u32>,
    /// Of the whole document.
    pub length: u32,
    /// Where the sentences stand that define a word, or list its kinds or its parts.
    pub definitions: &'a [Place],
}

pub fn item_anchor(id: &RequirementId) -> String {
    format!("item-{}", escape(id.as_str()))
}

pub fn marked(page: &Page, part: &Part<'_>, look: impl Fn(&Requirement) -> Look) -> AnyView {
    let Part { document, passages, .. } = part;
    let mut marks = Marks::new(page, document, page.snapshot.requirements_in(&document.name, passages), look);
    let is_here = |place: &&Place| place.spans.first().is_some_and(|span| passages.contains(&span.passage));
    marks.add_knowledge(document, part.definitions.iter().filter(is_here));
    let pager = || part_pager(page, part.length);
    view! { <article class="document">{pager()}{marks.blocks(&document.blocks)}{pager()}</article> }.into_any()
}

/// The paragraphs, lists and tables that hold the requirements, if this document has any.
pub fn excerpt(page: &Page, document: &Document, requirements: &[&Requirement]) -> Option<AnyView> {
    let marks = Marks::new(page, document, requirements.iter().copied(), |it| ("accent", it.id.to_string()));
    let blocks = each(document.blocks.iter().filter(|block| marks.touch(block)), |block| marks.block(block));
    (!marks.by_passage.is_empty()).then(|| view! { <div class="document">{blocks}</div> }.into_any())
}

impl<'p> Marks<'p> {
    fn new<'a>(
        page: &'p Page,
        document: &Document,
        requirements: impl IntoIterator<Item = &'a Requirement>,
        look: impl Fn(&Requirement) -> Look,
    ) -> Self {
        let mut marks: BTreeMap<u32, Vec<Mark>> = BTreeMap::new();
        for requirement in requirements.into_iter().filter(|it| it.place.document == document.name) {
            let (class, title) = look(requirement);
            let href = match page.screen {
                Screen::Beside(_) => format!("#{}", item_anchor(&requirement.id)),
                _ => page.href(&Screen::Requirement(requirement.id.clone())),
            };
            let mut id = Some(requirement.id.clone());
            for &span in &requirement.place.spans {
                let mark = Mark { span, class, title: title.clone(), href: href.clone(), requirement: id.take() };
                marks.entry(span.passage).or_default().push(mark);
            }
        }
        marks.values_mut().for_each(|marks| marks.sort_by_key(|mark| mark.span));
        let history = page.snapshot.documents.iter().find(|it| it.name == document.name);
        let revision = history.map(|it| page.api(&format!("documents/{}/revisions/{}", it.id, it.revisions[0].number)));
        Self { page, revision, by_passage: marks }
    }

    /// Each leads to the term that it defines, if there is one. A requirement's own mark comes first.
    fn add_knowledge<'a>(&mut self, document: &Document, places: impl Iterator<Item = &'a Place>) {
        let terms = self.page.snapshot.knowledge.glossary.iter().filter_map(|term| {
            let place = term.place.as_ref().filter(|place| place.document == document.name)?;
            Some((*place.spans.first()?, &term.name))
        });
        let terms = BTreeMap::from_iter(terms);
        for place in places {
            let term = place.spans.iter().find_map(|span| terms.get(span));
            let screen = term.map_or(Screen::Glossary(String::new()), |name| Screen::Term(Some(name.to_string())));
            for &span in &place.spans {
                let marks = self.by_passage.entry(span.passage).or_default();
                if marks.iter().all(|mark| mark.span.end <= span.start || span.end <= mark.span.start) {
                    let (title, href) = ("Domain knowledge".into(), self.page.href(&screen));
                    let at = marks.partition_point(|mark| mark.span < span);
                    marks.insert(at, Mark { span, class: "knowledge", title, href, requirement: None });
                }
            }
        }
    }

    fn touch(&self, block: &Block) -> bool {
        let is_marked = |passage: &Passage| self.by_passage.contains_key(&passage.id);
        match block {
            Block::Heading { text, .. } | Block::Paragraph(text) => is_marked(text),
            Block::List { items, .. } => items.iter().flatten().any(|block| self.touch(block)),
            Block::Table { header, rows } => rows.iter().flatten().chain(header).any(is_marked),
            Block::Quote(blocks) | Block::Footnote { blocks, .. } => blocks.iter().any(|block| self.touch(block)),
            Block::Diagram(diagram) => diagram.lines.iter().any(is_marked),
            Block::Figure(figure) => is_marked(&figure.description),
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
            Block::List { labels, items, .. } if !labels.is_empty() => {
                let items = each(labels.iter().zip(items), |(label, item)| self.labelled(label, item));
                view! { <ol class="labelled">{items}</ol> }.into_any()
            }
            Block::Footnote { label, blocks } => {
                view! { <ol class="labelled footnote">{self.labelled(label, blocks)}</ol> }.into_any()
            }
            Block::List { first_number, items, .. } => {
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
            Block::Diagram(source) => self.diagram(source),
            Block::Figure(figure) => self.figure(figure),
            Block::Code { text, .. } => view! { <pre>{text.clone()}</pre> }.into_any(),
        }
    }

    fn figure(&self, figure: &Figure) -> AnyView {
        let is_read = !figure.description.text.is_empty();
        let state = if is_read {
            "as the model described it".into()
        } else {
            format!("not read: {}", why_unread(self.page, figure))
        };
        let picture = self.revision.as_ref().zip(figure.image.as_ref().ok()).map(|(revision, image)| {
            view! { <img src=format!("{revision}/figures/{}", image.digest) alt=figure.caption.clone() loading="lazy" /> }
        });
        let caption = format!("{}, {state}", format!("Figure {}", figure.caption).trim_end());
        view! { <blockquote>{picture}<p class="muted">{caption}</p><p>{self.passage(&figure.description)}</p></blockquote> }.into_any()
    }

    fn labelled(&self, label: &str, blocks: &[Block]) -> AnyView {
        view! { <li><span>{label.to_owned()}</span><div>{self.blocks(blocks)}</div></li> }.into_any()
    }

    /// The drawing, with its source folded under it: the source's lines are the requirements.
    fn diagram(&self, source: &Diagram) -> AnyView {
        let lines = each(&source.lines, |line| view! { {self.passage(line)}"\n" }.into_any());
        if let Some(why) = &source.problem {
            return view! { <pre>{lines}</pre>{callout(Tone::Warn, "This diagram was not read", why)} }.into_any();
        }
        let transitions = source.arrows.iter().flat_map(|arrow| {
            let guards = Vec::from_iter(arrow.guards.iter().map(|guard| guard.text.as_str()));
            let guard = Some(guards.join(" and ")).filter(|guard| !guard.is_empty());
            let (to, event) = (&arrow.to, &arrow.event);
            (arrow.from.iter().cloned()).map(move |from| TransitionView {
                from,
                to: to.clone(),
                event: event.clone(),
                guard: guard.clone(),
            })
        });
        let machine = MachineView { states: source.states.clone(), transitions: transitions.collect() };
        let marks = source.lines.iter().filter_map(|line| self.by_passage.get(&line.id)).flatten();
        let ids = Vec::from_iter(marks.clone().filter_map(|mark| mark.requirement.clone()));
        // Any other colour says something that the drawing does not.
        let is_open = marks.clone().any(|mark| !["accent", "neutral"].contains(&mark.class));
        let rules = self.page.snapshot.rules_citing(&ids).into_iter().map(|rule| {
            self.page
                .link(Screen::Rules(Some(rule.id.clone())), format!("Rule: {}", self.page.snapshot.rule_name(&rule.id)))
        });
        view! {
            <figure class="drawn">
                {diagram(&machine)}
                <figcaption>
                    <details open=is_open><summary>{format!("Source, with {}", count(ids.len(), "requirement"))}</summary><pre>{lines}</pre></details>
                    {Vec::from_iter(rules)}
                </figcaption>
            </figure>
        }
        .into_any()
    }

    fn passage(&self, passage: &Passage) -> AnyView {
        let mut pieces = Vec::new();
        let mut done = 0;
        for Mark { span, class, title, href, requirement } in
            self.by_passage.get(&passage.id).cloned().unwrap_or_default()
        {
            // Requirements can overlap, and an imported file can hold any offsets.
            let range = span.start.max(done)..span.end;
            if passage.text.get(range.clone()).is_none() {
                continue;
            }
            pieces.push(styled(passage, done..range.start));
            done = range.end;
            let (class, anchor) = (format!("mark {class}"), requirement.as_ref().map(anchor));
            pieces
                .push(view! { <a class=class id=anchor href=href title=title>{styled(passage, range)}</a> }.into_any());
        }
        pieces.push(styled(passage, done..passage.text.len()));
        view! { <span id=passage_anchor(passage.id)>{pieces}</span> }.into_any()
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
