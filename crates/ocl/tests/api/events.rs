//! Waiting, awaiting, user events, and commands that fail.

use std::time::Duration;

use ocl::{Error, Event, UserEvent};

use super::*;

fn with_event(launch: Launch) -> Event {
    // SAFETY: the tests give each kernel buffers that cover its work-items.
    unsafe { launch.run_with_event() }.unwrap()
}

#[test]
fn every_way_of_waiting_sees_the_end() -> Result<()> {
    let session = session();
    let (from, to) = (Buffer::from_slice(&session, &[7u32])?, Buffer::<u32>::zeros(&session, 1)?);
    let launch =
        session.kernel("slow_copy")?.launch().arg(&from).arg(&to).arg(order::slow()).global(1);
    let ways: [fn(Event) -> Result<()>; 3] = [|e| e.wait(), |e| e.wait_idle(), pollster::block_on];
    for wait in ways {
        let event = with_event(launch.clone());
        wait(event.clone())?;
        assert!(event.is_complete()?);
    }
    Ok(())
}

#[test]
fn a_user_event_holds_commands_back() -> Result<()> {
    if testkit::should_skip_blocked_flush() {
        return Ok(());
    }
    let session = session();
    let x = Buffer::from_slice(&session, &[1])?;
    let gate = UserEvent::new(session.context())?;
    let event = with_event(add(&session, &x, 1).after(&gate.event()));
    let idle = with_event(add(&session, &x, 1).items(0).after(&gate.event()));
    assert!(!idle.is_complete()?, "a launch of no items still has its wait list");
    let download = x.on(&second_queue(&session))?.start_read(vec![0])?;
    assert!(!event.wait_timeout(Duration::from_millis(20))? && !download.event().is_complete()?);
    drop(ocl::HostVec::<u8>::zeros(&session, 4 << 20)?);
    drop(Buffer::from_slice(&second_queue(&session), &[0u8; 9])?);
    session.context().trim_pool();
    drop((x, session));
    let task = std::thread::spawn(|| pollster::block_on(download));
    gate.complete()?;
    assert_eq!(task.join().unwrap()?, [2]);
    assert!(event.wait_timeout(Duration::from_secs(60))?);
    Ok(())
}

#[test]
fn what_follows_a_failure_is_an_error_until_overwritten() -> Result<()> {
    let session = session();
    let (mut x, mut copy) = (Buffer::from_slice(&session, &[1, 2])?, Buffer::zeros(&session, 2)?);
    let gate = UserEvent::new(session.context())?;
    let failed = gate.event();
    let event = with_event(add(&session, &x, 1).after(&failed));
    run(add(&session, &x, 1))?;
    copy.copy_from(&x)?;
    gate.fail()?;

    assert!(
        event.wait().is_err() && event.wait_idle().is_err() && pollster::block_on(event).is_err()
    );
    x.to_vec().unwrap_err();
    x.map().unwrap_err();
    copy.to_vec().unwrap_err();
    assert!(matches!(x.write_at(1, &[0]), Err(Error::EarlierFailure { .. })));
    x.write(&[5, 6])?;
    assert!(matches!(run(add(&session, &x, 1).after(&failed)), Err(Error::EarlierFailure { .. })));
    assert_eq!(x.to_vec()?, [5, 6]);
    drop(copy);
    assert_eq!(Buffer::<u32>::zeros(&session, 2)?.to_vec()?, [0, 0], "its block is fit for reuse");
    Ok(())
}

#[test]
fn a_command_may_fail_while_another_dependency_still_runs() -> Result<()> {
    let session = session();
    let (from, to) = (Buffer::from_slice(&session, &[7u32])?, Buffer::<u32>::zeros(&session, 1)?);
    run(session.kernel("slow_copy")?.launch().arg(&from).arg(&to).arg(order::slow()).global(1))?;
    let gate = UserEvent::new(session.context())?;
    let other = second_queue(&session);
    run(add(&session, &to, 1).queue(&other).after(&gate.event()))?;
    gate.fail()?;
    assert!(to.on(&other)?.to_vec().is_err());
    other.finish()?;
    drop(to);
    session.finish()?;
    assert_eq!(from.to_vec()?, [7]);
    Ok(())
}

#[test]
fn a_task_that_awaits_a_failing_command_wakes_with_an_error() -> Result<()> {
    if testkit::should_skip_blocked_flush() {
        return Ok(());
    }
    let session = session();
    let x = Buffer::from_slice(&session, &[1])?;
    let gate = UserEvent::new(session.context())?;
    session.queue().barrier(&[gate.event()])?;
    let download = x.start_read(vec![0])?;
    let task = std::thread::spawn(|| pollster::block_on(download));
    std::thread::sleep(Duration::from_millis(20));
    drop(gate);
    assert_eq!(task.join().unwrap().unwrap_err().memory.len(), 1);
    assert!(
        matches!(x.to_vec(), Err(Error::EarlierFailure { .. })),
        "the barrier is reported once"
    );
    assert_eq!(x.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_profiling_queue_times_its_commands() -> Result<()> {
    let session = Session::builder().program_src(KERNELS).profiling(true).build()?;
    let x = Buffer::zeros(&session, testkit::sized(1_000_003, 1009))?;
    let times = with_event(add(&session, &x, 1)).times()?;
    assert!(times.submitted <= times.started && times.duration() > Duration::ZERO, "{times:?}");
    Ok(())
}

#[test]
fn a_marker_behind_a_barrier_still_waits_for_all_of_an_out_of_order_queue() -> Result<()> {
    if testkit::should_skip_blocked_flush() {
        return Ok(());
    }
    let session = session();
    let (context, device) = (session.context(), session.queue().device());
    let queue = match Queue::builder(context, device).out_of_order(true).build() {
        Err(error) if error.status() == Some(ocl::Status::INVALID_QUEUE_PROPERTIES) => {
            second_queue(&session)
        }
        built => built?,
    };
    let x = Buffer::from_slice(&queue, &[1])?;
    let (first, second) = (UserEvent::new(context)?, UserEvent::new(context)?);
    queue.barrier(&[first.event()])?;
    run(add(&session, &x, 1).queue(&queue).after(&second.event()))?;
    let marker = queue.marker()?;
    first.complete()?;
    assert!(!marker.wait_timeout(Duration::from_millis(100))?);
    second.complete()?;
    marker.wait()
}
