//! Has Maven or Gradle build the repository and name its class paths. From there on, only the JDK is needed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;
use proviso_domain::{Function, TestFile, TestName, counted};
use proviso_sandbox::Job;
use proviso_words::capitalised;

use super::dialect::JavaDialect;
use super::testing::JUnit;
use crate::common::{Dialect, Faults, Kit, Outline, Placement, Sources, Workshop, files_under, messages};
use crate::syntax::folder_of;
use crate::text::{command_in, in_folder, name_of};
use crate::{Fault, LanguageError};

const CLASSPATH: &str = ".proviso-classpath";
const CLASSES: &str = ".proviso/classes";
/// Java ignores TMPDIR, and not every sandbox has a /tmp.
const TEMPORARY: &str = ".proviso/tmp";
const WORKER: &str = ".proviso/ProvisoWorker.java";
const INIT_SCRIPT: &str = ".proviso/classpath.gradle";
/// Checks of style and history, which say nothing of whether the code builds.
const SKIPPED: &str = "enforcer checkstyle rat spotless.check spotless.apply license animal.sniffer jacoco maven.gitcommitid maven.buildNumber";
/// Most of a short run is the start of the JVM.
const QUICK: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"];

pub struct JavaKit {
    home: PathBuf,
    /// By the folder of each module that built.
    classpaths: BTreeMap<String, String>,
}

impl JavaKit {
    pub(super) fn prepare(
        workshop: &mut Workshop,
        Sources { outlines, .. }: &Sources,
    ) -> Result<(Self, String), LanguageError> {
        let javac = env::var_os("JAVA_HOME")
            .map(|home| Path::new(&home).join("bin/javac"))
            .filter(|it| it.exists())
            .or(which::which("javac").ok());
        let home = javac.and_then(|it| Some(it.canonicalize().ok()?.ancestors().nth(2)?.to_owned()));
        let home = home.ok_or_else(|| unusable("`javac` is not on PATH. Install a JDK, or set JAVA_HOME"))?;
        workshop.admit(&home);
        // Debian keeps a JDK's settings in /etc.
        let settings = home.join("conf/security/java.security").canonicalize().ok();
        workshop.readable.extend(
            settings
                .iter()
                .filter_map(|it| it.ancestors().nth(2))
                .filter(|it| it.starts_with("/etc"))
                .map(PathBuf::from),
        );
        workshop.environment.push(("JAVA_HOME".into(), home.clone().into()));
        workshop.write(&TestFile { path: format!("{TEMPORARY}/.keep"), text: String::new() })?;

        let (tool, complaint) = build(workshop)?;
        let listings = files_under(&workshop.scratch.repository).into_iter().filter(|it| it.ends_with(CLASSPATH));
        let classpaths = listings.map(|listing| {
            let own = [CLASSES, "target/classes", "target/test-classes"]
                .map(|it| workshop.path(&if it == CLASSES { it.into() } else { in_folder(folder_of(&listing), it) }));
            (
                folder_of(&listing).to_owned(),
                own.iter().map(|it| it.display().to_string()).chain([workshop.read(&listing)]).join(":"),
            )
        });
        let kit = Self { home, classpaths: classpaths.collect() };
        let sources = outlines.iter().filter(|it| !it.is_test).map(|it| kit.unit_of(&it.file)).unique().collect_vec();
        let built = sources.iter().filter(|unit| kit.classpaths.contains_key(**unit)).count();
        if built == 0 {
            let advice = format!("{tool} used the JDK in {}. If it needs another, set JAVA_HOME.", kit.home.display());
            return Err(LanguageError::DoesNotBuild(format!("{complaint}\n{advice}")));
        }
        complaint.lines().for_each(|line| workshop.monitor.log(line));
        let worker = TestFile { path: WORKER.into(), text: include_str!("ProvisoWorker.java").into() };
        workshop.write(&worker)?;
        if let Some(error) = kit.compile(workshop, "", &[&worker])?.into_values().next() {
            return Err(unusable(&messages(&error)));
        }
        let baseline =
            if workshop.has_run_before { crate::NOT_RUN.into() } else { kit.run_one_test(workshop, outlines)? };
        Ok((kit, format!("{tool} built {built} of {}; {baseline}", counted(sources.len(), "module"))))
    }

