//! Reads expressions, by how tightly their operators bind.

use super::Parser;
use crate::lex::{Token, is_word};
use crate::mistake::Checked;
use crate::syntax::{Collect, Expr, Form, NOT_LEVEL, Name, Operator, Prefix, Routine};

impl Parser {
    pub(super) fn expression(&mut self) -> Checked<Expr> {
        let at = self.place();
        if !self.eat("if") {
            return self.binary(0);
        }
        let part = |parser: &mut Self, word: Option<&str>| {
            if let Some(word) = word.filter(|word| !parser.eat_after_lines(word)) {
                return parser.expected(&format!("`{word}`, as in `if … then … else …`"));
            }
            parser.nested(parser.in_head, Self::expression)
        };
        let parts = [part(self, None)?, part(self, Some("then"))?, part(self, Some("else"))?];
        Ok(Expr { form: Form::Choose(parts.into()), at })
    }

    /// An expression whose operators all bind more tightly than `level`.
    fn binary(&mut self, level: u8) -> Checked<Expr> {
        let depth = self.depth;
        let mut left = self.prefixed()?;
        loop {
            let at = self.place();
            let operator = Operator::ALL.into_iter().find(|it| it.level() > level && self.eat(it.sign()));
            let Some(operator) = operator else { break };
            self.skip_lines();
            self.deepen()?;
            left = Expr { form: Form::Binary(operator, left.into(), self.binary(operator.level())?.into()), at };
        }
        self.depth = depth;
        Ok(left)
    }

    fn prefixed(&mut self) -> Checked<Expr> {
        let at = self.place();
        let Some(prefix) = Prefix::ALL.into_iter().find(|prefix| self.eat(prefix.sign())) else {
            return self.postfixed();
        };
        let operand = self.nested(self.in_head, |parser| match prefix {
            Prefix::Not => parser.binary(NOT_LEVEL),
            _ => parser.prefixed(),
        });
        Ok(Expr { form: Form::Prefixed(prefix, operand?.into()), at })
    }

    fn postfixed(&mut self) -> Checked<Expr> {
        let depth = self.depth;
        let mut expr = self.atom()?;
        loop {
            let at = expr.at;
            expr = if self.eat(".") {
                self.member(expr)?
            } else if self.eat("(") {
                Expr { form: Form::Call(expr.into(), self.separated(")", Self::expression)?), at }
            } else if self.eat("[") {
                Expr { form: Form::Item(expr.into(), self.enclosed("]")?.into()), at }
            } else if let Some(ty) = expr.as_type().filter(|_| !self.in_head && self.eat("{")) {
                Expr { form: Form::Composite(Some(ty), self.separated("}", Self::entry)?), at }
            } else {
                break;
            };
            self.deepen()?;
        }
        self.depth = depth;
        Ok(expr)
    }

    /// After a dot, a word of the language is a name like any other.
    pub(super) fn member(&mut self, owner: Expr) -> Checked<Expr> {
        let name = match *self.peek() {
            Token::Sign(word) if is_word(word) => Name { text: word.into(), at: self.advance() },
            _ => self.name()?,
        };
        Ok(Expr { at: owner.at, form: Form::Member(owner.into(), name) })
    }

    pub(super) fn atom(&mut self) -> Checked<Expr> {
        let (at, before) = (self.place(), self.next);
        let token = self.peek().clone();
        self.advance();
        let form = match token {
            Token::Name(name) => Form::Name(name),
            Token::Literal(value) => Form::Literal(value),
            Token::Sign("empty") => Form::Empty,
            Token::Sign("(") => return self.enclosed(")"),
            Token::Sign("[") => self.list()?,
            Token::Sign("{") => Form::Composite(None, self.separated("}", Self::entry)?),
            Token::Sign("fake") => self.nested(false, Self::fake)?,
            _ => {
                self.next = before;
                return self.expected("a value");
            }
        };
        Ok(Expr { form, at })
    }

    fn enclosed(&mut self, closing: &str) -> Checked<Expr> {
        self.skip_lines();
        let inner = self.nested(false, Self::expression)?;
        self.skip_lines();
        self.expect(closing).map(|()| inner)
    }

    fn entry(&mut self) -> Checked<(Expr, Expr)> {
        let key = self.expression()?;
        if !self.eat(":") {
            return self.expected("`:`, as in `Field: value`");
        }
        Ok((key, self.expression()?))
    }

    fn list(&mut self) -> Checked<Form> {
        if self.eat_after_lines("]") {
            if matches!(self.peek(), Token::Name(_)) {
                return self.place().refuse("write a list as `[a, b]`; it takes its type from where it goes");
            }
            return Ok(Form::List(Vec::new()));
        }
        self.skip_lines();
        let item = self.nested(false, Self::expression)?;
        if !self.eat_after_lines("for") {
            self.separator("]")?;
            return Ok(Form::List([vec![item], self.separated("]", Self::expression)?].concat()));
        }
        let (names, over) = (self.loop_names()?, self.nested(false, Self::expression)?);
        let filter = self.eat_after_lines("if").then(|| self.nested(false, Self::expression)).transpose()?;
        self.skip_lines();
        self.expect("]")?;
        Ok(Form::Collect(Collect { item, names, over, filter }.into()))
    }

    fn fake(&mut self) -> Checked<Form> {
        let ty = (!matches!(self.peek(), Token::Sign("(" | "{"))).then(|| self.named_type()).transpose()?;
        if self.eat("{") {
            return Ok(Form::Fake(ty, self.separated("}", |parser| Ok((parser.name()?, parser.routine()?)))?));
        }
        Ok(Form::FakeFunction(ty, self.routine()?))
    }

    fn routine(&mut self) -> Checked<Routine> {
        self.expect("(")?;
        Ok(Routine { parameters: self.separated(")", Self::name)?, body: self.block()? })
    }
}
