//! The Java adapter.

mod dialect;
mod idiom;
mod kit;
mod outline;
mod spelling;
mod testing;

use proviso_domain::CodeType;

use crate::common::{Sources, Vocabulary};
use crate::layout::Site;
use crate::scripts::Idiom;
use crate::syntax::SourceFile;
use crate::{Ecosystem, Language, LanguageError, Reading};

pub struct Java;

impl Language for Java {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem {
            name: "Java",
            table: "java",
            options: &["build", "format"],
            manifests: &["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
            shares_a_copy: false,
        }
    }

    fn is_source(&self, path: &str) -> bool {
        path.ends_with(".java") && !path.ends_with("-info.java") && !path.contains("/resources/")
    }

    fn grammar(&self, _: &str) -> tree_sitter::Language {
        tree_sitter_java::LANGUAGE.into()
    }

    fn idiom(&self) -> &'static dyn Idiom {
        &Self
    }

    fn read(&self, site: Site) -> Result<Reading, LanguageError> {
        Ok(read(&site)?.into_reading(site, kit::JavaKit::prepare))
    }
}

fn read(site: &Site) -> Result<Sources, LanguageError> {
    let parse = |path, text| SourceFile::parse(path, text, Java.grammar(""), "Java");
    Sources::read(&site.root, site.files(), &Java, &vocabulary(), parse, outline::read)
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
