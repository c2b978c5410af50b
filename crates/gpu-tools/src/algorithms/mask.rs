//! Masks: the results of comparisons.

use std::fmt;

use ocl::bytemuck::Zeroable;
use ocl::{Buffer, Pod};

use super::element::Element;
use super::graph::Graph;
use super::map::{Input, Map, Source};
use super::zip::Zip;
use crate::GPUResult;

/// One of Rust's comparison operators. As there, only `NotEqual` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

/// The mask that is true where the element compares so with `value`, for
/// [`filter`](super::filter) or [`count`](super::count).
pub fn compare<T: Element>(
    input: &impl Input<T>,
    comparison: Comparison,
    value: T,
) -> GPUResult<Mask> {
    let expression = match comparison {
        Comparison::Less => "x < value",
        Comparison::LessOrEqual => "x <= value",
        Comparison::Equal => "x == value",
        Comparison::NotEqual => "x != value",
        Comparison::GreaterOrEqual => "x >= value",
        Comparison::Greater => "x > value",
    };
    Zip::new("x", input).scalar("value", value).apply(expression).map(Mask)
}

/// Boolean elements that are computed inside the kernel that reads them, like those of a [`Map`].
/// [`compare`] makes one.
///
/// Algorithms read each element as the `usize` 0 or 1, so sums and scans count without wrapping. A
/// [`Zip`] expression sees it as a `uchar`.
#[derive(Clone, Debug)]
#[must_use = "a mask does nothing until it is read"]
pub struct Mask(Map<u8>);

impl Mask {
    /// Computes the elements into a new buffer, which algorithms read as they read the mask.
    pub fn to_buffer(&self) -> GPUResult<Buffer<Bool>> {
        Ok(self.0.to_buffer()?.cast()?)
    }

    /// Computes the elements into `out`, as [`Map::write_to`] does.
    pub fn write_to(&self, out: &mut Buffer<Bool>) -> GPUResult<()> {
        self.0.write_to(&mut out.cast()?)
    }
}

impl Source<usize> for Mask {
    fn graph(&self) -> GPUResult<Graph> {
        self.0.graph()
    }
}

impl Source<usize> for Buffer<Bool> {
    fn graph(&self) -> GPUResult<Graph> {
        Zip::new("x", &self.cast::<u8>()?).apply::<u8>("x != 0")?.graph()
    }
}

/// An element of a stored [`Mask`]: one byte, which is true unless it is zero. Unlike a `bool`, it
/// is valid whatever a kernel writes to it. Kernels take a `Buffer<Bool>` as a `uchar*`.
#[derive(Clone, Copy, Default, Eq)]
#[repr(transparent)]
pub struct Bool(u8);

// SAFETY: `Bool` is a transparent wrapper of `u8`, and 0 is a valid value.
unsafe impl Zeroable for Bool {}
// SAFETY: `Bool` is a transparent wrapper of `u8`, and every bit pattern is a valid value.
unsafe impl Pod for Bool {}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<Bool> for bool {
    fn from(value: Bool) -> Self {
        value.0 != 0
    }
}

impl<B: Copy + Into<bool>> PartialEq<B> for Bool {
    fn eq(&self, other: &B) -> bool {
        bool::from(*self) == (*other).into()
    }
}

impl fmt::Debug for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        bool::from(*self).fmt(f)
    }
}
