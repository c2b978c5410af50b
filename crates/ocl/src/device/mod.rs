//! Platforms and devices, and choosing among them.

mod identity;
mod limits;
mod platform;
mod selector;

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

pub use identity::{DeviceKind, PciAddress, Uuid, Vendor};
pub use limits::Limits;
pub use platform::Platform;
pub use selector::Selector;

use crate::Result;
use crate::core::{self, Feature, Partition};

/// A GPU, CPU or accelerator.
///
/// It dereferences to [`core::Device`], which has a getter for every query.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    raw: core::Device,
    kind: DeviceKind,
    limits: Limits,
}

/// Two clocks at one moment, for putting [`Times`](crate::Times) on the host's timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clocks {
    /// The clock that times the device's commands.
    pub device: Duration,
    /// The host's, as [`host_timer`](core::Device::host_timer) reads it.
    pub host: Duration,
}

impl Device {
    /// The devices of every platform that works, in the drivers' order. Empty if there is no
    /// OpenCL library or driver.
    pub fn all() -> Result<Vec<Self>> {
        let platforms = Platform::all()?;
        Ok(platforms.iter().flat_map(Platform::devices_if_working).collect())
    }

    /// The device's name.
    pub fn name(&self) -> Result<String> {
        Ok(self.0.raw.name()?)
    }

    /// What sort of device it is.
    pub fn kind(&self) -> DeviceKind {
        self.0.kind
    }

    /// The limits that allocations and launches are checked against.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Splits the device's compute units into devices of their own.
    #[doc(alias = "clCreateSubDevices")]
    pub fn partition(&self, partition: Partition<'_>) -> Result<Vec<Self>> {
        Ok(self.0.raw.partition(partition)?.into_iter().map(Self::from).collect())
    }

    /// Reads the device's and the host's clock together.
    #[doc(alias = "clGetDeviceAndHostTimer")]
    pub fn clocks(&self) -> Result<Clocks> {
        let (device, host) = self.device_and_host_timer()?;
        Ok(Clocks { device: Duration::from_nanos(device), host: Duration::from_nanos(host) })
    }

    /// Whether the faults of NVIDIA's driver need working around.
    pub(crate) fn is_nvidia(&self) -> bool {
        self.vendor_id().map(Vendor::from_id) == Ok(Vendor::Nvidia)
    }

    pub(crate) fn is_oclgrind(&self) -> bool {
        self.platform().and_then(|platform| platform.name()).is_ok_and(|name| name == "Oclgrind")
    }

    /// The major version of the driver, if that is PoCL.
    pub(crate) fn pocl_version(&self) -> Option<u32> {
        let is_pocl = self.platform().ok()?.name().ok()? == "Portable Computing Language";
        self.driver_version().ok().filter(|_| is_pocl)?.split('.').next()?.parse().ok()
    }

    /// Refuses `function` unless the device has what that `needs`.
    pub(crate) fn require(&self, needs: Feature, function: &'static str) -> Result<()> {
        Ok(self.supports(needs).ok_or(core::Error::Unsupported { function, needs })?)
    }
}

impl From<core::Device> for Device {
    fn from(raw: core::Device) -> Self {
        let (kind, limits) = (DeviceKind::of(&raw), Limits::of(&raw));
        Self(Arc::new(Inner { raw, kind, limits }))
    }
}

impl Deref for Device {
    type Target = core::Device;

    fn deref(&self) -> &core::Device {
        &self.0.raw
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.0.raw == other.0.raw
    }
}

impl Eq for Device {}

impl std::hash::Hash for Device {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.raw.hash(state);
    }
}

/// The name.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name().as_deref().unwrap_or("unnamed device"))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self}, {})", self.kind())
    }
}
