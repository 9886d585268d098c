//! Writes new tests into a copy of the file that they grew from, so that they have its imports, hooks and helpers.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use proviso_domain::{CodeIndex, TestFile, TestName};
use proviso_plans::expectation::Expectation;
use proviso_plans::script::{Script, words_of};
use proviso_plans::template::Filled;

use super::{ExistingTest, NAME, TestSource, indented, parse};
use crate::text::{comment_with, name_of};

/// Each can leave more that nothing uses.
const TIDYING_ROUNDS: usize = 5;

#[derive(Clone)]
pub struct Sketch {
    /// The place of the test that it grew from, in its file.
    pub origin: usize,
    /// Unique in the repository.
    pub name: String,
    pub comments: Vec<String>,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    /// The existing test itself.
    AsIs,
    /// These statements.
    Steps(Vec<String>),
    /// Notes what it observes, and asserts nothing. It is never exported.
    Scout(Filled),
    Test(Filled, Expectation),
}

#[derive(Clone)]
pub struct Written {
    pub file: TestFile,
    pub tests: Vec<TestName>,
}

/// What an adapter knows of the file that is being written.
pub struct Draft<'d> {
    pub index: &'d CodeIndex,
    pub origin: &'d str,
    pub path: &'d str,
    /// Of the original file.
    pub text: &'d str,
    /// What the test in hand starts with.
    pub head: &'d str,
}

pub struct Scouting<'s> {
    /// As a string literal.
    pub name: String,
    pub filled: &'s Filled,
    /// What is watched only if the call is accepted, and what is watched in any case.
    pub results: Vec<&'s str>,
    pub effects: Vec<&'s str>,
}

/// How often each word stands in a file.
pub struct Uses<'t>(HashMap<&'t str, usize>);

impl<'t> Uses<'t> {
    pub fn of(text: &'t str) -> Self {
        Self(words_of(text).counts())
    }

    /// Whether a name stands anywhere but in this declaration of it.
    pub fn has(&self, name: &str, declaration: &str) -> bool {
        self.0.get(name).is_some_and(|count| *count > words_of(declaration).filter(|word| *word == name).count())
    }
}

impl Written {
    /// The place of the sketch that a line belongs to.
    pub fn sketch_at(&self, line: u32) -> Option<usize> {
        let places: HashMap<_, _> = self.tests.iter().map(|test| test.name.as_str()).zip(0..).collect();
        let above = self.file.text.lines().take(line as usize).collect_vec();
        above.into_iter().rev().flat_map(words_of).find_map(|word| places.get(word).copied())
    }
}

impl TestSource {
    /// `mark` is a word for the file's name, which gets a number if the repository has such a file.
    pub fn write(&self, index: &CodeIndex, mark: &str, sketches: &[&Sketch]) -> Written {
        let marks = [mark.to_owned()].into_iter().chain((2..).map(|copy: u32| format!("{mark}{copy}")));
        let mut paths = marks.map(|mark| self.idiom.path(&self.path, &mark));
        let path = paths.find(|path| index.path_of(path).symlink_metadata().is_err()).expect("the numbers never end");
        let draft = Draft { index, origin: &self.path, path: &path, text: &self.text, head: "" };

        let by_place = sketches.iter().into_group_map_by(|sketch| self.tests[sketch.origin].bytes.clone());
        let replacements = self.tests.iter().unique_by(|test| &test.bytes).map(|test| {
            let own = by_place.get(&test.bytes).into_iter().flatten();
            let margin = self.margin(test);
            let gap = if margin.is_empty() && self.spelling().has_named_arguments { "\n\n\n" } else { "\n\n" };
            let tests = own.map(|sketch| indented(&self.test(&draft, sketch), margin)).join(gap);
            (self.start_of_comments(test)..test.bytes.end, tests)
        });
        let mut text = self.idiom.complete(&draft, replaced(&self.text, replacements.collect()));
        for _ in 0..TIDYING_ROUNDS {
            let Some(file) = parse(&path, &text) else { break };
            let changes = self.idiom.tidy(&file, &Uses::of(&file.text));
            if changes.is_empty() {
                break;
            }
            text = replaced(&file.text, changes);
        }

        let about = format!("Grown by Proviso from the tests in {}.", name_of(&self.path));
        let text = format!("{}\n{}\n", comment_with(self.spelling().comment, &about), self.without_gaps(&text));
        let tests = sketches.iter().map(|sketch| TestName { file: path.clone(), name: sketch.name.clone() }).collect();
        Written { file: TestFile { path, text }, tests }
    }

    /// The steps of a test that has been filled in, read back as any other.
    pub fn script_of(&self, index: &CodeIndex, sketch: &Sketch) -> Option<Script> {
        let file = self.write(index, "read", &[sketch]).file;
        let written = Self::read(&file.path, &file.text)?;
        Some(written.tests.into_iter().next()?.script)
    }

