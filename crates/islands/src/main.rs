//! Runs wasm-bindgen as a library, so that it always matches the locked version and nothing has to be installed.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, out] = arguments.as_slice() else { bail!("usage: proviso-islands WASM_FILE OUT_DIR") };
    Bindgen::new()
        .input_path(wasm)
        .out_name("app")
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(out)
}
