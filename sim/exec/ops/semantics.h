// How the engine finds the op for an operation.
#ifndef SIM_EXEC_OPS_SEMANTICS_H
#define SIM_EXEC_OPS_SEMANTICS_H

#include "sim/exec/op.h"

// Steps that are not instructions. They are numbered after the opcodes, and share their tables.
enum micro_op {
    MICRO_CHANGE_SIGN = OP_COUNT, // (a & b) ^ c
    MICRO_CHANGE_SIGN_64,
    MICRO_INSERT, // a shifted left by the immediate where c is set, and b elsewhere
    MICRO_FLUSH_F16,
    MICRO_FLUSH_F32,
    MICRO_FLUSH_F64,
    MICRO_WIDEN_F16, // from the half that the immediate's shift picks
    MICRO_NARROW_F16,
    MICRO_NARROW_AND_FLUSH_F16,
    MICRO_CLAMP_F32,
    MICRO_CLAMP_F64,
    MICRO_OMOD_F32, // b is the factor, and c the type's smallest normal
    MICRO_OMOD_F64,
    MICRO_SATURATE_U16,
    MICRO_SATURATE_I16,
    MICRO_READ_INDEXED, // VGPRs, by M0
    MICRO_WRITE_INDEXED,
    MICRO_MAP_LANES, // through the op's lane map; the mask result has the lanes that found an active source
    MICRO_READ_LDS_DIRECT,

    MICRO_ADD_FLAG, // these five give no carry
    MICRO_SUBTRACT_FLAG,
    MICRO_MAD_U64,
    MICRO_ADD_HALVES, // the low half, and then with its carry the high half, which the next op describes
    MICRO_SUBTRACT_HALVES,
    MICRO_ADD_64,    // a + c
    MICRO_LSHL_NEAR, // these shift by the immediate, from 1 to 31
    MICRO_LSHR_NEAR,
    MICRO_ASHR_NEAR,
    MICRO_LSHL_ADD_NEAR,
    MICRO_ALIGNBIT_NEAR,
    MICRO_LSHL_64_NEAR,
    MICRO_LSHR_64_NEAR,

    MICRO_RAMP, // a + lane * immediate
    MICRO_GUARD_AFFINE,

    MICRO_SCALAR_AND,    // these four leave SCC alone
    MICRO_SCALAR_NEGATE, // 32 bits to 64
    MICRO_SCALAR_COUNT,
    MICRO_SCALAR_IS_ZERO,

    MICRO_CONTINUE, // at the target, after looking again at MODE and M0
    MICRO_SET_ROUNDING,
    MICRO_NOTE_APPROXIMATE,
    MICRO_ORDER_ACCESSES,
    MICRO_NOTE_POLLING,

    // Each of these serves a whole class of opcodes; see semantics_key.
    MICRO_HINT,
    MICRO_GWS,
    MICRO_FLOAT_MATRIX,
    MICRO_INTEGER_MATRIX,
    MICRO_F64_MATRIX,
    MICRO_EXACT_CONVERSION,
    MICRO_APPROXIMATE_CONVERSION,

    // Each is followed by one for every other set of ordered outcomes. For lanes, the immediate, if set,
    // inverts them.
    MICRO_COMPARE_U32,
    MICRO_COMPARE_I32 = MICRO_COMPARE_U32 + OUTCOME_UNORDERED,
    MICRO_COMPARE_F32 = MICRO_COMPARE_I32 + OUTCOME_UNORDERED,
    MICRO_COMPARE_U64 = MICRO_COMPARE_F32 + OUTCOME_UNORDERED,
    MICRO_COMPARE_I64 = MICRO_COMPARE_U64 + OUTCOME_UNORDERED,
    MICRO_COMPARE_F64 = MICRO_COMPARE_I64 + OUTCOME_UNORDERED,
    MICRO_SCALAR_COMPARE_U32 = MICRO_COMPARE_F64 + OUTCOME_UNORDERED,
    MICRO_SCALAR_COMPARE_I32 = MICRO_SCALAR_COMPARE_U32 + OUTCOME_UNORDERED,
    MICRO_SCALAR_COMPARE_U64 = MICRO_SCALAR_COMPARE_I32 + OUTCOME_UNORDERED,

