#version 450
#include "common.glsl"
layout(local_size_x = 16, local_size_y = 16) in;

shared float left[16][16], right[16][17];

void main() {
    uvec2 at = gl_LocalInvocationID.xy;
    left[at.y][at.x] = inputs.reals[gl_LocalInvocationIndex + 256 * gl_WorkGroupID.x];
    right[at.x][at.y] = inputs.reals[gl_LocalInvocationIndex];
    barrier();
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += left[at.y][k] * right[k][at.x];
    outputs.reals[gl_LocalInvocationIndex + 256 * gl_WorkGroupID.x] = sum;
}
