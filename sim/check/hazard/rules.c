// The wait states that each processor needs. The numbers come from AMD's tables "Required Software-inserted
// Wait States" and "Required NOPs", except where LLVM uses fewer. gfx6 to gfx8 follow LLVM alone.
#include "sim/check/hazard/hazard.h"

#include <assert.h>

enum processor_class {
    GFX6 = 1 << 0,
    GFX7 = 1 << 1,
    GFX8 = 1 << 2,
    VEGA = 1 << 3,
    CDNA1 = 1 << 4,
    CDNA2 = 1 << 5,
    CDNA3 = 1 << 6,
    CDNA4 = 1 << 7,

    CDNA3_UP = CDNA3 | CDNA4,
    CDNA2_UP = CDNA2 | CDNA3_UP,
    GFX9 = VEGA | CDNA1 | CDNA2_UP,
    GFX8_UP = GFX8 | GFX9,
    ALL = GFX6 | GFX7 | GFX8_UP,
};

// clang-format off
#define VALU_SETS_SGPR {IS_VALU, SCALAR_RESULT}
#define VALU_SETS_VGPR {IS_VALU, VECTOR_RESULT}
#define RESULT_OF(traits) {traits, VECTOR_RESULT}
#define C_OF(traits) {traits, ACCUMULATOR}
#define A_OR_B {IS_MFMA, VGPR_SOURCE | AGPR_SOURCE}
#define NON_MFMA (IS_PLAIN_VALU | IS_DOT)
#define READ_OR_WRITTEN {NON_MFMA, VECTOR_SOURCE | VECTOR_RESULT}
#define SENT {IS_VECTOR_MEMORY, VECTOR_SOURCE}
#define ANY_PASSES(states) {states, states, states, states}
#define WARNING .is_warning = true

// Rules that have several rows.
#define AS_C .name = "mfma-then-mfma-c", .reason = "an MFMA takes an MFMA's result as C"
#define AS_FACTOR .name = "mfma-then-mfma-ab", .reason = "an MFMA takes an MFMA's result as A or B"
#define IN_VALU .name = "mfma-then-valu", .reason = "VALU uses the register of an MFMA's result"
#define IN_MEMORY .name = "mfma-then-memory", .reason = "a memory instruction reads an MFMA's result"
#define C_OVERWRITTEN .name = "mfma-c-overwritten", .reason = "the C of an MFMA is overwritten"
#define VALU_TO_MFMA .name = "vgpr-then-mfma", .reason = "the matrix unit reads a register that VALU wrote"
#define EXEC_TO_MFMA .name = "exec-then-mfma", .reason = "the matrix unit follows a VALU write of EXEC"
#define WIDE_STORE_DATA .name = "store-data-overwritten", .reason = "VALU overwrites the data of a wide store"
#define DOT_RESULT .name = "dot-result", .reason = "the result of a dot product is used"
#define SETREG_TWICE .name = "setreg-then-setreg", .reason = "a hardware register is set twice"
#define SHIFTED_RESULT .name = "shifted-result", .reason = "VALU uses a result that SDWA or op_sel moved"
#define FROM_AGPR_WRITE .name = "accvgpr-write-then-read", .reason = "the result of v_accvgpr_write is read"

