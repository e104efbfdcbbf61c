// The three helpers of float division, alone and in the sequence that compilers build from them.
#include "tests/sim/float_reference.h"

static struct number scaled_fma(unsigned width) {
    struct number x = number(S0, width);
    struct number y = number(S1, width);
    struct number z = number(S2, width);
    int scale = !FLAG ? 0 : (fabsl(value(z)) >= 2 ? 2 : -2) * (int)width;
    return fma_result(ldexpl(exact_fma(value(x), value(y), value(z), rounding_of(width)), scale), x, y, z);
}

CASES_TEST(div_fmas_scales_up_or_down_by_src2_and_rounds_once, 48, "gfx600", "gfx900") {
    for (unsigned width = 32; width <= 64; width *= 2)
        CHECK(output(scaled_fma(width)), "v_div_fmas_f%u", width);
}

static uint64_t fixed_up(struct number estimate, struct number denominator, struct number numerator) {
    unsigned width = estimate.width;
    long double bottom = fabsl(value(denominator));
    long double top = fabsl(value(numerator));
    uint64_t sign = (denominator.bits ^ numerator.bits) & sign_bit(width);
    int lowest_gap = -(int)(exponent_bias(width) + fraction_width(width));
    if (isnan(top / bottom))
        return quieted(result_of(NAN, numerator, denominator, denominator)).bits;
    if (bottom == 0 || isinf(top))
        return sign | infinity_of(width);
    if (isinf(bottom) || top == 0)
        return sign;
    if (width > 16 && exponent_field(numerator) - exponent_field(denominator) < lowest_gap)
        return output(rounded(sign ? -0x1p-2000L : 0x1p-2000L, width));
    if (!isfinite(value(estimate)))
        return rounded(sign ? -0x1p2000L : 0x1p2000L, width).bits;
    return sign | (output(estimate) & ~sign_bit(width));
}

CASES_TEST(div_fixup_settles_special_cases_and_overflows_by_the_rounding_mode, 32, "gfx803", "gfx900") {
    FOR_EACH_WIDTH {
        bool keeps_half = width == 16 && !is_before(ISA_GFX9);
        CHECK(keeps_half ? into_half(fixed_up(X, Y, Z), false) : fixed_up(X, Y, Z), "v_div_fixup_f%u", width);
        if (keeps_half)
            CHECK(fixed_up(X, Y, Z), "v_div_fixup_legacy_f16");
    }
}

static void div_scale_goes_by_exponent_fields_and_else_passes_src0_through(void **state) {
    (void)state;
    static const struct {
        float denominator, numerator, scaled_denominator, scaled_numerator;
        bool flag;
    } cases[] = {
        {3, 5, 3, 5, false},
        {0x1.fp-46F, 0x1p50F, 0x1.fp18F, 0x1p50F, true},   // the exponents are 96 apart
        {0x1p-45F, 0x1.fp50F, 0x1p-45F, 0x1.fp50F, false}, // and here 95
        {0x1p-130F, 0x1p-100F, 0x1p-66F, 0x1p-36F, false}, // a denormal denominator
        {0x1p127F, 0x1p100F, 0x1p63F, 0x1p36F, false},     // its reciprocal is denormal
        {0x1p100F, 0x1p-30F, 0x1p100F, 0x1p34F, true},     // the quotient is
        {0x1p-60F, 0x1p-103F, 0x1p4F, 0x1p-39F, false},    // a tiny numerator
        {0x1p-60F, 0x1p-102F, 0x1p-60F, 0x1p-102F, false},
    };
    machine_reset("gfx900");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fill(m.v[0], F32(cases[i].denominator));
        fill(m.v[1], F32(cases[i].numerator));
        run("v_div_scale_f32 v2, s[0:1], v0, v0, v1\n v_div_scale_f32 v3, vcc, v1, v0, v1\n"
            "v_div_scale_f32 v4, s[2:3], v0, v0, 0");
        assert_lanes(m.v[2], F32(cases[i].scaled_denominator));
        assert_lanes(m.v[3], F32(cases[i].scaled_numerator));
        assert_int_equal(m.vcc, cases[i].flag ? ALL_LANES : 0);
        assert_true(isnan(float_from_bits(m.v[4][0])));
    }
}

