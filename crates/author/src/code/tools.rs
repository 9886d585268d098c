//! The agent's tools. They see the repository's source files and nothing else: no document, and no secret beside them.

use std::fs;
use std::sync::OnceLock;
use std::time::Duration;

use itertools::Itertools;
use proviso_domain::{Function, Monitor};
use proviso_llm::Tool;
use proviso_sandbox::{Isolation, Job, Limits, Sandbox};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::source::{Source, named, show};

const MAX_OUTPUT_CHARS: usize = 8000;
const VIEW_LINES: usize = 200;
const MAX_MATCHES: usize = 60;
const SHELL_TIME: Duration = Duration::from_secs(20);

pub struct Tools<'a> {
    source: &'a Source<'a>,
    isolation: Isolation,
    monitor: &'a Monitor,
    /// A copy of the source files, made when the shell is first used.
    copy: OnceLock<Result<(TempDir, Sandbox), String>>,
}

impl<'a> Tools<'a> {
    pub fn new(source: &'a Source<'a>, isolation: Isolation, monitor: &'a Monitor) -> Self {
        Self { source, isolation, monitor, copy: OnceLock::new() }
    }

    /// Without a sandbox there is no shell.
    pub fn offered(&self) -> Vec<Tool> {
        let tool = |name, description, arguments| Tool { name, description, arguments };
        let lookup = |name, description| tool(name, description, json!({"name": ""}));
        let shell = tool("shell", "Runs sh on a read-only copy of the source files.", json!({"command": ""}));
        let always = [
            tool("view", "Shows a source file from a line on, or lists a folder.", json!({"path": "", "line": 1})),
            tool("search", "Finds a regular expression in the source files.", json!({"pattern": ""})),
            lookup("constants", "The constants that a function uses."),
            lookup("variable_types", "The types of a function's variables."),
            lookup("call_chain", "What a function calls, and what calls it."),
            lookup("signature", "A function's signature and place."),
            lookup("struct", "A type's definition and methods."),
        ];
        always.into_iter().chain((self.isolation != Isolation::None).then_some(shell)).collect()
    }

    pub fn call(&self, tool: &str, arguments: &Json) -> String {
        let text = |name: &str| arguments[name].as_str().map(str::trim).ok_or(format!("give `{name}` as a string"));
        let function = || {
            self.source
                .index
                .find_function(text("name")?)
                .ok_or("no single function has that name; try `search`".to_owned())
        };
        let result = match tool {
            "view" => text("path").and_then(|path| self.view(path, arguments["line"].as_u64().unwrap_or(1))),
            "search" => text("pattern").and_then(|pattern| self.search(pattern)),
            "shell" => text("command").and_then(|command| self.shell(command)),
            "constants" => function()
                .map(|it| show(&it.uses.constants.iter().filter_map(|own| self.source.constant(own)).collect_vec())),
            "variable_types" => function().map(|it| self.variable_types(it)),
            "call_chain" => function().map(|it| self.call_chain(it)),
            "signature" => function().map(signature),
            _ => text("name").map(|name| self.definition(name)),
        };
        match result.unwrap_or_else(|problem| format!("error: {problem}")) {
            output if output.trim().is_empty() => "(nothing)".into(),
            output if output.len() > MAX_OUTPUT_CHARS => {
                format!("{}\n(cut)", &output[..output.floor_char_boundary(MAX_OUTPUT_CHARS)])
            }
            output => output,
        }
    }

    fn view(&self, path: &str, line: u64) -> Result<String, String> {
        let path = path.trim_start_matches("./").trim_matches('/');
        if let Some(lines) = self.source.lines(path) {
            let shown = (1..).zip(lines.iter()).skip_while(|(number, _)| *number < line).take(VIEW_LINES);
            return Ok(shown.map(|(number, text)| format!("{number} {text}")).join("\n"));
        }
        let folder = if matches!(path, "" | ".") { String::new() } else { format!("{path}/") };
        let inside =
            self.source.index.files.iter().filter_map(|file| file.strip_prefix(&folder)?.split_inclusive('/').next());
        Some(inside.dedup().join("\n"))
            .filter(|listed| !listed.is_empty())
            .ok_or(format!("{path} is no source file or folder"))
    }

