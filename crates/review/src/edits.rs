//! Applies a person's edit. Each is checked before anything changes.

use itertools::Itertools;
use proviso_domain::{
    Author, Code, Decision, Document, Edit, Functionality, FunctionalityId, Item, Knowledge, Mark, Marking, Oracle,
    OracleChoice, Requirement, RequirementId, Review, ReviewState, Rule, RuleId, ScenarioId, Triage,
};
use proviso_extract::Corpus;
use proviso_plans::expectation::Expectation;
use proviso_rules::{RuleError, Ruling, Table};

use crate::analysis::{NoRequirements, analyse, rule_basis_in};
use crate::basis::text_basis;
use crate::{answers, bindings, glossary, grouping, templates};

const MAX_CONVENTION_BYTES: usize = 4000;

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("{0} no longer exists")]
    Missing(String),
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error(transparent)]
    Glossary(#[from] glossary::GlossaryError),
    #[error("the driver has a mistake at {0}")]
    Driver(#[from] proviso_plans::Mistake),
    #[error(transparent)]
    Analysis(#[from] NoRequirements),
}

pub(crate) type Edited<T = ()> = Result<T, EditError>;

/// On an error the knowledge is as it was.
pub fn apply(knowledge: &mut Knowledge, documents: &[Document], edit: Edit) -> Edited {
    apply_with_code(knowledge, documents, None, edit)
}

/// Only an edit that changes a driver needs the code.
pub fn apply_with_code(knowledge: &mut Knowledge, documents: &[Document], code: Option<&Code>, edit: Edit) -> Edited {
    apply_all(knowledge, documents, code, vec![edit])
}

/// On an error, those before it have been applied.
pub fn apply_all(knowledge: &mut Knowledge, documents: &[Document], code: Option<&Code>, edits: Vec<Edit>) -> Edited {
    let (mut edits, mut is_reshaped) = (edits.into_iter().peekable(), false);
    while let Some(edit) = edits.next() {
        is_reshaped |= reshapes(knowledge, &edit);
        change(knowledge, documents, code, edit)?;
        // A bulk decision costs one analysis.
        let can_wait = matches!(edits.peek(), Some(Edit::Decide { item: Item::Requirement(_), .. }));
        if !can_wait && std::mem::take(&mut is_reshaped) && !documents.is_empty() {
            *knowledge = analyse(documents, knowledge)?;
        }
    }
    Ok(())
}

/// Rules and evidence follow from the requirements, their grouping and the glossary.
fn reshapes(knowledge: &Knowledge, edit: &Edit) -> bool {
    match edit {
        Edit::Decide { item: Item::Requirement(id), state } => {
            let is_plain = |it: &Requirement| !it.review.is_rejected() && it.review.stale.is_none() && !it.is_answer();
            *state != ReviewState::Approved || !knowledge.requirement(id).is_some_and(is_plain)
        }
        Edit::AddRequirement { .. }
        | Edit::MergeFunctionalities { .. }
        | Edit::SplitFunctionality { .. }
        | Edit::MoveRequirements { .. }
        | Edit::WriteTerm { .. }
        | Edit::RemoveTerm { .. }
        | Edit::ImportGlossary { .. }
        | Edit::WithdrawAnswer { .. }
        | Edit::Decide { item: Item::Term(_), .. } => true,
        _ => false,
    }
}

fn change(knowledge: &mut Knowledge, documents: &[Document], code: Option<&Code>, edit: Edit) -> Edited {
    match edit {
        Edit::Decide { item, state } => {
            let review = review_of(knowledge, &item)?;
            (review.state, review.stale) = (state, None);
            if let Item::Requirement(id) = item {
                answers::decided(knowledge, &id);
            }
        }
        Edit::AddRequirement { document, quote } => {
            add_requirement(knowledge, &knowledge.described(documents), &document, &quote)?
        }
        Edit::EditFunctionality { id, name, intent, workflow } => {
            let name = required(&name, "a functionality needs a name")?;
            let functionality = functionality(knowledge, &id)?;
            (functionality.name, functionality.intent, functionality.workflow) =
                (name, intent.trim().into(), filled(workflow));
            sign(&mut functionality.review);
        }
        Edit::MergeFunctionalities { from, into } => grouping::merge(knowledge, &from, &into)?,
        Edit::SplitFunctionality { id, requirements, name } => grouping::split(knowledge, &id, requirements, &name)?,
        Edit::MoveRequirements { requirements, into } => grouping::relocate(knowledge, requirements, &into)?,
        Edit::MarkRequirement { requirement, mark, note } => mark_requirement(knowledge, requirement, mark, &note)?,
        Edit::WriteFixture { package, steps } => bindings::write_fixture(knowledge, package, &steps, code)?,
        Edit::WriteTerm { replaces, term } => glossary::write(knowledge, replaces.as_deref(), *term)?,
        Edit::RemoveTerm { name } => glossary::remove(knowledge, &name)?,
        Edit::ImportGlossary { name, text } => glossary::import_glossary(knowledge, &name, text.as_bytes())?,
        Edit::Answer { question, answer } => answers::answer(knowledge, &question, &answer)?,
        Edit::WithdrawAnswer { question } => answers::withdraw(knowledge, &question)?,
        Edit::WriteRule { id, text } => write_rule(knowledge, id, &text)?,
        Edit::EditScenario { id, name, preconditions, action, expected_outcome, extra_cases } => {
            let (name, extra_cases) = (required(&name, "a scenario needs a name")?, filled(extra_cases));
            check_extra_cases(knowledge, &id, &extra_cases)?;
            let scenario = find(&mut knowledge.scenarios, |own| own.id == id, "the scenario")?;
            (scenario.name, scenario.preconditions, scenario.extra_cases) = (name, filled(preconditions), extra_cases);
            (scenario.action, scenario.expected_outcome) = (action.trim().into(), expected_outcome.trim().into());
            sign(&mut scenario.review);
        }
        Edit::EditBinding { id, text, driver } => {
            let before = knowledge.binding(&id).ok_or_else(|| missing("the binding"))?;
            let (table, fixture) =
                (table(knowledge, &before.rule)?, knowledge.fixture(before.driver.function.package()));
            let after = bindings::edited(before, &table, &text, driver.as_deref(), fixture, code)?;
            let binding = find(&mut knowledge.bindings, |own| own.id == id, "the binding")?;
            *binding = after;
            sign(&mut binding.review);
        }
        Edit::EditTemplate { id, text } => templates::edit(knowledge, &id, &text)?,
        Edit::WriteVariationRules { rules } => templates::write_rules(knowledge, filled(rules))?,
        Edit::ChooseOracle { scenario, oracle } => choose_oracle(knowledge, &scenario, oracle)?,
        Edit::ConfirmDrift { scenario } => {
            let choice = &mut find(&mut knowledge.scenarios, |own| own.id == scenario, "the scenario")?.oracle;
            choice
                .as_mut()
                .ok_or_else(|| invalid("this scenario expects what is documented, so there is nothing to confirm"))?
                .confirmed = true;
        }
        Edit::Triage { finding, decision } => {
            match &decision {
                Some(Decision::Known { ticket, .. }) => drop(required(ticket, "a known finding needs a ticket")?),
                Some(Decision::Intended { reason }) => drop(required(reason, "say why the behaviour is intended")?),
                _ => {}
            }
            knowledge.triage.retain(|triage| triage.finding != finding);
            let subject = crate::runs::subject_of(knowledge, &finding);
            knowledge.triage.extend(decision.map(|decision| Triage { finding, decision, subject }));
        }
        Edit::WriteConventions { conventions } => {
            if conventions.iter().map(String::len).sum::<usize>() > MAX_CONVENTION_BYTES {
                return Err(invalid(&format!(
                    "conventions go into many calls, so they can be {MAX_CONVENTION_BYTES} bytes at most"
                )));
            }
            knowledge.conventions = filled(conventions).into_iter().unique().collect();
        }
    }
    Ok(())
}

fn add_requirement(knowledge: &mut Knowledge, documents: &[Document], document: &str, quote: &str) -> Edited {
    let absent =
        || invalid(&format!("these words are not in {document}; select text within one paragraph or table row"));
    let (quote, place) = Corpus::new(documents).locate(document, quote).ok_or_else(absent)?;
    let overlaps = |other: &&Requirement| {
        let mut pairs = other.place.spans.iter().cartesian_product(&place.spans);
        other.place.document == place.document
            && pairs.any(|(a, b)| a.passage == b.passage && a.start < b.end && b.start < a.end)
    };
    if let Some(other) = knowledge.requirements.iter().find(overlaps) {
        return Err(invalid(&format!("these words are already part of requirement {}", other.id)));
    }
    let review = Review { state: ReviewState::Approved, ..Review::default() };
    let id = RequirementId::derive([document, &quote, &place.at.to_string()]);
    knowledge.requirements.push(Requirement { review, ..Requirement::proposed(id, quote, place) });
    Ok(())
}

fn mark_requirement(knowledge: &mut Knowledge, requirement: RequirementId, mark: Option<Mark>, note: &str) -> Edited {
    let own = knowledge.requirement(&requirement).ok_or_else(|| missing("the requirement"))?;
    let sentences = own.superseded_by.iter().filter_map(|later| knowledge.requirement(later)).chain([own]);
    let note = match mark {
        Some(Mark::VerifiedByHand) => required(note, "say how it was verified")?,
        Some(Mark::OwnedElsewhere) => required(note, "say who owns it")?,
        Some(Mark::NotInRelease) | None => note.trim().into(),
    };
    let basis = text_basis(std::slice::from_ref(&requirement), &sentences.map(|it| (&it.id, it)).collect());
    knowledge.markings.retain(|marking| marking.requirement != requirement);
    knowledge.markings.extend(mark.map(|mark| Marking { requirement, mark, note, basis }));
    Ok(())
}

/// The checks that a rule passes, whoever wrote it.
pub fn checked_rule(knowledge: &Knowledge, text: &str) -> Result<Table, EditError> {
    let table: Table = text.parse()?;
    if let Some(row) = table.rows.iter().find(|row| row.clause.cites.is_empty()) {
        return Err(invalid(&format!(
            "row {} cites no requirement; end it with `#` and the requirement's id",
            row.label
        )));
    }
    if let Some(unknown) = table.cites().iter().find(|cite| knowledge.requirement(cite).is_none()) {
        return Err(invalid(&format!(
            "there is no requirement `{unknown}`; after `#` come ids, and a remark goes in quotes"
        )));
    }
    Ok(table)
}

fn write_rule(knowledge: &mut Knowledge, id: Option<RuleId>, text: &str) -> Edited {
    let text = text.trim().replace("\r\n", "\n");
    checked_rule(knowledge, &text)?;
    let mut rule = Rule { id: RuleId::derive([&text, &knowledge.rules.len().to_string()]), text, ..Rule::default() };
    rule.review.basis = rule_basis_in(knowledge, &rule);
    match id {
        Some(id) => {
            let old = find(&mut knowledge.rules, |own| own.id == id, "the rule")?;
            rule.review.state = old.review.state;
            (old.text, old.review) = (rule.text, rule.review);
        }
        None => knowledge.rules.push(rule),
    }
    Ok(())
}

fn check_extra_cases(knowledge: &Knowledge, id: &ScenarioId, cases: &[String]) -> Edited {
    if !cases.is_empty() && knowledge.scenario(id).is_some_and(|it| it.growth.is_some()) {
        return Err(invalid("a grown scenario is one case; add another as an instance of its template"));
    }
    for case in cases {
        let (table, label) = row_of(knowledge, id)?;
        if !matches!(table.decide(&table.parse_inputs(case)?), Ruling::Decided(row, _) if row.label == label) {
            return Err(invalid(&format!(
                "row {label} does not decide `{case}`, so this scenario has no expectation for it"
            )));
        }
    }
    Ok(())
}

fn choose_oracle(knowledge: &mut Knowledge, id: &ScenarioId, oracle: Option<Oracle>) -> Edited {
    let grown = knowledge.scenario(id).filter(|it| it.growth.is_some());
    match &oracle {
        Some(Oracle::Documented) if grown.is_some_and(|it| !it.has_document()) => {
            return Err(invalid("no document speaks of this scenario; choose another oracle"));
        }
        Some(Oracle::Reading { row: text } | Oracle::Custom { outcome: text }) if grown.is_some() => {
            text.parse::<Expectation>().map_err(EditError::Invalid)?;
        }
        Some(Oracle::Reading { row }) => drop(row_of(knowledge, id)?.0.parse_clause(row)?),
        Some(Oracle::Custom { outcome }) => drop(row_of(knowledge, id)?.0.parse_outcome(outcome)?),
        _ => {}
    }
    let scenario = find(&mut knowledge.scenarios, |own| own.id == *id, "the scenario")?;
    scenario.oracle = oracle.map(|oracle| OracleChoice { oracle, confirmed: false });
    scenario.review.stale = None;
    Ok(())
}

fn row_of(knowledge: &Knowledge, id: &ScenarioId) -> Edited<(Table, String)> {
    let scenario = knowledge.scenario(id).ok_or_else(|| missing("the scenario"))?;
    let binding = knowledge.binding(&scenario.binding).ok_or_else(|| missing("the scenario's binding"))?;
    Ok((table(knowledge, &binding.rule)?, scenario.row.clone()))
}

fn table(knowledge: &Knowledge, id: &RuleId) -> Edited<Table> {
    Ok(knowledge.rule(id).ok_or_else(|| missing("the rule"))?.text.parse()?)
}

fn review_of<'k>(knowledge: &'k mut Knowledge, item: &Item) -> Edited<&'k mut Review> {
    Ok(match item {
        Item::Requirement(id) => &mut find(&mut knowledge.requirements, |own| own.id == *id, "the requirement")?.review,
        Item::Functionality(id) => &mut functionality(knowledge, id)?.review,
        Item::Term(name) => {
            let at = glossary::position(knowledge, name).ok_or_else(|| missing("the term"))?;
            &mut knowledge.glossary[at].review
        }
        Item::Rule(id) => &mut find(&mut knowledge.rules, |own| own.id == *id, "the rule")?.review,
        Item::Binding(id) => &mut find(&mut knowledge.bindings, |own| own.id == *id, "the binding")?.review,
        Item::Scenario(id) => &mut find(&mut knowledge.scenarios, |own| own.id == *id, "the scenario")?.review,
        Item::Template(id) => &mut find(&mut knowledge.templates, |own| own.id == *id, "the template")?.review,
    })
}

pub(crate) fn functionality<'k>(knowledge: &'k mut Knowledge, id: &FunctionalityId) -> Edited<&'k mut Functionality> {
    find(&mut knowledge.functionalities, |own| own.id == *id, "the functionality")
}

fn find<'k, T>(items: &'k mut [T], wanted: impl Fn(&T) -> bool, what: &str) -> Edited<&'k mut T> {
    items.iter_mut().find(|item| wanted(item)).ok_or_else(|| missing(what))
}

pub(crate) fn sign(review: &mut Review) {
    (review.author, review.stale) = (Author::Person, None);
}

fn filled(lines: Vec<String>) -> Vec<String> {
    lines.iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect()
}

pub(crate) fn required(text: &str, otherwise: &str) -> Edited<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or_else(|| invalid(otherwise))
}

pub(crate) fn missing(what: &str) -> EditError {
    EditError::Missing(what.into())
}

pub(crate) fn invalid(message: &str) -> EditError {
    EditError::Invalid(message.into())
}
