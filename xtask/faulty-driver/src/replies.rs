//! Untrue answers to `clGet*Info`.

use std::ptr::null_mut;

use ocl_sys::*;

use crate::generated::LATER_QUERIES;
use crate::{Answer, Call, Faults, state};

/// The status of `call`, if it is a query that is answered here.
pub unsafe fn answer(call: &Call) -> Option<cl_int> {
    if !(call.name.starts_with("clGet") && call.name.ends_with("Info")) {
        return None;
    }
    let (query, device) = (call.find::<u32>()?, call.find::<cl_device_id>());
    let mut state = state();
    state.report.queries.insert(query);
    let position =
        state.devices.iter().position(|&known| Some(known) == device.map(<*mut _>::addr));
    let replies = state.faults.replies.iter().filter(|reply| {
        reply.query == query && (reply.device.is_none() || reply.device == position)
    });
    let mut answer = disguise(&state.faults, query);
    for reply in replies {
        answer = Some(match (answer, &reply.answer) {
            (Some(Answer::Also(words)), Answer::Also(word)) => Answer::Also(words + " " + word),
            (_, answer) => answer.clone(),
        });
    }
    drop(state);
    // SAFETY: it is a query, and the device is the caller's.
    Some(unsafe {
        match answer? {
            Answer::Bytes(bytes) => give(call, &bytes),
            Answer::Status(status) => status,
            Answer::Also(words) => {
                give(call, format!("{} {words}\0", text(device?, query)).as_bytes())
            }
        }
    })
}

/// The answers that follow from passing for another version or another kind of device.
fn disguise(faults: &Faults, query: u32) -> Option<Answer> {
    if let Some(version) = &faults.version {
        let text = |name| Some(Answer::Bytes(format!("{name} {version} \0").into()));
        match query {
            CL_PLATFORM_VERSION | CL_DEVICE_VERSION => return text("OpenCL"),
            CL_DEVICE_OPENCL_C_VERSION => return text("OpenCL C"),
            _ if LATER_QUERIES
                .iter()
                .any(|&(since, later)| later == query && since > &**version) =>
            {
                return Some(Answer::Status(CL_INVALID_VALUE));
            }
            _ => {}
        }
    }
    Some(Answer::Bytes(match query {
        CL_DEVICE_GLOBAL_MEM_SIZE | CL_DEVICE_MAX_MEM_ALLOC_SIZE if faults.dry_run => {
            (1u64 << 40).to_ne_bytes().into()
        }
        _ if !faults.discrete_gpu => return None,
        CL_DEVICE_TYPE => CL_DEVICE_TYPE_GPU.to_ne_bytes().into(),
        CL_DEVICE_HOST_UNIFIED_MEMORY => CL_FALSE.to_ne_bytes().into(),
        CL_DEVICE_LOCAL_MEM_TYPE => CL_LOCAL.to_ne_bytes().into(),
        CL_DEVICE_LOCAL_MEM_SIZE => (48u64 << 10).to_ne_bytes().into(),
        CL_DEVICE_MAX_WORK_GROUP_SIZE | CL_KERNEL_WORK_GROUP_SIZE => 1024usize.to_ne_bytes().into(),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => [1024, 1024, 64].map(usize::to_ne_bytes).concat(),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => 32usize.to_ne_bytes().into(),
        _ => return None,
    }))
}

/// What the device really says.
unsafe fn text(device: cl_device_id, query: u32) -> String {
    let mut bytes = vec![0u8; 1 << 16];
    // SAFETY: the buffer has that size.
    unsafe {
        real!(clGetDeviceInfo(device, query, bytes.len(), bytes.as_mut_ptr().cast(), null_mut()))
    };
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').into()
}

/// Answers a query with `bytes`.
pub unsafe fn give(call: &Call, bytes: &[u8]) -> cl_int {
    let (capacity, out) = (call.get::<usize>(), call.get::<*mut c_void>());
    if !out.is_null() && capacity < bytes.len() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: a buffer that is not null has room for `capacity`.
    unsafe {
        if !out.is_null() {
            out.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
        }
        call.put(bytes.len());
    }
    CL_SUCCESS
}
