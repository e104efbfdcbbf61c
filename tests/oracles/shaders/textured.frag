#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

// The footprint is two texels along each axis, so the level of detail is exactly 1.
void main() {
    vec2 at = gl_FragCoord.xy * 2 / vec2(20, 12) + push.shift;
    color = texture(flat_map, at) + textureLod(cube_map, extra.normal, 0) + textureLod(layers, vec3(uv, ids.y), 0);
}
