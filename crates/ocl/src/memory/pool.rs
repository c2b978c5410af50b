//! The pool that keeps dropped buffers' memory for the next ones.

use std::collections::VecDeque;

use crate::context::Shared;
use crate::order::History;
use crate::{Context, Device, Error, Queue, Result, Status, core};

/// The default limit is this share of the smallest device's memory.
const SHARE: u64 = 4;
/// Bounds the search for a block, and the driver's handles.
const MAX_BLOCKS: usize = 1024;

/// What a context's buffer pool holds and has done. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// Held by live memory objects.
    pub in_use: usize,
    /// Kept for reuse.
    pub idle: usize,
    /// The most that is kept for reuse.
    pub limit: usize,
    /// Buffers that reused a block.
    pub hits: u64,
    /// Buffers that needed a new block.
    pub misses: u64,
}

pub(crate) struct Pool {
    /// Oldest first.
    blocks: VecDeque<Block>,
    /// Sizes are rounded up only below this. It is 0 on Oclgrind, which reports an access only if
    /// it is outside the driver's allocation.
    rounding_limit: usize,
    pub(super) stats: PoolStats,
}

pub(super) struct Block {
    pub(super) mem: core::Mem,
    pub(super) class: usize,
    pub(super) history: History,
}

impl Pool {
    pub(crate) fn new(devices: &[Device]) -> Self {
        let least = |limit: fn(&Device) -> u64| {
            devices.iter().map(limit).min().and_then(|n| n.try_into().ok()).unwrap_or(usize::MAX)
        };
        let stats =
            PoolStats { limit: least(|d| d.limits().memory / SHARE), ..PoolStats::default() };
        let rounding_limit = least(|d| if d.is_oclgrind() { 0 } else { d.limits().allocation });
        Self { blocks: VecDeque::new(), rounding_limit, stats }
    }
}

/// Rounds up to one of eight sizes per power of two, which wastes under an eighth.
fn size_class(bytes: usize) -> usize {
    let bytes = bytes.max(1);
    bytes.next_multiple_of(1 << bytes.ilog2().saturating_sub(3))
}

impl Shared {
    /// The size of a block for `bytes`, and an idle one if `queue` can use it at once.
    pub(super) fn take_block(&mut self, queue: &Queue, bytes: usize) -> (usize, Option<Block>) {
        let Self { ledger, pool } = self;
        let class =
            size_class(bytes).min(pool.rounding_limit.min(pool.stats.limit)).max(bytes.max(1));
        let fits = |block: &mut Block| {
            block.class == class && ledger.can_take_over(queue, &mut block.history)
        };
        let block = pool.blocks.iter_mut().rposition(fits).and_then(|at| pool.blocks.remove(at));
        match block {
            Some(_) => {
                (pool.stats.hits, pool.stats.idle) = (pool.stats.hits + 1, pool.stats.idle - class)
            }
            None => pool.stats.misses += 1,
        }
        (class, block)
    }

    pub(super) fn put_block(&mut self, block: Block) {
        if block.class > self.pool.stats.limit {
            return self.ledger.release(block.mem);
        }
        self.pool.stats.idle += block.class;
        self.pool.blocks.push_back(block);
        self.shrink_pool(self.pool.stats.limit);
    }

    fn shrink_pool(&mut self, limit: usize) {
        while (self.pool.stats.idle > limit || self.pool.blocks.len() > MAX_BLOCKS)
            && let Some(block) = self.pool.blocks.pop_front()
        {
            self.pool.stats.idle -= block.class;
            self.ledger.release(block.mem);
        }
    }
}

impl Context {
    /// What the buffer pool holds and has done.
    pub fn pool_stats(&self) -> PoolStats {
        self.lock().pool.stats
    }

    /// Gives the pool's idle memory back to the driver.
    pub fn trim_pool(&self) {
        self.lock().shrink_pool(0);
    }

    /// Sets how many idle bytes the pool may keep; 0 turns it off. The default is a quarter of
    /// the memory of the context's smallest device.
    pub fn set_pool_limit(&self, bytes: usize) {
        let mut shared = self.lock();
        shared.pool.stats.limit = bytes;
        shared.shrink_pool(bytes);
    }
}

impl Queue {
    /// Runs `attempt`, and once more with every pool emptied if memory ran out. Drivers report
    /// that at a buffer's first use as well as at its creation.
    #[inline]
    pub(crate) fn retry_out_of_memory<R>(
        &self,
        asked: impl FnOnce() -> usize,
        mut attempt: impl FnMut() -> Result<R>,
    ) -> Result<R> {
        const FULL: Status = Status::MEM_OBJECT_ALLOCATION_FAILURE;
        let mut is_first = true;
        loop {
            let error = match attempt() {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            match error.status() {
                Some(FULL | Status::OUT_OF_RESOURCES | Status::OUT_OF_HOST_MEMORY) if is_first => {
                    self.free_memory()?;
                }
                Some(FULL) => {
                    return Err(Error::OutOfMemory {
                        asked: asked(),
                        held: self.context().pool_stats().in_use,
                    });
                }
                _ => return Err(error),
            }
            is_first = false;
        }
    }

    #[cold]
    pub(super) fn free_memory(&self) -> Result<()> {
        // Other contexts may be on the same device.
        Context::all().iter().for_each(Context::trim_pool);
        // The driver frees a block only after the commands that use it.
        let may_wait = !self.context().lock().ledger.has_pending_user_events();
        if may_wait { self.finish() } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::size_class;

    #[test]
    fn a_block_wastes_at_most_an_eighth() {
        let around_powers = (4..usize::BITS - 1)
            .flat_map(|bits| [-1, 0, 1].map(|d| (1usize << bits).wrapping_add_signed(d)));
        for bytes in (1..100_000).chain(around_powers) {
            let class = size_class(bytes);
            assert!(class >= bytes && class - bytes <= class / 8, "{bytes} -> {class}");
        }
    }
}
