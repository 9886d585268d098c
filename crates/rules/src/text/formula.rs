//! Reads conditions and formulas, and settles what each name stands for.

use super::Parsed;
use super::fields::members;
use super::lex::{Line, Token};
use super::values::{named, quantity};
use crate::{Builtin, Expr, Field, Fold, Operator, Over, Table, Type};

const MAX_DEPTH: usize = 24;
const MAX_OPERATORS: usize = 100;
/// Lines of `let` can double an expression forty times, so the limit is on what would be evaluated.
const MAX_WEIGHT: usize = 2000;

impl Table {
    /// A formula of any type.
    pub(super) fn formula(&self, line: &mut Line<'_>) -> Parsed<(Expr, Type)> {
        let (start, expr) = (line.position(), self.unchecked(line)?);
        let ty = self.type_of(&expr).map_err(|mistake| line.error_about(start, &mistake.culprit, mistake.message))?;
        Ok((expr, ty))
    }

    pub(super) fn formula_of(&self, line: &mut Line<'_>, ty: &Type) -> Parsed<Expr> {
        let start = line.position();
        // A member may share its name with an input.
        match line.name("") {
            Ok(name) if ty.choices().contains(&name.as_str()) && (line.peek(0).is_none() || line.sees(",")) => {
                return Ok(Expr::Member(name));
            }
            _ => line.rewind(start),
        }
        let expr = self.unchecked(line)?;
        self.expect(&expr, ty).map_err(|mistake| line.error_about(start, &mistake.culprit, mistake.message))?;
        Ok(expr)
    }

    fn unchecked(&self, line: &mut Line<'_>) -> Parsed<Expr> {
        let start = line.position();
        let expr = Reader { table: self, line, lists: Vec::new(), depth: 0 }.nested()?;
        if spend(&expr, 1, MAX_WEIGHT).is_none() {
            let message = format!("an expression has at most {MAX_WEIGHT} parts, with each `let` written out");
            return Err(line.error_from(start, message));
        }
        Ok(expr)
    }
}

/// What is left of `budget` after the expression, whose parts each count `times`. A list has up to three records.
fn spend(expr: &Expr, times: usize, budget: usize) -> Option<usize> {
    let inner = if matches!(expr, Expr::Over(_)) { times * 3 } else { times };
    expr.children().into_iter().try_fold(budget.checked_sub(times)?, |left, child| spend(child, inner, left))
}

struct Reader<'a, 'l> {
    table: &'a Table,
    line: &'a mut Line<'l>,
    /// The lists whose records are in hand, the innermost last, each with the field that it is grouped by.
    lists: Vec<(&'a Field, Option<String>)>,
    depth: usize,
}

impl Reader<'_, '_> {
    fn nested(&mut self) -> Parsed<Expr> {
        self.deeper(|reader| reader.chain(&[Operator::Or], |reader| reader.chain(&[Operator::And], Self::comparison)))
    }

