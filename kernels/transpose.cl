// Transposes a square matrix, a tile at a time. The grid has two dimensions, and -D sets the tile's size.
//
//   gcnsim kernels/transpose.cl --grid 8,8 -DTILE=4
#ifndef TILE
#define TILE 8
#endif

// The required size becomes the default for --block.
__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void transpose(global const float *in, global float *out, uint n) {
    // The spare column spreads a column of the tile over the LDS banks.
    local float tile[TILE][TILE + 1];
    uint x = get_local_id(0), y = get_local_id(1);
    uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}
