//! Programs: from source or a sealed binary to kernels with known signatures.

mod build;
mod builder;
mod built;
pub mod cache;
mod keyed;
mod link;
mod literal;
mod probe;
mod recipe;
mod sealed;
mod signature;
mod source;
mod sourceless;

use std::fmt;
use std::sync::Arc;

pub use build::{BuildError, BuildLog};
pub use builder::ProgramBuilder;
pub(crate) use built::Built;
pub(crate) use keyed::KeyedPrograms;
pub use link::Object;
pub(crate) use recipe::{Recipe, recipe_methods};
pub use sealed::BinaryError;
pub(crate) use signature::Resolved;
pub use signature::{Parameter, ParameterKind, Signature};
pub use source::SourceError;
pub use sourceless::SpecConstant;

use crate::{Context, Error, Kernel, Queue, Result, core};

/// Compiled kernels for all devices of a context. Clones are the same program.
#[derive(Clone)]
pub struct Program(Arc<Inner>);

struct Inner {
    built: Arc<Built>,
    /// Where its kernels run unless told otherwise: a session's first queue.
    queue: Option<Queue>,
    context: Context,
}

impl Program {
    /// Starts a program. A context can have any number.
    pub fn builder(context: &Context) -> ProgramBuilder<'_> {
        ProgramBuilder::new(context)
    }

    pub(crate) fn new(context: &Context, built: Arc<Built>, queue: Option<&Queue>) -> Self {
        Self(Arc::new(Inner { built, queue: queue.cloned(), context: context.clone() }))
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The handle of the layer below.
    pub fn as_core(&self) -> &core::Program {
        &self.0.built.raw
    }

    /// The kernel of that name. Looking it up is cheap enough to do at every launch.
    #[inline]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let kernels = &self.0.built.kernels;
        match kernels.binary_search_by(|entry| entry.signature.name().cmp(name)) {
            Ok(index) => Ok(Kernel::new(self.clone(), index)),
            Err(_) => Err(Error::NoSuchKernel {
                name: name.into(),
                kernels: kernels.iter().map(|entry| entry.signature.name().into()).collect(),
            }),
        }
    }

    /// All kernels, by name.
    pub fn kernels(&self) -> impl ExactSizeIterator<Item = Kernel> {
        (0..self.0.built.kernels.len()).map(|index| Kernel::new(self.clone(), index))
    }

    /// What the compiler said on each device, warnings included. The cache keeps it too.
    pub fn logs(&self) -> &[BuildLog] {
        &self.0.built.logs
    }

    /// A sealed binary for each of the context's devices, to store and later give to
    /// [`ProgramBuilder::binary`] or [`program_binaries`](crate::SessionBuilder::program_binaries).
    /// It loads on the same model of device under the same driver.
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        self.0.built.seal(self.context().devices(), 0)
    }

    pub(crate) fn on(&self, queue: &Queue) -> Self {
        Self::new(self.context(), self.0.built.clone(), Some(queue))
    }

    pub(crate) fn built(&self) -> &Built {
        &self.0.built
    }

    pub(crate) fn queue(&self) -> Option<&Queue> {
        self.0.queue.as_ref()
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if Arc::strong_count(&self.built) == 1 {
            self.context.lock().ledger.release(self.built.clone());
        }
    }
}

impl AsRef<Program> for Program {
    fn as_ref(&self) -> &Program {
        self
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Program")?;
        f.debug_list().entries(self.0.built.kernels.iter().map(|e| e.signature.name())).finish()
    }
}
