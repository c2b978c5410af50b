//! A user's kernel on data that is already on the device.

use std::ops::Deref;
use std::sync::Arc;

use anyhow::Result;

use crate::data::{self, PERIOD, Vectors};
use crate::library::{Call, GROUP, Kernel, Library, Ours, Raw, SOURCE, Script};
use crate::{Against, Bench, Bytes, Case, MIB, Steps, Target, Trial, Who, Work};

/// Elements that one group of the reduction adds up.
const PER_GROUP: usize = 16 * GROUP;

pub fn cases(bench: &'static Bench) -> Vec<Case> {
    let size = bench.capped(256 * MIB);
    let side = bench.gpu_or_cpu(2048usize, 512).min(1 << ((size / 4).ilog2() / 2));
    let mut cases = Vec::new();
    // Nothing is cached on PoCL.
    for &is_cached in bench.gpu_or_cpu(&[false, true][..], &[false]) {
        let kernels = [
            (format!("saxpy, {}", Bytes(size)), Work::Bytes(3 * size), Resident::saxpy(size)),
            (format!("matrix product, {side} x {side}"), Work::Flop(2 * side.pow(3)), square(side)),
            (format!("reduction, {}", Bytes(size)), Work::Bytes(size), reduce(size)),
        ];
        for (name, work, script) in kernels {
            let case = match is_cached {
                false => Case::new(name, work).with_others(bench, &script),
                true => {
                    Case::new(name + ", from the cache", work).with_library::<Raw>(bench, &script)
                }
            };
            let case = case.target(Target::within(2, Against::Raw)).memory(size, 12);
            cases.push(case.with(Who::Ours, move || {
                // Opening the library has put the program in the cache.
                script.steps(Box::new(bench.library::<Ours>()?.build(SOURCE, is_cached)?), false)
            }));
        }
    }
    cases
}

fn square(side: usize) -> Resident {
    // The product repeats as the input does, along both sides.
    let element = |row: usize, column: usize| {
        (0..side).map(|k| data::x(row * side + k) * data::x(k * side + column)).sum()
    };
    let table: Vec<f32> = (0..PERIOD * PERIOD).map(|i| element(i / PERIOD, i % PERIOD)).collect();
    Resident {
        call: Call::groups(Kernel::Square, side * side / GROUP, side),
        expected: Arc::new(move |i| table[i / side % PERIOD * PERIOD + i % side % PERIOD]),
        ..Resident::saxpy(side * side * size_of::<f32>())
    }
}

fn reduce(size: usize) -> Resident {
    let groups = size / size_of::<f32>() / PER_GROUP;
    Resident {
        call: Call::groups(Kernel::Reduce, groups, 0),
        input: Vectors::of_bytes(size),
        output: Vectors::of_bytes(groups * size_of::<f32>()),
        expected: Arc::new(|group| (group * PER_GROUP..).take(PER_GROUP).map(data::x).sum()),
    }
}

/// Launches in a row, with one wait at the end. The vectors are large enough for the call.
#[derive(Clone)]
pub struct Resident {
    call: Call,
    input: Vectors,
    output: Vectors,
    expected: Arc<dyn Fn(usize) -> f32 + Send + Sync>,
}

impl Resident {
    pub fn saxpy(size: usize) -> Self {
        Self::saxpy_grid([size / size_of::<f32>(), 1, 1])
    }

    /// In three dimensions, the first two sides are equal.
    pub fn saxpy_grid(sides: [usize; 3]) -> Self {
        assert!(sides[2] == 1 || sides[0] == sides[1]);
        let kernel = if sides[1..] == [1, 1] { Kernel::Saxpy } else { Kernel::SaxpyGrid };
        let input = Vectors::of_bytes(sides.iter().product::<usize>() * size_of::<f32>());
        let (call, output) = (Call::grid(kernel, sides), input.clone());
        Self { call, input, output, expected: Arc::new(data::saxpy) }
    }

    /// `y = 2 * x`.
    pub fn twice(size: usize) -> Self {
        Self {
            call: Call::items(Kernel::Twice, size / size_of::<f32>()),
            expected: Arc::new(data::twice),
            ..Self::saxpy(size)
        }
    }

    /// The trial, with a wait after every launch if `waits`.
    pub fn steps<L: Library>(
        self,
        library: impl Deref<Target = L> + 'static,
        waits: bool,
    ) -> Result<Trial> {
        let Self { call, input, output, expected } = self;
        let (x, y) = (library.upload(input.x())?, library.create(output.len)?);
        let steps = Steps::new((library, y, output), move |(library, y, _)| {
            // SAFETY: the buffers are as large as the vectors.
            unsafe { library.launch(call, &x, y) }?;
            if waits { library.finish() } else { Ok(()) }
        });
        Ok(steps
            .drain(|(library, ..)| library.finish())
            .reset(|(library, y, output)| {
                output.reset()?;
                library.write(y, &output.y())
            })
            .check(move |(library, y, output)| {
                library.read(y, &mut output.y())?;
                output.verify(&*expected)
            }))
    }
}

impl Script for Resident {
    fn trial<L: Library>(self, bench: &'static Bench) -> Result<Trial> {
        self.steps(bench.library::<L>()?, false)
    }
}
