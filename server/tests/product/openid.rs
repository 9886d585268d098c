//! Single sign-on, against a provider that the test plays.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use openidconnect::core::{CoreHmacKey, CoreIdToken, CoreJwsSigningAlgorithm};
use reqwest::blocking::Response;
use reqwest::{Method, Url};
use serde_json::{Value, json};

use crate::accounts::{Person, invite};
use crate::harness::*;

const SECRET: &str = "the secret of the client";

/// It answers any code with `token`.
struct Provider {
    issuer: String,
    token: Arc<Mutex<Value>>,
}

impl Provider {
    fn start() -> Self {
        let listener = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let provider = Self { issuer: format!("http://{}", listener.server_addr()), token: Arc::default() };
        let (issuer, token) = (provider.issuer.clone(), provider.token.clone());
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                let body = match request.url() {
                    "/keys" => json!({"keys": []}),
                    "/token" => {
                        json!({"access_token": "a", "token_type": "bearer", "id_token": *token.lock().unwrap()})
                    }
                    _ => json!({
                        "issuer": issuer,
                        "authorization_endpoint": format!("{issuer}/authorize"),
                        "token_endpoint": format!("{issuer}/token"),
                        "jwks_uri": format!("{issuer}/keys"),
                        "response_types_supported": ["code"],
                        "subject_types_supported": ["public"],
                        "id_token_signing_alg_values_supported": ["HS256"],
                    }),
                };
                let json: tiny_http::Header = "Content-Type: application/json".parse().unwrap();
                request.respond(tiny_http::Response::from_string(body.to_string()).with_header(json)).unwrap();
            }
        });
        provider
    }

    /// `changes` replace the claims of a good token, or its `key`, or the `state` that comes back.
    fn sign_in(&self, server: &Server, changes: Value) -> Response {
        let begun = server.anonymous(Method::GET, "/sign-in/openid").send().unwrap();
        let header = |name: &str| begun.headers()[name].to_str().unwrap();
        let asked: HashMap<_, _> = Url::parse(header("location")).unwrap().query_pairs().into_owned().collect();
        assert_eq!(asked["code_challenge_method"], "S256");
        let now = jiff::Timestamp::now().as_second();
        let mut claims = json!({
            "iss": self.issuer, "aud": "proviso", "sub": "1", "iat": now, "exp": now + 3600, "nonce": asked["nonce"],
            "email": "qa@example.test", "email_verified": true,
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let key = CoreHmacKey::new(changes["key"].as_str().unwrap_or(SECRET));
        let token = CoreIdToken::new(
            serde_json::from_value(claims).unwrap(),
            &key,
            CoreJwsSigningAlgorithm::HmacSha256,
            None,
            None,
        );
        *self.token.lock().unwrap() = json!(token.unwrap());
        let back =
            format!("/sign-in/openid/callback?code=c&state={}", changes["state"].as_str().unwrap_or(&asked["state"]));
        server
            .anonymous(Method::GET, &back)
            .header("cookie", header("set-cookie").split(';').next().unwrap())
            .send()
            .unwrap()
    }
}

#[test]
fn only_a_good_token_for_an_invited_address_signs_in() {
    let provider = Provider::start();
    let server = Server::start_with(&[
        ("PROVISO_OIDC_ISSUER", &provider.issuer),
        ("PROVISO_OIDC_CLIENT_ID", "proviso"),
        ("PROVISO_OIDC_CLIENT_SECRET", SECRET),
    ]);
    invite(&server, "qa@example.test");
    for (changes, cause) in [
        (json!({"state": "other"}), "another browser"),
        (json!({"key": "other"}), "Signature"),
        (json!({"nonce": "other"}), "nonce"),
        (json!({"aud": "other"}), "audience"),
        (json!({"exp": 1}), "expired"),
        (json!({"email_verified": false}), "no verified email"),
        (json!({"email": "other@example.test"}), "no account waits"),
    ] {
        let response = provider.sign_in(&server, changes);
        assert!(!response.headers().contains_key("set-cookie"));
        assert_has(&response.text().unwrap(), cause);
    }
    // After the first time the subject counts, and not the address.
    for changes in [json!({}), json!({"email": "renamed@example.test"})] {
        assert_eq!(Person::of(&server, &provider.sign_in(&server, changes)).status("/account"), 200);
    }
    assert_eq!(provider.sign_in(&server, json!({"sub": "2"})).status(), 422);
}
