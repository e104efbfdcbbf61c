#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

// The values are linear on the screen, so that every way to take a derivative gives the same.
void main() {
    color = vec4(dFdx(screen.x), dFdy(screen.y), fwidth(screen.z), dFdxFine(screen.w) + dFdyCoarse(gl_FragCoord.y)) * 16;
}
