//! Gherkin features. The steps of a scenario make one promise together, so they are read as one sentence.

use ::gherkin::{Background, Feature, GherkinEnv, LineCol, Scenario, Step, Table};
use proviso_domain::{Block, Position};

use crate::error::{Fault, Read};
use crate::text::{Text, passage};

pub fn read(source: &str) -> Read<Vec<Block>> {
    if source.trim().is_empty() {
        return Err(Fault::Empty);
    }
    let feature = Feature::parse(source, GherkinEnv::default()).map_err(Fault::damaged)?;
    let mut blocks = opening(1, &feature.name, feature.description.as_deref(), feature.position);
    blocks.extend(scenarios(2, feature.background.as_ref(), &feature.scenarios));
    for rule in &feature.rules {
        blocks.extend(opening(2, &rule.name, rule.description.as_deref(), rule.position));
        blocks.extend(scenarios(3, rule.background.as_ref(), &rule.scenarios));
    }
    Ok(blocks)
}

fn line(position: LineCol, below: usize) -> Position {
    Position::Line((position.line + below) as u32)
}

fn opening(level: u8, name: &str, description: Option<&str>, position: LineCol) -> Vec<Block> {
    let mut text = Text::new(line(position, 1));
    for words in description.unwrap_or_default().lines() {
        text.push(words, None);
        text.wrap();
    }
    vec![Block::Heading { level, text: passage(name, line(position, 0)) }, Block::Paragraph(text.finish())]
}

fn scenarios(level: u8, background: Option<&Background>, scenarios: &[Scenario]) -> Vec<Block> {
    let mut blocks = background.map(|shared| steps(&shared.steps, None)).unwrap_or_default();
    for scenario in scenarios {
        blocks.extend(opening(level, &scenario.name, scenario.description.as_deref(), scenario.position));
        let id =
            scenario.tags.iter().find(|tag| tag.starts_with(char::is_uppercase) && tag.ends_with(char::is_numeric));
        blocks.extend(steps(&scenario.steps, id));
        blocks.extend(scenario.examples.iter().filter_map(|examples| examples.table.as_ref()).map(table));
    }
    blocks
}

/// `id` is a tag such as `@FR-12`.
fn steps(steps: &[Step], id: Option<&String>) -> Vec<Block> {
    let Some(first) = steps.first() else { return Vec::new() };
    let mut sentence = Text::new(line(first.position, 0));
    let mut after = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let keyword = step.keyword.replace('*', "and");
        if index > 0 {
            sentence.push(if step.ty == steps[index - 1].ty { "" } else { "," }, None);
            sentence.wrap();
        }
        sentence.push(&if index == 0 { keyword } else { keyword.to_lowercase() }, None);
        sentence.push(&format!(" {}", step.value.trim_end().trim_end_matches(['.', ',', ':'])), None);
        after.extend(step.table.as_ref().map(table));
        after.extend(step.docstring.clone().map(|text| Block::Code { language: String::new(), text }));
    }
    sentence.push(".", None);
    let sentence = sentence.finish();
    let sentence = id.map(|id| crate::text::labelled(id, &sentence)).unwrap_or(sentence);
    [vec![Block::Paragraph(sentence)], after].concat()
}

fn table(table: &Table) -> Block {
    let mut rows = table
        .rows
        .iter()
        .enumerate()
        .map(|(index, row)| row.iter().map(|cell| passage(cell, line(table.position, index))).collect::<Vec<_>>());
    Block::Table { header: rows.next().unwrap_or_default(), rows: rows.collect() }
}
