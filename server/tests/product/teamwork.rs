//! Comments, the inbox, the history and the webhook.

use hmac::{Hmac, Mac};
use serde_json::{Value, json};

use crate::harness::*;
use crate::roles::Team;

#[test]
fn a_comment_waits_for_those_it_names_or_answers() {
    let server = Server::start();
    let Team { project, people } = Team::of(&server);
    let [qa, developer, product, _, outsider] = [0, 1, 2, 3, 4].map(|at| &people[at].1);
    let id = server.id(&project, "requirements", "25 kg");
    let on = |action, text| [("action", action), ("kind", "requirement"), ("id", &id), ("comment", text)];
    let inbox = format!("{project}/inbox");
    let waits = |text| [qa, developer, product].map(|person| person.page(&inbox).contains(text));

    assert_eq!(qa.submit(&project, &on("comment", "@D, @x: with the <i>strap</i>?")).status(), 303);
    assert_eq!(waits("with the &lt;i&gt;strap"), [false, true, false]);
    assert_eq!(outsider.status(&inbox), 404);
    developer.submit(&project, &on("comment", "Weighed whole"));
    assert_eq!([waits("strap"), waits("Weighed whole")], [[false; 3], [true, false, false]]);
    qa.submit(&project, &on("dismiss", ""));
    assert_eq!(waits("Weighed whole"), [false; 3]);

    let page = format!("{project}/requirements/{id}");
    let own = after(after_form(&developer.page(&page), "remove-comment"), "name=\"id\" value=\"").to_owned();
    let remove = [("action", "remove-comment"), ("id", &own)];
    assert_eq!([product, developer].map(|person| person.submit(&project, &remove).status()), [403, 303]);
    let page = product.page(&page);
    assert!(page.contains("strap") && !page.contains("Weighed whole"));
}

fn after_form<'p>(page: &'p str, action: &str) -> &'p str {
    page.split_once(&format!("value=\"{action}\"")).unwrap().1
}

#[test]
fn a_change_names_its_author_and_is_restored_by_those_who_could_make_it() {
    let server = Server::start();
    let Team { project, people } = Team::of(&server);
    let (qa, product) = (&people[0].1, &people[2].1);
    let rule = server.id(&project, "rules", "25 kg");
    let text = |project| server.item(project, "rules", &rule)["text"].clone();
    let original = text(&project);
    let lines = Vec::from_iter(original.as_array().unwrap().iter().map(|line| line.as_str().unwrap()));
    let edit = json!([{ "edit": "write_rule", "id": rule, "text": lines.join("\n").replace("25 kg", "40 kg") }]);
    ok(qa.request(reqwest::Method::POST, &format!("/api/v1{project}/edits")).json(&edit));
    let edited = text(&project);

    let page = product.page(&format!("{project}/rules/{rule}"));
    assert_has(&page, "Written by Someone &lt;b&gt;");
    let number: usize = after(&page, "/history/").parse().unwrap();
    let page = product.page(&format!("{project}/history/{number}"));
    assert_has(after_form(&page, "restore").split("class=\"added\"").nth(1).unwrap(), "40 kg");

    let restore = |person: &crate::accounts::Person, number: usize| {
        person.submit(&project, &[("action", "restore"), ("id", &number.to_string())]).status()
    };
    assert_eq!([restore(product, number), restore(qa, number), restore(qa, number)], [403, 303, 422]);
    assert_eq!(text(&project), original);
    assert_eq!([restore(qa, number + 1), restore(qa, 1), restore(qa, 99)], [303, 422, 404]);
    assert_eq!(text(&project), edited);
}

#[test]
fn a_merge_is_taken_back_whole_and_no_requirement_ends_up_twice() {
    let server = Server::start();
    let project = server.analysed_project();
    let groups = || server.get(&format!("{project}/knowledge"))["functionalities"].clone();
    let before = groups();
    let [price, late, weight] =
        ["Daily price", "Late", "Weight"].map(|name| server.id(&project, "functionalities", name));
    server.act(&project, &[("action", "merge"), ("id", &late), ("into", &price)]);
    server.act(&project, &[("action", "restore"), ("id", "2")]);
    assert_eq!(groups(), before);

    server.act(&project, &[("action", "decide"), ("kind", "functionality"), ("id", &late), ("state", "approved")]);
    server.act(&project, &[("action", "merge"), ("id", &late), ("into", &price)]);
    server.act(&project, &[("action", "merge"), ("id", &price), ("into", &weight)]);
    server.act(&project, &[("action", "restore"), ("id", "5")]);
    let placed = |all: Value| {
        all.as_array().unwrap().iter().map(|it| it["requirements"].as_array().unwrap().len()).sum::<usize>()
    };
    assert_eq!(placed(groups()), placed(before));
    assert_eq!(server.id(&project, "functionalities", "30 minutes or less"), late);
}

#[test]
fn a_revision_is_restored_and_a_document_is_deleted_by_its_name() {
    let server = Server::start();
    let project = server.analysed_project();
    let document =
        ok(server.upload(&project, &[("prd.md", PRD.replace("25 kg", "20 kg").as_bytes())]))[0]["id"].clone();
    let id = document.as_str().unwrap();
    server.act(&project, &[("action", "restore-revision"), ("id", id), ("revision", "1")]);
    assert_has(server.item(&project, "requirements", "bag")["quote"].as_str().unwrap(), "25 kg");

    let delete = |name| [("action", "delete-document"), ("id", id), ("name", name)];
    assert_has(&server.refusal(&project, &delete("prd")), "not the document");
    server.act(&project, &delete("prd.md"));
    refused(server.api(reqwest::Method::GET, &format!("{project}/documents/{id}/revisions/1")), 404);
    assert_has(&server.page(&format!("{project}/history")), "The operator deleted prd.md");
}

#[test]
fn the_webhook_gets_signed_events_and_a_failure_shows() {
    let (server, receiver) = (Server::start(), tiny_http::Server::http("127.0.0.1:0").unwrap());
    let project = server.analysed_project();
    let members = format!("{project}/members");
    let url = format!("http://{}/hooks/private-path", receiver.server_addr());
    assert_has(&server.refusal(&members, &[("action", "set-webhook"), ("url", "file:///a")]), "https://");
    let page = server.submit(&members, &[("action", "set-webhook"), ("url", &url)]).text().unwrap();
    let secret = after(page.split_once("signs each event").unwrap().1, "value=\"");
    let next = |status: u16| {
        let mut request = receiver.recv().unwrap();
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        let header = request.headers().iter().find(|it| it.field.equiv("X-Proviso-Signature")).unwrap();
        let signature = hex::decode(header.value.as_str().strip_prefix("sha256=").unwrap()).unwrap();
        Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes())
            .unwrap()
            .chain_update(&body)
            .verify_slice(&signature)
            .unwrap();
        request.respond(tiny_http::Response::empty(status)).unwrap();
        serde_json::from_str::<Value>(&body).unwrap()
    };
    assert_eq!(next(204)["event"], "ping");

    ok(server.connect(&project, fixture("repo")));
    let run = next(200);
    assert_eq!((&run["event"], &run["summary"]["findings"]), (&json!("run_finished"), &json!(1)));
    let rule = server.id(&project, "rules", "25 kg");
    server.act(&project, &[("action", "comment"), ("kind", "rule"), ("id", &rule), ("comment", "<!channel> look")]);
    let comment = next(500);
    assert_eq!(comment["comment"], "<!channel> look");
    assert_has(comment["text"].as_str().unwrap(), "&lt;!channel&gt; look");
    while !server.page(&members).contains("it answered 500") {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    assert!(!server.page(&members).contains("private-path"));
}
