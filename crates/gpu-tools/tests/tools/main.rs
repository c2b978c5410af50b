//! Discovery, work across devices, and the built command, on real drivers.

#[cfg(feature = "cli")]
mod command;
mod discovery;
mod errors;
mod lease;
mod rank;
mod remote;
mod stream;

use std::process::{Child, Command};

use gpu_tools::ocl::Session;

const KERNELS: &str = include_str!("kernels.cl");

/// The kernels, on the device that `selector` picks.
fn session(selector: &str) -> Session {
    gpu_tools::find(selector).unwrap().session().program_src(KERNELS).build().unwrap()
}

/// The program and the arguments that start the current test again.
fn this_test() -> [std::ffi::OsString; 5] {
    let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
    let name = thread.name().unwrap().into();
    [program.into(), name, "--exact".into(), "--include-ignored".into(), "--nocapture".into()]
}

/// Runs `body` with loopback as its only network. `pocld` and `mpirun` each open a port on every
/// interface, whatever they are told.
fn on_loopback_alone(body: impl FnOnce()) {
    if std::env::var_os("ON_LOOPBACK_ALONE").is_some() {
        return body();
    }
    let mut unshare = Command::new("unshare");
    unshare.args([
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        r#"ip link set lo up && exec "$@""#,
        "sh",
    ]);
    let output = unshare.args(this_test()).env("ON_LOOPBACK_ALONE", "1").output();
    let output = output.expect("this test needs `unshare` and `ip` (Debian: util-linux, iproute2)");
    let printed = String::from_utf8_lossy_owned([output.stdout, output.stderr].concat());
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}

/// A child process that does not outlive its test.
struct Running(Child);

impl Running {
    fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
