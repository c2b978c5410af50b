//! What can be passed to a kernel.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::core::{self, KernelArg};
use crate::image::Surface;
use crate::memory::{Region, SubBuffer};
use crate::order::{Access, Use};
use crate::types::HostType;
use crate::{Buffer, Image, Parameter, Pod, Queue, Result, Sampler, SvmVec};

/// One argument of a kernel. [`Launch::arg`](crate::Launch::arg) converts to it, so it needs
/// naming only to make a list at run time.
///
/// | Rust | OpenCL C | The launch |
/// |---|---|---|
/// | `&Buffer<T>` | `global` or `constant` pointer | reads it if the parameter is `const`, else writes it |
/// | `&mut Buffer<T>` | `global` pointer | writes it |
/// | [`Overwrite`]`(&mut buffer)` | `global` pointer | writes all of it and ignores what it held |
/// | an [`SvmVec<T>`] or an [`Image<P>`], in those three ways | a pointer; an image of its kind | likewise, with `read_only` for `const` |
/// | `&`[`Sampler`] | `sampler_t` | |
/// | [`Null`] | `global` or `constant` pointer | |
/// | [`Local<T>`] | `local` pointer | |
/// | a number, a [`vector`](crate::vector) or any other [`Pod`] | a value | |
#[derive(Clone)]
pub struct Arg(pub(super) Value);

#[derive(Clone)]
pub(super) enum Value {
    Buffer {
        region: Arc<Region>,
        queue: Queue,
        element: HostType,
        access: Access,
    },
    Image {
        surface: Arc<Surface>,
        queue: Queue,
        access: Access,
    },
    Sampler(Sampler),
    /// The largest built-in type has 128 bytes.
    Data {
        bytes: SmallVec<u8, 128>,
        of: HostType,
    },
    Local {
        bytes: usize,
        element: HostType,
    },
    Null,
}

/// Local memory for each work-group, as an argument.
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Local<T> {
    /// Room for `len` elements.
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

/// A null pointer, as an argument.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// Declares that the launch writes every element of the buffer and reads none before, so that a
/// new one need not be zeroed.
#[derive(Debug)]
pub struct Overwrite<'a, B>(pub &'a mut B);

impl Arg {
    #[inline]
    pub(super) fn buffer<T: Pod>(buffer: &Buffer<T>, access: Access) -> Self {
        let (region, queue) = (buffer.region.clone(), buffer.queue().clone());
        Self(Value::Buffer { region, queue, element: HostType::of::<T>(), access })
    }

    fn image<P>(image: &Image<P>, access: Access) -> Self {
        Self(Value::Image { surface: image.surface.clone(), queue: image.queue().clone(), access })
    }

    pub(super) fn queue(&self) -> Option<&Queue> {
        match &self.0 {
            Value::Buffer { queue, .. } | Value::Image { queue, .. } => Some(queue),
            _ => None,
        }
    }

    /// The argument's memory, if it has any, and how it was passed.
    #[inline]
    pub(super) fn memory(&self) -> Option<(&Arc<Region>, Access)> {
        match &self.0 {
            Value::Buffer { region, access, .. } => Some((region, *access)),
            Value::Image { surface, access, .. } => Some((&surface.region, *access)),
            _ => None,
        }
    }

    /// The argument's memory, if it has any, and what a launch does with it.
    #[inline]
    pub(super) fn memory_for(&self, parameter: &Parameter) -> Option<(&Arc<Region>, Access)> {
        self.memory().map(|(region, access)| match access {
            Access::Read if !parameter.kind().is_read_only() => (region, Access::Write),
            access => (region, access),
        })
    }

