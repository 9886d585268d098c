//! Writes cases in the forms that people and test tools take.

mod cells;
mod csv;
mod gherkin;
mod xlsx;

use proviso_domain::{Acceptance, CaseFormat};

pub use cells::{Column, column};
pub use xlsx::sheet;

pub const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

pub struct Export {
    pub file_name: String,
    pub media_type: &'static str,
    pub content: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(
        "Xray imports at most {} tests at a time, and there are {cases}; ask for each part, from 1 to {parts}",
        CaseFormat::XRAY_PART
    )]
    NeedsParts { cases: usize, parts: usize },
    #[error("there is no part {part}: this export has {parts}")]
    NoSuchPart { part: usize, parts: usize },
    #[error("cannot write the JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("cannot write the CSV: {0}")]
    Csv(#[from] ::csv::Error),
    #[error("cannot write the workbook: {0}")]
    Xlsx(#[from] rust_xlsxwriter::XlsxError),
}

/// `part` counts from 1, and is needed only where the cases take more than one file.
pub fn export(acceptance: &Acceptance, format: CaseFormat, part: Option<usize>) -> Result<Export, ExportError> {
    let cases = acceptance.cases.as_slice();
    let parts = format.parts(cases.len());
    let part = match part {
        None if parts > 1 => return Err(ExportError::NeedsParts { cases: cases.len(), parts }),
        Some(part) if part == 0 || part > parts => return Err(ExportError::NoSuchPart { part, parts }),
        part => part.unwrap_or(1),
    };
    const CSV: &str = "text/csv; charset=utf-8";
    let (file_name, media_type, content) = match format {
        CaseFormat::Json => {
            ("cases.json".into(), "application/json", (serde_json::to_string_pretty(cases)? + "\n").into_bytes())
        }
        CaseFormat::Csv => ("cases.csv".into(), CSV, csv::plain(cases)?),
        CaseFormat::TestRail => ("cases-testrail.csv".into(), CSV, csv::testrail(cases)?),
        CaseFormat::Xray => {
            let name = if parts > 1 { format!("cases-xray-{part}.csv") } else { "cases-xray.csv".into() };
            (name, CSV, csv::xray(cases.chunks(CaseFormat::XRAY_PART).nth(part - 1).unwrap_or_default())?)
        }
        CaseFormat::Xlsx => ("cases.xlsx".into(), XLSX, xlsx::workbook(acceptance)?),
        CaseFormat::Gherkin => {
            ("cases.feature".into(), "text/plain; charset=utf-8", gherkin::feature(acceptance).into_bytes())
        }
    };
    Ok(Export { file_name, media_type, content })
}
