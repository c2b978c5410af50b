//! Every algorithm just past 2³¹ and 2³² elements and bytes. Each test takes up to 20 GiB of device
//! memory, and they run one at a time. `OCL_TEST_HUGE_BITS=20` replaces 2³² with 2²⁰, to check the
//! tests themselves on a small device.
//!
//! Element `i` of the usual input is `i % 251`, so an index that wraps at a power of two reads
//! another value.

use std::sync::{Mutex, PoisonError};

use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use gpu_tools::ocl::{Buffer, Error};

use crate::support::*;

const PERIOD: usize = 251;

/// 2³², unless the environment overrides the exponent.
fn get_boundary() -> usize {
    1 << std::env::var("OCL_TEST_HUGE_BITS").map_or(32, |bits| bits.parse().unwrap())
}

/// A length that still exceeds `boundary` after a filter drops one element in `PERIOD`.
fn get_length_past(boundary: usize) -> usize {
    boundary + boundary / 128 + 13
}

/// Runs `check` while no other test of this file runs, with the memory of earlier ones released.
fn run_exclusively(check: impl FnOnce() -> GPUResult<()>) -> GPUResult<()> {
    static DEVICE_MEMORY: Mutex<()> = Mutex::new(());
    let boundary = get_boundary() as u64;
    testkit::require_device_memory(boundary / 4 * 17, boundary * 5);
    let _guard = DEVICE_MEMORY.lock().unwrap_or_else(PoisonError::into_inner);
    queue().finish()?;
    queue().context().trim_pool();
    check()
}

/// Declares a test that runs `$check` on the most bytes that 32-bit counts are used for, on just
/// over 2³¹ and 2³² bytes, and on `u32`s that take just over 2³² bytes.
macro_rules! test_at_boundaries {
    ($($name:ident: $check:ident,)*) => {$(
        #[test]
        #[ignore = "needs a device with 20 GiB of memory"]
        fn $name() -> GPUResult<()> {
            let boundary = get_boundary();
            for len in [boundary / 2 - 1, get_length_past(boundary / 2), get_length_past(boundary)] {
                println!("{len} elements of u8");
                run_exclusively(|| $check::<u8>(len))?;
            }
            println!("u32");
            run_exclusively(|| $check::<u32>(get_length_past(boundary / 4)))
        }
    )*};
}

test_at_boundaries! {
    maps_cross_32_bit_boundaries: check_maps,
    reductions_cross_32_bit_boundaries: check_reductions,
    scans_cross_32_bit_boundaries: check_scans,
    filters_cross_32_bit_boundaries: check_filters,
    sorts_cross_32_bit_boundaries: check_sorts,
    gather_and_scatter_cross_32_bit_boundaries: check_gather_and_scatter,
    histograms_cross_32_bit_boundaries: check_histograms,
    random_numbers_cross_32_bit_boundaries: check_random_numbers,
}

/// The element types of the tests.
trait Unsigned: Integer + From<u8> + Into<u64> {}
impl Unsigned for u8 {}
impl Unsigned for u32 {}

/// A map of `len` elements, whose `expression` sees `i` and `len`.
fn generate_map<T: Element>(len: usize, expression: &str) -> GPUResult<Map<T>> {
    // SAFETY: the expressions of this file are arithmetic.
    unsafe { Zip::indices(queue(), len).scalar("len", len).map(expression.to_owned()) }
}

fn generate_pattern<T: Element>(len: usize) -> GPUResult<Buffer<T>> {
    generate_map(len, "i % 251")?.to_buffer()
}

/// Asserts that `actual` has `len` elements, and that they are those of [`generate_map`].
#[track_caller]
fn assert_elements<T: Element>(actual: &Buffer<T>, len: usize, expected: &str) {
    assert_eq!(actual.len(), len, "{expected}");
    let inputs = Zip::new("x", actual).and("y", &generate_map::<T>(len, expected).unwrap());
    // SAFETY: the expression is arithmetic.
    let matches = unsafe { inputs.map::<u8>("x == y").unwrap() };
    assert_eq!(count(&matches).unwrap(), len, "{expected}");
}

fn read_tail<T: Element>(buffer: &Buffer<T>, tail_len: usize) -> GPUResult<Vec<T>> {
    let mut tail = vec![T::zeroed(); tail_len];
    buffer.read_at(buffer.len() - tail_len, &mut tail)?;
    Ok(tail)
}

/// How often each value occurs in the pattern of `len` elements.
fn count_pattern_values(len: usize) -> Vec<u64> {
    (0..PERIOD).map(|value| (len - value).div_ceil(PERIOD) as u64).collect()
}

