//! One run: index, prepare, bind, probe, test, judge.

use proviso_author::Workplace;
use proviso_domain::{
    Checked, Code, Document, EvolveOptions, Knowledge, Monitor, RunEvent, RunOptions, Stage, counted,
};
use proviso_languages::{Bench, Codebase, LanguageError, Repositories, Setup, Shortcuts};
use proviso_retrieval::Meanings;
use proviso_review::{follow_renames, retriage};

use crate::change::{Base, Focus};
use crate::evolving::{Evolving, Surroundings};
use crate::growing::Sources;
use crate::plan::Expanded;
use crate::reach::Reach;
use crate::testing::Testing;
use crate::{Aides, EngineError, index_code};

const MAX_MUTANTS: usize = 1000;
const MAX_EVALUATIONS: usize = 100_000_000;

/// Checks a repository against the knowledge, with the built-in engine alone. The repository is only read.
pub fn check(
    knowledge: &Knowledge,
    repositories: &Repositories,
    setup: &Setup,
    monitor: &Monitor,
) -> Result<Checked, EngineError> {
    let (aides, options) = (&Aides::default(), &RunOptions::default());
    Check { aides, documents: &[], repositories, base: None, setup, options, monitor }.run(knowledge)
}

/// A run, with all that it may call on.
pub struct Check<'a> {
    pub aides: &'a Aides,
    pub documents: &'a [Document],
    pub repositories: &'a Repositories,
    /// With one, only the change since then is checked.
    pub base: Option<&'a Base>,
    pub setup: &'a Setup,
    pub options: &'a RunOptions,
    pub monitor: &'a Monitor,
}

impl Check<'_> {
    /// A model adds what it can first. From there on it is the same run as one without a model.
    pub fn run(&self, knowledge: &Knowledge) -> Result<Checked, EngineError> {
        let Self { aides, documents, repositories, base, setup, options, monitor } = *self;
        check_options(options)?;
        let (code, mut bench) = open(repositories, setup, !knowledge.scenarios.is_empty(), monitor)?;
        let (mut knowledge, meanings) = (knowledge.clone(), Meanings::new(aides.embedder.as_deref()));
        // A base that has no code yet makes all of it new.
        let earlier = base.map(|base| index_code(&base.repositories).unwrap_or_default());
        let renames = follow_renames(&mut knowledge, &code, earlier.as_ref());
        if let Some(author) = aides.author.as_ref().filter(|_| !documents.is_empty()) {
            stage(monitor, Stage::Study, || {
                let before = author.model.spent();
                let workplace = Workplace { code: &code, bench: bench.as_mut(), isolation: setup.isolation };
                author.study(documents, &mut knowledge, workplace, &meanings)?;
                let bindings = knowledge.bindings.iter().filter(|binding| binding.review.is_by_model()).count();
                let found =
                    format!("{}, {}", counted(knowledge.suspicions.len(), "suspicion"), counted(bindings, "driver"));
                Ok((format!("{found}; {}", author.model.spent().since(before)), ()))
            })?;
            // Its new rules may displace some of the engine's, now as in any later run.
            knowledge = crate::analyse(documents, &knowledge)?;
        }
        let change =
            base.zip(earlier).map(|(base, earlier)| (base, Reach::between(&earlier, &code, &base.changed_files)));
        let focus = change.as_ref().map(|(base, reach)| Focus::on_change(reach, &knowledge, &base.knowledge));

        let mut evolving = Evolving::choose(&code, options.evolve.as_ref())?;
        let sources = Sources::read(&code, &knowledge, options.generalize.as_ref())?;
        let mut growth = sources.grow(aides, &mut knowledge, bench.as_mut(), monitor)?;
        let mut explore = |expanded: &[Expanded<'_>], bench: &mut dyn Bench| {
            let mut departures = growth.link(expanded, &knowledge, bench)?;
            let around = Surroundings { aides, code: &code, knowledge: &knowledge, monitor };
            departures.extend(evolving.run(around, expanded, bench)?);
            Ok(departures)
        };
        let (claims, focus) = (&proviso_review::claims(documents, &knowledge), &focus.unwrap_or_default());
        let testing = Testing { code: &code, claims, meanings: &meanings, options, focus, monitor };
        let mut checked = match knowledge.rules.is_empty()
            && claims.is_empty()
            && (options.needs_no_documents() || !knowledge.templates.is_empty())
        {
            true => explore(&[], bench.as_mut()).map(|_| testing.without_rules(&knowledge))?,
            false => testing.run(&knowledge, bench.as_mut(), &mut explore)?,
        };
        let renamed = renames.iter().map(|it| format!("{} is now {}, and its tests have followed it.", it.from, it.to));
        checked.report.warnings.extend(renamed);
        checked.report.renames = renames;
        if let Some((base, reach)) = change {
            base.compare(&mut checked, reach, setup, monitor)?;
        }
        growth.finish(&mut checked, bench.as_mut(), monitor)?;
        evolving.finish(&mut checked);
        retriage(&mut checked.report, &checked.knowledge, crate::today());
        let unranked = meanings
            .failure()
            .map(|cause| format!("Functions were found by their words alone, with no embeddings: {cause}"));
        checked.report.warnings.splice(..0, aides.warnings().into_iter().chain(unranked));
        checked.report.model = aides.spent();
        Ok(checked)
    }
}

/// Refuses now what no run could do.
pub fn check_options(options: &RunOptions) -> Result<(), EngineError> {
    let refuse = |what: &str, most: usize| Err(EngineError::Invalid(format!("{what} must be from 1 to {most}")));
    let (mutants, search) = (options.generalize.as_ref().and_then(|it| it.mutants), options.evolve.as_ref());
    if mutants.is_some_and(|count| !(1..=MAX_MUTANTS).contains(&count)) {
        refuse("the mutants of a function", MAX_MUTANTS)
    } else if search.is_some_and(|it| !(1..=EvolveOptions::MAX_SECONDS).contains(&it.seconds)) {
        refuse("the seconds for a file", EvolveOptions::MAX_SECONDS as usize)
    } else if search.and_then(|it| it.evaluations).is_some_and(|count| !(1..=MAX_EVALUATIONS).contains(&count)) {
        refuse("the evaluations for a file", MAX_EVALUATIONS)
    } else {
        Ok(())
    }
}

/// Indexes the repositories and prepares scratch copies of them.
pub fn open(
    repositories: &Repositories,
    setup: &Setup,
    has_run_before: bool,
    monitor: &Monitor,
) -> Result<(Code, Box<dyn Bench>), LanguageError> {
    let shortcuts = &Shortcuts { cache_dir: Some(setup.cache_dir.clone()), has_run_before };
    let codebase =
        stage(monitor, Stage::Index, || Codebase::read_with(repositories, shortcuts).map(|it| (it.summary(), it)))?;
    stage(monitor, Stage::Prepare, || codebase.prepare(setup, monitor).map(|it| (it.1.summary(), it)))
}

pub(crate) fn stage<T>(
    monitor: &Monitor,
    stage: Stage,
    work: impl FnOnce() -> Result<(String, T), LanguageError>,
) -> Result<T, LanguageError> {
    if monitor.is_cancelled() {
        return Err(LanguageError::Cancelled);
    }
    monitor.emit(RunEvent::Started { stage });
    let (summary, result) = work()?;
    monitor.emit(RunEvent::Finished { stage, summary });
    Ok(result)
}
