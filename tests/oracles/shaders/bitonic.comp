#version 450
#include "common.glsl"
layout(local_size_x = 256) in;

shared uint keys[256];

void main() {
    uint i = gl_LocalInvocationID.x;
    keys[i] = inputs.words[i] * (2 * gl_WorkGroupID.x + 1);
    for (uint size = 2; size <= 256; size *= 2) {
        for (uint step = size / 2; step > 0; step /= 2) {
            barrier();
            uint other = i ^ step;
            if (other > i && (keys[i] > keys[other]) == ((i & size) == 0)) {
                uint kept = keys[i];
                keys[i] = keys[other];
                keys[other] = kept;
            }
        }
    }
    barrier();
    outputs.words[gl_GlobalInvocationID.x] = keys[i];
}
