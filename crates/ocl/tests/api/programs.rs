//! Building programs, and sealed binaries.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use ocl::{BinaryError, Error, Program};
use testkit::Faults;

use super::*;

#[test]
fn bad_source_gives_the_log_with_the_users_line_cache_on_or_off() {
    for cache in [true, false, true] {
        let source = "// line 1\nkernel void k() {\n    oops;\n}";
        let result = Session::builder().program_src(source).define("A", 1).cache(cache).build();
        assert_says(result, &["CL_BUILD_PROGRAM_FAILURE", "<source>:3:", "oops"]);
    }
}

/// On PoCL, since rusticl keeps no log of a build that succeeds, and NVIDIA's has other warnings.
#[test]
fn a_warning_has_the_users_line() {
    testkit::Child::new().pocl(1).run(|| {
        let session = session_with("kernel void k(global int* x) {}\n#warning mind the gap");
        let log = &session.program().logs()[0].text;
        assert!(log.contains("<source>:2:") && log.contains("mind the gap"), "{log:?}");
    });
}

#[test]
fn sources_defines_and_options_combine() -> Result<()> {
    let session = session();
    let program = Program::builder(session.context())
        .source("\u{feff}uint base() { return sizeof(TEXT); } // no line break")
        .source("kernel void k(global uint* out) { *out = base() + SUM + OPTION; }")
        .define("TEXT", r#""a \"b\" -D c""#)
        .define("SUM", "(100 + 200)")
        .build_options("-D OPTION=1000")
        .build()?;
    assert_eq!(output_of(&program.kernel("k")?, &session), 1311);
    Ok(())
}

#[test]
fn what_is_not_source_is_refused_by_name() {
    let builder = || Session::builder().program_src(KERNELS);
    for (name, value) in
        [("A B", "1"), ("", "1"), ("1A", "1"), ("A", "1\n#error"), ("A", "1 \\"), ("A", "/*")]
    {
        assert_says(
            builder().define(name, value).build(),
            &["cannot define", &format!("{name:?}")],
        );
    }
    assert_says(builder().program_src("a\0b").build(), &["<source 2>", "zero byte"]);
    assert_says(builder().program_file("no such file.cl").build(), &["no such file.cl"]);
    assert_says(builder().program_src(&" ".repeat(65 << 20)).build(), &["limit"]);
    assert_says(builder().build_options("-cl-no-such-option").build(), &["-cl-no-such-option"]);
}

#[test]
fn a_program_without_a_session_needs_a_queue_or_a_buffer() -> Result<()> {
    let session = session();
    let mut builds = 0;
    for _ in 0..2 {
        let program = session.context().program_for("idle", |builder| {
            builds += 1;
            builder.source("kernel void idle(int unused) {}")
        })?;
        let launch = program.kernel("idle")?.launch().arg(0).global(1);
        assert_says(run(launch.clone()), &["`queue`"]);
        run(launch.queue(&session))?;
    }
    assert_eq!(builds, 1);
    Ok(())
}

#[test]
fn a_sealed_binary_runs_with_its_checks() -> Result<()> {
    let sealed = session().program().binaries()?.remove(0);
    let session = Session::builder().program_binaries(&sealed).build()?;
    let x = Buffer::from_slice(&session, &[1, 2])?;
    run(add(&session, &x, 5))?;
    assert_eq!(x.to_vec()?, [6, 7]);
    assert_says(
        run(session.kernel("add")?.launch().arg(&x).arg(1.0).items(2)),
        &["uint amount", "f64"],
    );
    Ok(())
}

#[test]
fn the_driver_never_sees_a_bad_binary() {
    let faults = Faults::default();
    faults.run(|| {
        let session = Session::builder().program_src(KERNELS).cache(false).build().unwrap();
        let sealed = session.program().binaries().unwrap().remove(0);
        let refusal = |bytes: &[u8]| match Program::builder(session.context()).binary(bytes).build()
        {
            Err(Error::Binary(error)) => error,
            other => panic!("{other:?}"),
        };
        let mut altered = sealed.clone();
        altered[sealed.len() / 2] ^= 1;
        assert_eq!(refusal(&altered), BinaryError::Damaged);
        assert_eq!(refusal(&sealed[..sealed.len() - 1]), BinaryError::Damaged);
        assert_eq!(refusal(b""), BinaryError::NotSealed);
        assert_eq!(
            refusal(&session.program().as_core().binaries().unwrap()[0]),
            BinaryError::NotSealed
        );
        faults.clone().reply(None, ocl::core::sys::CL_DRIVER_VERSION, *b"next\0").apply();
        assert!(matches!(refusal(&sealed), BinaryError::OtherDevice { .. }));
        assert_eq!(testkit::Report::now().calls_to("clCreateProgramWithBinary"), 0);
    });
}

#[test]
fn a_kernel_without_parameters_costs_the_others_no_check() -> Result<()> {
    let source = "kernel void bare(void) {} kernel void k(global uint* out) { *out = 7; }";
    for _cold_then_cached in 0..2 {
        let session = session_with(source);
        run(session.kernel("bare")?.launch().global(1))?;
        assert_eq!(session.kernel("k")?.signature().to_string(), "k(global uint* out)");
        assert_eq!(output_of(&session.kernel("k")?, &session), 7);
    }
    Ok(())
}

#[test]
fn program_for_compares_keys_whose_hashes_are_equal() -> Result<()> {
    #[derive(PartialEq, Eq)]
    struct Key(u32);
    impl std::hash::Hash for Key {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }
    let session = session();
    for value in [1, 2, 1] {
        let program = session.context().program_for(Key(value), |builder| {
            builder
                .source("kernel void k(global uint* out) { *out = VALUE; }")
                .define("VALUE", value)
        })?;
        assert_eq!(output_of(&program.kernel("k")?, &session), value);
    }
    Ok(())
}

#[test]
fn program_for_builds_once_for_all_threads_and_keeps_no_failure() {
    let (session, build_count) = (session(), AtomicUsize::new(0));
    let get_program = |source| {
        session.context().program_for("key", |builder| {
            build_count.fetch_add(1, Ordering::Relaxed);
            std::thread::sleep(Duration::from_millis(50));
            builder.source(source)
        })
    };
    assert!(matches!(get_program("syntax error"), Err(Error::Build(_))));
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| get_program(KERNELS).unwrap())));
    });
    assert_eq!(build_count.into_inner(), 2);
}

