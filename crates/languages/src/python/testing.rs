//! Spells tests and probes in Python, for pytest or unittest.

use itertools::Itertools;
use proviso_domain::CodeType;

use super::dialect::PythonDialect;
use crate::common::{Check, Dialect, Form, Test, Writer, applied, grouped};
use crate::text::{comment_with, pascal_case};

#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Pytest,
    Unittest,
}

pub fn parse(dialect: &PythonDialect, w: &mut Writer, text: &str, ty: &CodeType) -> String {
    match w.catalog.form(ty) {
        Form::Bool => format!("{text} == \"true\""),
        Form::Whole(_) => format!("int({text})"),
        Form::Real(_) => format!("number({text})"),
        Form::Special("Decimal", _) => format!("Decimal({text})"),
        Form::Special("date", _) => format!("date.fromisoformat({text}[:10])"),
        Form::Special(_, plain) => {
            let lasting = parse(dialect, w, text, plain);
            dialect.convert(w, (&lasting, plain), ty)
        }
        Form::Instant => format!("datetime.fromisoformat({text}).replace({})", dialect.zone().trim_start_matches(", ")),
        Form::Duration => format!("timedelta(seconds=float({text}))"),
        Form::Enum(symbol, _) => format!("{}[{text}]", w.global(symbol)),
        Form::Records(fields) => {
            let fields = fields.iter().map(|it| (it.name.clone(), parse(dialect, w, text, &it.ty))).collect();
            format!("[{} for _ in range(int({text}))]", dialect.record(w, fields, ty))
        }
        _ => text.into(),
    }
}

pub fn probe(w: &Writer, driver: &str, call: &str) -> String {
    let body = [
        w.block("try", &format!("return \"returned\", {call}")),
        w.block("except Exception as error", "return \"refused\", reason_of(error)"),
    ];
    module(w, "", &[driver.into(), w.block("def probe(given)", &body.join("\n"))])
}

pub fn check(runner: Runner, w: &Writer, check: Check) -> String {
    let method = |name: &str, arguments: &[String]| applied(w.dialect, &format!("self.assert{name}("), arguments, ")");
    match (check, runner) {
        (Check::Equal(got, want, ty), Runner::Pytest) => match w.catalog.form(ty) {
            Form::Real(_) => format!("assert {got} == pytest.approx({want}, rel=1e-9, abs=1e-9)"),
            Form::Bool => format!("assert {got} is {want}"),
            _ => format!("assert {got} == {want}"),
        },
        (Check::Equal(got, want, ty), _) => {
            method(if let Form::Real(_) = w.catalog.form(ty) { "AlmostEqual" } else { "Equal" }, &[got, want])
        }
        (Check::Alike(a, b, is), Runner::Pytest) => {
            format!("first = {a}\nassert first {} {b}", if is { "==" } else { "!=" })
        }
        (Check::Alike(a, b, is), _) => method(if is { "Equal" } else { "NotEqual" }, &[a, b]),
        (Check::True(condition), Runner::Pytest) => format!("assert {condition}"),
        (Check::True(condition), _) => method("True", &[condition]),
        (Check::Refusal(refusal, None), Runner::Pytest) => format!("assert {refusal} is None"),
        (Check::Refusal(refusal, None), _) => method("IsNone", &[refusal]),
        (Check::Refusal(refusal, Some(words)), Runner::Pytest) if words.is_empty() => {
            format!("assert {refusal} is not None")
        }
        (Check::Refusal(refusal, Some(words)), _) if words.is_empty() => method("IsNotNone", &[refusal]),
        (Check::Refusal(refusal, Some(words)), Runner::Pytest) => {
            format!("assert {words} in ({} or \"\")", grouped(&refusal))
        }
        (Check::Refusal(refusal, Some(words)), _) => method("In", &[words, format!("{refusal} or \"\"")]),
    }
}

pub fn file(runner: Runner, w: &mut Writer, about: &str, suites: &[(String, String, Vec<Test>)]) -> String {
    let (skip, own) =
        if runner == Runner::Pytest { ("@pytest.mark.skip(reason=", "") } else { ("@unittest.skip(", "self") };
    let mut parts = Vec::new();
    for (title, driver, tests) in suites {
        let tests = tests.iter().map(|Test { comments, name, body, skipped }| {
            let above = comments
                .iter()
                .map(|it| comment_with("#", it))
                .chain(skipped.iter().map(|why| format!("{skip}{why})\n")));
            above.collect::<String>() + &w.block(&format!("def {name}({own})"), body)
        });
        let tests = tests.collect_vec();
        parts.push(driver.clone());
        match runner {
            Runner::Pytest => parts.extend(tests),
            Runner::Unittest => {
                let name = w.top.claim(&format!("Test{}", pascal_case(title)));
                parts.push(w.block(&format!("class {name}(unittest.TestCase)"), &tests.join("\n\n")));
            }
        }
    }
    module(w, &comment_with("#", about), &parts)
}

/// The parts, below the imports and the helpers that they need.
fn module(w: &Writer, about: &str, parts: &[String]) -> String {
    let (helpers, standard) = w.needs(&parts.join("\n"));
    let from = |module: &str, names: &[String]| match format!("from {module} import {}", names.join(", ")) {
        line if line.len() <= 88 => line,
        _ => format!("from {module} import (\n    {},\n)", names.join(",\n    ")),
    };
    let (third_party, standard): (Vec<_>, Vec<_>) = standard.into_iter().partition(|(name, _)| *name == "pytest");
    let [standard, third_party] = [standard, third_party].map(|names| {
        let modules = names.chunk_by(|a, b| a.1 == b.1 && !a.1.is_empty()).map(|names| match names[0] {
            (name, "") => format!("import {name}"),
            (_, module) => from(module, &names.iter().map(|it| it.0.to_owned()).collect_vec()),
        });
        { modules }.join("\n")
    });
    let own = w
        .imports_of(&parts.join("\n"))
        .into_iter()
        .into_group_map_by(|(home, _)| &home.package)
        .into_iter()
        .sorted_by_key(|(package, _)| *package)
        .map(|(package, names)| {
            let name =
                |name: &String, local: &String| if name == local { name.clone() } else { format!("{name} as {local}") };
            from(&package.replace('/', "."), &names.iter().map(|(home, it)| name(&home.name, &it.local)).collect_vec())
        });
    let head = [about.trim_end().into(), standard, third_party, { own }.join("\n")]
        .into_iter()
        .filter(|it| !it.is_empty())
        .join("\n\n");
    [head.as_str()].into_iter().chain(helpers).chain(parts.iter().map(String::as_str)).join("\n\n\n") + "\n"
}
