//! What generated code must fit in with: each package's names, imports and tests. Unlike the index, this covers test
//! files and generated files.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proviso_domain::{Driver, DriverBody};

use super::constraints;
use super::module::Module;
use super::syntax::SourceFile;
use super::toolchain::is_older;

pub const ASSERT: &str = "github.com/stretchr/testify/assert";
const REQUIRE: &str = "github.com/stretchr/testify/require";
/// A longer declaration is a table of test data.
const MAX_FIXTURE_BYTES: usize = 400;

/// By import path.
pub struct Survey(pub BTreeMap<String, Package>);

#[derive(Default)]
pub struct Package {
    pub path: String,
    pub name: String,
    pub folder: String,
    /// Everything that it declares at the top, its tests included.
    pub declared: BTreeSet<String>,
    /// What its source files import, each path with the alias that the first of them gives it.
    pub imports: BTreeMap<String, Option<String>>,
    /// The `//go:build` expression of each source file that has one.
    pub build_lines: BTreeMap<String, String>,
    pub test_files: Vec<String>,
    pub tests: Vec<String>,
    /// What its tests inside the package declare besides tests: the names, and the declarations without bodies.
    pub fixture_names: BTreeSet<String>,
    pub fixtures: Vec<String>,
    pub uses_testify: bool,
    /// Whether its version of the language can write `10_000`.
    pub has_digit_separators: bool,
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        let mut packages = BTreeMap::<String, Package>::new();
        for file in module.parse(|_| true).into_iter().flatten() {
            let (path, folder) = (module.import_path(file.folder()), file.folder().to_owned());
            let has_digit_separators =
                module.member_of(&folder).go_version.as_deref().is_none_or(|it| !is_older(it, "1.13"));
            packages
                .entry(path.clone())
                .or_insert_with(|| Package { path, folder, has_digit_separators, ..Package::default() })
                .add(&file);
        }
        Self(packages)
    }

    /// What a package imports, directly or through others of the module, nearest first.
    pub fn reachable<'a>(&'a self, from: &'a Package) -> Vec<&'a str> {
        let mut found: Vec<&str> = from.imports.keys().map(String::as_str).collect();
        let mut seen: BTreeSet<&str> = found.iter().copied().collect();
        let mut next = 0;
        while let Some(path) = found.get(next) {
            let imports = self.0.get(*path).into_iter().flat_map(|package| package.imports.keys());
            found.extend(imports.map(String::as_str).filter(|path| seen.insert(path)));
            next += 1;
        }
        found
    }
}

impl Package {
    /// Whether the driver needs the package's own test files to build.
    pub fn lends_to(&self, driver: &Driver) -> bool {
        let DriverBody::Source(source) = &driver.body else { return false };
        source.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| self.fixture_names.contains(word))
    }

    /// The repository path of a file in the package.
    pub fn file(&self, name: &str) -> String {
        if self.folder.is_empty() { name.to_owned() } else { format!("{}/{name}", self.folder) }
    }

    fn add(&mut self, file: &SourceFile) {
        let is_test = file.path.ends_with("_test.go");
        let is_inside = is_test && file.package_name().is_some_and(|name| !name.ends_with("_test"));
        for declaration in file.declarations() {
            let names = declaration.declared_names();
            if is_test && declaration.field_text("parameters").contains("testing.T") {
                self.tests.extend(names.iter().filter(|name| name.starts_with("Test")).map(|name| name.to_string()));
            }
            let head = declaration.field("body").map_or(declaration.text(), |body| declaration.text_before(body));
            let is_declaration = !names.is_empty() || declaration.kind() == "method_declaration";
            if is_inside && is_declaration && !head.contains("testing.") {
                self.fixture_names
                    .extend(names.iter().filter(|name| !["_", "init"].contains(name)).map(|name| name.to_string()));
                self.fixtures.extend((head.len() <= MAX_FIXTURE_BYTES).then(|| head.split_whitespace().join(" ")));
            }
            self.declared.extend(names.into_iter().map(str::to_owned));
        }
        if is_test {
            self.uses_testify |= file.imports().any(|import| [ASSERT, REQUIRE].contains(&import.path));
            self.test_files.push(file.path.clone());
            return;
        }
        if let Some(name) = file.package_name() {
            self.name = name.to_owned();
        }
        self.build_lines.extend(constraints::build_line(&file.text).map(|line| (file.path.clone(), line.to_owned())));
        for import in file.imports().filter(|import| import.alias != Some("_") && import.path != "C") {
            let alias = import.alias.filter(|alias| *alias != ".").map(str::to_owned);
            self.imports.entry(import.path.to_owned()).or_insert(alias);
        }
    }
}
