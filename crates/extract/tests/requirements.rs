use expect_test::expect;
use itertools::Itertools;
use proviso_domain::Document;
use proviso_extract::Corpus;

const PRD: &str = "# Car park

| Owner | Facilities |
|-|-|
| Status | Draft |

## Background

Queues reached the street last winter. The barrier must open within 3 seconds.

## Glossary

- **Permit:** A right to park for a month.

## 2. Paying

> As a driver, I want to pay by phone, so that I need no coins.

**FR-7:** A permit covers one car, e.g. a hire car. It cannot
be lent. We hope to add vans one day. Should coaches pay more?

### Acceptance criteria

1. First the driver enters a plate.
2. Then the price is shown.

| From | To |
|-|-|
| Parked | Paid |

## Open questions

Night rates are $1 in other towns.
";

fn documents() -> [Document; 1] {
    [proviso_documents::read_document("prd.md", PRD.as_bytes()).unwrap()]
}

#[test]
fn promises_are_quoted_with_their_lines_and_the_rest_is_set_aside() {
    let documents = documents();
    let found = Corpus::new(&documents).requirements();
    expect![[r#"
        prd.md:9 The barrier must open within 3 seconds.
        prd.md:19 A permit covers one car, e.g. a hire car.
        prd.md:19 It cannot be lent.
        prd.md:24 First the driver enters a plate.
        prd.md:25 Then the price is shown.
        prd.md:29 Parked | Paid
    "#]]
    .assert_eq(&found.iter().map(|found| format!("{} {}\n", found.place, found.quote)).join(""));
    assert_eq!(found[1].id.as_str(), "FR-7");
}

#[test]
fn a_functionality_has_its_intent_evidence_terms_and_workflow() {
    let documents = documents();
    let corpus = Corpus::new(&documents);
    let paying = corpus.propose(&corpus.requirements()).functionalities.remove(1);
    assert_eq!(paying.name, "Paying");
    assert_eq!(paying.intent, "As a driver, I want to pay by phone, so that I need no coins.");
    assert_eq!(paying.requirements.len(), 5);
    assert!(paying.evidence[0].excerpt.ends_with("Should coaches pay more?"));
    assert_eq!(paying.terms, ["Permit"]);
    assert_eq!(paying.workflow, ["Parked → Paid", "First the driver enters a plate.", "Then the price is shown."]);
}

#[test]
fn a_quote_is_found_however_it_is_spaced() {
    let documents = documents();
    let corpus = Corpus::new(&documents);
    let (quote, place) = corpus.locate("prd.md", " add\n vans ").unwrap();
    assert_eq!((quote.as_str(), place.at.line()), ("add vans", Some(20)));
    assert_eq!(corpus.locate("prd.md", "Parked\tPaid").unwrap().0, "Parked | Paid");
    assert_eq!(corpus.locate("prd.md", "add lorries"), None);
}

fn extracted(name: &str, text: &str) -> (Vec<String>, Vec<String>) {
    let documents = [proviso_documents::read_document(name, text.as_bytes()).unwrap()];
    let corpus = proviso_extract::Corpus::new(&documents);
    let requirements = corpus.requirements();
    let rules = corpus.propose(&requirements).rules.into_iter().map(|rule| rule.text);
    (requirements.iter().map(|it| format!("{} {}", it.id, it.quote)).collect(), rules.collect())
}

#[test]
fn a_register_gives_the_text_of_each_row_that_stands() {
    let register = "Priority;Req ID;Rationale;Description;Status\n\
        High;fr-1;Wardens told us that drivers must be kept from blocking the lanes all day.;A stay must not exceed 12 hours.;Agreed\n\
        Low;FR-2;;A van must show its permit at the gate.;Deleted\n";
    assert_eq!(extracted("a.csv", register).0, ["FR-1 A stay must not exceed 12 hours."]);
}

#[test]
fn a_figure_is_the_same_however_it_is_written() {
    let rules = |sum: &str| extracted("a.md", &format!("FR-1: The towing fee is {sum} for every bus.")).1;
    assert!(rules("$1,000.50")[0].contains("000.50"));
    for sum in ["$1000.50", "1 000,50 USD", "1\u{202f}000,50 $", "usd 1.000,50", "1'000.50 dollars"] {
        assert_eq!(rules(sum), rules("$1,000.50"), "{sum}");
    }
    assert_eq!(proviso_extract::ambiguous_number("It costs €1.250."), Some("€1.250"));
    assert_eq!(proviso_extract::ambiguous_number("It costs €0.250, or €1.250,00."), None);
}

#[test]
fn a_heading_that_sounds_like_background_does_not_hide_the_body_of_a_document() {
    let answers = |count: usize| (0..count).map(|at| format!("### Bay {at}\n\nBay {at} can hold 2 cars.\n\n")).join("");
    let found =
        |count| extracted("prd.md", &format!("# Car park\n\n## Questions from drivers\n\n{}", answers(count))).0.len();
    assert_eq!((found(2), found(6)), (0, 6));
}
