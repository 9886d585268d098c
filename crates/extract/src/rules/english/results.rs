//! Reads a main clause: what it permits, refuses, demands or brings about.

use itertools::Itertools;
use proviso_domain::RequirementId;
use proviso_words::{WordSet, stem, word_set};

use super::Conditions;
use super::clauses::{ARTICLES, Clause, NEGATIONS, condition, coordinated, is_content, name, verb_at};
use crate::rules::elements::{Consequence, Fact, Kind, Provision};
use crate::rules::phrases::AUXILIARIES;
use crate::tokens::{Token, position, starts_with};

static MACHINES: WordSet = word_set!("api app application platform server service software system we");
/// Subjects that single nobody out.
static ANYONE: WordSet = word_set!("anybody anyone customer customers everyone nobody one people they user users you");
static REFUSALS: WordSet = word_set!("block declin deni deny forbidden prohibit refus reject");
/// After "may" or "can" they say what is possible, not what is allowed.
static HAPPENINGS: WordSet = word_set!("become differ go happen need occur seem vary want");
static ADMISSIONS: WordSet = word_set!("accept allow permit");

pub(super) fn results(
    conditions: &Conditions,
    tokens: &[Token],
    cite: &RequirementId,
    reason: Option<&str>,
) -> Option<Vec<Provision>> {
    if let Some(provision) = parts(tokens, cite).or_else(|| prerequisite(tokens, cite)) {
        let when = [conditions.sufficient.clone(), conditions.necessary.clone()].concat();
        return Some(vec![Provision { when, ..provision }]);
    }
    let clauses = coordinated(tokens);
    let mut provisions = Vec::new();
    let exclusive = tokens.first()?.is("only");
    // "Only wardens and managers may" names one group of actors.
    let same_act = clauses.iter().map(|(_, clause)| name(&clause.predicate)).all_equal();
    for (at, (joint, clause)) in clauses.iter().enumerate() {
        let subjects = if exclusive && same_act { clauses.iter().map(|(_, it)| it).collect() } else { vec![clause] };
        match act(clause) {
            Some(_) if exclusive && same_act && at > 0 => {}
            Some(act) => {
                let read = act.provisions(conditions, &subjects, exclusive, cite, reason);
                provisions.extend(read.or_else(|| effects(conditions, clause, cite))?);
            }
            // Either of two effects is no promise of one.
            None if at > 0 && joint.or && clause.holds() => return None,
            None => provisions.extend(demand(conditions, clause, cite).or_else(|| effects(conditions, clause, cite))?),
        }
    }
    Some(provisions)
}

/// A clause that lets something be done or refuses it.
struct Act {
    verb: String,
    object: Vec<Token>,
    /// The subject is who acts, and not what is acted on.
    active: bool,
    allowed: bool,
}

fn act(clause: &Clause) -> Option<Act> {
    let predicate = &clause.predicate;
    let at = predicate.iter().position(is_content)?;
    let (before, verb, after) = (&predicate[..at], predicate[at].word(), &predicate[at + 1..]);
    let passive = before.iter().any(|word| word.is("be|is|are"));
    let has = |words: &str| before.iter().any(|word| word.is(words));
    let (refuses, admits) = (REFUSALS.has(&stem(verb)), ADMISSIONS.has(&stem(verb)) || verb == "able");
    let allowed = clause.holds() != refuses;
    if refuses || admits {
        return match after
            .iter()
            .position(|word| word.is("to|from"))
            .filter(|to| after.get(to + 1).is_some_and(is_content))
        {
            Some(to) => Some(Act {
                verb: after[to + 1].word().into(),
                object: after[to + 2..].to_vec(),
                active: passive,
                allowed,
            }),
            None if passive && after.is_empty() => {
                Some(Act { verb: String::new(), object: clause.subject.clone(), active: false, allowed })
            }
            None => (!passive && !after.is_empty()).then(|| Act {
                verb: String::new(),
                object: after.to_vec(),
                active: false,
                allowed,
            }),
        };
    }
    let machine = clause.subject.iter().any(|word| MACHINES.has(word.word()));
    let deontic = has("may|can") || has("must|shall") && !clause.holds();
    if !deontic
        || machine
        || has("have")
        || HAPPENINGS.has(verb)
        || clause.comparison().is_some()
        || predicate.iter().any(|word| word.figure().is_some())
    {
        return None;
    }
    match passive {
        true if after.iter().all(|word| word.is("only")) => {
            Some(Act { verb: verb.into(), object: clause.subject.clone(), active: false, allowed })
        }
        true => None,
        false => Some(Act { verb: verb.into(), object: after.to_vec(), active: true, allowed }),
    }
}

