use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use testkit::sized;

use crate::support::*;

#[test]
fn integer_sums_wrap_at_every_width() {
    macro_rules! check {
        ($strategies:expr => $($type:ty),*) => {$(
            sweep($strategies, |len| {
                let x = random::<$type>(len);
                assert_eq!(sum(&upload(&x))?, x.iter().fold(0, |sum: $type, x| sum.wrapping_add(*x)));
                Ok(())
            });
        )*};
    }
    check!(&REAL => u32, i8);
    check!(&[Strategy::Gpu] => i16, usize);
    check!(&[Strategy::Cpu] => u16, i64);
}

#[test]
fn products_and_dot_products_wrap() -> GPUResult<()> {
    sweep(&REAL, |len| {
        let (x, y) = (random::<u16>(len), &random::<u16>(len + 1)[1..]);
        let twin = x.iter().zip(y).fold(0u16, |sum, (x, y)| sum.wrapping_add(x.wrapping_mul(*y)));
        assert_eq!(dot(&upload(&x), &upload(y))?, twin);
        Ok(())
    });
    assert_eq!(
        reduce(&upload(&[i32::MAX, 3, -5]), &Operator::product())?,
        i32::MAX.wrapping_mul(-15)
    );
    assert_eq!(reduce(&upload::<i32>(&[]), &Operator::product())?, 1);
    assert_mismatch(dot(&upload(&[1, 2]), &upload(&[1])), (2, 1));
    Ok(())
}

#[test]
fn float_extrema_without_nans_follow_total_order() {
    sweep(&REAL, |len| {
        let x: Vec<f32> = random::<f32>(len).into_iter().filter(|x| !x.is_nan()).collect();
        assert_eq!(min(&upload(&x))?, x.iter().copied().min_by(f32::total_cmp));
        assert_eq!(max(&upload(&x))?, x.iter().copied().max_by(f32::total_cmp));
        Ok(())
    });
}

#[test]
fn positions_are_the_first_of_equals() -> GPUResult<()> {
    sweep(&REAL, |len| {
        let x = random::<i8>(len);
        let first = |extreme: Option<&i8>| x.iter().position(|x| Some(x) == extreme);
        assert_eq!(min_position(&upload(&x))?, first(x.iter().min()));
        assert_eq!(max_position(&upload(&x))?, first(x.iter().max()));
        Ok(())
    });
    assert_eq!(min_position(&upload(&[u64::MAX; 3]))?, Some(0));
    Ok(())
}

#[test]
fn masks_are_counted() -> GPUResult<()> {
    sweep(&REAL, |len| {
        let mask = random_below(3, len);
        assert_eq!(count(&upload(&mask))?, mask.iter().filter(|x| **x != 0).count());
        Ok(())
    });
    for mask in [&[][..], &[0u32], &[0, 256], &[7, 1]] {
        assert_eq!(any(&upload(mask))?, mask.iter().any(|x| *x != 0));
        assert_eq!(all(&upload(mask))?, mask.iter().all(|x| *x != 0));
    }
    Ok(())
}

#[test]
fn an_operator_need_not_commute() {
    let (operator, twin) = composition();
    sweep(&REAL, |len| {
        let x = affine_maps(len);
        assert_eq!(reduce(&upload(&x), &operator)?, x.iter().copied().fold(SAME, twin));
        Ok(())
    });
}

#[test]
fn float_sums_are_accurate_and_repeatable() -> GPUResult<()> {
    // A running f32 sum of these would be off by a factor of five. A map takes no memory.
    let len = sized(100_000_000, 10_000);
    // SAFETY: the expression is arithmetic.
    let tenths =
        unsafe { Zip::indices(queue(), len).map::<f32>("0.1f + (float)((uint)i & 1) / 64")? };
    let exact = len as f64 * (0.1f32 as f64 + 1.0 / 128.0);
    for strategy in REAL {
        let total = strategy.force(|| sum(&tenths))?;
        assert!(
            (total as f64 / exact - 1.0).abs() < 1e-5,
            "{strategy:?} gives {total} for {exact}"
        );
        assert_eq!(strategy.force(|| sum(&tenths))?, total);
    }
    with_f64(|| {
        assert_eq!(sum(&upload(&[0.5, 1e300, 0.25]))?, 1e300);
        Ok(())
    });
    Ok(())
}