    #[inline]
    pub(super) fn used(&self, parameter: &Parameter) -> Option<Use<'_>> {
        self.memory_for(parameter).map(|(region, access)| region.span().used(access))
    }

    /// The argument's memory, if the driver gets that as a sub-buffer.
    #[inline]
    pub(super) fn view(&self) -> Option<&Arc<Region>> {
        let Value::Buffer { region, .. } = &self.0 else { return None };
        (region.needs_sub_buffer() && region.svm_address().is_none()).then_some(region)
    }

    /// Equal only for arguments that are the same to the driver. The first half is never zero.
    #[inline]
    pub(super) fn identity(&self) -> Option<[u64; 2]> {
        match &self.0 {
            // A view's sub-buffer may have been made anew.
            Value::Buffer { region, .. } if !region.needs_sub_buffer() => Some([1, region.id]),
            Value::Data { bytes, .. } => match **bytes {
                [a, b, c, d] => Some([4, u32::from_ne_bytes([a, b, c, d]).into()]),
                _ => Some([8, u64::from_ne_bytes(bytes[..].try_into().ok()?)]),
            },
            _ => None,
        }
    }

    pub(super) fn svm_address(&self) -> Option<*const c_void> {
        Some(self.memory()?.0.svm_address()?.as_ptr().cast())
    }

    /// The driver's object behind it, for something that may outlive the argument to keep.
    pub(super) fn object(&self) -> Option<Box<dyn Send + Sync>> {
        match &self.0 {
            Value::Buffer { region, .. } => Some(Box::new(region.allocation.mem().clone())),
            Value::Image { surface, .. } => Some(Box::new(core::Mem::clone(&surface.mem))),
            Value::Sampler(sampler) => Some(Box::new(sampler.as_core().clone())),
            _ => None,
        }
    }

    /// Gives it to `kernel`. A view's sub-buffer comes back, to be held until that is enqueued.
    ///
    /// # Safety
    ///
    /// It fits the parameter, and the context's lock is held.
    #[inline]
    pub(super) unsafe fn set(
        &self,
        kernel: &core::Kernel,
        index: usize,
        queue: &Queue,
        may_release: bool,
    ) -> Result<Option<SubBuffer>> {
        let device = queue.device();
        let sub_buffer =
            self.view().map(|view| view.sub_buffer(device, may_release)).transpose()?;
        let value = match &self.0 {
            Value::Buffer { region, .. } => region.argument(device, sub_buffer.as_deref())?,
            Value::Image { surface, .. } => KernelArg::Mem(&surface.mem),
            Value::Sampler(sampler) => {
                queue.context().check_owns(sampler.context(), "sampler")?;
                KernelArg::Sampler(sampler.as_core())
            }
            Value::Data { bytes, .. } => KernelArg::Value(bytes),
            // Before OpenCL 3.1, a size of 0 is an error.
            Value::Local { bytes, .. } => KernelArg::Local((*bytes).max(1)),
            Value::Null => KernelArg::Null,
        };
        // SAFETY: the caller's promise.
        unsafe { kernel.set_arg(index as u32, value) }?;
        Ok(sub_buffer)
    }
}

impl<T: Pod> From<T> for Arg {
    #[inline]
    fn from(value: T) -> Self {
        Self(Value::Data {
            bytes: SmallVec::from(bytemuck::bytes_of(&value)),
            of: HostType::of::<T>(),
        })
    }
}

macro_rules! memory_args {
    ($($memory:ident: $make:ident),*) => {$(
        impl<T: Pod> From<&$memory<T>> for Arg {
            #[inline]
            fn from(memory: &$memory<T>) -> Self {
                Self::$make(memory, Access::Read)
            }
        }

        impl<T: Pod> From<&mut $memory<T>> for Arg {
            #[inline]
            fn from(memory: &mut $memory<T>) -> Self {
                Self::$make(memory, Access::Write)
            }
        }

        impl<T: Pod> From<Overwrite<'_, $memory<T>>> for Arg {
            #[inline]
            fn from(Overwrite(memory): Overwrite<'_, $memory<T>>) -> Self {
                Self::$make(memory, Access::Overwrite)
            }
        }
    )*};
}

memory_args!(Buffer: buffer, SvmVec: buffer, Image: image);

impl From<&Sampler> for Arg {
    fn from(sampler: &Sampler) -> Self {
        Self(Value::Sampler(sampler.clone()))
    }
}

impl<T: Pod> From<Local<T>> for Arg {
    #[inline]
    fn from(local: Local<T>) -> Self {
        Self(Value::Local {
            bytes: local.len.saturating_mul(size_of::<T>()),
            element: HostType::of::<T>(),
        })
    }
}

impl From<Null> for Arg {
    fn from(_: Null) -> Self {
        Self(Value::Null)
    }
}

/// The argument's type, as errors name it.
impl fmt::Debug for Arg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Value::Buffer { element, access: Access::Overwrite, .. } => {
                write!(f, "Overwrite of a Buffer of {element}")
            }
            Value::Buffer { element, .. } => write!(f, "a Buffer of {element}"),
            Value::Image { surface, access: Access::Overwrite, .. } => {
                write!(f, "Overwrite of an {:?}", surface.kind)
            }
            Value::Image { surface, .. } => write!(f, "an {:?}", surface.kind),
            Value::Sampler(_) => f.write_str("a Sampler"),
            Value::Data { of, .. } => write!(f, "{of}"),
            Value::Local { element, .. } => write!(f, "Local memory of {element}"),
            Value::Null => f.write_str("Null"),
        }
    }
}
