//! What every test starts from.

use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ocl_core::*;

pub const BASIC: &str = include_str!("kernels/basic.cl");

pub struct Rig {
    pub queue: Queue,
    pub context: Context,
    pub device: Device,
    /// Clover and Oclgrind go wrong when two threads use them, even in separate contexts.
    _alone: MutexGuard<'static, ()>,
}

impl Rig {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _alone = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let device = testkit::get_device();
        let context = Context::new(std::slice::from_ref(&device), &[]).unwrap();
        let queue = Queue::new(&context, &device, QueueProperties::PROFILING_ENABLE).unwrap();
        Self { queue, context, device, _alone }
    }

    pub fn program(&self, source: &str, options: &str) -> Program {
        let program = Program::with_source(&self.context, source).unwrap();
        if let Err(error) = program.build(&[], options) {
            panic!("{error}\n{}", program.build_log(&self.device).unwrap());
        }
        program
    }

    pub fn kernel(&self, name: &str) -> Kernel {
        Kernel::new(&self.program(BASIC, ""), name).unwrap()
    }

    pub fn buffer(&self, values: &[u32]) -> Mem {
        let (size, host) = (size_of_val(values), values.as_ptr().cast_mut().cast());
        // SAFETY: the values are only read, and during the call.
        unsafe { Mem::buffer_with_host_ptr(&self.context, MemFlags::COPY_HOST_PTR, size, host) }
            .unwrap()
    }

    pub fn read(&self, buffer: &Mem) -> Vec<u32> {
        let size = buffer.size().unwrap();
        let mut values = vec![0_u32; size / 4];
        // SAFETY: the read blocks, and the vector has room.
        unsafe {
            self.queue.enqueue().read_buffer(
                buffer,
                Blocking::Yes,
                0,
                size,
                values.as_mut_ptr().cast(),
            )
        }
        .unwrap();
        values
    }

    /// # Safety
    /// The arguments suit the kernel, which is sound for this many items.
    pub unsafe fn launch(&self, kernel: &Kernel, args: &[KernelArg], items: usize) {
        // SAFETY: as the caller promises.
        unsafe {
            set_args(kernel, args);
            self.queue.enqueue().kernel(kernel, None, &[items], None).unwrap();
        }
    }

    /// Runs `basic.cl`'s `add` from `program`, and checks what it did.
    pub fn check_add(&self, program: &Program) {
        let (kernel, x) = (Kernel::new(program, "add").unwrap(), self.buffer(&[1, 2]));
        // SAFETY: there is one item for each value.
        unsafe { self.launch(&kernel, &[KernelArg::Mem(&x), TEN], 2) };
        assert_eq!(self.read(&x), [11, 12]);
    }

    /// The value, if the device has `feature`. If not, checks that the error names it.
    #[track_caller]
    pub fn given<T: Debug>(&self, feature: Feature, result: OclCoreResult<T>) -> Option<T> {
        if self.device.supports(feature) {
            return Some(result.unwrap());
        }
        let error = result.unwrap_err();
        assert!(matches!(error, Error::Unsupported { needs, .. } if needs == feature), "{error}");
        assert!(error.to_string().contains(&feature.to_string()), "{error}");
        None
    }
}

pub const TEN: KernelArg = KernelArg::Value(&10_u32.to_ne_bytes());

/// # Safety
/// The arguments suit the kernel.
pub unsafe fn set_args(kernel: &Kernel, args: &[KernelArg]) {
    for (index, arg) in (0..).zip(args) {
        // SAFETY: as the caller promises.
        unsafe { kernel.set_arg(index, *arg) }.unwrap();
    }
}

#[track_caller]
pub fn status<T: Debug>(result: OclCoreResult<T>) -> Status {
    let error = result.unwrap_err();
    error.status().unwrap_or_else(|| panic!("not the driver's error: {error}"))
}

/// Waits for what a callback sends.
#[track_caller]
pub fn received<T>(receiver: &std::sync::mpsc::Receiver<T>) -> T {
    receiver.recv_timeout(std::time::Duration::from_secs(30)).unwrap()
}
