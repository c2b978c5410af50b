//! Checks that may crash or hang, and the child process in which each runs.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use gpu_tools::ocl::Buffer;
use gpu_tools::ocl::core::sys::{self, LoadError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wait_timeout::ChildExt;

use crate::Failure;
use crate::list::Listing;

/// Starts the line of a child's answer, among whatever its drivers print.
const ANSWER: &str = "gpu-tools answers: ";

#[derive(clap::Subcommand)]
pub enum Probe {
    /// Opens the OpenCL library
    Loader,
    /// Opens a driver, and lists the devices with the `.icd` files of this folder alone
    Driver { library: OsString, folder: PathBuf },
    /// Lists the devices
    List,
    /// Builds, runs and checks a kernel
    Kernel { device: usize },
}

impl Probe {
    /// Runs it in a child, and gives its answer or what went wrong.
    pub fn ask<T: DeserializeOwned>(&self, limit: Duration) -> Result<T, String> {
        let (ending, printed) = self.spawn(limit).map_err(|e| format!("cannot check: {e}"))?;
        let answer = printed.lines().find_map(|line| line.strip_prefix(ANSWER));
        answer.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| {
            let last_words = printed.lines().rfind(|line| !line.trim().is_empty());
            Err(last_words.into_iter().fold(ending, |ending, words| ending + "\n" + words))
        })
    }

    /// How the child ended, and what it printed.
    fn spawn(&self, limit: Duration) -> io::Result<(String, String)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("probe");
        match self {
            Self::Loader => command.arg("loader"),
            Self::Driver { library, folder } => (command.args(["driver", "--"]))
                .args([library, folder.as_os_str()])
                // Khronos' loader needs the final slash.
                .env("OCL_ICD_VENDORS", folder.join(""))
                .env_remove("OCL_ICD_FILENAMES")
                .env_remove("OCL_LIBRARY"),
            Self::List => command.arg("list"),
            Self::Kernel { device } => command.arg("kernel").arg(device.to_string()),
        };
        // A pipe could fill up, and would make a talkative driver look hung.
        let mut log = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let mut child = command.spawn()?;
        let ending = match child.wait_timeout(limit)? {
            Some(status) => format!("it crashed ({status})"),
            None => {
                // No wait follows: a process that is stuck in a kernel module may never end.
                child.kill()?;
                format!("it did not answer within {limit:?}")
            }
        };
        let mut printed = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut printed)?;
        Ok((ending, String::from_utf8_lossy_owned(printed)))
    }

    /// The child's part.
    pub fn answer(self) -> Result<(), Failure> {
        match self {
            Self::Loader => tell(sys::api().map(drop).map_err(|error| reasons(&error))),
            Self::Driver { library, .. } => tell(open_driver(library)),
            Self::List => tell(Listing::now()),
            Self::Kernel { device } => tell(run_kernel(device)),
        }
    }
}

fn tell(answer: Result<impl Serialize, Failure>) -> Result<(), Failure> {
    let json = serde_json::to_string(&answer.map_err(|failure| failure.to_string()))?;
    println!("\n{ANSWER}{json}");
    Ok(())
}

fn reasons(error: &LoadError) -> Failure {
    let reasons: Vec<&str> = error.tried().iter().map(|(_, reason)| reason.as_str()).collect();
    Failure::Job(reasons.join("\n"))
}

fn open_driver(library: OsString) -> Result<(), Failure> {
    // SAFETY: the loader opens this library in every OpenCL program, and this process exists only
    // to see what happens then.
    let library = unsafe { libloading::Library::new(&library) }.map_err(|error| {
        Failure::Job(std::error::Error::source(&error).unwrap_or(&error).to_string())
    })?;
    let exports = |name: &str| {
        // SAFETY: the symbol is only looked up.
        unsafe { library.get::<*const ()>(name) }.is_ok()
    };
    let is_driver = exports("clGetExtensionFunctionAddress") || exports("clIcdGetPlatformIDsKHR");
    // Drivers do not survive being closed.
    std::mem::forget(library);
    if !is_driver {
        return Err(Failure::Job("it opens, but is no OpenCL driver".into()));
    }
    Listing::now().map(drop)
}

fn run_kernel(device: usize) -> Result<(), Failure> {
    let device = gpu_tools::find(&device.to_string())?;
    // The compiler is part of what is checked.
    let session = device.session().program_src(include_str!("probe.cl")).cache(false).build()?;
    let numbers: Vec<u32> = (0..64).collect();
    let mut x = Buffer::from_slice(&session, &numbers)?;
    // SAFETY: work-item i touches only x[i].
    unsafe { session.kernel("square")?.launch().arg(&mut x).items(x.len()).run()? };
    let is_right = x.to_vec()?.into_iter().eq(numbers.iter().map(|n| n * n));
    is_right.ok_or_else(|| Failure::Job("the result is wrong".into()))
}
