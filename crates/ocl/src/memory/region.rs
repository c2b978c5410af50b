//! Untyped ranges of an allocation.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Allocation, SubBuffer};
use crate::core::{self, Enqueue, KernelArg, MigrationFlags};
use crate::order::{Access, Command, Use};
use crate::sync::lock;
use crate::trace::Label;
use crate::{Device, Error, Queue, Result};

/// The bytes that a buffer or a view covers. Holding it keeps them alive.
pub(crate) struct Region {
    pub(crate) allocation: Arc<Allocation>,
    pub(crate) bytes: Range<usize>,
    /// Never used again in this process, as a handle's address may be.
    pub(crate) id: u64,
    /// Its sub-buffer, once a [`handle`](Self::handle) has been given out.
    kept: OnceLock<SubBuffer>,
}

/// Some bytes of an allocation, for the length of one call.
pub(crate) struct Span<'a> {
    pub(crate) allocation: &'a Allocation,
    pub(crate) bytes: Range<usize>,
}

impl Region {
    pub(crate) fn new(allocation: Arc<Allocation>, bytes: Range<usize>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self { allocation, bytes, id, kept: OnceLock::new() })
    }

    pub(crate) fn whole(allocation: Allocation) -> Arc<Self> {
        let bytes = 0..allocation.bytes();
        Self::new(Arc::new(allocation), bytes)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.bytes.len() == self.allocation.bytes()
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.bytes, &other.bytes);
        Arc::ptr_eq(&self.allocation, &other.allocation) && a.start.max(b.start) < a.end.min(b.end)
    }

    #[inline]
    pub(crate) fn span(&self) -> Span<'_> {
        Span { allocation: &self.allocation, bytes: self.bytes.clone() }
    }

    /// The address of its first byte, if it is shared virtual memory.
    #[inline]
    pub(crate) fn svm_address(&self) -> Option<NonNull<u8>> {
        self.allocation.svm().map(|block| block.at(self.bytes.start))
    }

    /// The region as the argument of a kernel on `device`, given its [`sub_buffer`](Self::sub_buffer).
    #[inline]
    pub(crate) fn argument<'a>(
        &'a self,
        device: &Device,
        sub_buffer: Option<&'a core::Mem>,
    ) -> Result<KernelArg<'a>> {
        match self.svm_address() {
            Some(first) => {
                self.check_aligned(device).map(|()| KernelArg::Svm(first.as_ptr().cast()))
            }
            None => Ok(KernelArg::Mem(sub_buffer.unwrap_or(self.allocation.mem()))),
        }
    }

    /// Meets code that the ledger does not see: the zeros that were put off are enqueued, what
    /// `queue` gets next comes after all commands on the region, and later ones after what it has.
    pub(crate) fn settle(&self, queue: &Queue) -> Result<()> {
        queue.submit(Command::new([self.span().used(Access::Write)]), |step| step.pass()).map(drop)
    }

    /// Moves the whole allocation to the device of `queue`, or as `flags` say.
    pub(crate) fn migrate(&self, queue: &Queue, flags: MigrationFlags) -> Result<()> {
        // Moving counts as writing, but needs no byte to be defined.
        let used = Use { allocation: &self.allocation, bytes: 0..0, access: Access::Write };
        let label = Label::transfer("migrate", self.allocation.bytes());
        let objects = std::slice::from_ref(self.allocation.mem());
        // SAFETY: the step has put the command in order.
        let migrate = |e: Enqueue<'_>| unsafe { e.migrate(objects, flags) };
        queue.submit(Command::new([used]), |step| step.enqueue(label, migrate))?;
        queue.flush()
    }

    /// Whether a kernel cannot be given the allocation's own memory object. Transfers use offsets.
    #[inline]
    pub(crate) fn needs_sub_buffer(&self) -> bool {
        !self.is_whole() && !self.bytes.is_empty()
    }

    /// The sub-buffer that it [needs](Self::needs_sub_buffer) on `device`. The context's lock is held.
    pub(crate) fn sub_buffer(&self, device: &Device, may_release: bool) -> Result<SubBuffer> {
        self.check_aligned(device)?;
        let mut sub_buffers = lock(&self.allocation.sub_buffers);
        sub_buffers.get(&self.allocation, &self.bytes, device, may_release)
    }

    /// Its [`sub_buffer`](Self::sub_buffer) if it needs one, for a caller that holds no lock.
    pub(crate) fn lend(&self, device: &Device) -> Result<Option<SubBuffer>> {
        if !self.needs_sub_buffer() {
            return Ok(None);
        }
        let shared = self.allocation.context().lock();
        self.sub_buffer(device, !shared.ledger.has_pending_user_events()).map(Some)
    }

    /// A memory object that starts where the region does, and lasts as long.
    pub(crate) fn handle(&self, device: &Device) -> Result<&core::Mem> {
        let kept = self.lend(device)?.map(|sub_buffer| self.kept.get_or_init(|| sub_buffer));
        Ok(kept.map_or(self.allocation.mem(), Arc::as_ref))
    }

    /// Drivers ask this of a sub-buffer, and kernels that load vectors rely on it for any buffer.
    #[inline]
    fn check_aligned(&self, device: &Device) -> Result<()> {
        let (at, alignment) = (self.bytes.start, device.limits().view_alignment);
        if at.is_multiple_of(alignment) || self.bytes.is_empty() {
            Ok(())
        } else {
            Err(Error::Misaligned { what: "a view that is given to a kernel", at, alignment })
        }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        let allocation = &self.allocation;
        // The allocation's list holds it too, so this releases nothing.
        drop(self.kept.take());
        if self.needs_sub_buffer() && lock(&allocation.sub_buffers).abandon(&self.bytes) {
            allocation.sweep_sub_buffers(&allocation.context().lock().ledger);
        }
    }
}

impl<'a> Span<'a> {
    #[inline]
    pub(crate) fn used(&self, access: Access) -> Use<'a> {
        Use { allocation: self.allocation, bytes: self.bytes.clone(), access }
    }
}
