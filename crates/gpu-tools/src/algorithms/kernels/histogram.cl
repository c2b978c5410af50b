// Counts how often each bin occurs in the input, `rounds` tiles to a work-group. With
// OVER_RANGE, `bins.cl` finds the bin of each element. Otherwise an element is its bin, and is less
// than `bins`.

#include "input.cl"

#define NO_BIN UINT_MAX

#if OVER_RANGE
#include "bins.cl"
#define RANGE_PARAMETERS \
    , T range_start, T range_end, uint prescale_exponent, float scale, float margin
#else
#define RANGE_PARAMETERS
#endif

// Adds to a 64-bit count with 32-bit atomics, which every device has.
INLINE void add_to_bin(global ulong* counts, uint bin, uint count) {
#ifdef __ENDIAN_LITTLE__
    global uint *low = (global uint*)(counts + bin), *high = low + 1;
#else
    global uint *high = (global uint*)(counts + bin), *low = high + 1;
#endif
    if (atomic_add(low, count) > UINT_MAX - count) atomic_inc(high);
}

// A work-group counts in local slots. With FEW_BINS, each bin has its own. Otherwise a slot belongs
// to the first bin that claims it, which spares skewed data from queueing at a few global counters.
#if FEW_BINS
#define SLOTS MOST_FEW_BINS
#else
#define SLOT_BITS 11
#define SLOTS (1 << SLOT_BITS)

// Whether the slot with this `owner` belongs to `bin`, which claims it if it is free.
INLINE bool claim(local uint* owner, uint bin) {
#if GROUP > 1
    uint before = atomic_cmpxchg(owner, NO_BIN, bin);
    return before == NO_BIN || before == bin;
#else
    if (*owner == NO_BIN) *owner = bin;
    return *owner == bin;
#endif
}
#endif

GROUP_KERNEL histogram(INPUT_PARAMETERS, global ulong* counts, uint bins,
                       uint rounds RANGE_PARAMETERS) {
    Input input = INPUT;
#if OVER_RANGE
    Bins range = {range_start, range_end, bins, prescale_exponent, scale, margin};
#endif
    local uint own[SLOTS], owners[FEW_BINS ? 1 : SLOTS];
    uint slots = FEW_BINS ? bins : SLOTS;
    for (uint slot = LOCAL_ID; slot < slots; slot += GROUP) {
        own[slot] = 0;
        if (!FEW_BINS) owners[slot] = NO_BIN;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    ulong start = (ulong)get_group_id(0) * rounds * TILE, end = min(start + rounds * TILE, len);
    for (; start < end; start += TILE) {
        T items[ROWS][PACK];
        EACH_PACK(start, len, load_pack(items[row], &input, i, whole, 0));
        uint item_count = min(len - start, (ulong)TILE);
        EACH_ROW(row) {
#if OVER_RANGE
            uint found[PACK];
            find_bins(found, items[row], &range);
#else
            const uint* found = items[row];
#endif
            EACH(k, PACK) {
                uint bin = found[k];
                if (pack_start(row) + k >= item_count || (OVER_RANGE && bin == NO_BIN)) continue;
#if FEW_BINS
                LOCAL_INCREMENT(own[bin]);
#else
                uint slot = bin * 0x9E3779B9u >> (32 - SLOT_BITS); // Fibonacci hashing
                if (claim(&owners[slot], bin)) LOCAL_INCREMENT(own[slot]);
                else add_to_bin(counts, bin, 1);
#endif
            }
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = LOCAL_ID; slot < slots; slot += GROUP)
        if (own[slot]) add_to_bin(counts, FEW_BINS ? slot : owners[slot], own[slot]);
}
