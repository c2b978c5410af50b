//! The numbers that the algorithms work on.

use std::fmt::{Debug, Display};

use ocl::{Pod, Scalar};

/// An integer of any width, `f32` or `f64`.
pub trait Element: Pod + PartialOrd + Debug + Send + Sync + sealed::Facts {}

/// The elements that can be indices.
pub trait Integer: Element {}

/// `f32` and `f64`.
pub trait Float: Element + num_traits::Float {}

pub(super) mod sealed {
    /// What kernels are told about a type.
    pub trait Facts: Sized + num_traits::ToPrimitive {
        /// The unsigned integer of the same width.
        type Bits: super::Element;
        const SCALAR: ocl::Scalar;
        const ONE: Self;
        /// The ends of the order that [`sort`](super::super::sort) uses.
        const FIRST: Self;
        const LAST: Self;
        /// The greatest value that is not a NaN.
        const GREATEST: Self;
        /// The number of stored significand bits of a float; 0 for an integer.
        const FRACTION_BITS: u32;

        /// The bit pattern, padded with zeros.
        fn bits(self) -> u64;
    }
}

macro_rules! element {
    (Integer $type:ty, $bits:ty, $scalar:expr) => {
        element!(Integer $type, $bits, $scalar, [MIN, MAX, MAX], 0);
    };
    (Float $type:ty, $bits:ty, $scalar:expr) => {
        element!(Float $type, $bits, $scalar, [NEG_INFINITY, INFINITY, NAN], Self::MANTISSA_DIGITS - 1);
    };
    ($kind:ident $type:ty, $bits:ty, $scalar:expr, [$first:ident, $greatest:ident, $last:ident], $fraction_bits:expr) => {
        impl Element for $type {}
        impl $kind for $type {}
        impl sealed::Facts for $type {
            type Bits = $bits;
            const SCALAR: Scalar = $scalar;
            const ONE: Self = 1 as Self;
            const FIRST: Self = Self::$first;
            const LAST: Self = Self::$last;
            const GREATEST: Self = Self::$greatest;
            const FRACTION_BITS: u32 = $fraction_bits;

            fn bits(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()) as u64
            }
        }
    };
}

macro_rules! integers {
    ($($signed:ty, $unsigned:ty => $signed_scalar:expr, $unsigned_scalar:expr;)*) => {$(
        element!(Integer $signed, $unsigned, $signed_scalar);
        element!(Integer $unsigned, $unsigned, $unsigned_scalar);
    )*};
}

integers! {
    i8, u8 => Scalar::I8, Scalar::U8;
    i16, u16 => Scalar::I16, Scalar::U16;
    i32, u32 => Scalar::I32, Scalar::U32;
    i64, u64 => Scalar::I64, Scalar::U64;
}
#[cfg(target_pointer_width = "64")]
integers! { isize, usize => Scalar::I64, Scalar::U64; }
#[cfg(target_pointer_width = "32")]
integers! { isize, usize => Scalar::I32, Scalar::U32; }
element!(Float f32, u32, Scalar::F32);
element!(Float f64, u64, Scalar::F64);

/// The name of `T` in OpenCL C.
pub(super) fn name<T: Element>() -> &'static str {
    T::SCALAR.name()
}

/// OpenCL C for the `T` whose bit pattern is the low bits of the expression `bits`.
pub(super) fn from_bits<T: Element>(bits: impl Display) -> String {
    reinterpret_bits(T::SCALAR, bits)
}

/// [`from_bits`] for a type that is known at run time.
pub(super) fn reinterpret_bits(scalar: Scalar, bits: impl Display) -> String {
    let unsigned = match scalar.size() {
        1 => Scalar::U8,
        2 => Scalar::U16,
        4 => Scalar::U32,
        _ => Scalar::U64,
    };
    format!("as_{}(({}){bits})", scalar.name(), unsigned.name())
}

/// OpenCL C for the bit pattern of `value`, converted to `T`, as a `T::Bits`.
pub(super) fn format_bits<T: Element>(value: &str) -> String {
    format!("as_{}(({}){value})", name::<T::Bits>(), name::<T>())
}

/// OpenCL C for `a` and `b` joined by `operator`. Integers go through an unsigned type that is not
/// promoted, since signed overflow is undefined in C.
pub(super) fn wrapping<T: Element>(operator: char) -> String {
    let through = match T::SCALAR {
        Scalar::F32 | Scalar::F64 => name::<T>(),
        Scalar::I64 | Scalar::U64 => "ulong",
        _ => "uint",
    };
    format!("({through})a {operator} ({through})b")
}
