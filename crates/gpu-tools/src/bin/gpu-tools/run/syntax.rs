//! The pieces of `run`'s command line.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use gpu_tools::ocl::{Builtin, Dims};

use crate::number::{parse_dimensions, parse_number};

/// `NAME=VALUE` or `NAME:TYPE=VALUE`.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub annotation: Option<Annotation>,
    pub value: String,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
        let (name, annotation) = match name.split_once(':') {
            Some((name, annotation)) => (name, Some(annotation.parse()?)),
            None => (name, None),
        };
        Ok(Self { name: name.into(), annotation, value: value.into() })
    }
}

/// What a typedef or struct is made of: `float`, or `float[4]` to state its size too.
#[derive(Clone, Copy)]
pub struct Annotation {
    pub builtin: Builtin,
    /// The size in bytes of the whole of `float[4]`.
    pub size: Option<usize>,
}

impl FromStr for Annotation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let array = text.strip_suffix(']').and_then(|text| text.split_once('['));
        let name = array.map_or(text, |(name, _)| name);
        let builtin = Builtin::named(name)
            .ok_or_else(|| format!("`{name}` is no scalar or vector type of OpenCL C"))?;
        let compute_size = |(_, count)| {
            let size = builtin.size().checked_mul(parse_number::<NonZeroUsize>(count)?.get());
            size.ok_or_else(|| format!("the size of `{text}` is out of range for size_t"))
        };
        Ok(Self { builtin, size: array.map(compute_size).transpose()? })
    }
}

/// `NAME=FILE`.
#[derive(Clone)]
pub struct Destination {
    pub name: String,
    pub path: PathBuf,
}

impl FromStr for Destination {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, path) = text.split_once('=').ok_or("expected NAME=FILE")?;
        Ok(Self { name: name.into(), path: path.into() })
    }
}

/// A size in one to three dimensions, whose product fits a `usize`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Size(pub Vec<usize>);

impl Size {
    pub fn total(&self) -> usize {
        self.0.iter().product()
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = "expected one to three integers, such as 1024 or 64x64";
        let size = parse_dimensions(text).map_err(|reason| format!("{reason}; {expected}"))?;
        if size.len() > 3 {
            return Err(expected.into());
        }
        let total = size.iter().try_fold(1, |total: usize, len| total.checked_mul(*len));
        let overflow = || format!("the product of `{text}` is out of range for size_t");
        total.map(|_| Self(size)).ok_or_else(overflow)
    }
}

impl From<&Size> for Dims {
    fn from(size: &Size) -> Self {
        match size.0[..] {
            [x, y, z] => [x, y, z].into(),
            [x, y] => [x, y].into(),
            _ => size.total().into(),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Dims::from(self).fmt(f)
    }
}
