//! Exact arithmetic in SMT-LIB's integers. Z3 soon gives up where integers and reals are mixed.

use proviso_domain::Decimal;

use crate::Builtin;

/// An S-expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Atom(String),
    List(Vec<Term>),
}

/// An integer term over a fixed, positive divisor. An operation that would overflow the divisor gives `None`.
pub struct Ratio {
    pub term: Term,
    pub over: i128,
}

impl From<Term> for Ratio {
    fn from(term: Term) -> Self {
        Self { term, over: 1 }
    }
}

impl Ratio {
    pub fn times(self, factor: Decimal) -> Option<Self> {
        let (above, below) = fraction(factor);
        Some(Self { term: call("*", [whole(above), self.term]), over: self.over.checked_mul(below)? })
    }

    pub fn divided_by(self, divisor: Decimal) -> Option<Self> {
        let (below, above) = fraction(divisor);
        Some(Self { term: call("*", [whole(above), self.term]), over: self.over.checked_mul(below)? })
    }

    /// SMT-LIB's `div` by a positive number rounds down.
    pub fn rounded(self, how: Builtin) -> Option<Self> {
        let (x, over) = (atom("x"), whole(self.over));
        let minus = |term| call("-", [term]);
        let half_up =
            |x| call("div", [call("+", [call("*", [whole(2), x]), over.clone()]), call("*", [whole(2), over.clone()])]);
        let body = match how {
            Builtin::Floor => call("div", [x, over.clone()]),
            Builtin::Ceil => minus(call("div", [minus(x), over.clone()])),
            Builtin::Round => {
                call("ite", [call(">=", [x.clone(), whole(0)]), half_up(x.clone()), minus(half_up(minus(x)))])
            }
            _ => return None,
        };
        Some(naming([("x", self.term)], body).into())
    }
}

/// The terms over one divisor, and that divisor.
pub fn alike(ratios: Vec<Ratio>) -> Option<(Vec<Term>, i128)> {
    let widen = |over: i128, own: &Ratio| match () {
        () if over % own.over == 0 => Some(over),
        () if own.over % over == 0 => Some(own.over),
        () => over.checked_mul(own.over),
    };
    let over = ratios.iter().try_fold(1, widen)?;
    let scaled = |own: Ratio| if own.over == over { own.term } else { call("*", [whole(over / own.over), own.term]) };
    Some((ratios.into_iter().map(scaled).collect(), over))
}

/// `min`, `max` or `abs`.
pub fn picked(how: Builtin, arguments: Vec<Ratio>) -> Option<Ratio> {
    let (terms, over) = alike(arguments)?;
    let pick = |order| call("ite", [call(order, [atom("x"), atom("y")]), atom("x"), atom("y")]);
    let term = match how {
        Builtin::Abs => call("abs", terms),
        Builtin::Min => terms.into_iter().reduce(|x, y| naming([("x", x), ("y", y)], pick("<=")))?,
        Builtin::Max => terms.into_iter().reduce(|x, y| naming([("x", x), ("y", y)], pick(">=")))?,
        _ => return None,
    };
    Some(Ratio { term, over })
}

pub fn one_if(truth: Term) -> Ratio {
    call("ite", [truth, whole(1), whole(0)]).into()
}

pub fn whole(number: i128) -> Term {
    let digits = atom(&number.unsigned_abs().to_string());
    if number < 0 { call("-", [digits]) } else { digits }
}

pub fn atom(text: &str) -> Term {
    Term::Atom(text.into())
}

pub fn call(head: &str, arguments: impl IntoIterator<Item = Term>) -> Term {
    Term::List([atom(head)].into_iter().chain(arguments).collect())
}

/// A term that is used twice is named, or nested calls would double it at every level.
fn naming<const N: usize>(names: [(&str, Term); N], body: Term) -> Term {
    call("let", [Term::List(names.map(|(name, term)| call(name, [term])).into()), body])
}

fn fraction(amount: Decimal) -> (i128, i128) {
    let amount = amount.normalize();
    (amount.mantissa(), 10_i128.pow(amount.scale()))
}
