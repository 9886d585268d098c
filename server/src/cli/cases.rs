//! `proviso cases`: acceptance cases from the documents alone.

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use clap::builder::styling::AnsiColor;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use proviso_domain::{CaseFormat, Combine, Conclusion};

use super::documents::{Sources, consult};
use super::{complain, warn, write};

#[derive(Args)]
#[command(
    after_help = "Coverage goes to standard error. Exit codes: 0 cases were written, 2 error, 3 there is no case."
)]
pub struct Cases {
    #[command(flatten)]
    sources: Sources,
    /// testrail and xray are CSV for those tools' importers [default: by the extension of --out, else json]
    #[arg(long, value_parser = PossibleValuesParser::new(CaseFormat::ALL.map(CaseFormat::name))
        .try_map(|name| CaseFormat::named(&name).ok_or("no such format")))]
    format: Option<CaseFormat>,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Try every pair of a row's values, or their full product
    #[arg(long, default_value = "pairwise", value_parser = PossibleValuesParser::new(["pairwise", "full"])
        .map(|name| if name == "full" { Combine::Full } else { Combine::Pairwise }))]
    combine: Combine,
    /// Which thousand cases to write, where Xray cannot import them all at once
    #[arg(long, value_name = "N")]
    part: Option<usize>,
}

impl Cases {
    pub fn run(self) -> Result<Conclusion> {
        let format = self.format.or_else(|| format_of(self.out.as_ref()?)).unwrap_or(CaseFormat::Json);
        let is_unreadable = format == CaseFormat::Xlsx && self.out.is_none() && stdout().is_terminal();
        ensure!(!is_unreadable, "a workbook cannot be shown on a terminal; add --out cases.xlsx");
        let (documents, previous) = self.sources.read()?;
        if let Some(out) = &self.out {
            ensure!(!self.sources.include(out, &documents), "{} is an input; choose another --out", out.display());
        }
        let knowledge = match consult(&documents, &previous)? {
            Ok(knowledge) => knowledge,
            Err(no_requirements) => {
                complain(AnsiColor::Red, "error", no_requirements);
                return Ok(Conclusion::NothingChecked);
            }
        };
        let acceptance = proviso_engine::acceptance(&knowledge, self.combine);
        let content = proviso_engine::export(&acceptance, format, self.part)?.content;
        match &self.out {
            Some(out) => {
                std::fs::write(out, content).map_err(|error| anyhow!("cannot write {}: {error}", out.display()))?;
            }
            None => write(stdout(), &content)?,
        }

        anstream::eprintln!("{}", proviso_engine::coverage_summary(&acceptance));
        acceptance.notes.iter().for_each(warn);
        if acceptance.cases.is_empty() {
            complain(AnsiColor::Red, "error", "there is no case; write a rule, and pass it with --knowledge");
            return Ok(Conclusion::NothingChecked);
        }
        Ok(Conclusion::Clean)
    }
}

fn format_of(file: &Path) -> Option<CaseFormat> {
    match file.extension()?.to_str()?.to_lowercase().as_str() {
        "feature" => Some(CaseFormat::Gherkin),
        extension => CaseFormat::named(extension),
    }
}
