//! From knowledge to its cases and business scenarios.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{
    Acceptance, AcceptanceCase, Answer, BusinessScenario, CaseId, CaseNote, CaseStep, Combine, Knowledge, OpenQuestion,
    Origin, QuestionKind, ScenarioStatus, StepRole,
};
use proviso_review::Rulebook;
use proviso_rules::{Solver, Table};

use crate::chain::Chains;
use crate::classes::Classes;
use crate::describe::Draft;
use crate::expand::{Expansion, Fate, expand};
use crate::history::past;
use crate::origin::Origins;

pub const MAX_CASES: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub combine: Combine,
    pub solver: Option<&'a dyn Solver>,
    /// The most cases in all.
    pub limit: usize,
}

pub fn acceptance(knowledge: &Knowledge, combine: Combine) -> Acceptance {
    acceptance_with(knowledge, Options { combine, solver: Some(&proviso_solver::Z3), limit: MAX_CASES })
}

pub fn acceptance_with(knowledge: &Knowledge, options: Options<'_>) -> Acceptance {
    let book = Rulebook::new(knowledge);
    let origins = Origins::new(knowledge, &book);
    let mut room = Some(options.limit);
    let rules =
        book.without_claims().sorted_by_cached_key(|(rule, table)| origins.rank(&origins.of_rule(&rule.id, table)));
    let expansions = rules.map(|(rule, table)| {
        let rows = table.rows.iter().filter(|row| book.is_in_force(row));
        expand(rule, table, &rows.sorted_by_key(|row| row.clause.when.is_none()).collect_vec(), &options, &mut room)
    });
    let expansions = expansions.collect_vec();

    let limit = options.limit;
    let overall = |text| CaseNote { rule: String::new(), rule_id: Default::default(), text };
    if room.is_none() && options.combine == Combine::Full {
        let mut reduced = acceptance_with(knowledge, Options { combine: Combine::Pairwise, ..options });
        reduced
            .notes
            .insert(0, overall(format!("The full product has more than {limit} cases, so it is reduced to pairwise.")));
        return reduced;
    }
    let mut assembly = Assembly::default();
    let past_limit =
        format!("There are more than {limit} cases, so the last rows have none. Take fewer documents at a time.");
    assembly.whole.notes.extend(room.is_none().then(|| overall(past_limit)));
    let mut chains = Chains::new(&expansions);
    for (at, expansion) in expansions.iter().enumerate() {
        assembly.add_rule(at, expansion, &mut chains, &origins);
    }

    let mut whole = assembly.whole;
    whole.notes.extend(unreadable_rules(knowledge));
    add_what_is_open(&mut whole, knowledge, &book, &origins);
    whole.scenarios.sort_by_key(|scenario| origins.rank(&scenario.origin));
    whole
}

#[derive(Default)]
struct Assembly {
    whole: Acceptance,
    /// The position of the case that takes these steps.
    positions: HashMap<Vec<CaseStep>, usize>,
    ids: HashSet<CaseId>,
}

impl Assembly {
    fn add_rule<'a>(
        &mut self,
        at: usize,
        expansion: &'a Expansion<'a>,
        chains: &mut Chains<'a>,
        origins: &Origins<'_>,
    ) {
        let Expansion { rule, table, .. } = *expansion;
        let origin = origins.of_rule(&rule.id, table);
        let by_row: HashMap<_, _> =
            table.rows.iter().map(|row| (&row.label, origins.of_row(&origin, table, row))).collect();
        let mut chain = chains.before(at);
        let mut classes = Classes::new(table, &expansion.space);

        let mut ids = Vec::new();
        for cases in expansion.cases.chunk_by(|a, b| a.0.label == b.0.label) {
            for (index, (row, case)) in cases.iter().enumerate() {
                let earlier = [chains.steps(&mut chain, table, case), past(table, case)].concat();
                let classes = classes.of(row, &case.inputs);
                let draft = Draft { expansion, row, case, is_example: index == 0, classes, earlier };
                ids.push(self.add_case(draft.describe(by_row[&row.label].clone())));
            }
        }
        for walk in &expansion.walks {
            let (status, reason, cases) = match &walk.fate {
                Fate::Taken(cases) => (ScenarioStatus::Covered, "", cases.as_slice()),
                Fate::Missed(reason) => (ScenarioStatus::NoCase, reason.as_str(), &[][..]),
                Fate::Impossible => (ScenarioStatus::Impossible, "It is overridden, or no input meets it.", &[][..]),
            };
            let cases = cases.iter().map(|at| ids[*at].clone()).unique().collect();
            let origin = by_row[&walk.row.label].clone();
            self.whole.scenarios.push(BusinessScenario {
                name: walk.name.clone(),
                status,
                reason: reason.into(),
                cases,
                origin,
            });
        }
        let stale =
            rule.review.stale.iter().map(|why| format!("It needs another look, so its cases may be wrong. {why}"));
        let notes = stale.chain(expansion.notes.iter().cloned()).chain(chain.notes).unique();
        self.whole.notes.extend(notes.map(|text| CaseNote {
            rule: table.name.clone(),
            rule_id: rule.id.clone(),
            text,
        }));
    }

    /// A duplicate is dropped, and the case that stays cites its requirements too.
    fn add_case(&mut self, mut case: AcceptanceCase) -> CaseId {
        if let Some(at) = self.positions.get(&case.steps) {
            let first = &mut self.whole.cases[*at];
            case.origin.requirements.retain(|cited| !first.origin.requirements.contains(cited));
            first.origin.requirements.append(&mut case.origin.requirements);
            return first.id.clone();
        }
        let own = case.steps.iter().filter(|step| step.role == StepRole::Action);
        let basis = format!("{} {} {}", case.origin.rule_id, case.inputs, own.map(|step| &step.inputs).join(" "));
        let mut candidates = (0_u32..).map(|attempt| CaseId::derive([basis.as_bytes(), &attempt.to_le_bytes()]));
        let id = candidates.find(|id| self.ids.insert(id.clone())).unwrap_or_default();
        self.positions.insert(case.steps.clone(), self.whole.cases.len());
        self.whole.cases.push(AcceptanceCase { id: id.clone(), ..case });
        id
    }
}

