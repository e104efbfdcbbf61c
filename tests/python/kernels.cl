kernel void copy_bits(global const ushort *from, global ushort *to, ushort extra) {
    to[get_global_id(0)] = from[get_global_id(0)] | extra;
}

struct pair {
    int count;
    float weight;
};

kernel void by_value(global float *out, float4 vector, struct pair pair, double wide, long big) {
    vstore4(vector, 0, out);
    out[4] = pair.count * pair.weight;
    out[5] = wide;
    out[6] = big >> 40;
}

kernel void reverse(global uint *data, local uint *tile) {
    uint me = get_local_id(0);
    tile[me] = data[me];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[me] = tile[get_local_size(0) - 1 - me];
}

kernel void distance_between(global const uint *a, global const uint *b, global long *out) {
    *out = b - a;
}

kernel void gather(global const ulong *table, global uint *out) {
    out[get_global_id(0)] = *(global const uint *)table[get_global_id(0)];
}

kernel void racy(global uint *total) {
    if (!get_local_id(0))
        *total += get_group_id(0) + 1;
}

kernel void count_waves(volatile global uint *total) {
    *total += 1;
}

kernel void split(global uint *out) {
    if (get_local_id(0) < 64) {
        out[get_local_id(0)] = 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_local_id(0)] = out[get_local_id(0) - 64];
    }
}

kernel void greet(uint n) {
    printf("hello %u\n", n);
}

kernel void shifted(global uint *out, uint offset) {
    out[get_global_id(0)] = get_global_id(0) + offset;
}

kernel void invert(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 1.0f - read_imagef(from, at));
}

// Workgroup `waiter` says that it has started, and waits for the host. The others wait only for it to start.
kernel void wait_for_host(volatile global uint *flags, uint waiter) {
    if (get_group_id(0) == waiter)
        flags[0] = 1;
    while (!flags[get_group_id(0) == waiter])
        ;
}
