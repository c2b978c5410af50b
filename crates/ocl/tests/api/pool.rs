//! The buffer pool.

use testkit::{Faults, Report};

use super::*;

#[test]
fn blocks_are_reused_counted_bounded_and_trimmed() -> Result<()> {
    let session = session();
    let context = session.context();
    assert_eq!(context.pool_stats().limit as u64, session.queue().device().limits().memory / 4);
    // Sizes are not rounded on Oclgrind.
    for len in testkit::sized([1000, 1024, 990], [1024; 3]) {
        let x = Buffer::from_slice(&session, &pattern(len, 0))?;
        assert_eq!((x.len(), context.pool_stats().in_use), (len, 4096));
        assert!(x.read_at(len, &mut [0]).is_err(), "bounds use the logical length");
    }
    let stats = context.pool_stats();
    assert_eq!((stats.hits, stats.misses, stats.in_use, stats.idle), (2, 1, 0, 4096));
    context.trim_pool();
    assert_eq!(context.pool_stats().idle, 0);

    context.set_pool_limit(10_000);
    drop([(); 5].map(|()| Buffer::<u32>::zeros(&session, 1024)));
    assert_eq!(context.pool_stats().idle, 8192);
    context.set_pool_limit(0);
    drop(Buffer::<u32>::zeros(&session, 1024)?);
    assert_eq!(context.pool_stats().idle, 0);
    Ok(())
}

#[test]
fn a_busy_block_goes_only_to_its_own_queue() -> Result<()> {
    let session = session();
    let other = second_queue(&session);
    let (from, mut to) =
        (Buffer::from_slice(&session, &[7u32])?, Buffer::<u32>::zeros(&session, 1)?);
    let slow =
        session.kernel("slow_copy")?.launch().arg(&from).arg(&mut to).arg(super::order::slow());
    run(slow.global(1))?;
    drop(from);
    let next = Buffer::from_slice(&other, &[9u32])?;
    other.finish()?;
    assert_eq!((to.to_vec()?, next.to_vec()?), (vec![7], vec![9]));
    Ok(())
}

#[test]
fn the_zero_fill_is_skipped_when_nobody_could_see_it() {
    Faults::default().run(|| {
        let session = session();
        let from = Buffer::from_slice(&session, &pattern(100, 0)).unwrap();
        let mut to = Buffer::<u32>::zeros(&session, 100).unwrap();
        let copy =
            session.kernel("slow_copy").unwrap().launch().arg(&from).arg(ocl::Overwrite(&mut to));
        run(copy.arg(0u32).items(100)).unwrap();
        assert_eq!(to.to_vec().unwrap(), pattern(100, 0));
        assert_eq!(Report::now().calls_to("clEnqueueFillBuffer"), 0);
        Buffer::<u32>::zeros(&session, 100).unwrap().to_vec().unwrap();
        assert_eq!(Report::now().calls_to("clEnqueueFillBuffer"), 1);
    });
}

#[test]
fn allocations_are_exact_on_oclgrind() {
    Faults::default().reply(None, ocl::core::sys::CL_PLATFORM_NAME, "Oclgrind\0").run(|| {
        let session = session();
        for len in [1024, 1000, 1001] {
            let x = Buffer::<f32>::zeros(&session, len).unwrap();
            assert_eq!(x.export().unwrap().size().unwrap(), 4 * len);
        }
    });
}
