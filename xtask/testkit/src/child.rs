//! Runs part of a test in a process of its own.

use std::cell::RefCell;
use std::env;
use std::ffi::OsStr;
use std::fmt;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::Faults;

/// Tells a child which `run` it is for: one number for each level of nesting.
const ROUTE: &str = "TESTKIT_ROUTE";
/// The exit code of a child whose body returned. A child that never reached it exits with 0.
const PASSED: i32 = 77;

thread_local! {
    /// The numbers of the bodies that this test is inside, and that of its next `run`.
    static PLACE: RefCell<(String, usize)> = RefCell::default();
}

/// A process that starts the current test again, and runs one closure of it.
///
/// Call [`run`](Self::run) on the test's own thread, any number of times. The child repeats what
/// the test did before that call, except the other closures, so keep that free of OpenCL if the
/// child is to meet a fresh driver. Values made there, such as temporary folders, are the child's
/// own: pass the parent's through [`env`](Self::env).
#[must_use]
pub struct Child {
    command: Command,
    timeout: Duration,
}

impl Default for Child {
    fn default() -> Self {
        Self::new()
    }
}

impl Child {
    /// A child with this process's environment, which may take five minutes.
    pub fn new() -> Self {
        let command =
            crate::create_command(env::current_exe().expect("the test program has a path"));
        Self { command, timeout: Duration::from_secs(300) }
    }

    /// Whether this process is a child of a test.
    pub fn is_current_process() -> bool {
        env::var_os(ROUTE).is_some()
    }

    /// Sets a variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Puts the faulty driver in front of the real one.
    pub fn faults(mut self, faults: &Faults) -> Self {
        self.command.envs(faults.env());
        self
    }

    /// Makes PoCL the only driver, with this many identical devices.
    pub fn pocl(mut self, devices: usize) -> Self {
        self.command.envs(crate::Driver::pocl_env(devices));
        self
    }

    /// The time after which the child counts as hung.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Runs `body` in the child, and fails the test if it panics, crashes or hangs.
    #[track_caller]
    pub fn run(self, body: impl FnOnce()) {
        if let Some(outcome) = self.get_outcome(body) {
            assert!(outcome.exit == Exit::Code(PASSED), "{outcome}");
        }
    }

    /// How the child ended, or `None` in a child that is on its way to another body.
    pub(crate) fn get_outcome(self, body: impl FnOnce()) -> Option<Outcome> {
        let (inside, number) = PLACE.with_borrow_mut(|(inside, next)| {
            *next += 1;
            (inside.clone(), *next)
        });
        let (route, here) = (env::var(ROUTE).unwrap_or_default(), format!("{inside}{number}/"));
        if route == inside {
            return Some(self.spawn(&here));
        }
        if route.starts_with(&here) {
            PLACE.set((here, 0));
            body();
            std::process::exit(PASSED);
        }
        None
    }

    fn spawn(mut self, route: &str) -> Outcome {
        let thread = std::thread::current();
        let test = thread.name().expect("a test's own thread has the test's name");
        let mut log = tempfile::tempfile().expect("a file for the child's output");
        // The child exits without running destructors, so its temporary files go in here.
        let scratch = tempfile::tempdir().expect("a folder for the child's files");
        let output = || log.try_clone().expect("a second handle to a file");
        let mut child = (self.command.args([test, "--exact", "--include-ignored", "--nocapture"]))
            .env(ROUTE, route)
            .env("TMPDIR", scratch.path())
            .stdin(Stdio::null())
            .stdout(output())
            .stderr(output())
            .spawn()
            .expect("the test program starts again");
        let status = child.wait_timeout(self.timeout).expect("a child can be waited for");
        if status.is_none() {
            child.kill().and_then(|()| child.wait()).expect("a child can be stopped");
        }
        let exit = status.map_or(Exit::Timeout(self.timeout), Exit::from);
        assert!(exit != Exit::Code(0), "the child of {test} did not reach its body");
        let mut text = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut text)).expect("the log can be read");
        Outcome { exit, output: String::from_utf8_lossy_owned(text) }
    }
}

/// How a child ended, with its standard output and error.
pub(crate) struct Outcome {
    pub(crate) exit: Exit,
    pub(crate) output: String,
}

#[derive(PartialEq)]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
    Timeout(Duration),
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        Self::Code(status.code().expect("a process that no signal killed has an exit code"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exit {
            Exit::Code(PASSED) => write!(f, "the child succeeded"),
            Exit::Code(code) => write!(f, "the child ended with exit code {code}"),
            Exit::Signal(signal) => write!(f, "the child ended with signal {signal}"),
            Exit::Timeout(timeout) => write!(f, "the child was still running after {timeout:?}"),
        }?;
        write!(f, ":\n{}", self.output)
    }
}
