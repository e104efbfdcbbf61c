// Variables of every kind, for the debugger's tests. They name lines by the comments at their ends.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct {
    int id;
    float weights[2];
    char tag;
} Item;
enum shade { DARK = -1, LIGHT = 5 };
constant int offsets[3] = {10, 20, 30};

__attribute__((noinline)) int triple(int value, int *table) {
    int tripled = value * 3 + table[value & 3];
    return tripled; // return
}

int square(int x) {
    return x * x + 1; // square
}

kernel void k(global int *out, int n) {
    local int zebra[64];
    local int apple[4][16];
    local char flags[17];
    int me = get_local_id(0); // first
    int table[4] = {me, 1, 2, 3};
    Item item = {me, {1.5f, me}, 'x'};
    enum shade shade = me & 1 ? LIGHT : DARK;
    bool odd = me & 1;
    half small = me * 0.5f;
    long big = me * -10000000000L;
    double real = me / 4.0;
    float4 quad = (float4)(1, 2, 3, 4) * me;
    local int *mine = &zebra[me];
    *mine = square(me); // call
    apple[me / 16][me % 16] = -me;
    if (me < 17)
        flags[me] = me + 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    int total = 0; // before
    for (int i = 0; i < n; i++) { // loop
        int me = i;
        if (odd)
            total += triple(me, table) + offsets[i]; // add
    }
    total += zebra[me ^ 1] + apple[0][me & 3] + flags[me & 3]; // after
    out[me] = total + item.id + shade + small + big / 10000000000L + real + quad.z; // last
}
