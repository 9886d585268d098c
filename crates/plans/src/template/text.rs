//! A template as the text that is stored, read and edited.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::{Instance, MAX_FILLED_BYTES, Point, Role, Settings, Step, Template};
use crate::expectation::Expectation;

const ROLES: [(&str, Role); 4] =
    [("shared", Role::Shared), ("step", Role::SetUp), ("call", Role::Call), ("then", Role::Then)];
const MAX_POINTS: usize = 200;

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |start: &str, text: &str| {
            writeln!(f, "{}", format!("{start} {}", text.replace('\n', "\n  | ")).trim_end_matches(' '))
        };
        for Step { role, action, source } in &self.steps {
            action.lines().try_for_each(|action| line("#", action))?;
            line(ROLES[*role as usize].0, source)?;
        }
        self.watched.iter().try_for_each(|watched| line("watch", watched))?;
        for Point { name, own, opens, settings, needs } in &self.points {
            line(&format!("\npoint {name}:"), own)?;
            opens.iter().try_for_each(|opens| line("  opens", opens))?;
            needs.iter().try_for_each(|(other, setting)| line(&format!("  needs {other}:"), setting))?;
            settings.iter().try_for_each(|setting| line("  or", setting))?;
        }
        for Instance { name, settings, alternatives } in &self.instances {
            line("\ninstance", name)?;
            settings.iter().try_for_each(|(point, setting)| line(&format!("  set {point}:"), setting))?;
            alternatives.iter().try_for_each(|outcome| line("  maybe", outcome))?;
        }
        Ok(())
    }
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_FILLED_BYTES {
            return Err(format!("a template can be {} KB long at most", MAX_FILLED_BYTES / 1024));
        }
        let (mut template, mut action) = (Self::default(), Vec::new());
        for (number, line) in joined_lines(text.trim_start_matches('\u{feff}')) {
            let (word, rest) = line.split_once([' ', '\t']).unwrap_or((&line, ""));
            template.read(word, rest.trim_start(), &mut action).map_err(|cause| format!("line {number}: {cause}"))?;
        }
        template.validate().map(|()| template)
    }
}

/// With their numbers. A line that starts with `|` goes on from the one above.
fn joined_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        match (line.trim().strip_prefix('|'), lines.last_mut()) {
            (Some(rest), Some((_, last))) => *last += &format!("\n{}", rest.strip_prefix(' ').unwrap_or(rest)),
            _ => lines.push((number, line.trim().into())),
        }
    }
    lines
}

impl Template {
    fn read(&mut self, word: &str, rest: &str, action: &mut Vec<String>) -> Result<(), String> {
        let named = || {
            let (name, text) = rest.split_once(':').ok_or(format!("write `{word} NAME: TEXT`"))?;
            Ok::<_, String>((name.trim().to_owned(), text.trim_start().to_owned()))
        };
        let point = self.points.last_mut().ok_or(format!("`{word}` belongs under a point"));
        let instance = self.instances.last_mut().ok_or(format!("`{word}` belongs under an instance"));
        match word {
            "#" => action.push(rest.into()),
            "watch" => self.watched.push(rest.into()),
            "or" => point?.settings.push(rest.into()),
            "opens" => point?.opens = Some(rest.into()),
            "needs" => point?.needs = Some(named()?),
            "set" => instance?.settings.extend([named()?]),
            "maybe" => instance?.alternatives.push(rest.parse::<Expectation>()?.to_string()),
            "point" => named().map(|(name, own)| self.points.push(Point { name, own, ..Point::default() }))?,
            "instance" => self.instances.push(Instance { name: rest.into(), ..Instance::default() }),
            _ => {
                let known = "shared, step, call, then, watch, point, or, opens, needs, instance, set, maybe, # or |";
                let role = ROLES.iter().find(|(own, _)| *own == word);
                let (_, role) = role.ok_or(format!("a line starts with {known}, and not with `{word}`"))?;
                self.steps.push(Step { role: *role, action: action.drain(..).join(" "), source: rest.into() });
            }
        }
        Ok(())
    }

    pub fn validate(&self) -> Result<(), String> {
        let roles = self.steps.iter().map(|step| step.role).collect_vec();
        if roles.iter().filter(|role| **role == Role::Call).count() != 1 || !roles.is_sorted() {
            return Err("a template has one `call`, with `shared` and `step` lines before it and `then` after".into());
        } else if self.points.len() > MAX_POINTS {
            return Err(format!("a template can have {MAX_POINTS} points at most"));
        } else if let Some(name) = self.points.iter().map(|point| &point.name).duplicates().next() {
            return Err(format!("two points are called `{name}`"));
        }
        let in_points = self.points.iter().flat_map(|it| it.settings.iter().chain(&it.opens).chain([&it.own]));
        let texts = self.steps.iter().map(|step| &step.source).chain(in_points);
        let marked = texts.flat_map(|text| self.points_in(text)).map(|point| &point.name).collect_vec();
        for Point { name, needs, .. } in &self.points {
            if !marked.contains(&name) {
                return Err(format!("no step has the marker «{name}»"));
            } else if let Some((other, _)) = needs.as_ref().filter(|(other, _)| self.point(other).is_none()) {
                return Err(format!("`{name}` needs `{other}`, and there is no such point"));
            }
        }
        self.fill(&Settings::new())?;
        let fits = |it: &Instance| {
            self.fill(&it.settings).map(drop).map_err(|cause| format!("instance “{}”: {cause}", it.name))
        };
        self.instances.iter().try_for_each(fits)
    }
}
