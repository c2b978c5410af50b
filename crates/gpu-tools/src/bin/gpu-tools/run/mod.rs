//! `gpu-tools run`.

mod argument;
mod array;
mod candidates;
mod compare;
mod element;
mod job;
mod npy;
mod report;
mod syntax;

use std::collections::HashMap;
use std::num::NonZeroUsize;

use candidates::list_candidates;
use compare::{Mismatch, find_mismatch, parse_tolerance};
use job::Job;
use report::{NO_REFERENCE, Report, Timing};
use syntax::{Assignment, Destination, Size};

use crate::build::Source;
use crate::files::{Replacement, is_same};
use crate::list::Summary;
use crate::number::parse_number;
use crate::output::progress;
use crate::{Failure, Output};

pub const HELP: &str = "\
Values:
  a=2.5  v=1,2,3,4    a number, or a vector
  x=data.npy          an array from a NumPy file, of the parameter's type
  y=zeros:64x64       a new array
  tile=256            local memory: so many elements, or `group` for one per work-item
  x:float=data.npy    any of these for a typedef or a struct, with the type that it is made of

Numbers are written as in C or Rust: 2.5f, 0x10, 1_000, 10u, 1e3.

Example:
  gpu-tools run saxpy.cl saxpy x=x.npy y=y.npy a=2 --out y=result.npy";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The kernel's name
    kernel: String,
    /// A value for each of its parameters
    #[arg(value_name = "NAME=VALUE")]
    values: Vec<Assignment>,
    /// Save an array after the run
    #[arg(short, long, value_name = "NAME=FILE")]
    out: Vec<Destination>,
    /// The work-items, such as 1024 or 64x64 [default: one for each element of the arrays]
    #[arg(short = 'n', long, value_name = "SIZE")]
    items: Option<Size>,
    /// The work-items in a group; several, with commas between, are each tried, and the first is the
    /// reference for the output
    #[arg(short, long, value_name = "SIZE", value_delimiter = ',')]
    local: Vec<Size>,
    /// Try each group of powers of two that fits, after those of --local
    #[arg(short, long)]
    tune: bool,
    /// Runs for each group size, all on fresh inputs; the fastest counts
    #[arg(short, long, value_name = "COUNT", default_value = "3")]
    #[arg(value_parser = parse_number::<NonZeroUsize>)]
    repeat: NonZeroUsize,
    /// The relative difference up to which floating-point outputs of two group sizes match
    /// [default: 1e-2 for half, 1e-4 for float, 1e-9 for double]
    #[arg(long, value_name = "FRACTION", value_parser = parse_tolerance)]
    tolerance: Option<f64>,
}

/// The contents of arrays after one run, by parameter name.
type Snapshot = HashMap<String, Vec<u8>>;

pub fn run(options: &Arguments, output: Output) -> Result<(), Failure> {
    let mut job = Job::load(options)?;
    check_destinations(&job, options)?;

    let candidates = list_candidates(&job, &job.device, &options.local, options.tune)?;
    let (mut timings, reference) = time_candidates(&mut job, candidates, options)?;
    timings.sort_by(|a, b| {
        a.mismatch.is_some().cmp(&b.mismatch.is_some()).then(a.seconds.total_cmp(&b.seconds))
    });
    // The first size of `--tune` is arbitrary, so it is trusted only if all others agree with it.
    let has_best = !options.local.is_empty() || timings.iter().all(|it| it.mismatch.is_none());
    let destinations = if has_best { &options.out[..] } else { &[] };
    save_arrays(&job, &reference, destinations)?;

    output.print(&Report {
        device: Summary::of(&job.device),
        kernel: options.kernel.clone(),
        items: job.items,
        timings,
        has_best,
        saved: destinations.iter().map(|it| it.path.display().to_string()).collect(),
    })?;
    if destinations.len() < options.out.len() {
        return Err(Failure::Job(format!("nothing was saved: {NO_REFERENCE}")));
    }
    Ok(())
}

/// Reports a wrong `--out` before a long run, not after it.
fn check_destinations(job: &Job, options: &Arguments) -> Result<(), Failure> {
    for (index, Destination { name, path }) in options.out.iter().enumerate() {
        job.find_array(name)?;
        options.source.check_spared(path)?;
        if options.out[..index].iter().any(|other| is_same(&other.path, path)) {
            return Err(Failure::Usage(format!("{} is saved twice", path.display())));
        }
        Replacement::prepare(path, |_| Ok(()))?;
    }
    Ok(())
}

/// Also gives the output of the first candidate, with which those of the others are compared.
fn time_candidates(
    job: &mut Job,
    candidates: Vec<Option<Size>>,
    options: &Arguments,
) -> Result<(Vec<Timing>, Snapshot), Failure> {
    let byte_count: usize = job.iter_arrays().map(|array| array.buffer.len()).sum();
    let (bar, is_comparing) = (progress(candidates.len()), candidates.len() > 1);
    let (mut timings, mut reference) = (Vec::new(), Snapshot::new());
    for group in bar.wrap_iter(candidates.into_iter()) {
        let seconds = job.measure_seconds(group.as_ref(), options)?;
        let is_reference = timings.is_empty();
        let mismatch = if is_reference {
            reference = download_outputs(job, &options.out, is_comparing)?;
            None
        } else {
            compare_outputs(job, &reference, options.tolerance)?
        };
        let compute_rate = |count| if seconds > 0.0 { count as f64 / seconds } else { 0.0 };
        timings.push(Timing {
            group,
            seconds,
            items_per_second: compute_rate(job.items.total()),
            bytes_per_second: compute_rate(byte_count),
            is_reference,
            mismatch,
        });
    }
    Ok((timings, reference))
}

/// The arrays that have a destination and, for a comparison, all that the kernel can write.
fn download_outputs(
    job: &Job,
    destinations: &[Destination],
    is_comparing: bool,
) -> Result<Snapshot, Failure> {
    let outputs = job.iter_arrays().filter(|array| {
        (is_comparing && !array.element.parameter.kind().is_read_only())
            || destinations.iter().any(|destination| destination.name == array.get_name())
    });
    outputs.map(|array| Ok((array.get_name().into(), array.buffer.to_vec()?))).collect()
}

fn compare_outputs(
    job: &Job,
    reference: &Snapshot,
    tolerance: Option<f64>,
) -> Result<Option<Mismatch>, Failure> {
    for array in job.iter_arrays() {
        if let Some(expected) = reference.get(array.get_name())
            && let Some(mismatch) =
                find_mismatch(array, expected, &array.buffer.to_vec()?, tolerance)
        {
            return Ok(Some(mismatch));
        }
    }
    Ok(None)
}

/// Replaces no file until all are written.
fn save_arrays(
    job: &Job,
    snapshot: &Snapshot,
    destinations: &[Destination],
) -> Result<(), Failure> {
    let prepare = |Destination { name, path }: &Destination| {
        let layout = &job.find_array(name)?.layout;
        Replacement::prepare(path, |file| npy::write(file, layout, &snapshot[name]))
    };
    let replacements: Vec<_> = destinations.iter().map(prepare).collect::<Result<_, _>>()?;
    replacements.into_iter().try_for_each(Replacement::commit)
}
