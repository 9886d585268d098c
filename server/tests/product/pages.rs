use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::*;

const MARKUP: &str = "</textarea><script>alert(1)</script><img src=x>";

/// Follows every link within the project, and returns each page.
fn crawl(server: &Server, project: &str) -> Vec<(String, String)> {
    let mut seen = BTreeSet::new();
    let mut waiting = vec![project.to_owned(), format!("{project}/search?q=script")];
    let mut pages = Vec::new();
    while let Some(path) = waiting.pop() {
        if seen.insert(path.clone()) {
            let html = server.page(&path);
            let links = html.split("href=\"").skip(1).filter_map(|rest| rest.split(['"', '#']).next());
            waiting.extend(links.filter(|link| link.starts_with(project)).map(str::to_owned));
            pages.push((path, html));
        }
    }
    pages
}

#[test]
fn an_empty_project_has_every_screen() {
    let server = Server::start();
    let project = server.create_project();
    let paths = Vec::from_iter(crawl(&server, &project).into_iter().map(|(path, _)| path));
    for screen in ["documents", "functionalities", "cases", "scenarios", "oracles", "runs", "findings", "coverage"] {
        assert!(paths.contains(&format!("{project}/{screen}")), "{screen}");
    }
}

#[test]
fn every_link_works_and_markup_stays_text() {
    let server = Server::start();
    let project = server.create_project();
    let prd = PRD.replace("must be rejected", &format!("must be rejected (`{MARKUP}`)"));
    ok(server.upload(&project, &[("<img src=x>.md", prd.as_bytes())]));
    let repository = repository_with(server.folder.path(), "\treturn 0", &format!("\treturn 0 // {MARKUP}"));
    ok(server.connect(&project, repository));
    server.wait_for(&project, 1, "finished");
    let id = &server.get(&format!("{project}/knowledge"))["functionalities"][0]["id"];
    let edit =
        json!({ "edit": "edit_functionality", "id": id, "name": MARKUP, "intent": MARKUP, "workflow": [MARKUP] });
    ok(server.edit(&project, json!([edit])));

    let pages = crawl(&server, &project);
    assert!(pages.iter().any(|(path, html)| path.contains("/findings/") && html.contains("&lt;script&gt;")));
    for (path, html) in pages {
        assert!(!html.contains("<script>") && !html.contains("<img src=x"), "{path}");
    }
}

#[test]
fn a_refused_form_comes_back_with_its_text_and_the_cause() {
    let server = Server::start();
    let project = server.analysed_project();
    let before = server.get(&format!("{project}/knowledge"));
    let rule = before["rules"][0]["id"].as_str().unwrap();

    // The second rule does not exist, as when an analysis has replaced it under an open form.
    for id in [rule, "RU-gone"] {
        let fields = [("action", "write-rule"), ("id", id), ("text", &format!("an hour's work {MARKUP}"))];
        let response = server.submit(&format!("{project}/rules/{id}/edit"), &fields);
        assert_eq!(response.status(), 422);
        let html = response.text().unwrap();
        assert_has(&html, "an hour's work &lt;/textarea&gt;");
        assert_has(&html, "Nothing was changed");
        assert!(!html.contains("<script>"));
    }
    assert_eq!(server.get(&format!("{project}/knowledge")), before);
}

#[test]
fn a_form_leads_only_to_a_page_of_its_project() {
    let server = Server::start();
    let project = server.analysed_project();
    let id = server.get(&format!("{project}/knowledge"))["rules"][0]["id"].as_str().unwrap().to_owned();
    let fields =
        [("action", "decide"), ("kind", "rule"), ("id", &id), ("state", "approved"), ("next", "//elsewhere.test")];
    let page = format!("{project}/rules/{id}");
    assert_eq!(server.submit(&page, &fields).headers()["location"], page);
}

