//! Lays out text in the manner of a compiler's message. All text passes through here, and loses its control characters.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

const WIDTH: usize = 100;
/// Of the margin that holds line numbers.
const MARGIN: usize = 4;
const LABEL_WIDTH: usize = "expected: ".len();

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const BLUE: Style = AnsiColor::Blue.on_default().bold();

#[derive(Default)]
pub struct Page(pub String);

impl Page {
    /// `error: the message`. The further lines of a message are indented.
    pub fn heading(&mut self, style: Style, kind: &str, message: &str) {
        let mut lines = message.lines().map(printable);
        self.0 += &format!("{style}{}{style:#}{BOLD}: {}{BOLD:#}\n", printable(kind), lines.next().unwrap_or_default());
        self.0.extend(lines.map(|line| format!("{:MARGIN$} {line}\n", "")));
    }

    pub fn place(&mut self, place: &str) {
        self.0 += &format!("{:MARGIN$}{BLUE}-->{BLUE:#} {}\n", "", printable(place));
    }

    pub fn prose(&mut self, line: Option<u32>, text: &str) {
        for (position, part) in wrap(text, WIDTH - MARGIN - 3).iter().enumerate() {
            self.source(line.filter(|_| position == 0), part);
        }
    }

    pub fn source(&mut self, line: Option<u32>, text: &str) {
        let number = line.map(|line| line.to_string()).unwrap_or_default();
        let text = printable(text);
        let (shown, ellipsis) = text.char_indices().nth(2 * WIDTH).map_or((&*text, ""), |(end, _)| (&text[..end], "…"));
        self.0 += format!("{BLUE}{number:>MARGIN$} |{BLUE:#} {shown}{ellipsis}").trim_end();
        self.gap();
    }

    /// `= label: text`
    pub fn note(&mut self, label: &str, style: Style, text: &str) {
        let indent = MARGIN + 3 + LABEL_WIDTH;
        let text = wrap(text, WIDTH - indent).join(&format!("\n{:indent$}", ""));
        self.labelled(label, style, &text);
    }

    /// On one line, so that it can be copied.
    pub fn command(&mut self, label: &str, command: &str) {
        if !command.is_empty() {
            self.labelled(label, PLAIN, &printable(command));
        }
    }

    fn labelled(&mut self, label: &str, style: Style, text: &str) {
        let label = format!("{label}:");
        self.0 += &format!("{:MARGIN$} {BLUE}={BLUE:#} {BOLD}{label:LABEL_WIDTH$}{BOLD:#}{style}{text}{style:#}\n", "");
    }

    pub fn gap(&mut self) {
        self.0.push('\n');
    }
}

/// Breaks at spaces only, so that a path or a test's name can be copied.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let options =
        options.word_separator(textwrap::WordSeparator::AsciiSpace).wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    textwrap::wrap(&printable(&text.split_whitespace().join(" ")), options).into_iter().map(String::from).collect()
}

fn printable(text: &str) -> String {
    let reorders = |character| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace('\t', "    ").replace(|character: char| character.is_control() || reorders(character), "\u{fffd}")
}
