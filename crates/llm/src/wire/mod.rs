//! The two formats that providers speak.

mod anthropic;
mod openai;

use base64::prelude::{BASE64_STANDARD, Engine};
use proviso_domain::{Api, Image, ModelChoice};
use serde_json::{Value as Json, json};

use crate::dialect::Dialect;
use crate::message::{Reply, Request, Tool, Turn};

/// With tools, the answer is a tool too: few local servers take tools and a schema together.
pub const SUBMIT: &str = "submit";
const MAX_COMPLAINT: usize = 400;

/// A conversation as one dialect puts it.
struct Call<'a> {
    request: &'a Request,
    turns: &'a [Turn],
    instructions: String,
    tools: Vec<Tool>,
    schema: Option<Json>,
}

pub fn body(choice: &ModelChoice, dialect: Dialect, request: &Request, turns: &[Turn]) -> Json {
    let mut tools = request.tools.clone();
    let instructions = if tools.is_empty() || !dialect.has_tools {
        tools.clear();
        format!("{}\n\nAnswer with one JSON object, of this form: {}", request.instructions, request.answer)
    } else {
        tools.push(Tool { name: SUBMIT, description: "Hands in the answer.", arguments: request.answer.clone() });
        format!("{}\n\nHand in your answer by calling `{SUBMIT}`.", request.instructions)
    };
    let schema = (tools.is_empty() && dialect.has_schemas).then(|| crate::json::schema(&request.answer));
    let call = Call { request, turns, instructions, tools, schema };
    let mut body = match choice.api {
        Api::OpenAi => openai::body(&call),
        Api::Anthropic => anthropic::body(&call),
    };
    body["model"] = json!(choice.name);
    body[dialect.limit_name] = json!(dialect.reply_tokens);
    // Anthropic's API no longer lists it.
    if dialect.has_temperature && choice.api == Api::OpenAi {
        body["temperature"] = json!(0);
    }
    body
}

pub fn reply(api: Api, body: &str) -> Option<Reply> {
    let body: Json = serde_json::from_str(body).ok()?;
    match api {
        Api::OpenAi => openai::reply(&body),
        Api::Anthropic => anthropic::reply(&body),
    }
}

/// What an error's body says, in one line.
pub fn complaint(body: &str) -> String {
    let json: Json = serde_json::from_str(body).unwrap_or_default();
    let said = [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Json::as_str);
    let words = said.unwrap_or(body).split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    let line: String = words.skip(1).take(MAX_COMPLAINT).collect();
    if line.is_empty() { "(nothing)".into() } else { line }
}

fn encoded(image: &Image) -> String {
    BASE64_STANDARD.encode(&image.bytes)
}

fn text(value: &Json) -> String {
    value.as_str().unwrap_or_default().into()
}

fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}
