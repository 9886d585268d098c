//! What a rule leaves open, each point with a concrete example.

use itertools::Itertools;
use proviso_domain::RequirementId;

use crate::cases::{Miss, Space, holding, with};
use crate::{Case, Clause, Expr, Grains, Inputs, Operator, Outcome, Row, Ruling, STATE, Table, Type, Value};

/// More than these say nothing new: the first answers usually settle the rest.
const MAX_CONFLICTS: usize = 3;
const MAX_ANSWERS: usize = 4;
/// The solver is asked about all pairs of rows at once, and only about so many.
const MAX_SOLVED_PAIRS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenKind {
    Conflict,
    Gap,
    /// A row that never decides, or a state that nothing leads to.
    Unreachable,
    /// A row with an `or` reading.
    Unclear,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenPoint {
    pub kind: OpenKind,
    pub question: String,
    pub cites: Vec<RequirementId>,
    /// The labels of the rows that it is about.
    pub rows: Vec<String>,
    pub example: Option<Inputs>,
    /// Likely answers. For a conflict, each row's outcome in turn; for a gap, outcomes that the rule has elsewhere; for
    /// an unclear row, its clause and then the other reading's.
    pub answers: Vec<String>,
}

impl Table {
    /// Without a solver; see [`Space::open_points`].
    pub fn open_points(&self) -> Vec<OpenPoint> {
        self.space(&Grains::new()).open_points()
    }

    /// Whether the wording also allows a reading under which this case of the row is wrong or not covered.
    pub fn is_unclear(&self, row: &Row, case: &Case) -> bool {
        let differs = |clause| self.reading(&row.label, clause).expects(&case.inputs).as_ref() != Some(&case.expected);
        !row.clause.is_relation() && row.possible_readings().any(differs)
    }
}

impl<'a> Space<'a> {
    pub fn open_points(&self) -> Vec<OpenPoint> {
        let unclear = self.table.rows.iter().filter_map(|row| self.unclear(row));
        let unreachable = self.conditional_rows().filter_map(|row| self.unreachable(row));
        self.conflicts()
            .into_iter()
            .chain(unclear)
            .chain(self.gap())
            .chain(unreachable)
            .chain(self.stranded())
            .collect()
    }

    fn conditional_rows(&self) -> impl Iterator<Item = &'a Row> + Clone + use<'a> {
        self.table.rows.iter().filter(|row| row.clause.when.is_some() && !row.clause.is_relation())
    }

    /// A machine's history is no part of a question about one move.
    fn show(&self, inputs: &Inputs) -> String {
        let mut shown = inputs.clone();
        shown.retain(|name, _| self.machine.is_none() || name != crate::EARLIER_EVENTS);
        self.table.show_inputs(&shown)
    }

    fn conflicts(&self) -> Vec<OpenPoint> {
        let table = self.table;
        let may_clash = |(a, b): &(&Row, &Row)| {
            let both_reject = [a, b].iter().all(|row| matches!(row.clause.then, Outcome::Rejected(_)));
            a.clause.then != b.clause.then && !both_reject && !table.beats(a, &b.label) && !table.beats(b, &a.label)
        };
        let pairs = self.conditional_rows().tuple_combinations().filter(may_clash).collect_vec();
        let clashing = |(a, b): &(&Row, &Row)| {
            let conditions = [holding([&a.clause, &b.clause]), self.givens()].concat();
            self.find_by_trial(&conditions, |inputs| {
                (table.decide(inputs) == Ruling::Conflict(a, b)).then(|| inputs.clone())
            })
            .ok()
        };
        let mut found = pairs.iter().filter_map(clashing).take(MAX_CONFLICTS).collect_vec();
        if found.is_empty() && self.is_intricate && pairs.len() <= MAX_SOLVED_PAIRS {
            let any =
                pairs.iter().filter_map(|(a, b)| self.clash(a, b)).reduce(|a, b| Expr::binary(Operator::Or, a, b));
            found.extend(any.and_then(|any| self.solve(&[self.givens(), vec![(&any, true)]].concat()).ok()));
        }
        found.into_iter().filter_map(|inputs| self.conflict(inputs)).collect()
    }

    /// Where both rows stand and give different answers.
    fn clash(&self, a: &Row, b: &Row) -> Option<Expr> {
        let standing = [self.standing(a), self.standing(b)].concat().into_iter();
        let differ = a
            .clause
            .formula()
            .zip(b.clause.formula())
            .map(|(a, b)| Expr::binary(Operator::NotEqual, a.clone(), b.clone()));
        Expr::all(standing.map(|(own, wanted)| if wanted { own.clone() } else { own.clone().negated() }).chain(differ))
    }

    fn conflict(&self, inputs: Inputs) -> Option<OpenPoint> {
        let table = self.table;
        let Ruling::Conflict(a, b) = table.decide(&inputs) else { return None };
        let [first, second] =
            [a, b].map(|row| row.clause.expects(&inputs).map(|expected| table.show_expected(&expected)));
        Some(OpenPoint {
            kind: OpenKind::Conflict,
            question: format!(
                "With {}, is the {} {} or {}? Both are stated, and neither is said to come first.",
                self.show(&inputs),
                table.output.name,
                first?,
                second?
            ),
            cites: [a, b].iter().flat_map(|row| row.clause.cites.first().cloned()).unique().collect(),
            rows: vec![a.label.clone(), b.label.clone()],
            example: Some(inputs),
            answers: [a, b].map(|row| table.show_outcome(&row.clause.then)).into(),
        })
    }

    fn unclear(&self, row: &Row) -> Option<OpenPoint> {
        let (table, stated) = (self.table, &row.clause);
        let other = row.possible_readings().next()?;
        let disputed = |inputs: &Inputs| {
            (stated.holds(inputs) != other.holds(inputs) || stated.expects(inputs) != other.expects(inputs))
                .then(|| inputs.clone())
        };
        let within = |clause| self.find_by_trial(&[holding([clause]), self.givens()].concat(), disputed).ok();
        let inputs = within(stated).or_else(|| within(other))?;
        let outcome = |clause: &Clause| clause.expects(&inputs).map(|expected| table.show_expected(&expected));
        let example = self.show(&inputs);
        let question = match (outcome(stated), outcome(other)) {
            (Some(a), Some(b)) if a != b => format!("With {example}, is the {} {a} or {b}?", table.output.name),
            _ => format!("Does the sentence apply with exactly {example}? Its wording allows either answer."),
        };
        Some(OpenPoint {
            kind: OpenKind::Unclear,
            question,
            cites: stated.cites.iter().chain(&other.cites).unique().cloned().collect(),
            rows: vec![row.label.clone()],
            example: Some(inputs),
            answers: [stated, other].map(|clause| table.show_clause(clause)).into(),
        })
    }

    /// A single conditional row does not claim to cover everything. Nor do limits, whose only gap is a lone value
    /// between two that they settle.
    fn gap(&self) -> Option<OpenPoint> {
        let table = self.table;
        let deciding = table.rows.iter().filter(|row| !row.clause.is_relation()).collect_vec();
        if deciding.len() < 2 || deciding.iter().any(|row| row.clause.when.is_none()) {
            return None;
        }
        // What every row asks for is the rule's subject, and outside its subject it has no gap.
        let mut conditions = holding([&deciding[0].clause]);
        conditions.retain(|shared| deciding.iter().all(|row| holding([&row.clause]).contains(shared)));
        conditions.extend(self.givens().into_iter().chain(self.failing(|_| true)));
        let is_hole = |inputs: &Inputs, name: &String| {
            let (amount, step) = inputs[name].amount().zip(self.step(name))?;
            let settled = |way| table.expects(&with(inputs, name, Value::Amount(amount.checked_add(way)?)));
            settled(step).zip(settled(-step))
        };
        let is_limit = matches!(table.output.ty, Type::Verdict | Type::Any);
        let open = |inputs: &Inputs| {
            let uncovered = table.admits(inputs) && deciding.iter().all(|row| !row.clause.holds(inputs));
            let counts = !is_limit || inputs.keys().any(|name| is_hole(inputs, name).is_some());
            (uncovered && counts).then(|| inputs.clone())
        };
        let inputs =
            if is_limit { self.find_by_trial(&conditions, open) } else { self.find(&conditions, open) }.ok()?;
        let outcomes = deciding.iter().map(|row| &row.clause.then).take(if table.is_machine { 0 } else { MAX_ANSWERS });
        Some(OpenPoint {
            kind: OpenKind::Gap,
            question: format!("What is the {} with {}? No sentence covers it.", table.output.name, self.show(&inputs)),
            cites: deciding[0].clause.cites.clone(),
            rows: Vec::new(),
            example: Some(inputs),
            answers: outcomes.chain([&Outcome::Rejected(None)]).map(|own| table.show_outcome(own)).unique().collect(),
        })
    }

    fn unreachable(&self, row: &Row) -> Option<OpenPoint> {
        let (table, when) = (self.table, row.clause.when.as_ref()?);
        let search = |conditions: &[(&Expr, bool)]| {
            self.find(conditions, |inputs| row.clause.holds(inputs).then(|| inputs.clone()))
        };
        search(&self.standing(row)).err().filter(|miss| *miss == Miss::Impossible)?;
        let example = search(&[holding([&row.clause]), self.givens()].concat()).ok();
        let winner = example
            .as_ref()
            .and_then(|inputs| table.rows.iter().find(|own| table.beats(own, &row.label) && own.clause.holds(inputs)));
        let why = match example.as_ref().zip(winner) {
            Some((inputs, winner)) => {
                format!(
                    "Wherever it holds, another comes first: with {}, “{}” does.",
                    self.show(inputs),
                    table.show_clause(&winner.clause)
                )
            }
            None => format!("No input has {when}."),
        };
        Some(OpenPoint {
            kind: OpenKind::Unreachable,
            question: format!("When does “{}” apply? {why}", table.show_clause(&row.clause)),
            cites: [row].into_iter().chain(winner).flat_map(|own| own.clause.cites.first().cloned()).unique().collect(),
            rows: [row].into_iter().chain(winner).map(|own| own.label.clone()).collect(),
            example,
            answers: Vec::new(),
        })
    }

    /// The states that no arrows lead to.
    fn stranded(&self) -> Vec<OpenPoint> {
        let Some(machine) = &self.machine else { return Vec::new() };
        let point = |state: &String| {
            let leaving = machine
                .transitions
                .iter()
                .filter(|step| step.from == *state)
                .map(|step| step.row.clone())
                .unique()
                .collect_vec();
            let cited = leaving.iter().filter_map(|label| self.table.row(label)).chain(&self.table.rows).next();
            OpenPoint {
                kind: OpenKind::Unreachable,
                question: format!(
                    "How is the state “{state}” reached? No events lead to it from “{}”.",
                    machine.states[0]
                ),
                cites: cited.map(|row| row.clause.cites.clone()).unwrap_or_default(),
                rows: leaving,
                example: Some(Inputs::from([(STATE.into(), Value::Choice(state.clone()))])),
                answers: Vec::new(),
            }
        };
        machine.states.iter().filter(|state| machine.way_to(state, |_| true).is_none()).map(point).collect()
    }
}
