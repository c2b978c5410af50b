//! One decoder for each type of reply.

use std::ffi::CStr;

use super::{Query, Reply};
use crate::handle::Held;
use crate::*;

/// The type of a whole reply.
pub(crate) trait Decode: Sized {
    fn decode(reply: Reply) -> OclCoreResult<Self>;

    fn value(&self) -> InfoValue;

    fn fetch(query: Query) -> OclCoreResult<Self> {
        Self::decode(query.reply(&query.bytes()?))
    }
}

/// A type of known size, which takes one call and no allocation, and can be an item of a list.
pub(crate) trait Fixed: Sized {
    const SIZE: usize;
    /// Whether it is followed, so that half of one is worse than none.
    const IS_HANDLE: bool = false;

    fn read(reply: Reply) -> OclCoreResult<Self>;

    fn view(&self) -> InfoValue;

    fn view_all(items: &[Self]) -> InfoValue {
        InfoValue::List(items.iter().map(Self::view).collect())
    }
}

impl<T: Fixed> Decode for T {
    fn decode(reply: Reply) -> OclCoreResult<Self> {
        T::read(reply)
    }

    fn value(&self) -> InfoValue {
        self.view()
    }

    fn fetch(query: Query) -> OclCoreResult<Self> {
        let mut aligned = [0_u64; 4];
        const { assert!(T::SIZE <= size_of::<[u64; 4]>()) };
        let buffer: &mut [u8] = &mut bytemuck::cast_slice_mut(&mut aligned)[..T::SIZE];
        let len = match query.fill(buffer)? {
            4 if T::IS_HANDLE && buffer[..4] != [0; 4] => 4,
            // Clover and NVIDIA give four bytes for some of these; the zeros after them widen it.
            4 if T::SIZE == 8 && cfg!(target_endian = "little") => 8,
            len => len.min(T::SIZE),
        };
        T::read(query.reply(&buffer[..len]))
    }
}

impl<T: Fixed> Decode for Vec<T> {
    fn decode(reply: Reply) -> OclCoreResult<Self> {
        reply.items(T::SIZE)?.map(T::read).collect()
    }

    fn value(&self) -> InfoValue {
        T::view_all(self)
    }
}

impl<T: Fixed + Copy + Default, const N: usize> Fixed for [T; N] {
    const SIZE: usize = N * T::SIZE;

    fn read(reply: Reply) -> OclCoreResult<Self> {
        let mut items = [T::default(); N];
        for (item, field) in items.iter_mut().zip(reply.fields::<N>(T::SIZE)?) {
            *item = T::read(field)?;
        }
        Ok(items)
    }

    fn view(&self) -> InfoValue {
        T::view_all(self)
    }
}

/// A type that is one C integer: `Type: integer, from the integer, to its view`.
macro_rules! scalar {
    ($($name:ty: $raw:ty, $read:expr, $view:expr $(, $view_all:expr)?;)*) => {$(
        impl Fixed for $name {
            const SIZE: usize = size_of::<$raw>();

            fn read(reply: Reply) -> OclCoreResult<Self> {
                reply.plain::<$raw>().map($read)
            }

            fn view(&self) -> InfoValue {
                let view: fn(Self) -> InfoValue = $view;
                view(*self)
            }

            $(fn view_all(items: &[Self]) -> InfoValue {
                $view_all(items.to_vec())
            })?
        }
    )*};
}

scalar! {
    u8: u8, u8::from, |n| InfoValue::Unsigned(n.into()), InfoValue::Bytes;
    u32: u32, u32::from, |n| InfoValue::Unsigned(n.into());
    u64: u64, u64::from, InfoValue::Unsigned;
    usize: usize, usize::from, |n| InfoValue::Unsigned(n as u64);
    i32: i32, i32::from, |n| InfoValue::Signed(n.into());
    isize: isize, isize::from, |n| InfoValue::Signed(n as i64);
    bool: u32, |n| n != 0, InfoValue::Bool;
    Address: usize, Address, |address| InfoValue::Text(format!("{:#x}", address.0));
    Version: u32, Version::from_raw, |version| InfoValue::Text(version.to_string());
    ExecutionStatus: i32, ExecutionStatus::from_raw, |status| InfoValue::Text(format!("{status:?}"));
}

