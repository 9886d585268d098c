//! Times one pass over a Go module, for `bench/speed.py`: `parse FOLDER`, or `index FOLDER CACHE`.

use std::time::Instant;

use proviso_languages::{Codebase, Repositories, Shortcuts};
use rayon::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (arguments, start) = (Vec::from_iter(std::env::args().skip(1)), Instant::now());
    match &arguments[..] {
        [_, folder] => {
            let files = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
            let files = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == "go")));
            files.par_iter().try_for_each(|path| {
                let mut parser = tree_sitter::Parser::new();
                parser.set_language(&tree_sitter_go::LANGUAGE.into()).map_err(std::io::Error::other)?;
                std::fs::read(path).map(|text| drop(parser.parse(text, None)))
            })?;
        }
        [_, folder, cache] => {
            let shortcuts = Shortcuts { cache_dir: Some(cache.into()), ..Shortcuts::default() };
            // A run goes on with the index, so freeing it is no part of indexing.
            std::mem::forget(Codebase::read_with(&Repositories::at(folder), &shortcuts)?);
        }
        _ => return Err("give `parse FOLDER` or `index FOLDER CACHE`".into()),
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
