//! The context's pinned memory, through which ordinary memory reaches a device behind a bus.

use std::collections::VecDeque;
use std::sync::Mutex;

use smallvec::SmallVec;

use super::SMALL;
use crate::Queue;
use crate::memory::Pinned;
use crate::order::Mark;
use crate::sync::lock;

const SLOT: usize = 4 << 20;
/// Keeps a context under 64 MiB of pinned memory.
const MAX_SLOTS: usize = 15;
/// With fewer, the device reads lines that the copying cores still hold in their own caches.
const SLOTS_PER_TRANSFER: usize = 8;
/// A smaller piece costs more in commands than it gains in overlap.
const MIN_PIECE: usize = 512 << 10;

/// Slots of pinned memory that transfers borrow. Nobody ever waits for one to come free.
#[derive(Default)]
pub(crate) struct Ring(Mutex<Slots>);

#[derive(Default)]
struct Slots {
    /// Those not lent out, least recently used first.
    home: VecDeque<Slot>,
    count: usize,
    transfers: usize,
    traffic: usize,
    largest: usize,
    /// About how many other transfers want slots at the same time as one does.
    rivals: usize,
}

struct Slot {
    memory: Pinned,
    /// Bytes from the start that the commands up to `fence` may be using.
    used: usize,
    fence: Option<Mark>,
}

impl Slots {
    /// Notes a transfer, and gives the number of slots that the traffic has now paid for.
    ///
    /// Pinning a byte costs what staging saves on six. That is not risked on the first few
    /// transfers, unless one is so large that it pays by itself.
    fn earn(&mut self, bytes: usize) -> usize {
        // What staging saves on a small transfer is latency, worth about this many bytes.
        self.traffic = self.traffic.saturating_add(bytes.max(256 << 10));
        self.transfers = self.transfers.saturating_add(1);
        self.largest = self.largest.max(bytes);
        let by_traffic = if self.transfers > 6 { self.traffic / 6 } else { 0 };
        let by_size = if self.largest >= 8 * SLOT { self.largest / 4 } else { 0 };
        (by_traffic.max(by_size) / SLOT).min(MAX_SLOTS)
    }

    /// The most slots for one transfer. It shrinks when another finds none, and grows back when
    /// one is alone.
    fn fair_share(&mut self) -> usize {
        if self.home.len() == self.count {
            self.rivals = self.rivals.saturating_sub(1);
        }
        (MAX_SLOTS / (self.rivals + 1)).min(SLOTS_PER_TRANSFER)
    }

    /// Moves slots that `fits` to `taken`, until that has `wanted`.
    fn lend(
        &mut self,
        taken: &mut SmallVec<Slot, 1>,
        wanted: usize,
        fits: impl Fn(&mut Slot) -> bool,
    ) {
        while taken.len() < wanted
            && let Some(at) = self.home.iter_mut().position(&fits)
        {
            taken.extend(self.home.remove(at));
        }
    }
}

impl Slot {
    fn reset_if_idle(&mut self) -> bool {
        self.fence.take_if(|fence| fence.is_over());
        match &self.fence {
            Some(fence) => _ = fence.flush(),
            None => self.used = 0,
        }
        self.fence.is_none()
    }

    fn is_behind(&self, queue: &Queue) -> bool {
        self.fence.as_ref().is_none_or(|fence| queue.follows(fence))
    }
}

impl Ring {
    /// Borrows pinned memory for moving `bytes` on `queue`, if there is any to be had.
    /// `may_wait` allows memory that this queue's earlier commands are still using.
    pub(super) fn take<'q>(
        &'q self,
        queue: &'q Queue,
        bytes: usize,
        may_wait: bool,
    ) -> Option<Stage<'q>> {
        let mut taken = SmallVec::new();
        let mut slots = lock(&self.0);
        let paid_for = slots.earn(bytes);
        let wanted = bytes.div_ceil(SLOT).min(slots.fair_share());
        if bytes <= SMALL {
            // The slot used last is warm in the caches of both the host and the device.
            let fits = |slot: &Slot| slot.used + bytes <= SLOT && slot.is_behind(queue);
            taken.extend(slots.home.iter().rposition(fits).and_then(|at| slots.home.remove(at)));
        }
        slots.lend(&mut taken, wanted, Slot::reset_if_idle);
        let new = (wanted - taken.len()).min(paid_for.saturating_sub(slots.count));
        slots.count += new;
        let idle = taken.len();
        if may_wait {
            slots.lend(&mut taken, wanted - new, |slot| slot.is_behind(queue));
        }
        if taken.is_empty() && slots.count == MAX_SLOTS && new == 0 {
            slots.rivals = (slots.rivals + 1).min(MAX_SLOTS - 1);
        }
        drop(slots);

        for _ in 0..new {
            // A slot that cannot be had stays counted, so that it is not asked for again.
            match Pinned::new(queue.context(), SLOT) {
                Ok(memory) => taken.insert(idle, Slot { memory, used: 0, fence: None }),
                Err(error) => log::warn!("cannot pin memory for transfers: {error}"),
            }
        }
        (!taken.is_empty()).then(|| Stage::new(self, taken, bytes))
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        for fence in lock(&self.0).home.iter().filter_map(|slot| slot.fence.as_ref()) {
            _ = fence.wait();
        }
    }
}

/// The slots that one transfer has borrowed, cut into cells of one piece each.
pub(super) struct Stage<'r> {
    ring: &'r Ring,
    slots: SmallVec<Slot, 1>,
    pub(super) piece: usize,
    pub(super) cells: SmallVec<Cell, 1>,
    /// What must end before the slots are used again.
    pub(super) outcome: Outcome,
}

pub(super) struct Cell {
    pub(super) first: *mut u8,
    /// The last command that uses it.
    pub(super) busy: Option<Mark>,
}

pub(super) enum Outcome {
    /// Nothing was enqueued.
    Untouched,
    /// This command ends after all that use the slots.
    BusyUntil(Mark),
    /// All commands that use the slots have ended.
    Idle,
}

impl<'r> Stage<'r> {
    fn new(ring: &'r Ring, mut slots: SmallVec<Slot, 1>, bytes: usize) -> Self {
        // At least four pieces, so that copying overlaps the bus.
        let quarter = bytes.min(slots.len() * SLOT) / 4;
        let piece = match bytes {
            ..=MIN_PIECE => bytes.next_multiple_of(256),
            _ => (1 << quarter.ilog2()).clamp(MIN_PIECE, SLOT),
        };
        let mut cells = SmallVec::new();
        for slot in &mut slots {
            // Memory past `used` is free; if there is too little, the cells wait for the fence.
            let appends = bytes <= SMALL && slot.used + piece <= SLOT;
            let (start, busy) = if appends { (slot.used, None) } else { (0, slot.fence.clone()) };
            let count = if appends { 1 } else { SLOT / piece };
            let first = |n| slot.memory.address().as_ptr().wrapping_add(start + n * piece);
            cells.extend((0..count).map(|n| Cell { first: first(n), busy: busy.clone() }));
            slot.used = if appends { start + piece } else { SLOT };
        }
        Self { ring, slots, piece, cells, outcome: Outcome::Untouched }
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        for slot in &mut self.slots {
            match &self.outcome {
                Outcome::Untouched => {}
                Outcome::BusyUntil(mark) => slot.fence = Some(mark.clone()),
                Outcome::Idle => (slot.used, slot.fence) = (0, None),
            }
        }
        lock(&self.ring.0).home.extend(self.slots.drain(..));
    }
}
