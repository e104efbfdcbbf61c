#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

void main() {
    color = vec4(gl_FrontFacing, gl_FrontFacing ? extra.normal.x : -extra.normal.x, gl_FrontFacing ? 1 : -1, gl_PrimitiveID);
}
