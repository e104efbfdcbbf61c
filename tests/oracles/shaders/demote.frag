#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

void main() {
    if (int(gl_FragCoord.x) % 2 == 0) demote;
    color = vec4(dFdx(screen.xy) * 16, helperInvocationEXT(), 1);
}
