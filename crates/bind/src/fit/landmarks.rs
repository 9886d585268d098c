//! The figures by which a rule can be recognised in a function, even one that has a figure wrong.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{CodeValue, Function};
use proviso_rules::Quantity;
use proviso_words::{akin, stems};

use super::Subject;
use crate::link::vocabulary;
use crate::names::covers;
use crate::reach::Reach;
use crate::units::{read_as, spellings};

/// Words in a name that say what sort of thing it is, not what it is about.
const UNTOPICAL: &str =
    "get calc calculate compute check validate valid max min limit threshold cents bps percent days hours minutes";

pub struct Landmarks<'a> {
    reach: Reach<'a>,
    /// The function's own figures that no document mentions, each with whether a name ties it to this rule.
    strays: Vec<(&'a CodeValue, bool)>,
    /// The rule and the function have a word in common.
    pub related: bool,
}

impl<'a> Landmarks<'a> {
    pub fn new(subject: &Subject<'a>, function: &'a Function) -> Self {
        let reach = Reach::of(subject.index, function);
        let prose = stems(&format!("{} {}", subject.table.name, subject.prose));
        let untopical = stems(UNTOPICAL);
        let topic = |name: &str| stems(name).into_iter().filter(|word| !untopical.contains(word)).collect_vec();
        let is_about_rule = |names: &[&str]| {
            let topics = names.iter().map(|name| topic(name)).filter(|topic| covers(&prose, topic));
            topics.flatten().unique().count() >= 2
        };
        let documented: HashSet<CodeValue> = subject
            .documented
            .iter()
            .filter(|figure| {
                subject
                    .table
                    .figures()
                    .iter()
                    .any(|own| std::mem::discriminant(&own.unit) == std::mem::discriminant(&figure.unit))
            })
            .flat_map(spellings)
            .collect();
        let own = reach.figures.iter().filter(|(figure, depth)| **depth <= 1 && !documented.contains(**figure));
        let strays = own.map(|(figure, _)| {
            let holds_it = |symbol: &&&proviso_domain::Symbol| {
                subject.index.constants.get(**symbol).is_some_and(|constant| constant.value.as_ref() == Some(*figure))
            };
            let constants = reach.constants.iter().filter(holds_it).map(|symbol| symbol.name.as_str());
            (*figure, is_about_rule(&constants.chain([function.symbol.name.as_str()]).collect_vec()))
        });
        let related =
            vocabulary(subject.index, function).iter().any(|word| prose.iter().any(|other| akin(word, other)));
        Self { strays: strays.collect(), reach, related }
    }

    pub fn has(&self, figure: &Quantity) -> bool {
        spellings(figure).iter().any(|spelling| self.reach.figures.contains_key(spelling))
    }

    /// What the code may have in place of a figure that it lacks, each with whether a name says so.
    pub fn stand_ins(&self, figure: &Quantity) -> Vec<(Quantity, bool)> {
        let strays = self.strays.iter().filter(|_| !self.has(figure));
        strays.filter_map(|(stray, named)| Some((read_as(stray, figure)?, *named))).collect()
    }
}
