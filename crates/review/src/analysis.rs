//! Reads the documents again, and keeps everything that a person wrote or decided.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Author, Document, Functionality, Knowledge, Requirement, RequirementId, ReviewState, Rule};
use proviso_extract::{Corpus, figures_in};
use proviso_rules::{Claim, Table};

use crate::basis::{Requirements, by_id, refresh, text_basis};
use crate::revisions::Shift;
use crate::{answers, glossary, model, revisions};

const TEXT_CHANGED: &str = "A sentence that it rests on was changed, superseded or removed.";

#[derive(Debug, thiserror::Error)]
#[error("found no requirement in {names}: {cause}")]
pub struct NoRequirements {
    names: String,
    cause: String,
}

pub fn analyse(documents: &[Document], previous: &Knowledge) -> Result<Knowledge, NoRequirements> {
    let previous = &*revisions::follow_renames(previous, documents);
    let documents = &previous.described(documents);
    let mut corpus = Corpus::new(documents);
    let glossary = glossary::carry(&model::terms(&corpus, previous), &previous.glossary);
    let consulted = model::choose_requirements(&mut corpus, previous);
    corpus.use_glossary(&glossary);
    let quoted = previous.requirements.iter().filter(|requirement| !requirement.is_answer()).cloned().collect_vec();
    let mut requirements = revisions::carry(&corpus, &quoted);
    if !documents.is_empty() && requirements.iter().all(|requirement| requirement.place.spans.is_empty()) {
        let problem = documents.iter().flat_map(Document::problems).next();
        let cause = problem.unwrap_or("nothing there says what the product does, must do or must refuse".into());
        return Err(NoRequirements { names: documents.iter().map(|document| &document.name).join(", "), cause });
    }
    let is_reviewed = |rule: &&Rule| rule.review.author == Author::Person || rule.review.is_rejected();
    let mut proposal = corpus.propose_beside(&requirements, &previous.rules.iter().filter(is_reviewed).collect_vec());
    let claimed: HashSet<_> = previous.rules.iter().filter(|rule| rule.is_claim).map(|rule| &rule.id).collect();
    if !claimed.is_empty() {
        let claims = corpus.claims(&requirements).into_iter().map(|claim| claim.rule);
        proposal.rules.extend(claims.filter(|rule| claimed.contains(&rule.id)));
    }
    let superseded: HashMap<_, _> = proposal.superseded.iter().map(|it| (&it.requirement, &it.note)).collect();
    for requirement in &mut requirements {
        requirement.superseded_by = superseded.get(&requirement.id).copied().cloned();
    }
    requirements.extend(answers::carry(previous, &requirements));
    let known = by_id(&requirements);
    let shift = Shift::new(previous, &known, &proposal.superseded);
    revisions::keep_ids(&mut proposal.functionalities, &previous.functionalities);
    let mut functionalities =
        carry_functionalities(proposal.functionalities, &previous.functionalities, &requirements, &shift);
    model::name_terms(&mut functionalities, &glossary, &known);
    let rules = model::prefer(carry_rules(proposal.rules, &previous.rules, &shift));

    let mut knowledge = Knowledge {
        functionalities,
        rules,
        requirements: requirements.clone(),
        glossary,
        consulted,
        ..previous.clone()
    };
    answers::settle(&mut knowledge);
    shift.reopen_scenarios(&mut knowledge);
    let rules: HashSet<_> = knowledge.rules.iter().map(|rule| &rule.id).collect();
    knowledge.bindings.retain(|binding| rules.contains(&binding.rule) || binding.review.author == Author::Person);
    knowledge.suspicions.retain(|suspicion| rules.contains(&suspicion.rule));
    knowledge.obstacles.retain(|link| rules.contains(&link.rule));
    let bindings: HashSet<_> = knowledge.bindings.iter().map(|binding| &binding.id).collect();
    knowledge.scenarios.retain(|scenario| {
        scenario.growth.is_some() || bindings.contains(&scenario.binding) || crate::runs::holds_work(scenario)
    });
    Ok(knowledge)
}

/// What the documents claim, but for the sentences whose rule a person or a model has written or rejected.
pub fn claims(documents: &[Document], knowledge: &Knowledge) -> Vec<Claim> {
    // A team that has set every one of the engine's rules aside wants no more of them.
    let proposed = knowledge.rules.iter().filter(|rule| rule.review.is_by_engine() && !rule.is_claim);
    if proposed.map(|rule| rule.review.is_rejected()).all_equal_value() == Ok(true) {
        return Vec::new();
    }
    let documents = &knowledge.described(documents);
    let (mut corpus, known) = (Corpus::new(documents), by_id(&knowledge.requirements));
    corpus.use_glossary(&knowledge.glossary);
    let cites = |rule: &Rule| rule.text.parse::<Table>().map(|table| table.cites()).unwrap_or_default();
    let is_settled = |rule: &&Rule| match rule.review.is_by_engine() {
        true => rule.review.is_rejected() && !rule.is_claim,
        false => !rule.review.is_rejected(),
    };
    let written = knowledge.rules.iter().filter(is_settled);
    let taken: HashSet<_> = written.flat_map(cites).collect();
    let mut claims = corpus.claims(&knowledge.requirements);
    claims.retain(|claim| cites(&claim.rule).iter().all(|id| !taken.contains(id)));
    claims.iter_mut().for_each(|claim| claim.rule.review.basis = rule_basis(&claim.rule, &known));
    claims
}

