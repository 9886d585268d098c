//! What a paragraph holds: text, and the pictures, text boxes and notes that are anchored in it.

use proviso_domain::Block;

use super::{Reader, standing};
use crate::error::Read;
use crate::figure;
use crate::markup::{Element, Xml};
use crate::text::{self, PARAGRAPH, Text};

pub struct Paragraph {
    pub text: Text,
    pub after: Vec<Block>,
}

impl Default for Paragraph {
    fn default() -> Self {
        Self { text: Text::new(PARAGRAPH), after: Vec::new() }
    }
}

/// With its spaces and line breaks, for code.
pub fn verbatim(element: Element<'_>) -> String {
    let pieces = standing(element).into_iter().map(|child| match child.name() {
        "t" => child.text().unwrap_or_default().into(),
        "br" => "\n".into(),
        "tab" => "\t".into(),
        "pPr" => String::new(),
        _ => verbatim(child),
    });
    pieces.collect()
}

impl<'a> Reader<'a> {
    pub(super) fn runs(&mut self, parent: Element<'a>, owner: Element<'a>, paragraph: &mut Paragraph) -> Read<()> {
        for child in standing(parent) {
            match child.name() {
                "r" => self.run(child, owner, paragraph)?,
                "pPr" => {}
                // The bar of a fraction, and the rise of a power, are drawn and not written.
                "den" | "sup" => {
                    paragraph.text.push(if child.name() == "den" { "/" } else { "^" }, None);
                    self.runs(child, owner, paragraph)?;
                }
                _ => self.runs(child, owner, paragraph)?,
            }
        }
        Ok(())
    }

    fn run(&mut self, run: Element<'a>, owner: Element<'a>, Paragraph { text, after }: &mut Paragraph) -> Read<()> {
        let is = |switch| self.styles.is_on(run, owner, switch);
        if is("rPr/strike") || is("rPr/dstrike") || is("rPr/vanish") {
            return Ok(());
        }
        let style = text::style(is("rPr/b"), is("rPr/i"), self.styles.is_code(run));
        for child in standing(run) {
            match child.name() {
                "t" if run.val("rPr/vertAlign") == Some("superscript") => {
                    text.push(&text::raised(child.text().unwrap_or_default()), style)
                }
                "t" => text.push(child.text().unwrap_or_default(), style),
                "tab" | "ptab" => text.push(" ", None),
                "br" | "cr" => text.wrap(),
                "noBreakHyphen" => text.push("-", style),
                "sym" => text.push(symbol(child), style),
                "footnoteReference" => after.extend(self.note("footnote", child)?),
                "endnoteReference" => after.extend(self.note("endnote", child)?),
                "drawing" | "pict" | "object" => self.drawing(child, child, after)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn note(&mut self, kind: &'a str, reference: Element<'a>) -> Read<Option<Block>> {
        let Some(note) = reference.attr("id").and_then(|id| self.notes.remove(&(kind, id))) else { return Ok(None) };
        self.notes_read += 1;
        let label = self.notes_read.to_string();
        // A note has no notes of its own, and a chain of them would have no end.
        let others = std::mem::take(&mut self.notes);
        let blocks = self.blocks(note)?;
        self.notes = others;
        Ok(Some(Block::Footnote { label, blocks }))
    }

    fn drawing(&mut self, parent: Element<'a>, whole: Element<'a>, after: &mut Vec<Block>) -> Read<()> {
        let caption = || whole.below("docPr").find_map(|it| it.attr("descr").or(it.attr("title"))).unwrap_or_default();
        for child in standing(parent) {
            let picture = match child.name() {
                "txbxContent" => {
                    after.extend(self.blocks(child)?);
                    continue;
                }
                "blip" | "imagedata" => {
                    let id = child.attr("embed").or(child.attr("id")).unwrap_or_default();
                    let bytes = self.targets.get(id).and_then(|target| self.members.get(target));
                    let read = || bytes.ok_or("it is linked, not embedded".into()).and_then(|it| figure::image(it));
                    self.pictures.entry(id).or_insert_with(read).clone()
                }
                "chart" | "relIds" => Err("it is a chart or SmartArt, not a picture".into()),
                _ => {
                    self.drawing(child, whole, after)?;
                    continue;
                }
            };
            after.push(figure::held(picture, caption(), PARAGRAPH));
        }
        Ok(())
    }
}

fn symbol(element: Element<'_>) -> &'static str {
    let code = element.attr("char").and_then(|code| u32::from_str_radix(code, 16).ok());
    code.filter(|_| element.attr("font") == Some("Symbol")).and_then(text::symbol).unwrap_or(" ")
}
