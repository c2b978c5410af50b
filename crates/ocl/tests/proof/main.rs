//! Evidence for the guarantees: on drivers that misbehave, in random programs, and over time.

// The faulty driver comes in through `OCL_LIBRARY`, which a linked build does not heed.
#![cfg(not(feature = "linked"))]

mod compile_fail;
mod discovery;
mod heap;
mod job;
mod launch_cost;
mod model;
mod out_of_memory;
mod size_limits;
mod soak;
mod sweep;
mod versions;
mod views;
