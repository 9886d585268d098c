use itertools::Itertools;
use proviso_domain::Assertion::{Accepted, AtLeast, DiffersBy, DiffersFrom, Refused, RefusedWith, Returns, SameAs};
use proviso_domain::CodeValue::{Bool, Instant, Member, Number, Records, Seconds, Text};
use proviso_domain::Verdict::{Agrees, Crashed, DidNotBuild, Disagrees, FailedInSetUp, TimedOut};
use proviso_domain::{Arguments, Assertion, CodeValue, Observation, TestFile, Verdict};
use proviso_languages::{CaseGroup, Suite, TestCase};
use proviso_plans::{Names, read_driver};

use crate::Library;

/// It would end a string, a comment or a name in each of the languages, if it were not kept as text.
const HOSTILE: &str = "a \"b\" 'c' \\u000a */ ${d} `e` #f\n} 逾期 @vitest-environment x";

const DESK: &str = r#"let saved: map of text to Loan
let held = 0
let store = fake Store {
  count() { return len(saved) }
  save(loan) {
    MEET
    if isFull { fail "the disk is full" }
    saved[loan.title] = loan
  }
}
let desk = Desk{store: store, wallet: fake { move(cents) { held += cents } }}"#;

fn number(value: i64) -> CodeValue {
    Number(value.into())
}

