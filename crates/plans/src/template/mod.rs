//! A scenario template: the steps of an existing test, with the places at which they may vary.

mod text;

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use crate::expectation::split_outside;
use crate::script::words_of;

/// A setting for each point that departs from the initial test.
pub type Settings = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    pub steps: Vec<Step>,
    /// The expressions whose values are observed after the call.
    pub watched: Vec<String>,
    pub points: Vec<Point>,
    /// Those that a person or a model asked for by name.
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub role: Role,
    /// What a tester would be told.
    pub action: String,
    /// Source text, with a `«marker»` for each point.
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The runner has done it already. It is done again only if it or one before it is changed, or such a step needs it.
    Shared,
    SetUp,
    Call,
    /// Only if the call is accepted.
    Then,
}

/// A variation point. Its texts may hold the markers of other points, which then depend on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Point {
    pub name: String,
    /// What the initial test has here. It is empty for an argument or a field that the test leaves out.
    pub own: String,
    /// What `own` stands for, if that is a helper or a constant. It is used when a point in it is set.
    pub opens: Option<String>,
    pub settings: Vec<String>,
    /// It can be set only while this other point has this setting.
    pub needs: Option<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instance {
    pub name: String,
    pub settings: Settings,
    /// Other outcomes that a developer might intend.
    pub alternatives: Vec<String>,
}

/// Multiple-choice questions on an initial test, which show whether a model has understood it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exam {
    /// With a marker in the place of each assertion.
    pub test: String,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub options: Vec<String>,
    pub right: usize,
}

/// An instance as source text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filled {
    pub before: Vec<String>,
    /// What holds the call's results, such as `const total = `.
    pub head: String,
    pub call: String,
    pub after: Vec<String>,
    pub watched: Vec<String>,
}

/// Points can nest, and each can be used twice, so a short template could otherwise fill the memory.
const MAX_FILLED_BYTES: usize = 64 * 1024;

pub fn marker(name: &str) -> String {
    format!("«{name}»")
}

impl Template {
    pub fn point(&self, name: &str) -> Option<&Point> {
        self.points.iter().find(|point| point.name == name)
    }

    /// The same settings always give the same text.
    pub fn fill(&self, settings: &Settings) -> Result<Filled, String> {
        for (name, setting) in settings {
            let point = self.point(name).ok_or_else(|| format!("there is no point `{name}`"))?;
            if !point.settings.contains(setting) {
                return Err(format!("`{setting}` is no setting of `{name}`; list it under the point, after `or`"));
            }
            let has = |other: &String| settings.get(other).or(self.point(other).map(|it| &it.own));
            if let Some((other, needed)) = point.needs.as_ref().filter(|(other, needed)| has(other) != Some(needed)) {
                return Err(format!("`{name}` can be set only while `{other}` is `{needed}`"));
            }
        }
        let mut filling = Filling { template: self, settings, used: HashSet::new(), inside: Vec::new(), spent: 0 };
        let mut filled = Filled { watched: self.watched.clone(), ..Filled::default() };
        let mut done = Vec::new();
        for Step { role, source, .. } in &self.steps {
            let source = filling.expand(source)?;
            match role {
                Role::Shared if filling.used.is_empty() => done.push(source),
                Role::Shared => {
                    filled.before.splice(..0, needed_again(&mut done, &source));
                    filled.before.push(source);
                }
                Role::SetUp => filled.before.push(source),
                Role::Call => (filled.head, filled.call) = split_call(&source),
                Role::Then => filled.after.push(source),
            }
        }
        match settings.keys().find(|name| !filling.used.contains(name.as_str())) {
            Some(name) => Err(format!("`{name}` is inside a point that another setting replaces")),
            None => Ok(filled),
        }
    }

    /// The points whose markers stand in a text.
    pub fn points_in<'t>(&'t self, text: &'t str) -> impl Iterator<Item = &'t Point> {
        text.split('«').skip(1).filter_map(|rest| self.point(rest.split_once('»')?.0))
    }

    /// Writes the own text of each point that has no setting into the steps.
    pub fn drop_idle_points(&mut self) {
        loop {
            let is_needed = |point: &Point| {
                let holds_wanted = point
                    .opens
                    .iter()
                    .any(|text| self.points_in(text).any(|inner| !point.own.contains(&marker(&inner.name))));
                let is_named = self.points.iter().any(|it| it.needs.as_ref().is_some_and(|it| it.0 == point.name));
                is_named || holds_wanted || !point.settings.is_empty()
            };
            let Some(at) = self.points.iter().position(|point| !is_needed(point)) else { return };
            let Point { name, own, .. } = self.points.remove(at);
            let in_points = self.points.iter_mut().flat_map(|it| {
                let needed = it.needs.iter_mut().map(|(_, setting)| setting);
                it.settings.iter_mut().chain(&mut it.opens).chain([&mut it.own]).chain(needed)
            });
            let in_instances = self.instances.iter_mut().flat_map(|it| it.settings.values_mut());
            for text in self.steps.iter_mut().map(|step| &mut step.source).chain(in_points).chain(in_instances) {
                *text = replaced(text, &marker(&name), &own);
            }
        }
    }

