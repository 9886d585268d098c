//! What a person types to name a repository.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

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

    /// That of its innermost folder, fit to start a path.
    pub fn name(&self) -> String {
        let path = match self {
            Self::Folder(path) => path.to_string_lossy(),
            Self::Git(Remote { url, folder, .. }) => format!("{}/{folder}", url.trim_end_matches(".git")).into(),
        };
        let last = path.rsplit(['/', ':']).find(|part| part.contains(char::is_alphanumeric));
        last.unwrap_or("repository").replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-")
    }

    /// Whether they differ at most in their branch.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Git(a), Self::Git(b)) => a.url == b.url && a.folder == b.folder,
            _ => self == other,
        }
    }
}

impl Remote {
    /// The scheme and the host, which are all that credentials are ever offered to.
    pub fn origin(&self) -> String {
        self.url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/")
    }
}

/// The location as it is stored, and `user:password` from the URL, the token or both.
pub(crate) fn split_credentials(location: &str, token: Option<&str>) -> Result<(String, Option<String>), String> {
    let token = token.map(str::trim).filter(|token| !token.is_empty());
    if !location.starts_with("https://") && !location.starts_with("http://") {
        return match (token, credentials(location).is_some_and(|own| own.contains(':'))) {
            (None, false) => Ok((location.to_owned(), None)),
            _ => Err("a token or password goes with an https:// URL; over SSH, the server's own key is used".into()),
        };
    }
    let own = credentials(location).map(|own| percent_decode_str(own).decode_utf8_lossy().into_owned());
    let credentials = match (own, token) {
        // GitHub and GitLab take any name with a token.
        (own, Some(token)) => {
            Some(format!("{}:{token}", own.as_deref().and_then(|it| it.split(':').next()).unwrap_or("git")))
        }
        (own, None) => own,
    };
    match credentials {
        Some(text) if text.contains(char::is_control) => Err("a token is one line of text".into()),
        credentials => Ok((without_credentials(location), credentials)),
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
    }

    #[test]
    fn takes_credentials_from_the_url_the_token_or_both() {
        let split = |location, token| split_credentials(location, token).map(|(url, own)| format!("{url} {own:?}"));
        assert_eq!(split("https://ci:p%40ss@example.com/b", None).unwrap(), r#"https://example.com/b Some("ci:p@ss")"#);
        assert_eq!(split("https://ci@example.com/b", Some(" t ")).unwrap(), r#"https://example.com/b Some("ci:t")"#);
        assert_eq!(split("https://example.com/b", Some("t")).unwrap(), r#"https://example.com/b Some("git:t")"#);
        assert_eq!(split("ssh://git@example.com/b", Some("")).unwrap(), "ssh://git@example.com/b None");
        assert!(split("ssh://git@example.com/b", Some("t")).is_err());
        assert!(split("https://a%0Ahost=other@example.com/b", None).is_err());
    }

    #[test]
    fn is_named_after_its_innermost_folder() {
        let name = |text| Location::parse(text).unwrap().name();
        assert_eq!(
            [name("git@example.com:till.git"), name("https://example.com/a#:web/till"), name("/srv/till/")],
            ["till"; 3]
        );
    }
}
