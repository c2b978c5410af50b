//! Parallel algorithms on buffers: map, reduce, scan, filter, sort and more.
//!
//! ```
//! # use gpu_tools::ocl::{Buffer, Session};
//! use gpu_tools::algorithms::{Comparison, compare, filter, inclusive_scan, sort, sum};
//!
//! # let session = Session::builder().program_src("kernel void k() {}").build()?;
//! let mut x = Buffer::from_slice(&session, &[3, -1, 4, -1, 5])?;
//! assert_eq!(sum(&x)?, 10);
//! assert_eq!(inclusive_scan(&x)?.to_vec()?, [3, 2, 6, 5, 10]);
//! let positive = compare(&x, Comparison::Greater, 0)?;
//! assert_eq!(filter(&x, &positive)?.to_vec()?, [3, 4, 5]);
//! sort(&mut x)?;
//! assert_eq!(x.to_vec()?, [-1, -1, 3, 4, 5]);
//! # Ok::<(), gpu_tools::GPUError>(())
//! ```
//!
//! An algorithm reads an [`Input`]: a buffer, or a [`Map`], whose expression is fused into the
//! algorithm's kernel. It runs on the queue of its first input ([`gather`]: its indices), and waits only if it returns a
//! number, must know the length of its result, or checks indices. Kernels are compiled on first
//! use, once for each context, through the program cache.
//!
//! Built-in operations are safe. Only giving your own OpenCL C is `unsafe`: [`Zip::map`] and
//! [`Operator::custom`].

mod bins;
mod element;
mod expressions;
mod filter;
mod graph;
mod histogram;
mod indexed;
mod map;
mod mask;
mod operator;
mod order;
mod random;
mod recipe;
mod reduce;
mod scan;
mod sort;
mod strategy;
mod zip;

pub use element::{Element, Float, Integer};
pub use filter::{filter, partition, unique};
pub use histogram::{histogram, histogram_over};
pub use indexed::{gather, scatter};
pub use map::{Input, Map, iota};
pub use mask::{Bool, Comparison, Mask, compare};
pub use operator::Operator;
pub use random::Philox;
pub use reduce::{all, any, count, dot, max, max_position, min, min_position, reduce, sum};
pub use scan::{ScanKind, exclusive_scan, inclusive_scan, scan, segmented_scan};
pub use sort::{sort, sort_by_key};
pub use strategy::Strategy;
pub use zip::Zip;
