// exp2 and log2 in pairs of f32, for hosts that can look up a table in their registers. These take half the
// time of the series in f64, but cannot tell how to round a result that is very near a tie.
#ifndef SIM_EXEC_LANES_BY_TABLE_H
#define SIM_EXEC_LANES_BY_TABLE_H

#include "sim/exec/lanes/vector_float.h"

#ifdef HOST_HAS_TABLES

struct attempt {
    vf32 nearest;
    bool is_certain; // in every lane
};

// Rounds high + low, which may be off by `error` times itself. A NaN is never certain.
INLINE struct attempt rounded_sum(vf32 high, vf32 low, float error) {
    vf32 outer = high + fused_f32(high, splat_f32(error), low);
    vf32 inner = high + fused_f32(high, splat_f32(-error), low);
    return (struct attempt){outer, all_equal(outer, inner)};
}

// 2^x = 2^n * 2^(j/32) * 2^r, where r is at most 1/64.
INLINE struct attempt power_by_table(vf32 x) {
    // 2^(j/32) is powers[j] * (1 + errors[j]).
    static const float powers[TABLE_SIZE] = {
        0x1p0F,        0x1.059b0ep0F, 0x1.0b5586p0F, 0x1.11301ep0F, 0x1.172b84p0F, 0x1.1d4874p0F,
        0x1.2387a6p0F, 0x1.29e9ep0F,  0x1.306fep0F,  0x1.371a74p0F, 0x1.3dea64p0F, 0x1.44e086p0F,
        0x1.4bfdaep0F, 0x1.5342b6p0F, 0x1.5ab07ep0F, 0x1.6247ecp0F, 0x1.6a09e6p0F, 0x1.71f75ep0F,
        0x1.7a1148p0F, 0x1.82589ap0F, 0x1.8ace54p0F, 0x1.93737cp0F, 0x1.9c4918p0F, 0x1.a5503cp0F,
        0x1.ae89fap0F, 0x1.b7f77p0F,  0x1.c199bep0F, 0x1.cb720ep0F, 0x1.d5818ep0F, 0x1.dfc974p0F,
        0x1.ea4afap0F, 0x1.f50766p0F};
    static const float errors[TABLE_SIZE] = {0,
                                             -0x1.947414p-25F,
                                             0x1.8d96d4p-25F,
                                             -0x1.dda2fcp-25F,
                                             -0x1.9c0c2p-27F,
                                             -0x1.a2fbb2p-25F,
                                             0x1.964904p-25F,
                                             -0x1.2b0dbcp-25F,
                                             0x1.125002p-25F,
                                             -0x1.cde8cep-26F,
                                             0x1.370be4p-25F,
                                             0x1.336de4p-30F,
                                             -0x1.0a355p-25F,
                                             -0x1.c541b4p-26F,
                                             -0x1.00d8acp-27F,
                                             -0x1.6cb284p-25F,
                                             0x1.26055cp-26F,
                                             0x1.8b2bb8p-26F,
                                             -0x1.05cb44p-25F,
                                             -0x1.1c2142p-26F,
                                             0x1.67a1cap-28F,
                                             -0x1.348e56p-25F,
                                             0x1.a3b5e4p-28F,
                                             -0x1.0b7ec8p-25F,
                                             -0x1.f9c304p-27F,
                                             -0x1.e4c886p-26F,
                                             -0x1.6961b4p-28F,
                                             -0x1.b5151ep-28F,
                                             -0x1.a5217cp-28F,
                                             -0x1.ab713p-26F,
                                             0x1.61428ep-28F,
                                             -0x1.2ad5f8p-27F};
    const vf32 ln_2 = splat_f32(0x1.62e43p-1F), ln_2_rest = splat_f32(-0x1.05c61p-29F);
    vu32 j = (vu32)(x + 0x1.8p18F); // the last place of this sum is 1/32
    vf32 r = beyond_32nds(x), power = look_up(powers, j), error = look_up(errors, j);

    // (1 + error) * 2^r = 1 + linear + rest. The series has the terms (r ln 2)^n / n!.
    vf32 linear = r * ln_2;
    vf32 series = fused_f32(r, splat_f32(0x1.3b2ab6p-7F), splat_f32(0x1.c6b08ep-5F));
    series = fused_f32(r, series, splat_f32(0x1.ebfbep-3F));
    series = fused_f32(r, series, fused_f32(error, ln_2, ln_2_rest));
    vf32 rest = fused_f32(r, series, fused_f32(r, ln_2, -linear) + error);

    vf32 high = fused_f32(power, linear, power);
    vf32 low = fused_f32(power, rest, fused_f32(power, linear, power - high));
    struct attempt result = rounded_sum(high, low, 0x1p-36F);
    result.nearest = times_power_below(result.nearest, x - r);
    return result;
}

