//! Writes what a case asserts.

use proviso_domain::{Arguments, Assertion, CodeType, CodeValue, Driver};
use proviso_plans::Sort;
use proviso_plans::typed::Operator;

use super::{Writer, applied, grouped, literal_text, wire};

pub enum Check<'s> {
    /// What was got, what is wanted, and their type.
    Equal(String, String, &'s CodeType),
    /// Two results of `attempt`, and whether they are to be the same.
    Alike(String, String, bool),
    True(String),
    /// A result of `refusal`, and the words that it must hold if there is to be one.
    Refusal(String, Option<String>),
}

impl Writer<'_> {
    /// The error says which value does not fit its type.
    pub fn test_body(
        &mut self,
        name: &str,
        driver: &Driver,
        arguments: &Arguments,
        assertion: &Assertion,
    ) -> Result<String, String> {
        let dialect = self.dialect;
        let call = self.driven(name, driver, arguments)?;
        let other = assertion.other().map(|other| self.driven(name, driver, other)).transpose()?.unwrap_or_default();
        let result = || driver.returns.as_ref().ok_or("the driver observes no value");
        let check = match assertion {
            Assertion::Accepted => Check::Refusal(dialect.guarded(self, "refusal", &call, false), None),
            Assertion::Refused => Check::Refusal(dialect.guarded(self, "refusal", &call, false), Some(String::new())),
            Assertion::RefusedWith(words) => {
                Check::Refusal(dialect.guarded(self, "refusal", &call, false), Some(literal_text(words)))
            }
            Assertion::Returns(value) => Check::Equal(call, self.fitted(value, result()?)?, result()?),
            Assertion::AtLeast(bound) | Assertion::AtMost(bound) => {
                let operator = if let Assertion::AtLeast(_) = assertion { Operator::AtLeast } else { Operator::AtMost };
                let (bound, ty) = (self.fitted(bound, result()?)?, result()?);
                Check::True(dialect.binary(self, (&grouped(&call), ty), operator, (&bound, ty)))
            }
            Assertion::DiffersBy(_, gap) => {
                let ty = result()?;
                let difference =
                    dialect.binary(self, (&grouped(&call), ty), Operator::Subtract, (&grouped(&other), ty));
                let ty =
                    if Sort::of(&self.catalog.index, ty) == Some(Sort::Instant) { &CodeType::Duration } else { ty };
                Check::Equal(difference, self.fitted(gap, ty)?, ty)
            }
            Assertion::SameAs(_) | Assertion::DiffersFrom(_) => {
                let [first, second] =
                    [call, other].map(|call| dialect.guarded(self, "attempt", &call, driver.returns.is_some()));
                Check::Alike(first, second, matches!(assertion, Assertion::SameAs(_)))
            }
        };
        let line = dialect.check(self, check);
        self.problem.take().map_or(Ok(line), Err)
    }

    /// A call of the driver that reads its arguments as a probe is sent them.
    pub fn probed(&mut self, name: &str, driver: &Driver) -> String {
        let arguments =
            driver.parameters.iter().map(|it| self.dialect.parse(self, self.dialect.next_given(), &it.ty)).collect();
        self.awaited(name, arguments)
    }

    fn driven(&mut self, name: &str, driver: &Driver, arguments: &Arguments) -> Result<String, String> {
        wire::encode(self.catalog, &driver.parameters, arguments)?;
        let values = driver.parameters.iter().map(|it| self.literal(&arguments[&it.name], &it.ty)).collect();
        Ok(self.awaited(name, values))
    }

    fn awaited(&self, name: &str, arguments: Vec<String>) -> String {
        applied(self.dialect, &format!("{}{name}(", if self.dialect.awaits() { "await " } else { "" }), &arguments, ")")
    }

    fn fitted(&mut self, value: &CodeValue, ty: &CodeType) -> Result<String, String> {
        wire::text_of(self.catalog, value, ty)
            .map(|_| self.literal(value, ty))
            .ok_or(format!("{value} does not fit what the driver observes"))
    }
}