    // Fast paths, each followed by one for every other enum transfer.
    MICRO_GLOBAL_TRANSFER = MICRO_SCALAR_COMPARE_U64 + OUTCOME_UNORDERED,
    MICRO_LDS_TRANSFER = MICRO_GLOBAL_TRANSFER + 32,
    MICRO_BUFFER_TRANSFER = MICRO_LDS_TRANSFER + 32,
    MICRO_SCRATCH_TRANSFER = MICRO_BUFFER_TRANSFER + 32,
    // Guards that move one range of memory for all lanes. The address is the first lane's.
    MICRO_GLOBAL_RANGE = MICRO_SCRATCH_TRANSFER + 32,
    MICRO_LDS_RANGE = MICRO_GLOBAL_RANGE + 32,
};

enum semantics_flag {
    SEM_REVERSED = 1 << 0,       // a comparison whose handler takes src1 first
    SEM_RAW_SOURCES = 1 << 1,    // the handler takes an f16 source as its bits
    SEM_NEVER_FLUSHES = 1 << 2,  // MODE's denormal fields do not apply, or the handler flushes for itself
    SEM_ALWAYS_FLUSHES = 1 << 3, // denormals are flushed whatever MODE says
    SEM_KEEPS_INPUT_DENORMALS = 1 << 4,
    SEM_FLUSHES_FROM_GFX9 = 1 << 5,
    SEM_APPROXIMATE = 1 << 6,    // its last bits may differ from hardware's; it rounds to nearest
    SEM_ROUNDS_TO_ZERO = 1 << 7, // whatever MODE says
    SEM_ROUNDS_TO_NEAREST = 1 << 8,
    SEM_WHOLE_INSTRUCTION = 1 << 9, // the handler reads op->instruction, and applies its modifiers itself
    SEM_LEAVES_BLOCK = 1 << 10,     // it never goes on to the next op
    SEM_SATURATES = 1 << 11,        // a 16-bit integer result, even without the clamp bit

    // These qualify SEM_APPROXIMATE.
    SEM_EXACT_FROM_CDNA3 = 1 << 12, // captures show what the later targets do
    SEM_EXACT_FROM_CDNA4 = 1 << 13,
    SEM_ROUNDS_TO_A_SIDE = 1 << 14, // a low or high gcnsim_approximation sets its rounding mode
    SEM_FUNCTION = 1 << 15,         // a reciprocal, root or transcendental; see lanes/approximation.h

    SEM_LOW_HALVES = 1 << 16, // unless it saturates, the upper halves of its 16-bit sources do not matter
};

struct semantics {
    unsigned operation; // an enum isa_opcode or enum micro_op
    unsigned flags;
    const struct op_info *info;       // NULL for a hint
    const struct op_info *saturating; // for an integer result with the clamp bit, where `info` would wrap
};

static inline bool is_approximate_on(const struct isa_target *target, unsigned flags) {
    return flags & SEM_APPROXIMATE && !(flags & SEM_EXACT_FROM_CDNA3 && isa_has(target, FEATURE_CDNA3)) &&
           !(flags & SEM_EXACT_FROM_CDNA4 && isa_has(target, FEATURE_CDNA4));
}

// A row of a table: the operation, then its op_info and any other members by name.
#define SEMANTICS(id, ...) {.operation = (id), .info = &__VA_ARGS__}

// The same for a plain handler, of which nothing more is known.
#define HANDLER(id, handler, ...) {.operation = (id), .info = OPAQUE(handler), __VA_ARGS__}
#define OPAQUE(handler) (&(const struct op_info){.run = (handler)})

struct semantics_table {
    const struct semantics *rows;
    size_t count;
};

// When only a file's stencils are wanted, nothing refers to its table, so the compiler drops the handlers.
#ifdef MAKING_STENCILS
#define DEFINE_SEMANTICS_TABLE(name, rows) _Static_assert(COUNT_OF(rows), "")
#else
#define DEFINE_SEMANTICS_TABLE(name, rows) const struct semantics_table name = {rows, COUNT_OF(rows)}
#endif

// The number under which the tables list an operation: its own, or the micro-op that serves its class.
unsigned semantics_key(unsigned operation);

// Returns NULL if nothing implements the operation.
const struct semantics *find_semantics(gcnsim_simd level, unsigned operation);

// Searching the tables is slow, so each thread keeps its recent results. It starts as zeros.
struct semantics_cache {
    const struct semantics *recent[256];
};

const struct semantics *cached_semantics(struct semantics_cache *cache, gcnsim_simd level,
                                         unsigned operation);

// The variant of an opcode that applies to the dispatch.
static inline const struct op_info *variant_for(const struct op_info *info, const struct dispatch *dispatch) {
    while (info->choose)
        info = info->choose(dispatch);
    return info;
}

#endif
