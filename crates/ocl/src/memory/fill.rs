//! Filling device memory with a pattern of any size, on any version of OpenCL.

use std::ops::Range;

use crate::core::{self, Blocking};
use crate::order::Step;
use crate::trace::Label;
use crate::{Device, Result, Version};

/// The largest pattern that the driver's own fill takes.
const MAX_PATTERN: usize = 128;
/// The most bytes in one fill command. NVIDIA's driver never returns from a fill of 2^31 patterns.
const MAX_FILL_BYTES: usize = 1 << 30;

/// Whether the driver's own fill takes a pattern of `size` bytes from byte `start` on.
pub(super) fn is_native(device: &Device, start: usize, size: usize) -> bool {
    let has_fill = device.api_version() >= Version::new(1, 2, 0);
    has_fill && size.is_power_of_two() && size <= MAX_PATTERN && start.is_multiple_of(size)
}

/// Fills `bytes` of `mem`, which are a whole number of patterns and which `step` may overwrite.
pub(super) fn enqueue(
    step: &mut Step<'_>,
    mem: &core::Mem,
    bytes: Range<usize>,
    pattern: &[u8],
) -> Result<()> {
    let (start, len, size) = (bytes.start, bytes.len(), pattern.len());
    if is_native(step.queue().device(), start, size) {
        return bytes.clone().step_by(MAX_FILL_BYTES).try_for_each(|offset| {
            let byte_count = MAX_FILL_BYTES.min(bytes.end - offset);
            // SAFETY: the range is inside `mem`, and the step has put the command in order.
            step.enqueue(Label::transfer("fill", byte_count), |e| unsafe {
                e.fill_buffer(mem, pattern, offset, byte_count)
            })
        });
    }
    // Write a first stretch, then double it by copying.
    let label = Label::transfer("fill", len);
    let seed = pattern.repeat((len / size).min(4096usize.div_ceil(size)));
    let mut filled = seed.len();
    step.enqueue_with(label, seed.into(), |e, seed| {
        // SAFETY: as above; and the step keeps `seed` until the command has ended.
        unsafe { e.write_buffer(mem, Blocking::No, start, seed.len(), seed.as_ptr()) }
    })?;
    while filled < len {
        let more = filled.min(len - filled);
        // SAFETY: as above; and the two ranges do not overlap.
        step.enqueue(label, |e| unsafe { e.copy_buffer(mem, start, mem, start + filled, more) })?;
        filled += more;
    }
    Ok(())
}
