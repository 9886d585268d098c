//! What a proposed change would do, with nothing stored and no code run.

use itertools::Itertools;
use proviso_documents::{DocumentError, Fault, read_document};
use proviso_domain::{Changes, Document, Knowledge};

use crate::EngineError;

const NAME: &str = "the proposed change";

/// `text` is Markdown. What it strikes through, as `~~this~~`, is to be removed.
pub fn preview_change(documents: &[Document], knowledge: &Knowledge, text: &str) -> Result<Changes, EngineError> {
    let read = |text: &str| match read_document(NAME, text.as_bytes()) {
        Err(DocumentError::Refused { fault: Fault::Empty, .. }) => Ok(Vec::new()),
        read => read.map(|document| vec![document]).map_err(|error| EngineError::Invalid(error.to_string())),
    };
    let (proposal, struck) = (read(text)?, read(&text.split("~~").skip(1).step_by(2).join("\n\n"))?);
    if proposal.is_empty() && struck.is_empty() {
        return Err(EngineError::Invalid(format!("{NAME} is empty")));
    }
    Ok(proviso_review::preview_change(documents, knowledge, &proposal, &struck)?)
}
