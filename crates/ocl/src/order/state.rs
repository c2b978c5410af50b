//! What the ledger knows of one allocation.

use smallvec::SmallVec;

use super::queues::Era;
use super::{Access, Mark, Use};
use crate::{Error, Queue, Result, Status};

/// The commands that may still be using a block of memory. It follows the block through the pool.
#[derive(Default)]
pub(crate) struct History {
    /// When it was last used without an event.
    pub(super) unmarked: Option<Era>,
    pub(super) writer: Option<Mark>,
    /// Since the writer.
    pub(super) readers: SmallVec<Mark, 2>,
}

impl History {
    pub(super) fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.writer.iter().chain(&self.readers)
    }

    #[inline]
    pub(super) fn add_unmarked(&mut self, era: &Era, writes: bool) {
        self.unmarked.get_or_insert_with(|| era.clone());
        if writes {
            self.writer = None;
            self.readers.clear();
        }
    }

    pub(super) fn add(&mut self, queue: &Queue, mark: &Mark, writes: bool) {
        if writes {
            self.readers.clear();
            self.writer = Some(mark.clone());
            return;
        }
        // A later reader on an in-order queue stands for the earlier ones. The others are pruned
        // when the list would have to grow, and it then gets room to keep that rare.
        if queue.is_in_order() {
            self.readers.retain(|reader| !queue.follows(reader));
        }
        if self.readers.len() == self.readers.capacity() {
            self.readers.retain(|reader| !reader.is_over());
            self.readers.reserve(self.readers.len());
        }
        self.readers.push(mark.clone());
    }
}

/// The state of one allocation, shared by all of its views.
#[derive(Default)]
pub(crate) struct State {
    pub(crate) history: History,
    /// Bytes from the start that hold the user's data. The rest is zeroed when first needed.
    pub(crate) defined: usize,
    /// Why the bytes beyond `defined` are lost rather than zero.
    pub(super) failure: Option<Status>,
    pub(super) read_maps: usize,
    pub(super) write_mapped: bool,
    /// A host thread is using it outside the lock; see [`Queue::lease`].
    pub(super) leased: bool,
}

impl State {
    pub(crate) fn new(history: History, defined: usize) -> Self {
        Self { history, defined, ..Self::default() }
    }

    pub(crate) fn is_mapped(&self) -> bool {
        self.write_mapped || self.read_maps > 0
    }

    /// Refuses a use that a mapping rules out.
    #[inline]
    pub(super) fn check_unmapped(&self, access: Access) -> Result<()> {
        match access {
            Access::Unmap { .. } => Ok(()),
            _ if self.write_mapped => Err(Error::Mapped { writable: true }),
            _ if self.read_maps > 0 && access.writes() => Err(Error::Mapped { writable: false }),
            _ => Ok(()),
        }
    }

    /// Whether `used` could see, or leave behind it, bytes that are not defined.
    #[inline]
    pub(super) fn lacks_bytes_for(&self, used: &Use<'_>) -> bool {
        self.defined
            < match used.access {
                Access::Read | Access::Write => used.bytes.end,
                Access::Overwrite => used.bytes.start,
                // The rest could not be zeroed later, while any part is mapped.
                Access::Map { .. } => used.allocation.bytes(),
                Access::Unmap { .. } => 0,
            }
    }

    /// Notes that the last write failed, so that nothing in the allocation can be trusted.
    pub(super) fn lose_contents(&mut self, status: Status) {
        (self.defined, self.failure) = (0, Some(status));
    }

    /// Notes that a command which makes this use has been enqueued whole.
    #[inline]
    pub(super) fn apply(&mut self, used: &Use<'_>) {
        match used.access {
            Access::Read | Access::Write => {}
            Access::Overwrite => self.defined = self.defined.max(used.bytes.end),
            Access::Map { writable: true } => self.write_mapped = true,
            Access::Map { writable: false } => self.read_maps += 1,
            Access::Unmap { writable: true } => self.write_mapped = false,
            Access::Unmap { writable: false } => self.read_maps -= 1,
        }
    }
}