// log2(2^n * m) = n - log2 c + log2(1 + z), where c is about 1 / m, and z = m * c - 1 is at most 1/32.
INLINE struct attempt logarithm_by_table(vf32 x) {
    // These are so short that z is exact. The first and the last make -log2 c whole, for x near 1.
    static const float inverses[TABLE_SIZE] = {
        0x1p0F,     0x1.e8p-1F, 0x1.d8p-1F, 0x1.dp-1F,  0x1.cp-1F,  0x1.b8p-1F, 0x1.a8p-1F, 0x1.ap-1F,
        0x1.98p-1F, 0x1.88p-1F, 0x1.8p-1F,  0x1.78p-1F, 0x1.7p-1F,  0x1.68p-1F, 0x1.6p-1F,  0x1.58p-1F,
        0x1.5p-1F,  0x1.48p-1F, 0x1.48p-1F, 0x1.4p-1F,  0x1.38p-1F, 0x1.3p-1F,  0x1.3p-1F,  0x1.28p-1F,
        0x1.2p-1F,  0x1.2p-1F,  0x1.18p-1F, 0x1.1p-1F,  0x1.1p-1F,  0x1.08p-1F, 0x1.08p-1F, 0x1p-1F};
    // -log2 c, as a multiple of 2^-16, to which n adds exactly, and the rest.
    static const float logarithms[TABLE_SIZE] = {0,
                                                 0x1.1bbp-4F,
                                                 0x1.e0bp-4F,
                                                 0x1.22d8p-3F,
                                                 0x1.8a88p-3F,
                                                 0x1.bfc8p-3F,
                                                 0x1.169cp-2F,
                                                 0x1.32cp-2F,
                                                 0x1.4f7p-2F,
                                                 0x1.8a88p-2F,
                                                 0x1.a9p-2F,
                                                 0x1.c818p-2F,
                                                 0x1.e7ep-2F,
                                                 0x1.042cp-1F,
                                                 0x1.14c6p-1F,
                                                 0x1.25cp-1F,
                                                 0x1.3722p-1F,
                                                 0x1.48eep-1F,
                                                 0x1.48eep-1F,
                                                 0x1.5b2cp-1F,
                                                 0x1.6dep-1F,
                                                 0x1.811p-1F,
                                                 0x1.811p-1F,
                                                 0x1.94c2p-1F,
                                                 0x1.a9p-1F,
                                                 0x1.a9p-1F,
                                                 0x1.bdcep-1F,
                                                 0x1.d338p-1F,
                                                 0x1.d338p-1F,
                                                 0x1.e946p-1F,
                                                 0x1.e946p-1F,
                                                 0x1p0F};
    static const float rests[TABLE_SIZE] = {0,
                                            0x1.953002p-19F,
                                            0x1.ae8f3p-20F,
                                            0x1.6e155ap-18F,
                                            0x1.80abfcp-19F,
                                            -0x1.858p-19F,
                                            0x1.4d8fc6p-24F,
                                            -0x1.1c8f12p-22F,
                                            -0x1.134c4ep-20F,
                                            0x1.80abfcp-18F,
                                            -0x1.a39fbep-20F,
                                            0x1.dc2d46p-18F,
                                            -0x1.40358ep-19F,
                                            -0x1.5a32c2p-20F,
                                            -0x1.3e032ep-18F,
                                            0x1.408c78p-18F,
                                            0x1.5db83ap-20F,
                                            0x1.e3263p-18F,
                                            0x1.e3263p-18F,
                                            0x1.ed0cbap-20F,
                                            -0x1.eac382p-20F,
                                            -0x1.6b9026p-19F,
                                            -0x1.6b9026p-19F,
                                            0x1.0e9258p-18F,
                                            -0x1.a39fbep-19F,
                                            -0x1.a39fbep-19F,
                                            0x1.3b992cp-18F,
                                            0x1.20a6dep-21F,
                                            0x1.20a6dep-21F,
                                            -0x1.a6eb1ep-18F,
                                            -0x1.a6eb1ep-18F,
                                            0};
    const vf32 log2_e = splat_f32(0x1.715476p0F), log2_e_rest = splat_f32(0x1.4ae0cp-26F);
    vu32 j = (vu32)x >> 18; // the first five bits of the fraction
    vf32 z = fused_f32(significand_if_positive(x), look_up(inverses, j), splat_f32(-1));

    // ln(1 + z) = (z - z^2/2) + z^3 (1/3 - z/4 + z^2/5 - z^3/6 + z^4/7) = start + rest
    vf32 square = z * z, minus_half = z * -0.5F, start = fused_f32(minus_half, z, z);
    vf32 series = fused_f32(z, splat_f32(-0x1.555556p-3F), splat_f32(0x1.99999ap-3F));
    series = fused_f32(square, splat_f32(0x1.24924ap-3F), series);
    series = fused_f32(square, series, fused_f32(z, splat_f32(-0.25F), splat_f32(0x1.555556p-2F)));
    vf32 rest = fused_f32(square * z, series, fused_f32(minus_half, z, z - start));

    vf32 base = exponent_as_float(x) + look_up(logarithms, j);
    vf32 high = fused_f32(start, log2_e, base);
    vf32 low = fused_f32(start, log2_e, base - high) + fused_f32(start, log2_e_rest, look_up(rests, j));
    return rounded_sum(high, fused_f32(rest, log2_e, low), 0x1p-34F);
}

#endif

#endif
