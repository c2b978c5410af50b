//! The argument of a `global` or `constant` pointer.

use std::path::Path;

use gpu_tools::ocl::{Arg, Buffer, Builtin, Pod, Session};

use super::element::{Element, dispatch_scalar};
use super::npy::{self, Layout};
use crate::Failure;
use crate::number::parse_dimensions;

/// A buffer, with what each run must find in it.
pub struct Array {
    pub element: Element,
    pub layout: Layout,
    pub buffer: Buffer<u8>,
    /// `None` for zeros.
    initial: Option<Vec<u8>>,
}

impl Array {
    /// `value` is `zeros:SHAPE` or the path of a `.npy` file.
    pub fn new(
        session: &Session,
        element: Element,
        builtin: Builtin,
        value: &str,
    ) -> Result<Self, Failure> {
        let parameter = &element.parameter;
        let usage = |reason| Failure::Usage(format!("`{parameter}` cannot be {value:?}: {reason}"));
        let (layout, initial) = match value.strip_prefix("zeros:") {
            Some(shape) => {
                let mut shape = parse_dimensions(shape).map_err(|reason| {
                    usage(format!("{reason}, so {shape:?} is no shape like 1024 or 64x64"))
                })?;
                let (size, scalar) = (element.get_allocation_size()?, builtin.scalar);
                if !size.is_multiple_of(scalar.size()) {
                    let name = scalar.name();
                    return Err(usage(format!("{size} bytes are not made of {name}; use uchar")));
                }
                shape.extend(Some((size / scalar.size()) as u64).filter(|count| *count > 1));
                (Layout::new(scalar, shape), None)
            }
            None => {
                let path = Path::new(value);
                let (layout, data) = npy::read(path).map_err(|error| Failure::at(path, error))?;
                check_fit(&layout, data.len(), &element, builtin)
                    .map_err(|reason| Failure::at(path, reason))?;
                (layout, Some(data))
            }
        };
        let overflow = || usage("its size in bytes is out of range for size_t".into());
        let buffer = Buffer::zeros(session, layout.bytes().ok_or_else(overflow)?)
            .map_err(|error| Failure::Job(format!("`{parameter}`: {error}")))?;
        Ok(Self { element, layout, buffer, initial })
    }

    pub fn get_name(&self) -> &str {
        self.element.parameter.name()
    }

    /// Its length in elements of the parameter's type.
    pub fn count_elements(&self) -> Result<usize, Failure> {
        Ok(self.buffer.len() / self.element.get_size()?)
    }

    /// Restores the initial contents, and gives the buffer as an argument.
    pub fn reset_buffer(&mut self) -> Result<Arg, Failure> {
        fn cast_buffer<T: Pod>(bytes: &Buffer<u8>) -> Result<Arg, Failure> {
            Ok(Arg::from(&bytes.cast::<T>()?))
        }
        match &self.initial {
            Some(data) => self.buffer.write(data)?,
            None => self.buffer.fill(0)?,
        }
        dispatch_scalar!(self.layout.scalar, cast_buffer(&self.buffer))
    }
}

/// Values are never converted: that would round, and change what the output file holds.
fn check_fit(
    layout: &Layout,
    byte_count: usize,
    element: &Element,
    builtin: Builtin,
) -> Result<(), String> {
    let (parameter, shape) = (&element.parameter, &layout.shape);
    // A file has its own size, so it can be passed where the element's is unknown.
    let size = element.get_size().unwrap_or(builtin.size());
    let scalar_count = size.div_ceil(builtin.scalar.size()) as u64;
    let straddles = |row_len: &u64| {
        !row_len.is_multiple_of(scalar_count) && !scalar_count.is_multiple_of(*row_len)
    };
    if layout.scalar != builtin.scalar {
        let (actual, expected) = (layout.dtype(), Layout::new(builtin.scalar, Vec::new()).dtype());
        Err(format!(
            "it holds {actual}, but `{parameter}` needs {expected}; \
             save it with `.astype(\"{expected}\")`"
        ))
    } else if builtin.lanes == 3 && shape.last() != Some(&4) {
        Err(format!("a {builtin} has the room of four numbers, so the last axis must be 4 long"))
    } else if !byte_count.is_multiple_of(size) {
        Err(format!("its shape {shape:?} does not make whole elements for `{parameter}`"))
    } else if let Some(row_len) = layout.get_row_len().filter(straddles) {
        Err(format!(
            "its rows have {row_len} numbers, but an element of `{parameter}` has {scalar_count}, \
             padding included; pad the rows, or save it with `.ravel()` if elements span rows"
        ))
    } else {
        Ok(())
    }
}
