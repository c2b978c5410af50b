//! Comparing the output of one group size with that of the reference.

use std::fmt;

use gpu_tools::ocl::bytemuck::pod_read_unaligned;
use gpu_tools::ocl::{Pod, Scalar, f16};
use serde::Serialize;

use super::array::Array;
use super::element::dispatch_scalar;
use crate::number::parse_number;

/// The median of an array is estimated from about this many values.
const MEDIAN_SAMPLE_COUNT: usize = 1 << 16;

/// How an array differs from the reference. Counts and indices are in scalars, in C order.
#[derive(Serialize)]
pub struct Mismatch {
    array: String,
    count: usize,
    first_index: usize,
    /// As text, since JSON has no NaN and its readers round 64-bit integers.
    expected: String,
    actual: String,
}

/// Parses the relative tolerance for floating-point values.
pub fn parse_tolerance(text: &str) -> Result<f64, String> {
    let tolerance = Some(parse_number(text)?).filter(|value| (0.0..1.0).contains(value));
    tolerance.ok_or_else(|| format!("`{text}` is out of range for a tolerance (0 to below 1)"))
}

/// Compares two contents of `array`: integers exactly, and floating-point values within
/// `tolerance`, whose default leaves room for the rounding errors of a reordered sum.
pub fn find_mismatch(
    array: &Array,
    expected: &[u8],
    actual: &[u8],
    tolerance: Option<f64>,
) -> Option<Mismatch> {
    if expected == actual {
        return None;
    }
    let scalar = array.layout.scalar;
    let float_comparison = match scalar {
        Scalar::F16 => Some(FloatComparison::new::<f16>(expected, tolerance.unwrap_or(1e-2))),
        Scalar::F32 => Some(FloatComparison::new::<f32>(expected, tolerance.unwrap_or(1e-4))),
        Scalar::F64 => Some(FloatComparison::new::<f64>(expected, tolerance.unwrap_or(1e-9))),
        _ => None,
    };
    // A store to a vector of three lanes leaves the fourth undefined.
    let has_padding = array.element.get_builtin().is_some_and(|builtin| builtin.lanes == 3);
    let pairs = expected.chunks_exact(scalar.size()).zip(actual.chunks_exact(scalar.size()));
    let mut mismatches = pairs.enumerate().filter(|&(index, (expected, actual))| {
        expected != actual
            && !(has_padding && index % 4 == 3)
            && !float_comparison.as_ref().is_some_and(|it| it.is_close(expected, actual))
    });
    let (first_index, (expected, actual)) = mismatches.next()?;
    Some(Mismatch {
        array: array.get_name().into(),
        count: 1 + mismatches.count(),
        first_index,
        expected: dispatch_scalar!(scalar, format_scalar(expected)),
        actual: dispatch_scalar!(scalar, format_scalar(actual)),
    })
}

fn format_scalar<T: Pod + fmt::Debug>(bytes: &[u8]) -> String {
    format!("{:?}", pod_read_unaligned::<T>(bytes))
}

struct FloatComparison {
    decode: fn(&[u8]) -> f64,
    tolerance: f64,
    /// Of the reference's finite, nonzero values. A sum that cancels to near 0 keeps the rounding
    /// error of its terms, for which this stands; the maximum would let one outlier hide all else.
    median_magnitude: f64,
}

impl FloatComparison {
    fn new<T: Pod + Into<f64>>(reference: &[u8], tolerance: f64) -> Self {
        let decode = |bytes: &[u8]| pod_read_unaligned::<T>(bytes).into();
        let values = reference.chunks_exact(size_of::<T>()).map(decode);
        let step = values.len().div_ceil(MEDIAN_SAMPLE_COUNT).max(1);
        let magnitudes = values.map(f64::abs).filter(|value| value.is_normal());
        let mut samples: Vec<f64> = magnitudes.step_by(step).collect();
        samples.sort_by(f64::total_cmp);
        let median = samples.get(samples.len().saturating_sub(1) / 2);
        Self { decode, tolerance, median_magnitude: median.copied().unwrap_or(0.0) }
    }

    fn is_close(&self, expected: &[u8], actual: &[u8]) -> bool {
        let (expected, actual) = ((self.decode)(expected), (self.decode)(actual));
        if !expected.is_finite() {
            return expected == actual || (expected.is_nan() && actual.is_nan());
        }
        (actual - expected).abs() <= self.tolerance * expected.abs().max(self.median_magnitude)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { array, count, first_index, expected, actual } = self;
        write!(f, "differs in {count} value(s): {array}[{first_index}] is {actual}, not {expected}")
    }
}
