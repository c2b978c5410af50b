//! Equal parts of a range, as `bins.cl` takes them.

use std::ops::RangeInclusive;

use ocl::{Launch, Scalar};

use super::element::Element;
use crate::GPUResult;

/// A range, and how to estimate the bin of `x` in it: `(x * prescale - start * prescale) * scale`.
pub(super) struct EqualBins<T> {
    start: T,
    end: T,
    /// The biased exponent in `T` of `prescale`, a power of two that brings the ends of a float
    /// range near 1, so that no step overflows or underflows. Integers are not prescaled.
    prescale_exponent: u32,
    scale: f32,
    /// A bound on the error of the estimate, in bins.
    margin: f32,
}

impl<T: Element> EqualBins<T> {
    /// Fails if `range` has no width or is not finite, or if `bin_count` is 0.
    pub(super) fn new(range: RangeInclusive<T>, bin_count: u32) -> GPUResult<Self> {
        let (start, end) = (*range.start(), *range.end());
        let [real_start, real_end] = [start, end].map(|x| x.to_f64().unwrap_or(f64::NAN));
        if !(start < end && real_start.is_finite() && real_end.is_finite() && bin_count > 0) {
            let (range, bins) = (format!("{range:?}"), bin_count as usize);
            return Err(ocl::Error::Bins { range, bins }.into());
        }

        let (prescale_exponent, width, flush_error) = if T::SCALAR.is_float() {
            let bias = if T::SCALAR == Scalar::F32 { f32::MAX_EXP } else { f64::MAX_EXP } - 1;
            let exponent = get_exponent(real_start.abs().max(real_end.abs()));
            let exponent = (-exponent).clamp(1 - bias, bias);
            let prescale = raise_two(exponent);
            // A device may flush subnormal `x` and `start` to zero, each less than 2^(1 - bias).
            let flush_error = 4.0 * raise_two(1 - bias) * prescale;
            ((exponent + bias) as u32, real_end * prescale - real_start * prescale, flush_error)
        } else {
            let [start, end] = [start, end].map(|x| x.to_i128().expect("integers fit an i128"));
            (0, (end - start) as f64, 0.0)
        };
        let scale = f64::from(bin_count) / width;
        // The estimate and the addition of the margin round five times, each by half an epsilon.
        let rounding_error = 4.0 * f64::from(f32::EPSILON) * f64::from(bin_count);
        let margin = rounding_error + flush_error * scale;
        Ok(Self { start, end, prescale_exponent, scale: scale as f32, margin: margin as f32 })
    }

    /// Passes `RANGE_PARAMETERS`.
    pub(super) fn pass_to(&self, launch: Launch) -> Launch {
        let Self { start, end, prescale_exponent, scale, margin } = *self;
        launch.arg(start).arg(end).arg(prescale_exponent).arg(scale).arg(margin)
    }
}

const F64_BIAS: i32 = f64::MAX_EXP - 1;
const F64_FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The unbiased exponent field of `magnitude`, which is positive.
fn get_exponent(magnitude: f64) -> i32 {
    (magnitude.to_bits() >> F64_FRACTION_BITS) as i32 - F64_BIAS
}

/// 2^`exponent`, which is a normal number. Unlike `powi`, this is specified to be exact.
fn raise_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + F64_BIAS) as u64) << F64_FRACTION_BITS)
}
