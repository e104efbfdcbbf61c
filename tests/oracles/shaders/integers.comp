#version 450
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    uint i = gl_GlobalInvocationID.x, a = inputs.words[i], b = inputs.words[255 - i] >> (i % 29) | 1, high, low, carry;
    umulExtended(a, b, high, low);
    uint sum = uaddCarry(a, b, carry);
    put(i, uvec4(a / b + a % b + uint(int(a) / 77), high ^ low ^ sum ^ carry, findMSB(a >> 9) + 64 * bitCount(a) + 4096 * findLSB(b << 3),
                 bitfieldReverse(bitfieldInsert(a, b, int(i % 20), 7)) + bitfieldExtract(int(a), 3, int(i % 16))));
}
