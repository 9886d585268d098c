//! Plain text has the same structure as Markdown with looser habits, so it is rewritten line for line.

use std::sync::LazyLock;

use regex::Regex;

static BULLET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:[-*+•◦▪‣·–]|(\d{1,3})[.)])\s+").unwrap());
/// Space that lines up columns, as opposed to the two that typists put after a full stop.
static COLUMN_GAP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([^\s.:])(?: {3,}|\s*\t\s*)").unwrap());
static SECTION_NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\d+(?:\.\d+)*").unwrap());
static CHINESE_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:第[零〇一二三四五六七八九十百0-9]+(?:章|编|部分|(节))|[一二三四五六七八九十]+、)").unwrap()
});
static CHINESE_ARTICLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:第[零〇一二三四五六七八九十百千0-9]+条\s|[0-9]+(?:\.[0-9]+)+\s)").unwrap());

pub fn as_markdown(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let blank = |index: usize| lines.get(index).is_none_or(|line| line.is_empty());
    let first = lines.iter().position(|line| !line.is_empty());
    let mut markdown = String::with_capacity(text.len());
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1).copied().unwrap_or_default();
        let underlined = next.len() >= 3 && next.chars().all(|c| c == '=' || c == '-');
        let leads = line.split(' ').count() <= 3 && next.starts_with(|c: char| !c.is_lowercase());
        let set_apart =
            blank(index.wrapping_sub(1)) && (blank(index + 1) || !line.contains(char::is_lowercase) || leads);
        let escaped = line.replace('\\', "\\\\").replace('<', "\\<");
        if underlined {
            markdown += &escaped.replacen(". ", "\\. ", 1);
        } else if let Some(marker) = chinese_marker(line, first == Some(index)) {
            markdown += &format!("{marker} {escaped}");
        } else if set_apart && is_title(line) {
            let depth = SECTION_NUMBER.find(line).map_or(1, |number| number.as_str().split('.').count() + 1);
            markdown += &format!("{} {escaped}", "#".repeat(depth.min(6)));
        } else if let Some(bullet) = BULLET.captures(&escaped) {
            let marker = bullet.get(1).map_or("-".into(), |number| format!("{}.", number.as_str()));
            markdown += &format!("{marker} {}", &escaped[bullet[0].len()..]);
        } else if COLUMN_GAP.is_match(line) && !line.contains('|') {
            markdown += &format!("- {}", COLUMN_GAP.replace_all(&escaped, "$1: "));
        } else {
            markdown += &escaped;
        }
        markdown.push('\n');
    }
    markdown
}

/// Chinese rules seldom have blank lines, so headings and articles are known by their numbers.
fn chinese_marker(line: &str, first: bool) -> Option<&'static str> {
    let short = line.chars().count() <= 40 && !line.contains(['。', '，', '；', '：']);
    match CHINESE_HEADING.captures(line) {
        _ if !proviso_words::is_chinese(line) => None,
        Some(number) if short => Some(if number.get(1).is_some() { "###" } else { "##" }),
        _ if CHINESE_ARTICLE.is_match(line) => Some(if short && line.chars().count() <= 16 { "####" } else { "-" }),
        _ => (first && short).then_some("#"),
    }
}

/// A few words with no figure and no closing punctuation.
fn is_title(line: &str) -> bool {
    let words = SECTION_NUMBER.replace(line, "");
    let words = words.trim_start_matches(['.', ')', ' ']);
    words.starts_with(char::is_alphabetic)
        && words.split_whitespace().count() <= 7
        && !words.ends_with(['.', ':', ';', ',', '!'])
        && !words.contains(['。', '，', '；', '：', '！'])
        && !words.contains(|c: char| c.is_ascii_digit() || c == '|')
}
