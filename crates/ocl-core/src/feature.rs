//! What a device may lack.
//!
//! The loader exports every function, and jumps through the driver's table without looking. A
//! driver fills that table only up to its version, and since OpenCL 3.0 may leave out what is
//! optional. So each optional call first checks the version and then the capability.

use std::fmt;

use crate::{Device, ExecCapabilities, OclCoreResult, SvmCapabilities, Version};

/// Something that only some devices have. Ask [`Device::supports`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// The calls of OpenCL 1.1, which every context needs.
    OpenCl11,
    /// The calls of OpenCL 1.2, such as filling and migration.
    OpenCl12,
    /// The mandatory calls of OpenCL 2.0.
    OpenCl20,
    /// The mandatory calls of OpenCL 2.1, such as cloning a kernel.
    OpenCl21,
    /// The mandatory calls of OpenCL 2.2.
    OpenCl22,
    /// The mandatory calls of OpenCL 3.0, such as memory objects with properties.
    OpenCl30,
    /// The mandatory calls of OpenCL 3.1.
    OpenCl31,
    /// Images and samplers.
    Images,
    /// 2D images that share a buffer's storage.
    Images2dFromBuffers,
    /// Kernels that are functions of the host.
    NativeKernels,
    /// Memory objects shared with OpenGL.
    GlSharing,
    /// Events made from OpenGL's fences.
    GlEvents,
    /// Programs from an intermediate language, such as SPIR-V.
    Il,
    /// Splitting the device.
    SubDevices,
    /// Kernels that come with the device.
    BuiltInKernels,
    /// Compiling and linking as separate steps.
    Linker,
    /// `cl_khr_command_buffer`, in a version whose ABI this crate knows.
    CommandBuffers,
    /// Shared virtual memory.
    Svm,
    /// Shared virtual memory that the host uses without mapping it.
    FineGrainSvm,
    /// Atomic operations between the host and a device, on shared virtual memory.
    SvmAtomics,
    /// Pipes.
    Pipes,
    /// Queues that kernels enqueue to.
    DeviceQueues,
    /// Sub-group queries.
    SubGroups,
    /// Reading the device's and the host's clock together.
    Timers,
}

impl Feature {
    pub(crate) const COUNT: usize = Self::Timers as usize + 1;

    /// The first version of OpenCL that can have it, and its name in a sentence.
    const fn facts(self) -> (u32, u32, &'static str) {
        match self {
            Self::OpenCl11 => (1, 1, "OpenCL 1.1"),
            Self::OpenCl12 => (1, 2, "OpenCL 1.2"),
            Self::OpenCl20 => (2, 0, "OpenCL 2.0"),
            Self::OpenCl21 => (2, 1, "OpenCL 2.1"),
            Self::OpenCl22 => (2, 2, "OpenCL 2.2"),
            Self::OpenCl30 => (3, 0, "OpenCL 3.0"),
            Self::OpenCl31 => (3, 1, "OpenCL 3.1"),
            Self::Images => (1, 0, "images"),
            Self::Images2dFromBuffers => (1, 2, "2D images over buffers"),
            Self::NativeKernels => (1, 0, "native kernels"),
            Self::GlSharing => (1, 0, "OpenGL sharing (cl_khr_gl_sharing)"),
            Self::GlEvents => (1, 1, "OpenGL events (cl_khr_gl_event)"),
            Self::Il => (1, 2, "an intermediate language (SPIR-V)"),
            Self::SubDevices => (1, 2, "sub-devices"),
            Self::BuiltInKernels => (1, 2, "built-in kernels"),
            Self::Linker => (1, 2, "a linker"),
            Self::CommandBuffers => (1, 2, "command buffers (cl_khr_command_buffer 0.9 or 1.0)"),
            Self::Svm => (2, 0, "shared virtual memory"),
            Self::FineGrainSvm => (2, 0, "fine-grained shared virtual memory"),
            Self::SvmAtomics => (2, 0, "atomics on shared virtual memory"),
            Self::Pipes => (2, 0, "pipes"),
            Self::DeviceQueues => (2, 0, "device queues"),
            Self::SubGroups => (2, 1, "sub-groups"),
            Self::Timers => (2, 1, "device and host timers"),
        }
    }

    pub(crate) const fn since(self) -> Version {
        let (major, minor, _) = self.facts();
        Version::new(major, minor, 0)
    }

    /// Fails with this feature unless it is `present`.
    pub(crate) fn unless(self, present: bool) -> Result<(), Self> {
        present.ok_or(self)
    }

    /// Asks the driver.
    pub(crate) fn probe(self, device: &Device) -> OclCoreResult<bool> {
        let since = |feature: Self| device.api_version() >= feature.since();
        if !since(self) {
            return Ok(false);
        }
        Ok(match self {
            Self::Images => device.image_support()?,
            Self::Images2dFromBuffers if since(Self::OpenCl20) => {
                device.image_pitch_alignment()? > 0
            }
            Self::Images2dFromBuffers => device.has_extension("cl_khr_image2d_from_buffer")?,
            Self::NativeKernels => {
                device.execution_capabilities()?.contains(ExecCapabilities::NATIVE_KERNEL)
            }
            Self::GlSharing => {
                device.has_extension("cl_khr_gl_sharing")?
                    || device.has_extension("cl_APPLE_gl_sharing")?
            }
            Self::GlEvents => device.has_extension("cl_khr_gl_event")?,
            Self::Il if since(Self::OpenCl21) => !device.il_version()?.is_empty(),
            Self::Il => device.has_extension("cl_khr_il_program")?,
            // NVIDIA's devices allow one sub-device, but no way to make it.
            Self::SubDevices => {
                device.partition_max_sub_devices()? > 0
                    && device.partition_properties()?.iter().any(|way| *way != 0)
            }
            Self::BuiltInKernels => !device.built_in_kernels()?.is_empty(),
            Self::Linker => device.linker_available()?,
            Self::CommandBuffers => crate::command_buffer::has_known_abi(device)?,
            Self::Svm => !device.svm_capabilities()?.is_empty(),
            Self::FineGrainSvm => {
                device.svm_capabilities()?.contains(SvmCapabilities::FINE_GRAIN_BUFFER)
            }
            Self::SvmAtomics => device.svm_capabilities()?.contains(SvmCapabilities::ATOMICS),
            Self::Pipes if since(Self::OpenCl30) => device.pipe_support()?,
            Self::DeviceQueues if since(Self::OpenCl30) => {
                !device.device_enqueue_capabilities()?.is_empty()
            }
            Self::SubGroups => device.max_num_sub_groups()? > 0,
            Self::Timers => device.home().host_timer_resolution()? > 0,
            // The version alone promises the rest.
            _ => true,
        })
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.facts().2)
    }
}
