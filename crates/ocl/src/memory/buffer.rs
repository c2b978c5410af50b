//! Typed arrays in device memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::{Allocation, BufferBuilder, Pinned, Region, Span};
use crate::core::MigrationFlags;
use crate::order::{Access, Command};
use crate::trace::Label;
use crate::transfer::{self, Host};
use crate::{Error, Failed, HostAccess, HostMemory, Pending, Pod, Queue, Result};

/// An array of `T` on the device.
///
/// Its own commands go to the [`queue`](Self::queue) that it was made with, and any queue of that
/// context may use it. Commands take effect in the order of the calls. Its memory comes from the
/// context's pool, and may be dropped while commands still use it.
///
/// | To move data | Use |
/// |---|---|
/// | from and to slices | [`write`](Self::write), [`read`](Self::read), [`to_vec`](Self::to_vec) |
/// | while the host does something else | [`start_write`](Self::start_write), [`start_read`](Self::start_read) |
/// | at the bus's limit, or with no copy at all | [`HostVec`](crate::HostVec) |
/// | in rows and columns | [`window`](Self::window) |
/// | in place | [`map`](Self::map), [`map_mut`](Self::map_mut) |
pub struct Buffer<T> {
    pub(crate) region: Arc<Region>,
    /// Kept apart from the bytes for the sake of zero-sized `T`.
    len: usize,
    queue: Queue,
    /// The memory of the host vector that it was made from, kept for the way back.
    pub(super) origin: Option<Box<Pending<Pinned>>>,
    element: PhantomData<fn(T) -> T>,
}

impl<T> Buffer<T> {
    pub(crate) fn over(region: Arc<Region>, len: usize, queue: &Queue) -> Self {
        Self { region, len, queue: queue.clone(), origin: None, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The queue that its transfers use.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Whether both are the very same bytes of device memory, as a buffer and its casts are.
    pub fn same_as<U>(&self, other: &Buffer<U>) -> bool {
        Arc::ptr_eq(&self.region.allocation, &other.region.allocation)
            && self.region.bytes == other.region.bytes
    }

    /// Whether the two share any byte of device memory.
    pub fn overlaps<U>(&self, other: &Buffer<U>) -> bool {
        self.region.overlaps(&other.region)
    }

    /// Whether anything else may reach its memory: a view, a cast, a launch or an exported handle.
    pub fn is_shared(&mut self) -> bool {
        let allocation =
            Arc::get_mut(&mut self.region).and_then(|it| Arc::get_mut(&mut it.allocation));
        allocation.is_none_or(|allocation| allocation.is_exported())
    }

    /// Some of the elements, as a buffer that shares their memory.
    ///
    /// Transfers work at any offset. A kernel needs the view to start at a multiple of the
    /// device's [`view_alignment`](crate::Limits::view_alignment). Order is kept per allocation,
    /// so commands that write disjoint views still run one after the other.
    ///
    /// Views may overlap, but NVIDIA's driver cannot hold two different ones that share a byte. There
    /// a view is in the way while the same launch, a recording, a loan or an image has it, once it
    /// is exported, and while any [`UserEvent`](crate::UserEvent) is unset. A launch without a wait
    /// list then gets a copy of what it only reads; otherwise it is an [`Error::OverlappingViews`].
    #[doc(alias = "clCreateSubBuffer")]
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        let region = Region::new(self.region.allocation.clone(), self.span(start, end)?.bytes);
        Ok(Self::over(region, end as usize - start, &self.queue))
    }

    /// The same memory, as a buffer whose transfers use another queue of its context.
    pub fn on(&self, queue: &impl AsRef<Queue>) -> Result<Self> {
        queue.as_ref().context().check_owns(self.queue.context(), "buffer")?;
        Ok(Self::over(self.region.clone(), self.len, queue.as_ref()))
    }

    /// Starts to move the buffer's memory to the device of `queue`, ahead of its use there.
    #[doc(alias = "clEnqueueMigrateMemObjects")]
    pub fn migrate(&self, queue: &impl AsRef<Queue>) -> Result<()> {
        self.region.migrate(queue.as_ref(), MigrationFlags::empty())
    }

    /// Starts to move the buffer's memory to the host's.
    pub fn migrate_to_host(&self) -> Result<()> {
        self.region.migrate(&self.queue, MigrationFlags::HOST)
    }

    /// The bytes of elements `start..end`.
    fn span(&self, start: usize, end: u128) -> Result<Span<'_>> {
        if start as u128 > end || end > self.len as u128 {
            return Err(Error::OutOfBounds { start, end, len: self.len });
        }
        let byte = |element: usize| self.region.bytes.start + element * size_of::<T>();
        Ok(Span { allocation: &self.region.allocation, bytes: byte(start)..byte(end as usize) })
    }

    fn check_len(&self, given: usize) -> Result<()> {
        (given == self.len).ok_or(Error::LengthMismatch { expected: self.len, given })
    }
}

