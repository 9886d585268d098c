//! OpenAI's Chat Completions, which Azure, Ollama, llama.cpp and vLLM speak too.

use proviso_domain::Tokens;
use serde_json::{Map, Value as Json, json};

use super::{Call, encoded, items, text};
use crate::json::schema;
use crate::message::{Reply, Tool, ToolCall, Turn};

pub fn body(call: &Call<'_>) -> Json {
    let content = call.request.image.as_ref().map_or(json!(call.request.text), |image| {
        let url = format!("data:{};base64,{}", image.media_type, encoded(image));
        json!([{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": call.request.text}])
    });
    let opening =
        [json!({"role": "system", "content": call.instructions}), json!({"role": "user", "content": content})];
    let mut body =
        json!({"messages": Json::from_iter(opening.into_iter().chain(call.turns.iter().flat_map(messages)))});
    if let Some(schema) = &call.schema {
        body["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}});
    }
    if !call.tools.is_empty() {
        body["tools"] = call.tools.iter().map(tool).collect();
    }
    body
}

fn tool(tool: &Tool) -> Json {
    let function = json!({"name": tool.name, "description": tool.description, "parameters": schema(&tool.arguments)});
    json!({"type": "function", "function": function})
}

fn messages(turn: &Turn) -> Vec<Json> {
    match turn {
        Turn::User(text) => vec![json!({"role": "user", "content": text})],
        Turn::Model(reply) if reply.calls.is_empty() => vec![json!({"role": "assistant", "content": reply.text})],
        Turn::Model(reply) => {
            let calls = reply.calls.iter().map(|call| {
                // Local servers parse the arguments again, and refuse the whole request if they are broken.
                let is_sound = serde_json::from_str::<Map<_, _>>(&call.arguments).is_ok();
                let function = json!({"name": call.name, "arguments": if is_sound { &call.arguments } else { "{}" }});
                json!({"id": call.id, "type": "function", "function": function})
            });
            vec![json!({"role": "assistant", "content": reply.text, "tool_calls": Json::from_iter(calls)})]
        }
        Turn::Results(results) => {
            results.iter().map(|(id, result)| json!({"role": "tool", "tool_call_id": id, "content": result})).collect()
        }
    }
}

pub fn reply(body: &Json) -> Option<Reply> {
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = choice.get("message")?;
    let calls = items(&message["tool_calls"]).iter().enumerate().map(|(at, call)| {
        let arguments = &call["function"]["arguments"];
        ToolCall {
            id: call["id"].as_str().filter(|id| !id.is_empty()).map_or(format!("call_{at}"), str::to_owned),
            name: text(&call["function"]["name"]),
            arguments: arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned),
        }
    });
    let parts = items(&message["content"]).iter().map(|part| &part["text"]);
    let tokens = usage["prompt_tokens"].as_u64().zip(usage["completion_tokens"].as_u64());
    Some(Reply {
        text: [&message["content"], &message["refusal"]].into_iter().chain(parts).map(text).collect(),
        calls: calls.collect(),
        native: Json::Null,
        is_cut: choice["finish_reason"] == "length",
        tokens: tokens.map(|(input, output)| Tokens { input, output }),
    })
}
