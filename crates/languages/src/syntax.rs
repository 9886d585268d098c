//! Parsed files, and a view of tree-sitter's nodes that knows their text and comments.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use proviso_domain::Extent;
use tree_sitter::{Language, Node, Parser, Tree};

/// A declaration that nests deeper is not read, so whatever walks a `Syntax` may recurse.
const MAX_DEPTH: usize = 250;

pub struct SourceFile {
    /// Relative to the repository.
    pub path: String,
    pub text: String,
    /// What could not be read.
    pub warnings: Vec<String>,
    tree: Tree,
    /// By the row on which they end.
    comments: HashMap<usize, Comment>,
    /// The first bytes of the declarations that nest too deeply, in order.
    too_deep: Vec<usize>,
}

struct Comment {
    bytes: Range<usize>,
    first_row: usize,
    follows_code: bool,
}

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    node: Node<'a>,
    file: &'a SourceFile,
}

impl SourceFile {
    pub fn parse(path: String, text: String, grammar: Language, language: &str) -> Self {
        let mut parser = Parser::new();
        parser.set_language(&grammar).expect("the grammar suits this tree-sitter");
        // Go's grammar wants a line end after the last declaration.
        let text = if text.ends_with('\n') { text } else { text + "\n" };
        let tree = parser.parse(&text, None).expect("parsing is never cancelled");
        let mut file = Self { path, text, tree, warnings: Vec::new(), comments: HashMap::new(), too_deep: Vec::new() };
        file.scan(language);
        file
    }

    /// Visits every node once, without recursion, for comments, errors and depth.
    fn scan(&mut self, language: &str) {
        let mut cursor = self.tree.walk();
        let (mut depth, mut declaration, mut first_error) = (0, cursor.node(), None);
        'nodes: loop {
            let node = cursor.node();
            let first_row = node.start_position().row;
            if depth == 1 {
                declaration = node;
            }
            if node.is_error() || node.is_missing() {
                first_error.get_or_insert(first_row + 1);
            } else if node.is_extra() {
                let before = self.text[..node.start_byte()].trim_end_matches([' ', '\t']);
                let follows_code = !(before.is_empty() || before.ends_with('\n'));
                let comment = Comment { bytes: node.byte_range(), first_row, follows_code };
                self.comments.insert(node.end_position().row, comment);
            }
            if depth == MAX_DEPTH && self.too_deep.last() != Some(&declaration.start_byte()) {
                self.too_deep.push(declaration.start_byte());
                let line = declaration.start_position().row + 1;
                self.warnings.push(format!("{}:{line}: this declaration was skipped: it nests too deeply", self.path));
            }
            if depth < MAX_DEPTH && cursor.goto_first_child() {
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'nodes;
                }
                depth -= 1;
            }
        }
        if let Some(line) = first_error {
            self.warnings
                .push(format!("{}:{line}: this does not parse as {language}, so the file was read in part", self.path));
        }
    }

    pub fn folder(&self) -> &str {
        folder_of(&self.path)
    }

    /// In the order of their lines.
    pub fn comments(&self) -> impl Iterator<Item = (&str, Extent)> {
        self.comments.iter().sorted_by_key(|(row, _)| **row).map(|(row, comment)| {
            let extent = Extent { file: self.path.clone(), first: comment.first_row as u32 + 1, last: *row as u32 + 1 };
            (&self.text[comment.bytes.clone()], extent)
        })
    }

    pub fn declarations(&self) -> impl Iterator<Item = Syntax<'_>> {
        let root = Syntax { node: self.tree.root_node(), file: self };
        root.children().filter(|child| self.too_deep.binary_search(&child.node.start_byte()).is_err())
    }
}

impl<'a> Syntax<'a> {
    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn text(self) -> &'a str {
        &self.file.text[self.node.byte_range()]
    }

    /// Its text as far as one of its children.
    pub fn text_before(self, child: Self) -> &'a str {
        &self.file.text[self.node.start_byte()..child.node.start_byte()]
    }

    pub fn bytes(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub fn line(self) -> u32 {
        self.node.start_position().row as u32 + 1
    }

    pub fn last_line(self) -> u32 {
        self.node.end_position().row as u32 + 1
    }

    pub fn path(self) -> &'a str {
        &self.file.path
    }

    pub fn extent(self) -> Extent {
        Extent { file: self.file.path.clone(), first: self.line(), last: self.last_line() }
    }

    /// Its text as if it stood at the margin.
    pub fn dedented(self) -> String {
        let margin = self.node.start_position().column;
        let moved = |line: &'a str| &line[(line.len() - line.trim_start_matches([' ', '\t']).len()).min(margin)..];
        self.text().lines().map(moved).join("\n")
    }

    /// The indentation of the line on which it starts.
    pub fn margin(self) -> &'a str {
        let line = self.file.text[..self.node.start_byte()].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| Self { node, ..self })
    }

    /// It and everything in it, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children().rev())))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    /// The text of a field, or nothing where it is absent.
    pub fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    /// The names that a specification, parameter or field declares.
    pub fn names(self) -> Vec<&'a str> {
        self.list_of("name").into_iter().map(Self::text).collect()
    }

    /// Without punctuation and comments.
    pub fn children(self) -> std::vec::IntoIter<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.named_children(&mut cursor).filter(|node| !node.is_extra());
        children.map(|node| Self { node, ..self }).collect_vec().into_iter()
    }

    /// The children of a field that holds a list.
    pub fn list(self, name: &str) -> Vec<Self> {
        self.field(name).map(|list| list.children().collect()).unwrap_or_default()
    }

    /// The children that share one field.
    pub fn list_of(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.children_by_field_name(name, &mut cursor).filter(Node::is_named);
        children.map(|node| Self { node, ..self }).collect()
    }

    pub fn has_token(self, token: &str) -> bool {
        self.node.children(&mut self.node.walk()).any(|child| child.kind() == token)
    }

    /// The comment that ends on the line above, as one line of prose.
    pub fn comment_above(self) -> String {
        let above = |row: usize| self.file.comments.get(&row.checked_sub(1)?).filter(|comment| !comment.follows_code);
        let comments = std::iter::successors(above(self.node.start_position().row), |below| above(below.first_row));
        comments.collect_vec().into_iter().rev().flat_map(|comment| self.words(comment)).join(" ")
    }

    /// The comments above it and beside it.
    pub fn doc(self) -> String {
        let beside = self.file.comments.get(&self.node.end_position().row).filter(|comment| comment.follows_code);
        let beside = beside.into_iter().flat_map(|comment| self.words(comment)).join(" ");
        join_docs([self.comment_above(), beside])
    }

    fn words(self, comment: &Comment) -> impl Iterator<Item = &'a str> + use<'a> {
        let text = &self.file.text[comment.bytes.clone()];
        let prose = match text.strip_prefix("//") {
            Some(line) if line.starts_with("go:") || line.starts_with("nolint") => "",
            Some(line) => line,
            None => text.trim_start_matches(['/', '*', '#']).trim_end_matches("*/"),
        };
        prose.split_whitespace().filter(|word| *word != "*")
    }
}

pub fn join_docs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).dedup().join(" ")
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
