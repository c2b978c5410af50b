use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use gpu_tools::ocl::core::sys::CL_DEVICE_DOUBLE_FP_CONFIG;
use gpu_tools::ocl::{Buffer, Error, Queue};
use testkit::{Faults, Report, sized};

use crate::support::*;

#[test]
fn scratch_memory_is_within_its_bounds() -> GPUResult<()> {
    let queue = new_queue();
    let context = queue.context();
    let len = sized(1 << 21, 1 << 14);
    // The pool starts empty and keeps all that is dropped, so in the end it holds the scratch.
    let scratch = |job: &mut dyn FnMut() -> GPUResult<Option<Buffer<u32>>>| {
        context.trim_pool();
        let _result = job()?;
        GPUResult::Ok(context.pool_stats().idle as f64 / (4 * len) as f64)
    };
    let mut x = Buffer::from_slice(&queue, &random::<u32>(len))?;
    // A simulator's input is too small for a GPU's tiles.
    for strategy in sized(&REAL[..], &[Strategy::Cpu]) {
        strategy.force(|| {
            assert!(scratch(&mut || sum(&x).map(|_| None))? < 0.01);
            assert!(scratch(&mut || inclusive_scan(&x).map(Some))? < 0.01);
            assert!(
                scratch(&mut || filter(&x, &compare(&x, Comparison::Less, 1 << 31)?).map(Some))?
                    < 0.01
            );
            let for_sort = scratch(&mut || sort(&mut x).map(|()| None))?;
            assert!((1.0..1.05).contains(&for_sort), "{for_sort}");
            GPUResult::Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_second_call_builds_and_allocates_nothing() {
    Faults::default().run(|| {
        let x = upload(&[1u32, 2, 3]);
        let count_below = |bound| count(&compare(&x, Comparison::Less, bound).unwrap()).unwrap();
        let costly_calls =
            || ["clBuildProgram", "clCreateBuffer"].map(|name| Report::now().calls_to(name));
        assert_eq!(count_below(2), 1);
        let before = costly_calls();
        assert_eq!(count_below(3), 2);
        assert_eq!(costly_calls(), before);
    });
}

#[test]
fn f64_on_a_device_without_it_is_an_error_that_says_so() {
    Faults::default().reply(None, CL_DEVICE_DOUBLE_FP_CONFIG, 0u64.to_ne_bytes()).run(|| {
        let mut x = upload(&[2.0f64, 1.0]);
        let errors = [
            error_of(sum(&x)),
            error_of(count(&x)),
            error_of(sort(&mut x)),
            error_of(Philox::new(0).normal::<f64>(queue(), 1)),
        ];
        for error in errors {
            assert!(
                matches!(error, Error::NoDoubles { .. }) && error.to_string().contains("f64"),
                "{error}"
            );
        }
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn input_with_too_many_tiles_is_rejected() -> GPUResult<()> {
    // SAFETY: the expression is a constant.
    let zeros = unsafe { Zip::indices(queue(), usize::MAX).map::<u8>("0")? };
    let error = error_of(histogram(&zeros, 1));
    assert!(matches!(error, Error::TooMany { limit: 0x7fff_ffff, .. }), "{error}");
    Ok(())
}

#[test]
fn a_gpu_gets_the_gpus_strategy() {
    Faults::discrete_gpu().run(|| assert_eq!(Strategy::of(queue().device()), Strategy::Gpu));
}

#[test]
fn algorithms_keep_their_order_across_queues() -> GPUResult<()> {
    let other = Queue::new(queue().context(), queue().device())?;
    let len = sized(100_003, 1003);
    let x = random::<u32>(len);
    let mut keys = upload(&x);
    sort(&mut keys)?;
    let sums = inclusive_scan(&keys.on(&other)?)?;
    keys.fill(0)?;
    let mut twin = x;
    twin.sort_unstable();
    (1..len).for_each(|i| twin[i] = twin[i].wrapping_add(twin[i - 1]));
    assert_holds(&sums, &twin);
    Ok(())
}

#[test]
fn recycled_memory_never_shows_when_another_thread_changes_the_input() {
    const RECYCLED: u32 = 0xDEAD_BEEF;
    type Job = fn(&mut Buffer<u32>) -> GPUResult<Buffer<u32>>;
    let jobs: [Job; 2] = [
        |x| filter(x, &compare(x, Comparison::Equal, 1)?),
        |x| sort(x).and_then(|()| Ok(x.view(..)?)),
    ];
    if testkit::should_skip_threads() {
        return;
    }
    let (queue, len) = (new_queue(), 20_000);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut x = Buffer::<u32>::zeros(&queue, len).unwrap();
    for job in jobs.iter().cycle().take(sized(40, 2)) {
        queue.context().trim_pool();
        drop(Buffer::builder(&queue).len(len).fill(RECYCLED).build().unwrap());
        let mut view = x.view(len / 2..).unwrap();
        x.fill(1).unwrap();
        let result = std::thread::scope(|scope| {
            let running = scope.spawn(|| job(&mut x).unwrap());
            while !running.is_finished() {
                (0..9).for_each(|_| view.fill(rng.u32(..2)).unwrap());
                queue.finish().unwrap();
            }
            running.join().unwrap()
        });
        assert!(!result.to_vec().unwrap().contains(&RECYCLED));
    }
}
