//! `gpu-tools doctor`.
//!
//! This process never opens OpenCL. Each [`Probe`] runs in a child, so that a driver which crashes
//! or hangs is one more finding.

#[cfg(target_os = "linux")]
mod linux;
mod probe;

use std::fmt;
use std::time::Duration;

use console::style;
use serde::Serialize;

pub use probe::Probe;

use crate::list::Listing;
use crate::number::parse_number;
use crate::output::{columns, progress};
use crate::{Failure, Output};

const GET_A_DRIVER: &str = "Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU \
                            (Debian: `apt install pocl-opencl-icd`).";

#[derive(clap::Args)]
pub struct Arguments {
    /// The time after which a driver counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_number::<Duration>)]
    timeout: Duration,
    /// The folder of the device nodes
    #[arg(long, value_name = "FOLDER", default_value = "/dev")]
    #[cfg(target_os = "linux")]
    nodes: std::path::PathBuf,
}

#[derive(Default, Serialize)]
struct Report {
    working_devices: usize,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    check: Check,
    verdict: Verdict,
    text: String,
    remedy: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
enum Check {
    Loader,
    Driver,
    Node,
    Platform,
    Device,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    /// Harmless, unless it is about a device that the user misses.
    Note,
    Problem,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<(), Failure> {
    let (mut report, limit) = (Report::default(), arguments.timeout);
    let has_loader = report.check_loader(limit);
    #[cfg(target_os = "linux")]
    {
        report.check_drivers(limit);
        report.check_nodes(&arguments.nodes);
    }
    if has_loader {
        report.check_devices(limit);
    }
    output.print(&report)?;
    match report.working_devices {
        0 => Err(Failure::Job("no OpenCL device works".into())),
        _ => Ok(()),
    }
}

impl Report {
    fn ok(&mut self, check: Check, text: String) {
        self.findings.push(Finding { check, verdict: Verdict::Ok, text, remedy: None });
    }

    fn flag(&mut self, check: Check, verdict: Verdict, text: String, remedy: &str) {
        self.findings.push(Finding { check, verdict, text, remedy: Some(remedy.into()) });
    }

    fn check_loader(&mut self, limit: Duration) -> bool {
        let outcome = Probe::Loader.ask::<()>(limit);
        match &outcome {
            Ok(()) => self.ok(Check::Loader, "the OpenCL library opens".into()),
            Err(why) => {
                let remedy = "Install an OpenCL loader (Debian: `apt install ocl-icd-libopencl1`), \
                              or correct OCL_LIBRARY if it is set.";
                let text = format!("the OpenCL library does not open: {why}");
                self.flag(Check::Loader, Verdict::Problem, text, remedy);
            }
        }
        outcome.is_ok()
    }

    fn check_devices(&mut self, limit: Duration) {
        let listing: Listing = match Probe::List.ask(limit) {
            Ok(listing) => listing,
            Err(why) => {
                let text = format!("the devices cannot be listed: {why}");
                let remedy = "One bad driver stops all others: reinstall or remove it.";
                return self.flag(Check::Platform, Verdict::Problem, text, remedy);
            }
        };
        if listing.devices.is_empty() && listing.skipped_platforms.is_empty() {
            let text = "the library finds no platform".into();
            let remedy = match std::env::var_os("OCL_ICD_VENDORS") {
                Some(_) => "Unset OCL_ICD_VENDORS, or name a folder in it that ends in a slash.",
                None => GET_A_DRIVER,
            };
            self.flag(Check::Platform, Verdict::Problem, text, remedy);
        }
        for platform in &listing.skipped_platforms {
            let is_harmless = platform.error.is_none() && !listing.devices.is_empty();
            let verdict = if is_harmless { Verdict::Note } else { Verdict::Problem };
            let remedy = match (&platform.error, platform.name.as_deref()) {
                (Some(_), _) => "Reinstall its driver; after an upgrade, reboot.",
                (None, Some("rusticl")) => {
                    "To use it, name a Mesa driver in RUSTICL_ENABLE, such as radeonsi or iris."
                }
                (None, Some("Portable Computing Language")) => "Unset or correct POCL_DEVICES.",
                (None, _) => {
                    "If its hardware is here, load the kernel module, pass the GPU into the \
                     container, and look at variables such as CUDA_VISIBLE_DEVICES."
                }
            };
            self.flag(Check::Platform, verdict, platform.to_string(), remedy);
        }
        let bar = progress(listing.devices.len());
        for device in bar.wrap_iter(listing.devices.iter()) {
            bar.set_message(device.to_string());
            match (Probe::Kernel { device: device.index }).ask::<()>(limit) {
                Ok(()) => {
                    self.working_devices += 1;
                    self.ok(Check::Device, format!("{device} runs a kernel"));
                }
                Err(why) => {
                    let text = format!("{device} fails a tiny kernel: {why}");
                    let remedy = "Update its driver, or choose another device with OCL_DEVICE.";
                    self.flag(Check::Device, Verdict::Problem, text, remedy);
                }
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |Finding { verdict, text, remedy, .. }: &Finding| {
            let text = remedy.iter().fold(text.clone(), |text, remedy| text + "\n" + remedy);
            [format!("{verdict:?}").to_lowercase(), text]
        };
        // Colour comes after the layout, which would count its codes as text.
        for line in columns(self.findings.iter().map(row)).lines() {
            let (verdict, rest) = line.split_once(' ').unwrap_or_default();
            let verdict = match verdict {
                "ok" => style(verdict).green(),
                "problem" => style(verdict).red().bold(),
                _ => style(verdict).yellow(),
            };
            writeln!(f, "{verdict} {rest}")?;
        }
        match self.working_devices {
            0 => Ok(()),
            1 => writeln!(f, "1 device works."),
            n => writeln!(f, "{n} devices work."),
        }
    }
}