#[test]
fn every_page_copes_with_answers_terms_and_diagrams() {
    let server = Server::start();
    let project = server.create_project();
    let prd = include_str!("../../../end2end/fixture/open-points.md").replace(": clear", ": clear <script>");
    ok(server.upload(&project, &[("prd.md", prd.as_bytes())]));
    let term = [("action", "write-term"), ("id", ""), ("name", MARKUP), ("meaning", MARKUP), ("states", MARKUP)];
    assert_eq!(server.submit(&format!("{project}/glossary/term"), &term).status(), 303);

    let questions = server.page(&format!("{project}/questions"));
    let id = questions.split("/questions/").nth(1).and_then(|rest| rest.split('"').next()).unwrap();
    let page = format!("{project}/questions/{id}");
    assert_eq!(server.submit(&page, &[("action", "answer"), ("id", id), ("answer", " ")]).status(), 422);
    assert_eq!(server.submit(&page, &[("action", "answer"), ("id", id), ("answer", MARKUP)]).status(), 303);
    assert_has(&server.page(&page), "The requirement that it became");

    let pages = crawl(&server, &project);
    let has = |place: &str, part: &str| pages.iter().any(|(path, html)| path.contains(place) && html.contains(part));
    assert!(has("/requirements/", "Answer to a question") && has("/glossary/term?name=", "&lt;script&gt;"));
    assert!(has("/documents/", "class=\"diagram\"") && has("/edit", "class=\"diagram\""));
    for (path, html) in pages {
        assert!(!html.contains("<script>") && !html.contains("<img src=x"), "{path}");
        assert!(!html.contains("Answers:"), "{path} takes an answer for a line of a document");
    }
}

#[test]
fn a_table_is_saved_as_a_rule_or_comes_back_with_the_mistake_at_its_cell() {
    let server = Server::start();
    let project = server.analysed_project();
    let before = server.get(&format!("{project}/knowledge"));
    let source = before["requirements"][0]["id"].as_str().unwrap();
    let send = |value: &str, intent: &str| {
        let fields = format!(
            "action=write-rule&id=&tab=table&intent={intent}&name=Waiting&input0.name=wait&input0.kind=minutes&\
             output.name=fee&output.kind=money&column=wait&row0.label=a&row0.cell0.pick=greater&\
             row0.cell0.value={value}&row0.verb=equals&row0.object=5&row0.source0.pick={source}"
        );
        let fields = Vec::from_iter(fields.split('&').filter_map(|field| field.split_once('=')));
        server.submit(&format!("{project}/requirements/{source}/new-rule"), &fields)
    };

    let refused = send("$20", "");
    assert_eq!(refused.status(), 422);
    let html = refused.text().unwrap();
    assert_has(&html, "value=\"$20\"");
    assert_has(html.split("id=\"Cell-0--0-\"").nth(1).unwrap().split("</small>").next().unwrap(), "is money");
    assert_has(&send("20", "preview").text().unwrap(), "wait = 21 minutes");
    assert_eq!(server.get(&format!("{project}/knowledge")), before);

    assert_eq!(send("20", "").status(), 303);
    let rules = server.get(&format!("{project}/knowledge"))["rules"].take();
    let row = format!("  a: when wait > 20 minutes then fee = $5  # {source}");
    let text = json!(["rule Waiting", "  inputs  wait: duration in minutes", "  output  fee: money in $", row]);
    assert_eq!(rules.as_array().unwrap().last().unwrap()["text"], text);
}

#[test]
fn the_second_of_two_editors_sees_the_first_ones_text_and_keeps_their_own() {
    let server = Server::start();
    let project = server.analysed_project();
    let first = || server.get(&format!("{project}/knowledge"))["functionalities"][0].clone();
    let (id, path) = (first()["id"].as_str().unwrap().to_owned(), format!("{project}/functionalities"));
    let seen = |page: &str| page.split_once("name=\"seen\" value=\"").unwrap().1[..16].to_owned();
    let save = |name: &str, seen: &str| {
        server.submit(
            &path,
            &[("action", "edit-functionality"), ("id", &id), ("name", name), ("purpose", "x"), ("seen", seen)],
        )
    };
    let opened = seen(&server.page(&path));
    assert_eq!(save("Their name", &opened).status(), 303);

    let conflict = save("My name", &opened);
    assert_eq!((conflict.status().as_u16(), &first()["name"]), (409, &"Their name".into()));
    let page = conflict.text().unwrap();
    assert_has(&page, "replace theirs:\n\nTheir name");
    assert_has(&page, "value=\"My name\"");
    assert_eq!((save("My name", &seen(&page)).status().as_u16(), &first()["name"]), (303, &"My name".into()));
}