impl Act {
    fn provisions(
        &self,
        conditions: &Conditions,
        subjects: &[&Clause],
        exclusive: bool,
        cite: &RequirementId,
        reason: Option<&str>,
    ) -> Option<Vec<Provision>> {
        let (object, mut about) = noun_phrase(&self.object)?;
        let mut actors = Vec::new();
        for clause in subjects.iter().filter(|_| self.active) {
            let (actor, facts) = noun_phrase(&clause.subject)?;
            actors.extend(Some(actor).filter(|actor| !actor.is_empty() && !ANYONE.has(actor)));
            about.extend(facts);
        }
        let actor = (!actors.is_empty()).then(|| Kind { key: "actor".into(), members: actors });
        let (action, object) = match (self.verb.as_str(), object) {
            ("", object) if object.is_empty() => return None,
            ("", object) => (object, None),
            (verb, object) => (verb.to_owned(), Some(object).filter(|object| !object.is_empty())),
        };
        let provision = |actor: &Option<Kind>, when: &[&[Fact]], result| Provision {
            actor: actor.clone(),
            object: object.clone(),
            when: when.concat(),
            ..Provision::new(&action, result, cite)
        };
        let (sufficient, necessary) = (&conditions.sufficient[..], Fact::all(conditions.necessary.clone()));
        if exclusive {
            let needed = Fact::all(actor.map(Fact::Kind).into_iter().chain(about).chain(necessary));
            return Some(vec![provision(
                &None,
                &[sufficient],
                Consequence::Requires(needed.filter(|_| self.allowed)?),
            )]);
        }
        let result = match necessary {
            Some(fact) => Consequence::Requires(fact.holding(self.allowed)),
            None if !self.allowed => Consequence::Forbidden(reason.map(str::to_owned)),
            None if conditions.concessive => Consequence::StillPermitted,
            // "Members may book" only says that booking exists.
            None if sufficient.is_empty() && about.is_empty() => return Some(Vec::new()),
            None => Consequence::Permitted,
        };
        Some(vec![provision(&actor, &[sufficient, &about], result)])
    }
}

/// A phrase's noun, and the states that it picks out: "a locked account", "drivers who have no permit".
fn noun_phrase(tokens: &[Token]) -> Option<(String, Vec<Fact>)> {
    let end = tokens.iter().position(|word| word.is("who|that|which|with|without")).unwrap_or(tokens.len());
    let words = tokens[..end]
        .iter()
        .filter(|word| !word.is(ARTICLES) && !word.is(NEGATIONS) && !word.is("only|-|it|them"))
        .collect_vec();
    let is_state = |word: &&&Token| word.word().len() > 4 && word.word().ends_with("ed") && words.len() > 1;
    let states = words.iter().take_while(is_state).count().min(words.len().saturating_sub(1));
    let noun = words[states..].iter().map(|word| word.word()).join(" ");
    if words.len() > 4
        || words.iter().any(|word| !is_content(word) && !ANYONE.has(word.word()) && !word.is("own|in|out|up"))
    {
        return None;
    }
    let mut facts = words[..states].iter().map(|state| Fact::Flag(state.word().into())).collect_vec();
    if let Some((link, rest)) = tokens[end..].split_first() {
        let has = link.is("with|without").then(|| Token::Word("has".into(), "has".into()));
        let subject = words[states..].iter().copied().cloned();
        facts.push(
            condition(&subject.chain(has).chain(rest.iter().cloned()).collect_vec())?.holding(!link.is("without")),
        );
    }
    Some((noun, facts))
}

