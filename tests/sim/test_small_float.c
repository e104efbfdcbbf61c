// The small-float conversions against the formats' definitions. What each opcode does is read from its name.
#include "tests/sim/assemble.h"
#include "tests/sim/test_matrix_formats.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

// First registers.
enum { SOURCE = 0, SECOND_SOURCE = 32, SEED = 64, SCALE = 65, RESULT = 96, OLD_BITS = 0x5aa5c33c };

struct conversion {
    const char *mnemonic;
    struct number_format from, to;
    unsigned count;
    bool is_scaled, is_stochastic, is_paired;
    unsigned source_part, result_part; // by op_sel
    uint8_t code[16];
    size_t size;
};

static bool is_small_conversion(const char *name) {
    return strstr(name, "v_cvt_") && (strstr(name, "_fp") || strstr(name, "_bf") || strstr(name, "_sr_"));
}

static struct conversion conversion_named(const char *name) {
    const char *from = strrchr(name, '_');
    const char *to = memrchr(name, '_', (size_t)(from - name));
    struct conversion c = {.mnemonic = name,
                           .from = format_named(from + 1),
                           .to = format_named(to + 1),
                           .count = strstr(name, "pk32") || strstr(name, "2xpk16") ? 32
                                    : strstr(name, "_pk_")                         ? 2
                                                                                   : 1,
                           .is_scaled = strstr(name, "scalef32"),
                           .is_stochastic = strstr(name, "_sr_")};
    c.is_paired = c.from.bits == 32 && c.count > 1 && !c.is_stochastic;
    return c;
}

static unsigned parts_of(const struct number_format *format, unsigned count) {
    return format->bits * count < 32 ? 32 / (format->bits * count) : 1;
}

static void assemble(struct conversion *c) {
    unsigned source_rows = (c->from.bits * c->count / (c->is_paired ? 2 : 1) + 31) / 32;
    char second[32] = "", selects[64] = "", text[256];
    if (c->is_paired)
        snprintf(second, sizeof second, ", v[%u:%u]", SECOND_SOURCE, SECOND_SOURCE + source_rows - 1);
    if (c->is_stochastic)
        snprintf(second, sizeof second, ", v%u", SEED);
    bool is_vop1 = !c->is_scaled && c->to.bits == 32;
    if (is_vop1 && c->source_part)
        snprintf(selects, sizeof selects, "src0_sel:%s_%u", c->from.bits * c->count == 8 ? "BYTE" : "WORD",
                 c->source_part);
    snprintf(text, sizeof text, "%s v[%u:%u], v[%u:%u]%s%s %s", c->mnemonic, RESULT,
             RESULT + (c->to.bits * c->count - 1) / 32, SOURCE, SOURCE + source_rows - 1, second,
             c->is_scaled ? ", v65" : "", selects);
    c->size = assemble_code(machine_setup.target->name, text, c->code, sizeof c->code);
}

// The manual gives op_sel by its bits, which are 14:11 of the first dword.
static void select_parts(struct conversion *c, unsigned turn) {
    unsigned result_parts = parts_of(&c->to, c->count);
    c->source_part = turn % parts_of(&c->from, c->count);
    c->result_part = turn / 4 % result_parts;
    if (!c->is_scaled && c->to.bits == 32)
        assemble(c);
    else
        c->code[1] =
            (uint8_t)((c->code[1] & 0x87) | c->source_part << 3 | c->result_part * 4 / result_parts << 5);
}

// `threshold` is how far above a number of the format a value must be to go to the next, or else negative
// for ties to even.
static double rounded(const struct number_format *format, double value, double threshold) {
    if (isnan(value))
        return format->bits < 8 ? copysign(format->largest, value) : NAN;
    double result = fabs(value);
    if (isfinite(value) && value != 0) {
        int exponent = ilogb(value) > 1 - format->bias ? ilogb(value) : 1 - format->bias;
        double unit = ldexp(1, exponent - (int)format->fraction_bits);
        double units = result / unit;
        result =
            unit * (threshold < 0 ? nearbyint(units) : floor(units) + (units - floor(units) >= threshold));
    }
    bool clamps =
        m.mode & MODE_FP16_OVERFLOW && (format->bits == 8 || (format->largest == 65504 && isfinite(value)));
    if (result > format->largest)
        result = clamps || format->bits < 8 ? format->largest : format->has_infinity ? INFINITY : NAN;
    return format->is_fnuz && result == 0 ? 0 : copysign(result, value);
}

