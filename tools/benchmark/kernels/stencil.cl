// Five-point Jacobi step, clamped at the edges.
kernel void stencil(global const float *in, global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    float sides = in[y * width + max(x - 1, 0)] + in[y * width + min(x + 1, width - 1)];
    float ends = in[max(y - 1, 0) * width + x] + in[min(y + 1, width - 1) * width + x];
    out[y * width + x] = 0.2f * (in[y * width + x] + sides + ends);
}
