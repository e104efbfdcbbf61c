#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint word = inputs.words[gl_GlobalInvocationID.x];
    atomicAdd(outputs.words[word % 16], 1);
    atomicMax(outputs.words[16], word);
    atomicXor(outputs.words[17], word);
    atomicOr(outputs.words[18 + word % 3], 1u << (word >> 27));
    uint old = 0, seen;
    while ((seen = atomicCompSwap(outputs.words[32], old, old + word % 100)) != old) old = seen;
}
