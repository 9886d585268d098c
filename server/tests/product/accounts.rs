//! Invitations, passwords, sessions and API tokens.

use reqwest::Method;
use reqwest::blocking::{RequestBuilder, Response};

use crate::harness::*;

const PASSWORD: &str = "a long enough phrase";

/// Someone who is signed in.
pub struct Person<'s> {
    server: &'s Server,
    cookie: String,
}

/// The path of the link.
pub fn invite(server: &Server, email: &str) -> String {
    let response = server.submit("/people", &[("action", "invite"), ("email", email)]);
    let first = response.headers().get("location").map(|path| path.to_str().unwrap().to_owned());
    first.unwrap_or_else(|| format!("/invitations/{}", after(&response.text().unwrap(), "/invitations/")))
}

fn accept(server: &Server, link: &str, password: &str) -> Response {
    server.anonymous(Method::POST, link).form(&[("name", "Someone <b>"), ("password", password)]).send().unwrap()
}

fn sign_in(server: &Server, email: &str, password: &str, next: &str) -> Response {
    server
        .anonymous(Method::POST, "/sign-in")
        .form(&[("email", email), ("password", password), ("next", next)])
        .send()
        .unwrap()
}

impl<'s> Person<'s> {
    pub fn invited(server: &'s Server, email: &str) -> Self {
        Self::of(server, &accept(server, &invite(server, email), PASSWORD))
    }

    pub fn of(server: &'s Server, response: &Response) -> Self {
        assert_eq!(response.status(), 303);
        Self { server, cookie: response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.server.anonymous(method, path).header("cookie", &self.cookie)
    }

    pub fn page(&self, path: &str) -> String {
        self.request(Method::GET, path).send().unwrap().error_for_status().unwrap().text().unwrap()
    }

    pub fn status(&self, path: &str) -> u16 {
        self.request(Method::GET, path).send().unwrap().status().as_u16()
    }

    pub fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.request(Method::POST, path).form(fields).send().unwrap()
    }
}

#[test]
fn the_first_account_is_an_admin_and_a_link_works_once() {
    let server = Server::start();
    let admin = Person::invited(&server, "admin@example.test");
    let (replaced, link) = (invite(&server, "qa@example.test"), invite(&server, "QA@example.test"));
    assert_eq!(accept(&server, &replaced, PASSWORD).status(), 422);
    assert_has(&accept(&server, &link, "short").text().unwrap(), "12 to 1000 characters");
    let second = Person::of(&server, &accept(&server, &link, PASSWORD));
    assert_eq!(accept(&server, &link, PASSWORD).status(), 422);

    assert_eq!([admin.status("/people"), second.status("/people"), second.status("/")], [200, 403, 200]);
    assert_has(&server.page("/people"), "Someone &lt;b&gt;");
    let session = second.cookie.split('=').nth(1).unwrap();
    assert_eq!(["$argon2id$", PASSWORD, session].map(|text| server.stores(text)), [true, false, false]);
}

#[test]
fn guessing_is_cut_short_whether_or_not_the_address_is_known() {
    let server = Server::start();
    Person::invited(&server, "qa@example.test");
    let response = sign_in(&server, " QA@example.test", PASSWORD, "//elsewhere.test");
    assert_eq!(response.headers()["location"], "/elsewhere.test");
    for email in ["qa@example.test", "nobody@example.test"] {
        let statuses =
            ["a", "b", "c", "d", "e", PASSWORD].map(|guess| sign_in(&server, email, guess, "/").status().as_u16());
        assert_eq!(statuses, [422, 422, 422, 422, 422, 429]);
    }
}

#[test]
fn a_session_ends_with_signing_out_or_a_new_password() {
    let server = Server::start();
    let first = Person::invited(&server, "qa@example.test");
    let second = Person::of(&server, &sign_in(&server, "qa@example.test", PASSWORD, "/"));
    let change = |old| {
        second.submit("/account", &[("action", "change-password"), ("old", old), ("password", "another long phrase")])
    };
    assert_eq!(change("wrong").status(), 422);
    let third = Person::of(&server, &change(PASSWORD));
    assert_eq!([&first, &second, &third].map(|person| person.status("/")), [401, 401, 200]);
    third.submit("/sign-out", &[]);
    assert_eq!(third.status("/"), 401);
}

#[test]
fn a_token_has_its_owners_roles_until_it_is_revoked() {
    let server = Server::start();
    invite(&server, "admin@example.test");
    let (person, project, _other) =
        (Person::invited(&server, "ci@example.test"), server.create_project(), server.create_project());
    server.submit(&project, &[("action", "set-roles"), ("email", "ci@example.test"), ("role", "Viewer")]);
    let page = person.submit("/account", &[("action", "create-token"), ("name", "CI")]).text().unwrap();
    let token = format!("proviso_{}", after(&page, "value=\"proviso_"));
    let with_token = |method, path: &str| server.anonymous(method, path).bearer_auth(&token);

    assert_eq!(ok(with_token(Method::GET, "/api/v1/projects")).as_array().unwrap().len(), 1);
    assert_has(&refused(with_token(Method::POST, &format!("/api/v1{project}/runs")), 403), "QA lead or Developer");
    assert_eq!(with_token(Method::GET, "/account").send().unwrap().status(), 401);
    let id = after(page.split_once("revoke-token").unwrap().1, "value=\"");
    person.submit("/account", &[("action", "revoke-token"), ("id", id)]);
    refused(with_token(Method::GET, "/api/v1/projects"), 401);
}
