// What the parts of the hazard check share. A rule pairs two kinds of instruction, and an operand of each.
#ifndef SIM_CHECK_HAZARD_HAZARD_H
#define SIM_CHECK_HAZARD_HAZARD_H

#include "sim/exec/worker.h"

// What an instruction is. It may be several of these.
enum trait {
    IS_SALU = 1 << 0,
    IS_SMEM = 1 << 1,
    IS_SCALAR_BUFFER_LOAD = 1 << 2,
    IS_VMEM = 1 << 3,
    IS_DS = 1 << 4,
    IS_EXPORT = 1 << 5,
    IS_PLAIN_VALU = 1 << 6, // any but the next four
    IS_DOT = 1 << 7,
    IS_XDL = 1 << 8,    // an MFMA that is neither of the next two
    IS_SGEMM = 1 << 9,  // one on f32, from gfx942
    IS_DGEMM = 1 << 10, // one on f64
    IS_DPP = 1 << 11,
    IS_TRANSCENDENTAL = 1 << 12,
    IS_OTHER_THAN_TRANSCENDENTAL = 1 << 13, // of VALU instructions
    IS_DIV_FMAS = 1 << 14,
    IS_FMA_F64 = 1 << 15,
    IS_LANE_READ = 1 << 16, // v_readlane and v_readfirstlane
    IS_LANE_WRITE = 1 << 17,
    IS_PERMLANE = 1 << 18,
    IS_AGPR_READ = 1 << 19,
    IS_AGPR_WRITE = 1 << 20,
    IS_CNDMASK = 1 << 21,
    IS_WIDE_STORE = 1 << 22,   // of more than 64 bits, with no SGPR offset
    SHIFTS_RESULT = 1 << 23,   // into part of its destination, by SDWA or op_sel
    MERGES_RESULT = 1 << 24,   // with the rest of its destination
    SENDS_M0 = 1 << 25,        // GDS, s_sendmsg and s_ttracedata
    ADDRESSES_BY_M0 = 1 << 26, // s_movrel, and the other ways into LDS that start from M0
    IS_SETREG = 1 << 27,
    IS_SETVSKIP = 1 << 28,
    CHANGES_VSKIP = 1 << 29,         // an s_setreg that changed it in this execution
    IS_BUFFER_LOAD_TO_LDS = 1 << 30, // separate, since the manuals leave it out of their rule for M0

    IS_MFMA = IS_XDL | IS_SGEMM | IS_DGEMM,
    IS_VALU = IS_PLAIN_VALU | IS_DOT | IS_MFMA,
    IS_VECTOR_MEMORY = IS_VMEM | IS_DS | IS_EXPORT,
};

// What an operand is to its instruction. It may be several of these.
enum operand_use {
    VECTOR_RESULT = 1 << 0,
    SCALAR_RESULT = 1 << 1,
    VGPR_SOURCE = 1 << 2, // neither of these two is an accumulator
    AGPR_SOURCE = 1 << 3,
    ACCUMULATOR = 1 << 4, // C of an MFMA or a dot product
    FIRST_SOURCE = 1 << 5,
    STORE_DATA = 1 << 6,
    SCALAR_SOURCE = 1 << 7, // one that is named, and none of the next three
    LANE_SELECT = 1 << 8,
    LANE_MASK = 1 << 9,  // a carry, or the mask of v_cndmask or v_div_fmas
    ZERO_FLAG = 1 << 10, // VCCZ or EXECZ as data
    IMPLIED_EXEC = 1 << 11,
    IMPLIED_M0 = 1 << 12,
    HARDWARE_READ = 1 << 13, // the register of s_getreg
    HARDWARE_WRITE = 1 << 14,
    SLOW_STORE_DATA = 1 << 15, // more than 64 bits, of a store with an SGPR offset

    VECTOR_SOURCE = VGPR_SOURCE | AGPR_SOURCE | ACCUMULATOR,
    NO_OPERAND = 0, // the rule holds whatever the registers
};

// Scalar registers go by their operand codes, and the others follow.
enum {
    FIRST_HARDWARE_REGISTER = SCALAR_REGISTER_COUNT,
    FIRST_VGPR = 256,
    FIRST_AGPR = FIRST_VGPR + VGPR_COUNT,
    REGISTER_NUMBERS = FIRST_AGPR + VGPR_COUNT
};

struct hazard_operand {
    uint16_t first, end;
    uint16_t uses; // enum operand_use
};

enum { MAX_HAZARD_OPERANDS = 9, PASS_CLASSES = 4 };

struct hazard_facts {
    uint32_t traits;
    uint16_t opcode;
    uint8_t pass_class; // an MFMA takes 2, 4, 8 or 16 passes
    uint8_t operand_count;
    struct hazard_operand operands[MAX_HAZARD_OPERANDS];
};

enum rule_condition {
    ALWAYS,
    IF_SAME_RANGE,
    IF_OTHER_RANGE,
    IF_SAME_OPCODE,
    IF_OTHER_OPCODE,
    IF_DGEMM_BETWEEN,
    IF_AGPR_MOVE_BETWEEN,
};

struct hazard_side {
    uint32_t traits; // any of these
    uint16_t uses;   // an operand with any of these
};

struct hazard_rule {
    uint8_t processors; // enum processor_class
    struct hazard_side first, second;
    uint8_t wait_states[PASS_CLASSES]; // by the first instruction's passes; [0] if it is no MFMA
    const char *name, *reason;         // the name is the one in findings and suppression files
    uint8_t condition;
    bool is_warning; // LLVM keeps to the rule, but it is not certain that hardware needs it
};

enum { MAX_RULES = 64 };

// rules.c: returns how many the target has.
unsigned select_hazard_rules(const struct isa_target *target, const struct hazard_rule *rules[MAX_RULES]);

// facts.c
struct hazard_facts hazard_facts_of(const struct isa_target *target, const struct instruction *instruction,
                                    const struct register_uses *uses);

// clause.c

// Memory instructions of one kind in a row, which hardware repeats together after a page fault.
struct clause {
    uint32_t kind; // IS_SMEM, IS_VMEM or 0
    bool has_results;
    uint64_t last_pc;
    uint64_t read[REGISTER_NUMBERS / 64], written[REGISTER_NUMBERS / 64];
};

// Adds an instruction to the clause, or starts another. Returns false if it must not be part of this one.
bool extend_clause(struct clause *clause, const struct hazard_facts *facts);
// The same, with a finding in that case.
void follow_clause(struct clause *clause, const struct hazard_facts *facts,
                   const struct instruction_event *event);

#endif
