#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

const uint primes[24] = uint[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 0);
const vec3 palette[6] = vec3[](vec3(1, 0, 0), vec3(1, 0.5, 0), vec3(0.25, 1, 0), vec3(0, 1, 1), vec3(0, 0.125, 1), vec3(0));

void main() {
    uint i = gl_GlobalInvocationID.x, word = inputs.words[i];
    put(i, uvec4(primes[word % 24], primes[push.count % 24], primes[gl_WorkGroupID.x + 20], 0));
    put(i, vec4(palette[word % 6] * push.gain, 1));
}
