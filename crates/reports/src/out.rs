//! The `--out` folder. It keeps a record of the tests written there, so that a later run removes those and no others.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use proviso_domain::{Checked, Exchange, TestFile, digest};

use crate::{Format, Subject, patch};

/// Language adapters know an output folder inside a repository by this file, and do not take it for source.
const RECORD: &str = ".proviso-out";
const TESTS: &str = "tests";
const TRANSCRIPT: &str = "transcript.json";

/// The digest of each test file, by its path under `tests/`.
type Record = BTreeMap<String, String>;

#[derive(Debug, thiserror::Error)]
pub enum OutError {
    #[error("cannot write to {0}: {1}")]
    Io(PathBuf, io::Error),
    #[error("{0} is the repository itself, which Proviso never changes: give --out a folder of its own")]
    IsRepository(PathBuf),
    #[error("{0} is in the way, and is not as Proviso wrote it: move it, or give --out another folder")]
    InTheWay(PathBuf),
    #[error("the test file {0:?} would lie outside the output folder")]
    Escapes(String),
}

/// Creates the folder, and refuses now what would fail after the run.
pub fn prepare_out(out: &Path, repository: &Path) -> Result<(), OutError> {
    fs::create_dir_all(out).map_err(failed(out))?;
    if repository.canonicalize().ok() == Some(out.canonicalize().map_err(failed(out))?) {
        return Err(OutError::IsRepository(out.to_owned()));
    }
    // Writing the record back shows that the folder can be written to.
    write_record(out, &inspect(out)?)
}

/// Writes `tests/`, `tests.patch`, `report.json` and `knowledge.json`. When it refuses, it has changed no file.
pub fn write_out(out: &Path, checked: &Checked, knowledge_json: &str) -> Result<(), OutError> {
    let tests = out.join(TESTS);
    fs::create_dir_all(out).map_err(failed(out))?;
    let earlier = inspect(out)?;
    for file in &checked.tests {
        let path = test_path(out, &file.path)?;
        if path.exists() && !earlier.contains_key(&file.path) {
            return Err(OutError::InTheWay(path));
        }
    }
    for name in earlier.keys() {
        let path = tests.join(name);
        fs::remove_file(&path).map_err(failed(&path))?;
        // A folder that still holds something stays.
        _ = path.ancestors().skip(1).take_while(|folder| *folder != tests).try_for_each(fs::remove_dir);
    }
    write_record(out, &checked.tests.iter().map(|file| (file.path.clone(), digest([&file.text]))).collect())?;
    fs::create_dir_all(&tests).map_err(failed(&tests))?;
    for file in &checked.tests {
        write(&tests.join(&file.path), &file.text)?;
    }
    write(&out.join("tests.patch"), &patch(&checked.tests))?;
    write(&out.join("knowledge.json"), knowledge_json)?;
    write(&out.join("report.json"), &(serde_json::to_string_pretty(&checked.report).expect("plain data") + "\n"))
}

/// One file in each format.
pub fn write_reports(out: &Path, subject: Subject<'_>) -> Result<(), OutError> {
    Format::ALL.into_iter().try_for_each(|format| write(&out.join(format.file_name()), &format.write(subject)))
}

/// Those that the last run wrote.
pub fn read_tests(out: &Path) -> Result<Vec<TestFile>, OutError> {
    let read = |path: String| {
        let file = out.join(TESTS).join(&path);
        Ok(TestFile { text: fs::read_to_string(&file).map_err(failed(&file))?, path })
    };
    inspect(out)?.into_keys().map(read).collect()
}

/// Writes the run's calls to a model. Without any, an earlier run's transcript goes.
pub fn write_transcript(out: &Path, exchanges: &[Exchange]) -> Result<(), OutError> {
    let path = out.join(TRANSCRIPT);
    match exchanges {
        [] if path.exists() => fs::remove_file(&path).map_err(failed(&path)),
        [] => Ok(()),
        _ => write(&path, &(serde_json::to_string_pretty(exchanges).expect("plain data") + "\n")),
    }
}

/// The earlier run's tests that are still there. Fails if writing would destroy someone's work.
fn inspect(out: &Path) -> Result<Record, OutError> {
    let record = fs::read(out.join(RECORD)).ok().and_then(|json| serde_json::from_slice::<Record>(&json).ok());
    let names = [RECORD, TESTS, "tests.patch", "knowledge.json", "report.json", TRANSCRIPT];
    for name in names.into_iter().chain(Format::ALL.map(Format::file_name)) {
        let path = out.join(name);
        let Ok(found) = path.symlink_metadata() else { continue };
        let is_usable = match name {
            TESTS => found.is_dir(),
            _ => found.is_file() && (record.is_some() || has_format(&path)),
        };
        if !is_usable {
            return Err(OutError::InTheWay(path));
        }
    }
    let mut present = Record::new();
    for (name, written) in record.unwrap_or_default() {
        let path = test_path(out, &name)?;
        match fs::read(&path) {
            Ok(text) if digest([&text]) == written => _ = present.insert(name, written),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            _ => return Err(OutError::InTheWay(path)),
        }
    }
    Ok(present)
}

/// Whether a file is one of Proviso's, such as what `proviso extract` printed.
fn has_format(path: &Path) -> bool {
    let json = fs::read(path).ok().and_then(|json| serde_json::from_slice::<serde_json::Value>(&json).ok());
    json.is_some_and(|json| json["format"].is_u64())
}

/// A path under `tests/` that leaves it neither by `..` nor by a link.
fn test_path(out: &Path, name: &str) -> Result<PathBuf, OutError> {
    let mut path = out.join(TESTS);
    for component in Path::new(name).components() {
        path.push(component);
        if !matches!(component, Component::Normal(_)) || path.is_symlink() {
            return Err(OutError::Escapes(name.to_owned()));
        }
    }
    Ok(path)
}

fn write_record(out: &Path, record: &Record) -> Result<(), OutError> {
    write(&out.join(RECORD), &serde_json::to_string_pretty(record).expect("plain data"))
}

fn write(path: &Path, text: &str) -> Result<(), OutError> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)).map_err(failed(path))
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> OutError {
    move |cause| OutError::Io(path.to_owned(), cause)
}
