//! The record, per context, of which command last touched which memory.

use slab::Slab;

use super::queues::Queues;
use super::{Access, Command, History, Mark, State, Step, Use};
use crate::memory::Allocation;
use crate::{Error, Queue, Result, core};

/// Decides what each command waits for.
///
/// It does as little as the program allows. One in-order queue orders itself, so nothing is
/// marked. With more, commands record events and wait across queues. Once user events can fail
/// commands, they wait within a queue too, since only a wait list passes a failure on.
#[derive(Default)]
pub(crate) struct Ledger {
    pub(crate) states: Slab<State>,
    queues: Queues,
    fallible: bool,
    /// Each queue's last barrier, while `fallible` and until it has ended.
    gates: Vec<Mark>,
    pending_user_events: usize,
    unreleased: Vec<Box<dyn Send>>,
    pub(super) leases: usize,
}

impl Ledger {
    pub(crate) fn add_queue(&mut self, queue: &core::Queue, in_order: bool) -> Result<()> {
        self.queues.add(queue, in_order)
    }

    /// Forgets a queue, all of whose commands end before `end`, or have ended if that is `None`.
    pub(crate) fn remove_queue(&mut self, queue: &core::Queue, end: Option<&Mark>) {
        self.queues.remove(queue, end);
        self.gates.retain(|gate| !gate.is_on(queue));
    }

    pub(crate) fn is_fallible(&self) -> bool {
        self.fallible
    }

    /// While it has, commands may never end, and OpenCL forbids releasing objects.
    pub(crate) fn has_pending_user_events(&self) -> bool {
        self.pending_user_events > 0
    }

    /// Whether a command on `allocation` is being enqueued outside the lock.
    #[inline]
    pub(crate) fn is_leased(&self, allocation: &Allocation) -> bool {
        self.states[allocation.key()].leased
    }

    pub(crate) fn add_user_event(&mut self) -> Result<()> {
        self.queues.mark_always()?;
        self.fallible = true;
        self.pending_user_events += 1;
        Ok(())
    }

    pub(crate) fn end_user_event(&mut self) {
        self.pending_user_events -= 1;
    }

    /// Drops handles of the layer below after the lock, as soon as OpenCL allows it.
    pub(crate) fn release(&mut self, handles: impl Send + 'static) {
        self.unreleased.push(Box::new(handles));
    }

    #[inline]
    pub(super) fn take_released(&mut self) -> Option<impl Sized + use<>> {
        let is_due = !self.unreleased.is_empty() && !self.has_pending_user_events();
        is_due.then(|| std::mem::take(&mut self.unreleased))
    }

    /// Whether `queue` can take over a block with this history without waiting for another
    /// queue or inheriting a failure. What has ended is forgotten.
    pub(crate) fn can_take_over(&self, queue: &Queue, history: &mut History) -> bool {
        self.queues.settle(history);
        history.writer.take_if(|mark| !self.is_implied(queue, mark) && mark.is_over());
        history.readers.retain(|mark| self.is_implied(queue, mark) || !mark.is_over());
        history.marks().all(|mark| self.is_implied(queue, mark))
    }

    /// Marks that end after every command in `history`.
    pub(crate) fn ends_of(&self, mut history: History) -> Result<Vec<Mark>> {
        self.queues.settle(&mut history);
        let sole = self.queues.sole().filter(|_| history.unmarked.is_some());
        let unmarked = sole.map(|(queue, _)| Mark::after_all(queue)).transpose()?;
        Ok(history.marks().cloned().chain(unmarked).collect())
    }

    /// Whether the queue's own order is all that it takes to come after `mark`.
    fn is_implied(&self, queue: &Queue, mark: &Mark) -> bool {
        !self.fallible && queue.follows(mark)
    }

