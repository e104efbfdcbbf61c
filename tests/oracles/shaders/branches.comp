#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint i = gl_GlobalInvocationID.x, n = inputs.words[i] % 1000 + 1, steps = 0;
    if (i >= 200 + push.count) return;
    while (n != 1) {
        if (++steps > 60) break;
        switch (n % 4) {
        case 0: n /= 4; continue;
        case 2: n /= 2; break;
        default: n = 3 * n + 1;
        }
    }
    put(i, uvec4(n, steps, i, 0));
}
