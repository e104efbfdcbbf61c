// The scalar ALU.
#include "sim/exec/jit/stencils/scalar.h"
#include "sim/exec/ops/semantics.h"
#include "sim/exec/worker.h"

// Makes the opcode `name` of the function `name_on`, which returns the new SCC.
#define DEFINE_SCALAR(name, source_bits, its_shape)                                                \
    static struct op *name##_handler(struct wave *wave, struct op *op) {                           \
        wave->registers[SLOT_SCC] =                                                                \
            name##_on(wave, read_scalar##source_bits(wave, &op->sources[0]),                       \
                      read_scalar##source_bits(wave, &op->sources[1]), &wave->registers[op->dst]); \
        return run_next(wave, op);                                                                 \
    }                                                                                              \
    SCALAR_STENCILS(name, SOURCE##source_bits, name##_on)                                          \
    SCALAR_STENCILS(name##_of_slots, SLOT##source_bits, name##_on)                                 \
    static const struct stencil *const name##_forms[2][2] = {                                      \
        {STENCIL_OF(name), STENCIL_OF(name##_without_scc)},                                        \
        {STENCIL_OF(name##_of_slots), STENCIL_OF(name##_of_slots_without_scc)}};                   \
    static const struct op_info name = {                                                           \
        name##_handler,      STENCIL_OF(name),  .short_forms = name##_forms,                       \
        .kind = KIND_SCALAR, .source_count = 2, .source_dwords = (source_bits) / 32,               \
        .shape = (its_shape)};

#define SCALAR_STENCILS(name, read, function)                                                                \
    STENCIL(name, current_wave->registers[SLOT_SCC] = function(current_wave, read(0), read(1), DESTINATION)) \
    STENCIL(name##_without_scc, function(current_wave, read(0), read(1), DESTINATION))

// Defines an opcode with a result of `bits`. `value` sees the sources as `a` and `b`, the old destination as
// `d`, and `scc`; `new_scc` sees `result` too. A 64-bit operation reads even a 32-bit source as a pair.
#define SCALAR(name, source_bits, bits, value, new_scc)                                 \
    static inline uint32_t name##_on(struct wave *wave, UNUSED uint##source_bits##_t a, \
                                     UNUSED uint##source_bits##_t b, uint32_t *dst) {   \
        UNUSED uint##bits##_t d = (uint##bits##_t)load_bytes(dst, (bits) / 8);          \
        UNUSED uint32_t scc = wave->registers[SLOT_SCC];                                \
        uint##bits##_t result = (uint##bits##_t)(value);                                \
        store_bytes(dst, result, (bits) / 8);                                           \
        return (new_scc);                                                               \
    }                                                                                   \
    DEFINE_SCALAR(name, source_bits, (bits) == 64 ? QWORD : DWORD)

// Defines an opcode that only sets SCC.
#define TEST(name, type, source_bits, condition)                                                       \
    static inline uint32_t name##_on(UNUSED struct wave *wave, type a, type b, UNUSED uint32_t *dst) { \
        return (condition);                                                                            \
    }                                                                                                  \
    DEFINE_SCALAR(name, source_bits, 0)

#define SCALAR32(name, value, new_scc) SCALAR(name, 32, 32, value, new_scc)

// Both widths of an operation. The expression sees the width as WIDTH.
#define WIDTH (8 * (unsigned)sizeof a)
#define BOTH_WIDTHS(name, value, new_scc)     \
    SCALAR(name##_32, 32, 32, value, new_scc) \
    SCALAR(name##_64, 64, 64, value, new_scc)
#define BOTH_TO_32(name, value, new_scc)      \
    SCALAR(name##_32, 32, 32, value, new_scc) \
    SCALAR(name##_64, 64, 32, value, new_scc)

// The source is read before the destination is written, and EXEC is written last.
#define TO_EXEC(name, value, saved)                                                                     \
    static inline uint32_t name##_on(struct wave *wave, uint64_t a, UNUSED uint64_t b, uint32_t *dst) { \
        uint64_t exec = read_pair(wave, REG_EXEC);                                                      \
        uint64_t result = (value);                                                                      \
        store_bytes(dst, saved, 8);                                                                     \
        write_pair(wave, REG_EXEC, result);                                                             \
        return result != 0;                                                                             \
    }                                                                                                   \
    DEFINE_SCALAR(name, 64, QWORD | WRITES_EXEC)

static uint64_t signed_field(uint64_t value, unsigned bits, unsigned offset, unsigned width) {
    uint64_t shifted = (uint64_t)(sign_extend(value, bits) >> offset);
    return width ? (uint64_t)sign_extend(shifted, width < 64 ? width : 64) : 0;
}

static uint32_t lowest_one(uint64_t value) {
    return value ? (uint32_t)__builtin_ctzll(value) : UINT32_MAX;
}

static uint32_t zeros_above(uint64_t value, unsigned bits) {
    return value ? (uint32_t)__builtin_clzll(value) - (64 - bits) : UINT32_MAX;
}

static uint64_t without_sign(uint64_t value, unsigned bits) {
    return (value >> (bits - 1) ? ~value : value) & low_bits(bits);
}

static uint64_t whole_quads(uint64_t mask) {
    mask |= mask >> 1;
    return ((mask | mask >> 2) & 0x1111111111111111) * 0xf;
}

static uint64_t bit_for_each_quad(uint64_t mask) {
    uint64_t quads = 0;
    for (unsigned quad = 0; quad < 16; quad++)
        quads |= (uint64_t)(bit_field(mask, 4 * quad, 4) != 0) << quad;
    return quads;
}

static uint64_t each_bit_twice(uint32_t value) {
    uint64_t doubled = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        doubled |= bit_field(value, bit, 1) * 3 << 2 * bit;
    return doubled;
}

static uint32_t absolute(uint32_t value) {
    return (int32_t)value < 0 ? -value : value;
}

SCALAR32(add_u32, a + b, result < a)
SCALAR32(sub_u32, a - b, b > a)
SCALAR32(add_i32, a + b, (~(a ^ b) & (a ^ result)) >> 31)
SCALAR32(sub_i32, a - b, ((a ^ b) & (a ^ result)) >> 31)
SCALAR32(addc, a + b + scc, (uint64_t)a + b + scc > UINT32_MAX)
SCALAR32(subb, a - b - scc, (uint64_t)b + scc > a)
SCALAR32(min_i32, (int32_t)a < (int32_t)b ? a : b, (int32_t)a < (int32_t)b)
SCALAR32(max_i32, (int32_t)a > (int32_t)b ? a : b, (int32_t)a > (int32_t)b)
SCALAR32(min_u32, a < b ? a : b, a < b)
SCALAR32(max_u32, a > b ? a : b, a > b)
SCALAR32(mul, (a * b), scc)
SCALAR32(mul_hi_u32, ((uint64_t)a * b) >> 32, scc)
SCALAR32(mul_hi_i32, sign_extend(a, 32) * sign_extend(b, 32) >> 32, scc)
SCALAR32(abs_i32, absolute(a), result != 0)
SCALAR32(absdiff, absolute(a - b), result != 0)
SCALAR32(lshl1_add, (a << 1) + b, ((uint64_t)a << 1) + b > UINT32_MAX)
SCALAR32(lshl2_add, (a << 2) + b, ((uint64_t)a << 2) + b > UINT32_MAX)
SCALAR32(lshl3_add, (a << 3) + b, ((uint64_t)a << 3) + b > UINT32_MAX)
SCALAR32(lshl4_add, (a << 4) + b, ((uint64_t)a << 4) + b > UINT32_MAX)
SCALAR32(pack_ll, (a & 0xffff) | b << 16, scc)
SCALAR32(pack_lh, (a & 0xffff) | (b & 0xffff0000), scc)
SCALAR32(pack_hh, a >> 16 | (b & 0xffff0000), scc)
SCALAR32(sext_i8, sign_extend(a, 8), scc)
SCALAR32(sext_i16, sign_extend(a, 16), scc)
SCALAR(bitreplicate, 32, 64, each_bit_twice(a), scc)
SCALAR(and_keeping_scc, 64, 64, (a & b), scc)
SCALAR(negate_keeping_scc, 32, 64, -(uint64_t)a, scc)
SCALAR(count_keeping_scc, 64, 32, __builtin_popcountll(a), scc)
SCALAR(is_zero_keeping_scc, 64, 32, a == 0, scc)

BOTH_WIDTHS(move, a, scc)
BOTH_WIDTHS(cmov, scc ? a : d, scc)
BOTH_WIDTHS(cselect, scc ? a : b, scc)
BOTH_WIDTHS(bit_not, ~a, result != 0)
BOTH_WIDTHS(bit_and, (a & b), result != 0)
BOTH_WIDTHS(bit_or, a | b, result != 0)
BOTH_WIDTHS(bit_xor, a ^ b, result != 0)
BOTH_WIDTHS(andn2, (~b & a), result != 0)
BOTH_WIDTHS(orn2, a | ~b, result != 0)
BOTH_WIDTHS(nand, ~a | ~b, result != 0)
BOTH_WIDTHS(nor, ~(a | b), result != 0)
BOTH_WIDTHS(xnor, ~(a ^ b), result != 0)
BOTH_WIDTHS(lshl, a << b % WIDTH, result != 0)
BOTH_WIDTHS(lshr, a >> b % WIDTH, result != 0)
BOTH_WIDTHS(ashr, sign_extend(a, WIDTH) >> b % WIDTH, result != 0)
BOTH_WIDTHS(bfm, low_bits(a % WIDTH) << b % WIDTH, scc)
BOTH_WIDTHS(bfe_unsigned, bit_field(a, b % WIDTH, b >> 16 & 127), result != 0)
BOTH_WIDTHS(bfe_signed, signed_field(a, WIDTH, b % WIDTH, b >> 16 & 127), result != 0)
BOTH_WIDTHS(brev, reverse_bits(a) >> (64 - WIDTH), scc)
BOTH_WIDTHS(bitset0, d & ~lane_bit(a % WIDTH), scc)
BOTH_WIDTHS(bitset1, d | lane_bit(a % WIDTH), scc)
BOTH_WIDTHS(wqm, whole_quads(a), result != 0)
BOTH_WIDTHS(quadmask, bit_for_each_quad(a), result != 0)
BOTH_TO_32(bcnt0, WIDTH - (unsigned)__builtin_popcountll(a), result != 0)
BOTH_TO_32(bcnt1, __builtin_popcountll(a), result != 0)
BOTH_TO_32(ff0, lowest_one(~a), scc)
BOTH_TO_32(ff1, lowest_one(a), scc)
BOTH_TO_32(flbit, zeros_above(a, WIDTH), scc)
BOTH_TO_32(flbit_signed, zeros_above(without_sign(a, WIDTH), WIDTH), scc)

TEST(bitcmp0_32, uint32_t, 32, ~a >> b % WIDTH & 1)
TEST(bitcmp0_64, uint64_t, 64, ~a >> b % WIDTH & 1)
TEST(bitcmp1_32, uint32_t, 32, a >> b % WIDTH & 1)
TEST(bitcmp1_64, uint64_t, 64, a >> b % WIDTH & 1)

// clang-format off
#define EQUALITIES(X, ...) \
    X(equal, OUTCOME_EQUAL, ==, __VA_ARGS__) X(unequal, OUTCOME_LESS | OUTCOME_GREATER, !=, __VA_ARGS__)
#define COMPARISONS(X, ...)                                                                            \
    EQUALITIES(X, __VA_ARGS__)                                                                         \
    X(less, OUTCOME_LESS, <, __VA_ARGS__) X(at_most, OUTCOME_LESS | OUTCOME_EQUAL, <=, __VA_ARGS__)    \
    X(greater, OUTCOME_GREATER, >, __VA_ARGS__) X(at_least, OUTCOME_GREATER | OUTCOME_EQUAL, >=, __VA_ARGS__)
#define ALL_COMPARISONS(X) \
    COMPARISONS(X, U32, uint32_t, 32) COMPARISONS(X, I32, int32_t, 32) EQUALITIES(X, U64, uint64_t, 64)
// clang-format on

#define COMPARISON(name, outcomes, relation, kind, type, bits) TEST(name##_##kind, type, bits, a relation b)
#define COMPARISON_ROW(name, outcomes, relation, kind, type, bits) \
    SEMANTICS(MICRO_SCALAR_COMPARE_##kind + (outcomes), name##_##kind),
ALL_COMPARISONS(COMPARISON)

TO_EXEC(and_saveexec, (a & exec), exec)
TO_EXEC(or_saveexec, a | exec, exec)
TO_EXEC(xor_saveexec, a ^ exec, exec)
TO_EXEC(andn1_saveexec, (~a & exec), exec)
TO_EXEC(andn2_saveexec, ~exec &a, exec)
TO_EXEC(orn1_saveexec, ~a | exec, exec)
TO_EXEC(orn2_saveexec, a | ~exec, exec)
TO_EXEC(nand_saveexec, ~a | ~exec, exec)
TO_EXEC(nor_saveexec, ~(a | exec), exec)
TO_EXEC(xnor_saveexec, ~(a ^ exec), exec)
TO_EXEC(andn1_wrexec, (~a & exec), result)
TO_EXEC(andn2_wrexec, ~exec &a, result)

static unsigned indexed_slot(const struct wave *wave, unsigned slot, unsigned dwords, unsigned otherwise) {
    gcnsim_register reg = {GCNSIM_FILE_SCALAR, (uint16_t)slot, (uint16_t)dwords};
    return index_register(&reg, wave->registers[REG_M0], allocation_of(&dispatch_of(wave)->start))
               ? reg.first
               : otherwise;
}

static struct op *read_indexed(struct wave *wave, struct op *op, unsigned dwords) {
    memmove(&wave->registers[op->dst], &wave->registers[indexed_slot(wave, op->sources[0].slot, dwords, 0)],
            dwords * sizeof(uint32_t));
    return run_next(wave, op);
}

static struct op *write_indexed(struct wave *wave, struct op *op, unsigned dwords) {
    store_bytes(&wave->registers[indexed_slot(wave, op->dst, dwords, SLOT_DISCARD)],
                read_scalar64(wave, &op->sources[0]), dwords * sizeof(uint32_t));
    return run_next(wave, op);
}

static struct op *movrels_32(struct wave *wave, struct op *op) {
    return read_indexed(wave, op, 1);
}

static struct op *movrels_64(struct wave *wave, struct op *op) {
    return read_indexed(wave, op, 2);
}

static struct op *movreld_32(struct wave *wave, struct op *op) {
    return write_indexed(wave, op, 1);
}

static struct op *movreld_64(struct wave *wave, struct op *op) {
    return write_indexed(wave, op, 2);
}

#define WIDTH_ROWS(stem, name) SEMANTICS(stem##32, name##_32), SEMANTICS(stem##64, name##_64)

static const struct semantics rows[] = {SEMANTICS(MICRO_SCALAR_AND, and_keeping_scc),
                                        SEMANTICS(MICRO_SCALAR_NEGATE, negate_keeping_scc),
                                        SEMANTICS(MICRO_SCALAR_COUNT, count_keeping_scc),
                                        SEMANTICS(MICRO_SCALAR_IS_ZERO, is_zero_keeping_scc),

                                        SEMANTICS(OP_S_ADD_U32, add_u32),
                                        SEMANTICS(OP_S_SUB_U32, sub_u32),
                                        SEMANTICS(OP_S_ADD_I32, add_i32),
                                        SEMANTICS(OP_S_ADDK_I32, add_i32),
                                        SEMANTICS(OP_S_SUB_I32, sub_i32),
                                        SEMANTICS(OP_S_ADDC_U32, addc),
                                        SEMANTICS(OP_S_SUBB_U32, subb),
                                        SEMANTICS(OP_S_MIN_I32, min_i32),
                                        SEMANTICS(OP_S_MAX_I32, max_i32),
                                        SEMANTICS(OP_S_MIN_U32, min_u32),
                                        SEMANTICS(OP_S_MAX_U32, max_u32),
                                        SEMANTICS(OP_S_MUL_I32, mul),
                                        SEMANTICS(OP_S_MULK_I32, mul),
                                        SEMANTICS(OP_S_MUL_HI_U32, mul_hi_u32),
                                        SEMANTICS(OP_S_MUL_HI_I32, mul_hi_i32),
                                        SEMANTICS(OP_S_ABS_I32, abs_i32),
                                        SEMANTICS(OP_S_ABSDIFF_I32, absdiff),
                                        SEMANTICS(OP_S_LSHL1_ADD_U32, lshl1_add),
                                        SEMANTICS(OP_S_LSHL2_ADD_U32, lshl2_add),
                                        SEMANTICS(OP_S_LSHL3_ADD_U32, lshl3_add),
                                        SEMANTICS(OP_S_LSHL4_ADD_U32, lshl4_add),
                                        SEMANTICS(OP_S_PACK_LL_B32_B16, pack_ll),
                                        SEMANTICS(OP_S_PACK_LH_B32_B16, pack_lh),
                                        SEMANTICS(OP_S_PACK_HH_B32_B16, pack_hh),
                                        SEMANTICS(OP_S_SEXT_I32_I8, sext_i8),
                                        SEMANTICS(OP_S_SEXT_I32_I16, sext_i16),
                                        SEMANTICS(OP_S_BITREPLICATE_B64_B32, bitreplicate),
                                        SEMANTICS(OP_S_MOVK_I32, move_32),
                                        SEMANTICS(OP_S_CMOVK_I32, cmov_32),
                                        SEMANTICS(OP_S_FLBIT_I32, flbit_signed_32),
                                        SEMANTICS(OP_S_FLBIT_I32_I64, flbit_signed_64),
                                        HANDLER(OP_S_MOVRELS_B32, movrels_32),
                                        HANDLER(OP_S_MOVRELS_B64, movrels_64),
                                        HANDLER(OP_S_MOVRELD_B32, movreld_32),
                                        HANDLER(OP_S_MOVRELD_B64, movreld_64),

                                        WIDTH_ROWS(OP_S_MOV_B, move),
                                        WIDTH_ROWS(OP_S_CMOV_B, cmov),
                                        WIDTH_ROWS(OP_S_CSELECT_B, cselect),
                                        WIDTH_ROWS(OP_S_NOT_B, bit_not),
                                        WIDTH_ROWS(OP_S_AND_B, bit_and),
                                        WIDTH_ROWS(OP_S_OR_B, bit_or),
                                        WIDTH_ROWS(OP_S_XOR_B, bit_xor),
                                        WIDTH_ROWS(OP_S_ANDN2_B, andn2),
                                        WIDTH_ROWS(OP_S_ORN2_B, orn2),
                                        WIDTH_ROWS(OP_S_NAND_B, nand),
                                        WIDTH_ROWS(OP_S_NOR_B, nor),
                                        WIDTH_ROWS(OP_S_XNOR_B, xnor),
                                        WIDTH_ROWS(OP_S_LSHL_B, lshl),
                                        WIDTH_ROWS(OP_S_LSHR_B, lshr),
                                        WIDTH_ROWS(OP_S_ASHR_I, ashr),
                                        WIDTH_ROWS(OP_S_BFM_B, bfm),
                                        WIDTH_ROWS(OP_S_BFE_U, bfe_unsigned),
                                        WIDTH_ROWS(OP_S_BFE_I, bfe_signed),
                                        WIDTH_ROWS(OP_S_BREV_B, brev),
                                        WIDTH_ROWS(OP_S_BITSET0_B, bitset0),
                                        WIDTH_ROWS(OP_S_BITSET1_B, bitset1),
                                        WIDTH_ROWS(OP_S_BITCMP0_B, bitcmp0),
                                        WIDTH_ROWS(OP_S_BITCMP1_B, bitcmp1),
                                        WIDTH_ROWS(OP_S_WQM_B, wqm),
                                        WIDTH_ROWS(OP_S_QUADMASK_B, quadmask),
                                        WIDTH_ROWS(OP_S_BCNT0_I32_B, bcnt0),
                                        WIDTH_ROWS(OP_S_BCNT1_I32_B, bcnt1),
                                        WIDTH_ROWS(OP_S_FF0_I32_B, ff0),
                                        WIDTH_ROWS(OP_S_FF1_I32_B, ff1),
                                        WIDTH_ROWS(OP_S_FLBIT_I32_B, flbit),

                                        SEMANTICS(OP_S_AND_SAVEEXEC_B64, and_saveexec),
                                        SEMANTICS(OP_S_OR_SAVEEXEC_B64, or_saveexec),
                                        SEMANTICS(OP_S_XOR_SAVEEXEC_B64, xor_saveexec),
                                        SEMANTICS(OP_S_ANDN1_SAVEEXEC_B64, andn1_saveexec),
                                        SEMANTICS(OP_S_ANDN2_SAVEEXEC_B64, andn2_saveexec),
                                        SEMANTICS(OP_S_ORN1_SAVEEXEC_B64, orn1_saveexec),
                                        SEMANTICS(OP_S_ORN2_SAVEEXEC_B64, orn2_saveexec),
                                        SEMANTICS(OP_S_NAND_SAVEEXEC_B64, nand_saveexec),
                                        SEMANTICS(OP_S_NOR_SAVEEXEC_B64, nor_saveexec),
                                        SEMANTICS(OP_S_XNOR_SAVEEXEC_B64, xnor_saveexec),
                                        SEMANTICS(OP_S_ANDN1_WREXEC_B64, andn1_wrexec),
                                        SEMANTICS(OP_S_ANDN2_WREXEC_B64, andn2_wrexec),

                                        ALL_COMPARISONS(COMPARISON_ROW)};

DEFINE_SEMANTICS_TABLE(scalar_semantics, rows);
