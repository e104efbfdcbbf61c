// Float arithmetic in f16, f32 and f64, under every rounding and denormal mode.
#include "tests/sim/float_reference.h"

// gfx9's three-input f16 operations keep the other half of their destination.
static uint64_t keeping_high(uint64_t result, unsigned width) {
    return width == 16 && !is_before(ISA_GFX9) ? into_half(result, false) : result;
}

CASES_TEST(f32_has_one_rounding_and_denormal_mode_and_f16_and_f64_share_another, 32, "gfx600", "gfx900") {
    FOR_EACH_WIDTH {
        CHECK(output(sum(X, 1, Y)), "v_add_f%u", width);
        CHECK(output(product(X, Y)), "v_mul_f%u", width);
        CHECK(keeping_high(output(fused(X, Y, Z)), width), "v_fma_f%u", width);
        CHECK(output(unary(
                  ldexpl(value(X), (int)saturated(part(S1, 0, width == 16 ? 16 : 32, true), 13, true)), X)),
              "v_ldexp_f%u", width);
        if (width == 64)
            continue;
        CHECK(output(sum(X, -1, Y)), "v_sub_f%u", width);
        CHECK(output(sum(Y, -1, X)), "v_subrev_f%u", width);
    }
}

CASES_TEST(accumulating_and_literal_forms_of_fma_are_fused, 16, "gfx942") {
    for (unsigned width = 32; width <= 64; width *= 2)
        CHECK(output(fused(X, Y, input(D0, width))), "v_fmac_f%u", width);
    unsigned width = 32;
    CHECK(output(fused(X, number(0x3f800123, 32), Y)), "v_fmamk_f32 v8, v0, 0x3f800123, v2");
    CHECK(output(fused(X, Y, number(0x3f800123, 32))), "v_fmaak_f32 v8, v0, v2, 0x3f800123");
    width = 16;
    CHECK(output(fused(X, Y, Z)), "v_fma_legacy_f16");
}

// (1 + 2^-10) * 1.5 is halfway between two f16. Rounding first to f32 would lose the addend that decides.
static void f16_fma_rounds_once(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill(m.v[0], 0x5c01);
    fill(m.v[1], 0x3e00);
    fill(m.v[2], 0x8001);
    run("v_fma_f16 v3, v0, v1, v2\n v_pk_fma_f16 v4, v0, v1, v2");
    assert_lanes(m.v[3], 0x5e01);
    assert_lanes(m.v[4], 0x5e01);
}

static struct number legacy_product(struct number x, struct number y) {
    return value(x) == 0 || value(y) == 0 ? number(0, 32) : product(x, y);
}

// FP16_OVFL concerns only the result.
static struct number unfused(struct number x, struct number y, struct number z, bool is_legacy) {
    uint32_t mode = current.mode;
    current.mode &= ~(uint32_t)MODE_FP16_OVERFLOW;
    struct number term = flushed((is_legacy ? legacy_product : product)(flushed(x), flushed(y)));
    current.mode = mode;
    struct number result = flushed(sum(term, 1, flushed(z)));
    return is_nan(result) ? result_of(NAN, x, y, z) : result;
}

CASES_TEST(mad_rounds_its_product_and_flushes_whatever_mode_says, 16, "gfx700", "gfx803", "gfx900") {
    for (unsigned width = is_before(ISA_GFX8) ? 32 : 16; width <= 32; width *= 2) {
        struct number k = number(width == 16 ? 0x3c55 : 0x3f812345, width);
        CHECK(keeping_high(unfused(X, Y, Z, false).bits, width), "v_mad_f%u", width);
        CHECK(keeping_high(unfused(X, Y, input(D0, width), false).bits, width), "v_mac_f%u", width);
        CHECK(keeping_high(unfused(X, k, Y, false).bits, width), "v_madmk_f%u v8, v0, %" PRIu64 ", v2", width,
              k.bits);
        CHECK(keeping_high(unfused(X, Y, k, false).bits, width), "v_madak_f%u v8, v0, v2, %" PRIu64, width,
              k.bits);
        if (width == 16 && !is_before(ISA_GFX9))
            CHECK(unfused(X, Y, Z, false).bits, "v_mad_legacy_f16");
    }
}

static uint64_t lighting_product(unsigned width) {
    bool is_ruled_out = is_nan(Y) || value(Y) <= -FLT_MAX || is_nan(Z) || value(Z) <= 0;
    return is_ruled_out ? F32(-FLT_MAX) : output(quieted(legacy_product(X, Y)));
}

