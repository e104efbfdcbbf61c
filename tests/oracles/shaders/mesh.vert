#version 450
#include "common.glsl"
#define DIRECTION out
#include "varyings.glsl"
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;

void main() {
    gl_Position = vec4(position.xy + gl_InstanceIndex * vec2(0.75, 1) * position.w, position.zw);
    uv = tint.xy + push.shift;
    height = position.y;
    screen = scene.view * tint;
    ids = ivec2(gl_VertexIndex, gl_InstanceIndex);
    basis = mat3(scene.view) * tint.z;
    extra.normal = tint.zwx - 0.3;
    extra.ramp = float[](tint.w, 1);
}