fn unreadable_rules(knowledge: &Knowledge) -> impl Iterator<Item = CaseNote> {
    knowledge.rules.iter().filter(|rule| !rule.review.is_rejected()).filter_map(|rule| {
        let text = format!("It has no case, because it cannot be read: {}", rule.text.parse::<Table>().err()?);
        Some(CaseNote { rule: rule.id.to_string(), rule_id: rule.id.clone(), text })
    })
}

/// The question is closed, but its example still has no expected result.
fn is_only_on_record(Answer { question, changes, .. }: &Answer, book: &Rulebook<'_>) -> bool {
    let Some((_, table)) = question.rule.as_ref().and_then(|rule| book.get(rule)) else { return false };
    changes.is_empty()
        && matches!(question.kind, QuestionKind::Conflict | QuestionKind::Gap)
        && table.parse_inputs(&question.example).is_ok_and(|inputs| table.expects(&inputs).is_none())
}

/// Gaps, conflicts and requirements with no rule count against coverage, so that few rules cannot make it high.
fn add_what_is_open(whole: &mut Acceptance, knowledge: &Knowledge, book: &Rulebook<'_>, origins: &Origins<'_>) {
    let mut add = |name: &str, status, reason: &str, origin: Origin| {
        whole.scenarios.push(BusinessScenario {
            name: name.into(),
            status,
            reason: reason.into(),
            cases: Vec::new(),
            origin,
        });
    };
    let questions = proviso_review::questions(knowledge);
    for Answer { question, .. } in knowledge.answers.iter().filter(|answer| is_only_on_record(answer, book)) {
        if questions.iter().all(|open| open.id != question.id) {
            let origin = origins.of_requirements(question.rule.as_ref(), &question.requirements);
            add(
                &question.example,
                ScenarioStatus::NoCase,
                "It was answered, but the rule does not say so yet.",
                origin,
            );
        }
    }
    for question in questions {
        let origin = origins.of_requirements(question.rule.as_ref(), &question.requirements);
        let name = if question.example.is_empty() { "Left open by the documents" } else { &question.example };
        match question.kind {
            QuestionKind::Conflict => add(name, ScenarioStatus::Conflict, &question.text, origin.clone()),
            QuestionKind::Gap => add(name, ScenarioStatus::Gap, &question.text, origin.clone()),
            // Their rows, or their requirements, are counted already.
            QuestionKind::Unreachable | QuestionKind::Unclear | QuestionKind::Vague => {}
        }
        let (id, kind, text, example) = (question.id, question.kind, question.text, question.example);
        whole.questions.push(OpenQuestion { id, kind, text, example, origin });
    }

    let cited: HashSet<_> = book.without_claims().flat_map(|(_, table)| table.cites()).collect();
    for requirement in &knowledge.requirements {
        let id = &requirement.id;
        if !cited.contains(id) && !book.is_set_aside(id) && requirement.superseded_by.is_none() {
            let origin = origins.of_requirements(None, std::slice::from_ref(id));
            add(&requirement.quote, ScenarioStatus::NoRule, "No rule has been written from this sentence.", origin);
        }
    }
}
