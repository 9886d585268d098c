//! Spells tests and probes in Java, for JUnit 5 or 4.

use itertools::Itertools;
use proviso_domain::CodeType;

use super::spelling::{convert, type_name};
use crate::common::{Check, Form, Test, Writer, applied, words_in};
use crate::text::{comment_with, name_of};

#[derive(Clone, Copy, PartialEq)]
pub enum JUnit {
    Four,
    Five,
}

pub const STANDARD: &[(&str, &str)] = &[
    ("BigDecimal", "java.math"),
    ("MathContext", "java.math"),
    ("RoundingMode", "java.math"),
    ("Clock", "java.time"),
    ("Duration", "java.time"),
    ("Instant", "java.time"),
    ("LocalDate", "java.time"),
    ("LocalDateTime", "java.time"),
    ("LocalTime", "java.time"),
    ("OffsetDateTime", "java.time"),
    ("YearMonth", "java.time"),
    ("ZoneId", "java.time"),
    ("ZoneOffset", "java.time"),
    ("ZonedDateTime", "java.time"),
    ("ArrayList", "java.util"),
    ("Arrays", "java.util"),
    ("Collection", "java.util"),
    ("Currency", "java.util"),
    ("HashMap", "java.util"),
    ("LinkedHashMap", "java.util"),
    ("LinkedHashSet", "java.util"),
    ("List", "java.util"),
    ("Map", "java.util"),
    ("Objects", "java.util"),
    ("Optional", "java.util"),
    ("Set", "java.util"),
    ("TreeMap", "java.util"),
    ("UUID", "java.util"),
    ("Callable", "java.util.concurrent"),
    ("ConcurrentHashMap", "java.util.concurrent"),
    ("CountDownLatch", "java.util.concurrent"),
    ("FutureTask", "java.util.concurrent"),
    ("TimeUnit", "java.util.concurrent"),
    ("AtomicReference", "java.util.concurrent.atomic"),
    ("Consumer", "java.util.function"),
    ("Supplier", "java.util.function"),
    ("Collectors", "java.util.stream"),
    ("IntStream", "java.util.stream"),
    ("Test", ""),
];

pub fn parse(w: &mut Writer, text: &str, ty: &CodeType) -> String {
    match w.catalog.form(ty) {
        Form::Bool | Form::Whole(_) | Form::Real(_) => format!("{}.valueOf({text})", super::spelling::boxed(w, ty)),
        Form::Special("BigDecimal", _) => format!("new BigDecimal({text})"),
        Form::Special("Clock", _) => format!("Clock.fixed({}, ZoneOffset.UTC)", parse(w, text, &CodeType::Instant)),
        Form::Special(_, plain) => {
            let parsed = parse(w, text, plain);
            convert(w, (&parsed, plain), ty)
        }
        Form::Instant => format!("Instant.parse({text} + \"Z\")"),
        Form::Duration => format!("Duration.parse(\"PT\" + {text} + \"S\")"),
        Form::Enum(symbol, _) => format!("{}.valueOf({text})", w.global(symbol)),
        Form::Records(fields) => {
            let (values, name) = (
                fields.iter().map(|it| parse(w, text, &it.ty)).join(", "),
                type_name(w, &CodeType::Record(fields.into())),
            );
            format!(
                "upTo(Integer.valueOf({text})).stream().map(it -> new {name}({values})).collect(Collectors.toList())"
            )
        }
        _ => text.into(),
    }
}

pub fn probe(w: &mut Writer, driver: &str, call: &str, result: Option<&CodeType>) -> String {
    let returned = if result.is_some() {
        format!("return new Object[] {{\"returned\", {call}}};")
    } else {
        format!("{call};\nreturn new Object[] {{\"returned\", \"\"}};")
    };
    let body = format!(
        "try {{\n{returned}\n}} catch (Exception error) {{\nreturn new Object[] {{\"refused\", reasonOf(error)}};\n}}"
    );
    let probe = w.block("static Object[] probe(java.util.Iterator<String> given) throws Exception", &body);
    class(w, "", Vec::new(), &[driver.into(), probe], "")
}