static uint32_t (*source_of(const struct conversion *c, unsigned index))
    [WAVE_LANES] { return &m.v[c->is_paired && index % 2 ? SECOND_SOURCE : SOURCE]; }

static unsigned source_item(const struct conversion *c, unsigned index) {
    return c->is_paired ? index / 2 : c->source_part * c->count + index;
}

static void check_lane(const struct conversion *c, unsigned lane) {
    uint32_t random = m.v[SEED][lane];
    int scale = c->is_scaled ? (int)bit_field(m.v[SCALE][lane], 23, 8) - 127 : 0;
    for (unsigned index = 0; index < c->count; index++) {
        uint64_t code = get_element(source_of(c, index), lane, source_item(c, index), c->from.bits);
        double value = ldexp(value_of(&c->from, code), c->to.bits > c->from.bits ? scale : -scale);
        // Towards a small float, only as many bits count as a normal result drops.
        int counted = c->to.bits > 8 ? 32 : (int)c->from.fraction_bits - (int)c->to.fraction_bits;
        double addend = ldexp(floor(ldexp(random, counted - 32)), -counted);
        double expected = rounded(&c->to, value, c->is_stochastic ? 1 - addend : -1);
        double actual =
            value_of(&c->to, get_element(&m.v[RESULT], lane, c->result_part * c->count + index, c->to.bits));
        if (isnan(expected) ? !isnan(actual) : F64(actual) != F64(expected))
            fail_msg("%s on %s turns 0x%x, with scale 2^%d and random 0x%x, into %a, not %a", c->mnemonic,
                     machine_setup.target->name, (unsigned)code, scale, random, actual, expected);
        random = random << 1 ^ (random >> 31 ? 197 : 0);
    }
    unsigned width = c->to.bits * c->count;
    assert_int_equal((m.v[RESULT][lane] ^ OLD_BITS) & ~(low_bits(width) << width * c->result_part), 0);
}

// A number of the result's format or a tie between two, or a neighbour of that; now and then, any bits.
static uint64_t telling_code(const struct conversion *c, int scale) {
    uint64_t code = bit_field(random_bits(), 0, c->to.bits - 1);
    double value = (value_of(&c->to, code) + value_of(&c->to, code + random_bits() % 2)) / 2;
    assert(c->from.bits == 16 || c->from.bits == 32);
    if (random_bits() % 8 == 0 || c->from.largest == 65504)
        return random_bits();
    if (random_bits() % 16 == 0)
        value = random_bits() % 4 ? c->to.largest * (1 + ldexp(1, -(int)(random_bits() % 12))) : INFINITY;
    uint32_t bits = F32((float)ldexp(value, scale)) | (random_bits() & 0x80000000);
    return (bits >> (32 - c->from.bits)) + random_bits() % 3 - 1;
}

// Sources of up to 8 bits count up from `first`; so do those of 16 in a sweep.
static void check_run(const struct conversion *c, unsigned first, bool is_sweep) {
    fill(m.v[RESULT], OLD_BITS);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        int scale = !c->is_scaled       ? 0
                    : random_bits() % 4 ? (int)(random_bits() % 9) - 4
                                        : (int)(random_bits() % 255) - 127;
        m.v[SCALE][lane] = (random_bits() & 0x807fffff) | (uint32_t)(scale + 127) << 23;
        m.v[SEED][lane] = lane < 2 ? 0 - lane : random_bits();
        m.v[SOURCE][lane] = random_bits();
        for (unsigned index = 0; index < c->count; index++)
            set_element(source_of(c, index), lane, source_item(c, index), c->from.bits,
                        c->from.bits <= 8 || is_sweep ? (first + lane) * c->count + index
                                                      : telling_code(c, scale));
    }
    assert_int_equal(try_run_code(c->code, c->size), GCNSIM_OK);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        check_lane(c, lane);
}

static void check_conversion(const char *name) {
    struct conversion c = conversion_named(name);
    assemble(&c);
    bool has_parts = parts_of(&c.from, c.count) * parts_of(&c.to, c.count) > 1;
    for (unsigned turn = 0; turn < (c.count == 32 ? 2 : c.is_scaled || c.to.bits < 32 ? 16 : 4); turn++) {
        if (has_parts)
            select_parts(&c, turn);
        m.mode = (m.mode & ~MODE_FP16_OVERFLOW) | (turn % 3 == 1 ? MODE_FP16_OVERFLOW : 0);
        check_run(&c, turn * WAVE_LANES, false);
    }
    if (c.count == 32 && c.from.bits == 16 && !c.is_stochastic)
        for (unsigned first = 0; first < 0x10000 / 32; first += WAVE_LANES)
            check_run(&c, first, true);
}

