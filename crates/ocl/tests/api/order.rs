//! Program order across queues.

use super::*;

/// Rounds of `slow_copy` that take some tens of milliseconds. Mesa's CPU driver ends any loop
/// after 65,535.
pub(super) fn slow() -> u32 {
    testkit::sized(10_000_000, 1000)
}

fn slow_copy(session: &Session, from: &Buffer<u32>, to: &Buffer<u32>) -> Launch {
    session.kernel("slow_copy").unwrap().launch().arg(from).arg(to).arg(slow()).global(1)
}

#[test]
fn a_read_on_a_later_queue_waits_for_a_slow_kernel() -> Result<()> {
    let session = session();
    let (from, to) = (Buffer::from_slice(&session, &[7])?, Buffer::from_slice(&session, &[0])?);
    run(slow_copy(&session, &from, &to))?;
    // The kernel was launched while the context had one queue, so it has no event.
    assert_eq!(to.on(&second_queue(&session))?.to_vec()?, [7]);
    Ok(())
}

#[test]
fn a_write_waits_for_the_readers_on_all_queues() -> Result<()> {
    let session = session();
    let mut from = Buffer::from_slice(&session, &[7])?;
    let copies = [Buffer::zeros(&session, 1)?, Buffer::zeros(&session, 1)?];
    for to in &copies {
        run(slow_copy(&session, &from, to).queue(&second_queue(&session)))?;
    }
    from.write(&[8])?;
    assert_eq!([from.to_vec()?, copies[0].to_vec()?, copies[1].to_vec()?], [[8], [7], [7]]);
    Ok(())
}

#[test]
fn an_out_of_order_queue_keeps_program_order() -> Result<()> {
    let session = session();
    let device = session.queue().device();
    let built = Queue::builder(session.context(), device).out_of_order(true).build();
    if !device
        .queue_properties()?
        .contains(ocl::core::QueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE)
        && built.is_err()
    {
        assert_says(built, &["CL_INVALID_QUEUE_PROPERTIES"]);
        return Ok(());
    }
    let queue = built?;
    let (mut from, to) = (Buffer::from_slice(&queue, &[7])?, Buffer::zeros(&queue, 1)?);
    run(slow_copy(&session, &from, &to).queue(&queue))?;
    from.write(&[100])?;
    run(add(&session, &to, 1).queue(&queue))?;
    assert_eq!([to.to_vec()?, from.to_vec()?], [[8], [100]]);
    Ok(())
}

#[test]
fn everything_may_be_dropped_while_commands_use_it() -> Result<()> {
    let session = session();
    let (from, to) = (Buffer::from_slice(&session, &[7])?, Buffer::zeros(&session, 1)?);
    let launch = slow_copy(&session, &from, &to).queue(&second_queue(&session));
    drop((from, session));
    run(launch)?;
    let download = to.start_read(vec![0])?;
    drop(to);
    assert_eq!(download.wait()?, [7]);
    Ok(())
}

#[test]
fn threads_share_one_kernel() {
    if testkit::should_skip_threads() {
        return;
    }
    let session = session();
    let shared = Buffer::<u32>::zeros(&session, 64).unwrap();
    std::thread::scope(|scope| {
        for amount in 1..=4 {
            let (session, shared) = (&session, &shared);
            scope.spawn(move || {
                let own = Buffer::<u32>::zeros(session, 64).unwrap();
                for _ in 0..100 {
                    run(add(session, &own, amount)).unwrap();
                    run(add(session, shared, amount)).unwrap();
                }
                assert_eq!(own.to_vec().unwrap(), [100 * amount; 64]);
            });
        }
    });
    assert_eq!(shared.to_vec().unwrap(), [1000; 64]);
}

#[test]
fn order_holds_as_queues_come_and_go() -> Result<()> {
    let first = session();
    let (context, device) = (first.context().clone(), first.queue().device().clone());
    drop(first);
    let program = ocl::Program::builder(&context).source(KERNELS).build()?;
    let copy = |from: &Buffer<u32>, to: &Buffer<u32>| {
        program.kernel("slow_copy").unwrap().launch().arg(from).arg(to).arg(slow()).global(1)
    };
    let mut value = Buffer::from_slice(&Queue::new(&context, &device)?, &[7])?;
    for _ in 0..3 {
        // The old queue is alone for the first copy, and the new one for the second.
        let between = Buffer::zeros(value.queue(), 1)?;
        run(copy(&value, &between))?;
        let next = Queue::new(&context, &device)?;
        let moved = between.on(&next)?;
        drop((between, value));
        value = Buffer::zeros(&next, 1)?;
        run(copy(&moved, &value))?;
    }
    assert_eq!(value.to_vec()?, [7]);
    Ok(())
}
