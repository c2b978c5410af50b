//! Commands past 2^31 and 2^32 cover exactly their range and stay within NVIDIA's limits.
//!
//! The faulty driver lists the commands and runs none. `tests/huge` runs them on a real device.

use std::ops::Range;

use ocl::{Buffer, Error, Launch, LaunchError, Pod, Recording, Session};
use testkit::{Child, Command, Faults, Report};

const SOURCE: &str = "kernel void visit(global uchar* x) { x[get_global_id(0)] += 1; }";
const COUNTS: [usize; 7] =
    [(1 << 31) - 1, 1 << 31, (1 << 31) + 16, (1 << 32) - 1, 1 << 32, (1 << 32) + 16, 5 << 30 | 1];

/// Runs `body` as a dry run, on a CPU and on a GPU that both pass for NVIDIA's.
fn run_dry(body: impl Fn(&Session, &dyn Fn() -> Vec<Command>)) {
    for device in [Faults::default(), Faults::discrete_gpu()] {
        let faults = Faults { dry_run: true, ..device.with_nvidia_faults() };
        faults.run(|| {
            let take_commands = || {
                let commands = Report::now().skipped_commands;
                faults.apply();
                commands
            };
            body(&Session::builder().program_src(SOURCE).build().unwrap(), &take_commands);
        });
    }
}

fn create_launch(session: &Session) -> Launch {
    session.kernel("visit").unwrap().launch().arg(ocl::Null)
}

/// Asserts that the boxes are disjoint and together are `expected`.
#[track_caller]
fn assert_partition(boxes: &[Vec<Range<usize>>], expected: &[Range<usize>]) {
    let get_volume = |sides: &[Range<usize>]| sides.iter().map(Range::len).product::<usize>();
    for (index, sides) in boxes.iter().enumerate() {
        let is_inside =
            sides.iter().zip(expected).all(|(a, b)| b.start <= a.start && a.end <= b.end);
        let is_disjoint = |other: &Vec<Range<usize>>| {
            sides.iter().zip(other).any(|(a, b)| a.end <= b.start || b.end <= a.start)
        };
        assert!(is_inside && boxes[..index].iter().all(is_disjoint), "{boxes:?} for {expected:?}");
    }
    let volume: usize = boxes.iter().map(|sides| get_volume(sides)).sum();
    assert_eq!(volume, get_volume(expected), "{boxes:?} for {expected:?}");
}

fn get_launched_ids(commands: &[Command]) -> Vec<Vec<Range<usize>>> {
    let get_ids = |command: &Command| {
        let [offset, global, local] = &command.vectors[..] else { panic!("{command:?}") };
        assert!(global.iter().zip(local).all(|(g, l)| *l == 0 || g % l == 0), "{command:?}");
        offset.iter().zip(global).map(|(offset, count)| *offset..offset + count).collect()
    };
    commands.iter().map(get_ids).collect()
}

#[test]
fn items_launches_each_id_once_in_every_dimension() {
    run_dry(|session, take_commands| {
        for count in COUNTS {
            let side = count.min((1 << 31) - 1);
            for size in [[count, 1, 1], [1, side, 1], [1, 1, side], [count, 67, 3], [5, 3, side]] {
                let launch = create_launch(session).items(size);
                let recording = Recording::new(session, [launch.clone()]).unwrap();
                // SAFETY: a dry run runs no kernel.
                unsafe { launch.run() }.unwrap();
                assert_partition(&get_launched_ids(&take_commands()), &size.map(|side| 0..side));
                // SAFETY: a dry run runs no kernel.
                unsafe { recording.replay_with_event() }.unwrap();
                assert_partition(&get_launched_ids(&take_commands()), &size.map(|side| 0..side));
            }
        }
    });
}

#[test]
fn an_offset_is_exact_up_to_the_limit_and_an_error_past_it() {
    const LIMIT: usize = (1 << 31) - 4096;
    run_dry(|session, take_commands| {
        for (offset, count) in [(LIMIT, 4_000_037), (LIMIT - 9999, 4_000_037), (7, (1 << 32) + 16)]
        {
            // SAFETY: a dry run runs no kernel.
            unsafe { create_launch(session).offset(offset).items(count).run() }.unwrap();
            let expected = offset..offset + count;
            assert_partition(&get_launched_ids(&take_commands()), &[expected]);
        }
        for offset in [[LIMIT + 1, 0], [0, 1 << 32]] {
            let expected = LaunchError::Offset { offset: offset.into(), limit: LIMIT };
            assert_refused(create_launch(session).offset(offset).global([4, 4]), expected);
        }
    });
}

