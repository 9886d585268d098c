//! Watches a running job: collects its output, and ends it at a limit.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::{Duration, Instant};

use proviso_domain::Monitor;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use crate::{Ending, Limits, Outcome, tree};

/// How often the job's processes are counted and weighed.
const LOOK_INTERVAL: Duration = Duration::from_millis(50);

enum Stop {
    Exit,
    Limit(Ending),
    Cancel,
}

struct Stream {
    /// Until its end.
    pipe: Option<File>,
    bytes: Vec<u8>,
}

/// The job's outcome, or nothing if it was cancelled.
pub fn watch(mut child: Child, limits: &Limits, monitor: &Monitor) -> io::Result<Option<Outcome>> {
    let root = Pid::from_child(&child);
    let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    let mut streams = pipes.map(|pipe| Stream { pipe: pipe.map(File::from), bytes: Vec::new() });

    let stop = wait_for_stop(root, &mut streams, limits, monitor);
    tree::kill(root, !matches!(stop, Ok(Stop::Exit)));
    let status = child.wait()?;
    let ending = match stop? {
        Stop::Exit => Ending::Exited(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1)),
        Stop::Limit(ending) => ending,
        Stop::Cancel => return Ok(None),
    };
    while !is_flooded(&streams, limits) && read(&mut streams, Duration::ZERO)? {}
    let ending = if is_flooded(&streams, limits) { Ending::Flooded } else { ending };
    let [stdout, stderr] = streams.map(|stream| String::from_utf8_lossy(&stream.bytes).into_owned());
    Ok(Some(Outcome { ending, stdout, stderr }))
}

fn wait_for_stop(root: Pid, streams: &mut [Stream; 2], limits: &Limits, monitor: &Monitor) -> io::Result<Stop> {
    let started = Instant::now();
    let (mut heard, mut looked) = (started, started);
    loop {
        if monitor.is_cancelled() {
            return Ok(Stop::Cancel);
        }
        // The process is not reaped yet, so that its id cannot pass to a stranger before its group is killed.
        if waitid(WaitId::Pid(root), WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT)?.is_some() {
            return Ok(Stop::Exit);
        }
        let is_open = streams.iter().any(|stream| stream.pipe.is_some());
        if read(streams, if is_open { LOOK_INTERVAL } else { Duration::from_millis(1) })? {
            heard = Instant::now();
        }
        if is_flooded(streams, limits) {
            return Ok(Stop::Limit(Ending::Flooded));
        }
        if started.elapsed() > limits.time || limits.silence.is_some_and(|silence| heard.elapsed() > silence) {
            return Ok(Stop::Limit(Ending::TimedOut));
        }
        if looked.elapsed() >= LOOK_INTERVAL {
            looked = Instant::now();
            let processes = tree::processes(root);
            if processes.len() > limits.processes {
                return Ok(Stop::Limit(Ending::TooManyProcesses));
            }
            if processes.iter().map(|process| process.memory_bytes).sum::<u64>() > limits.memory_bytes {
                return Ok(Stop::Limit(Ending::OutOfMemory));
            }
        }
    }
}

fn is_flooded(streams: &[Stream; 2], limits: &Limits) -> bool {
    streams.iter().map(|stream| stream.bytes.len()).sum::<usize>() > limits.output_bytes
}

/// Reads what arrives within the time given, and says whether anything did.
fn read(streams: &mut [Stream; 2], patience: Duration) -> io::Result<bool> {
    let pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut polled: Vec<PollFd> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let patience = Timespec::try_from(patience).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&patience)))?;
    let ready: Vec<bool> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();

    let mut buffer = [0; 1 << 16];
    for (stream, _) in
        streams.iter_mut().filter(|stream| stream.pipe.is_some()).zip(&ready).filter(|(_, ready)| **ready)
    {
        match stream.pipe.as_ref().map_or(Ok(0), |mut pipe| pipe.read(&mut buffer))? {
            0 => stream.pipe = None,
            length => stream.bytes.extend_from_slice(&buffer[..length]),
        }
    }
    Ok(ready.contains(&true))
}
