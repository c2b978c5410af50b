//! Images and samplers. A pixel is four bytes, so a `u32` stands for one.

use ocl_core::*;
use testkit::{Driver, Failure, SIGABRT, expect_failure};

use crate::info::sweep;
use crate::rig::Rig;

const RGBA: ImageFormat =
    ImageFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnsignedInt8 };
const START: [usize; 3] = [0; 3];

fn image(rig: &Rig, kind: MemObjectType, extent: [usize; 3]) -> OclCoreResult<Mem> {
    Mem::image(&rig.context, MemFlags::READ_WRITE, RGBA, ImageDesc::new(kind, extent))
}

/// Gives the pixels the values 1, 2, 3 and so on.
fn number(rig: &Rig, image: &Mem, extent: [usize; 3]) -> Vec<u32> {
    let pixels: Vec<u32> = (1..).take(extent.iter().product()).collect();
    // SAFETY: the write blocks, and there is a value for each pixel.
    unsafe {
        rig.queue.enqueue().write_image(
            image,
            Blocking::Yes,
            START,
            extent,
            Pitch::default(),
            pixels.as_ptr().cast(),
        )
    }
    .unwrap();
    pixels
}

fn read(rig: &Rig, image: &Mem, extent: [usize; 3]) -> Vec<u32> {
    let mut pixels = vec![0_u32; extent.iter().product()];
    // SAFETY: the read blocks, and there is room for each pixel.
    unsafe {
        rig.queue.enqueue().read_image(
            image,
            Blocking::Yes,
            START,
            extent,
            Pitch::default(),
            pixels.as_mut_ptr().cast(),
        )
    }
    .unwrap();
    pixels
}

#[test]
fn every_shape_keeps_its_pixels() {
    use MemObjectType::*;
    let rig = Rig::new();
    let shapes = [
        (Image2d, [3, 2, 1], Feature::Images),
        (Image3d, [3, 2, 4], Feature::Images),
        (Image1d, [3, 1, 1], Feature::OpenCl12),
        (Image1dArray, [3, 2, 1], Feature::OpenCl12),
        (Image2dArray, [3, 2, 4], Feature::OpenCl12),
    ];
    for (kind, extent, feature) in shapes {
        let Some(image) = rig.given(feature, image(&rig, kind, extent)) else {
            continue;
        };
        assert_eq!((image.mem_type(), image.image_format()), (Ok(kind), Ok(RGBA)));
        assert_eq!(number(&rig, &image, extent), read(&rig, &image, extent), "{kind}");
        assert!(sweep!(ImageInfo, ImageInfoResult, image, image_info()) >= 7);
    }
}

#[test]
fn an_image_can_start_from_a_buffer_or_from_the_host() {
    let rig = Rig::new();
    let (buffer, extent) = (rig.buffer(&[4, 5]), [2, 1, 1]);
    let desc =
        ImageDesc { buffer: Some(&buffer), ..ImageDesc::new(MemObjectType::Image1dBuffer, extent) };
    let view = Mem::image(&rig.context, MemFlags::empty(), RGBA, desc);
    let (desc, flags) = (ImageDesc::new(MemObjectType::Image2d, extent), MemFlags::COPY_HOST_PTR);
    // SAFETY: the two pixels are copied during the call.
    let copy = unsafe {
        Mem::image_with_properties(
            &rig.context,
            &[],
            flags,
            RGBA,
            desc,
            [4_u32, 5].as_mut_ptr().cast(),
        )
    };
    for image in
        [rig.given(Feature::OpenCl12, view), rig.given(Feature::OpenCl30, copy)].iter().flatten()
    {
        assert_eq!(read(&rig, image, extent), [4, 5]);
    }
}

#[test]
fn regions_are_copied_filled_and_mapped() {
    let rig = Rig::new();
    let (extent, column, enqueue) = ([3, 2, 1], [1, 2, 1], || rig.queue.enqueue());
    let [a, b] = [(); 2].map(|()| image(&rig, MemObjectType::Image2d, extent).unwrap());
    let buffer = rig.buffer(&[0; 8]);
    number(&rig, &a, extent);
    number(&rig, &b, extent);
    // SAFETY: the queue is in order, and the host reads inside the region, under a blocking map.
    let filled = unsafe {
        enqueue().copy_image(&a, [2, 0, 0], &b, START, column).unwrap();
        enqueue().copy_image_to_buffer(&a, [1, 0, 0], &buffer, 4, column).unwrap();
        enqueue().copy_buffer_to_image(&buffer, 4, &b, [2, 0, 0], column).unwrap();
        assert_eq!(read(&rig, &b, extent), [3, 2, 2, 6, 5, 5]);

        let (mapped, pitch) =
            enqueue().map_image(&a, Blocking::Yes, MapFlags::READ, [1, 0, 0], column).unwrap();
        assert_eq!([0, pitch.row].map(|row| mapped.add(row).cast::<u32>().read()), [2, 5]);
        enqueue().unmap(&a, mapped).unwrap();
        enqueue().fill_image(&a, [1, 2, 3, 4], [1, 1, 0], [1, 1, 1])
    };
    if rig.given(Feature::OpenCl12, filled).is_some() {
        assert_eq!(read(&rig, &a, extent), [1, 2, 3, 4, u32::from_ne_bytes([1, 2, 3, 4]), 6]);
    }
    rig.queue.finish().unwrap();
}

#[test]
fn a_sampler_clamps_at_the_edge() {
    // Clover's compiler aborts on an image parameter.
    expect_failure(
        &[Driver::Clover],
        Failure::Signal(SIGABRT, "element type of opaque pointer"),
        || {
            let rig = Rig::new();
            let sampler =
                Sampler::new(&rig.context, false, AddressingMode::ClampToEdge, FilterMode::Nearest)
                    .unwrap();
            assert_eq!(sampler.addressing_mode(), Ok(AddressingMode::ClampToEdge));
            assert!(sweep!(SamplerInfo, SamplerInfoResult, sampler, info()) >= 5);

            let (image, red) =
                (image(&rig, MemObjectType::Image2d, [2, 1, 1]).unwrap(), rig.buffer(&[0; 4]));
            number(&rig, &image, [2, 1, 1]);
            let kernel =
                Kernel::new(&rig.program(include_str!("kernels/sample.cl"), ""), "sample").unwrap();
            // SAFETY: there is one item for each value.
            unsafe {
                rig.launch(
                    &kernel,
                    &[KernelArg::Mem(&red), KernelArg::Mem(&image), KernelArg::Sampler(&sampler)],
                    4,
                )
            };
            assert_eq!(rig.read(&red), [1, 2, 2, 2]);
            OclCoreResult::Ok(())
        },
    );
}

#[test]
fn the_mandatory_format_is_listed() {
    let rig = Rig::new();
    let formats = rig.context.supported_image_formats(MemFlags::READ_WRITE, MemObjectType::Image2d);
    assert!(formats.unwrap().contains(&RGBA));
}
