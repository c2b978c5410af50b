//! Rust values as OpenCL C source, for `define`.

use std::fmt::Display;
use std::num::NonZero;

use crate::{Scalar, f16};

/// A number as a constant expression of its own type and exact value, and any other value as it
/// displays.
pub(crate) fn format_value<T: Display>(value: T) -> String {
    // `Display` is exact for every number: its output parses back to the same value.
    let text = value.to_string();
    let literal = match get_scalar_type::<T>().or_else(|| infer_float_type(&value, &text)) {
        Some(scalar) if scalar.is_float() => text.parse().ok().map(|it| format_float(scalar, it)),
        Some(scalar) => text.parse().ok().map(|it| format_integer(scalar, it)),
        None => None,
    };
    literal.unwrap_or(text)
}

/// The OpenCL C type of `T`, if that is a number or a reference to one.
fn get_scalar_type<T>() -> Option<Scalar> {
    macro_rules! find {
        ($($rust:ty => $scalar:expr),*) => {$(
            let ids = [
                typeid::of::<$rust>(),
                typeid::of::<&$rust>(),
                typeid::of::<&&$rust>(),
                typeid::of::<&mut $rust>(),
            ];
            if ids.contains(&typeid::of::<T>()) {
                return Some($scalar);
            }
        )*};
    }
    use Scalar::*;
    let (signed_index, index) = if usize::BITS == 64 { (I64, U64) } else { (I32, U32) };
    macro_rules! find_integer {
        ($($rust:ty => $scalar:expr),*) => { find!($($rust => $scalar, NonZero<$rust> => $scalar),*) };
    }
    find_integer!(i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32);
    find_integer!(i64 => I64, u64 => U64, isize => signed_index, usize => index);
    // Most devices have no `half` constants, and a `float` holds each exactly.
    find!(f16 => F32, f32 => F32, f64 => F64);
    None
}

/// The type of a float behind a wrapper such as `Box` or `dyn Display`, whose `text` would
/// otherwise pass for an integer if it is whole. Only a float gains digits from a precision.
fn infer_float_type(value: impl Display, text: &str) -> Option<Scalar> {
    let shortest: f64 = text.parse().ok()?;
    // No `f64` has more decimal places.
    let all_digits = format!("{value:.1074}");
    let exact: f64 = all_digits.parse().ok().filter(|_| all_digits.len() > text.len())?;
    Some(if exact == shortest { Scalar::F64 } else { Scalar::F32 })
}

/// The result is valid in `#if` too.
fn format_integer(scalar: Scalar, value: i128) -> String {
    let suffix = match scalar {
        Scalar::I32 => "",
        Scalar::U32 => "u",
        Scalar::I64 => "l",
        Scalar::U64 => "ul",
        // These have no suffix. `#if` reads the type name as 0, so the sign becomes an operator.
        _ => return format!("(({}){value:+})", scalar.name()),
    };
    match value {
        0.. => format!("{value}{suffix}"),
        // The magnitude of the minimum does not fit the type.
        _ if value == -1 << (8 * scalar.size() - 1) => format!("({}{suffix} - 1)", value + 1),
        _ => format!("({value}{suffix})"),
    }
}

fn format_float(scalar: Scalar, value: f64) -> String {
    let suffix = if scalar == Scalar::F32 { "f" } else { "" };
    let sign = if value.is_sign_negative() { "-" } else { "" };
    match value.abs() {
        // PoCL's `NAN` is no constant expression, and `INFINITY` is always a `float`.
        _ if value.is_nan() => format!("(0.0{suffix} / 0.0{suffix})"),
        f64::INFINITY => format!("(({}){sign}INFINITY)", scalar.name()),
        magnitude if sign.is_empty() => format!("{magnitude:?}{suffix}"),
        magnitude => format!("(-{magnitude:?}{suffix})"),
    }
}
