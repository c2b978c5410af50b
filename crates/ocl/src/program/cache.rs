//! The cache of compiled programs on disk.
//!
//! It is on by default, in the user's cache folder; `OCL_CACHE_DIR` names another folder, or is
//! `off`. An entry is keyed on all that the compiler sees: the source with its includes, the
//! options, the device with its extensions and features, the driver and its environment variables.
//!
//! A program is not cached if it uses the date or the time, or has an include that only the driver
//! can find. Nor is any program on PoCL, which has a cache of its own and compiles every kernel,
//! used or not, to give out a binary. Each such build logs the reason at the level `info`.
//!
//! The cache changes speed and nothing else: any damage or I/O failure means a quiet rebuild.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3Default;

use super::sealed::{Sealed, fingerprint};
use super::source::Source;
use super::{Built, Recipe};
use crate::core::DeviceInfo;
use crate::{Context, Device, Error, Result};

/// The most bytes that the cache holds. The entries that were used longest ago go first.
pub const LIMIT: u64 = 256 << 20;

/// Ends the name of every file of the cache, which leaves all others alone.
const SUFFIX: &str = ".oclbin";

/// Prefixes of the environment variables through which drivers change the code that they compile.
const DRIVER_VARIABLE_PREFIXES: [&str; 12] = [
    "AMD_GPU_",
    "AMD_OCL_",
    "CLOVER_",
    "CL_CONFIG_",
    "GPU_ENABLE_",
    "IGC_",
    "InjectApiBuildOptions",
    "InjectInternalBuildOptions",
    "NEO",
    "OCLGRIND_BUILD_OPTIONS",
    "OCLGRIND_DISABLE_PCH",
    "RUSTICL_",
];

/// The device properties from which a compiler derives its predefined macros and its target.
const COMPILER_QUERIES: [DeviceInfo; 11] = [
    DeviceInfo::AddressBits,
    DeviceInfo::DoubleFpConfig,
    DeviceInfo::EndianLittle,
    DeviceInfo::Extensions,
    DeviceInfo::HalfFpConfig,
    DeviceInfo::ImageSupport,
    DeviceInfo::MaxGlobalVariableSize,
    DeviceInfo::OpenclCFeatures,
    DeviceInfo::OpenclCVersion,
    DeviceInfo::Profile,
    DeviceInfo::SingleFpConfig,
];

/// The cache's folder; `None` if it is off or the user has no cache folder.
pub fn dir() -> Option<PathBuf> {
    match std::env::var_os("OCL_CACHE_DIR").filter(|dir| !dir.is_empty()) {
        Some(dir) => (dir != "off").then(|| dir.into()),
        None => Some(dirs::cache_dir()?.join("ocl")),
    }
}

/// How much a cache holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// One for each program and device.
    pub entries: usize,
    /// Their size together.
    pub bytes: u64,
}

/// How much the cache holds.
pub fn usage() -> Result<Usage> {
    let files = dir().map_or(Ok(Vec::new()), |dir| files(&dir))?;
    Ok(Usage { entries: files.len(), bytes: files.iter().map(|(_, file)| file.len()).sum() })
}

/// Removes every entry.
pub fn clear() -> Result<()> {
    dir().map_or(Ok(()), |dir| shrink(&dir, 0))
}

/// The cache's files, with those that a killed writer left behind.
fn files(dir: &Path) -> Result<Vec<(PathBuf, Metadata)>> {
    let entries = unless_gone(fs::read_dir(dir), dir)?.into_iter().flatten().flatten();
    let ours =
        entries.filter(|entry| entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes()));
    Ok(ours
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok().filter(Metadata::is_file)?)))
        .collect())
}

fn shrink(dir: &Path, limit: u64) -> Result<()> {
    let mut files = files(dir)?;
    files.sort_by_key(|(_, file)| std::cmp::Reverse(file.modified().ok()));
    let mut kept = 0;
    for (path, file) in files {
        kept += file.len().max(1);
        if kept > limit {
            unless_gone(fs::remove_file(&path), &path)?;
        }
    }
    Ok(())
}

/// Another process may have got there first.
fn unless_gone<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(|source| Error::Io { path: path.into(), source }),
    }
}

/// Where one program is cached.
pub(super) struct Slot {
    dir: PathBuf,
    key: u128,
    devices: Vec<Device>,
    /// For each device.
    paths: Vec<PathBuf>,
}

