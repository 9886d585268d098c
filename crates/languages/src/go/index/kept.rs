//! Keeps a large module's index between runs, so that an edit inside functions costs only their packages.
//!
//! A declaration can change what a name means anywhere, so any other edit has the whole module read again.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, Constant, Function, Shape, Symbol, TypeDef, digest};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::scope::FileScope;
use super::values::value_specs;
use super::walk::Meaning;
use super::{Declarations, FUNCTIONS, extent, outline};
use crate::go::module::Module;
use crate::go::syntax::SourceFile;
use crate::syntax::folder_of;

/// A smaller module is indexed before its file would be read.
const MIN_FILES: usize = 100;
/// What is kept is never updated, only replaced, so the edits add up until there are more than this.
const MAX_CHANGED_FILES: usize = 50;
/// The functions are stored in parts, which are decoded side by side.
const FUNCTIONS_PER_PART: usize = 2000;

/// Where one module's index is kept.
pub struct Shelf {
    file: PathBuf,
    /// Of each file's text, by its path.
    digests: BTreeMap<String, String>,
}

/// The first part of the file. `Names` and the functions follow it.
#[derive(Serialize, Deserialize)]
struct Contents {
    /// For each file, the digests of its text and of its outline.
    digests: BTreeMap<String, [String; 2]>,
    lengths: Vec<usize>,
    packages: BTreeMap<String, String>,
    libraries: BTreeMap<String, String>,
    warnings: Vec<String>,
}

type Names = (Vec<(Symbol, TypeDef)>, Vec<(Symbol, Constant)>, Vec<(Symbol, Meaning)>, Vec<(Symbol, Option<CodeType>)>);

impl Shelf {
    /// It goes by the module's name and its files' contents, so a fresh checkout finds it too.
    pub fn of(module: &Module, texts: &[(String, String)]) -> Option<Self> {
        let folder = module.site.shortcuts.cache_dir.as_ref().filter(|_| texts.len() >= MIN_FILES)?;
        let members = module.members.iter().flat_map(|member| [member.folder.as_str(), &member.path]);
        let file = folder.join("go-index").join(digest(members.chain([env!("CARGO_PKG_VERSION")])));
        Some(Self { file, digests: texts.par_iter().map(|(path, text)| (path.clone(), digest([text]))).collect() })
    }

    /// A cache that cannot be written costs only time.
    pub(super) fn keep(&self, index: &CodeIndex, declarations: &Declarations<'_>, files: &[SourceFile]) {
        let alias = |(symbol, (spec, scope)): (_, &super::Declared<'_>)| {
            let target = spec.field("type").filter(|_| spec.kind() == "type_alias");
            (symbol, target.map(|it| declarations.types.resolve(it, scope)))
        };
        let types = declarations.types.specs.iter().map(alias).collect_vec();
        let names = (
            Vec::from_iter(&index.types),
            Vec::from_iter(&index.constants),
            Vec::from_iter(&declarations.values),
            types,
        );
        let functions = index.functions.values().collect_vec();
        let (names, mut parts): (_, Vec<_>) =
            rayon::join(|| encoded(&names), || functions.par_chunks(FUNCTIONS_PER_PART).map(encoded).collect());
        parts.insert(0, names);
        let both = |file: &SourceFile| (file.path.clone(), [self.digests[&file.path].clone(), declared(file)]);
        let contents = encoded(&Contents {
            digests: files.par_iter().map(both).collect(),
            lengths: parts.iter().map(Vec::len).collect(),
            packages: index.packages.clone(),
            libraries: index.libraries.clone(),
            warnings: index.warnings.clone(),
        });
        let written = || -> std::io::Result<()> {
            let folder = self.file.parent().expect("it is in a folder");
            let mut draft = fs::create_dir_all(folder).and_then(|()| tempfile::NamedTempFile::new_in(folder))?;
            [contents].iter().chain(&parts).try_for_each(|part| draft.write_all(part))?;
            Ok(draft.persist(&self.file).map(drop)?)
        };
        _ = written();
    }

