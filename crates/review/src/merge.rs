//! Merges a committed knowledge file with a server's knowledge, item by item.
//!
//! Only work counts: what people and models wrote or decided. The engine's own proposals follow the server, since any
//! analysis makes them again.

use std::collections::{BTreeMap, HashMap, HashSet};

use proviso_domain::{Entry, KNOWLEDGE_FORMAT, Knowledge, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Analysis and runs rewrite these, so a difference in them is nobody's change.
const DERIVED: [&str; 9] = [
    "place",
    "evidence",
    "terms",
    "superseded_by",
    "fingerprint",
    "functionality",
    "constraints",
    "suspected_cases",
    "found_cases",
];

/// A digest of each piece of work that the two sides last agreed on, by `list/key`.
pub type Ancestor = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    File,
    Server,
}

/// An item that both sides changed. It is null on the side that removed it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Conflict {
    pub item: String,
    pub file: Value,
    pub server: Value,
}

pub struct Merged {
    pub knowledge: Knowledge,
    pub from_file: Vec<Taken>,
    /// How many of the file's items the server's changed.
    pub from_server: usize,
}

/// A piece of work that takes the place of the server's. Either is null where there is none.
pub struct Taken {
    pub list: String,
    pub item: Value,
    pub replaced: Value,
}

pub fn ancestor(knowledge: &Knowledge) -> Ancestor {
    knowledge.entries().iter().filter_map(|entry| Some((name(entry), version(&work(Some(entry)))?))).collect()
}

pub fn merge(
    file: &Knowledge,
    server: &Knowledge,
    ancestor: &Ancestor,
    prefer: Option<Side>,
) -> Result<Merged, Vec<Conflict>> {
    let (ours, theirs) = (file.entries(), server.entries());
    let [in_file, on_server] =
        [&ours, &theirs].map(|all| HashMap::<_, _>::from_iter(all.iter().map(|it| (name(it), it))));
    let only_ours = ours.iter().filter(|entry| !on_server.contains_key(&name(entry)));
    let (mut kept, mut spare, mut from_file, mut from_server, mut conflicts) = (vec![], vec![], vec![], 0, vec![]);
    for entry in theirs.iter().chain(only_ours) {
        let item = name(entry);
        let (own, other) = (in_file.get(&item).copied(), on_server.get(&item).copied());
        let (file, server, agreed) = (work(own), work(other), ancestor.get(&item).cloned());
        let is_stale = |entry: Option<&Entry>| entry.is_some_and(|it| it.item["review"]["stale"].is_string());
        let side = match (version(&file), version(&server)) {
            (None, None) if other.is_none() => {
                spare.push(entry);
                continue;
            }
            (own_version, other_version) if own_version == other_version => {
                kept.extend(if own_version.is_some() && is_stale(other) && !is_stale(own) { own } else { other });
                continue;
            }
            (own, _) if own == agreed => Some(Side::Server),
            (_, other) if other == agreed => Some(Side::File),
            _ => prefer,
        };
        match side {
            Some(Side::File) => from_file.push(Taken { list: entry.list.clone(), item: file, replaced: server }),
            Some(Side::Server) => from_server += 1,
            None => conflicts.push(Conflict { item, file, server }),
        }
        kept.extend(if side == Some(Side::File) { own } else { other });
    }
    if !conflicts.is_empty() {
        return Err(conflicts);
    }

    // The file's own proposals stay where a run made them, or where its work rests on them.
    let texts = Vec::from_iter(from_file.iter().map(|taken| taken.item.to_string()));
    let named: HashSet<_> = texts.iter().flat_map(|text| text.split(['"', ' ', ',', '#'])).collect();
    kept.extend(
        spare
            .into_iter()
            .filter(|it| ["bindings", "scenarios", "templates"].contains(&&*it.list) || named.contains(&*it.key)),
    );
    let mut lists = BTreeMap::<&str, Vec<&Value>>::new();
    kept.into_iter().for_each(|entry| lists.entry(&entry.list).or_default().push(&entry.item));
    let mut whole = json!(lists);
    whole["format"] = KNOWLEDGE_FORMAT.into();
    Ok(Merged {
        knowledge: serde_json::from_value(whole).expect("each item came from a knowledge file"),
        from_file,
        from_server,
    })
}

fn name(entry: &Entry) -> String {
    format!("{}/{}", entry.list, entry.key)
}

/// Null for an item that is missing, or is only the engine's proposal.
fn work(entry: Option<&Entry>) -> Value {
    let Some(mut item) = entry.map(|entry| entry.item.clone()) else { return Value::Null };
    if item["review"]["author"] == "engine" && item["review"]["state"] == "proposed" && item["oracle"].is_null() {
        return Value::Null;
    }
    if let Some(fields) = item.as_object_mut() {
        fields.retain(|name, _| !DERIVED.contains(&name.as_str()));
        let review = fields.get_mut("review").and_then(Value::as_object_mut);
        review.into_iter().for_each(|review| review.retain(|name, _| name != "basis" && name != "stale"));
    }
    item
}

fn version(work: &Value) -> Option<String> {
    (!work.is_null()).then(|| digest([work.to_string()]))
}