pub fn check(w: &mut Writer, check: Check) -> String {
    let dialect = w.dialect;
    let assert = |name: &str, arguments: &[String]| applied(dialect, &format!("assert{name}("), arguments, ");");
    match check {
        Check::Equal(got, want, ty) => match w.catalog.form(ty) {
            // Its `equals` tells 2.5 from 2.50.
            Form::Special("BigDecimal", _) => assert("Amount", &[want, got]),
            Form::Real(_) => assert("Equals", &[want, got, "1e-6".into()]),
            _ => assert("Equals", &[want, got]),
        },
        Check::Alike(a, b, is) => {
            assert(if is { "Equals" } else { "NotEquals" }, &[a + ".toString()", b + ".toString()"])
        }
        Check::True(condition) => assert("True", &[condition]),
        Check::Refusal(refusal, None) => assert("Null", &[refusal]),
        Check::Refusal(refusal, Some(words)) if words.is_empty() => assert("NotNull", &[refusal]),
        Check::Refusal(refusal, Some(words)) => {
            assert("True", &[format!("Objects.toString({refusal}, \"\").contains({words})")])
        }
    }
}

pub fn file(junit: JUnit, w: &mut Writer, about: &str, suites: &[(String, String, Vec<Test>)]) -> String {
    let (package, assertions, skip, visibility) = if junit == JUnit::Five {
        ("org.junit.jupiter.api", "Assertions", "Disabled", "")
    } else {
        ("org.junit", "Assert", "Ignore", "public ")
    };
    let test = |Test { comments, name, body, skipped }: &Test| {
        let above = comments
            .iter()
            .map(|it| comment_with("//", it))
            .chain(skipped.iter().map(|why| format!("@{package}.{skip}({why})\n")));
        above.collect::<String>() + &w.block(&format!("@Test\n{visibility}void {name}() throws Exception"), body)
    };
    let parts = suites
        .iter()
        .flat_map(|(_, driver, tests)| [driver.clone()].into_iter().chain(tests.iter().map(test)))
        .collect_vec();
    let code = parts.join("\n");
    let used = words_in(&[code.as_str()].into_iter().chain(w.needs(&code).0).join("\n"));
    let statics = used
        .iter()
        .filter(|it| it.starts_with("assert") && *it != "assertAmount")
        .map(|it| format!("static {package}.{assertions}.{it}"));
    class(w, &comment_with("//", about), statics.chain([format!("{package}.Test")]).collect(), &parts, visibility)
}

/// The parts in a class that has the file's name, with the imports and the helpers that they need.
fn class(w: &Writer, about: &str, mut imports: Vec<String>, parts: &[String], visibility: &str) -> String {
    let package = package_of(w);
    let mut code = parts.iter().chain(w.declarations.values()).join("\n\n");
    // Java cannot import under another name, so the second class of a name is written out.
    for (home, imported) in w.imports.iter().filter(|(home, it)| home.name != it.local) {
        let (pattern, whole) = (
            format!(r"\b{}\b", regex::escape(&imported.local)),
            format!("{}.{}", home.package.replace('/', "."), home.name),
        );
        code = regex::Regex::new(&pattern)
            .expect("it is escaped")
            .replace_all(&code, regex::NoExpand(&whole))
            .into_owned();
    }
    let (helpers, standard) = w.needs(&code);
    let own = w
        .imports_of(&code)
        .into_iter()
        .filter(|(home, it)| home.name == it.local && home.package != package)
        .map(|(home, _)| (home.name.as_str(), home.package.as_str()));
    imports.extend(
        own.chain(standard)
            .filter(|(_, from)| !from.is_empty())
            .map(|(name, from)| format!("{}.{name}", from.replace('/', "."))),
    );
    let (statics, plain): (Vec<_>, Vec<_>) =
        imports.into_iter().sorted().map(|it| format!("import {it};")).partition(|it| it.starts_with("import static"));
    let name = name_of(w.path).trim_end_matches(".java");
    let head = [
        if package.is_empty() { String::new() } else { format!("package {};", package.replace('/', ".")) },
        statics.join("\n"),
        plain.join("\n"),
    ];
    let class =
        w.block(&format!("{about}{visibility}class {name}"), &[code.as_str()].into_iter().chain(helpers).join("\n\n"));
    head.into_iter().chain([class]).filter(|it| !it.is_empty()).join("\n\n") + "\n"
}

/// A static method's own package is its class.
fn package_of<'w>(w: &Writer<'w>) -> &'w str {
    w.catalog
        .homes
        .get(&w.focal.symbol)
        .filter(|_| w.focal.receiver.is_none())
        .map_or(&w.focal.symbol.package, |home| &home.package)
}
