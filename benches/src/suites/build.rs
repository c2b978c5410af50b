//! Building a program that is known, and one that no cache has seen.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};

use super::job;
use crate::library::{Library, Ours, SOURCE, Script};
use crate::{Against, Bench, Case, Steps, Target, Trial, Who, Work};

pub fn cases(bench: &'static Bench) -> Vec<Case> {
    vec![
        Case::new("build a known program", Work::Call)
            // On PoCL every library relies on the driver's own cache.
            .target(bench.gpu_or_cpu(
                Target::AtLeast(3.0, Against::BestPeer),
                Target::within(10, Against::BestPeer),
            ))
            .with_all(bench, &Rebuild),
        Case::new("build, run and drop a new program", Work::Call)
            .target(Target::within(20, Against::Reference))
            .with(Who::Ours, move || cold(bench, true))
            .with(Who::Reference("no cache".into()), move || cold(bench, false)),
    ]
}

/// A step also drops the program of the step before.
fn building<L: Library>(build: impl Fn() -> Result<L> + 'static) -> Trial {
    Steps::new(None, move |last| build().map(|new| *last = Some(new)))
        .check(|last| job::prove(last.as_ref().context("nothing was built")?))
}

#[derive(Clone)]
struct Rebuild;

impl Script for Rebuild {
    fn trial<L: Library>(self, bench: &'static Bench) -> Result<Trial> {
        let library = bench.library::<L>()?;
        Ok(building(|| library.rebuild()))
    }
}

fn cold(bench: &'static Bench, cache: bool) -> Result<Trial> {
    let ours = bench.library::<Ours>()?;
    Ok(Trial::self_timed(move || {
        // Drivers' caches see through comments, so the difference is in a kernel's name.
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos();
        let start = Instant::now();
        let new = ours.build(&SOURCE.replace("linger", &format!("linger_{now}")), cache)?;
        job::prove(&new)?;
        drop(new);
        Ok(start.elapsed())
    }))
}
