//! Enqueueing one command's driver calls, in order.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Fate, Ledger, Mark};
use crate::core::{self, Enqueue, OclCoreResult};
use crate::trace::Label;
use crate::{Queue, Result};

/// Enqueues the calls of one command: the first after all that it depends on, and each later one
/// after the one before.
pub(crate) struct Step<'q> {
    queue: &'q Queue,
    waits: SmallVec<core::Event, 8>,
    fate: Fate,
    signals: bool,
    fallible: bool,
    may_release: bool,
    started: bool,
    last: Option<Mark>,
}

impl<'q> Step<'q> {
    #[inline]
    pub(super) fn new(queue: &'q Queue, signals: bool, ledger: &Ledger) -> Self {
        let signals = signals || queue.track().is_some();
        Self {
            queue,
            waits: SmallVec::new(),
            fate: Fate::default(),
            signals,
            fallible: ledger.is_fallible(),
            may_release: !ledger.has_pending_user_events(),
            started: false,
            last: None,
        }
    }

    pub(crate) fn queue(&self) -> &'q Queue {
        self.queue
    }

    /// Whether OpenCL allows objects to be released now.
    pub(crate) fn may_release(&self) -> bool {
        self.may_release
    }

    /// Runs after `mark`, and fails if a user event fails that.
    pub(super) fn wait_for(&mut self, mark: &Mark) -> Result<()> {
        self.fate.share(&mark.fate);
        self.order_after(mark)
    }

    /// Runs after `mark`, whether or not a user event fails that.
    pub(super) fn order_after(&mut self, mark: &Mark) -> Result<()> {
        if !self.waits.contains(&mark.event) {
            if !mark.is_on(self.queue.as_core()) {
                // Some drivers deadlock on an event of a queue that was never flushed.
                mark.flush()?;
            }
            self.waits.push(mark.event.clone());
        }
        Ok(())
    }

    /// Makes one driver call.
    #[inline]
    pub(crate) fn enqueue<R>(
        &mut self,
        label: Label<'_>,
        call: impl FnOnce(Enqueue<'_>) -> OclCoreResult<R>,
    ) -> Result<R> {
        if let Some(last) = &self.last {
            self.waits.clear();
            if self.fallible || !self.queue.is_in_order() {
                self.waits.push(last.event.clone());
            }
        }
        let mut event = None;
        let enqueue = self.queue.as_core().enqueue().after(&self.waits);
        let value = call(if self.signals { enqueue.signal(&mut event) } else { enqueue })?;
        self.started = true;
        if self.signals {
            self.note(label, event)?;
        }
        Ok(value)
    }

    fn note(&mut self, label: Label<'_>, event: Option<core::Event>) -> Result<()> {
        let mark =
            Mark { fate: self.fate.clone(), ..Mark::signalled(event, self.queue.as_core())? };
        if let Some(track) = self.queue.track() {
            track.add(label, &mark.event);
        }
        self.last = Some(mark);
        Ok(())
    }

    /// Makes one driver call, and gives its mark.
    pub(crate) fn enqueue_marked(
        &mut self,
        label: Label<'_>,
        call: impl FnOnce(Enqueue<'_>) -> OclCoreResult<()>,
    ) -> Result<Mark> {
        let signals = std::mem::replace(&mut self.signals, true);
        let result = self.enqueue(label, call);
        self.signals = signals;
        result.and_then(|()| self.last.clone().ok_or_else(Mark::missing))
    }

    /// Stands for a command that the host or other code carries out. The driver gets a barrier,
    /// unless the queue's own order does the job.
    pub(crate) fn pass(&mut self) -> Result<()> {
        if self.signals || !self.waits.is_empty() {
            self.enqueue(Label::SYNC, |e| e.barrier())?;
        }
        if !self.queue.is_in_order() {
            self.after_all(|e| e.barrier())?;
        }
        self.started = true;
        Ok(())
    }

    /// Makes a marker or a barrier that comes after all that the queue has been given.
    pub(crate) fn after_all(&mut self, call: fn(Enqueue<'_>) -> OclCoreResult<()>) -> Result<()> {
        // Out of order, one that names any event waits for no other command.
        let in_order = self.queue.is_in_order();
        self.enqueue(Label::SYNC, |e| call(if in_order { e } else { e.after(&[]) }))
    }

    /// Makes one driver call that reads `bytes`, and keeps them for as long as it needs them.
    pub(crate) fn enqueue_with(
        &mut self,
        label: Label<'_>,
        bytes: Arc<[u8]>,
        call: impl FnOnce(Enqueue<'_>, &[u8]) -> OclCoreResult<()>,
    ) -> Result<()> {
        self.signals = true;
        self.enqueue(label, |enqueue| call(enqueue, &bytes))?;
        if let Some(mark) = self.last.clone() {
            self.queue.context().inner().retired.keep(mark, bytes.len(), bytes);
        }
        Ok(())
    }

    /// Waits for the calls so far. Only a step that runs outside the lock may.
    pub(crate) fn wait(&self) -> Result<()> {
        self.last.as_ref().map_or(Ok(()), Mark::wait)
    }

    pub(super) fn has_started(&self) -> bool {
        self.started
    }

    pub(crate) fn last(&self) -> Option<&Mark> {
        self.last.as_ref()
    }

    #[inline]
    pub(super) fn take_last(&mut self) -> Option<Mark> {
        self.last.take()
    }
}
