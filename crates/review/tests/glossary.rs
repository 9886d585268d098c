use proviso_domain::{Document, Edit, Knowledge, Term};
use proviso_review::{analyse, apply, read_glossary, write_knowledge};

const FEES: &str = "The fee is $2 for residents and $9 for any other permit type.";

fn documents(text: &str) -> [Document; 1] {
    [proviso_documents::read_document("prd.md", text.as_bytes()).unwrap()]
}

fn names(list: &str) -> Vec<String> {
    list.split(", ").map(str::to_owned).collect()
}

/// Without their places.
fn read(name: &str, text: &str) -> Vec<Term> {
    read_glossary(name, text.as_bytes()).unwrap().into_iter().map(|term| Term { place: None, ..term }).collect()
}

#[test]
fn csv_is_read_as_spreadsheets_save_it() {
    let expected = [Term {
        meaning: "Lets one park, for a fee".into(),
        members: names("resident, trade"),
        synonyms: names("pass"),
        ..Term::named("Permit")
    }];
    for text in [
        "term,meaning,members,synonyms\nPermit,\"Lets one park, for a fee\",resident; trade,pass",
        "\u{feff}Name;Definition;Kinds;Also called\r\n;;;\r\nPermit;Lets one park, for a fee;\"resident\r\ntrade\";pass\r\n",
        "sep=\t\nOur words\n\nTerm\tNotes\tMeaning\tTypes\tAliases\nPermit\tx\tLets one park, for a fee\tresident, trade\tpass",
    ] {
        assert_eq!(read("g.csv", text), expected, "{text}");
    }
    assert_eq!(read("g.csv", "term,is a\nvan,vehicle\ncar,vehicle")[0].members, names("van, car"));
}

#[test]
fn json_maps_lists_and_trees_are_read() {
    let terms = read(
        "g.json",
        r#"{"bay": "Where a car stands", "ticket fields": ["code", "time"], "zone": ["north", "south"]}"#,
    );
    assert_eq!(
        (&*terms[0].meaning, &terms[1].parts, &terms[2].members),
        ("Where a car stands", &names("code, time"), &names("north, south"))
    );

    let tree = read("g.json", r#"{"vehicle:bike": {"bike type:cargo": {}, "colour:red": {}}, "vehicle:car": {}}"#);
    let members = |name: &str| tree.iter().find(|term| term.name == name).unwrap().members.clone();
    assert_eq!(
        (members("vehicle"), members("bike"), members("colour")),
        (names("bike, car"), names("cargo"), names("red"))
    );

    let machine = read(
        "g.json",
        r#"{"machines": [{"name": "gate", "transition": [{"from": "shut", "to": "open", "trigger": "pay"}]}]}"#,
    );
    assert_eq!(
        (&machine[0].states, &machine[0].events, machine[0].moves.len()),
        (&names("shut, open"), &names("pay"), 1)
    );
}

#[test]
fn a_knowledge_file_is_a_glossary_too() {
    let knowledge =
        analyse(&documents(&format!("There are two zones: north and south. {FEES}")), &Knowledge::default()).unwrap();
    assert_eq!(read("knowledge.json", &write_knowledge(&knowledge))[0].members, names("north, south"));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let cases: [(&str, &[u8], &str); 6] = [
        ("g.csv", b"bay,Where a car stands", "must name the columns"),
        ("g.csv", b"term,meaning\nbay,a, b", "line 2 has more cells"),
        ("g.csv", b"term,meaning\n,lost", "line 2 has no term"),
        ("g.csv", b"term\ncaf\xe9", "not UTF-8 (first at line 2)"),
        ("g.json", b"{\"bay\": ", "not valid JSON"),
        ("g.json", b"[]", "holds no term"),
    ];
    for (name, bytes, cause) in cases {
        let error = read_glossary(name, bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_import_makes_rules_concrete_and_removing_the_term_undoes_it() {
    let documents = documents(FEES);
    let mut knowledge = analyse(&documents, &Knowledge::default()).unwrap();
    let before = knowledge.clone();
    let text = "term,members\nPermit type,resident; trade; staff".into();
    apply(&mut knowledge, &documents, Edit::ImportGlossary { name: "g.csv".into(), text }).unwrap();
    assert!(knowledge.rules[0].text.contains("is trade | staff then fee = $9"), "{}", knowledge.rules[0].text);
    apply(&mut knowledge, &documents, Edit::RemoveTerm { name: "permit TYPE".into() }).unwrap();
    assert_eq!(knowledge, before);
}

#[test]
fn a_persons_term_outlives_reanalysis_and_goes_stale_with_its_definition() {
    let first = documents(&format!("There are two permit types: resident and trade.\n\n{FEES}"));
    let mut knowledge = analyse(&first, &Knowledge::default()).unwrap();
    let term = Box::new(Term { members: names("resident, trade, staff"), ..Term::named("permit types") });
    let twice = apply(&mut knowledge, &first, Edit::WriteTerm { replaces: None, term: term.clone() });
    assert!(twice.unwrap_err().to_string().contains("already has"));
    apply(&mut knowledge, &first, Edit::WriteTerm { replaces: Some("permit types".into()), term }).unwrap();
    assert_eq!((knowledge.glossary[0].members.len(), &knowledge.glossary[0].review.stale), (3, &None));

    let second = documents(&format!("There are two permit types: resident and visitor.\n\n{FEES}"));
    let mut knowledge = analyse(&second, &knowledge).unwrap();
    assert!(knowledge.glossary[0].review.stale.is_some() && knowledge.rules[0].text.contains("staff"));

    apply(&mut knowledge, &second, Edit::RemoveTerm { name: "permit types".into() }).unwrap();
    assert!(knowledge.glossary[0].review.is_rejected() && !knowledge.rules[0].text.contains("staff"));
}
