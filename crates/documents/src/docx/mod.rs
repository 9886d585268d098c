//! Word documents, as they read once every tracked change is accepted. Comments, headers and footers are not opened.

mod numbering;
mod runs;
mod styles;

use std::collections::HashMap;
use std::rc::Rc;

use proviso_domain::Block;

use self::numbering::Numbering;
use self::runs::Paragraph;
use self::styles::{Kind, Styles};
use crate::archive::{self, Members};
use crate::error::{Fault, Read};
use crate::figure::Picture;
use crate::flow::Flow;
use crate::markup::{self, Element, Xml, is_on};
use crate::table::{self, Cell};
use crate::text::{PARAGRAPH, Text};

/// Word's own limit is 63.
const MAX_COLUMNS: usize = 1000;

struct Reader<'a> {
    members: &'a Members,
    /// The member that each relationship of the body leads to.
    targets: HashMap<String, String>,
    pictures: HashMap<&'a str, Picture>,
    styles: Rc<Styles<'a>>,
    numbering: Numbering<'a>,
    /// Those not yet referred to, by kind and id.
    notes: HashMap<(&'a str, &'a str), Element<'a>>,
    notes_read: usize,
}

pub fn read(bytes: &[u8]) -> Read<Vec<Block>> {
    let members = archive::unpack_office(bytes)?;
    let of_kind = |relationships: &[Relationship], kind: &str| {
        relationships.iter().find(|it| it.kind.ends_with(kind)).map(|it| it.target.clone()).unwrap_or_default()
    };
    let main = of_kind(&relationships(&members, "")?, "/officeDocument");
    let related = relationships(&members, &main)?;
    let parts = ["/styles", "/numbering", "/footnotes", "/endnotes"].map(|kind| of_kind(&related, kind));
    let texts =
        [&main].into_iter().chain(&parts).map(|name| archive::text(&members, name)).collect::<Read<Vec<_>>>()?;
    let trees = texts.iter().map(|text| markup::parse(if text.is_empty() { "<none/>" } else { text }));
    let trees = trees.collect::<Read<Vec<_>>>()?;
    let [document, styles, numbering, footnotes, endnotes] = std::array::from_fn(|at| trees[at].root_element());

    let notes = footnotes.children().chain(endnotes.children());
    let mut reader = Reader {
        members: &members,
        targets: related.into_iter().map(|it| (it.id, it.target)).collect(),
        pictures: HashMap::new(),
        styles: Rc::new(Styles::new(styles)),
        numbering: Numbering::new(numbering),
        notes: notes.filter_map(|note| Some(((note.name(), note.attr("id")?), note))).collect(),
        notes_read: 0,
    };
    reader.blocks(document.get("body").ok_or_else(|| Fault::damaged("it holds no Word document"))?)
}

struct Relationship {
    id: String,
    kind: String,
    target: String,
}

fn relationships(members: &Members, part: &str) -> Read<Vec<Relationship>> {
    let name = part.rsplit('/').next().unwrap_or_default();
    let text = archive::text(members, &archive::resolve(part, &format!("_rels/{name}.rels")))?;
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let tree = markup::parse(&text)?;
    let all = tree.root_element().children().filter_map(|it| {
        let target = archive::resolve(part, it.attr("Target")?);
        Some(Relationship { id: it.attr("Id")?.into(), kind: it.attr("Type")?.into(), target })
    });
    Ok(all.collect())
}