    /// One that needs nothing of JUnit but to be called.
    fn run_one_test(&self, workshop: &Workshop, outlines: &[Outline]) -> Result<String, LanguageError> {
        let is_plain = |it: &&Outline| {
            it.is_test
                && !["ExtendWith", "RunWith", "SpringBootTest", "Rule", "TempDir"]
                    .iter()
                    .any(|name| it.imports.contains_key(*name))
        };
        let found = outlines.iter().filter(is_plain).find_map(|outline| {
            let methods = outline
                .classes
                .iter()
                .filter(|it| it.outer.is_empty() && it.bases.is_empty())
                .flat_map(|it| &it.methods);
            Some((
                &outline.file,
                &{ methods }.find(|it| it.signature.starts_with("@Test ") && it.parameters.is_empty())?.name,
            ))
        });
        let Some((file, test)) = found else { return Ok("there is no plain existing test to run".into()) };
        let job = self.java(workshop, self.unit_of(file)).arguments([workshop.path(file)]).arguments([test]);
        Ok(workshop.baseline(test, &workshop.run(&job)?))
    }

    fn unit_of<'f>(&self, file: &'f str) -> &'f str {
        let own = file.rfind("src/main/").or(file.rfind("src/test/")).map(|at| file[..at].trim_end_matches('/'));
        let nearest =
            self.classpaths.keys().filter(|unit| file.starts_with(&format!("{unit}/"))).map(String::len).max();
        own.unwrap_or(&file[..nearest.unwrap_or(0)])
    }

    fn classpath(&self, unit: &str) -> &str {
        self.classpaths.get(unit).map_or("", String::as_str)
    }

    fn java(&self, workshop: &Workshop, unit: &str) -> Job {
        workshop.job(&self.home.join("bin/java"), unit).arguments(QUICK).arguments([
            "-Dfile.encoding=UTF-8",
            &temporary(workshop),
            "-cp",
            self.classpath(unit),
            "ProvisoWorker",
        ])
    }
}

fn temporary(workshop: &Workshop) -> String {
    format!("-Djava.io.tmpdir={}", workshop.path(TEMPORARY).display())
}

fn without_boilerplate(said: &str) -> String {
    let is_idle = |line: &&str| {
        line.trim() == "[ERROR]"
            || ["-run Maven", "[Help 1] http", "For more information", "Picked up"].iter().any(|it| line.contains(it))
    };
    said.lines().filter(|line| !is_idle(line)).join("\n")
}

fn unusable(cause: &str) -> LanguageError {
    LanguageError::Toolchain { language: "Java", cause: cause.into() }
}

/// The tool's name, and what it said if any module failed.
fn build(workshop: &mut Workshop) -> Result<(&'static str, String), LanguageError> {
    let has = |file: &str| workshop.path(file).exists();
    let (is_maven, is_gradle) = (
        has("pom.xml"),
        ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"].into_iter().any(has),
    );
    let (tool, name, wrapper, folder) =
        if is_maven { ("Maven", "mvn", "mvnw", ".m2") } else { ("Gradle", "gradle", "gradlew", ".gradle") };
    if !is_maven && !is_gradle {
        return Err(unusable(
            "there is no pom.xml or build.gradle, and Proviso needs Maven or Gradle to build the code",
        ));
    }
    // In the copy, these look newer than their sources.
    for manifest in files_under(&workshop.scratch.repository).iter().filter(|it| it.ends_with("pom.xml")) {
        fs::remove_dir_all(workshop.path(&in_folder(folder_of(manifest), "target"))).ok();
    }
    // A Gradle build seldom works with another version, and a Maven build nearly always does.
    let (wrapped, installed) = (Some(workshop.path(wrapper)).filter(|it| it.exists()), workshop.find(name));
    let programs = if is_maven { [installed.clone().or(wrapped), None] } else { [wrapped, installed.clone()] };
    let starts = match &workshop.options.build {
        Some(script) => {
            let tools = installed.as_deref().and_then(Path::parent).unwrap_or(Path::new("/bin"));
            vec![script.instead_of(workshop.shell("").variable("PATH", format!("{}:/usr/bin:/bin", tools.display())))]
        }
        None => programs.iter().flatten().map(|program| workshop.shell("").arguments([program])).collect(),
    };
    let (home, skips) =
        (env::home_dir().unwrap_or_default(), SKIPPED.split(' ').map(|it| format!("-D{it}.skip=true")).collect_vec());
    workshop.write(&TestFile { path: INIT_SCRIPT.into(), text: include_str!("classpath.gradle").into() })?;
    workshop.monitor.log(format!("Fetching dependencies and compiling with {tool}"));

    let mut complaint =
        Err(unusable(&format!("`{name}` is not on PATH, and the repository has no {wrapper}. Install {tool}")));
    // Tests that do not compile need not cost the code its check.
    for (start, phase) in
        starts.into_iter().cartesian_product(if is_maven { &["test-compile", "compile"][..] } else { &[""] })
    {
        let job =
            start.variable("JAVA_TOOL_OPTIONS", format!("-Duser.home={} {}", home.display(), temporary(workshop)));
        let job = match is_maven {
            true => job
                .arguments([
                    "-B",
                    "-q",
                    "--fail-at-end",
                    phase,
                    "dependency:build-classpath",
                    &format!("-Dmdep.outputFile={CLASSPATH}"),
                ])
                .arguments(&skips),
            false => job.arguments([
                "--quiet",
                "--no-daemon",
                "--continue",
                "--init-script",
                INIT_SCRIPT,
                "provisoClasspath",
            ]),
        };
        let outcome = workshop.run(&workshop.online(job, &["/etc/maven"], &home.join(folder))?)?;
        complaint = if outcome.succeeded() {
            Ok(String::new())
        } else {
            complaint.or_else(|_| Ok(without_boilerplate(&workshop.complaint(&outcome))))
        };
        if outcome.succeeded() {
            break;
        }
    }
    workshop.readable.push(home.join(folder).join(if is_maven { "repository" } else { "caches" }));
    workshop.readable.retain(|it| it.exists());
    Ok((tool, complaint?))
}

