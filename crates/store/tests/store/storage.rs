use proviso_domain::{Changes, Knowledge, Term, digest};
use proviso_store::{Store, StoreError, Stored};

use crate::Database;

fn glossary(terms: &[(&str, &str)]) -> Knowledge {
    let term = |&(name, meaning): &(&str, &str)| Term { meaning: meaning.into(), ..Term::named(name) };
    Knowledge { glossary: terms.iter().map(term).collect(), ..Knowledge::default() }
}

#[tokio::test]
async fn knowledge_comes_back_in_order_with_its_namesakes() {
    let database = Database::chosen();
    let (store, project) = database.with_project().await;
    for knowledge in
        [glossary(&[("b", "1"), ("a", "2"), ("b", "3")]), glossary(&[("a", "4"), ("b", "3")]), glossary(&[])]
    {
        let mut tx = store.write(&project).await.unwrap();
        tx.save_knowledge(&knowledge).await.unwrap();
        tx.commit().await.unwrap();
        assert_eq!(store.read(&project).await.unwrap().knowledge().await.unwrap(), knowledge);
    }
}

#[tokio::test]
async fn a_transaction_that_is_dropped_changes_nothing() {
    let database = Database::chosen();
    let (store, project) = database.with_project().await;
    let mut tx = store.write(&project).await.unwrap();
    tx.save_knowledge(&glossary(&[("a", "1")])).await.unwrap();
    let document = tx.add_document("prd.md").await.unwrap();
    tx.add_revision(&document, &Stored::default(), "digest", &Changes::default()).await.unwrap();
    drop(tx);

    let mut tx = store.write(&project).await.unwrap();
    assert_eq!(tx.knowledge().await.unwrap(), Knowledge::default());
    assert_eq!(tx.documents().await.unwrap(), []);
}

#[tokio::test]
async fn a_revision_keeps_any_bytes() {
    let database = Database::chosen();
    let (store, project) = database.with_project().await;
    let mut tx = store.write(&project).await.unwrap();
    // SQLite gives a BYTEA column numeric affinity, which must not touch digits.
    let document = tx.add_document("prd.md").await.unwrap();
    for (content, number) in [&b"007"[..], b"\xff\xfea\0"].into_iter().zip(1..) {
        let stored =
            Stored { name: "prd.md".into(), content: content.into(), pictures: vec![("a.png".into(), content.into())] };
        tx.add_revision(&document, &stored, "digest", &Changes::default()).await.unwrap();
        assert_eq!(tx.revision(&document, number).await.unwrap(), Some(stored));
    }
}

#[tokio::test]
async fn a_copy_there_and_back_holds_everything_and_overwrites_nothing() {
    let (first, second, third) = (Database::sqlite(), Database::chosen(), Database::sqlite());
    let (store, project) = first.with_project().await;
    let (knowledge, mut tx) = (glossary(&[("007", "1e3")]), store.write(&project).await.unwrap());
    let stored = Stored { name: "12".into(), content: b"007".into(), pictures: vec![("a.png".into(), vec![0, 255])] };
    tx.save_knowledge(&knowledge).await.unwrap();
    let (document, run) = (tx.add_document("12").await.unwrap(), tx.queue_run(true, None).await.unwrap());
    tx.add_revision(&document, &stored, "digest", &Changes::default()).await.unwrap();
    tx.commit().await.unwrap();

    let rows = Store::copy(&first.url, &second.url).await.unwrap();
    assert!(matches!(Store::copy(&first.url, &second.url).await, Err(StoreError::NotEmpty)));
    assert_eq!(Store::copy(&second.url, &third.url).await.unwrap(), rows);
    let mut tx = Store::open(&third.url).await.unwrap().read(&project).await.unwrap();
    assert_eq!(tx.knowledge().await.unwrap(), knowledge);
    assert_eq!(tx.revision(&document, 1).await.unwrap(), Some(stored));
    assert_eq!(tx.runs().await.unwrap(), [run]);
    assert!(matches!(Store::copy(&Database::sqlite().url, &first.url).await, Err(StoreError::Foreign)));
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    let database = Database::chosen();
    database.with_project().await;
    let pool = sqlx::AnyPool::connect(&database.url).await.unwrap();
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, 'later', TRUE, $1, 0)";
    sqlx::query(later).bind(vec![0_u8]).execute(&pool).await.unwrap();
    assert!(matches!(Store::open(&database.url).await, Err(StoreError::FromNewerRelease)));
}

/// Users' databases record each migration's checksum, and would refuse to open. Add a migration instead.
#[test]
fn released_migrations_never_change() {
    assert_eq!(digest([include_str!("../../../../migrations/0001_projects.sql")]), "ccc9deed0adb2e55");
    assert_eq!(digest([include_str!("../../../../migrations/0002_accounts.sql")]), "bda65e92b611eb48");
    assert_eq!(digest([include_str!("../../../../migrations/0003_teamwork.sql")]), "e62a1a521456e098");
    assert_eq!(digest([include_str!("../../../../migrations/0004_workers.sql")]), "ec6d11acbd031c10");
}
