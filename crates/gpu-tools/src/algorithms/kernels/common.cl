// What every kernel shares. The host defines the shape of a tile, which is one work-group's share
// of the data: ROWS rows, each holding a pack of PACK adjacent elements for each of the
// RAKE * RAKE work-items. On a CPU, RAKE is 1 and the tile is one long loop.

#define GROUP (RAKE * RAKE)
#define TILE (GROUP * ROWS * PACK)
#define LOCAL_ID ((uint)get_local_id(0))
#define INLINE static inline __attribute__((always_inline))

// On a CPU the attribute gains nothing, and would keep the program out of the cache on old PoCL.
#if GROUP > 1
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#else
#define GROUP_KERNEL kernel void
#endif

// Unrolling keeps a GPU's arrays in registers. A CPU has too many rows for that.
#define EACH(k, count) _Pragma("unroll") for (uint k = 0; k < (count); k++)
#define SERIALLY(k, count) _Pragma("unroll 1") for (uint k = 0; k < (count); k++)
#if GROUP > 1
#define EACH_ROW(row) EACH(row, ROWS)
#else
#define EACH_ROW(row) SERIALLY(row, ROWS)
#endif

// A lone work-item needs no atomics in local memory.
#if GROUP > 1
#define LOCAL_INCREMENT(counter) atomic_inc(&(counter))
#else
#define LOCAL_INCREMENT(counter) (counter)++
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// A pack moves in one instruction.
#if PACK > 1
#define Vector(Type) JOIN(Type, PACK)
#else
#define Vector(Type) Type
#endif
#define Pack(Type) union { Vector(Type) vector; Type at[PACK]; }

// Runs a statement for each of this work-item's packs in the tile at `start`. It sees `row`, the
// index `i` of the pack's first element, and `whole`: whether the tile ends before `len`. Testing
// that once for the tile leaves no branch between the loads, so they overlap. OpenCL C
// 1.2 has no variadic macros, so the statement has no comma outside parentheses.
#define EACH_PACK(start, len, statement)                                                           \
    if ((start) + TILE <= (len)) EACH_PACK_IN(start, true, statement)                              \
    else EACH_PACK_IN(start, false, statement)
#define EACH_PACK_IN(start, is_whole, statement)                                                   \
    EACH_ROW(row) {                                                                                \
        const bool whole = is_whole;                                                               \
        const ulong i = (start) + pack_start(row);                                                 \
        statement;                                                                                 \
    }

// Where in its tile this work-item's pack of `row` starts.
INLINE uint pack_start(uint row) { return (row * GROUP + LOCAL_ID) * PACK; }

// Writes `pack` at `out + i`. Unless it is known to be `whole`, only up to `len`.
#define STORE_PACK(Type, out, i, whole, len, pack)                                                 \
    if ((whole) || (i) + PACK <= (len)) *(global Vector(Type)*)((out) + (i)) = (pack).vector;      \
    else EACH(k, PACK) if ((i) + k < (len)) (out)[(i) + k] = (pack).at[k]
