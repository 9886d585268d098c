//! The configuration file. It holds the environment's own names, so it also serves Compose and systemd as it is.

use std::collections::HashSet;
use std::env;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::CommandFactory;

use super::Cli;

/// Those that no flag stands for.
const OTHER_NAMES: &str = "CACHE_DIR EMBEDDINGS MODEL MODEL_API MODEL_BUDGET MODEL_CONCURRENCY MODEL_KEY MODEL_TIMEOUT \
                           MODEL_URL OIDC_CLIENT_ID OIDC_CLIENT_SECRET OIDC_ISSUER SECRET_KEY TOKEN";

pub fn load_config() -> Result<()> {
    // The file may give what a command requires, so this first reading forgives everything.
    let matches = Cli::command().ignore_errors(true).try_get_matches().ok();
    let Some(path) = matches.as_ref().and_then(|matches| matches.get_one::<PathBuf>("config")) else { return Ok(()) };
    let before: HashSet<_> = env::vars_os().map(|(name, _)| name).collect();
    dotenvy::from_path(path).map_err(|error| match error {
        // The rest of the line may be a secret.
        dotenvy::Error::LineParse(..) => {
            anyhow!("{} has a line that is not NAME=value; put a value with spaces in single quotes", path.display())
        }
        other => anyhow!("cannot read {}: {other}", path.display()),
    })?;

    let command = Cli::command();
    let flags =
        Vec::from_iter(command.get_subcommands().flat_map(|it| it.get_arguments()).filter_map(|it| it.get_env()));
    for (name, _) in env::vars_os().filter(|(name, _)| !before.contains(name) && !flags.contains(&&**name)) {
        let own = name.to_str().and_then(|name| name.strip_prefix("PROVISO_"));
        let is_known = own.is_none_or(|own| OTHER_NAMES.split_whitespace().any(|known| known == own));
        ensure!(is_known, "{} sets {}, which is not a setting", path.display(), name.display());
    }
    Ok(())
}
