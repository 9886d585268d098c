//! The Go adapter.

mod bench;
mod constraints;
mod crash;
mod files;
mod given;
mod idiom;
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

use crate::layout::Site;
use crate::scripts::Idiom;
use crate::{Ecosystem, Language, LanguageError, Reading};
use module::Module;

pub struct Go;

impl Language for Go {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem {
            name: "Go",
            table: "go",
            options: &["tags", "generate"],
            manifests: &["go.mod", "go.work"],
            shares_a_copy: true,
        }
    }

    fn is_source(&self, path: &str) -> bool {
        path.ends_with(".go")
    }

    fn grammar(&self, _: &str) -> tree_sitter::Language {
        tree_sitter_go::LANGUAGE.into()
    }

    fn idiom(&self) -> &'static dyn Idiom {
        &Self
    }

    fn read(&self, site: Site) -> Result<Reading, LanguageError> {
        let module = Module::open(site)?;
        let index = index::build(&module)?;
        Ok(Reading {
            index,
            prepare: Box::new(move |index, setup, monitor| {
                Ok(Box::new(bench::GoBench::prepare(&module, index, setup, monitor)?))
            }),
        })
    }
}
