//! The machinery must notice what it is there to notice.

use std::panic::catch_unwind;
use std::time::Duration;

use ocl_core::{Context, Device, DeviceType, Platform, Queue, QueueProperties, Status, Version};
use testkit::{Child, Driver, Failure, Faults, Report, SIGABRT, SIGSEGV, expect_failure};

fn devices() -> Vec<Device> {
    let platforms = Platform::all().unwrap();
    platforms.iter().flat_map(|platform| platform.devices().unwrap()).collect()
}

/// `cargo xtask test --drivers` says what each run must find, as `driver/devices/type`.
#[test]
fn the_run_is_on_the_driver_that_was_asked_for() {
    let (driver, devices) = (Driver::current(), devices());
    let kind = if devices[0].device_type().unwrap() == DeviceType::GPU { "GPU" } else { "CPU" };
    let found = format!("{driver:?}/{}/{kind}", devices.len());
    println!("{found}: {}", devices[0].name().unwrap());
    if let Ok(wanted) = std::env::var("TESTKIT_DRIVER") {
        let mut parts = found.split('/').zip(wanted.split('/'));
        assert!(parts.all(|(found, wanted)| found.starts_with(wanted)), "{found} is not {wanted}");
    }
}

#[test]
fn each_child_runs_its_own_body_in_its_own_environment() {
    for value in ["a", "b"] {
        Child::new().env("OUTER", value).run(|| {
            Child::new().env("INNER", "c").run(|| {
                assert_eq!(std::env::var("OUTER").unwrap(), value);
                assert_eq!(std::env::var("INNER").unwrap(), "c");
            });
        });
    }
}

#[test]
#[should_panic = "the child ended with"]
fn a_crash_fails_the_test() {
    Child::new().run(|| std::process::abort());
}

#[test]
#[should_panic = "was still running"]
fn a_hang_fails_the_test() {
    Child::new().timeout(Duration::from_millis(200)).run(|| std::thread::sleep(Duration::MAX));
}

#[test]
fn an_expected_failure_accepts_only_the_named_failure() {
    type Body = fn() -> Result<(), &'static str>;
    let abort: Body = || {
        eprintln!("heap corrupted");
        std::process::abort()
    };
    let wrong_value: Body = || panic!("error -5");
    let cases: [(Failure, Body, bool); _] = [
        (Failure::Signal(SIGABRT, "heap corrupted"), abort, true),
        (Failure::Signal(SIGABRT, "another message"), abort, false),
        (Failure::Signal(SIGSEGV, "heap corrupted"), abort, false),
        (Failure::TimeoutAfter("heap corrupted"), abort, false),
        (Failure::Error("error -5"), || Err("error -5"), true),
        (Failure::Error("error -5"), || Err("error -6"), false),
        (Failure::Error("error -5"), || Ok(()), false),
        (Failure::Error("error -5"), wrong_value, false),
    ];
    for (failure, body, expected) in cases {
        let result = catch_unwind(|| expect_failure(&[Driver::current()], failure, body));
        // A child skips the bodies before its own, so only the parent has results.
        if !Child::is_current_process() {
            assert_eq!(result.is_ok(), expected, "{failure:?}");
        }
    }
}

#[test]
fn the_driver_counts_references_and_fails_the_chosen_call() {
    Faults::default().run(|| {
        let devices = &devices()[..1];
        let context = Context::new(devices, &[]).unwrap();
        assert_eq!(Report::now().references["cl_context"], 1);
        Faults { fail_call: Some((0, Status::OUT_OF_RESOURCES.0)), ..Faults::default() }.apply();
        assert_eq!(devices[0].name().unwrap_err().status(), Some(Status::OUT_OF_RESOURCES));
        assert_eq!(Report::now().struck.unwrap(), "clGetDeviceInfo");
        drop(context);
        Report::now().assert_balanced();
    });
}

#[test]
fn a_failed_command_shows_only_in_its_event() {
    Faults { fail_command: Some(0), ..Faults::default() }.run(|| {
        let devices = &devices()[..1];
        let context = Context::new(devices, &[]).unwrap();
        let queue = Queue::new(&context, &devices[0], QueueProperties::empty()).unwrap();
        let mut event = None;
        queue.enqueue().signal(&mut event).marker().unwrap();
        queue.finish().unwrap();
        assert!(event.unwrap().wait().is_err());
    });
}

#[test]
fn a_device_passes_for_another() {
    let faults = Faults { version: Some("1.1".into()), ..Faults::discrete_gpu() };
    faults.uuid(0, [7; 16]).compute_capability(0, 9, 0).run(|| {
        let device = &devices()[0];
        assert_eq!(device.device_type().unwrap(), DeviceType::GPU);
        assert_eq!(device.api_version(), Version::new(1, 1, 0));
        assert_eq!(device.uuid().unwrap(), [7; 16]);
        assert!(device.has_extension("cl_khr_device_uuid").unwrap());
        assert!(device.has_extension("cl_nv_device_attribute_query").unwrap());
        assert!(device.built_in_kernels().is_err());
    });
}