    /// The kept index with today's bodies in it, if nothing else has changed.
    pub fn updated(&self, module: &Module, texts: &[(String, String)]) -> Option<CodeIndex> {
        let bytes = fs::read(&self.file).ok()?;
        let mut rest = &bytes[..];
        let Contents { digests, lengths, packages, libraries, warnings } = rmp_serde::from_read(&mut rest).ok()?;
        let changed = self.digests.iter().filter(|(path, own)| digests.get(*path).is_none_or(|it| it[0] != **own));
        let changed: HashSet<_> = changed.map(|(path, _)| path.as_str()).collect();
        if changed.len() > MAX_CHANGED_FILES || !digests.keys().eq(self.digests.keys()) {
            return None;
        }
        // A function's type parameters may lean on any file of its package.
        let folders: HashSet<_> = changed.iter().map(|path| folder_of(path)).collect();
        let beside = texts.iter().filter(|(path, _)| folders.contains(folder_of(path))).collect_vec();
        let files: Vec<_> = beside.par_iter().map(|(path, text)| outline(path, text)).collect();
        files.iter().all(|file| declared(file) == digests[&file.path][1]).then_some(())?;

        let parts: Vec<_> = lengths.iter().map(|length| rest.split_off(..*length)).collect::<Option<_>>()?;
        let (names, functions) = parts.split_first()?;
        let decode = |part: &&[u8]| rmp_serde::from_slice::<Vec<Function>>(part).ok();
        let (names, functions) = rayon::join(
            || rmp_serde::from_slice::<Names>(names),
            || functions.par_iter().map(decode).collect::<Option<Vec<_>>>(),
        );
        let (types, constants, values, aliases) = names.ok()?;
        let index = CodeIndex {
            functions: functions?.into_iter().flatten().map(|it| (it.id.clone(), it)).collect(),
            types: types.into_iter().collect(),
            constants: constants.into_iter().collect(),
            libraries,
            ..CodeIndex::default()
        };
        let scopes = FileScope::of_each(module, &files, &packages);
        let mut declarations = Declarations { index, values: values.into_iter().collect(), ..Declarations::default() };
        declarations.types.kept = aliases.into_iter().collect();
        declarations.restore(&scopes);
        let is_standing = |warning: &String| !beside.iter().any(|(path, _)| warning.starts_with(&format!("{path}:")));
        let fresh = declarations.read_bodies(&scopes, &beside, module);
        let warnings = warnings.into_iter().filter(is_standing).chain(fresh).collect();
        Some(CodeIndex { packages: packages.clone(), warnings, ..std::mem::take(&mut declarations.index) })
    }
}

impl<'a> Declarations<'a> {
    /// Makes the tables of names again, and moves the declarations of these files to their new lines.
    fn restore(&mut self, scopes: &'a [FileScope<'a>]) {
        let functions = std::mem::take(&mut self.index.functions);
        functions.values().for_each(|function| self.name(function));
        self.index.functions = functions;
        let fields = self.index.types.iter().filter_map(|(symbol, definition)| match &definition.shape {
            Shape::Struct(fields) => Some((
                symbol.clone(),
                fields.iter().map(|it| (it.name.clone(), it.ty.clone())).collect::<HashMap<_, _>>(),
            )),
            _ => None,
        });
        self.fields = fields.collect();

        for (node, scope) in scopes.iter().flat_map(|scope| scope.file.declarations().map(move |node| (node, scope))) {
            match node.kind() {
                "type_declaration" => node.children().for_each(|spec| {
                    let symbol = scope.symbol(spec.field_text("name"));
                    self.index.types.entry(symbol.clone()).and_modify(|it| it.extent = extent(spec, scope));
                    self.types.specs.insert(symbol, (spec, scope));
                }),
                "const_declaration" | "var_declaration" => value_specs(node).iter().for_each(|spec| {
                    self.index
                        .constants
                        .entry(scope.symbol(spec.name))
                        .and_modify(|it| it.extent = extent(node, scope));
                }),
                _ => {}
            }
        }
    }
}

/// The digest of an outline, however long its bodies were.
fn declared(outline: &SourceFile) -> String {
    let bodies = outline.declarations().filter(|it| FUNCTIONS.contains(&it.kind())).filter_map(|it| it.field("body"));
    let edges = bodies.flat_map(|body| [body.bytes().start, body.bytes().end]);
    digest(
        [0].into_iter().chain(edges).chain([outline.text.len()]).tuples().map(|(start, end)| &outline.text[start..end]),
    )
}

fn encoded(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    rmp_serde::to_vec(value).expect("an index is plain data")
}
