//! Living inside another program, which `ocl-core` plays.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use ocl::core::sys::*;
use ocl::core::{Blocking, ImageDesc, Mem, MemFlags, MemObjectType, QueueProperties};
use ocl::{Context, Event, Image, Pixel, Program};

use super::*;

/// The program that owns the context.
struct Host {
    context: core::Context,
    queue: core::Queue,
}

impl Host {
    fn new() -> Self {
        let device = (**session().queue().device()).clone();
        let context = core::Context::new(std::slice::from_ref(&device), &[]).unwrap();
        let queue = core::Queue::new(&context, &device, QueueProperties::empty()).unwrap();
        Self { context, queue }
    }

    fn buffer(&self, flags: MemFlags, values: &[u32]) -> Mem {
        let (flags, first) = (flags | MemFlags::COPY_HOST_PTR, values.as_ptr().cast_mut().cast());
        // SAFETY: the values are only read, and during the call.
        unsafe { Mem::buffer_with_host_ptr(&self.context, flags, size_of_val(values), first) }
            .unwrap()
    }

    fn adopted_queue(&self) -> Queue {
        // SAFETY: the queue is live.
        unsafe { Queue::from_raw(self.queue.as_raw()) }.unwrap()
    }
}

fn read<const N: usize>(queue: &core::Queue, mem: &Mem) -> [u32; N] {
    let mut values = [9; N];
    // SAFETY: the read blocks, and the array has room.
    unsafe {
        queue.enqueue().read_buffer(mem, Blocking::Yes, 0, 4 * N, values.as_mut_ptr().cast())
    }
    .unwrap();
    values
}

#[test]
fn a_plug_in_works_on_its_hosts_buffer_frame_after_frame() -> Result<()> {
    let host = Host::new();
    let frame = host.buffer(MemFlags::READ_WRITE, &[1, 2]);
    // SAFETY: the context is live.
    let context = unsafe { Context::from_raw(host.context.as_raw()) }?;
    let times = Program::builder(&context).source(KERNELS).build()?.kernel("times")?;
    for expected in [[3, 6], [9, 18]] {
        let queue = host.adopted_queue();
        assert_eq!(queue.context(), &context);
        // SAFETY: the buffer is live and initialised, and the host uses it only on this queue.
        let mut x = unsafe { Buffer::<u32>::from_raw(&queue, frame.as_raw()) }?;
        run(times.launch().arg(&mut x).arg(3u32).items(x.len()))?;
        drop(x);
        // Had the frame gone to the pool, this would overwrite it.
        Buffer::from_slice(&queue, &[0u32; 2])?;
        assert_eq!(read(&host.queue, &frame), expected);
    }
    Ok(())
}

#[test]
fn adopting_gives_every_reference_back() {
    Faults::default().run(|| {
        a_plug_in_works_on_its_hosts_buffer_frame_after_frame().unwrap();
        a_foreign_image_keeps_its_shape_and_pixels().unwrap();
        Report::now().assert_balanced();
    });
}

#[test]
fn a_foreign_image_keeps_its_shape_and_pixels() -> Result<()> {
    let (host, mut pixels) = (Host::new(), [[1u8; 4], [2; 4], [3; 4], [4; 4]]);
    let (desc, format) = (ImageDesc::new(MemObjectType::Image2d, [2, 2, 1]), <[u8; 4]>::FORMAT);
    let (queue, first) = (host.adopted_queue(), pixels.as_mut_ptr().cast());
    // SAFETY: the pixels are copied during the call, and the image is then live and ours alone.
    unsafe {
        let mem =
            Mem::image_with_host_ptr(&host.context, MemFlags::COPY_HOST_PTR, format, desc, first)?;
        assert_says(Image::<u8>::from_raw(&queue, mem.as_raw()), &["4 bytes", "has 1"]);
        assert_says(Buffer::<u8>::from_raw(&queue, mem.as_raw()), &["a buffer", "Image2d"]);
        let image = Image::<[u8; 4]>::from_raw(&queue, mem.as_raw())?;
        assert_eq!((image.size(), image.format(), image.export()?), ([2, 2, 1], format, &mem));
        assert_eq!(image.to_vec()?, pixels);
    }
    Ok(())
}

#[test]
fn a_foreign_image_over_a_buffer_covers_only_its_own_pixels() -> Result<()> {
    let host = Host::new();
    let buffer = host.buffer(MemFlags::READ_WRITE, &[0, 0, 7]);
    let desc = ImageDesc {
        buffer: Some(&buffer),
        ..ImageDesc::new(MemObjectType::Image1dBuffer, [2, 1, 1])
    };
    let mem = Mem::image(&host.context, MemFlags::empty(), <[u8; 4]>::FORMAT, desc)?;
    // SAFETY: the image is live and initialised, and the host uses it only on this queue.
    unsafe { Image::<u32>::from_raw(&host.adopted_queue(), mem.as_raw()) }?.fill(5)?;
    assert_eq!(read(&host.queue, &buffer), [5, 5, 7]);
    Ok(())
}