macro_rules! handles {
    ($($name:ident)*) => {$(
        impl Fixed for $name {
            const SIZE: usize = size_of::<usize>();
            const IS_HANDLE: bool = true;

            fn read(reply: Reply) -> OclCoreResult<Self> {
                let address = Address::read(reply)?;
                if reply.is_from_driver() {
                    // SAFETY: the driver has just named it, on behalf of an object that we hold.
                    return unsafe { Self::from_raw(address.as_ptr()) };
                }
                Self::held(address.0).ok_or_else(|| reply.error(ReplyError::UnknownHandle(address.0)))
            }

            fn view(&self) -> InfoValue {
                Address(self.as_raw().addr()).view()
            }
        }
    )*};
}

handles!(Platform Device Context Queue Program);

/// A handle that may be null.
impl<T: Fixed + Held> Fixed for Option<T> {
    const SIZE: usize = T::SIZE;
    const IS_HANDLE: bool = true;

    fn read(reply: Reply) -> OclCoreResult<Self> {
        // Clover gives no bytes for a null queue.
        let is_null = reply.bytes.is_empty() || reply.plain::<usize>()? == 0;
        (!is_null).then(|| T::read(reply)).transpose()
    }

    fn view(&self) -> InfoValue {
        self.as_ref().map_or(InfoValue::None, T::view)
    }
}

/// The bytes before the first zero, if there is one, with U+FFFD for what is not UTF-8.
pub(super) fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes))
}

impl Decode for String {
    fn decode(reply: Reply) -> OclCoreResult<Self> {
        // A log can quote source or join several strings, so it goes on after a zero byte.
        let text = match reply.query == ProgramBuildInfo::BuildLog.c_name() {
            true => String::from_utf8_lossy(reply.bytes).replace('\0', "\n").into(),
            false => text(reply.bytes),
        };
        // Drivers pad their own text with spaces, but source is the user's.
        let is_source = reply.query == ProgramInfo::Source.c_name();
        Ok(if is_source { &text } else { text.trim() }.to_owned())
    }

    fn value(&self) -> InfoValue {
        InfoValue::Text(self.clone())
    }
}

/// A list of pointers to C strings.
impl Decode for Vec<String> {
    fn decode(reply: Reply) -> OclCoreResult<Self> {
        let follow = |item: Reply| match Address::read(item)? {
            address if item.is_from_driver() && address.0 != 0 => {
                // SAFETY: the driver has just given it, and keeps the string as long as the device.
                Ok(unsafe { CStr::from_ptr(address.as_ptr()) }.to_string_lossy().into_owned())
            }
            _ => Err(item.error(ReplyError::Pointers)),
        };
        reply.items(Address::SIZE)?.map(follow).collect()
    }

    fn value(&self) -> InfoValue {
        InfoValue::List(self.iter().map(String::value).collect())
    }
}

/// A program's binaries: the one query whose buffer holds pointers for the driver to write through.
impl Decode for Vec<Vec<u8>> {
    fn decode(reply: Reply) -> OclCoreResult<Self> {
        reply.bytes.is_empty().then(Vec::new).ok_or(reply.error(ReplyError::Pointers))
    }

    fn value(&self) -> InfoValue {
        InfoValue::List(self.iter().map(Decode::value).collect())
    }

    fn fetch(query: Query) -> OclCoreResult<Self> {
        let sizes: Vec<usize> = query.also(ProgramInfo::BinarySizes).fetch()?;
        let expected = query.also(ProgramInfo::NumDevices).fetch::<u32>()? as usize;
        // PoCL 3.1 leaves out the devices that the program was not built for.
        if sizes.len() != expected {
            return Err(query
                .reply(&[])
                .error(ReplyError::Devices { expected, found: sizes.len() }));
        }
        let mut binaries =
            sizes.into_iter().map(call::room_for).collect::<OclCoreResult<Self>>()?;
        query.fill(&mut binaries.iter_mut().map(Vec::as_mut_ptr).collect::<Vec<_>>())?;
        Ok(binaries)
    }
}