CASES_TEST(legacy_products_are_zero_if_either_factor_is, 16, "gfx600", "gfx90a") {
    unsigned width = 32;
    CHECK(output(legacy_product(X, Y)), "v_mul_legacy_f32");
    CHECK(unfused(X, Y, Z, true).bits, "v_mad_legacy_f32");
    if (!is_before(ISA_GFX8))
        return;
    CHECK(unfused(X, Y, input(D0, 32), true).bits, "v_mac_legacy_f32");
    CHECK(lighting_product(32), "v_mullit_f32");
}

enum { MINIMUM, MAXIMUM, MEDIAN };

static struct number extreme(struct number x, struct number y, int kind) {
    if (current.mode & MODE_IEEE && (is_signalling(x) || is_signalling(y)))
        return quieted_to(is_signalling(x) ? x : y, x.width);
    if (is_nan(x) || is_nan(y))
        return is_nan(x) ? y : x;
    bool is_less = value(x) < value(y) || (value(x) == value(y) && signbit(value(x)));
    return is_less == (kind == MINIMUM) ? x : y;
}

static struct number extreme3(struct number x, struct number y, struct number z, int kind) {
    if (kind != MEDIAN || is_nan(x) || is_nan(y) || is_nan(z))
        return extreme(extreme(x, y, kind == MAXIMUM), z, kind == MAXIMUM);
    if (isa_has(machine_setup.target, FEATURE_CDNA4)) // it ranks -0 below +0 here too
        return extreme(extreme(x, y, MINIMUM), extreme(extreme(x, y, MAXIMUM), z, MINIMUM), MAXIMUM);
    long double largest = fmaxl(fmaxl(value(x), value(y)), value(z));
    return largest == value(x) ? extreme(y, z, MAXIMUM) : extreme(x, largest == value(y) ? z : y, MAXIMUM);
}

// Before gfx9 these ignore the denormal mode.
static struct number selectable(uint64_t bits, unsigned width) {
    return is_before(ISA_GFX9) ? number(bits, width) : input(bits, width);
}

static uint64_t selected(struct number x) {
    return is_before(ISA_GFX9) ? x.bits : output(x);
}

static const char *const extreme_names[] = {"min", "max", "med"};

CASES_TEST(min_and_max_skip_quiet_nans_and_rank_minus_zero_lowest, 32, "gfx803", "gfx900") {
    FOR_EACH_WIDTH {
        for (int kind = MINIMUM; kind <= MAXIMUM; kind++)
            CHECK(selected(extreme(selectable(S0, width), selectable(S1, width), kind)), "v_%s_f%u",
                  extreme_names[kind], width);
    }
}

CASES_TEST(med3_with_any_nan_is_min3, 32, "gfx700", "gfx900", "gfx950") {
    for (unsigned width = is_before(ISA_GFX9) ? 32 : 16; width <= 32; width *= 2)
        for (int kind = MINIMUM; kind <= MEDIAN; kind++)
            CHECK(keeping_high(selected(extreme3(selectable(S0, width), selectable(S1, width),
                                                 selectable(S2, width), kind)),
                               width),
                  "v_%s3_f%u", extreme_names[kind], width);
}

CASES_TEST(legacy_min_and_max_are_a_compare_and_a_select, 16, "gfx600", "gfx700") {
    CHECK(float_from_bits(S0) < float_from_bits(S1) ? S0 : S1, "v_min_legacy_f32");
    CHECK(float_from_bits(S0) >= float_from_bits(S1) ? S0 : S1, "v_max_legacy_f32");
}

static struct number strict_extreme3(struct number x, struct number y, struct number z, int kind) {
    return quieted(result_of(value(extreme3(x, y, z, kind)), x, y, z));
}

static struct number fraction(struct number x) {
    struct number result = sum(x, -1, unary(floorl(value(x)), x));
    return value(result) == 1 ? number(result.bits - 1, x.width) : result;
}

CASES_TEST(rndne_prefers_even_only_on_ties_and_each_rounding_ignores_mode, 16, "gfx700", "gfx900") {
    static const char *const names[] = {"rndne", "ceil", "floor", "trunc"};
    FOR_EACH_WIDTH {
        for (enum rounding rounding = 0; rounding < COUNT_OF(names); rounding++)
            CHECK(output(unary(whole(value(X), rounding), X)), "v_%s_f%u", names[rounding], width);
        CHECK(output(fraction(X)), "v_fract_f%u", width);
    }
}

