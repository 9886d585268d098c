//! Every route, form and edit, with each role and with a member of another project.

use std::collections::BTreeMap;

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::json;

use crate::accounts::{Person, invite};
use crate::harness::*;

pub struct Team<'s> {
    pub project: String,
    /// By a letter: Q, D, P and V have those roles, and X has all of them in another project.
    pub people: Vec<(char, Person<'s>)>,
}

impl<'s> Team<'s> {
    pub fn of(server: &'s Server) -> Self {
        invite(server, "admin@example.test");
        let (project, other) = (server.analysed_project(), server.create_project());
        let roles = ["QA lead", "Developer", "Product manager", "Viewer"];
        let places = roles.iter().map(|role| (&role[..1], &project, std::slice::from_ref(role))).chain([(
            "X",
            &other,
            &roles[..],
        )]);
        let people = places.map(|(letter, project, roles)| {
            let email = format!("{letter}@example.test");
            let person = Person::invited(server, &email);
            let fields = [("action", "set-roles"), ("email", &email)]
                .into_iter()
                .chain(roles.iter().map(|role| ("role", *role)));
            assert_eq!(server.submit(project, &Vec::from_iter(fields)).status(), 303);
            (letter.chars().next().unwrap(), person)
        });
        Self { people: people.collect(), project }
    }

