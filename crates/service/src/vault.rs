//! Encrypts the secrets that the database holds: the model's key, git tokens and webhooks.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// Says how the rest was made, for the day that changes.
const FORMAT: &str = "1:";

pub(crate) struct Vault(LessSafeKey);

impl Vault {
    /// The key is long and random, so it needs no slow hash.
    pub fn new(key: &str) -> Self {
        Self(LessSafeKey::new(
            UnboundKey::new(&CHACHA20_POLY1305, &Sha256::digest(key)).expect("a digest has 32 bytes"),
        ))
    }

    pub fn seal(&self, secret: &str) -> Result<String> {
        let (mut nonce, mut bytes) = ([0; NONCE_LEN], Vec::from(secret));
        getrandom::fill(&mut nonce).map_err(Error::refused)?;
        (self.0.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes))
            .map_err(Error::refused)?;
        Ok(format!("{FORMAT}{}{}", hex::encode(nonce), hex::encode(bytes)))
    }

    /// `what` names it in the error.
    pub fn open(&self, sealed: &str, what: &str) -> Result<String> {
        let open = || {
            let mut bytes = hex::decode(sealed.strip_prefix(FORMAT)?).ok()?;
            let (nonce, rest) = bytes.split_first_chunk_mut()?;
            let secret = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), rest).ok()?;
            String::from_utf8(secret.into()).ok()
        };
        open().ok_or_else(|| {
            Error::refused(format!(
                "{what} was encrypted under another key; give every server and worker the same PROVISO_SECRET_KEY, or enter it again"
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_key_opens_a_secret_and_only_unchanged() {
        let (vault, other) = (Vault::new("one"), Vault::new("two"));
        let sealed = vault.seal("sesame").unwrap();
        assert_eq!(vault.open(&sealed, "").unwrap(), "sesame");
        assert_ne!(vault.seal("sesame").unwrap(), sealed);
        assert!(other.open(&sealed, "").is_err());
        assert!([&sealed[..sealed.len() - 2], "1:", "sesame"].iter().all(|text| vault.open(text, "").is_err()));
    }
}
