//! The driver's object for one kernel, which all of its launches share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use smallvec::SmallVec;

use super::{Arg, KernelLimits};
use crate::memory::SubBuffer;
use crate::order::Step;
use crate::{Context, Result, Signature, core};

pub(crate) struct Instance {
    pub(crate) signature: Signature,
    pub(super) raw: core::Kernel,
    /// For each of the context's devices.
    pub(super) limits: Vec<KernelLimits>,
    /// The [identity](Arg::identity) of each argument that the driver holds, or zeros. The
    /// context's lock orders all uses.
    held: Vec<[AtomicU64; 2]>,
}

impl Instance {
    pub(crate) fn new(
        context: &Context,
        program: &core::Program,
        signature: Signature,
    ) -> Result<Self> {
        let raw = core::Kernel::new(program, signature.name())?;
        let limits = context.devices().iter().map(|device| KernelLimits::read(&raw, device));
        let limits = limits.collect::<Result<_>>()?;
        let held = signature.parameters().iter().map(|_| Default::default()).collect();
        Ok(Self { signature, raw, limits, held })
    }

    /// Sets the arguments that the last launch did not have. Gives the sub-buffers among them,
    /// which must be held until the launch is enqueued.
    ///
    /// # Safety
    ///
    /// Each argument fits its parameter, and lives until the launch is enqueued. `step` runs under
    /// the context's lock.
    #[inline]
    pub(super) unsafe fn set_args<'a>(
        &self,
        args: impl Iterator<Item = &'a Arg>,
        step: &Step<'_>,
    ) -> Result<SmallVec<SubBuffer, 8>> {
        let mut sub_buffers = SmallVec::new();
        for (index, (arg, [sort, bits])) in args.zip(&self.held).enumerate() {
            let identity = arg.identity();
            if identity == Some([sort.load(Relaxed), bits.load(Relaxed)]) {
                continue;
            }
            sort.store(0, Relaxed);
            // SAFETY: the caller's promise.
            sub_buffers
                .extend(unsafe { arg.set(&self.raw, index, step.queue(), step.may_release()) }?);
            if let Some(identity) = identity {
                sort.store(identity[0], Relaxed);
                bits.store(identity[1], Relaxed);
            }
        }
        Ok(sub_buffers)
    }
}
