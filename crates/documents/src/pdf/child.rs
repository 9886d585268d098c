//! A PDF can make its parser loop, overflow or fill the memory, so a process of its own reads it.

use std::io::{self, BufWriter, Read as _, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use proviso_domain::Block;
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::error::{Fault, Read};

/// The one argument with which the program must call [`read_pdf_for_parent`].
pub const READ_PDF: &str = "--read-pdf-for-parent";
const MAX_SECONDS: u64 = 300;
const MAX_GIB: u64 = 3;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Until this is called, PDFs are read in the caller's own process.
pub fn read_pdfs_in(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

pub fn read(bytes: &[u8]) -> Read<Vec<Block>> {
    let Some(program) = PROGRAM.get() else { return super::read_here(bytes) };
    let answer = ask(program, bytes).map_err(|cause| Fault::Unread(cause.to_string()))?;
    let exhausted = || Fault::Limit(format!("{MAX_SECONDS} seconds and {MAX_GIB} GiB of memory to read it"));
    serde_json::from_slice(&answer).map_err(|_| exhausted())?
}

fn ask(program: &Path, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut command = Command::new(program);
    let mut child = command.arg(READ_PDF).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let sent = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(bytes));
    let output = child.wait_with_output()?;
    sent.map(|()| output.stdout)
}

/// From standard input to standard output.
pub fn read_pdf_for_parent() -> io::Result<()> {
    for (resource, most) in [(Resource::Cpu, MAX_SECONDS), (Resource::Data, MAX_GIB << 30), (Resource::Core, 0)] {
        // It fails only where a lower limit already holds.
        let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let mut output = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut output, &super::read_here(&bytes))?;
    output.flush()
}
