//! People's edits to templates, and what a run's templates do to them.

use itertools::Itertools;
use proviso_domain::{Knowledge, Template, TemplateId};
use proviso_plans::template;

use crate::edits::{Edited, invalid, missing, sign};

const MAX_RULES_BYTES: usize = 4000;

pub(crate) fn edit(knowledge: &mut Knowledge, id: &TemplateId, text: &str) -> Edited {
    text.parse::<template::Template>().map_err(|cause| invalid(&format!("the template has a mistake: {cause}")))?;
    let template = knowledge.templates.iter_mut().find(|it| it.id == *id).ok_or_else(|| missing("the template"))?;
    template.text = text.trim().lines().join("\n");
    sign(&mut template.review);
    Ok(())
}

pub(crate) fn write_rules(knowledge: &mut Knowledge, rules: Vec<String>) -> Edited {
    if rules.iter().map(String::len).sum::<usize>() > MAX_RULES_BYTES {
        return Err(invalid(&format!(
            "these rules go into many calls, so they can be {MAX_RULES_BYTES} bytes at most"
        )));
    }
    knowledge.variation_rules = rules.into_iter().unique().collect();
    Ok(())
}

/// A run's templates, but for those that people have ruled on, which it can only find to be stale.
pub(crate) fn absorb(current: Vec<Template>, run: Vec<Template>) -> Vec<Template> {
    let mut curated = current.into_iter().filter(|it| it.review.is_curated()).collect_vec();
    let taken =
        run.into_iter().map(|ran| match curated.iter().position(|own| own.id == ran.id).map(|at| curated.remove(at)) {
            Some(own) if own.text != ran.text || own.review.state != ran.review.state => own,
            _ => ran,
        });
    [taken.collect_vec(), curated].concat()
}
