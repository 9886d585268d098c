//! The class that an amount stands for: every value that its case's row would decide, were it the only change.
//!
//! A class is given only where it is exact, which is where the conditions compare straight lines in the amount.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_domain::{Decimal, Interval, IntervalEnd, ValueClass};
use proviso_rules::{Expr, Field, Inputs, Operator, Row, Ruling, Space, Table, TimeUnit, Unit, Value};

pub struct Classes<'a> {
    table: &'a Table,
    axes: Vec<Axis<'a>>,
    /// By axis, the other inputs that conditions name, and which of the axis's multiples the amount is.
    sweeps: HashMap<(usize, Inputs, Vec<bool>), Vec<Stretch>>,
    named: Vec<&'a str>,
}

pub struct Class<'a> {
    pub input: &'a Field,
    pub class: ValueClass,
    /// The value is at most a step from an end of its class.
    pub is_at_edge: bool,
}

/// One amount, with the parts of the conditions that turn on it.
struct Axis<'a> {
    input: &'a Field,
    step: Decimal,
    comparisons: Vec<(&'a Expr, &'a Expr)>,
    /// Each `amount is a multiple of`, and its right side.
    multiples: Vec<(&'a Expr, &'a Expr)>,
}

/// One value where a condition turns, or all those between two such.
struct Stretch {
    /// With whether it is included.
    from: Option<(Decimal, bool)>,
    to: Option<(Decimal, bool)>,
    /// The labels of the row that decides here, and of the relations that hold.
    rows: Vec<String>,
}

impl<'a> Classes<'a> {
    pub fn new(table: &'a Table, space: &Space<'_>) -> Self {
        let rows = table.rows.iter().flat_map(|row| &row.clause.when);
        let conditions = rows.chain(table.givens.iter().map(|given| &given.condition)).collect_vec();
        let axes = table.inputs.iter().filter_map(|input| {
            let (comparisons, multiples) = Default::default();
            let mut axis = Axis { input, step: space.step(&input.name)?, comparisons, multiples };
            conditions.iter().all(|condition| axis.take_in(condition)).then_some(axis)
        });
        let named = conditions.iter().flat_map(|condition| condition.names()).unique().collect();
        Self { table, axes: axes.collect(), sweeps: HashMap::new(), named }
    }

    pub fn of(&mut self, row: &Row, inputs: &Inputs) -> Vec<Class<'a>> {
        let class = |(at, axis): (usize, &Axis<'a>)| {
            let value = inputs.get(&axis.input.name)?.amount()?;
            let mut others = inputs.clone();
            others.retain(|name, _| *name != axis.input.name && self.named.contains(&name.as_str()));
            let is_multiple = axis.multiples.iter().map(|(whole, _)| whole.holds(inputs)).collect();
            let sweep = self.sweeps.entry((at, others, is_multiple)).or_insert_with(|| axis.sweep(self.table, inputs));
            axis.class(sweep, row, value, inputs)
        };
        self.axes.iter().enumerate().filter_map(class).collect()
    }
}

impl<'a> Axis<'a> {
    /// False if the condition depends on the amount in a way that intervals cannot tell.
    fn take_in(&mut self, condition: &'a Expr) -> bool {
        match condition {
            _ if self.is_fixed(condition) => true,
            Expr::Not(inner) => self.take_in(inner),
            Expr::Derived(derived) => self.take_in(&derived.formula),
            Expr::Binary(Operator::And | Operator::Or, left, right) => self.take_in(left) && self.take_in(right),
            Expr::Binary(Operator::MultipleOf, left, right) => {
                self.multiples.push((condition, right));
                matches!(**left, Expr::Name(_)) && self.is_fixed(right)
            }
            Expr::Binary(operator, left, right) if operator.compares() => {
                self.comparisons.push((left, right));
                self.is_straight(left) && self.is_straight(right)
            }
            _ => false,
        }
    }

    fn is_fixed(&self, formula: &Expr) -> bool {
        !formula.names().contains(&self.input.name.as_str())
    }

    fn is_straight(&self, formula: &Expr) -> bool {
        let scaled = |factor, rest| self.is_fixed(factor) && self.is_straight(rest);
        match formula {
            Expr::Name(_) => true,
            Expr::Derived(derived) => self.is_straight(&derived.formula),
            Expr::Binary(Operator::Add | Operator::Subtract, a, b) => self.is_straight(a) && self.is_straight(b),
            Expr::Binary(Operator::Multiply, a, b) => scaled(a, b) || scaled(b, a),
            Expr::Binary(Operator::Divide, a, b) => scaled(b, a),
            _ => self.is_fixed(formula),
        }
    }

    fn with(&self, inputs: &Inputs, value: Decimal) -> Inputs {
        let mut inputs = inputs.clone();
        inputs.insert(self.input.name.clone(), Value::Amount(value));
        inputs
    }

