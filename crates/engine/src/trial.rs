//! What a developer needs to write a binding by hand: a draft, and a way to see what it observes.

use itertools::{Itertools, izip};
use proviso_bind::{Call, Harness, Mentions, Subject, Translator, draft, show_arguments};
use proviso_domain::{
    Assertion, Author, Binding, BindingId, Code, CodeIndex, Function, Knowledge, Monitor, RuleId, Trial, TrialCall,
};
use proviso_languages::{Bench, Probe, Repositories, Setup};
use proviso_review::binding_basis;
use proviso_rules::Table;

use crate::binder::translator;
use crate::check::open;
use crate::probing::Observations;
use crate::{EngineError, index_code};

const MAX_CALLS: usize = 40;

/// Calls the binding's driver on the rule's inputs. It shows no expected value, so that a driver is never tuned to pass.
pub fn try_binding(
    knowledge: &Knowledge,
    id: &BindingId,
    repositories: &Repositories,
    setup: &Setup,
    monitor: &Monitor,
) -> Result<Trial, EngineError> {
    Ok(try_bindings(knowledge, std::slice::from_ref(id), repositories, setup, monitor)?.remove(0))
}

/// A trial of each binding, for the price of one build.
pub fn try_bindings(
    knowledge: &Knowledge,
    ids: &[BindingId],
    repositories: &Repositories,
    setup: &Setup,
    monitor: &Monitor,
) -> Result<Vec<Trial>, EngineError> {
    let binding = |id| knowledge.binding(id).ok_or_else(|| EngineError::Invalid("the binding no longer exists".into()));
    let bindings: Vec<&Binding> = ids.iter().map(binding).try_collect()?;
    let tables: Vec<Table> = bindings.iter().map(|binding| table(knowledge, &binding.rule)).try_collect()?;
    let (code, mut bench) = open(repositories, setup, false, monitor)?;
    let probes = bench.build_probes(&bindings.iter().map(|binding| binding.driver.clone()).collect_vec())?;
    let trials = izip!(bindings, &tables, probes);
    trials.map(|(binding, table, probe)| trial(&translator(&code, table, binding), bench.as_ref(), probe)).collect()
}

fn trial(translator: &Translator<'_>, bench: &dyn Bench, probe: Result<Probe, String>) -> Result<Trial, EngineError> {
    let Translator { table, binding, .. } = *translator;
    let driver_source = bench.driver_source(&binding.driver).unwrap_or_default();
    let mut trial = Trial { driver_source, unbound: translator.unbound(), ..Trial::default() };
    let probe = match probe {
        Ok(probe) => probe,
        Err(message) => return Ok(Trial { problem: Some(message), ..trial }),
    };

    let space = table.space(&translator.grains()).solved_by(&proviso_solver::Z3);
    let cases = table.rows.iter().flat_map(|row| space.cases(row).into_iter().take(MAX_CALLS / table.rows.len() + 1));
    let inputs = cases.flat_map(|case| [Some(case.inputs.clone()), case.compared_inputs()]).flatten();
    let calls = inputs.unique().filter_map(|inputs| {
        Some((Call { arguments: translator.arguments(&inputs).ok()?, assertion: Assertion::Accepted }, inputs))
    });
    let calls = calls.take(MAX_CALLS).collect_vec();
    let mut seen = Observations::new(probe);
    seen.gather(bench, calls.iter().map(|(call, _)| call))?;
    trial.calls.extend(calls.iter().map(|(Call { arguments, .. }, inputs)| TrialCall {
        inputs: table.show_inputs(inputs),
        arguments: show_arguments(arguments),
        observed: translator.show_observed(seen.of(arguments), arguments),
    }));
    trial.problem = calls.is_empty().then(|| match trial.unbound.join(", ") {
        words if words.is_empty() => {
            "No case can be called: the driver's parameters cannot hold the rule's inputs.".into()
        }
        words => format!("No case can be called until these are bound: {words}."),
    });
    Ok(trial)
}

/// Links a rule to a function that a person names, with as much of a binding as names and types give.
pub fn draft_binding(
    knowledge: &mut Knowledge,
    rule: &RuleId,
    function: &str,
    repositories: &Repositories,
) -> Result<BindingId, EngineError> {
    let code = index_code(repositories)?;
    let (index, function) = find_function(&code, function)?;
    let binding = drafted(knowledge, rule, function, index)?;
    let id = binding.id.clone();
    if knowledge.binding(&id).is_none() {
        knowledge.bindings.push(binding);
    }
    Ok(id)
}

pub(crate) fn drafted(
    knowledge: &Knowledge,
    rule: &RuleId,
    function: &Function,
    index: &CodeIndex,
) -> Result<Binding, EngineError> {
    let table = &table(knowledge, rule)?;
    let harness = Harness::lenient(index, function)
        .map_err(|why| EngineError::Invalid(format!("{} cannot be tested: {why}", function.id)))?;
    let mut binding =
        draft(&Subject { index, id: rule, table, prose: "", gist: None, mentions: &Mentions::default() }, &harness);
    binding.review.basis = binding_basis(table, &function.signature);
    binding.review.author = Author::Person;
    binding.review.stale = Some("This is a draft: try it, then save or approve it.".into());
    Ok(binding)
}

pub(crate) fn find_function<'i>(code: &'i Code, name: &str) -> Result<(&'i CodeIndex, &'i Function), EngineError> {
    let name = name.trim();
    let functions = || code.functions().map(|(_, function)| function);
    code.find_function(name).ok_or_else(|| {
        let wanted = proviso_words::stems(name.rsplit('.').next().unwrap_or_default());
        let near = functions()
            .filter(|function| proviso_words::stems(&function.symbol.name).iter().any(|word| wanted.contains(word)));
        let near = near.map(|function| &function.id).take(6).join(", ");
        let advice =
            if near.is_empty() { "write it as package.Function".into() } else { format!("did you mean {near}?") };
        EngineError::Invalid(format!("`{name}` names no single function; {advice}"))
    })
}

fn table(knowledge: &Knowledge, id: &RuleId) -> Result<Table, EngineError> {
    let rule = knowledge.rule(id).ok_or_else(|| EngineError::Invalid("the rule no longer exists".into()))?;
    rule.text.parse().map_err(|mistake| EngineError::Invalid(format!("the rule has a mistake at {mistake}")))
}
