//! Launching kernels: arguments, shape, checks, and the enqueue.

mod arg;
mod bound;
mod call;
mod check;
mod error;
mod groups;
mod index_limits;
mod instance;
mod items;
mod kernel;
mod recording;
mod shape;
mod stand_in;

use std::fmt;

pub use arg::{Arg, Local, Null, Overwrite};
use call::{Call, Recycled};
pub use error::LaunchError;
pub use groups::SubGroups;
pub(crate) use instance::Instance;
pub use kernel::{Kernel, KernelBuilder, KernelLimits};
pub use recording::Recording;
pub use shape::Dims;
use shape::{Count, Plan};

use crate::order::{Access, Command, Mark};
use crate::trace::Label;
use crate::{Error, Event, Pod, Queue, Result, SvmVec, core};

/// One call of a kernel: its arguments, its shape and its queue.
///
/// Arguments belong to the launch, not to the kernel. It keeps its buffers alive but does not
/// borrow them, and may be run any number of times. Nothing is checked before [`run`](Self::run).
///
/// Give the shape by exactly one of [`items`](Self::items), [`global`](Self::global) and
/// [`groups`](Self::groups).
#[derive(Clone)]
#[must_use = "a launch does nothing until it is run"]
pub struct Launch {
    kernel: Kernel,
    call: Recycled,
}

impl Launch {
    #[inline]
    fn new(kernel: Kernel) -> Self {
        Self { kernel, call: Recycled::new() }
    }

    /// Gives the next parameter its argument; [`Arg`] lists what can be one.
    #[inline]
    pub fn arg(mut self, arg: impl Into<Arg>) -> Self {
        let call = &mut *self.call;
        call.positional += 1;
        call.set(call.positional - 1, arg.into());
        self
    }

    /// Gives the next parameters their arguments from a list made at run time.
    pub fn args(self, args: impl IntoIterator<Item = Arg>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Gives the parameter of that name its argument.
    pub fn named(mut self, name: &str, arg: impl Into<Arg>) -> Self {
        let signature = self.kernel.signature();
        match signature.parameters().iter().position(|p| p.name() == name && !name.is_empty()) {
            Some(index) => self.call.set(index, arg.into()),
            None => {
                let unknown = LaunchError::UnknownName {
                    name: name.into(),
                    signature: signature.to_string(),
                };
                self.call.mistake.get_or_insert(unknown.into());
            }
        }
        self
    }

    /// Runs exactly this many work-items, in one to three dimensions, and promises that they are
    /// independent.
    ///
    /// The library picks the group size, and may launch the bulk and the remainder apart, so a
    /// prime size is as fast as a round one. A kernel that asks for the launch's shape, or a
    /// launch with [`local`](Self::local), runs once, as with [`global`](Self::global).
    #[inline]
    pub fn items(mut self, items: impl Into<Dims>) -> Self {
        self.call.shape.count = Some((Count::Items, items.into()));
        self
    }

    /// Runs this many work-items in one launch: OpenCL's global work size.
    #[inline]
    pub fn global(mut self, items: impl Into<Dims>) -> Self {
        self.call.shape.count = Some((Count::Global, items.into()));
        self
    }

    /// Runs this many groups, each of the size that [`local`](Self::local) or the kernel's
    /// `reqd_work_group_size` gives.
    #[inline]
    pub fn groups(mut self, groups: impl Into<Dims>) -> Self {
        self.call.shape.count = Some((Count::Groups, groups.into()));
        self
    }

    /// Sets the work-items in each group: OpenCL's local work size.
    #[inline]
    pub fn local(mut self, items: impl Into<Dims>) -> Self {
        self.call.shape.local = Some(items.into());
        self
    }

    /// Rounds the number of work-items up to whole groups in each dimension, where
    /// [`local`](Self::local) or the kernel's `reqd_work_group_size` fixes the group size.
    ///
    /// The kernel then runs for extra ids, for which it must access no element while it still
    /// reaches every `barrier`. Pass it the real size as an argument.
    #[inline]
    pub fn round_up(mut self) -> Self {
        self.call.shape.rounds_up = true;
        self
    }

    /// Sets the first global id: OpenCL's global work offset. NVIDIA's driver takes at most
    /// 2³¹ - 4096 in each dimension, so a larger one is a [`LaunchError::Offset`] there.
    pub fn offset(mut self, first: impl Into<Dims>) -> Self {
        self.call.shape.offset = Some(first.into());
        self
    }

    /// Runs on this queue. The default is the session's or, for a program built apart from one,
    /// that of the first buffer among the arguments.
    #[inline]
    pub fn queue(mut self, queue: &impl AsRef<Queue>) -> Self {
        self.call.queue = Some(queue.as_ref().clone());
        self
    }

    /// Waits for `event` too. Commands that share memory with this one need no mention.
    pub fn after(mut self, event: &Event) -> Self {
        self.call.after.push(event.clone());
        self
    }

    /// Says that the kernel may read and write `vector` through pointers that are not arguments.
    #[doc(alias = "clSetKernelExecInfo")]
    pub fn reaches<T: Pod>(mut self, vector: &SvmVec<T>) -> Self {
        self.call.reached.push(Arg::buffer(vector, Access::Write));
        self
    }

    /// Checks the launch and enqueues it, without waiting for it.
    ///
    /// # Safety
    ///
    /// The kernel is your code, and nothing checks what it does. For these arguments and this
    /// shape you promise that it:
    ///
    /// - stays within its buffers and its local memory, and follows no null pointer;
    /// - follows a stored pointer only into an argument or what it [`reaches`](Self::reaches);
    /// - has no data race or other undefined behaviour of OpenCL C;
    /// - does not write through a `const` parameter;
    /// - writes every element of an [`Overwrite`] argument, and reads none before;
    /// - has parameters that fit the arguments wherever the driver gives no
    ///   [signature](crate::ParameterKind::Unknown).
    #[doc(alias = "clEnqueueNDRangeKernel")]
    #[inline]
    pub unsafe fn run(&self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.enqueue(false) }.map(drop)
    }

