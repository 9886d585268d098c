//! Reads a glossary that was kept elsewhere, as CSV or JSON.

use itertools::Itertools;
use proviso_domain::{Move, Place, Position, Review, Term};
use serde::Deserialize;
use serde_json::{Map, Value};

pub const MAX_GLOSSARY_BYTES: usize = 5 * 1024 * 1024;
const MAX_TITLE_ROWS: usize = 5;

/// A list under a name that ends in one of these says what a thing has, and any other says what kinds there are.
const WHOLES: [&str; 12] = [
    "parts",
    "elements",
    "fields",
    "components",
    "contents",
    "attributes",
    "要素",
    "内容",
    "字段",
    "组成",
    "部分",
    "属性",
];

#[derive(Debug, thiserror::Error)]
#[error("cannot import {name}: {cause}")]
pub struct GlossaryError {
    name: String,
    cause: String,
}

/// The terms of a file, one for each name. Its content tells its format.
pub fn read_glossary(name: &str, bytes: &[u8]) -> Result<Vec<Term>, GlossaryError> {
    let read = |text: String| {
        let is_json = name.to_lowercase().ends_with(".json") || text.trim_start().starts_with(['{', '[']);
        let terms = Term::merged(if is_json { from_json(&text)? } else { from_csv(&text)? });
        match terms.iter().find(|term| term.name.is_empty()) {
            Some(_) => Err("a term has no name".to_owned()),
            None if terms.is_empty() => Err("it holds no term".to_owned()),
            None => Ok(terms),
        }
    };
    let terms = decode(bytes).and_then(read).map_err(|cause| GlossaryError { name: name.into(), cause })?;
    let placed = |term: Term| {
        let at = term.place.as_ref().map_or(Position::Line(1), |place| place.at.clone());
        Term { place: Some(Place { document: name.into(), at, ..Place::default() }), ..term }
    };
    Ok(terms.into_iter().map(placed).collect())
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() > MAX_GLOSSARY_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", MAX_GLOSSARY_BYTES >> 20));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err("it is a binary file; save it as “CSV UTF-8” or as JSON".into());
    }
    if malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(format!("it is not UTF-8 (first at line {line}); save it as “CSV UTF-8”"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Name,
    Meaning,
    Members,
    Parent,
    Parts,
    Synonyms,
    States,
    Events,
}

impl Column {
    fn headed(heading: &str) -> Option<Self> {
        Some(match Term::key(&heading.replace(['-', '_'], " ")).as_str() {
            "term" | "terms" | "name" | "word" | "术语" | "名称" | "名词" => Self::Name,
            "meaning" | "definition" | "description" | "定义" | "含义" | "释义" | "说明" => Self::Meaning,
            "members" | "kinds" | "types" | "stands for" | "种类" | "类型" | "成员" => Self::Members,
            "is a" | "kind of" | "parent" | "属于" | "上位词" => Self::Parent,
            "parts" | "has" | "has a" | "组成" | "要素" => Self::Parts,
            "synonyms" | "synonym" | "also called" | "aliases" | "abbreviation" | "同义词" | "简称" => {
                Self::Synonyms
            }
            "states" | "状态" => Self::States,
            "events" | "事件" => Self::Events,
            _ => return None,
        })
    }
}

fn from_csv(text: &str) -> Result<Vec<Term>, String> {
    let reader = |delimiter: u8| {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let records = builder.from_reader(text.as_bytes()).into_records().flatten();
        records.filter(|record| record.iter().any(|cell| cell.contains(char::is_alphanumeric)))
    };
    // A title, or the line in which Excel names its separator, may stand above the header.
    let header = |(row, delimiter): (usize, u8)| {
        let columns = reader(delimiter).nth(row)?.iter().map(Column::headed).collect_vec();
        columns.contains(&Some(Column::Name)).then_some((row, delimiter, columns))
    };
    let (header_row, delimiter, columns) = (0..MAX_TITLE_ROWS).cartesian_product(*b",;\t").find_map(header).ok_or(
        "a row at the top must name the columns: “term”, and any of “meaning”, “members”, “is a”, “parts”, \
         “synonyms”, “states” and “events”",
    )?;
    let mut terms = Vec::new();
    for record in reader(delimiter).skip(header_row + 1) {
        let line = record.position().map_or(0, csv::Position::line) as u32;
        if record.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "line {line} has more cells than the header; put quotes round a cell that holds the separator"
            ));
        }
        let place = Some(Place { at: Position::Line(line), ..Place::default() });
        let mut term = Term { place: place.clone(), ..Term::default() };
        let mut parents = Vec::new();
        for (column, cell) in columns.iter().zip(&record).filter_map(|(column, cell)| Some(((*column)?, cell))) {
            match column {
                Column::Name if term.name.is_empty() => term.name = cell.into(),
                Column::Meaning if term.meaning.is_empty() => term.meaning = cell.into(),
                Column::Name | Column::Meaning => {}
                Column::Members => term.members.extend(items(cell)),
                Column::Parent => parents.extend(items(cell)),
                Column::Parts => term.parts.extend(items(cell)),
                Column::Synonyms => term.synonyms.extend(items(cell)),
                Column::States => term.states.extend(items(cell)),
                Column::Events => term.events.extend(items(cell)),
            }
        }
        if term.name.is_empty() {
            return Err(format!("line {line} has no term"));
        }
        let family = |name| Term { members: vec![term.name.clone()], place: place.clone(), ..Term::named(name) };
        terms.extend(parents.into_iter().map(family).collect_vec());
        terms.push(term);
    }
    Ok(terms)
}

