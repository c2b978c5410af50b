//! Programs that come without source. None is cached, and arguments are checked only as far as
//! the driver knows the kernels' signatures.

use super::Built;
use super::build::{report, run_compiler};
use crate::core::{self, Feature};
use crate::{Context, Error, Pod, Program, Result, Status};

/// The value of one specialisation constant of a SPIR-V module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecConstant {
    id: u32,
    bytes: Vec<u8>,
}

impl SpecConstant {
    /// Gives the constant with this `SpecId` a value of its own type; for a `bool`, a `u8`.
    pub fn new(id: u32, value: impl Pod) -> Self {
        Self { id, bytes: bytemuck::bytes_of(&value).into() }
    }
}

impl Program {
    /// Builds a module of SPIR-V, or of another intermediate language that the devices know.
    ///
    /// # Safety
    ///
    /// `module` is valid. Drivers need not check that, and may crash.
    #[doc(alias("clCreateProgramWithIL", "clSetProgramSpecializationConstant"))]
    pub unsafe fn from_il(
        context: &Context,
        module: &[u8],
        constants: &[SpecConstant],
        options: &str,
    ) -> Result<Self> {
        context.require(Feature::Il, "clCreateProgramWithIL")?;
        // SAFETY: the caller's promise.
        let raw = unsafe { core::Program::with_il(context.as_core(), module) }?;
        for SpecConstant { id, bytes } in constants {
            raw.set_specialization_constant(*id, bytes).map_err(|error| match error.status() {
                Some(Status::INVALID_SPEC_ID | Status::INVALID_VALUE) => {
                    Error::NoSuchConstant { id: *id, bytes: bytes.len() }
                }
                _ => error.into(),
            })?;
        }
        Self::build_raw(context, raw, options)
    }

    /// Loads one bare binary for each of the context's devices, as an offline compiler or
    /// [`driver_binaries`](Self::driver_binaries) gives them, with the options that they were built
    /// with. For binaries of your own, the sealed [`binaries`](Self::binaries) are safe.
    ///
    /// # Safety
    ///
    /// Each binary is whole, and is for its device and driver. Drivers do not check, and crash.
    #[doc(alias = "clCreateProgramWithBinary")]
    pub unsafe fn from_driver_binaries(
        context: &Context,
        binaries: &[impl AsRef<[u8]>],
        options: &str,
    ) -> Result<Self> {
        let devices = context.as_core().devices();
        if binaries.len() != devices.len() {
            return Err(Error::LengthMismatch { expected: devices.len(), given: binaries.len() });
        }
        let binaries: Vec<_> = devices.iter().zip(binaries.iter().map(AsRef::as_ref)).collect();
        // SAFETY: the caller's promise.
        let raw = unsafe { core::Program::with_binaries(context.as_core(), &binaries) }?;
        Self::build_raw(context, raw, options)
    }

    /// The driver's own binary for each of the context's devices, with no seal. NVIDIA's is PTX.
    pub fn driver_binaries(&self) -> Result<Vec<Vec<u8>>> {
        self.built().get_binaries(self.context().devices())
    }

    /// A program of kernels that come with all of the context's devices, which list them in
    /// [`built_in_kernels`](core::Device::built_in_kernels).
    #[doc(alias = "clCreateProgramWithBuiltInKernels")]
    pub fn built_in(context: &Context, names: &[&str]) -> Result<Self> {
        context.require(Feature::BuiltInKernels, "clCreateProgramWithBuiltInKernels")?;
        for device in context.devices() {
            let listed = device.built_in_kernels()?;
            let kernels: Vec<String> = listed.split(';').map(|name| name.trim().into()).collect();
            if let Some(name) = names.iter().find(|name| !kernels.iter().any(|k| k == *name)) {
                return Err(Error::NoSuchKernel { name: (*name).into(), kernels });
            }
        }
        let devices = context.as_core().devices();
        let raw = core::Program::with_built_in_kernels(context.as_core(), devices, names)?;
        // OpenCL forbids building such a program, but PoCL requires it.
        let result = match raw.build(devices, "") {
            Err(error) if error.status() == Some(Status::INVALID_OPERATION) => Ok(()),
            result => result,
        };
        let logs = report(context, &raw, result, "", str::to_owned)?;
        Ok(Self::new(context, Built::inspect(context, raw, "", logs)?.into(), None))
    }

    fn build_raw(context: &Context, raw: core::Program, options: &str) -> Result<Self> {
        let logs = run_compiler(context, &raw, options, str::to_owned)?;
        Ok(Self::new(context, Built::inspect(context, raw, options, logs)?.into(), None))
    }
}
