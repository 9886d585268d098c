use proviso_domain::{Api, Image, Tokens};

use super::*;

fn with_image() -> Request {
    Request { image: Some(Image::new("image/png", b"png")), ..request() }
}

#[test]
fn openai_gets_a_bearer_key_a_strict_schema_and_a_data_url() {
    let fake = FakeModel::scripted([green()]);
    model(choice(&fake)).ask::<Colour>(&with_image()).unwrap();
    let asked = &fake.take()[0];
    assert_eq!(asked.path, "/v1/chat/completions");
    assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(asked.body["messages"][1]["content"][0]["image_url"]["url"], "data:image/png;base64,cG5n");
    let schema = json!({
        "type": "object", "properties": {"colour": {"type": "string"}}, "required": ["colour"], "additionalProperties": false
    });
    assert_eq!(
        asked.body["response_format"]["json_schema"],
        json!({"name": "answer", "strict": true, "schema": schema})
    );
}

#[test]
fn azure_gets_its_own_header_and_keeps_its_query() {
    let fake = FakeModel::scripted([green()]);
    let url = format!("{}/openai/deployments/d?api-version=2024-10-21", fake.url);
    ask(&model(ModelChoice { url, ..choice(&fake) })).unwrap();
    let asked = &fake.take()[0];
    assert_eq!(asked.path, "/openai/deployments/d/chat/completions?api-version=2024-10-21");
    assert_eq!((asked.headers["api-key"].as_str(), asked.headers.get("authorization")), (KEY, None));
}

#[test]
fn anthropic_gets_a_schema_and_an_image_and_its_cached_tokens_count() {
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 40, "output_tokens": 7});
    let reply = json!({"content": [{"type": "text", "text": r#"{"colour": "green"}"#}], "usage": usage});
    let fake = FakeModel::scripted([Answer::status(200, reply)]);
    let model = model(ModelChoice { api: Api::Anthropic, ..choice(&fake) });
    assert_eq!(model.ask::<Colour>(&with_image()).unwrap().colour, "green");
    assert_eq!(model.spent().tokens, Tokens { input: 43, output: 7 });
    let asked = &fake.take()[0];
    assert_eq!((asked.path.as_str(), asked.headers["x-api-key"].as_str()), ("/v1/messages", KEY));
    assert_eq!(asked.headers["anthropic-version"], "2023-06-01");
    assert_eq!(asked.body["output_config"]["format"]["schema"]["required"], json!(["colour"]));
    assert_eq!(asked.body["messages"][0]["content"][0]["source"]["data"], "cG5n");
}

#[test]
fn anthropic_gets_its_reasoning_back_with_a_tools_result() {
    let turn = |content| Answer::status(200, json!({"content": content, "stop_reason": "tool_use"}));
    let first = json!([
        {"type": "thinking", "thinking": "…", "signature": "s"},
        {"type": "tool_use", "id": "t1", "name": "look", "input": {"thing": "grass"}}
    ]);
    let last = json!([{"type": "tool_use", "id": "t2", "name": "submit", "input": {"colour": "green"}}]);
    let fake = FakeModel::scripted([turn(&first), turn(&last)]);
    let model = model(ModelChoice { api: Api::Anthropic, ..choice(&fake) });
    assert_eq!(
        model.converse::<Colour>(&with_tool(), &|_, _| "it is green".into(), &|_| None).unwrap().colour,
        "green"
    );
    let messages = &fake.take()[1].body["messages"];
    assert_eq!(messages[1]["content"], first);
    assert_eq!(messages[2]["content"], json!([{"type": "tool_result", "tool_use_id": "t1", "content": "it is green"}]));
}

#[test]
fn an_address_is_taken_in_any_form_that_providers_print() {
    let endpoint = |api, url: &str| {
        let choice = ModelChoice { name: "m".into(), api, url: url.into(), ..ModelChoice::default() };
        Settings::new(choice, "").map(|settings| settings.endpoint().to_string()).map_err(|error| error.to_string())
    };
    for url in ["http://m.test", " http://m.test/v1/ ", "http://m.test/v1/chat/completions"] {
        assert_eq!(endpoint(Api::OpenAi, url).unwrap(), "http://m.test/v1/chat/completions");
    }
    assert_eq!(endpoint(Api::Anthropic, "http://m.test/gate").unwrap(), "http://m.test/gate/v1/messages");
    assert!(endpoint(Api::OpenAi, "m.test:11434").unwrap_err().contains("http://"));
    assert!(endpoint(Api::OpenAi, "http://me:secret@m.test").unwrap_err().contains("no password"));
}

#[test]
fn variables_set_a_model_or_say_what_is_wrong() {
    let read = |pairs: &[(&str, &str)]| {
        let variable = |name: &str| pairs.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        Settings::from_variables(variable).map_err(|error| error.to_string())
    };
    assert!(read(&[("PROVISO_MODEL", " ")]).unwrap().is_none());
    let set = read(&[("PROVISO_MODEL", "m"), ("PROVISO_MODEL_API", "Anthropic"), ("PROVISO_MODEL_KEY", KEY)]);
    assert!(!format!("{set:?}").contains(KEY));
    assert_eq!(set.unwrap().unwrap().choice.api, Api::Anthropic);
    assert!(read(&[("PROVISO_MODEL_URL", "http://m.test")]).unwrap_err().contains("PROVISO_MODEL is not"));
    assert!(read(&[("PROVISO_MODEL", "m"), ("PROVISO_MODEL_TIMEOUT", "soon")]).unwrap_err().contains("_TIMEOUT"));
}
