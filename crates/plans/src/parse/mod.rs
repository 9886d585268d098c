//! Reads a driver's header and steps.

mod expressions;

use crate::lex::{Token, is_word, tokens};
use crate::mistake::{Checked, Mistake, Place};
use crate::syntax::{Action, Block, Header, Name, Operator, Statement, Type};

/// Whatever walks a tree may recurse, because none is deeper than this.
const MAX_DEPTH: usize = 48;

pub struct Parser {
    tokens: Vec<(Token, Place)>,
    next: usize,
    depth: usize,
    /// In the head of an `if` or a loop, a brace after a name opens the block.
    in_head: bool,
}

pub fn parse_steps(text: &str) -> Result<Block, Mistake> {
    Parser::new((1..).zip(text.lines())).and_then(Parser::steps).map_err(|mistake| mistake.quoting(text))
}

impl Parser {
    pub fn new<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Checked<Self> {
        Ok(Self { tokens: tokens(lines)?, next: 0, depth: 0, in_head: false })
    }

    /// The header, and the numbers of its first and last line.
    pub fn header(&mut self) -> Checked<(Header, [usize; 2])> {
        self.skip_lines();
        let first = self.place().line;
        if !self.eat_name("driver") {
            return self.expected("a header such as `driver(count: int) observes int or refusal`");
        }
        self.expect("(")?;
        let parameters = self.separated(")", Self::typed_name)?;
        self.skip_lines();
        if !self.eat_name("observes") {
            return self.expected("`observes`, and then a type, `refusal`, or a type and `or refusal`");
        }
        let (observes, can_refuse) = if self.eat_name("refusal") {
            (None, true)
        } else if self.eat_name("nothing") {
            (None, false)
        } else {
            (Some(self.ty()?), self.eat("or"))
        };
        if observes.is_some() && can_refuse && !self.eat_name("refusal") {
            return self.expected("`refusal`");
        }
        let last = self.place().line;
        if *self.peek() != Token::LineEnd
            || self.tokens[self.next + 1..].iter().any(|(it, at)| at.line == last && *it != Token::End)
        {
            return self.expected("the end of the header's line");
        }
        Ok((Header { parameters, observes, can_refuse }, [first, last]))
    }

    /// Everything that is left.
    pub fn steps(mut self) -> Checked<Block> {
        let steps = self.statements()?;
        if *self.peek() == Token::End { Ok(steps) } else { self.place().refuse("this closes no block") }
    }

    fn statements(&mut self) -> Checked<Block> {
        let mut statements = Vec::new();
        loop {
            self.skip_lines();
            if matches!(self.peek(), Token::End | Token::Sign("}")) {
                return Ok(statements);
            }
            statements.push(self.statement()?);
            if !self.is_at_step_end() {
                return self.expected("the end of the step");
            }
        }
    }

    fn block(&mut self) -> Checked<Block> {
        let opening = self.place();
        self.expect("{")?;
        let statements = self.nested(false, Self::statements)?;
        if self.eat("}") { Ok(statements) } else { opening.refuse("this block is never closed") }
    }

    fn statement(&mut self) -> Checked<Statement> {
        let at = self.place();
        let head = |parser: &mut Self| parser.nested(true, Self::expression);
        let action = if self.eat("let") {
            self.declaration()?
        } else if self.eat("if") {
            Action::If(head(self)?, self.block()?, self.otherwise()?)
        } else if self.eat("for") {
            Action::For(self.loop_names()?, head(self)?, self.block()?)
        } else if self.eat("repeat") {
            Action::Repeat(head(self)?, self.block()?)
        } else if self.eat("together") {
            let (when, first) = (self.eat("if").then(|| head(self)).transpose()?, self.block()?);
            if !self.eat_after_lines("and") {
                return self.expected("`and`, with the second thread's block");
            }
            Action::Together(when, first, self.block()?)
        } else if self.eat("meet") {
            Action::Meet
        } else if self.eat("observe") {
            Action::Observe((!self.is_at_step_end()).then(|| self.expression()).transpose()?)
        } else if self.eat("return") {
            Action::Return(if self.is_at_step_end() { Vec::new() } else { self.several(Self::expression)? })
        } else if self.eat("fail") {
            Action::Fail(self.expression()?)
        } else {
            let first = self.expression()?;
            let assignments = [("=", None), ("+=", Some(Operator::Add)), ("-=", Some(Operator::Subtract))];
            match assignments.into_iter().find(|(sign, _)| self.eat(sign)) {
                Some((_, operator)) => Action::Assign(first, operator, self.expression()?),
                None => Action::Do(first),
            }
        };
        Ok(Statement { action, at })
    }

    fn declaration(&mut self) -> Checked<Action> {
        let names = self.several(Self::name)?;
        let ty = (names.len() == 1 && self.eat(":")).then(|| self.ty()).transpose()?;
        match self.eat("=").then(|| self.expression()).transpose()? {
            None if ty.is_none() => self.expected("`= value`, or `: Type` for an empty one"),
            value => Ok(Action::Let(names, ty, value)),
        }
    }

