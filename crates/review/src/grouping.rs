//! The edits that change which functionality a requirement is in.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{Functionality, FunctionalityId, Knowledge, RequirementId};

use crate::edits::{Edited, functionality, invalid, missing, required, sign};

pub fn merge(knowledge: &mut Knowledge, from: &FunctionalityId, into: &FunctionalityId) -> Edited {
    if from == into {
        return Err(invalid("choose another functionality to merge this one into"));
    }
    let source = functionality(knowledge, from)?.clone();
    let target = functionality(knowledge, into)?;
    target.requirements.extend(source.requirements);
    target.workflow.extend(source.workflow);
    target.terms = target.terms.drain(..).chain(source.terms).unique().collect();
    regrouped(target);
    knowledge.functionalities.retain(|other| other.id != *from);
    Ok(())
}

pub fn split(knowledge: &mut Knowledge, id: &FunctionalityId, requirements: Vec<RequirementId>, name: &str) -> Edited {
    let name = required(name, "the new functionality needs a name")?;
    let count = knowledge.functionalities.len().to_string();
    let source = functionality(knowledge, id)?;
    let (moved, left): (Vec<_>, Vec<_>) =
        source.requirements.iter().cloned().partition(|own| requirements.contains(own));
    if moved.is_empty() || left.is_empty() {
        return Err(invalid("choose some of its requirements to split off, but not all"));
    }
    source.requirements = left;
    regrouped(source);
    let id = FunctionalityId::derive([id.as_str(), moved[0].as_str(), &name, &count]);
    let part = Functionality { id, name, requirements: moved, workflow: Vec::new(), ..source.clone() };
    knowledge.functionalities.push(part);
    Ok(())
}

/// A functionality that is left with nothing goes.
pub fn relocate(knowledge: &mut Knowledge, requirements: Vec<RequirementId>, into: &FunctionalityId) -> Edited {
    functionality(knowledge, into)?;
    let known: HashSet<_> = knowledge.requirements.iter().map(|it| &it.id).collect();
    if let Some(unknown) = requirements.iter().find(|id| !known.contains(id)) {
        return Err(missing(&format!("the requirement {unknown}")));
    } else if requirements.is_empty() {
        return Err(invalid("choose the requirements to move"));
    }
    let moved: HashSet<_> = requirements.iter().collect();
    knowledge.functionalities.retain_mut(|source| {
        let is_source = source.id != *into && source.requirements.iter().any(|id| moved.contains(id));
        source.requirements.retain(|id| !moved.contains(id));
        // The engine's own is proposed afresh, without what a person has put elsewhere.
        if is_source && source.review.is_kept() {
            source.review.basis.clear();
        }
        !is_source || !source.requirements.is_empty()
    });
    let target = functionality(knowledge, into)?;
    target.requirements.extend(requirements.into_iter().unique());
    regrouped(target);
    Ok(())
}

fn regrouped(functionality: &mut Functionality) {
    sign(&mut functionality.review);
    functionality.review.basis.clear();
}
