//! The program cache. Each test runs in a child process with a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};

use ocl::SessionBuilder;
use ocl::core::sys::*;
use testkit::{Answer, Child, Faults, Report};

use super::*;

const SOURCE: &str =
    "#include \"value.h\"\nkernel void k(global uint* out) { *out = VALUE + MORE; }";

fn get_faults() -> Faults {
    Faults::default().with_program_cache()
}

fn with_cache(test: impl FnOnce(&Path)) {
    let root = tempfile::tempdir().unwrap();
    let child =
        Child::new().faults(&get_faults()).env("OCL_CACHE_DIR", root.path().join("my cache"));
    child.run(|| test(&ocl::cache::dir().unwrap()));
}

fn builder() -> SessionBuilder {
    Session::builder().program_src(SOURCE).header("value.h", "#define VALUE 1").define("MORE", 0)
}

/// The kernel's result, and whether the driver was given a binary rather than source.
fn build(builder: SessionBuilder) -> (u32, bool) {
    let loads = || Report::now().calls_to("clCreateProgramWithBinary");
    let before = loads();
    let session = builder.build().unwrap_or_else(|error| panic!("{error}"));
    (output_of(&session.kernel("k").unwrap(), &session), loads() > before)
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_changed_header_option_or_driver_gives_the_new_result() {
    with_cache(|dir| {
        let header = dir.with_file_name("value.h");
        let with = |option| {
            Session::builder()
                .program_src(SOURCE)
                .include_dir(header.parent().unwrap())
                .build_options(option)
        };
        fs::write(&header, "#define VALUE 1").unwrap();
        assert_eq!([build(with("-D MORE=0")), build(with("-D MORE=0"))], [(1, false), (1, true)]);
        assert_eq!(build(with("-D MORE=0").cache(false)), (1, false));
        fs::write(&header, "#define VALUE 2").unwrap();
        assert_eq!(
            [build(with("-D MORE=0")), build(with("-D MORE=10"))],
            [(2, false), (12, false)]
        );
        get_faults().reply(None, CL_DRIVER_VERSION, *b"next\0").apply();
        assert_eq!(build(with("-D MORE=10")), (12, false));
        assert_eq!(ocl::cache::usage().unwrap().entries, 4);
        ocl::cache::clear().unwrap();
        assert_eq!(ocl::cache::usage().unwrap(), Default::default());
    });
}

#[test]
fn an_include_that_only_the_driver_finds_is_never_cached() {
    with_cache(|dir| {
        let root = dir.parent().unwrap();
        let includes = [
            "#define FILE \"value.h\"\n#include FILE",
            "%:include \"value.h\"",
            "#inc\\\nlude \"value.h\"",
        ];
        for (value, include) in (1..).zip(includes.iter().flat_map(|it| [it; 2])) {
            fs::write(root.join("value.h"), format!("#define VALUE {value}")).unwrap();
            let source = SOURCE.replace("#include \"value.h\"", include);
            let builder =
                Session::builder().program_src(&source).include_dir(root).define("MORE", 0);
            assert_eq!(build(builder), (value, false), "{include}");
        }
        assert!(!dir.exists());
    });
}

#[test]
fn other_extensions_or_features_of_the_device_miss_the_cache() {
    with_cache(|_| {
        assert_eq!([build(builder()), build(builder())], [(1, false), (1, true)]);
        for faults in [
            get_faults().answer(None, CL_DEVICE_EXTENSIONS, Answer::Also("cl_khr_new".into())),
            get_faults().reply(None, CL_DEVICE_OPENCL_C_FEATURES, [b'f'; 68]),
            get_faults().reply(None, CL_DEVICE_IMAGE_SUPPORT, [0; 4]),
        ] {
            faults.apply();
            assert_eq!([build(builder()), build(builder())], [(1, false), (1, true)], "{faults:?}");
        }
    });
}

#[test]
fn a_variable_of_a_driver_misses_the_cache_and_any_other_hits_it() {
    let directory = tempfile::tempdir().unwrap();
    for (name, value, is_hit) in [
        ("UNRELATED", "1", false),
        ("UNRELATED", "2", true),
        ("RUSTICL_FEATURES", "fp64", false),
        ("RUSTICL_FEATURES", "fp64", true),
        ("RUSTICL_FEATURES", "fp16", false),
        ("GPU_ENABLE_WAVE32_MODE", "0", false),
        ("AMD_OCL_LINK_OPTIONS_APPEND", "-cl-denorms-are-zero", false),
        ("NEO_FP64_EMULATION", "1", false),
        ("AMD_OCL_BUILD_OPTIONS", "-include other.h", false),
        ("AMD_OCL_BUILD_OPTIONS", "-include other.h", false),
    ] {
        let child = Child::new().pocl(1).faults(&get_faults()).env(name, value);
        let child = child.env("OCL_CACHE_DIR", directory.path());
        child.run(|| assert_eq!(build(builder()), (1, is_hit), "{name}={value}"));
    }
}

#[test]
fn a_program_that_names_the_time_is_never_cached() {
    with_cache(|directory| {
        build(builder().program_src("constant char built[] = __DATE__;"));
        build(builder().define("BUILT", "__TIME__"));
        build(builder().build_options("-DBUILT=__TIMESTAMP__"));
        assert!(!directory.exists());
        build(builder().define("NAME", "\"__TIME__\""));
        assert!(directory.exists());
    });
}

#[test]
fn the_cache_keeps_the_build_log() {
    with_cache(|_| {
        for driver_log in ["a warning\0", "\0"] {
            get_faults().reply(None, CL_PROGRAM_BUILD_LOG, driver_log).apply();
            assert_eq!(builder().build().unwrap().program().logs()[0].text, "a warning");
        }
    });
}

#[test]
fn damage_means_a_quiet_rebuild() {
    with_cache(|dir| {
        build(builder().header("value.h", "#define VALUE 2"));
        let other = fs::read(&entries(dir)[0]).unwrap();
        ocl::cache::clear().unwrap();
        build(builder());
        let entry = entries(dir).remove(0);
        let good = fs::read(&entry).unwrap();
        let flipped = good
            .iter()
            .enumerate()
            .map(|(at, byte)| byte ^ u8::from(at == good.len() - 9))
            .collect();
        for bad in [Vec::new(), good[..good.len() / 2].to_vec(), flipped, other] {
            fs::write(&entry, bad).unwrap();
            assert_eq!([build(builder()), build(builder())], [(1, false), (1, true)]);
        }
        // Neither the entry nor the folder can be written now, even by root.
        fs::remove_file(&entry).unwrap();
        fs::create_dir(&entry).unwrap();
        assert_eq!((build(builder()), entries(dir).len()), ((1, false), 1));
        fs::remove_dir_all(dir).unwrap();
        fs::write(dir, "in the way").unwrap();
        assert_eq!(build(builder()), (1, false));
    });
}

#[cfg(unix)]
#[test]
fn entries_are_private_and_others_are_not_trusted() {
    use std::os::unix::fs::PermissionsExt;
    with_cache(|dir| {
        build(builder());
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(dir), mode(&entries(dir)[0])), (0o700, 0o600));
        fs::set_permissions(&entries(dir)[0], fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(build(builder()), (1, false));
    });
}

