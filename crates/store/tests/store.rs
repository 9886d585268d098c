use proviso_domain::{Changes, Knowledge, Term, digest};
use proviso_store::{Store, StoreError, Stored};
use tempfile::TempDir;

fn url(folder: &TempDir) -> String {
    Store::file_url(&folder.path().join("proviso.db"))
}

async fn with_project(folder: &TempDir) -> (Store, String) {
    let store = Store::open(&url(folder)).await.unwrap();
    let tx = store.create_project("Lockers").await.unwrap();
    let id = tx.project().id.clone();
    tx.commit().await.unwrap();
    (store, id)
}

fn glossary(terms: &[(&str, &str)]) -> Knowledge {
    let term = |&(name, meaning): &(&str, &str)| Term { meaning: meaning.into(), ..Term::named(name) };
    Knowledge { glossary: terms.iter().map(term).collect(), ..Knowledge::default() }
}

#[tokio::test]
async fn knowledge_comes_back_in_order_with_its_namesakes() {
    let folder = TempDir::new().unwrap();
    let (store, project) = with_project(&folder).await;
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
    let folder = TempDir::new().unwrap();
    let (store, project) = with_project(&folder).await;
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
    let folder = TempDir::new().unwrap();
    let (store, project) = with_project(&folder).await;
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
async fn a_database_from_a_newer_release_is_refused() {
    let folder = TempDir::new().unwrap();
    with_project(&folder).await;
    let pool = sqlx::AnyPool::connect(&url(&folder)).await.unwrap();
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, 'later', TRUE, x'00', 0)";
    sqlx::query(later).execute(&pool).await.unwrap();
    assert!(matches!(Store::open(&url(&folder)).await, Err(StoreError::FromNewerRelease)));
}

/// Users' databases record each migration's checksum, and would refuse to open. Add a migration instead.
#[test]
fn released_migrations_never_change() {
    assert_eq!(digest([include_str!("../../../migrations/0001_projects.sql")]), "ccc9deed0adb2e55");
    assert_eq!(digest([include_str!("../../../migrations/0002_accounts.sql")]), "bda65e92b611eb48");
    assert_eq!(digest([include_str!("../../../migrations/0003_teamwork.sql")]), "e62a1a521456e098");
}
