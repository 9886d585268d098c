//! The values worth trying for one amount: its boundaries, and one from each class between them.

use itertools::Itertools;
use proviso_domain::Decimal;

use crate::{Builtin, Expr, Fold, Inputs, Operator, Table, TimeUnit, Unit, Value};

/// Figures past this are left alone, which keeps the arithmetic here from overflowing.
const LARGEST: Decimal = Decimal::from_parts(0, 1_000_000, 0, false, 0);
pub const DAY: Decimal = Decimal::from_parts(86_400, 0, 0, false, 0);
/// 2025-03-12, a Wednesday in mid-month, as days from the start of year 0.
const ORDINARY_DAY: i64 = 739_687;
/// Dates stay within this many days of it, which every language's clock can hold.
const CALENDAR_REACH: i64 = 45_000;

pub struct Axis<'a> {
    /// The input, or `list.field`.
    name: String,
    pub unit: &'a Unit,
    pub step: Decimal,
    /// Where some condition turns, in order.
    boundaries: Vec<Decimal>,
    multiples: Vec<Decimal>,
}

impl<'a> Axis<'a> {
    /// `tests` are the table's, from [`lone_tests`]. `grain` is the finest step that the code can tell apart.
    pub fn new(table: &Table, tests: &[(String, Expr)], name: String, unit: &'a Unit, grain: Option<Decimal>) -> Self {
        let own = |tests: &[(String, Expr)]| {
            tests.iter().filter(|(own, _)| *own == name).map(|(_, test)| test.clone()).collect_vec()
        };
        let boundaries = own(tests).iter().filter_map(|test| boundary(test, &name)).collect_vec();
        let multiples = own(tests).iter().filter_map(multiple).collect_vec();
        let assumed = table.givens.iter().flat_map(|given| given.condition.conjuncts()).map(|part| match part {
            Expr::Over(over) if over.fold == Fold::All => over.filter.as_ref().unwrap_or(part),
            _ => part,
        });
        let assumed =
            assumed.flat_map(Expr::conjuncts).filter(|part| matches!(part, Expr::Binary(Operator::MultipleOf, ..)));
        let assumed = own(&lone_tests(assumed)).iter().filter_map(multiple).max();
        let natural = match unit {
            Unit::Money(_) => Decimal::new(1, 2),
            Unit::Clock | Unit::Moment => TimeUnit::Minute.seconds(),
            Unit::Date => DAY,
            _ => unit.size(),
        };
        let finer = |step: &Decimal| match unit {
            Unit::Date => None,
            Unit::Time(_) | Unit::Clock | Unit::Moment => {
                TimeUnit::ALL.into_iter().rev().map(TimeUnit::seconds).find(|smaller| smaller < step)
            }
            _ => Some(step / Decimal::TEN),
        };
        let mut steps = std::iter::successors(Some(natural), finer).take(5);
        // Only a step finer than a multiple can miss it.
        let fitting = steps.find(|step| {
            boundaries.iter().chain(&multiples).all(|figure| (figure % step).is_zero())
                && (assumed.is_some() || !multiples.contains(step))
        });
        let step = assumed.or(fitting).unwrap_or(natural).max(grain.unwrap_or_default());
        let boundaries = boundaries.into_iter().map(|boundary| floor(boundary, step)).sorted().dedup().collect();
        let multiples = multiples.into_iter().filter(|multiple| Some(*multiple) != assumed).sorted().dedup().collect();
        Self { name, unit, step, boundaries, multiples }
    }

