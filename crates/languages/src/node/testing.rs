//! Spells tests and probes for Vitest, Jest, Mocha and node:test.

use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::CodeType;
use regex::Regex;

use super::dialect::NodeDialect;
use super::package::Runner;
use super::{is_typed, split};
use crate::common::{Check, Form, Test, Writer, applied, literal_text};
use crate::syntax::folder_of;
use crate::text::{INVISIBLE, comment_with};

const MAX_NAME_CHARS: usize = 140;

/// In the helpers, what only TypeScript takes stands between `«` and `»`.
static TYPED: LazyLock<Regex> = LazyLock::new(|| Regex::new("«([^»]*)»").expect("a valid pattern"));

pub fn parse(w: &mut Writer, text: &str, ty: &CodeType) -> String {
    match w.catalog.form(ty) {
        Form::Bool => format!("{text} === \"true\""),
        Form::Whole("bigint") => format!("BigInt({text})"),
        Form::Whole(_) | Form::Real(_) => format!("Number({text})"),
        Form::Duration => format!("Number({text}) * 1000"),
        Form::Instant => format!("new Date({text} + \"Z\")"),
        Form::Enum(symbol, _) => format!("{}[{text}]", w.global(symbol)),
        Form::Records(fields) => {
            let fields = fields.iter().map(|it| format!("{}: {}", it.name, parse(w, text, &it.ty))).join(", ");
            format!("Array.from({{ length: Number({text}) }}, () => ({{ {fields} }}))")
        }
        _ => text.into(),
    }
}

pub fn probe(dialect: &NodeDialect, w: &mut Writer, driver: &str, call: &str, result: Option<&CodeType>) -> String {
    let shown = match result.map(|ty| w.catalog.form(ty)) {
        Some(Form::Duration) => format!("({call}) / 1000"),
        Some(Form::Enum(symbol, _)) => format!("nameIn({}, {call})", w.global(symbol)),
        _ => call.into(),
    };
    let body =
        format!("try {{ return [\"returned\", {shown}]; }} catch (error) {{ return [\"refused\", reasonOf(error)]; }}");
    let head =
        if dialect.is_module { "export async function probe(given)" } else { "exports.probe = async function (given)" };
    module(dialect, w, "// @ts-nocheck", &[driver.into(), w.block(head, &body)])
}

pub fn check(runner: Runner, w: &Writer, check: Check) -> String {
    let assert = |name: &str, arguments: &[String]| applied(w.dialect, &format!("assert.{name}("), arguments, ");");
    let has_expect = matches!(runner, Runner::Vitest | Runner::Jest);
    match check {
        Check::Equal(got, want, ty) => match (w.catalog.form(ty), has_expect) {
            // These take 0 and -0 for the same, too.
            (Form::Whole("int" | "int64") | Form::Real(_) | Form::Duration, true) => {
                format!("expect({got}).toBeCloseTo({want}, 6);")
            }
            (Form::Whole("int" | "int64") | Form::Real(_) | Form::Duration, false) => {
                format!("assertClose({got}, {want});")
            }
            (_, true) => format!("expect({got}).toEqual({want});"),
            (_, false) => assert("deepStrictEqual", &[got, want]),
        },
        Check::Alike(a, b, is) if has_expect => {
            format!("const first = {a};\nexpect({b}){}.toEqual(first);", if is { "" } else { ".not" })
        }
        Check::Alike(a, b, is) => assert(if is { "deepStrictEqual" } else { "notDeepStrictEqual" }, &[a, b]),
        Check::True(condition) if has_expect => format!("expect({condition}).toBe(true);"),
        Check::True(condition) => assert("ok", &[condition]),
        Check::Refusal(refusal, words) => match (words.as_deref(), has_expect) {
            (None, true) => format!("expect({refusal}).toBeUndefined();"),
            (Some(""), true) => format!("expect({refusal}).toBeDefined();"),
            (Some(words), true) => format!("expect({refusal}).toContain({words});"),
            (None, false) => assert("strictEqual", &[refusal, "undefined".into()]),
            (Some(""), false) => assert("notStrictEqual", &[refusal, "undefined".into()]),
            (Some(words), false) => assert("ok", &[format!("({refusal})?.includes({words})")]),
        },
    }
}

