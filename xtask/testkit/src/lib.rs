//! What the crates' tests share.
//!
//! | To | Use |
//! |---|---|
//! | run part of a test with other variables, or in a process that has not touched OpenCL | [`Child`] |
//! | meet a driver that misbehaves, or passes for another device | [`Faults`] |
//! | state that a real driver fails a test | [`expect_failure`], [`should_skip`] |
//! | keep a test short on a simulator | [`sized`] |
//!
//! ```ignore
//! #[test]
//! fn a_session_releases_all_it_made() {
//!     Faults::discrete_gpu().run(|| {
//!         drop(Session::builder().program_src(SRC).build().unwrap());
//!         Report::now().assert_balanced();
//!     });
//! }
//! ```

mod child;
mod drivers;
mod environment;
mod faults;
mod known_faults;
#[path = "../../faulty-driver/src/protocol.rs"]
mod protocol;

pub use child::Child;
pub use drivers::{Driver, get_device, require_device_memory, sized};
pub use environment::create_command;
pub use known_faults::{
    Failure, expect_failure, should_skip, should_skip_blocked_flush, should_skip_threads,
};
pub use libc::{SIGABRT, SIGSEGV};
pub use protocol::{Answer, Command, Faults, Platforms, Reply, Report};
