//! A stable radix sort.

use ocl::bytemuck::Zeroable;
use ocl::{Arg, Buffer, Null, Overwrite};

use super::element::{Element, Integer};
use super::order::format_sort_key;
use super::recipe::{Kernels, Recipe};
use super::strategy::{Shape, Strategy};
use crate::GPUResult;

/// The values of a byte, by which each pass sorts.
const DIGITS: usize = 256;

/// Sorts in ascending order; -0 comes before +0. NaNs of either sign come last, in their original
/// order and with their bit patterns.
///
/// Takes scratch memory of the buffer's size, and up to 4% more, before the pool's rounding.
pub fn sort<T: Element>(keys: &mut Buffer<T>) -> GPUResult<()> {
    let is_shared = keys.is_shared();
    sort_columns::<T, u8>(Columns { keys: keys.cast()?, values: None, is_shared })
}

/// Sorts `keys` as [`sort`] does, and moves `values`, which has their length, along. Values with
/// equal keys keep their order.
///
/// To sort anything else by key, sort an [`iota`](super::iota) and [`gather`](super::gather) by it.
pub fn sort_by_key<K: Element, V: Element>(
    keys: &mut Buffer<K>,
    values: &mut Buffer<V>,
) -> GPUResult<()> {
    if values.len() != keys.len() {
        return Err(ocl::Error::LengthMismatch { expected: keys.len(), given: values.len() }.into());
    }
    if keys.overlaps(values) {
        return Err(ocl::Error::Overlap { what: "keys and the values" }.into());
    }
    let is_shared = keys.is_shared();
    sort_columns::<K, V::Bits>(Columns {
        keys: keys.cast()?,
        values: Some(values.cast()?),
        is_shared,
    })
}

/// Keys, and perhaps as many values.
struct Columns<K: Element, V: Element> {
    keys: Buffer<K::Bits>,
    values: Option<Buffer<V>>,
    /// Whether another thread could change the keys during the sort.
    is_shared: bool,
}

fn sort_columns<K: Element, V: Element>(columns: Columns<K, V>) -> GPUResult<()> {
    let strategy = Strategy::on(columns.keys.queue());
    match columns.keys.len() {
        0 | 1 => Ok(()),
        len if strategy.counts_wide(len) => columns.sort::<u64>(strategy),
        _ => columns.sort::<u32>(strategy),
    }
}

impl<K: Element, V: Element> Columns<K, V> {
    /// Sorts, counting in the type `I`.
    fn sort<I: Integer>(mut self, strategy: Strategy) -> GPUResult<()> {
        let (queue, len) = (self.keys.queue().clone(), self.keys.len());
        let shape = self.shape::<I>(strategy);
        // A chunk is at least 25 times the size of its counts.
        let tiles_per_chunk =
            (25 * DIGITS * size_of::<I>()).div_ceil(shape.tile() * self.entry_size());
        let kernels = self
            .recipe::<I>(shape)
            .define_number("TILES_PER_CHUNK", tiles_per_chunk)
            .build(&queue)?;

        if shape.group() > 1 && len <= shape.tile() {
            let values = self.values.as_mut().map_or(Null.into(), Arg::from);
            let launch = kernels.launch("sort_tile", 1)?.arg(&mut self.keys).arg(values);
            // SAFETY: the columns have `len` elements, which fit one tile.
            unsafe { launch.arg(len as u32).run()? };
            return Ok(());
        }

        let chunks = shape.tiles(len).div_ceil(tiles_per_chunk);
        let mut counts = Buffer::<I>::zeros(&queue, DIGITS * (chunks + 1))?;
        let values = self.values.as_ref().map(|_| Buffer::zeros(&queue, len)).transpose()?;
        let mut scratch = Self { keys: Buffer::zeros(&queue, len)?, values, is_shared: false };
        if self.is_shared {
            // Keys that change after they were counted leave gaps, which must not be recycled memory.
            scratch.keys.fill(Zeroable::zeroed())?;
            scratch.values.iter_mut().try_for_each(|values| values.fill(V::zeroed()))?;
        }
        let (mut from, mut to) = (&mut self, &mut scratch);
        for byte in 0..size_of::<K>() {
            // SAFETY: both have `len` elements, and `counts` and `chunks` were made for that.
            unsafe { from.order_by(byte, to, &mut counts, chunks, &kernels)? };
            (from, to) = (to, from);
        }
        if size_of::<K>() == 1 {
            to.keys.copy_from(&from.keys)?;
            if let (Some(to), Some(from)) = (&mut to.values, &from.values) {
                to.copy_from(from)?;
            }
        }
        Ok(())
    }

    /// One pass, into `sorted`.
    ///
    /// # Safety
    ///
    /// `sorted` has the same columns and length, which makes `chunks` chunks for `kernels`, and
    /// `counts` has `chunks + 1` elements for each digit.
    unsafe fn order_by<I: Integer>(
        &self,
        byte: usize,
        sorted: &mut Self,
        counts: &mut Buffer<I>,
        chunks: usize,
        kernels: &Kernels,
    ) -> GPUResult<()> {
        let (len, shift) = (self.keys.len() as u64, 8 * byte as u32);
        let count = kernels
            .launch("count_digits", chunks)?
            .arg(&self.keys)
            .arg(len)
            .arg(shift)
            .arg(Overwrite(counts));
        let sum = kernels.launch("sum_counts", DIGITS)?.arg(&mut *counts).arg(chunks as u32);
        let keys = [Arg::from(&self.keys), Overwrite(&mut sorted.keys).into()];
        let values = match (&self.values, &mut sorted.values) {
            (Some(from), Some(to)) => [Arg::from(from), Overwrite(to).into()],
            _ => [Null.into(), Null.into()],
        };
        let place = kernels
            .launch("move_chunks", chunks)?
            .args(keys)
            .args(values)
            .arg(len)
            .arg(shift)
            .arg(&*counts);
        // SAFETY: the caller's promise. The first two write all of `counts` between them, each
        // element before it is read.
        Ok([count, sum, place].iter().try_for_each(|launch| unsafe { launch.run() })?)
    }

    /// The bytes of a key with its value.
    fn entry_size(&self) -> usize {
        size_of::<K>() + self.values.as_ref().map_or(0, |_| size_of::<V>())
    }

    fn shape<I: Integer>(&self, strategy: Strategy) -> Shape {
        let (rake, rows) = match strategy {
            // The larger a tile, the longer the runs that it writes. So it takes the local memory
            // that the rest of `SortScratch` leaves, as far as the registers can follow.
            Strategy::Gpu => {
                let local = self.keys.queue().device().limits().local_memory.min(48 << 10) as usize;
                let free = local.saturating_sub((17 << 10) + 3 * DIGITS * size_of::<I>());
                (16, (free / DIGITS / self.entry_size()).clamp(1, 28))
            }
            Strategy::Stress => (16, 2),
            Strategy::Cpu => (1, 16 << 10),
        };
        Shape { rake, rows, pack: 1 }
    }

    fn recipe<I: Integer>(&self, shape: Shape) -> Recipe {
        let recipe = Recipe::new("sort.cl", shape)
            .define_element::<K>()
            .define_type::<I>("INDEX")
            .define_number("KEYS_PER_LOAD", 16 / size_of::<K>())
            .define("SORT_KEY(x)", format_sort_key::<K>())
            .define("LARGEST_KEY", format!("(BITS){}UL", K::LAST.bits()));
        if self.values.is_some() { recipe.define_type::<V>("VALUE") } else { recipe }
    }
}