    /// The letters of those who get past the check of access. The requests are incomplete, so they change nothing.
    fn admitted(&self, send: impl Fn(&Person<'_>) -> Response) -> String {
        let is_admitted = |response: Response| {
            ![401, 403].contains(&response.status().as_u16()) && !response.text().unwrap().contains("no such project")
        };
        self.people.iter().filter(|(_, person)| is_admitted(send(person))).map(|(letter, _)| letter).collect()
    }
}

fn assert_groups(found: impl IntoIterator<Item = (String, String)>, expected: &[(&str, &str)]) {
    let mut groups: BTreeMap<String, Vec<String>> = BTreeMap::new();
    found.into_iter().for_each(|(who, what)| groups.entry(who).or_default().push(what));
    let groups = Vec::from_iter(groups.into_iter().map(|(who, all)| (who, all.join(", "))));
    assert_eq!(Vec::from_iter(groups.iter().map(|(who, all)| (&**who, &**all))), expected);
}

#[test]
fn every_route_of_the_api() {
    let server = Server::start();
    let team = Team::of(&server);
    let description = ok(server.anonymous(Method::GET, "/api/v1/openapi.json"));
    let mut found = Vec::new();
    for (route, operations) in description["paths"].as_object().unwrap() {
        let path = route.replace("/projects/{project}", &team.project).replace(['{', '}'], "");
        for (method, operation) in operations.as_object().unwrap() {
            let who =
                team.admitted(|person| person.request(method.to_uppercase().parse().unwrap(), &path).send().unwrap());
            // Reading a project is for its members, and for no one else.
            if method == "get" && route.contains("{project}") {
                assert_eq!(who, "QDPV", "{route}");
            } else {
                found.push((who, operation["operationId"].as_str().unwrap().to_owned()));
            }
        }
    }
    found.sort();
    assert_groups(
        found,
        &[
            (
                "",
                "create_project, get_model, invite, list_people, remove_account, remove_model, remove_webhook, set_admin, set_model, set_webhook, test_model",
            ),
            ("D", "connect_repository, diagnose, disconnect_repository, link, try_binding, upload_results"),
            ("Q", "delete_project, import_knowledge, set_roles"),
            ("QDP", "add_comment, cancel_run, merge_knowledge, remove_comment, start_run"),
            ("QDPV", "apply_edits, dismiss, preview_change, restore"),
            ("QDPVX", "get_account, list_projects, list_tokens, preview_rule, revoke_token"),
            (
                "QP",
                "analyse, follow, preview_upload, remove_document, restore_revision, sign_off, unfollow, upload_documents, upload_revision",
            ),
        ],
    );
}

#[test]
fn every_form_and_page() {
    let server = Server::start();
    let team = Team::of(&server);
    // Serde lists all the names when it meets a wrong one.
    let names = serde_json::from_value::<proviso_app::Action>(json!("")).unwrap_err().to_string();
    let actions = names.split('`').skip(3).step_by(2);
    let mut found = Vec::from_iter(actions.map(|action| {
        (team.admitted(|person| person.submit(&team.project, &[("action", action)])), action.to_owned())
    }));
    found.retain(|(who, _)| !who.is_empty());
    assert_groups(
        found,
        &[
            (
                "D",
                "connect, disconnect, diagnose, link, edit-binding, write-fixture, edit-template, choose-oracle, custom-oracle, accept-documented",
            ),
            ("DP", "undo-oracle"),
            ("P", "mark-requirement, confirm-drift"),
            (
                "Q",
                "import, add-requirement, edit-functionality, merge, split, write-term, remove-term, import-glossary, write-conventions, set-roles, delete-project",
            ),
            ("QD", "write-rule, edit-scenario, write-variation-rules, triage"),
            ("QDP", "start-run, cancel-run, comment, remove-comment"),
            ("QDPV", "preview-change, decide, bulk, dismiss, restore"),
            (
                "QP",
                "upload, paste, follow, unfollow, remove-document, delete-document, restore-revision, analyse, answer, withdraw-answer, sign-off",
            ),
        ],
    );

    let encoded = format!("/projects/%{:x}{}", team.project.as_bytes()[10], &team.project[11..]);
    let rules = format!("{}/rules", team.project);
    for (path, who) in
        [("/", "QDPVX"), ("/account", "QDPVX"), ("/people", ""), ("/settings", ""), (&rules, "QDPV"), (&encoded, "")]
    {
        assert_eq!(team.admitted(|person| person.request(Method::GET, path).send().unwrap()), who, "{path}");
    }
    for path in ["/", "/people", "/settings"] {
        assert_eq!(team.admitted(|person| person.submit(path, &[])), "", "{path}");
    }
}

#[test]
fn an_edit_takes_the_role_of_what_it_changes() {
    let server = Server::start();
    let team = Team::of(&server);
    let decide = |kind| json!({"edit": "decide", "item": {"kind": kind, "id": "x"}, "state": "approved"});
    let oracle = |oracle| json!({"edit": "choose_oracle", "scenario": "x", "oracle": oracle});
    for (edits, who) in [
        (json!([decide("requirement")]), "Q"),
        (json!([decide("rule")]), "QD"),
        (json!([decide("rule"), decide("binding")]), "D"),
        (json!([oracle(json!({"kind": "documented"}))]), "D"),
        (json!([oracle(json!(null))]), "DP"),
        (json!([{"edit": "confirm_drift", "scenario": "x"}]), "P"),
        (json!([{"edit": "mark_requirement", "requirement": "x", "mark": null}]), "P"),
        (json!([{"edit": "move_requirements", "requirements": [], "into": "x"}]), "Q"),
        (json!([{"edit": "write_fixture", "package": "x", "steps": ""}]), "D"),
    ] {
        let path = format!("/api/v1{}/edits", team.project);
        assert_eq!(
            team.admitted(|person| person.request(Method::POST, &path).json(&edits).send().unwrap()),
            who,
            "{edits}"
        );
    }
    for (kind, intent, who) in
        [("binding", "approved", "D"), ("requirement", "move", "Q"), ("requirement", "mark", "P")]
    {
        let fields = [("action", "bulk"), ("kind", kind), ("item", "x"), ("intent", intent)];
        assert_eq!(team.admitted(|person| person.submit(&team.project, &fields)), who, "{intent}");
    }
}

#[test]
fn only_an_admin_opens_the_servers_files_and_a_project_is_deleted_by_its_name() {
    let server = Server::start();
    let Team { project, people } = Team::of(&server);
    let connect = people[1].1.request(Method::POST, &format!("/api/v1{project}/repositories"));
    assert_has(&refused(connect.json(&json!({"location": fixture("repo")})), 422), "only an admin");

    let delete = |name| people[0].1.submit(&project, &[("action", "delete-project"), ("name", name)]).status();
    assert_eq!([delete("lockers"), delete("Lockers")], [422, 303]);
    refused(server.api(Method::GET, &project), 404);
    assert_eq!(server.get("/projects").as_array().unwrap().len(), 1);
}
