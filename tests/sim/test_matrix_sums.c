// The SIMD code for matrix sums against its scalar reference, on seeded random and edge values. The machine
// makes the comparison: its first run uses the reference, and the others each SIMD level.
//
// An argument gives the number of sums for each pair of formats on each target. The full sweep is
//
//     build/tests/sim/test_sim_matrix_sums 1000000
#include "isa/element.h"
#include "tests/sim/assemble.h"
#include "tests/sim/test_matrix_formats.h"

#include <stdlib.h>

// First VGPRs. C is in AGPRs from 0, and so is D.
enum { A = 0, B = 8, INDEX = 16, SCALES = 17, MAX_VARIANTS = 16 };

static unsigned long sums_wanted = 4096;

static const char *const format_names[] = {
    [ELEMENT_FP8] = "fp8", [ELEMENT_BF8] = "bf8",   [ELEMENT_FP6] = "fp6", [ELEMENT_BF6] = "bf6",
    [ELEMENT_FP4] = "fp4", [ELEMENT_F16] = "f16",   [ELEMENT_F32] = "f32", [ELEMENT_BF16] = "bf16",
    [ELEMENT_I8] = "i8",   [ELEMENT_XF32] = "xf32", [ELEMENT_F64] = "f64"};

struct variant {
    uint8_t code[16];
    size_t size;
    unsigned result_rows;
};

// How one run's numbers are drawn. Chances are in 256ths.
struct style {
    int exponent;
    unsigned spread; // of the exponents
    unsigned zeros, wild_codes, short_fractions, negatives;
};

static unsigned below(unsigned limit) {
    return random_bits() % limit;
}

#define ONE_OF(...) ((const int[]){__VA_ARGS__})[below(COUNT_OF(((const int[]){__VA_ARGS__})))]

// Most are ordinary, since the SIMD code leaves the rest to the reference.
static struct style random_style(const struct number_format *format) {
    int reach = format->bias > 127 ? 127 : format->bias;
    return (struct style){
        .exponent = below(4) ? (int)below(7) - 3 : (int)below(2 * (unsigned)reach + 3) - reach - 1,
        .spread = (unsigned)ONE_OF(1, 1, 2, 4, 8, 16, 32),
        .zeros = (unsigned)ONE_OF(0, 0, 16, 128, 224),
        .wild_codes = (unsigned)ONE_OF(0, 0, 0, 0, 0, 1, 4, 256),
        .short_fractions = (unsigned)ONE_OF(0, 128, 256),
        .negatives = (unsigned)ONE_OF(0, 128, 128, 256),
    };
}

// Fractions with few bits, or with all, make ties and carries.
static uint64_t random_code(const struct number_format *format, const struct style *style) {
    uint64_t bits = (uint64_t)random_bits() << 32 | random_bits();
    if (!format->fraction_bits)
        return below(256) < style->short_fractions ? (uint64_t)ONE_OF(0x80, 0x7f, 0, 1) : bits;
    uint64_t all_ones = low_bits(format->fraction_bits), fraction = bits & all_ones;
    uint64_t sign = (uint64_t)(below(256) < style->negatives) << (format->bits - 1);
    int64_t top_field = (int64_t)low_bits(format->bits - 1 - format->fraction_bits);
    int64_t field = format->bias + style->exponent + (int)below(style->spread) - (int)style->spread / 2;
    if (below(256) < style->zeros)
        return format->is_fnuz ? 0 : sign;
    if (below(256) < style->short_fractions)
        fraction = (uint64_t[]){0, all_ones, lane_bit(below(format->fraction_bits))}[below(3)];
    field = field < 0                                  ? 0
            : field > top_field - format->has_infinity ? top_field - format->has_infinity
                                                       : field;
    if (below(256) < style->wild_codes)
        field = (int64_t[]){0, 1, top_field, top_field - 1, (int64_t)(bits >> 52) & top_field}[below(5)];
    return sign | (uint64_t)field * (all_ones + 1) | fraction;
}

static void fill_rows(uint32_t (*rows)[WAVE_LANES], unsigned count, const struct number_format *format,
                      const struct style *style) {
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        for (unsigned item = 0; item < count * 32 / format->bits; item++)
            set_element(rows, lane, item, format->bits, random_code(format, style));
}

// C lies anywhere from far below the products to far above.
static void fill_operands(const struct number_format formats[2], unsigned result_rows) {
    struct style styles[2] = {random_style(&formats[0]), random_style(&formats[1])};
    fill_rows(&m.v[A], 8, &formats[0], &styles[0]);
    fill_rows(&m.v[B], 8, &formats[1], &styles[1]);
    struct number_format result = format_named(formats[0].bits == 64 ? "f64" : "f32");
    struct style style = random_style(&result);
    style.exponent = styles[0].exponent + styles[1].exponent + ONE_OF(-26, -4, 0, 3, 6, 8, 10, 14, 28);
    fill_rows(m.a, result_rows, &result, &style);
    unsigned scale_spread = (unsigned)ONE_OF(1, 4, 4, 32, 256);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        m.v[INDEX][lane] = random_bits();
        for (unsigned i = 0; i < 2; i++)
            m.v[SCALES + i][lane] = 128 - scale_spread / 2 + below(scale_spread);
        for (unsigned row = 0; row < result_rows && !formats[0].fraction_bits; row++)
            m.a[row][lane] = (uint32_t)INT32_MIN + below(1 << 17) - (1 << 16);
    }
    m.mode = below(2) ? 0xf0 : random_bits() & (0xff | MODE_FP16_OVERFLOW);
}

