//! The body of a subtest: the calls, the comparison and the message.

use itertools::Itertools;
use proviso_domain::CodeType;

use super::driver::Signature;
use super::namespace::Namespace;
use super::text::quote;
use crate::go::scalar::{Kind, Scalar};
use crate::go::survey::ASSERT;

/// One call of the driver.
pub struct Invocation {
    pub expression: String,
    /// How a message shows it: a format such as `Charge(%v)`, and its operands.
    pub format: String,
    pub operands: Vec<String>,
}

/// Which rows of a table expect an error.
pub enum Refusals {
    None,
    All,
    /// Those for which this expression holds.
    Where(String),
}

/// How the value that a table wants limits the one that it gets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bound {
    Exactly,
    AtLeast,
    AtMost,
}

pub struct Checks<'a> {
    pub namespace: &'a Namespace<'a>,
    pub signature: &'a Signature,
    /// The name of the `*testing.T`.
    pub t: &'a str,
}

impl Checks<'_> {
    /// Checks that a call is refused or not, with `reason` in its message, and then its value against `want`.
    pub fn outcome(
        &self,
        call: &Invocation,
        refusals: &Refusals,
        reason: Option<&str>,
        want: Option<(Bound, &str)>,
    ) -> String {
        let Signature { returns, can_refuse, .. } = self.signature;
        let expression = &call.expression;
        let wanted = returns.as_ref().zip(want);
        let shows_value = wanted.is_some() || !matches!(refusals, Refusals::None);
        let mut lines = vec![match self.targets(if shows_value { "got" } else { "_" }, "err") {
            targets if targets.is_empty() || targets == "_" => expression.clone(),
            targets => format!("{targets} := {expression}"),
        }];
        let unrefused = match returns {
            Some(scalar) => self.report("Errorf", call, &format!(" = {}, want an error", verb(scalar)), &["got"]),
            None => self.report("Errorf", call, " succeeded, want an error", &[]),
        };
        // Go refuses a `got` that nothing reads.
        let is_value_read = returns.is_none() || wanted.is_some() && !matches!(refusals, Refusals::All);
        let plain = format!("if err == nil {{\n{unrefused}\n}}");
        let asserted = self.assert("Error", "err", call).filter(|_| reason.is_none() && is_value_read);
        let mut refused = asserted.unwrap_or(plain);
        if let Some(reason) = reason {
            let report = self.report("Errorf", call, " failed with %q, want a message with %q", &["err", reason]);
            let contains = self.namespace.qualify("strings", "Contains");
            refused += &format!(" else if !{contains}(err.Error(), {reason}) {{\n{report}\n}}");
        }
        match refusals {
            Refusals::All => return format!("{}\n{refused}", lines[0]),
            Refusals::Where(refuses) => lines.push(format!("if {refuses} {{\n{refused}\nreturn\n}}")),
            Refusals::None => {}
        }
        lines.extend(can_refuse.then(|| self.accepted(call, "err")));
        if let Some((scalar, (bound, want))) = wanted {
            let (words, fails) = match bound {
                Bound::Exactly => ("", self.compare(scalar, "got", want, false)),
                Bound::AtLeast => ("at least ", self.less(scalar, "got", want)),
                Bound::AtMost => ("at most ", self.less(scalar, want, "got")),
            };
            let report = self.report("Errorf", call, &format!(" = {0}, want {words}{0}", verb(scalar)), &["got", want]);
            let is_plain = bound == Bound::Exactly && !matches!(scalar.kind, Kind::Instant | Kind::Float { .. });
            let asserted = self.assert("Equal", &format!("{want}, got"), call).filter(|_| is_plain);
            lines.push(asserted.unwrap_or(format!("if {fails} {{\n{report}\n}}")));
        }
        lines.join("\n")
    }

    /// One of testify's assertions, where the package's own tests use them.
    fn assert(&self, name: &str, values: &str, call: &Invocation) -> Option<String> {
        let function = self.namespace.qualify(ASSERT, &format!("{name}f"));
        let arguments = [self.t, values, &quote(&call.format)]
            .into_iter()
            .chain(call.operands.iter().map(String::as_str))
            .join(", ");
        self.namespace.package.uses_testify.then(|| format!("{function}({arguments})"))
    }

    /// Checks that one call's value less another's is `want`, whose type is `gap`.
    pub fn difference(
        &self,
        first: &Invocation,
        second: &Invocation,
        [scalar, gap]: [&Scalar; 2],
        want: &str,
    ) -> String {
        let mut lines = Vec::new();
        for (call, value, error) in [(first, "got", "err"), (second, "other", "otherErr")] {
            lines.push(format!("{} := {}", self.targets(value, error), call.expression));
            lines.extend(self.signature.can_refuse.then(|| self.accepted(call, error)));
        }
        let is_instant = scalar.kind == Kind::Instant;
        let [got, other] =
            self.as_type(scalar, if is_instant { &CodeType::Instant } else { &gap.ty }, ["got", "other"]);
        let difference = if is_instant { format!("{got}.Sub({other})") } else { format!("{got} - {other}") };
        let operands = second.operands.iter().map(String::as_str).chain(["gap", want]).collect_vec();
        let report = self.report("Errorf", first, &format!(" - {} = %v, want %v", second.format), &operands);
        lines.push(format!("if gap := {difference}; {} {{\n{report}\n}}", self.compare(gap, "gap", want, false)));
        lines.join("\n")
    }

    fn accepted(&self, call: &Invocation, error: &str) -> String {
        match self.assert("NoError", error, call) {
            Some(asserted) => format!("if !{asserted} {{\nreturn\n}}"),
            None => format!("if {error} != nil {{\n{}\n}}", self.report("Fatalf", call, " failed: %v", &[error])),
        }
    }

    /// Checks that two calls come to the same, or that they do not.
    pub fn relation(&self, first: &Invocation, second: &Invocation, want_same: bool) -> String {
        let Signature { returns, can_refuse, .. } = self.signature;
        let (mine, theirs) = (self.targets("got", "err"), self.targets("other", "otherErr"));
        let values = returns.as_ref().map(|scalar| self.compare(scalar, "got", "other", !want_same));
        let fails = match (values, can_refuse, want_same) {
            (Some(values), false, _) => values,
            (Some(differ), true, true) => format!("(err == nil) != (otherErr == nil) || (err == nil && {differ})"),
            (Some(same), true, false) => format!("(err == nil) == (otherErr == nil) && (err != nil || {same})"),
            (None, _, true) => "(err == nil) != (otherErr == nil)".to_owned(),
            (None, _, false) => "(err == nil) == (otherErr == nil)".to_owned(),
        };
        let results = returns.iter().map(verb).chain(can_refuse.then_some("%v")).join(", ");
        let wish = if want_same { "want the same" } else { "want them to differ" };
        let tail = format!(" = {results} and {} = {results}; {wish}", second.format);
        let operands = [&*mine].into_iter().chain(second.operands.iter().map(String::as_str)).chain([&*theirs]);
        let report = self.report("Errorf", first, &tail, &operands.collect_vec());
        format!("{mine} := {}\n{theirs} := {}\nif {fails} {{\n{report}\n}}", first.expression, second.expression)
    }

    fn targets(&self, value: &str, error: &str) -> String {
        self.signature.returns.iter().map(|_| value).chain(self.signature.can_refuse.then_some(error)).join(", ")
    }

    /// An expression that holds when two values are equal, or when they are not.
    fn compare(&self, scalar: &Scalar, left: &str, right: &str, equal: bool) -> String {
        let not = if equal { "" } else { "!" };
        let as_type = |ty: CodeType| self.as_type(scalar, &ty, [left, right]);
        match scalar.kind {
            Kind::Instant => {
                let [left, right] = as_type(CodeType::Instant);
                format!("{not}{left}.Equal({right})")
            }
            // Written so that NaN is near nothing.
            Kind::Float { single } => {
                let [left, right] = as_type(CodeType::Float("float64".into()));
                let [abs, max] = ["Abs", "Max"].map(|name| self.namespace.qualify("math", name));
                let tolerance = if single { "1e-6" } else { "1e-9" };
                let near = format!("{abs}({left}-{right}) <= {tolerance}*{max}(1, {abs}({right}))");
                if equal { near } else { format!("!({near})") }
            }
            _ => format!("{left} {} {right}", if equal { "==" } else { "!=" }),
        }
    }

    /// An expression that holds when one value is less than another, by more than floating point loses.
    fn less(&self, scalar: &Scalar, left: &str, right: &str) -> String {
        match scalar.kind {
            Kind::Instant => {
                let [left, right] = self.as_type(scalar, &CodeType::Instant, [left, right]);
                format!("{left}.Before({right})")
            }
            Kind::Float { .. } => format!("!({left} >= {right} || {})", self.compare(scalar, left, right, true)),
            _ => format!("{left} < {right}"),
        }
    }

    fn as_type(&self, scalar: &Scalar, ty: &CodeType, values: [&str; 2]) -> [String; 2] {
        values.map(|value| if scalar.ty == *ty { value.to_owned() } else { self.namespace.conversion(ty, value) })
    }

    fn report(&self, method: &str, call: &Invocation, tail: &str, operands: &[&str]) -> String {
        let format = quote(&format!("{}{tail}", call.format));
        let arguments =
            [&*format].into_iter().chain(call.operands.iter().map(String::as_str)).chain(operands.iter().copied());
        format!("{}.{method}({})", self.t, { arguments }.join(", "))
    }
}

pub fn verb(scalar: &Scalar) -> &'static str {
    if scalar.kind == Kind::Text { "%q" } else { "%v" }
}
