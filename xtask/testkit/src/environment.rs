//! Starts programs that see the same drivers as this process.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::LazyLock;

const ICD_FILENAMES: &str = "OCL_ICD_FILENAMES";

/// Some versions of Khronos' loader split this variable in place when they start, which leaves
/// only its first library in the environment.
static INITIAL_ICD_FILENAMES: LazyLock<Option<OsString>> =
    LazyLock::new(|| env::var_os(ICD_FILENAMES));

/// Runs before `main`, since any test's thread may start the loader.
#[ctor::ctor(unsafe)]
fn save_environment() {
    LazyLock::force(&INITIAL_ICD_FILENAMES);
}

/// A command for `program` whose list of drivers is the one that this process started with.
pub fn create_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.envs(INITIAL_ICD_FILENAMES.iter().map(|libraries| (ICD_FILENAMES, libraries)));
    command
}
