//! The real sandboxes, against files and listeners that each test sets up for itself.
//!
//! `PROVISO_TEST_ENGINE=podman` or `docker` adds that engine.

use std::fs::{self, File};
use std::net::{TcpListener, UdpSocket};
use std::time::Duration;

use proviso_domain::Monitor;
use proviso_sandbox::{Ending, Isolation, Job, Limits, Outcome, Sandbox, SandboxError};
use tempfile::{TempDir, tempdir, tempdir_in};

/// Those that need no engine, which also counts processes in its own way.
const NATIVE: [Isolation; 3] = [Isolation::Bubblewrap, Isolation::Landlock, Isolation::None];

/// No sandbox comes last.
fn all() -> Vec<Isolation> {
    let engine = std::env::var("PROVISO_TEST_ENGINE").ok();
    engine
        .map(|it| if it == "docker" { Isolation::Docker } else { Isolation::Podman })
        .into_iter()
        .chain(NATIVE)
        .collect()
}

/// A script that starts in a folder to which it may write.
fn script(text: &str, folder: &TempDir) -> Job {
    let job = Job::new("bash", folder.path()).arguments(["-c", text]);
    Job { writable: vec![folder.path().to_owned()], ..job }
}

fn run(isolation: Isolation, job: &Job) -> Outcome {
    Sandbox::new(isolation).unwrap().run(job, &Monitor::silent()).unwrap()
}

/// Whether a script succeeds in the sandboxes, which must agree, and without one.
#[track_caller]
fn succeeds(job: &Job) -> [bool; 2] {
    let mut outcomes = Vec::from_iter(all().into_iter().map(|isolation| run(isolation, job)));
    let bare = outcomes.pop().unwrap();
    assert!(outcomes.iter().all(|it| it.succeeded() == outcomes[0].succeeded()), "{outcomes:#?}");
    [outcomes[0].succeeded(), bare.succeeded()]
}

/// Leaves a process running in the background that holds a lock on the file `held`.
const HOLD: &str = "exec 9>held; flock 9; sleep 600 &";

/// A process takes a moment to die, so this waits for its lock. One that was left running fails the test.
fn assert_released(folder: &TempDir) {
    let held = File::open(folder.path().join("held")).unwrap();
    let is_free = |_| held.try_lock().map_err(|_| std::thread::sleep(Duration::from_millis(20))).is_ok();
    assert!((0..3000).any(is_free), "a process outlived its job");
}

#[test]
fn input_output_and_status_pass_through() {
    let folder = tempdir().unwrap();
    let job = Job { input: b"in".into(), ..script("cat; echo -n $GREETING >&2; exit 3", &folder) }
        .variable("GREETING", "hello");
    for isolation in all() {
        let outcome = run(isolation, &job);
        assert_eq!((outcome.ending, &*outcome.stdout, &*outcome.stderr), (Ending::Exited(3), "in", "hello"));
    }
}

#[test]
fn the_environment_is_not_inherited() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert_eq!(succeeds(&script("test -n \"$CARGO_MANIFEST_DIR\"", &tempdir().unwrap())), [false, false]);
}

#[test]
fn only_listed_folders_are_seen_and_only_writable_ones_changed() {
    let folder = tempdir().unwrap();
    for other in [tempdir().unwrap(), tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()] {
        let file = other.path().join("note");
        fs::write(&file, "kept").unwrap();
        let on_file = |text| script(text, &folder).variable("FILE", &file);
        let listed = |text| Job { readable: vec![other.path().to_owned()], ..on_file(text) };
        assert_eq!(succeeds(&on_file("cat \"$FILE\"")), [false, true]);
        assert_eq!(succeeds(&listed("cat \"$FILE\"")), [true, true]);
        assert_eq!(succeeds(&listed("echo >> \"$FILE\"")), [false, true]);
    }
    assert_eq!(succeeds(&script("echo > own && echo > \"$TMPDIR/own\"", &folder)), [true, true]);
}

#[test]
fn there_is_no_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("exec 3<>/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let folder = tempdir().unwrap();
    assert_eq!(succeeds(&script(&connect, &folder)), [false, true]);
    assert_eq!(succeeds(&Job { is_online: true, ..script(&connect, &folder) }), [true, true]);

    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    for isolation in all() {
        let send = format!("echo {isolation:?} > /dev/udp/127.0.0.1/{}", socket.local_addr().unwrap().port());
        run(isolation, &script(&send, &folder));
    }
    let mut first = [0; 5];
    socket.recv(&mut first).unwrap();
    assert_eq!(&first, b"None\n");
}

#[test]
fn a_repositorys_variables_are_set() {
    let folder = tempdir().unwrap();
    let job = Job { settings: vec![("MODE".into(), "a b".into())], ..script("test \"$MODE\" = 'a b'", &folder) };
    assert_eq!(succeeds(&job), [true, true]);
}

#[test]
fn each_limit_ends_the_job() {
    let moment = Duration::from_millis(200);
    let hoard = "for i in 1 2 3 4 5 6; do (printf -v text %10000000s; sleep 600; :) & done; wait";
    for (text, limits, ending) in [
        ("while sleep 0.05; do echo; done", Limits { time: moment, ..Limits::RUN }, Ending::TimedOut),
        ("sleep 5", Limits { silence: Some(moment), ..Limits::RUN }, Ending::TimedOut),
        ("yes", Limits { output_bytes: 1 << 20, ..Limits::RUN }, Ending::Flooded),
        (
            "for i in {1..20}; do sleep 600 & done; wait",
            Limits { processes: 10, ..Limits::RUN },
            Ending::TooManyProcesses,
        ),
        (hoard, Limits { memory_bytes: 50 << 20, ..Limits::RUN }, Ending::OutOfMemory),
    ] {
        let folder = tempdir().unwrap();
        let job = Job { limits, ..script(text, &folder) };
        assert_eq!(NATIVE.map(|isolation| run(isolation, &job).ending), [ending; 3], "{text}");
    }
}

#[test]
fn a_file_cannot_outgrow_its_limit() {
    let folder = tempdir().unwrap();
    let limits = Limits { file_bytes: 1 << 20, ..Limits::RUN };
    assert_eq!(succeeds(&Job { limits, ..script("head -c 2000000 /dev/zero > big", &folder) }), [false, false]);
    assert_eq!(fs::metadata(folder.path().join("big")).unwrap().len(), 1 << 20);
}

#[test]
fn nothing_outlives_a_job_that_exits_or_is_stopped() {
    for isolation in all() {
        for (rest, ending) in [("exit 0", Ending::Exited(0)), ("setsid sleep 600 & yes", Ending::Flooded)] {
            let folder = tempdir().unwrap();
            assert_eq!(run(isolation, &script(&format!("{HOLD} {rest}"), &folder)).ending, ending);
            assert_released(&folder);
        }
    }
}

#[test]
fn cancelling_ends_the_whole_tree() {
    for isolation in all() {
        let (folder, monitor) = (tempdir().unwrap(), Monitor::silent());
        let job = script(&format!("{HOLD} touch started; wait"), &folder);
        std::thread::scope(|scope| {
            let running = scope.spawn(|| Sandbox::new(isolation)?.run(&job, &monitor));
            while !folder.path().join("started").exists() && !running.is_finished() {
                std::thread::sleep(Duration::from_millis(10));
            }
            monitor.cancel();
            assert!(matches!(running.join().unwrap(), Err(SandboxError::Cancelled)));
        });
        assert_released(&folder);
    }
}
