//! Overlapping views reach kernels, though NVIDIA's driver must never hold two at once.

use ocl::{Buffer, Error, Launch, Recording, Result, Session, UserEvent};
use testkit::{Child, Faults, sized};

use crate::job::session;

/// Elements between starts that any device accepts.
const BLOCK: usize = 1024;

pub fn as_nvidia() -> Faults {
    Faults::default().with_nvidia_faults()
}

/// Four blocks, with views of blocks 1 and 2 and of blocks 2 and 3.
fn overlapping(session: &Session) -> Result<[Buffer<u32>; 3]> {
    let all = Buffer::zeros(session, 4 * BLOCK)?;
    Ok([all.view(BLOCK..3 * BLOCK)?, all.view(2 * BLOCK..)?, all])
}

/// `y = 3 * y + x`
fn mix_in(session: &Session, x: &Buffer<u32>, y: &Buffer<u32>) -> Result<Launch> {
    Ok(session.kernel("mix_in")?.launch().arg(x).arg(y).arg(sized(20_000u32, 0)).items(y.len()))
}

fn run(launch: Launch) -> Result<()> {
    // SAFETY: work-item i touches only element i of each buffer, and no launch that is accepted
    // writes what another of its arguments covers.
    unsafe { launch.run() }
}

/// Runs kernels on the two views in turn, and checks the buffer after each round.
fn take_turns(behind_a_user_event: bool) -> Result<()> {
    let session = session()?;
    let ones = Buffer::builder(&session).len(2 * BLOCK).fill(1).build()?;
    for _ in 0..sized(20, 1) {
        let [first, second, all] = overlapping(&session)?;
        let mut expected = vec![0u32; all.len()];
        for _ in 0..3 {
            let launch = mix_in(&session, &ones, &first)?;
            run(launch.clone())?;
            let gate =
                behind_a_user_event.then(|| UserEvent::new(session.context())).transpose()?;
            run(gate.iter().fold(launch, |launch, gate| launch.after(&gate.event())))?;
            gate.map(UserEvent::complete).transpose()?;
            run(mix_in(&session, &ones, &second)?)?;
            for range in [BLOCK..3 * BLOCK, BLOCK..3 * BLOCK, 2 * BLOCK..4 * BLOCK] {
                expected[range].iter_mut().for_each(|y| *y = 3 * *y + 1);
            }
            assert!(all.to_vec()? == expected);
        }
    }
    Ok(())
}

#[test]
fn overlapping_views_take_turns() {
    take_turns(false).unwrap();
}

#[test]
fn a_view_follows_one_that_a_user_event_held_up() {
    take_turns(true).unwrap();
}

fn drop_buffers_during_commands() -> Result<()> {
    let session = session()?;
    let mut output = Buffer::<u32>::zeros(&session, 16 * BLOCK)?;
    for value in 0..sized(1000, 2) {
        let mut buffer = Buffer::<u32>::zeros(&session, output.len())?;
        let view = buffer.view(BLOCK..2 * BLOCK)?;
        session.queue().with_raw([view.loan()], |_, _| ())?;
        buffer.fill(value)?;
        output.copy_from(&buffer)?;
        drop((view, buffer));
        if value % 16 == 1 {
            assert!(output.to_vec()?.iter().all(|&actual| actual == value), "value {value}");
        }
    }
    Ok(())
}

/// PoCL 7 uses freed memory here, unless sub-buffers cover the whole buffer. The tunables make
/// glibc overwrite all freed memory, so that such a use crashes.
#[test]
fn buffer_with_sub_buffer_can_be_dropped_during_command() {
    Child::new()
        .env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.perturb=85")
        .run(|| drop_buffers_during_commands().unwrap());
}

fn read_both_at_once() -> Result<()> {
    let session = session()?;
    let all = Buffer::from_slice(&session, &(0..4 * BLOCK as u32).collect::<Vec<_>>())?;
    let out = Buffer::<u32>::zeros(&session, 2 * BLOCK)?;
    for starts in [[0, BLOCK], [BLOCK, 0], [BLOCK, 2 * BLOCK]] {
        let [x, y] = starts.map(|start| all.view(start..start + out.len()));
        run(session.kernel("triple_plus")?.launch().arg(&x?).arg(&y?).arg(&out).items(out.len()))?;
        let expected = (0..out.len()).map(|i| (3 * (starts[0] + i) + starts[1] + i) as u32);
        assert!(out.to_vec()?.into_iter().eq(expected), "{starts:?}");
    }
    Ok(())
}

#[test]
fn one_launch_reads_overlapping_views() {
    as_nvidia().run(|| read_both_at_once().unwrap());
    read_both_at_once().unwrap();
}

#[test]
fn nvidia_is_refused_a_write_to_a_view_with_another_in_the_way() {
    as_nvidia().run(|| {
        let session = session().unwrap();
        let [first, second, all] = overlapping(&session).unwrap();
        let zeros = Buffer::zeros(&session, 2 * BLOCK).unwrap();
        let on = |view: &Buffer<u32>| mix_in(&session, &zeros, view).unwrap();
        let assert_refused = |launch| match run(launch) {
            Err(Error::OverlappingViews { bytes, other }) => {
                assert_eq!([bytes, other], [8192..16384, 4096..12288]);
            }
            outcome => panic!("{outcome:?}"),
        };
        assert_refused(mix_in(&session, &first, &second).unwrap());

        let gate = UserEvent::new(session.context()).unwrap();
        assert_refused(on(&second));
        run(on(&all.view(..2 * BLOCK).unwrap())).unwrap();
        gate.complete().unwrap();

        let recording = Recording::new(&session, [on(&first)]).unwrap();
        assert_refused(on(&second));
        drop(recording);
        session.queue().with_raw([first.loan()], |_, _| ()).unwrap();
        run(on(&second)).unwrap();
    });
}
