//! Installs the packages that a command needs and the machine lacks.

use std::path::Path;
use std::process::Command;
use std::ptr::null_mut;

use failure::{Fallible, ResultExt, ensure};

use crate::shell;

/// A Debian package.
pub struct Package {
    /// Debian's name for it.
    name: &'static str,
    /// A file that shows it to be installed.
    pub file: &'static str,
}

pub const POCL: Package = Package { name: "pocl-opencl-icd", file: "/etc/OpenCL/vendors/pocl.icd" };
pub const RUSTICL: Package =
    Package { name: "mesa-opencl-icd", file: "/etc/OpenCL/vendors/rusticl.icd" };
pub const OCLGRIND: Package =
    Package { name: "oclgrind", file: "/usr/lib/oclgrind/liboclgrind-rt-icd.so" };
/// The other libraries in the benchmarks link to this.
pub const SDK: Package =
    Package { name: "ocl-icd-opencl-dev", file: "/usr/share/doc/ocl-icd-opencl-dev" };

/// Installs PoCL unless some driver has a device.
pub fn any_driver() -> Fallible<()> {
    if has_device() {
        return Ok(());
    }
    ensure!(cfg!(target_os = "linux"), "no OpenCL device: install your GPU vendor's driver");
    install_missing(&[POCL])
}

/// Installs those of `required` that are missing.
pub fn install_missing(required: &[Package]) -> Fallible<()> {
    let missing = required.iter().filter(|package| !Path::new(package.file).exists());
    let mut packages: Vec<_> = missing.map(|package| package.name).collect();
    if packages.is_empty() {
        return Ok(());
    }
    packages.push("ocl-icd-libopencl1");
    let names = packages.join(" ");
    let remedy = format!(
        "install Debian's packages {names}, or your system's for the same (PoCL and the loader \
         are `pocl` and `ocl-icd` on Fedora and Arch), and run this again"
    );
    ensure!(Path::new("/etc/debian_version").exists(), remedy);
    eprintln!("Installing {names}");
    let install = || {
        // A broken source of other packages need not stop these.
        _ = shell::run(apt_get()?.arg("update"));
        shell::run(apt_get()?.args(["install", "--yes"]).args(&packages))
    };
    Ok(install().context(remedy)?)
}

fn apt_get() -> Fallible<Command> {
    if Command::new("id").arg("-u").output()?.stdout == b"0\n" {
        return Ok(Command::new("apt-get"));
    }
    let mut sudo = Command::new("sudo");
    sudo.arg("apt-get");
    Ok(sudo)
}

fn has_device() -> bool {
    let functions =
        ocl_sys::api().ok().and_then(|api| api.clGetPlatformIDs.zip(api.clGetDeviceIDs));
    let Some((get_platforms, get_devices)) = functions else {
        return false;
    };
    let mut platforms = [null_mut(); 32];
    // SAFETY: the list has that capacity.
    unsafe { get_platforms(platforms.len() as u32, platforms.as_mut_ptr(), null_mut()) };
    platforms.into_iter().filter(|platform| !platform.is_null()).any(|platform| {
        let mut count = 0;
        // SAFETY: the loader listed the platform, and the call writes only the count.
        unsafe { get_devices(platform, ocl_sys::CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut count) };
        count > 0
    })
}
