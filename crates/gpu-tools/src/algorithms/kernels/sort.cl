// A stable radix sort of keys of type T, with values of type VALUE if that is defined. Each pass
// orders them by one byte, least significant first, in three launches:
//   count_digits    how often each digit occurs in each chunk of CHUNK keys
//   sum_counts      how often it occurs in the chunks before
//   move_chunks     moves every key to its place
// No work-group waits for another. `counts` has a row for each digit: a column for each chunk, and
// one for the row's total.

#include "common.cl"

#define COUNT INDEX
#include "counting.cl"

#define DIGITS 256
#define CHUNK (TILE * TILES_PER_CHUNK)

#ifdef VALUE
#define WITH_VALUES(code) code
#else
#define WITH_VALUES(code)
#define VALUE uchar
#endif

// Keys travel as their bits, so that no device can alter a NaN.
INLINE uint digit_of(BITS key, uint shift) {
    return (uint)(SORT_KEY(JOIN(as_, T)(key)) >> shift) % DIGITS;
}

// Where a pass reads and writes. `len` bounds the writes even if the keys change between launches.
typedef struct {
    global const BITS* keys;
    global BITS* sorted_keys;
    global const VALUE* values;
    global VALUE* sorted_values;
    ulong len;
    uint shift;
} Pass;

INLINE size_t cell(uint digit, size_t chunk, size_t chunks) { return digit * (chunks + 1) + chunk; }

#define Keys JOIN(BITS, KEYS_PER_LOAD)

GROUP_KERNEL count_digits(global const BITS* keys, ulong len, uint shift, global INDEX* counts) {
    local uint own[DIGITS];
    for (uint digit = LOCAL_ID; digit < DIGITS; digit += GROUP) own[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Last chunk first: the pass before has just left it in the cache.
    size_t chunks = get_num_groups(0), chunk = chunks - 1 - get_group_id(0);
    keys += chunk * CHUNK;
    uint count = min(len - (ulong)chunk * CHUNK, (ulong)CHUNK), loads = count / KEYS_PER_LOAD;
#pragma unroll 4
    for (uint load = LOCAL_ID; load < loads; load += GROUP) {
        union {
            Keys vector;
            BITS at[KEYS_PER_LOAD];
        } pack = {((global const Keys*)keys)[load]};
        EACH(k, KEYS_PER_LOAD) LOCAL_INCREMENT(own[digit_of(pack.at[k], shift)]);
    }
    for (uint k = loads * KEYS_PER_LOAD + LOCAL_ID; k < count; k += GROUP)
        LOCAL_INCREMENT(own[digit_of(keys[k], shift)]);

    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint digit = LOCAL_ID; digit < DIGITS; digit += GROUP)
        counts[cell(digit, chunk, chunks)] = own[digit];
}

#define COUNTS_PER_ITEM 8

// An exclusive scan of each row in place, by one work-group.
GROUP_KERNEL sum_counts(global INDEX* counts, uint chunks) {
    local GroupScratch scratch;
    counts += cell(get_group_id(0), 0, chunks);
    INDEX carry = 0;
    for (uint start = 0; start < chunks; start += GROUP * COUNTS_PER_ITEM) {
        uint first = start + LOCAL_ID * COUNTS_PER_ITEM;
        INDEX own[COUNTS_PER_ITEM], sum = 0, total;
        EACH(k, COUNTS_PER_ITEM) own[k] = first + k < chunks ? counts[first + k] : 0;
        EACH(k, COUNTS_PER_ITEM) sum += own[k];
        INDEX before = carry + group_scan(sum, &total, &scratch);
        EACH(k, COUNTS_PER_ITEM) {
            if (first + k < chunks) counts[first + k] = before;
            before += own[k];
        }
        carry += total;
    }
    if (LOCAL_ID == 0) counts[chunks] = carry;
}

#if GROUP > 1
#include "sort_gpu.cl"
#else
#include "sort_cpu.cl"
#endif
