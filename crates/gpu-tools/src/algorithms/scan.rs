//! Scans: running totals.

use ocl::{Buffer, Null, Overwrite};

use super::element::Element;
use super::graph::Graph;
use super::map::Input;
use super::operator::Operator;
use super::recipe::Recipe;
use super::strategy::{Strategy, cuts_loops_short};
use super::zip::Zip;
use crate::GPUResult;

/// Whether a running total includes the element at its own position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScanKind {
    /// It does: the sums of `[1, 2, 3]` are `[1, 3, 6]`.
    Inclusive,
    /// It starts from the identity: the sums of `[1, 2, 3]` are `[0, 1, 3]`.
    Exclusive,
}

/// The running sums, each including its own element. Integers wrap.
pub fn inclusive_scan<T: Element>(input: &impl Input<T>) -> GPUResult<Buffer<T>> {
    scan(input, &Operator::sum(), ScanKind::Inclusive)
}

/// The running sums, starting from zero. Integers wrap.
pub fn exclusive_scan<T: Element>(input: &impl Input<T>) -> GPUResult<Buffer<T>> {
    scan(input, &Operator::sum(), ScanKind::Exclusive)
}

/// The running totals under `operator`. Floats give the same result every time on one device.
pub fn scan<T: Element>(
    input: &impl Input<T>,
    operator: &Operator<T>,
    kind: ScanKind,
) -> GPUResult<Buffer<T>> {
    scan_graph(&input.graph()?, false, operator, kind)
}

/// A [`scan`] that starts afresh wherever `starts`, which has the input's length, is not zero.
pub fn segmented_scan<T: Element, M: Element>(
    input: &impl Input<T>,
    starts: &impl Input<M>,
    operator: &Operator<T>,
    kind: ScanKind,
) -> GPUResult<Buffer<T>> {
    scan_graph(&flagged(input, starts)?, true, operator, kind)
}

/// Each element, tagged with 1 where `mask` is not zero and with 0 elsewhere.
pub(super) fn flagged<T: Element, M: Element>(
    input: &impl Input<T>,
    mask: &impl Input<M>,
) -> GPUResult<Graph> {
    Zip::tag_elements::<T, M, T::Bits>(input, mask, "y != 0")
}

fn scan_graph<T: Element>(
    input: &Graph,
    segmented: bool,
    operator: &Operator<T>,
    kind: ScanKind,
) -> GPUResult<Buffer<T>> {
    let device = input.queue.device();
    let strategy = Strategy::of(device);
    let total_size = size_of::<T>() * if segmented { 2 } else { 1 };
    // A tile fills a GPU's registers, or 64 KiB of a CPU's cache.
    let each = |bytes: usize| bytes / total_size.max(4);
    let on_gpu = each(128).min(if segmented { 16 } else { 32 });
    let is_cut_short = strategy == Strategy::Cpu && cuts_loops_short(device);
    // The loop limit must leave room to recompute a tile for each of the device's threads.
    let on_cpu = if is_cut_short { 1024 } else { each(64 << 10) };
    let shape = strategy.shape(input.widest(size_of::<T>()), on_gpu, on_cpu);
    let mut recipe = Recipe::new("scan.cl", shape)
        .define_element::<T>()
        .define_flag("EXCLUSIVE", kind == ScanKind::Exclusive)
        .define_number("LOOKS", if strategy == Strategy::Cpu { 8 } else { 1 })
        .define_number("PATIENCE", if strategy == Strategy::Stress { 1 } else { 1024 })
        .define_flag("BACKWARDS", strategy == Strategy::Stress)
        .operator(&operator.code);
    if segmented {
        recipe = recipe.define_type::<T::Bits>("TAG");
    }

    let tiles = shape.tiles(input.len);
    // A core works through several tiles, to write one while it reads the next.
    let takes_several = strategy == Strategy::Cpu && !is_cut_short;
    let groups = if takes_several { tiles.min(8 * device.limits().compute_units) } else { tiles };
    // The board of `look_back.cl`: 32 words, then two values a tile at two bytes to the word.
    let words = 32 + 2 * tiles * total_size.div_ceil(2);
    let mut out = Buffer::zeros(&input.queue, input.len)?;
    let launch = recipe.launch("scan", groups, input)?.arg(Overwrite(&mut out));
    let launch = if tiles > 1 {
        launch.arg(&mut Buffer::<u32>::zeros(&input.queue, words)?)
    } else {
        launch.arg(Null)
    };
    // SAFETY: `out` has the input's length, and the board is zero and of the size that is needed.
    unsafe { launch.run()? };
    Ok(out)
}
