//! Finds a repository's parts: which languages it holds, and where.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use proviso_domain::counted;

use crate::Shortcuts;
use crate::common::{files_under, is_aside, is_in_tests};
use crate::settings::{self, Options, Settings};
use crate::syntax::folder_of;
use crate::text::name_of;
use crate::{LANGUAGES, Language, LanguageError};

/// Where one part's code is.
#[derive(Clone)]
pub struct Site {
    /// The folder that is copied, and the way to it from the top of the repository.
    pub root: PathBuf,
    pub folder: String,
    pub options: Options,
    pub shortcuts: Shortcuts,
    /// These two are relative to the top of the repository.
    projects: Vec<String>,
    ignored: Vec<String>,
}

pub struct Layout {
    /// The largest first.
    pub sites: Vec<(&'static dyn Language, Site)>,
    /// The code that is in no part.
    pub notes: Vec<String>,
}

impl Site {
    /// Whether a file under the root belongs to the part.
    pub fn holds(&self, file: &str) -> bool {
        let file = Path::new(&self.folder).join(file);
        is_under(&file, &self.projects) && !is_under(&file, &self.ignored)
    }

    pub fn files(&self) -> Vec<String> {
        files_under(&self.root).into_iter().filter(|file| self.holds(file)).collect()
    }
}

impl Layout {
    /// A part is at each outermost manifest. Code with none counts only where it is the bulk of the repository, since
    /// most repositories have a few scripts in other languages.
    pub fn of(repository: &Path) -> Result<Self, LanguageError> {
        repository.read_dir().map_err(LanguageError::io(repository))?;
        let Settings { ignore, mut languages } = Settings::read(repository)?;
        let files = files_under(repository).into_iter().filter(|file| !is_under(file, &ignore)).collect_vec();
        let mut found = LANGUAGES.map(|language| {
            let options = languages.remove(language.ecosystem().table).unwrap_or_default();
            let projects = options.folders.clone().unwrap_or_else(|| projects_of(language, &files));
            let sources = files.iter().filter(|file| language.is_source(file) && !is_aside(file)).collect_vec();
            Found { language, options, projects, sources }
        });
        let claimed: usize = found.iter().map(|it| it.count_in(&it.projects)).sum();
        if let Some(bulk) = found.iter_mut().rev().max_by_key(|it| it.loose()).filter(|it| it.loose() > claimed) {
            bulk.projects = vec![String::new()];
        }

        let mut sites = Vec::new();
        for own in &found {
            let groups = match own.language.ecosystem().shares_a_copy {
                true => Vec::from_iter((!own.projects.is_empty()).then(|| (String::new(), own.projects.clone()))),
                false => own.projects.iter().map(|folder| (folder.clone(), vec![folder.clone()])).collect(),
            };
            for (folder, projects) in groups {
                let root = repository.components().chain(Path::new(&folder).components()).collect();
                let (size, options, ignored) = (own.count_in(&projects), own.options.clone(), ignore.clone());
                sites.push((
                    size,
                    own.language,
                    Site { root, folder, options, shortcuts: Shortcuts::default(), projects, ignored },
                ));
            }
        }
        if sites.is_empty() {
            return Err(LanguageError::Unsupported(repository.to_owned()));
        }
        let sites = sites.into_iter().sorted_by_key(|(size, ..)| std::cmp::Reverse(*size));
        Ok(Self {
            sites: sites.map(|(_, language, site)| (language, site)).collect(),
            notes: found.iter().filter_map(Found::note).collect(),
        })
    }
}

/// Whether a change to it can change what any of the code does: a manifest, a lock file, or Proviso's own settings.
pub fn is_build_file(path: &str) -> bool {
    let name = name_of(path);
    LANGUAGES.iter().any(|language| language.ecosystem().manifests.contains(&name))
        || [settings::FILE, "go.sum", "tsconfig.json", "gradle.properties", "libs.versions.toml"].contains(&name)
        || [".lock", ".lockfile", "-lock.json", "-lock.yaml"].iter().any(|end| name.ends_with(end))
}

struct Found<'a> {
    language: &'static dyn Language,
    options: Options,
    projects: Vec<String>,
    sources: Vec<&'a String>,
}

impl Found<'_> {
    fn count_in(&self, folders: &[String]) -> usize {
        self.sources.iter().filter(|file| is_under(file, folders)).count()
    }

    /// How many of its files are left out without anyone having said so.
    fn loose(&self) -> usize {
        if self.options.folders.is_some() { 0 } else { self.sources.len() - self.count_in(&self.projects) }
    }

    fn note(&self) -> Option<String> {
        let example = self.sources.iter().find(|file| !is_under(file, &self.projects)).filter(|_| self.loose() > 0)?;
        let ecosystem = self.language.ecosystem();
        Some(format!(
            "Left out, for want of a {}: {}, such as {example}. To check them, set `folders` under [{}] in {}.",
            ecosystem.manifests[0],
            counted(self.loose(), &format!("{} file", ecosystem.name)),
            ecosystem.table,
            settings::FILE,
        ))
    }
}

fn projects_of(language: &dyn Language, files: &[String]) -> Vec<String> {
    let manifests = language.ecosystem().manifests;
    let is_sample = |file: &str| is_aside(file) || is_in_tests(file) || file.contains("testdata/");
    let marked = files.iter().filter(|file| manifests.contains(&name_of(file)) && !is_sample(file));
    let mut projects = Vec::new();
    for folder in marked.map(|file| folder_of(file)).sorted_by_key(|folder| folder.len()) {
        if !is_under(folder, &projects) {
            projects.push(folder.to_owned());
        }
    }
    projects
}

fn is_under(path: impl AsRef<Path>, folders: &[String]) -> bool {
    folders.iter().any(|folder| path.as_ref().starts_with(folder))
}
