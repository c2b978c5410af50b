//! `cargo xtask demo`: the main job, on the best device.

use failure::Fallible;

use crate::{setup, shell};

pub fn run() -> Fallible<()> {
    setup::any_driver()?;
    shell::run(&mut shell::cargo("run --release --package demo"))
}
