// The instruction table: one row per operation, whatever each generation calls it.
#ifndef ISA_OPERATION_H
#define ISA_OPERATION_H

#include "isa/encoding.h"
#include "isa/operand.h"

// OP_ and the newest mnemonic of that behaviour: gfx8's v_add_u32 is OP_V_ADD_CO_U32.
enum isa_opcode {
#define ROW(id, ...) OP_##id,
#include "isa/table.def"
#undef ROW
    OP_COUNT
};

enum isa_family {
    FAMILY_SALU, // SOP1, SOP2, SOPC, SOPK and SOPP
    FAMILY_SMEM,
    FAMILY_VALU, // VOP1, VOP2, VOPC, VOP3 and VOP3P, except the next two families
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

// What kind of work an operation does within its family. Code asks this, and never how a mnemonic is spelt.
enum isa_class {
    CLASS_PLAIN,
    CLASS_HINT, // changes only timing, priority, caches, or what a debugger or profiler sees
    CLASS_MOVE,
    CLASS_INDEXED_MOVE,     // movrel
    CLASS_CONDITIONAL_MOVE, // leaves its destination alone unless SCC is set
    CLASS_SELECT,           // s_cselect and v_cndmask
    CLASS_SCALAR_LOGIC,     // each dword of the result depends only on that dword of the sources
    CLASS_SAVE_EXEC,        // scalar logic whose result goes to EXEC, while the destination gets the old EXEC
    CLASS_JUMP,             // to an address in registers
    CLASS_CALL,
    CLASS_FORK,
    CLASS_TRANSCENDENTAL,
    CLASS_DOT,
    CLASS_MIXED,       // op_sel_hi says which sources are f16; the others are f32
    CLASS_SMALL_FLOAT, // a conversion that the row's `conversion` describes
    CLASS_SPARSE_MATRIX,
    CLASS_READ_LANE,
    CLASS_WRITE_LANE,
    CLASS_PERMLANE,
    CLASS_LANE_EXCHANGE, // ds_swizzle, ds_permute and ds_bpermute, which access no memory
    CLASS_COUNTER,       // ds_append and ds_consume
    CLASS_GWS,
};

// How an operation treats its operands, where their types do not say.
enum isa_effect {
    EFFECT_REVERSED = 1 << 0,       // src1 is the first operand of the calculation, as in v_subrev
    EFFECT_PACKED = 1 << 1,         // it calculates each of two elements by itself
    EFFECT_KEEPS_HALF = 1 << 2,     // from gfx9, a 16-bit result keeps the other half instead of zeroing it
    EFFECT_WRITES_HIGH = 1 << 3,    // a 16-bit result goes to the upper half, and keeps the lower
    EFFECT_INDEXES_SOURCE = 1 << 4, // M0 is added to the number of src0
    EFFECT_INDEXES_RESULT = 1 << 5, // M0 is added to the number of the destination
};

// What an image operation takes in its address, and what it does with the texels.
enum image_trait {
    TRAIT_OFFSET = 1 << 0,
    TRAIT_BIAS = 1 << 1,
    TRAIT_COMPARE = 1 << 2,
    TRAIT_DERIVATIVES = 1 << 3,
    TRAIT_LEVEL = 1 << 4, // the address ends with a level, or a level of detail
    TRAIT_MIN_LOD = 1 << 5,
    TRAIT_LEVEL_ZERO = 1 << 6,
    TRAIT_RAW = 1 << 7,
    TRAIT_SIGNED = 1 << 8,
    TRAIT_GATHER = 1 << 9,
    TRAIT_GET_LOD = 1 << 10,
    TRAIT_GET_SIZE = 1 << 11,

