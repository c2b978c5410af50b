//! An image without the type of its pixels.

use std::sync::Arc;

use crate::core::{self, ImageDesc, MemFlags, MemObjectType, Pitch};
use crate::memory::{Allocation, Layout, Region, Rights, Storage};
use crate::order::{Held, Step};
use crate::trace::Label;
use crate::transfer::{Host, Part};
use crate::{Context, Error, ImageFormat, Result};

pub(crate) struct Surface {
    pub(crate) mem: Held<core::Mem>,
    /// Its pixels laid end to end: an allocation of its own, or the buffer that it is a view of.
    pub(crate) region: Arc<Region>,
    pub(crate) kind: MemObjectType,
    pub(crate) format: ImageFormat,
    /// In pixels; an array's layers are the last dimension.
    pub(crate) size: [usize; 3],
    /// Bytes in a pixel.
    pub(crate) pixel: usize,
}

/// Where a new surface's pixels come from.
pub(crate) enum Pixels {
    /// They read as zeros.
    New(Rights),
    /// They stay as other code left them.
    Foreign(Rights),
    /// They are this buffer's elements.
    Of(Arc<Region>),
}

impl Surface {
    /// Wraps `mem`, which has this shape and format, if its pixels have `given` bytes.
    pub(crate) fn new(
        context: &Context,
        mem: core::Mem,
        (kind, size): (MemObjectType, [usize; 3]),
        (format, given): (ImageFormat, usize),
        pixels: Pixels,
    ) -> Result<Arc<Self>> {
        let mem = Held::new(context, mem);
        let pixel = mem.image_element_size()?;
        if pixel != given || pixel == 0 {
            return Err(Error::PixelSize { format, expected: pixel, given });
        }
        let bytes = size.iter().product::<usize>() * pixel;
        let own = |rights, defined| {
            let allocation = Allocation::unpooled(context, mem.clone(), bytes, defined);
            Region::whole(allocation.with(rights, Storage::Image { size, pixel }))
        };
        let region = match pixels {
            Pixels::New(rights) => own(rights, 0),
            Pixels::Foreign(rights) => own(rights, bytes),
            Pixels::Of(region) => region,
        };
        Ok(Arc::new(Self { mem, region, kind, format, size, pixel }))
    }

    /// A new 2D image of the same format.
    pub(crate) fn flat(&self, size: [usize; 3]) -> Result<Arc<Self>> {
        let (context, kind) = (self.mem.context(), MemObjectType::Image2d);
        let desc = ImageDesc::new(kind, size);
        let mem = core::Mem::image(context.as_core(), MemFlags::READ_WRITE, self.format, desc)?;
        let pixels = Pixels::New(Rights::default());
        Self::new(context, mem, (kind, size), (self.format, self.pixel), pixels)
    }

    /// The image, unless transfers, copies and maps go to the buffer under it, which every driver
    /// gets right.
    pub(crate) fn for_transfers(self: &Arc<Self>) -> Option<Arc<Self>> {
        self.region.allocation.is_image().then(|| self.clone())
    }

    /// The origin and the size of a box of its own allocation, in pixels.
    pub(crate) fn pixels(&self, layout: &Layout) -> ([usize; 3], [usize; 3]) {
        let origin = coordinates(layout.first / self.pixel, self.size);
        let [row, rows, slices] = layout.size;
        (origin, [row / self.pixel, rows, slices])
    }

    /// The host's pitches as the driver takes them: a row of a 1D array is a slice too.
    pub(crate) fn host_pitch(&self, host: Host) -> Pitch {
        let [row, slice] = host.pitch;
        match self.kind {
            MemObjectType::Image1dArray => Pitch { row, slice: row },
            MemObjectType::Image2dArray | MemObjectType::Image3d => Pitch { row, slice },
            _ => Pitch { row, slice: 0 },
        }
    }

    /// Whether it may be of the type that has this name in OpenCL C, which may be a typedef.
    pub(crate) fn may_be(&self, type_name: &str) -> bool {
        let kind = match type_name {
            "image1d_t" => MemObjectType::Image1d,
            "image1d_array_t" => MemObjectType::Image1dArray,
            "image1d_buffer_t" => MemObjectType::Image1dBuffer,
            "image2d_t" | "image2d_depth_t" => MemObjectType::Image2d,
            "image2d_array_t" | "image2d_array_depth_t" => MemObjectType::Image2dArray,
            "image3d_t" => MemObjectType::Image3d,
            _ => return true,
        };
        kind == self.kind
    }
}

fn coordinates(index: usize, [width, height, _]: [usize; 3]) -> [usize; 3] {
    [index % width, index / width % height, index / width / height]
}

/// The most pixels in one fill command. NVIDIA's driver hangs on a buffer fill of 2^31 patterns, and
/// its image fill may share that limit.
const MAX_FILL_PIXELS: usize = 1 << 30;

/// Zeroes an image from pixel `first` on: the rest of that row, of that slice, and of the slices.
pub(crate) fn zero(
    step: &mut Step<'_>,
    mem: &core::Mem,
    size: [usize; 3],
    mut first: usize,
) -> Result<()> {
    while first < size.iter().product() {
        let origin = coordinates(first, size);
        let along = origin.iter().position(|at| *at > 0).unwrap_or(2);
        let rest = [0, 1, 2].map(|d| if d <= along { size[d] - origin[d] } else { 1 });
        // `Part` counts in any unit, here pixels.
        let mut parts = Part { origin: [0; 3], size: rest }.split(MAX_FILL_PIXELS, 1);
        let rest = parts.next().map_or(rest, |part| part.size);
        // SAFETY: the box is inside the image, and the step has put the command in order.
        step.enqueue(Label::SYNC, |e| unsafe { e.fill_image(mem, [0; 4], origin, rest) })?;
        first += rest.iter().product::<usize>();
    }
    Ok(())
}
