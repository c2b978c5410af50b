//! The `gpu-tools` command.

mod bench;
mod build;
mod cache;
mod clock;
mod doctor;
mod failure;
mod files;
mod info;
mod list;
mod number;
mod output;
mod run;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use console::style;
use gpu_tools::ocl::Selector;
use gpu_tools::{Device, GPUError};

use failure::Failure;
use output::Output;

const SELECTORS: &str = "\
A DEVICE is its number in `list`, a kind (gpu, discrete, integrated, accelerator, cpu), a vendor, \
a UUID, a PCI address, or part of its own or its platform's name.";

/// Find, check and measure OpenCL devices; build and run kernels.
#[derive(Parser)]
#[command(version, after_help = SELECTORS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON, for scripts
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices
    List,
    /// Show every query that a device answers
    #[command(after_help = SELECTORS)]
    Info {
        /// Which devices [default: all]
        device: Option<String>,
    },
    /// Find out why OpenCL does not work here, and try each device
    Doctor(doctor::Arguments),
    /// Compile a file, and show its kernels and what they need
    #[command(after_help = SELECTORS)]
    Build(build::Arguments),
    /// Run and time a kernel on NumPy files
    #[command(after_help = run::HELP)]
    Run(run::Arguments),
    /// Measure bandwidth, transfers, FLOP/s and launch latency
    #[command(after_help = SELECTORS)]
    Bench(bench::Arguments),
    /// Show or clear the cache of compiled programs
    Cache {
        /// What to do
        #[arg(value_enum, default_value_t)]
        action: cache::Action,
    },
    /// One of `doctor`'s checks, in a process of its own
    #[command(hide = true, subcommand)]
    Probe(doctor::Probe),
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let output = Output { json };
    let result = match command {
        Command::List => list::run(output),
        Command::Info { device } => info::run(device.as_deref(), output),
        Command::Doctor(arguments) => doctor::run(&arguments, output),
        Command::Build(arguments) => build::run(&arguments, output),
        Command::Run(arguments) => run::run(&arguments, output),
        Command::Bench(arguments) => bench::run(&arguments, output),
        Command::Cache { action } => cache::run(action, output),
        Command::Probe(probe) => probe.answer(),
    };
    let Err(failure) = result else { return ExitCode::SUCCESS };
    _ = writeln!(io::stderr(), "{} {failure}", style("error:").for_stderr().red().bold());
    failure.exit_code()
}

/// The best device that `selector` picks, or else `OCL_DEVICE`.
fn best_device(selector: Option<&str>) -> Result<Device, Failure> {
    let selector = selector.map_or_else(Selector::from_env, Selector::new);
    let best = selector.best()?;
    let devices = gpu_tools::devices()?;
    Ok(devices.into_iter().find(|device| **device == best).ok_or(GPUError::DeviceNotFound)?)
}

/// Every device that `selector` picks, however many platforms offer it.
fn all_devices(selector: Option<&str>) -> Result<Vec<Device>, Failure> {
    let selector = Selector::new(selector.unwrap_or_default());
    // Its error lists the devices that there are, or says why there are none.
    selector.best()?;
    let mut devices = gpu_tools::devices()?;
    devices.retain(|device| selector.matches(device.index(), device));
    Ok(devices)
}
