//! The 32-bit indices inside drivers, past which a launch hangs or runs the wrong work-items.

use super::LaunchError;
use crate::{Device, Dims};

/// The largest global offset that every driver takes. NVIDIA's truncates one to an `i32`; the margin
/// is for the remainder of a split launch and a local id, which are added to it.
pub(super) const MAX_OFFSET: usize = (1 << 31) - 4096;

/// Refuses an `offset` that the driver would truncate.
pub(super) fn check_offset(offset: Dims, device: &Device) -> Result<(), LaunchError> {
    let is_valid = offset.or([0; 3]).iter().all(|id| *id <= MAX_OFFSET) || !device.is_nvidia();
    is_valid.ok_or(LaunchError::Offset { offset, limit: MAX_OFFSET })
}

/// Refuses a launch of `group_counts` groups, with ids below `id_ends`, that the driver cannot index.
pub(super) fn check_range(
    group_counts: [usize; 3],
    id_ends: [usize; 3],
    device: &Device,
) -> Result<(), LaunchError> {
    let check_groups = |group_count: usize, limit: usize| {
        (group_count <= limit).ok_or(LaunchError::GroupCount { group_count, limit })
    };
    if device.is_nvidia() {
        // A grid has at most 2^31 - 1 by 65,535 by 65,535 groups. More take further grids, which
        // start at an offset.
        const ID_LIMIT: usize = 1 << 31;
        check_groups(group_counts[0], i32::MAX as usize)?;
        if let Some(dimension) = (1..3).find(|d| id_ends[*d] > ID_LIMIT) {
            return Err(LaunchError::IdRange { dimension, limit: ID_LIMIT });
        }
    } else if device.pocl_version().is_some() {
        // Its scheduler numbers the groups with an `unsigned`.
        check_groups(group_counts.iter().product(), u32::MAX as usize)?;
    }
    Ok(())
}
