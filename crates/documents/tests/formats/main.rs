//! Every file here is built by its test, in the way that the real program writes it.

mod bundles;
mod diagrams;
mod docx;
mod html;
mod pdf;
mod sheets;
mod specifications;
mod text;

use std::io::{Cursor, Write};

use proviso_documents::{read_document, to_markdown};
use proviso_domain::Document;
use zip::write::SimpleFileOptions;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

fn read(name: &str, content: impl AsRef<[u8]>) -> String {
    to_markdown(&read_document(name, content.as_ref()).unwrap())
}

fn refusal(name: &str, content: impl AsRef<[u8]>) -> String {
    read_document(name, content.as_ref()).unwrap_err().to_string()
}

/// How the first passage with these words is cited.
fn cited(name: &str, content: impl AsRef<[u8]>, words: &str) -> String {
    let mut document: Document = read_document(name, content.as_ref()).unwrap();
    let passages = document.passages_mut().into_iter().filter(|passage| passage.text.contains(words));
    let passage = passages.min_by_key(|passage| passage.id).unwrap();
    passage.position_at(passage.text.find(words).unwrap()).cite(name)
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
