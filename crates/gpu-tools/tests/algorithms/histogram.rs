use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use gpu_tools::ocl::Error;

use crate::support::*;

#[test]
fn few_and_many_bins_are_counted() {
    for (bins, used) in [(1, 1), (256, 256), (10_000, 10_000), (10_000, 2)] {
        sweep(&REAL, |len| {
            let (x, mut twin) = (random_below(used, len), vec![0; bins]);
            x.iter().for_each(|x| twin[*x as usize] += 1);
            assert_holds(&histogram(&upload(&x), bins)?, &twin);
            Ok(())
        });
    }
}

#[test]
fn an_element_with_no_bin_is_named() {
    let error = error_of(histogram(&upload(&[0i8, 4, -1, 5]), 5));
    assert!(matches!(error, Error::IndexOutOfRange { index: -1, position: 2, len: 5 }), "{error}");
    assert!(matches!(
        error_of(histogram(&upload(&[0i8]), 0)),
        Error::IndexOutOfRange { index: 0, .. }
    ));
    assert!(matches!(error_of(histogram(&upload(&[0i8]), usize::MAX)), Error::TooMany { .. }));
}

#[test]
fn floats_fall_into_equal_parts() -> GPUResult<()> {
    let x = upload(&[-1.5, -1.0, -0.01, 0.0, 0.5, 2.99, 3.0, 3.01, f32::NAN, f32::INFINITY]);
    assert_holds(&histogram_over(&x, -1.0..=3.0, 4)?, &[2, 2, 0, 2]);
    for (range, bins) in [
        (1.0..=1.0, 4),
        (1.0..=0.0, 4),
        (0.0..=f32::NAN, 4),
        (0.0..=f32::INFINITY, 4),
        (0.0..=1.0, 0),
    ] {
        assert!(matches!(error_of(histogram_over(&x, range, bins)), Error::Bins { .. }));
    }
    Ok(())
}