    // With any of these, the level of detail does not come from the other lanes of the quad.
    TRAITS_WITHOUT_QUADS = TRAIT_DERIVATIVES | TRAIT_LEVEL | TRAIT_LEVEL_ZERO,
};

// A matrix instruction multiplies `blocks` pairs of a size x depth and a depth x size matrix.
struct isa_matrix {
    uint8_t size, depth, blocks;
    uint8_t a, b; // enum element; with MATRIX_HAS_FORMATS, cbsz and blgp name them instead
};

struct isa_conversion {
    uint8_t from, to; // enum element
    uint8_t count;
    uint8_t flags; // enum conversion_flag
};

// Registers that an operation uses on every target without naming them. Rows leave out that a vector
// operation obeys EXEC, and that a result depends on MODE.
enum isa_implicit {
    IMPLICIT_SCC = 1,
    IMPLICIT_VCC = 2,
    IMPLICIT_EXEC = 4,
    IMPLICIT_M0 = 8,
    IMPLICIT_MODE = 16
};

// A comparison is the set of outcomes for which it holds.
enum isa_outcome { OUTCOME_LESS = 1, OUTCOME_EQUAL = 2, OUTCOME_GREATER = 4, OUTCOME_UNORDERED = 8 };

enum isa_access_kind {
    ACCESS_NONE, // not a load, store or atomic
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

enum isa_operation_flag {
    NO_VOP3 = 1 << 0, // these three: the short encoding has no such longer form
    NO_SDWA = 1 << 1,
    NO_DPP = 1 << 2,
    NO_SDWA_AFTER_GFX8 = 1 << 3,
    SDWA_WITHOUT_DST_SEL = 1 << 4,
    FOUR_OP_SELS = 1 << 5,         // op_sel has a bit for a third source that is not there
    LLVM_DROPS_SIGN_BITS = 1 << 6, // LLVM decodes abs and neg on sources that take none, and leaves them out
    IGNORES_UNUSED_FIELDS = 1 << 7,
    MATRIX_HAS_FORMATS = 1 << 8,     // cbsz and blgp give the formats of A and B
    OP_SEL_IS_LANE_CONTROL = 1 << 9, // bit 0 is fi and bit 1 is bound_ctrl
};

enum { MAX_OPERANDS = 6, MAX_NUMBERS = 3, MNEMONIC_SIZE = 36 };

// An operation's opcode number in one format, on some targets.
struct isa_number {
    bool is_present;
    uint8_t era, group, format; // enum isa_era, isa_group, isa_format
    uint16_t number;
};

struct isa_operation {
    char name[MNEMONIC_SIZE]; // the newest mnemonic
    enum isa_family family;
    uint8_t op_class;                        // enum isa_class
    uint8_t effects;                         // enum isa_effect
    uint8_t implicit_reads, implicit_writes; // enum isa_implicit
    bool is_comparison;                      // s_cmp, s_cmpk, v_cmp and v_cmpx, but not their class forms
    uint8_t outcomes;                        // enum isa_outcome
    struct isa_access access;
    struct isa_matrix matrix;
    struct isa_conversion conversion;
    uint8_t transposed_bits;     // the size of an element of a transposing LDS read, or 0
    uint16_t image_traits;       // enum image_trait
    uint16_t flags;              // enum isa_operation_flag
    uint64_t modifiers;          // a bit per enum modifier that it takes, SDWA's and DPP's aside
    uint64_t required_modifiers; // those that must be set
    struct isa_operand operands[MAX_OPERANDS + 1]; // in the order of the text
    struct isa_number numbers[MAX_NUMBERS];
};

extern const struct isa_operation isa_operations[OP_COUNT] __attribute__((visibility("hidden")));

static inline const struct isa_operation *isa_operation(enum isa_opcode opcode) {
    return &isa_operations[opcode];
}

static inline enum isa_class isa_class(enum isa_opcode opcode) {
    return isa_operations[opcode].op_class;
}

static inline bool isa_is_scalar(const struct isa_operation *operation) {
    return operation->family == FAMILY_SALU || operation->family == FAMILY_SMEM;
}

bool isa_target_has_opcode(const struct isa_target *target, enum isa_opcode opcode);
const char *isa_mnemonic(const struct isa_target *target, enum isa_opcode opcode);

// The operation that the target has under this mnemonic or an alias, in lower case, or OP_COUNT.
enum isa_opcode isa_opcode_named(const struct isa_set *set, const char *mnemonic);

// The operation that has this number in this format, or OP_COUNT.
enum isa_opcode isa_opcode_numbered(const struct isa_set *set, enum isa_format format, unsigned number);

// The reverse, or -1 if the operation does not come in this format.
int isa_number_of(const struct isa_set *set, enum isa_format format, enum isa_opcode opcode);

// NULL if it has no operand in this role.
const struct isa_operand *isa_operand_in_role(const struct isa_operation *operation, enum operand_role role);

static inline bool isa_takes(const struct isa_operation *operation, enum modifier modifier) {
    return operation->modifiers >> modifier & 1;
}

#endif