impl<T: Pod> Buffer<T> {
    /// Starts a buffer on this queue or session.
    pub fn builder(queue: &impl AsRef<Queue>) -> BufferBuilder<'_, T> {
        BufferBuilder::new(queue.as_ref())
    }

    /// A buffer of `len` zeros. They cost nothing if they are overwritten before they are read.
    #[doc(alias = "clCreateBuffer")]
    pub fn zeros(queue: &impl AsRef<Queue>, len: usize) -> Result<Self> {
        let queue = queue.as_ref();
        let allocation = Allocation::pooled(queue, Allocation::checked_bytes::<T>(queue, len)?)?;
        Ok(Self::over(Region::whole(allocation), len, queue))
    }

    /// A buffer that holds a copy of `data`.
    pub fn from_slice(queue: &impl AsRef<Queue>, data: &[T]) -> Result<Self> {
        let mut buffer = Self::zeros(queue, data.len())?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// The same memory, as elements of another type.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        let (offset, bytes, size) =
            (self.region.bytes.start, self.region.bytes.len(), size_of::<U>());
        if size == 0 || !bytes.is_multiple_of(size) || !offset.is_multiple_of(align_of::<U>()) {
            return Err(Error::Cast { bytes, offset, size });
        }
        Ok(Buffer::over(self.region.clone(), bytes / size, &self.queue))
    }

    /// Copies `data`, which must be as long as the buffer, into it.
    ///
    /// `data` is done with on return, though it may still be on its way to the device. A write of
    /// up to 64 KiB does not wait for earlier commands.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        self.check_len(data.len())?;
        self.write_at(0, data)
    }

    /// Copies `data` into the elements from `offset` on.
    pub fn write_at(&mut self, offset: usize, data: &[T]) -> Result<()> {
        let span = self.span(offset, offset as u128 + data.len() as u128)?;
        // SAFETY: `data` has as many bytes as the span, all initialised.
        unsafe { transfer::upload(&self.queue, &span, Host::of(data)) }
    }

    /// Copies the buffer into `data`, which must be as long, after the commands that write it.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read(&self, data: &mut [T]) -> Result<()> {
        self.check_len(data.len())?;
        self.read_at(0, data)
    }

    /// Fills `data` from the elements from `offset` on.
    pub fn read_at(&self, offset: usize, data: &mut [T]) -> Result<()> {
        let span = self.span(offset, offset as u128 + data.len() as u128)?;
        // SAFETY: `data` has as many bytes as the span, and any bytes are a valid `T`.
        unsafe { transfer::download(&self.queue, &span, Host::of_mut(data)) }
    }

    /// Copies the buffer into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // SAFETY: the region holds `len` elements.
        unsafe { transfer::download_to_vec(&self.queue, &self.region.span(), self.len) }
    }

    /// Starts to copy `data`, which must be as long as the buffer, into it, and returns at once.
    pub fn start_write<M: HostMemory<T>>(&mut self, data: M) -> Result<Pending<M>, Failed<M>> {
        Pending::start(data, |data| {
            self.check_len(data.len())?;
            // SAFETY: the lengths match, and `Pending` keeps `data` until the event has ended.
            unsafe { transfer::start_upload(&self.queue, &self.region.span(), Host::of(data)) }
        })
    }

    /// Starts to copy the buffer into `data`, which must be as long, and returns at once.
    pub fn start_read<M: HostMemory<T>>(&self, data: M) -> Result<Pending<M>, Failed<M>> {
        Pending::start(data, |data| {
            self.check_len(data.len())?;
            // SAFETY: the lengths match, and `Pending` keeps `data` until the event has ended.
            unsafe {
                transfer::start_download(&self.queue, &self.region.span(), Host::of_mut(data))
            }
        })
    }

    /// Sets every element to `value`.
    #[doc(alias = "clEnqueueFillBuffer")]
    pub fn fill(&mut self, value: T) -> Result<()> {
        let span = self.region.span();
        if !span.bytes.is_empty() {
            let pattern = bytemuck::bytes_of(&value);
            if span.allocation.rights().check_host(HostAccess::WriteOnly).is_err()
                && !super::fill::is_native(self.queue.device(), span.bytes.start, pattern.len())
            {
                // Such a fill begins with a write from the host.
                return self
                    .copy_from(&Self::builder(&self.queue).len(self.len).fill(value).build()?);
            }
            self.queue.submit(Command::new([span.used(Access::Overwrite)]), |step| {
                super::fill::enqueue(step, span.allocation.mem(), span.bytes.clone(), pattern)
            })?;
        }
        Ok(())
    }

    /// Copies `source`, which must be as long, into the buffer without leaving the device.
    /// The two may be overlapping views.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.check_len(source.len)?;
        let (from, to) = (source.region.span(), self.region.span());
        let len = to.bytes.len();
        if len == 0 {
            return Ok(());
        }
        if self.overlaps(source) {
            let mut detour = Self::zeros(&self.queue, self.len)?;
            detour.copy_from(source)?;
            return self.copy_from(&detour);
        }
        let command = Command::new([from.used(Access::Read), to.used(Access::Overwrite)]);
        self.queue.submit(command, |step| {
            // SAFETY: both ranges are inside their objects and do not overlap, and the step has
            // put the command in order.
            step.enqueue(Label::transfer("copy", len), |e| unsafe {
                e.copy_buffer(
                    from.allocation.mem(),
                    from.bytes.start,
                    to.allocation.mem(),
                    to.bytes.start,
                    len,
                )
            })
        })?;
        Ok(())
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Buffer<{}>({} elements on {})",
            std::any::type_name::<T>(),
            self.len,
            self.queue.device()
        )
    }
}
