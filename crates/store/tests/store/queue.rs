use std::time::Duration;

use futures_util::future::join_all;
use proviso_store::{Ending, Hold, Job, Store};

use crate::Database;

const LONG: Duration = Duration::from_hours(1);

/// Times are kept in milliseconds, so this lets one pass.
async fn tick() {
    tokio::time::sleep(Duration::from_millis(3)).await;
}

async fn queue(store: &Store, project: &str) {
    let mut tx = store.write(project).await.unwrap();
    tx.queue_run(true, None).await.unwrap();
    tx.commit().await.unwrap();
    tick().await;
}

async fn claim(store: &Store, term: Duration) -> Option<Job> {
    store.reclaim_runs(None).await.unwrap();
    let job = store.claim_run("worker", term).await.unwrap();
    tick().await;
    job
}

async fn end(store: &Store, job: &Job, ending: Ending) {
    let mut tx = store.write(&job.project).await.unwrap();
    assert_eq!(tx.hold(job).await.unwrap(), Hold::Kept);
    tx.end_attempt(job, &ending).await.unwrap();
    tx.commit().await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn of_many_workers_one_gets_the_run_and_its_project_gets_no_second() {
    let database = Database::chosen();
    let (store, project) = database.with_project().await;
    queue(&store, &project).await;
    assert_eq!(join_all((0..8).map(|_| claim(&store, LONG))).await.into_iter().flatten().count(), 1);
    queue(&store, &project).await;
    assert!(claim(&store, LONG).await.is_none());
}

#[tokio::test]
async fn a_lease_that_runs_out_passes_the_run_on_and_shuts_its_holder_out() {
    let database = Database::chosen();
    let (store, project) = database.with_project().await;
    queue(&store, &project).await;
    let (first, second) = (claim(&store, Duration::ZERO).await.unwrap(), claim(&store, LONG).await.unwrap());
    assert_eq!((&second.run, second.attempt), (&first.run, 2));
    assert_eq!(store.report_progress(&first, &[]).await.unwrap(), Hold::Lost);
    assert_eq!(store.write(&project).await.unwrap().hold(&first).await.unwrap(), Hold::Lost);

    let mut tx = store.write(&project).await.unwrap();
    tx.cancel_run(&second.run).await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(store.report_progress(&second, &[]).await.unwrap(), Hold::Cancelled);
    store.reclaim_runs(Some("worker")).await.unwrap();
    assert_eq!(store.count_active_runs().await.unwrap(), (0, 0), "a cancelled run is not tried again");
}

#[tokio::test]
async fn a_busy_project_does_not_hold_up_another() {
    let database = Database::chosen();
    let ((store, busy), (_, other)) = (database.with_project().await, database.with_project().await);
    queue(&store, &busy).await;
    let first = claim(&store, LONG).await.unwrap();
    queue(&store, &busy).await;
    queue(&store, &other).await;
    end(&store, &first, Ending::Failed("a\0b".into())).await;
    assert_eq!([claim(&store, LONG).await.unwrap().project, claim(&store, LONG).await.unwrap().project], [other, busy]);
}

#[tokio::test]
async fn a_run_that_is_handed_back_costs_no_attempt_and_a_postponed_one_waits() {
    let database = Database::chosen();
    let (store, project) = database.with_project().await;
    queue(&store, &project).await;
    end(&store, &claim(&store, LONG).await.unwrap(), Ending::HandedBack).await;
    let again = claim(&store, LONG).await.unwrap();
    assert_eq!(again.attempt, 1);
    end(&store, &again, Ending::Postponed(LONG)).await;
    assert!(claim(&store, LONG).await.is_none());
}