    fn deeper(&mut self, read: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        if self.depth > MAX_DEPTH {
            return Err(self.line.error(format!("an expression nests at most {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let expr = read(self);
        self.depth -= 1;
        expr
    }

    fn chain(&mut self, operators: &[Operator], operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let mut left = operand(self)?;
        for _ in 0..MAX_OPERATORS {
            let Some(operator) = operators.iter().find(|operator| self.line.eat(operator.symbol())) else {
                return Ok(left);
            };
            let right = operand(self)?;
            left = Expr::binary(self.on_calendar(*operator, &left, &right).unwrap_or(*operator), left, right);
        }
        Err(self.line.error(format!("an expression chains at most {MAX_OPERATORS} operators")))
    }

    /// Months have no fixed length, so adding them to a date is an operator of its own.
    fn on_calendar(&self, operator: Operator, left: &Expr, right: &Expr) -> Option<Operator> {
        let sign = [(Operator::Add, 1), (Operator::Subtract, -1)].into_iter().find(|(own, _)| *own == operator)?.1;
        let months = self.table.unit_of(right).ok()?.months()?;
        self.table.unit_of(left).ok()?.is_on_calendar().then_some(Operator::Shift(sign * months))
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        use Operator::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
        if self.line.eat("not") {
            return self.deeper(Self::comparison).map(Expr::negated);
        }
        let left = self.sum()?;
        let operators = [AtMost, AtLeast, Less, Greater, Equal, NotEqual];
        if let Some(operator) = operators.into_iter().find(|operator| self.line.eat(operator.symbol())) {
            return Ok(Expr::binary(operator, left, self.sum()?));
        }
        if !self.line.eat("is") {
            return Ok(left);
        }
        let negated = self.line.eat("not");
        let test = match self.line.eat("a multiple of") {
            true => Expr::binary(Operator::MultipleOf, left, self.sum()?),
            false => Expr::Is(Box::new(left), members(self.line, "a member, or `a multiple of`")?),
        };
        Ok(if negated { test.negated() } else { test })
    }

    fn sum(&mut self) -> Parsed<Expr> {
        use Operator::{Add, Divide, Multiply, Subtract};
        self.chain(&[Add, Subtract], |reader| reader.chain(&[Multiply, Divide], Self::atom))
    }

    fn atom(&mut self) -> Parsed<Expr> {
        if self.line.eat("(") {
            return self.bracketed();
        }
        if self.line.eat("if") {
            let condition = self.nested()?;
            let then = self.line.expect("then").and_then(|()| self.nested())?;
            let otherwise = self.line.expect("else").and_then(|()| self.nested())?;
            return Ok(Expr::If(Box::new([condition, then, otherwise])));
        }
        match self.line.peek(0).cloned() {
            Some(Token::Word(_) | Token::Quoted(_)) => self.named(),
            Some(Token::Text(text)) => {
                self.line.advance();
                Ok(Expr::Text(text))
            }
            _ => quantity(self.line).map(Expr::Literal),
        }
    }

    fn bracketed(&mut self) -> Parsed<Expr> {
        let inner = self.nested()?;
        self.line.expect(")").map(|()| inner)
    }

    fn named(&mut self) -> Parsed<Expr> {
        let (start, name) = (self.line.position(), self.line.name("a value")?);
        let builtin = Builtin::WORDS.into_iter().find(|(_, word)| *word == name);
        if let Some((builtin, _)) = builtin.filter(|_| self.line.eat("(")) {
            let mut arguments = vec![self.nested()?];
            while self.line.eat(",") {
                arguments.push(self.nested()?);
            }
            return self.line.expect(")").map(|()| Expr::Call(builtin, arguments));
        }
        if let Some(known) = self.resolve(start, &name)? {
            return Ok(known);
        }
        let end = self.line.position();
        self.line.rewind(start);
        if let Some((fold, _)) = Fold::WORDS.into_iter().find(|(_, words)| self.line.eat(words)) {
            return self.over(fold);
        }
        self.line.rewind(end);
        match self.line.sees("(") {
            true => Err(self.line.error_from(start, format!("there is no function `{name}`"))),
            false => Ok(Expr::Member(name)),
        }
    }

    fn resolve(&self, start: usize, name: &str) -> Parsed<Option<Expr>> {
        let owner = self.lists.iter().rev().find(|(list, _)| list.field(name).is_some());
        let derived = self.table.derived.iter().find(|derived| derived.name == name);
        let problem = match (owner, self.table.input(name)) {
            (Some((list, Some(key))), _) if key != name => {
                format!("a group has many of `{name}`; write `sum of {}.{name}` or the like", list.name)
            }
            (Some((list, _)), _) => return Ok(Some(Expr::Field { list: list.name.clone(), name: name.into() })),
            (None, Some(input)) if input.ty.is_list() => {
                format!("`{name}` is a list; write `sum of {name}.…`, `count of {name}` or the like")
            }
            (None, Some(_)) => return Ok(Some(Expr::Name(name.into()))),
            (None, None) => return Ok(derived.cloned().map(Expr::Derived)),
        };
        Err(self.line.error_from(start, problem))
    }

    fn over(&mut self, fold: Fold) -> Parsed<Expr> {
        let (start, list) = (self.line.position(), named(self.line, &self.table.inputs, "input")?);
        if !list.ty.is_list() {
            return Err(self.line.error_from(start, format!("`{}` is {}, not a list", list.name, list.ty)));
        }
        let key = self.line.eat("grouped by").then(|| named(self.line, list.ty.fields(), "field")).transpose()?;
        let grouped_by = key.map(|key| key.name.clone());
        self.lists.push((list, grouped_by.clone()));
        let each = fold.takes_values().then(|| self.each(list)).transpose()?;
        let filtered =
            if fold == Fold::All { self.line.expect("have").map(|()| true)? } else { self.line.eat("where") };
        let filter = filtered.then(|| self.nested()).transpose()?;
        self.lists.pop();
        Ok(Expr::Over(Box::new(Over { fold, list: list.name.clone(), grouped_by, each, filter })))
    }

    /// `.field` or `.(formula)`
    fn each(&mut self, list: &Field) -> Parsed<Expr> {
        if self.line.eat(". (") {
            return self.bracketed();
        }
        if !self.line.eat(".") {
            return Err(self.line.error("expected `.` and a field, or `.(` and a formula"));
        }
        let (start, field) = (self.line.position(), named(self.line, list.ty.fields(), "field")?);
        self.resolve(start, &field.name)?.ok_or_else(|| self.line.error("expected a field"))
    }
}
