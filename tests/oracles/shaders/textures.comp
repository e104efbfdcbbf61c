#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec4 r = random4(i);
    put(i, textureLod(flat_map, 3 * r.xy - 1, 4 * r.z) + textureLod(layers, vec3(r.xy, i % 3), i % 3) + textureLod(volume, r.xyz, i % 2));
    // lavapipe takes the level of a size query from one lane.
    int level = int(gl_WorkGroupID.x);
    ivec3 size = textureSize(layers, level % 3);
    put(i, uvec4(size.x + 16 * size.y + 256 * size.z, textureSize(cube_map, 1).x, textureSize(volume, level % 2).z, textureQueryLevels(flat_map)));
}
