//! The sealed format that [`Program::binaries`](crate::Program::binaries) and the cache share.
//!
//! Drivers crash on damaged binaries, so nothing reaches one unverified. `docs/architecture.md` has the
//! layout. Users store these bytes: every version must open in every later release.

use xxhash_rust::xxh3::xxh3_128;

use super::{Parameter, ParameterKind, Resolved, Signature};
use crate::{Device, Result};

const MAGIC: &[u8; 8] = b"OCLSEAL\n";
const VERSION: u32 = 1;

/// A kind is stored as its position here, so this list may only grow at its end.
const KINDS: [ParameterKind; 11] = {
    use ParameterKind::*;
    [
        Unknown,
        Value,
        Global,
        GlobalConst,
        Constant,
        Local,
        ReadImage,
        WriteImage,
        ReadWriteImage,
        Sampler,
        Other,
    ]
};

/// Why a sealed binary was refused, or could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum BinaryError {
    /// The bytes are something else, such as a bare driver binary.
    #[error("the bytes are not a sealed program binary; make one with `Program::binaries`")]
    NotSealed,
    /// A later release made it.
    #[error("the sealed binary has format version {0}, but this release reads up to {VERSION}")]
    NewerFormat(u32),
    /// It was cut short or altered.
    #[error("the sealed binary is damaged (cut short or altered); build it again from source")]
    Damaged,
    /// It is for another model of device, or another driver.
    #[error("the binary was built for {built_for:?}, not {given:?}; build it again from source")]
    OtherDevice { built_for: String, given: String },
    /// The driver does not give out a binary.
    #[error("the driver gives no binary for {device:?}")]
    Unavailable { device: String },
    /// Giving out the binary would make PoCL skip the initialisation of program-scope variables.
    #[error(
        "PoCL would corrupt the program-scope variables on {device:?} by giving out a binary; build the program from source in one step"
    )]
    ProgramScopeVariables { device: String },
}

/// Names the model of `device` and its driver: what a binary is good for.
pub(super) fn fingerprint(device: &Device) -> Result<String> {
    let platform = device.platform()?;
    Ok([
        device.name()?,
        device.version()?,
        device.driver_version()?,
        platform.name()?,
        platform.version()?,
    ]
    .join(" | "))
}

/// One device's binary, with all that the driver forgets about it.
#[derive(Debug, PartialEq)]
pub(super) struct Sealed<'a> {
    /// The cache's key for the program; 0 outside the cache.
    pub(super) key: u128,
    pub(super) device: &'a str,
    pub(super) options: &'a str,
    pub(super) log: &'a str,
    pub(super) signatures: Vec<Signature>,
    pub(super) binary: &'a [u8],
}

impl<'a> Sealed<'a> {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut body = Writer(self.key.to_le_bytes().into());
        for text in [self.device, self.options, self.log] {
            body.bytes(text);
        }
        body.number(self.signatures.len());
        self.signatures.iter().for_each(|signature| body.signature(signature));
        body.bytes(self.binary);
        [MAGIC, &VERSION.to_le_bytes()[..], &xxh3_128(&body.0).to_le_bytes(), &body.0].concat()
    }

    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, BinaryError> {
        let mut reader = Reader(bytes.strip_prefix(MAGIC).ok_or(BinaryError::NotSealed)?);
        match reader.array().map(u32::from_le_bytes) {
            Some(VERSION) => reader.sealed().ok_or(BinaryError::Damaged),
            Some(version) if version > VERSION => Err(BinaryError::NewerFormat(version)),
            _ => Err(BinaryError::Damaged),
        }
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: usize) {
        self.0.extend((number as u64).to_le_bytes());
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len());
        self.0.extend(bytes.as_ref());
    }

    fn signature(&mut self, signature: &Signature) {
        self.bytes(&signature.name);
        self.number(signature.is_splittable.into());
        self.number(signature.parameters.len());
        for parameter in &signature.parameters {
            self.bytes(&parameter.name);
            self.bytes(&parameter.type_name);
            self.number(KINDS.iter().position(|kind| *kind == parameter.kind).unwrap_or(0));
            let (class, size) = match parameter.resolved {
                Resolved::Unknown | Resolved::Builtin(_) => (0, 0),
                Resolved::Number { size, is_float } => (1 + usize::from(is_float), size),
                Resolved::Aggregate { size } => (3, size),
            };
            self.number(class);
            self.number(size);
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn number(&mut self) -> Option<usize> {
        u64::from_le_bytes(self.array()?).try_into().ok()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let len = self.number()?;
        self.0.split_off(..len)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn sealed(&mut self) -> Option<Sealed<'a>> {
        let checksum = u128::from_le_bytes(self.array()?);
        (checksum == xxh3_128(self.0)).then_some(())?;
        Some(Sealed {
            key: u128::from_le_bytes(self.array()?),
            device: self.text()?,
            options: self.text()?,
            log: self.text()?,
            signatures: self.list(Self::signature)?,
            binary: self.bytes()?,
        })
    }

    fn signature(&mut self) -> Option<Signature> {
        let (name, is_splittable) = (self.text()?.into(), self.number()? == 1);
        Some(Signature { name, is_splittable, parameters: self.list(Self::parameter)? })
    }

    fn parameter(&mut self) -> Option<Parameter> {
        let mut parameter = Parameter::new(self.text()?, self.text()?, *KINDS.get(self.number()?)?);
        match (self.number()?, self.number()?) {
            (0, _) => {}
            (class @ (1 | 2), size) => {
                parameter.resolved = Resolved::Number { size, is_float: class == 2 }
            }
            (_, size) => parameter.resolved = Resolved::Aggregate { size },
        }
        Some(parameter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Sealed<'static> {
        let probed =
            |name, kind, resolved| Parameter { resolved, ..Parameter::new("p", name, kind) };
        let mut parameters = Vec::from(KINDS.map(|kind| Parameter::new("x", "float4*", kind)));
        parameters.push(probed(
            "real",
            ParameterKind::Value,
            Resolved::Number { size: 8, is_float: true },
        ));
        parameters.push(probed(
            "limb",
            ParameterKind::Value,
            Resolved::Number { size: 4, is_float: false },
        ));
        parameters.push(probed("Point*", ParameterKind::Global, Resolved::Aggregate { size: 32 }));
        let signatures = vec![Signature { name: "k".into(), parameters, is_splittable: true }];
        Sealed {
            key: 7,
            device: "Gerät | 1.2",
            options: "-w",
            log: "a warning",
            signatures,
            binary: b"\0code",
        }
    }

    #[test]
    fn a_stored_version_1_opens_whole() {
        assert_eq!(Sealed::open(include_bytes!("sealed-v1.bin")), Ok(sample()));
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let bytes = sample().to_bytes();
        assert_eq!(Sealed::open(&bytes), Ok(sample()));
        for at in 0..bytes.len() {
            assert!(Sealed::open(&bytes[..at]).is_err(), "cut at {at}");
            for bit in 0..8 {
                let mut altered = bytes.clone();
                altered[at] ^= 1 << bit;
                assert!(Sealed::open(&altered).is_err(), "bit {bit} of byte {at}");
            }
        }
    }
}