/// Commas separate only where nothing stronger does, so that an item may hold one.
fn items(cell: &str) -> Vec<String> {
    let strong = [';', '|', '\n', '；', '、'];
    let separators: &[char] = if cell.contains(strong) { &strong } else { &[',', '，'] };
    cell.split(separators).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

fn from_json(text: &str) -> Result<Vec<Term>, String> {
    let mut terms = Vec::new();
    match serde_json::from_str(text).map_err(|cause| format!("it is not valid JSON: {cause}"))? {
        Value::Array(list) => return own_form(&list),
        Value::Object(map) => match map.get("glossary") {
            Some(Value::Array(list)) if list.iter().all(Value::is_object) => return own_form(list),
            _ => tree(&map, None, &mut terms)?,
        },
        _ => return Err("it holds neither a list of terms nor a map from terms to definitions".into()),
    }
    Ok(terms)
}

fn own_form(list: &[Value]) -> Result<Vec<Term>, String> {
    let read = |(value, number): (&Value, usize)| {
        let term = Term::deserialize(value).map_err(|cause| format!("term {number}: {cause}"))?;
        Ok(Term { place: None, review: Review { state: term.review.state, ..Review::default() }, ..term })
    };
    list.iter().zip(1..).map(read).collect()
}

/// `parent` is the thing whose kinds the keys are.
fn tree(map: &Map<String, Value>, parent: Option<&str>, terms: &mut Vec<Term>) -> Result<(), String> {
    for (key, value) in map {
        let (family, name) = match key.split_once([':', '：']).filter(|_| value.is_object()) {
            Some((family, name)) => (Some(family.trim()), name.trim()),
            None => (None, key.as_str()),
        };
        terms.extend(family.map(|family| listing(family, vec![name.into()])));
        // Under "vehicle:bike", "bike type:cargo" is a kind of bike, and "colour:red" is not.
        let parent =
            parent.filter(|parent| family.is_none_or(|family| Term::key(family).starts_with(&Term::key(parent))));
        terms.extend(
            parent.map(|parent| listing(family.filter(|family| is_whole(family)).unwrap_or(parent), vec![name.into()])),
        );
        match value {
            Value::Object(inner)
                if inner.keys().any(|key| Column::headed(key).is_some()) && !inner.values().any(Value::is_object) =>
            {
                terms.push(record(name, inner));
            }
            Value::Object(inner) => tree(inner, Some(name), terms)?,
            Value::Array(list) if list.iter().any(Value::is_object) => terms.extend(records(name, list)?),
            Value::Array(_) => terms.push(listing(name, texts(value))),
            _ => terms.push(Term { meaning: texts(value).concat(), ..Term::named(name) }),
        }
    }
    Ok(())
}

/// `"Permit": {"definition": "…", "kinds": […]}`
fn record(name: &str, fields: &Map<String, Value>) -> Term {
    let field = |column| {
        fields
            .iter()
            .filter(move |(key, _)| Column::headed(key) == Some(column))
            .flat_map(|(_, value)| texts(value))
            .collect_vec()
    };
    Term {
        meaning: field(Column::Meaning).join(" "),
        members: field(Column::Members),
        parts: field(Column::Parts),
        synonyms: field(Column::Synonyms),
        states: field(Column::States),
        events: field(Column::Events),
        ..Term::named(name)
    }
}

/// State machines, or else the rows of a table, whose columns are families.
fn records(name: &str, list: &[Value]) -> Result<Vec<Term>, String> {
    #[derive(Deserialize)]
    struct Machine {
        name: Option<String>,
        #[serde(default, alias = "state")]
        states: Vec<String>,
        #[serde(alias = "transition", alias = "transitions")]
        moves: Vec<Move>,
    }
    let mut terms = Vec::new();
    for value in list {
        match value.as_object() {
            Some(row) if ["moves", "transition", "transitions"].iter().any(|key| row.contains_key(*key)) => {
                let Machine { name: own, mut states, moves } = Machine::deserialize(value)
                    .map_err(|cause| format!("the state machine under “{name}”: {cause}"))?;
                states.extend(moves.iter().flat_map(|step| [step.from.clone(), step.to.clone()]));
                let events = moves.iter().map(|step| step.event.clone()).collect();
                terms.push(Term { states, events, moves, ..Term::named(own.as_deref().unwrap_or(name)) });
            }
            Some(row) => terms.extend(row.iter().map(|(column, cell)| listing(column, texts(cell)))),
            None => terms.push(listing(name, texts(value))),
        }
    }
    Ok(terms)
}

fn listing(name: &str, items: Vec<String>) -> Term {
    if is_whole(name) {
        Term { parts: items, ..Term::named(name) }
    } else {
        Term { members: items, ..Term::named(name) }
    }
}

fn is_whole(name: &str) -> bool {
    WHOLES.iter().any(|ending| name.to_lowercase().ends_with(ending))
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(list) => list.iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}
