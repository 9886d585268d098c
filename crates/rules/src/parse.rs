//! Reads a rule's text, checking each line as it goes.

use std::str::FromStr;

use crate::check::Mistake;
use crate::lex::{Line, RuleError, Token};
use crate::{
    Builtin, Clause, Expr, Field, Inputs, Operator, Outcome, Quantity, Reading, ReadingKind, Row, Table, TimeUnit,
    Type, Unit, Value,
};

const MAX_ROWS: usize = 200;
const MAX_INPUTS: usize = 24;
const MAX_DEPTH: usize = 24;
const MAX_OPERATORS: usize = 100;

type Parsed<T> = Result<T, RuleError>;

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
        let mut table = Self {
            name: name.into(),
            inputs: Vec::new(),
            output: Field { name: String::new(), ty: Type::Any },
            rows: Vec::new(),
        };
        let mut row_lines = Vec::new();
        let mut last = Line::new(number, "")?;
        for (number, source) in sources {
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
            table.check_overrides(row).map_err(|mistake| blame(line, mistake))?;
        }
        Ok(table)
    }
}

impl Table {
    /// Reads `when … then …` in this table's words.
    pub fn parse_clause(&self, text: &str) -> Parsed<Clause> {
        let mut line = Line::new(1, text)?;
        let clause = self.clause(&mut line)?;
        line.finish().map(|()| clause)
    }

    /// Reads what follows `then`.
    pub fn parse_outcome(&self, text: &str) -> Parsed<Outcome> {
        let mut line = Line::new(1, text)?;
        let outcome = self.outcome(&mut line)?;
        line.finish().map(|()| outcome)
    }

    /// Reads `permit = resident, length = 45 minutes`. Inputs that it does not name take their plainest value.
    pub fn parse_inputs(&self, text: &str) -> Parsed<Inputs> {
        let mut line = Line::new(1, text)?;
        let mut inputs = self.plain_inputs();
        loop {
            let name = line.name("an input")?;
            line.expect("=")?;
            let expr = sum(&mut line, 0)?;
            let value: Value = self.check_input_value(&name, &expr).map_err(|mistake| blame(&line, mistake))?;
            inputs.insert(name, value);
            if !line.eat(",") {
                return line.finish().map(|()| inputs);
            }
        }
    }

    fn take_line(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        let labelled = line.peek(1) == Some(&Token::Symbol(":"));
        if line.peek(0).is_none() {
            Ok(())
        } else if labelled {
            self.take_row(line)
        } else if line.eat("inputs") {
            self.take_inputs(line)
        } else if self.rows.is_empty() && line.eat("output") {
            self.output = field(line)?;
            Ok(())
        } else {
            let kind = match () {
                () if line.eat("formerly") => ReadingKind::Former,
                () if line.eat("or") => ReadingKind::Possible,
                () => return Err(line.error("expected `inputs`, `output` or a row such as `a: when … then …`")),
            };
            let clause = self.clause(line)?;
            let row =
                self.rows.last_mut().ok_or_else(|| line.error_about("", "a reading must follow its row".into()))?;
            row.readings.push(Reading { kind, clause });
            Ok(())
        }
    }

    fn take_inputs(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        loop {
            let input = field(line)?;
            let problem = match input.ty {
                Type::Verdict | Type::Any => Some("only an output can have this type".into()),
                _ if self.input(&input.name).is_some() => Some(format!("there is already an input `{}`", input.name)),
                _ if self.inputs.len() == MAX_INPUTS => Some(format!("a rule has at most {MAX_INPUTS} inputs")),
                _ => None,
            };
            if let Some(message) = problem {
                return Err(line.error_about(&input.name, message));
            }
            self.inputs.push(input);
            if !line.eat(",") {
                return Ok(());
            }
        }
    }

