//! Our side of each case. A step is one call and the wait for its end.

use std::cmp::Ordering;
use std::time::Instant;

use anyhow::{Result, ensure};
use gpu_tools::GPUResult;
use gpu_tools::algorithms::{
    self as ours, Comparison, Element, Float, Mask, Operator, Philox, ScanKind, Zip,
};
use ocl::{Buffer, Queue};
use rayon::prelude::*;

use crate::Trial;

pub type Job = fn(&'static Queue, usize) -> Result<Trial>;

/// An element, with the host's twins of the device's arithmetic.
pub trait Number: Element {
    /// Half of the uniform numbers are below it.
    const MIDDLE: Self;
    fn from_index(i: usize) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn is_near(self, other: Self) -> bool;
}

macro_rules! numbers {
    ($($type:ty = $middle:expr),*; $plus:path, $times:path, $is_near:expr) => {$(
        impl Number for $type {
            const MIDDLE: Self = $middle;
            fn from_index(i: usize) -> Self { i as Self }
            fn plus(self, other: Self) -> Self { $plus(self, other) }
            fn times(self, other: Self) -> Self { $times(self, other) }
            fn is_near(self, other: Self) -> bool { $is_near(self, other) }
        }
    )*};
}
numbers!(u8 = 128, i16 = 0, u32 = 1 << 31, i64 = 0; Self::wrapping_add, Self::wrapping_mul, |a, b| a == b);
numbers!(f32 = 0.5, f64 = 0.5; std::ops::Add::add, std::ops::Mul::mul, |a: Self, b: Self| (a - b).abs() <= 1e-4 * b);

/// Times `work` on `state`, after `prepare`. The first result goes to `is_right`.
fn prepared<S: 'static, R>(
    queue: &'static Queue,
    mut state: S,
    prepare: impl Fn(&mut S) -> ocl::Result<()> + 'static,
    work: impl Fn(&mut S) -> GPUResult<R> + 'static,
    is_right: impl FnOnce(&S, R) -> Result<bool> + 'static,
) -> Result<Trial> {
    let mut is_right = Some(is_right);
    Ok(Trial::self_timed(move || {
        prepare(&mut state)?;
        queue.finish()?;
        let start = Instant::now();
        let result = work(&mut state)?;
        queue.finish()?;
        let time = start.elapsed();
        ensure!(
            is_right.take().map_or(Ok(true), |is_right| is_right(&state, result))?,
            "the result is wrong"
        );
        Ok(time)
    }))
}

/// Times `work` on uniform numbers, which `is_right` sees too.
fn on_uniform<T: Element, R>(
    queue: &'static Queue,
    len: usize,
    work: impl Fn(&Buffer<T>) -> GPUResult<R> + 'static,
    is_right: impl FnOnce(Vec<T>, R) -> Result<bool> + 'static,
) -> Result<Trial> {
    let x = Philox::new(1).uniform(queue, len)?;
    prepared(queue, x, |_| Ok(()), move |x| work(x), |x, result| is_right(x.to_vec()?, result))
}

fn holds_each<T: Element>(
    buffer: &Buffer<T>,
    holds: impl Fn(usize, T) -> bool + Sync,
) -> Result<bool> {
    Ok(buffer.to_vec()?.par_iter().enumerate().all(|(i, x)| holds(i, *x)))
}

fn total<T: Number>(x: &[T]) -> T {
    if x.len() <= 256 {
        return x.iter().fold(T::zeroed(), |sum, x| sum.plus(*x));
    }
    let (front, back) = x.split_at(x.len() / 2);
    total(front).plus(total(back))
}

fn order<T: Element>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).expect("uniform numbers are never NaN")
}

fn below<T: Element>(x: &Buffer<T>, bound: T) -> GPUResult<Mask> {
    ours::compare(x, Comparison::Less, bound)
}

fn host_below<T: Element>(x: &[T], bound: T) -> (Vec<T>, Vec<T>) {
    x.par_iter().partition(|x| **x < bound)
}

/// The numbers below `len`, shuffled.
fn permutation(queue: &Queue, len: usize) -> GPUResult<Buffer<u32>> {
    let mut indices = ours::iota(queue, len)?;
    ours::sort_by_key(&mut Philox::new(2).uniform::<u32>(queue, len)?, &mut indices)?;
    Ok(indices)
}

