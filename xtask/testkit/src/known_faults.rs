//! Tests that a real driver fails because of its own fault.

use std::fmt::Display;
use std::time::Duration;

use crate::child::{Exit, Outcome};
use crate::{Child, Driver};

/// The exit code of a child whose body returned an error.
const ERROR_EXIT_CODE: i32 = 78;
/// Starts the line on which such a child prints the error.
const ERROR_PREFIX: &str = "the test returned an error: ";

/// The one way in which a driver's fault may end a test. A panic is none of them, so a wrong value
/// always fails the test.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    /// The body returns an error whose message contains this text.
    Error(&'static str),
    /// The process is killed by this signal, and its output contains this text.
    Signal(i32, &'static str),
    /// The process prints this line last, and is still running 10 s after its start.
    TimeoutAfter(&'static str),
}

impl Failure {
    fn matches(self, Outcome { exit, output }: &Outcome) -> bool {
        match (self, exit) {
            (Self::Error(text), Exit::Code(ERROR_EXIT_CODE)) => {
                output.rsplit_once(ERROR_PREFIX).is_some_and(|(_, error)| error.contains(text))
            }
            (Self::Signal(expected, text), Exit::Signal(actual)) => {
                expected == *actual && output.contains(text)
            }
            (Self::TimeoutAfter(line), Exit::Timeout(_)) => output.trim_end().ends_with(line),
            _ => false,
        }
    }
}

/// Runs `body`, which must succeed on every driver except `drivers`.
///
/// On those it runs in a [`Child`] and must end with exactly `failure`. If it succeeds there, the
/// test fails, so that the claim is removed once the driver is fixed.
#[track_caller]
pub fn expect_failure<E: Display>(
    drivers: &[Driver],
    failure: Failure,
    body: impl FnOnce() -> Result<(), E>,
) {
    let driver = Driver::current();
    if !drivers.contains(&driver) {
        return body().unwrap_or_else(|error| panic!("{error}"));
    }
    // Oclgrind's report of its own fault stays out of the log of the whole run.
    let mut child = Child::new().env("OCLGRIND_LOG", "/dev/null");
    if let Failure::TimeoutAfter(_) = failure {
        child = child.timeout(Duration::from_secs(10));
    }
    let outcome = child.get_outcome(|| {
        // Without unwinding, a crash in a destructor cannot hide a failed assertion.
        std::panic::set_hook(Box::new(|panic| {
            eprintln!("{panic}");
            std::process::exit(1)
        }));
        if let Err(error) = body() {
            eprintln!("{ERROR_PREFIX}{error}");
            std::process::exit(ERROR_EXIT_CODE);
        }
    });
    if let Some(outcome) = outcome {
        assert!(failure.matches(&outcome), "expected {failure:?} on {driver:?}, but {outcome}");
    }
}

/// Whether the test must be skipped because the driver is one of `drivers`, for `reason`.
///
/// This is for a fault whose effect is undefined, or that another test pins with [`expect_failure`].
#[must_use]
pub fn should_skip(drivers: &[Driver], reason: &str) -> bool {
    let is_skipped = drivers.contains(&Driver::current());
    if is_skipped {
        println!("skipped on {:?}: {reason}", Driver::current());
    }
    is_skipped
}

/// [`should_skip`] for a test that calls the driver from several threads at once.
#[must_use]
pub fn should_skip_threads() -> bool {
    should_skip(&[Driver::Oclgrind], "the driver is not thread-safe")
}

/// [`should_skip`] for a test that flushes a queue whose commands wait for an unset user event.
#[must_use]
pub fn should_skip_blocked_flush() -> bool {
    should_skip(&[Driver::Oclgrind], "clFlush blocks until the user event is set")
}
