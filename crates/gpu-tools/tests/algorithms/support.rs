//! Seeded inputs, and the lengths and strategies to try them at.

use std::fmt::Debug;
use std::sync::LazyLock;

use gpu_tools::algorithms::{Element, Operator, Strategy};
use gpu_tools::ocl::{self, Buffer, Context, Queue, Selector, bytemuck};
use gpu_tools::{GPUError, GPUResult};
use testkit::sized;

/// A queue in a context of its own.
pub fn new_queue() -> Queue {
    let device = Selector::from_env().best().unwrap();
    Queue::new(&Context::new(std::slice::from_ref(&device)).unwrap(), &device).unwrap()
}

/// One context serves most tests, so that each kernel is built once.
pub fn queue() -> &'static Queue {
    static QUEUE: LazyLock<Queue> = LazyLock::new(new_queue);
    &QUEUE
}

pub fn upload<T: Element>(elements: &[T]) -> Buffer<T> {
    Buffer::from_slice(queue(), elements).unwrap()
}

/// Random bit patterns. Floats include NaNs of both signs, and denormal numbers.
pub fn random<T: Element>(len: usize) -> Vec<T> {
    let mut elements = vec![T::zeroed(); len];
    fastrand::Rng::with_seed(len as u64).fill(bytemuck::cast_slice_mut(&mut elements));
    elements
}

/// Random numbers below `bound`, unrelated to those of [`random`].
pub fn random_below(bound: u32, len: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(!(len as u64));
    (0..len).map(|_| rng.u32(..bound)).collect()
}

pub const STRATEGIES: [Strategy; 3] = [Strategy::Gpu, Strategy::Cpu, Strategy::Stress];

/// The strategies for real devices. `Stress` adds nothing where work-groups share no counts.
pub const REAL: [Strategy; 2] = [Strategy::Gpu, Strategy::Cpu];

/// Runs `check` under each strategy, at lengths 0 and 1, around every power of two that a pack, a
/// tile or a window of tiles can be, and at primes.
pub fn sweep(strategies: &[Strategy], mut check: impl FnMut(usize) -> GPUResult<()>) {
    let around = (1..=15).flat_map(|power| [-1, 0, 1].map(|step| ((1 << power) + step) as usize));
    let lengths: Vec<usize> = [0, 7919, 300_007].into_iter().chain(around).collect();
    for &strategy in strategies {
        // Under `Stress` one work-item redoes the whole scan, and llvmpipe cuts long loops short.
        let (several_tiles, longest) =
            if strategy == Strategy::Stress { (2311, 10_000) } else { (8209, usize::MAX) };
        for len in sized(lengths.clone(), vec![0, 1, several_tiles])
            .into_iter()
            .filter(|len| *len < longest)
        {
            println!("{strategy:?}, {len} elements");
            strategy.force(|| check(len)).unwrap();
        }
    }
}

/// Compares bit patterns, and reports only the first difference.
#[track_caller]
pub fn assert_holds<T: Element + Debug>(buffer: &Buffer<T>, expected: &[T]) {
    let found = buffer.to_vec().unwrap();
    assert_eq!(found.len(), expected.len(), "lengths differ");
    let differs = |(a, b): (&T, &T)| bytemuck::bytes_of(a) != bytemuck::bytes_of(b);
    if let Some(at) = found.iter().zip(expected).position(differs) {
        panic!("element {at} of {} is {:?}, not {:?}", found.len(), found[at], expected[at]);
    }
}

#[track_caller]
pub fn error_of<T: Debug>(result: GPUResult<T>) -> ocl::Error {
    match result {
        Err(GPUError::Ocl(error)) => error,
        other => panic!("expected an error of ocl, found {other:?}"),
    }
}

#[track_caller]
pub fn assert_mismatch<T: Debug>(result: GPUResult<T>, lengths: (usize, usize)) {
    let error = error_of(result);
    assert!(
        matches!(error, ocl::Error::LengthMismatch { expected, given } if (expected, given) == lengths),
        "{error}"
    );
}

/// Runs `check` where the device has `f64`. Elsewhere it must fail, and say why.
pub fn with_f64(check: impl FnOnce() -> GPUResult<()>) {
    if queue().device().extensions().unwrap().contains("cl_khr_fp64") {
        check().unwrap();
    } else {
        assert!(matches!(error_of(check()), ocl::Error::NoDoubles { .. }));
    }
}

/// The map `x -> 1 * x + 0`.
pub const SAME: u32 = 1 << 16;

/// Maps `x -> m * x + c` of `u16`s, as `m << 16 | c`. An odd `m` forgets nothing.
pub fn affine_maps(len: usize) -> Vec<u32> {
    random::<u32>(len).into_iter().map(|map| map | SAME).collect()
}

/// One affine map after another, which is associative but not commutative; and its twin.
pub fn composition() -> (Operator<u32>, fn(u32, u32) -> u32) {
    // SAFETY: the expression is arithmetic.
    let operator = unsafe {
        Operator::custom("(a >> 16) * (b >> 16) << 16 | (a * (b >> 16) + b & 0xffff)", SAME)
    };
    (operator, |a, b| {
        ((a >> 16) * (b >> 16)) << 16 | a.wrapping_mul(b >> 16).wrapping_add(b) & 0xffff
    })
}

/// Quiet and signalling NaNs of both signs, with the least and the greatest payloads.
pub const NANS: [f32; 6] = [
    f32::from_bits(0xffc0_0000),
    f32::from_bits(0x7fc0_0000),
    f32::from_bits(0x7f80_0001),
    f32::from_bits(0xff80_0001),
    f32::from_bits(0x7fff_ffff),
    f32::from_bits(0xffff_ffff),
];
