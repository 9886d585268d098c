//! Puts one case into words: its title, kind and steps.

use itertools::Itertools;
use proviso_domain::{AcceptanceCase, CaseId, CaseKind, CaseStep, Decimal, Named, Origin, StepRole};
use proviso_rules::{Builtin, Case, Clause, Expr, Field, Inputs, Row, Ruling, Value};

use crate::classes::Class;
use crate::expand::Expansion;
use crate::history::present;
use crate::shown::{outcome, values};
use crate::text::clipped;

const MAX_TITLE_INPUTS: usize = 160;

pub struct Draft<'a> {
    pub expansion: &'a Expansion<'a>,
    pub row: &'a Row,
    pub case: &'a Case,
    /// It is the row's ordinary example.
    pub is_example: bool,
    pub classes: Vec<Class<'a>>,
    pub earlier: Vec<CaseStep>,
}

impl Draft<'_> {
    /// Its id is still to be given.
    pub fn describe(self, origin: Origin) -> AcceptanceCase {
        let (table, case) = (self.expansion.table, self.case);
        let (title, kind, expected) = (self.title(), self.kind(), outcome(table, &case.expected));
        let step = |role, action: &str, inputs, expected| CaseStep { role, action: action.into(), inputs, expected };
        let action =
            |inputs, expected| step(StepRole::Action, &table.name, values(present(table, case), inputs), expected);
        let mut steps = self.earlier;
        match case.compared_inputs() {
            None => steps.push(action(&case.inputs, expected.clone())),
            Some(other) => steps.extend([
                action(&case.inputs, Named::default()),
                action(&other, Named::default()),
                step(
                    StepRole::Comparison,
                    "Compare the first result with the second",
                    Named::default(),
                    expected.clone(),
                ),
            ]),
        }
        AcceptanceCase {
            id: CaseId::default(),
            title,
            kind,
            origin,
            statement: table.show_clause(&self.row.clause),
            inputs: values(&table.inputs, &case.inputs),
            expected,
            classes: self.classes.into_iter().map(|it| (it.input.name.clone(), it.class)).collect(),
            steps,
            unclear: table.is_unclear(self.row, case),
        }
    }

    /// The inputs that the row names come first, so that a long title keeps them.
    fn title(&self) -> String {
        let (table, case) = (self.expansion.table, self.case);
        let parts = self.row.clause.parts();
        let is_named = |input: &Field| parts.iter().any(|part| matches!(part, Expr::Name(name) if *name == input.name));
        let inputs = table.inputs.iter().filter(|input| !table.is_machine || !input.ty.is_list());
        let inputs = values(inputs.sorted_by_key(|input| !is_named(input)), &case.inputs);
        let inputs = inputs.0.iter().map(|(name, value)| format!("{name} {value}")).join(", ");
        let result = outcome(table, &case.expected).0.into_iter().map(|(_, value)| value).join(", ");
        match inputs.is_empty() {
            true => format!("{}: {result}", table.name),
            false => format!("{}: {} → {result}", table.name, clipped(&inputs, MAX_TITLE_INPUTS)),
        }
    }

    fn kind(&self) -> CaseKind {
        let (table, row, case) = (self.expansion.table, self.row, self.case);
        let overlaps = |other: &Row| {
            other.clause.when.is_some() && table.beats(row, &other.label) && other.clause.holds(&case.inputs)
        };
        let is_lone =
            |it: &Class<'_>| matches!(&it.class.within[..], [only] if only.from.is_some() && only.from == only.to);
        match () {
            () if row.clause.is_relation() => CaseKind::Relation,
            () if self.classes.iter().any(is_lone) || !self.is_example && self.is_at_edge() => CaseKind::Boundary,
            () if !row.overrides.is_empty() && table.rows.iter().any(overlaps) => CaseKind::Overlap,
            () if case.expected.is_rejection() => CaseKind::Rejection,
            () if table.is_machine => CaseKind::Transition,
            () => CaseKind::Ordinary,
        }
    }

    /// Whether an amount is on or beside a point where the row ends, or where a `min` or `max` changes sides.
    fn is_at_edge(&self) -> bool {
        let table = self.expansion.table;
        // Rounding inside a `min` moves the point where it turns. Both that and the exact one count.
        let exact = self.row.clause.rewritten(&|part| match part {
            Expr::Call(builtin, arguments) if builtin.rounds() => arguments.first().cloned(),
            _ => None,
        });
        let clamps = [&self.row.clause, &exact].into_iter().flat_map(Clause::parts).filter_map(|part| match part {
            Expr::Call(Builtin::Min | Builtin::Max, sides) => Some((part, sides)),
            _ => None,
        });
        let clamps = clamps.collect_vec();
        let winners = |inputs: &Inputs| {
            let winner = |(whole, sides): &(&Expr, &Vec<Expr>)| {
                let result = whole.amount(inputs);
                sides.iter().position(|side| side.amount(inputs) == result)
            };
            clamps.iter().map(winner).collect_vec()
        };
        let own = winners(&self.case.inputs);
        table.inputs.iter().any(|input| {
            let class = self.classes.iter().find(|class| class.input.name == input.name);
            let leaves = |inputs: &Inputs| !matches!(table.decide(inputs), Ruling::Decided(row, _) if row.label == self.row.label);
            match class {
                Some(class) if class.is_at_edge => true,
                Some(_) if clamps.is_empty() => false,
                _ => self.nudged(input).iter().any(|near| winners(near) != own || class.is_none() && leaves(near)),
            }
        })
    }

    /// The inputs with one amount of `input` moved by a step or two. From the inside neighbour of a limit that is
    /// included, it takes two to cross.
    fn nudged(&self, input: &Field) -> Vec<Inputs> {
        let space = &self.expansion.space;
        let near = |step: Option<Decimal>, value: &Value| {
            let moved = step.zip(value.amount()).into_iter().flat_map(|(step, amount)| {
                [-2, -1, 1, 2]
                    .map(|steps| Value::Amount(amount.saturating_add(step.saturating_mul(Decimal::from(steps)))))
            });
            moved.collect_vec()
        };
        let Some(value) = self.case.inputs.get(&input.name) else { return Vec::new() };
        let mut moved = near(space.step(&input.name), value);
        for (at, record) in value.records().iter().enumerate() {
            for (field, own) in record {
                moved.extend(near(space.field_step(&input.name, field), own).into_iter().map(|near| {
                    let mut records = value.records().to_vec();
                    records[at].insert(field.clone(), near);
                    Value::List(records)
                }));
            }
        }
        let with = |value| self.case.inputs.clone().into_iter().chain([(input.name.clone(), value)]).collect();
        moved.into_iter().map(with).collect()
    }
}
