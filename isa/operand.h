// What the instruction table says about one operand of an operation.
#ifndef ISA_OPERAND_H
#define ISA_OPERAND_H

#include "isa/target.h"

enum operand_role {
    ROLE_DST,      // the result: of an ALU operation, a load or a returning atomic
    ROLE_MASK_DST, // a comparison's or a carry's lane mask, also where VCC is implied
    // ALU sources in the order printed, then what is implied: the carry-in or v_cndmask's mask, and the
    // destination of v_mac and its like, are SRC2. SOPK reads its register as SRC0 and its number as SRC1;
    // s_movk, s_cmovk, s_call, s_getreg and SOPP have the number as SRC0, and s_setreg has its value there.
    // A sparse MFMA has its index as SRC2 and its accumulator as SRC3; a scaled one, its scales as SRC3 and
    // SRC4.
    ROLE_SRC0,
    ROLE_SRC1,
    ROLE_SRC2,
    ROLE_SRC3,
    ROLE_SRC4,
    ROLE_ADDRESS, // the VGPR part of an address
    ROLE_DATA0,   // what a store or an atomic sends
    ROLE_DATA1,
    ROLE_BASE,   // the SGPR base or resource descriptor
    ROLE_OFFSET, // the scalar offset operand of SMEM and buffer instructions
    ROLE_SAMPLER,
    ROLE_COUNT
};

// What an operand's bits mean. The engine extends, converts and saturates by this, signedness included.
enum isa_type {
    TYPE_NONE,
    TYPE_U16,
    TYPE_I16,
    TYPE_F16,
    TYPE_BF16,
    TYPE_U32, // also untyped bits
    TYPE_I32,
    TYPE_F32,
    TYPE_U64,
    TYPE_I64,
    TYPE_F64,
    TYPE_V2U16,
    TYPE_V2I16,
    TYPE_V2F16,
    TYPE_V2BF16,
    TYPE_V2F32,
    TYPE_LANE_MASK,
    TYPE_DWORDS, // memory data, descriptors, matrices
};

// What may stand in an operand.
enum isa_allowed {
    ALLOW_SGPR = 1 << 0, // and the named scalar registers, except the next two
    ALLOW_M0 = 1 << 1,
    ALLOW_EXEC = 1 << 2,
    ALLOW_SPECIAL = 1 << 3, // apertures, VCCZ, EXECZ and SCC
    ALLOW_LDS_DIRECT = 1 << 4,
    ALLOW_INLINE = 1 << 5,
    ALLOW_LITERAL = 1 << 6, // where the format can have one
    ALLOW_VGPR = 1 << 7,
    ALLOW_AGPR = 1 << 8, // with ALLOW_VGPR: where the format has a bit that chooses
};

// How an operand is written. All but the first are numbers held in the instruction itself.
enum isa_syntax {
    SYNTAX_SOURCE, // a register or a constant
    SYNTAX_NUMBER, // decimal when small
    SYNTAX_HEX,
    SYNTAX_OPTIONAL, // decimal, and left out when 0
    SYNTAX_BRANCH,
    SYNTAX_WAIT_COUNTS,
    SYNTAX_MESSAGE,
    SYNTAX_HARDWARE_REGISTER,
    SYNTAX_INDEX_MODE,
    SYNTAX_PARAMETER, // p10, p20 or p0
};

enum isa_operand_flag {
    IS_READ = 1 << 0,
    IS_WRITTEN = 1 << 1,
    IS_HIDDEN = 1 << 2,         // not in the text
    IS_OFF_IF_ABSENT = 1 << 3,  // other absent operands are left out of the text
    IS_SIGN_MAGNITUDE = 1 << 4, // takes abs and neg, although its type is no float
};

struct isa_operand {
    uint8_t role;          // enum operand_role
    uint8_t field;         // enum isa_field; a lane mask is VCC in a format without that field
    uint8_t type;          // enum isa_type
    uint8_t spelling_type; // the type by which LLVM writes a constant, where that is not `type`
    uint8_t dwords;        // before modifiers apply; 0 ends a list of operands
    uint8_t syntax;        // enum isa_syntax
    uint8_t flags;         // enum isa_operand_flag
    uint16_t allowed;      // enum isa_allowed
};

static inline enum isa_type isa_spelling_type(const struct isa_operand *operand) {
    return operand->spelling_type ? operand->spelling_type : operand->type;
}

static inline bool isa_is_source(enum operand_role role) {
    return role >= ROLE_SRC0 && role <= ROLE_SRC4;
}

#endif
