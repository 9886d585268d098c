//! Build constraints: which files the toolchain builds on this machine, with the tags of `proviso.toml`.

use std::env::consts;
use std::iter::Peekable;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 \
    solaris wasip1 windows zos";
const ARCHITECTURES: &str = "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x \
    sparc64 wasm";
const MAX_EXPRESSION_BYTES: usize = 1000;

/// Whether a name such as `poll_windows.go` lets the file be built.
pub fn allow_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.split('.').next().unwrap_or(name);
    let suffixes: Vec<&str> = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect();
    let among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    match suffixes[..] {
        [.., system, last] if among(SYSTEMS, system) && among(ARCHITECTURES, last) => holds(system) && holds(last),
        [.., last] if among(SYSTEMS, last) || among(ARCHITECTURES, last) => holds(last),
        _ => true,
    }
}

pub fn allow_text(text: &str, tags: &[String]) -> bool {
    let Some(expression) = build_line(text).filter(|line| line.len() <= MAX_EXPRESSION_BYTES) else { return true };
    let spaced = ["(", ")", "!", "&&", "||"]
        .iter()
        .fold(expression.to_owned(), |text, symbol| text.replace(symbol, &format!(" {symbol} ")));
    any(&mut spaced.split_whitespace().peekable(), tags)
}

/// The expression after `//go:build`.
pub fn build_line(text: &str) -> Option<&str> {
    header(text).find_map(|line| line.strip_prefix("//go:build "))
}

pub fn is_generated(text: &str) -> bool {
    header(text).any(|line| line.starts_with("// Code generated ") && line.ends_with(" DO NOT EDIT."))
}

/// The lines above the package clause.
fn header(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).take_while(|line| !line.starts_with("package "))
}

fn any<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, tags: &[String]) -> bool {
    let mut value = all(tokens, tags);
    while tokens.next_if_eq(&"||").is_some() {
        value |= all(tokens, tags);
    }
    value
}

fn all<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, tags: &[String]) -> bool {
    let mut value = term(tokens, tags);
    while tokens.next_if_eq(&"&&").is_some() {
        value &= term(tokens, tags);
    }
    value
}

fn term<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, tags: &[String]) -> bool {
    match tokens.next() {
        Some("!") => !term(tokens, tags),
        Some("(") => {
            let value = any(tokens, tags);
            tokens.next();
            value
        }
        tag => tag.is_some_and(|tag| holds(tag) || tags.iter().any(|own| own == tag)),
    }
}

fn holds(tag: &str) -> bool {
    let system = if consts::OS == "macos" { "darwin" } else { consts::OS };
    let architecture = match consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        same => same,
    };
    [system, architecture, "unix", "gc", "cgo"].contains(&tag) || tag.starts_with("go1.")
}
