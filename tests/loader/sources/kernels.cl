typedef float real;
constant int table[4] = {1, 2, 3, 4};

static real scaled(real x, int i) {
    return x * table[i & 3];
}

kernel void scale(global const real *x, global float4 *y, local int *shared, uchar3 colour) {
    size_t i = __builtin_amdgcn_workitem_id_x();
    for (int k = 0; k < colour.x; k++)
        y[i + k].x += scaled(x[k], shared[k]);
}

__attribute__((reqd_work_group_size(8, 4, 2))) kernel void fill(global int *y, int value) {
    *y = value;
}
