//! Anthropic's Messages.

use proviso_domain::Tokens;
use serde_json::{Value as Json, json};

use super::{Call, encoded, items, text};
use crate::json::schema;
use crate::message::{Reply, Tool, ToolCall, Turn};

pub fn body(call: &Call<'_>) -> Json {
    let image = call.request.image.iter().map(|image| {
        json!({"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": encoded(image)}})
    });
    let content = Json::from_iter(image.chain([json!({"type": "text", "text": call.request.text})]));
    let messages = [json!({"role": "user", "content": content})].into_iter().chain(call.turns.iter().map(message));
    // The instructions are the same in many calls, and the provider charges less for what it has cached.
    let system = json!([{"type": "text", "text": call.instructions, "cache_control": {"type": "ephemeral"}}]);
    let mut body = json!({"system": system, "messages": Json::from_iter(messages)});
    if let Some(schema) = &call.schema {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
    }
    if !call.tools.is_empty() {
        body["tools"] = call.tools.iter().map(tool).collect();
    }
    body
}

fn tool(tool: &Tool) -> Json {
    json!({"name": tool.name, "description": tool.description, "input_schema": schema(&tool.arguments)})
}

fn message(turn: &Turn) -> Json {
    match turn {
        Turn::User(text) => json!({"role": "user", "content": text}),
        // The API refuses an empty message.
        Turn::Model(reply) if reply.shown().trim().is_empty() => json!({"role": "assistant", "content": "(nothing)"}),
        Turn::Model(reply) => json!({"role": "assistant", "content": reply.native}),
        Turn::Results(results) => {
            let results =
                results.iter().map(|(id, result)| json!({"type": "tool_result", "tool_use_id": id, "content": result}));
            json!({"role": "user", "content": Json::from_iter(results)})
        }
    }
}

pub fn reply(body: &Json) -> Option<Reply> {
    let (content, usage) = (body.get("content").filter(|content| content.is_array())?, &body["usage"]);
    let blocks = |kind: &'static str| items(content).iter().filter(move |block| block["type"] == kind);
    let calls = blocks("tool_use").map(|block| ToolCall {
        id: text(&block["id"]),
        name: text(&block["name"]),
        arguments: block["input"].to_string(),
    });
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let input = inputs.iter().filter_map(|name| usage[name].as_u64()).fold(0, u64::saturating_add);
    Some(Reply {
        text: blocks("text").map(|block| text(&block["text"])).collect(),
        calls: calls.collect(),
        native: content.clone(),
        is_cut: matches!(body["stop_reason"].as_str(), Some("max_tokens" | "model_context_window_exceeded")),
        tokens: usage["output_tokens"].as_u64().map(|output| Tokens { input, output }),
    })
}
