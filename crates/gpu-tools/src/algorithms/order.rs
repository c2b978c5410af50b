//! The order of elements, as OpenCL C expressions that give unsigned integer keys.
//!
//! Integer keys compare subnormal numbers correctly on devices that flush them to zero. The sign of
//! a computed NaN differs between devices, so it must not decide where a NaN is ordered.

use super::element::{Element, format_bits, name};

/// Which end of the order a reduction selects.
#[derive(Clone, Copy)]
pub(super) enum Extremum {
    Min,
    Max,
}

/// The key of the variable `operand`, as a `T::Bits`. Floats are in IEEE 754's total order: negative
/// NaNs, the numbers with -0 before +0, positive NaNs.
fn format_total_key<T: Element>(operand: &str) -> String {
    let (key_type, sign_index) = (name::<T::Bits>(), 8 * size_of::<T>() - 1);
    let bits = format_bits::<T>(operand);
    let inverted_bits = if T::SCALAR.is_float() {
        format!("(-({bits} >> {sign_index}) | ({key_type})1 << {sign_index})")
    } else {
        format!("({key_type}){}UL", T::FIRST.bits())
    };
    format!("({key_type})({bits} ^ {inverted_bits})")
}

/// The key by which `x` sorts. All NaNs have the greatest key, so a stable sort keeps their order.
pub(super) fn format_sort_key<T: Element>() -> String {
    replace_nan_key::<T>(format_total_key::<T>("x"), &format!("~({})0", name::<T::Bits>()))
}

impl Extremum {
    /// Selects `a` or `b`; a NaN if either is one. Different bit patterns never tie, so the
    /// operation is commutative.
    pub(super) fn format_operator<T: Element>(self) -> String {
        // Rotating the keys by the number of NaNs of one sign moves all NaNs to the selected end.
        let (key_type, nan_count) = (name::<T::Bits>(), (1u64 << T::FRACTION_BITS) - 1);
        let (rotation, comparison) = match self {
            Self::Min => ('+', '<'),
            Self::Max => ('-', '>'),
        };
        let [a, b] = ["a", "b"].map(|operand| {
            format!("{} {rotation} ({key_type}){nan_count}UL", format_total_key::<T>(operand))
        });
        format!("{b} {comparison} {a} ? b : a")
    }

    /// A `ulong` key of `x` that is least for the extremum. All NaNs tie at 0.
    pub(super) fn format_position_key<T: Element>(self) -> String {
        let complement = match self {
            Self::Min => "",
            Self::Max => "~",
        };
        replace_nan_key::<T>(format!("{complement}(ulong){}", format_total_key::<T>("x")), "0")
    }
}

fn replace_nan_key<T: Element>(key: String, nan_key: &str) -> String {
    if T::SCALAR.is_float() { format!("(isnan(x) ? {nan_key} : {key})") } else { key }
}
