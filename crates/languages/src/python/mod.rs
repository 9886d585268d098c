//! The Python adapter.

mod dialect;
mod environment;
mod habitat;
mod idiom;
mod kit;
mod outline;
mod testing;

use std::collections::HashSet;

use proviso_domain::CodeType;

use crate::common::{Sources, Vocabulary, is_in_tests};
use crate::layout::Site;
use crate::scripts::Idiom;
use crate::syntax::{SourceFile, folder_of};
use crate::text::name_of;
use crate::{Ecosystem, Language, LanguageError, Reading};

pub struct Python;

/// Scripts that run a build or a framework, and are no part of the product.
const TOOLING: [&str; 6] = ["setup.py", "conftest.py", "manage.py", "noxfile.py", "conf.py", "__main__.py"];

impl Language for Python {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem {
            name: "Python",
            table: "python",
            options: &["install", "generate", "test", "format"],
            manifests: &["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"],
            shares_a_copy: false,
        }
    }

    fn is_source(&self, path: &str) -> bool {
        path.ends_with(".py") && !TOOLING.contains(&name_of(path)) && !path.contains("/migrations/")
    }

    fn grammar(&self, _: &str) -> tree_sitter::Language {
        tree_sitter_python::LANGUAGE.into()
    }

    fn idiom(&self) -> &'static dyn Idiom {
        &Self
    }

    fn read(&self, site: Site) -> Result<Reading, LanguageError> {
        Ok(read(&site)?.into_reading(site, kit::PythonKit::prepare))
    }
}

fn read(site: &Site) -> Result<Sources, LanguageError> {
    let files = site.files();
    let packages: HashSet<_> = files.iter().filter_map(|file| file.strip_suffix("/__init__.py")).collect();
    let parse = |path, text| SourceFile::parse(path, text, Python.grammar(""), "Python");
    Sources::read(&site.root, files.clone(), &Python, &vocabulary(), parse, |file| {
        let is_djangos = name_of(&file.path) == "tests.py" && file.text.contains("TestCase");
        outline::read(file, module_of(&file.path, &packages), is_test(&file.path) || is_djangos)
    })
}

fn is_test(path: &str) -> bool {
    is_in_tests(path) || name_of(path).starts_with("test_") || path.ends_with("_test.py")
}

/// Its dotted name, with slashes. It starts below `src`, or at its outermost package, or else at the file itself if
/// that is a test, or at the root.
fn module_of(path: &str, packages: &HashSet<&str>) -> String {
    let folders =
        std::iter::successors(Some(folder_of(path)), |folder| (!folder.is_empty()).then(|| folder_of(folder)));
    let outermost = folders.clone().filter(|folder| packages.contains(folder)).last();
    let below_src = folders.clone().find(|folder| name_of(folder) == "src" && !packages.contains(folder));
    let is_importable =
        |folder: &&str| folder.split('/').all(|part| part.chars().all(|c| c.is_alphanumeric() || c == '_'));
    let plain = if is_test(path) || !is_importable(&folder_of(path)) { folder_of(path) } else { "" };
    let root = below_src.or(outermost.map(folder_of)).unwrap_or(plain);
    path[root.len()..].trim_start_matches('/').trim_end_matches(".py").trim_end_matches("/__init__").into()
}

fn vocabulary() -> Vocabulary {
    let (int, float) = (CodeType::Integer("int".into()), CodeType::Float("float64".into()));
    Vocabulary {
        plain: vec![
            ("int", int),
            ("float", float.clone()),
            ("number", float),
            ("str", CodeType::Text),
            ("bool", CodeType::Bool),
            ("datetime", CodeType::Instant),
            ("timedelta", CodeType::Duration),
        ],
        special: vec![
            ("Decimal", CodeType::Float("decimal".into())),
            ("date", CodeType::Instant),
            ("time", CodeType::Duration),
        ],
        libraries: vec![("math", "math"), ("uuid", "uuid"), ("timezone", "datetime.timezone")],
        is_duck_typed: true,
        guide: include_str!("guide.md"),
    }
}
