//! `histogram_over` against a reference in arbitrary-precision integers.

use fastrand::Rng;
use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use gpu_tools::ocl::bytemuck;
use num_bigint::BigInt;
use testkit::sized;

use crate::support::*;

/// An element type, whose finite values have consecutive ordinals.
trait Exact: Element {
    const MIN_ORDINAL: i128;
    const MAX_ORDINAL: i128;

    fn from_ordinal(ordinal: i128) -> Self;

    /// The value at `ordinal`, in units of the least positive value.
    fn get_exact_value(ordinal: i128) -> BigInt;
}

macro_rules! impl_exact {
    (integers: $($integer:ty),*; floats: $($float:ty),*) => {
        $(impl Exact for $integer {
            const MIN_ORDINAL: i128 = Self::MIN as i128;
            const MAX_ORDINAL: i128 = Self::MAX as i128;

            fn from_ordinal(ordinal: i128) -> Self {
                ordinal as Self
            }

            fn get_exact_value(ordinal: i128) -> BigInt {
                ordinal.into()
            }
        })*
        $(impl Exact for $float {
            const MIN_ORDINAL: i128 = -Self::MAX_ORDINAL;
            const MAX_ORDINAL: i128 = Self::MAX.to_bits() as i128;

            fn from_ordinal(ordinal: i128) -> Self {
                Self::from_bits(ordinal.unsigned_abs() as _).copysign(ordinal as Self)
            }

            fn get_exact_value(ordinal: i128) -> BigInt {
                let (significand, exponent, sign) =
                    num_traits::Float::integer_decode(Self::from_ordinal(ordinal));
                let shift = i32::from(exponent) - Self::MIN_EXP + Self::MANTISSA_DIGITS as i32 + 1;
                (BigInt::from(significand) * sign) << shift >> 1
            }
        })*
    };
}
impl_exact!(integers: i8, u32, i64, u64; floats: f32, f64);

/// Compares the counts of the values around random edges, and around both ends, of a range that is
/// given as ordinals.
fn check_range<T: Exact>(start: i128, end: i128, bins: usize, rng: &mut Rng) -> GPUResult<()> {
    let origin = T::get_exact_value(start);
    let width = T::get_exact_value(end) - &origin;
    let get_bin = |ordinal| {
        let bin = (T::get_exact_value(ordinal) - &origin) * bins / &width;
        usize::try_from(bin).unwrap().min(bins - 1)
    };
    let find_edge = |bin| {
        let (mut below, mut above) = (start, end);
        while above - below > 1 {
            let middle = below.midpoint(above);
            *(if get_bin(middle) < bin { &mut below } else { &mut above }) = middle;
        }
        above
    };
    let edges = (0..sized(12, 2)).map(|_| find_edge(rng.usize(..bins)));
    let ordinals: Vec<i128> = edges
        .chain([start, end, 0])
        .flat_map(|edge| [-300, -9, -1, 0, 0, 1, 9, 300].map(|step| edge + step))
        .filter(|ordinal| (T::MIN_ORDINAL..=T::MAX_ORDINAL).contains(ordinal))
        .collect();

    let mut expected = vec![0; bins];
    for &ordinal in ordinals.iter().filter(|ordinal| (start..=end).contains(ordinal)) {
        expected[get_bin(ordinal)] += 1;
    }
    let elements: Vec<T> = ordinals.into_iter().map(T::from_ordinal).collect();
    let range = T::from_ordinal(start)..=T::from_ordinal(end);
    println!("{range:?}, {bins} bins");
    assert_holds(&histogram_over(&upload(&elements), range, bins)?, &expected);
    Ok(())
}

/// Checks the widest and the narrowest ranges, and random ones of every width.
fn check_ranges<T: Exact>(strategies: &[Strategy]) -> GPUResult<()> {
    let (min, max) = (T::MIN_ORDINAL, T::MAX_ORDINAL);
    let mut rng = Rng::with_seed(1);
    let mut ranges = vec![(min, max), (0, 1), (max - 1, max), (min.max(-7), 100), (1, max)];
    for _ in 0..sized(100, 2) {
        let start =
            rng.i128(min..max) >> if rng.bool() { 0 } else { rng.usize(..8 * size_of::<T>()) };
        let width = (rng.i128(0..max - start) >> rng.usize(..8 * size_of::<T>())) + 1;
        ranges.push((start, start + width));
        // Ends of opposite signs and similar magnitudes cancel at the edges near zero.
        ranges.push(((-start.abs()).max(min), (start.abs() + rng.i128(1..3)).min(max)));
    }
    for (index, (start, end)) in ranges.into_iter().enumerate() {
        let max_bins = [4, 50, 4000, sized(100_000, 5000)][index % 4];
        let bins = rng.usize(1..=max_bins);
        for strategy in strategies {
            strategy.force(|| check_range::<T>(start, end, bins, &mut rng))?;
        }
    }
    Ok(())
}

#[test]
fn float_bins_match_exact_reference() -> GPUResult<()> {
    with_f64(|| check_ranges::<f64>(&REAL));
    check_ranges::<f32>(&REAL)
}

#[test]
fn integer_bins_match_exact_reference() -> GPUResult<()> {
    check_ranges::<i8>(&[Strategy::Cpu])?;
    check_ranges::<u32>(&[Strategy::Gpu])?;
    check_ranges::<i64>(&[Strategy::Gpu])?;
    check_ranges::<u64>(&[Strategy::Cpu])
}

#[test]
fn bins_narrower_than_estimate_error_are_exact() -> GPUResult<()> {
    let (bins, mut rng) = (sized((1 << 23) + 9, 9), Rng::with_seed(2));
    let [start, end] = [-(1e-30f32.to_bits() as i128), 3.7f32.to_bits().into()];
    check_range::<f32>(start, end, bins, &mut rng)?;
    check_range::<u64>(3, u64::MAX.into(), bins, &mut rng)
}

#[test]
fn every_element_on_edge_is_in_upper_bin() {
    sweep(&REAL, |len| {
        let edges: Vec<f32> = (0..len).map(|index| (index % 10 * 49) as f32).collect();
        let expected: Vec<u64> = (0..10).map(|bin| (len as u64 + 9 - bin) / 10).collect();
        assert_holds(&histogram_over(&upload(&edges), 0.0..=490.0, 10)?, &expected);
        Ok(())
    });
}

#[test]
fn subnormal_range_is_exact_for_many_elements() -> GPUResult<()> {
    // The estimate excludes no bin here, so every element takes the longest search.
    let (bins, repeat_count) = sized((4096, 300), (64, 2));
    let bits: Vec<u32> = (0..bins * repeat_count).map(|index| index % bins).collect();
    let x = upload::<f32>(bytemuck::cast_slice(&bits));
    let counts = histogram_over(&x, 0.0..=f32::from_bits(bins), bins as usize)?;
    assert_holds(&counts, &vec![repeat_count.into(); bins as usize]);
    Ok(())
}

#[test]
fn zeros_are_equal_and_nans_are_not_counted() -> GPUResult<()> {
    let x = upload(&[&[-0.0, 0.0, f32::INFINITY, f32::NEG_INFINITY][..], &NANS].concat());
    for (range, expected) in
        [(0.0..=1.0, [2, 0]), (-1.0..=-0.0, [0, 2]), (f32::MIN..=f32::MAX, [0, 2])]
    {
        assert_holds(&histogram_over(&x, range, 2)?, &expected);
    }
    Ok(())
}
