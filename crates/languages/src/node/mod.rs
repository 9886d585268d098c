//! The adapter for TypeScript and JavaScript.

mod attached;
mod dialect;
mod habitat;
mod idiom;
mod kit;
mod outline;
mod package;
mod testing;
mod types;

use proviso_domain::CodeType;

use crate::common::{Sources, Vocabulary, is_in_tests};
use crate::layout::Site;
use crate::scripts::Idiom;
use crate::syntax::SourceFile;
use crate::{Ecosystem, Language, LanguageError, Reading};

pub struct Node;

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

impl Language for Node {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem {
            name: "TypeScript or JavaScript",
            table: "node",
            options: &["install", "generate", "test", "format"],
            manifests: &["package.json"],
            shares_a_copy: true,
        }
    }

    fn is_source(&self, path: &str) -> bool {
        let (stem, extension) = split(path);
        let is_tooling = [".d", ".min", ".config", "rc"]
            .iter()
            .any(|end| stem.ends_with(end) && (*end != "rc" || stem.starts_with('.')));
        EXTENSIONS.contains(&extension) && !is_tooling
    }

    /// JavaScript is a part of TSX. Plain TypeScript is not, because of its `<T>value`.
    fn grammar(&self, path: &str) -> tree_sitter::Language {
        use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
        if path.ends_with("ts") { LANGUAGE_TYPESCRIPT } else { LANGUAGE_TSX }.into()
    }

    fn idiom(&self) -> &'static dyn Idiom {
        &Self
    }

    fn read(&self, site: Site) -> Result<Reading, LanguageError> {
        Ok(read(&site)?.into_reading(site, kit::NodeKit::prepare))
    }
}

fn read(site: &Site) -> Result<Sources, LanguageError> {
    let parse = |path: String, text| {
        let grammar = Node.grammar(&path);
        let name = if is_typed(&path) { "TypeScript" } else { "JavaScript" };
        SourceFile::parse(path, text, grammar, name)
    };
    Sources::read(&site.root, site.files(), &Node, &vocabulary(), parse, |file| {
        outline::read(file, split(&file.path).0.into(), is_in_tests(&file.path) || is_case(&file.path))
    })
}

/// The path without its extension, and the extension.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or((path, ""))
}

fn is_typed(path: &str) -> bool {
    split(path).1.contains("ts")
}

/// Whether its name says that it holds tests.
fn is_case(path: &str) -> bool {
    let stem = split(path).0;
    [".test", ".spec", "_test", "-test", "/test"].iter().any(|end| stem.ends_with(end)) || stem == "test"
}

fn vocabulary() -> Vocabulary {
    Vocabulary {
        plain: vec![
            ("number", CodeType::Float("number".into())),
            ("bigint", CodeType::Integer("bigint".into())),
            ("string", CodeType::Text),
            ("boolean", CodeType::Bool),
            ("Date", CodeType::Instant),
        ],
        special: Vec::new(),
        libraries: vec![("Math", "Math"), ("JSON", "JSON"), ("Number", "Number")],
        is_duck_typed: true,
        guide: include_str!("guide.md"),
    }
}
