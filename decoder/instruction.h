// One decoded instruction. Operands sit in slots by role, so that users need not know encodings.
#ifndef DECODER_INSTRUCTION_H
#define DECODER_INSTRUCTION_H

#include "isa/operation.h"

enum operand_role {
    ROLE_DST,      // the result: of an ALU operation, a load or a returning atomic
    ROLE_MASK_DST, // a comparison's or a carry's lane mask, also where VCC is implied
    // ALU sources in the order printed, then what is implied: the carry-in or v_cndmask's mask, and the
    // destination of v_mac and its like, are SRC2. SOPK reads its register as SRC0 and its number as SRC1;
    // s_movk, s_cmovk, s_call, s_getreg and SOPP have the number as SRC0, and s_setreg has its value there.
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

enum operand_kind {
    OPERAND_NONE,   // absent, or `off`
    OPERAND_SCALAR, // `index` is the operand code, below 128: SGPRs, VCC, M0, EXEC and so on
    OPERAND_VGPR,
    OPERAND_AGPR,
    OPERAND_CONSTANT, // inline, literal or immediate
    OPERAND_SPECIAL,  // `index` is the operand code: an aperture, VCCZ, EXECZ, SCC or LDS_DIRECT
};

struct operand {
    enum operand_kind kind;
    enum isa_type type;
    uint16_t index;
    uint8_t dwords;
    bool is_read, is_written;
    uint64_t value; // a constant's bits as the operation sees them, widened by the rules of `type`
};

// Raw field values unless said otherwise, and 0 where the encoding has no such field.
// Per-source masks have bit N for ROLE_SRC0 + N.
enum modifier {
    MOD_ABS,
    MOD_NEG, // neg_lo on packed operations
    MOD_NEG_HI,
    MOD_SEXT,
    MOD_CLAMP,
    MOD_OMOD,
    MOD_OP_SEL, // bit 3 is the destination's
    MOD_OP_SEL_HI,
    MOD_DST_SEL,
    MOD_DST_UNUSED,
    MOD_SRC0_SEL,
    MOD_SRC1_SEL,
    MOD_DPP_CTRL,
    MOD_ROW_MASK,
    MOD_BANK_MASK,
    MOD_BOUND_CTRL,
    MOD_OFFSET,  // the immediate, sign-extended where it is signed; in bytes, for SMEM too
    MOD_OFFSET1, // two-address DS operations have their raw offsets in MOD_OFFSET and here
    MOD_GLC,     // also sc0
    MOD_SLC,     // also nt
    MOD_GDS,
    MOD_LDS,
    MOD_TFE,
    MOD_OFFEN,
    MOD_IDXEN,
    MOD_ADDR64,
    MOD_DATA_FORMAT,
    MOD_NUMBER_FORMAT,
    MOD_ATTRIBUTE,
    MOD_CHANNEL,
    MOD_HIGH,
    MOD_CBSZ,
    MOD_ABID,
    MOD_BLGP,
    MOD_BITOP3, // the truth table
    MOD_COUNT
};

enum encoding {
    ENCODING_SOP1,
    ENCODING_SOP2,
    ENCODING_SOPC,
    ENCODING_SOPK,
    ENCODING_SOPP,
    ENCODING_SMEM,
    ENCODING_VOP1,
    ENCODING_VOP2,
    ENCODING_VOPC,
    ENCODING_VOP3,
    ENCODING_VOP3P,
    ENCODING_VINTRP,
    ENCODING_DS,
    ENCODING_MUBUF,
    ENCODING_MTBUF,
    ENCODING_FLAT,
    ENCODING_MIMG,
    ENCODING_EXP,
};

enum extension { EXTENSION_NONE, EXTENSION_SDWA, EXTENSION_DPP };

struct instruction {
    enum isa_opcode opcode;
    enum encoding encoding;
    enum extension extension;
    uint8_t size; // bytes
    struct operand operands[ROLE_COUNT];
    int32_t modifiers[MOD_COUNT];
};

#endif
