//! Reads a table: columns of words and of ranges are inputs, and each column of figures is a rule.

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::{Expr, Field, NO, Outcome, Quantity, Table, Type, Unit, YES};
use proviso_words::{stems, words};

use super::draft::{Condition, Draft, DraftRow};
use super::formula::{self, Rounding};
use crate::figures;
use crate::outline::pattern;
use crate::sentences::Sentence;
use crate::tokens::{Figure, Role, Token, has_any};

pattern!(ASIDE, r"\s*[(（].*[)）]|['’]s\b");
pattern!(ALTERNATIVES, r",? (?:or|and) |, |/|、");

/// The rule language's own limit on rows.
const MAX_ROWS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
enum Cell {
    Value(Quantity),
    Range(Vec<Figure>),
    Answer(bool),
    /// "Free", "none", a dash.
    Nothing,
    Unavailable,
    Words(String),
    Empty,
}

struct Column {
    name: String,
    /// Bounds in the header, as in "Under 5 kg".
    bounds: Vec<Figure>,
    cells: Vec<Cell>,
}

pub fn read(rows: &[&Sentence<'_>], rounding: Option<&Rounding>) -> Vec<Table> {
    let header = rows[0].statement.header.unwrap_or_default();
    if rows.len() > MAX_ROWS {
        return Vec::new();
    }
    let columns = header.iter().enumerate().map(|(index, title)| Column::read(&title.text, index, rows)).collect_vec();
    let grid = Grid { rows, columns: &columns, rounding };
    let tables = grid.valued().into_iter().chain(grid.answered()).chain(grid.banded()).collect_vec();
    if tables.is_empty() { grid.ranged().into_iter().collect() } else { tables }
}

impl Column {
    fn read(title: &str, index: usize, rows: &[&Sentence<'_>]) -> Self {
        let tokens = figures::read(title, rows[0].currency);
        let bracketed = tokens.iter().position(|token| token.is("(|%")).map(|at| at + usize::from(tokens[at].is("(")));
        let unit = bracketed.and_then(|at| match tokens.get(at)? {
            Token::Mark(symbol) if "$€£".contains(*symbol) => Some((Unit::Money(symbol.to_string()), Decimal::ONE)),
            _ => figures::unit(&tokens[at..], rows[0].currency).map(|(unit, size, _)| (unit, size)),
        });
        let mut cells: Vec<Cell> = Vec::new();
        for row in rows {
            let text = row.statement.cells().nth(index).unwrap_or_default();
            let cell = Cell::read(text, row.cells.get(index).map_or(&[], Vec::as_slice), unit.as_ref());
            // An empty cell under words is a merged cell.
            let above = cells.last().filter(|above| cell == Cell::Empty && matches!(above, Cell::Words(_)));
            cells.push(above.cloned().unwrap_or(cell));
        }
        let bounds =
            tokens.iter().filter_map(Token::figure).filter(|figure| figure.role != Role::Value).cloned().collect();
        Self { name: words(&ASIDE.replace_all(title, "")).join(" "), bounds, cells }
    }

    /// The unit of a column of figures.
    fn unit(&self) -> Option<&Unit> {
        let units = self
            .cells
            .iter()
            .filter_map(|cell| if let Cell::Value(value) = cell { Some(&value.unit) } else { None })
            .collect_vec();
        let prose = self.cells.iter().filter(|cell| matches!(cell, Cell::Words(_) | Cell::Range(_))).count();
        units.first().copied().filter(|first| {
            units.iter().all(|unit| unit.goes_with(first)) && prose <= units.len() && **first != Unit::Clock
        })
    }

    fn is_ranges(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell, Cell::Range(_)))
            && self.cells.iter().all(|cell| matches!(cell, Cell::Range(_) | Cell::Value(_) | Cell::Empty))
    }

    fn is_answers(&self) -> bool {
        self.cells.iter().filter(|cell| matches!(cell, Cell::Answer(_))).count() * 2 > self.cells.len()
    }

    fn is_key(&self) -> bool {
        let remarks = ["note", "comment", "descript", "exampl", "remark", "reason", "备注", "说明"];
        self.cells.iter().all(|cell| matches!(cell, Cell::Words(_) | Cell::Nothing))
            && self.cells.iter().any(|cell| matches!(cell, Cell::Words(_)))
            && self.cells.iter().all(|cell| !matches!(cell, Cell::Words(text) if text.contains(['%', '$', '€', '£'])))
            && !stems(&self.name).iter().any(|word| remarks.contains(&word.as_str()))
    }

    fn is_named(&self, names: &[&str]) -> bool {
        self.name.split(' ').any(|word| names.contains(&word))
    }

    fn input(&self) -> String {
        if self.name.is_empty() { "kind".into() } else { self.name.clone() }
    }

    fn conditions(&self, row: usize) -> Vec<Condition> {
        match &self.cells[row] {
            Cell::Words(text) => {
                let parts = ALTERNATIVES.split(text).collect_vec();
                // A lone "and" more often joins the words of one name.
                let listed = text.contains([',', '/', '、']) || !text.contains(" and ");
                let parts = if listed && parts.iter().all(|part| part.split(' ').count() <= 3) {
                    parts
                } else {
                    vec![text.as_str()]
                };
                vec![Condition::Kind(self.input(), parts.iter().map(|part| words(part).join(" ")).collect())]
            }
            Cell::Nothing => vec![Condition::Kind(self.input(), vec!["none".into()])],
            Cell::Range(figures) => bounds(&self.input(), figures),
            Cell::Value(value) => vec![Condition::Bound {
                input: self.input(),
                operator: proviso_rules::Operator::Equal,
                figure: value.clone(),
                clear: true,
            }],
            _ => Vec::new(),
        }
    }
}

