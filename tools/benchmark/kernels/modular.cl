// 64-bit multiplication, shifts and remainders.
kernel void modular(global ulong *values, ulong modulus) {
    ulong x = values[get_global_id(0)], sum = 0;
    for (int round = 0; round < 32; round++) {
        x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9 + round;
        sum += x % modulus;
    }
    values[get_global_id(0)] = sum;
}
