//! The documents' text as a model is shown it: each requirement under its id, with no noise, and with whatever
//! elsewhere bears on it.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use proviso_domain::{Document, Knowledge, Requirement, RequirementId, Role, Term};
use proviso_extract::{Corpus, Section, Sentence};
use proviso_retrieval::{Collection, Meanings};
use proviso_review::Rulebook;
use proviso_words::stems;

use crate::prompt::tagged;

/// Of a section's notes and conventions, where a document has more.
const MAX_BEARING: usize = 12;
const MAX_RELATED: usize = 4;

pub struct Library {
    pub sections: Vec<Section>,
    /// The requirements that are in force, in the documents' order, each with its section and its place there.
    entries: Vec<(Requirement, usize, usize)>,
    places: HashMap<RequirementId, usize>,
    /// For each section, the amendments that are about it.
    amendments: HashMap<usize, Vec<usize>>,
    by_entry: Collection,
    terms: Vec<(Term, Vec<String>)>,
}

/// Requirements, by their place in the library.
pub type Selection = BTreeSet<usize>;

impl Library {
    pub fn new(documents: &[Document], knowledge: &Knowledge) -> Self {
        let (sections, book) = (Corpus::new(&knowledge.described(documents)).sections(), Rulebook::new(knowledge));
        let standing = knowledge.requirements.iter().filter(|it| !book.is_set_aside(&it.id));
        let by_passage = standing
            .filter_map(|it| Some(((&it.place.document, it.place.spans.first()?.passage), it)))
            .into_group_map();
        let mut entries = Vec::new();
        for (number, section) in sections.iter().enumerate() {
            for (at, sentence) in section.sentences.iter().enumerate() {
                let near = by_passage.get(&(&section.document, sentence.place.spans[0].passage)).into_iter().flatten();
                entries.extend(near.filter(|it| sentence.is(it)).map(|it| ((*it).clone(), number, at)));
            }
        }
        let by_entry = Collection::new(entries.iter().map(|(it, ..)| vec![it.quote.clone()]).collect());
        let altered = |note: &Requirement| {
            let hits = by_entry.rank(&note.quote, &Meanings::default()).into_iter();
            hits.filter(|hit| entries[hit.entry].0.role == Role::Promise)
                .take(3)
                .map(|hit| entries[hit.entry].1)
                .unique()
        };
        let notes = entries.iter().enumerate().filter(|(_, (it, ..))| it.role == Role::Amendment);
        let amendments =
            notes.flat_map(|(at, (note, ..))| altered(note).map(move |section| (section, at))).into_group_map();
        let terms = knowledge.glossary.iter().filter(|term| !term.review.is_rejected() && !term.meaning.is_empty());
        let terms = terms.map(|term| (term.clone(), stems(&term.name))).collect();
        let places = entries.iter().map(|(it, ..)| it.id.clone()).zip(0..).collect();
        Self { sections, entries, places, amendments, by_entry, terms }
    }

    /// Each section that promises something, with those requirements.
    pub fn promises(&self) -> Vec<(&Section, Selection)> {
        let sections = self.with_role(Role::Promise).chunk_by(|at| self.entries[*at].1);
        sections.into_iter().map(|(section, own)| (&self.sections[section], own.collect())).collect()
    }