/// A runner prints it as it is, and its reports know a test by it alone.
pub fn name(title: &str, label: &str, copy: usize) -> String {
    let whole = INVISIBLE.replace_all(&format!("{title}: {label}"), " ").replace(['"', '\\', '&', '<', '>'], "");
    let name: String = whole.split_whitespace().join(" ").chars().take(MAX_NAME_CHARS).collect();
    if copy == 1 { name.trim_end().into() } else { format!("{} ({copy})", name.trim_end()) }
}

pub fn file(dialect: &NodeDialect, w: &mut Writer, about: &str, suites: &[(String, String, Vec<Test>)]) -> String {
    let parts = suites.iter().flat_map(|(title, driver, tests)| {
        let tests = tests.iter().map(|Test { comments, name, body, skipped }| {
            let above: String = comments.iter().chain(skipped).map(|it| comment_with("//", it)).collect();
            let head =
                format!("it{}({}, async () =>", if skipped.is_some() { ".skip" } else { "" }, literal_text(name));
            format!("{above}{});", w.block(&head, body))
        });
        [driver.clone(), w.block(&format!("describe({}, () =>", literal_text(title)), &{ tests }.join("\n\n")) + ");"]
    });
    module(dialect, w, &comment_with("//", about), &parts.collect_vec())
}

/// The parts, below the imports and the helpers that they need.
pub fn module(dialect: &NodeDialect, w: &Writer, about: &str, parts: &[String]) -> String {
    let (helpers, standard) = w.needs(&parts.join("\n"));
    let line = |names: &str, from: &str| match dialect.is_module {
        true => format!("import {names} from {};", literal_text(from)),
        false => format!("const {names} = require({});", literal_text(from)),
    };
    let standard =
        standard.chunk_by(|a, b| a.1 == b.1).filter(|names| !names[0].1.is_empty()).map(|names| match names {
            [("assert", from)] => line(if dialect.is_typed { "* as assert" } else { "assert" }, from),
            _ => line(&format!("{{ {} }}", names.iter().map(|it| it.0).join(", ")), names[0].1),
        });
    let own = w.imports_of(&parts.join("\n")).into_iter().chunk_by(|(home, _)| &home.file);
    let own = own.into_iter().flat_map(|(file, names)| {
        let from = specifier(w.path, file, dialect.extension);
        let (whole, named): (Vec<_>, Vec<_>) = names.partition(|(home, _)| home.is_default);
        let named = named.iter().map(|(home, it)| {
            let renamed = if home.name == it.local {
                String::new()
            } else {
                format!("{} {}", if dialect.is_module { " as" } else { ":" }, it.local)
            };
            format!("{}{}{renamed}", if it.is_value { "" } else { "type " }, home.name)
        });
        let named =
            Some(named.collect_vec()).filter(|it| !it.is_empty()).map(|names| applied(w.dialect, "{ ", &names, " }"));
        whole.iter().map(|(_, it)| it.local.clone()).chain(named).map(|names| line(&names, &from)).collect_vec()
    });
    let head = [about.trim_end().to_owned()].into_iter().chain(standard).chain(own).join("\n");
    let helpers = helpers.into_iter().map(|text| typed(text, dialect.is_typed));
    let text = [head].into_iter().chain(helpers).chain(parts.iter().cloned()).join("\n\n") + "\n";
    // Vitest takes these for its own settings, even inside a string.
    text.replace("@vitest-", r"\u0040vitest-").replace("@jest-", r"\u0040jest-")
}

/// A helper's text, with or without its types.
pub fn typed(text: &str, is_typed: bool) -> String {
    TYPED.replace_all(text, if is_typed { "$1" } else { "" }).into_owned()
}

pub fn specifier(importer: &str, file: &str, extension: &str) -> String {
    let (from, to) =
        (folder_of(importer).split('/').filter(|it| !it.is_empty()).collect_vec(), file.split('/').collect_vec());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let path = format!(
        "{}{}",
        if shared == from.len() { "./".into() } else { "../".repeat(from.len() - shared) },
        to[shared..].join("/")
    );
    match split(&path) {
        (stem, own) if is_typed(file) && extension == ".js" => {
            format!("{stem}.{}", own.replace("tsx", "js").replace("ts", "js"))
        }
        (stem, _) if is_typed(file) && extension.is_empty() => stem.into(),
        _ => path,
    }
}
