//! Repositories written as one string, in which `-- path --` starts a file.

use std::fs;

use proviso_domain::CodeIndex;
use tempfile::TempDir;

pub fn repository(fixture: &str) -> TempDir {
    let root = TempDir::new().unwrap();
    fs::write(root.path().join("go.mod"), "module example.test/town\n\ngo 1.21\n").unwrap();
    for file in format!("\n{fixture}").split("\n-- ").skip(1) {
        let (path, text) = file.split_once(" --\n").unwrap();
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
    }
    root
}

pub fn index_of(root: &TempDir) -> CodeIndex {
    proviso_languages::detect(root.path()).unwrap().index(root.path()).unwrap()
}