    /// A point's text as it stands in the initial test.
    pub fn plain(&self, text: &str) -> String {
        let settings = &Settings::new();
        let mut filling = Filling { template: self, settings, used: HashSet::new(), inside: Vec::new(), spent: 0 };
        filling.expand(text).unwrap_or_else(|_| text.into())
    }
}

impl Filled {
    /// The set-up and then these lines. A step that ends with a colon opens a block round all that follows.
    pub fn after_set_up(&self, lines: &str, indent: &str) -> String {
        self.before.iter().rfold(lines.to_owned(), |rest, step| match step.ends_with(':') {
            true => format!("{step}\n{}", textwrap::indent(&rest, indent)),
            false => format!("{step}\n{rest}"),
        })
    }
}

struct Filling<'t> {
    template: &'t Template,
    settings: &'t Settings,
    /// The points whose settings have gone into the text.
    used: HashSet<&'t str>,
    inside: Vec<&'t str>,
    spent: usize,
}

impl<'t> Filling<'t> {
    fn expand(&mut self, text: &'t str) -> Result<String, String> {
        let mut filled = text.to_owned();
        for point in self.template.points_in(text).unique_by(|point| &point.name) {
            if self.inside.contains(&point.name.as_str()) {
                return Err(format!("the point `{}` stands inside itself", point.name));
            }
            self.inside.push(&point.name);
            let value = self.value(point)?;
            self.inside.pop();
            let marker = marker(&point.name);
            self.spent += (value.len() + 1) * filled.matches(&marker).count();
            if self.spent > 16 * MAX_FILLED_BYTES || filled.len() > MAX_FILLED_BYTES {
                return Err(format!("a step can be {} KB long at most, with its points", MAX_FILLED_BYTES / 1024));
            }
            filled = replaced(&filled, &marker, &value);
        }
        Ok(filled)
    }

    fn value(&mut self, point: &'t Point) -> Result<String, String> {
        if let Some(setting) = self.settings.get(&point.name) {
            self.used.insert(&point.name);
            return self.expand(setting);
        }
        let own = self.expand(&point.own)?;
        let Some(opens) = &point.opens else { return Ok(own) };
        let before = self.used.len();
        let opened = self.expand(opens)?;
        Ok(if self.used.len() > before { opened } else { own })
    }
}

/// Further lines line up with the marker's. An empty value takes its comma along.
fn replaced(text: &str, marker: &str, value: &str) -> String {
    let line = |line: &str| {
        if !line.contains(marker) {
            return Some(line.to_owned());
        } else if !value.is_empty() {
            let margin = &line[..line.len() - line.trim_start().len()];
            return Some(line.replace(marker, &value.replace('\n', &format!("\n{margin}"))));
        }
        let forms =
            [format!(", {marker}"), format!("{marker}, "), format!("{marker},"), format!(" {marker} "), marker.into()];
        Some(forms.iter().fold(line.to_owned(), |line, form| line.replace(form, ""))).filter(|it| !it.trim().is_empty())
    };
    text.lines().filter_map(line).join("\n")
}

fn split_call(source: &str) -> (String, String) {
    let head = [" := ", " = "].into_iter().find_map(|sign| match split_outside(source, sign)[..] {
        [names, _, ..] => Some(names.len() + sign.len()),
        _ => None,
    });
    let (head, call) = source.split_at(head.unwrap_or(0));
    (head.into(), call.trim_end_matches(';').into())
}

/// A hook's own variables are out of a test's reach, so a step that is done again takes along those that make them.
fn needed_again(done: &mut Vec<String>, step: &str) -> Vec<String> {
    let mut again = Vec::new();
    let sets = |earlier: &str, later: &str| {
        words_of(&split_call(earlier).0).next_back().is_some_and(|name| words_of(later).contains(&name))
    };
    while let Some(at) =
        done.iter().position(|it| again.iter().map(String::as_str).chain([step]).any(|later| sets(it, later)))
    {
        again.splice(..0, done.drain(at..));
    }
    again
}
