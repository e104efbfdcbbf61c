// The instruction table: one row per operation, whatever each generation calls it.
#ifndef ISA_OPERATION_H
#define ISA_OPERATION_H

#include "isa/target.h"

// OP_ and the newest mnemonic of that behaviour: gfx8's v_add_u32 is OP_V_ADD_CO_U32.
enum isa_opcode { OP_COUNT };

enum isa_family {
    FAMILY_SALU, // SOP1, SOP2, SOPC, SOPK and SOPP
    FAMILY_SMEM,
    FAMILY_VALU, // VOP1, VOP2, VOPC, VOP3 and VOP3P, but for the next two
    FAMILY_MATRIX,
    FAMILY_INTERP,
    FAMILY_DS,
    FAMILY_BUFFER, // MUBUF and MTBUF
    FAMILY_FLAT,
    FAMILY_GLOBAL,
    FAMILY_SCRATCH,
    FAMILY_IMAGE,
    FAMILY_EXPORT,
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

// Registers that an operation uses without naming them.
enum isa_implicit { IMPLICIT_SCC = 1, IMPLICIT_VCC = 2, IMPLICIT_EXEC = 4, IMPLICIT_M0 = 8 };

// A comparison is the set of outcomes for which it holds.
enum isa_outcome { OUTCOME_LESS = 1, OUTCOME_EQUAL = 2, OUTCOME_GREATER = 4, OUTCOME_UNORDERED = 8 };

enum isa_access_kind {
    ACCESS_NONE, // not a load, store or atomic; the opcode alone says what it does
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_ATOMIC,
};

enum isa_atomic {
    ATOMIC_SWAP,
    ATOMIC_CMPSWAP,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_RSUB,
    ATOMIC_SMIN,
    ATOMIC_UMIN,
    ATOMIC_SMAX,
    ATOMIC_UMAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_MSKOR,
    ATOMIC_WRAP,
    ATOMIC_FCMPSWAP,
    ATOMIC_FMIN,
    ATOMIC_FMAX,
    ATOMIC_FADD,
    ATOMIC_PK_ADD_F16,
    ATOMIC_PK_ADD_BF16,
};

enum isa_access_flag {
    ACCESS_SIGNED = 1 << 0,        // a byte or short load sign-extends
    ACCESS_D16 = 1 << 1,           // the data is 16 bits wide in its register
    ACCESS_D16_HI = 1 << 2,        // with ACCESS_D16: it is the upper half
    ACCESS_TWO_ADDRESSES = 1 << 3, // ds_read2, ds_write2, ds_wrxchg2
    ACCESS_STRIDE_64 = 1 << 4,     // their st64 forms
    ACCESS_SRC2 = 1 << 5,          // the operand comes from LDS too; ds_write_src2 is ATOMIC_SWAP
    ACCESS_ADD_TID = 1 << 6,       // ds_read_addtid_b32, ds_write_addtid_b32
    ACCESS_FORMAT = 1 << 7,        // converts through a buffer format
    ACCESS_TYPED = 1 << 8,         // with ACCESS_FORMAT: the instruction holds the format
    ACCESS_TO_LDS = 1 << 9,        // the other end is always LDS: global_load_lds_*, buffer_store_lds_dword
    ACCESS_SCALAR_BUFFER = 1 << 10,
    ACCESS_SCALAR_SCRATCH = 1 << 11,
};

struct isa_access {
    enum isa_access_kind kind;
    enum isa_atomic atomic;
    uint8_t size;   // bytes per lane and address; with ACCESS_FORMAT, components
    uint16_t flags; // enum isa_access_flag
};

struct isa_operation {
    const char *name; // the newest mnemonic
    enum isa_family family;
    uint8_t implicit_reads, implicit_writes; // enum isa_implicit
    bool is_comparison;                      // s_cmp, s_cmpk, v_cmp and v_cmpx, but not their class forms
    uint8_t outcomes;                        // enum isa_outcome
    struct isa_access access;
};

const struct isa_operation *isa_operation(enum isa_opcode opcode);
bool isa_target_has_opcode(const struct isa_target *target, enum isa_opcode opcode);
const char *isa_mnemonic(const struct isa_target *target, enum isa_opcode opcode);

#endif
