//! The outgoing webhook. An event is stored with its change, so it is sent at least once, and only if that was stored.

use std::time::Duration;

use hmac::{Hmac, Mac};
use proviso_records::{Caller, Deed, Webhook};
use proviso_store::{Delivery, ProjectTx};
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::sync::watch;
use ureq::http::Uri;

use crate::vault::Vault;
use crate::{Error, Result, Service, blocking, new_secret};

const TIMEOUT: Duration = Duration::from_secs(10);
/// Each pause is four times the last, so the last attempt comes after about a day and a half.
const FIRST_PAUSE: Duration = Duration::from_secs(25);
const MAX_ATTEMPTS: i64 = 8;
const LOOK_EVERY: Duration = Duration::from_secs(5);

impl Service {
    pub async fn webhook(&self, project: &str) -> Result<Option<Webhook>> {
        Ok(self.store.read(project).await?.webhook().await?)
    }

    /// Sends it a first event, and returns the secret that signs them.
    pub async fn set_webhook(&self, caller: &Caller, project: &str, url: &str) -> Result<String> {
        let address = url.trim().parse::<Uri>().ok().filter(|it| matches!(it.scheme_str(), Some("http" | "https")));
        let host = address.as_ref().and_then(Uri::host).filter(|host| !host.is_empty());
        let host = host.ok_or_else(|| Error::refused("a webhook is a URL that starts with https:// or http://"))?;
        let (mut tx, secret) = (self.store.write(project).await?, new_secret()?);
        tx.set_webhook(host, &self.vault.seal(url.trim())?, &self.vault.seal(&secret)?).await?;
        tx.record(caller.name(), &Deed::noted(format!("set the webhook to {host}"))).await?;
        announce(&mut tx, "ping", format!("{} set this webhook", caller.name()), []).await?;
        self.commit(tx).await.map(|()| secret)
    }

    pub async fn remove_webhook(&self, caller: &Caller, project: &str) -> Result<()> {
        let mut tx = self.store.write(project).await?;
        tx.remove_webhook().await?;
        tx.record(caller.name(), &Deed::noted("removed the webhook".into())).await?;
        self.commit(tx).await
    }

    /// Delivers events until `stopping` turns true.
    pub async fn deliver(self, mut stopping: watch::Receiver<bool>) {
        loop {
            while !*stopping.borrow()
                && let Ok(Some(delivery)) = self.store.claim_delivery(FIRST_PAUSE).await
            {
                let vault = self.vault.clone();
                let sent = blocking(move || Ok((send(&delivery, &vault), delivery)));
                let Ok((outcome, delivery)) = sent.await else { continue };
                let is_last = outcome.is_ok() || delivery.attempt >= MAX_ATTEMPTS;
                self.store.note_attempt(&delivery, outcome.err().as_deref(), is_last).await.ok();
            }
            tokio::select! {
                () = self.event_queued.notified() => {}
                () = tokio::time::sleep(LOOK_EVERY) => {}
                _ = stopping.wait_for(|stopping| *stopping) => return,
            }
        }
    }
}

pub(crate) async fn announce(
    tx: &mut ProjectTx,
    event: &str,
    text: String,
    details: impl IntoIterator<Item = (&'static str, Value)>,
) -> Result<()> {
    let project = tx.project();
    // Chat tools show `text`, and take these three characters for mentions and links.
    let text = format!("{}: {text}", project.name).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut body = json!({ "event": event, "text": text, "project": { "id": project.id, "name": project.name } });
    details.into_iter().for_each(|(name, value)| body[name] = value);
    Ok(tx.queue_delivery(&body.to_string()).await?)
}

fn send(Delivery { id, url, secret, body, .. }: &Delivery, vault: &Vault) -> Result<(), String> {
    let open = |sealed| vault.open(sealed, "the webhook").map_err(|error| error.to_string());
    let (url, secret) = (&open(url)?, open(secret)?);
    let signature = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key can have any length");
    let signature = hex::encode(signature.chain_update(body).finalize().into_bytes());
    let request = ureq::Agent::from(proviso_net::confiding_client(TIMEOUT).build()).post(url);
    let request = request.header("X-Proviso-Delivery", id).header("X-Proviso-Signature", format!("sha256={signature}"));
    match request.content_type("application/json").send(body) {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(format!("it answered {}", response.status())),
        Err(cause) => Err(cause.to_string().replace(url, "the URL")),
    }
}
