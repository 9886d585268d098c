# shellcheck shell=bash
# Set-up that the scripts share. Each `need_*` installs what is missing, or says in one line what to install.
# Nothing here writes to standard output or reads standard input: both belong to the command that follows.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# What had to be installed without a package manager's rights.
tools=$root/.tools
target=${CARGO_TARGET_DIR:-$root/target}
[[ $target == /* ]] || target=$PWD/$target
export CARGO_TARGET_DIR=$target

for folder in "${CARGO_HOME:-${HOME:-}/.cargo}/bin" /usr/local/go/bin; do
  [[ -d $folder && :$PATH: != *:$folder:* ]] && PATH=$PATH:$folder
done
for folder in "$tools"/*/bin; do
  [[ -d $folder && :$PATH: != *:$folder:* ]] && PATH=$folder:$PATH
done

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
# 2 is Proviso's own exit code for an error; 1 would read as "findings".
die() { say "error: $*"; exit 2; }

from_apt() {
  local as_root=()
  have apt-get || return
  if ((EUID != 0)); then
    have sudo && sudo -n true 2>/dev/null || return
    as_root=(sudo -n)
  fi
  say "Installing $* with apt-get"
  local apt=(${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  { "${apt[@]}" update || true; "${apt[@]}" install -y --no-install-recommends "$@"; } </dev/null >&2
}

# from_conda NAME PACKAGE...: installs into .tools/NAME.
from_conda() {
  local prefix=$tools/$1
  shift
  have micromamba || return
  say "Installing $* from conda-forge into $prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" </dev/null >&2 || return
  PATH=$prefix/bin:$PATH
}

# With the browser's target, which conda-forge has from 1.96 on.
rust_from_conda() { from_conda rust rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0; }

has_rust() {
  local wanted found
  wanted=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' "$root/Cargo.toml")
  found=$(cd "$root" && cargo --version 2>/dev/null | cut -d. -f2) && ((${found:-0} >= wanted))
}

need_rust() {
  have cc || from_apt build-essential || die "install a C compiler (Debian: build-essential)"
  has_rust || rust_from_conda || die "install Rust 1.95 or later, from https://rustup.rs"
}

has_wasm_target() { [[ -d $(cd "$root" && rustc --print target-libdir --target wasm32-unknown-unknown) ]]; }

# Fails, rather than exits, because Proviso works without it.
get_wasm_target() {
  has_wasm_target ||
    { have rustup && (cd "$root" && rustup target add wasm32-unknown-unknown >&2) && has_wasm_target; } ||
    rust_from_conda
}

# What a run needs. Proviso explains a missing one itself, so that is no reason to stop here.
get_run_tools() {
  have git || from_apt git || say "warning: install git to connect repositories by URL"
  have go || from_conda go go-nocgo || from_apt golang-go || say "warning: install Go to test Go code, from https://go.dev/dl"
  [[ $(uname) != Linux ]] || have bwrap || from_apt bubblewrap || from_conda bubblewrap bubblewrap ||
    say "warning: install bubblewrap, the sandbox that tests run in"
}

# Fails, rather than exits, because only rules with conditions across inputs need it.
get_z3() { have z3 || from_apt z3 || from_conda z3 libz3; }

# Into $linters, which stays off PATH because it has a Python of its own. New versions bring new complaints.
need_python_linters() {
  local ruff=0.17.8 mypy=2.5.0
  linters=$tools/python/ruff-$ruff-mypy-$mypy/bin
  [[ -x $linters/ruff && -x $linters/mypy ]] ||
    { python3 -m venv --clear "${linters%/bin}" && "$linters/pip" install --quiet "ruff==$ruff" "mypy==$mypy"; } </dev/null >&2 ||
    (rm -rf "${linters%/bin}" && from_conda "python/ruff-$ruff-mypy-$mypy" "ruff=$ruff" "mypy=$mypy") ||
    die "install Python 3.11 or later, with venv (Debian: python3-venv)"
}

need_node_modules() {
  have npm || from_conda node nodejs || die "install Node.js 20 or later, from https://nodejs.org"
  [[ $root/end2end/node_modules/.package-lock.json -nt $root/end2end/package-lock.json ]] ||
    (cd "$root/end2end" && npm ci --no-audit --no-fund >&2)
}

# For the tests of the adapters. Debian's Gradle is too old for its own JDK.
need_toolchains() {
  python3 -c 'import ensurepip' 2>/dev/null || from_apt python3-venv || from_conda python3 python || die "install Python 3.9 or later, with venv"
  have javac || from_apt default-jdk-headless || from_conda jdk openjdk=17 || die "install a JDK, 17 or later"
  have mvn || from_apt maven || from_conda maven --no-deps maven || die "install Maven"
  have gradle || from_conda gradle --no-deps gradle || die "install Gradle 8 or later, from https://gradle.org/install"
}

# Debian keeps the server's programs off PATH.
has_postgres() {
  local folder
  for folder in /usr/lib/postgresql/*/bin; do
    [[ -d $folder ]] && PATH=$PATH:$folder
  done
  have initdb
}

need_postgres() {
  has_postgres || { from_apt postgresql && has_postgres; } || from_conda postgres postgresql || die "install PostgreSQL 14 or later"
}

need_chromium() {
  [[ -n ${CHROMIUM:-} ]] && return
  local name
  for name in chromium chromium-browser google-chrome; do
    CHROMIUM=$(command -v "$name") && export CHROMIUM && return
  done
  from_apt chromium fonts-liberation && CHROMIUM=$(command -v chromium) && export CHROMIUM && return
  die "install Chromium, or set CHROMIUM to the path of Chrome"
}

# Cargo reads .cargo/config.toml from where it is started.
build() { (cd "$root" && cargo --locked "$@" </dev/null >&2) || die "the build failed"; }
