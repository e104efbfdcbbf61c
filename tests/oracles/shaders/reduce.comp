#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

shared uint sums[64];

void main() {
    uint i = gl_LocalInvocationIndex;
    sums[i] = inputs.words[gl_GlobalInvocationID.x];
    for (uint step = 32; step > 0; step /= 2) {
        barrier();
        if (i < step) sums[i] += sums[i + step];
    }
    if (i == 0) outputs.words[gl_WorkGroupID.x] = sums[0] + gl_NumWorkGroups.x;
}