fn check_maps<T: Unsigned>(len: usize) -> GPUResult<()> {
    let mut x = generate_pattern::<T>(len)?;
    let expected: Vec<T> = (len - 300..len).map(|index| T::from((index % PERIOD) as u8)).collect();
    assert_eq!(read_tail(&x, 300)?, expected);
    let stored_mask = compare(&x, Comparison::Greater, T::from(0))?.to_buffer()?;
    assert_eq!(sum(&stored_mask)?, len - len.div_ceil(PERIOD));
    // SAFETY: the expression is arithmetic.
    unsafe { Zip::new("x", &x).map::<T>("x + 1")? }.write_to(&mut x)?;
    assert_elements(&x, len, "i % 251 + 1");
    assert_elements(&iota::<T>(queue(), len)?, len, "i");
    Ok(())
}

fn check_reductions<T: Unsigned>(len: usize) -> GPUResult<()> {
    let mut x = generate_pattern::<T>(len)?;
    let sum_powers = |power| {
        let terms = (0u64..).zip(count_pattern_values(len)).map(|(x, count)| x.pow(power) * count);
        terms.sum::<u64>() % (1 << (8 * size_of::<T>()))
    };
    assert_eq!([sum(&x)?.into(), dot(&x, &x)?.into()], [sum_powers(1), sum_powers(2)]);
    assert_eq!(count(&x)?, len - len.div_ceil(PERIOD));

    generate_map(len, "i % 251 + 2")?.write_to(&mut x)?;
    x.write_at(len - 3, &[255, 1, 254].map(T::from))?;
    assert_eq!([min(&x)?, max(&x)?], [Some(T::from(1)), Some(T::from(255))]);
    assert_eq!([min_position(&x)?, max_position(&x)?], [Some(len - 2), Some(len - 3)]);
    assert!(all(&x)? && any(&compare(&x, Comparison::Equal, T::from(254))?)?);
    // SAFETY: the expression is arithmetic.
    let last_nonzero = unsafe { Operator::custom("b != 0 ? b : a", T::from(0)) };
    assert_eq!(reduce(&x, &last_nonzero)?, T::from(254));
    Ok(())
}

/// The inclusive scan of the pattern. One period adds up to 31,375.
const PATTERN_SUMS: &str = "i / 251 * 31375 + i % 251 * (i % 251 + 1) / 2";

fn check_scans<T: Unsigned>(len: usize) -> GPUResult<()> {
    let x = generate_pattern::<T>(len)?;
    assert_elements(&inclusive_scan(&x)?, len, PATTERN_SUMS);
    assert_elements(&exclusive_scan(&x)?, len, &format!("{PATTERN_SUMS} - i % 251"));
    let starts = compare(&x, Comparison::Equal, T::from(0))?;
    let sums = segmented_scan(&x, &starts, &Operator::sum(), ScanKind::Inclusive)?;
    assert_elements(&sums, len, "i % 251 * (i % 251 + 1) / 2");
    Ok(())
}

fn check_filters<T: Unsigned>(len: usize) -> GPUResult<()> {
    let (mut x, zero_count) = (generate_pattern::<T>(len)?, len.div_ceil(PERIOD));
    let assert_nonzeros = |actual| assert_elements(&actual, len - zero_count, "i % 250 + 1");
    assert_nonzeros(filter(&x, &x)?);
    let (zeros, nonzeros) = partition(&x, &compare(&x, Comparison::Equal, T::from(0))?)?;
    assert_elements(&zeros, zero_count, "0");
    assert_nonzeros(nonzeros);
    // Each period but the first starts with a repeat of the previous element.
    generate_map(len, "i % 251 ? i % 251 : i ? 250 : 1")?.write_to(&mut x)?;
    assert_nonzeros(unique(&x)?);
    Ok(())
}

fn check_sorts<T: Unsigned>(len: usize) -> GPUResult<()> {
    // The first `len % 251` keys occur once more than the others.
    let sorted_key = "max(i / (len / 251 + 1), sub_sat(i, len % 251) / (len / 251))";
    let mut keys = generate_pattern::<T>(len)?;
    sort(&mut keys)?;
    assert_elements(&keys, len, sorted_key);

    generate_map(len, "i % 251")?.write_to(&mut keys)?;
    let mut occurrences = generate_map::<T>(len, "i / 251")?.to_buffer()?;
    sort_by_key(&mut keys, &mut occurrences)?;
    assert_elements(&keys, len, sorted_key);
    let occurrence = format!("i - {sorted_key} * (len / 251) - min({sorted_key}, len % 251)");
    assert_elements(&occurrences, len, &occurrence);
    Ok(())
}

