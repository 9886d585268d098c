//! Reads tests as seeds, and binds what they import.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::Arguments;
use proviso_plans::script::{Script, Term};

use super::Session;
use crate::LanguageError;
use crate::arena::{Arena, Import, seeds};
use crate::common::Writer;
use crate::scripts::parse;
use crate::syntax::SourceFile;
use crate::text::Names;

const MAX_SEED_FILES: usize = 12;

impl Session<'_> {
    pub(super) fn seeds_of_tests(&mut self) -> Result<Vec<Script>, LanguageError> {
        let (index, target) = (&self.bench.catalog.index, &self.originals[0].path);
        let holders: HashSet<_> = index.functions.values().map(|it| &it.listing.file).collect();
        let names = index.functions.values().filter(|it| it.listing.file == *target).map(|it| it.name()).collect_vec();
        let tests = index.files.iter().filter(|it| !holders.contains(it) && !it.contains("evolved"));
        // First those that import the file, then those that call its names. The rest may show how its objects are made.
        let stem = crate::text::name_of(target).split('.').next().unwrap_or_default();
        let shared = |text: &str| names.iter().filter(|name| text.contains(&format!("{name}("))).count();
        let read = tests.map(|path| (path, self.bench.workshop.read(path)));
        let near = read.k_largest_by_key(4 * MAX_SEED_FILES, |(path, text)| (text.contains(stem), shared(text), *path));
        let ranked = near.filter_map(|(path, text)| {
            let file = parse(path, &text)?;
            let imports = self.habitat.imports(&file);
            let is_related =
                imports.iter().any(|it| self.near.contains(&it.from) || crate::common::is_in_tests(&it.from));
            let rank = (imports.iter().any(|it| it.from == *target), shared(&text));
            (is_related || rank.1 > 0).then_some((std::cmp::Reverse(rank), file))
        });
        let files = ranked.sorted_by_key(|(rank, _)| *rank).take(MAX_SEED_FILES).map(|(_, file)| file).collect_vec();
        files.iter().map(|file| self.read_seeds(file)).flatten_ok().collect()
    }

    pub(super) fn seed_of_driver(
        &mut self,
        driver: usize,
        arguments: &Arguments,
    ) -> Result<Option<Script>, LanguageError> {
        let (driver, bench) = (&self.drivers[driver].0, &*self.bench);
        let written = bench.function(driver).ok().and_then(|function| {
            let dialect = bench.kit.dialect(function);
            let mut w = Writer::new(&bench.catalog, &*dialect, function, &self.placement.file);
            let name = w.top.claim("drive");
            let closure = w.driver(&name, driver).ok()?;
            let (source, body) = (
                dialect.driver(&mut w, closure),
                w.test_body(&name, driver, arguments, &proviso_domain::Assertion::Accepted).ok()?,
            );
            let test = crate::common::Test {
                comments: Vec::new(),
                name: dialect.test_name("seed", "case", 1),
                body,
                skipped: None,
            };
            Some(dialect.file(&mut w, "", &[("seed".into(), source, vec![test])]))
        });
        Ok(written.map(|text| self.seeds_in(&text)).transpose()?.and_then(|mut all| all.pop()))
    }

    pub(super) fn read_seeds(&mut self, file: &SourceFile) -> Result<Vec<Script>, LanguageError> {
        let (mut scripts, mut renames, mut fresh) = (seeds::seeds(file), HashMap::new(), Vec::new());
        let used: HashSet<_> = scripts.iter().flatten().flat_map(|it| it.term.names()).map(String::from).collect();
        let mut names = Names(self.imports.keys().cloned().collect());
        for import in self.habitat.imports(file).into_iter().filter(|it| used.contains(&it.local)) {
            let known = self
                .imports
                .values()
                .find(|it| (&it.from, &it.member) == (&import.from, &import.member) && !it.local.is_empty());
            let local = known.map_or_else(|| names.claim(&import.local), |it| it.local.clone());
            renames.insert(import.local.clone(), Term::name(&local));
            fresh.extend(known.is_none().then_some(Import { local, ..import }));
        }
        let (own, foreign): (Vec<_>, Vec<_>) =
            fresh.into_iter().partition(|it| self.bench.catalog.index.files.contains(&it.from));
        self.bind(foreign, false)?;
        self.bind(own.clone(), true)?;
        // What else the tests' helpers offer is as useful as what this one takes.
        for from in own.into_iter().map(|it| it.from).filter(|it| crate::common::is_in_tests(it)).unique() {
            self.exports_of(&from)?.ok();
        }
        scripts.iter_mut().flatten().for_each(|step| step.term.substitute(&renames));
        Ok(scripts)
    }
}
