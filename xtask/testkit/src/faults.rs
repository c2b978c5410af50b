//! Steers the faulty driver and reads its reports.

use std::env;
use std::ffi::{CStr, CString, OsString, c_char};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;
use ocl_core::sys::*;
use serde_json::Value;

use crate::{Answer, Child, Faults, Reply, Report, protocol};

/// Holds the path of a faulty driver that is already built, as in the bundle or in a child.
const PATH_VARIABLE: &str = "TESTKIT_FAULTY_DRIVER";

/// The path of the faulty driver. Stable Cargo tells a test nothing about the files of a `cdylib`
/// dependency, so the first call has Cargo build it and report the path.
fn get_library_path() -> &'static Path {
    static PATH: LazyLock<PathBuf> =
        LazyLock::new(|| env::var_os(PATH_VARIABLE).map_or_else(build_library, PathBuf::from));
    &PATH
}

fn build_library() -> PathBuf {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--package=faulty-driver"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap_or_else(|error| {
            panic!("cannot start Cargo, and {PATH_VARIABLE} is unset: {error}")
        });
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let mut artifacts = messages.flatten().filter(|it| it["target"]["kind"][0] == "cdylib");
    let artifact = artifacts.next().expect("Cargo reports the library that it built");
    artifact["filenames"][0].as_str().expect("an artifact has a file").into()
}

/// One of the driver's control functions, whose type must be `F`.
unsafe fn control<F: Copy>(name: &str) -> F {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
        let path = get_library_path();
        let in_use = env::var_os("OCL_LIBRARY").is_some_and(|library| library == path);
        assert!(in_use, "the faulty driver is steered from inside `Faults::run`");
        // SAFETY: it is our own library, which runs nothing when it is opened.
        unsafe { Library::new(path) }.expect("the faulty driver opens")
    });
    // SAFETY: the caller gives the right type, and the library stays open.
    *unsafe { LIBRARY.get::<F>(name) }.expect("the faulty driver exports it")
}

impl Faults {
    /// Every device passes for a discrete GPU.
    pub fn discrete_gpu() -> Self {
        Self { discrete_gpu: true, ..Self::default() }
    }

    /// Every device passes for NVIDIA's, and what would break NVIDIA's driver aborts the process.
    pub fn with_nvidia_faults(self) -> Self {
        let faults = Self { overlap_crashes: true, nvidia_size_limits: true, ..self };
        faults.reply(None, CL_DEVICE_VENDOR_ID, 0x10DEu32.to_ne_bytes())
    }

    /// Hides that the driver is PoCL, whose programs the library does not cache.
    pub fn with_program_cache(self) -> Self {
        self.reply(None, CL_PLATFORM_NAME, "Cacheable\0")
    }

    /// Runs `body` in a [`Child`] whose driver starts with these faults.
    #[track_caller]
    pub fn run(&self, body: impl FnOnce()) {
        Child::new().faults(self).run(body);
    }

    /// Inside [`run`](Self::run), replaces the driver's faults and restarts its counts.
    pub fn apply(&self) {
        let json = CString::new(self.json()).expect("JSON has no zero byte");
        // SAFETY: that is the function's type, and it takes a C string.
        unsafe {
            control::<unsafe extern "C" fn(*const c_char)>("faulty_driver_set")(json.as_ptr())
        }
    }

    /// The variables that give these faults to any program, for `Command::envs`.
    pub fn env(&self) -> [(&'static str, OsString); 3] {
        let path = get_library_path();
        [
            ("OCL_LIBRARY", path.into()),
            (PATH_VARIABLE, path.into()),
            (protocol::VARIABLE, self.json().into()),
        ]
    }

    fn json(&self) -> String {
        serde_json::to_string(self).expect("faults are plain data")
    }

    /// Gives `answer` to `query`: for the device at that position, or with `None` for any object.
    pub fn answer(mut self, device: impl Into<Option<usize>>, query: u32, answer: Answer) -> Self {
        self.replies.push(Reply { query, device: device.into(), answer });
        self
    }

    /// Like [`answer`](Self::answer), with exactly these bytes.
    pub fn reply(
        self,
        device: impl Into<Option<usize>>,
        query: u32,
        bytes: impl Into<Vec<u8>>,
    ) -> Self {
        self.answer(device, query, Answer::Bytes(bytes.into()))
    }

    /// Gives a device a vendor's id and name.
    pub fn vendor(self, device: usize, id: u32, name: &str) -> Self {
        let faults = self.reply(device, CL_DEVICE_VENDOR_ID, id.to_ne_bytes());
        faults.reply(device, CL_DEVICE_VENDOR, format!("{name}\0"))
    }

    /// Gives a device a UUID.
    pub fn uuid(self, device: usize, uuid: [u8; 16]) -> Self {
        self.extension(device, "cl_khr_device_uuid").reply(device, CL_DEVICE_UUID, uuid)
    }

    /// Gives a device a PCI domain, bus, device and function.
    pub fn pci(self, device: usize, address: [u32; 4]) -> Self {
        let bytes = address.map(u32::to_ne_bytes).concat();
        self.extension(device, "cl_khr_pci_bus_info").reply(
            device,
            CL_DEVICE_PCI_BUS_INFO_KHR,
            bytes,
        )
    }

    /// Gives a device one of NVIDIA's compute capabilities.
    pub fn compute_capability(self, device: usize, major: u32, minor: u32) -> Self {
        self.extension(device, "cl_nv_device_attribute_query")
            .reply(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major.to_ne_bytes())
            .reply(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor.to_ne_bytes())
    }

    /// Adds to a device's extensions.
    pub fn extension(self, device: usize, name: &str) -> Self {
        self.answer(device, CL_DEVICE_EXTENSIONS, Answer::Also(name.into()))
    }
}

impl Report {
    /// Inside [`Faults::run`], what the driver has seen so far.
    pub fn now() -> Self {
        // SAFETY: that is the function's type, and its C string lasts until the next call.
        let json = unsafe {
            CStr::from_ptr(control::<extern "C" fn() -> *const c_char>("faulty_driver_report")())
        };
        serde_json::from_slice(json.to_bytes()).expect("the driver was built from the same source")
    }

    /// How often `function` was called.
    pub fn calls_to(&self, function: &str) -> u64 {
        self.calls.get(function).copied().unwrap_or(0)
    }

    /// Fails unless every creation and retain has met exactly one release.
    #[track_caller]
    pub fn assert_balanced(&self) {
        assert!(self.references.is_empty(), "never released: {:?}", self.references);
        assert_eq!(self.stray_releases, 0, "released more often than retained");
    }
}
