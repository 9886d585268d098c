//! What a person types to name a repository.

use std::path::PathBuf;

/// Git can be told to run programs through its other transports, such as `ext::`.
pub(crate) const PROTOCOLS: [&str; 5] = ["https", "http", "ssh", "git", "file"];

#[derive(Debug, PartialEq)]
pub(crate) enum Location {
    Folder(PathBuf),
    Git(Remote),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Remote {
    pub url: String,
    /// The branch or tag after `#`, or `HEAD`.
    pub reference: String,
    /// The part of it that is checked, after a colon. It is empty for the whole.
    pub folder: String,
}

impl Location {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("give the path of a folder, or a git URL".into());
        }
        if text.starts_with('-') || text.contains(char::is_control) {
            return Err("that is neither the path of a folder nor a git URL".into());
        }
        // As git reads it: a colon before any slash means a remote.
        let Some((head, rest)) = text.split_once(':').filter(|(head, _)| !head.contains('/')) else {
            return Ok(Self::Folder(text.into()));
        };
        if rest.starts_with(':') || (rest.starts_with("//") && !PROTOCOLS.contains(&head)) {
            return Err(
                "a git URL starts with https://, http://, ssh://, git:// or file://, or reads user@host:path".into()
            );
        }
        let (url, reference) = match text.rsplit_once('#') {
            Some((url, reference)) if !reference.contains('@') => (url, reference),
            _ => (text, "HEAD"),
        };
        let (reference, folder) = reference.split_once(':').unwrap_or((reference, ""));
        let reference = if reference.is_empty() && !folder.is_empty() { "HEAD" } else { reference };
        let plain = |c: char| c.is_alphanumeric() || "._/+-".contains(c);
        if !reference.starts_with(char::is_alphanumeric) || !reference.chars().all(plain) {
            return Err("what follows # must be the name of a branch or tag".into());
        }
        Ok(Self::Git(Remote {
            url: url.to_owned(),
            reference: reference.to_owned(),
            folder: folder.trim_matches('/').to_owned(),
        }))
    }
}

impl Remote {
    /// Takes this URL's credentials out of something that git printed.
    pub fn redact(&self, message: &str) -> String {
        let Some(credentials) = credentials(&self.url) else { return message.to_owned() };
        let secret = credentials.split_once(':').map_or(credentials, |(_, password)| password);
        let message = message.replace(&format!("{credentials}@"), "");
        // A name as short as `git` is no secret, and masking it would garble the message.
        if secret.len() > 3 { message.replace(secret, "***") } else { message }
    }
}

/// A location as it may be shown.
pub fn without_credentials(location: &str) -> String {
    match credentials(location) {
        Some(credentials) => location.replacen(&format!("{credentials}@"), "", 1),
        None => location.to_owned(),
    }
}

/// Up to the last `@`, since a pasted password can hold `@` or `/` unescaped.
fn credentials(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("://").filter(|(scheme, _)| *scheme != "file")?;
    rest.rsplit_once('@').map(|(credentials, _)| credentials)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(url: &str, reference: &str) -> Result<Location, String> {
        Ok(Location::Git(Remote { url: url.into(), reference: reference.into(), folder: String::new() }))
    }

    #[test]
    fn tells_folders_from_remotes() {
        assert_eq!(Location::parse("/srv/a:b"), Ok(Location::Folder("/srv/a:b".into())));
        assert_eq!(Location::parse("git@example.com:a/b.git"), remote("git@example.com:a/b.git", "HEAD"));
        assert_eq!(Location::parse("https://example.com/b#release/2"), remote("https://example.com/b", "release/2"));
    }

    #[test]
    fn refuses_what_git_would_take_as_an_option_or_a_program() {
        for text in ["--upload-pack=x", "ext::x", "fd::3", "other://example.com/b", "https://example.com/b#--all", ""] {
            assert!(Location::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn hides_credentials() {
        assert_eq!(without_credentials("https://ci:p@ss/word@example.com/b"), "https://example.com/b");
        assert_eq!(without_credentials("git@example.com:a/b.git"), "git@example.com:a/b.git");
        let remote =
            Remote { url: "https://ci:hunter2@example.com/b".into(), reference: "HEAD".into(), folder: String::new() };
        assert_eq!(remote.redact("https://ci:hunter2@example.com/b: bad hunter2"), "https://example.com/b: bad ***");
    }
}