static uint64_t mantissa(struct number x) {
    int exponent;
    return isinf(value(x)) && is_before(ISA_GFX7) ? default_nan(x.width).bits
                                                  : unary(frexpl(value(x), &exponent), x).bits;
}

static uint64_t binary_exponent(struct number x) {
    int exponent = is_before(ISA_GFX7) ? -1 : 0;
    if (isfinite(value(x)))
        frexpl(value(x), &exponent);
    return (uint64_t)exponent & low_bits(x.width);
}

CASES_TEST(frexp_splits_denormals_too_and_gfx6_differs_on_infinities, 16, "gfx600", "gfx700", "gfx803") {
    FOR_EACH_WIDTH {
        CHECK(mantissa(X), "v_frexp_mant_f%u", width);
        CHECK(binary_exponent(X), "v_frexp_exp_i%u_f%u", width == 16 ? 16 : 32, width);
    }
}

CASES_TEST(clamp_follows_omod_and_omod_needs_flushing_without_ieee_mode, 48, "gfx600", "gfx900") {
    FOR_EACH_WIDTH {
        CHECK(output(clamped(sum(X, 1, Y))), "v_add_f%u # clamp", width);
        CHECK(output(with_omod(sum(X, 1, Y), 2)), "v_add_f%u # mul:2", width);
        CHECK(output(with_omod(product(X, Y), 0.5)), "v_mul_f%u # div:2", width);
        CHECK(output(clamped(with_omod(product(X, Y), 4))), "v_mul_f%u # clamp mul:4", width);
        if (width < 64 && !is_before(ISA_GFX9))
            CHECK(output(clamped(with_omod(sum(X, 1, Y), 2))), "v_add_f%u_sdwa # clamp mul:2", width);
    }
}

static struct number signed_as(struct number x, bool abs, bool neg) {
    return number((abs ? x.bits & ~sign_bit(x.width) : x.bits) ^ (neg ? sign_bit(x.width) : 0), x.width);
}

CASES_TEST(abs_then_neg_touch_only_the_sign_bit, 16, "gfx600", "gfx803") {
    FOR_EACH_WIDTH {
        bool is_wide = width == 64;
        CHECK(output(fused(signed_as(X, false, true), signed_as(Y, true, false), signed_as(Z, true, true))),
              "v_fma_f%u %s", width,
              is_wide ? "v[8:9], -v[0:1], |v[2:3]|, -|v[4:5]|" : "v8, -v0, |v2|, -|v4|");
        CHECK(sign_bit(width), "v_mul_f%u %s, neg(0), 1.0", width, is_wide ? "v[8:9]" : "v8");
    }
}

CASES_TEST(f16_op_sel_picks_source_halves_and_keeps_the_unwritten_half, 8, "gfx900") {
    for (int s = 1; s < 16; s *= 2) {
#define PICKED input(S0 >> 16 * (s & 1), 16), input(S1 >> 8 * (s & 2), 16), input(S2 >> 4 * (s & 4), 16)
#define CHECK_PICKED(result, name)                                                                           \
    CHECK(into_half(result, s >> 3), "v_%s_f16 # op_sel:[%d,%d,%d,%d]", name, s & 1, s >> 1 & 1, s >> 2 & 1, \
          s >> 3)
        CHECK_PICKED(output(fused(PICKED)), "fma");
        CHECK_PICKED(unfused(PICKED, false).bits, "mad");
        CHECK_PICKED(selected(extreme3(PICKED, MEDIAN)), "med3");
    }
}

// The modifiers of a packed operation's low and high result: a bit for each source.
static struct packing {
    unsigned width, selects[2], negations[2];
    bool clamps;
    char two_sources[100], three_sources[100];
} packing;

static void choose_packing(struct packing choice) {
    packing = choice;
    for (int count = 2; count <= 3; count++) {
        char *text = count == 2 ? packing.two_sources : packing.three_sources;
        for (int i = 0; i < 4; i++) {
            unsigned bits = i < 2 ? packing.selects[i] : packing.negations[i - 2];
            text +=
                sprintf(text, " %s:[%u,%u%s]", (const char *[]){"op_sel", "op_sel_hi", "neg_lo", "neg_hi"}[i],
                        bits & 1, bits >> 1 & 1,
                        count == 2 ? ""
                        : bits & 4 ? ",1"
                                   : ",0");
        }
        sprintf(text, "%s", packing.clamps ? " clamp" : "");
    }
}

