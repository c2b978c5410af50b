// rusticl allows no group over 32, so the tests use small ones.

// Is right only in groups of 16, and in any other stays within `tile` and four sums.
kernel void sum_tiles(global const float* x, global float* sums, uint len) {
    local float tile[16];
    size_t id = get_local_id(0), index = get_global_id(0);
    if (id < 16) tile[id] = index < len ? x[index] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0 && get_group_id(0) < 4) {
        float sum = 0;
        for (size_t i = 0; i < 16 && i < get_local_size(0); i++) sum += tile[i];
        sums[get_group_id(0)] += sum;
    }
}

// Adds `first` in groups of 1, and `second` in any other.
kernel void add_floats(global float* y, global const float* first, global const float* second) {
    size_t index = get_global_id(0);
    y[index] += get_local_size(0) == 1 ? first[index] : second[index];
}

kernel void add_longs(global long* y, long base) {
    y[get_global_id(0)] += base + get_local_size(0);
}

kernel void set_padding(global int3* y) {
    ((global int*)y)[4 * get_global_id(0) + 3] = get_local_size(0);
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void require_group(global int* y, local int* tile) {}
