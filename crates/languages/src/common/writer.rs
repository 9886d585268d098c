//! The state of one test file as it is written: its names, its imports and the lines of the block at hand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{Function, Symbol};
use proviso_plans::typed::Local;
use regex::Regex;

use super::{Catalog, Dialect, Home};
use crate::text::{INVISIBLE, Names};

const LINE_WIDTH: usize = 80;

/// Strings and comments, in any of the three languages.
static PROSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|^\s*(#|//|/\*\*).*$"#).expect("a valid pattern")
});
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\.\.\.|\.)?([\w$]+)").expect("a valid pattern"));

pub struct Writer<'c> {
    pub catalog: &'c Catalog,
    pub dialect: &'c dyn Dialect,
    pub focal: &'c Function,
    /// Of the file that is being written.
    pub path: &'c str,
    pub imports: BTreeMap<Home, Imported>,
    /// For the top of the file, by name.
    pub declarations: BTreeMap<String, String>,
    pub top: Names,
    /// The variables of the driver at hand.
    pub names: Names,
    pub locals: Vec<(String, Local)>,
    pub(super) declared: BTreeSet<usize>,
    pub(super) boxed: BTreeSet<usize>,
    pub has_threads: bool,
    pub can_await: bool,
    /// Whether a refusal in set-up could be mistaken for the one that is observed.
    pub(super) observes_refusal: bool,
    pub(super) filling: Vec<Symbol>,
    pub(super) lines: Vec<String>,
    /// The first thing that could not be written.
    pub(super) problem: Option<String>,
}

pub struct Imported {
    pub local: String,
    /// Whether anything but a type names it.
    pub is_value: bool,
}

impl<'c> Writer<'c> {
    pub fn new(catalog: &'c Catalog, dialect: &'c dyn Dialect, focal: &'c Function, path: &'c str) -> Self {
        let helpers = sections(dialect.helpers()).map(|(name, _)| name);
        let taken = dialect
            .keywords()
            .split_whitespace()
            .chain(helpers)
            .chain(dialect.standard().iter().map(|(name, _)| *name));
        let top = Names(taken.map(str::to_owned).collect());
        let (imports, declarations, names, locals, declared, boxed, filling, lines, problem) = Default::default();
        let (has_threads, can_await, observes_refusal) = (false, dialect.awaits(), false);
        Self {
            catalog,
            dialect,
            focal,
            path,
            imports,
            declarations,
            top,
            names,
            locals,
            declared,
            boxed,
            has_threads,
            can_await,
            observes_refusal,
            filling,
            lines,
            problem,
        }
    }

    pub fn cannot(&mut self, what: &str) -> String {
        self.problem
            .get_or_insert_with(|| format!("a plan cannot {what} in this language; write the driver as source text"));
        String::new()
    }

    /// How this file names a class, a function or a constant of the repository.
    pub fn global(&mut self, symbol: &Symbol) -> String {
        match self.catalog.homes.get(symbol) {
            Some(home) => self.import(home, true),
            None => self.cannot(&format!("name {}, which is private,", symbol.name)),
        }
    }

    pub fn import(&mut self, home: &Home, is_value: bool) -> String {
        let whole = Home { rest: String::new(), ..home.clone() };
        let imported =
            self.imports.entry(whole).or_insert_with(|| Imported { local: self.top.claim(&home.name), is_value });
        imported.is_value |= is_value;
        format!("{}{}", imported.local, home.rest)
    }

