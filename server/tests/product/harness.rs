use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use proviso_service::Store;
use proviso_test_database::Postgres;
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::{Method, Url};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PRD: &str = include_str!("../../../end2end/fixture/prd.md");

/// Stands in for git, and hangs for as long as the file `hold` is beside it. It leaves `held` there.
const HELD_GIT: &str = r#"#!/bin/sh
here=$(dirname "$0")
if [ -e "$here/hold" ]; then
  touch "$here/held"
  while [ -e "$here/hold" ]; do sleep 0.1; done
  exit 1
fi
PATH=${PATH#*:} exec git "$@"
"#;

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../end2end/fixture").join(path)
}

/// A copy of the fixture's repository, with `from` replaced by `to` in its code.
pub fn repository_with(folder: &Path, from: &str, to: &str) -> PathBuf {
    let repository = folder.join("repo");
    fs::create_dir_all(&repository).unwrap();
    fs::copy(fixture("repo/go.mod"), repository.join("go.mod")).unwrap();
    let code = fs::read_to_string(fixture("repo/lockers.go")).unwrap();
    assert!(code.contains(from));
    fs::write(repository.join("lockers.go"), code.replace(from, to)).unwrap();
    repository
}

pub fn git(repository: &Path, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.current_dir(repository).args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    let output = git.args(["-c", "commit.gpgsign=false"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

pub fn proviso() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_proviso"));
    command.env_clear().envs(std::env::vars().filter(|(name, _)| !name.starts_with("PROVISO_")));
    command.env("PROVISO_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    // No test reaches a hub, or the model or database of whoever runs it.
    command.env("PROVISO_EMBEDDINGS", "off").env("PROVISO_LOG_LEVEL", "warn");
    command
}

/// The same command, with a folder of its own that holds only so many bytes.
pub fn on_small_disk(command: &Command, folder: &Path, bytes: usize) -> Command {
    let mut outer = Command::new("bwrap");
    fs::create_dir_all(folder).unwrap();
    outer.args(["--die-with-parent", "--dev-bind", "/", "/", "--size", &bytes.to_string(), "--tmpfs"]).arg(folder);
    outer.arg(command.get_program()).args(command.get_args());
    outer.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer
}

pub struct Server {
    process: Process,
    pub folder: TempDir,
    pub origin: String,
    pub token: String,
    client: Client,
    /// Starts it, the first time and every other.
    command: Command,
    pub postgres: Option<Postgres>,
}

impl Server {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    pub fn start_with(variables: &[(&str, &str)]) -> Self {
        Self::start_by(Postgres::if_chosen(), |command, _| _ = command.envs(variables.iter().copied()))
    }

    /// `adjust` gets the command and the data folder.
    pub fn start_by(postgres: Option<Postgres>, adjust: impl FnOnce(&mut Command, &Path)) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("git"), HELD_GIT).unwrap();
        fs::set_permissions(folder.path().join("git"), fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = proviso();
        command
            .args(["serve", "--port", "0", "--allow-host", "proviso.test", "--data-dir"])
            .arg(data_dir(folder.path()));
        command
            .env("PATH", path_with(folder.path()))
            .envs(postgres.iter().map(|it| ("PROVISO_DATABASE_URL", it.url())));
        adjust(&mut command, &data_dir(folder.path()));
        let (process, origin, token) = spawn(&mut command);
        let client = Client::builder().no_proxy().timeout(None).redirect(reqwest::redirect::Policy::none());
        Self { process: Process(process), folder, origin, token, client: client.build().unwrap(), command, postgres }
    }

    pub fn database_url(&self) -> String {
        self.postgres.as_ref().map_or(Store::file_url(&self.data_dir().join("proviso.db")), Postgres::url)
    }

    /// It has a data folder of its own, and appends its log to `NAME.log`.
    pub fn worker(&self, name: &str) -> Command {
        let (mut command, folder) = (proviso(), self.folder.path());
        command.args(["worker", "--lease", "4", "--log-format", "json", "--log-level", "info"]);
        command.args(["--database-url", &self.database_url(), "--data-dir"]).arg(folder.join(name));
        let log = fs::File::options().create(true).append(true).open(folder.join(name).with_extension("log"));
        command.env("PATH", path_with(folder)).stderr(log.unwrap());
        command
    }

    /// The whole lines that a worker has logged with this message.
    pub fn logged(&self, worker: &str, message: &str) -> Vec<Value> {
        let log = fs::read_to_string(self.folder.path().join(worker).with_extension("log")).unwrap();
        log.lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|it| it["message"] == message)
            .collect()
    }

    /// Whether a backup of the database holds these bytes.
    pub fn stores(&self, text: &str) -> bool {
        let folder = TempDir::new().unwrap();
        exits(0, proviso().current_dir(&folder).args(["backup", "backup.db", "--database-url", &self.database_url()]));
        String::from_utf8_lossy(&fs::read(folder.path().join("backup.db")).unwrap()).contains(text)
    }

    pub fn data_dir(&self) -> PathBuf {
        data_dir(self.folder.path())
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    pub fn start_again(&mut self) {
        (self.process.0, self.origin, self.token) = spawn(&mut self.command);
    }

    /// While this is on, a run of a git repository stays under way.
    pub fn hold_git(&self, on: bool) {
        let hold = self.folder.path().join("hold");
        if on { fs::write(hold, "") } else { fs::remove_file(hold) }.unwrap();
    }

    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(&self.token)
    }

    pub fn api(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, &format!("/api/v1{path}"))
    }

    pub fn get(&self, path: &str) -> Value {
        ok(self.api(Method::GET, path))
    }

    pub fn page(&self, path: &str) -> String {
        let response = self.request(Method::GET, path).send().unwrap();
        assert_eq!(response.status(), 200, "{path}");
        response.text().unwrap()
    }

    pub fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.request(Method::POST, path).form(fields).send().unwrap()
    }

    /// Returns its path, which is the same for its page and under the API.
    pub fn create_project(&self) -> String {
        let project = ok(self.api(Method::POST, "/projects").json(&json!({ "name": "Lockers" })));
        format!("/projects/{}", project["id"].as_str().unwrap())
    }

    pub fn analysed_project(&self) -> String {
        let project = self.create_project();
        ok(self.upload(&project, &[("prd.md", PRD.as_bytes())]));
        project
    }

    /// After its first run.
    pub fn checked_project(&self, repository: impl AsRef<Path>) -> String {
        let project = self.analysed_project();
        ok(self.connect(&project, repository));
        self.wait_for(&project, 1, "finished");
        project
    }

    /// Sends a form that must be taken.
    #[track_caller]
    pub fn act(&self, path: &str, fields: &[(&str, &str)]) {
        let response = self.submit(path, fields);
        let (status, page) = (response.status(), response.text().unwrap());
        assert_eq!(status, 303, "{:.400}", page.rsplit("Nothing was changed").next().unwrap());
    }

    /// Sends a form that must be refused, and returns the page.
    #[track_caller]
    pub fn refusal(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let response = self.submit(path, fields);
        assert_eq!(response.status(), 422);
        response.text().unwrap()
    }

    /// The first item of a list in the knowledge whose JSON has these words.
    #[track_caller]
    pub fn item(&self, project: &str, list: &str, words: &str) -> Value {
        let knowledge = self.get(&format!("{project}/knowledge"));
        let mut items = knowledge[list].as_array().unwrap().iter();
        items.find(|item| item.to_string().contains(words)).unwrap_or_else(|| panic!("no {words} in {list}")).clone()
    }

    #[track_caller]
    pub fn id(&self, project: &str, list: &str, words: &str) -> String {
        self.item(project, list, words)["id"].as_str().unwrap().into()
    }

    pub fn coverage(&self, project: &str, requirement: &str) -> Value {
        let all = self.get(&format!("{project}/coverage"));
        all.as_array().unwrap().iter().find(|it| it["requirement"] == requirement).unwrap().clone()
    }

    pub fn upload(&self, project: &str, files: &[(&str, &[u8])]) -> RequestBuilder {
        let part = |(name, content): &(&str, &[u8])| Part::bytes(content.to_vec()).file_name(name.to_string());
        let form = files.iter().fold(Form::new(), |form, file| form.part("file", part(file)));
        self.api(Method::POST, &format!("{project}/documents")).multipart(form)
    }

    pub fn connect(&self, project: &str, location: impl AsRef<Path>) -> RequestBuilder {
        self.api(Method::POST, &format!("{project}/repositories")).json(&json!({ "location": location.as_ref() }))
    }

    pub fn edit(&self, project: &str, edits: Value) -> RequestBuilder {
        self.api(Method::POST, &format!("{project}/edits")).json(&edits)
    }

    /// Waits until the run is in `state`, and fails if it ends in another.
    pub fn wait_for(&self, project: &str, number: u32, state: &str) -> Value {
        loop {
            let run = self.get(&format!("{project}/runs/{number}"));
            if run["state"] == state {
                return run;
            }
            assert!(run["ended_at"].is_null(), "wanted a run that is {state}: {run:#}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

/// It is killed when this is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    pub fn kill(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn path_with(folder: &Path) -> String {
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

/// Its name has what a URL would misread.
fn data_dir(folder: &Path) -> PathBuf {
    folder.join("data 100%?")
}

fn spawn(command: &mut Command) -> (Child, String, String) {
    let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    let link = lines.find(|line| line.trim().starts_with("http://")).expect("the server prints a link");
    let link = Url::parse(link.trim()).unwrap();
    let token = link.query_pairs().find(|(name, _)| name == "token").unwrap().1.into_owned();
    (process, link.origin().ascii_serialization(), token)
}

#[track_caller]
pub fn ok(request: RequestBuilder) -> Value {
    let response = request.send().unwrap();
    let (status, body) = (response.status(), response.text().unwrap());
    assert!(status.is_success(), "{status}: {body}");
    serde_json::from_str(&body).unwrap_or(Value::Null)
}

/// Checks the status and the API's form of error, and returns the message.
#[track_caller]
pub fn refused(request: RequestBuilder, status: u16) -> String {
    let response = request.send().unwrap();
    let (actual, body) = (response.status(), response.json::<Value>().unwrap());
    assert_eq!((actual.as_u16(), &body["error"]["status"]), (status, &json!(status)), "{body}");
    body["error"]["message"].as_str().unwrap().to_owned()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "wanted {part:?} in:\n{text}");
}

/// Checks the exit code, and returns standard output and standard error.
#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{stdout}\n{stderr}");
    (stdout, stderr)
}

/// What follows `start`, up to a quotation mark.
pub fn after<'t>(text: &'t str, start: &str) -> &'t str {
    text.split_once(start).unwrap_or_else(|| panic!("no {start} in {text}")).1.split('"').next().unwrap()
}

