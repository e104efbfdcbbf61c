// One parameter of each kind, for fuzz_arguments.c.
typedef struct {
    int count;
    float scale;
} pair;

kernel void take(global void *any, global float *floats, global half *halves, global long *longs, uint u, char c,
                 float f, double d, float4 v, pair p, local int *shared, image2d_t flat, image3d_t solid,
                 image2d_array_t layers, image1d_buffer_t row, write_only image1d_t out, sampler_t sampler) {
}
