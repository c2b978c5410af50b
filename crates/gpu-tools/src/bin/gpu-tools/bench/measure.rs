//! The measurements. Each checks its result, and gives the best that it saw.

use std::time::{Duration, Instant};

use gpu_tools::Device;
use gpu_tools::ocl::{
    Buffer, Builtin, DeviceKind, HostVec, Overwrite, Pod, Program, Scalar, Session,
};

use crate::Failure;
use crate::clock::Lap;

/// Vectors that each work-item of `read_all` reads.
const READS: usize = 16;
/// Work-items that read neighbouring vectors on a GPU.
const GPU_STRIDE: usize = 256;
/// Enough independent multiply-adds to hide their latency, in the registers of any processor.
const CHAINS: usize = 10;
/// Enough in each round to hide the loop's own cost.
const STEPS: usize = 32;
/// Keeps every sum exact in a `float`.
const MAX_ROUNDS: u32 = 1 << 15;

/// One device, ready to be measured.
pub struct Rig {
    session: Session,
    /// The words of each buffer.
    words: Vec<u32>,
    words_per_item: usize,
    /// The time to spend on each measurement.
    budget: Duration,
}

impl Rig {
    pub fn new(device: &Device, bytes: u64, budget: Duration) -> Result<Self, Failure> {
        let (lanes, stride) =
            if device.kind() == DeviceKind::Cpu { (16, 1) } else { (4, GPU_STRIDE) };
        let session = (device.session().profiling(true).program_src(include_str!("bench.cl")))
            .define("WORDS", Builtin { scalar: Scalar::U32, lanes })
            .define("READS", READS)
            .define("STRIDE", stride)
            .build()?;
        let bytes = bytes.min(device.limits().allocation).min(device.memory() / 4).min(1 << 32);
        let words = (0..1u32 << (bytes / 4).ilog2()).collect();
        Ok(Self { session, words, words_per_item: READS * usize::from(lanes), budget })
    }

    /// The least of the times that `run` gives. It runs at least twice, since the first warms up.
    fn best(&self, mut run: impl FnMut() -> Result<Duration, Failure>) -> Result<f64, Failure> {
        let (mut best, start) = (run()?, Instant::now());
        loop {
            best = best.min(run()?);
            if start.elapsed() >= self.budget {
                return Ok(best.max(Duration::from_nanos(1)).as_secs_f64());
            }
        }
    }

    /// The best time that `work` takes on the host's clock, until the device is idle again.
    fn best_wall(
        &self,
        mut work: impl FnMut() -> gpu_tools::ocl::Result<()>,
    ) -> Result<f64, Failure> {
        self.best(|| {
            let start = Instant::now();
            work()?;
            self.session.finish()?;
            Ok(start.elapsed())
        })
    }

    /// Bytes a second that a kernel moves in device memory, nearly all of them reads.
    pub fn bandwidth(&self) -> Result<f64, Failure> {
        let data = Buffer::from_slice(&self.session, &self.words)?;
        let mut sums = Buffer::<u32>::zeros(&self.session, data.len() / self.words_per_item)?;
        let launch = self.session.kernel("read_all")?.launch().arg(&data);
        let launch = launch.arg(Overwrite(&mut sums)).items(sums.len());
        // SAFETY: `data` is whole blocks of STRIDE * READS vectors, and work-item i sets sums[i].
        let seconds = self.best(|| Ok(unsafe { Lap::of(&launch, &self.session)? }.kernel))?;
        let total = |words: &[u32]| words.iter().fold(0u32, |sum, word| sum.wrapping_add(*word));
        check(total(&sums.to_vec()?) == total(&self.words))?;
        Ok(4.0 * (data.len() + sums.len()) as f64 / seconds)
    }

    /// Bytes a second from and to an ordinary slice.
    pub fn slice_transfers(&self) -> Result<[f64; 2], Failure> {
        self.transfers(&mut self.words.clone())
    }

    /// Bytes a second from and to a host vector.
    pub fn pinned_transfers(&self) -> Result<[f64; 2], Failure> {
        self.transfers(&mut HostVec::from_slice(&self.session, &self.words)?)
    }

    fn transfers(&self, host: &mut [u32]) -> Result<[f64; 2], Failure> {
        let mut buffer = Buffer::zeros(&self.session, host.len())?;
        let upload = self.best_wall(|| buffer.write(host))?;
        host.fill(0);
        let download = self.best_wall(|| buffer.read(host))?;
        check(host == self.words)?;
        Ok([upload, download].map(|seconds| size_of_val(host) as f64 / seconds))
    }

    /// Operations a second in multiply-adds of `scalar`, whose twin is `T`.
    pub fn flops<T: Pod + PartialEq + From<f32>>(&self, scalar: Scalar) -> Result<f64, Failure> {
        let device = self.session.queue().device();
        let native = match scalar {
            Scalar::F64 => device.native_vector_width_double()?,
            _ => device.native_vector_width_float()?,
        };
        let lanes = native.clamp(1, 16).next_power_of_two() as u8;
        let program = (Program::builder(self.session.context()).source(include_str!("flops.cl")))
            .define("REAL", scalar.name())
            .define("REALS", Builtin { scalar, lanes })
            .define("CHAINS", CHAINS)
            .define("STEPS", STEPS)
            .build()?;
        // Several waves of work-items for each unit, so that none idles at the end.
        let per_unit = if device.kind() == DeviceKind::Cpu { 512 } else { 16 << 10 };
        let items = device.limits().compute_units * per_unit;
        let mut out = Buffer::<T>::zeros(&self.session, items * usize::from(lanes))?;
        let (kernel, one) = (program.kernel("multiply_add")?, T::from(1.0));
        let mut run = |rounds: u32| {
            out.fill(T::zeroed())?;
            let launch = kernel.launch().arg(&mut out).arg(one).arg(one).arg(rounds).items(items);
            // SAFETY: work-item i touches only the i-th vector of `out`.
            unsafe { Lap::of(&launch, &self.session) }.map(|lap| lap.kernel)
        };
        let mut rounds = 1;
        // A first run may include the time to compile.
        run(rounds)?;
        while rounds < MAX_ROUNDS && run(rounds)? < self.budget / 32 {
            rounds *= 2;
        }
        let seconds = self.best(|| run(rounds))?;
        let steps = rounds as usize * STEPS * CHAINS;
        check(out.to_vec()?.into_iter().all(|sum| sum == T::from(steps as f32)))?;
        Ok(2.0 * steps as f64 * out.len() as f64 / seconds)
    }

    /// Median seconds from a launch until the device starts it, and until the host sees it end.
    pub fn latencies(&self) -> Result<[Option<f64>; 2], Failure> {
        let mut counter = Buffer::<u32>::zeros(&self.session, 1)?;
        let launch = self.session.kernel("count_up")?.launch().arg(&mut counter).global(1);
        let (mut laps, start) = (Vec::new(), Instant::now());
        while laps.len() < 3 || start.elapsed() < self.budget {
            // SAFETY: the one work-item touches the one element.
            laps.push(unsafe { Lap::of(&launch, &self.session)? });
        }
        check(counter.to_vec()? == [laps.len() as u32])?;
        let median = |time: fn(&Lap) -> Option<Duration>| {
            laps.sort_by_key(time);
            time(&laps[laps.len() / 2]).map(|time| time.as_secs_f64())
        };
        Ok([|lap: &Lap| lap.latency, |lap: &Lap| Some(lap.round_trip)].map(median))
    }
}

fn check(is_right: bool) -> Result<(), Failure> {
    is_right.ok_or_else(|| Failure::Job("the device gave a wrong result".into()))
}