static struct number element(unsigned source, unsigned half) {
    uint64_t bits =
        current.values[source][current.lane] >> packing.width * (packing.selects[half] >> source & 1);
    return signed_as(input(bits, packing.width), false, packing.negations[half] >> source & 1);
}

static uint64_t finished(struct number x) {
    return selected(packing.clamps ? clamped(x) : x);
}

#define PACKED(operation) (finished(operation(0)) | finished(operation(1)) << packing.width)
#define SUM(half) sum(element(0, half), 1, element(1, half))
#define PRODUCT(half) product(element(0, half), element(1, half))
#define FUSED(half) fused(element(0, half), element(1, half), element(2, half))
#define ACCUMULATED(half) fused(element(0, half), element(1, half), input(D0 >> 16 * (half), 16))
#define EXTREME(half) extreme(element(0, half), element(1, half), kind)
#define STRICT(half) strict_extreme3(element(0, half), element(1, half), element(2, half), kind)

CASES_TEST(packed_floats_select_negate_and_clamp_each_half, 16, "gfx950") {
    for (unsigned width = 16; width <= 32; width *= 2) {
        const struct packing choices[] = {
            {.width = width, .selects = {0, 7}},
            {.width = width, .selects = {5, 2}, .negations = {6, 3}},
            {.width = width, .selects = {2, 4}, .negations = {1, 4}, .clamps = true},
        };
        for (size_t i = 0; i < COUNT_OF(choices); i++) {
            choose_packing(choices[i]);
            CHECK(PACKED(SUM), "v_pk_add_f%u #%s", width, packing.two_sources);
            CHECK(PACKED(PRODUCT), "v_pk_mul_f%u #%s", width, packing.two_sources);
            CHECK(PACKED(FUSED), "v_pk_fma_f%u #%s", width, packing.three_sources);
            for (int kind = MINIMUM; kind <= MAXIMUM && width == 16; kind++) {
                CHECK(PACKED(EXTREME), "v_pk_%s_f16 #%s", extreme_names[kind], packing.two_sources);
                CHECK(PACKED(STRICT), "v_pk_%simum3_f16 #%s", extreme_names[kind], packing.three_sources);
            }
            if (width == 16 && i == 0)
                CHECK(PACKED(ACCUMULATED), "v_pk_fmac_f16");
        }
    }
}

CASES_TEST(minimum3_and_maximum3_let_a_nan_win, 16, "gfx950") {
    unsigned width = 32;
    for (int kind = MINIMUM; kind <= MAXIMUM; kind++)
        CHECK(output(strict_extreme3(X, Y, Z, kind)), "v_%simum3_f32", extreme_names[kind]);
}

static struct number resized(struct number x, unsigned width) {
    return is_nan(x) ? passed_to(x, width) : converted(x, width);
}

// An f16 result is rounded to f32 first, and both times by the f16 mode.
static struct number mixed(unsigned halves_at, unsigned highs_at, unsigned width) {
    struct number sources[3];
    for (unsigned i = 0; i < 3; i++) {
        uint64_t bits = current.values[i][current.lane];
        sources[i] =
            halves_at >> i & 1 ? resized(input(bits >> 16 * (highs_at >> i & 1), 16), 32) : input(bits, 32);
    }
    sources[0] = signed_as(sources[0], true, true);
    uint32_t mode = current.mode;
    current.mode = (mode & ~3U) | rounding_of(width);
    struct number result = isa_has(machine_setup.target, FEATURE_FMA_MIX)
                               ? fused(sources[0], sources[1], sources[2])
                               : unfused(sources[0], sources[1], sources[2], false);
    current.mode = mode;
    return resized(result, width);
}

CASES_TEST(mixed_precision_is_unfused_on_gfx900_and_keeps_the_other_half, 16, "gfx900", "gfx906") {
    const char *name = isa_has(machine_setup.target, FEATURE_FMA_MIX) ? "fma" : "mad";
    CHECK(output(mixed(0, 5, 32)), "v_%s_mix_f32 v8, -|v0|, v2, v4 op_sel:[1,0,1] op_sel_hi:[0,0,0]", name);
    CHECK(output(clamped(mixed(3, 1, 32))),
          "v_%s_mix_f32 v8, -|v0|, v2, v4 op_sel:[1,0,0] op_sel_hi:[1,1,0] clamp", name);
    CHECK(into_half(output(mixed(7, 6, 16)), false),
          "v_%s_mixlo_f16 v8, -|v0|, v2, v4 op_sel:[0,1,1] op_sel_hi:[1,1,1]", name);
    CHECK(into_half(output(mixed(6, 0, 16)), true), "v_%s_mixhi_f16 v8, -|v0|, v2, v4 op_sel_hi:[0,1,1]",
          name);
}

