//! Every way of moving bytes, at sizes around each threshold.

use ocl::HostVec;
use rayon::prelude::*;
use testkit::{Driver, Faults, Report};

use super::*;

const MIB: usize = 1 << 20;

fn bytes(len: usize, seed: u32) -> Vec<u8> {
    bytemuck::cast_slice(&pattern(len.div_ceil(4), seed))[..len].to_vec()
}

fn round_trips(queue: &Queue) -> Result<()> {
    let sizes = [1, 64 << 10, 512 << 10, 2 * MIB, 4 * MIB, 16 * MIB, 33 * MIB];
    for len in sizes
        .into_iter()
        .filter(|len| *len <= testkit::sized(usize::MAX, 2 * MIB))
        .flat_map(|len| [len, len + 1])
    {
        let (data, mut back) = (bytes(len + 3, len as u32), vec![0; len + 1]);
        let mut x = Buffer::<u8>::zeros(queue, len + 7)?;
        x.write_at(5, &data[3..])?;
        x.read_at(5, &mut back[1..])?;
        assert!(back[1..] == data[3..], "{len} bytes");
        assert!(x.to_vec()? == [&[0; 5], &data[3..], &[0; 2]].concat(), "{len} bytes");
    }
    Ok(())
}

#[test]
fn bytes_survive_at_every_size_and_offset() -> Result<()> {
    round_trips(session().queue())
}

#[test]
fn the_ring_is_earned_bounded_and_right() {
    Faults::discrete_gpu().run(|| {
        let session = session();
        session.context().set_pool_limit(0);
        let pinned = || {
            session.finish().unwrap();
            Report::now().device_bytes
        };
        Buffer::from_slice(&session, &bytes(MIB, 0)).unwrap().to_vec().unwrap();
        assert_eq!(pinned(), 0, "a first small job pins nothing");
        round_trips(session.queue()).unwrap();
        round_trips(&second_queue(&session)).unwrap();
        assert!(Report::now().calls_to("clEnqueueMapBuffer") > 0 || testkit::sized(false, true));
        assert!(pinned() <= 64 * MIB, "{}", pinned());
    });
}

#[test]
fn small_writes_do_not_wait_and_keep_their_own_bytes() {
    if testkit::should_skip_blocked_flush() {
        return;
    }
    let session = session();
    let mut x = Buffer::<u32>::zeros(&session, 4000).unwrap();
    let gate = ocl::UserEvent::new(session.context()).unwrap();
    session.queue().barrier(&[gate.event()]).unwrap();
    for n in 0..400 {
        x.write_at(10 * n, &[n as u32; 10]).unwrap();
    }
    session.queue().flush().unwrap();
    gate.complete().unwrap();
    assert_eq!(x.to_vec().unwrap(), (0..4000).map(|i| i / 10).collect::<Vec<u32>>());
}

#[test]
fn threads_of_a_rayon_pool_transfer_at_once() {
    if testkit::should_skip_threads() {
        return;
    }
    let session = session();
    let len = MIB + 3;
    let shared = Buffer::<u32>::zeros(&session, 12 * len).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(6).build().unwrap();
    pool.install(|| {
        (0..12).into_par_iter().for_each(|n| {
            let queue = if n % 2 == 0 { session.queue().clone() } else { second_queue(&session) };
            let mut own = shared.view(n * len..(n + 1) * len).unwrap().on(&queue).unwrap();
            for round in 0..3 {
                let data = pattern(len, (3 * n + round) as u32);
                own.write(&data).unwrap();
                assert!(own.to_vec().unwrap() == data);
            }
        });
    });
}

#[test]
fn a_host_vector_goes_to_the_device_and_comes_back_in_place() -> Result<()> {
    let session = session();
    let data = pattern(testkit::sized(100_003, 1003), 0);
    let host = HostVec::from_slice(&session, &data)?;
    let address = host.as_ptr();
    let x = Buffer::from_host(&session, host)?;
    run(add(&session, &x, 1))?;
    let host = std::thread::spawn(|| x.into_host()).join().unwrap()?;
    assert!(*host == pattern(data.len(), 1));
    if Driver::POCL.contains(&Driver::current()) || Driver::current() == Driver::Nvidia {
        assert_eq!(host.as_ptr(), address);
    }

    let x = Buffer::from_host(&session, host)?;
    let mut view = x.view(..)?;
    let copy = x.into_host()?;
    view.fill(0)?;
    session.finish()?;
    assert!(*copy == pattern(data.len(), 1), "a view that is left must not reach the vector");

    let other = super::session();
    assert!(Buffer::from_host(&other, copy)?.to_vec()? == pattern(data.len(), 1));
    Ok(())
}

#[test]
fn slices_of_a_host_vector_work_as_any_other() -> Result<()> {
    let session = session();
    let mut host = HostVec::<u32>::zeros(&session, 100_000)?;
    assert!(host.iter().all(|x| *x == 0));
    host[..50_000].copy_from_slice(&pattern(50_000, 3));
    let x = Buffer::from_slice(&session, &host[..50_000])?;
    host[..50_000].fill(0);
    x.read(&mut host[50_000..])?;
    drop((x, session));
    assert!(host[50_000..] == pattern(50_000, 3));
    Ok(())
}

#[test]
fn non_blocking_transfers_hand_their_memory_back() -> Result<()> {
    let session = session();
    let mut x = Buffer::<u32>::zeros(&session, 1000)?;
    let upload = x.start_write(pattern(1000, 0))?;
    run(add(&session, &x, 4))?;
    let download = x.start_read(HostVec::zeros(&session, 1000)?)?;
    assert_eq!(*pollster::block_on(download)?, pattern(1000, 4));
    assert_eq!(upload.wait()?, pattern(1000, 0));

    let refused = x.start_write(vec![1, 2, 3]).unwrap_err();
    assert_eq!(refused.memory, [1, 2, 3]);
    assert_says(Err::<(), _>(refused), &["1000", "3"]);
    Ok(())
}

#[test]
fn a_dropped_or_forgotten_transfer_still_happens() -> Result<()> {
    let session = session();
    let len = testkit::sized(MIB, 1000);
    let mut x = Buffer::<u32>::zeros(&session, len)?;
    drop(x.start_read(vec![0; len])?);
    drop(x.start_write(pattern(len, 1))?);
    assert!(x.to_vec()? == pattern(len, 1));
    std::mem::forget(x.start_write(pattern(len, 2))?);
    assert!(x.to_vec()? == pattern(len, 2));
    Ok(())
}
