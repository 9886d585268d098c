//! Small changes to source text, of the kind that a slip makes. The four grammars agree enough for one table.

use std::ops::{Range, RangeInclusive};

use proviso_domain::Decimal;
use tree_sitter::{Node, Parser};

use crate::LANGUAGES;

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

#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    /// From 1.
    pub line: u32,
    bytes: Range<usize>,
    replacement: String,
}

impl Mutation {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.bytes.start], &self.replacement, &text[self.bytes.end..]].concat()
    }
}

/// Those on any of the lines, in the order of the text.
pub fn mutations(path: &str, text: &str, lines: &[RangeInclusive<u32>]) -> Vec<Mutation> {
    let Some(language) = LANGUAGES.into_iter().find(|language| language.is_source(path)) else { return Vec::new() };
    let mut parser = Parser::new();
    parser.set_language(&language.grammar(path)).expect("the grammar suits this tree-sitter");
    let tree = parser.parse(text, None).expect("parsing is never cancelled");
    let (mut pending, mut found) = (vec![(tree.root_node(), "")], Vec::new());
    while let Some((node, parent)) = pending.pop() {
        let [first, last] = [node.start_position(), node.end_position()].map(|at| at.row as u32 + 1);
        if lines.iter().any(|wanted| first <= *wanted.end() && *wanted.start() <= last) {
            let changed = replacement(node, parent, &text[node.byte_range()]);
            found.extend(changed.map(|replacement| Mutation { line: first, bytes: node.byte_range(), replacement }));
            pending.extend(node.children(&mut node.walk()).map(|child| (child, node.kind())));
        }
    }
    found.sort_by_key(|mutation| mutation.bytes.start);
    found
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
        all.map(|it| it.applied_to(text).lines().nth(1).unwrap().trim().into()).collect()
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
        assert_eq!(changed("a.ts", "let n = 1;\nconst a: Array<1> = b === c;"), ["const a: Array<1> = b !== c;"]);
    }
}
