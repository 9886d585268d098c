//! The rows that provisions become, and which of them wins where they overlap.

use itertools::Itertools;
use proviso_domain::RequirementId;

use crate::rules::elements::{Consequence, Fact, Kind, Provision, quoted};

pub struct Line {
    /// Empty for `otherwise`.
    pub when: Vec<Fact>,
    pub then: String,
    /// Between rows that overlap and are no narrower than each other, the stronger wins.
    strength: Strength,
    /// What another reading makes of it.
    pub or_else: Option<&'static str>,
    pub cites: Vec<RequirementId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Plain,
    /// A prohibition, or an exemption from a price.
    Exception,
    /// No permission lifts a constraint.
    Constraint,
}

/// A row for each way to break a constraint, so that a rejected case breaks one; then the rows that accept.
pub fn verdicts(part: &[&Provision]) -> Vec<Line> {
    let mut lines = Vec::new();
    for provision in part {
        let line = |extra: Vec<Fact>, then: &str, strength| {
            Line::new([provision.conditions(), extra].concat(), then, strength, provision)
        };
        match &provision.result {
            Consequence::Requires(fact) | Consequence::Presumes(fact) => {
                let or_else = matches!(provision.result, Consequence::Presumes(_)).then_some("accepted");
                let breaches = fact.clone().negated().disjuncts().into_iter();
                lines.extend(
                    breaches
                        .map(|breach| Line { or_else, ..line(breach.conjuncts(), "rejected", Strength::Constraint) }),
                );
            }
            Consequence::Forbidden(reason) => {
                let because = reason.as_ref().map(|reason| format!(" because {}", quoted(reason)));
                let then = format!("rejected{}", because.unwrap_or_default());
                let grounds = Fact::all(provision.conditions()).map(Fact::disjuncts).unwrap_or_default();
                lines.extend(
                    grounds.into_iter().map(|it| Line::new(it.conjuncts(), &then, Strength::Exception, provision)),
                );
            }
            Consequence::Includes(Kind { key, members }) => {
                for (members, then) in [(&members[..1], "accepted"), (&members[1..], "rejected")] {
                    let missing = Fact::Kind(Kind { key: key.clone(), members: members.to_vec() });
                    lines.push(line(vec![missing], then, Strength::Plain));
                }
            }
            Consequence::Permitted | Consequence::StillPermitted => {
                lines.push(line(Vec::new(), "accepted", Strength::Plain));
            }
            _ => {}
        }
    }
    // "If it is unpaid, it may be cancelled" leaves paid ones open, whatever other constraints they meet.
    let reserved = part.iter().any(|own| own.result == Consequence::Permitted && !own.conditions().is_empty());
    let constraints =
        part.iter().filter(|own| matches!(own.result, Consequence::Requires(_) | Consequence::Presumes(_)));
    let reaches: Option<Vec<Fact>> = constraints.clone().map(|own| Fact::all(own.conditions())).collect();
    let offers = part.iter().filter(|own| matches!(own.result, Consequence::Offers(_)));
    if let Some(first) = constraints.clone().next().filter(|_| !reserved) {
        let when = reaches.and_then(Fact::any).map(Fact::conjuncts).unwrap_or_default();
        let cites = constraints.chain(offers).map(|own| own.cite.clone()).collect();
        lines.push(Line { cites, ..Line::new(when, "accepted", Strength::Plain, first) });
    }
    merged(lines)
}

pub fn results(part: &[&Provision]) -> Vec<Line> {
    let lines = part.iter().filter_map(|provision| {
        let value = match &provision.result {
            Consequence::Effect(happens) => if *happens { "yes" } else { "no" }.to_owned(),
            Consequence::Value(value) => value.to_string(),
            _ => return None,
        };
        let then = format!("{} = {value}", quoted(&provision.action));
        let exempts = matches!(&provision.result, Consequence::Value(value) if value.base.is_zero());
        Some(Line::new(
            provision.conditions(),
            &then,
            if exempts { Strength::Exception } else { Strength::Plain },
            provision,
        ))
    });
    merged(lines.collect())
}

/// Rows that say the same become one, and the first `otherwise` goes last.
fn merged(lines: Vec<Line>) -> Vec<Line> {
    let mut kept: Vec<Line> = Vec::new();
    for line in lines {
        match kept.iter_mut().find(|known| known.when == line.when && (known.then == line.then || line.when.is_empty()))
        {
            Some(known) if known.then == line.then => known.cites.extend(line.cites),
            Some(_) => {}
            None => kept.push(line),
        }
    }
    kept.sort_by_key(|line| line.when.is_empty());
    kept
}

/// An exception beats its rule. Two rows with the same conditions and different results stay a conflict to ask about.
pub fn beats(line: &Line, other: &Line) -> bool {
    let within = |a: &Line, b: &Line| b.when.iter().all(|wide| a.when.iter().any(|narrow| narrow.implies(wide)));
    let excludes = |a: &Fact, b: &Fact| match (a, b) {
        (Fact::Kind(a), Fact::Kind(b)) => a.key == b.key && !a.members.iter().any(|it| b.members.contains(it)),
        _ => a.implies(&b.clone().negated()),
    };
    let apart = line.when.iter().cartesian_product(&other.when).any(|(a, b)| excludes(a, b));
    let alike = line.then == other.then || line.strength > Strength::Plain && other.strength > Strength::Plain;
    match (within(line, other), within(other, line)) {
        _ if alike || apart || line.when.is_empty() || other.when.is_empty() => false,
        _ if line.strength.max(other.strength) == Strength::Constraint => line.strength == Strength::Constraint,
        (false, false) => line.strength > other.strength,
        (narrower, wider) => narrower && !wider,
    }
}

impl Line {
    fn new(when: Vec<Fact>, then: &str, strength: Strength, source: &Provision) -> Self {
        Self { when, then: then.into(), strength, or_else: None, cites: vec![source.cite.clone()] }
    }
}