    /// Where the comparisons turn. One that turns between two steps gives both.
    fn turns(&self, inputs: &Inputs) -> Vec<Decimal> {
        let [at_zero, at_step] = [Decimal::ZERO, self.step].map(|value| self.with(inputs, value));
        let steps = self.comparisons.iter().filter_map(|(left, right)| {
            let gap = |inputs| left.amount(inputs)?.checked_sub(right.amount(inputs)?);
            let first = gap(&at_zero)?;
            Some(first.checked_div(first.checked_sub(gap(&at_step)?)?)?.round_dp(6))
        });
        let turns = steps.flat_map(|steps| [steps.floor(), steps.ceil()]).filter_map(|it| it.checked_mul(self.step));
        turns.map(|turn| turn.normalize()).filter(|turn| self.exists(*turn)).sorted().dedup().collect()
    }

    fn exists(&self, value: Decimal) -> bool {
        self.input.ty.unit() != Some(&Unit::Clock) || (Decimal::ZERO..TimeUnit::Day.seconds()).contains(&value)
    }

    fn sweep(&self, table: &Table, inputs: &Inputs) -> Vec<Stretch> {
        let table = self.with_multiples_held(table, inputs);
        let ends = [None].into_iter().chain(self.turns(inputs).into_iter().map(Some)).chain([None]);
        let stretches = ends.tuple_windows().flat_map(|(low, high): (Option<Decimal>, _)| {
            let inside = match (low, high) {
                (Some(low), _) => low.checked_add(self.step).filter(|next| Some(*next) != high),
                (None, Some(high)) => high.checked_sub(self.step),
                (None, None) => inputs.get(&self.input.name).and_then(Value::amount),
            };
            let between = inside.map(|value| (value, low.zip(Some(false)), high.zip(Some(false))));
            between.into_iter().chain(high.map(|turn| (turn, Some((turn, true)), Some((turn, true)))))
        });
        let stretch = |(value, from, to)| {
            let inputs = self.with(inputs, value);
            let related = table.rows.iter().filter(|row| row.clause.is_relation() && row.clause.holds(&inputs));
            let mut rows = related.filter(|_| table.admits(&inputs)).map(|row| row.label.clone()).collect_vec();
            if let Ruling::Decided(row, _) = table.decide(&inputs) {
                rows.push(row.label.clone());
            }
            Stretch { from, to, rows }
        };
        stretches.filter(|(value, ..)| self.exists(*value)).map(stretch).collect()
    }

    /// Being a multiple is told apart from the intervals, so along them it stays as it is in the case.
    fn with_multiples_held(&self, table: &Table, inputs: &Inputs) -> Table {
        let hold = |part: &Expr| {
            self.multiples.iter().find(|(whole, _)| *whole == part)?;
            Some(Expr::Member(Value::from(part.holds(inputs)).choice()?.into()))
        };
        let mut table = table.clone();
        if !self.multiples.is_empty() {
            let rows = table.rows.iter_mut().flat_map(|row| &mut row.clause.when);
            rows.chain(table.givens.iter_mut().map(|given| &mut given.condition))
                .for_each(|it| *it = it.rewritten(&hold));
        }
        table
    }

    fn class(&self, sweep: &[Stretch], row: &Row, value: Decimal, inputs: &Inputs) -> Option<Class<'a>> {
        let is_inside = |stretch: &Stretch| stretch.rows.contains(&row.label);
        let (mut within, mut outside, mut is_at_edge) = (Vec::new(), Vec::new(), false);
        for run in sweep.chunk_by(|a, b| is_inside(a) == is_inside(b)) {
            let ends = [run.first()?.from, run.last()?.to];
            is_at_edge |= ends.iter().flatten().any(|(end, _)| value.saturating_sub(*end).abs() <= self.step);
            let [from, to] = ends.map(|end| end.map(|(at, included)| IntervalEnd { value: self.show(at), included }));
            if is_inside(&run[0]) { &mut within } else { &mut outside }.push(Interval { from, to });
        }
        let [multiple_of, not_multiple_of] = [true, false].map(|wanted| {
            let fitting = self.multiples.iter().filter(|(whole, _)| whole.holds(inputs) == wanted);
            fitting.filter_map(|(_, of)| Some(self.show(of.amount(inputs)?))).unique().collect_vec()
        });
        let mut words = vec![within.iter().map(in_words).join(", or ")];
        words.extend(multiple_of.iter().map(|of| format!("a multiple of {of}")));
        words.extend(not_multiple_of.iter().map(|of| format!("not a multiple of {of}")));
        let class = ValueClass { text: words.join("; "), within, outside, multiple_of, not_multiple_of };
        (!class.within.is_empty()).then_some(Class { input: self.input, class, is_at_edge })
    }

    fn show(&self, amount: Decimal) -> String {
        self.input.show(&Value::Amount(amount))
    }
}

fn in_words(Interval { from, to }: &Interval) -> String {
    let said = |end: &IntervalEnd, words: [&str; 2]| format!("{} {}", words[usize::from(end.included)], end.value);
    match (from, to) {
        (None, None) => "any".into(),
        (Some(from), Some(to)) if from == to => from.value.clone(),
        (Some(from), Some(to)) if from.included && to.included => format!("{} to {}", from.value, to.value),
        _ => {
            let from = from.iter().map(|end| said(end, ["more than", "at least"]));
            from.chain(to.iter().map(|end| said(end, ["less than", "at most"]))).join(" and ")
        }
    }
}
