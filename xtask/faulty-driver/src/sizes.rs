//! NVIDIA's limits on sizes, and the dry run in which tests reach them without the memory.

use std::ptr::null_mut;

use ocl_sys::*;

use crate::{Call, Command, state};

/// The real size of every buffer in a dry run.
const DRY_RUN_BUFFER_BYTES: usize = 4096;

/// The sizes of a `clEnqueue*` call.
pub unsafe fn get_command(call: &Call) -> Command {
    let is_launch = call.name == "clEnqueueNDRangeKernel";
    let rank = call.all::<u32>().next().filter(|_| is_launch).unwrap_or(3) as usize;
    let read_vector = |vector: *const usize| match vector.is_null() {
        true => vec![0; rank],
        // SAFETY: a launch has `work_dim` entries in each list, and any other command has three.
        false => unsafe { std::slice::from_raw_parts(vector, rank) }.to_vec(),
    };
    Command {
        function: call.name.into(),
        sizes: call.all().collect(),
        vectors: call.all().map(read_vector).collect(),
    }
}

/// Aborts the process on a command that NVIDIA's driver would hang on or run wrongly.
pub fn assert_within_nvidia_limits(command: &Command) {
    const LIMIT: usize = i32::MAX as usize;
    let is_within = match (&*command.function, &command.sizes[..], &command.vectors[..]) {
        ("clEnqueueNDRangeKernel", _, [offset, global, local]) => {
            // The driver may choose groups of one. Ids past the first dimension need offsets.
            let has_valid_ids = |d: usize| match d {
                0 => global[0] / local[0].max(1) <= LIMIT,
                _ => offset[d] + global[d] <= LIMIT + 1,
            };
            (0..offset.len()).all(|d| offset[d] + local[d] <= LIMIT && has_valid_ids(d))
        }
        ("clEnqueueFillBuffer" | "clEnqueueSVMMemFill", [pattern_size, .., byte_count], _) => {
            byte_count / pattern_size <= LIMIT
        }
        _ => true,
    };
    assert!(is_within, "past NVIDIA's limits: {command:?}");
}

/// In a dry run, a small buffer in place of the one that `call` asks for.
pub unsafe fn create_placeholder(call: &Call) -> Option<cl_mem> {
    let applies = call.name == "clCreateBuffer"
        && call.get::<cl_mem_flags>() == CL_MEM_READ_WRITE
        && state().faults.dry_run;
    let (flags, size) = (CL_MEM_READ_WRITE, DRY_RUN_BUFFER_BYTES);
    // SAFETY: the context and the pointer to the status are the caller's.
    applies
        .then(|| unsafe { real!(clCreateBuffer(call.get(), flags, size, null_mut(), call.get())) })
}
