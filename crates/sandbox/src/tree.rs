//! A job's processes, as /proc shows them. The kernel's own limits are for one process or one user, and spare root.

use std::collections::HashMap;
use std::fs;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

pub struct Process {
    id: i32,
    parent: i32,
    group: i32,
    pub memory_bytes: u64,
}

/// The members of the root's process group, and their descendants.
pub fn processes(root: Pid) -> Vec<Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all = entries.filter_map(|entry| Process::read(entry.file_name().to_str()?.parse().ok()?));
    let (mut found, mut children) = (Vec::new(), HashMap::<i32, Vec<Process>>::new());
    for process in all {
        if process.group == root.as_raw_pid() {
            found.push(process);
        } else {
            children.entry(process.parent).or_default().push(process);
        }
    }
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children.remove(&parent.id).unwrap_or_default());
        next += 1;
    }
    found
}

/// Only a root that is still running has descendants to look for outside its group.
pub fn kill(root: Pid, is_running: bool) {
    let descendants = if is_running { processes(root) } else { Vec::new() };
    // Failure means that they have gone already.
    _ = kill_process_group(root, Signal::KILL);
    for id in descendants.iter().filter_map(|process| Pid::from_raw(process.id)) {
        _ = kill_process(id, Signal::KILL);
    }
}

impl Process {
    fn read(id: i32) -> Option<Self> {
        // The process chooses its own name, which can hold anything and ends at the last parenthesis.
        let status = fs::read(format!("/proc/{id}/stat")).ok()?;
        let fields: Vec<&str> = str::from_utf8(status.rsplit(|byte| *byte == b')').next()?).ok()?.split(' ').collect();
        let pages: u64 = fields.get(22)?.parse().ok()?;
        let memory_bytes = pages * rustix::param::page_size() as u64;
        Some(Self { id, parent: fields[2].parse().ok()?, group: fields[3].parse().ok()?, memory_bytes })
    }
}
