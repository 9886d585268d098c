//! A sandbox that needs no namespaces: Landlock for the files, and a filter of system calls for the network.

use std::error::Error;
use std::path::Path;
use std::process::{Child, Command};
use std::{io, thread};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use crate::Job;
use crate::world::{NETWORK, SYSTEM};

/// Linux 6.2. Before it, Landlock lets any file be truncated.
const OLDEST: ABI = ABI::V3;
const NEWEST: ABI = ABI::V6;
/// What runtimes read as they start. They can do without a file that is missing, but not one that is forbidden.
const MACHINE: &[&str] =
    &["/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/etc/hosts", "/etc/mime.types", "/etc/ssl/openssl.cnf"];
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

type Done = Result<(), Box<dyn Error + Send + Sync>>;

/// The restrictions hold for a thread and what it starts, so a thread is spent on each job.
pub fn spawn(command: &mut Command, job: &Job, home: &Path) -> io::Result<Child> {
    let confined = || {
        limit_files(job, home).and_then(|()| limit_sockets(job.is_online)).map_err(io::Error::other)?;
        let none = CapabilitySet::empty();
        set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        command.spawn()
    };
    thread::scope(|scope| scope.spawn(confined).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn limit_files(job: &Job, home: &Path) -> Done {
    let (read, all) = (AccessFs::from_read(NEWEST), AccessFs::from_all(NEWEST));
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST))
        .map_err(|_| "it needs Linux 6.2 or later, with Landlock turned on")?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(all)?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules([SYSTEM, MACHINE, if job.is_online { NETWORK } else { &[] }].concat(), read))?
        .add_rules(path_beneath_rules(&job.readable, read))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::ReadFile | AccessFs::WriteFile))?
        .add_rules(path_beneath_rules(job.writable.iter().map(AsRef::as_ref).chain([home]), all))?
        .restrict_self()?;
    Ok(())
}

/// Landlock would leave UDP open, and local sockets, through which a daemon does anything that it is asked.
fn limit_sockets(is_online: bool) -> Done {
    let first_is = |operator, value: i32| SeccompCondition::new(0, SeccompCmpArgLen::Dword, operator, value as u64);
    let is_local = SeccompRule::new(vec![first_is(SeccompCmpOp::Eq, libc::AF_UNIX)?])?;
    // One of a pair of datagram sockets can still send to any address.
    let kind = SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(2), libc::SOCK_DGRAM as u64)?;
    let refused = [
        (libc::SYS_socket, if is_online { vec![is_local] } else { Vec::new() }),
        (libc::SYS_socketpair, vec![SeccompRule::new(vec![kind])?]),
        (libc::SYS_io_uring_setup, Vec::new()),
    ];
    let (refusal, machine) = (SeccompAction::Errno(libc::EAFNOSUPPORT as u32), std::env::consts::ARCH.try_into()?);
    let filter: BpfProgram = SeccompFilter::new(refused.into(), SeccompAction::Allow, refusal, machine)?.try_into()?;
    Ok(seccompiler::apply_filter(&filter)?)
}
