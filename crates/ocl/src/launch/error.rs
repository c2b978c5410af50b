//! Why a launch is refused.

use crate::{Dims, KernelAccess};

/// How a launch does not fit its kernel or its device. [`Error::Launch`](crate::Error::Launch)
/// adds the kernel's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum LaunchError {
    /// An argument is not of its parameter's type.
    #[error("argument {index} must be `{expected}`{}, but was given {given}", size.map_or_default(|size| format!(" ({size} bytes)")))]
    WrongType { index: usize, expected: String, size: Option<usize>, given: String },
    /// The kernel could do more with an argument than its [`KernelAccess`] allows.
    #[error(
        "argument {index} is {allowed:?} for kernels, but `{parameter}` may {}",
        if *allowed == KernelAccess::ReadOnly { "write it; make the parameter `const`" } else { "read it; pass it as `Overwrite` if the kernel writes every element and reads none, or else allow `ReadWrite`" }
    )]
    Access { index: usize, parameter: String, allowed: KernelAccess },
    /// A parameter has no argument.
    #[error(
        "expected {expected} arguments, but was given {given}: argument {index}, `{parameter}`, is missing"
    )]
    Missing { index: usize, parameter: String, expected: usize, given: usize },
    /// There are more arguments than parameters.
    #[error("expected {expected} arguments, but was given {given}, for {signature}")]
    TooMany { expected: usize, given: usize, signature: String },
    /// No parameter has that name.
    #[error("there is no parameter {name:?} in {signature}")]
    UnknownName { name: String, signature: String },
    /// A parameter got two arguments.
    #[error("argument {index} was given twice")]
    GivenTwice { index: usize },
    /// Nothing says where to run.
    #[error(
        "the program has no session and the launch no buffer, so say where to run with `queue`"
    )]
    NoQueue,
    /// Nothing says how much to run.
    #[error("say how much to run with `items`, `global` or `groups`")]
    NoShape,
    /// `groups` was given without the size of a group.
    #[error("`groups` needs the size of a group; give it with `local`")]
    NoGroupSize,
    /// Two sizes differ in their number of dimensions.
    #[error("{first} and {second} must have the same number of dimensions")]
    Dimensions { first: Dims, second: Dims },
    /// A group is empty or too large.
    #[error(
        "a group of {local} is outside the limits: from 1 to {limit} work-items, and at most {each:?} in each dimension"
    )]
    GroupSize { local: Dims, limit: usize, each: [usize; 3] },
    /// A group is not of the size that the kernel requires.
    #[error("the kernel requires groups of {required:?}, but this launch has groups of {given}")]
    RequiredGroup { required: [usize; 3], given: Dims },
    /// The work-items are not a whole number of groups.
    #[error(
        "groups of {local} do not divide {global} work-items; round the size up to whole groups with `round_up`, and have the kernel access no element for the extra ids"
    )]
    Indivisible { global: Dims, local: Dims },
    /// The global offset is larger than the driver can represent.
    #[error(
        "the offset {offset} exceeds the driver's limit of {limit} in each dimension; pass it to the kernel as a `ulong` argument instead"
    )]
    Offset { offset: Dims, limit: usize },
    /// There are more groups than the driver can index.
    #[error(
        "{group_count} groups exceed the driver's limit of {limit}; use larger groups with `local` and `round_up`, or give each work-item several elements"
    )]
    GroupCount { group_count: usize, limit: usize },
    /// The ids in the second or third dimension are larger than the driver can represent.
    #[error(
        "the ids in dimension {dimension} must be below the driver's limit of {limit}; use dimension 0 for the longest side"
    )]
    IdRange { dimension: usize, limit: usize },
    /// The work-items cannot be counted.
    #[error(
        "a launch of {count}, with any offset, has more work-item ids than a `usize` can count"
    )]
    Overflow { count: Dims },
    /// A group needs too much local memory.
    #[error("a group needs {bytes} bytes of local memory, but the device's limit is {limit}")]
    LocalMemory { bytes: u64, limit: u64 },
}
