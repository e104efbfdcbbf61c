#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

// An insertion sort in registers, with divergent loops.
void main() {
    uint i = gl_GlobalInvocationID.x;
    float sorted[8];
    for (int n = 0; n < 8; n++) {
        float value = inputs.reals[(i * 3 + n) % 1024];
        int k = n;
        for (; k > 0 && sorted[k - 1] > value; k--) sorted[k] = sorted[k - 1];
        sorted[k] = value;
    }
    put(i, vec4(sorted[0], sorted[3], sorted[i % 8], sorted[7]));
}