    fn search(&self, pattern: &str) -> Result<String, String> {
        let pattern = regex::Regex::new(pattern).map_err(|error| error.to_string())?;
        let matches = self.source.index.files.iter().flat_map(|file| {
            let lines = self.source.lines(file).unwrap_or_default();
            let found = (1..).zip(lines.iter()).filter(|(_, text)| pattern.is_match(text));
            found.map(|(number, text)| format!("{file}:{number}: {}", text.trim())).collect_vec()
        });
        Ok(matches.take(MAX_MATCHES).join("\n"))
    }

    fn shell(&self, command: &str) -> Result<String, String> {
        let (folder, sandbox) = self.copy.get_or_init(|| self.copy().map_err(|cause| cause.to_string())).as_ref()?;
        let limits = Limits { time: SHELL_TIME, output_bytes: 1 << 20, ..Limits::RUN };
        let job = Job { readable: vec![folder.path().into()], limits, ..Job::new("sh", folder.path()) }
            .arguments(["-c", command]);
        let outcome = sandbox.run(&job, self.monitor).map_err(|error| error.to_string())?;
        let complaint = if outcome.succeeded() { outcome.stderr.clone() } else { outcome.complaint() };
        // The folder's name differs on every run, and would make every later step miss the cache.
        Ok((outcome.stdout + &complaint).replace(&*folder.path().to_string_lossy(), "."))
    }

    fn copy(&self) -> Result<(TempDir, Sandbox), Box<dyn std::error::Error>> {
        let (folder, sandbox) = (tempfile::tempdir()?, Sandbox::new(self.isolation)?);
        for file in &self.source.index.files {
            let target = folder.path().join(file);
            fs::create_dir_all(target.parent().unwrap_or(folder.path()))?;
            fs::copy(self.source.index.path_of(file), target)?;
        }
        Ok((folder, sandbox))
    }

    /// The types that it names, and those that reach its variables from the functions that it calls.
    fn variable_types(&self, function: &'a Function) -> String {
        let chain = self.source.call_chain(function, 1);
        let returned = chain.iter().flat_map(|(it, _)| &it.results).filter_map(|result| named(&result.ty));
        let types =
            self.source.types_in(&function.listing.source, &function.symbol.package).into_iter().chain(returned);
        format!(
            "{}\n{}",
            function.signature,
            show(&types.flat_map(|symbol| self.source.definition(symbol)).collect_vec())
        )
    }

    fn call_chain(&self, function: &'a Function) -> String {
        let callees = self
            .source
            .call_chain(function, 3)
            .into_iter()
            .map(|(it, depth)| format!("{}{}", " ".repeat(depth), signature(it)));
        let callers = self.source.callers(&function.id).iter();
        callees.chain(callers.map(|it| format!("called by {}", it.id))).join("\n")
    }

    fn definition(&self, name: &str) -> String {
        let symbols = self.source.types_named(name.rsplit(['.', '*']).next().unwrap_or(name));
        let is_method = |it: &&Function| {
            it.receiver.as_ref().and_then(|own| named(&own.ty)).is_some_and(|own| symbols.contains(&own))
        };
        let definitions = show(&symbols.iter().flat_map(|symbol| self.source.definition(symbol)).collect_vec());
        [definitions]
            .into_iter()
            .chain(self.source.index.functions.values().filter(is_method).map(signature))
            .join("\n")
    }
}

fn signature(function: &Function) -> String {
    format!("{} ({}:{}): {}", function.id, function.listing.file, function.listing.line, function.signature)
}
