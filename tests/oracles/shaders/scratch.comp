#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

// The array is too large for registers.
void main() {
    uint i = gl_GlobalInvocationID.x, table[300];
    for (uint k = 0; k < 300; k++) table[k] = inputs.words[(i + k) % 256];
    for (uint k = 0; k < push.count; k++) table[table[k] % 300] += k;
    put(i, uvec4(table[i], table[inputs.words[i] % 300], table[299], table[0]));
}
