//! A rule's text as lines, for the parts that a table keeps without understanding them.

use proviso_rules::Table;

/// The lines that are about the whole rule, and for each row its own line with the readings and comments under it.
pub fn split(text: &str, table: &Table) -> (String, Vec<String>) {
    let mut preamble = Vec::new();
    let mut rows: Vec<Vec<&str>> = Vec::new();
    for line in text.lines().skip_while(|line| line.trim().is_empty()).skip(1) {
        let starts_next = table.rows.get(rows.len()).is_some_and(|row| has_label(line, &row.label));
        match rows.last_mut() {
            _ if starts_next => rows.push(vec![line]),
            Some(row) if ["formerly", "or", ""].contains(&keyword(line)) => row.push(line),
            _ => preamble.push(line),
        }
    }
    (preamble.join("\n"), rows.iter().map(|lines| lines.join("\n")).collect())
}

fn has_label(line: &str, label: &str) -> bool {
    let line = line.trim_start();
    let rest = line.strip_prefix(label).or_else(|| line.strip_prefix(&format!("\"{label}\"")));
    rest.is_some_and(|rest| rest.trim_start().starts_with(':'))
}

/// The first word. A comment or a blank line has none.
pub fn keyword(line: &str) -> &str {
    line.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}

pub fn is_declaration(line: &str) -> bool {
    ["inputs", "output", "states"].contains(&keyword(line))
}

/// From `#` on, or nothing.
pub fn comment(line: &str) -> &str {
    let (mut quote, mut previous) = (None, ' ');
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (None, '#') => return &line[at..],
            // After a letter it is an apostrophe.
            (None, '\'') if !previous.is_alphanumeric() => quote = Some(c),
            (None, '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        previous = c;
    }
    ""
}

/// The text in quotes after a line's ids.
pub fn remark(line: &str) -> &str {
    let comment = comment(line);
    comment.find('"').map_or("", |at| &comment[at..])
}

/// `said` in the place of what `line` says, with the line's indent and comment.
pub fn reworded(line: &str, said: &str) -> String {
    let indent = &line[..line.len() - line.trim_start().len()];
    let said = said.strip_suffix(comment(said)).unwrap_or(said).trim();
    format!("{indent}{said}  {}", comment(line)).trim_end().to_owned()
}
