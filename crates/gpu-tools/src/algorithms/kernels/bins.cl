// Finds the bin of a T among `count` equal parts of a range, exactly: the greatest k below `count`
// with x >= start + k * (end - start) / count in real arithmetic.
//
// A `float` estimate with a known error bound decides nearly every element. Where it leaves several
// candidates, integer arithmetic decides, which needs neither `double` nor subnormal numbers.

#define SIGN_BIT ((BITS)1 << (8 * sizeof(BITS) - 1))

// `EqualBins` in `bins.rs` describes the last three fields.
typedef struct {
    T start, end;
    uint count;
    uint prescale_exponent;
    float scale, margin;
} Bins;

#if FRACTION_BITS
// Numbers the values of T consecutively, modulo the range of BITS. Both zeros are 0.
INLINE BITS get_ordinal(T x) {
    BITS bits = JOIN(as_, BITS)(x);
    return bits & SIGN_BIT ? SIGN_BIT - bits : bits;
}

INLINE float estimate_offset(T x, const Bins* bins) {
    T prescale = JOIN(as_, T)((BITS)bins->prescale_exponent << FRACTION_BITS);
    return x * prescale - bins->start * prescale;
}

// `x * factor`, exactly. A term is (s0 * 2^32 + s1) * 2^s2, in units common to all values of T.
INLINE long4 multiply_exactly(T x, int factor) {
    BITS bits = JOIN(as_, BITS)(x), magnitude = bits & ~SIGN_BIT;
    long exponent = max((long)(magnitude >> FRACTION_BITS), 1L) - 1;
    long significand = magnitude - (exponent << FRACTION_BITS);
    if (bits & SIGN_BIT) significand = -significand;
    long low = (significand & UINT_MAX) * factor;
    return (long4)((significand >> 32) * factor + (low >> 32), low & UINT_MAX, exponent, 0);
}

// `a + b`, rounded down to the exponent of `b`, which is at least that of `a`.
INLINE long4 add_rounding_down(long4 a, long4 b) {
    long shift = b.s2 - a.s2;
    if (shift < 32) {
        b.s0 += a.s0 >> shift;
        b.s1 += ((ulong)a.s0 << 32 | a.s1) >> shift & UINT_MAX;
    } else {
        b.s1 += a.s0 >> min(shift - 32, 63L);
    }
    return (long4)(b.s0 + (b.s1 >> 32), b.s1 & UINT_MAX, b.s2, 0);
}

INLINE void order_by_exponent(long4* a, long4* b) {
    if (a->s2 <= b->s2) return;
    long4 greater = *a;
    *a = *b;
    *b = greater;
}

// Whether x * count - start * (count - edge) - end * edge >= 0. Rounding down keeps the sign of the
// sum if the terms are added in ascending order of exponent.
INLINE bool reaches_edge(T x, T start, T end, int count, int edge) {
    long4 a = multiply_exactly(x, count), b = multiply_exactly(start, edge - count),
          c = multiply_exactly(end, -edge);
    order_by_exponent(&a, &b);
    order_by_exponent(&b, &c);
    order_by_exponent(&a, &b);
    return add_rounding_down(add_rounding_down(a, b), c).s0 >= 0;
}
#else
INLINE BITS get_ordinal(T x) { return x; }

INLINE float estimate_offset(T x, const Bins* bins) { return (BITS)((BITS)x - (BITS)bins->start); }

// Whether (x - start) * count >= (end - start) * edge, in 96 bits.
INLINE bool reaches_edge(T x, T start, T end, ulong count, ulong edge) {
    ulong offset = (ulong)x - (ulong)start, width = (ulong)end - (ulong)start;
    long low = (offset & UINT_MAX) * count - (width & UINT_MAX) * edge;
    long high = (offset >> 32) * count - (width >> 32) * edge;
    return high + (low >> 32) >= 0;
}
#endif

// The bin of `x`, which is one of `first` to `last`. Rarely called, and so not INLINE.
static uint search_bin(T x, T start, T end, uint count, uint first, uint last) {
    while (first < last) {
        uint middle = last - (last - first) / 2;
        if (reaches_edge(x, start, end, count, middle)) first = middle;
        else last = middle - 1;
    }
    return first;
}

// `estimate` rounded down into `0..count`; 0 for a NaN. On a CPU, `convert_uint_sat` is far slower.
INLINE uint clamp_to_bin(float estimate, uint count) {
    estimate = estimate > 0 ? estimate : 0;
    return min((uint)(estimate < 0x1p31f ? estimate : 0x1p31f), count - 1);
}

// The bin of each of `items`, or NO_BIN for a NaN or a number outside the range.
INLINE void find_bins(uint found[PACK], const T items[PACK], const Bins* bins) {
    BITS origin = get_ordinal(bins->start), span = get_ordinal(bins->end) - origin;
    uint last[PACK], undecided = 0;
    // This loop has no branch, so that a CPU can vectorise it.
    EACH(k, PACK) {
        uint outside = (BITS)(get_ordinal(items[k]) - origin) > span ? NO_BIN : 0;
        float estimate = estimate_offset(items[k], bins) * bins->scale;
        found[k] = clamp_to_bin(estimate - bins->margin, bins->count) | outside;
        last[k] = clamp_to_bin(estimate + bins->margin, bins->count) | outside;
        undecided |= found[k] ^ last[k];
    }
    if (!undecided) return;
    EACH(k, PACK)
        found[k] = search_bin(items[k], bins->start, bins->end, bins->count, found[k], last[k]);
}
