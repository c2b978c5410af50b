//! Counting elements by bin.

use std::ops::RangeInclusive;

use ocl::Buffer;

use super::bins::EqualBins;
use super::element::{Element, Integer};
use super::indexed::check_indices;
use super::map::Input;
use super::recipe::Recipe;
use super::reduce::element_at;
use super::strategy::{Strategy, cuts_loops_short};
use super::zip::Zip;
use crate::GPUResult;

/// The most bins that all fit in local memory: 4096, and one for strays.
const MOST_FEW_BINS: usize = 4097;

/// How often each number from 0 up to `bins` occurs.
///
/// # Errors
///
/// [`IndexOutOfRange`](ocl::Error::IndexOutOfRange) names the first element that has no bin.
pub fn histogram<I: Integer>(input: &impl Input<I>, bins: usize) -> GPUResult<Buffer<u64>> {
    // One more bin counts the strays, so that good input is read only once.
    let strays = bin_count(bins)?;
    let bin_of = Zip::new("x", input)
        .scalar("strays", strays)
        .apply::<u32>("min((ulong)x, (ulong)strays)")?;
    let counts = count_bins(&bin_of, strays + 1, None)?;
    if element_at(&counts, bins)? > 0 {
        check_indices(input, bins)?;
    }
    Ok(counts.view(..bins)?)
}

/// How many elements fall into each of `bins` equal parts of `range`. A part includes its lower
/// end, and the last one its upper end too. NaNs and elements outside the range are left out.
///
/// Edge `k` is the real number `start + k * (end - start) / bins`. It is not rounded to `T`, and
/// elements are compared with it exactly, so every device gives the same counts.
///
/// # Errors
///
/// [`Bins`](ocl::Error::Bins) if `start` is not less than `end`, either is not finite, or `bins`
/// is 0.
pub fn histogram_over<T: Element>(
    input: &impl Input<T>,
    range: RangeInclusive<T>,
    bins: usize,
) -> GPUResult<Buffer<u64>> {
    let bins = bin_count(bins)?;
    count_bins(input, bins, Some(EqualBins::new(range, bins)?))
}

fn bin_count(bins: usize) -> GPUResult<u32> {
    let limit = i32::MAX as usize;
    if bins > limit {
        Err(ocl::Error::TooMany { what: "bins", limit }.into())
    } else {
        Ok(bins as u32)
    }
}

/// Counts the elements in each of the `bins` parts of `range`. Without a range, they are `u32`s
/// below `bins`.
fn count_bins<T: Element>(
    input: &impl Input<T>,
    bins: u32,
    range: Option<EqualBins<T>>,
) -> GPUResult<Buffer<u64>> {
    let input = input.graph()?;
    let device = input.queue.device();
    // The search for a bin takes up to 32 iterations for each element.
    let (on_cpu, max_rounds) =
        if range.is_some() && cuts_loops_short(device) { (1024, 1) } else { (4096, 8) };
    let shape = Strategy::of(device).shape(input.widest(1), 16, on_cpu);
    let recipe = Recipe::new("histogram.cl", shape)
        .define_element::<T>()
        .define_number("FRACTION_BITS", T::FRACTION_BITS as usize)
        .define_flag("OVER_RANGE", range.is_some())
        .define_number("MOST_FEW_BINS", MOST_FEW_BINS)
        .define_flag("FEW_BINS", bins as usize <= MOST_FEW_BINS);
    // Each work-group adds all its bins to the result, so there are no more than fill the device.
    let tiles = shape.tiles(input.len);
    let rounds = (tiles / (16 * device.limits().compute_units)).clamp(1, max_rounds);
    let mut counts = Buffer::zeros(&input.queue, bins as usize)?;
    let launch = recipe.launch("histogram", tiles.div_ceil(rounds), &input)?;
    let mut launch = launch.arg(&mut counts).arg(bins).arg(rounds as u32);
    if let Some(range) = range {
        launch = range.pass_to(launch);
    }
    // SAFETY: `counts` has `bins` elements. `find_bins` clamps its results below `bins`, and so does
    // the expression of `histogram`, the only caller without a range.
    unsafe { launch.run()? };
    Ok(counts)
}
