//! Fetches the model's files, and keeps only those that are the known ones.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::Failure;

const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// Each with its SHA-256, so that every machine ranks alike.
const FILES: [(&str, &str); 3] = [
    ("config.json", "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    ("tokenizer.json", "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    ("model.safetensors", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
];
const MAX_BYTES: u64 = 128 << 20;
/// Behind a firewall that drops packets, every run waits this long.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(300);

/// The folder that now holds them.
pub fn fetch(hub: &str, cache_dir: &Path) -> Result<PathBuf, Failure> {
    let folder = cache_dir.join(REPOSITORY);
    for (name, digest) in FILES.iter().filter(|(name, _)| !folder.join(name).is_file()) {
        let url = format!("{}/{REPOSITORY}/resolve/main/{name}", hub.trim_end_matches('/'));
        let bytes = get(&url).map_err(|cause| format!("cannot download {name} of {REPOSITORY}: {cause}"))?;
        if hex::encode(Sha256::digest(&bytes)) != *digest {
            return Err(format!("the download of {name} is not the file that {REPOSITORY} is known to have").into());
        }
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(&bytes)?;
        file.persist(folder.join(name))?;
    }
    Ok(folder)
}

fn get(url: &str) -> Result<Vec<u8>, ureq::Error> {
    let config =
        proviso_net::client(TIMEOUT).timeout_resolve(Some(CONNECT_TIMEOUT)).timeout_connect(Some(CONNECT_TIMEOUT));
    ureq::Agent::from(config.build()).get(url).call()?.body_mut().with_config().limit(MAX_BYTES).read_to_vec()
}
