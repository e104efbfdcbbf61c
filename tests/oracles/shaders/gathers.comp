#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 between = (vec2(i % 20, i / 20) + 0.25) / vec2(20, 12);
    put(i, textureGather(flat_map, between, 2) + 2 * textureLodOffset(flat_map, between, 0, ivec2(3, -2)) +
           texelFetch(volume, ivec3(i % 6, i % 5, i % 4), 0) + textureLod(cube_map, random4(i).xyz - 0.5, i % 2));
}
