//! The Go adapter.

mod bench;
mod constraints;
mod crash;
mod given;
mod index;
mod module;
mod probe;
mod render;
mod scalar;
mod survey;
mod syntax;
mod test_run;
mod toolchain;
mod verdicts;
mod workshop;

use std::path::Path;

use proviso_domain::{CodeIndex, Monitor};

use crate::{Bench, Language, LanguageError, Setup};
use module::Module;

pub struct Go;

impl Language for Go {
    fn name(&self) -> &'static str {
        "Go"
    }

    fn is_source(&self, path: &str) -> bool {
        path.ends_with(".go")
    }

    fn index(&self, repository: &Path) -> Result<CodeIndex, LanguageError> {
        index::build(&Module::open(repository)?)
    }

    fn prepare(&self, repository: &Path, setup: &Setup, monitor: &Monitor) -> Result<Box<dyn Bench>, LanguageError> {
        Ok(Box::new(bench::GoBench::prepare(&Module::open(repository)?, setup, monitor)?))
    }
}