#[track_caller]
fn assert_refused(launch: Launch, expected: LaunchError) {
    // SAFETY: a dry run runs no kernel.
    let result = unsafe { launch.run() };
    assert!(
        matches!(&result, Err(Error::Launch { cause, .. }) if **cause == expected),
        "{result:?}"
    );
}

#[test]
fn nvidia_is_refused_more_groups_or_ids_than_it_can_index() {
    run_dry(|session, take_commands| {
        let (prime, limit) = ((1 << 31) + 11, i32::MAX as usize);
        let launch = || create_launch(session);
        assert_refused(
            launch().global(prime),
            LaunchError::GroupCount { group_count: prime, limit },
        );
        let expected = LaunchError::IdRange { dimension: 2, limit: 1 << 31 };
        assert_refused(launch().items([1, 1, prime]), expected);
        // SAFETY: a dry run runs no kernel.
        unsafe { launch().global(prime).local(16).round_up().run() }.unwrap();
        // SAFETY: a dry run runs no kernel.
        unsafe { launch().global(3 << 31).run() }.unwrap();
        assert_eq!(take_commands().len(), 2);
    });
}

#[test]
fn pocl_is_refused_more_groups_than_it_can_index() {
    Child::new().pocl(1).faults(&Faults { dry_run: true, ..Faults::default() }).run(|| {
        let session = Session::builder().program_src(SOURCE).build().unwrap();
        let (size, limit) = ([65_537, 65_539], u32::MAX as usize);
        let expected = LaunchError::GroupCount { group_count: size[0] * size[1], limit };
        assert_refused(create_launch(&session).global(size), expected);
        // SAFETY: a dry run runs no kernel.
        unsafe { create_launch(&session).items(size).run() }.unwrap();
        assert_partition(&get_launched_ids(&Report::now().skipped_commands), &size.map(|n| 0..n));
    });
}

/// Asserts that the commands together write each of `expected` bytes once.
#[track_caller]
fn assert_written(commands: &[Command], expected: Range<usize>) {
    let get_written_bytes = |command: &Command| {
        let [.., offset, byte_count] = command.sizes[..] else { panic!("{command:?}") };
        std::iter::once(offset..offset + byte_count).collect()
    };
    assert_partition(&commands.iter().map(get_written_bytes).collect::<Vec<_>>(), &[expected]);
}

fn check_fills<T: Pod>(session: &Session, take_commands: &dyn Fn() -> Vec<Command>, value: T) {
    let size = size_of::<T>();
    for len in COUNTS.into_iter().flat_map(|count| [count, count.div_ceil(size)]) {
        let mut x = Buffer::<T>::zeros(session, len).unwrap();
        // The first read zeroes the whole buffer.
        x.read_at(len - 1, &mut [value]).unwrap();
        assert_written(take_commands().split_last().unwrap().1, 0..len * size);
        x.fill(value).unwrap();
        assert_written(&take_commands(), 0..len * size);
        x.view(3..).unwrap().fill(value).unwrap();
        assert_written(&take_commands(), 3 * size..len * size);
    }
}

#[test]
fn fills_write_each_byte_once() {
    run_dry(|session, take_commands| {
        check_fills(session, take_commands, 7u8);
        check_fills(session, take_commands, 7.0f32);
        check_fills(session, take_commands, [7u8; 3]);
    });
}

#[test]
fn copies_and_transfers_keep_their_offsets() {
    run_dry(|session, take_commands| {
        let len = (1 << 33) + 5;
        let [x, mut y] =
            [(); 2].map(|()| Buffer::builder(session).len(len).fill(1u8).build().unwrap());
        take_commands();
        for offset in COUNTS {
            y.view(offset..).unwrap().copy_from(&x.view(..len - offset).unwrap()).unwrap();
            assert_written(&take_commands(), offset..len);
            y.write_at(offset, &[2; 3]).unwrap();
            assert_written(&take_commands(), offset..offset + 3);
        }
    });
}

#[test]
#[should_panic = "past NVIDIA's limits"]
fn the_faulty_driver_rejects_an_unsplit_fill() {
    run_dry(|session, _| {
        let x = Buffer::<u8>::zeros(session, 1 << 31).unwrap();
        let (queue, mem) = (session.queue().as_core(), x.export().unwrap());
        // SAFETY: the range is the whole buffer, and a dry run runs no command.
        unsafe { queue.enqueue().fill_buffer(mem, &[0], 0, x.len()) }.unwrap();
    });
}
