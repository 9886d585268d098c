//! Writes a document back as Markdown, to show how it was understood.

use proviso_domain::{Block, Document, Passage, Style};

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
        Block::Code { language, text } => {
            let fence = if text.contains("```") { "~~~~" } else { "```" };
            format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
        }
        Block::List { first_number, items } => {
            let lines = items.iter().zip(0..).map(|(item, index)| {
                let marker = first_number.map_or("- ".into(), |first| format!("{}. ", first + index));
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
