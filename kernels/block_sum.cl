// Each workgroup adds up its part of `in`, through LDS. The workgroup size must be a power of two.
//
// Four waves meet at barriers here; the sums are 32640 and 98176:
//   gcnsim kernels/block_sum.cl --grid 512 --block 256 --arg iota:u32:512 --arg zeros:u32:2 --arg local:1024
kernel void block_sum(global const uint *in, global uint *sums, local uint *partial) {
    uint me = get_local_id(0);
    partial[me] = in[get_global_id(0)];

    // Each round halves the work-items that take part, so EXEC thins out.
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step)
            partial[me] += partial[me + step];
    }
    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}
