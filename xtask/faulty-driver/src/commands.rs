//! Commands that fail after they were enqueued, and memory that runs out late.
//!
//! The real driver never sees a failure, which some would not survive: it gets a marker in the
//! command's place, and that marker's event is lied about.

use std::ptr::null_mut;

use ocl_sys::*;

use crate::{Call, State, replies, sizes, state};

/// The status of `call`, if it is dealt with here.
pub unsafe fn answer(call: &Call) -> Option<cl_int> {
    let mut state = state();
    // SAFETY: the crate's one condition is passed on, and the real calls get the caller's arguments.
    unsafe {
        let events = call.wait_list();
        let waits_for_failure = events.iter().any(|&event| state.objects.has_failed(event));
        match call.name {
            "clWaitForEvents" if waits_for_failure => {
                drop(state);
                real!(clWaitForEvents(call.get(), call.get()));
                Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            }
            "clGetEventInfo" if call.get::<u32>() == CL_EVENT_COMMAND_EXECUTION_STATUS => {
                let event: cl_event = call.get();
                let failed = state.objects.has_failed(event);
                drop(state);
                (failed && has_ended(event))
                    .then(|| replies::give(call, &CL_OUT_OF_RESOURCES.to_ne_bytes()))
            }
            name if name.starts_with("clEnqueue") => {
                let limit = state.faults.memory_limit.unwrap_or(usize::MAX);
                if !state.objects.make_resident(call, limit) {
                    return Some(CL_MEM_OBJECT_ALLOCATION_FAILURE);
                }
                let queue: cl_command_queue = call.get();
                let struck = state.faults.fail_command == Some(state.report.commands);
                state.report.commands += 1;
                if struck {
                    state.report.struck = Some(name.into());
                }
                if struck || waits_for_failure {
                    state.objects.fail(queue);
                }
                // A map must still give a pointer, and the real driver's mappings must pair up.
                let is_needed = name.contains("Map") || name.contains("Unmap");
                let event = call.find().unwrap_or(null_mut());
                let list = call.find().filter(|_| !events.is_empty()).unwrap_or(std::ptr::null());
                let skip = (state.faults.dry_run || state.objects.has_failed(queue)) && !is_needed;
                let command = sizes::get_command(call);
                if state.faults.nvidia_size_limits {
                    sizes::assert_within_nvidia_limits(&command);
                }
                let has_sizes = !(command.sizes.is_empty() && command.vectors.is_empty());
                if state.faults.dry_run && skip && has_sizes {
                    state.report.skipped_commands.push(command);
                }
                drop(state);
                skip.then(|| {
                    real!(clEnqueueMarkerWithWaitList(queue, events.len() as u32, list, event))
                })
            }
            _ => None,
        }
    }
}

/// Passes a queue's failure on to the event of a command that it has just accepted.
pub unsafe fn note(state: &mut State, call: &Call) {
    // SAFETY: the call has succeeded.
    let event = unsafe { call.new_event() };
    if let (Some(queue), Some(event)) = (call.find::<cl_command_queue>(), event)
        && state.objects.has_failed(queue)
    {
        state.objects.fail(event);
    }
}

unsafe fn has_ended(event: cl_event) -> bool {
    let mut status = CL_QUEUED;
    let (query, out) = (CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
    // SAFETY: the buffer has that size.
    unsafe { real!(clGetEventInfo(event, query, size_of::<cl_int>(), out, null_mut())) };
    status <= CL_COMPLETE
}
