//! Turns tests into scripts that can run by themselves, and that search can take apart.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_plans::script::{Form, Script, Step, Term, words_of};

use crate::language_of;
use crate::scripts::{Helpers, Purpose, Reader, TestSource};
use crate::syntax::{SourceFile, Syntax};

const MAX_ROWS: usize = 8;
const CHECKERS: [&str; 6] = ["expect", "assert", "should", "pytest", "chai", "t"];

/// One for each test, or each row of one. Hooks come first, then the test with only the calls of its assertions.
pub fn seeds(file: &SourceFile) -> Vec<Script> {
    let (Some(source), Some(language)) = (TestSource::read_for(Purpose::Seed, file), language_of(&file.path)) else {
        return Vec::new();
    };
    let helpers = Helpers::of(file);
    let reader = Reader::new(language.idiom(), &helpers, Purpose::Seed);
    let is_import =
        |it: &Syntax| it.kind().contains("import") || it.text().contains("require(") && !it.text().contains('\n');
    let declared = file
        .declarations()
        .filter(|it| !is_import(it))
        .flat_map(|it| reader.steps_of(it))
        .filter(|it| !it.names.is_empty())
        .collect_vec();
    let rows = source.tests.iter().flat_map(|test| {
        let count = test
            .script
            .iter()
            .flat_map(|it| it.term.all())
            .filter(|it| it.form == Form::Rows)
            .map(|it| it.parts.len())
            .max();
        (0..count.unwrap_or(1).min(MAX_ROWS)).map(move |row| (test, row))
    });
    let seed = |(test, row): (&crate::ExistingTest, usize)| {
        let own = test.script.iter().flat_map(|step| plain(step, row)).collect_vec();
        split(with_helpers(own, &declared.iter().flat_map(|step| plain(step, 0)).collect_vec()))
    };
    rows.map(seed).filter(|it| !it.is_empty()).collect()
}

/// Without aliases, tables and assertions.
fn plain(step: &Step, row: usize) -> Vec<Step> {
    let mut step = step.clone();
    step.term.rewrite(&mut |term| match term.form {
        Form::Alias(_) => *term = term.opened(),
        Form::Rows => *term = term.parts[row.min(term.parts.len() - 1)].clone(),
        _ => {}
    });
    if step.is_assertion() {
        return exercised(&step.term).into_iter().map(|term| Step::value(None, term)).collect();
    }
    step.term.rewrite(&mut |term| {
        if term.form == Form::Assertion {
            let is_statement = matches!(&term.parts[0].form, Form::Verbatim(pieces) if pieces.last().is_some_and(|it| it.ends_with(';')));
            *term = Form::list().of(exercised(term)).between("", if is_statement { ";" } else { "" });
        }
    });
    vec![step]
}

/// The outermost calls and members in an assertion that are not the library's own.
fn exercised(term: &Term) -> Vec<Term> {
    let is_checking = |it: &Term| it.last_name().is_some_and(|name| name.starts_with("assert") || name == "should");
    let is_library = term.root().is_some_and(|it| CHECKERS.contains(&it))
        || std::iter::successors(Some(term), |it| it.parts.first()).any(is_checking);
    match term.form {
        Form::Call | Form::New | Form::Member(_) if !is_library => vec![term.clone()],
        // A comprehension's parts mean nothing outside it.
        Form::Verbatim(ref pieces) if pieces.iter().any(|it| it.contains(" for ")) => {
            Vec::from_iter(term.parts.iter().rfind(|it| it.is_call() || matches!(it.form, Form::Member(_))).cloned())
        }
        _ => term.parts.iter().flat_map(exercised).collect(),
    }
}

/// After the file's own declarations that it needs.
fn with_helpers(mut script: Script, declared: &[Step]) -> Script {
    for helper in declared.iter().rev().cycle().take(declared.len() * 2) {
        let is_missing = |name: &String| script.iter().all(|it| !it.names.contains(name));
        let is_used = helper
            .names
            .iter()
            .any(|name| script.iter().any(|it| it.term.names().contains(&name.as_str())) && is_missing(name));
        if is_used {
            script.insert(0, helper.clone());
        }
    }
    // A test class's attributes become those of a plain object.
    if script.iter().any(|it| it.term.names().contains(&"self") && it.names.is_empty()) {
        script.insert(0, Step::value(Some("self".into()), Form::record().of([Term::from(Form::Null).named("unset")])));
    }
    script
}

/// Gives each call that makes an object a step of its own, and each step one name that no other has.
fn split(script: Script) -> Script {
    let (mut steps, mut names) = (Script::new(), HashMap::new());
    for Step { names: own, head, mut term, is_statement, .. } in script {
        let is_function = is_statement
            && own.len() == 1
            && matches!(&term.form, Form::Verbatim(pieces) if ["function", "async function", "class"].iter().any(|it| pieces[0].starts_with(it)) && pieces.iter().any(|it| it.contains('{')) && pieces.last().is_some_and(|it| it.ends_with('}')));
        let is_bare = is_statement
            && !own.is_empty()
            && term.parts.iter().all(|it| matches!(it.form, Form::Name(_)))
            && matches!(&term.form, Form::Verbatim(pieces) if ["let ", "var "].iter().any(|it| pieces[0].starts_with(it)));
        if is_bare {
            continue;
        } else if is_statement && !is_function {
            names.extend(own.iter().map(|name| (name.clone(), Term::name(name))));
            term.substitute(&names);
            steps.push(Step { names: own, ..Step::statement(term) });
            continue;
        }
        term = term.unawaited().clone();
        term.substitute(&names);
        term.parts.iter_mut().for_each(|part| hoist(part, &mut steps));
        let is_whole = own.len() == 1 && !head.contains(['{', '[', ',']);
        let whole = push(&mut steps, own.first().filter(|_| is_whole).map_or("", String::as_str), term);
        for (at, name) in own.iter().enumerate() {
            // In `{ key: name }` the member is the word before.
            let key = head
                .split(',')
                .find(|it| words_of(it).contains(&name.as_str()))
                .and_then(|it| words_of(it.split_once(':')?.0).next_back());
            let member = if head.contains('{') { key.unwrap_or(name).to_owned() } else { at.to_string() };
            let value = if is_whole { whole.clone() } else { push(&mut steps, name, whole.clone().member(member)) };
            names.insert(name.clone(), value);
        }
    }
    steps
}

fn hoist(term: &mut Term, steps: &mut Script) {
    if term.unawaited() != term {
        *term = term.unawaited().clone();
    }
    if matches!(term.form, Form::Verbatim(_)) {
        return;
    }
    term.parts.iter_mut().for_each(|part| hoist(part, steps));
    // `Decimal("5")` and `date(2025, 1, 2)` read as literals.
    let is_literal = |it: &Term| matches!(it.form, Form::Text(_) | Form::Number(_));
    if term.is_call()
        && !(term.form == Form::Call
            && matches!(term.parts[0].form, Form::Name(_))
            && term.parts.len() > 1
            && term.parts[1..].iter().all(is_literal))
    {
        *term = push(steps, "", term.clone());
    }
}

/// The head keeps the name that the test gave it.
fn push(steps: &mut Script, hint: &str, term: Term) -> Term {
    let name = format!("_s{}", steps.len());
    steps.push(Step { head: hint.into(), ..Step::value(Some(name.clone()), term) });
    Term::name(name)
}