impl Cell {
    fn read(text: &str, tokens: &[Token], unit: Option<&(Unit, Decimal)>) -> Self {
        let mut figures = tokens.iter().filter_map(Token::figure).cloned().collect_vec();
        for figure in figures.iter_mut().filter(|figure| figure.quantity.unit == Unit::Plain) {
            if let Some((unit, size)) = unit {
                figure.quantity = Quantity::new(figure.quantity.amount() * size, unit.clone());
            }
        }
        let ranged = !figures.is_empty()
            && figures.len() <= 2
            && figures.iter().all(|figure| matches!(figure.role, Role::Bound { .. }));
        match text.to_lowercase().trim_end_matches('.') {
            "" => Self::Empty,
            "yes" | "y" | "✓" | "✔" | "✅" | "allowed" | "是" | "允许" | "可以" => Self::Answer(true),
            "no" | "n" | "✗" | "✘" | "❌" | "denied" | "否" | "禁止" | "不可以" => Self::Answer(false),
            "none" | "nothing" | "nil" | "no charge" | "waived" | "无" | "免费" => Self::Nothing,
            "-" | "–" | "—" | "n/a" => Self::Empty,
            _ if has_any(tokens, &["not offered|available|allowed|permitted", "unavailable"]) && tokens.len() <= 2 => {
                Self::Unavailable
            }
            _ if ranged && tokens.len() <= 5 => Self::Range(figures),
            _ if figures.len() == 1
                && tokens[0].figure().is_some()
                && (tokens.len() <= 4 || tokens[1].is("of|off") && tokens.len() <= 8) =>
            {
                Self::Value(figures.remove(0).quantity)
            }
            _ => Self::Words(text.into()),
        }
    }

    fn value(&self, unit: &Unit) -> Option<Quantity> {
        match self {
            Self::Value(value) => Some(value.clone()),
            Self::Words(word) if !word.eq_ignore_ascii_case("free") => None,
            Self::Nothing | Self::Words(_) => Some(unit.of(Decimal::ZERO)),
            _ => None,
        }
    }
}

fn bounds(input: &str, figures: &[Figure]) -> Vec<Condition> {
    let bound = |figure: &Figure| match figure.role {
        Role::Bound { operator, clear, .. } => {
            Some(Condition::Bound { input: input.into(), operator, figure: figure.quantity.clone(), clear })
        }
        _ => None,
    };
    figures.iter().filter_map(bound).collect()
}

struct Grid<'a> {
    rows: &'a [&'a Sentence<'a>],
    columns: &'a [Column],
    rounding: Option<&'a Rounding>,
}