// gfx950 keeps denormals. test_captures.c has its exact bits.
static long double dot_term(struct number x) {
    return value(isa_has(machine_setup.target, FEATURE_CDNA4) ? x : flushed(x));
}

static long double dot_factor(uint64_t pair, unsigned half, bool is_bf16) {
    uint64_t bits = pair >> 16 * half & 0xffff;
    return dot_term(is_bf16 ? number(bits << 16, 32) : number(bits, 16));
}

// A denormal factor counts as large as the smallest normal one, since gfx950 aligns it so.
static long double dot_size(long double x, long double y, bool is_bf16) {
    long double least = is_bf16 ? FLT_MIN : 0x1p-14L;
    return x == 0 || y == 0 ? 0 : fmaxl(fabsl(x), least) * fmaxl(fabsl(y), least);
}

// This allows for a rounding after each product. gfx950 cuts two of the terms, and then rounds.
static void expect_dot(uint64_t x, uint64_t addend, bool is_bf16) {
    long double exact = dot_term(number(addend, 32)), size = fabsl(exact);
    for (unsigned half = 0; half < 2; half++) {
        exact += dot_factor(x, half, is_bf16) * dot_factor(S1, half, is_bf16);
        size += dot_size(dot_factor(x, half, is_bf16), dot_factor(S1, half, is_bf16), is_bf16);
    }
    int roundings = isa_has(machine_setup.target, FEATURE_CDNA4) ? 3 : 2;
    long double actual = value(number(actual_result(), 32));
    if (isnan(exact))
        assert_false(isfinite(actual));
    else if (size < FLT_MAX && !(fabsl(actual - exact) <= size * roundings * FLT_EPSILON / 2 + 2 * FLT_MIN))
        expect_result(F32((float)exact), FLAG, __FILE__, __LINE__);
    assert_true(isnan(actual) || dot_term(number(actual_result(), 32)) == actual);
}

CASES_TEST(float_dot_products_stay_within_their_roundings, 16, "gfx908", "gfx950") {
    FOR_EACH_RESULT("v_dot2_f32_f16") expect_dot(S0, S2, false);
    FOR_EACH_RESULT("v_dot2c_f32_f16") expect_dot(S0, D0, false);
    FOR_EACH_RESULT("v_dot2_f32_f16 # neg_lo:[1,0,1]")
    expect_dot(S0 ^ 0x8000, S2 ^ sign_bit(32), false);
    if (!isa_has(machine_setup.target, FEATURE_CDNA4))
        return;
    FOR_EACH_RESULT("v_dot2_f32_bf16") expect_dot(S0, S2, true);
    FOR_EACH_RESULT("v_dot2c_f32_bf16") expect_dot(S0, D0, true);
    // The bf16 forms never negate the addend, and the short one has abs stand for neg_hi.
    FOR_EACH_RESULT("v_dot2_f32_bf16 # neg_lo:[1,0,1]") expect_dot(S0 ^ 0x8000, S2, true);
    FOR_EACH_RESULT("v_dot2c_f32_bf16 v8, -v0, v2") expect_dot(S0 ^ 0x8000, D0, true);
    FOR_EACH_RESULT("v_dot2c_f32_bf16 v8, |v0|, v2") expect_dot(S0 ^ sign_bit(32), D0, true);
}

static void cube_coordinates(struct number x, struct number y, struct number z, struct number results[4]) {
    bool along_z = fabsl(value(z)) >= fabsl(value(x)) && fabsl(value(z)) >= fabsl(value(y));
    bool along_y = !along_z && fabsl(value(y)) >= fabsl(value(x));
    struct number major = along_z ? z : along_y ? y : x;
    bool is_negative = value(major) < 0;
    results[0] = rounded((along_z ? 4 : along_y ? 2 : 0) + is_negative, 32);
    results[1] = along_z ? signed_as(x, false, is_negative) : along_y ? x : signed_as(z, false, !is_negative);
    results[2] = along_y ? signed_as(z, false, is_negative) : signed_as(y, false, true);
    results[3] = quieted(unary(2 * value(major), major));
}

