//! What the agent hands in, and how it becomes a binding. A rule is only ever read here, so no draft and no repair
//! can change what a test expects.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_bind::Translator;
use proviso_domain::{Binding, BindingId, CodeIndex, Ground, Review, Rule};
use proviso_plans::{Names, read_driver, with_setups};
use proviso_review::written_binding;
use proviso_rules::{Outcome, Table};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::implied::Implied;

#[derive(Clone, Default, Deserialize)]
pub struct Drafts {
    #[serde(default)]
    pub money_scale: u32,
    #[serde(default)]
    pub setups: Vec<Setup>,
    pub bindings: Vec<Draft>,
    #[serde(default)]
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub name: String,
    pub steps: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    /// Its number in the request.
    pub rule: usize,
    pub function: String,
    #[serde(default)]
    pub lines: String,
    pub driver: String,
}

#[derive(Clone, Deserialize)]
pub struct Skipped {
    pub rule: usize,
    #[serde(default)]
    pub why: String,
}

impl Drafts {
    pub fn example() -> Json {
        json!({
            "money_scale": 100,
            "setups": [{"name": "", "steps": ""}],
            "bindings": [{"rule": 1, "function": "", "lines": "", "driver": ""}],
            "skipped": [{"rule": 1, "why": ""}]
        })
    }

    pub fn draft(&self, number: usize) -> Option<&Draft> {
        self.bindings.iter().rfind(|draft| draft.rule == number)
    }

    /// Takes in a repair of these rules' drafts.
    pub fn amend(&mut self, repair: Self, numbers: &[usize]) {
        self.setups.retain(|old| repair.setups.iter().all(|new| new.name != old.name));
        self.setups.extend(repair.setups);
        self.bindings.extend(repair.bindings.into_iter().filter(|draft| numbers.contains(&draft.rule)));
        self.skipped.extend(repair.skipped.into_iter().filter(|skipped| numbers.contains(&skipped.rule)));
    }

    /// The draft after the checks of a person's binding, or its first mistake.
    pub fn binding(&self, draft: &Draft, rule: &Rule, table: &Table, index: &CodeIndex) -> Result<Binding, String> {
        let function =
            index.find_function(&draft.function).ok_or(format!("`{}` names no single function", draft.function))?;
        let setups: BTreeMap<_, _> =
            self.setups.iter().map(|setup| (setup.name.trim(), setup.steps.as_str())).collect();
        let driver = with_setups(&draft.driver, &setups, Names::new(index, function))
            .and_then(|text| read_driver(&text, Names::new(index, function), None))
            .map_err(|mistake| mistake.explanation())?;
        let lines = Implied { index, money_scale: self.money_scale }.lines(table, &driver, &draft.lines);
        let id = BindingId::derive([rule.id.as_str(), function.id.as_str()]);
        let mut binding =
            written_binding(id, rule, table, driver, &lines, index).map_err(|mistake| mistake.to_string())?;
        binding.review = Review { basis: binding.review.basis, ..Review::by_model() };
        binding.inputs.values_mut().for_each(|input| input.set_ground(Ground::Model));

        let unbound = Translator { index, table, binding: &binding }.unbound();
        let rejects = table.rows.iter().any(|row| matches!(row.clause.then, Outcome::Rejected(_)));
        if !unbound.is_empty() && !draft.lines.contains(UNBOUND) {
            Err(format!(
                "these are unbound: {}. Bind them, or add the line `{UNBOUND}` if the code has no such thing",
                unbound.iter().join(", ")
            ))
        } else if rejects && !binding.driver.can_refuse && table.output.ty.unit().is_some() && function.can_refuse() {
            Err("the rule may reject, so the driver must observe a refusal too".into())
        } else {
            Ok(binding)
        }
    }
}

const UNBOUND: &str = "# the rest is unbound";
