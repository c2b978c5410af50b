//! The group sizes that `run` tries.

use gpu_tools::Device;
use gpu_tools::ocl::KernelLimits;

use super::argument::Argument;
use super::job::Job;
use super::syntax::Size;
use crate::Failure;

/// Smaller groups are tried only where no larger one divides the work-items.
const MIN_TUNED_GROUP: usize = 32;

/// The `listed` sizes in their order, then those of `--tune`; never none. `None` leaves the size
/// to the library.
pub fn list_candidates(
    job: &Job,
    device: &Device,
    listed: &[Size],
    is_tuning: bool,
) -> Result<Vec<Option<Size>>, Failure> {
    let limits = job.kernel.limits(device)?;
    let required = limits.required_group.map(|size| Size(size[..job.items.0.len()].to_vec()));
    let listed = if listed.is_empty() { required.as_slice() } else { listed };
    check_divisibility(&job.items, listed)?;
    let mut candidates: Vec<_> = listed.iter().cloned().map(Some).collect();
    if is_tuning && required.is_none() {
        let tuned = list_tuned_candidates(job, device, limits).into_iter();
        candidates.extend(tuned.filter(|group| group.as_ref().is_none_or(|g| !listed.contains(g))));
    }
    Ok(if candidates.is_empty() { vec![None] } else { candidates })
}

/// The library's choice, then each size of powers of two that fits the work-items and the device.
fn list_tuned_candidates(job: &Job, device: &Device, limits: &KernelLimits) -> Vec<Option<Size>> {
    let mut groups = vec![Size(Vec::new())];
    for (&items, limit) in job.items.0.iter().zip(device.limits().group_dims) {
        let limit = limit.min(limits.group_size);
        let lens = (0..usize::BITS).map(|bits| 1 << bits);
        let lens = lens.take_while(move |&len| len <= limit && items.is_multiple_of(len));
        let widen = |Size(group)| lens.clone().map(move |len| Size([&group, &[len][..]].concat()));
        groups = groups.into_iter().flat_map(widen).collect();
        groups.retain(|group| group.total() <= limits.group_size);
    }
    let count_local_bytes = |group: Option<&Size>| {
        let mut arguments = job.arguments.iter().filter_map(Argument::as_local);
        arguments.try_fold(limits.local_memory, |sum, memory| {
            Some(sum.saturating_add(memory.count_bytes(group)? as u64))
        })
    };
    let limit = Some(device.limits().local_memory);
    groups.retain(|group| group.total() == 1 || count_local_bytes(Some(group)) <= limit);
    let min_total = groups.iter().map(Size::total).max().unwrap_or(1).min(MIN_TUNED_GROUP);
    groups.retain(|group| group.total() >= min_total);
    let automatic = count_local_bytes(None).map(|_| None);
    automatic.into_iter().chain(groups.into_iter().map(Some)).collect()
}

/// The remedy is more work-items, never another group size: the kernel may depend on that.
fn check_divisibility(items: &Size, groups: &[Size]) -> Result<(), Failure> {
    // The launch has its own errors for a group that is empty or of another rank.
    let is_valid = |group: &&Size| group.0.len() == items.0.len() && group.total() > 0;
    let groups = groups.iter().filter(is_valid);
    let divides = |group: &Size| items.0.iter().zip(&group.0).all(|(n, g)| n.is_multiple_of(*g));
    let Some(group) = groups.clone().find(|group| !divides(group)) else { return Ok(()) };

    let round_up = |(dimension, len): (usize, &usize)| {
        let mut sides = groups.clone().map(|group| group.0[dimension]);
        len.checked_next_multiple_of(sides.try_fold(1, compute_lcm)?)
    };
    let rounded: Option<Vec<_>> = items.0.iter().enumerate().map(round_up).collect();
    let remedy = rounded.map_or("the next multiple is out of range for size_t".into(), |rounded| {
        let rounded = rounded.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
        format!(
            "round up with `--items {rounded}`. The added work-items run too, so the kernel must \
             check its global id against the length, or the arrays must be padded to match"
        )
    });
    Err(Failure::Job(format!("groups of {group} do not divide {items} work-items; {remedy}")))
}

/// The least common multiple of two positive numbers, unless it overflows.
fn compute_lcm(a: usize, b: usize) -> Option<usize> {
    let (mut divisor, mut remainder) = (a, b);
    while remainder > 0 {
        (divisor, remainder) = (remainder, divisor % remainder);
    }
    (a / divisor).checked_mul(b)
}
