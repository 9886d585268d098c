//! Works a proposed change into copies of the documents, and analyses those.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Block, Changes, Document, Knowledge, Passage, Requirement, Span};
use proviso_extract::{Corpus, Sentence, tells_of_a_change};
use proviso_words::folded;

use super::{ancestors, changes};
use crate::analysis::{NoRequirements, analyse};

/// A sentence of `proposal` takes the place of the requirement that it rewords. Any other is added, as an entry of
/// the change log if it tells of a change. The requirements that `struck` quotes are taken out.
pub fn preview_change(
    documents: &[Document],
    knowledge: &Knowledge,
    proposal: &[Document],
    struck: &[Document],
) -> Result<Changes, NoRequirements> {
    let before = analyse(documents, knowledge)?;
    let mut documents = before.described(documents).into_owned();
    let quoted = before.requirements.iter().filter(|it| !it.place.spans.is_empty()).cloned().collect_vec();
    let standing: HashSet<_> = sentences(&documents).iter().map(|it| folded(&it.quote)).collect();
    let (same, new): (Vec<_>, Vec<_>) =
        sentences(proposal).into_iter().partition(|it| standing.contains(&folded(&it.quote)));
    let restated: HashSet<_> = same.iter().map(|it| folded(&it.quote)).collect();
    let open = quoted.iter().filter(|it| !restated.contains(&folded(&it.quote))).cloned().collect_vec();

    let (new, struck) = (requirements(new), requirements(sentences(struck)));
    let mut replaced: HashMap<usize, &str> = ancestors(&struck, &open).into_values().map(|old| (old, "")).collect();
    let rewords = ancestors(&new, &open);
    let mut added = Vec::new();
    for (at, sentence) in new.iter().enumerate() {
        match rewords
            .get(&at)
            .filter(|old| !tells_of_a_change(&sentence.quote) || tells_of_a_change(&open[**old].quote))
        {
            Some(old) => drop(replaced.insert(*old, &sentence.quote)),
            None => added.push(sentence.quote.as_str()),
        }
    }
    for document in &mut documents {
        let own = replaced
            .iter()
            .map(|(old, text)| (&open[*old].place, *text))
            .filter(|(place, _)| place.document == document.name);
        let edits = own.flat_map(|(place, text)| {
            let cells = text.trim_matches(['|', ' ']).splitn(place.spans.len(), '|').map(str::trim);
            place.spans.iter().copied().zip(cells.chain(std::iter::repeat("")))
        });
        let edits = edits.collect();
        splice(document, edits);
    }
    documents.extend(proposal.first().map(|first| additions(&first.name, added)));
    // The descriptions are in the documents by now, and may have been edited there.
    let after = analyse(&documents, &Knowledge { figures: Vec::new(), ..before.clone() })?;
    Ok(changes(&before, &after))
}

fn sentences(documents: &[Document]) -> Vec<Sentence> {
    Corpus::new(documents).sections().into_iter().flat_map(|section| section.sentences).collect()
}

fn requirements(sentences: Vec<Sentence>) -> Vec<Requirement> {
    sentences.into_iter().map(|it| Requirement::proposed(it.id, it.quote, it.place)).collect()
}

fn splice(document: &mut Document, edits: Vec<(Span, &str)>) {
    // From the end, so that the earlier spans stay true.
    let edits = edits.into_iter().sorted().rev().into_group_map_by(|(span, _)| span.passage);
    for passage in document.passages_mut() {
        for (span, text) in edits.get(&passage.id).into_iter().flatten() {
            if passage.text.get(span.start..span.end).is_some() {
                passage.text.replace_range(span.start..span.end, text);
                passage.styles.retain(|(range, _)| range.end <= span.start);
                passage.wraps.retain(|wrap| !(span.start + 1..span.end).contains(wrap));
                passage
                    .wraps
                    .iter_mut()
                    .filter(|wrap| **wrap >= span.end)
                    .for_each(|wrap| *wrap = *wrap + text.len() - (span.end - span.start));
            }
        }
    }
}

fn additions(name: &str, sentences: Vec<&str>) -> Document {
    let (notes, others): (Vec<_>, Vec<_>) = sentences.into_iter().partition(|text| tells_of_a_change(text));
    let mut id = 0;
    let mut passage = |text: &str| {
        id += 1;
        Passage { id, text: text.into(), at: proviso_domain::Position::Paragraph(id), ..Passage::default() }
    };
    let mut blocks = Vec::new();
    for (title, sentences) in [("Requirements", others), ("Change log", notes)] {
        blocks.push(Block::Heading { level: 2, text: passage(title) });
        blocks.extend(sentences.into_iter().map(|text| Block::Paragraph(passage(text))));
    }
    Document { name: name.into(), blocks, ..Document::default() }
}
