//! Which functions a change reaches. It errs towards more: a name that may mean a changed declaration is taken to.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::fs;
use std::ops::RangeInclusive;

use itertools::Itertools;
use proviso_domain::{Code, CodeIndex, Extent, FunctionId, Line, Symbol, Uses};
use proviso_languages::is_build_file;
use proviso_review::identifiers;

/// Nothing calls these by name. They run when their class, or their package, is used.
const CONSTRUCTORS: [&str; 3] = ["__init__", "__post_init__", "constructor"];
const PACKAGE_INITIALISER: &str = "init";

#[derive(Default)]
pub struct Reach {
    /// Each with the nearest line that changed.
    pub functions: BTreeMap<FunctionId, Line>,
    /// Those of every declaration that is reached.
    pub names: HashSet<String>,
}

/// Numbered, trimmed at the end, and without blank ones.
type Lines<'a> = Vec<(u32, &'a str)>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Function(&'a FunctionId),
    Type(&'a Symbol),
    Constant(&'a Symbol),
    /// What a file holds besides declarations, such as its imports.
    Rest(&'a str),
}

struct Declaration<'a> {
    key: Key<'a>,
    name: &'a str,
    package: &'a str,
    /// The type of a method.
    owner: Option<&'a str>,
    file: &'a str,
    lines: Lines<'a>,
    uses: Option<&'a Uses>,
}

impl Reach {
    /// `files` are those that differ, source or not.
    pub fn between(base: &Code, head: &Code, files: &[String]) -> Self {
        let (mut reach, nothing) = (Self::default(), CodeIndex::default());
        for index in &head.parts {
            let earlier = base.parts.iter().find(|it| it.name == index.name).unwrap_or(&nothing);
            let (old_texts, texts) = (sources(earlier), sources(index));
            let (old, new) = (declarations(earlier, &old_texts), declarations(index, &texts));
            let mut changed = edited(&old, &new);
            for file in files.iter().filter(|file| !index.files.contains(*file) && !earlier.files.contains(*file)) {
                let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
                let is_ours =
                    is_build_file(file) && (file.starts_with(&index.folder) || index.folder.starts_with(folder));
                let readers = new.iter().filter(|it| matches!(it.key, Key::Rest(_)));
                let readers = readers.filter(|it| is_ours || texts[it.file].contains(name));
                changed.extend(readers.map(|it| (it, Line { file: file.clone(), line: 1 })));
            }
            reach.spread(changed, &new, &texts);
        }
        reach.functions.retain(|id, _| head.function(id).is_some());
        reach
    }

    /// Breadth first, so that each function gets the nearest change.
    fn spread<'a>(&mut self, mut queue: Changed<'a>, all: &'a [Declaration<'a>], texts: &HashMap<&str, String>) {
        let words =
            |it: &'a Declaration<'a>| it.lines.iter().flat_map(|(_, line)| identifiers(line)).chain(it.owner).unique();
        let mentioning = all.iter().flat_map(|it| words(it).map(move |word| (word, it))).into_group_map();
        let used =
            |uses: &'a Uses| uses.calls.iter().map(Key::Function).chain(uses.constants.iter().map(Key::Constant));
        let using =
            all.iter().flat_map(|it| it.uses.into_iter().flat_map(used).map(move |key| (key, it))).into_group_map();
        let in_file = all.iter().into_group_map_by(|it| it.file);
        let mut seen: HashSet<_> = queue.iter().map(|(it, _)| &it.key).collect();
        while let Some((it, line)) = queue.pop_front() {
            let mut next: Vec<&Declaration<'_>> = using.get(&it.key).cloned().unwrap_or_default();
            let made = it.owner.filter(|owner| *owner == it.name || CONSTRUCTORS.contains(&it.name));
            let module = it.package.rsplit(['/', '.']).next().unwrap_or_default();
            // A method can be called through an interface, and a type's values passed on, by code that never imports them.
            let can_mean = |user: &&Declaration<'_>| {
                user.package == it.package
                    || it.owner.is_some()
                    || matches!(it.key, Key::Type(_))
                    || texts[user.file].contains(module)
            };
            let name = made.unwrap_or(it.name);
            next.extend(
                mentioning
                    .get(name)
                    .into_iter()
                    .flatten()
                    .copied()
                    .filter(can_mean)
                    .filter(|user| !matches!(user.key, Key::Rest(_))),
            );
            match it.key {
                Key::Rest(file) => next.extend(in_file.get(file).into_iter().flatten()),
                _ if it.name == PACKAGE_INITIALISER && it.owner.is_none() => {
                    next.extend(all.iter().filter(|other| other.package == it.package))
                }
                _ => {}
            }
            queue.extend(next.into_iter().filter(|user| seen.insert(&user.key)).map(|user| (user, line.clone())));
            self.names.insert(name.into());
            if let Key::Function(id) = it.key {
                self.functions.entry(id.clone()).or_insert(line);
            }
        }
    }
}