/// Polls until there is something. It gives up only to keep a broken test from hanging.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(Duration::from_millis(50));
    (0..12_000).find_map(|_| look().ok_or_else(pause).ok()).expect("it never happened")
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Makes a git repository of a folder, if it is none yet, and commits all that it holds.
pub fn commit_all(folder: &Path) {
    git(folder, &["init"]);
    git(folder, &["add", "."]);
    git(folder, &["commit", "--message", "Work on the lockers"]);
}

/// A repository of these files, in a folder that also takes a command's output.
pub struct Scratch(pub TempDir);

impl Scratch {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.repo().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn repo(&self) -> PathBuf {
        self.0.path().join("repo")
    }

    pub fn out(&self, path: &str) -> PathBuf {
        self.0.path().join("out").join(path)
    }

    /// `proviso`, with these words and with the repository and the output folder.
    pub fn command(&self, words: &str) -> Command {
        self.command_on(&self.repo(), words)
    }

    pub fn command_on(&self, repository: &Path, words: &str) -> Command {
        let mut command = proviso();
        command.args(words.split(' ')).arg("--repo").arg(repository).arg("--out").arg(self.out(""));
        command
    }

    pub fn report(&self) -> Value {
        read_json(self.out("report.json"))
    }

    /// The new files, as a patch.
    pub fn tests(&self) -> String {
        fs::read_to_string(self.out("tests.patch")).unwrap()
    }
}
