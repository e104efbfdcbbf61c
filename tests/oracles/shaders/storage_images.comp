#version 450
#include "common.glsl"
layout(local_size_x = 4, local_size_y = 16) in;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(canvas, at, imageLoad(canvas, at).wzyx * push.gain + texelFetch(flat_map, at % ivec2(10, 6), 1));
    imageAtomicAdd(counts, at % imageSize(counts), inputs.words[16 * at.y + at.x] % 1000);
}