/// Runs the named test of this program as a builder that uses `dir`.
fn spawn_builder(test: &str, dir: &Path) -> std::process::Command {
    let mut command = testkit::create_command(std::env::current_exe().unwrap());
    command.args(["--exact", test]).env("OCL_CACHE_DIR", dir).env(ROLE, "builder");
    command.envs(get_faults().env()).stdout(std::process::Stdio::null());
    command
}

const ROLE: &str = "OCL_TEST_CACHE_ROLE";

fn build_and_check() {
    let session = builder().build().unwrap();
    assert_eq!(output_of(&session.kernel("k").unwrap(), &session), 1);
}

#[cfg(unix)]
#[test]
fn sixteen_processes_race_on_one_entry() {
    use std::os::unix::fs::MetadataExt;
    if std::env::var_os(ROLE).is_some() {
        return build_and_check();
    }
    // This fills the driver's own cache, which is not what is being tested.
    build_and_check();
    let dir = tempfile::tempdir().unwrap();
    let mut command = spawn_builder("cache::sixteen_processes_race_on_one_entry", dir.path());
    let racers: Vec<_> = (0..16).map(|_| command.spawn().unwrap()).collect();
    assert!(racers.into_iter().all(|mut racer| racer.wait().unwrap().success()));
    let [entry] = &entries(dir.path())[..] else { panic!("{:?}", entries(dir.path())) };
    let written = fs::metadata(entry).unwrap().ino();
    assert!(command.status().unwrap().success());
    assert_eq!(fs::metadata(entry).unwrap().ino(), written, "a damaged entry would be replaced");
}

#[cfg(target_os = "linux")]
#[test]
fn a_writer_killed_midway_leaves_no_entry() {
    use std::os::unix::process::ExitStatusExt;

    /// Once the cache starts to write, no file may pass 100 bytes: the kernel kills the writer.
    struct Saboteur;
    impl log::Log for Saboteur {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            if record.args().to_string().starts_with("caching") {
                // SAFETY: plain calls that change only this process's limits and signals.
                unsafe {
                    libc::signal(libc::SIGXFSZ, libc::SIG_DFL);
                    libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                    libc::setrlimit(
                        libc::RLIMIT_FSIZE,
                        &libc::rlimit { rlim_cur: 100, rlim_max: 100 },
                    );
                }
            }
        }
        fn flush(&self) {}
    }
    if let Some(role) = std::env::var_os(ROLE) {
        if role == "victim" {
            log::set_logger(&Saboteur).unwrap();
            log::set_max_level(log::LevelFilter::Debug);
        }
        return build_and_check();
    }
    let dir = tempfile::tempdir().unwrap();
    let command = || spawn_builder("cache::a_writer_killed_midway_leaves_no_entry", dir.path());
    assert_eq!(command().env(ROLE, "victim").status().unwrap().signal(), Some(libc::SIGXFSZ));
    let [stump] = &entries(dir.path())[..] else { panic!("{:?}", entries(dir.path())) };
    assert_eq!(fs::metadata(stump).unwrap().len(), 100);
    assert!(command().status().unwrap().success());
    assert_eq!(entries(dir.path()).len(), 2, "the stump never had the entry's name");
}

/// Giving out a binary makes PoCL compile every kernel, and PoCL 7 lose its program-scope variables.
#[test]
fn pocl_is_never_asked_for_a_binary() {
    with_cache(|directory| {
        let pocl = Faults::default().reply(None, CL_PLATFORM_NAME, "Portable Computing Language\0");
        pocl.reply(None, CL_DRIVER_VERSION, "7.1\0").apply();
        assert_eq!([build(builder()), build(builder())], [(1, false); 2]);
        assert!(!Report::now().queries.contains(&CL_PROGRAM_BINARY_SIZES) && !directory.exists());
    });
}

#[test]
fn a_probe_that_failed_once_is_not_remembered() {
    let source = "typedef struct { float3 at; } Body; kernel void k(global Body* bodies) {}";
    with_cache(|_| {
        let sizes = [Some(0), None].map(|fail_command| {
            Faults { fail_command, ..get_faults() }.apply();
            session_with(source).kernel("k").unwrap().signature().parameters()[0].element_size()
        });
        assert_eq!(sizes, [None, Some(16)]);
    });
}