impl Grid<'_> {
    /// The column of names that the ranges define, such as grades by score.
    fn band_names(&self) -> Option<&Column> {
        let ranges = self.columns.iter().filter(|column| column.is_ranges()).exactly_one().ok()?;
        let names = self.columns.iter().filter(|column| column.is_key()).exactly_one().ok()?;
        let distinct = |column: &Column| column.cells.iter().tuple_combinations().all(|(a, b)| a != b);
        let ends = |cell: &Cell| {
            if let Cell::Range(figures) = cell { figures.first().map(|figure| figure.quantity.base) } else { None }
        };
        let single = (0..self.rows.len())
            .all(|row| matches!(&names.conditions(row)[..], [Condition::Kind(_, members)] if members.len() == 1));
        let lows = ranges.cells.iter().filter_map(ends).collect_vec();
        (single && distinct(names) && distinct(ranges) && (lows.is_sorted() || lows.iter().rev().is_sorted()))
            .then_some(names)
    }

    fn row(&self, index: usize, more: Vec<Condition>, outcome: Outcome) -> DraftRow {
        let banded = self.band_names().is_some();
        let inputs = self.columns.iter().filter(|column| column.is_key() || column.is_ranges() && !banded);
        let conditions = inputs.flat_map(|column| column.conditions(index)).chain(more).collect();
        DraftRow::new(conditions, outcome, vec![self.rows[index].requirement.id.clone()])
    }

    fn table(&self, name: &str, ty: Type, operands: Vec<Field>, rows: Vec<DraftRow>) -> Option<Table> {
        let keyed = !rows.is_empty() && rows.iter().all(|row| !row.conditions.is_empty());
        let output = Field { name: if name.is_empty() { "value".into() } else { name.into() }, ty };
        let name = self.rows[0].statement.section.name_for(&output.name);
        keyed.then(|| Draft { name, output, operands, rows }.finish())
    }

    fn valued(&self) -> Vec<Table> {
        let valued = self.columns.iter().filter(|column| column.unit().is_some() && !column.is_ranges()).collect_vec();
        let rate = valued.iter().filter(|column| column.unit() == Some(&Unit::Percent)).exactly_one().ok();
        let limit = |names: &[&str]| {
            valued.iter().copied().find(|column| {
                rate.is_some() && column.is_named(names) && matches!(column.unit(), Some(Unit::Money(_)))
            })
        };
        let limits = [limit(&["minimum", "min", "floor"]), limit(&["maximum", "max", "cap", "ceiling"])];
        let is_limit = |column: &Column| limits.iter().flatten().any(|limit| std::ptr::eq(*limit, column));
        // Columns headed by ranges are one rule; any other is a rule of its own.
        let (ranged, single): (Vec<&Column>, Vec<_>) =
            valued.iter().filter(|column| !is_limit(column)).partition(|column| !column.bounds.is_empty());
        let groups = single.into_iter().map(|column| vec![column]).chain([ranged]).filter(|group| !group.is_empty());
        groups.filter_map(|group| self.valued_group(&group, limits)).collect()
    }

    fn valued_group(&self, group: &[&Column], limits: [Option<&Column>; 2]) -> Option<Table> {
        let unit = group[0].unit()?;
        let money = limits.iter().flatten().find_map(|limit| limit.unit()).filter(|_| *unit == Unit::Percent);
        let row = |(column, index): (&&Column, usize)| {
            let outcome = match (&column.cells[index], money) {
                (Cell::Unavailable, _) => Outcome::Rejected(None),
                (cell, None) => Outcome::Is(Expr::Literal(cell.value(unit)?)),
                (cell, Some(money)) => {
                    let limits = limits
                        .map(|limit| if let Cell::Value(value) = &limit?.cells[index] { Some(value) } else { None });
                    Outcome::Is(formula::share(
                        &cell.value(unit)?,
                        Expr::Name("amount".into()),
                        money,
                        limits,
                        self.rounding,
                    ))
                }
            };
            let mut row = self.row(index, bounds("amount", &column.bounds), outcome);
            row.cites.extend(self.rounding.filter(|_| money.is_some()).map(|rounding| rounding.cite.clone()));
            Some(row)
        };
        let rows = group.iter().cartesian_product(0..self.rows.len()).filter_map(row).collect();
        let operands = money.map(|money| Field { name: "amount".into(), ty: Type::Amount(money.clone()) });
        let name = if money.is_some() {
            "amount due"
        } else if group[0].bounds.is_empty() {
            &group[0].name
        } else {
            ""
        };
        self.table(name, Type::Amount(money.unwrap_or(unit).clone()), operands.into_iter().collect(), rows)
    }

    /// A grid of yes and no, such as who may do what.
    fn answered(&self) -> Option<Table> {
        let columns = self.columns.iter().filter(|column| column.is_answers()).collect_vec();
        let row = |(column, index): (&&Column, usize)| {
            let Cell::Answer(answer) = column.cells[index] else { return None };
            let case = (columns.len() > 1).then(|| Condition::Kind("case".into(), vec![column.input()]));
            Some(self.row(
                index,
                case.into_iter().collect(),
                Outcome::Is(Expr::Member(if answer { YES } else { NO }.into())),
            ))
        };
        let name = columns.iter().exactly_one().map_or("allowed", |column| &column.name);
        self.table(
            name,
            Type::YesNo,
            Vec::new(),
            columns.iter().cartesian_product(0..self.rows.len()).filter_map(row).collect(),
        )
    }

    /// Ranges with nothing to say what happens inside them: something changes at their edges.
    fn ranged(&self) -> Option<Table> {
        let ranges = self.columns.iter().filter(|column| column.is_ranges()).exactly_one().ok()?;
        let names = self.columns.iter().find(|column| column.is_key())?;
        let rows = (0..self.rows.len())
            .flat_map(|index| ranges.conditions(index).into_iter().map(move |bound| (index, bound)));
        let rows = rows.map(|(index, bound)| {
            let cites = vec![self.rows[index].requirement.id.clone()];
            DraftRow::new([names.conditions(index), vec![bound]].concat(), Outcome::ChangesWith(ranges.input()), cites)
        });
        self.table("outcome", Type::Any, Vec::new(), rows.collect())
    }

    fn banded(&self) -> Option<Table> {
        let (names, ranges) = (self.band_names()?, self.columns.iter().find(|column| column.is_ranges())?);
        let name = |index: usize| match names.conditions(index).pop()? {
            Condition::Kind(_, members) => members.into_iter().exactly_one().ok(),
            _ => None,
        };
        let members: Vec<String> = (0..self.rows.len()).map(name).collect::<Option<_>>()?;
        let rows = members.iter().enumerate().map(|(index, member)| {
            DraftRow::new(
                ranges.conditions(index),
                Outcome::Is(Expr::Member(member.clone())),
                vec![self.rows[index].requirement.id.clone()],
            )
        });
        self.table(&names.input(), Type::Enumeration(members.clone()), Vec::new(), rows.collect())
    }
}
