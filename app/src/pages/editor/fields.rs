//! Reads the table editor's form.

use std::collections::HashMap;

use proviso_records::{Cell, Comparison, Grid, GridChange, GridRow, Name, Origin, Owner, Variable, Verb};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Fields;

/// The values of a member picker: one member, all but one, or those that are ticked beside it.
pub const IS: &str = "is:";
pub const IS_NOT: &str = "not:";
pub const ONE_OF: &str = "one-of";
pub const NONE_OF: &str = "none-of";

/// More columns, and more rows or members, than a rule can have. They bound the work that a form can ask for.
const MAX_COLUMNS: usize = 100;
const MAX_ITEMS: usize = 1000;

/// What the editor is asked for, other than to save.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EditorIntent {
    Preview,
    AsTable,
    AsText,
    StartMachine,
    Change(GridChange),
}

impl EditorIntent {
    pub fn of(form: &Fields) -> Option<Self> {
        let intent = form.get("intent");
        from_word(intent).or_else(|| serde_json::from_str(intent).ok())
    }

    pub(super) fn value(self) -> String {
        word(self)
    }
}

/// How a form writes one of an enumeration.
pub fn word(value: impl Serialize) -> String {
    let value = serde_json::json!(value);
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn from_word<T: DeserializeOwned>(word: &str) -> Option<T> {
    serde_json::from_value(word.into()).ok()
}

pub fn variable_prefix(owner: Owner) -> String {
    match owner {
        Owner::Input(at) => format!("input{at}"),
        Owner::Output => "output".into(),
    }
}

/// A large table has thousands of fields, so they are looked up by name.
struct Values<'a>(HashMap<&'a str, Vec<&'a str>>);

/// The grid, if the form is on the table tab.
pub fn read_grid(form: &Fields) -> Option<Grid> {
    if form.get("tab") != "table" {
        return None;
    }
    let mut values = Values(HashMap::new());
    form.iter().for_each(|(name, value)| values.0.entry(name).or_default().push(value));
    let columns = Vec::from_iter(form.all("column").take(MAX_COLUMNS));
    Some(Grid {
        origin: values.origin("rule"),
        name: form.get("name").trim().into(),
        inputs: values.numbered("input", "kind").map(|prefix| values.variable(&prefix)).collect(),
        output: values.variable("output"),
        rows: values.numbered("row", "label").map(|prefix| values.row(&prefix, &columns)).collect(),
    })
}

impl Values<'_> {
    fn all(&self, prefix: &str, name: &str) -> &[&str] {
        self.0.get(format!("{prefix}.{name}").as_str()).map_or(&[], Vec::as_slice)
    }

    fn get(&self, prefix: &str, name: &str) -> String {
        self.all(prefix, name).first().map(|value| value.trim().to_owned()).unwrap_or_default()
    }

    /// `row0`, `row1` and so on, for as long as they have the field `name`.
    fn numbered(&self, stem: &str, name: &str) -> impl Iterator<Item = String> {
        (0..MAX_ITEMS)
            .map(move |number| format!("{stem}{number}"))
            .take_while(move |prefix| !self.all(prefix, name).is_empty())
    }

    fn origin(&self, prefix: &str) -> Origin {
        Origin { text: self.all(prefix, "origin").concat(), digest: self.get(prefix, "digest") }
    }

    fn name(&self, prefix: &str) -> Name {
        Name { known: self.get(prefix, "known"), typed: self.get(prefix, "name") }
    }

    fn variable(&self, prefix: &str) -> Variable {
        Variable {
            name: self.name(prefix),
            kind: from_word(&self.get(prefix, "kind")).unwrap_or_default(),
            members: self.numbered(&format!("{prefix}.member"), "name").map(|member| self.name(&member)).collect(),
            currency: self.get(prefix, "currency"),
            unit: self.get(prefix, "unit"),
            fields: self.get(prefix, "fields"),
        }
    }

    fn row(&self, prefix: &str, columns: &[&str]) -> GridRow {
        let cell = |(at, column): (usize, &&str)| Some((column.to_string(), self.cell(&format!("{prefix}.cell{at}"))?));
        let picks = |stem: &str| {
            let mut picks = Vec::new();
            for pick in self.numbered(&format!("{prefix}.{stem}"), "pick").map(|at| self.get(&at, "pick")) {
                if !pick.is_empty() && !picks.contains(&pick) {
                    picks.push(pick);
                }
            }
            picks
        };
        let verb = self.get(prefix, "verb");
        let (verb, object) = match verb.strip_prefix(IS) {
            Some(member) => (Verb::Member, member.to_owned()),
            None => (from_word(&verb).unwrap_or_default(), self.get(prefix, "object")),
        };
        GridRow {
            origin: self.origin(prefix),
            label: self.get(prefix, "label"),
            cells: columns.iter().enumerate().filter_map(cell).collect(),
            also: self.get(prefix, "also"),
            verb,
            object: if verb.takes_object() { object } else { String::new() },
            overrides: picks("over"),
            cites: picks("source").iter().map(|id| id.as_str().into()).collect(),
        }
    }

    fn cell(&self, prefix: &str) -> Option<Cell> {
        let pick = self.get(prefix, "pick");
        let ticked = || self.all(prefix, "member").iter().map(|member| member.to_string()).collect();
        let events = self.get(prefix, "event");
        Some(match pick.as_str() {
            _ if !events.is_empty() => {
                Cell::OneOf(events.split('|').map(|event| event.trim().replace('"', "'")).collect())
            }
            ONE_OF => Cell::OneOf(ticked()),
            NONE_OF => Cell::NoneOf(ticked()),
            _ if pick.starts_with(IS) => Cell::OneOf(vec![pick[IS.len()..].into()]),
            _ if pick.starts_with(IS_NOT) => Cell::NoneOf(vec![pick[IS_NOT.len()..].into()]),
            _ => {
                let first: Comparison = from_word(&pick)?;
                let second = from_word(&self.get(prefix, "upper")).filter(|_| first.starts_range());
                let second = second.map(|second| (second, self.get(prefix, "upper-value")));
                Cell::Compares([(first, self.get(prefix, "value"))].into_iter().chain(second).collect())
            }
        })
    }
}
