//! NaNs, infinities and signed zeros in extrema and masks.

use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use testkit::sized;

use crate::support::*;

/// Asserts that every extremum of `input` reports its first NaN, which is at `nan_index`.
fn assert_nan_propagates<T: Float>(input: &impl Input<T>, nan_index: usize) -> GPUResult<()> {
    assert!(min(input)?.unwrap().is_nan() && max(input)?.unwrap().is_nan());
    assert_eq!([min_position(input)?, max_position(input)?], [Some(nan_index); 2]);
    for operator in [Operator::min(), Operator::max()] {
        let totals = scan(input, &operator, ScanKind::Inclusive)?.to_vec()?;
        let (before, after) = totals.split_at(nan_index);
        assert!(!before.iter().any(|x| x.is_nan()) && after.iter().all(|x| x.is_nan()));
    }
    Ok(())
}

/// Checks each of `nans` alone, and then followed by all the others.
fn check_nans<T: Float>(nans: &[T]) -> GPUResult<()> {
    let len = sized(20_011, 40);
    for (strategy, &nan) in REAL.into_iter().flat_map(|s| nans.iter().map(move |nan| (s, nan))) {
        let mut x: Vec<T> =
            [T::infinity(), T::one(), T::neg_infinity()].into_iter().cycle().take(len).collect();
        x[len / 2] = nan;
        strategy.force(|| assert_nan_propagates(&upload(&x), len / 2))?;
        x.extend(nans);
        strategy.force(|| assert_nan_propagates(&upload(&x), len / 2))?;
    }
    Ok(())
}

#[test]
fn any_f32_nan_is_both_extrema() -> GPUResult<()> {
    check_nans(&NANS[..sized(6, 2)])
}

#[test]
fn any_f64_nan_is_both_extrema() {
    let infinity = f64::INFINITY.to_bits();
    let nans = [u64::MAX, infinity + 1, (infinity + 1) | 1 << 63, u64::MAX >> 1];
    with_f64(|| check_nans(&nans.map(f64::from_bits)[..sized(4, 2)]));
}

#[test]
fn nan_computed_in_fused_map_is_both_extrema() -> GPUResult<()> {
    // SAFETY: the expression is arithmetic.
    let quotients = unsafe { Zip::new("x", &upload(&[1.0f32, 0.0, 4.0])).map::<f32>("x * x / x")? };
    assert_nan_propagates(&quotients, 1)
}

#[test]
fn segment_start_ends_nan_propagation() -> GPUResult<()> {
    let (x, starts) = (upload(&[1.0, NANS[0], 2.0, 3.0]), upload(&[0u8, 0, 0, 1]));
    let totals = segmented_scan(&x, &starts, &Operator::max(), ScanKind::Inclusive)?.to_vec()?;
    assert!(matches!(totals[..], [1.0, a, b, 3.0] if a.is_nan() && b.is_nan()), "{totals:?}");
    Ok(())
}

#[test]
fn extremum_identities_are_infinities() -> GPUResult<()> {
    for (operator, identity) in
        [(Operator::min(), f32::INFINITY), (Operator::max(), f32::NEG_INFINITY)]
    {
        assert_eq!(reduce(&upload::<f32>(&[]), &operator)?, identity);
        assert_eq!(reduce(&upload(&[identity]), &operator)?, identity);
        let totals = scan(&upload(&[2.0, 3.0]), &operator, ScanKind::Exclusive)?;
        assert_holds(&totals, &[identity, 2.0]);
    }
    Ok(())
}

#[test]
fn negative_zero_is_less_than_positive_zero() -> GPUResult<()> {
    for (zeros, min_index) in [([0.0f32, -0.0], 1), ([-0.0, 0.0], 0)] {
        let x = upload(&zeros);
        assert!(min(&x)?.unwrap().is_sign_negative() && max(&x)?.unwrap().is_sign_positive());
        assert_eq!([min_position(&x)?, max_position(&x)?], [Some(min_index), Some(1 - min_index)]);
    }
    Ok(())
}

#[test]
fn masks_and_unique_ignore_signs_of_nans_and_zeros() -> GPUResult<()> {
    let elements = [&[-0.0, 0.0][..], &NANS].concat();
    let x = upload(&elements);
    assert_eq!(count(&x)?, NANS.len());
    assert_eq!(count(&compare(&x, Comparison::LessOrEqual, 0.0)?)?, 2);
    assert_eq!(count(&compare(&x, Comparison::NotEqual, NANS[0])?)?, elements.len());
    assert_holds(&unique(&x)?, &[&[-0.0][..], &NANS].concat());
    Ok(())
}
