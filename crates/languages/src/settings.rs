//! `proviso.toml`: what a repository says of itself where Proviso would guess wrong.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use proviso_sandbox::Job;
use serde::Deserialize;

use crate::{LANGUAGES, LanguageError};

pub const FILE: &str = "proviso.toml";
const COMMON_OPTIONS: [&str; 2] = ["folders", "env"];

#[derive(Default)]
pub struct Settings {
    pub ignore: Vec<String>,
    /// By the language's table.
    pub languages: BTreeMap<String, Options>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Where the language's projects are, if not wherever a manifest is.
    pub folders: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    pub tags: Vec<String>,
    pub install: Option<Script>,
    pub generate: Option<Script>,
    pub build: Option<Script>,
    pub test: Option<Script>,
    pub format: Option<Script>,
}

/// A line for the shell. The repository wrote it, so it only ever runs in the sandbox.
#[derive(Clone, Deserialize)]
pub struct Script(pub String);

impl Settings {
    pub fn read(repository: &Path) -> Result<Self, LanguageError> {
        let file = repository.join(FILE);
        match file.symlink_metadata() {
            Err(_) => Ok(Self::default()),
            Ok(found) if !found.is_file() => Err(LanguageError::Manifest(file, "it is a link or a folder".into())),
            Ok(_) => {
                let text = fs::read_to_string(&file).map_err(LanguageError::io(&file))?;
                Self::parse(&text, repository).map_err(|cause| LanguageError::Manifest(file, cause))
            }
        }
    }

    fn parse(text: &str, repository: &Path) -> Result<Self, String> {
        let mut settings = Self::default();
        for (key, value) in text.parse::<toml::Table>().map_err(|cause| cause.to_string())? {
            let wrong = |cause: toml::de::Error| format!("{key}: {}", cause.to_string().trim().replace('\n', " "));
            if key == "ignore" {
                settings.ignore = folders(value.try_into().map_err(wrong)?)?;
                continue;
            }
            let ecosystems = LANGUAGES.map(|language| language.ecosystem());
            let Some(ecosystem) = ecosystems.iter().find(|it| it.table == key) else {
                let tables = ecosystems.map(|it| format!("[{}]", it.table)).join(", ");
                return Err(format!("there is no `{key}`; it takes `ignore`, {tables}"));
            };
            let known = [&COMMON_OPTIONS, ecosystem.options].concat();
            if let Some(other) =
                value.as_table().and_then(|table| table.keys().find(|it| !known.contains(&it.as_str())))
            {
                return Err(format!("[{key}] has no `{other}`; it takes {}", known.join(", ")));
            }
            let mut options: Options = value.try_into().map_err(wrong)?;
            options.folders = options.folders.map(folders).transpose()?;
            let is_real = |folder: &&String| {
                let real = repository.canonicalize().ok().zip(repository.join(folder).canonicalize().ok());
                real.is_some_and(|(top, own)| own.is_dir() && own == top.join(folder))
            };
            if let Some(folder) = options.folders.iter().flatten().find(|folder| !is_real(folder)) {
                return Err(format!("[{key}] names {folder}, which is a link or no folder"));
            }
            if let Some(name) = options.env.keys().chain(&options.tags).find(|name| !is_name(name)) {
                return Err(format!("[{key}] has “{name}”, where a name has only letters, digits, `_` and `.`"));
            }
            settings.languages.insert(key, options);
        }
        Ok(settings)
    }
}

impl Script {
    /// In place of a job's program. The job's arguments follow the script's own.
    pub fn instead_of(&self, mut job: Job) -> Job {
        // Only that one file is shown, since the repository chooses which.
        let first = self.0.split_whitespace().next().filter(|name| !name.contains('/'));
        let found = first.and_then(|name| which::which(name).ok()?.canonicalize().ok());
        let path = job.environment.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path.to_string_lossy());
        let own = found.as_deref().and_then(Path::parent).unwrap_or(Path::new("/bin"));
        let path = format!("{}:{}", path.as_deref().unwrap_or("/usr/bin:/bin"), own.display());
        job.readable.extend(found);
        job.arguments.splice(..0, ["-c".into(), format!("{} \"$@\"", self.0.trim()).into(), "sh".into()]);
        Job { program: "/bin/sh".into(), ..job }.variable("PATH", path)
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
}

/// Without `./` or a slash at the end.
fn folders(written: Vec<String>) -> Result<Vec<String>, String> {
    let plain = |path: String| {
        let parts = Path::new(&path).components().filter(|part| *part != Component::CurDir);
        let names = parts.map(|part| if let Component::Normal(name) = part { name.to_str() } else { None });
        let names: Option<Vec<_>> = names.collect();
        names.map(|names| names.join("/")).ok_or(format!("{path} does not lie inside the repository"))
    };
    written.into_iter().map(plain).collect()
}
