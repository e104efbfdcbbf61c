// Every matrix instruction against a reference that follows AMD's formulas for the register layout.
// The shapes come from the mnemonics. The numbers are so small that no order of summation rounds.
#include "tests/sim/assemble.h"
#include "tests/sim/test_matrix_formats.h"

#include <stdlib.h>

static const char *const targets[] = {"gfx908", "gfx90a", "gfx942", "gfx950"};
static const char *const mixed_formats[] = {"fp8", "bf8", "fp6", "bf6", "fp4"};

// First registers. INDEX and the scales are VGPRs, C and D are AGPRs.
enum { A = 8, B = 24, INDEX = 40, A_SCALE = 41, B_SCALE = 42, C = 64, D = 128 };

struct variant {
    const char *mnemonic;
    unsigned size, depth, blocks;
    bool is_sparse, is_mixed, is_scaled;
    struct number_format formats[2], result;
    unsigned cbsz, abid, blgp, scale_bytes[2];
    bool in_agprs; // A and B
};

static struct variant variant_of(enum isa_opcode opcode) {
    const char *name = isa_operation(opcode)->name;
    struct variant v = {.mnemonic = isa_mnemonic(machine_setup.target, opcode),
                        .is_sparse = strstr(name, "smfmac"),
                        .is_mixed = strstr(name, "f8f6f4"),
                        .is_scaled = strstr(name, "scale")};
    const char *sizes = strchr(name, 'x');
    char *rest;
    v.size = (unsigned)strtoul(sizes + 1, &rest, 10);
    v.depth = (unsigned)strtoul(rest + 1, &rest, 10);
    rest += *rest == '_';
    v.blocks = (unsigned)strtoul(rest, &rest, 10);
    rest += v.blocks ? strlen("b_") : 0;
    // The names from before CDNA 3 leave out the blocks: there are as many as fill the result.
    if (!v.blocks)
        v.blocks = isa_operation(opcode)->operands[0].dwords * WAVE_LANES / (v.size * v.size);
    v.result = format_named(strstr(name, "f64") ? "f64" : "f32");
    if (v.result.bits == 64 && v.size == 16)
        v.blocks = 1;
    v.formats[0] = format_named(v.is_mixed ? "fp8" : rest);
    v.formats[1] = strchr(rest, '_') ? format_named(strchr(rest, '_') + 1) : v.formats[0];
    return v;
}

static bool is_integer(const struct variant *v) {
    return !v->formats[0].fraction_bits;
}

static unsigned items_per_lane(const struct variant *v, bool is_b) {
    return v->depth * v->size * v->blocks / WAVE_LANES / (v->is_sparse && !is_b ? 2 : 1);
}

static unsigned factor_rows(const struct variant *v, bool is_b) {
    return items_per_lane(v, is_b) * v->formats[is_b].bits / 32;
}

static unsigned result_items(const struct variant *v) {
    return v->size * v->size * v->blocks / WAVE_LANES;
}

static uint32_t (*factor_registers(const struct variant *v, bool is_b))
    [WAVE_LANES] { return (v->in_agprs ? m.a : m.v) + (is_b ? B : A); }

static unsigned permuted_lane(unsigned blgp, unsigned lane) {
    if (blgp == 0 || blgp == 3)
        return (lane + (blgp ? 16 : 0)) % 64;
    return blgp < 3 ? lane % 32 + 32 * (blgp - 1) : lane % 16 + 16 * (blgp - 4);
}

// A[block, index, k] or B[block, k, index]. For a sparse A, `k` counts the elements that are stored.
static double factor(const struct variant *v, bool is_b, unsigned block, unsigned index, unsigned k) {
    bool broadcasts = !v->is_sparse && !v->is_mixed && v->result.bits == 32;
    unsigned run = items_per_lane(v, is_b) / (factor_rows(v, is_b) == 8 ? 2 : 1);
    unsigned groups = WAVE_LANES / (v->size * v->blocks);
    if (broadcasts && !is_b)
        block = (block >> v->cbsz << v->cbsz) + v->abid;
    unsigned lane = index + v->size * (block + v->blocks * (k / run % groups));
    if (broadcasts && is_b)
        lane = permuted_lane(v->blgp, lane);
    unsigned item = k % run + k / run / groups * run;
    double value = value_of(&v->formats[is_b],
                            get_element(factor_registers(v, is_b), lane, item, v->formats[is_b].bits));
    if (v->is_scaled)
        value = ldexp(value, (int)get_element(&m.v[A_SCALE + is_b], index + v->size * (k / 32),
                                              v->scale_bytes[is_b], 8) -
                                 127);
    return v->result.bits == 64 && v->blgp >> is_b & 1 ? -value : value;
}

