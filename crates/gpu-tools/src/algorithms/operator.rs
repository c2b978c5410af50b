//! The operators of reductions and scans.

use ocl::Builtin;

use super::element::{Element, from_bits, wrapping};
use super::graph::builtin;
use super::order::Extremum;

/// An associative operation on two `T`s, with its identity.
#[derive(Clone, Debug)]
pub struct Operator<T> {
    pub(super) identity: T,
    pub(super) code: OperatorCode,
}

/// An operator as OpenCL C.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct OperatorCode {
    pub(super) operand_type: Builtin,
    /// An expression in `a` and `b`.
    pub(super) apply: String,
    pub(super) identity: String,
    pub(super) commutative: bool,
}

impl<T: Element> Operator<T> {
    /// Addition. Integers wrap.
    pub fn sum() -> Self {
        Self::new(wrapping::<T>('+'), T::zeroed(), true)
    }

    /// Multiplication. Integers wrap.
    pub fn product() -> Self {
        Self::new(wrapping::<T>('*'), T::ONE, true)
    }

    /// The lesser, or a NaN if either operand is one. -0 is less than +0. The identity is infinity
    /// for floats and `T::MAX` for integers.
    pub fn min() -> Self {
        Self::new(Extremum::Min.format_operator::<T>(), T::GREATEST, true)
    }

    /// The greater, or a NaN if either operand is one. +0 is greater than -0. The identity is
    /// negative infinity for floats and `T::MIN` for integers.
    pub fn max() -> Self {
        Self::new(Extremum::Max.format_operator::<T>(), T::FIRST, true)
    }

    /// Your own operation: an OpenCL C expression in `a` and `b`, such as `a ^ b`.
    ///
    /// For the results to mean anything, it must be associative and leave the other operand alone
    /// when either is `identity`. It need not be commutative: `a` always comes from before `b`.
    ///
    /// # Safety
    ///
    /// The expression is device code. For any operands it must finish, and touch no memory.
    pub unsafe fn custom(expression: &str, identity: T) -> Self {
        Self::new(expression.to_owned(), identity, false)
    }

    fn new(apply: String, identity: T, commutative: bool) -> Self {
        let literal = from_bits::<T>(format_args!("{}UL", identity.bits()));
        let operand_type = builtin::<T>();
        Self {
            identity,
            code: OperatorCode { operand_type, apply, identity: literal, commutative },
        }
    }
}
