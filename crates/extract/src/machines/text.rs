//! Writes a state machine as a rule.

use itertools::Itertools;
use proviso_domain::{Place, RequirementId};
use proviso_rules::{Table, written};

use super::{Lifecycle, Step, guards};

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().map(|name| quoted(name)).join(" | ")
}

/// In quotes, no word of a name can be taken for the `on` or `when` of an arrow.
fn quoted(name: &str) -> String {
    format!("\"{}\"", written(name).trim_matches('"'))
}

impl Lifecycle {
    /// `cite` gives the requirement that stands at a place, unless it was rejected.
    pub fn table(&self, cite: impl Fn(&Place) -> Option<RequirementId>) -> Option<Table> {
        let steps =
            self.steps.iter().filter(|step| step.places.iter().all(|place| cite(place).is_some())).collect_vec();
        let (inputs, conditions) = guards::read(&steps);
        let mut rows: Vec<(String, Vec<&Place>)> = Vec::new();
        for (step, condition) in steps.iter().zip(conditions) {
            let (from, event) = (listed(&step.from), quoted(&step.event));
            let mut places = step.places.iter().collect_vec();
            places.extend(self.start.iter().filter(|_| step.from.contains(&self.states[0])));
            rows.push((
                match (&step.to, condition) {
                    (Some(to), None) => format!("{from} -> {} on {event}", quoted(to)),
                    (Some(to), Some(guard)) => format!("{from} -> {} on {event} when {guard}", quoted(to)),
                    (None, None) => format!("when state is {from} and event is {event} then rejected"),
                    (None, Some(guard)) => {
                        format!("when state is {from} and event is {event} and ({guard}) then rejected")
                    }
                },
                places,
            ));
        }
        let arrows = || steps.iter().filter(|step| step.to.is_some());
        for (event, only) in
            arrows().filter(|step| step.only).map(|step| &step.event).unique().map(|event| (event, only(&steps, event)))
        {
            let from = listed(only.iter().flat_map(|step| &step.from).unique());
            rows.push((
                format!("when state is not {from} and event is {} then rejected", quoted(event)),
                Vec::from_iter(only[0].places.last()),
            ));
        }
        for (state, place) in &self.ends {
            rows.push((format!("when state is {} then rejected", quoted(state)), vec![place]));
        }
        // An arrow that a person set aside says nothing, so its move is not refused either.
        if let Some(place) = self.closed_by.as_ref().filter(|_| steps.len() == self.steps.len()) {
            rows.push(("otherwise rejected".into(), vec![place]));
        }

        let events = listed(steps.iter().map(|step| &step.event).unique());
        let mut lines = vec![format!("rule {}", self.name), format!("inputs event: one of {events}")];
        lines.extend(inputs.iter().map(|input| format!("inputs {input}")));
        lines.push(format!("states {}", listed(&self.states)));
        let cited =
            rows.into_iter().map(|(row, places)| (row, places.into_iter().filter_map(&cite).unique().join(", ")));
        let cited = cited.filter(|(_, cites)| !cites.is_empty()).enumerate();
        lines.extend(cited.map(|(at, (row, cites))| format!("{}: {row}  # {cites}", crate::passes::label(at))));
        lines.join("\n").parse().ok()
    }
}

fn only<'s>(steps: &[&'s Step], event: &str) -> Vec<&'s Step> {
    steps.iter().copied().filter(|step| step.only && step.to.is_some() && step.event == event).collect()
}
