//! The Java adapter.

mod dialect;
mod kit;
mod outline;
mod spelling;
mod testing;

use std::path::Path;

use proviso_domain::{CodeIndex, CodeType, Monitor};

use crate::common::{CommonBench, Sources, Vocabulary, Workshop, files_under};
use crate::syntax::SourceFile;
use crate::{Bench, Language, LanguageError, Setup};

pub struct Java;

impl Language for Java {
    fn name(&self) -> &'static str {
        "Java"
    }

    fn is_source(&self, path: &str) -> bool {
        path.ends_with(".java") && !path.ends_with("-info.java") && !path.contains("/resources/")
    }

    fn index(&self, repository: &Path) -> Result<CodeIndex, LanguageError> {
        Ok(read(repository)?.catalog.index)
    }

    fn prepare(&self, repository: &Path, setup: &Setup, monitor: &Monitor) -> Result<Box<dyn Bench>, LanguageError> {
        let (sources, mut workshop) = (read(repository)?, Workshop::open(repository, setup, monitor)?);
        let (kit, summary) = kit::JavaKit::prepare(&mut workshop, &sources.outlines)?;
        Ok(Box::new(CommonBench::new(workshop, kit, sources.catalog, summary)))
    }
}

fn read(root: &Path) -> Result<Sources, LanguageError> {
    let parse = |path, text| SourceFile::parse(path, text, tree_sitter_java::LANGUAGE.into(), "Java");
    Sources::read(root, files_under(root), &Java, &vocabulary(), parse, outline::read)
}

fn vocabulary() -> Vocabulary {
    let (whole, real) = (|width: &str| CodeType::Integer(width.into()), |width: &str| CodeType::Float(width.into()));
    let plain = [
        (["int", "Integer"], whole("int")),
        (["long", "Long"], whole("int64")),
        (["short", "Short"], whole("int16")),
        (["double", "Double"], real("float64")),
        (["float", "Float"], real("float32")),
        (["boolean", "Boolean"], CodeType::Bool),
        (["String", "CharSequence"], CodeType::Text),
    ];
    let plain = plain.into_iter().flat_map(|(names, ty)| names.map(|name| (name, ty.clone())));
    let instants = ["LocalDate", "LocalDateTime", "ZonedDateTime", "OffsetDateTime", "Clock"]
        .map(|name| (name, CodeType::Instant));
    let libraries = [
        "BigDecimal",
        "RoundingMode",
        "LocalDate",
        "LocalDateTime",
        "Duration",
        "ZoneOffset",
        "YearMonth",
        "UUID",
        "Math",
        "Currency",
    ];
    Vocabulary {
        plain: plain.chain([("Instant", CodeType::Instant), ("Duration", CodeType::Duration)]).collect(),
        special: instants
            .into_iter()
            .chain([("BigDecimal", real("decimal")), ("LocalTime", CodeType::Duration)])
            .collect(),
        libraries: libraries.map(|name| (name, name)).into(),
        is_duck_typed: false,
        guide: include_str!("guide.md"),
    }
}
