//! Reads a rule line by line, checking each as it goes.

use std::str::FromStr;
use std::sync::Arc;

use super::Parsed;
use super::fields::{field, members};
use super::lex::{Line, RuleError, Token};
use super::values::{named, value};
use crate::syntax::Arrow;
use crate::{
    Clause, Derived, EARLIER_EVENTS, EVENT, Examples, Expr, Field, Given, Outcome, REPEATED, Reading, ReadingKind, Row,
    STATE, Table, Type,
};

const MAX_ROWS: usize = 200;
const MAX_INPUTS: usize = 24;
/// Of each of `let`, `given`, `examples` and `after`, and of the readings of a row.
const MAX_LINES: usize = 40;

impl FromStr for Table {
    type Err = RuleError;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut sources = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let (number, heading) = sources.next().unwrap_or((1, ""));
        let name = heading.trim().strip_prefix("rule ").map(str::trim).ok_or_else(|| RuleError {
            message: "expected `rule` and the rule's name".into(),
            line: number,
            column: 1,
            source: heading.into(),
        })?;
        let mut table = Self::new(name.into(), Vec::new(), Field { name: String::new(), ty: Type::Any }, Vec::new());
        let mut row_lines = Vec::new();
        let mut last = Line::new(number, "")?;
        for (number, source) in sources {
            // Like the heading, it holds a rule's name, which may be any text.
            if let Some(earlier) = source.trim().strip_prefix("after ") {
                room(&Line::new(number, "after")?, table.after.len(), "`after` lines")?;
                table.after.push(earlier.trim().into());
                continue;
            }
            let mut line = Line::new(number, source)?;
            let rows = table.rows.len();
            table.take_line(&mut line)?;
            line.finish()?;
            if table.rows.len() > rows { row_lines.push(line) } else { last = line }
        }
        if table.rows.is_empty() {
            return Err(last.error("a rule needs at least one row, such as `a: when … then …`"));
        }
        for (row, line) in table.rows.iter().zip(&row_lines) {
            table.check_overrides(row).map_err(|mistake| line.error_about(0, &mistake.culprit, mistake.message))?;
        }
        if table.is_machine && !table.finish_machine() {
            return Err(last.error("a state machine needs an arrow, such as `a: closed -> open on ticket`"));
        }
        Ok(table)
    }
}

impl Table {
    fn take_line(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        match () {
            () if line.peek(0).is_none() => Ok(()),
            () if line.peek(1) == Some(&Token::Symbol(":")) => self.take_row(line),
            () if line.eat("inputs") => line.separated(",", |line| self.take_input(line)).map(drop),
            () if line.sees("output") || line.sees("states") => self.take_output(line),
            () if line.eat("let") => self.take_derived(line),
            () if line.eat("given") => self.take_given(line),
            () if line.eat("examples") => self.take_examples(line),
            () if line.eat("formerly") => self.take_reading(line, ReadingKind::Former),
            () if line.eat("or") => self.take_reading(line, ReadingKind::Possible),
            () => Err(line.error(
                "expected `inputs`, `output`, `states`, `let`, `given`, `examples` or a row such as `a: when … then …`",
            )),
        }
    }

    fn take_input(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        let (start, input) = (line.position(), field(line)?);
        let problem = match input.ty {
            Type::Verdict | Type::Any => "only an output can have this type".into(),
            _ if !self.rows.is_empty() || !self.derived.is_empty() || !self.givens.is_empty() => {
                "declare the inputs before the lines that use them".into()
            }
            _ if self.input(&input.name).is_some() => format!("there is already an input `{}`", input.name),
            _ if self.inputs.len() == MAX_INPUTS => format!("a rule has at most {MAX_INPUTS} inputs"),
            _ => {
                self.inputs.push(input);
                return Ok(());
            }
        };
        Err(line.error_from(start, problem))
    }

    fn take_output(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        if !self.output.name.is_empty() {
            return Err(line.error("a rule has one output; write a second rule for a second"));
        }
        if line.eat("states") {
            return self.take_states(line);
        }
        line.advance();
        self.output = field(line)?;
        match self.output.ty.is_list() {
            true => Err(line.error_from(1, "an output cannot be a list; observe its count or a sum")),
            false => Ok(()),
        }
    }

    fn take_states(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        let odd_event = self.input(EVENT).is_some_and(|event| !matches!(event.ty, Type::Enumeration(_)));
        if odd_event || self.input(STATE).is_some() || self.input(EARLIER_EVENTS).is_some() {
            return Err(line.error_from(0, "a state machine has its own inputs `state`, `event` and `earlier events`"));
        }
        self.output = Field { name: STATE.into(), ty: Type::Enumeration(members(line, "a state")?) };
        self.inputs.push(self.output.clone());
        if self.input(EVENT).is_none() {
            self.inputs.push(Field { name: EVENT.into(), ty: Type::Enumeration(Vec::new()) });
        }
        self.is_machine = true;
        Ok(())
    }

