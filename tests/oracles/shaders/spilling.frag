#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

// The array is too large for registers, and the buffer is written from a fragment shader.
void main() {
    uint pixel = uint(gl_FragCoord.x) + 16 * uint(gl_FragCoord.y);
    float table[280];
    for (uint k = 0; k < 280; k++) table[k] = inputs.reals[pixel + k] * gl_FragCoord.x;
    color = vec4(table[inputs.words[pixel] % 280], table[pixel], 0, 1);
    atomicAdd(outputs.words[pixel], 1 + ids.y);
}
