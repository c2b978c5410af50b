//! Random programs, and what they give when run one step at a time on the host.

use std::ops::Range;

use proptest::prelude::*;

pub const BUFFERS: usize = 4;
pub const QUEUES: usize = 3;
/// A launch's views start and end at multiples of this many elements, which any device accepts.
pub const BLOCK: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Write,
    StartWrite,
    MapAndWrite,
    Fill,
    Copy,
    Launch,
    /// Drops the buffer for a new one, which may get a block that is still in use.
    Renew,
    /// Drops all queues but the session's, whatever they are still doing.
    DropQueues,
    Read,
    StartRead,
    MapAndRead,
}

impl Action {
    /// Whether a call waits for the device, even for few elements.
    pub fn blocks(self) -> bool {
        matches!(self, Self::MapAndWrite | Self::Read | Self::MapAndRead)
    }
}

/// One step. Only copies and launches have a use for the source.
#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub buffer: usize,
    pub range: Range<usize>,
    pub source: usize,
    pub source_range: Range<usize>,
    pub value: u32,
    pub queue: usize,
    pub thread: usize,
}

/// Programs of `steps` on buffers of `len` elements, which is a whole number of blocks.
pub fn programs(len: usize, steps: usize, threads: usize) -> impl Strategy<Value = Vec<Step>> {
    use Action::*;
    let actions = [
        Write,
        StartWrite,
        MapAndWrite,
        Fill,
        Copy,
        Copy,
        Launch,
        Launch,
        Launch,
        Renew,
        DropQueues,
        Read,
        StartRead,
        MapAndRead,
    ];
    let sizes = prop_oneof![0..=len, 0..=BLOCK, Just(len)];
    let place = || (0..BUFFERS, 0..len);
    let parts = (
        prop::sample::select(actions.to_vec()),
        sizes,
        place(),
        place(),
        any::<u32>(),
        prop_oneof![1 => Just(0), 3 => 0..QUEUES],
        0..threads,
    );
    let step = parts.prop_map(move |(action, size, to, from, value, queue, thread)| {
        let unit = if action == Launch { BLOCK } else { 1 };
        let size = size.next_multiple_of(unit);
        let range = |at: usize| {
            let start = at % (len - size + 1) / unit * unit;
            start..start + size
        };
        // A kernel must not race with itself; a copy may overlap.
        let source = if action == Launch && from.0 == to.0 { (to.0 + 1) % BUFFERS } else { from.0 };
        Step {
            action,
            buffer: to.0,
            range: range(to.1),
            source,
            source_range: range(from.1),
            value,
            queue,
            thread,
        }
    });
    prop::collection::vec(step, 1..=steps)
}

/// What each step reads, and then what each buffer holds.
pub fn results(steps: &[Step], len: usize) -> Vec<Option<Vec<u32>>> {
    let mut buffers = vec![vec![0; len]; BUFFERS];
    let mut results: Vec<_> = steps.iter().map(|step| step.simulate(&mut buffers)).collect();
    results.extend(buffers.into_iter().map(Some));
    results
}

/// Which of the [`results`] are errors if the user event fails, where no step blocks.
///
/// A buffer fails as a whole: when it is written by a launch that waits for the event, or from a
/// buffer that has failed. It recovers when all of it is overwritten.
pub fn predict_failures(steps: &[Step], len: usize) -> Vec<bool> {
    let mut has_failed = [false; BUFFERS];
    let predict = |step: &Step| {
        let (source, target) = (has_failed[step.source], has_failed[step.buffer]);
        let remainder = target && step.range.len() < len;
        has_failed[step.buffer] = match step.action {
            Action::Renew => false,
            Action::DropQueues => target,
            _ if step.range.is_empty() => target,
            Action::Write | Action::StartWrite | Action::MapAndWrite | Action::Fill => remainder,
            Action::Copy => remainder || source,
            Action::Launch => target || source || step.waits_for_user_event(),
            Action::Read | Action::StartRead | Action::MapAndRead => return target,
        };
        false
    };
    let mut failures: Vec<bool> = steps.iter().map(predict).collect();
    failures.extend(has_failed);
    failures
}

impl Step {
    /// Whether it waits for the user event, in a run that has one.
    pub fn waits_for_user_event(&self) -> bool {
        self.action == Action::Launch && self.value.is_multiple_of(2)
    }

    /// The elements that it writes from the host.
    pub fn data(&self) -> Vec<u32> {
        self.range.clone().map(|at| self.value ^ at as u32).collect()
    }

    fn reads_only(&self) -> bool {
        matches!(self.action, Action::Read | Action::StartRead | Action::MapAndRead)
    }

    fn touches(&self, buffer: usize) -> bool {
        self.buffer == buffer
            || (matches!(self.action, Action::Copy | Action::Launch) && self.source == buffer)
    }

    /// Whether the result depends on which of the two is called first.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        (!self.reads_only() && other.touches(self.buffer))
            || (!other.reads_only() && self.touches(other.buffer))
    }

    /// Does the step on the host, and gives what it reads.
    fn simulate(&self, buffers: &mut [Vec<u32>]) -> Option<Vec<u32>> {
        let source = buffers[self.source][self.source_range.clone()].to_vec();
        let target = &mut buffers[self.buffer][self.range.clone()];
        match self.action {
            Action::Write | Action::StartWrite | Action::MapAndWrite => {
                target.copy_from_slice(&self.data())
            }
            Action::Fill => target.fill(self.value),
            Action::Copy => target.copy_from_slice(&source),
            Action::Launch => target
                .iter_mut()
                .zip(source)
                .for_each(|(y, x)| *y = y.wrapping_mul(3).wrapping_add(x)),
            Action::DropQueues => {}
            Action::Renew => buffers[self.buffer].fill(0),
            Action::Read | Action::StartRead | Action::MapAndRead => return Some(target.to_vec()),
        }
        None
    }
}