    /// A name for a variable, which hides nothing that the driver might import.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = self.dialect.variable(wanted);
        if self.top.0.contains(&name) || self.catalog.importable.contains_key(&name) {
            name = self.dialect.variable(&format!("{wanted} value"));
        }
        self.names.claim(&name)
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.lines.push(text.into());
    }

    pub fn statement(&mut self, text: &str) {
        self.line(if self.dialect.has_braces() && !text.starts_with("synchronized") {
            format!("{text};")
        } else {
            text.into()
        });
    }

    /// The lines that `write` adds, kept apart.
    pub fn apart(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.lines);
        write(self);
        std::mem::replace(&mut self.lines, outer).join("\n").replace("\n\n\n", "\n\n").trim_matches('\n').into()
    }

    pub fn block(&self, head: &str, body: &str) -> String {
        match (self.dialect.has_braces(), body.is_empty()) {
            (true, true) => format!("{head} {{}}"),
            (true, false) => format!("{head} {{\n{}\n}}", indented(self.dialect, body)),
            (false, is_empty) => format!("{head}:\n{}", indented(self.dialect, if is_empty { "pass" } else { body })),
        }
    }

    /// Without those of whatever was begun and could not be written.
    pub fn imports_of(&self, code: &str) -> Vec<(&Home, &Imported)> {
        let words = words_in(code);
        self.imports.iter().filter(|(_, imported)| words.contains(&imported.local)).collect()
    }

    /// The helpers that the code needs, and the standard names that it and they use, each with its module.
    pub fn needs(&self, code: &str) -> (Vec<&'static str>, Vec<(&'static str, &'static str)>) {
        let mut words = words_in(code);
        let mut helpers = Vec::new();
        // A helper uses only those above it.
        for (name, text) in sections(self.dialect.helpers()).collect_vec().into_iter().rev() {
            if words.contains(name) {
                words.extend(words_in(text));
                helpers.insert(0, text);
            }
        }
        (helpers, self.dialect.standard().iter().copied().filter(|(name, _)| words.contains(*name)).collect())
    }
}

fn sections(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    text.split("## ").skip(1).filter_map(|section| section.split_once('\n')).map(|(name, text)| (name, text.trim_end()))
}

/// Without those in strings and comments, and those after a dot.
pub fn words_in(code: &str) -> BTreeSet<String> {
    let code = PROSE.replace_all(code, "");
    WORD.captures_iter(&code)
        .filter(|it| it.get(1).is_none_or(|dot| dot.len() > 1))
        .map(|it| it[2].to_owned())
        .collect()
}

pub fn indented(dialect: &dyn Dialect, text: &str) -> String {
    text.lines()
        .map(|line| if line.is_empty() { String::new() } else { format!("{}{line}", dialect.indent()) })
        .join("\n")
}

/// Items between brackets: on one line if they are short, and otherwise one to a line.
pub fn applied(dialect: &dyn Dialect, open: &str, items: &[String], close: &str) -> String {
    let line = format!("{open}{}{close}", items.join(", "));
    let is_short =
        line.len() - open.rfind('\n').unwrap_or(0) <= LINE_WIDTH && items.iter().all(|item| !item.contains('\n'));
    if is_short || items.is_empty() || items.len() == 1 && open.ends_with('(') {
        return line;
    }
    // Of the three, only Java takes no comma after the last.
    let comma = if dialect.boxes() { "" } else { "," };
    format!("{}\n{}{comma}\n{}", open.trim_end(), indented(dialect, &items.join(",\n")), close.trim_start())
}

/// In brackets, if an operator or a dot beside it could take it apart.
pub fn grouped(text: &str) -> String {
    let bare = PROSE.replace_all(text.strip_prefix("new ").unwrap_or(text), "");
    let mut depth = 0;
    let is_loose = bare.chars().any(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth == 0 && c == ' '
    });
    if is_loose || text.starts_with(['-', '!']) { format!("({text})") } else { text.into() }
}

/// A string literal that means the same in all three languages.
pub fn literal_text(text: &str) -> String {
    let escaped =
        text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t");
    let code = |c: char| if u32::from(c) > 0xffff { c.to_string() } else { format!(r"\u{:04x}", u32::from(c)) };
    format!("\"{}\"", INVISIBLE.replace_all(&escaped, |found: &regex::Captures| found[0].chars().map(code).join("")))
}
