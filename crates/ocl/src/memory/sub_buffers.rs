//! The sub-buffers through which views reach kernels, and when it is safe to release them.
//!
//! NVIDIA's driver crashes when it releases one that has overlapped another, so there a new one
//! first displaces those in its way. PoCL since version 7 crashes if one is freed while a command
//! on its parent is being enqueued, so there one is kept until the driver has let go of it.
//!
//! That PoCL also fills the gaps between sub-buffers with internal ones, which do not retain the
//! parent. A command on the parent releases those last, when the parent may have freed them. So
//! there the first sub-buffer covers the whole parent, which leaves no gap.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::Allocation;
use crate::core::{self, SvmCapabilities};
use crate::{Device, DeviceKind, Error, Result};

/// One that is shared is in use, and stays.
pub(crate) type SubBuffer = Arc<core::Mem>;

/// Those of one allocation, by start and end. While it lives they come and go only under the
/// context's lock, which keeps commands on the parent away; releasing one frees no memory.
#[derive(Default)]
pub(super) struct SubBuffers {
    live: BTreeMap<(usize, usize), SubBuffer>,
    /// Those whose view has been dropped.
    unwanted: BTreeSet<(usize, usize)>,
    /// Covers the whole parent while `live` is not empty, if [`needs_full_range`]. Never used in
    /// a command.
    full_range: Option<core::Mem>,
}

/// Whether `device` is a local CPU of PoCL 7 or later. On a device with its own memory, PoCL would
/// migrate a stale full-range sub-buffer over the newer contents of the others.
fn needs_full_range(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu
        && !device.is_nvidia()
        && device.pocl_version() >= Some(7)
        && device.svm_capabilities().is_ok_and(|c| c.contains(SvmCapabilities::FINE_GRAIN_SYSTEM))
}

impl SubBuffers {
    /// The one for `bytes` of `allocation`. Others are displaced only if OpenCL `may_release` them.
    /// If one stays in the way, the parent itself serves for bytes from its start.
    pub(super) fn get(
        &mut self,
        allocation: &Allocation,
        bytes: &Range<usize>,
        device: &Device,
        may_release: bool,
    ) -> Result<SubBuffer> {
        if let Some(sub_buffer) = self.live.get(&(bytes.start, bytes.end)) {
            return Ok(sub_buffer.clone());
        }
        let parent = allocation.mem();
        if self.is_empty() && allocation.context().devices().iter().all(needs_full_range) {
            self.full_range = Some(parent.sub_buffer(0..parent.size()?)?);
        }
        while let Some((&(start, end), other)) = self.live.range(..(bytes.end, 0)).next_back()
            && end > bytes.start
            && device.is_nvidia()
        {
            if !may_release || Arc::strong_count(other) > 1 {
                return match bytes.start {
                    0 => Ok(Arc::new(parent.clone())),
                    _ => Err(Error::OverlappingViews { bytes: bytes.clone(), other: start..end }),
                };
            }
            self.live.remove(&(start, end));
        }
        let sub_buffer = Arc::new(parent.sub_buffer(bytes.clone())?);
        self.live.insert((bytes.start, bytes.end), sub_buffer.clone());
        Ok(sub_buffer)
    }

    /// Notes that a view of `bytes` has been dropped, and says whether it leaves a sub-buffer.
    pub(super) fn abandon(&mut self, bytes: &Range<usize>) -> bool {
        let key = (bytes.start, bytes.end);
        let is_live = self.live.contains_key(&key);
        self.unwanted.extend(is_live.then_some(key));
        is_live
    }

    /// Releases the unwanted ones that are not in use. No command on their parent may be being
    /// enqueued, and no user event may be unset.
    pub(super) fn sweep(&mut self, device: &Device) {
        let is_fragile = !self.unwanted.is_empty() && device.pocl_version() >= Some(7);
        let is_used = |sub_buffer: &SubBuffer| {
            Arc::strong_count(sub_buffer) > 1 || is_fragile && sub_buffer.reference_count() != Ok(1)
        };
        self.unwanted.retain(|key| {
            let stays = self.live.get(key).is_some_and(is_used);
            if !stays {
                self.live.remove(key);
            }
            stays
        });
        self.full_range.take_if(|mem| self.live.is_empty() && mem.reference_count() == Ok(1));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.live.is_empty() && self.full_range.is_none()
    }
}
