//! Boxes in buffers and images, with their transfers and copies.

use std::fmt;
use std::marker::PhantomData;

use super::{Frame, Layout};
use crate::transfer::{self, Host, Target};
use crate::{Buffer, Error, Failed, HostMemory, Pending, Pod, Queue, Rect, Result};

/// The most memory that a fill borrows from the pool.
const MAX_PATTERN_BYTES: usize = 16 << 20;

/// A box of a [`Buffer`] or an [`Image`](crate::Image), which shares their memory.
///
/// Its transfers are as fast as a buffer's, and follow the same rules. On the host its elements lie
/// row after row with no gaps, unless a [`Rect`] says otherwise.
///
/// ```
/// # let session = ocl::Session::builder().program_src("kernel void k() {}").build()?;
/// use ocl::{Buffer, Rect};
///
/// let matrix = Buffer::<u8>::zeros(&session, 9)?;
/// matrix.window(Rect::new((2, 2)).at((1, 1)).within(3))?.write(&[1, 2, 3, 4])?;
/// assert_eq!(matrix.to_vec()?, [0, 0, 0, 0, 1, 2, 0, 3, 4]);
/// # Ok::<(), ocl::Error>(())
/// ```
pub struct Window<T> {
    frame: Frame,
    /// In elements.
    size: [usize; 3],
    queue: Queue,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Pod> Buffer<T> {
    /// A box of the buffer, seen as an array of two or three dimensions.
    pub fn window(&self, rect: Rect) -> Result<Window<T>> {
        let frame = Frame::new(&self.region, None, rect.locate(self.len(), size_of::<T>())?);
        Ok(Window::new(frame, rect.size(), self.queue()))
    }
}

impl<T> Window<T> {
    pub(crate) fn new(frame: Frame, size: [usize; 3], queue: &Queue) -> Self {
        Self { frame, size, queue: queue.clone(), element: PhantomData }
    }

    /// The width, height and depth. An image array's layers count as its last dimension.
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        if self.is_empty() { 0 } else { self.size.iter().product() }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.size.contains(&0)
    }

    /// The queue that its transfers use.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// The host's end, for `len` elements from `first` on that are just the box.
    fn packed(&self, first: *const T, len: usize) -> Result<Host> {
        if len != self.len() {
            return Err(Error::LengthMismatch { expected: self.len(), given: len });
        }
        Ok(Host::tight(first.cast_mut().cast(), &self.frame.whole()))
    }

    /// The host's end, for `rect` among `len` elements from `first` on.
    fn located(&self, first: *const T, len: usize, rect: Rect) -> Result<Host> {
        self.check_size(rect.size())?;
        let layout = rect.locate(len, size_of::<T>())?;
        let first = first.cast_mut().cast::<u8>().wrapping_add(layout.first);
        Ok(Host { first, pitch: layout.pitch })
    }

    fn check_size(&self, given: [usize; 3]) -> Result<()> {
        let expected = self.size;
        (given == expected).ok_or(Error::SizeMismatch { expected, given })
    }
}

impl<T: Pod> Window<T> {
    /// Copies `data`, which must have as many elements, into the box.
    #[doc(alias("clEnqueueWriteBufferRect", "clEnqueueWriteImage"))]
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        let host = self.packed(data.as_ptr(), data.len())?;
        // SAFETY: the box lies inside `data`.
        unsafe { transfer::upload(&self.queue, &self.frame, host) }
    }

    /// Copies the part of `data` that `rect`, of the same size, describes into the box.
    pub fn write_rect(&mut self, data: &[T], rect: Rect) -> Result<()> {
        let host = self.located(data.as_ptr(), data.len(), rect)?;
        // SAFETY: the box lies inside `data`.
        unsafe { transfer::upload(&self.queue, &self.frame, host) }
    }

    /// Copies the box into `data`, which must have as many elements.
    #[doc(alias("clEnqueueReadBufferRect", "clEnqueueReadImage"))]
    pub fn read(&self, data: &mut [T]) -> Result<()> {
        let host = self.packed(data.as_mut_ptr(), data.len())?;
        // SAFETY: the box lies inside `data`, and any bytes are a valid `T`.
        unsafe { transfer::download(&self.queue, &self.frame, host) }
    }

    /// Copies the box into the part of `data` that `rect`, of the same size, describes.
    pub fn read_rect(&self, data: &mut [T], rect: Rect) -> Result<()> {
        let host = self.located(data.as_mut_ptr(), data.len(), rect)?;
        // SAFETY: the box lies inside `data`, and any bytes are a valid `T`.
        unsafe { transfer::download(&self.queue, &self.frame, host) }
    }

    /// Copies the box into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // SAFETY: the box holds `len` elements.
        unsafe { transfer::download_to_vec(&self.queue, &self.frame, self.len()) }
    }

    /// Starts to copy `data`, which must have as many elements, into the box, and returns at once.
    pub fn start_write<M: HostMemory<T>>(&mut self, data: M) -> Result<Pending<M>, Failed<M>> {
        Pending::start(data, |data| {
            let host = self.packed(data.as_ptr(), data.len())?;
            // SAFETY: the box lies inside `data`, which `Pending` keeps until the event has ended.
            unsafe { transfer::start_upload(&self.queue, &self.frame, host) }
        })
    }

    /// Starts to copy the box into `data`, which must have as many elements, and returns at once.
    pub fn start_read<M: HostMemory<T>>(&self, data: M) -> Result<Pending<M>, Failed<M>> {
        Pending::start(data, |data| {
            let host = self.packed(data.as_mut_ptr(), data.len())?;
            // SAFETY: the box lies inside `data`, which `Pending` keeps until the event has ended.
            unsafe { transfer::start_download(&self.queue, &self.frame, host) }
        })
    }

    /// Sets every element to `value`, bit for bit.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill(&mut self, value: T) -> Result<()> {
        let whole = self.frame.whole();
        if whole.bytes() == 0 {
            return Ok(());
        }
        // The driver's own fill of an image takes a colour, which it rounds, and needs OpenCL 1.2.
        let len = self.len().min(MAX_PATTERN_BYTES.div_ceil(size_of::<T>()));
        let pattern = Buffer::builder(&self.queue).len(len).fill(value).build()?;
        whole.split(len * size_of::<T>(), size_of::<T>()).try_for_each(|part| {
            let source = Frame::new(&pattern.region, None, Layout::tight(0, part.size));
            self.frame.part(&part).copy_from(&self.queue, &source)
        })
    }

    /// Copies `source`, which must be of the same size, into the box without leaving the device.
    /// Each may be in a buffer or in an image of any format, and the two may overlap.
    #[doc(alias("clEnqueueCopyBufferRect", "clEnqueueCopyImage"))]
    #[doc(alias("clEnqueueCopyBufferToImage", "clEnqueueCopyImageToBuffer"))]
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.check_size(source.size)?;
        if self.frame.layout.bytes() == 0 {
            return Ok(());
        }
        if source.frame.reaches(&self.frame) {
            return self.frame.copy_from(&self.queue, &source.frame);
        }
        let detour = Buffer::<T>::zeros(&self.queue, self.len())?.window(Rect::new(self.size))?;
        detour.frame.copy_from(&self.queue, &source.frame)?;
        self.frame.copy_from(&self.queue, &detour.frame)
    }
}

impl<T> fmt::Debug for Window<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, device) = (std::any::type_name::<T>(), self.queue.device());
        write!(f, "Window<{element}>({:?} on {device})", self.size)
    }
}
