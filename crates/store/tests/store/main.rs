//! On SQLite, or with `PROVISO_TEST_DATABASE=postgres` on PostgreSQL.

mod queue;
mod storage;

use proviso_store::Store;
use proviso_test_database::Postgres;
use tempfile::TempDir;

struct Database {
    url: String,
    _kept: (TempDir, Option<Postgres>),
}

impl Database {
    fn chosen() -> Self {
        Self::of(Postgres::if_chosen())
    }

    fn sqlite() -> Self {
        Self::of(None)
    }

    fn of(postgres: Option<Postgres>) -> Self {
        let folder = TempDir::new().unwrap();
        let url = postgres.as_ref().map_or(Store::file_url(&folder.path().join("proviso.db")), Postgres::url);
        Self { url, _kept: (folder, postgres) }
    }

    async fn with_project(&self) -> (Store, String) {
        let store = Store::open(&self.url).await.unwrap();
        let tx = store.create_project("Lockers").await.unwrap();
        let id = tx.project().id.clone();
        tx.commit().await.unwrap();
        (store, id)
    }
}