impl Kit for JavaKit {
    fn dialect(&self, function: &Function) -> Box<dyn Dialect> {
        let classpath = self.classpath(self.unit_of(&function.listing.file));
        Box::new(JavaDialect(if classpath.contains("junit-4") && !classpath.contains("junit-jupiter-api") {
            JUnit::Four
        } else {
            JUnit::Five
        }))
    }

    fn place(&self, source: &str, mark: &str) -> Placement {
        let (file, unit, mark) = (source.trim_end_matches(".java"), self.unit_of(source), capitalised(mark));
        let below = file.split_once("src/main/java/").or(file.split_once("src/")).map_or(file, |(_, below)| below);
        Placement { unit: unit.into(), file: in_folder(unit, &format!("src/test/java/{below}{mark}Test.java")) }
    }

    fn probe_path(&self, _: &Placement, number: usize) -> String {
        format!(".proviso/ProvisoProbe{number}.java")
    }

    /// The compiler writes nothing while any file has an error, so it runs again without those.
    fn compile(&self, workshop: &Workshop, unit: &str, files: &[&TestFile]) -> Result<Faults, LanguageError> {
        let mut errors = Faults::new();
        loop {
            let left = files.iter().map(|it| &it.path).filter(|path| !errors.contains_key(*path)).collect_vec();
            if left.is_empty() {
                return Ok(errors);
            }
            let options = [
                "-d",
                CLASSES,
                "-cp",
                self.classpath(unit),
                "-proc:none",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-Xmaxerrs",
                "10000",
            ];
            let job = workshop
                .job(&self.home.join("bin/javac"), "")
                .arguments(QUICK.map(|it| format!("-J{it}")))
                .arguments(options);
            workshop.write(&TestFile { path: format!("{CLASSES}/.keep"), text: String::new() })?;
            let outcome = workshop.run(&job.arguments(&left))?;
            if outcome.succeeded() {
                return Ok(errors);
            }
            let (before, mut at_fault) = (errors.len(), None);
            for line in outcome
                .stderr
                .lines()
                .filter(|line| line.trim() != "^" && !line.ends_with(" errors") && *line != "1 error")
            {
                let start = line.split_once(": error: ").and_then(|(place, message)| {
                    let (path, number) = place.rsplit_once(':')?;
                    Some(((left.iter().find(|it| path == **it)?, number.parse().ok()?), message))
                });
                at_fault = start.map(|it| it.0).or(at_fault);
                if let Some((path, number)) = at_fault {
                    let message = format!("{}\n", start.map_or(line.trim(), |it| it.1));
                    errors.entry((*path).clone()).or_default().push(Fault { line: number, message });
                }
            }
            if errors.len() == before {
                let fault = Fault { line: 0, message: workshop.complaint(&outcome) };
                errors.extend(left.into_iter().map(|path| (path.clone(), vec![fault.clone()])));
            }
        }
    }

    fn command(&self, workshop: &Workshop, unit: &str, test: &TestName) -> String {
        let (class, has) = (name_of(&test.file).trim_end_matches(".java"), |file| workshop.path(file).exists());
        if !has("pom.xml") {
            let (gradle, only) =
                (if has("gradlew") { "./gradlew" } else { "gradle" }, format!("*{class}.{}", test.name));
            return command_in("", &[gradle, "-p", if unit.is_empty() { "." } else { unit }, "test", "--tests", &only]);
        }
        let module = ["-pl", unit, "-am", "-Dsurefire.failIfNoSpecifiedTests=false"];
        let start = [if has("mvnw") { "./mvnw" } else { "mvn" }, "test", &format!("-Dtest={class}#{}", test.name)];
        command_in("", &[&start[..], if unit.is_empty() { &[] } else { &module }].concat())
    }

    fn worker(&self, workshop: &Workshop, placement: &Placement) -> Result<Job, LanguageError> {
        Ok(self.java(workshop, &placement.unit))
    }
}