#[test]
fn a_wrong_foreign_object_is_refused() -> Result<()> {
    let (host, other) = (Host::new(), session());
    let (queue, mem) = (host.adopted_queue(), host.buffer(MemFlags::READ_ONLY, &[1, 2, 3]));
    // SAFETY: each handle is null or live.
    unsafe {
        assert_says(Buffer::<u32>::from_raw(&queue, null_mut()), &["null"]);
        assert_says(Queue::from_raw(null_mut()), &["null"]);
        assert_says(Event::from_raw(null_mut()), &["null"]);
        assert_says(Buffer::<u32>::from_raw(&other, mem.as_raw()), &["another context"]);
        assert_says(Buffer::<u64>::from_raw(&queue, mem.as_raw()), &["12 bytes", "8 bytes"]);
        assert_says(Image::<u32>::from_raw(&queue, mem.as_raw()), &["an image", "Buffer"]);
        let inside = Session::builder().context_of(mem.as_raw()).program_src(KERNELS).build()?;
        assert_says(
            run(each(&inside, "add", &Buffer::from_raw(&queue, mem.as_raw())?, 1)),
            &["ReadOnly"],
        );
    }
    Ok(())
}

#[test]
fn an_exported_buffer_is_zeroed_first_and_never_reused() -> Result<()> {
    let session = session();
    drop(Buffer::from_slice(&session, &[7u32; 4])?);
    let (x, queue) = (Buffer::<u32>::zeros(&session, 4)?, session.queue().as_core());
    let mem = x.export()?.clone();
    // SAFETY: the queue is in order, and the range is inside the buffer.
    unsafe { queue.enqueue().fill_buffer(&mem, &[1], 4, 4) }?;
    assert_eq!(x.to_vec()?, [0, 0x0101_0101, 0, 0]);
    drop(x);
    Buffer::from_slice(&session, &[7u32; 4])?;
    assert_eq!(read(queue, &mem), [0, 0x0101_0101, 0, 0]);
    Ok(())
}

#[test]
fn events_go_out_and_come_in() -> Result<()> {
    let session = session();
    let (x, y) = (Buffer::<u32>::zeros(&session, 1)?, Buffer::<u32>::zeros(&session, 1)?);
    let (from, to, device) = (x.export()?, y.export()?, session.queue().device());
    let foreign = core::Queue::new(session.context().as_core(), device, QueueProperties::empty())?;
    let mut copied = None;
    // SAFETY: the events put the three commands in order, and each stays inside its buffers.
    let copied = unsafe {
        let ours = crawl(&session, &x).run_with_event()?;
        let after = [ours.export()?.unwrap().clone()];
        foreign.enqueue().after(&after).signal(&mut copied).copy_buffer(from, 0, to, 0, 4)?;
        Event::from_raw(copied.unwrap().as_raw())?
    };
    run(each(&session, "times", &y, 5).after(&copied))?;
    assert_eq!(y.to_vec()?, [5]);
    Ok(())
}

#[test]
fn raw_commands_are_in_the_automatic_order() -> Result<()> {
    let session = session();
    let unordered = Queue::builder(session.context(), session.queue().device()).out_of_order(true);
    let slow = core::Kernel::new(session.program().as_core(), "crawl")?;
    for queue in [Ok(second_queue(&session)), unordered.build()].into_iter().flatten() {
        let mut x = Buffer::<u32>::zeros(&session, 1)?;
        run(crawl(&session, &x))?;
        run(each(&session, "times", &x, 10))?;
        // SAFETY: the one work-item touches the one element.
        queue.with_raw([x.loan_mut()], |queue, [x]| unsafe {
            slow.set_arg(0, core::KernelArg::Mem(x))?;
            slow.set_arg(1, core::KernelArg::Value(&sized(2_000_000u32, 100).to_ne_bytes()))?;
            queue.enqueue().kernel(&slow, None, &[1], None)
        })??;
        run(each(&session, "times", &x, 10))?;
        assert_eq!(x.to_vec()?, [110]);
    }
    Ok(())
}

