//! How work is divided on each kind of device.

use std::cell::Cell;

use ocl::{Device, DeviceKind, Queue};

/// How the algorithms divide their work. Every strategy gives the same results, apart from the
/// rounding of float sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strategy {
    /// Groups of 256 work-items share a tile of the data through local memory.
    Gpu,
    /// One work-item runs through a tile that fits its core's cache.
    Cpu,
    /// For tests: `Gpu` at its worst. Tiles are tiny, a scan starts them last to first so that
    /// every wait for another work-group fails, and counts take 64 bits, as past 2³² elements.
    #[doc(hidden)]
    Stress,
}

thread_local! {
    static FORCED: Cell<Option<Strategy>> = const { Cell::new(None) };
}

impl Strategy {
    /// The strategy that this thread's calls use on `device`: `Cpu` on a CPU, and on a device
    /// too small for `Gpu`.
    pub fn of(device: &Device) -> Self {
        FORCED.get().unwrap_or_else(|| {
            let limits = device.limits();
            let fits = limits.group_size >= 256 && limits.local_memory >= 32 << 10;
            if fits && device.kind() != DeviceKind::Cpu { Self::Gpu } else { Self::Cpu }
        })
    }

    /// Runs `calls` with this strategy for every algorithm that they start on this thread.
    pub fn force<R>(self, calls: impl FnOnce() -> R) -> R {
        struct Restore(Option<Strategy>);
        impl Drop for Restore {
            fn drop(&mut self) {
                FORCED.set(self.0);
            }
        }
        let _restore = Restore(FORCED.replace(Some(self)));
        calls()
    }

    pub(super) fn on(queue: &Queue) -> Self {
        Self::of(queue.device())
    }

    /// Whether a count of up to `len` takes 64 bits.
    pub(super) fn counts_wide(self, len: usize) -> bool {
        self == Self::Stress || len > i32::MAX as usize
    }

    /// The tile for a kernel whose widest element in memory has `widest` bytes, and which gives
    /// each work-item about `on_gpu` or `on_cpu` elements.
    pub(super) fn shape(self, widest: usize, on_gpu: usize, on_cpu: usize) -> Shape {
        let (rake, pack, each) = match self {
            Self::Gpu => (16, 16 / widest, on_gpu),
            Self::Stress => (4, 16 / widest, 32 / widest),
            // Only scalars come in vectors.
            Self::Cpu => (1, if widest > 8 { 1 } else { 16 }, on_cpu),
        };
        Shape { rake, pack, rows: each.div_ceil(pack) }
    }
}

/// Mesa's software device silently ends a work-item's loops after 65,535 iterations in all.
pub(super) fn cuts_loops_short(device: &Device) -> bool {
    device.name().is_ok_and(|name| name.starts_with("llvmpipe"))
}

/// A work-group's share of the data, as `common.cl` describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) rake: usize,
    pub(super) rows: usize,
    pub(super) pack: usize,
}

impl Shape {
    /// Work-items in a group.
    pub(super) fn group(self) -> usize {
        self.rake * self.rake
    }

    /// Elements in a tile.
    pub(super) fn tile(self) -> usize {
        self.group() * self.rows * self.pack
    }

    /// Tiles that `len` elements make.
    pub(super) fn tiles(self, len: usize) -> usize {
        len.div_ceil(self.tile())
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::Strategy;

    #[test]
    fn counts_are_64_bit_from_2_to_the_31_elements() {
        for strategy in [Strategy::Gpu, Strategy::Cpu] {
            let lengths = [(1 << 31) - 1, 1 << 31, 1 << 32, (1 << 32) + 1];
            assert_eq!(lengths.map(|len| strategy.counts_wide(len)), [false, true, true, true]);
        }
    }

    #[test]
    fn tiles_cover_lengths_past_32_bits() {
        let shape = Strategy::Gpu.shape(4, 1, 1);
        assert_eq!(shape.tile(), 1 << 10);
        let lengths = [(1 << 31) + 1, 1 << 32, (1 << 32) + 1, usize::MAX];
        let expected = [(1 << 21) + 1, 1 << 22, (1 << 22) + 1, 1 << 54];
        assert_eq!(lengths.map(|len| shape.tiles(len)), expected);
    }
}
