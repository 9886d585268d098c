//! Tunes the model's rules for variation points on the templates that people have corrected or approved.

use itertools::Itertools;
use proviso_author::Tuning;
use proviso_domain::{Knowledge, counted};
use proviso_generalize::origins;

use super::templates::initial;
use crate::{Aides, EngineError, Repositories, index_code};

/// Two to learn from, and one to keep apart.
const FEWEST_EXAMPLES: usize = 3;

/// Stores the best epoch's rules. It runs no code.
pub fn tune(
    aides: &Aides,
    knowledge: &mut Knowledge,
    repositories: &Repositories,
    epochs: usize,
    seed: u64,
) -> Result<Tuning, EngineError> {
    let author = aides.author.as_ref().ok_or(EngineError::Invalid("tuning needs a model; set PROVISO_MODEL".into()))?;
    let code = index_code(repositories)?;
    let examples = code.parts.iter().flat_map(|index| origins(index).0).filter_map(|origin| {
        let reviewed = knowledge.template(&origin.id()).filter(|it| it.review.is_vouched_for())?;
        Some((initial(&origin), reviewed.text.parse().ok()?))
    });
    let mut examples = examples.collect_vec();
    if examples.len() < FEWEST_EXAMPLES {
        return Err(EngineError::Invalid(format!(
            "tuning needs {FEWEST_EXAMPLES} templates that a person has edited or approved, and the knowledge has {} of \
             this repository's tests",
            counted(examples.len(), "such template")
        )));
    }
    let tuning = author.tune(&mut examples, &knowledge.variation_rules, epochs, seed);
    let tuning = tuning.map_err(|cause| EngineError::Invalid(format!("nothing was stored, because {cause}")))?;
    knowledge.variation_rules.clone_from(&tuning.epochs[tuning.best].rules);
    Ok(tuning)
}
