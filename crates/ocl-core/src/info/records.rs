//! Replies with more than one part, and addresses.

use super::decode::text;
use super::{Decode, Fixed, Reply};
use crate::{ChannelOrder, ChannelType, ImageFormat, InfoValue, OclCoreResult, Version, sys};

/// A pointer or memory handle in a reply, kept as a number: nothing says that it is still valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address(pub usize);

impl Address {
    /// The address as a pointer, which may be null.
    pub fn as_ptr<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    /// Checks that this, the context of some object, is the `expected` one.
    pub(crate) fn expect_context(self, expected: Self) -> OclCoreResult<()> {
        (self == expected).ok_or(crate::Error::MixedContexts)
    }
}

/// An extension, feature or language with its version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NameVersion {
    /// Such as `cl_khr_fp64`.
    pub name: String,
    /// The version that the driver has.
    pub version: Version,
}

impl Fixed for NameVersion {
    const SIZE: usize = size_of::<sys::cl_name_version>();

    fn read(reply: Reply) -> OclCoreResult<Self> {
        let (version, name) =
            reply.bytes.split_first_chunk().ok_or(reply.wrong_size(Self::SIZE))?;
        Ok(Self {
            name: text(name).into_owned(),
            version: Version::from_raw(u32::from_ne_bytes(*version)),
        })
    }

    fn view(&self) -> InfoValue {
        InfoValue::Record(vec![("name", self.name.value()), ("version", self.version.view())])
    }
}

/// A device's PCI address, `domain:bus:device.function`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PciBusInfo {
    /// The first part.
    pub domain: u32,
    /// The second part.
    pub bus: u32,
    /// The third part.
    pub device: u32,
    /// The last part.
    pub function: u32,
}

/// Which integer dot products a device does in hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DotProductAcceleration {
    /// Of two signed vectors.
    pub signed: bool,
    /// Of two unsigned vectors.
    pub unsigned: bool,
    /// Of one of each.
    pub mixed: bool,
    /// Of two signed vectors, added with saturation.
    pub saturating_signed: bool,
    /// Of two unsigned vectors, added with saturation.
    pub saturating_unsigned: bool,
    /// Of one of each, added with saturation.
    pub saturating_mixed: bool,
}

/// A C struct whose fields each take four bytes.
macro_rules! record {
    ($name:ident { $($field:ident: $kind:ty),* }) => {
        impl Fixed for $name {
            const SIZE: usize = 0 $(+ <$kind>::SIZE)*;

            fn read(reply: Reply) -> OclCoreResult<Self> {
                let [$($field),*] = reply.fields(4)?;
                Ok(Self { $($field: Fixed::read($field)?),* })
            }

            fn view(&self) -> InfoValue {
                InfoValue::Record(vec![$((stringify!($field), self.$field.view())),*])
            }
        }
    };
}

record!(ImageFormat { order: ChannelOrder, channel_type: ChannelType });
record!(PciBusInfo { domain: u32, bus: u32, device: u32, function: u32 });
record!(DotProductAcceleration {
    signed: bool,
    unsigned: bool,
    mixed: bool,
    saturating_signed: bool,
    saturating_unsigned: bool,
    saturating_mixed: bool
});

/// The PCI address that AMD's drivers give, which has no domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TopologyAmd {
    /// The first part of `bus:device.function`.
    pub bus: u8,
    /// The second part.
    pub device: u8,
    /// The last part.
    pub function: u8,
}

impl Fixed for TopologyAmd {
    const SIZE: usize = 24;

    fn read(reply: Reply) -> OclCoreResult<Self> {
        const PCIE: u32 = 1;
        let [kind, .., last] = reply.fields::<6>(4)?;
        let [_, bus, device, function] = last.plain()?;
        match kind.plain()? {
            PCIE => Ok(Self { bus, device, function }),
            other => Err(reply.error(crate::ReplyError::UnknownValue(other.into()))),
        }
    }

    fn view(&self) -> InfoValue {
        let parts = [("bus", self.bus), ("device", self.device), ("function", self.function)];
        InfoValue::Record(parts.map(|(name, part)| (name, part.view())).into())
    }
}
