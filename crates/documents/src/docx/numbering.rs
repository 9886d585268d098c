//! The numbers that Word shows beside paragraphs. The file holds only how to count them.

use std::collections::{HashMap, HashSet};

use crate::flow::{letters, roman};
use crate::markup::{Element, Xml};

const LEVELS: usize = 9;
/// Word's own labels are far shorter.
const MAX_LABEL_BYTES: usize = 255;

pub struct Numbering<'a> {
    lists: HashMap<&'a str, Element<'a>>,
    definitions: HashMap<&'a str, Element<'a>>,
    /// By definition: lists that share one go on counting from each other.
    counts: HashMap<&'a str, [Option<u32>; LEVELS]>,
    begun: HashSet<(&'a str, usize)>,
}

pub struct Number {
    pub indent: i32,
    /// Empty for a bullet.
    pub label: String,
}

impl<'a> Numbering<'a> {
    pub fn new(root: Element<'a>) -> Self {
        let by = |name, id| root.all(name).filter_map(|it| Some((it.attr(id)?, it))).collect::<HashMap<_, _>>();
        let mut definitions = by("abstractNum", "abstractNumId");
        let of_styles: HashMap<_, _> =
            definitions.values().filter_map(|it| Some((it.val("styleLink")?, *it))).collect();
        for definition in definitions.values_mut() {
            *definition =
                definition.val("numStyleLink").and_then(|style| of_styles.get(style).copied()).unwrap_or(*definition);
        }
        Self { lists: by("num", "numId"), definitions, counts: HashMap::new(), begun: HashSet::new() }
    }

    /// Counts a paragraph.
    pub fn next(&mut self, id: &'a str, level: usize) -> Option<Number> {
        let (list, level) = (*self.lists.get(id)?, level.min(LEVELS - 1));
        let definition = *self.definitions.get(list.val("abstractNumId")?)?;
        let at = |parent: Element<'a>, name, level: usize| {
            parent.all(name).find(|it| it.attr("ilvl").and_then(|own| own.parse().ok()) == Some(level))
        };
        let format =
            |level| at(list, "lvlOverride", level).and_then(|it| it.get("lvl")).or(at(definition, "lvl", level));
        let restart = |level| at(list, "lvlOverride", level)?.val("startOverride")?.parse::<u32>().ok();
        let start = |level| restart(level).or_else(|| format(level)?.val("start")?.parse().ok()).unwrap_or(1);

        let counts = self.counts.entry(definition.attr("abstractNumId")?).or_default();
        if self.begun.insert((id, level)) && restart(level).is_some() {
            counts[level] = None;
        }
        counts[level] = Some(counts[level].map_or(start(level), |count| count.saturating_add(1)));
        for deeper in (level + 1..LEVELS).filter(|it| format(*it).and_then(|it| it.val("lvlRestart")) != Some("0")) {
            counts[deeper] = None;
        }

        let own = format(level)?;
        let mut label = own.val("lvlText").filter(|it| it.len() <= MAX_LABEL_BYTES).unwrap_or_default().to_owned();
        for (outer, count) in counts.iter_mut().enumerate().take(level + 1) {
            let style = format(outer).and_then(|it| it.val("numFmt")).filter(|_| own.get("isLgl").is_none());
            label = label.replace(&format!("%{}", outer + 1), &written(*count.get_or_insert(start(outer)), style));
        }
        let left = own.get("pPr/ind").and_then(|it| it.attr("left").or(it.attr("start"))?.parse::<i32>().ok());
        // "List Bullet 2" is a list of its own, at level 0 and further in.
        let indent = left.unwrap_or(0).clamp(0, 1 << 20) / 180 + 100 * level as i32;
        match own.val("numFmt") {
            Some("bullet") => Some(Number { indent, label: String::new() }),
            _ => (!label.trim().is_empty()).then(|| Number { indent, label: label.trim().into() }),
        }
    }
}

fn written(number: u32, style: Option<&str>) -> String {
    match style.unwrap_or_default() {
        "lowerLetter" => letters(number),
        "upperLetter" => letters(number).to_uppercase(),
        "lowerRoman" => roman(number),
        "upperRoman" => roman(number).to_uppercase(),
        "decimalZero" => format!("{number:02}"),
        "none" => String::new(),
        "chineseCounting" | "chineseCountingThousand" | "japaneseCounting" if (1..100).contains(&number) => {
            let digit = |digit: u32| ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"][digit as usize];
            let tens = if number >= 20 { digit(number / 10) } else { "" };
            [tens, if number >= 10 { "十" } else { "" }, digit(number % 10)].concat()
        }
        _ => number.to_string(),
    }
}
