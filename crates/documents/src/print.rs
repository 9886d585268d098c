//! Writes a document back as Markdown, to show how it was understood.

use proviso_domain::{Block, Diagram, Document, Passage, Style};

pub fn to_markdown(document: &Document) -> String {
    blocks(&document.blocks) + "\n"
}

fn blocks(blocks: &[Block]) -> String {
    blocks.iter().map(block).collect::<Vec<_>>().join("\n\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading { level, text } => format!("{} {}", "#".repeat(usize::from(*level)), inline(text)),
        Block::Paragraph(text) => inline(text),
        Block::Quote(inner) => prefixed(&blocks(inner), "> ", "> "),
        Block::Footnote { label, blocks: inner } => prefixed(&blocks(inner), &format!("[^{label}]: "), "    "),
        Block::Code { language, text } => fenced(language, text),
        Block::Diagram(drawn) => diagram(drawn),
        Block::Figure(figure) => {
            format!("![{}]({})\n\n{}", figure.caption, figure.source, figure.description.text).trim_end().into()
        }
        Block::List { first_number, labels, items } => {
            let lines = items.iter().zip(0..).map(|(item, index)| {
                let counted = first_number.map_or("-".into(), |first| format!("{}.", first + index));
                let marker = format!("{} ", labels.get(index as usize).unwrap_or(&counted));
                prefixed(&blocks(item), &marker, &" ".repeat(marker.len()))
            });
            lines.collect::<Vec<_>>().join("\n")
        }
        Block::Table { header, rows } => {
            let mut lines = vec![row(header), format!("|{}", " --- |".repeat(header.len()))];
            lines.extend(rows.iter().map(|cells| row(cells)));
            lines.join("\n")
        }
    }
}

fn fenced(language: &str, text: &str) -> String {
    let fence = if text.contains("```") { "~~~~" } else { "```" };
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// Its moves as a table, or its source with the reason why there are none.
fn diagram(diagram: &Diagram) -> String {
    if let Some(problem) = &diagram.problem {
        let source: Vec<&str> = diagram.lines.iter().map(|line| line.text.as_str()).collect();
        return format!("{}\n\n*This diagram was not read: {problem}.*", fenced(&diagram.language, &source.join("\n")));
    }
    let title = if diagram.title.is_empty() { String::new() } else { format!(" “{}”", diagram.title) };
    let initial = diagram.states.first().map_or("", String::as_str);
    let ends: Vec<&str> = diagram.ends.iter().map(|(state, _)| state.as_str()).collect();
    let ends = if ends.is_empty() { String::new() } else { format!(", ending in {}", ends.join(" or ")) };
    let cells = |texts: [String; 4]| texts.map(|text| Passage { text, ..Passage::default() }).to_vec();
    let rows = diagram.arrows.iter().map(|arrow| {
        let guards: Vec<&str> = arrow.guards.iter().map(|guard| guard.text.as_str()).collect();
        cells([arrow.from.join(", "), arrow.event.clone(), guards.join(" and "), arrow.to.clone()])
    });
    let table =
        Block::Table { header: cells(["From", "Event", "Guard", "To"].map(String::from)), rows: rows.collect() };
    format!("*State diagram{title}, starting in {initial}{ends}:*\n\n{}", block(&table))
}

fn row(cells: &[Passage]) -> String {
    cells.iter().fold("|".into(), |line, cell| format!("{line} {} |", inline(cell).replace('|', "\\|")))
}

fn prefixed(text: &str, first: &str, rest: &str) -> String {
    let lines = text
        .split('\n')
        .enumerate()
        .map(|(index, line)| format!("{}{line}", if index == 0 { first } else { rest }).trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

fn inline(passage: &Passage) -> String {
    let mut text = String::new();
    let mut done = 0;
    for (range, style) in &passage.styles {
        let mark = match style {
            Style::Strong => "**",
            Style::Emphasis => "*",
            Style::Code => "`",
        };
        // Markdown wants the marks against the words, not the spaces around them.
        let styled = &passage.text[range.clone()];
        let words = styled.trim();
        if !words.is_empty() {
            let start = range.end - styled.trim_start().len();
            text += &format!("{}{mark}{words}{mark}", &passage.text[done..start]);
            done = start + words.len();
        }
    }
    text + &passage.text[done..]
}
