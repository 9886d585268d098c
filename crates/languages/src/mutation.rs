//! Small changes to source text, of the kind that a slip makes. The four grammars agree enough for one table.

use std::collections::BTreeMap;
use std::fs;
use std::ops::{Range, RangeInclusive};

use itertools::Itertools;
use proviso_domain::{CodeIndex, Decimal, Function, TestFile};
use tree_sitter::{Node, Parser};

use crate::language_of;
use crate::scripts::replaced;

const SWAPS: [(&str, &str); 10] = [
    ("<", "<="),
    (">", ">="),
    ("==", "!="),
    ("===", "!=="),
    ("+", "-"),
    ("+=", "-="),
    ("*", "/"),
    ("&&", "||"),
    ("and", "or"),
    ("true", "false"),
];
/// Elsewhere `<` and `*` are parts of types.
const OPERATIONS: [&str; 5] = ["binary", "comparison", "boolean", "assignment", "augmented"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mutation {
    pub file: String,
    /// From 1.
    pub line: u32,
    bytes: Range<usize>,
    replacement: String,
}

/// The changes that can be made to some functions and their constants.
#[derive(Default)]
pub struct Mutants {
    /// The files as they are.
    pub sources: Vec<TestFile>,
    pub changes: Vec<Mutation>,
}

impl Mutants {
    /// An even spread of `most` changes.
    pub fn of(index: &CodeIndex, functions: &[&Function], most: usize) -> Self {
        let mut lines = BTreeMap::<&String, Vec<RangeInclusive<u32>>>::new();
        for function in functions {
            let (first, count) = (function.listing.line, function.listing.source.lines().count() as u32);
            lines.entry(&function.listing.file).or_default().push(first..=first + count.saturating_sub(1));
            for constant in function.uses.constants.iter().filter_map(|symbol| index.constants.get(symbol)) {
                lines.entry(&constant.extent.file).or_default().push(constant.extent.first..=constant.extent.last);
            }
        }
        let read = |path: &&String| {
            Some(TestFile { path: (*path).clone(), text: fs::read_to_string(index.path_of(path)).ok()? })
        };
        let sources = lines.keys().filter_map(read).collect_vec();
        let all = sources.iter().flat_map(|TestFile { path, text }| mutations(path, text, &lines[path])).collect_vec();
        let count = all.len().min(most);
        Self { changes: (0..count).map(|step| all[step * all.len() / count].clone()).collect(), sources }
    }

    /// The files that these changes are in, with them and as they are.
    pub fn with(&self, changes: &[&Mutation]) -> (Vec<TestFile>, Vec<TestFile>) {
        let touched = self.sources.iter().filter(|source| changes.iter().any(|it| it.file == source.path));
        let changed = |source: &TestFile| {
            let own = changes.iter().filter(|it| it.file == source.path);
            let text = replaced(&source.text, own.map(|it| (it.bytes.clone(), it.replacement.clone())).collect());
            (TestFile { path: source.path.clone(), text }, source.clone())
        };
        touched.map(changed).unzip()
    }
}

/// Those on any of the lines, in the order of the text.
fn mutations(path: &str, text: &str, lines: &[RangeInclusive<u32>]) -> Vec<Mutation> {
    let Some(language) = language_of(path) else { return Vec::new() };
    let mut parser = Parser::new();
    parser.set_language(&language.grammar(path)).expect("the grammar suits this tree-sitter");
    let tree = parser.parse(text, None).expect("parsing is never cancelled");
    let (mut pending, mut found) = (vec![(tree.root_node(), "")], Vec::new());
    while let Some((node, parent)) = pending.pop() {
        let [first, last] = [node.start_position(), node.end_position()].map(|at| at.row as u32 + 1);
        if lines.iter().any(|wanted| first <= *wanted.end() && *wanted.start() <= last) {
            let changed = replacement(node, parent, &text[node.byte_range()]);
            found.extend(changed.map(|replacement| Mutation {
                file: path.into(),
                line: first,
                bytes: node.byte_range(),
                replacement,
            }));
            found.extend(negation(node, path, text).filter(|it| lines.iter().any(|wanted| wanted.contains(&it.line))));
            pending.extend(node.children(&mut node.walk()).map(|child| (child, node.kind())));
        }
    }
    found.sort_by_key(|mutation| mutation.bytes.start);
    found
}

/// Of a condition that has no operator to swap, such as a call or a test of a type.
fn negation(node: Node<'_>, path: &str, text: &str) -> Option<Mutation> {
    let condition = node.child_by_field_name("condition").filter(|_| node.kind() == "if_statement")?;
    let own = &text[condition.byte_range()];
    let has_operator = own.contains(['<', '>', '=', '&', '|']) || own.split(' ').any(|it| it == "and" || it == "or");
    let replacement = if path.ends_with(".py") { format!("not ({own})") } else { format!("(!({own}))") };
    let line = condition.start_position().row as u32 + 1;
    (!has_operator).then(|| Mutation { file: path.into(), line, bytes: condition.byte_range(), replacement })
}

fn replacement(node: Node<'_>, parent: &str, token: &str) -> Option<String> {
    let kind = node.kind();
    if node.child_count() > 0 || parent.contains("type") {
        return None;
    }
    let is_number = ["int", "float", "number"].iter().any(|word| kind.contains(word));
    if is_number && token.starts_with(|first: char| first.is_ascii_digit()) {
        let digits = token.trim_end_matches(['L', 'l', 'n', 'f', 'F', 'd', 'D']);
        let number: Decimal = digits.replace('_', "").parse().ok()?;
        return Some(format!("{}{}", number.checked_add(Decimal::new(1, number.scale()))?, &token[digits.len()..]));
    }
    if !["true", "false"].contains(&kind) && !OPERATIONS.iter().any(|start| parent.starts_with(start)) {
        return None;
    }
    let other = SWAPS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|(own, _)| *own == kind)?.1;
    Some(if token.starts_with(char::is_uppercase) { proviso_words::capitalised(other) } else { other.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(path: &str, text: &str) -> Vec<String> {
        let all = mutations(path, text, &[2..=2]).into_iter();
        all.map(|it| replaced(text, vec![(it.bytes, it.replacement)]).lines().nth(1).unwrap().trim().into()).collect()
    }

    #[test]
    fn code_changes_and_types_texts_and_other_lines_do_not() {
        assert_eq!(
            changed("a.go", "package a; const k = 1\nfunc f(p *T) bool { return p.n < 2.5 } // 1 < 2\n"),
            ["func f(p *T) bool { return p.n <= 2.5 } // 1 < 2", "func f(p *T) bool { return p.n < 2.6 } // 1 < 2"]
        );
        assert_eq!(
            changed("a.py", "def f(a):\n  return True and 'a<1'"),
            ["return False and 'a<1'", "return True or 'a<1'"]
        );
        assert_eq!(changed("A.java", "class A {\nList<T> a = of(9L);\n}"), ["List<T> a = of(10L);"]);
        assert_eq!(changed("a.js", "let a;\nif (a.isOpen()) b();"), ["if (!((a.isOpen()))) b();"]);
        assert_eq!(changed("a.ts", "let n = 1;\nconst a: Array<1> = b === c;"), ["const a: Array<1> = b !== c;"]);
    }
}
