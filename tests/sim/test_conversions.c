// Conversions between integers and floats, and between f16, f32 and f64.
#include "tests/sim/float_reference.h"

static uint64_t as_integer(long double x, unsigned width, bool is_signed) {
    wide whole_part = isnan(x) ? 0 : (wide)fminl(fmaxl(x, -0x1p40L), 0x1p40L);
    return (uint64_t)saturated(whole_part, width, is_signed) & low_bits(width);
}

CASES_TEST(floats_truncate_and_saturate_and_integers_round_by_mode, 16, "gfx600", "gfx900") {
    FOR_EACH_WIDTH {
        unsigned bits = width == 16 ? 16 : 32;
        for (int is_signed = 0; is_signed < 2; is_signed++) {
            char type = "ui"[is_signed];
            CHECK(as_integer(value(X), bits, is_signed), "v_cvt_%c%u_f%u", type, bits, width);
            if (!is_before(ISA_GFX8))
                CHECK(as_integer(value(X), bits, is_signed), "v_cvt_%c%u_f%u # clamp", type, bits, width);
            CHECK(rounded((int64_t)part(S0, 0, bits, is_signed), width).bits, "v_cvt_f%u_%c%u", width, type,
                  bits);
        }
    }
    for (unsigned byte = 0; byte < 4; byte++)
        CHECK(F32((float)(S0 >> 8 * byte & 255)), "v_cvt_f32_ubyte%u", byte);
    CHECK(F32((float)(int)part(S0, 0, 4, true) / 16), "v_cvt_off_f32_i4");
}

static uint64_t floor_after_adding(long double addend, struct number x) {
    return as_integer(is_nan(x) ? copysignl(INFINITY, value(x)) : floorl(value(x) + addend), 32, true);
}

CASES_TEST(floor_and_round_half_up_saturate_a_nan_by_its_sign, 32, "gfx900") {
    CHECK(floor_after_adding(0, input(S0, 32)), "v_cvt_flr_i32_f32");
    CHECK(floor_after_adding(0.5, input(S0, 32)), "v_cvt_rpi_i32_f32");
}

CASES_TEST(narrowing_rounds_by_the_mode_of_f16_and_f64, 48, "gfx600", "gfx803", "gfx900") {
    CHECK(output(converted(input(S0, 32), 16)), "v_cvt_f16_f32");
    CHECK(output(converted_by(input(S0, 64), 32, rounding_of(64))), "v_cvt_f32_f64");
    CHECK(output(converted(input(S0, 16), 32)), "v_cvt_f32_f16");
    CHECK(output(converted(input(S0, 32), 64)), "v_cvt_f64_f32");
}

static uint64_t narrowed(uint64_t source, enum rounding rounding, bool clamps) {
    struct number half = converted_by(input(source, 32), 16, rounding);
    half.is_tiny = false; // these round to a denormal before they flush
    return output(clamps ? clamped(half) : half);
}

// Compilers fold a clamp into these.
CASES_TEST(packing_two_f16_has_a_fixed_rounding_and_takes_clamp, 32, "gfx600", "gfx950") {
    for (int clamps = 0; clamps < 2; clamps++) {
        const char *clamp = clamps ? "clamp" : "";
        CHECK(halves(narrowed(S0, ROUND_TOWARD_ZERO, clamps), narrowed(S1, ROUND_TOWARD_ZERO, clamps)),
              "v_cvt_pkrtz_f16_f32 # %s", clamp);
        if (!is_before(ISA_GFX9))
            CHECK(halves(narrowed(S0, ROUND_NEAREST_EVEN, clamps), narrowed(S1, ROUND_NEAREST_EVEN, clamps)),
                  "v_cvt_pk_f16_f32 # %s", clamp);
    }
    if (!is_before(ISA_GFX9))
        CHECK(halves(output(input(S0 >> 16, 16)), output(input(S1 ^ 0x8000, 16))),
              "v_pack_b32_f16 v8, v0, -v2 op_sel:[1,0,0]");
}

static uint64_t normalised(struct number x, bool is_signed, enum rounding rounding) {
    long double inside = is_nan(x) ? 0 : fminl(fmaxl(value(x), -is_signed), 1);
    return as_integer(whole(inside * (is_signed ? INT16_MAX : UINT16_MAX), rounding), 16, is_signed);
}

static uint64_t with_byte(uint64_t into) {
    uint64_t byte = as_integer(whole(value(input(S0, 32)), rounding_of(32)), 8, false);
    return (into & ~(UINT64_C(0xff) << S1 % 4 * 8)) | byte << S1 % 4 * 8;
}

CASES_TEST(normalised_integers_and_bytes_round_and_saturate, 16, "gfx900") {
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        char type = "ui"[is_signed];
        for (unsigned width = 16; width <= 32; width *= 2)
            CHECK(halves(normalised(X, is_signed, ROUND_NEAREST_EVEN),
                         normalised(Y, is_signed, ROUND_NEAREST_EVEN)),
                  "v_cvt_pknorm_%c16_f%u", type, width);
        CHECK(normalised(input(S0, 16), is_signed, rounding_of(16)), "v_cvt_norm_%c16_f16", type);
        CHECK(normalised(input(S0, 16), is_signed, rounding_of(16)), "v_cvt_norm_%c16_f16 # clamp", type);
    }
    CHECK(with_byte(S2), "v_cvt_pk_u8_f32");
    CHECK(with_byte(D0), "v_cvt_pkaccum_u8_f32");
}

static void fp16_overflow_mode_clamps_overflows_but_keeps_true_infinities(void **state) {
    (void)state;
    machine_reset("gfx900");
    m.mode |= MODE_FP16_OVERFLOW;
    fill(m.v[0], 0x7000);
    fill(m.v[1], 0x7c00);
    run("v_mul_f16 v2, -v0, v0\n v_ldexp_f16 v3, v0, v0\n v_exp_f16 v4, v0\n v_rcp_f16 v5, 1\n"
        "v_add_f16 v6, v0, v1\n v_exp_f16 v7, v1\n v_rcp_f16 v8, 0");
    assert_lanes(m.v[2], 0xfbff);
    for (unsigned vgpr = 3; vgpr <= 8; vgpr++)
        assert_lanes(m.v[vgpr], vgpr <= 5 || vgpr == 8 ? 0x7bff : 0x7c00);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_truncate_and_saturate_and_integers_round_by_mode),
        cmocka_unit_test(floor_and_round_half_up_saturate_a_nan_by_its_sign),
        cmocka_unit_test(narrowing_rounds_by_the_mode_of_f16_and_f64),
        cmocka_unit_test(packing_two_f16_has_a_fixed_rounding_and_takes_clamp),
        cmocka_unit_test(normalised_integers_and_bytes_round_and_saturate),
        cmocka_unit_test(fp16_overflow_mode_clamps_overflows_but_keeps_true_infinities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
