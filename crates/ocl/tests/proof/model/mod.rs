//! Random programs over three queues, all of a platform's devices and several threads give their
//! sequential result.

mod machine;
mod program;

use ocl::{Error, Platform, Selector, Session, UserEvent};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use testkit::{Child, Driver, sized};

use crate::job::KERNELS;
use machine::{Machine, Outcome};
use program::{BLOCK, Step, predict_failures, programs, results};

const SHORT: usize = 4 * BLOCK;

fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> TestCaseResult) {
    let config = Config {
        // Each case has a context of its own, which takes NVIDIA's driver a quarter of a second.
        cases: if Driver::current() == Driver::Nvidia { cases.min(8) } else { cases },
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 300,
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(config).run(&strategy, test).unwrap_or_else(|failure| panic!("{failure}"));
}

fn machine(len: usize) -> ocl::Result<Machine> {
    let devices = Platform::from(Selector::from_env().best()?.platform()?).devices()?;
    let session = Session::builder().devices(&devices).program_src(KERNELS).build()?;
    Machine::new(session, len, sized(50_000, 0))
}

/// Each result must be right, or an error exactly where `failures` has `true`.
fn compare(seen: Vec<Outcome>, steps: &[Step], len: usize, failures: &[bool]) -> TestCaseResult {
    let expected = results(steps, len);
    prop_assert_eq!(seen.len(), expected.len());
    for (index, (seen, expected)) in seen.into_iter().zip(expected).enumerate() {
        if failures.get(index) == Some(&true) {
            let is_failure = matches!(seen, Err(Error::EarlierFailure { .. }));
            prop_assert!(is_failure, "result {} is not the failure: {:?}", index, seen.map(drop));
        } else {
            prop_assert!(seen? == expected, "result {} is wrong", index);
        }
    }
    Ok(())
}

fn check_order(cases: u32, len: usize, steps: usize, threads: usize) {
    check(cases, (programs(len, steps, threads), prop::bool::weighted(0.25)), |(steps, strict)| {
        let machine = machine(len)?;
        if strict {
            // From its first user event on, a context keeps order in another way.
            UserEvent::new(machine.context())?.complete()?;
        }
        compare(machine.run(&steps, threads), &steps, len, &[])
    });
}

#[test]
fn one_thread() {
    check_order(sized(60, 8), SHORT, 60, 1);
}

#[test]
fn four_threads() {
    if testkit::should_skip_threads() {
        return;
    }
    check_order(60, SHORT, 60, 4);
}

/// These take the ring on a discrete GPU, and the copying threads anywhere.
#[test]
fn large_transfers() {
    check_order(4, sized(1100, 20) * BLOCK, sized(80, 10), sized(3, 1));
}

fn check_held(fails: bool) {
    if testkit::should_skip_blocked_flush() {
        return;
    }
    check(60, programs(SHORT, 30, 1), |mut steps| {
        steps.retain(|step| !step.action.blocks());
        let seen = machine(SHORT)?.run_held(&mut steps, fails)?;
        let failures = if fails { predict_failures(&steps, SHORT) } else { Vec::new() };
        compare(seen, &steps, SHORT, &failures)
    });
}

#[test]
fn behind_a_user_event_that_completes() {
    check_held(false);
}

#[test]
fn behind_a_user_event_that_fails() {
    check_held(true);
}

#[test]
fn no_two_sub_buffers_overlap_on_nvidia() {
    Child::new().pocl(1).faults(&crate::views::as_nvidia()).run(|| {
        check_order(30, SHORT, 60, 4);
        check_held(false);
    });
}
