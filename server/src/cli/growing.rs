//! The commands that need no document: `generalize`, `evolve` and `tune`.

use std::io::stdout;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use proviso_domain::{Conclusion, EvolveOptions, GeneralizeOptions, RunOptions, counted};
use proviso_engine::{Epoch, Repositories};

use super::check::{EXIT_CODES, Run};
use super::documents::read_knowledge;
use super::{environment, print, progress, replace};

#[derive(Args)]
#[command(after_help = EXIT_CODES, mut_arg("docs", |docs| docs.required(false)))]
pub struct Generalize {
    #[command(flatten)]
    run: Run,
    /// Grow only this test, given by its name or as FILE::NAME; may repeat
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// How many changes to each focal function tell its instances apart [default: 24]
    #[arg(long, value_name = "N")]
    mutants: Option<usize>,
}

#[derive(Args)]
#[command(after_help = EXIT_CODES, mut_arg("docs", |docs| docs.required(false)))]
pub struct Evolve {
    #[command(flatten)]
    run: Run,
    /// Search only this file or folder, relative to the repository; may repeat
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// The budget for each file
    #[arg(long, value_name = "N", default_value_t = EvolveOptions::SECONDS)]
    seconds: u32,
    /// Stop after this many candidates instead; with the same seed, that repeats a run
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    evaluations: Option<usize>,
    /// Where the search's chance starts
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Take no seeds and no helpers from the repository's own tests
    #[arg(long)]
    without_own_tests: bool,
}

#[derive(Args)]
pub struct Tune {
    /// The knowledge file whose reviewed templates are learnt from, and in which the rules are stored
    #[arg(long, value_name = "FILE")]
    knowledge: PathBuf,
    /// A repository that holds the templates' tests; may repeat
    #[arg(long, value_name = "DIR", required = true)]
    repo: Vec<PathBuf>,
    /// How many times to go through the examples
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=20))]
    epochs: u8,
    /// Decides which examples are kept apart
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Generalize {
    pub async fn run(self) -> Result<Conclusion> {
        let generalize = Some(GeneralizeOptions { tests: self.test, mutants: self.mutants });
        self.run.start(RunOptions { generalize, ..RunOptions::default() }, None).await
    }
}

impl Evolve {
    pub async fn run(self) -> Result<Conclusion> {
        let Self { run, file: files, seconds, evaluations, seed, without_own_tests } = self;
        let evolve = Some(EvolveOptions { files, seconds, evaluations, seed, without_own_tests });
        run.start(RunOptions { evolve, ..RunOptions::default() }, None).await
    }
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let (mut knowledge, aides) = (read_knowledge(&self.knowledge)?, environment::reader(&progress::monitor())?);
        let tuning =
            proviso_engine::tune(&aides, &mut knowledge, &Repositories::of(&self.repo), self.epochs.into(), self.seed)?;
        replace(&self.knowledge, &proviso_engine::write_knowledge(&knowledge))?;

        let (learnt, apart) = (counted(tuning.learnt_from, "template"), tuning.kept_apart);
        let mut text =
            format!("Learnt from {learnt}, and scored on {apart} kept apart.\n\nepoch  precision  recall    F1\n");
        for (at, Epoch { precision, recall, f1, .. }) in tuning.epochs.iter().enumerate() {
            text += &format!(
                "{at:>5}  {precision:>9.2}  {recall:>6.2}  {f1:.2}{}\n",
                if at == tuning.best { "  best" } else { "" }
            );
        }
        text += &match tuning.best {
            0 => "\nNo epoch did better than the rules that the project had, so those stay.\n".into(),
            best => format!("\nThe rules of epoch {best} are stored in {}:\n", self.knowledge.display()),
        };
        text.extend(knowledge.variation_rules.iter().map(|rule| format!("- {}\n", progress::printable(rule))));
        print(stdout(), &text)
    }
}
