//! Hashing passwords, and slowing down whoever guesses them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};

use crate::{Error, Result, blocking};

const LENGTH: std::ops::RangeInclusive<usize> = 12..=1000;
const MAX_GUESSES: u32 = 5;
const GUESSES_COUNT_FOR: Duration = Duration::from_mins(15);

#[derive(Default)]
pub struct Passwords {
    /// For each address: when the guesses began, and how many there were.
    guesses: Mutex<HashMap<String, (Instant, u32)>>,
    /// A hash takes 19 MiB, so one is worked out at a time.
    hashing: tokio::sync::Mutex<()>,
}

impl Passwords {
    pub async fn hash(&self, password: &str) -> Result<String> {
        if !LENGTH.contains(&password.chars().count()) {
            return Err(Error::refused(format!("a password has {} to {} characters", LENGTH.start(), LENGTH.end())));
        }
        let (password, _turn) = (password.to_owned(), self.hashing.lock().await);
        blocking(move || Ok(Argon2::default().hash_password(password.as_bytes()).map_err(Error::refused)?.to_string()))
            .await
    }

    /// An address with no hash takes as long, and is throttled alike, so that nothing says which addresses are known.
    pub async fn verify(&self, email: &str, password: &str, hash: Option<String>) -> Result<bool> {
        self.count_guess(email)?;
        let (password, _turn) = (password.to_owned(), self.hashing.lock().await);
        let is_right = blocking(move || {
            Ok(match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
                Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
                None => std::hint::black_box(Argon2::default().hash_password(password.as_bytes())).is_ok_and(|_| false),
            })
        });
        let is_right = is_right.await?;
        if is_right {
            self.forgive(email);
        }
        Ok(is_right)
    }

    pub fn forgive(&self, email: &str) {
        self.guesses.lock().unwrap_or_else(PoisonError::into_inner).remove(email);
    }

    fn count_guess(&self, email: &str) -> Result<()> {
        let mut guesses = self.guesses.lock().unwrap_or_else(PoisonError::into_inner);
        guesses.retain(|_, (since, _)| since.elapsed() < GUESSES_COUNT_FOR);
        let (_, count) = guesses.entry(email.into()).or_insert((Instant::now(), 0));
        *count = count.saturating_add(1);
        if *count > MAX_GUESSES { Err(Error::Throttled) } else { Ok(()) }
    }
}
