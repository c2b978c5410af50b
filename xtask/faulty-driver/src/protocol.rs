//! What a test and the faulty driver tell each other, as JSON. Both compile this file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The variable that holds the [`Faults`] with which the driver starts.
pub const VARIABLE: &str = "FAULTY_DRIVER";

/// How the driver misbehaves. By default it only forwards and counts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faults {
    /// Every device passes for a GPU with memory of its own, and with a GPU's limits.
    pub discrete_gpu: bool,
    /// Platforms and devices claim this version, such as `1.1`. They refuse later queries, and a
    /// later function aborts the process, as the jump through its null entry would.
    pub version: Option<String>,
    /// Which platforms there are.
    pub platforms: Platforms,
    /// Answers that replace the real ones. Of two for one query, the later holds.
    pub replies: Vec<Reply>,
    /// The call of this number, from 0, fails with this status and does nothing. A release fails
    /// too, but takes effect.
    pub fail_call: Option<(u64, i32)>,
    /// The command of this number, from 0, is accepted and then fails, as do those that wait for
    /// it or follow it in its queue. As on real drivers, only their events tell.
    pub fail_command: Option<u64>,
    /// Bytes of device memory. A buffer takes its share when a command first uses it, and it is
    /// that command which is refused.
    pub memory_limit: Option<usize>,
    /// Making a sub-buffer that overlaps a different one aborts the process, as NVIDIA's driver may
    /// once they are released.
    pub overlap_crashes: bool,
    /// A size that NVIDIA's driver truncates or hangs on aborts the process.
    pub nvidia_size_limits: bool,
    /// Devices claim 1 TiB of memory, but buffers take none. Commands other than maps are listed in
    /// [`Report::skipped_commands`] and do not run.
    pub dry_run: bool,
}

/// The sizes of one enqueued command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// The name of the `clEnqueue*` function.
    pub function: String,
    /// Its `size_t` arguments, in order.
    pub sizes: Vec<usize>,
    /// Its arrays of `size_t`, in order. A null one is all zeros.
    pub vectors: Vec<Vec<usize>>,
}

/// Which platforms the driver lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Platforms {
    /// The real ones.
    #[default]
    Real,
    /// None, as when no driver is installed.
    Missing,
    /// The real ones, without their devices.
    Empty,
    /// The real ones, after one called `Broken` that fails when asked for its devices.
    AfterBroken,
    /// The real ones, after one that fails every call.
    AfterDead,
}

/// The answer to one `clGet*Info` query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    /// The query's constant.
    pub query: u32,
    /// Only for the device at this position in the driver's listing.
    pub device: Option<usize>,
    /// What is said instead of the truth.
    pub answer: Answer,
}

/// What a query gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    /// Exactly these bytes.
    Bytes(Vec<u8>),
    /// This error.
    Status(i32),
    /// What a device would have said, and this word. It is for lists of extensions.
    Also(String),
}

/// What the driver has seen. Calls, commands and queries count from the latest [`Faults`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// How often each function was called.
    pub calls: BTreeMap<String, u64>,
    /// The number of commands that were enqueued.
    pub commands: u64,
    /// The commands of a dry run, except markers and barriers.
    pub skipped_commands: Vec<Command>,
    /// The queries that were asked.
    pub queries: BTreeSet<u32>,
    /// The function that `fail_call` or `fail_command` struck, once it has.
    pub struck: Option<String>,
    /// The references that the process holds, by kind of object, such as `cl_event`.
    pub references: BTreeMap<String, usize>,
    /// The number of releases that matched no creation or retain.
    pub stray_releases: u64,
    /// Bytes of the live buffers that commands have used, except those in host memory.
    pub device_bytes: usize,
}