    /// Puts the machine's own inputs in their places. It fails if there is no event.
    fn finish_machine(&mut self) -> bool {
        self.inputs.retain(|input| input.name != EARLIER_EVENTS);
        self.inputs.sort_by_key(|input| [STATE, EVENT].iter().position(|own| *own == input.name).unwrap_or(2));
        let event = self.inputs[1].clone();
        self.inputs.push(Field { name: EARLIER_EVENTS.into(), ty: Type::History(vec![event.clone()]) });
        !event.ty.choices().is_empty()
    }

    fn take_derived(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        room(line, self.derived.len(), "`let` lines")?;
        let name = line.name("a name")?;
        if self.input(&name).is_some() || self.derived.iter().any(|derived| derived.name == name) {
            return Err(line.error_from(1, format!("`{name}` already has a meaning")));
        }
        if !self.rows.is_empty() || !self.givens.is_empty() && self.shadows_member(&name) {
            return Err(line.error_from(0, "a `let` stands before the rows and the givens"));
        }
        line.expect("=")?;
        let (formula, ty) = self.formula(line)?;
        self.derived.push(Arc::new(Derived { name, ty, formula, cites: line.cites() }));
        Ok(())
    }

    /// Givens are printed after every `let`, where this name would no longer be the member that it was.
    fn shadows_member(&self, name: &str) -> bool {
        self.expressions().flat_map(Expr::parts).any(|part| matches!(part, Expr::Member(member) if member == name))
    }

    fn take_given(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        room(line, self.givens.len(), "`given` lines")?;
        let condition = self.formula_of(line, &Type::YesNo)?;
        self.givens.push(Given { condition, cites: line.cites() });
        Ok(())
    }

    fn take_examples(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        room(line, self.examples.len(), "`examples` lines")?;
        let input = named(line, &self.inputs, "input")?;
        let field = line.eat(".").then(|| named(line, input.ty.fields(), "field")).transpose()?;
        line.expect("=")?;
        let values = line.separated(",", |line| value(line, &field.unwrap_or(input).ty))?;
        self.examples.push(Examples {
            input: input.name.clone(),
            field: field.map(|field| field.name.clone()),
            values,
        });
        Ok(())
    }

    fn take_row(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        let label = line.name("a label")?;
        let problem = match () {
            () if self.output.name.is_empty() => Some("declare the `output` before the rows".into()),
            () if self.rows.len() == MAX_ROWS => Some(format!("a rule has at most {MAX_ROWS} rows")),
            () => self.row(&label).map(|_| format!("there is already a row `{label}`")),
        };
        problem.map_or(Ok(()), |message| Err(line.error_from(0, message)))?;
        line.expect(":")?;
        let is_arrow = self.is_machine && !line.sees("when") && !line.sees("otherwise");
        let clause = if is_arrow { self.take_arrow(line)? } else { self.take_clause(line)? };
        let overrides = line.eat(", overrides").then(|| line.separated(",", |line| line.name("a row's label")));
        let overrides = overrides.transpose()?.unwrap_or_default();
        self.rows.push(Row { label, clause, overrides, readings: Vec::new() });
        Ok(())
    }

    fn take_clause(&mut self, line: &mut Line<'_>) -> Parsed<Clause> {
        let clause = self.clause(line)?;
        if clause.then == Outcome::UnchangedBy(REPEATED.into()) && self.input(REPEATED).is_none() {
            if self.inputs.len() >= MAX_INPUTS {
                return Err(
                    line.error_from(0, format!("a rule has at most {MAX_INPUTS} inputs, `repeated` among them"))
                );
            }
            self.inputs.push(Field { name: REPEATED.into(), ty: Type::YesNo });
        }
        Ok(clause)
    }

    fn take_arrow(&mut self, line: &mut Line<'_>) -> Parsed<Clause> {
        let (start, from) = (line.position(), members(line, "a state")?);
        let to = line.expect("->").and_then(|()| line.name_before("on", "a state"))?;
        for state in from.iter().chain([&to]) {
            self.expect(&Expr::Member(state.clone()), &self.output.ty)
                .map_err(|mistake| line.error_about(start, state, mistake.message))?;
        }
        let events = line.expect("on").and_then(|()| members(line, "an event"))?;
        let declared = self.inputs.iter_mut().find(|input| input.name == EVENT).map(|input| &mut input.ty);
        if let Some(Type::Enumeration(known)) = declared {
            let fresh: Vec<String> = events.iter().filter(|event| !known.contains(event)).cloned().collect();
            known.extend(fresh);
        }
        let guard = line.eat("when").then(|| self.formula_of(line, &Type::YesNo)).transpose()?;
        let arrow = Arrow { from, to, events, guard };
        Ok(Clause { when: arrow.condition(), then: Outcome::Is(Expr::Member(arrow.to)), cites: line.cites() })
    }

    fn take_reading(&mut self, line: &mut Line<'_>, kind: ReadingKind) -> Parsed<()> {
        let clause = self.take_clause(line)?;
        let row = self.rows.last_mut().ok_or_else(|| line.error_from(0, "a reading must follow its row"))?;
        room(line, row.readings.len(), "readings of a row")?;
        row.readings.push(Reading { kind, clause });
        Ok(())
    }
}

fn room(line: &Line<'_>, taken: usize, what: &str) -> Parsed<()> {
    if taken < MAX_LINES { Ok(()) } else { Err(line.error_from(0, format!("a rule has at most {MAX_LINES} {what}"))) }
}
