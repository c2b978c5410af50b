//! The public interface, on a real driver.

mod arguments;
mod buffers;
mod cache;
#[path = "../common/mod.rs"]
mod common;
mod defines;
mod events;
mod includes;
mod mapping;
mod order;
mod pool;
mod programs;
mod sessions;
mod shapes;
mod trace;
mod transfers;

use common::*;
use ocl::{Buffer, Kernel, Launch, Queue, Result, Session};

const KERNELS: &str = include_str!("kernels.cl");

fn session() -> Session {
    session_with(KERNELS)
}

/// A launch that adds `amount` to every element.
fn add(session: &Session, buffer: &Buffer<u32>, amount: u32) -> Launch {
    session.kernel("add").unwrap().launch().arg(buffer).arg(amount).items(buffer.len())
}

/// What a kernel with one `global uint*` parameter writes there.
fn output_of(kernel: &Kernel, queue: &impl AsRef<Queue>) -> u32 {
    let mut out = Buffer::<u32>::zeros(queue, 1).unwrap();
    run(kernel.launch().arg(&mut out).global(1)).unwrap();
    out.to_vec().unwrap()[0]
}

/// Values that differ from place to place and from seed to seed.
fn pattern(len: usize, seed: u32) -> Vec<u32> {
    (0..len as u32).map(|i| i.wrapping_mul(2_654_435_761).wrapping_add(seed)).collect()
}