pub fn copy<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    // A kernel, since a CPU driver's own copy takes only one core.
    // SAFETY: the expression is a plain name.
    let copy = |x: &Buffer<T>| unsafe { Zip::new("x", x).map::<T>("x") }?.to_buffer();
    on_uniform(queue, len, copy, |x, y| Ok(y.to_vec()? == x))
}

pub fn map(queue: &'static Queue, len: usize) -> Result<Trial> {
    // SAFETY: the expression is arithmetic.
    let map =
        |x: &Buffer<f32>| unsafe { Zip::new("x", x).map::<f32>("2 * x + x * x") }?.to_buffer();
    on_uniform(queue, len, map, |x, y| holds_each(&y, |i, y| y.is_near(2.0 * x[i] + x[i] * x[i])))
}

pub fn iota<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let is_right = |_: &(), x| holds_each(&x, |i, x: T| x == T::from_index(i));
    prepared(queue, (), |()| Ok(()), move |()| ours::iota(queue, len), is_right)
}

pub fn uniform<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let is_right = move |_: &(), x: Buffer<T>| {
        Ok(host_below(&x.to_vec()?, T::MIDDLE).0.len().abs_diff(len / 2) < len / 100)
    };
    prepared(queue, (), |()| Ok(()), move |()| Philox::new(1).uniform(queue, len), is_right)
}

pub fn normal<T: Float + Into<f64>>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let is_right = move |_: &(), x: Buffer<T>| {
        let variance = x.to_vec()?.into_iter().map(|x| x.into().powi(2)).sum::<f64>() / len as f64;
        Ok((variance - 1.0).abs() < 0.02)
    };
    prepared(queue, (), |()| Ok(()), move |()| Philox::new(1).normal(queue, len), is_right)
}

pub fn sum<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    on_uniform(queue, len, ours::sum, |x, sum: T| Ok(sum.is_near(total(&x))))
}

pub fn dot<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let y = Philox::new(2).uniform::<T>(queue, len)?;
    let host_y = y.to_vec()?;
    on_uniform(
        queue,
        len,
        move |x| ours::dot(x, &y),
        move |x, dot| {
            Ok(dot.is_near(total(
                &x.par_iter().zip(&host_y).map(|(x, y)| x.times(*y)).collect::<Vec<_>>(),
            )))
        },
    )
}

pub fn min_position<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    on_uniform(queue, len, ours::min_position, |x: Vec<T>, at| {
        Ok(at == (0..x.len()).min_by(|a, b| order(&x[*a], &x[*b])))
    })
}

pub fn count<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    on_uniform(
        queue,
        len,
        |x| ours::count(&below(x, T::MIDDLE)?),
        |x, count| Ok(count == host_below(&x, T::MIDDLE).0.len()),
    )
}

/// Whether `sums` are the running sums of `x`, afresh every `period` elements.
fn are_sums<T: Number>(x: &[T], sums: &Buffer<T>, period: usize) -> Result<bool> {
    let sums = sums.to_vec()?;
    let before = |i: usize| if i.is_multiple_of(period) { T::zeroed() } else { sums[i - 1] };
    let steps_hold = (0..x.len()).into_par_iter().all(|i| sums[i].is_near(before(i).plus(x[i])));
    Ok(steps_hold && sums[period - 1].is_near(total(&x[..period])))
}

pub fn scan<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    on_uniform(queue, len, ours::inclusive_scan, move |x: Vec<T>, sums| are_sums(&x, &sums, len))
}

pub fn segmented_scan<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    const PERIOD: usize = 1000;
    let starts = Buffer::from_slice(
        queue,
        &(0..len).map(|i| u8::from(i % PERIOD == 0)).collect::<Vec<_>>(),
    )?;
    let scan = move |x: &Buffer<T>| {
        ours::segmented_scan(x, &starts, &Operator::sum(), ScanKind::Inclusive)
    };
    on_uniform(queue, len, scan, |x, sums| are_sums(&x, &sums, PERIOD))
}

pub fn filter<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    filter_below(queue, len, T::MIDDLE)
}

pub fn filter_below<T: Element>(queue: &'static Queue, len: usize, bound: T) -> Result<Trial> {
    let filter = move |x: &Buffer<T>| ours::filter(x, &below(x, bound)?);
    on_uniform(queue, len, filter, move |x, kept| Ok(kept.to_vec()? == host_below(&x, bound).0))
}

pub fn partition<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let partition = |x: &Buffer<T>| ours::partition(x, &below(x, T::MIDDLE)?);
    on_uniform(queue, len, partition, |x, (kept, rest)| {
        Ok((kept.to_vec()?, rest.to_vec()?) == host_below(&x, T::MIDDLE))
    })
}

