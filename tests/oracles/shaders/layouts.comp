#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint i = gl_GlobalInvocationID.x;
    Light light = scene.lights[i % 3];
    vec4 moved = scene.view * random4(i) + inverse(scene.view + 4 * mat4(1))[i % 4];
    put(i, moved + vec4(scene.skew * light.direction, light.cone[i / 3 % 2]) * light.power + scene.weights[i % 4]);
    outputs.words[i] = inputs.reals.length();
}
