//! Signing a release off, and reading the record.

use std::ops::Range;

use proviso_records::{Caller, Deed, Release, Trace};

use crate::accounts::one_line;
use crate::webhooks::announce;
use crate::{Error, Result, Service};

const MAX_NOTE_CHARS: usize = 10_000;

impl Service {
    /// `seen` is the stamp of the snapshot that the signer looked at.
    pub async fn sign_off(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
        note: &str,
        seen: Option<&str>,
    ) -> Result<Release> {
        let (name, note) = (one_line(name, "a release's name")?, note.trim());
        // The costly part is done and kept before the lock is taken.
        self.snapshot(project).await?;
        let mut tx = self.store.write(project).await?;
        let (snapshot, earlier) = (self.snapshot_in(&mut tx).await?, tx.releases().await?);
        snapshot.run_to_sign().map_err(Error::refused)?;
        let has_open_points = !snapshot.report.findings.is_empty() || !snapshot.drifted().is_empty();
        if seen.is_some_and(|seen| seen != snapshot.stamp) {
            return Err(Error::refused("the project changed while you were reading; look again, and then sign"));
        } else if earlier.iter().any(|(_, known)| known == name) {
            return Err(Error::refused(format!("{name} has been signed already, and cannot be changed")));
        } else if note.is_empty() && has_open_points {
            return Err(Error::refused("findings or departures are open, so say in the note why it can be released"));
        } else if note.chars().count() > MAX_NOTE_CHARS {
            return Err(Error::refused(format!("a note has at most {MAX_NOTE_CHARS} characters")));
        }
        let traces = match earlier.first() {
            Some((last, _)) => Trace::compared(snapshot.traces(), tx.traces(*last, false, 0..usize::MAX).await?.0),
            None => snapshot.traces(),
        };
        let release = Release {
            number: earlier.first().map_or(1, |(last, _)| last + 1),
            name: name.into(),
            note: note.into(),
            signer: caller.account().map_or(caller.name().into(), |it| format!("{} ({})", it.name, it.email)),
            ..Release::draft(&snapshot)
        };
        tx.add_release(&release, &traces).await?;
        tx.record(caller.name(), &Deed::noted(format!("signed off {name}"))).await?;
        let text = format!("{} signed off {name}", caller.name());
        announce(&mut tx, "release_signed", text, [("release", release.number.into())]).await?;
        self.commit(tx).await.map(|()| release)
    }

    /// Their numbers and names, newest first.
    pub async fn releases(&self, project: &str) -> Result<Vec<(i64, String)>> {
        Ok(self.store.read(project).await?.releases().await?)
    }

    pub async fn release(&self, project: &str, number: i64) -> Result<Release> {
        self.store.read(project).await?.release(number).await?.ok_or(Error::NotFound("release"))
    }

    /// Some of a release's lines, and how many there are.
    pub async fn traces(
        &self,
        project: &str,
        number: i64,
        only_moved: bool,
        wanted: Range<usize>,
    ) -> Result<(Vec<Trace>, usize)> {
        Ok(self.store.read(project).await?.traces(number, only_moved, wanted).await?)
    }
}
