//! Everything that a function uses, through its constants and the functions that it calls.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use proviso_domain::{CodeIndex, CodeValue, Function, Symbol, Uses};
use proviso_rules::Quantity;

use crate::units::{is_everyday, spellings};

/// Calls further off than this seldom carry the rule that a function is about.
pub const MAX_DEPTH: usize = 3;
const MAX_BODIES: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Reach<'a> {
    /// Each with the number of calls between the function and it.
    pub figures: BTreeMap<&'a CodeValue, usize>,
    pub constants: BTreeSet<&'a Symbol>,
    pub fields: BTreeSet<&'a str>,
    pub texts: BTreeSet<&'a str>,
}

impl<'a> Reach<'a> {
    pub fn of(index: &'a CodeIndex, function: &'a Function) -> Self {
        Self::within(index, function, MAX_DEPTH)
    }

    pub fn within(index: &'a CodeIndex, function: &'a Function, calls: usize) -> Self {
        let mut reach = Self::default();
        let mut called = BTreeSet::from([&function.id]);
        let mut pending: VecDeque<(&Uses, usize)> = VecDeque::from([(&function.uses, 0)]);
        for _ in 0..MAX_BODIES {
            let Some((uses, depth)) = pending.pop_front() else { break };
            for figure in &uses.figures {
                reach.figures.entry(figure).or_insert(depth);
            }
            reach.fields.extend(uses.fields.iter().map(String::as_str));
            reach.texts.extend(uses.texts.iter().map(String::as_str));
            for constant in uses.constants.iter().filter(|symbol| reach.constants.insert(symbol)) {
                // A single value is already among the figures; a table has to be opened.
                if let Some(table) = index.constants.get(constant).filter(|constant| constant.value.is_none()) {
                    pending.push_front((&table.uses, depth));
                }
            }
            let callees = uses.calls.iter().filter(|callee| depth < calls && called.insert(callee));
            pending.extend(callees.filter_map(|callee| Some((&index.functions.get(callee)?.uses, depth + 1))));
        }
        let named = reach.constants.iter().filter_map(|symbol| index.constants.get(symbol)?.value.as_ref());
        for figure in named.filter(|value| value.amount().is_some()) {
            reach.figures.entry(figure).or_insert(calls.min(1));
        }
        reach
    }
}

/// Whether a function, or what it calls, has the figure. Of an everyday number there is no telling.
pub fn has_figure(index: &CodeIndex, function: &Function, figure: &Quantity) -> Option<bool> {
    let (reach, telling) = (Reach::of(index, function), spellings(figure).into_iter().filter(|it| !is_everyday(it)));
    let telling = telling.collect::<Vec<_>>();
    (!telling.is_empty()).then(|| telling.iter().any(|spelling| reach.figures.contains_key(spelling)))
}
