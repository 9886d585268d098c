//! Schemas for structured output, and finding the answer in a reply that ignores them.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

/// Places where an object might start. Trying more would only serve a reply that is nothing but braces.
const MAX_STARTS: usize = 500;

/// The strict schema that an example fits: every field is required, and no other is allowed.
pub fn schema(example: &Json) -> Json {
    match example {
        Json::Object(fields) => {
            let properties: Map<_, _> = fields.iter().map(|(name, value)| (name.clone(), schema(value))).collect();
            let required = Vec::from_iter(fields.keys());
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        }
        Json::Array(items) => json!({"type": "array", "items": schema(items.first().unwrap_or(&Json::Null))}),
        Json::Bool(_) => json!({"type": "boolean"}),
        Json::Number(_) => json!({"type": "integer"}),
        Json::String(_) | Json::Null => json!({"type": "string"}),
    }
}

/// The last object in the text that is a `T`. Drafts inside `<think>` do not count.
pub fn answer_in<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let is_whole = serde_json::from_str::<Map<_, _>>(text).is_ok();
    let mut rest = match text.rsplit_once("</think>") {
        _ if is_whole => text,
        Some((_, after)) => after,
        None => text.split("<think>").next().unwrap_or(text),
    };
    let (mut answer, mut problem) = (None, None);
    for _ in 0..MAX_STARTS {
        let Some(start) = rest.find('{') else { break };
        let mut objects = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Json>();
        let read = objects.next().transpose();
        rest = &rest[start + if read.is_ok() { objects.byte_offset() } else { 1 }..];
        match read.and_then(|object| serde_json::from_value(object.unwrap_or_default())) {
            Ok(found) => answer = Some(found),
            // The first is about the outermost object, and the rest about its pieces.
            Err(error) => _ = problem.get_or_insert(error.to_string()),
        }
    }
    answer.ok_or_else(|| problem.unwrap_or("it holds no JSON object".into()))
}
