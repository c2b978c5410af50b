//! `gpu-tools bench`.

mod measure;

use std::fmt;
use std::num::NonZeroUsize;
use std::time::Duration;

use console::style;
use gpu_tools::Device;
use gpu_tools::ocl::Scalar;
use indicatif::ProgressBar;
use serde::Serialize;

use measure::Rig;

use crate::list::Summary;
use crate::number::parse_number;
use crate::output::{Each, or_dash, progress, si, table};
use crate::{Failure, Output};

/// How often [`Figures::of`] advances the bar.
const STEPS: usize = 6;

#[derive(clap::Args)]
pub struct Arguments {
    /// Which devices [default: all]
    device: Option<String>,
    /// The size of the buffers; it is rounded down to a power of two that the device holds, 4096 at most
    #[arg(long, value_name = "MIB", default_value = "512", value_parser = parse_number::<NonZeroUsize>)]
    size: NonZeroUsize,
    /// The time to spend on each figure
    #[arg(long, value_name = "SECONDS", default_value = "0.4", value_parser = parse_number::<Duration>)]
    time: Duration,
}

#[derive(Serialize)]
struct Report {
    device: Summary,
    #[serde(flatten)]
    figures: Option<Figures>,
    error: Option<String>,
}

#[derive(Serialize)]
struct Figures {
    memory_bytes_per_second: f64,
    upload_bytes_per_second: f64,
    download_bytes_per_second: f64,
    pinned_upload_bytes_per_second: f64,
    pinned_download_bytes_per_second: f64,
    float_flops: f64,
    double_flops: Option<f64>,
    launch_latency_seconds: Option<f64>,
    launch_round_trip_seconds: Option<f64>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<(), Failure> {
    let devices = crate::all_devices(arguments.device.as_deref())?;
    let bar = progress(devices.len() * STEPS);
    // One device's failure does not cost the figures of the others.
    let measure = |(done, device): (usize, &Device)| {
        bar.set_position((done * STEPS) as u64);
        let figures = Figures::of(device, arguments, &bar);
        let error = figures.as_ref().err().map(Failure::to_string);
        Report { device: Summary::of(device), figures: figures.ok(), error }
    };
    let reports = Each(devices.iter().enumerate().map(measure).collect());
    drop(bar);
    output.print(&reports)?;
    match reports.0.iter().find(|report| report.error.is_some()) {
        Some(report) => Err(Failure::Job(format!("{} could not be measured", report.device))),
        None => Ok(()),
    }
}

impl Figures {
    fn of(device: &Device, arguments: &Arguments, bar: &ProgressBar) -> Result<Self, Failure> {
        let next = |what: &str| {
            bar.inc(1);
            bar.set_message(format!("{device}: {what}"));
            bar.force_draw();
        };
        next("memory");
        let byte_count = (arguments.size.get() as u64).saturating_mul(1 << 20);
        let rig = Rig::new(device, byte_count, arguments.time)?;
        let memory = rig.bandwidth()?;
        next("transfers");
        let [upload, download] = rig.slice_transfers()?;
        next("pinned transfers");
        let [pinned_upload, pinned_download] = rig.pinned_transfers()?;
        next("float");
        let float_flops = rig.flops::<f32>(Scalar::F32)?;
        next("double");
        let has_double = device.has_extension("cl_khr_fp64")?;
        let double_flops = has_double.then(|| rig.flops::<f64>(Scalar::F64)).transpose()?;
        next("launches");
        let [latency, round_trip] = rig.latencies()?;
        Ok(Self {
            memory_bytes_per_second: memory,
            upload_bytes_per_second: upload,
            download_bytes_per_second: download,
            pinned_upload_bytes_per_second: pinned_upload,
            pinned_download_bytes_per_second: pinned_download,
            float_flops,
            double_flops,
            launch_latency_seconds: latency,
            launch_round_trip_seconds: round_trip,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", style(&self.device).cyan().bold())?;
        let Some(it) = &self.figures else {
            return writeln!(f, "{}", style(or_dash(self.error.as_ref())).red());
        };
        let rows = [
            ("device memory", Some(it.memory_bytes_per_second), "B/s"),
            ("upload from a slice", Some(it.upload_bytes_per_second), "B/s"),
            ("download to a slice", Some(it.download_bytes_per_second), "B/s"),
            ("upload, pinned", Some(it.pinned_upload_bytes_per_second), "B/s"),
            ("download, pinned", Some(it.pinned_download_bytes_per_second), "B/s"),
            ("float", Some(it.float_flops), "FLOP/s"),
            ("double", it.double_flops, "FLOP/s"),
            ("launch to start", it.launch_latency_seconds, "s"),
            ("launch and wait", it.launch_round_trip_seconds, "s"),
        ];
        let rows =
            rows.map(|(what, value, unit)| [what.into(), or_dash(value.map(|v| si(v, unit)))]);
        table(f, ["Measure", "Result"], rows)
    }
}
