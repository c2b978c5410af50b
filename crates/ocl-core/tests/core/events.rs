//! Events, markers and barriers.

use std::slice::from_ref;
use std::sync::mpsc::channel;

use ocl_core::*;
use testkit::{Driver, Failure, expect_failure};

use crate::rig::{Rig, received, status};

fn user_event(context: &Context) -> Event {
    // SAFETY: no test fails one, or drops anything, while a command waits for it.
    unsafe { Event::user(context) }.unwrap()
}

#[test]
fn a_marker_and_a_barrier_wait_for_their_lists() {
    let rig = Rig::new();
    for command in [|command: Enqueue| command.marker(), |command: Enqueue| command.barrier()] {
        let (gate, mut event) = (user_event(&rig.context), None);
        command(rig.queue.enqueue().after(from_ref(&gate)).signal(&mut event)).unwrap();
        command(rig.queue.enqueue()).unwrap();
        let event = event.unwrap();
        assert_eq!(gate.status(), Ok(ExecutionStatus::Submitted));
        assert!(!event.status().unwrap().is_finished());
        gate.set_user_status(Status::SUCCESS).unwrap();
        event.wait().unwrap();
        assert_eq!(event.status(), Ok(ExecutionStatus::Complete));
        rig.queue.finish().unwrap();
    }
}

#[test]
fn a_failed_event_says_so() {
    let rig = Rig::new();
    let event = user_event(&rig.context);
    event.set_user_status(Status::OUT_OF_RESOURCES).unwrap();
    assert!(matches!(event.status(), Ok(ExecutionStatus::Failed(_))));
    if Driver::current() == Driver::Nvidia {
        assert_eq!(event.wait(), Ok(()), "NVIDIA's driver now reports a failed user event");
    } else {
        assert_eq!(status(event.wait()), Status::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
}

#[test]
fn a_flush_returns_while_a_user_event_is_unset() {
    expect_failure(&[Driver::Oclgrind], Failure::TimeoutAfter("calling clFlush"), || {
        let rig = Rig::new();
        let gate = user_event(&rig.context);
        rig.queue.enqueue().after(from_ref(&gate)).marker()?;
        eprintln!("calling clFlush");
        rig.queue.flush()?;
        eprintln!("clFlush returned");
        gate.set_user_status(Status::SUCCESS)?;
        rig.queue.finish()
    });
}

#[test]
fn a_callback_hears_of_completion() {
    let rig = Rig::new();
    let (event, (sender, heard)) = (user_event(&rig.context), channel());
    event.on_status(ExecutionStatus::Complete, move |status| sender.send(status).unwrap()).unwrap();
    assert!(heard.try_recv().is_err());
    event.set_user_status(Status::SUCCESS).unwrap();
    assert_eq!(received(&heard), ExecutionStatus::Complete);
}

#[test]
fn a_refused_callback_is_dropped() {
    let rig = Rig::new();
    let (event, shared) = (user_event(&rig.context), std::sync::Arc::new(()));
    let held = shared.clone();
    assert_eq!(
        status(event.on_status(ExecutionStatus::Queued, |_| drop(held))),
        Status::INVALID_VALUE
    );
    assert_eq!(std::sync::Arc::strong_count(&shared), 1);
    event.set_user_status(Status::SUCCESS).unwrap();
}

#[test]
fn a_refused_command_gives_no_event() {
    let rig = Rig::new();
    let (buffer, mut event) = (rig.buffer(&[0]), None);
    // SAFETY: the driver checks the buffer's bounds.
    let copied =
        unsafe { rig.queue.enqueue().signal(&mut event).copy_buffer(&buffer, 0, &buffer, 4, 4) };
    assert_eq!((status(copied), event), (Status::INVALID_VALUE, None));
    assert_eq!(Event::wait_all(&[]), Ok(()));
}

#[test]
fn events_of_another_context_never_reach_the_driver() {
    let rig = Rig::new();
    let other = Context::new(from_ref(&rig.device), &[]).unwrap();
    let events = [&rig.context, &other].map(user_event);
    assert_eq!(Event::wait_all(&events), Err(Error::MixedContexts));
    assert_eq!(rig.queue.enqueue().after(&events).marker(), Err(Error::MixedContexts));
    assert_eq!(rig.queue.enqueue().after(&events).barrier(), Err(Error::MixedContexts));
    events.iter().for_each(|event| event.set_user_status(Status::SUCCESS).unwrap());
}

#[test]
fn an_event_does_not_bring_back_a_queue_or_context_that_is_gone() {
    // In a process of its own, no other test's objects can take their addresses over.
    testkit::Child::new().run(|| {
        let (Rig { queue, context, .. }, mut event) = (Rig::new(), None);
        queue.enqueue().signal(&mut event).marker().unwrap();
        queue.finish().unwrap();
        let event = event.unwrap();
        // SAFETY: both are held here.
        assert_eq!(unsafe { event.origin() }, Ok((context.clone(), Some(queue.clone()))));
        drop((queue, context));
        for error in [event.command_queue().unwrap_err(), event.context().unwrap_err()] {
            assert!(error.to_string().contains("no such object"), "{error}");
        }
    });
}