    /// The step that will enqueue a command.
    #[inline]
    pub(super) fn step<'q>(&self, queue: &'q Queue, wants_event: bool) -> Step<'q> {
        Step::new(queue, wants_event || self.queues.sole().is_none(), self)
    }

    /// Checks a command, zeroes what it needs zeroed, and tells its step what to wait for.
    #[inline]
    pub(super) fn admit<'u>(
        &mut self,
        step: &mut Step<'_>,
        command: &Command<'u, impl Iterator<Item = Use<'u>> + Clone>,
    ) -> Result<()> {
        let queue = step.queue();
        for used in command.uses.clone() {
            self.prepare(queue, &used)?;
        }
        // An unmap runs in `drop`, where a failed barrier would go unreported.
        let is_unmap = |used: Use<'_>| matches!(used.access, Access::Unmap { .. });
        if self.fallible && !command.uses.clone().any(is_unmap) {
            self.pass_gate(step)?;
        }
        command.uses.clone().try_for_each(|used| self.add_waits(step, &used))?;
        for event in command.after {
            queue.context().check_owns(event.context(), "event")?;
            let Some(mark) = event.mark() else { continue };
            // Drivers hang on, or ignore, a wait for an event that has already failed.
            match mark.outcome()? {
                Some(Err(status)) => return Err(Error::EarlierFailure { status }),
                _ => step.wait_for(mark)?,
            }
        }
        Ok(())
    }

    /// Makes sure that the memory may be used and holds what the user expects.
    #[inline]
    fn prepare(&mut self, queue: &Queue, used: &Use<'_>) -> Result<()> {
        let allocation = used.allocation;
        self.forget_ended(queue, used)?;
        let state = &mut self.states[allocation.key()];
        state.check_unmapped(used.access)?;
        if !state.lacks_bytes_for(used) {
            return Ok(());
        }
        if let Some(status) = state.failure {
            return Err(Error::EarlierFailure { status });
        }
        let bytes = state.defined..allocation.bytes();
        self.zero(queue, &Use { allocation, bytes, access: Access::Overwrite })
    }

    #[cold]
    fn zero(&mut self, queue: &Queue, rest: &Use<'_>) -> Result<()> {
        let command = Command::new([rest.clone()]);
        let mut step = self.step(queue, false);
        self.admit(&mut step, &command)?;
        let result = rest.allocation.zero(&mut step, rest.bytes.clone());
        self.record(&command, &step, result.is_ok());
        result
    }

    /// Drops the marks that `used` would wait for and that have ended, noting a failed write.
    #[inline]
    fn forget_ended(&mut self, queue: &Queue, used: &Use<'_>) -> Result<()> {
        let state = &mut self.states[used.allocation.key()];
        self.queues.settle(&mut state.history);
        let matters = |mark: &Mark| self.fallible || !queue.follows(mark);
        if let Some(writer) = state.history.writer.as_ref().filter(|mark| matters(mark))
            && let Some(outcome) = writer.outcome()?
        {
            state.history.writer = None;
            if let Err(status) = outcome {
                state.lose_contents(status);
            }
        }
        if used.access.writes() {
            state.history.readers.retain(|mark| !(matters(mark) && mark.is_over()));
        }
        Ok(())
    }

    #[inline]
    fn add_waits(&self, step: &mut Step<'_>, used: &Use<'_>) -> Result<()> {
        let history = &self.states[used.allocation.key()].history;
        let readers = if used.access.writes() { &history.readers[..] } else { &[] };
        let queue = step.queue();
        let needs_wait = |mark: &&Mark| !self.is_implied(queue, mark);
        // A failure spreads only with the data: not from a reader, nor through a full overwrite.
        if let Some(writer) = history.writer.as_ref().filter(needs_wait) {
            let is_whole = used.bytes.len() == used.allocation.bytes();
            match used.access {
                Access::Overwrite if is_whole => step.order_after(writer)?,
                _ => step.wait_for(writer)?,
            }
        }
        readers.iter().filter(needs_wait).try_for_each(|reader| step.order_after(reader))
    }

    /// Makes the step share the fate of its queue's last barrier. One that has already failed is
    /// reported once.
    fn pass_gate(&mut self, step: &mut Step<'_>) -> Result<()> {
        let Some(at) = self.gates.iter().position(|gate| gate.is_on(step.queue().as_core())) else {
            return Ok(());
        };
        let Some(outcome) = self.gates[at].outcome()? else {
            return step.wait_for(&self.gates[at]);
        };
        self.gates.swap_remove(at);
        outcome.map_err(|status| Error::EarlierFailure { status })
    }

    /// Records whatever `step` enqueued; `whole` says that this was all of the command.
    #[inline]
    pub(super) fn record<'u>(
        &mut self,
        command: &Command<'u, impl Iterator<Item = Use<'u>> + Clone>,
        step: &Step<'_>,
        whole: bool,
    ) {
        if !step.has_started() {
            return;
        }
        let mark = step.last();
        for used in command.uses.clone() {
            let state = &mut self.states[used.allocation.key()];
            // While this step held a lease, an era may have ended.
            self.queues.settle(&mut state.history);
            if let Some((_, era)) = self.queues.sole() {
                state.history.add_unmarked(era, used.access.writes());
            } else if let Some(mark) = mark {
                state.history.add(step.queue(), mark, used.access.writes());
            }
            if whole {
                state.apply(&used);
            }
        }
        if let Some(mark) = mark.filter(|_| command.is_gate && self.fallible) {
            self.gates.retain(|gate| !gate.is_on(step.queue().as_core()));
            self.gates.push(mark.clone());
        }
    }
}
