// Each workgroup sorts 512 keys in LDS.
kernel void bitonic(global uint *keys) {
    local uint tile[512];
    uint id = get_local_id(0);
    keys += get_group_id(0) * 512;
    tile[id] = keys[id];
    tile[id + 256] = keys[id + 256];
    for (uint size = 2; size <= 512; size *= 2) {
        for (uint stride = size / 2; stride; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * id - (id & (stride - 1));
            uint a = tile[low], b = tile[low + stride];
            if ((a > b) == !(low & size)) {
                tile[low] = b;
                tile[low + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    keys[id] = tile[id];
    keys[id + 256] = tile[id + 256];
}