    fn take_row(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        let problem = match line.peek(0) {
            _ if self.output.name.is_empty() => Some("declare the `output` before the rows".into()),
            _ if self.rows.len() == MAX_ROWS => Some(format!("a rule has at most {MAX_ROWS} rows")),
            Some(Token::Word(label)) if self.row(label).is_some() => Some(format!("there is already a row `{label}`")),
            _ => None,
        };
        if let Some(message) = problem {
            return Err(line.error(message));
        }
        let label = line.name("a label")?;
        line.expect(":")?;
        let clause = self.clause(line)?;
        let mut overrides = Vec::new();
        if line.eat(", overrides") {
            overrides = separated(line, ",", "a row's label")?;
        }
        self.rows.push(Row { label, clause, overrides, readings: Vec::new() });
        Ok(())
    }

    fn clause(&self, line: &mut Line<'_>) -> Parsed<Clause> {
        let mut when = None;
        if !line.eat("otherwise") {
            line.expect("when")?;
            let condition = disjunction(line, 0)?;
            self.check_condition(&condition).map_err(|mistake| blame(line, mistake))?;
            line.expect("then")?;
            when = Some(condition);
        }
        Ok(Clause { when, then: self.outcome(line)?, cites: line.cites() })
    }

    fn outcome(&self, line: &mut Line<'_>) -> Parsed<Outcome> {
        let name = line.name("an outcome")?;
        let outcome = match name.as_str() {
            "accepted" if name != self.output.name => Outcome::Accepted,
            "rejected" if name != self.output.name => Outcome::Rejected,
            _ if name != self.output.name => {
                let message = format!("expected `{} = …`, `accepted` or `rejected`", self.output.name);
                return Err(line.error_about(&name, message));
            }
            _ if line.eat("changes with") => Outcome::ChangesWith(line.name("an input")?),
            _ => {
                line.expect("=")?;
                Outcome::Is(disjunction(line, 0)?)
            }
        };
        self.check_outcome(&outcome).map_err(|mistake| blame(line, mistake))?;
        Ok(outcome)
    }
}

fn blame(line: &Line<'_>, mistake: Mistake) -> RuleError {
    line.error_about(&mistake.culprit, mistake.message)
}

fn separated(line: &mut Line<'_>, separator: &str, what: &str) -> Parsed<Vec<String>> {
    let mut names = vec![line.name(what)?];
    while line.eat(separator) {
        names.push(line.name(what)?);
    }
    Ok(names)
}

fn field(line: &mut Line<'_>) -> Parsed<Field> {
    let name = line.name("a name")?;
    line.expect(":")?;
    let unknown = line.error(
        "expected a type: yes/no, money in $, percentage, duration in days, time of day, number, number of …, \
         verdict, any, or members such as `small | large`",
    );
    if line.eat("yes / no") {
        return Ok(Field { name, ty: Type::YesNo });
    }
    let words = separated(line, "|", "a type")?;
    let ty = match (words.len(), words[0].as_str()) {
        (2.., _) => Type::Enumeration(itertools::Itertools::unique(words.into_iter()).collect()),
        (_, "verdict") => Type::Verdict,
        (_, "any") => Type::Any,
        (_, "money") => Type::Amount(Unit::Money("$".into())),
        (_, "percentage") => Type::Amount(Unit::Percent),
        (_, "time of day") => Type::Amount(Unit::Clock),
        (_, "number") => Type::Amount(Unit::Plain),
        (_, "money in") => {
            let Some(Token::Currency(symbol)) = line.peek(0).cloned() else { return Err(unknown) };
            line.advance();
            Type::Amount(Unit::Money(symbol.into()))
        }
        (_, words) => match words.rsplit_once(' ').map(|(kind, word)| (kind, unit(word))) {
            Some(("money in", unit @ Unit::Money(_)) | ("duration in", unit @ Unit::Time(_))) => Type::Amount(unit),
            Some(("number of", unit)) => Type::Amount(unit),
            _ => return Err(unknown),
        },
    };
    Ok(Field { name, ty })
}

fn unit(word: &str) -> Unit {
    match TimeUnit::from_word(word) {
        Some(unit) => Unit::Time(unit),
        None if word.len() == 3 && word.chars().all(|c| c.is_ascii_uppercase()) => Unit::Money(word.into()),
        None => Unit::Named(word.into()),
    }
}