fn check_gather_and_scatter<T: Unsigned>(len: usize) -> GPUResult<()> {
    let (x, reversed_indices) =
        (generate_pattern::<T>(len)?, generate_map::<u64>(len, "len - 1 - i")?);
    let mut reversed = gather(&x, &reversed_indices)?;
    assert_elements(&reversed, len, "(len - 1 - i) % 251");
    // The values are read from the target, so this goes through a copy.
    scatter(&reversed.view(..)?, &reversed_indices, &mut reversed)?;
    assert_elements(&reversed, len, "i % 251");

    let error = error_of(gather(&x, &generate_map::<u64>(len, "i + 2")?));
    assert!(
        matches!(error, Error::IndexOutOfRange { index, position, .. }
            if (index, position) == (len as i128, len - 2)),
        "{error}"
    );
    Ok(())
}

fn check_histograms<T: Unsigned>(len: usize) -> GPUResult<()> {
    let (mut x, expected) = (generate_pattern::<T>(len)?, count_pattern_values(len));
    assert_holds(&histogram(&x, PERIOD)?, &expected);
    assert_holds(&histogram_over(&x, T::from(0)..=T::from(251), PERIOD)?, &expected);
    let is_zero = compare(&x, Comparison::Equal, T::from(0))?;
    assert_holds(&histogram(&is_zero, 2)?, &[len as u64 - expected[0], expected[0]]);

    x.write_at(len - 1, &[T::from(251)])?;
    let error = error_of(histogram(&x, PERIOD));
    assert!(
        matches!(error, Error::IndexOutOfRange { position, .. } if position == len - 1),
        "{error}"
    );
    Ok(())
}

fn check_random_numbers<T: Unsigned>(len: usize) -> GPUResult<()> {
    let (mut philox, per_counter) = (Philox::new(1), 16 / size_of::<T>());
    let x = philox.uniform::<T>(queue(), len)?;
    assert_eq!(philox.counter(), len.div_ceil(per_counter) as u128);
    let tail_counter = len / per_counter - 10;
    let tail_len = len - tail_counter * per_counter;
    let tail = Philox::at(1, tail_counter as u128).uniform(queue(), tail_len)?;
    assert_holds(&tail, &read_tail(&x, tail_len)?);
    Ok(())
}

#[test]
#[ignore = "needs a device with 20 GiB of memory"]
fn more_than_2_to_the_32_elements_of_4_bytes() -> GPUResult<()> {
    let len = get_length_past(get_boundary());
    run_exclusively(|| {
        let sums = inclusive_scan(&generate_map::<u32>(len, "i % 251")?)?;
        assert_elements(&sums, len, PATTERN_SUMS);
        Ok(())
    })?;
    run_exclusively(|| {
        let mut x = Philox::new(1).normal::<f32>(queue(), len)?;
        let tail_len = 40 + len % 4;
        let tail = Philox::at(1, len as u128 / 4 - 10).normal(queue(), tail_len)?;
        assert_holds(&tail, &read_tail(&x, tail_len)?);
        x.write_at(len - 2, &NANS[..2])?;
        assert_eq!([min_position(&x)?, max_position(&x)?], [Some(len - 2); 2]);
        assert_holds(&histogram_over(&x, -9.0..=9.0, 1)?, &[len as u64 - 2]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a device with 20 GiB of memory"]
fn more_than_2_to_the_31_keys_of_4_bytes_sort() -> GPUResult<()> {
    let len = get_length_past(get_boundary() / 2);
    run_exclusively(|| {
        let mut keys = generate_map::<u32>(len, "len - 1 - i")?.to_buffer()?;
        sort(&mut keys)?;
        assert_elements(&keys, len, "i");
        Ok(())
    })
}

#[test]
#[ignore = "needs a device with 20 GiB of memory"]
fn histograms_take_the_maximum_bin_count() -> GPUResult<()> {
    let bins = get_boundary() / 2 - 1;
    let indices = generate_map::<u64>(bins, "i")?;
    run_exclusively(|| {
        histogram(&indices, bins).map(|counts| assert_elements(&counts, bins, "1"))
    })?;
    run_exclusively(|| {
        assert_elements(&histogram_over(&indices, 0..=bins as u64, bins)?, bins, "1");
        Ok(())
    })
}
