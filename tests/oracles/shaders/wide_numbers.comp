#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint64_t wide = uint64_t(inputs.words[i]) * 0x9e3779b97f4a7c15ul;
    double real = double(inputs.words[i]) * 1024.0lf + double(inputs.reals[i]);
    put(i, uvec4(uint(wide >> (i % 64)), uint(wide / (i + 3)), unpackDouble2x32(real)));
    put(i, vec4(float(fract(real)), float(sqrt(real) / 1e6lf), float(1 / (real + 1) * 1e12lf), 0));
}
