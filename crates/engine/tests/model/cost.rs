use super::*;

fn estimate(project: &Project) -> u64 {
    let estimate = project.aides().estimate(
        &project.documents,
        &project.knowledge,
        Some(&proviso_engine::Repositories::at(&project.repository)),
    );
    estimate.unwrap().unwrap().tokens
}

#[test]
fn unchanged_inputs_cost_nothing_with_either_the_knowledge_or_the_cache() {
    let mut project = Project::new();
    assert!(estimate(&project) > 0);
    let first = project.run();
    project.model.take();

    project.knowledge = Knowledge::default();
    assert_eq!(estimate(&project), 0);
    assert_eq!(project.run().knowledge, first.knowledge);
    project.replies = TempDir::new().unwrap();
    assert_eq!(estimate(&project), 0);
    assert_eq!(project.run().knowledge, first.knowledge);
    assert_eq!(project.steps(), []);
}

#[test]
fn a_changed_section_costs_only_itself() {
    let mut project = Project::new();
    project.run();
    project.model.take();
    project.upload(&PRD.replace("given back.", "given back in full."));
    assert_eq!(findings(&project.run()), BOTH_BUGS);
    let asked = project.model.take();
    assert_eq!(asked.iter().map(step).collect_vec(), [Step::Functionalities, Step::Rules, Step::Suspicions]);
    assert!(!asked[0].message(1).contains("Bring a book"));
    assert_eq!(inside(&asked[1], "tasks"), "1. Deposits: FR-3 FR-4");
    assert_eq!(inside(&asked[2], "under_review"), "library.Desk.Lend");
}

#[test]
fn a_changed_function_costs_only_itself() {
    let mut project = Project::new();
    project.run();
    project.model.take();
    project.write("library.go", &CODE.replace(">=", ">").replace("const", "\n\nconst"));
    assert_eq!(findings(&project.run()), BOTH_BUGS[..1]);
    let asked = project.model.take();
    assert_eq!(asked.iter().map(step).collect_vec(), [Step::Intents, Step::Suspicions]);
    assert!(asked.iter().all(|asked| !asked.message(1).contains("Lend(")));
}

#[test]
fn a_run_stops_calling_at_its_budget_and_the_next_goes_on_from_there() {
    let mut project = Project::new();
    project.choice.budget = 4000;
    let stopped = project.run().report;
    assert_has(&stopped.warnings.join("\n"), "the budget of 4000 tokens is used up");
    assert!(stopped.model.unwrap().tokens.total() <= 4000);
    let done = project.steps();
    assert!(done.contains(&Step::Rules) && !done.contains(&Step::Bindings), "{done:?}");

    project.choice.budget = 100_000;
    assert_eq!(findings(&project.run()), BOTH_BUGS);
    assert!(project.steps().iter().all(|step| !done.contains(step)));
}
