// A grid-stride loop does not depend on a large launch. Its runs of 256 elements suit a CPU too.
#define FOR_EACH(i, len) \
    for (ulong run = 256 * get_global_id(0); run < len; run += 256 * get_global_size(0)) \
        for (ulong i = run; i < min(run + 256, len); i++)

// 251 is prime, so an offset that was truncated to 31 or 32 bits gives another value.
kernel void write_ramp(global uchar* x, ulong len) {
    FOR_EACH(i, len) x[i] = i % 251;
}

// Counts the elements of `x[start..start + len]` that differ from `(first + i) % period + base`.
kernel void count_mismatches(global const uchar* x, ulong start, ulong len, ulong first,
                             uint period, uint base, global uint* mismatch_count) {
    uint count = 0;
    FOR_EACH(i, len) count += x[start + i] != (first + i) % period + base;
    if (count > 0) atomic_add(mismatch_count, min(count, 1000u));
}

// `visit` from the ids of the group, which makes the launch indivisible.
kernel void visit_by_group(global uchar* x, ulong offset, ulong width, ulong height, ulong len) {
    ulong column = get_group_id(0) * get_local_size(0) + get_local_id(0);
    ulong row = get_group_id(1) * get_local_size(1) + get_local_id(1);
    ulong slice = get_group_id(2) * get_local_size(2) + get_local_id(2);
    ulong i = column + width * (row + height * slice);
    x[min(i, len)] += get_global_size(0) * get_global_size(1) * get_global_size(2) == len;
}