fn given<const N: usize>(values: [(&str, CodeValue); N]) -> Arguments {
    values.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

pub fn the_index_has_what_a_function_uses(Library { index, .. }: &Library) {
    let fine = index.find_function("fine").unwrap();
    assert_eq!(fine.parameters.iter().map(|it| &it.name).collect_vec(), ["shelf", "days"]);
    assert!(fine.can_refuse() && fine.doc.contains("late book"), "{fine:?}");
    assert!(fine.uses.figures.contains(&number(500)), "{:?}", fine.uses);
    assert!(fine.uses.constants.iter().any(|it| index.constants[it].value == Some(number(3))), "{:?}", fine.uses);
    assert!(index.find_function("total").unwrap().uses.calls.contains(&fine.id));
    assert_eq!(index.warnings.iter().filter(|it| it.contains("does not parse")).count(), 1, "{:?}", index.warnings);
}

type Scenario = (&'static str, String, Vec<(Arguments, Assertion, Verdict)>);

fn scenarios() -> Vec<Scenario> {
    let late = |shelf: &str, days| given([("shelf", Member(shelf.into())), ("days", number(days))]);
    let days = |count| given([("days", number(count))]);
    let at = |text: &str| Instant(text.parse().unwrap());
    let lent = |is_full, times| given([("isFull", Bool(is_full)), ("times", number(times))]);
    let racing = |at_once| given([("isFull", Bool(false)), ("atOnce", Bool(at_once))]);
    let loans = |shelves: &[&str]| {
        given([("loans", Records(shelves.iter().map(|it| given([("class", Member(it.to_string()))])).collect()))])
    };
    let desk = DESK.replace("MEET", "");
    vec![
        ("fine", "driver(shelf: Shelf, days: int) observes int or refusal\nobserve fine(shelf, days)".into(), vec![
            (late("OPEN", 4), Returns(number(200)), Agrees),
            (late("OPEN", 3), Returns(number(200)), Disagrees),
            (late("OPEN", -1), Refused, Agrees),
            (late("OPEN", -1), RefusedWith("cannot be negative".into()), Agrees),
            (late("OPEN", -1), RefusedWith(HOSTILE.into()), Disagrees),
            (late("OPEN", -1), Accepted, Disagrees),
            (late("OPEN", 1), Refused, Disagrees),
            (late("RARE", 4), AtLeast(number(500)), Agrees),
            (late("OPEN", 4), AtLeast(number(500)), Disagrees),
            (late("RARE", 4), DiffersBy(late("OPEN", 4), number(300)), Agrees),
            (late("RARE", 4), DiffersFrom(late("OPEN", 4)), Agrees),
            (late("RARE", 4), SameAs(late("RARE", 5)), Agrees),
            (late("RARE", 4), SameAs(late("RARE", -1)), Disagrees),
            (late("LOST", 4), Accepted, FailedInSetUp),
        ]),
        ("shelve", "driver(days: int) observes Shelf or refusal\nmust fine(OPEN, days)\nobserve shelve(days)".into(), vec![
            (days(1), Returns(Member("OPEN".into())), Agrees),
            (days(1), Returns(Member("RARE".into())), Disagrees),
            (days(13), Refused, Crashed),
            (days(-1), Refused, FailedInSetUp),
            (days(99), Accepted, TimedOut),
        ]),
        ("total", "driver(loans: list of (class: Shelf)) observes int\nlet all = [Loan{shelf: it.class} for it in loans]
            all += Loan{}\nlet extra = 0\nfor i, it in loans { if it.class == RARE and i > 0 { extra += i } }
            observe total(all) + extra + sum([1 for it in loans if it.class == OPEN])".into(), vec![
            (loans(&[]), Returns(number(200)), Agrees),
            (loans(&["OPEN", "RARE"]), Returns(number(902)), Agrees),
        ]),
        ("due", "driver(start: instant, wait: duration) observes instant\nobserve due(start + wait + 2 * 1h)".into(), vec![
            (given([("start", at("2025-03-01T09:30")), ("wait", Seconds(60.into()))]), Returns(at("2025-03-15T11:31")), Agrees),
        ]),
        ("Desk.lend", format!("driver(isFull: bool, times: int) observes int\n{desk}\nfor i in times {{ try desk.lend({{title: \"t\" + i}}) }}\nobserve held"), vec![
            (lent(false, 2), Returns(number(1000)), Agrees),
            (lent(true, 1), Returns(number(0)), Disagrees),
        ]),
        ("Desk.lend", format!("driver(isFull: bool, title: text) observes text\n{desk}\nlet loan = Loan{{}}\nloan.title = title\ndesk.lend(loan)
            let _ = held\nobserve if has(saved, title) then saved[title].title else \"\""), vec![
            (given([("isFull", Bool(false)), ("title", Text(HOSTILE.into()))]), Returns(Text(HOSTILE.into())), Agrees),
        ]),
        ("Desk.lend", format!("driver(isFull: bool, atOnce: bool) observes int\n{}
            together if atOnce {{ try desk.lend({{title: \"a\"}}) }} and {{ try desk.lend({{title: \"b\"}}) }}\nobserve held", DESK.replace("MEET", "meet")), vec![
            (racing(false), Returns(number(1000)), Agrees),
            (racing(true), Returns(number(1000)), Disagrees),
        ]),
        ("fine", "driver(days: int) observes int\nsource\nreturn (days +".into(), vec![(days(1), Accepted, DidNotBuild)]),
    ]
}

pub fn every_case_gets_its_verdict(Library { index, bench, .. }: &mut Library) -> Vec<TestFile> {
    let scenarios = scenarios();
    let suites = scenarios.iter().map(|(function, text, cases)| {
        let driver = read_driver(text, Names::new(index, index.find_function(function).unwrap()), None)
            .unwrap_or_else(|it| panic!("{}", it.explanation()));
        let cases = cases.iter().cloned().map(|(arguments, assertion, _)| TestCase {
            label: HOSTILE.into(),
            arguments,
            assertion,
        });
        Suite {
            title: format!("{function} {HOSTILE}"),
            driver,
            groups: vec![CaseGroup { comments: vec![HOSTILE.into()], cases: cases.collect() }],
        }
    });
    let suites = suites.collect_vec();

    let probes = bench.build_probes(&suites.iter().map(|it| it.driver.clone()).collect_vec()).unwrap();
    assert_eq!(probes.iter().positions(Result::is_err).collect_vec(), [suites.len() - 1], "{probes:#?}");
    let observed = bench.observe(*probes[0].as_ref().unwrap(), &[0, 2].map(|at| scenarios[0].2[at].0.clone())).unwrap();
    assert!(
        matches!(&observed[..], [Observation::Returned(Some(fine)), Observation::Refused(_)] if *fine == number(200)),
        "{observed:?}"
    );

    let run = bench.run_tests(&suites).unwrap();
    let texts = run.files.iter().map(|it| &it.text).join("\n");
    for ((_, driver, cases), outcomes) in scenarios.iter().zip_eq(&run.outcomes) {
        for ((arguments, assertion, verdict), outcome) in cases.iter().zip_eq(outcomes) {
            assert_eq!(outcome.verdict, *verdict, "{texts}\n{driver}\n{arguments:?} {assertion:?}\n{}", outcome.output);
        }
    }
    assert!(run.outcomes.iter().flatten().map(|it| &it.test.name).filter(|name| !name.is_empty()).all_unique());
    run.files
}

pub fn a_rewritten_constant_reaches_the_probe(Library { index, bench, .. }: &mut Library) {
    let fine = index.find_function("fine").unwrap();
    let mut constants = fine.uses.constants.iter().map(|it| &index.constants[it]);
    let grace = &constants.find(|it| it.value == Some(number(3))).unwrap().extent;
    let mutants = proviso_languages::Mutants::of(index, &[fine], usize::MAX);
    let change =
        mutants.changes.iter().find(|it| it.file == grace.file && (grace.first..=grace.last).contains(&it.line));
    let (changed, sources) = mutants.with(&[change.unwrap()]);

    let (_, text, cases) = scenarios().remove(0);
    let driver = read_driver(&text, Names::new(index, fine), None).unwrap();
    let call = cases[0].0.clone();
    let [mutated, restored] = [changed, sources].map(|files| {
        assert!(bench.rewrite(&fine.id, &files).unwrap());
        let probe = bench.build_probes(std::slice::from_ref(&driver)).unwrap().remove(0).unwrap();
        match bench.observe(probe, std::slice::from_ref(&call)).unwrap().remove(0) {
            Observation::Returned(Some(value)) => value,
            other => panic!("{other:?}"),
        }
    });
    assert_eq!([mutated, restored], [number(0), number(200)]);
}
