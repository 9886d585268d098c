//! Go modules on disk: each go.mod, and the files that belong to them.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::constraints;
use super::syntax::SourceFile;
use crate::LanguageError;
use crate::layout::Site;
use crate::syntax::folder_of;

/// Only generated files are larger.
const MAX_FILE_BYTES: u64 = 8 << 20;
/// A folder that holds this is the output of an earlier run.
const OUTPUT_MARK: &str = ".proviso-out";

/// Every module of a repository. They are indexed as one, and each is built in its own folder.
#[derive(Clone)]
pub struct Module {
    pub root: PathBuf,
    pub site: Site,
    pub members: Vec<Member>,
    /// The folders that its go.work uses.
    pub workspace: Vec<String>,
}

#[derive(Clone)]
pub struct Member {
    pub folder: String,
    /// The import path of that folder.
    pub path: String,
    /// The oldest Go that builds it.
    pub go_version: Option<String>,
    pub has_requirements: bool,
}

impl Module {
    pub fn open(site: Site) -> Result<Self, LanguageError> {
        let root = &site.root.clone();
        if root.join("go.mod").is_symlink() {
            return Err(LanguageError::Manifest(
                root.join("go.mod"),
                "it is a symbolic link, and links are not followed".into(),
            ));
        }
        let work = Some(root.join("go.work"))
            .filter(|it| !it.is_symlink())
            .and_then(|it| fs::read_to_string(it).ok())
            .unwrap_or_default();
        let used = work
            .lines()
            .filter(|line| !line.contains("=>"))
            .flat_map(|line| line.split("//").next().unwrap_or(line).split_whitespace());
        let workspace = used
            .filter(|word| !["use", "(", ")"].contains(word))
            .map(|it| it.trim_matches(['"', '.', '/']).to_owned())
            .collect();
        let mut module = Self { root: root.to_owned(), site, members: Vec::new(), workspace };
        for manifest in
            module.files().flatten().filter(|path| path.rsplit('/').next() == Some("go.mod")).collect::<Vec<_>>()
        {
            let file = root.join(&manifest);
            let text = fs::read_to_string(&file).map_err(LanguageError::io(&file))?;
            let path = directive(&text, "module")
                .ok_or_else(|| LanguageError::Manifest(file, "it has no `module` line".into()))?;
            module.members.push(Member {
                folder: folder_of(&manifest).into(),
                path: path.to_owned(),
                go_version: directive(&text, "go").map(str::to_owned),
                has_requirements: text.lines().any(|line| line.trim_start().starts_with("require")),
            });
        }
        module.members.sort_by_key(|member| member.folder.len());
        if module.members.is_empty() {
            return Err(LanguageError::Toolchain {
                language: "Go",
                cause: "there is no go.mod; run `go mod init`".into(),
            });
        }
        Ok(module)
    }

    /// The innermost module round a folder, and the rest of the way.
    fn find<'f>(&self, folder: &'f str) -> Option<(&Member, &'f str)> {
        self.members
            .iter()
            .rev()
            .find_map(|member| Some((member, Path::new(folder).strip_prefix(&member.folder).ok()?.to_str()?)))
    }

    pub fn member_of(&self, folder: &str) -> &Member {
        self.find(folder).map_or(&self.members[0], |(member, _)| member)
    }

    /// The import path of the package in a folder.
    pub fn import_path(&self, folder: &str) -> String {
        let (member, rest) = self.find(folder).unwrap_or((&self.members[0], folder));
        format!("{}/{rest}", member.path).trim_end_matches('/').into()
    }

    /// What GOWORK is for a module: the workspace only if it is a part of that.
    pub fn work_file(&self, member: &Member) -> PathBuf {
        if self.workspace.contains(&member.folder) { self.root.join("go.work") } else { "off".into() }
    }

    /// Parses the wanted files that the toolchain would build here, in the order of their paths.
    /// One that cannot be read gives a warning in its place.
    pub fn parse(&self, wanted: impl Fn(&str) -> bool + Sync) -> Vec<Result<SourceFile, String>> {
        let texts = self.read(self.paths().into_iter().filter(|path| path.as_deref().map_or(true, &wanted)).collect());
        texts.into_par_iter().map(|text| text.map(|(path, text)| super::syntax::parse(path, text))).collect()
    }

    /// The same, as each one's path and text.
    pub fn read(&self, paths: Vec<Result<String, String>>) -> Vec<Result<(String, String), String>> {
        paths.into_par_iter().filter_map(|path| path.and_then(|path| self.read_one(path)).transpose()).collect()
    }

    pub fn paths(&self) -> Vec<Result<String, String>> {
        let is_source = |path: &String| {
            path.ends_with(".go") && constraints::allow_name(path) && self.find(folder_of(path)).is_some()
        };
        self.files().filter(|path| path.as_ref().map_or(true, is_source)).collect()
    }

    fn files(&self) -> impl Iterator<Item = Result<String, String>> {
        let walk = WalkDir::new(&self.root).sort_by_file_name().into_iter();
        walk.filter_entry(|entry| entry.depth() == 0 || belongs(entry)).filter_map(|entry| match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let path = entry.path().strip_prefix(&self.root).ok()?.to_str()?;
                self.site.holds(path).then(|| Ok(path.to_owned()))
            }
            Ok(_) => None,
            Err(cause) => Some(Err(cause.to_string())),
        })
    }

    fn read_one(&self, path: String) -> Result<Option<(String, String)>, String> {
        let file = self.root.join(&path);
        if fs::metadata(&file).is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
            return Err(format!("{path} was skipped: it is larger than {} MB", MAX_FILE_BYTES >> 20));
        }
        let text = fs::read_to_string(file).map_err(|cause| format!("{path} was skipped: {cause}"))?;
        Ok(constraints::allow_text(&text, &self.site.options.tags).then_some((path, text)))
    }
}

/// What `./...` covers.
fn belongs(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_foreign =
        || matches!(&*name, "vendor" | "testdata" | "node_modules") || entry.path().join(OUTPUT_MARK).exists();
    !(name.starts_with(['.', '_']) || entry.file_type().is_dir() && is_foreign())
}

/// The argument of a directive of go.mod that occurs once.
fn directive<'a>(manifest: &'a str, name: &str) -> Option<&'a str> {
    let mut lines = manifest.lines().map(|line| line.split("//").next().unwrap_or(line).split_whitespace());
    let mut words = lines.find_map(|mut words| (words.next() == Some(name)).then_some(words))?;
    let argument = match words.next()? {
        "(" => lines.flatten().next()?,
        word => word,
    };
    Some(argument.trim_matches(['"', '`']))
}
