//! Whether what a driver observed is what a test asserts.

use proviso_domain::{Assertion, CodeValue, Decimal, Observation};

/// Whether observations satisfy an assertion. `other` is the second call of a comparison.
pub fn meets(assertion: &Assertion, observed: &Observation, other: Option<&Observation>) -> bool {
    let answered =
        |observation: &Observation| matches!(observation, Observation::Returned(_) | Observation::Refused(_));
    match assertion {
        Assertion::Returns(expected) => same(&Observation::Returned(Some(expected.clone())), observed),
        Assertion::Accepted => matches!(observed, Observation::Returned(_)),
        Assertion::Refused => matches!(observed, Observation::Refused(_)),
        Assertion::DiffersFrom(_) => {
            other.is_some_and(|other| answered(observed) && answered(other) && !same(observed, other))
        }
        Assertion::SameAs(_) => other.is_some_and(|other| same(observed, other)),
        Assertion::RefusedWith(part) => matches!(observed, Observation::Refused(message) if message.contains(part)),
        Assertion::AtLeast(bound) => matches!(observed, Observation::Returned(Some(value)) if value >= bound),
        Assertion::AtMost(bound) => matches!(observed, Observation::Returned(Some(value)) if value <= bound),
        Assertion::DiffersBy(_, gap) => match (observed, other) {
            (Observation::Returned(Some(first)), Some(Observation::Returned(Some(second)))) => {
                first.amount().zip(second.amount()).is_some_and(|(a, b)| a.checked_sub(b) == gap.amount())
            }
            _ => false,
        },
    }
}

/// Refusals are alike whatever their message, and fractions may differ by what floating point loses.
pub(crate) fn same(a: &Observation, b: &Observation) -> bool {
    match (a, b) {
        (Observation::Returned(Some(CodeValue::Number(a))), Observation::Returned(Some(CodeValue::Number(b))))
            if !(a.is_integer() && b.is_integer()) =>
        {
            a.checked_sub(*b).is_some_and(|gap| gap.abs() <= a.abs().max(Decimal::ONE) * Decimal::new(1, 9))
        }
        (Observation::Returned(a), Observation::Returned(b)) => a == b,
        (Observation::Refused(_), Observation::Refused(_)) => true,
        _ => false,
    }
}