static const struct hazard_rule all_rules[] = {
    // Hardware registers
    {ALL, {IS_SETREG | IS_SETVSKIP, HARDWARE_WRITE}, {IS_SALU, HARDWARE_READ}, {2},
     .name = "setreg-then-getreg", .reason = "s_getreg reads a register that was just set"},
    {GFX6 | GFX7, {IS_SETREG, HARDWARE_WRITE}, {IS_SETREG, HARDWARE_WRITE}, {1}, SETREG_TWICE},
    {GFX8_UP, {IS_SETREG, HARDWARE_WRITE}, {IS_SETREG, HARDWARE_WRITE}, {2}, SETREG_TWICE},
    {ALL, {CHANGES_VSKIP, NO_OPERAND}, {IS_VALU | IS_VECTOR_MEMORY, NO_OPERAND}, {2},
     .name = "vskip-then-vector", .reason = "a vector instruction follows a change of VSKIP"},

    // Scalar registers
    {ALL, VALU_SETS_SGPR, {IS_VALU, ZERO_FLAG}, {5},
     .name = "valu-then-zero-flag", .reason = "VCCZ or EXECZ is read after a VALU write"},
    {ALL, VALU_SETS_SGPR, {IS_VALU, LANE_SELECT}, {4},
     .name = "sgpr-then-lane-select", .reason = "an SGPR that VALU wrote selects a lane"},
    {ALL, VALU_SETS_SGPR, {IS_DIV_FMAS, LANE_MASK}, {4},
     .name = "vcc-then-div-fmas", .reason = "v_div_fmas reads the VCC that VALU wrote"},
    {GFX8_UP, VALU_SETS_SGPR, {IS_VMEM, SCALAR_SOURCE}, {5},
     .name = "sgpr-then-vmem", .reason = "vector memory reads an SGPR that VALU wrote"},
    {GFX6, VALU_SETS_SGPR, {IS_SMEM, SCALAR_SOURCE}, {4},
     .name = "sgpr-then-smem", .reason = "scalar memory reads an SGPR that VALU wrote"},
    {GFX6, {IS_SALU, SCALAR_RESULT}, {IS_SCALAR_BUFFER_LOAD, SCALAR_SOURCE}, {4},
     .name = "sgpr-then-scalar-buffer-load", .reason = "s_buffer_load reads an SGPR that SALU wrote", WARNING},
    {GFX8_UP, {IS_SALU, SCALAR_RESULT}, {SENDS_M0, IMPLIED_M0}, {1},
     .name = "m0-then-message", .reason = "GDS or a message reads the M0 that SALU wrote"},
    {GFX9, {IS_SALU, SCALAR_RESULT}, {ADDRESSES_BY_M0, IMPLIED_M0}, {1},
     .name = "m0-then-address", .reason = "an address comes from the M0 that SALU wrote"},
    {GFX9, {IS_SALU, SCALAR_RESULT}, {IS_BUFFER_LOAD_TO_LDS, IMPLIED_M0}, {1},
     .name = "m0-then-lds-load", .reason = "a buffer load into LDS reads the M0 that SALU wrote", WARNING},
    {CDNA3_UP, VALU_SETS_SGPR, {IS_VALU, SCALAR_SOURCE}, {2},
     .name = "sgpr-then-valu", .reason = "VALU reads an SGPR that VALU wrote"},
    {CDNA3_UP, VALU_SETS_SGPR, {IS_CNDMASK, LANE_MASK}, {2},
     .name = "mask-then-cndmask", .reason = "v_cndmask reads a mask that VALU wrote", WARNING},

    // Across lanes. Only DPP's first source is moved, and Mesa's compiler protects no other.
    {GFX8_UP, VALU_SETS_VGPR, {IS_DPP, FIRST_SOURCE}, ANY_PASSES(2),
     .name = "vgpr-then-dpp", .reason = "DPP reads a VGPR that VALU wrote"},
    {GFX8_UP, VALU_SETS_SGPR, {IS_DPP, IMPLIED_EXEC}, {5},
     .name = "exec-then-dpp", .reason = "DPP follows a VALU write of EXEC"},
    {CDNA3_UP, VALU_SETS_SGPR, {IS_LANE_READ | IS_LANE_WRITE | IS_PERMLANE, IMPLIED_EXEC}, {4},
     .name = "exec-then-lane-access", .reason = "a lane instruction follows a VALU write of EXEC"},
    {CDNA3_UP, VALU_SETS_VGPR, {IS_LANE_READ, FIRST_SOURCE}, ANY_PASSES(1),
     .name = "vgpr-then-readlane", .reason = "a lane is read of a VGPR that VALU wrote"},
    {CDNA4, VALU_SETS_VGPR, {IS_PERMLANE, VGPR_SOURCE}, ANY_PASSES(2),
     .name = "vgpr-then-permlane", .reason = "v_permlane reads a VGPR that VALU wrote"},

    // Vector registers
    {GFX7 | GFX8 | VEGA | CDNA1 | CDNA2, {IS_WIDE_STORE, STORE_DATA}, VALU_SETS_VGPR, {1}, WIDE_STORE_DATA},
    {CDNA3_UP, {IS_WIDE_STORE, STORE_DATA}, VALU_SETS_VGPR, {2}, WIDE_STORE_DATA},
    // The manuals and LLVM 22 lack this one. It was seen on gfx950, with v_pk_mul_f32, and later LLVM has it.
    {CDNA3_UP, {IS_VMEM, SLOW_STORE_DATA}, VALU_SETS_VGPR, {1}, WIDE_STORE_DATA, WARNING},
    {CDNA3_UP, RESULT_OF(IS_TRANSCENDENTAL), {IS_OTHER_THAN_TRANSCENDENTAL, VECTOR_SOURCE}, {1},
     .name = "transcendental-result", .reason = "VALU reads the result of a transcendental"},
    {CDNA3_UP, RESULT_OF(SHIFTS_RESULT), {IS_VALU, VECTOR_SOURCE}, {1}, SHIFTED_RESULT},
    {CDNA3_UP, RESULT_OF(SHIFTS_RESULT), RESULT_OF(MERGES_RESULT), {1}, SHIFTED_RESULT},
    {CDNA2_UP, RESULT_OF(IS_DOT), {IS_DOT, VGPR_SOURCE}, {3}, DOT_RESULT, IF_SAME_OPCODE},
    {CDNA2_UP, RESULT_OF(IS_DOT), READ_OR_WRITTEN, {3}, DOT_RESULT, IF_OTHER_OPCODE},
    {CDNA2_UP, RESULT_OF(IS_DOT), {IS_VECTOR_MEMORY, VECTOR_SOURCE | VECTOR_RESULT}, {3}, DOT_RESULT},

    // The matrix unit of gfx908
    {CDNA1, VALU_SETS_VGPR, {IS_MFMA | IS_AGPR_WRITE, VGPR_SOURCE}, {2}, VALU_TO_MFMA},
    {CDNA1, VALU_SETS_SGPR, {IS_MFMA | IS_AGPR_WRITE, IMPLIED_EXEC}, {4}, EXEC_TO_MFMA},
    {CDNA1, RESULT_OF(IS_MFMA), C_OF(IS_MFMA), ANY_PASSES(2), AS_C, IF_OTHER_RANGE},
    {CDNA1, RESULT_OF(IS_MFMA), A_OR_B, ANY_PASSES(4), AS_FACTOR},
    {CDNA1, RESULT_OF(IS_MFMA), {IS_AGPR_READ, AGPR_SOURCE}, {4, 0, 10, 18}, IN_VALU},
    {CDNA1, RESULT_OF(IS_MFMA), RESULT_OF(IS_AGPR_WRITE), {1, 0, 7, 15}, IN_VALU},
    {CDNA1, C_OF(IS_MFMA), RESULT_OF(IS_AGPR_WRITE), {0, 0, 5, 13}, C_OVERWRITTEN},
    {CDNA1, RESULT_OF(IS_AGPR_WRITE), C_OF(IS_MFMA), {1}, FROM_AGPR_WRITE},
    {CDNA1, RESULT_OF(IS_AGPR_WRITE), {IS_MFMA | IS_AGPR_READ, AGPR_SOURCE}, {3}, FROM_AGPR_WRITE},
    {CDNA1, RESULT_OF(IS_AGPR_READ), {IS_VMEM | IS_DS, VGPR_SOURCE}, {2},
     .name = "accvgpr-read-then-memory", .reason = "a memory instruction reads the result of v_accvgpr_read", WARNING},
    {CDNA1, RESULT_OF(NON_MFMA), {IS_VMEM | IS_DS, VGPR_SOURCE}, {2},
     .name = "memory-across-accvgpr", .reason = "a memory instruction reads a VALU result across a v_accvgpr",
     IF_AGPR_MOVE_BETWEEN, WARNING},

    // The matrix units of later processors
    {CDNA2_UP, RESULT_OF(IS_PLAIN_VALU), {IS_MFMA, VECTOR_SOURCE}, {2}, VALU_TO_MFMA},
    {CDNA2_UP, VALU_SETS_SGPR, {IS_MFMA, IMPLIED_EXEC}, {4}, EXEC_TO_MFMA},
    {CDNA2_UP, C_OF(IS_XDL), RESULT_OF(NON_MFMA), {1, 3, 7, 15}, C_OVERWRITTEN},

    {CDNA2, RESULT_OF(IS_XDL), C_OF(IS_XDL), {2, 0, 8, 16}, AS_C, IF_OTHER_RANGE},
    {CDNA2, RESULT_OF(IS_XDL), C_OF(IS_DGEMM), {3, 0, 9, 17}, AS_C, IF_OTHER_RANGE},
    {CDNA3, RESULT_OF(IS_XDL), C_OF(IS_MFMA), {3, 5, 9, 17}, AS_C, IF_OTHER_RANGE},
    {CDNA4, RESULT_OF(IS_XDL), C_OF(IS_XDL), {4, 6, 10, 18}, AS_C, IF_OTHER_RANGE},
    {CDNA4, RESULT_OF(IS_XDL), C_OF(IS_SGEMM | IS_DGEMM), {3, 6, 10, 18}, AS_C, IF_OTHER_RANGE},
    {CDNA3_UP, RESULT_OF(IS_XDL), C_OF(IS_MFMA), {2, 0, 0, 0}, AS_C, IF_SAME_RANGE},
    {CDNA2 | CDNA3, RESULT_OF(IS_XDL), A_OR_B, {5, 7, 11, 19}, AS_FACTOR},
    {CDNA2 | CDNA3, RESULT_OF(IS_XDL), READ_OR_WRITTEN, {5, 7, 11, 19}, IN_VALU},
    {CDNA2 | CDNA3, RESULT_OF(IS_XDL), SENT, {5, 7, 11, 19}, IN_MEMORY},
    {CDNA4, RESULT_OF(IS_XDL), A_OR_B, {5, 8, 12, 20}, AS_FACTOR},
    {CDNA4, RESULT_OF(IS_XDL), READ_OR_WRITTEN, {5, 8, 12, 20}, IN_VALU},
    {CDNA4, RESULT_OF(IS_XDL), SENT, {5, 8, 12, 20}, IN_MEMORY},

    {CDNA3_UP, RESULT_OF(IS_SGEMM), C_OF(IS_SGEMM | IS_DGEMM), {2, 4, 8, 16}, AS_C, IF_OTHER_RANGE},
    {CDNA3_UP, RESULT_OF(IS_SGEMM), C_OF(IS_SGEMM), {2, 0, 0, 0}, AS_C, IF_SAME_RANGE},
    {CDNA3_UP, RESULT_OF(IS_SGEMM), A_OR_B, {4, 6, 10, 18}, AS_FACTOR},
    {CDNA3_UP, RESULT_OF(IS_SGEMM), READ_OR_WRITTEN, {4, 6, 10, 18}, IN_VALU},
    {CDNA3_UP, RESULT_OF(IS_SGEMM), SENT, {4, 6, 10, 18}, IN_MEMORY},

    // 4x4x4 takes 4 passes, and 16x16x4 takes 8, or 16 on gfx950.
    {CDNA2_UP, RESULT_OF(IS_DGEMM), C_OF(IS_DGEMM | IS_SGEMM), {0, 4, 9, 17}, AS_C, IF_OTHER_RANGE},
    {CDNA2_UP, RESULT_OF(IS_DGEMM), C_OF(IS_DGEMM), {0, 4, 0, 0}, AS_C, IF_SAME_RANGE},
    {CDNA2_UP, RESULT_OF(IS_DGEMM), A_OR_B, {0, 6, 11, 19}, AS_FACTOR},
    {CDNA2_UP, RESULT_OF(IS_DGEMM), {NON_MFMA, VECTOR_SOURCE}, {0, 6, 11, 19}, IN_VALU},
    {CDNA2_UP, RESULT_OF(IS_DGEMM), RESULT_OF(NON_MFMA), {0, 6, 11, 11}, IN_VALU},
    {CDNA2_UP, RESULT_OF(IS_DGEMM), SENT, {0, 9, 18, 18}, IN_MEMORY},
    {CDNA2_UP, {IS_DGEMM, NO_OPERAND}, {IS_FMA_F64, NO_OPERAND}, ANY_PASSES(2),
     .name = "mfma-then-fma-f64", .reason = "v_fma_f64 follows an MFMA on f64", WARNING},
    {CDNA2, RESULT_OF(NON_MFMA), {IS_VMEM | IS_DS, VECTOR_SOURCE}, {2},
     .name = "memory-across-mfma", .reason = "a memory instruction reads a VALU result across an MFMA on f64",
     IF_DGEMM_BETWEEN, WARNING},
};
// clang-format on

static enum processor_class class_of(const struct isa_target *target) {
    static const struct {
        enum isa_feature feature;
        enum processor_class class;
    } newest_first[] = {
        {FEATURE_CDNA4, CDNA4}, {FEATURE_CDNA3, CDNA3}, {FEATURE_CDNA2, CDNA2}, {FEATURE_CDNA1, CDNA1}};
    for (size_t i = 0; i < COUNT_OF(newest_first); i++)
        if (isa_has(target, newest_first[i].feature))
            return newest_first[i].class;
    return GFX6 << (target->generation - ISA_GFX6);
}

unsigned select_hazard_rules(const struct isa_target *target, const struct hazard_rule *rules[MAX_RULES]) {
    enum processor_class class = class_of(target);
    unsigned count = 0;
    for (const struct hazard_rule *rule = all_rules; rule < all_rules + COUNT_OF(all_rules); rule++) {
        assert(count < MAX_RULES);
        if (rule->processors & class)
            rules[count++] = rule;
    }
    return count;
}
