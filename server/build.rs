//! Embeds `style/` as one style sheet, and every file in `public/`.
//!
//! `public/islands/` is there only once `scripts/build-islands` has run. Without it the app is plain HTML.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../style");
    println!("cargo::rerun-if-changed=../public");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let sheets = files(Path::new("../style"))?.iter().map(fs::read_to_string).collect::<io::Result<Vec<_>>>()?;
    fs::write(out.join("app.css"), sheets.join("\n"))?;

    let public = Path::new("../public").canonicalize()?;
    let mut assets = vec![("app.css".to_owned(), out.join("app.css"))];
    for path in files(&public)? {
        assets.push((path.strip_prefix(&public)?.display().to_string(), path));
    }

    let mut version = DefaultHasher::new();
    let mut code = String::from("const FILES: &[(&str, &[u8])] = &[\n");
    for (name, path) in assets {
        fs::read(&path)?.hash(&mut version);
        writeln!(code, "    ({name:?}, include_bytes!({path:?})),")?;
    }
    writeln!(code, "];\nconst BASE: &str = \"/assets/{:016x}\";", version.finish())?;
    Ok(fs::write(out.join("assets.rs"), code)?)
}

fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files(&path)?);
        } else if !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}
