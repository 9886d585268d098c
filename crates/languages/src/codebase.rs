//! A project's repositories, read as one body of code.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use proviso_domain::{Code, CodeIndex, FunctionId, Monitor, counted};

use crate::benches::{Benches, Station};
use crate::layout::Layout;
use crate::text::{Names, in_folder};
use crate::{Bench, LanguageError, Prepare, Reading, Setup, Shortcuts};

/// Folders, each under a name of its own.
#[derive(Clone, Debug)]
pub struct Repositories(Vec<(String, PathBuf)>);

pub struct Codebase {
    parts: Vec<Part>,
    /// The parts that could not be read, each with its cause.
    pub warnings: Vec<String>,
    /// The code that is in no part.
    pub notes: Vec<String>,
}

struct Part {
    index: CodeIndex,
    /// The index as its adapter made it, where that differs in paths or ids.
    own: Option<CodeIndex>,
    language: &'static str,
    /// The id that its adapter knows each function by.
    ids: HashMap<FunctionId, FunctionId>,
    prepare: Prepare,
}

impl Repositories {
    pub fn at(folder: impl AsRef<Path>) -> Self {
        Self::of([folder])
    }

    /// Each is named after its folder.
    pub fn of(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.into());
        let name = |folder: &Path| real(folder).file_name().unwrap_or("repository".as_ref()).to_string_lossy().into();
        let folders = folders.into_iter().map(|folder| folder.as_ref().to_owned()).unique_by(|folder| real(folder));
        Self::named(folders.map(|folder| (name(&folder), folder)))
    }

    pub fn named(folders: impl IntoIterator<Item = (String, PathBuf)>) -> Self {
        let mut names = Names::default();
        let claim = |(name, folder): (String, _)| (names.claim_as(&name, |copy| format!("{name}-{copy}")), folder);
        Self(folders.into_iter().map(claim).collect())
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(_, folder)| folder.as_path())
    }

    pub fn named_folders(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.0.iter().map(|(name, folder)| (name.as_str(), folder.as_path()))
    }

    /// Each with what the paths of its files start with.
    pub fn tops(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.named_folders().map(|(name, folder)| (if self.0.len() > 1 { name } else { "" }, folder))
    }

    /// What they are written in, going by the names of their files.
    pub fn languages(&self) -> Result<Vec<&'static str>, LanguageError> {
        let layouts: Vec<_> = self.folders().map(Layout::of).try_collect()?;
        Ok(layouts.iter().flat_map(|it| &it.sites).map(|(language, _)| language.ecosystem().name).unique().collect())
    }
}

impl Codebase {
    /// Runs nothing. A part that cannot be read is a warning, unless it leaves its repository with none.
    pub fn read(repositories: &Repositories) -> Result<Self, LanguageError> {
        Self::read_with(repositories, &Shortcuts::default())
    }

    pub fn read_with(repositories: &Repositories, shortcuts: &Shortcuts) -> Result<Self, LanguageError> {
        let (mut codebase, mut taken) = (Self::of(Vec::new()), HashSet::new());
        for (top, repository) in repositories.tops() {
            let (layout, before) = (Layout::of(repository)?, codebase.parts.len());
            let mut failures = Vec::new();
            for (language, mut site) in layout.sites {
                site.shortcuts = shortcuts.clone();
                let (ecosystem, root) = (language.ecosystem(), site.root.clone());
                let folder = in_folder(top, &site.folder).trim_end_matches('/').to_owned();
                let name = [ecosystem.name, &folder].iter().filter(|it| !it.is_empty()).join(" in ");
                match language.read(site) {
                    Ok(Reading { index, prepare }) => {
                        let is_moved = !folder.is_empty() || index.functions.keys().any(|id| taken.contains(id));
                        let own = is_moved.then(|| index.clone());
                        let mut index = CodeIndex { name, folder, root, ..index };
                        let ids = match is_moved {
                            true => place(&mut index, ecosystem.table, &mut taken),
                            false => {
                                taken.extend(index.functions.keys().cloned());
                                index.functions.keys().map(|id| (id.clone(), id.clone())).collect()
                            }
                        };
                        codebase.parts.push(Part { index, own, language: ecosystem.name, ids, prepare });
                    }
                    Err(cause) => failures.push((name, cause)),
                }
            }
            if codebase.parts.len() == before {
                return Err(failures.remove(0).1);
            }
            let failures = failures.into_iter().filter(|(_, cause)| !matches!(cause, LanguageError::NoCode(..)));
            codebase.warnings.extend(failures.map(|(name, cause)| unchecked(&name, &cause)));
            codebase.notes.extend(layout.notes);
        }
        Ok(codebase)
    }

