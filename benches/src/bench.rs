//! The device and the machine that a run is on.

use std::any::Any;
use std::cell::RefCell;

use anyhow::Result;
use ocl::{Device, DeviceKind, Queue, Selector};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::library::{Library, Ours};
use crate::{Bytes, Case, MIB};

/// What all cases of a run share. It lasts as long as the process.
pub struct Bench {
    device: Device,
    max_size: usize,
    system: System,
    libraries: RefCell<Vec<&'static dyn Any>>,
}

impl Bench {
    /// Takes the best device that `selector` picks, for buffers of up to `max_size`.
    pub fn new(selector: &Selector, max_size: Bytes) -> Result<&'static Self> {
        let facts = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::everything());
        Ok(Box::leak(Box::new(Self {
            device: selector.best()?,
            max_size: max_size.0,
            system: System::new_with_specifics(facts)?,
            libraries: RefCell::default(),
        })))
    }

    /// The device of every contender.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Our queue, in a context that is in steady state.
    pub fn queue(&self) -> Result<&'static Queue> {
        Ok(&self.library::<Ours>()?.queue)
    }

    /// The first value on a GPU or accelerator, and the second on a CPU device.
    pub fn gpu_or_cpu<T>(&self, gpu: T, cpu: T) -> T {
        if self.device.kind() == DeviceKind::Cpu { cpu } else { gpu }
    }

    /// `bytes`, or the largest power of two that the run allows if that is less.
    pub fn capped(&self, bytes: usize) -> usize {
        bytes.min(1 << self.max_size.max(MIB).ilog2())
    }

    /// Whether the run's limit on size, the device and the host's memory allow `case`.
    pub fn fits(&self, case: &Case) -> bool {
        let (size, limits) = (case.size as u64, self.device.limits());
        let group = self.system.cgroup_limits().map_or(u64::MAX, |group| group.total_memory);
        let memory = self.system.available_memory().min(group).min(limits.memory);
        case.size <= self.max_size && size <= limits.allocation && size * case.copies <= memory
    }

    /// The device, its driver and the host, in one line.
    pub fn hardware(&self) -> Result<String> {
        let (device, driver) = (&self.device, self.device.driver_version()?);
        let processor = self.system.cpus().first().map_or("", |cpu| cpu.brand().trim());
        let cores = std::thread::available_parallelism()?;
        Ok(format!("{device}, driver {driver}; host: {cores} cores of {processor}"))
    }

    /// Empties our pool, so that one case's buffers do not crowd the next.
    pub fn trim(&self) {
        self.opened::<Ours>().inspect(|ours| ours.queue.context().trim_pool());
    }

    fn opened<L: Library>(&self) -> Option<&'static L> {
        self.libraries.borrow().iter().find_map(|any| any.downcast_ref())
    }

    /// The run's one instance of a library, in steady state.
    pub(crate) fn library<L: Library>(&self) -> Result<&'static L> {
        if let Some(open) = self.opened() {
            return Ok(open);
        }
        let library = &*Box::leak(Box::new(L::open(&self.device)?));
        warm_up(library, self.capped(16 * MIB))?;
        self.libraries.borrow_mut().push(library);
        Ok(library)
    }
}

/// Our ring is pinned only as traffic pays for it. Every library gets the traffic that fills it.
fn warm_up(library: &impl Library, bytes: usize) -> Result<()> {
    let mut data = vec![1.0; bytes / size_of::<f32>()];
    let mut buffer = library.create(data.len())?;
    for _ in 0..(192 * MIB).div_ceil(bytes) {
        library.write(&mut buffer, &data)?;
        library.read(&buffer, &mut data)?;
    }
    Ok(())
}
