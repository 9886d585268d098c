//! A PRD and one Go file, with the knowledge that their runs build up.

use std::fs;
use std::path::Path;

use proviso_domain::{Checked, Document, Edit, Item, Knowledge, Monitor, ReviewState, RunOptions};
use proviso_engine::{Aides, Check, Isolation, Repositories, Setup, absorb, analyse, apply};
use tempfile::TempDir;

pub struct Project {
    pub folder: TempDir,
    pub documents: Vec<Document>,
    pub knowledge: Knowledge,
}

pub fn setup() -> Setup {
    Setup { cache_dir: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), isolation: Isolation::Sandboxed }
}

/// As `check` with `--docs`, which also tries the documents' claims.
pub fn check_with(documents: &[Document], knowledge: &Knowledge, folder: &Path) -> Checked {
    let (aides, options, monitor) = (&Aides::default(), &RunOptions::default(), &Monitor::silent());
    let (repositories, setup) = (&Repositories::at(folder), &setup());
    Check { aides, documents, repositories, base: None, setup, options, monitor }.run(knowledge).unwrap()
}

impl Project {
    pub fn new(prd: &str, code: &str) -> Self {
        let documents = vec![proviso_engine::read_document("prd.md", prd.as_bytes()).unwrap()];
        let knowledge = analyse(&documents, &Knowledge::default()).unwrap();
        let project = Self { folder: tempfile::tempdir().unwrap(), documents, knowledge };
        fs::write(project.folder.path().join("go.mod"), "module example.com/lot\n\ngo 1.22\n").unwrap();
        project.write(code);
        project
    }

    pub fn write(&self, code: &str) {
        let import = if code.contains("time.") { "import \"time\"\n" } else { "" };
        fs::write(self.folder.path().join("lot.go"), format!("package lot\n{import}{code}")).unwrap();
    }

    pub fn run(&mut self) -> Checked {
        let checked = check_with(&self.documents, &self.knowledge, self.folder.path());
        absorb(&mut self.knowledge, checked.knowledge.clone());
        checked
    }

    pub fn edit(&mut self, edit: Edit) {
        apply(&mut self.knowledge, &self.documents, edit).unwrap();
    }

    pub fn approve_binding(&mut self) {
        self.edit(Edit::Decide {
            item: Item::Binding(self.knowledge.bindings[0].id.clone()),
            state: ReviewState::Approved,
        });
    }
}

pub fn findings(checked: &Checked) -> Vec<String> {
    checked
        .report
        .findings
        .iter()
        .map(|found| format!("{}: {} gives {}", found.function, found.case.inputs, found.case.actual))
        .collect()
}