TEST(every_conversion) {
    static const char *const targets[] = {"gfx942", "gfx950"};
    unsigned count = 0;
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        machine_reset(targets[t]);
        m.mode |= ROUND_TOWARD_ZERO * 5; // which they ignore
        for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
            const char *name = isa_operation(opcode)->name;
            if (is_small_conversion(name) && isa_target_has_opcode(machine_setup.target, opcode)) {
                check_conversion(name);
                count++;
            }
        }
    }
    assert_int_equal(count, 8 + 61);
}

// Every bf16, and the f32 on either side of it, includes each number and each tie of the 8-bit formats.
TEST(eight_bit_rounding_at_every_boundary) {
    static const char *const targets[] = {"gfx942", "gfx950"};
    enum { ROWS = 128 };
    for (unsigned i = 0; i < 4; i++) {
        machine_reset(targets[i / 2]);
        struct number_format to = format_named(i % 2 ? "bf8" : "fp8");
        for (uint32_t first = 0; first < 0x10000; first += ROWS * WAVE_LANES) {
            for (unsigned row = 0; row < ROWS; row++)
                fill_steps(m.v[row], (first + row * WAVE_LANES) << 16, 1 << 16);
            run(".set row, 0\n .rept %d\n v_add_u32 v200, 1, v[row]\n v_add_u32 v201, -1, v[row]\n"
                "v_cvt_pk_%s_f32 v[row], v[row], v200\n v_cvt_pk_%s_f32 v[row], v201, v201 op_sel:[0,0,1]\n"
                ".set row, row + 1\n .endr",
                ROWS, to.name, to.name);
            for (unsigned at = 0; at < 3 * ROWS * WAVE_LANES; at++) {
                uint32_t bits = ((first + at / 3) << 16) + (at % 3 == 2 ? UINT32_MAX : at % 3);
                double expected = rounded(&to, float_from_bits(bits), -1);
                double actual =
                    value_of(&to, get_element(&m.v[at / 3 / WAVE_LANES], at / 3 % WAVE_LANES, at % 3, 8));
                assert_true(isnan(expected) ? isnan(actual) : F64(actual) == F64(expected));
            }
        }
    }
}

TEST(known_codes) {
    static const char code[] = "v_cvt_pk_fp8_f32 v2, v0, v0\n v_cvt_pk_bf8_f32 v2, v0, v1 op_sel:[0,0,1]";
    for (unsigned is_ocp = 0; is_ocp < 2; is_ocp++) {
        machine_reset(is_ocp ? "gfx950" : "gfx942");
        fill(m.v[0], F32(1));
        fill(m.v[1], F32(1e6F));
        run(code);
        assert_lanes(m.v[2], is_ocp ? 0x7c3c3838 : 0x80404040);
    }
    fill(m.v[0], F32(6));
    fill(m.v[1], F32(-1));
    run("v_cvt_scalef32_pk_fp4_f32 v2, v0, v1, 2.0 op_sel:[0,0,1,0]\n v_cvt_scalef32_pk_f32_fp4 v[4:5], v2, "
        "4.0 op_sel:[1,0,0]");
    assert_lanes(m.v[2], 0x7c3c9538);
    assert_lanes(m.v[4], F32(12));
    assert_lanes(m.v[5], F32(-2));
}

TEST(a_nan_scale_gives_nan) {
    machine_reset("gfx950");
    fill(m.v[0], 0x38);
    fill(m.v[1], F32(INFINITY));
    run("v_cvt_scalef32_f32_fp8 v2, v0, v1");
    assert_lanes(m.v[2], 0xffc00000);
}

