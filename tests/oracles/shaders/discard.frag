#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    float slope = dFdx(screen.x);
    if ((at.x * 3 + at.y) % 5 < 2 || ids.x == 6) discard;
    color = vec4(uv, slope, 1);
}