impl Slot {
    /// `None` if the program is not to be cached.
    pub(super) fn of(
        context: &Context,
        recipe: &Recipe,
        source: &Source,
        options: &str,
    ) -> Option<Self> {
        let dir = dir().filter(|_| !recipe.skips_cache)?;
        let (devices, environment) = (context.devices(), get_driver_variables());
        if let Some(reason) = find_bypass_reason(devices, source, &environment) {
            log::info!("not caching {}: {reason}", source.name());
            return None;
        }
        let version = env!("CARGO_PKG_VERSION");
        let key = hash((version, source.text(), options, environment, recipe.skips_probe));
        let path = |device: &Device| {
            // A query that the device does not support counts as an answer too.
            let properties =
                COMPILER_QUERIES.map(|query| device.info(query).ok().map(|it| it.to_string()));
            let name = hash((key, fingerprint(device).ok()?, properties));
            Some(dir.join(format!("{name:032x}{SUFFIX}")))
        };
        let paths = devices.iter().map(path).collect::<Option<_>>()?;
        Some(Self { dir, key, devices: devices.to_vec(), paths })
    }

    pub(super) fn load(&self, context: &Context) -> Option<Built> {
        let files: Vec<Vec<u8>> =
            self.paths.iter().map(|path| read(path).ok()).collect::<Option<_>>()?;
        let sealed = files
            .iter()
            .map(|bytes| Sealed::open(bytes).ok().filter(|sealed| sealed.key == self.key));
        let built = Built::load(context, sealed.collect::<Option<_>>()?);
        built.inspect_err(|error| log::debug!("rebuilding a cached program: {error}")).ok()
    }

    pub(super) fn store(&self, built: &Built) {
        let store = || -> Result<()> {
            let io = |source| Error::Io { path: self.dir.clone(), source };
            private_dir().recursive(true).create(&self.dir).map_err(io)?;
            for (path, bytes) in self.paths.iter().zip(built.seal(&self.devices, self.key)?) {
                log::debug!("caching a program as {}", path.display());
                // The rename is atomic, and the seal catches what a crash leaves unwritten.
                let mut file =
                    tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.dir).map_err(io)?;
                file.write_all(&bytes).map_err(io)?;
                file.persist(path).map_err(|error| io(error.error))?;
            }
            shrink(&self.dir, LIMIT)
        };
        if let Err(error) = store() {
            log::debug!("not caching a program: {error}");
        }
    }
}

fn get_driver_variables() -> BTreeMap<OsString, OsString> {
    let is_relevant = |name: &OsString| {
        let name = name.as_encoded_bytes();
        DRIVER_VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
    };
    std::env::vars_os().filter(|(name, _)| is_relevant(name)).collect()
}

/// Why the program must not be cached, if it must not.
fn find_bypass_reason(
    devices: &[Device],
    source: &Source,
    environment: &BTreeMap<OsString, OsString>,
) -> Option<&'static str> {
    let mut inputs = source.external_inputs();
    environment.values().for_each(|options| inputs.scan_options(&options.to_string_lossy()));
    if devices.iter().any(|device| device.pocl_version().is_some()) {
        Some("PoCL caches programs itself, and compiles every kernel to give out a binary")
    } else if inputs.reads_files {
        Some("the compiler may read files that the library has not read")
    } else if inputs.reads_clock {
        Some("it uses the date or the time")
    } else {
        None
    }
}

fn hash(value: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    // An entry is code that will run, so one that someone else could have written is no entry.
    if !is_private(&metadata) || metadata.len() > LIMIT {
        return Err(io::ErrorKind::InvalidData.into());
    }
    // Marks it as used, for which Windows wants a handle that may write. A read-only cache still
    // serves.
    _ = File::options().write(true).open(path).and_then(|it| it.set_modified(SystemTime::now()));
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(LIMIT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` has no requirements.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

/// On Windows the user's cache folder is private already.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

fn private_dir() -> DirBuilder {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn shrinking_drops_the_oldest_entries_and_no_other_file() {
        let dir = tempfile::tempdir().unwrap();
        for (age, name) in
            ["new.oclbin", "middle.oclbin", "old.oclbin", "notes.txt"].iter().enumerate()
        {
            let mut file = File::create(dir.path().join(name)).unwrap();
            file.write_all(&[0; 100]).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age as u64)).unwrap();
        }
        shrink(dir.path(), 250).unwrap();
        let mut left: Vec<_> =
            fs::read_dir(&dir).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        left.sort();
        assert_eq!(left, ["middle.oclbin", "new.oclbin", "notes.txt"]);
    }
}
