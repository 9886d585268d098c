//! Accounts: invitations, signing in, API tokens and roles.

use std::time::Duration;

use proviso_records::{Account, ApiToken, Caller, Deed, Duty, Member, Role};
use proviso_store::SecretKind;
use sha2::{Digest, Sha256};

use crate::{Error, Result, Service};

pub const SESSION_LIFE: Duration = Duration::from_hours(30 * 24);
const INVITATION_LIFE: Duration = Duration::from_hours(7 * 24);
const TOKEN_LIFE: Duration = Duration::from_hours(365 * 24);
/// It lets a scanner find a token that was committed by mistake.
const TOKEN_PREFIX: &str = "proviso_";
const MAX_NAME_CHARS: usize = 100;

/// Someone outside a project is not told that it exists.
pub fn permit(caller: &Caller, project: &str, duty: Duty) -> Result<()> {
    match caller.may(project, duty) {
        true => Ok(()),
        false if project.is_empty() || caller.may(project, Duty::Read) => Err(Error::Forbidden(duty)),
        false => Err(Error::NotFound("project")),
    }
}

impl Service {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        Ok(self.store.accounts().await?)
    }

    /// The secret of a link that sets the password of the account with this address. The first account is an admin.
    pub async fn invite(&self, email: &str) -> Result<String> {
        let is_first = self.store.accounts().await?.is_empty();
        let account = self.store.ensure_account(&address(email)?, is_first).await?;
        self.issue(&account, SecretKind::Invitation, "", INVITATION_LIFE).await
    }

    pub async fn invited(&self, invitation: &str) -> Result<Account> {
        self.store.holder_of(SecretKind::Invitation, &digest(invitation)).await?.ok_or_else(lapsed)
    }

    /// Returns a session, as the other ways to sign in do.
    pub async fn accept(&self, invitation: &str, name: &str, password: &str) -> Result<String> {
        let (account, name) = (self.invited(invitation).await?, one_line(name, "your name")?);
        let hash = self.passwords.hash(password).await?;
        if !self.store.set_password(&account.id, name, &hash, Some(&digest(invitation))).await? {
            return Err(lapsed());
        }
        self.passwords.forgive(&account.email);
        self.start_session(&account.id).await
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Result<String> {
        let email = address(email)?;
        let account = self.store.account_of(&email).await?.map(|account| account.id).unwrap_or_default();
        match self.passwords.verify(&email, password, self.store.password_of(&account).await?).await? {
            true => self.start_session(&account).await,
            false => Err(Error::refused("the address or the password is wrong")),
        }
    }

    /// `email` is one that the provider has verified. A provider makes no account: an admin must have invited it.
    pub async fn sign_in_as(&self, subject: &str, email: Option<&str>, name: Option<&str>) -> Result<String> {
        let (email, name) = (email.map(address).transpose()?, name.and_then(|name| one_line(name, "").ok()));
        match (self.store.claim_account(subject, email.as_deref(), name).await?, email) {
            (Some(account), _) => self.start_session(&account).await,
            (None, Some(email)) => {
                Err(Error::refused(format!("no account waits for {email}; ask an admin to invite you")))
            }
            (None, None) => Err(Error::refused("the provider gave no verified email address")),
        }
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        Ok(self.store.remove_secret(&digest(session)).await?)
    }

    /// Every other session ends.
    pub async fn change_password(&self, account: &Account, old: &str, new: &str) -> Result<String> {
        let hash = self.passwords.hash(new).await?;
        if !self.passwords.verify(&account.email, old, self.store.password_of(&account.id).await?).await? {
            return Err(Error::refused("the current password is wrong"));
        }
        self.store.set_password(&account.id, &account.name, &hash, None).await?;
        self.start_session(&account.id).await
    }

    pub async fn caller_of_session(&self, session: &str) -> Result<Option<Caller>> {
        self.caller(SecretKind::Session, session).await
    }

    pub async fn caller_of_token(&self, token: &str) -> Result<Option<Caller>> {
        self.caller(SecretKind::ApiToken, token.strip_prefix(TOKEN_PREFIX).unwrap_or_default()).await
    }

    pub async fn create_token(&self, account: &Account, name: &str) -> Result<String> {
        let secret =
            self.issue(&account.id, SecretKind::ApiToken, one_line(name, "a token's name")?, TOKEN_LIFE).await?;
        Ok(format!("{TOKEN_PREFIX}{secret}"))
    }

    pub async fn api_tokens(&self, account: &Account) -> Result<Vec<ApiToken>> {
        Ok(self.store.api_tokens(&account.id).await?)
    }

    pub async fn revoke_token(&self, account: &Account, id: &str) -> Result<()> {
        Ok(self.store.revoke_token(&account.id, id).await?)
    }

    pub async fn set_admin(&self, caller: &Caller, account: &str, is_admin: bool) -> Result<()> {
        self.check_other(caller, account).await?;
        Ok(self.store.set_admin(account, is_admin).await?)
    }

    /// Its sessions, tokens and roles go with it.
    pub async fn remove_account(&self, caller: &Caller, account: &str) -> Result<()> {
        self.check_other(caller, account).await?;
        Ok(self.store.remove_account(account).await?)
    }

    pub async fn members(&self, project: &str) -> Result<Vec<Member>> {
        Ok(self.store.read(project).await?.members().await?)
    }

    /// With no roles, the account leaves the project.
    pub async fn set_roles(&self, caller: &Caller, project: &str, email: &str, roles: &[Role]) -> Result<()> {
        let unknown = || Error::refused(format!("{} has no account; an admin must invite them first", email.trim()));
        let account = self.store.account_of(&address(email)?).await?.ok_or_else(unknown)?;
        let mut tx = self.store.write(project).await?;
        tx.set_roles(&account.id, roles).await?;
        let summary = match Vec::from_iter(roles.iter().map(|role| role.name())).join(" and ") {
            roles if roles.is_empty() => format!("removed {} from the project", account.email),
            roles => format!("made {} {roles}", account.email),
        };
        tx.record(caller.name(), &Deed::noted(summary)).await?;
        Ok(tx.commit().await?)
    }

    async fn check_other(&self, caller: &Caller, account: &str) -> Result<()> {
        if caller.account().is_some_and(|own| own.id == account) {
            return Err(Error::refused("ask another admin to change your own account"));
        }
        self.store.accounts().await?.iter().find(|it| it.id == account).map(drop).ok_or(Error::NotFound("account"))
    }

    async fn caller(&self, kind: SecretKind, secret: &str) -> Result<Option<Caller>> {
        let Some(account) = self.store.holder_of(kind, &digest(secret)).await? else { return Ok(None) };
        Ok(Some(Caller::Person { roles: self.store.roles_of(&account.id).await?, account }))
    }

    async fn start_session(&self, account: &str) -> Result<String> {
        self.issue(account, SecretKind::Session, "", SESSION_LIFE).await
    }

    async fn issue(&self, account: &str, kind: SecretKind, name: &str, life: Duration) -> Result<String> {
        let secret = new_secret()?;
        self.store.add_secret(account, kind, name, &digest(&secret), life).await?;
        Ok(secret)
    }
}

fn lapsed() -> Error {
    Error::refused("this link has been used, replaced, or is over a week old; ask an admin for another")
}

fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

pub fn new_secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(Error::refused)?;
    Ok(hex::encode(bytes))
}

fn address(email: &str) -> Result<String> {
    let email = email.trim();
    let has_parts = email.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty());
    match has_parts && email.len() <= 254 && !email.contains(|c: char| c.is_whitespace() || c.is_control()) {
        // Unicode's lower case would make two addresses one.
        true => Ok(email.to_ascii_lowercase()),
        false => Err(Error::refused("that is not an email address")),
    }
}

pub(crate) fn one_line<'a>(text: &'a str, what: &str) -> Result<&'a str> {
    let is_fit = |text: &&str| (1..=MAX_NAME_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control);
    Some(text.trim())
        .filter(is_fit)
        .ok_or_else(|| Error::refused(format!("{what} is one line of 1 to {MAX_NAME_CHARS} characters")))
}
