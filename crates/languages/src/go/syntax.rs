//! What Go's syntax adds to the shared view of a file.

pub use crate::syntax::{SourceFile, Syntax, join_docs};

pub struct Import<'a> {
    pub alias: Option<&'a str>,
    pub path: &'a str,
}

pub fn parse(path: String, text: String) -> SourceFile {
    SourceFile::parse(path, text, tree_sitter_go::LANGUAGE.into(), "Go")
}

impl SourceFile {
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

    /// The specifications of a declaration, whether or not they are grouped.
    pub fn specs(self) -> Vec<Self> {
        let ungroup =
            |child: Self| if child.kind().ends_with("_list") { child.children().collect() } else { vec![child] };
        self.children().flat_map(ungroup).collect()
    }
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
