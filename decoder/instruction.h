// One decoded instruction. Operands sit in slots by role, so that users need not know encodings.
#ifndef DECODER_INSTRUCTION_H
#define DECODER_INSTRUCTION_H

#include "isa/operation.h"

enum operand_kind {
    OPERAND_NONE,   // absent, or `off`
    OPERAND_SCALAR, // `index` is the operand code, below 128: SGPRs, VCC, M0, EXEC and so on
    OPERAND_VGPR,
    OPERAND_AGPR,
    OPERAND_CONSTANT, // inline, literal or immediate; `index` is the operand code of the first two
    OPERAND_SPECIAL,  // `index` is the operand code: an aperture, VCCZ, EXECZ, SCC or LDS_DIRECT
};

struct operand {
    enum operand_kind kind;
    enum isa_type type;
    uint16_t index;
    uint8_t dwords;
    bool is_read, is_written;
    bool was_agpr;  // set by the engine, which renames AGPRs where they share a file with the VGPRs
    uint64_t value; // a constant's bits as the operation sees them, widened by the rules of `type`
};

struct instruction {
    enum isa_opcode opcode;
    enum encoding encoding;
    enum extension extension;
    uint8_t size;      // bytes
    bool is_printable; // also true for some bytes that are refused; see decode_instruction
    bool is_dropped;   // set by apply_gpr_index, if the destination lies outside the wave's allocation
    uint32_t literal;  // the dword after the instruction, if an operand uses it
    struct operand operands[ROLE_COUNT];
    int32_t modifiers[MOD_COUNT];
};

// Of a modifier that has a bit for each source, such as op_sel or neg.
static inline bool modifier_bit(const struct instruction *instruction, enum modifier which, unsigned index) {
    return instruction->modifiers[which] >> index & 1;
}

#endif
