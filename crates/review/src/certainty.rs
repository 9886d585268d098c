//! How much speaks for each proposal. It never looks at whether the code agrees.

use std::collections::{HashMap, HashSet};

use proviso_domain::Level::{FairlySure, Sure, Unsure};
use proviso_domain::{
    Binding, Certainty, Ground, InputBinding, Item, Knowledge, Question, QuestionKind, Requirement, RequirementId,
};
use proviso_rules::{Outcome, Table};

use crate::basis::Rulebook;

/// For every item but a term or a functionality, which only repeat what a document says.
pub fn certainties(knowledge: &Knowledge, questions: &[Question]) -> HashMap<Item, Certainty> {
    let book = Rulebook::new(knowledge);
    let cited: HashSet<_> = book.rules.iter().flat_map(|(_, table)| table.cites()).collect();
    let doubting = questions.iter().filter(|it| it.kind != QuestionKind::Gap);
    let doubted: HashSet<_> = doubting.filter_map(|it| it.rule.as_ref()).collect();
    let mut all = HashMap::new();
    all.extend(knowledge.requirements.iter().map(|it| (Item::Requirement(it.id.clone()), of_requirement(it, &cited))));
    all.extend(
        book.rules.iter().map(|(it, table)| (Item::Rule(it.id.clone()), of_rule(table, doubted.contains(&it.id)))),
    );
    let mut weakest = HashMap::new();
    for binding in &knowledge.bindings {
        let Some((rule, table)) = book.get(&binding.rule) else { continue };
        let (own, rule) = (of_binding(binding, table), all[&Item::Rule(rule.id.clone())].clone());
        weakest.insert(&binding.id, if rule.level < own.level { rule } else { own.clone() });
        all.insert(Item::Binding(binding.id.clone()), own);
    }
    let scenarios = knowledge.scenarios.iter();
    all.extend(scenarios.filter_map(|it| Some((Item::Scenario(it.id.clone()), weakest.get(&it.binding)?.clone()))));
    all
}

fn of_requirement(requirement: &Requirement, cited: &HashSet<RequirementId>) -> Certainty {
    let is_binding = |word: &String| ["must", "shall", "cannot", "never"].contains(&word.as_str());
    let (level, reason) = match () {
        () if cited.contains(&requirement.id) => (Sure, "a rule could be written from it"),
        () if proviso_words::words(&requirement.quote).iter().any(is_binding) => (Sure, "it says what must be"),
        () if !proviso_extract::figures_in(&requirement.quote).is_empty() => {
            (FairlySure, "it has a figure, but gave no rule")
        }
        () => (Unsure, "it has no figure and no “must”, and gave no rule"),
    };
    Certainty { level, reason }
}

fn of_rule(table: &Table, is_doubted: bool) -> Certainty {
    let (level, reason) = match () {
        () if is_doubted => (Unsure, "a question about the rule is open"),
        () if table.rows.iter().any(|row| matches!(row.clause.then, Outcome::ChangesWith(_))) => {
            (FairlySure, "a limit was read, but not what happens beyond it")
        }
        () => (Sure, "every row has an outcome, and none is in question"),
    };
    Certainty { level, reason }
}

fn of_binding(binding: &Binding, table: &Table) -> Certainty {
    let has = |ground| binding.inputs.values().flat_map(InputBinding::grounds).any(|own| own == ground);
    let (level, reason) = match () {
        () if table.inputs.iter().any(|input| !binding.inputs.contains_key(&input.name)) => {
            (Unsure, "an input meets nothing in the code")
        }
        () if has(Ground::Figure) => (Unsure, "a word was matched to the code only by its figure"),
        () if has(Ground::Type) => (FairlySure, "an input was matched to the code only by its type"),
        () if has(Ground::Model) => (FairlySure, "the match rests on the model's reading of the code"),
        () => (Sure, "every input was matched to the code by its name"),
    };
    Certainty { level, reason }
}