fn chain(
    line: &mut Line<'_>,
    depth: usize,
    operators: &[Operator],
    operand: fn(&mut Line<'_>, usize) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let mut left = operand(line, depth)?;
    for _ in 0..MAX_OPERATORS {
        let Some(operator) = operators.iter().find(|operator| line.eat(operator.symbol())) else { return Ok(left) };
        left = Expr::binary(*operator, left, operand(line, depth)?);
    }
    Err(line.error(format!("an expression chains at most {MAX_OPERATORS} operators")))
}

fn disjunction(line: &mut Line<'_>, depth: usize) -> Parsed<Expr> {
    chain(line, depth, &[Operator::Or], |line, depth| chain(line, depth, &[Operator::And], comparison))
}

fn comparison(line: &mut Line<'_>, depth: usize) -> Parsed<Expr> {
    use Operator::{AtLeast, AtMost, Equal, Greater, Less};
    if depth > MAX_DEPTH {
        return Err(line.error(format!("an expression nests at most {MAX_DEPTH} deep")));
    }
    if line.eat("not") {
        return Ok(Expr::Not(Box::new(comparison(line, depth + 1)?)));
    }
    let left = sum(line, depth)?;
    if let Some(operator) = [AtMost, AtLeast, Less, Greater, Equal].into_iter().find(|op| line.eat(op.symbol())) {
        return Ok(Expr::binary(operator, left, sum(line, depth)?));
    }
    if !line.eat("is") {
        return Ok(left);
    }
    let negated = line.eat("not");
    let test = match left {
        _ if line.eat("a multiple of") => Expr::binary(Operator::MultipleOf, left, sum(line, depth)?),
        Expr::Name(input) => Expr::Is(input, separated(line, "|", "a member")?),
        _ => return Err(line.error("expected `a multiple of`")),
    };
    Ok(if negated { Expr::Not(Box::new(test)) } else { test })
}

fn sum(line: &mut Line<'_>, depth: usize) -> Parsed<Expr> {
    use Operator::{Add, Divide, Multiply, Subtract};
    chain(line, depth, &[Add, Subtract], |line, depth| chain(line, depth, &[Multiply, Divide], atom))
}

fn atom(line: &mut Line<'_>, depth: usize) -> Parsed<Expr> {
    if let Some(builtin) = Builtin::ALL.into_iter().find(|builtin| line.eat(&format!("{} (", builtin.word()))) {
        let mut arguments = vec![disjunction(line, depth + 1)?];
        while line.eat(",") {
            arguments.push(disjunction(line, depth + 1)?);
        }
        return line.expect(")").map(|()| Expr::Call(builtin, arguments));
    }
    if line.eat("(") {
        let inner = disjunction(line, depth + 1)?;
        return line.expect(")").map(|()| inner);
    }
    match line.peek(0) {
        Some(Token::Word(_) | Token::Quoted(_)) => line.name("a value").map(Expr::Name),
        _ => quantity(line).map(Expr::Literal),
    }
}

fn quantity(line: &mut Line<'_>) -> Parsed<Quantity> {
    if let Some(&Token::Clock(hour, minute)) = line.peek(0) {
        let time = Quantity::clock(hour, minute).ok_or_else(|| line.error("this is no time of day"))?;
        line.advance();
        return Ok(time);
    }
    let negative = line.eat("-");
    let mut currency = None;
    if let Some(&Token::Currency(symbol)) = line.peek(0) {
        currency = Some(Unit::Money(symbol.into()));
        line.advance();
    }
    let Some(&Token::Number(amount)) = line.peek(0) else { return Err(line.error("expected a value")) };
    line.advance();
    let unit = match (currency, line.peek(0).filter(|token| !token.is_keyword()).cloned()) {
        (Some(currency), _) => currency,
        (None, Some(Token::Word(word))) => {
            line.advance();
            unit(&word)
        }
        _ if line.eat("%") => Unit::Percent,
        _ => Unit::Plain,
    };
    Ok(Quantity::new(if negative { -amount } else { amount }, unit))
}