static unsigned sparse_step(const struct variant *v, unsigned i, unsigned stored) {
    unsigned count = items_per_lane(v, false);
    unsigned set = v->cbsz ? 0 : v->abid % (16 / count);
    return stored / 2 * 4 + (unsigned)get_element(&m.v[INDEX], i + v->size * (stored / count),
                                                  set * count + stored % count, 2);
}

static double result(const struct variant *v, unsigned first, unsigned block, unsigned i, unsigned j) {
    unsigned height = v->result.bits == 64 ? 1 : 4;
    unsigned block_lanes = v->size * v->size / height;
    unsigned blocks_in_item = (WAVE_LANES + block_lanes - 1) / block_lanes;
    unsigned rows_in_item = WAVE_LANES / blocks_in_item / v->size;
    unsigned groups = v->size / (height * rows_in_item);
    unsigned item = i % height + height * (i / (height * rows_in_item) + groups * (block / blocks_in_item));
    // AMD's calculator has the block inside the row. Only 4x4x4 f64 tells that from the manual's order.
    unsigned lane = j + v->size * (block % blocks_in_item + blocks_in_item * (i / height % rows_in_item));
    uint64_t code = get_element(&m.a[first], lane, item, v->result.bits);
    return is_integer(v) ? (double)(int32_t)code : value_of(&v->result, code);
}

// A multiple of a quarter, up to 4; any byte for an integer.
static uint64_t small_number(const struct number_format *format) {
    double wanted = ((int)(random_bits() % 33) - 16) / 4.0;
    if (format->bits >= 32)
        return format->bits == 64 ? F64(wanted) : F32((float)wanted);
    for (;;) {
        uint64_t code = bit_field(random_bits(), 0, format->bits > 8 ? 8 : format->bits)
                        << (format->bits > 8 ? 8 : 0);
        if (!strcmp(format->name, "bf16"))
            return F32((float)wanted) >> 16;
        double value = value_of(format, code);
        if (!format->fraction_bits || (fabs(value) <= 4 && value * 4 == floor(value * 4)))
            return code;
    }
}

static void fill_operands(const struct variant *v) {
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        for (unsigned is_b = 0; is_b < 2; is_b++) {
            for (unsigned item = 0; item < items_per_lane(v, is_b); item++)
                set_element(factor_registers(v, is_b), lane, item, v->formats[is_b].bits,
                            small_number(&v->formats[is_b]));
            for (unsigned byte = 0; byte < 4; byte++)
                set_element(&m.v[A_SCALE + is_b], lane, byte, 8, 126 + random_bits() % 4);
        }
        static const uint8_t ordered_pairs[] = {0x4, 0x8, 0xc, 0x9, 0xd, 0xe};
        for (unsigned pair = 0; pair < 8; pair++)
            set_element(&m.v[INDEX], lane, pair, 4, ordered_pairs[random_bits() % 6]);
        for (unsigned item = 0; item < result_items(v); item++) {
            uint64_t c = is_integer(v) ? random_bits() >> 2 : small_number(&v->result);
            set_element(&m.a[C], lane, item, v->result.bits, c);
            set_element(&m.a[D], lane, item, v->result.bits, v->is_sparse ? c : ~c);
        }
    }
}

static void print_instruction(FILE *out, const struct variant *v) {
    unsigned last = result_items(v) * v->result.bits / 32 - 1;
    char file = v->in_agprs ? 'a' : 'v';
    fprintf(out, "%s a[%u:%u], %c[%u:%u], %c[%u:%u], ", v->mnemonic, D, D + last, file, A,
            A + factor_rows(v, false) - 1, file, B, B + factor_rows(v, true) - 1);
    if (v->is_sparse)
        fprintf(out, "v%u", INDEX);
    else
        fprintf(out, "a[%u:%u]", C, C + last);
    if (v->is_scaled)
        fprintf(out, ", v%u, v%u op_sel:[%u,%u,0] op_sel_hi:[%u,%u,0]", A_SCALE, B_SCALE,
                v->scale_bytes[0] % 2, v->scale_bytes[1] % 2, v->scale_bytes[0] / 2, v->scale_bytes[1] / 2);
    if (v->cbsz)
        fprintf(out, " cbsz:%u", v->cbsz);
    if (v->abid)
        fprintf(out, " abid:%u", v->abid);
    if (v->blgp && v->result.bits == 64)
        fprintf(out, " neg:[%u,%u,%u]", v->blgp & 1, v->blgp >> 1 & 1, v->blgp >> 2);
    else if (v->blgp)
        fprintf(out, " blgp:%u", v->blgp);
    fputc('\n', out);
}

