//! The declarations that it takes to understand a function, as text for a prompt.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use proviso_domain::{Code, CodeIndex, CodeType, Extent, Function, FunctionId, Shape, Symbol};
use proviso_llm::tokens_in;

/// Calls further off than this are left to the agent's tools.
const MAX_DEPTH: usize = 3;
/// Of what comes with one function.
const MAX_TOKENS: u64 = 6000;

/// One for each part that builds.
pub struct Sources<'a>(pub Vec<Source<'a>>);

pub struct Source<'a> {
    pub index: &'a CodeIndex,
    types: HashMap<&'a str, Vec<&'a Symbol>>,
    /// The functions that return each type.
    makers: HashMap<&'a Symbol, Vec<&'a Function>>,
    callers: HashMap<&'a FunctionId, Vec<&'a Function>>,
    files: Mutex<HashMap<String, Arc<Vec<String>>>>,
}

/// One declaration. They sort as they stand in the repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece {
    pub file: String,
    pub line: u32,
    pub text: String,
}

impl<'a> Sources<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self(code.parts.iter().filter(|index| !index.is_unbuilt).map(Source::new).collect())
    }

    pub fn functions(&self) -> impl Iterator<Item = &'a Function> {
        self.0.iter().flat_map(|source| source.index.functions.values())
    }

    /// The part that has one of these functions.
    pub fn of(&self, function: &FunctionId) -> &Source<'a> {
        self.0.iter().find(|source| source.has(function)).expect("it is one of theirs")
    }

    pub fn description(&self, function: &Function) -> String {
        proviso_bind::description(self.of(&function.id).index, function)
    }
}

impl<'a> Source<'a> {
    pub fn new(index: &'a CodeIndex) -> Self {
        let plain = index.functions.values().filter(|function| function.receiver.is_none());
        let makers =
            plain.filter_map(|function| Some((named(&function.results.first()?.ty)?, function))).into_group_map();
        let types = index.types.keys().into_group_map_by(|symbol| symbol.name.as_str());
        let callers =
            index.functions.values().flat_map(|it| it.uses.calls.iter().map(move |id| (id, it))).into_group_map();
        Self { index, types, makers, callers, files: Mutex::default() }
    }

    pub fn has(&self, function: &FunctionId) -> bool {
        self.index.functions.contains_key(function)
    }

    /// The lines of one of the index's files. No other file can be read.
    pub fn lines(&self, file: &str) -> Option<Arc<Vec<String>>> {
        let read = || {
            Arc::new(
                fs::read_to_string(self.index.path_of(file)).unwrap_or_default().lines().map(str::to_owned).collect(),
            )
        };
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        self.index.files.contains(file).then(|| files.entry(file.into()).or_insert_with(read).clone())
    }

    pub fn function(&self, function: &Function) -> Piece {
        let comment = format!(
            "{} {}",
            function.id,
            function.doc.strip_prefix(&function.symbol.name).unwrap_or(&function.doc).trim()
        );
        piece(&function.listing.file, function.listing.line, &comment, &function.listing.source)
    }

    pub fn constant(&self, symbol: &Symbol) -> Option<Piece> {
        self.index.constants.get(symbol).map(|constant| self.extent(&constant.extent, ""))
    }

    /// A type, with its members if it is an enumeration.
    pub fn definition(&self, symbol: &Symbol) -> Vec<Piece> {
        let Some(definition) = self.index.types.get(symbol).filter(|_| !symbol.package.is_empty()) else {
            return Vec::new();
        };
        let members = if let Shape::Enum(members) = &definition.shape { &members[..] } else { &[] };
        let members = members.iter().filter_map(|name| self.constant(&Symbol { name: name.clone(), ..symbol.clone() }));
        [self.extent(&definition.extent, &definition.doc)].into_iter().chain(members).dedup().collect()
    }

    pub fn types_named(&self, name: &str) -> &[&'a Symbol] {
        self.types.get(name).map_or(&[], Vec::as_slice)
    }

