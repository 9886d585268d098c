//! The index of a large module, kept between runs, is always the one that a fresh reading gives.

use std::fs;

use itertools::Itertools;
use proviso_languages::{Codebase, Repositories, Shortcuts};
use tempfile::TempDir;

use crate::fixture::{index_of, repository, write};

const RATES: &str = "package rates

type Cents = int64

type Permit struct{ Zone int }

func (p Permit) Hourly() Cents { return Base + 20 }

// Base is where every rate starts.
const Base = 150

func Daily(p Permit) Cents { return p.Hourly() * 8 }
";

fn large_module() -> TempDir {
    let street = |at: usize| {
        format!(
            "-- street{at}/meter.go --\npackage street{at}\nimport \"example.test/town/rates\"\n\
             func Owed(p rates.Permit) rates.Cents {{ return p.Hourly() * {at} }}"
        )
    };
    let root = repository(&(0..100).map(street).join("\n"));
    write(root.path(), "rates/rates.go", RATES);
    root
}

fn afresh(root: &TempDir) -> String {
    format!("{:#?}", index_of(root))
}

fn with_cache(root: &TempDir, cache: &TempDir) -> String {
    let shortcuts = Shortcuts { cache_dir: Some(cache.path().into()), ..Shortcuts::default() };
    format!("{:#?}", Codebase::read_with(&Repositories::at(root), &shortcuts).unwrap().into_code().parts[0])
}

fn kept_file(cache: &TempDir) -> std::path::PathBuf {
    fs::read_dir(cache.path().join("go-index")).unwrap().exactly_one().ok().unwrap().unwrap().path()
}

#[test]
fn an_edit_inside_a_function_is_patched_in_and_any_other_has_all_read_again() {
    let (root, cache) = (large_module(), TempDir::new().unwrap());
    assert_eq!(with_cache(&root, &cache), afresh(&root));
    let kept = fs::read(kept_file(&cache)).unwrap();

    // It moves every later declaration, and calls something new.
    write(root.path(), "rates/rates.go", &RATES.replace(" return Base + 20 ", "\n\n\treturn Daily(p) + 35\n"));
    assert_eq!(with_cache(&root, &cache), afresh(&root));
    assert!(fs::read(kept_file(&cache)).unwrap() == kept);

    write(root.path(), "rates/rates.go", &RATES.replace("150", "175"));
    assert_eq!(with_cache(&root, &cache), afresh(&root));
    assert!(fs::read(kept_file(&cache)).unwrap() != kept);

    write(root.path(), "rates/rates.go", &RATES.replace("150", "175").replace("Base + 20", "(Base +"));
    assert_eq!(with_cache(&root, &cache), afresh(&root));
}

#[test]
fn a_kept_index_that_was_cut_short_is_made_again() {
    let (root, cache) = (large_module(), TempDir::new().unwrap());
    let whole = with_cache(&root, &cache);
    let bytes = fs::read(kept_file(&cache)).unwrap();
    fs::write(kept_file(&cache), &bytes[..bytes.len() - 100]).unwrap();
    assert_eq!(with_cache(&root, &cache), whole);
    assert_eq!(fs::metadata(kept_file(&cache)).unwrap().len(), bytes.len() as u64);
}
