// c = a * b for n x n matrices, a tile at a time. Each value is fetched once by a workgroup, and then read
// TILE times from LDS. n need not be a multiple of TILE, but the grid must be.
//
//   gcnsim kernels/matmul.cl --grid 8,8 --arg iota:f32:4 --arg iota:f32:4 --arg zeros:f32:4 --arg 2
#ifndef TILE
#define TILE 8
#endif

// Zero outside the matrix. It is kept out of line so that a test can call it alone.
__attribute__((noinline)) float element(global const float *matrix, uint n, uint row, uint column) {
    return row < n && column < n ? matrix[row * n + column] : 0;
}

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(global const float *a, global const float *b, global float *c, uint n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1);
    uint column = get_global_id(0), row = get_global_id(1);

    float sum = 0;
    for (uint start = 0; start < n; start += TILE) {
        a_tile[y][x] = element(a, n, row, start + x);
        b_tile[y][x] = element(b, n, start + y, column);
        barrier(CLK_LOCAL_MEM_FENCE); // the tiles are whole
        for (uint k = 0; k < TILE; k++)
            sum = fma(a_tile[y][k], b_tile[k][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE); // nobody still reads them
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}
