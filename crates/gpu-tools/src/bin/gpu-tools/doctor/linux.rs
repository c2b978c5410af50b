//! What Linux needs around a driver: an `.icd` file that names it, and access to device nodes.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use super::{Check, GET_A_DRIVER, Probe, Report, Verdict};

impl Report {
    /// Tries each driver that the loader would, alone.
    pub(super) fn check_drivers(&mut self, limit: Duration) {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let vendors = variable("OPENCL_VENDOR_PATH").unwrap_or("/etc/OpenCL/vendors".into());
        let place = variable("OCL_ICD_VENDORS").unwrap_or(vendors.clone());
        let is_icd = |path: &Path| path.extension().is_some_and(|end| end == "icd");
        let files = if is_icd(&place) {
            vec![Some(vendors.join(&place)).filter(|file| file.exists()).unwrap_or(place.clone())]
        } else if place != vendors && !place.is_dir() {
            return self.check_driver("OCL_ICD_VENDORS", Ok(place.display().to_string()), limit);
        } else {
            entries(&place).into_iter().filter(|file| is_icd(file)).collect()
        };
        // Khronos' loader takes these libraries as well.
        let listed = env::var("OCL_ICD_FILENAMES").unwrap_or_default();
        for library in listed.split(':').filter(|library| !library.is_empty()) {
            self.check_driver("OCL_ICD_FILENAMES", Ok(library.into()), limit);
        }
        if files.is_empty() && listed.is_empty() {
            let text = format!("no driver is registered: {} has no .icd file", place.display());
            let remedy = format!(
                "{GET_A_DRIVER} In a container with NVIDIA's driver, write the line \
                 libnvidia-opencl.so.1 to nvidia.icd there."
            );
            self.flag(Check::Driver, Verdict::Problem, text, &remedy);
        }
        for file in files {
            self.check_driver(&file.display().to_string(), fs::read_to_string(&file), limit);
        }
    }

    /// `entry` is what `origin` holds.
    fn check_driver(&mut self, origin: &str, entry: io::Result<String>, limit: Duration) {
        let entry = entry.map_err(|error| format!("cannot be read: {error}"));
        let outcome = entry.and_then(|entry| {
            // As the loader reads it: a carriage return or a space is part of the name.
            let library = entry.trim_suffix('\n');
            let alone = tempfile::tempdir().map_err(|error| error.to_string())?;
            fs::write(alone.path().join("alone.icd"), &entry).map_err(|error| error.to_string())?;
            let probe = Probe::Driver { library: library.into(), folder: alone.path().into() };
            match probe.ask::<()>(limit) {
                Ok(()) => Ok(format!("{origin} names {library:?}, which loads")),
                Err(why) => Err(format!("names {library:?}, which does not load: {why}")),
            }
        });
        match outcome {
            Ok(text) => self.ok(Check::Driver, text),
            Err(why) => {
                let remedy =
                    "Reinstall that driver and what it needs, or correct or remove the entry.";
                self.flag(Check::Driver, Verdict::Problem, format!("{origin} {why}"), remedy);
            }
        }
    }

    /// Looks at the nodes of NVIDIA's, AMD's and the DRM drivers, without opening them.
    pub(super) fn check_nodes(&mut self, dev: &Path) {
        let is_gpu = |node: &PathBuf| {
            let name = node.file_name().unwrap_or_default().as_bytes();
            let is_one = [&b"nvidia"[..], b"kfd", b"renderD"].iter().any(|it| name.starts_with(it));
            is_one && !node.is_dir()
        };
        let nodes = [entries(dev), entries(&dev.join("dri"))].concat().into_iter().filter(is_gpu);
        let (open, closed): (Vec<_>, Vec<_>) = nodes.partition(|node| may_use(node));
        if open.is_empty() && closed.is_empty() {
            let text = format!("{} has no GPU's device node", dev.display());
            let remedy =
                "If there is a GPU, load its kernel module, or pass it into the container.";
            self.flag(Check::Node, Verdict::Note, text, remedy);
        } else if closed.is_empty() {
            self.ok(Check::Node, format!("you may use all {} GPU device nodes", open.len()));
        }
        for node in closed {
            let text = format!("you may not read and write {}", node.display());
            let remedy = "Join the group that owns it, usually with `sudo usermod -aG render,video \
                          $USER`, and log in again.";
            self.flag(Check::Node, Verdict::Problem, text, remedy);
        }
    }
}

/// In order of name; none if the folder cannot be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn may_use(node: &Path) -> bool {
    CString::new(node.as_os_str().as_bytes()).is_ok_and(|path| {
        // SAFETY: the path is a C string.
        unsafe { libc::access(path.as_ptr(), libc::R_OK | libc::W_OK) == 0 }
    })
}
