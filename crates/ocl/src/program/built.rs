//! A built program's handles and what is known of its kernels.

use super::sealed::{Sealed, fingerprint};
use super::{BinaryError, BuildLog, Signature};
use crate::launch::Instance;
use crate::{Context, Device, Result, core};

/// It holds no [`Context`], so a context can keep it.
pub(crate) struct Built {
    /// Sorted by name.
    pub(crate) kernels: Vec<Instance>,
    pub(super) raw: core::Program,
    pub(super) logs: Vec<BuildLog>,
    options: String,
}

impl Built {
    pub(super) fn new(
        context: &Context,
        raw: core::Program,
        options: String,
        logs: Vec<BuildLog>,
        mut signatures: Vec<Signature>,
    ) -> Result<Self> {
        signatures.sort_by(|a, b| a.name().cmp(b.name()));
        let kernels =
            signatures.into_iter().map(|signature| Instance::new(context, &raw, signature));
        Ok(Self { kernels: kernels.collect::<Result<_>>()?, raw, logs, options })
    }

    /// For a program of which only the driver knows anything.
    pub(super) fn inspect(
        context: &Context,
        raw: core::Program,
        options: &str,
        logs: Vec<BuildLog>,
    ) -> Result<Self> {
        let signatures = Signature::all(&raw)?;
        Self::new(context, raw, options.into(), logs, signatures)
    }

    /// Loads one verified binary for each of the context's devices.
    pub(super) fn load(context: &Context, mut sealed: Vec<Sealed<'_>>) -> Result<Self> {
        let (mut binaries, mut logs) = (Vec::new(), Vec::new());
        for (device, sealed) in context.devices().iter().zip(&sealed) {
            let given = fingerprint(device)?;
            if sealed.device != given {
                return Err(
                    BinaryError::OtherDevice { built_for: sealed.device.into(), given }.into()
                );
            }
            binaries.push((&**device, sealed.binary));
            logs.push(BuildLog { device: device.to_string(), text: sealed.log.into() });
        }
        // SAFETY: the seal shows that this driver made these very bytes for this model of device.
        let raw = unsafe { core::Program::with_binaries(context.as_core(), &binaries) }?;
        let first = sealed.swap_remove(0);
        raw.build(context.as_core().devices(), first.options)?;
        Self::new(context, raw, first.options.into(), logs, first.signatures)
    }

    /// The driver's binary for each of the context's `devices`.
    ///
    /// If PoCL gives out a binary before the first launch, it never initialises the program-scope
    /// variables. The binaries of a program that has some therefore come from a second build.
    pub(super) fn get_binaries(&self, devices: &[Device]) -> Result<Vec<Vec<u8>>> {
        let is_affected = |device: &&Device| {
            device.pocl_version().is_some()
                && self.raw.build_global_variable_total_size(device).is_ok_and(|size| size > 0)
        };
        let Some(device) = devices.iter().find(is_affected) else {
            return Ok(self.raw.binaries()?);
        };
        let (context, source) = (self.raw.context()?, self.raw.source()?);
        if source.is_empty() {
            return Err(BinaryError::ProgramScopeVariables { device: device.to_string() }.into());
        }
        let duplicate = core::Program::with_source(&context, &source)?;
        duplicate.build(context.devices(), &self.options)?;
        Ok(duplicate.binaries()?)
    }

    /// A sealed binary for each of the context's `devices`, naming the cache's `key`.
    pub(super) fn seal(&self, devices: &[Device], key: u128) -> Result<Vec<Vec<u8>>> {
        let binaries = self.get_binaries(devices)?;
        let seal = |(n, device): (usize, &Device)| {
            let binary = binaries.get(n).filter(|binary| !binary.is_empty());
            let device = &fingerprint(device)?;
            let binary =
                binary.ok_or_else(|| BinaryError::Unavailable { device: device.clone() })?;
            let signatures = self.kernels.iter().map(|entry| entry.signature.clone()).collect();
            let (options, log) = (&self.options, &self.logs[n].text);
            Ok(Sealed { key, device, options, log, signatures, binary }.to_bytes())
        };
        devices.iter().enumerate().map(seal).collect()
    }
}