/// "A booking must include a name, a date and a room."
fn parts(tokens: &[Token], cite: &RequirementId) -> Option<Provision> {
    let at = position(tokens, "must|shall include|contain|have|state|specify")?;
    let (whole, when) = noun_phrase(&tokens[..at]).filter(|(whole, _)| !whole.is_empty() && !MACHINES.has(whole))?;
    let items = tokens[at + 2..].split(|token| token.is(",|and")).filter(|item| !item.is_empty());
    let is_name = |item: &[Token]| {
        item.len() <= 4 && item.iter().all(|word| is_content(word) || word.is(ARTICLES) || word.is("-|of"))
    };
    let names = items
        .map(|item| is_name(item).then(|| name(item)))
        .collect::<Option<Vec<_>>>()
        .filter(|names| names.len() > 1)?;
    let missing =
        Kind { key: "missing".into(), members: ["nothing".into()].into_iter().chain(names).unique().collect() };
    Some(Provision { when, ..Provision::new(whole, Consequence::Includes(missing), cite) })
}

/// "To book a room, a guest must be signed in", "Drivers must hold a permit to enter".
fn prerequisite(tokens: &[Token], cite: &RequirementId) -> Option<Provision> {
    let must = tokens.iter().position(|word| word.is("must"))?;
    let (goal, demand) = match tokens.iter().position(|word| word.is(",")) {
        Some(comma) if tokens[0].is("to") && comma < must => (&tokens[1..comma], &tokens[comma + 1..]),
        _ => {
            let at = (must + 3..tokens.len()).rfind(|at| tokens[*at].is("to|before"))?;
            let goal = &tokens[at + 1..];
            let goal = &goal[starts_with(goal, "they|it can|may").unwrap_or(0)..];
            let is_verb = if tokens[at].is("to") {
                goal.get(1).is_none_or(|next| next.is(ARTICLES))
            } else {
                goal.len() < tokens.len() - at - 1 || goal.first()?.word().ends_with("ing")
            };
            is_verb.then_some((goal, &tokens[..at]))?
        }
    };
    let (verb, object) = goal.split_first().filter(|(verb, _)| is_content(verb))?;
    let (object, when) = noun_phrase(object)?;
    let needed = condition(demand).filter(|_| !demand.iter().any(|word| MACHINES.has(word.word())))?;
    let object = Some(object).filter(|object| !object.is_empty());
    Some(Provision { object, when, ..Provision::new(verb.word(), Consequence::Requires(needed), cite) })
}

/// "The refund must not exceed the price."
fn demand(conditions: &Conditions, clause: &Clause, cite: &RequirementId) -> Option<Vec<Provision>> {
    let modal = clause
        .predicate
        .first()
        .filter(|modal| modal.is("must|shall|should") || modal.is("may|can") && !clause.holds());
    let fact = modal.and(clause.comparison())?.holding(clause.holds());
    let when = [conditions.sufficient.clone(), conditions.necessary.clone()].concat();
    Some(vec![Provision { when, ..Provision::new(name(&clause.subject), Consequence::Requires(fact), cite) }])
}

/// What happens under the conditions. That it does not happen without them is said only by "only if" and "unless".
fn effects(conditions: &Conditions, clause: &Clause, cite: &RequirementId) -> Option<Vec<Provision>> {
    let by_machine = clause.subject.iter().all(|word| word.is(ARTICLES) || MACHINES.has(word.word()));
    let words =
        if by_machine && clause.predicate.first()?.is(AUXILIARIES) { clause.predicate.clone() } else { clause.words() };
    let words = words.into_iter().filter(|word| !word.is("only")).collect_vec();
    let effect = name(&words);
    let all = [conditions.sufficient.clone(), conditions.necessary.clone()].concat();
    let stated = verb_at(&clause.words()).is_some()
        && !words.iter().any(|word| word.is("may|might"))
        && !words.first()?.is("by|at|in|on|for|to|with");
    if all.is_empty()
        || !stated
        || !(1..=10).contains(&effect.split_whitespace().count())
        || words.iter().any(|word| word.figure().is_some())
    {
        return None;
    }
    let provision = |when, happens| Provision { when, ..Provision::new(&effect, Consequence::Effect(happens), cite) };
    let failing = Fact::all(conditions.necessary.clone())
        .map(|needed| [conditions.sufficient.clone(), vec![needed.negated()]].concat());
    Some(
        [provision(all, clause.holds())]
            .into_iter()
            .chain(failing.map(|when| provision(when, !clause.holds())))
            .collect(),
    )
}