    pub fn select<'i>(&self, ids: impl IntoIterator<Item = &'i RequirementId>) -> Selection {
        ids.into_iter().filter_map(|id| self.places.get(id).copied()).collect()
    }

    pub fn requirements(&self, selection: &Selection) -> Vec<&Requirement> {
        selection.iter().map(|at| &self.entries[*at].0).collect()
    }

    /// The promise among these that shares most words with the text.
    pub fn closest(&self, text: &str, among: &Selection) -> Option<&RequirementId> {
        let ranked = self.by_entry.rank(text, &Meanings::default()).into_iter().map(|hit| hit.entry);
        let candidates = ranked.filter(|at| among.contains(at)).chain(among.iter().copied());
        candidates.map(|at| &self.entries[at].0).find(|it| it.role == Role::Promise).map(|it| &it.id)
    }

    pub fn section_of(&self, selection: &Selection) -> Option<&Section> {
        Some(&self.sections[self.entries[*selection.first()?].1])
    }

    /// With the conventions and amendments that it cannot be understood without.
    pub fn with_bearing(&self, selection: &Selection) -> Selection {
        let sections = selection.iter().map(|at| self.entries[*at].1).dedup();
        let amendments = sections.filter_map(|section| self.amendments.get(&section)).flatten().copied();
        selection
            .iter()
            .copied()
            .chain(amendments)
            .chain(self.nearest(selection, Role::Convention, MAX_BEARING))
            .collect()
    }

    /// With what may help besides. It shifts with every edit elsewhere, so no answer is keyed on it.
    pub fn with_related(&self, selection: &Selection) -> Selection {
        let related = [(Role::Amendment, MAX_BEARING), (Role::Promise, MAX_RELATED)];
        let related = related.into_iter().flat_map(|(role, limit)| self.nearest(selection, role, limit));
        self.with_bearing(selection).into_iter().chain(related).collect()
    }

    pub fn show(&self, selection: &Selection) -> String {
        let sections = selection.iter().map(|at| &self.entries[*at]).chunk_by(|(_, section, _)| *section);
        let shown = sections.into_iter().map(|(section, own)| {
            let (section, ids) = (&self.sections[section], own.map(|(it, _, at)| (*at, &it.id)).into_group_map());
            let paragraph = |at: usize| section.sentences[at].place.spans[0].passage;
            let paragraphs = ids.keys().map(|at| paragraph(*at)).collect_vec();
            show(section, |at| match ids.get(&at) {
                Some(ids) => Some(format!("[{}] ", ids.iter().join(", "))),
                // The rest of a paragraph, and what leads into a list, is needed to understand it.
                None => (paragraphs.contains(&paragraph(at)) || section.sentences[at].quote.ends_with([':', '：']))
                    .then(String::new),
            })
        });
        let text = { shown }.join("\n");
        let words: BTreeSet<_> = stems(&text).into_iter().collect();
        let used = self
            .terms
            .iter()
            .filter(|(term, own)| text.contains(&term.name) || own.iter().all(|word| words.contains(word)));
        let definitions = used
            .filter(|(term, _)| !text.contains(&term.meaning))
            .map(|(term, _)| format!("{}: {}", term.name, term.meaning));
        tagged("glossary", &{ definitions }.join("\n")) + &tagged("document", &text)
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        self.entries.iter().positions(move |(it, ..)| it.role == role)
    }

    /// All of that role if they are few, or else the nearest by their words.
    fn nearest(&self, selection: &Selection, role: Role, limit: usize) -> Vec<usize> {
        let all = self.with_role(role).take(limit + 1).collect_vec();
        if all.len() <= limit {
            return all;
        }
        let query =
            self.requirements(selection).iter().flat_map(|it| proviso_words::words(&it.quote)).unique().join(" ");
        let hits = self.by_entry.rank(&query, &Meanings::default()).into_iter().map(|hit| hit.entry);
        hits.filter(|at| self.entries[*at].0.role == role && !selection.contains(at)).take(limit).collect()
    }
}

/// The section under its headings, with those sentences for which `prefix` gives something to put before them.
pub fn show(section: &Section, prefix: impl Fn(usize) -> Option<String>) -> String {
    let mut text = format!(
        "# {}",
        section.path.iter().skip(1).chain(section.path.first().filter(|_| section.path.len() == 1)).join(" / ")
    );
    let mut previous: Option<&Sentence> = None;
    for (sentence, prefix) in section.sentences.iter().enumerate().filter_map(|(at, it)| Some((it, prefix(at)?))) {
        if !sentence.header.is_empty() && previous.is_none_or(|previous| previous.header != sentence.header) {
            text += &format!("\n(table) {}", sentence.header);
        }
        let goes_on =
            previous.is_some_and(|previous| previous.place.spans[0].passage == sentence.place.spans[0].passage);
        let opening = if goes_on { " ".into() } else { format!("\n{}", format!("{} ", sentence.label).trim_start()) };
        text += &format!("{opening}{prefix}{}", sentence.quote);
        previous = Some(sentence);
    }
    text
}