type Changed<'a> = VecDeque<(&'a Declaration<'a>, Line)>;

/// Those that are new, differ or have gone.
fn edited<'a>(old: &'a [Declaration<'a>], new: &'a [Declaration<'a>]) -> Changed<'a> {
    let mut earlier: HashMap<_, _> = old.iter().map(|it| (&it.key, it)).collect();
    let mut changed = Changed::new();
    for it in new {
        let before = earlier.remove(&it.key).map_or(&[][..], |old| &old.lines);
        let same = it.lines.iter().zip(before).take_while(|(a, b)| a.1 == b.1).count();
        if same < it.lines.len().max(before.len()) {
            let line = it.lines.get(same).or(it.lines.last()).map_or(1, |(number, _)| *number);
            changed.push_back((it, Line { file: it.file.into(), line }));
        }
    }
    let gone = old.iter().filter(|it| earlier.contains_key(&it.key) && !matches!(it.key, Key::Rest(_)));
    changed
        .extend(gone.map(|it| (it, Line { file: it.file.into(), line: it.lines.first().map_or(1, |first| first.0) })));
    changed
}

fn sources(index: &CodeIndex) -> HashMap<&str, String> {
    let read = |file: &str| String::from_utf8_lossy(&fs::read(index.path_of(file)).unwrap_or_default()).into_owned();
    index.files.iter().map(|file| (file.as_str(), read(file))).collect()
}

fn declarations<'a>(index: &'a CodeIndex, texts: &'a HashMap<&'a str, String>) -> Vec<Declaration<'a>> {
    let files: HashMap<_, _> =
        texts.iter().map(|(file, text)| (*file, text.lines().map(str::trim_end).collect_vec())).collect();
    let lines = |file: &str, range: RangeInclusive<u32>| -> Lines<'a> {
        let numbered =
            range.map_while(|number| Some((number, *files.get(file)?.get(number.checked_sub(1)? as usize)?)));
        numbered.filter(|(_, line)| !line.is_empty() && !is_comment(line)).collect()
    };
    let functions = index.functions.values().map(|function| {
        let (listing, (owner, name)) = (&function.listing, function.id.owner_and_name());
        let last = listing.line + listing.source.lines().count().saturating_sub(1) as u32;
        Declaration {
            key: Key::Function(&function.id),
            name,
            package: &function.symbol.package,
            owner: owner.strip_prefix(function.id.package()).and_then(|rest| rest.rsplit_once('.')).map(|(_, own)| own),
            file: &listing.file,
            lines: lines(&listing.file, listing.line..=last),
            uses: Some(&function.uses),
        }
    });
    let named = |key, symbol: &'a Symbol, Extent { file, first, last }: &'a Extent, uses| {
        let (name, package) = (&symbol.name, &symbol.package);
        Declaration { key, name, package, owner: None, file, lines: lines(file, *first..=*last), uses }
    };
    let constants =
        index.constants.iter().map(|(symbol, it)| named(Key::Constant(symbol), symbol, &it.extent, Some(&it.uses)));
    let mut all = functions.chain(constants).collect_vec();
    let places = |it: &Declaration<'a>| it.lines.iter().map(|(number, _)| (it.file, *number)).collect_vec();
    let mut claimed: HashSet<_> = all.iter().flat_map(places).collect();
    // A class is what its methods leave of it.
    let unclaimed = |mut it: Declaration<'a>, claimed: &HashSet<_>| {
        it.lines.retain(|(number, _)| !claimed.contains(&(it.file, *number)));
        it
    };
    all.extend(
        index.types.iter().map(|(symbol, it)| unclaimed(named(Key::Type(symbol), symbol, &it.extent, None), &claimed)),
    );
    claimed.extend(all.iter().flat_map(places));
    all.retain(|it| texts.contains_key(it.file));
    let rest = |file: &'a str| {
        let lines = lines(file, 1..=u32::MAX);
        Declaration { key: Key::Rest(file), name: "", package: "", owner: None, file, lines, uses: None }
    };
    all.extend(index.files.iter().map(|file| unclaimed(rest(file), &claimed)));
    all
}

/// Only what is a comment in every language that has such a line. Directives such as `//go:embed` are code.
fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["// ", "# "].iter().any(|start| line.starts_with(start)) || ["//", "#"].contains(&line)
}
