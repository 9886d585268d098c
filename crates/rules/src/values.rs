//! The values worth trying for one amount: its boundaries, and one from each class between them.

use itertools::Itertools;
use proviso_domain::Decimal;

use crate::{Builtin, Clause, Expr, Field, Inputs, Operator, Table, TimeUnit, Unit, Value};

/// Figures past this are left alone, which keeps the arithmetic here from overflowing.
const LARGEST: Decimal = Decimal::from_parts(0, 1_000_000, 0, false, 0);
const DAY: Decimal = Decimal::from_parts(86_400, 0, 0, false, 0);

pub struct Axis<'a> {
    name: &'a str,
    unit: &'a Unit,
    pub step: Decimal,
    /// Where some row's condition turns, in order.
    boundaries: Vec<Decimal>,
    multiples: Vec<Decimal>,
}

impl<'a> Axis<'a> {
    /// `grain` is the finest step that the code can tell apart.
    pub fn new(table: &Table, input: &'a Field, unit: &'a Unit, grain: Option<Decimal>) -> Self {
        let (mut boundaries, mut multiples) = (Vec::new(), Vec::new());
        for part in table.rows.iter().flat_map(|row| row.clauses()).flat_map(Clause::parts) {
            match part {
                Expr::Binary(Operator::MultipleOf, left, right) if left.names() == [input.name.as_str()] => {
                    multiples.extend(
                        right
                            .amount(&Inputs::new())
                            .filter(|multiple| *multiple > Decimal::ZERO && *multiple < LARGEST),
                    );
                }
                Expr::Binary(operator, left, right) if operator.compares() && part.names() == [input.name.as_str()] => {
                    boundaries.extend(crossing(left, right, &input.name, &Inputs::new()));
                }
                _ => {}
            }
        }
        let natural = match unit {
            Unit::Money(_) => Decimal::new(1, 2),
            Unit::Clock => TimeUnit::Minute.seconds(),
            _ => unit.size(),
        };
        let finer = |step: &Decimal| match unit {
            Unit::Time(_) => TimeUnit::ALL.into_iter().rev().map(TimeUnit::seconds).find(|smaller| smaller < step),
            _ => Some(step / Decimal::TEN),
        };
        let mut steps = std::iter::successors(Some(natural), finer).take(5);
        let fitting = steps.find(|step| boundaries.iter().chain(&multiples).all(|figure| (figure % step).is_zero()));
        let step = fitting.unwrap_or(natural).max(grain.unwrap_or_default());
        let boundaries = boundaries.into_iter().map(|boundary| floor(boundary, step)).sorted().dedup().collect();
        Self { name: &input.name, unit, step, boundaries, multiples: multiples.into_iter().sorted().dedup().collect() }
    }

    /// One round value from each class, none of them on a boundary.
    pub fn representatives(&self) -> Vec<Decimal> {
        let Some((first, last)) = self.boundaries.first().zip(self.boundaries.last()) else {
            return match self.unit {
                Unit::Clock => vec![DAY / Decimal::TWO],
                Unit::Money(_) => vec![self.whole(Decimal::ONE_HUNDRED)],
                _ => vec![self.whole(Decimal::from(3) * self.unit.size())],
            };
        };
        let (low, high) = match self.unit {
            Unit::Clock => {
                ((first - DAY / Decimal::from(12)).max(Decimal::ZERO), (last + DAY / Decimal::from(12)).min(DAY))
            }
            _ => (
                Decimal::ZERO.min(first * Decimal::TWO),
                last + (last.abs() * Decimal::TWO).max(self.unit.size() * Decimal::from(4)),
            ),
        };
        let edges = [low].into_iter().chain(self.boundaries.iter().copied()).chain([high]);
        edges.tuple_windows().filter_map(|(low, high)| self.roundest(low, high)).collect()
    }

    /// On each boundary and one step either side, and the same around whole multiples.
    pub fn edges(&self) -> Vec<Decimal> {
        let mut values: Vec<Decimal> =
            self.boundaries.iter().flat_map(|at| [*at, at - self.step, at + self.step]).collect();
        for multiple in &self.multiples {
            values.extend(self.boundaries.iter().flat_map(|at| [at - multiple, at + multiple]));
            let whole = self.representatives().into_iter().map(|value| floor(value, *multiple) + multiple);
            values.extend(whole.flat_map(|at| [at, at + self.step, at + floor(multiple / Decimal::TWO, self.step)]));
        }
        values.retain(|value| self.is_possible(*value));
        values
    }

