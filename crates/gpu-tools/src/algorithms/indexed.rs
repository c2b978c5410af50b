//! Reading and writing by index. Indices are checked first, so a bad one changes nothing.

use ocl::Buffer;

use super::element::{Element, Integer};
use super::map::{Input, elementwise};
use super::recipe::Recipe;
use super::reduce::least_pair;
use super::zip::Zip;
use crate::GPUResult;

/// `source[index]` for each of `indices`.
///
/// # Errors
///
/// [`IndexOutOfRange`](ocl::Error::IndexOutOfRange) names the first index that is not in `source`.
pub fn gather<T: Element, I: Integer>(
    source: &Buffer<T>,
    indices: &impl Input<I>,
) -> GPUResult<Buffer<T>> {
    check_indices(indices, source.len())?;
    // Another thread could change the indices after the check, so they are also clamped.
    let last = source.len().saturating_sub(1) as u64;
    let inputs = Zip::new("index", indices).table("source", source).scalar("last", last);
    inputs.apply("source[min((ulong)index, last)]")?.to_buffer()
}

/// `target[index] = value` for each of `values` and `indices`, which have one length. Where an
/// index occurs more than once, it gets any one of its values. Both may be read from `target`.
///
/// # Errors
///
/// [`IndexOutOfRange`](ocl::Error::IndexOutOfRange) names the first index that is not in `target`.
pub fn scatter<T: Element, I: Integer>(
    values: &impl Input<T>,
    indices: &impl Input<I>,
    target: &mut Buffer<T>,
) -> GPUResult<()> {
    let items = Zip::tag_elements::<T, I, u64>(values, indices, "y")?;
    check_indices(indices, target.len())?;
    let (shape, len) = (elementwise(&items.queue, items.widest(1)), target.len() as u64);
    let recipe = Recipe::new("scatter.cl", shape).define_element::<T>().define_type::<u64>("TAG");
    let launch = recipe.launch("scatter", shape.tiles(items.len), &items)?;
    // SAFETY: the kernel skips any index from `len` up, and its input is not in `out`. Repeated
    // indices race, but only in aligned stores of one number, which no known device tears.
    let run = |out: &mut Buffer<T>| unsafe { launch.arg(out).arg(len).run() };
    if !items.reads(target) {
        return Ok(run(target)?);
    }
    let mut copy = Buffer::zeros(&items.queue, target.len())?;
    copy.copy_from(target)?;
    run(&mut copy)?;
    Ok(target.copy_from(&copy)?)
}

/// Fails with the first of `indices` that is negative or not below `len`.
pub(super) fn check_indices<I: Integer>(indices: &impl Input<I>, len: usize) -> GPUResult<()> {
    let inputs = Zip::new("index", indices).scalar("len", len as u64);
    match least_pair(inputs, "(ulong2)((ulong)index < len ? ULONG_MAX : i, (ulong)index)".into())? {
        Some([position, bits]) if position != u64::MAX => {
            let index = if I::FIRST < I::zeroed() { (bits as i64).into() } else { bits.into() };
            Err(ocl::Error::IndexOutOfRange { index, position: position as usize, len }.into())
        }
        _ => Ok(()),
    }
}
