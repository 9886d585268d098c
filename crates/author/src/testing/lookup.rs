//! What a model is shown of the code round an initial test.

use itertools::Itertools;
use proviso_domain::Function;
use proviso_plans::script::words_of;

use super::Initial;
use crate::code::source::{Piece, Source, named, show};
use crate::prompt::tagged;

const MAX_DEFINITIONS: usize = 24;
const MAX_NAMESAKES: usize = 4;

impl Initial<'_> {
    /// The function, the outline of its file, and the definitions that have been fetched.
    pub(super) fn code(&self) -> String {
        let source = Source::new(self.index);
        let beside = self
            .index
            .functions
            .values()
            .filter(|it| it.listing.file == self.function.listing.file && it.id != self.function.id);
        let outline = beside.sorted_by_key(|it| it.listing.line).map(|it| &it.signature).take(60).join("\n");
        let fetched = self.definitions.iter().flat_map(|name| self.definition(&source, name)).collect_vec();
        let parts = [
            ("focal_function", show([&source.function(self.function)])),
            ("others_in_its_file", outline),
            ("definitions", show(&fetched)),
            ("test_file", self.surroundings.clone()),
        ];
        parts.iter().map(|(tag, text)| tagged(tag, text)).collect()
    }

    /// Says whether any of them is new, and exists.
    pub(super) fn fetch(&mut self, names: impl IntoIterator<Item = String>) -> bool {
        let (source, before) = (Source::new(self.index), self.definitions.len());
        for name in names {
            let is_wanted = self.definitions.len() < MAX_DEFINITIONS && !self.definitions.contains(&name);
            if is_wanted && !self.definition(&source, &name).is_empty() {
                self.definitions.push(name);
            }
        }
        self.definitions.len() > before
    }

    /// What the function and the test refer to, so many calls deep. A wrong answer shows that these are needed.
    pub(super) fn referred_to(&self, depth: usize) -> Vec<String> {
        let reach = self.index.reach(self.function, depth);
        let constants = reach.iter().flat_map(|it| &it.uses.constants).map(|it| it.name.clone());
        let types = Source::new(self.index).types_in(&self.source, &self.function.symbol.package);
        let callees = reach.iter().skip(1).map(|it| it.id.as_str().rsplit('/').next().unwrap_or_default().to_owned());
        callees.chain(constants).chain(types.into_iter().map(|it| it.name.clone())).unique().collect()
    }

    /// A type comes with its methods' signatures, and with the names of its subtypes.
    fn definition(&self, source: &Source<'_>, name: &str) -> Vec<Piece> {
        let words = words_of(name.split('(').next().unwrap_or(name)).collect_vec();
        let Some((last, owners)) = words.split_last() else { return Vec::new() };
        let is_owned =
            |function: &&Function| owners.last().is_some_and(|owner| words_of(function.id.as_str()).contains(owner));
        let namesakes = self.index.functions.values().filter(|it| it.name() == *last).collect_vec();
        let functions =
            namesakes.iter().filter(|it| is_owned(it) || !namesakes.iter().any(is_owned)).take(MAX_NAMESAKES);
        let constants = self
            .index
            .constants
            .keys()
            .filter(|it| it.name == *last)
            .take(MAX_NAMESAKES)
            .filter_map(|it| source.constant(it));
        let types = source.types_named(last).iter().take(MAX_NAMESAKES).flat_map(|symbol| {
            let mut pieces = source.definition(symbol);
            let methods =
                self.index.functions.values().filter(|it| it.id.owner_and_name().0.ends_with(&format!(".{last}")));
            let subtypes =
                self.index.types.iter().filter(|(_, it)| it.embeds.iter().any(|base| named(base) == Some(*symbol)));
            let subtypes = subtypes.map(|(it, _)| format!("// subtype: {}", it.name));
            let outline = methods
                .map(|it| it.signature.clone())
                .take(40)
                .chain(subtypes)
                .map(|line| format!("\n{line}"))
                .join("");
            pieces.iter_mut().take(1).for_each(|first| first.text += &outline);
            pieces
        });
        functions.map(|it| source.function(it)).chain(constants).chain(types).collect()
    }
}
