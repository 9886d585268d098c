//! A process in the sandbox that loads probes and calls them, for as long as it survives. Starting a test runner or a
//! JVM for each question would cost a thousand times the answer.
//!
//! A request and a reply are each one line of texts in base64, through named pipes, which the code's prints cannot disturb.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use proviso_domain::Monitor;
use proviso_sandbox::{Job, Outcome};
use tempfile::TempDir;

use super::Workshop;
use crate::LanguageError;

const TICK: Duration = Duration::from_millis(50);
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// What a pipe holds, so that writing to a dead worker never blocks.
const MAX_REQUEST_BYTES: usize = 60_000;
const MAX_REPLY_BYTES: u64 = 1 << 20;

pub struct Worker {
    /// The probes that it has loaded.
    pub loaded: HashSet<String>,
    requests: File,
    replies: Receiver<Vec<String>>,
    stop: Monitor,
    process: Option<JoinHandle<Option<Outcome>>>,
    _mailbox: TempDir,
}

pub enum Reply {
    Said(Vec<String>),
    Silence,
    /// With what the process said last.
    Died(String),
}

impl Worker {
    /// `PROVISO_MAILBOX` tells the job the folder that holds the pipes `requests` and `replies`.
    pub fn start(workshop: &Workshop, job: Job) -> Result<Self, LanguageError> {
        let mailbox = workshop.scratch.folder()?;
        let open = |name: &str| {
            let path = mailbox.path().join(name);
            let made = Command::new("mkfifo").arg(&path).status();
            // Open both ways, so that neither side waits for the other.
            made.and_then(|_| File::options().read(true).write(true).open(&path)).map_err(LanguageError::io(&path))
        };
        let (requests, pipe) = (open("requests")?, open("replies")?);
        let mut last_word = pipe.try_clone().map_err(LanguageError::io(mailbox.path()))?;
        let mut job = job.variable("PROVISO_MAILBOX", mailbox.path());
        job.writable.push(mailbox.path().into());
        job.limits.time = LIFETIME;

        let (stop, sandbox, (sender, replies)) = (Monitor::silent(), workshop.sandbox.clone(), mpsc::sync_channel(1));
        let monitor = stop.clone();
        let process = thread::spawn(move || {
            let outcome = sandbox.run(&job, &monitor).ok();
            thread::spawn(move || last_word.write_all(b"\n\n"));
            outcome
        });
        thread::spawn(move || {
            let mut pipe = BufReader::new(pipe);
            let mut next = || {
                let mut line = String::new();
                (&mut pipe).take(MAX_REPLY_BYTES).read_line(&mut line).ok()?;
                let texts = line.strip_suffix('\n').filter(|line| !line.is_empty())?.split(' ');
                texts
                    .map(|text| Some(String::from_utf8_lossy(&BASE64_STANDARD.decode(text).ok()?).into_owned()))
                    .collect::<Option<Vec<_>>>()
            };
            while next().is_some_and(|reply| sender.send(reply).is_ok()) {}
        });
        Ok(Self { loaded: HashSet::new(), requests, replies, stop, process: Some(process), _mailbox: mailbox })
    }

    /// After anything but `Said`, the worker is of no more use.
    pub fn ask(&mut self, workshop: &Workshop, request: &[String], patience: Duration) -> Result<Reply, LanguageError> {
        let line = request.iter().map(|text| BASE64_STANDARD.encode(text)).join(" ") + "\n";
        if line.len() > MAX_REQUEST_BYTES {
            return Ok(Reply::Said(vec!["crashed".into(), "the arguments are too long".into()]));
        }
        self.requests.write_all(line.as_bytes()).map_err(LanguageError::io(&workshop.scratch.root))?;
        let start = Instant::now();
        loop {
            return Ok(match self.replies.recv_timeout(TICK) {
                Ok(reply) => Reply::Said(reply),
                Err(_) if workshop.monitor.is_cancelled() => return Err(LanguageError::Cancelled),
                Err(RecvTimeoutError::Timeout) if start.elapsed() < patience => continue,
                Err(RecvTimeoutError::Timeout) => Reply::Silence,
                Err(RecvTimeoutError::Disconnected) => {
                    Reply::Died(self.end().map(|it| workshop.complaint(&it)).unwrap_or_default())
                }
            });
        }
    }

    fn end(&mut self) -> Option<Outcome> {
        self.stop.cancel();
        self.process.take()?.join().ok()?
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}
