// The binary formats of instructions: which bits hold what. layouts.def has the data.
#ifndef ISA_ENCODING_H
#define ISA_ENCODING_H

#include "isa/group.h"

enum { MAX_INSTRUCTION_DWORDS = 4 };

// Raw field values unless said otherwise, and 0 where the encoding has no such field.
// Per-source masks have bit N for ROLE_SRC0 + N, but a scaled MFMA's op_sel masks have bit N for ROLE_SRC3 +
// N.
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
    MOD_OFFSET0, // the immediate, sign-extended where it is signed; in bytes, for SMEM too
    MOD_OFFSET1, // two-address DS operations have their raw offsets in MOD_OFFSET0 and here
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
    MOD_BITOP3,           // the truth table
    MOD_SC1,              // scc on gfx90a
    MOD_IMMEDIATE_OFFSET, // SMEM: the offset field is a number
    MOD_SCALAR_OFFSET,    // SMEM: a register is named beside it
    MOD_DMASK,
    MOD_UNORM,
    MOD_DA,
    MOD_R128,
    MOD_A16,
    MOD_LWE,
    MOD_D16,
    MOD_EXPORT_TARGET,
    MOD_EXPORT_ENABLE,
    MOD_COMPRESSED,
    MOD_DONE,
    MOD_VALID_MASK,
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

// The modifiers are fields too, with the numbers below these.
enum isa_field {
    FIELD_DST = MOD_COUNT,
    FIELD_MASK_DST,
    FIELD_SRC0,
    FIELD_SRC1,
    FIELD_SRC2,
    FIELD_SRC3,
    FIELD_SRC4,
    FIELD_ADDRESS,
    FIELD_DATA0,
    FIELD_DATA1,
    FIELD_BASE,
    FIELD_OFFSET,
    FIELD_SAMPLER,
    FIELD_IMMEDIATE,
    FIELD_FIRST_OFFSET, // what MOD_OFFSET0 comes from in a two-address DS operation

    // Bits that say how to read another field.
    FIELD_SRC0_IS_SCALAR,
    FIELD_SRC1_IS_SCALAR,
    FIELD_SRC0_IS_AGPR,
    FIELD_SRC1_IS_AGPR,
    FIELD_DATA_IS_AGPR, // memory data, and an MFMA's accumulator and result
    FIELD_HAS_MASK_DST,
    FIELD_HAS_ADDRESS,

    FIELD_OPCODE,
    FIELD_LITERAL, // in no layout: the dword after the instruction
    FIELD_IMPLIED, // in no layout, so a lane mask there is always VCC
    FIELD_COUNT
};

// Each format numbers its operations on its own. Where two prefixes match, the earlier format wins.
enum isa_format {
    FORMAT_VOP1,
    FORMAT_VOPC,
    FORMAT_VOP2,
    FORMAT_SOP1,
    FORMAT_SOPC,
    FORMAT_SOPP,
    FORMAT_SOPK,
    FORMAT_SOP2,
    FORMAT_SMEM,
    FORMAT_SCALED_MFMA, // v_mfma_ld_scale_b32 and an MFMA as one instruction
    FORMAT_VOP3P,
    FORMAT_VOP3,
    FORMAT_VINTRP,
    FORMAT_DS,
    FORMAT_MUBUF,
    FORMAT_MTBUF,
    FORMAT_FLAT,
    FORMAT_GLOBAL,
    FORMAT_SCRATCH,
    FORMAT_MIMG,
    FORMAT_EXP,
    // The second dword of an extended VOP1, VOP2 or VOPC instruction. Its fields replace the first's.
    FORMAT_SDWA,
    FORMAT_SDWA_COMPARE,
    FORMAT_DPP,
    FORMAT_COUNT
};

// A field is up to three runs of bits, from the value's lowest on. No run crosses a dword.
struct isa_bits {
    struct {
        uint8_t first, width;
    } runs[3];
    uint8_t shift; // the field leaves out this many low zero bits of a register number
    uint8_t group; // enum isa_group: the targets that have it
};

struct isa_layout {
    uint8_t encoding; // enum encoding
    uint8_t group;    // enum isa_group
    uint8_t dwords;   // 0 where an era has no such format
    bool takes_literal;
    bool unused_operands_are_zero;
    uint32_t prefix_mask[MAX_INSTRUCTION_DWORDS], prefix[MAX_INSTRUCTION_DWORDS];
    struct isa_bits fields[FIELD_COUNT];
};

// NULL if the instruction set lacks the format.
const struct isa_layout *isa_layout(const struct isa_set *set, enum isa_format format);

uint32_t isa_bits_get(const struct isa_bits *bits, const uint32_t words[MAX_INSTRUCTION_DWORDS]);
void isa_bits_set(const struct isa_bits *bits, uint32_t words[MAX_INSTRUCTION_DWORDS], uint32_t value);

static inline unsigned isa_bits_width(const struct isa_bits *bits) {
    return bits->runs[0].width + bits->runs[1].width + bits->runs[2].width;
}

#endif
