//! The knowledge file item by item, for storing and merging it without knowing what its lists hold.

use std::collections::HashSet;

use serde_json::Value;

use crate::{Knowledge, digest};

/// An item is known by the first of these fields that it has.
const KEYS: [&str; 8] = ["id", "finding", "name", "rule", "function", "source", "requirement", "package"];
const MAX_KEY_BYTES: usize = 400;

pub struct Entry {
    pub list: String,
    /// Unique in its list, and fit for a database's index.
    pub key: String,
    pub item: Value,
}

impl Knowledge {
    /// In the file's order.
    pub fn entries(&self) -> Vec<Entry> {
        let Ok(Value::Object(file)) = serde_json::to_value(self) else { unreachable!("every map in it has text keys") };
        let mut entries = Vec::new();
        for (list, items) in file {
            let (Value::Array(items), mut taken) = (items, HashSet::new()) else { continue };
            for item in items {
                let id = item.as_str().or_else(|| KEYS.iter().find_map(|key| item[key].as_str())).unwrap_or_default();
                let mut key = if id.len() > MAX_KEY_BYTES || id.contains('\0') { digest([id]) } else { id.to_owned() };
                // Two documents can define one term, and neither definition may be lost.
                while !taken.insert(key.clone()) {
                    key.push('\'');
                }
                entries.push(Entry { list: list.clone(), key, item });
            }
        }
        entries
    }
}