pub fn unique<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    on_uniform(queue, len, ours::unique, |mut x: Vec<T>, distinct| {
        x.dedup();
        Ok(distinct.to_vec()? == x)
    })
}

pub fn sort<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    sorting(queue, Philox::new(1).uniform::<T>(queue, len)?)
}

#[derive(Clone, Copy)]
pub enum Skew {
    Equal,
    Sorted,
    Few,
}

pub fn sort_skewed(queue: &'static Queue, len: usize, skew: Skew) -> Result<Trial> {
    let mut keys = Philox::new(1).uniform::<u32>(queue, len)?.to_vec()?;
    match skew {
        Skew::Equal => keys.fill(77),
        Skew::Sorted => keys.par_sort_unstable(),
        Skew::Few => keys.par_iter_mut().for_each(|key| *key = *key % 4 * 0x1357_9bdf),
    }
    sorting(queue, Buffer::from_slice(queue, &keys)?)
}

fn sorting<T: Element>(queue: &'static Queue, x: Buffer<T>) -> Result<Trial> {
    let mut twin = x.to_vec()?;
    twin.par_sort_unstable_by(order);
    let keys = Buffer::zeros(queue, x.len())?;
    prepared(
        queue,
        keys,
        move |keys| keys.copy_from(&x),
        ours::sort,
        move |keys, ()| Ok(keys.to_vec()? == twin),
    )
}

/// Each key's value is its old position, as a `u32`.
pub fn sort_by_key<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let (x, positions) = (Philox::new(1).uniform::<T>(queue, len)?, ours::iota::<u32>(queue, len)?);
    let unsorted = x.to_vec()?;
    prepared(
        queue,
        (Buffer::zeros(queue, len)?, Buffer::zeros(queue, len)?),
        move |(keys, values)| keys.copy_from(&x).and(values.copy_from(&positions)),
        |(keys, values)| ours::sort_by_key(keys, values),
        move |(keys, values), ()| {
            let pairs: Vec<(T, u32)> = keys.to_vec()?.into_iter().zip(values.to_vec()?).collect();
            Ok(pairs.is_sorted_by(|a, b| a < b)
                && pairs.par_iter().all(|(key, from)| *key == unsorted[*from as usize]))
        },
    )
}

pub fn gather<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let indices = permutation(queue, len)?;
    let from = indices.to_vec()?;
    on_uniform(
        queue,
        len,
        move |x| ours::gather(x, &indices),
        move |x: Vec<T>, y| holds_each(&y, |i, y| y == x[from[i] as usize]),
    )
}

pub fn scatter<T: Number>(queue: &'static Queue, len: usize) -> Result<Trial> {
    let state = (
        Philox::new(1).uniform::<T>(queue, len)?,
        permutation(queue, len)?,
        Buffer::zeros(queue, len)?,
    );
    prepared(
        queue,
        state,
        |_| Ok(()),
        |(x, indices, y)| ours::scatter(x, indices, y),
        |(x, indices, y), ()| {
            let (to, y) = (indices.to_vec()?, y.to_vec()?);
            holds_each(x, |i, x| x == y[to[i] as usize])
        },
    )
}

fn host_histogram(bins: usize, bin_of_each: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut counts = vec![0; bins];
    bin_of_each.for_each(|bin| counts[bin] += 1);
    counts
}

/// The elements fall into the first `used` of `bins`.
pub fn histogram(queue: &'static Queue, len: usize, bins: usize, used: u32) -> Result<Trial> {
    let x: Vec<u32> =
        Philox::new(1).uniform::<u32>(queue, len)?.to_vec()?.iter().map(|x| x % used).collect();
    let twin = host_histogram(bins, x.iter().map(|x| *x as usize));
    let is_right = move |_: &_, counts: Buffer<u64>| Ok(counts.to_vec()? == twin);
    prepared(
        queue,
        Buffer::from_slice(queue, &x)?,
        |_| Ok(()),
        move |x| ours::histogram(x, bins),
        is_right,
    )
}

pub fn histogram_over(queue: &'static Queue, len: usize) -> Result<Trial> {
    on_uniform(
        queue,
        len,
        |x| ours::histogram_over(x, 0.0..=1.0f32, 256),
        |x, counts| {
            Ok(counts.to_vec()? == host_histogram(256, x.iter().map(|x| (x * 256.0) as usize)))
        },
    )
}
