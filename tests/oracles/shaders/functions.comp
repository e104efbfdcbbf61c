#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec4 r = random4(i);
    put(i, vec4(sin(6 * r.x) * cos(r.y) + atan(r.z, r.w + 0.1), pow(r.x + 0.5, 3 * r.y) + log(r.z + 1),
                length(normalize(r.xyz + 0.1) + cross(r.xyz, r.wzy)), smoothstep(0.2, 0.8, r.w) + mod(9 * r.x, 16.0) + sqrt(r.y)));
    put(i, uvec4(packUnorm4x8(round(r * 255) / 255), packHalf2x16(floor(r.xy * 64)), uint(r.z * 1024), int(-r.w * 1024)));
}
