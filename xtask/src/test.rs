//! `cargo xtask test`: the suite on the default driver, or on each driver in turn.

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use clap::ValueEnum;
use failure::{Fallible, ensure};

use crate::setup::{self, OCLGRIND, POCL, RUSTICL};
use crate::{artifacts, shell};

/// Faults for the faulty driver. The reply is `CL_DEVICE_VENDOR_ID`, 0x10DE.
const AS_NVIDIA: &str = r#"{
    "discrete_gpu": true,
    "overlap_crashes": true,
    "nvidia_size_limits": true,
    "replies": [{ "query": 4097, "answer": { "Bytes": [222, 16, 0, 0] } }]
}"#;

#[derive(clap::Args)]
pub struct Args {
    /// Run on these set-ups, or on all of them, installing their drivers (Debian)
    #[arg(long, num_args = 0.., value_name = "SET-UP", conflicts_with = "icd")]
    drivers: Option<Vec<Setup>>,
    /// Run on the driver whose `.icd` file is in this folder
    #[arg(long, value_name = "FOLDER")]
    icd: Option<PathBuf>,
    /// Passed to every test program: a filter, or `--ignored` for the tests that need other software
    #[arg(last = true)]
    rest: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Setup {
    /// PoCL with one device
    Pocl,
    /// PoCL with two devices
    PoclTwice,
    /// PoCL passed off as NVIDIA's GPU, which runs the pinned ring, GPU kernels and workarounds
    PoclAsGpu,
    /// Mesa's rusticl
    Rusticl,
    /// Oclgrind, which must find no bad access and no data race
    Oclgrind,
}

pub fn run(args: &Args) -> Fallible<()> {
    match (&args.drivers, &args.icd) {
        (Some(setups), _) if setups.is_empty() => run_each(Setup::value_variants(), args),
        (Some(setups), _) => run_each(setups, args),
        (_, Some(folder)) => {
            let vendors = std::path::absolute(folder)?;
            ensure!(vendors.is_dir(), "{} is not a folder", vendors.display());
            shell::run(driver_suite(args)?.env("OCL_ICD_VENDORS", vendors))
        }
        // The tests of several devices need PoCL, whichever other driver there is.
        _ if cfg!(target_os = "linux") => {
            setup::install_missing(&[POCL]).and_then(|()| run_all(args))
        }
        _ => setup::any_driver().and_then(|()| run_all(args)),
    }
}

fn run_all(args: &Args) -> Fallible<()> {
    shell::run(&mut suite("test --workspace --no-fail-fast --", args)?)
}

fn suite(words: &str, args: &Args) -> Fallible<Command> {
    let mut cargo = shell::cargo(words);
    cargo.args(&args.rest).env("OCL_CACHE_DIR", crate::root().join("target/program-cache"));
    // This saves each test program from asking Cargo for it.
    cargo.env("TESTKIT_FAULTY_DRIVER", artifacts::build_faulty_driver()?.path);
    Ok(cargo)
}

/// The tests whose outcome depends on the real driver.
fn driver_suite(args: &Args) -> Fallible<Command> {
    let words =
        "test --workspace --tests --no-fail-fast --quiet -- --skip sweep:: --skip compile_fail::";
    let mut cargo = suite(words, args)?;
    cargo.env_remove("OCL_DEVICE").env_remove("OCL_LIBRARY");
    Ok(cargo)
}

fn run_each(setups: &[Setup], args: &Args) -> Fallible<()> {
    setup::install_missing(&[POCL, RUSTICL, OCLGRIND])?;
    let mut failures = Vec::new();
    for setup in setups {
        eprintln!("\n===== {setup:?} =====");
        if let Err(error) = setup.run(driver_suite(args)?) {
            failures.push(format!("\n{setup:?}: {error}"));
        }
    }
    ensure!(failures.is_empty(), "the tests failed on{}", failures.concat());
    Ok(())
}

impl Setup {
    fn run(self, mut suite: Command) -> Fallible<()> {
        // One of `testkit`'s tests compares the last of these with what the run has really got.
        let (vendors, pocl_devices, expected) = match self {
            Self::Pocl => ("pocl.icd", "pthread", "Pocl/1/CPU"),
            Self::PoclTwice => ("pocl.icd", "pthread pthread", "Pocl/2/CPU"),
            Self::PoclAsGpu => ("pocl.icd", "pthread", "Pocl/1/GPU"),
            Self::Rusticl => ("rusticl.icd", "pthread", "Rusticl/1"),
            Self::Oclgrind => (OCLGRIND.file, "pthread", "Oclgrind/1"),
        };
        suite.env("OCL_ICD_VENDORS", vendors).env("POCL_DEVICES", pocl_devices);
        suite.env("TESTKIT_DRIVER", expected);
        match self {
            Self::Pocl | Self::PoclTwice => shell::run(&mut suite),
            Self::PoclAsGpu => {
                suite.env("OCL_LIBRARY", artifacts::build_faulty_driver()?.path);
                shell::run(suite.env("FAULTY_DRIVER", AS_NVIDIA))
            }
            Self::Rusticl => shell::run(suite.env("RUSTICL_ENABLE", "llvmpipe")),
            Self::Oclgrind => run_on_oclgrind(suite),
        }
    }
}

/// Oclgrind lets every call succeed, and tells of faults only in its log.
fn run_on_oclgrind(mut suite: Command) -> Fallible<()> {
    // Each context opens the log anew, which would empty a file. A pipe keeps it all.
    let folder = tempfile::tempdir()?;
    let pipe = folder.path().join("log");
    shell::run(Command::new("mkfifo").arg(&pipe))?;
    let held_open = std::fs::File::options().read(true).write(true).open(&pipe)?;
    let mut reader = std::fs::File::open(&pipe)?;
    let log = std::thread::spawn(move || {
        let mut log = Vec::new();
        reader.read_to_end(&mut log).map(|_| log)
    });
    suite
        .env("OCLGRIND_LOG", &pipe)
        .env("OCLGRIND_DATA_RACES", "1")
        .env("OCLGRIND_MAX_ERRORS", "3");
    // It gives wrong results when two threads use it at once.
    let outcome = shell::run(suite.env("RUST_TEST_THREADS", "1"));
    drop(held_open);
    let log = log.join().expect("reading does not panic")?;
    ensure!(log.is_empty(), "Oclgrind found faults:\n{}", String::from_utf8_lossy(&log));
    outcome
}
