//! Which real driver the tests run on.

use std::sync::LazyLock;

use ocl_core::{Device, Platform};

/// A real OpenCL driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// PoCL up to version 3, as in Debian 12.
    Pocl3,
    /// Any later PoCL.
    PoclLater,
    /// Mesa's rusticl.
    Rusticl,
    /// Mesa's Clover, which has only OpenCL 1.1.
    Clover,
    /// The Oclgrind simulator.
    Oclgrind,
    /// One of Intel's runtimes.
    Intel,
    /// NVIDIA's driver.
    Nvidia,
    /// Any other.
    Other,
}

impl Driver {
    /// Both generations of PoCL.
    pub const POCL: &[Self] = &[Self::Pocl3, Self::PoclLater];

    /// The driver of [`get_device`].
    pub fn current() -> Self {
        static CURRENT: LazyLock<Driver> =
            LazyLock::new(|| Driver::of(get_device().platform().expect("a device has a platform")));
        *CURRENT
    }

    /// The driver behind `platform`.
    pub fn of(platform: Platform) -> Self {
        let name = platform.name().unwrap_or_default();
        let version = platform.version().unwrap_or_default().to_lowercase();
        match name.split([' ', '(']).next().unwrap_or_default() {
            "Portable" if ["pocl 1.", "pocl 3."].iter().any(|old| version.contains(old)) => {
                Self::Pocl3
            }
            "Portable" => Self::PoclLater,
            "rusticl" => Self::Rusticl,
            "Clover" => Self::Clover,
            "Oclgrind" => Self::Oclgrind,
            "Intel" => Self::Intel,
            "NVIDIA" => Self::Nvidia,
            _ => Self::Other,
        }
    }

    /// The variables that make the system's PoCL the only driver, with this many devices.
    pub fn pocl_env(devices: usize) -> [(&'static str, String); 4] {
        // Khronos' loader takes only a folder, with its last slash.
        let icd = std::fs::read("/etc/OpenCL/vendors/pocl.icd");
        let icd = icd.expect("this test needs PoCL, which `cargo xtask test` installs");
        let folder = std::env::current_exe().unwrap().with_file_name("only-pocl");
        std::fs::create_dir_all(&folder).unwrap();
        let mut file = tempfile::NamedTempFile::new_in(&folder).unwrap();
        std::io::Write::write_all(&mut file, &icd).unwrap();
        file.persist(folder.join("pocl.icd")).unwrap();
        [
            ("OCL_ICD_VENDORS", format!("{}/", folder.display())),
            ("OCL_DEVICE", String::new()),
            ("OCL_ICD_FILENAMES", String::new()),
            ("POCL_DEVICES", vec!["pthread"; devices].join(" ")),
        ]
    }
}

/// The device under test: the best one that `OCL_DEVICE` allows.
pub fn get_device() -> Device {
    let device = ocl::Selector::from_env().best();
    Device::clone(
        &device.unwrap_or_else(|error| panic!("{error}\n`cargo xtask test` installs PoCL")),
    )
}

/// Fails the test unless the device has `total_bytes` of memory and allocates `buffer_bytes` at once.
#[track_caller]
pub fn require_device_memory(buffer_bytes: u64, total_bytes: u64) {
    let device = ocl::Device::from(get_device());
    assert!(
        device.limits().allocation >= buffer_bytes && device.limits().memory >= total_bytes,
        "this test needs a device with {} GiB of memory and buffers of {} GiB",
        total_bytes >> 30,
        buffer_bytes >> 30
    );
}

/// A size or count: `real`, or `simulated` on Oclgrind, which is a thousand times slower.
pub fn sized<T>(real: T, simulated: T) -> T {
    if Driver::current() == Driver::Oclgrind { simulated } else { real }
}