    pub fn indexes(&self) -> impl Iterator<Item = &CodeIndex> {
        self.parts.iter().map(|part| &part.index)
    }

    /// `12 Go functions, 30 Python functions`.
    pub fn summary(&self) -> String {
        let count = |language| self.parts.iter().filter(move |it| it.language == language).map(|it| it.ids.len()).sum();
        let languages = self.parts.iter().map(|part| part.language).unique();
        languages.map(|language| counted(count(language), &format!("{language} function"))).join(", ")
    }

    pub fn into_code(self) -> Code {
        Code { parts: self.parts.into_iter().map(|part| part.index).collect() }
    }

    /// One for each part.
    pub fn split(self) -> impl Iterator<Item = Self> {
        self.parts.into_iter().map(|part| Self::of(vec![part]))
    }

    /// Copies each part, fetches its dependencies and shows that it builds. One that fails costs the others nothing.
    pub fn prepare(self, setup: &Setup, monitor: &Monitor) -> Result<(Code, Box<dyn Bench>), LanguageError> {
        let (mut code, mut stations, mut failures) = (Code::default(), Vec::new(), Vec::new());
        for Part { mut index, own, ids, prepare, .. } in self.parts {
            let bench = match prepare(own.unwrap_or_else(|| index.clone()), setup, monitor) {
                Err(cause @ (LanguageError::Cancelled | LanguageError::Sandbox(_))) => return Err(cause),
                Err(cause) => {
                    let warning = unchecked(&index.name, &cause);
                    index.warnings.push(warning.clone());
                    index.is_unbuilt = true;
                    failures.push((index.name.clone(), cause));
                    Err(warning)
                }
                Ok(bench) => Ok(bench),
            };
            stations.push(Station {
                name: index.name.clone(),
                folder: index.folder.clone(),
                files: index.files.clone(),
                ids,
                bench,
            });
            code.parts.push(index);
        }
        if failures.len() == stations.len() {
            let (name, cause) = failures.remove(0);
            return Err(if failures.is_empty() { cause } else { LanguageError::InPart(name, cause.into()) });
        }
        code.parts[0].warnings.splice(..0, self.warnings);
        Ok((code, Box::new(Benches::new(stations))))
    }

    fn of(parts: Vec<Part>) -> Self {
        Self { parts, warnings: Vec::new(), notes: Vec::new() }
    }
}

fn unchecked(part: &str, cause: &LanguageError) -> String {
    format!("The {part} was not checked, because {cause}")
}

/// Makes its paths and ids those of the whole project. An id changes only where an earlier part has it, so that
/// connecting another repository breaks no binding.
fn place(index: &mut CodeIndex, language: &str, taken: &mut HashSet<FunctionId>) -> HashMap<FunctionId, FunctionId> {
    let folder = index.folder.clone();
    let mut claim = |id: &FunctionId| {
        let longer = [folder.clone(), in_folder(&folder, language)].into_iter().filter(|start| !start.is_empty());
        let mut ids = [id.clone()].into_iter().chain(longer.map(|start| format!("{start}:{id}").into()));
        ids.find(|id| taken.insert(id.clone())).unwrap_or_else(|| id.clone())
    };
    let ids: HashMap<_, _> = index.functions.keys().map(|id| (id.clone(), claim(id))).collect();
    let moved = |file: &mut String| *file = in_folder(&folder, file);
    let functions = std::mem::take(&mut index.functions).into_values().map(|mut function| {
        function.id = ids[&function.id].clone();
        function.uses.calls = function.uses.calls.iter().map(|id| ids.get(id).unwrap_or(id).clone()).collect();
        moved(&mut function.listing.file);
        (function.id.clone(), function)
    });
    index.functions = functions.collect();
    index.types.values_mut().for_each(|it| moved(&mut it.extent.file));
    index.constants.values_mut().for_each(|it| moved(&mut it.extent.file));
    index.files = index.files.iter().map(|file| in_folder(&folder, file)).collect();
    index.warnings.iter_mut().for_each(moved);
    ids.into_iter().map(|(own, shared)| (shared, own)).collect()
}