static void check_block(const struct variant *v, unsigned block) {
    static double b[32][128], a[128];
    for (unsigned j = 0; j < v->size; j++)
        for (unsigned k = 0; k < v->depth; k++)
            b[j][k] = factor(v, true, block, j, k);
    for (unsigned i = 0; i < v->size; i++) {
        memset(a, 0, sizeof a);
        for (unsigned k = 0; k < (v->is_sparse ? v->depth / 2 : v->depth); k++)
            a[v->is_sparse ? sparse_step(v, i, k) : k] = factor(v, false, block, i, k);
        for (unsigned j = 0; j < v->size; j++) {
            double sum = result(v, C, block, i, j) * (v->result.bits == 64 && v->blgp & 4 ? -1 : 1);
            for (unsigned k = 0; k < v->depth; k++)
                sum += a[k] * b[j][k];
            if (result(v, D, block, i, j) == sum)
                continue;
            print_instruction(stderr, v);
            fail_msg("on %s, D[%u][%u][%u] is %g, not %g", machine_setup.target->name, block, i, j,
                     result(v, D, block, i, j), sum);
        }
    }
}

// The modifiers go through their legal values as `turn` goes up. Returns false after the last.
static bool set_modifiers(struct variant *v, unsigned turn) {
    bool is_cdna3_up = isa_has(machine_setup.target, FEATURE_CDNA3);
    v->in_agprs = turn % 2;
    if (v->is_mixed) {
        v->cbsz = turn % 5;
        v->blgp = turn / 5 % 5;
        v->formats[0] = format_named(mixed_formats[v->cbsz]);
        v->formats[1] = format_named(mixed_formats[v->blgp]);
        v->scale_bytes[0] = turn % 4;
        v->scale_bytes[1] = turn / 4 % 4;
        return turn < 25;
    }
    if (v->is_sparse) {
        v->cbsz = turn / 4;
        v->abid = turn % 4;
        return turn < 6;
    }
    if (v->result.bits == 64) {
        v->blgp = turn;
        return turn < (is_cdna3_up ? 8 : 1);
    }
    bool takes_blgp = !is_cdna3_up || v->blocks > 1 || !strcmp(v->formats[0].name, "f32");
    v->blgp = takes_blgp ? turn % 8 : 0;
    v->cbsz = turn % (first_lane(v->blocks) + 1);
    v->abid = random_bits() % (1U << v->cbsz);
    return turn < (takes_blgp ? 9 : 2);
}

// One call of the assembler serves all variants.
static void check_variants(const struct variant *variants, size_t count) {
    static uint8_t code[MAX_CODE_SIZE];
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    for (size_t i = 0; i < count; i++)
        print_instruction(out, &variants[i]);
    fclose(out);
    assemble_code(machine_setup.target->name, text, code, sizeof code);
    free(text);
    const uint8_t *next = code;
    for (const struct variant *v = variants; v < variants + count; v++) {
        size = v->is_scaled ? 16 : 8;
        fill_operands(v);
        m.exec = random_bits(); // which matrix instructions ignore
        assert_int_equal(try_run_code(next, size), GCNSIM_OK);
        next += size;
        for (unsigned block = 0; block < v->blocks; block++)
            check_block(v, block);
    }
}

static void every_shape_with_its_modifiers(void **state) {
    (void)state;
    static struct variant variants[1000];
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        machine_reset(targets[t]);
        size_t count = 0;
        for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
            if (isa_operation(opcode)->family != FAMILY_MATRIX ||
                !isa_target_has_opcode(machine_setup.target, opcode))
                continue;
            struct variant v = variant_of(opcode);
            for (unsigned turn = 0; set_modifiers(&v, turn); turn++) {
                assert_true(count < COUNT_OF(variants));
                variants[count++] = v;
            }
        }
        assert_true(count >= 100);
        check_variants(variants, count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_shape_with_its_modifiers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
