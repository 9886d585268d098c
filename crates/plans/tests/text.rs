//! The parser and the printer, on seeded random plans.

use fastrand::Rng;
use proviso_domain::{CodeValue, Decimal};
use proviso_plans::syntax::{Action, Block, Collect, Expr, Form, Name, Operator, Prefix, Routine, Type};
use proviso_plans::{parse_steps, print_steps};

const NAMES: [&str; 12] = ["a", "room2", "_", "Desk", "房间", "in", "fake", "nil", "true", "list", "of", "source"];
const TEXTS: [&str; 5] = ["", "a \"b\" \\ # {", "line\nend\r\u{2028}", "// ü", "old/unit"];

struct Maker(Rng);

impl Maker {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())].clone()
    }

    fn some<T>(&mut self, least: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.usize(least..3)).map(|_| make(self)).collect()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.bool().then(|| make(self))
    }

    fn name(&mut self) -> Name {
        self.pick(&NAMES).into()
    }

    fn named_type(&mut self) -> Type {
        Type::Named(self.maybe(|it| it.pick(&["store", "old/unit", "in"]).into()), self.name())
    }

    fn ty(&mut self) -> Type {
        match self.0.u8(..8) {
            0 => Type::List(self.ty().into()),
            1 => Type::Map(self.named_type().into(), self.ty().into()),
            2 => Type::Pointer(self.ty().into()),
            _ => self.named_type(),
        }
    }

    fn literal(&mut self) -> CodeValue {
        let number = Decimal::new(self.pick(&[0, 1, 20, 90, 3600, 2025, 172_800]), self.pick(&[0, 0, 1, 4]));
        match self.0.u8(..5) {
            0 => CodeValue::Bool(self.0.bool()),
            1 => CodeValue::Number(number),
            2 => CodeValue::Seconds(number),
            3 => CodeValue::Instant(self.pick(&["2030-01-31T00:00", "0001-02-03T04:05:06.5"]).parse().unwrap()),
            _ => CodeValue::Text(self.pick(&TEXTS).into()),
        }
    }

    fn routine(&mut self, depth: u8) -> Routine {
        Routine { parameters: self.some(0, Self::name), body: self.block(depth) }
    }

    fn expr(&mut self, depth: u8) -> Expr {
        let below = depth.saturating_sub(1);
        let part = |it: &mut Self| it.expr(below);
        Expr::from(match self.0.u8(..if depth == 0 { 3 } else { 16 }) {
            0 => Form::Literal(self.literal()),
            1 => Form::Empty,
            2 => Form::Name(self.name().text),
            3 => Form::Member(part(self).into(), self.name()),
            4 => Form::Item(part(self).into(), part(self).into()),
            5 => Form::Call(part(self).into(), self.some(0, part)),
            6 => Form::Composite(self.maybe(Self::named_type), self.some(0, |it| (part(it), part(it)))),
            7 => Form::List(self.some(0, part)),
            8 => {
                let (item, over, filter) = (part(self), part(self), self.maybe(part));
                Form::Collect(Collect { item, names: self.some(1, Self::name), over, filter }.into())
            }
            9 => Form::Prefixed(self.pick(&Prefix::ALL), part(self).into()),
            10 => Form::Choose([part(self), part(self), part(self)].into()),
            11 => Form::Fake(self.maybe(Self::named_type), self.some(0, |it| (it.name(), it.routine(below)))),
            12 => Form::FakeFunction(self.maybe(Self::named_type), self.routine(below)),
            _ => Form::Binary(self.pick(&Operator::ALL), part(self).into(), part(self).into()),
        })
    }

    fn block(&mut self, depth: u8) -> Block {
        if depth == 0 { Vec::new() } else { self.some(0, |it| it.action(depth - 1).into()) }
    }

    fn action(&mut self, depth: u8) -> Action {
        let part = |it: &mut Self| it.expr(depth);
        match self.0.u8(..12) {
            0 => Action::Let(self.some(1, Self::name), None, Some(part(self))),
            1 => Action::Let(vec![self.name()], Some(self.ty()), self.maybe(part)),
            2 => Action::Assign(
                part(self),
                self.pick(&[None, Some(Operator::Add), Some(Operator::Subtract)]),
                part(self),
            ),
            3 => Action::Do(part(self)),
            4 => Action::If(part(self), self.block(depth), self.block(depth)),
            5 => Action::For(self.some(1, Self::name), part(self), self.block(depth)),
            6 => Action::Repeat(part(self), self.block(depth)),
            7 => Action::Together(self.maybe(part), self.block(depth), self.block(depth)),
            8 => Action::Meet,
            9 => Action::Observe(self.maybe(part)),
            10 => Action::Return(self.some(0, part)),
            _ => Action::Fail(part(self)),
        }
    }
}

#[test]
fn print_then_parse_is_the_identity() {
    for seed in 0..3000 {
        let steps = Maker(Rng::with_seed(seed)).block(5);
        let text = print_steps(&steps);
        let parsed = parse_steps(&text).unwrap_or_else(|mistake| panic!("seed {seed}: {mistake}\n{text}"));
        assert!(parsed == steps, "seed {seed}:\n{text}\nbecame\n{}", print_steps(&parsed));
    }
}

#[test]
fn damaged_text_is_read_or_refused_at_a_place_inside_it() {
    let mut refused = 0;
    for seed in 0..3000 {
        let mut maker = Maker(Rng::with_seed(seed));
        let mut characters: Vec<char> = print_steps(&maker.block(4)).chars().collect();
        let at = maker.0.usize(..=characters.len());
        let end = characters.len().min(at + maker.0.usize(..3));
        characters
            .splice(at..end, maker.pick(&["", "\"", "`", "{", ")", "é", "9999-99-99", "1e", "²", "\0", "."]).chars());
        let text = String::from_iter(characters);
        if let Err(mistake) = parse_steps(&text) {
            let line = text.lines().nth(mistake.line - 1).unwrap_or_else(|| panic!("{mistake}\n{text}"));
            assert!(mistake.column <= line.chars().count() + 1, "{mistake}");
            refused += 1;
        }
    }
    assert!(refused > 1000, "{refused}");
}

#[test]
fn deep_nesting_is_refused_before_the_stack_runs_out() {
    for unit in ["(", "[", "{", "-", "not ", "a + ", "a.", "f(", "fake () {", "if a {", "if a {} else ", "if a then "] {
        let text = format!("{}{}", if unit.ends_with("then ") { "observe " } else { "" }, unit.repeat(10_000));
        assert!(parse_steps(&text).unwrap_err().message.contains("nests more than"), "{unit}");
    }
}