CASES_TEST(cube_operations_follow_the_major_axis, 16, "gfx900") {
    unsigned width = 32;
    for (int i = 0; i < 4; i++) {
        FOR_EACH_RESULT("v_cube%s_f32", (const char *[]){"id", "sc", "tc", "ma"}[i]) {
            struct number results[4];
            cube_coordinates(X, Y, Z, results);
            expect_result(output(results[i]), FLAG, __FILE__, __LINE__);
        }
    }
}

static bool compared(unsigned condition, long double x, long double y) {
    bool either = x < y || x > y;
    bool is_unordered = isnan(x) || isnan(y);
    return (bool[]){false,         x<y, x == y, x <= y, x> y,
                    either,        x >= y,
                    !is_unordered, is_unordered,
                    !(x >= y),     !either,
                    !(x > y),      !(x <= y),
                    !(x == y),     !(x < y),
                    true}[condition];
}

CASES_TEST(unordered_compares_hold_when_either_input_is_a_nan, 4, "gfx700", "gfx900") {
    static const char *const conditions[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                             "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
    static const char *const kinds[] = {"cmp", "cmpx", "cmps", "cmpsx"};
    FOR_EACH_WIDTH {
        for (unsigned i = 0; i < (is_before(ISA_GFX8) ? 64 : 32); i++)
            CHECK_FLAG(compared(i % 16, value(X), value(Y)), "v_%s_%s_f%u", kinds[i / 16], conditions[i % 16],
                       width);
    }
}

CASES_TEST(compares_obey_the_input_denormal_mode, 32, "gfx803") {
    FOR_EACH_WIDTH {
        CHECK_FLAG(value(X) == 0, "v_cmp_eq_f%u vcc, 0, v[0:%d]", width, width == 64);
    }
}

static unsigned class_of(struct number x) {
    if (is_nan(x))
        return !is_signalling(x);
    unsigned size = value(x) == 0 ? 0 : !exponent_field(x) ? 1 : isinf(value(x)) ? 3 : 2;
    return signbit(value(x)) ? 5 - size : 6 + size;
}

CASES_TEST(class_tests_see_denormals_and_signalling_nans_in_any_mode, 16, "gfx600", "gfx900") {
    FOR_EACH_WIDTH {
        CHECK_FLAG(S1 >> class_of(number(S0, width)) & 1, "v_cmp_class_f%u", width);
        CHECK_FLAG(S1 >> class_of(signed_as(number(S0, width), true, true)) & 1,
                   "v_cmpx_class_f%u vcc, -|v[0:%d]|, v2", width, width == 64);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f32_has_one_rounding_and_denormal_mode_and_f16_and_f64_share_another),
        cmocka_unit_test(accumulating_and_literal_forms_of_fma_are_fused),
        cmocka_unit_test(f16_fma_rounds_once),
        cmocka_unit_test(mad_rounds_its_product_and_flushes_whatever_mode_says),
        cmocka_unit_test(legacy_products_are_zero_if_either_factor_is),
        cmocka_unit_test(min_and_max_skip_quiet_nans_and_rank_minus_zero_lowest),
        cmocka_unit_test(med3_with_any_nan_is_min3),
        cmocka_unit_test(legacy_min_and_max_are_a_compare_and_a_select),
        cmocka_unit_test(rndne_prefers_even_only_on_ties_and_each_rounding_ignores_mode),
        cmocka_unit_test(frexp_splits_denormals_too_and_gfx6_differs_on_infinities),
        cmocka_unit_test(clamp_follows_omod_and_omod_needs_flushing_without_ieee_mode),
        cmocka_unit_test(abs_then_neg_touch_only_the_sign_bit),
        cmocka_unit_test(f16_op_sel_picks_source_halves_and_keeps_the_unwritten_half),
        cmocka_unit_test(packed_floats_select_negate_and_clamp_each_half),
        cmocka_unit_test(minimum3_and_maximum3_let_a_nan_win),
        cmocka_unit_test(mixed_precision_is_unfused_on_gfx900_and_keeps_the_other_half),
        cmocka_unit_test(float_dot_products_stay_within_their_roundings),
        cmocka_unit_test(cube_operations_follow_the_major_axis),
        cmocka_unit_test(unordered_compares_hold_when_either_input_is_a_nan),
        cmocka_unit_test(compares_obey_the_input_denormal_mode),
        cmocka_unit_test(class_tests_see_denormals_and_signalling_nans_in_any_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
