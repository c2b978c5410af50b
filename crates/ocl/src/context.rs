//! Contexts, and all that their queues share.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, OnceLock, Weak};

use crate::memory::Pool;
use crate::order::{Ledger, Retired};
use crate::program::KeyedPrograms;
use crate::sync::lock;
use crate::transfer::Ring;
use crate::{Device, Error, Result, core};

/// Devices of one platform, with the memory and the programs that they share.
///
/// The buffer pool, the pinned ring and the order of commands belong to the context. Clones are
/// the same context, and whatever was made in it keeps it alive. Dropping the last of those waits
/// for the commands that are still running.
#[derive(Clone)]
pub struct Context(Arc<Inner>);

/// Fields drop in order: `retired` waits for all work before anything that it uses goes.
pub(crate) struct Inner {
    pub(crate) retired: Retired,
    pub(crate) ring: Ring,
    pub(crate) programs: Mutex<KeyedPrograms>,
    pub(crate) shared: Mutex<Shared>,
    /// Signalled whenever a lease ends.
    pub(crate) lease_ended: Condvar,
    service: OnceLock<core::Queue>,
    devices: Vec<Device>,
    raw: core::Context,
}

/// What the context's one lock guards. Kernel arguments are set under it too.
pub(crate) struct Shared {
    pub(crate) ledger: Ledger,
    pub(crate) pool: Pool,
}

pub(crate) struct WeakContext(Weak<Inner>);

impl WeakContext {
    pub(crate) fn upgrade(&self) -> Option<Context> {
        self.0.upgrade().map(Context)
    }
}

/// A driver's context has one `Context`, or two ledgers would order the same memory.
static LIVE: Mutex<Vec<(usize, Weak<Inner>)>> = Mutex::new(Vec::new());

impl Context {
    /// A context for these devices, which must be of one platform.
    #[doc(alias = "clCreateContext")]
    pub fn new(devices: &[Device]) -> Result<Self> {
        let devices: Vec<core::Device> = devices.iter().map(|device| (**device).clone()).collect();
        Ok(core::Context::new(&devices, &[])?.into())
    }

    /// The context's devices.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// The handle of the layer below.
    pub fn as_core(&self) -> &core::Context {
        &self.0.raw
    }

    pub(crate) fn inner(&self) -> &Inner {
        &self.0
    }

    /// A handle that does not keep the context alive.
    pub(crate) fn downgrade(&self) -> WeakContext {
        WeakContext(Arc::downgrade(&self.0))
    }

    /// Every context of the process.
    pub(crate) fn all() -> Vec<Self> {
        lock(&LIVE).iter().filter_map(|(_, inner)| inner.upgrade().map(Self)).collect()
    }

    /// A queue for the library's own commands, which must not wait behind the user's. It touches
    /// no memory that the ledger knows.
    pub(crate) fn service_queue(&self) -> Result<&core::Queue> {
        if let Some(queue) = self.0.service.get() {
            return Ok(queue);
        }
        let best = self.devices().iter().min_by_key(|device| device.kind());
        let device = best.ok_or(Error::NoDevice { platforms: Vec::new() })?;
        let queue = core::Queue::new(&self.0.raw, device, core::QueueProperties::empty())?;
        Ok(self.0.service.get_or_init(|| queue))
    }

    pub(crate) fn index_of(&self, device: &Device) -> Result<usize> {
        let index = self.devices().iter().position(|known| known == device);
        index.ok_or_else(|| Error::OtherDevice { device: device.to_string() })
    }

    /// Refuses `function` unless every device has what that `needs`.
    pub(crate) fn require(&self, needs: core::Feature, function: &'static str) -> Result<()> {
        self.devices().iter().try_for_each(|device| device.require(needs, function))
    }

    /// Refuses `what`, which belongs to `other`, unless that is this context.
    pub(crate) fn check_owns(&self, other: &Self, what: &'static str) -> Result<()> {
        (self == other).ok_or(Error::OtherContext { what })
    }
}

/// The `Context` that already wraps this one, or else a new wrapper.
impl From<core::Context> for Context {
    fn from(raw: core::Context) -> Self {
        let address = raw.as_raw().addr();
        let mut live = lock(&LIVE);
        live.retain(|(_, inner)| inner.strong_count() > 0);
        let known =
            live.iter().filter(|(at, _)| *at == address).find_map(|(_, inner)| inner.upgrade());
        Self(known.unwrap_or_else(|| {
            let devices: Vec<Device> = raw.devices().iter().cloned().map(Device::from).collect();
            let inner = Arc::new(Inner {
                retired: Retired::default(),
                ring: Ring::default(),
                programs: Mutex::default(),
                shared: Mutex::new(Shared { ledger: Ledger::default(), pool: Pool::new(&devices) }),
                lease_ended: Condvar::new(),
                service: OnceLock::new(),
                devices,
                raw,
            });
            live.push((address, Arc::downgrade(&inner)));
            inner
        }))
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(&self.devices()).finish()
    }
}