#[test]
fn the_closure_may_call_the_library_or_panic() -> Result<()> {
    let session = session();
    let (x, mut y) = (Buffer::from_slice(&session, &[1u32])?, Buffer::<u32>::zeros(&session, 1)?);
    let (mut alias, lent) = (x.view(..)?, y.view(..)?);
    session.queue().with_raw([x.loan(), y.loan_mut()], |queue, [_, y]| {
        assert_eq!(read(queue, y), [0]);
        assert_eq!(alias.to_vec().unwrap(), [1]);
        assert_says(alias.fill(2), &["mapped for reading"]);
        assert_says(lent.to_vec(), &["mapped for writing"]);
        assert_eq!(
            Buffer::from_slice(&second_queue(&session), &[3]).unwrap().to_vec().unwrap(),
            [3]
        );
    })?;
    let panics = || session.queue().with_raw([y.loan_mut()], |_, _| panic!("in the closure"));
    assert!(catch_unwind::<_, Result<()>>(AssertUnwindSafe(panics)).is_err());
    y.copy_from(&x)?;
    assert_eq!(y.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_context_takes_raw_properties() {
    expect_failure(&[Driver::Nvidia], Failure::Error("clCreateContext"), || {
        let property = (CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE as isize);
        // SAFETY: the value is a number.
        let context = unsafe { Context::with_properties(session().devices(), &[property]) };
        let listed = context?.as_core().properties()?;
        assert!(listed.chunks(2).any(|pair| pair == [property.0, property.1]), "{listed:?}");
        Result::<()>::Ok(())
    });
}

#[test]
fn an_extensions_function_is_loaded_only_where_the_device_has_it() -> Result<()> {
    let session = session();
    let (device, extension) = (session.queue().device(), "cl_khr_command_buffer");
    // SAFETY: each function is asked for with its type, or is not there. The queue is live.
    unsafe {
        let create = device.extension_function::<clCreateCommandBufferKHR_fn>(
            extension,
            c"clCreateCommandBufferKHR",
        );
        if !device.has_extension(extension)? {
            assert_says(create, &[extension, &device.name()?]);
            return Ok(());
        }
        let release: clReleaseCommandBufferKHR_fn =
            device.extension_function(extension, c"clReleaseCommandBufferKHR")?;
        let buffer = create?(1, &session.queue().as_core().as_raw(), std::ptr::null(), null_mut());
        assert!(!buffer.is_null() && release(buffer) == CL_SUCCESS);
        assert_says(device.extension_function::<fn()>(extension, c"clAbsentKHR"), &["clAbsentKHR"]);
    }
    Ok(())
}

/// `CLBlastSgemm`. Each matrix is a buffer, an offset and the length of a row.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    c_int, c_int, c_int, usize, usize, usize,
    f32, cl_mem, usize, usize, cl_mem, usize, usize,
    f32, cl_mem, usize, usize, *mut cl_command_queue, *mut cl_event,
) -> c_int;

#[test]
#[ignore = "needs CLBlast (Debian: libclblast1)"]
fn clblast_multiplies_our_buffers_between_our_kernels() -> Result<()> {
    const ROW_MAJOR: c_int = 101;
    const PLAIN: c_int = 111;
    // SAFETY: that is the function's type, and the library is never closed.
    let sgemm: Sgemm = unsafe {
        let library = libloading::Library::new("libclblast.so.1").expect("install CLBlast");
        *Box::leak(Box::new(library)).get("CLBlastSgemm").unwrap()
    };
    let session = session_with("kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }");
    let twice = |x: &Buffer<f32>| run(session.kernel("twice")?.launch().arg(x).items(x.len()));
    let numbers = |len| -> Vec<f32> { pattern(len).iter().map(|n| (n % 7) as f32).collect() };
    let (m, n, k) = (33, 20, 17);
    let (left, right) = (numbers(m * k), numbers(k * n));
    let (a, b) = (Buffer::from_slice(&session, &left)?, Buffer::from_slice(&session, &right)?);
    let mut c = Buffer::<f32>::zeros(&session, m * n)?;

    twice(&a)?;
    let loans = [a.loan(), b.loan(), c.loan_mut()];
    let status = second_queue(&session).with_raw(loans, |queue, matrices| {
        let ([a, b, c], queue) = (matrices.map(Mem::as_raw), &mut queue.as_raw());
        // SAFETY: the buffers hold matrices of these sizes, and only `c` is written.
        unsafe {
            sgemm(
                ROW_MAJOR,
                PLAIN,
                PLAIN,
                m,
                n,
                k,
                1.0,
                a,
                0,
                k,
                b,
                0,
                n,
                1.0,
                c,
                0,
                n,
                queue,
                null_mut(),
            )
        }
    })?;
    twice(&c)?;

    let dot = |at: usize| (0..k).map(|i| left[at / n * k + i] * right[i * n + at % n]).sum::<f32>();
    assert_eq!((status, c.to_vec()?), (0, (0..m * n).map(|at| 4.0 * dot(at)).collect()));
    Ok(())
}