    /// Where a `min` or `max` in the formula changes sides, with a round value between each two such points.
    pub fn turns(&self, formula: &Expr, inputs: &Inputs) -> (Vec<Decimal>, Vec<Decimal>) {
        let sides = formula.parts().into_iter().flat_map(|part| match part {
            Expr::Call(Builtin::Min | Builtin::Max, arguments) => arguments.as_slice(),
            _ => &[],
        });
        let sides: Vec<&Expr> =
            sides.filter(|side| !matches!(side, Expr::Call(Builtin::Min | Builtin::Max, _))).take(8).collect();
        let points = sides.iter().tuple_combinations().filter_map(|(a, b)| crossing(a, b, self.name, inputs));
        let points: Vec<Decimal> =
            points.map(|at| floor(at, self.step)).filter(|at| *at > Decimal::ZERO).sorted().dedup().collect();
        let outer = points.last().map(|last| last * Decimal::from(3));
        let edges = [Decimal::ZERO].into_iter().chain(points.iter().copied()).chain(outer);
        let between = edges.tuple_windows().filter_map(|(low, high)| self.roundest(low, high)).collect();
        (between, points.iter().flat_map(|at| [*at, at - self.step, at + self.step]).collect())
    }

    /// A quarter and four times, which are past most figures that code could have in place of the right one.
    pub fn distant_from(&self, value: Decimal) -> Vec<Decimal> {
        let four = Decimal::from(4);
        let values = [value / four, value.saturating_mul(four)].map(|value| floor(value.min(LARGEST), self.step));
        values.into_iter().filter(|value| self.is_possible(*value) && !value.is_zero()).collect()
    }

    pub fn is_boundary(&self, value: Decimal) -> bool {
        self.boundaries.contains(&value)
    }

    fn is_possible(&self, value: Decimal) -> bool {
        let signed = self.boundaries.first().is_some_and(|first| *first < Decimal::ZERO);
        (signed || value >= Decimal::ZERO) && (*self.unit != Unit::Clock || value < DAY)
    }

    fn whole(&self, value: Decimal) -> Decimal {
        let multiple = self.multiples.last().copied().unwrap_or(self.step);
        floor(value, multiple).max(multiple)
    }

    /// The value strictly between the two that a person would pick as an example.
    fn roundest(&self, low: Decimal, high: Decimal) -> Option<Decimal> {
        let grains: Vec<Decimal> = match self.unit {
            Unit::Clock => [3600, 900, 300, 60].map(Decimal::from).into(),
            Unit::Time(_) => {
                let multiples = |unit: TimeUnit| [100, 10, 1].map(|times| unit.seconds() * Decimal::from(times));
                let [days, hours, minutes, seconds] =
                    [TimeUnit::Day, TimeUnit::Hour, TimeUnit::Minute, TimeUnit::Second].map(multiples);
                [&days[..], &hours[1..], &minutes[1..], &seconds[1..]].concat()
            }
            _ => (0..16).rev().map(|power| self.step * Decimal::from(10_i64.pow(power))).collect(),
        };
        let middle = (low + high) / Decimal::TWO;
        let nearest = grains
            .into_iter()
            .filter(|grain| (grain % self.step).is_zero())
            .map(|grain| floor(middle + grain / Decimal::TWO, grain));
        nearest.into_iter().find(|value| low < *value && *value < high)
    }
}

fn floor(value: Decimal, step: Decimal) -> Decimal {
    (value.checked_div(step).unwrap_or_default().floor() * step).normalize()
}

/// Where two sides are equal, taking each to be a straight line in the input.
fn crossing(left: &Expr, right: &Expr, input: &str, inputs: &Inputs) -> Option<Decimal> {
    let gap = |at: Decimal| {
        let mut inputs = inputs.clone();
        inputs.insert(input.into(), Value::Amount(at));
        left.amount(&inputs)?.checked_sub(right.amount(&inputs)?)
    };
    // Far apart, so that rounding inside a side barely tilts the line.
    let far = DAY * Decimal::from(100_000);
    let (near_gap, far_gap) = (gap(Decimal::ZERO)?, gap(far)?);
    let at = near_gap.checked_mul(far)?.checked_div(near_gap.checked_sub(far_gap)?)?.round_dp(8);
    (at.abs() < LARGEST).then_some(at)
}
