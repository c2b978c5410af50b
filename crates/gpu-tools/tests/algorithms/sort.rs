use std::cmp::Ordering;

use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use testkit::sized;

use crate::support::*;

fn check<T: Element>(mut x: Vec<T>, order: fn(&T, &T) -> Ordering) -> GPUResult<()> {
    let mut on_device = upload(&x);
    sort(&mut on_device)?;
    x.sort_by(order);
    assert_holds(&on_device, &x);
    Ok(())
}

/// Sorting takes many steps, so a simulator gets just over one of each strategy's tiles.
fn sweep_sorts(strategies: &[Strategy], mut check: impl FnMut(usize) -> GPUResult<()>) {
    sweep(strategies, |len| check(sized(len, len.min(3100))));
}

#[test]
fn integers_sort() {
    sweep_sorts(&REAL, |len| check(random::<u32>(len), Ord::cmp));
    sweep_sorts(&STRATEGIES, |len| check(random::<i8>(len), Ord::cmp));
    sweep_sorts(&REAL, |len| check(random::<i64>(len.min(sized(40_009, 100))), Ord::cmp));
}

#[test]
fn lengths_around_a_gpus_tile_sort() -> GPUResult<()> {
    // Its size depends on the device's local memory, in steps of 256.
    for tile in sized(1..=28, 1..=1).map(|rows| 256 * rows) {
        for len in [tile - 1, tile, tile + 1] {
            Strategy::Gpu.force(|| check(random::<u32>(len), Ord::cmp))?;
        }
    }
    Ok(())
}

/// The order of the numbers, with -0 before +0, and then all NaNs as equals.
fn compare_floats<T: Float>(a: &T, b: &T) -> Ordering {
    let get_key = |x: &T| (x.is_nan(), (!x.is_nan()).then(|| (*x, x.is_sign_positive())));
    get_key(a).partial_cmp(&get_key(b)).unwrap()
}

#[test]
fn floats_sort_with_nans_last_in_original_order() -> GPUResult<()> {
    let special = [&NANS[..], &[0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, 1e-45]].concat();
    sweep_sorts(&REAL, |len| {
        check([&special[..], &random(len.min(sized(40_009, 100)))].concat(), compare_floats)
    });
    with_f64(|| {
        let special = special.iter().map(|x| f64::from(*x));
        check(special.chain(random(sized(20_011, 100))).collect(), compare_floats)
    });
    let mut indices = iota::<u8>(queue(), special.len())?;
    sort_by_key(&mut upload(&special), &mut indices)?;
    assert_holds(&indices, &[9, 7, 6, 10, 8, 0, 1, 2, 3, 4, 5]);
    Ok(())
}

#[test]
fn skewed_keys_sort() -> GPUResult<()> {
    let len = sized(200_003, 300);
    let few = random_below(3, len).iter().map(|x| x * 0x7fff_ffff).collect();
    for keys in
        [vec![u32::MAX; len], (0..len as u32).collect(), (0..len as u32).rev().collect(), few]
    {
        for strategy in REAL {
            strategy.force(|| check(keys.clone(), Ord::cmp))?;
        }
    }
    Ok(())
}

#[test]
fn values_follow_their_keys_and_equal_keys_keep_their_order() {
    macro_rules! check {
        ($strategies:expr => $key:ty, $value:ty) => {
            sweep_sorts($strategies, |len| {
                let keys: Vec<$key> = random::<$key>(len).iter().map(|key| key | 0x3c).collect();
                let values: Vec<$value> = (0..len).map(|i| i as $value).collect();
                let (mut sorted_keys, mut sorted_values) = (upload(&keys), upload(&values));
                sort_by_key(&mut sorted_keys, &mut sorted_values)?;
                let mut pairs: Vec<_> = keys.into_iter().zip(values).collect();
                pairs.sort_by_key(|(key, _)| *key);
                let (keys, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
                assert_holds(&sorted_keys, &keys);
                assert_holds(&sorted_values, &values);
                Ok(())
            })
        };
    }
    check!(&STRATEGIES => i16, f32);
    check!(&REAL => u8, u64);
    assert_mismatch(sort_by_key(&mut upload(&[2, 1]), &mut upload(&[1u8])), (2, 1));
    let mut keys = upload(&[2, 1]);
    let error = error_of(sort_by_key(&mut keys.view(..).unwrap(), &mut keys));
    assert_eq!(error.to_string(), "the keys and the values overlap in memory");
}

#[test]
fn a_view_sorts_in_place() -> GPUResult<()> {
    let (start, len) = (queue().device().limits().view_alignment, sized(20_011, 100));
    let mut x = random::<u32>(start + len + 50);
    let whole = upload(&x);
    sort(&mut whole.view(start..start + len)?)?;
    x[start..start + len].sort_unstable();
    assert_holds(&whole, &x);
    Ok(())
}
