typedef struct { float a, b, c, d; } Quad;
typedef struct { char tag; long value; } Padded;
typedef struct { uchar bytes[3]; } Odd;
typedef float3 Point;
typedef short Sample;

// Reverses the local ids through `first`. If that is too small, `second` overlaps it.
#define REVERSE(name, Type, field) \
    kernel void name(global int* y, local Type* first, local Type* second) { \
        size_t id = get_local_id(0); \
        first[id] field = id; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        second[id] field = 99; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        size_t other = get_local_size(0) - 1 - id; \
        y[get_global_id(0)] = first[other] field + second[other] field - 99; \
    }

REVERSE(reverse_quad, Quad, .d)
REVERSE(reverse_padded, Padded, .value)
REVERSE(reverse_odd, Odd, .bytes[2])
REVERSE(reverse_point, Point, .z)
REVERSE(reverse_sample, Sample, )
REVERSE(reverse_float3, float3, .z)

kernel void cast_bytes(global int* y, local uchar* scratch) {}

kernel void set_points(global Point* points, global Odd* odds) {
    points[get_global_id(0)].z = get_global_id(0);
    odds[get_global_id(0)].bytes[2] = get_global_id(0);
}

kernel void set_untyped(global void* y) {
    ((global int*)y)[get_global_id(0)] = get_global_id(0);
}

kernel void probe_last(global uchar* bytes, global ulong* y, ulong len) {
    bytes[len - 1] += 7;
    *y = bytes[len - 1] * len;
}