    /// One round value from each class, none of them on a boundary.
    pub fn representatives(&self) -> Vec<Decimal> {
        let Some((first, last)) = self.boundaries.first().zip(self.boundaries.last()) else {
            return match self.unit {
                Unit::Clock => vec![DAY / Decimal::TWO],
                Unit::Money(_) => vec![self.whole(Decimal::ONE_HUNDRED)],
                Unit::Date | Unit::Moment => {
                    vec![floor(Decimal::from(ORDINARY_DAY) * DAY + DAY / Decimal::TWO, self.step)]
                }
                _ => vec![self.whole(Decimal::from(3) * self.unit.size())],
            };
        };
        let (low, high) = match self.unit {
            Unit::Clock => {
                ((first - DAY / Decimal::from(12)).max(Decimal::ZERO), (last + DAY / Decimal::from(12)).min(DAY))
            }
            Unit::Date | Unit::Moment => (first - DAY * Decimal::TEN, last + DAY * Decimal::TEN),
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

    /// Those of its edges that this one test accounts for.
    pub fn edges_of(&self, test: &Expr) -> Vec<Decimal> {
        let Some(at) = boundary(test, &self.name).map(|at| floor(at, self.step)) else {
            return multiple(test).map_or(Vec::new(), |_| self.edges());
        };
        [at, at - self.step, at + self.step].into_iter().filter(|value| self.is_possible(*value)).collect()
    }

    /// Where a `min` or `max` in the formula changes sides, with a round value between each two such points.
    pub fn turns(&self, formula: &Expr, inputs: &Inputs) -> (Vec<Decimal>, Vec<Decimal>) {
        if self.unit.is_on_calendar() || !is_arithmetic(formula) {
            return Default::default();
        }
        let sides = formula.parts().into_iter().flat_map(|part| match part {
            Expr::Call(Builtin::Min | Builtin::Max, arguments) => arguments.as_slice(),
            _ => &[],
        });
        let sides: Vec<&Expr> =
            sides.filter(|side| !matches!(side, Expr::Call(Builtin::Min | Builtin::Max, _))).take(8).collect();
        let points = sides.iter().tuple_combinations().filter_map(|(a, b)| crossing(a, b, &self.name, inputs));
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
        let month = DAY * Decimal::from(30);
        let values = match self.unit.is_on_calendar() {
            true => [value - month, value + month],
            false => [value / four, value.saturating_mul(four)].map(|value| floor(value.min(LARGEST), self.step)),
        };
        values.into_iter().filter(|value| self.is_possible(*value) && !value.is_zero()).collect()
    }

    pub fn is_boundary(&self, value: Decimal) -> bool {
        self.boundaries.contains(&value)
    }

    pub fn is_possible(&self, value: Decimal) -> bool {
        let (least, most) = self.range();
        least <= value && value <= most
    }

    /// The least and the greatest value that may be tried.
    pub fn range(&self) -> (Decimal, Decimal) {
        let day = |days: i64| Decimal::from(days) * DAY;
        match self.unit {
            Unit::Clock => (Decimal::ZERO, DAY - self.step),
            Unit::Date | Unit::Moment => (day(ORDINARY_DAY - CALENDAR_REACH), day(ORDINARY_DAY + CALENDAR_REACH)),
            _ if self.boundaries.first().is_some_and(|first| *first < Decimal::ZERO) => (-LARGEST, LARGEST),
            _ => (Decimal::ZERO, LARGEST),
        }
    }

    fn whole(&self, value: Decimal) -> Decimal {
        let multiple = self.multiples.last().copied().unwrap_or(self.step);
        floor(value, multiple).max(multiple)
    }

    /// The value strictly between the two that a person would pick as an example.
    fn roundest(&self, low: Decimal, high: Decimal) -> Option<Decimal> {
        let grains: Vec<Decimal> = match self.unit {
            Unit::Clock => [3600, 900, 300, 60].map(Decimal::from).into(),
            Unit::Date | Unit::Moment => [86_400, 3600, 60].map(Decimal::from).into(),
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

pub fn floor(value: Decimal, step: Decimal) -> Decimal {
    value.checked_div(step).unwrap_or_default().floor().saturating_mul(step).normalize()
}

/// The comparisons in which one amount stands alone, each with that amount's name. A list is read as if it had one record.
pub fn lone_tests<'e>(expressions: impl Iterator<Item = &'e Expr>) -> Vec<(String, Expr)> {
    fn flattened(part: &Expr) -> Option<Expr> {
        match part {
            Expr::Field { list, name } => Some(Expr::Name(format!("{list}.{name}"))),
            Expr::Over(over) => Some(over.each.as_ref()?.rewritten(&flattened)),
            _ => None,
        }
    }
    let tests = expressions.flat_map(Expr::parts).filter(|part| is_test(part));
    let tests = tests.map(|test| test.rewritten(&flattened)).filter(is_arithmetic);
    tests.filter_map(|test| Some((test.names().into_iter().exactly_one().ok()?.to_owned(), test))).collect()
}

pub fn is_test(expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(operator, ..) if operator.compares() || *operator == Operator::MultipleOf)
}

fn is_arithmetic(expr: &Expr) -> bool {
    expr.parts().into_iter().all(|part| match part {
        Expr::Call(builtin, _) => builtin.is_arithmetic(),
        _ => !matches!(part, Expr::Over(_) | Expr::Binary(Operator::Shift(_), ..)),
    })
}

fn boundary(test: &Expr, name: &str) -> Option<Decimal> {
    let Expr::Binary(operator, left, right) = test else { return None };
    operator.compares().then(|| crossing(left, right, name, &Inputs::new()))?
}

fn multiple(test: &Expr) -> Option<Decimal> {
    let Expr::Binary(Operator::MultipleOf, _, right) = test else { return None };
    right.amount(&Inputs::new()).filter(|multiple| *multiple > Decimal::ZERO && *multiple < LARGEST)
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