// Without a C, and negated, a result is a C that cancels the products.
static void cancel_products(const struct variant *variant) {
    memset(m.a, 0, sizeof m.a[0] * variant->result_rows);
    assert_int_equal(try_run_code(variant->code, variant->size), GCNSIM_OK);
    for (unsigned row = 0; row < variant->result_rows; row++)
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            m.a[row][lane] = (m.a[row][lane] ^ 0x80000000) + (below(3) << below(24));
}

static struct variant assembled(enum isa_opcode opcode, const enum element elements[2],
                                const struct number_format formats[2]) {
    const struct isa_operation *operation = isa_operation(opcode);
    const struct isa_matrix *shape = &operation->matrix;
    bool is_sparse = operation->op_class == CLASS_SPARSE_MATRIX;
    unsigned items = shape->size * shape->blocks * shape->depth / WAVE_LANES;
    struct variant variant = {.result_rows = operation->operands[0].dwords};
    char text[200], third[16], rest[64] = "";
    snprintf(third, sizeof third, is_sparse ? "v%u" : "a[0:%u]", is_sparse ? INDEX : variant.result_rows - 1);
    if (operation->flags & MATRIX_HAS_FORMATS)
        snprintf(rest, sizeof rest, "%s cbsz:%u blgp:%u",
                 strstr(operation->name, "scale") ? ", v17, v18 op_sel_hi:[0,0,0]" : "", elements[0],
                 elements[1]);
    snprintf(text, sizeof text, "%s a[0:%u], v[%u:%u], v[%u:%u], %s%s",
             isa_mnemonic(machine_setup.target, opcode), variant.result_rows - 1, A,
             A + (items >> is_sparse) * formats[0].bits / 32 - 1, B, B + items * formats[1].bits / 32 - 1,
             third, rest);
    variant.size = assemble_code(machine_setup.target->name, text, variant.code, sizeof variant.code);
    return variant;
}

static bool multiplies(enum isa_opcode opcode, const enum element elements[2]) {
    const struct isa_operation *operation = isa_operation(opcode);
    if (operation->family != FAMILY_MATRIX || !isa_target_has_opcode(machine_setup.target, opcode))
        return false;
    if (operation->flags & MATRIX_HAS_FORMATS)
        return elements[0] <= ELEMENT_FP4 && elements[1] <= ELEMENT_FP4;
    return operation->matrix.a == elements[0] && operation->matrix.b == elements[1];
}

// The instructions for two formats take turns. Returns whether there are any.
static bool sweep_formats(const enum element elements[2]) {
    const struct number_format formats[2] = {format_named(format_names[elements[0]]),
                                             format_named(format_names[elements[1]])};
    struct variant variants[MAX_VARIANTS];
    size_t count = 0;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        if (multiplies(opcode, elements)) {
            assert_true(count < MAX_VARIANTS);
            variants[count++] = assembled(opcode, elements, formats);
        }
    }
    for (unsigned long sums = 0, turn = 0; count && (sums < sums_wanted || turn < count); turn++) {
        const struct variant *variant = &variants[turn % count];
        fill_operands(formats, variant->result_rows);
        if (!below(8))
            cancel_products(variant);
        assert_int_equal(try_run_code(variant->code, variant->size), GCNSIM_OK);
        sums += variant->result_rows * WAVE_LANES / (formats[0].bits == 64 ? 2 : 1);
    }
    return count;
}

static void every_level_equals_the_reference(void **state) {
    (void)state;
    static const struct {
        const char *name;
        unsigned format_pairs;
    } targets[] = {{"gfx908", 4}, {"gfx90a", 5}, {"gfx942", 10}, {"gfx950", 30}};
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        machine_reset(targets[t].name);
        unsigned pairs = 0;
        for (enum element a = 0; a < COUNT_OF(format_names); a++)
            for (enum element b = 0; b < COUNT_OF(format_names); b++)
                pairs += format_names[a] && format_names[b] && sweep_formats((enum element[]){a, b});
        assert_int_equal(pairs, targets[t].format_pairs);
        print_message("%s: %lu sums for each of %u pairs of formats, at %d SIMD levels\n", targets[t].name,
                      sums_wanted, pairs, __builtin_popcount(machine_compared_levels));
    }
}

static void dot_products_equal_the_reference(void **state) {
    (void)state;
    enum { ROWS = 8 };
    machine_reset("gfx950");
    for (unsigned is_bf16 = 0; is_bf16 < 2; is_bf16++) {
        struct number_format format = format_named(is_bf16 ? "bf16" : "f16");
        for (unsigned long sums = 0; sums < sums_wanted; sums += ROWS * WAVE_LANES) {
            fill_operands((struct number_format[]){format, format}, ROWS);
            memcpy(m.v[32], m.a, sizeof m.a[0] * ROWS);
            run(".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n v_dot2_f32_%s v[32 + \\i], v[\\i], v[8 + \\i], v[32 + "
                "\\i]\n .endr",
                format.name);
        }
    }
}

int main(int argc, char **argv) {
    if (argc > 1)
        sums_wanted = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_level_equals_the_reference),
                                       cmocka_unit_test(dot_products_equal_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