    fn otherwise(&mut self) -> Checked<Block> {
        match self.eat_after_lines("else") {
            true if *self.peek() == Token::Sign("if") => Ok(vec![self.nested(false, Self::statement)?]),
            true => self.block(),
            false => Ok(Vec::new()),
        }
    }

    fn loop_names(&mut self) -> Checked<Vec<Name>> {
        let names = self.several(Self::name)?;
        self.expect("in").map(|()| names)
    }

    fn typed_name(&mut self) -> Checked<(Name, Type)> {
        let name = self.name()?;
        self.expect(":")?;
        Ok((name, self.ty()?))
    }

    fn ty(&mut self) -> Checked<Type> {
        let inner = |parser: &mut Self| parser.nested(false, Self::ty).map(Box::new);
        let is_of = matches!(self.tokens.get(self.next + 1), Some((Token::Name(word), _)) if word == "of");
        if self.eat("*") {
            Ok(Type::Pointer(inner(self)?))
        } else if is_of && self.eat_name("list") && self.eat_name("of") {
            if !self.eat("(") {
                return Ok(Type::List(inner(self)?));
            }
            let at = self.place();
            let fields = self.separated(")", Self::typed_name)?;
            if fields.is_empty() { at.refuse("a record needs a field") } else { Ok(Type::Records(fields)) }
        } else if is_of && self.eat_name("map") && self.eat_name("of") {
            let key = inner(self)?;
            if self.eat_name("to") { Ok(Type::Map(key, inner(self)?)) } else { self.expected("`to`") }
        } else {
            self.named_type()
        }
    }

    fn named_type(&mut self) -> Checked<Type> {
        let bracket = |offset| matches!(self.tokens.get(self.next + offset), Some((Token::Sign("["), _)));
        if bracket(0) || bracket(1) {
            return self.place().refuse("write a list's type as `list of T`, and a map's as `map of K to V`");
        }
        let first = self.atom()?;
        let named = if self.eat(".") { self.member(first.clone())? } else { first.clone() };
        named.as_type().ok_or_else(|| first.at.mistake("expected a type"))
    }

    fn name(&mut self) -> Checked<Name> {
        match self.peek().clone() {
            Token::Name(text) => Ok(Name { text, at: self.advance() }),
            Token::Sign(word) if is_word(word) => self
                .place()
                .refuse(format!("`{word}` is a word of the language; choose another name, or put it in backticks")),
            _ => self.expected("a name"),
        }
    }

    fn several<T>(&mut self, item: fn(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items as far as a closing bracket, with a comma or a line's end between them.
    fn separated<T>(&mut self, closing: &str, item: fn(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_after_lines(closing) {
            self.skip_lines();
            if *self.peek() == Token::End {
                return self.expected(&format!("`{closing}`"));
            }
            items.push(self.nested(false, item)?);
            self.separator(closing)?;
        }
        Ok(items)
    }

    fn separator(&mut self, closing: &str) -> Checked<()> {
        let is_closing = matches!(self.peek(), Token::Sign(sign) if *sign == closing);
        if is_closing || *self.peek() == Token::LineEnd || self.eat(",") {
            return Ok(());
        }
        self.expected(&format!("`,` or `{closing}`"))
    }

    fn nested<T>(&mut self, in_head: bool, read: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = (self.depth, std::mem::replace(&mut self.in_head, in_head));
        let read = self.deepen().and_then(|()| read(self));
        (self.depth, self.in_head) = outer;
        read
    }

    fn deepen(&mut self) -> Checked<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.place().refuse(format!("this nests more than {MAX_DEPTH} deep; name a part with `let`"));
        }
        Ok(())
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    fn place(&self) -> Place {
        self.tokens[self.next].1
    }

    /// Gives the place of the token that it passes.
    fn advance(&mut self) -> Place {
        let at = self.place();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        at
    }

    fn eat(&mut self, sign: &str) -> bool {
        matches!(self.peek(), Token::Sign(own) if *own == sign).then(|| self.advance()).is_some()
    }

    fn eat_name(&mut self, name: &str) -> bool {
        matches!(self.peek(), Token::Name(own) if own == name).then(|| self.advance()).is_some()
    }

    fn eat_after_lines(&mut self, sign: &str) -> bool {
        let before = self.next;
        self.skip_lines();
        let found = self.eat(sign);
        self.next = if found { self.next } else { before };
        found
    }

    fn skip_lines(&mut self) {
        while *self.peek() == Token::LineEnd {
            self.advance();
        }
    }

    fn is_at_step_end(&self) -> bool {
        matches!(self.peek(), Token::LineEnd | Token::End | Token::Sign("}"))
    }

    fn expect(&mut self, sign: &str) -> Checked<()> {
        if self.eat(sign) { Ok(()) } else { self.expected(&format!("`{sign}`")) }
    }

    fn expected<T>(&self, what: &str) -> Checked<T> {
        let found = match self.peek() {
            Token::Name(name) => format!("`{name}`"),
            Token::Literal(value) => format!("`{value}`"),
            Token::Sign(sign) => format!("`{sign}`"),
            Token::LineEnd => "the end of the line".into(),
            Token::End => "the end of the driver".into(),
        };
        self.place().refuse(format!("expected {what}, and found {found}"))
    }
}
