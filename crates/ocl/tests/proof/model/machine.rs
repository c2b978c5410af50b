//! Runs a program on the device, from several threads.

use std::sync::{Mutex, OnceLock};

use ocl::core::QueueProperties;
use ocl::{Buffer, Context, Error, Event, Launch, Pending, Queue, Result, Session, UserEvent};

use super::program::{Action, BUFFERS, QUEUES, Step};

pub struct Machine {
    session: Session,
    /// Each is made when it is needed, so that the context has spells with only one.
    queues: Mutex<[Option<Queue>; QUEUES]>,
    buffers: Vec<Mutex<Buffer<u32>>>,
    delay: u32,
}

/// The elements that a step read, if it reads any.
pub type Outcome = Result<Option<Vec<u32>>>;

/// What a step has read, or is still reading.
enum Seen {
    Nothing,
    Now(Vec<u32>),
    Later(Pending<Vec<u32>>),
}

impl Machine {
    pub fn new(session: Session, len: usize, delay: u32) -> Result<Self> {
        let buffers = (0..BUFFERS).map(|_| Buffer::zeros(&session, len).map(Mutex::new));
        Ok(Self {
            buffers: buffers.collect::<Result<_>>()?,
            queues: Default::default(),
            session,
            delay,
        })
    }

    pub fn context(&self) -> &Context {
        self.session.context()
    }

    /// Gives what each step read, and then each buffer. A step is called as soon as those that it
    /// conflicts with have been called, which says nothing of when they run.
    pub fn run(&self, steps: &[Step], threads: usize) -> Vec<Outcome> {
        let called: Vec<OnceLock<Result<Seen>>> = steps.iter().map(|_| OnceLock::new()).collect();
        let work = |thread| {
            for (n, step) in steps.iter().enumerate().filter(|(_, step)| step.thread == thread) {
                for earlier in (0..n).filter(|earlier| step.conflicts_with(&steps[*earlier])) {
                    called[earlier].wait();
                }
                called[n].get_or_init(|| self.call(step, None));
            }
        };
        std::thread::scope(|scope| {
            (0..threads).for_each(|thread| drop(scope.spawn(move || work(thread))))
        });
        self.finish(called.into_iter().flat_map(OnceLock::into_inner).collect())
    }

    /// Like [`run`](Self::run), but half of the launches wait for a user event, which completes or
    /// fails only after the last step. So no step may block. Launches that are refused for NVIDIA's
    /// sake are taken out of `steps`.
    pub fn run_held(&self, steps: &mut Vec<Step>, fails: bool) -> Result<Vec<Outcome>> {
        let gate = UserEvent::new(self.context())?;
        let after = |step: &Step| step.waits_for_user_event().then(|| gate.event());
        let mut called = Vec::new();
        steps.retain(|step| {
            let seen = self.call(step, after(step));
            let is_refused = matches!(seen, Err(Error::OverlappingViews { .. }));
            called.extend((!is_refused).then_some(seen));
            !is_refused
        });
        let called = called.into_iter().collect::<Result<Vec<_>>>()?;
        if fails { gate.fail() } else { gate.complete() }?;
        Ok(self.finish(called.into_iter().map(Ok).collect()))
    }

    fn finish(&self, called: Vec<Result<Seen>>) -> Vec<Outcome> {
        let last = self.buffers.iter().map(|buffer| buffer.lock().unwrap().to_vec().map(Seen::Now));
        let outcome = |seen: Result<Seen>| match seen? {
            Seen::Nothing => Ok(None),
            Seen::Now(values) => Ok(Some(values)),
            Seen::Later(pending) => Ok(Some(pending.wait()?)),
        };
        called.into_iter().chain(last).map(outcome).collect()
    }

    /// The last queue is out of order, where the device has such queues.
    fn queue(&self, index: usize) -> Queue {
        let devices = self.session.devices();
        let device = &devices[index % devices.len()];
        let create = || {
            let offered = device.queue_properties().unwrap();
            let can = offered.contains(QueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE);
            let builder = Queue::builder(self.context(), device);
            builder.out_of_order(can && index == QUEUES - 1).build().unwrap()
        };
        match index {
            0 => self.session.queue().clone(),
            _ => self.queues.lock().unwrap()[index].get_or_insert_with(create).clone(),
        }
    }

    fn call(&self, step: &Step, after: Option<Event>) -> Result<Seen> {
        let queue = &self.queue(step.queue);
        let view =
            |buffer: usize, range| self.buffers[buffer].lock().unwrap().view(range)?.on(queue);
        let source = || view(step.source, step.source_range.clone());
        let mut target = view(step.buffer, step.range.clone())?;
        match step.action {
            Action::Write => target.write(&step.data())?,
            Action::StartWrite => drop(target.start_write(step.data())?),
            Action::MapAndWrite => target.map_mut()?.copy_from_slice(&step.data()),
            Action::Fill => target.fill(step.value)?,
            Action::Copy => target.copy_from(&source()?)?,
            Action::Launch => {
                let launch = self
                    .session
                    .kernel("mix_in")?
                    .launch()
                    .arg(&source()?)
                    .arg(&mut target)
                    .arg(self.delay);
                let launch = after.iter().fold(launch, Launch::after);
                // SAFETY: work-item i touches only element i of two views of different buffers.
                unsafe { launch.global(target.len()).local(32).queue(queue).run() }?;
            }
            Action::Renew => {
                let mut buffer = self.buffers[step.buffer].lock().unwrap();
                *buffer = Buffer::zeros(queue, buffer.len())?.on(&self.session)?;
            }
            Action::DropQueues => *self.queues.lock().unwrap() = Default::default(),
            Action::Read => return target.to_vec().map(Seen::Now),
            Action::StartRead => return Ok(Seen::Later(target.start_read(vec![0; target.len()])?)),
            Action::MapAndRead => return Ok(Seen::Now(target.map()?.to_vec())),
        }
        Ok(Seen::Nothing)
    }
}