/// The children as they stand: inside content controls and insertions, and without deletions or a table of contents.
fn standing(parent: Element<'_>) -> Vec<Element<'_>> {
    let inside = parent.children().flat_map(|child| match child.name() {
        "del" | "moveFrom" => Vec::new(),
        "sdt" if child.val("sdtPr/docPartObj/docPartGallery") == Some("Table of Contents") => Vec::new(),
        "sdt" if child.get("sdtPr/showingPlcHdr").is_some_and(is_on) => Vec::new(),
        "sdt" | "sdtContent" | "ins" | "moveTo" | "customXml" | "smartTag" => standing(child),
        // The others draw the same thing for older programs.
        "AlternateContent" => child.first_element_child().map(standing).unwrap_or_default(),
        _ => vec![child],
    });
    inside.collect()
}

impl<'a> Reader<'a> {
    fn blocks(&mut self, parent: Element<'a>) -> Read<Vec<Block>> {
        let mut flow = Flow::default();
        let mut paragraph = Paragraph::default();
        let mut code: Vec<String> = Vec::new();
        let mut children = standing(parent).into_iter().filter(|child| matches!(child.name(), "p" | "tbl")).peekable();
        while let Some(child) = children.next() {
            if child.name() == "tbl" {
                flow.extend(self.table(child)?);
                continue;
            }
            let next = children.peek().copied().filter(|next| next.name() == "p");
            let kind = self.styles.kind(child);
            if kind == Kind::Code {
                code.push(runs::verbatim(child));
                if next.is_none_or(|next| self.styles.kind(next) != Kind::Code) {
                    flow.extend(crate::diagram::code("", &std::mem::take(&mut code).join("\n"), &PARAGRAPH));
                }
                continue;
            }
            self.runs(child, child, &mut paragraph)?;
            let mark_is_deleted = child.get("pPr/rPr/del").or(child.get("pPr/rPr/moveFrom")).is_some();
            if !mark_is_deleted || next.is_none() && !paragraph.text.as_str().is_empty() {
                self.place(child, kind, std::mem::take(&mut paragraph), &mut flow);
            }
        }
        Ok(flow.finish())
    }

    fn place(&mut self, element: Element<'a>, kind: Kind, Paragraph { text, after }: Paragraph, flow: &mut Flow) {
        let number = self.styles.list(element).and_then(|(list, level)| self.numbering.next(list, level));
        let text = text.finish();
        match (kind, number) {
            (Kind::Contents, _) => return,
            (Kind::Heading(level), number) if !text.text.is_empty() => {
                let mut title = Text::new(PARAGRAPH);
                title.push(&number.map(|number| number.label + " ").unwrap_or_default(), None);
                title.append(&text);
                flow.extend([Block::Heading { level, text: title.finish() }]);
            }
            (_, Some(number)) => flow.item(number.indent, number.label, vec![Block::Paragraph(text)]),
            (Kind::Quote, None) => flow.extend([Block::Quote(vec![Block::Paragraph(text)])]),
            (_, None) => flow.extend([Block::Paragraph(text)]),
        }
        flow.attach(after);
    }

    fn table(&mut self, element: Element<'a>) -> Read<Vec<Block>> {
        let mut cells: Vec<Cell> = Vec::new();
        // The last cell that started in each column.
        let mut above: HashMap<usize, usize> = HashMap::new();
        let count = |text: Option<&str>| text.and_then(|text| text.parse::<usize>().ok()).map(|it| it.min(MAX_COLUMNS));
        let rows = standing(element).into_iter().filter(|row| row.name() == "tr" && row.get("trPr/del").is_none());
        for (row, element) in rows.enumerate() {
            let mut column = count(element.val("trPr/gridBefore")).unwrap_or(0);
            let is_header = element.get("trPr/tblHeader").is_some_and(is_on);
            for cell in standing(element).into_iter().filter(|cell| cell.name() == "tc") {
                let columns = column..column + count(cell.val("tcPr/gridSpan")).unwrap_or(1).max(1);
                column = columns.end;
                let continues = |merge| cell.get(merge).is_some_and(|it| it.attr("val") != Some("restart"));
                let joins_left = continues("tcPr/hMerge") || cell.get("tcPr/cellDel").is_some();
                if let Some(upper) = above.get(&columns.start).filter(|_| continues("tcPr/vMerge")) {
                    cells[*upper].rows.end = row + 1;
                } else if joins_left {
                    cells
                        .last_mut()
                        .filter(|left| left.rows.start == row)
                        .into_iter()
                        .for_each(|it| it.columns.end = column);
                } else {
                    above.insert(columns.start, cells.len());
                    cells.push(Cell {
                        rows: row..row + 1,
                        columns,
                        at: PARAGRAPH,
                        is_header,
                        blocks: self.blocks(cell)?,
                    });
                }
            }
        }
        table::blocks(cells)
    }
}
