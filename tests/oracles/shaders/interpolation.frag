#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

void main() {
    color = vec4(uv, height, extra.ramp[0] + extra.ramp[1]) + screen + vec4(basis * extra.normal, ids.x + 16 * ids.y);
}
