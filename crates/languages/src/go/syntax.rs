//! Parsed Go files, and a view of tree-sitter's nodes that knows their text and comments.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use tree_sitter::{Node, Parser, Tree};

use super::constraints;

/// A declaration that nests deeper is not read, so whatever walks a `Syntax` may recurse.
const MAX_DEPTH: usize = 250;

pub struct SourceFile {
    /// Relative to the module.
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

pub struct Import<'a> {
    pub alias: Option<&'a str>,
    pub path: &'a str,
}

impl SourceFile {
    pub fn parse(path: String, text: String) -> Self {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        // The grammar wants a line end after the last declaration.
        let text = if text.ends_with('\n') { text } else { text + "\n" };
        let tree = parser.parse(&text, None).expect("parsing is never cancelled");
        let mut file = Self { path, text, tree, warnings: Vec::new(), comments: HashMap::new(), too_deep: Vec::new() };
        file.scan();
        file
    }

    /// Visits every node once, without recursion, for comments, errors and depth.
    fn scan(&mut self) {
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
                .push(format!("{}:{line}: this does not parse as Go, so the file was read in part", self.path));
        }
    }

    pub fn folder(&self) -> &str {
        folder_of(&self.path)
    }

    pub fn is_generated(&self) -> bool {
        constraints::header(&self.text)
            .any(|line| line.starts_with("// Code generated ") && line.ends_with(" DO NOT EDIT."))
    }

    pub fn declarations(&self) -> impl Iterator<Item = Syntax<'_>> {
        let root = Syntax { node: self.tree.root_node(), file: self };
        root.children().filter(|child| self.too_deep.binary_search(&child.node.start_byte()).is_err())
    }

    pub fn package_name(&self) -> Option<&str> {
        Some(self.declarations().find(|node| node.kind() == "package_clause")?.children().next()?.text())
    }

    pub fn imports(&self) -> impl Iterator<Item = Import<'_>> {
        let specs = self.declarations().filter(|node| node.kind() == "import_declaration").flat_map(Syntax::specs);
        specs.filter_map(|spec| {
            let path = spec.field("path")?.text().trim_matches(['"', '`']);
            Some(Import { alias: spec.field("name").map(Syntax::text), path })
        })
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

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    /// The text of a field, or nothing where it is absent.
    pub fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    /// The names that a specification, parameter or field declares.
    pub fn names(self) -> Vec<&'a str> {
        let mut cursor = self.node.walk();
        let names = self.node.children_by_field_name("name", &mut cursor).filter(Node::is_named);
        names.map(|node| Self { node, ..self }.text()).collect()
    }

    /// The names that a declaration adds to its package.
    pub fn declared_names(self) -> Vec<&'a str> {
        match self.kind() {
            "function_declaration" => self.names(),
            "const_declaration" | "var_declaration" | "type_declaration" => {
                self.specs().into_iter().flat_map(Self::names).collect()
            }
            _ => Vec::new(),
        }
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

    /// The specifications of a declaration, whether or not they are grouped.
    pub fn specs(self) -> Vec<Self> {
        let ungroup =
            |child: Self| if child.kind().ends_with("_list") { child.children().collect() } else { vec![child] };
        self.children().flat_map(ungroup).collect()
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
            None => text.trim_start_matches("/*").trim_end_matches("*/"),
        };
        prose.split_whitespace()
    }
}

pub fn join_docs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).dedup().join(" ")
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// The name that a package outside the module most likely has: `yaml` for `gopkg.in/yaml.v3`.
pub fn likely_name(import_path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = import_path.rsplit('/').find(|part| !is_version(part)).unwrap_or(import_path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}