#[test]
fn a_build_log_goes_on_after_a_zero_byte() {
    let log = "first warning\0second error\0";
    Faults::default().reply(None, ocl::core::sys::CL_PROGRAM_BUILD_LOG, log).run(|| {
        let result = Session::builder().program_src("syntax error").build();
        let Err(Error::Build(error)) = result else { panic!("{result:?}") };
        assert_eq!(error.logs[0].text, "first warning\nsecond error");
    });
}

#[test]
fn program_scope_variables_survive_the_cache_and_binaries() -> Result<()> {
    let device = testkit::get_device();
    let features = device.opencl_c_features().unwrap_or_default();
    let has_variables =
        features.iter().any(|it| it.name == "__opencl_c_program_scope_global_variables");
    let (space, options) =
        if has_variables { ("global", "-cl-std=CL3.0") } else { ("constant", "") };
    for exports_binary in [false, true] {
        // A new source misses every cache, the driver's too.
        let value = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos();
        let source = format!(
            "{space} uint table[4] = {{{value}u, 10, 20, 30}};
             kernel void k(global uint* out) {{ *out = table[get_global_id(0)]; }}"
        );
        let session = Session::builder().program_src(&source).build_options(options).build()?;
        let binaries = if exports_binary { session.program().binaries()? } else { Vec::new() };
        assert_eq!(output_of(&session.kernel("k")?, &session), value);
        for binary in binaries {
            let loaded = Session::builder().program_binaries(&binary).build()?;
            assert_eq!(output_of(&loaded.kernel("k")?, &loaded), value, "from the binary");
        }
    }
    Ok(())
}
