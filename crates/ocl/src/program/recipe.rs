//! Everything that a program is made from, as its two builders collect it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::literal::format_value;
use crate::{Result, SessionBuilderError};

#[derive(Clone, Debug, Default)]
pub(crate) struct Recipe {
    pub(super) units: Vec<Unit>,
    pub(crate) sealed: Option<Vec<u8>>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(super) defines: Vec<(String, String)>,
    pub(crate) options: Vec<String>,
    pub(crate) skips_cache: bool,
    pub(crate) skips_probe: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Unit {
    Text(String),
    File(PathBuf),
}

impl Recipe {
    pub(crate) fn add_text(&mut self, source: &str) {
        self.units.push(Unit::Text(source.into()));
    }

    pub(crate) fn add_file(&mut self, path: &Path) {
        self.units.push(Unit::File(path.into()));
    }

    pub(crate) fn add_define(&mut self, name: &str, value: impl Display) {
        self.defines.push((name.into(), format_value(value)));
    }

    /// Checks that it describes one program, for that many devices.
    pub(crate) fn check(&self, devices: usize) -> Result<(), SessionBuilderError> {
        match (self.units.is_empty(), &self.sealed) {
            (false, Some(_)) => Err(SessionBuilderError::CannotSpecifyProgramSrcAndProgramBinaries),
            (true, None) => Err(SessionBuilderError::MustSpecifyProgramSrcOrProgramBinaries),
            (true, Some(_)) if devices != 1 => {
                Err(SessionBuilderError::BinaryProgramRequiresExactlyOneDevice(devices))
            }
            _ => Ok(()),
        }
    }
}

/// The methods that `SessionBuilder` and `ProgramBuilder` share, on their field `recipe`.
macro_rules! recipe_methods {
    () => {
        /// Adds options for the compiler, such as `-cl-std=CL2.0`. They reach it as written.
        pub fn build_options(mut self, options: &str) -> Self {
            self.recipe.options.push(options.into());
            self
        }

        /// Defines a macro.
        ///
        /// A primitive number of up to 64 bits, a `NonZero` or a reference to either keeps its
        /// type and its exact value: `2.0f32` is `2.0f`, `3u64` and `3usize` are `3ul`, and `-3` is
        /// `(-3)`. An `f16` is a `float`. Integers work in `#if`; for token pasting, as in
        /// `float ## N`, or for `#pragma unroll`, pass an `i32` or text.
        ///
        /// Any other value is written as it displays, which must be one line of OpenCL C and needs
        /// no quoting. A float behind a `Box` or a `dyn Display` stays a floating-point constant
        /// of its exact value.
        pub fn define(mut self, name: &str, value: impl std::fmt::Display) -> Self {
            self.recipe.add_define(name, value);
            self
        }

        /// Adds a folder in which to look for `#include`d files.
        pub fn include_dir(mut self, folder: impl AsRef<std::path::Path>) -> Self {
            self.recipe.include_dirs.push(folder.as_ref().into());
            self
        }

        /// Makes `#include "name"` give `source`, ahead of any file of that name.
        pub fn header(mut self, name: &str, source: &str) -> Self {
            self.recipe.headers.push((name.into(), source.into()));
            self
        }

        /// Whether to use the program [`cache`](crate::cache). On by default.
        pub fn cache(mut self, on: bool) -> Self {
            self.recipe.skips_cache = !on;
            self
        }

        /// Whether to learn the sizes of structs and typedefs in kernels' parameters, so that
        /// arguments can be checked against them. On by default; where there are such types, it
        /// costs a second, small build whenever the cache misses.
        pub fn probe_types(mut self, on: bool) -> Self {
            self.recipe.skips_probe = !on;
            self
        }
    };
}
pub(crate) use recipe_methods;
