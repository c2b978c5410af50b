//! Picking the group size for independent work-items.
//!
//! Left to themselves, drivers pick a divisor of the global size, which for a prime is 1 and a
//! hundred times too slow.

use crate::{Device, DeviceKind};

/// Threads that a GPU runs in step.
const WARP: usize = 32;
/// A GPU gets through about this many groups in the time that one more launch takes.
const GROUPS_PER_LAUNCH: usize = 8192;
/// A CPU gets through about this many groups of one item.
const SINGLES_PER_LAUNCH: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    Gpu,
    /// CPU drivers compile the kernel anew for each group size, so few sizes are used.
    Cpu,
}

impl Style {
    pub(super) fn of(device: &Device) -> Self {
        if device.kind() == DeviceKind::Cpu { Self::Cpu } else { Self::Gpu }
    }

    /// A group for `size`, no larger than it in any dimension.
    #[inline]
    pub(super) fn group(self, size: [usize; 3], limit: usize, each: [usize; 3]) -> [usize; 3] {
        let total: usize = size.iter().product();
        if self == Self::Cpu && total <= SINGLES_PER_LAUNCH {
            // Left to pick, PoCL would compile the kernel again for nearly every size.
            let fits = |n: &usize| *n <= limit.min(each[0]) && size[0].is_multiple_of(*n);
            return [[64, 8].into_iter().find(fits).unwrap_or(1), 1, 1];
        }
        let budget = limit.min(if self == Self::Cpu && total >= 1 << 20 { 2048 } else { 256 });
        if size[0].is_multiple_of(budget) && budget <= each[0] {
            return [budget, 1, 1];
        }
        // Leaving room for the later dimensions keeps the remainder of each a small share. On a
        // CPU it is slow, and must be smaller still.
        let groups = if self == Self::Cpu { 32 } else { 8 };
        let tile = fit(size, budget, each, |size, room, is_last| {
            if size <= room {
                size
            } else {
                1 << room.min(if is_last { room } else { (size / groups).max(2 * WARP) }).ilog2()
            }
        });
        if self == Self::Cpu
            || (0..3).all(|d| size[d].is_multiple_of(tile[d]))
            || total > GROUPS_PER_LAUNCH * budget
        {
            return tile;
        }
        // A small launch is better off with a poorer group that divides it than with a second launch.
        let least = (total / GROUPS_PER_LAUNCH).max(WARP);
        let exact = find_dividing_group(size, budget, each);
        if exact.iter().product::<usize>() >= least { exact } else { tile }
    }
}

/// A group of at most `budget` work-items that divides `size`, as large as can be in each dimension.
pub(super) fn find_dividing_group(size: [usize; 3], budget: usize, each: [usize; 3]) -> [usize; 3] {
    fit(size, budget, each, |size, room, _| {
        (1..=room.min(size)).rfind(|n| size.is_multiple_of(*n)).unwrap_or(1)
    })
}

/// Spends `budget` on the dimensions in turn, as `pick(size, room, is_last)` says.
#[inline]
fn fit(
    size: [usize; 3],
    mut budget: usize,
    each: [usize; 3],
    pick: impl Fn(usize, usize, bool) -> usize,
) -> [usize; 3] {
    let mut group = [1; 3];
    for d in (0..3).filter(|d| size[*d] > 1) {
        group[d] = pick(
            size[d],
            budget.min(each[d]).max(1),
            size[d + 1..].iter().all(|later| *later == 1),
        );
        budget /= group[d];
    }
    group
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_large_whatever_the_size() {
        let on_gpu = |size| Style::Gpu.group(size, 1024, [1024, 1024, 64]);
        assert_eq!(on_gpu([(1 << 26) - 5, 1, 1]), [256, 1, 1]);
        assert_eq!(on_gpu([1000, 1, 1]), [250, 1, 1]);
        assert_eq!(on_gpu([1009, 1, 1]), [256, 1, 1]);
        assert_eq!(on_gpu([97, 1, 1]), [97, 1, 1]);
        assert_eq!(on_gpu([4099, 4099, 1]), [256, 1, 1]);
        assert_eq!(on_gpu([509, 50_021, 1]), [64, 4, 1]);
        assert_eq!(on_gpu([3, 10_000_019, 1]), [3, 64, 1]);
        assert_eq!(on_gpu([1, 1, 10_000_019]), [1, 1, 64]);
        assert_eq!(Style::Cpu.group([(1 << 26) - 5, 1, 1], 4096, [4096; 3]), [2048, 1, 1]);
    }

    #[test]
    fn small_launches_on_a_cpu_share_three_groups() {
        let groups = (1..=SINGLES_PER_LAUNCH).map(|n| Style::Cpu.group([n, 1, 1], 4096, [4096; 3]));
        let sizes: std::collections::BTreeSet<_> = groups.map(|group| group[0]).collect();
        assert_eq!(sizes, [1, 8, 64].into());
    }
}