    /// Whether it is in the language at all. A mistake of this kind would cost the other tests their file.
    pub fn parses(&self, index: &CodeIndex, sketch: &Sketch) -> bool {
        let draft = Draft { index, origin: &self.path, path: &self.path, text: &self.text, head: "" };
        parse(&self.path, &self.test(&draft, sketch)).is_some_and(|file| file.warnings.is_empty())
    }

    fn test(&self, draft: &Draft, Sketch { origin, name, comments, body }: &Sketch) -> String {
        let (test, spelling) = (&self.tests[*origin], self.spelling());
        let draft = Draft { head: &test.head, ..*draft };
        let body = match body {
            Body::AsIs if self.idiom.can_run(&test.source) => return self.renamed(test, name),
            Body::AsIs => test.script.iter().filter(|it| !it.is_shared).map(|it| spelling.step(it)).join("\n"),
            Body::Steps(steps) => {
                Filled { before: steps.clone(), ..Filled::default() }.after_set_up("", spelling.indent)
            }
            Body::Scout(filled) => {
                let (effects, results) =
                    filled.watched.iter().map(String::as_str).partition(|it| is_effect(filled, it));
                let name = crate::common::literal_text(name);
                self.idiom.scout(&draft, &Scouting { name, filled, results, effects })
            }
            Body::Test(filled, expectation) => self.asserting(&draft, filled, expectation),
        };
        let is_quoted = test.head.contains(&format!("({NAME}"));
        let head = test.head.replace(NAME, &if is_quoted { crate::common::literal_text(name) } else { name.clone() });
        let above: String = comments.iter().map(|it| comment_with(spelling.comment, it)).collect();
        let body = indented(&self.idiom.settled(body), spelling.indent);
        format!("{above}{head}\n{body}\n{}", test.tail).trim_end().into()
    }

    fn asserting(&self, draft: &Draft, filled: &Filled, Expectation { refusal, facts }: &Expectation) -> String {
        let after = filled.after.iter().filter(|_| refusal.is_none()).cloned();
        let rest = after.chain(facts.iter().map(|fact| self.idiom.assertion(draft, fact))).collect_vec();
        let is_read = held(filled).any(|name| rest.iter().any(|line| words_of(line).contains(&name)));
        let head = if is_read || filled.head.contains(":=") { &filled.head } else { "" };
        let lines = [self.idiom.call(draft, head, &filled.call, refusal.as_ref())].into_iter().chain(rest);
        filled.after_set_up(&{ lines }.join("\n"), self.spelling().indent)
    }

    fn renamed(&self, test: &ExistingTest, name: &str) -> String {
        let title = &self.text[test.title.clone()];
        let new = if title.starts_with(['"', '\'', '`']) { crate::common::literal_text(name) } else { name.into() };
        let text = [&self.text[test.bytes.start..test.title.start], &new, &self.text[test.title.end..test.bytes.end]];
        text.concat().replace(&format!("\n{}", self.margin(test)), "\n")
    }

    fn margin(&self, test: &ExistingTest) -> &str {
        let line = self.text[..test.bytes.start].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    /// Of the test's line, or of the comments right above it.
    fn start_of_comments(&self, test: &ExistingTest) -> usize {
        let start = self.text[..test.bytes.start].trim_end_matches([' ', '\t']).len();
        let above = self.text[..start].split_inclusive('\n').rev();
        let is_comment = |line: &&str| ["//", "/*", "*", "#"].iter().any(|it| line.trim_start().starts_with(it));
        start - above.take_while(is_comment).map(str::len).sum::<usize>()
    }

    /// Without the empty lines that removed tests leave behind.
    fn without_gaps(&self, text: &str) -> String {
        let (mut lines, mut blanks) = (Vec::<&str>::new(), 0);
        for line in text.lines() {
            if line.trim().is_empty() {
                blanks += 1;
                continue;
            }
            let is_top = self.spelling().has_named_arguments && !line.starts_with([' ', '\t']);
            let is_edge = lines.is_empty()
                || line.trim_start().starts_with(['}', ')'])
                || blanks > 1 && lines.last().is_some_and(|it| it.ends_with('{'));
            lines.extend(std::iter::repeat_n("", if is_edge { 0 } else { blanks.min(1 + usize::from(is_top)) }));
            lines.push(line);
            blanks = 0;
        }
        lines.join("\n")
    }
}

/// The names that the call's results get, without a type or a keyword.
fn held(filled: &Filled) -> impl Iterator<Item = &str> {
    filled.head.split(',').filter_map(|part| words_of(part.split(':').next().unwrap_or(part)).last())
}

/// Whether it can be looked at although the call was refused.
fn is_effect(filled: &Filled, watched: &str) -> bool {
    let later = filled.after.iter().filter_map(|step| Some(step.split_once('=')?.0)).flat_map(words_of);
    !held(filled).chain(later).any(|name| words_of(watched).next() == Some(name))
}

/// The ranges must not overlap.
pub fn replaced(text: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut from) = (String::new(), 0);
    for (range, new) in changes {
        result.extend([&text[from.min(range.start)..range.start], &new]);
        from = range.end.max(from);
    }
    result + &text[from..]
}
