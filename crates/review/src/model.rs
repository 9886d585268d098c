//! What analysis does with a model's proposals. They outrank the engine's, and stand with no model at hand.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Functionality, Knowledge, READING, Requirement, RequirementId, Review, Rule, Term, digest};
use proviso_extract::Corpus;
use proviso_rules::Table;
use proviso_words::{folded, stems};

const PASSED_OVER: &str = "passed-over";

/// Returns `consulted`, with a mark for each sentence that the model passed over, so that an edit beside it does not
/// bring it back.
pub fn choose_requirements(corpus: &mut Corpus<'_>, previous: &Knowledge) -> BTreeSet<String> {
    if !previous.requirements.iter().any(|requirement| requirement.review.is_by_model()) {
        return previous.consulted.clone();
    }
    let relied_on: HashSet<_> = previous.rules.iter().filter(|rule| rule.review.is_curated()).flat_map(cites).collect();
    let chosen = previous.requirements.iter().filter(|it| it.review.is_kept() || relied_on.contains(&it.id));
    let chosen: HashSet<_> = chosen.map(|it| (it.place.document.as_str(), folded(&it.quote))).collect();
    let mark = |quote: &str| Knowledge::mark(PASSED_OVER, &digest([folded(quote)]));
    let dropped = corpus.defer_to(
        |section, quote| {
            [Knowledge::mark(READING, &section.digest), mark(quote)].iter().any(|it| previous.consulted.contains(it))
        },
        |document, quote| chosen.contains(&(document, folded(quote))),
    );
    let others = previous.consulted.iter().filter(|it| !it.starts_with(PASSED_OVER)).cloned();
    others.chain(dropped.iter().map(|quote| mark(quote))).collect()
}

/// The engine's terms, and those of a model whose defining sentence still stands.
pub fn terms(corpus: &Corpus<'_>, previous: &Knowledge) -> Vec<Term> {
    let standing = previous.glossary.iter().filter(|term| term.review.is_by_model()).filter_map(|term| {
        let (_, place) = corpus.locate(&term.place.as_ref()?.document, &term.meaning)?;
        Some(Term { place: Some(place), review: Review::by_model(), ..term.clone() })
    });
    corpus.glossary().iter().cloned().chain(standing).unique_by(|term| Term::key(&term.name)).collect()
}

pub fn name_terms(
    functionalities: &mut [Functionality],
    glossary: &[Term],
    known: &HashMap<&RequirementId, &Requirement>,
) {
    let terms = glossary.iter().map(|term| (&term.name, stems(&term.name))).collect_vec();
    for functionality in functionalities.iter_mut().filter(|it| it.review.is_by_model()) {
        let used: HashSet<_> =
            functionality.requirements.iter().filter_map(|id| known.get(id)).flat_map(|it| stems(&it.quote)).collect();
        let named = terms.iter().filter(|(_, words)| !words.is_empty() && words.iter().all(|word| used.contains(word)));
        functionality.terms = named.map(|(name, _)| (*name).clone()).collect();
    }
}

/// Without the engine's unreviewed rules about sentences that a model has written a rule for.
pub fn prefer(mut rules: Vec<Rule>) -> Vec<Rule> {
    let is_current =
        |rule: &&Rule| !rule.section.is_empty() && (rule.review.stale.is_none() || rule.review.is_curated());
    let covered: HashSet<_> = rules.iter().filter(is_current).flat_map(cites).collect();
    if !covered.is_empty() {
        rules.retain(|rule| rule.review.is_kept() || cites(rule).iter().all(|id| !covered.contains(id)));
    }
    rules
}

/// Takes in what a model proposed during a run, without losing what people did meanwhile. Analysis must follow.
pub fn take_proposals(current: &mut Knowledge, run: &Knowledge) {
    fn take<T: Clone, K: Eq + std::hash::Hash>(
        current: &mut Vec<T>,
        run: &[T],
        key: fn(&T) -> K,
        review: fn(&T) -> &Review,
    ) {
        let mut curated: HashMap<_, _> =
            current.iter().filter(|it| review(it).is_curated()).map(|it| (key(it), it.clone())).collect();
        let proposed = run
            .iter()
            .filter_map(|it| curated.remove(&key(it)).or_else(|| (!review(it).is_curated()).then(|| it.clone())));
        let mut all = proposed.collect_vec();
        all.extend(current.drain(..).filter(|it| curated.contains_key(&key(it))));
        *current = all;
    }
    take(&mut current.requirements, &run.requirements, |it| it.id.clone(), |it| &it.review);
    take(&mut current.functionalities, &run.functionalities, |it| it.id.clone(), |it| &it.review);
    take(&mut current.glossary, &run.glossary, |it| Term::key(&it.name), |it| &it.review);
    take(&mut current.rules, &run.rules, |it| it.id.clone(), |it| &it.review);
    let curated = current.functionalities.iter().filter(|it| it.review.is_curated());
    let claimed: HashSet<_> = curated.flat_map(|it| it.requirements.clone()).collect();
    for functionality in current.functionalities.iter_mut().filter(|it| !it.review.is_curated()) {
        functionality.requirements.retain(|id| !claimed.contains(id));
    }
    let Knowledge { figures, intents, suspicions, obstacles, consulted, .. } = run.clone();
    (current.figures, current.intents, current.suspicions) = (figures, intents, suspicions);
    (current.obstacles, current.consulted) = (obstacles, consulted);
}

fn cites(rule: &Rule) -> Vec<RequirementId> {
    rule.text.parse::<Table>().map(|table| table.cites()).unwrap_or_default()
}
