//! Asks a built driver what it does, and remembers the answers.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_bind::{Call, meets};
use proviso_domain::{Arguments, Assertion, Observation};
use proviso_languages::{Bench, LanguageError, Probe};

const MAX_HANGS: usize = 3;

/// What one driver has been seen to do.
pub struct Observations {
    probe: Probe,
    seen: HashMap<Arguments, Observation>,
}

impl Observations {
    pub fn new(probe: Probe) -> Self {
        Self { probe, seen: HashMap::new() }
    }

    pub fn gather<'c>(
        &mut self,
        bench: &dyn Bench,
        calls: impl IntoIterator<Item = &'c Call>,
    ) -> Result<(), LanguageError> {
        let wanted =
            calls.into_iter().flat_map(|call| [Some(&call.arguments), compared_with(&call.assertion)]).flatten();
        let mut fresh = wanted.filter(|arguments| !self.seen.contains_key(*arguments)).unique().cloned().collect_vec();
        // A call that hangs leaves those after it untried, and they may be the very controls that it needs.
        for _ in 0..=MAX_HANGS {
            if fresh.is_empty() {
                break;
            }
            self.seen.extend(fresh.iter().cloned().zip(bench.observe(self.probe, &fresh)?));
            fresh.retain(|arguments| *self.of(arguments) == Observation::NotRun);
        }
        Ok(())
    }

    pub fn of(&self, arguments: &Arguments) -> &Observation {
        self.seen.get(arguments).unwrap_or(&Observation::NotRun)
    }

    pub fn satisfy(&self, call: &Call) -> bool {
        meets(&call.assertion, self.of(&call.arguments), compared_with(&call.assertion).map(|other| self.of(other)))
    }

    /// A driver that always gives one answer may not be reaching the code at all.
    pub fn vary(&self) -> bool {
        let answers = self.seen.values().filter_map(|seen| match seen {
            Observation::Returned(value) => Some(Some(value)),
            Observation::Refused(_) => Some(None),
            _ => None,
        });
        !answers.into_iter().all_equal()
    }
}

/// The arguments of an assertion's second call.
pub fn compared_with(assertion: &Assertion) -> Option<&Arguments> {
    match assertion {
        Assertion::DiffersFrom(other) | Assertion::SameAs(other) | Assertion::DiffersBy(other, _) => Some(other),
        _ => None,
    }
}
