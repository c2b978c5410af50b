//! From a recipe to a built program, by way of the cache or the compiler.

use std::fmt;
use std::time::Instant;

use super::sealed::Sealed;
use super::source::{Outline, Source};
use super::{Built, Recipe, Signature, cache, probe};
use crate::{Context, Error, Result, Status, Version, core, trace};

/// Makes the compiler keep the kernels' signatures.
pub(super) const ARG_INFO: &str = "-cl-kernel-arg-info";

/// What the compiler said on one device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildLog {
    /// The device's name.
    pub device: String,
    /// The messages, with your own file names and line numbers.
    pub text: String,
}

/// A program did not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct BuildError {
    /// The driver's verdict.
    pub status: Status,
    /// The options that the compiler was given.
    pub options: String,
    /// Each device's log.
    pub logs: Vec<BuildLog>,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the program did not build ({}) with options {:?}", self.status, self.options)?;
        self.logs.iter().try_for_each(|log| write!(f, "\n{}:\n{}", log.device, log.text))
    }
}

impl Recipe {
    pub(crate) fn build(&self, context: &Context) -> Result<Built> {
        self.check(context.devices().len())?;
        let start = Instant::now();
        if let Some(sealed) = &self.sealed {
            let built = Built::load(context, vec![Sealed::open(sealed)?]);
            trace::build("binary", start, false);
            return built;
        }
        let source = Source::assemble(self)?;
        let options = self.options_for(context, &source);
        let slot = cache::Slot::of(context, self, &source, &options);
        let cached = slot.as_ref().and_then(|slot| slot.load(context));
        let is_cached = cached.is_some();
        let built = match cached {
            Some(built) => Ok(built),
            None => self.compile(context, &source, options, slot),
        };
        trace::build(source.name(), start, is_cached);
        built
    }

    pub(super) fn options_for(&self, context: &Context, source: &Source) -> String {
        let mut options = self.options.clone();
        if context.devices().iter().all(|device| device.api_version() >= Version::new(1, 2, 0)) {
            options.push(ARG_INFO.into());
        }
        if !source.is_complete() {
            // Left to the driver are includes that a macro names. No way of quoting a path works
            // on all drivers, so only plain ones are passed on.
            let is_plain = |dir: &&str| {
                !dir.is_empty() && !dir.contains(|c: char| c.is_whitespace() || "\"'".contains(c))
            };
            let dirs = self.include_dirs.iter().filter_map(|dir| dir.to_str()).filter(is_plain);
            // The slash keeps `.` from being a word of one letter, on which rusticl aborts.
            options.extend(dirs.map(|dir| format!("-I {dir}/")));
        }
        options.join(" ")
    }

    fn compile(
        &self,
        context: &Context,
        source: &Source,
        options: String,
        mut slot: Option<cache::Slot>,
    ) -> Result<Built> {
        let (raw, logs, used) = sparing_bare_kernels(&options, |options| {
            let raw = core::Program::with_source(context.as_core(), source.text())?;
            run_compiler(context, &raw, options, |log| source.locate(log)).map(|logs| (raw, logs))
        })?;
        let mut signatures = Signature::all(&raw)?;
        let outline = Outline::of(source.text());
        let mut note = |probed: Result<()>| {
            if let Err(error) = probed {
                log::debug!("some arguments stay unchecked: {error}");
                // Unless the compiler has refused, the next build may fare better.
                slot.take_if(|_| error.status() != Some(Status::BUILD_PROGRAM_FAILURE));
            }
        };
        if used != options {
            note(probe::recover_signatures(context, &outline, &options, &mut signatures));
        }
        let options = used;
        if source.is_complete() {
            outline.mark_splittable(&mut signatures, &options);
        }
        if !self.skips_probe {
            note(probe::resolve(context, &outline, &options, &mut signatures));
        }
        let built = Built::new(context, raw, options, logs, signatures)?;
        if let Some(slot) = slot {
            slot.store(&built);
        }
        Ok(built)
    }
}

/// Runs `compile` with `options`, and gives its result with the options that worked. Asked for
/// signatures, NVIDIA's compiler fails on a kernel that has no parameters; then it is not asked.
pub(super) fn sparing_bare_kernels(
    options: &str,
    compile: impl Fn(&str) -> Result<(core::Program, Vec<BuildLog>)>,
) -> Result<(core::Program, Vec<BuildLog>, String)> {
    let is_that_fault = |log: &BuildLog| log.text.contains("Parsing error near '}'");
    let (result, options) = match compile(options) {
        Err(Error::Build(error)) if error.logs.iter().any(is_that_fault) => {
            let without = options.replace(ARG_INFO, "");
            (compile(&without), without)
        }
        result => (result, options.into()),
    };
    result.map(|(raw, logs)| (raw, logs, options))
}

/// Builds `raw` for all of the context's devices, and gives their logs as `edit` leaves them.
pub(super) fn run_compiler(
    context: &Context,
    raw: &core::Program,
    options: &str,
    edit: impl Fn(&str) -> String,
) -> Result<Vec<BuildLog>> {
    report(context, raw, raw.build(context.as_core().devices(), options), options, edit)
}

/// The logs of a step of the compiler, or the error for its `result`.
pub(super) fn report(
    context: &Context,
    raw: &core::Program,
    result: core::OclCoreResult<()>,
    options: &str,
    edit: impl Fn(&str) -> String,
) -> Result<Vec<BuildLog>> {
    let log = |device: &crate::Device| BuildLog {
        device: device.to_string(),
        text: edit(raw.build_log(device).unwrap_or_default().trim()),
    };
    let logs = context.devices().iter().map(log).collect();
    match result {
        Ok(()) => Ok(logs),
        Err(error) => Err(match error.status() {
            Some(
                status @ (Status::BUILD_PROGRAM_FAILURE
                | Status::INVALID_BUILD_OPTIONS
                | Status::COMPILE_PROGRAM_FAILURE
                | Status::INVALID_COMPILER_OPTIONS),
            ) => BuildError { status, options: options.into(), logs }.into(),
            _ => error.into(),
        }),
    }
}
