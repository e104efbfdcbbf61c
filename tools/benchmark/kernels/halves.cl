// A filter over f16 samples. The arithmetic is f32, since PoCL has none in half.
kernel void halves(global const half *in, global half *out, global const half *taps) {
    uint i = get_global_id(0);
    float sum = 0;
    for (int tap = 0; tap < 16; tap++)
        sum = fma(vload_half(i + tap, in), vload_half(tap, taps), sum);
    vstore_half(sum, i, out);
}