TEST(modifiers_scalars_and_exec) {
    machine_reset("gfx950");
    m.exec = 0xff00ff00ff00ff0f;
    m.s[0] = F32(-3);
    fill(m.v[0], F32(-2));
    fill_steps(m.v[1], 0x40003800, 0x100);
    fill_steps(m.v[9], 0x38, 1);
    run("v_cvt_pk_bf16_f32 v2, |v0|, -s0\n v_cvt_pk_bf16_f32 v3, 1.0, -|v0|\n"
        "v_cvt_f32_bf16_sdwa v4, -v1 src0_sel:WORD_1\n v_cvt_f32_fp8_dpp v5, v9 quad_perm:[0,0,0,0]\n"
        "v_cvt_f32_fp8_e64 v6, v9 clamp\n v_cvt_scalef32_sr_fp8_f16 v7, -v1, v8, 1.0 op_sel:[1,0,0,0]");
    assert_lanes(m.v[2], m.exec >> lane & 1 ? 0x40404000 : 0);
    assert_lanes(m.v[3], m.exec >> lane & 1 ? 0xc0003f80 : 0);
    assert_int_equal(m.v[4][1], F32(-2));
    assert_int_equal(m.v[5][11], F32(2));
    assert_int_equal(m.v[6][11], F32(1));
    assert_int_equal(m.v[7][0], 0xc0);
}

TEST(f32_sources_are_flushed_by_mode) {
    for (unsigned kept = 0; kept < 2; kept++) {
        machine_reset("gfx950");
        m.mode = kept << MODE_DENORMAL_F32_SHIFT;
        fill(m.v[0], F32(-0x1p-127F));
        run("v_cvt_pk_bf16_f32 v2, v0, v0\n v_cvt_scalef32_pk_fp8_f32 v3, v0, v0, v1");
        assert_lanes(m.v[2], kept ? 0x80408040 : 0x80008000);
        assert_lanes(m.v[3], kept ? 0xb8b8 : 0x8080);
    }
}

TEST(scaled_conversions_flush_their_wider_side_by_mode) {
    for (unsigned kept = 0; kept < 2; kept++) {
        machine_reset("gfx950");
        m.mode = kept ? 0xf0 : 0;
        fill(m.v[0], 0x8200); // -2^-15 in f16
        fill(m.v[1], F32(0x1p-15F));
        fill(m.v[2], 0xb8); // -1 in fp8
        run("v_cvt_scalef32_pk_fp8_f16 v3, v0, v1\n v_cvt_scalef32_pk_f16_fp8 v4, v2, v1\n"
            "v_cvt_scalef32_f32_fp8 v5, v2, v6");
        assert_lanes(m.v[3], kept ? 0xb8 : 0x80);
        assert_lanes(m.v[4], kept ? 0x8200 : 0x8000);
        assert_lanes(m.v[5], kept ? F32(-0x1p-127F) : F32(-0.0F));
    }
}

TEST(undocumented_forms_are_refused) {
    static const char *const forms[][2] = {
        {"v_cvt_pk_bf16_f32 v2, v0, v1 clamp", "clamp"},
        {"v_cvt_pk_bf16_f32 v2, v0, v1 mul:2", "omod"},
        {"v_cvt_pk_f32_fp8_dpp v[2:3], v0 row_newbcast:1", "DPP"},
        {"v_cvt_pk_f32_fp8_sdwa v[2:3], v0 src0_sel:BYTE_1", "src0_sel"},
        {"v_cvt_scalef32_pk_fp8_f32 v2, v0, v1, v3 op_sel:[1,0,0,0]", "op_sel"},
        {"v_cvt_scalef32_pk_fp8_f16 v2, -v0, v3", "neg"},
        {"v_cvt_pk_bf16_f32 v2, src_scc, v1", "scc"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        machine_reset("gfx950");
        assert_int_equal(try_run("%s", forms[i][0]), GCNSIM_UNSUPPORTED);
        assert_non_null(strstr(machine_outcome.stop.finding.message, forms[i][1]));
    }
}

TEST(random_numbers) {
    machine_reset("gfx950");
    m.v[0][1] = 0x40000001;
    m.v[0][2] = 0x80000001;
    run("v_prng_b32 v1, v0");
    assert_lanes(m.v[1], lane == 1 ? 0x80000002 : lane == 2 ? 199 : 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_conversion),
        cmocka_unit_test(eight_bit_rounding_at_every_boundary),
        cmocka_unit_test(known_codes),
        cmocka_unit_test(a_nan_scale_gives_nan),
        cmocka_unit_test(modifiers_scalars_and_exec),
        cmocka_unit_test(f32_sources_are_flushed_by_mode),
        cmocka_unit_test(scaled_conversions_flush_their_wider_side_by_mode),
        cmocka_unit_test(undocumented_forms_are_refused),
        cmocka_unit_test(random_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
