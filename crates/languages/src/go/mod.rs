//! The Go adapter.

mod constraints;
mod index;
mod module;
mod syntax;

use std::path::Path;

use proviso_domain::{CodeIndex, Monitor};

use crate::{Bench, Language, LanguageError, Setup};
use module::Module;

pub struct Go;

impl Language for Go {
    fn name(&self) -> &'static str {
        "Go"
    }

    fn recognises(&self, repository: &Path) -> bool {
        repository.join("go.mod").is_file()
    }

    fn index(&self, repository: &Path) -> Result<CodeIndex, LanguageError> {
        index::build(&Module::open(repository)?)
    }

    fn prepare(&self, repository: &Path, _: &Setup, _: &Monitor) -> Result<Box<dyn Bench>, LanguageError> {
        Err(LanguageError::Unsupported(repository.to_owned()))
    }
}
