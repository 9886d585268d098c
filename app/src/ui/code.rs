//! Source code, with line numbers and colour.
//!
//! The colouring is lexical and the same for every language: pages show fragments, and never ask whose they are.

use leptos::prelude::*;
use proviso_domain::{FunctionId, TestFile};

use super::{each, panel};
use crate::Page;
use crate::parts::{count, mono};

const KEYWORDS: &str = "break case const continue default defer else false for func go if import interface map nil \
                        package range return select struct switch true type var and assert async await catch class def elif \
                        enum except export final from function in is let new None not null or private public raise \
                        static this throw try void while";
/// How many lines are shown on each side of the one that matters.
const CONTEXT: usize = 4;
/// And how many can be unfolded.
const REACH: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    Plain,
    Comment,
    Text,
    Number,
    Keyword,
    Call,
}

pub fn code(source: &str) -> AnyView {
    code_from(source, 1)
}

pub fn code_from(source: &str, first_line: usize) -> AnyView {
    view! { <div class="code" tabindex="0">{lines(source, first_line, None)}</div> }.into_any()
}

/// A focal function as the last run saw it.
pub fn function(page: &Page, id: &FunctionId) -> AnyView {
    let Some(listing) = page.snapshot.report.functions.get(id) else { return ().into_any() };
    panel("Code", mono(format!("{}:{}", listing.file, listing.line)), code_from(&listing.source, listing.line as usize))
}

/// A test file, folded around the case of the test that a runner calls `name`.
pub fn test_case(file: &TestFile, name: &str) -> AnyView {
    let at = case_line(&file.text, name);
    let (first, middle) = (at.unwrap_or(0).saturating_sub(REACH), at.unwrap_or(0));
    let near = Vec::from_iter(file.text.lines().skip(first).take(middle - first + REACH)).join("\n");
    let mut above = lines(&near, first + 1, at.map(|at| at - first));
    let below = above.split_off((middle - first + CONTEXT + 1).min(above.len()));
    let shown = above.split_off((middle - first).saturating_sub(CONTEXT).min(above.len()));
    let fold = |lines: Vec<AnyView>| {
        let summary = count(lines.len(), "more line");
        (!lines.is_empty()).then(|| view! { <details><summary>{summary}</summary>{lines}</details> })
    };
    view! { <div class="code" tabindex="0">{fold(above)}{shown}{fold(below)}</div> }.into_any()
}

/// Runners rewrite spaces and punctuation, so only letters and digits are compared.
fn case_line(source: &str, name: &str) -> Option<usize> {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let is_named =
        |line| tokens(line).iter().any(|(kind, text)| *kind != Token::Comment && letters(text) == letters(name));
    // A name with a slash is most likely a row of a table, inside its test.
    let Some((test, case)) = name.split_once('/').filter(|(test, _)| source.contains(&format!(" {test}("))) else {
        let word = name.split(' ').max_by_key(|word| word.len()).unwrap_or(name);
        return source.lines().position(|line| line.contains(word) && is_named(line));
    };
    let names_case =
        |line| tokens(line).iter().any(|(kind, text)| *kind == Token::Text && letters(text) == letters(case));
    let start = source.lines().position(|line| line.contains(&format!(" {test}("))).unwrap_or(0);
    source.lines().skip(start).position(names_case).map(|offset| start + offset)
}

fn lines(source: &str, first: usize, marked: Option<usize>) -> Vec<AnyView> {
    let line = |(index, line): (usize, &str)| {
        let pieces = each(tokens(line), |(kind, text)| {
            let class = match kind {
                Token::Plain => return text.to_owned().into_any(),
                Token::Comment => "comment",
                Token::Text => "string",
                Token::Number => "number",
                Token::Keyword => "keyword",
                Token::Call => "call",
            };
            view! { <span class=class>{text.to_owned()}</span> }.into_any()
        });
        let class = if marked == Some(index) { "line marked" } else { "line" };
        view! { <div class=class data-number=first + index><span>{pieces}</span></div> }.into_any()
    };
    source.lines().enumerate().map(line).collect()
}

fn tokens(mut line: &str) -> Vec<(Token, &str)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    while let Some(first) = line.chars().next() {
        let run = |within: &dyn Fn(char) -> bool| line.find(|c| !within(c)).unwrap_or(line.len());
        let (kind, length) = match first {
            '/' | '#' if line.starts_with("//") || line.starts_with("# ") => (Token::Comment, line.len()),
            '"' | '\'' | '`' => (Token::Text, quoted_length(line, first)),
            '0'..='9' => (Token::Number, run(&|c| is_word(c) || c == '.')),
            _ if is_word(first) => match line.split_at(run(&is_word)) {
                (word, _) if KEYWORDS.split(' ').any(|keyword| keyword == word) => (Token::Keyword, word.len()),
                (word, rest) if rest.starts_with('(') => (Token::Call, word.len()),
                (word, _) => (Token::Plain, word.len()),
            },
            _ => (Token::Plain, run(&|c| !is_word(c) && !"/#\"'`".contains(c)).max(first.len_utf8())),
        };
        let (token, rest) = line.split_at(length);
        tokens.push((kind, token));
        line = rest;
    }
    tokens
}

fn quoted_length(line: &str, quote: char) -> usize {
    let mut rest = line.char_indices().skip(1);
    while let Some((at, c)) = rest.next() {
        if c == quote {
            return at + 1;
        }
        if c == '\\' {
            rest.next();
        }
    }
    line.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colouring_keeps_every_character() {
        let line = r#"return fee("a \" // é", 1.5/n) // it's 'open"#;
        let tokens = tokens(line);
        assert_eq!(tokens.iter().map(|(_, text)| *text).collect::<String>(), line);
        assert!(tokens.contains(&(Token::Text, r#""a \" // é""#)));
        assert_eq!(tokens.last(), Some(&(Token::Comment, "// it's 'open")));
    }

    #[test]
    fn finds_a_case_in_its_own_test() {
        let source = "func TestA(t) {\n{\"3 days\"},\n}\nfunc TestB(t) {\n{\"13 days\"},\n{\"3 days\"},\n}";
        assert_eq!(case_line(source, "TestB/3_days"), Some(5));
    }
}
