//! Turns the words on arrows into conditions over inputs.

use itertools::Itertools;
use proviso_domain::Guard;
use proviso_rules::{Expr, Field, OTHER, Operator, Quantity, Type, Unit};

use super::{Step, spoken};
use crate::outline::pattern;
use crate::tokens::Role;

pattern!(ELSE, r"(?i)^(else|otherwise|default|否则|其他)$");
pattern!(YES, r"(?i)^(yes|true|y|是)$");
pattern!(NO, r"(?i)^(no|false|n|否)$");
pattern!(OR, r"(?i) or (?:more|less|fewer)\b|( or |\|\||或者)");
pattern!(AND, r"(?i) and |&&|并且|且");
pattern!(NOT, r"(?i)^(?:not |no |!|未|非|不)\s*(.+)|^(.+) (?:is|are) not (.+)");
pattern!(COMPARISON, r"^(.+?)\s*(<=|>=|≤|≥|==|!=|<|>|=)\s*(.+)$");

/// The inputs that the guards need, and each step's condition.
pub fn read(steps: &[&Step]) -> (Vec<Field>, Vec<Option<Expr>>) {
    let mut reader = Reader { inputs: Vec::new() };
    let mut condition = |step: &&Step| {
        let parts = (0..step.guards.len()).map(|at| {
            let is_rival = |other: &&&Step| {
                other.from == step.from && other.event == step.event && other.guards.get(..at) == step.guards.get(..at)
            };
            let branches =
                steps.iter().filter(is_rival).filter_map(|other| other.guards.get(at)).map(|guard| guard.text.as_str());
            reader.branch(&step.guards[at], &branches.unique().collect_vec(), &step.event)
        });
        Expr::all(parts.flatten().collect_vec())
    };
    let conditions = steps.iter().map(&mut condition).collect();
    (reader.inputs, conditions)
}

struct Reader {
    inputs: Vec<Field>,
}

impl Reader {
    /// `branches` are the guards of every arrow that leaves the same point, this one among them.
    fn branch(&mut self, guard: &Guard, branches: &[&str], event: &str) -> Option<Expr> {
        let question = if guard.choice.is_empty() { format!("{event} result") } else { spoken(&guard.choice) };
        let stated = branches.iter().copied().filter(|text| !ELSE.is_match(text)).collect_vec();
        // Plain words on rival arrows exclude each other, which separate yes/no inputs would not.
        let is_word = |text: &&str| {
            matches!(Self { inputs: Vec::new() }.condition(text), Expr::Name(_))
                && !YES.is_match(text)
                && !COMPARISON.is_match(text)
        };
        if stated.len() > 1 && stated.iter().all(is_word) {
            let member = |text: &str| if ELSE.is_match(text) { OTHER.into() } else { spoken(text) };
            let name =
                self.declare(question, Type::Enumeration(branches.iter().map(|text| member(text)).unique().collect()));
            return Some(Expr::is(&name, vec![member(&guard.text)]));
        }
        let mut condition = |text: &str| match text {
            _ if YES.is_match(text) => self.flag(&question),
            _ if NO.is_match(text) => self.flag(&question).negated(),
            _ => self.condition(text),
        };
        match ELSE.is_match(&guard.text) {
            true => Expr::all(stated.iter().map(|text| opposite(condition(text))).collect_vec()),
            false => Some(condition(&guard.text)),
        }
    }

    fn condition(&mut self, text: &str) -> Expr {
        const MAX_BYTES: usize = 200;
        let text = text[..text.floor_char_boundary(MAX_BYTES)].trim().trim_matches(['(', ')', '?']);
        let or = OR.captures_iter(text).find_map(|found| found.get(1)).map(|word| (Operator::Or, word));
        if let Some((operator, word)) =
            or.or_else(|| Some((Operator::And, AND.find(text).filter(|_| !text.contains("between"))?)))
        {
            return Expr::binary(operator, self.condition(&text[..word.start()]), self.condition(&text[word.end()..]));
        }
        if let Some(comparison) = self.comparison(text).or_else(|| self.bound(text)) {
            return comparison;
        }
        match NOT.captures(text) {
            Some(found) => self.flag(&found.iter().skip(1).flatten().map(|part| part.as_str()).join(" is ")).negated(),
            None => self.flag(text.trim_start_matches('已')),
        }
    }

    fn comparison(&mut self, text: &str) -> Option<Expr> {
        let found = COMPARISON.captures(text)?;
        let operator = match &found[2] {
            "<" => Operator::Less,
            "<=" | "≤" => Operator::AtMost,
            ">=" | "≥" => Operator::AtLeast,
            ">" => Operator::Greater,
            "!=" => Operator::NotEqual,
            _ => Operator::Equal,
        };
        let number = found[3].parse().ok().map(|number| Quantity::new(number, Unit::Plain));
        if let Some(figure) = number.or_else(|| crate::figures_in(&found[3]).into_iter().exactly_one().ok()) {
            return Some(self.compared(spoken(&found[1]), operator, figure));
        }
        // With no figure it is a fact that holds or not, and the opposite arrow must name the same fact.
        let (relation, holds) = match operator {
            Operator::Greater | Operator::AtMost => ("above", operator == Operator::Greater),
            Operator::Less | Operator::AtLeast => ("below", operator == Operator::Less),
            _ => ("equals", operator == Operator::Equal),
        };
        let fact = self.flag(&format!("{} {relation} {}", &found[1], &found[3]));
        Some(if holds { fact } else { fact.negated() })
    }

    /// "weight over 20 kg"
    fn bound(&mut self, text: &str) -> Option<Expr> {
        let tokens = crate::figures::read(text, "$");
        let (at, figure) =
            tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.figure()?))).exactly_one().ok()?;
        let Role::Bound { operator, .. } = figure.role else { return None };
        let words = tokens[..at]
            .iter()
            .map(|token| token.word())
            .filter(|word| !word.is_empty() && !proviso_words::FUNCTION_WORDS.has(word));
        let name = Some(words.collect_vec().join(" ")).filter(|name| !name.is_empty());
        let plain = if matches!(figure.quantity.unit, Unit::Time(_)) { "duration" } else { "amount" };
        Some(self.compared(name.unwrap_or(plain.into()), operator, figure.quantity.clone()))
    }

    fn compared(&mut self, name: String, operator: Operator, figure: Quantity) -> Expr {
        let name = self.declare(name, Type::Amount(figure.unit.clone()));
        Expr::binary(operator, Expr::Name(name), Expr::Literal(figure))
    }

    fn flag(&mut self, text: &str) -> Expr {
        Expr::Name(
            self.declare(Some(spoken(text)).filter(|name| !name.is_empty()).unwrap_or("condition".into()), Type::YesNo),
        )
    }

    /// A name that is taken by something of another type gets a number.
    fn declare(&mut self, name: String, ty: Type) -> String {
        let fits = |known: &Type| *known == ty || known.unit().zip(ty.unit()).is_some_and(|(a, b)| a.goes_with(b));
        let is_free = |name: &String| {
            !["state", "event", "yes", "no"].contains(&name.as_str())
                && self.inputs.iter().all(|input| input.name != *name || fits(&input.ty))
        };
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let name = [name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        if self.inputs.iter().all(|input| input.name != name) {
            self.inputs.push(Field { name: name.clone(), ty });
        }
        name
    }
}

fn opposite(condition: Expr) -> Expr {
    match condition {
        Expr::Not(inner) => *inner,
        Expr::Binary(operator, left, right) if let Some(opposite) = operator.opposite() => {
            Expr::Binary(opposite, left, right)
        }
        other => other.negated(),
    }
}