    /// Like [`run`](Self::run), and gives an event for the launch.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    pub unsafe fn run_with_event(&self) -> Result<Event> {
        // SAFETY: the caller's promise.
        let (first, last) = unsafe { self.enqueue(true) }?;
        Ok(Event::of(self.kernel.program().context(), last).starting_with(first))
    }

    fn given(&self) -> impl Iterator<Item = &Arg> + Clone {
        self.call.slots.iter().flatten()
    }

    fn target_queue(&self) -> Result<&Queue> {
        let program = self.kernel.program();
        let of_an_argument = || self.given().find_map(Arg::queue);
        let queue = self.call.queue.as_ref().or(program.queue()).or_else(of_an_argument);
        let queue = queue.ok_or_else(|| self.kernel.error(LaunchError::NoQueue))?;
        program.context().check_owns(queue.context(), "queue")?;
        Ok(queue)
    }

    #[inline]
    fn check_arguments(&self) -> Result<()> {
        check::arguments(self.kernel.signature(), &self.call)
            .map_err(|cause| self.kernel.error(cause))
    }

    #[inline]
    fn plan(&self, queue: &Queue) -> Result<Plan> {
        let (device, limits) =
            (queue.device(), &self.kernel.instance().limits[queue.device_index()]);
        check::local_memory(self.given(), limits, device)
            .and_then(|()| {
                self.call.shape.plan(self.kernel.signature().is_splittable, limits, device)
            })
            .map_err(|cause| self.kernel.error(cause))
    }

    /// Gives the events of the first and the last of the driver's launches, if they have any.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    unsafe fn enqueue(&self, with_event: bool) -> Result<(Option<core::Event>, Option<Mark>)> {
        self.check_arguments()?;
        let queue = self.target_queue()?;
        // SAFETY: the caller's promise, and the kernel cannot tell the copies from the views.
        unsafe {
            let result = self.enqueue_checked(queue, with_event);
            if let Err(Error::OverlappingViews { .. }) = result
                && let Some(launch) = self.with_stand_ins(queue)?
            {
                return launch.enqueue_checked(queue, with_event);
            }
            result
        }
    }

    /// # Safety
    ///
    /// As for [`run`](Self::run); and the arguments have been checked.
    unsafe fn enqueue_checked(
        &self,
        queue: &Queue,
        with_event: bool,
    ) -> Result<(Option<core::Event>, Option<Mark>)> {
        let (instance, signature) = (self.kernel.instance(), self.kernel.signature());
        let plan = self.plan(queue)?;
        if plan.is_empty() {
            // Nothing runs, but whoever waits for this launch waits for its events too.
            if !with_event || self.call.after.is_empty() {
                return Ok((None, None));
            }
            let command = Command::new([]).after(&self.call.after).with_event();
            return Ok((
                None,
                queue.submit(command, |step| step.enqueue(Label::SYNC, |e| e.marker()))?,
            ));
        }
        if !self.call.reached.is_empty() {
            // A kernel keeps such pointers for ever, so this launch gets one of its own.
            // SAFETY: the caller's promise.
            return unsafe { bound::Bound::new(self.clone(), queue)?.run(queue) };
        }
        let uses = self
            .given()
            .zip(signature.parameters())
            .filter_map(|(arg, parameter)| arg.used(parameter));
        let command = Command::new(uses).after(&self.call.after);
        let mut first = None;
        let last =
            queue.submit(if with_event { command.with_event() } else { command }, |step| {
                // SAFETY: the arguments fit their parameters, the context's lock keeps other threads
                // off the kernel, and the launch holds the memory until it has been enqueued.
                let _sub_buffers = unsafe { instance.set_args(self.given(), step) }?;
                plan.try_for_each(|piece| {
                    // SAFETY: the caller vouches for the kernel, and the step has put it in order.
                    step.enqueue(Label::kernel(signature.name()), |e| unsafe {
                        e.kernel(&instance.raw, piece.offset(), piece.global(), piece.local())
                    })?;
                    if with_event && first.is_none() {
                        first = step.last().map(|mark| mark.event.clone());
                    }
                    Ok(())
                })
            })?;
        Ok((first, last))
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut launch = f.debug_struct("Launch");
        launch
            .field("kernel", &self.kernel)
            .field("args", &self.call.slots)
            .field("shape", &self.call.shape)
            .finish()
    }
}
