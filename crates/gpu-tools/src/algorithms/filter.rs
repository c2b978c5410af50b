//! Keeping some elements, in their order.

use ocl::{Buffer, Overwrite};

use super::element::{Element, Integer};
use super::graph::Graph;
use super::map::{Input, Source};
use super::operator::Operator;
use super::recipe::Recipe;
use super::reduce::{element_at, tile_totals};
use super::scan::{flagged, inclusive_scan};
use super::strategy::Strategy;
use super::zip::Zip;
use crate::GPUResult;

/// The elements where `mask`, which has the input's length, is not zero.
pub fn filter<T: Element, M: Element>(
    input: &impl Input<T>,
    mask: &impl Input<M>,
) -> GPUResult<Buffer<T>> {
    Ok(split(input, mask, false)?.0)
}

/// What [`filter`] keeps, and the rest. Both are in their old order.
pub fn partition<T: Element, M: Element>(
    input: &impl Input<T>,
    mask: &impl Input<M>,
) -> GPUResult<(Buffer<T>, Buffer<T>)> {
    split(input, mask, true)
}

/// The first of each run of equal elements, as [`Vec::dedup`] leaves them. After a
/// [`sort`](super::sort), these are the distinct values.
pub fn unique<T: Element>(input: &Buffer<T>) -> GPUResult<Buffer<T>> {
    // `|` takes no branch, so the loads overlap.
    let firsts =
        Zip::new("x", input).table("xs", input).apply::<u8>("(i == 0) | (x != xs[i - (i > 0)])")?;
    filter(input, &firsts)
}

type Halves<T> = GPUResult<(Buffer<T>, Buffer<T>)>;

fn split<T: Element, M: Element>(
    input: &impl Input<T>,
    mask: &impl Input<M>,
    with_rest: bool,
) -> Halves<T> {
    let items = flagged(input, mask)?;
    if Strategy::on(&items.queue).counts_wide(items.len) {
        split_counting::<u64, T, M>(items, mask, with_rest)
    } else {
        split_counting::<u32, T, M>(items, mask, with_rest)
    }
}

/// Counts first, in the type `I`, so that the results take no more memory than they need.
fn split_counting<I: Integer + Into<u64>, T: Element, M: Element>(
    items: Graph,
    mask: &impl Input<M>,
    with_rest: bool,
) -> Halves<T> {
    let queue = &items.queue;
    // A tile is staged in 16 KiB of local memory.
    let tile = (16 << 10) / size_of::<T>().max(4);
    let shape = Strategy::on(queue).shape(items.widest(size_of::<T>()), tile / 256, tile);
    let tiles = shape.tiles(items.len);

    let flags = Zip::indices(queue, items.len).and("mask", mask).apply::<I>("mask != 0")?;
    let counts = tile_totals::<I>(&flags.graph()?, &Operator::<I>::sum().code, shape)?;
    let ends = inclusive_scan(&counts)?;
    let kept_len = if tiles == 0 { 0 } else { element_at(&ends, tiles - 1)?.into() };
    let rest_len = if with_rest { items.len as u64 - kept_len } else { 0 };

    let mut kept = Buffer::zeros(queue, kept_len as usize)?;
    let mut rest = Buffer::zeros(queue, rest_len as usize)?;
    let recipe = Recipe::new("partition.cl", shape)
        .define_element::<T>()
        .define_type::<T::Bits>("TAG")
        .define_type::<I>("INDEX");
    let launch = recipe.launch("partition", tiles, &items)?.arg(&ends);
    // SAFETY: `ends` has an element for each tile, and the outputs have the lengths that it gives.
    unsafe { launch.arg(Overwrite(&mut kept)).arg(Overwrite(&mut rest)).arg(rest_len).run()? };
    Ok((kept, rest))
}