/// A person's or a model's functionality keeps its words and its requirements, and takes in what is new in its section.
fn carry_functionalities(
    fresh: Vec<Functionality>,
    previous: &[Functionality],
    requirements: &[Requirement],
    shift: &Shift<'_>,
) -> Vec<Functionality> {
    let known = shift.after;
    let mut curated = previous.iter().filter(|old| old.review.is_kept()).cloned().collect_vec();
    // An import or a restore can name a requirement twice.
    let mut claimed = HashSet::<RequirementId>::new();
    for kept in &mut curated {
        let figures = || figures_in(&format!("{} {}", kept.intent, kept.workflow.join(" ")));
        if kept.review.is_curated() && !shift.spares(&kept.requirements, &kept.review.basis, &figures()) {
            refresh(&mut kept.review, text_basis(&kept.requirements, known), TEXT_CHANGED);
        }
        kept.requirements.retain(|id| known.contains_key(id) && claimed.insert(id.clone()));
    }
    let evidence = fresh.iter().flat_map(|proposed| proposed.evidence.clone()).collect_vec();
    let mut all = Vec::new();
    for mut proposed in fresh {
        proposed.requirements.retain(|id| !claimed.contains(id));
        match curated.iter().position(|kept| kept.id == proposed.id).map(|at| curated.remove(at)) {
            Some(mut kept) => {
                kept.requirements.extend(proposed.requirements);
                kept.terms = kept.terms.into_iter().chain(proposed.terms).unique().collect();
                all.push(kept);
            }
            None if proposed.requirements.is_empty() => {}
            None => all.push(proposed),
        }
    }
    all.extend(curated);

    let order: HashMap<_, _> = requirements.iter().enumerate().map(|(at, requirement)| (&requirement.id, at)).collect();
    let passages = evidence.iter().into_group_map_by(|evidence| &evidence.document);
    for functionality in &mut all {
        functionality.requirements.sort_by_key(|id| order.get(id));
        functionality.review.basis = text_basis(&functionality.requirements, known);
        if !claimed.is_empty() {
            let own = functionality.requirements.iter().filter_map(|id| {
                let requirement = known.get(id)?;
                passages
                    .get(&requirement.place.document)?
                    .iter()
                    .find(|passage| passage.excerpt.contains(&requirement.quote))
            });
            functionality.evidence = own.dedup().map(|passage| (*passage).clone()).collect();
        }
    }
    all.retain(|functionality| !functionality.requirements.is_empty() || functionality.review.author == Author::Person);
    all.sort_by_key(|functionality| {
        functionality.requirements.first().and_then(|id| order.get(id)).unwrap_or(&usize::MAX)
    });
    all
}

fn carry_rules(fresh: Vec<Rule>, previous: &[Rule], shift: &Shift<'_>) -> Vec<Rule> {
    let known = shift.after;
    let mut curated: HashMap<_, _> = previous
        .iter()
        .filter(|old| old.review.is_kept() || old.review.stale.is_some())
        .map(|old| (&old.id, old))
        .collect();
    let mut rules = Vec::new();
    for mut proposed in fresh {
        proposed.review.basis = rule_basis(&proposed, known);
        rules.push(match curated.remove(&proposed.id).map(|old| kept(old, shift)) {
            // The approval was of the engine's reading of another text, so the new reading takes its place.
            Some(old)
                if old.review.author == Author::Engine && old.review.stale.is_some() && old.text != proposed.text =>
            {
                proposed.review.stale = old.review.stale;
                proposed
            }
            Some(old) => old,
            None => proposed,
        });
    }
    let others = previous.iter().filter(|old| curated.contains_key(&old.id)).map(|old| kept(old, shift));
    rules.extend(others.filter(|old| {
        let stands =
            || old.text.parse::<Table>().is_ok_and(|table| table.cites().iter().any(|id| known.contains_key(id)));
        old.review.author == Author::Person
            || old.review.is_by_model() && stands()
            || old.review.state == ReviewState::Approved && old.review.stale.is_none()
    }));
    rules
}

fn kept(old: &Rule, shift: &Shift<'_>) -> Rule {
    let (mut rule, basis) = (old.clone(), rule_basis(old, shift.after));
    if basis != old.review.basis && shift.spares_rule(old) {
        rule.review.basis.clone_from(&basis);
    }
    refresh(&mut rule.review, basis, TEXT_CHANGED);
    rule
}

/// What a rule that is written now rests on.
pub fn rule_basis_in(knowledge: &Knowledge, rule: &Rule) -> String {
    rule_basis(rule, &by_id(&knowledge.requirements))
}

pub(crate) fn rule_basis(rule: &Rule, known: &Requirements<'_>) -> String {
    text_basis(&rule.text.parse::<Table>().map(|table| table.cites()).unwrap_or_default(), known)
}