    /// The types that some code in `package` names: its own, and those of others where it writes their package.
    pub fn types_in(&self, code: &str, package: &str) -> Vec<&'a Symbol> {
        let words = code.split(|c: char| !c.is_alphanumeric() && c != '_').unique();
        let is_meant = |symbol: &&Symbol| {
            let qualified = |qualifier: &String| code.contains(&format!("{qualifier}.{}", symbol.name));
            self.index.has_classes
                || symbol.package == package
                || self.index.packages.get(&symbol.package).is_some_and(qualified)
        };
        words.flat_map(|word| self.types_named(word)).copied().filter(is_meant).collect()
    }

    /// The function, and those that it calls within `depth` calls, the nearest first.
    pub fn call_chain(&self, function: &'a Function, depth: usize) -> Vec<(&'a Function, usize)> {
        let (mut chain, mut seen, mut next) = (vec![(function, 0)], BTreeSet::from([&function.id]), 0);
        while let Some((caller, distance)) = chain.get(next).copied().filter(|(_, distance)| *distance < depth) {
            let callees =
                caller.uses.calls.iter().filter(|id| seen.insert(id)).filter_map(|id| self.index.functions.get(id));
            chain.extend(callees.map(|callee| (callee, distance + 1)));
            next += 1;
        }
        chain
    }

    pub fn callers(&self, function: &FunctionId) -> &[&'a Function] {
        self.callers.get(function).map_or(&[], Vec::as_slice)
    }

    /// What it takes to judge a function: what it calls, and the constants and types of all these.
    pub fn around(&self, function: &'a Function) -> Vec<Piece> {
        self.gather(self.call_chain(function, MAX_DEPTH).into_iter().map(|(own, _)| own), 1)
    }

    /// What it takes to call it: the same, with its constructors and the types inside types.
    pub fn to_call(&self, function: &'a Function, depth: usize) -> Vec<Piece> {
        let owner = function.receiver.as_ref().and_then(|receiver| self.makers.get(named(&receiver.ty)?));
        let chain = self.call_chain(function, depth.min(MAX_DEPTH)).into_iter().map(|(own, _)| own);
        self.gather([function].into_iter().chain(owner.into_iter().flatten().copied().take(2)).chain(chain), MAX_DEPTH)
    }

    fn gather(&self, functions: impl Iterator<Item = &'a Function>, type_depth: usize) -> Vec<Piece> {
        let (mut pieces, mut seen, mut tokens) = (BTreeSet::new(), BTreeSet::new(), 0);
        for function in functions {
            let mut own = vec![self.function(function)];
            own.extend(function.uses.constants.iter().filter_map(|symbol| self.constant(symbol)));
            let mut types = self.types_in(&function.listing.source, &function.symbol.package);
            // A method of a class does not name it.
            types.extend(function.receiver.as_ref().and_then(|receiver| named(&receiver.ty)));
            for _ in 0..type_depth {
                let found = types
                    .into_iter()
                    .filter(|symbol| seen.insert(*symbol))
                    .map(|it| (it, self.definition(it)))
                    .collect_vec();
                let texts = found.iter().filter_map(|(symbol, own)| Some((symbol, &own.first()?.text)));
                types = texts.flat_map(|(symbol, text)| self.types_in(text, &symbol.package)).collect();
                own.extend(found.into_iter().flat_map(|(_, own)| own));
            }
            for piece in own {
                let size = tokens_in(&piece.text);
                if pieces.is_empty() || tokens + size <= MAX_TOKENS {
                    tokens += if pieces.insert(piece) { size } else { 0 };
                }
            }
        }
        pieces.into_iter().collect()
    }

    fn extent(&self, extent: &Extent, comment: &str) -> Piece {
        let lines = self.lines(&extent.file).unwrap_or_default();
        let own = lines.iter().take(extent.last as usize).skip(extent.first as usize - 1).join("\n");
        piece(&extent.file, extent.first, comment, &own)
    }
}

/// Each piece once, file by file.
pub fn show<'p>(pieces: impl IntoIterator<Item = &'p Piece>) -> String {
    let files: BTreeMap<_, _> =
        pieces.into_iter().sorted().dedup().into_group_map_by(|piece| &piece.file).into_iter().collect();
    files.iter().map(|(file, own)| format!("== {file}\n{}", own.iter().map(|piece| &piece.text).join("\n"))).join("\n")
}

pub fn weighed(pieces: &[Piece]) -> impl Iterator<Item = (&str, u64)> {
    pieces.iter().map(|piece| (piece.text.as_str(), tokens_in(&piece.text)))
}

/// Blank lines, and tabs that align or indent, cost tokens and say nothing.
fn piece(file: &str, line: u32, comment: &str, code: &str) -> Piece {
    let comment = Some(comment.split_whitespace().join(" ")).filter(|it| !it.is_empty()).map(|it| format!("// {it}"));
    let lines = code.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let indent = line.len() - line.trim_start().len();
        if line.contains(['"', '\'', '`']) {
            " ".repeat(indent) + line.trim()
        } else {
            " ".repeat(indent) + &line.split_whitespace().join(" ")
        }
    });
    Piece { file: file.into(), line, text: comment.into_iter().chain(lines).join("\n") }
}

pub fn named(ty: &CodeType) -> Option<&Symbol> {
    match ty {
        CodeType::Named(symbol) => Some(symbol),
        CodeType::Pointer(inner) | CodeType::List(inner) => named(inner),
        _ => None,
    }
}
