//! An OpenCL library for tests. It forwards to the system's library, counts what passes, and
//! misbehaves as its [`Faults`] say. Tests reach it through `testkit`; any other program can too:
//!
//! ```sh
//! cargo build --package faulty-driver
//! OCL_LIBRARY=target/debug/libfaulty_driver.so FAULTY_DRIVER='{"discrete_gpu":true}' program
//! ```
//!
//! Every `unsafe` function here asks one thing: that the `Call` has arguments which are valid
//! for the OpenCL function of its name.

#![allow(non_snake_case)]

/// Exports one OpenCL function.
macro_rules! export {
    ($since:literal $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $type),*) $(-> $result)? {
            let (name, arguments) = (stringify!($name), &[$(&$argument as _),*]);
            let call = crate::Call { name, since: $since, arguments };
            // SAFETY: the arguments are the caller's, for this very function.
            unsafe { crate::intercept(&call, || real!($name($($argument),*))) }
        }
    };
}

/// Calls the real library.
macro_rules! real {
    ($name:ident($($argument:expr),*)) => {
        crate::REAL.$name.expect(concat!("the real library lacks ", stringify!($name)))($($argument),*)
    };
}

mod call;
mod commands;
mod discovery;
#[rustfmt::skip]
mod generated;
mod objects;
mod protocol;
mod replies;
mod sizes;

use std::any::Any;
use std::ffi::{CStr, CString};
use std::sync::{LazyLock, Mutex, MutexGuard};

use ocl_sys::*;

use call::{Call, Returned};
pub use protocol::*;

static REAL: LazyLock<Api> = LazyLock::new(|| {
    let name = match std::env::consts::OS {
        "windows" => "OpenCL.dll",
        "macos" => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
        _ => "libOpenCL.so.1",
    };
    // SAFETY: it is the system's OpenCL library.
    unsafe { Api::open(name) }.unwrap_or_else(|error| panic!("{error}"))
});

#[derive(Default)]
struct State {
    faults: Faults,
    report: Report,
    calls: u64,
    /// The addresses of the devices, in the order in which they were first listed.
    devices: Vec<usize>,
    objects: objects::Objects,
}

/// It is never held across a call that may block.
fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
        let faults =
            std::env::var(VARIABLE).map_or_else(|_| Faults::default(), |json| parse(&json));
        Mutex::new(State { faults, ..State::default() })
    });
    STATE.lock().expect("a panic here aborts")
}

fn parse(json: &str) -> Faults {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{VARIABLE}: {error}"))
}

/// Stands between the caller and `real`, which makes the same call of the real library.
unsafe fn intercept<R: Returned>(call: &Call, real: impl FnOnce() -> R) -> R {
    let failure = state().count(call);
    // SAFETY: the crate's one condition is passed on.
    unsafe {
        if call.name.starts_with("clRelease") {
            // The books come first, since another thread may get the address as soon as it is free.
            state().objects.release(call);
            let result = real();
            return failure.map_or(result, |status| R::of_status(call, status));
        }
        let answer = failure
            .or_else(|| discovery::answer(call))
            .or_else(|| replies::answer(call))
            .or_else(|| commands::answer(call));
        let result = match answer {
            Some(status) => R::of_status(call, status),
            None => sizes::create_placeholder(call).and_then(cast_result).unwrap_or_else(real),
        };
        if result.is_success() {
            let mut state = state();
            state.objects.note(call, &result);
            commands::note(&mut state, call);
            if state.faults.overlap_crashes && call.name == "clCreateSubBuffer" {
                assert!(!state.objects.has_overlap(call.get()), "sub-buffers overlap");
            }
        }
        result
    }
}

/// `value` as the result type `R`, if that is its type.
fn cast_result<R: Any>(value: impl Any) -> Option<R> {
    (Box::new(value) as Box<dyn Any>).downcast().ok().map(|value| *value)
}

impl State {
    /// Counts a call, and gives its status if it is the one to fail.
    fn count(&mut self, call: &Call) -> Option<cl_int> {
        if let Some(version) = &self.faults.version {
            assert!(call.since <= &**version, "OpenCL {version} has no {}", call.name);
        }
        *self.report.calls.entry(call.name.into()).or_default() += 1;
        self.calls += 1;
        let (_, status) = self.faults.fail_call.filter(|(n, _)| n + 1 == self.calls)?;
        self.report.struck = Some(call.name.into());
        Some(status)
    }
}

/// Replaces the [`Faults`], lets failed queues work again and restarts the counts.
#[unsafe(no_mangle)]
unsafe extern "C" fn faulty_driver_set(json: *const c_char) {
    // SAFETY: the caller passes a C string.
    let faults = parse(&unsafe { CStr::from_ptr(json) }.to_string_lossy());
    let mut state = state();
    (state.faults, state.report, state.calls) = (faults, Report::default(), 0);
    state.objects.heal_queues();
}

/// The [`Report`], which lasts until this thread's next call.
#[unsafe(no_mangle)]
extern "C" fn faulty_driver_report() -> *const c_char {
    thread_local!(static JSON: std::cell::RefCell<CString> = Default::default());
    let state = state();
    let report = state.objects.complete(state.report.clone());
    let json = serde_json::to_vec(&report).expect("a report is plain data");
    JSON.set(CString::new(json).expect("JSON has no zero byte"));
    JSON.with_borrow(|json| json.as_ptr())
}