// Refines the reciprocal and then the quotient, with denormals on, as compilers do.
static const char single_division[] =
    "v_div_scale_f32 v10, s[0:1], v2, v2, v0\n v_div_scale_f32 v11, vcc, v0, v2, v0\n v_rcp_f32 v12, v10\n"
    "s_getreg_b32 s2, hwreg(HW_REG_MODE)\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3\n"
    "v_fma_f32 v13, -v10, v12, 1.0\n v_fma_f32 v12, v13, v12, v12\n v_mul_f32 v13, v11, v12\n"
    "v_fma_f32 v14, -v10, v13, v11\n v_fma_f32 v13, v14, v12, v13\n v_fma_f32 v14, -v10, v13, v11\n"
    "s_setreg_b32 hwreg(HW_REG_MODE), s2\n v_div_fmas_f32 v14, v14, v12, v13\n v_div_fixup_f32 v8, v14, v2, "
    "v0";

#define DOUBLE_DIVISION(set_flag)                                                                        \
    "v_div_scale_f64 v[10:11], s[0:1], v[2:3], v[2:3], v[0:1]\n v_rcp_f64 v[12:13], v[10:11]\n"          \
    ".rept 2\n v_fma_f64 v[14:15], -v[10:11], v[12:13], 1.0\n"                                           \
    "v_fma_f64 v[12:13], v[12:13], v[14:15], v[12:13]\n .endr\n"                                         \
    "v_div_scale_f64 v[14:15], vcc, v[0:1], v[2:3], v[0:1]\n" set_flag                                   \
    "v_mul_f64 v[16:17], v[14:15], v[12:13]\n v_fma_f64 v[14:15], -v[10:11], v[16:17], v[14:15]\n"       \
    "v_div_fmas_f64 v[14:15], v[14:15], v[12:13], v[16:17]\n v_div_fixup_f64 v[8:9], v[14:15], v[2:3], " \
    "v[0:1]"

// On gfx6 compilers do not trust the flag, and look at which input was scaled.
#define GFX6_FLAG "v_cmp_eq_u32 vcc, v3, v11\n v_cmp_eq_u32 s[0:1], v1, v15\n s_xor_b64 vcc, vcc, s[0:1]\n"

static void check_division(const char *target, unsigned width, bool flushes, const char *text) {
    machine_reset(target);
    seed_values(text);
    m.mode &= flushes ? ~(3U << MODE_DENORMAL_F32_SHIFT) : ~0U;
    current.mode = m.mode;
    for (unsigned round = 0; round < 300 * test_effort(); round++) {
        machine_setup.approximation = round % (GCNSIM_APPROXIMATE_HIGH + 1);
        for (unsigned vgpr = 0; vgpr <= 2; vgpr += 2) {
            for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
                uint64_t bits = float_value_bits(width);
                m.v[vgpr][lane] = (uint32_t)bits;
                m.v[vgpr + 1][lane] = (uint32_t)(bits >> 32);
            }
        }
        run("%s", text);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            struct number top = input(lane_pair(0, lane), width);
            struct number bottom = input(lane_pair(2, lane), width);
            long double quotient = width == 32 ? (float)value(top) / (float)value(bottom)
                                               : (double)value(top) / (double)value(bottom);
            uint64_t expected = output(result_of(quotient, top, bottom, bottom));
            if (lane_pair(8, lane) != expected)
                fail_msg("%La / %La gives 0x%" PRIx64 " on %s, not 0x%" PRIx64, value(top), value(bottom),
                         lane_pair(8, lane), target, expected);
        }
    }
}

static void the_whole_sequence_is_ieee_division(void **state) {
    (void)state;
    check_division("gfx900", 32, false, single_division);
    check_division("gfx900", 32, true, single_division);
    check_division("gfx900", 64, false, DOUBLE_DIVISION(""));
    check_division("gfx600", 64, false, DOUBLE_DIVISION(GFX6_FLAG));
}

// The numerator's exponent field is 24. Unless it is scaled, the last bit of the quotient is wrong.
static void the_remainder_of_a_tiny_numerator_does_not_underflow(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill(m.v[0], F32(0x1.1b4714p-103F));
    fill(m.v[2], F32(0x1.baba9ep-39F));
    run("%s", single_division);
    assert_lanes(m.v[8], F32(0x1.1b4714p-103F / 0x1.baba9ep-39F));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(div_fmas_scales_up_or_down_by_src2_and_rounds_once),
        cmocka_unit_test(div_fixup_settles_special_cases_and_overflows_by_the_rounding_mode),
        cmocka_unit_test(div_scale_goes_by_exponent_fields_and_else_passes_src0_through),
        cmocka_unit_test(the_whole_sequence_is_ieee_division),
        cmocka_unit_test(the_remainder_of_a_tiny_numerator_does_not_underflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
