//! Launch shapes.

use ocl::{Dims, Local};

use super::*;

#[test]
fn items_runs_each_item_exactly_once() -> Result<()> {
    let session = session();
    let small = [[1, 1, 1], [257, 1, 1], [8209, 1, 1], [3, 2801, 1], [67, 11, 13]];
    let large = [[(1 << 21) + 5, 1, 1], [1031, 1033, 1]];
    for [w, h, d] in
        small.into_iter().chain(large.into_iter().filter(|_| testkit::sized(true, false)))
    {
        let len = w * h * d;
        let counts = Buffer::<u32>::zeros(&session, len + 4096)?;
        let items: Dims = if d > 1 {
            [w, h, d].into()
        } else if h > 1 {
            (w, h).into()
        } else {
            w.into()
        };
        run(session
            .kernel("visit")?
            .launch()
            .arg(&counts)
            .arg(w as u32)
            .arg(h as u32)
            .items(items))?;
        let counts = counts.to_vec()?;
        assert!(
            counts[..len].iter().all(|n| *n == 1) && counts[len..].iter().all(|n| *n == 0),
            "{items}"
        );
    }
    Ok(())
}

#[test]
fn items_does_not_split_a_kernel_that_asks_for_its_shape() -> Result<()> {
    let session = session();
    let x = Buffer::<u32>::zeros(&session, 20_000)?;
    run(session.kernel("grid_stride")?.launch().arg(&x).arg(20_000u32).items(8209))?;
    assert!(x.to_vec()? == [1; 20_000]);
    Ok(())
}

#[test]
fn groups_local_and_offset_mean_what_opencl_means() -> Result<()> {
    let session = session();
    let (x, sums) =
        (Buffer::from_slice(&session, &[1u32, 2, 3, 4, 5, 6])?, Buffer::<u32>::zeros(&session, 3)?);
    let launch =
        session.kernel("group_sums")?.launch().arg(&x).arg(&sums).arg(Local::<u32>::new(2));
    run(launch.groups(3).local(2))?;
    run(add(&session, &sums, 100).global(2).offset(1))?;
    assert_eq!(sums.to_vec()?, [3, 107, 111]);

    let sizes = Buffer::<u32>::zeros(&session, 16)?;
    run(session.kernel("by_eight")?.launch().arg(&sizes).groups(2))?;
    assert_eq!(sizes.to_vec()?, [8; 16]);
    Ok(())
}

#[test]
fn a_shape_past_a_limit_names_it() -> Result<()> {
    let session = session();
    let (device, x) = (session.queue().device(), Buffer::<u32>::zeros(&session, 16)?);
    let limit = session.kernel("add")?.limits(device)?.group_size;
    let add = || add(&session, &x, 1);
    assert_says(run(add().local(0)), &["`add`", "group of 0", &limit.to_string()]);
    assert_says(run(add().groups(1).local(1 << 20)), &["1048576", &limit.to_string()]);
    assert_says(run(add().global(16).local(5)), &["5", "16"]);
    assert_says(run(add().local([4, 4])), &["16", "4x4"]);
    assert_says(run(add().groups(2)), &["`local`"]);
    assert_says(run(add().groups(usize::MAX).local(2)), &["usize"]);
    assert_says(run(add().items([usize::MAX, 2])), &["usize"]);
    assert_says(run(session.kernel("add")?.launch().arg(&x).arg(1u32)), &["`items`"]);
    assert_says(
        run(session.kernel("by_eight")?.launch().arg(&x).global(16).local(4)),
        &["[8, 1, 1]", "4"],
    );
    for len in [device.limits().local_memory as usize / 4 + 1, usize::MAX] {
        let launch =
            session.kernel("group_sums")?.launch().arg(&x).arg(&x).arg(Local::<u32>::new(len));
        assert_says(
            run(launch.global(1)),
            &["local memory", &device.limits().local_memory.to_string()],
        );
    }
    assert_eq!(x.to_vec()?, [0; 16]);
    Ok(())
}

/// PoCL compiles a kernel apart for launches with an offset and for those of few items, and before
/// version 6 confuses the counts of their users.
#[test]
fn other_sizes_of_a_kernel_run_during_a_slow_launch() -> Result<()> {
    let (session, most) = (session(), testkit::sized(70_001, 8209));
    let (other, from) = (second_queue(&session), Buffer::from_slice(&session, &pattern(most, 1))?);
    let (slow, quick) =
        (Buffer::<u32>::zeros(&session, most)?, Buffer::<u32>::zeros(&other, most)?);
    let copy = session.kernel("slow_copy")?.launch().arg(&from);
    for len in [1, 8448].map(|len: usize| len.min(most)) {
        run(copy.clone().arg(&slow).arg(order::slow() / len as u32 * 10).items(len))?;
        session.queue().flush()?;
        run(copy.clone().arg(&quick).arg(0u32).items(most).queue(&other))?;
        assert!(quick.to_vec()? == pattern(most, 1));
        assert!(slow.view(..len)?.to_vec()? == pattern(len, 1));
    }
    Ok(())
}

#[test]
fn round_up_is_the_remedy_for_an_indivisible_size() -> Result<()> {
    let session = session_with(
        "kernel void sum(global uint* total, uint width, uint height) {
            local uint tile[16];
            size_t index = get_local_id(0) + get_local_size(0) * get_local_id(1);
            tile[index] = get_global_id(0) < width && get_global_id(1) < height;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (index == 0) for (int i = 0; i < 16; i++) atomic_add(total, tile[i]);
        }",
    );
    for (size, local) in [([1000, 1], [16, 1]), ([128, 1], [16, 1]), ([17, 9], [4, 4])] {
        let total = Buffer::<u32>::zeros(&session, 1)?;
        let launch = session.kernel("sum")?.launch().arg(&total);
        let launch = launch.arg(size[0] as u32).arg(size[1] as u32).items(size).local(local);
        if size[0] % local[0] > 0 {
            assert_says(run(launch.clone()), &["`round_up`"]);
        }
        run(launch.round_up())?;
        assert_eq!(total.to_vec()?, [(size[0] * size[1]) as u32]);
    }
    let launch = session.kernel("sum")?.launch().arg(ocl::Null).arg(0u32).arg(0u32);
    assert_says(run(launch.items(usize::MAX).local(16).round_up()), &["usize"]);
    Ok(())
}
