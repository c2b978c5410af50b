//! Limits on who may read and write a memory object.

use crate::core::{Feature, MemFlags};
use crate::{Device, Error, Result};

/// What kernels may do with a buffer or image. Copies and fills are always allowed.
///
/// A launch that could break the limit is refused: a read-only buffer goes only to a `const`
/// parameter, and a write-only one only as [`Overwrite`](crate::Overwrite).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are OpenCL's")]
pub enum KernelAccess {
    #[default]
    ReadWrite,
    ReadOnly,
    WriteOnly,
}

/// What the host may do with a buffer or image, by transfers and maps. Copies and fills are always
/// allowed. Any limit needs OpenCL 1.2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are OpenCL's")]
pub enum HostAccess {
    #[default]
    ReadWrite,
    ReadOnly,
    WriteOnly,
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rights {
    pub(crate) kernel: KernelAccess,
    pub(crate) host: HostAccess,
}

const KERNEL_FLAGS: [(KernelAccess, MemFlags); 3] = [
    (KernelAccess::ReadWrite, MemFlags::READ_WRITE),
    (KernelAccess::ReadOnly, MemFlags::READ_ONLY),
    (KernelAccess::WriteOnly, MemFlags::WRITE_ONLY),
];

const HOST_FLAGS: [(HostAccess, MemFlags); 4] = [
    (HostAccess::ReadWrite, MemFlags::empty()),
    (HostAccess::ReadOnly, MemFlags::HOST_READ_ONLY),
    (HostAccess::WriteOnly, MemFlags::HOST_WRITE_ONLY),
    (HostAccess::None, MemFlags::HOST_NO_ACCESS),
];

impl Rights {
    pub(crate) fn of(flags: MemFlags) -> Self {
        fn find<A: Copy + Default>(table: &[(A, MemFlags)], flags: MemFlags) -> A {
            table.iter().find(|row| flags.intersects(row.1)).map_or_default(|row| row.0)
        }
        Self { kernel: find(&KERNEL_FLAGS, flags), host: find(&HOST_FLAGS, flags) }
    }

    /// The flags for a new memory object on `device`.
    pub(crate) fn flags(self, device: &Device) -> Result<MemFlags> {
        if self.host != HostAccess::ReadWrite {
            device.require(Feature::OpenCl12, "a limit on the host's access")?;
        }
        Ok(KERNEL_FLAGS[self.kernel as usize].1 | HOST_FLAGS[self.host as usize].1)
    }

    /// Refuses a transfer or map that needs more than the host has. Not every driver would.
    #[inline]
    pub(crate) fn check_host(self, needed: HostAccess) -> Result<()> {
        if self.host == HostAccess::ReadWrite || self.host == needed {
            Ok(())
        } else {
            Err(Error::HostAccess { allowed: self.host, needed })
        }
    }
}

/// The methods that `BufferBuilder` and `ImageBuilder` share, on their field `rights`.
macro_rules! rights_methods {
    () => {
        /// Limits what kernels may do with it.
        pub fn kernel_access(mut self, access: crate::KernelAccess) -> Self {
            self.rights.kernel = access;
            self
        }

        /// Limits what the host may do with it.
        pub fn host_access(mut self, access: crate::HostAccess) -> Self {
            self.rights.host = access;
            self
        }
    };
}
pub(crate) use rights_methods;
