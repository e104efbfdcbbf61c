#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

void main() {
    color = gl_FragCoord * vec4(push.shift, 2, push.gain);
}
