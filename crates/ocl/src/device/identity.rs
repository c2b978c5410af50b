//! What a device is and where it sits: kind, vendor, UUID and PCI address.

use std::fmt;
use std::str::FromStr;

use crate::{Device, DeviceType, Error, Result, core};

/// The sort of a device. Kinds are ordered best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// An FPGA, DSP or other special device.
    Accelerator,
    /// The host's processor, or a simulator on it.
    Cpu,
}

impl DeviceKind {
    pub(super) fn of(device: &core::Device) -> Self {
        // CPU is asked first because simulators claim every type at once.
        match device.device_type() {
            Ok(bits) if bits.contains(DeviceType::CPU) => Self::Cpu,
            Ok(bits) if bits.contains(DeviceType::GPU) => match device.host_unified_memory() {
                Ok(true) => Self::IntegratedGpu,
                _ => Self::DiscreteGpu,
            },
            _ => Self::Accelerator,
        }
    }

    /// Whether it is a GPU of either sort.
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::DiscreteGpu | Self::IntegratedGpu)
    }

    /// Whether the device works in the host's memory, so that no bus lies between them.
    pub fn shares_host_memory(self) -> bool {
        matches!(self, Self::IntegratedGpu | Self::Cpu)
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::DiscreteGpu => "discrete GPU",
            Self::IntegratedGpu => "integrated GPU",
            Self::Accelerator => "accelerator",
            Self::Cpu => "CPU",
        })
    }
}

/// Who made a device, by its vendor id. Vendors' own strings vary too much to go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the vendors'")]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
    Apple,
    Arm,
    Qualcomm,
    /// Any other, with its id.
    Unknown(u32),
}

impl Vendor {
    /// Each vendor's name and its PCI, Khronos or macOS ids.
    const KNOWN: [(Self, &str, &[u32]); 6] = [
        (Self::Nvidia, "NVIDIA", &[0x10DE, 0x102_2700]),
        (Self::Amd, "AMD", &[0x1002, 0x1022, 0x102_1D00, 0x102_1E00]),
        (Self::Intel, "Intel", &[0x8086, 0x102_4500]),
        (Self::Apple, "Apple", &[0x106B, 0x102_7F00]),
        (Self::Arm, "Arm", &[0x13B5]),
        (Self::Qualcomm, "Qualcomm", &[0x5143]),
    ];

    /// Who made the device. A processor's own word goes before the id, since PoCL 3 gives Intel's
    /// for AMD's.
    pub fn of(device: &Device) -> Self {
        match device.vendor().as_deref() {
            Ok("AuthenticAMD") => Self::Amd,
            Ok("GenuineIntel") => Self::Intel,
            _ => Self::from_id(device.vendor_id().unwrap_or(0)),
        }
    }

    /// The vendor that has this id.
    pub fn from_id(id: u32) -> Self {
        let known = Self::KNOWN.iter().find(|(.., ids)| ids.contains(&id));
        known.map_or(Self::Unknown(id), |(vendor, ..)| *vendor)
    }

    pub(super) fn named(word: &str) -> Option<Self> {
        let known = Self::KNOWN.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(word));
        known.map(|(vendor, ..)| *vendor)
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Unknown(id) = self {
            return f.pad(&format!("{id:#06x}"));
        }
        let known = Self::KNOWN.iter().find(|(vendor, ..)| vendor == self);
        f.pad(known.map_or("", |(_, name, _)| name))
    }
}

/// A device's UUID. It parses from 32 hex digits, with or without hyphens and the `GPU-` that
/// `nvidia-smi` puts in front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid(pub [u8; 16]);

impl Uuid {
    /// The device's UUID, if its driver gives one.
    pub fn of(device: &Device) -> Option<Self> {
        device.uuid().ok().filter(|bytes| *bytes != [0; 16]).map(Self)
    }
}

impl FromStr for Uuid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let digits = lower.trim_prefix("gpu-").replace('-', "");
        let number = hex(&digits).filter(|_| digits.len() == 32);
        let error = || Error::Parse { text: text.into(), expected: "a UUID of 32 hex digits" };
        number.map(|number| Self(number.to_be_bytes())).ok_or_else(error)
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let d = format!("{:032x}", u128::from_be_bytes(self.0));
        f.pad(&[&d[..8], &d[8..12], &d[12..16], &d[16..20], &d[20..]].join("-"))
    }
}

/// Where a device sits on the PCI bus. It parses from `[domain:]bus:device.function` in hex, as
/// `lspci`, `nvidia-smi` and `clinfo` print it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are PCI's")]
pub struct PciAddress {
    pub domain: u32,
    pub bus: u8,
    pub device: u8,
    pub function: u8,
}

impl PciAddress {
    /// The device's address, if its driver gives one.
    pub fn of(device: &Device) -> Option<Self> {
        let khr = || {
            let at = device.pci_bus_info_khr().ok()?;
            Self::new([at.domain, at.bus, at.device, at.function].map(Into::into))
        };
        let nvidia = || {
            let (bus, slot) = (device.pci_bus_id_nv().ok()?, device.pci_slot_id_nv().ok()?);
            Self::new([device.pci_domain_id_nv().unwrap_or(0), bus, slot, 0].map(Into::into))
        };
        let amd = || {
            let at = device.topology_amd().ok()?;
            Self::new([0, at.bus, at.device, at.function].map(Into::into))
        };
        khr().or_else(nvidia).or_else(amd)
    }

    fn new([domain, bus, device, function]: [u128; 4]) -> Option<Self> {
        Some(Self {
            domain: domain.try_into().ok()?,
            bus: bus.try_into().ok()?,
            device: device.try_into().ok()?,
            function: function.try_into().ok()?,
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let (slot, function) = text.trim_prefix("pci-e,").trim().split_once('.')?;
        let (rest, device) = slot.rsplit_once(':')?;
        let (domain, bus) = rest.split_once(':').unwrap_or(("0", rest));
        Self::new([hex(domain)?, hex(bus)?, hex(device)?, hex(function)?])
    }
}

impl FromStr for PciAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let error =
            || Error::Parse { text: text.into(), expected: "a PCI address like 0000:01:00.0" };
        Self::parse(&text.trim().to_ascii_lowercase()).ok_or_else(error)
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { domain, bus, device, function } = self;
        f.pad(&format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}"))
    }
}

fn hex(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
