#version 450
#include "common.glsl"
layout(local_size_x = 128) in;

shared uint bins[32];
shared int lowest;

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i < 32) bins[i] = 0;
    if (i == 0) lowest = 0;
    barrier();
    uint word = inputs.words[gl_GlobalInvocationID.x % 256];
    atomicAdd(bins[word >> 27], 1);
    atomicMin(lowest, int(word));
    barrier();
    if (i < 32) atomicAdd(outputs.words[i], bins[i]);
    if (i == 127) outputs.words[64 + gl_WorkGroupID.x] = lowest;
}
