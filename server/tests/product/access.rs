use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use serde_json::json;

use crate::harness::*;

#[test]
fn every_route_but_health_and_the_description_asks_for_the_token() {
    let server = Server::start();
    assert_eq!(server.anonymous(Method::GET, "/healthz").send().unwrap().status(), 200);
    let description = ok(server.anonymous(Method::GET, "/api/v1/openapi.json"));

    let paths = description["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/projects"));
    for (path, operations) in paths {
        for method in operations.as_object().unwrap().keys() {
            let request = || server.anonymous(method.to_uppercase().parse().unwrap(), path);
            refused(request(), 401);
            refused(request().bearer_auth("wrong"), 401);
        }
    }
    for (method, path) in [(Method::GET, "/"), (Method::POST, "/"), (Method::GET, "/projects/1?token=wrong")] {
        let response = server.anonymous(method, path).send().unwrap();
        assert_eq!(response.status(), 401);
        assert_has(&response.text().unwrap(), "Sign in");
    }
}

#[test]
fn the_link_sets_a_cookie_that_outlives_a_restart() {
    let mut server = Server::start();
    let response = server.anonymous(Method::GET, &format!("/?token={}", server.token)).send().unwrap();
    assert_eq!(response.headers()["location"], "/");
    let (cookie, attributes) = response.headers()["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert_has(attributes, "HttpOnly");
    assert_eq!(server.data_dir().join("token").metadata().unwrap().permissions().mode() & 0o077, 0);

    server.kill();
    server.start_again();
    let page = server.anonymous(Method::GET, "/").header("cookie", format!("other=1; {cookie}")).send().unwrap();
    assert_eq!(page.status(), 200);
    assert_has(page.headers()["content-security-policy"].to_str().unwrap(), "default-src 'none'");
}

#[test]
fn the_link_never_redirects_to_another_site() {
    let server = Server::start();
    let response = server.anonymous(Method::GET, &format!("//elsewhere.test/?token={}", server.token)).send().unwrap();
    assert_eq!(response.headers()["location"], "/elsewhere.test/");
}

#[test]
fn another_sites_page_cannot_change_anything() {
    let server = Server::start();
    let create = || server.api(Method::POST, "/projects").json(&json!({ "name": "Lockers" }));
    for origin in ["http://elsewhere.test", "http://127.0.0.1:1", "null"] {
        refused(create().header("origin", origin), 403);
    }
    refused(create().header("sec-fetch-site", "same-site"), 403);
    assert_eq!(server.get("/projects"), json!([]));
    ok(create().header("origin", &server.origin));
}

#[test]
fn only_known_host_names_are_served() {
    let server = Server::start();
    let list = |host: &str| server.api(Method::GET, "/projects").header("host", host);
    for host in ["elsewhere.test", "localhost.elsewhere.test:80"] {
        assert_has(&refused(list(host), 403), "--allow-host");
    }
    for host in ["localhost:80", "[::1]:80", "proviso.test"] {
        assert_eq!(ok(list(host)), json!([]));
    }
}

#[test]
fn a_second_server_cannot_share_the_data_folder() {
    let server = Server::start();
    let second = proviso().args(["serve", "--port", "0", "--data-dir"]).arg(server.data_dir()).output().unwrap();
    assert_eq!(second.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&second.stderr), "another Proviso is serving");
}
