//! One fault at a time, at every point of a whole job. Each run must end in an error or the right
//! result, with every reference released.

use ocl::Status;
use testkit::{Child, Faults};

use crate::job::{Job, LARGE, SMALL, settled};

/// Runs `job` under `faults(0)`, `faults(1)` and so on, until the fault lies beyond its end.
/// Gives the functions that were struck, each with the job's outcome.
fn sweep(job: &Job, faults: impl Fn(u64) -> Faults) -> Vec<(String, ocl::Result<()>)> {
    let run = |n| {
        println!("fault {n}");
        faults(n).apply();
        let outcome = job.run();
        Some((settled().struck?, outcome))
    };
    assert!(run(u64::MAX - 1).is_none());
    (0..).map_while(run).collect()
}

fn fail_each_call(device: Faults, cache: bool, status: Status, job: &Job, among: &[&str]) {
    let device = device.with_program_cache();
    let child = Child::new().faults(&device);
    let child = if cache { child } else { child.env("OCL_CACHE_DIR", "off") };
    child.run(|| {
        let runs = sweep(job, |n| Faults { fail_call: Some((n, status.0)), ..device.clone() });
        for (n, (function, outcome)) in runs.iter().enumerate() {
            // The job tries each step twice, so one failure must not stop it.
            assert!(outcome.is_ok(), "call {n}, {function}, did lasting harm: {outcome:?}");
        }
        for name in among {
            assert!(runs.iter().any(|(function, _)| function == name), "{name} was never called");
        }
    });
}

#[test]
fn any_call_may_fail_on_a_program_from_source() {
    let among =
        ["clGetPlatformIDs", "clCreateProgramWithSource", "clGetKernelArgInfo", "clReleaseEvent"];
    fail_each_call(Faults::default(), false, Status::INVALID_OPERATION, &SMALL, &among);
}

#[test]
fn any_call_may_fail_in_large_transfers() {
    let among = ["clCreateProgramWithBinary", "clEnqueueMapBuffer", "clCreateSubBuffer"];
    fail_each_call(Faults::default(), true, Status::OUT_OF_RESOURCES, &LARGE, &among);
}

#[test]
fn any_call_may_fail_on_a_discrete_gpu() {
    let among = ["clEnqueueWriteBuffer", "clEnqueueReadBuffer", "clFlush"];
    fail_each_call(Faults::discrete_gpu(), true, Status::INVALID_OPERATION, &LARGE, &among);
}

#[test]
fn the_large_job_goes_through_the_ring() {
    Faults::discrete_gpu().run(|| {
        let commands = |job: &Job| {
            Faults::discrete_gpu().apply();
            job.run().unwrap();
            let report = settled();
            ["clEnqueueWriteBuffer", "clEnqueueReadBuffer"].map(|name| report.calls_to(name))
        };
        let (whole, in_pieces) = (commands(&SMALL), commands(&LARGE));
        assert!(in_pieces[0] > whole[0] && in_pieces[1] > whole[1], "{whole:?}, {in_pieces:?}");
    });
}

#[test]
fn any_command_may_fail_after_it_was_enqueued() {
    for device in [Faults::default(), Faults::discrete_gpu()].map(Faults::with_program_cache) {
        device.run(|| {
            let runs = sweep(&LARGE, |n| Faults { fail_command: Some(n), ..device.clone() });
            let mut launches =
                runs.iter().filter(|(function, _)| function == "clEnqueueNDRangeKernel");
            assert!(launches.clone().count() >= 2);
            assert!(launches.all(|(_, outcome)| outcome.is_err()), "a launch failed unnoticed");
        });
    }
}

/// Replies that no query should give, but any might.
const MALFORMED: [&[u8]; 8] =
    [b"", b"\x01", b"a\0b\0\0", b"\xC3( of odd size", &[0; 4], &[0xFE; 4], &[0; 8], &[0xFF; 8]];

/// A reply that is a handle cannot be told from a wrong one, so those are only empty or short.
const HANDLES: [u32; 2] =
    [ocl::core::sys::CL_DEVICE_PLATFORM, ocl::core::sys::CL_DEVICE_PARENT_DEVICE];

#[test]
fn any_reply_may_be_malformed() {
    Child::new().faults(&Faults::default()).env("OCL_CACHE_DIR", "off").run(|| {
        SMALL.run().unwrap();
        let queries = settled().queries;
        assert!(queries.len() > 20, "{queries:x?}");
        for query in queries {
            for reply in
                MALFORMED.iter().filter(|reply| !HANDLES.contains(&query) || reply.len() < 8)
            {
                println!("query {query:#x} gives {reply:?}");
                Faults::default().reply(None, query, *reply).apply();
                _ = SMALL.run();
                settled();
            }
        }
    });
}
