// How LLVM's syntax splits values into fields. The printer and the assembler both go by these rules.
#ifndef ISA_SPELLING_H
#define ISA_SPELLING_H

#include "isa/operation.h"

#define DATA_FORMAT_PREFIX "BUF_DATA_FORMAT_"
#define NUMBER_FORMAT_PREFIX "BUF_NUM_FORMAT_"
#define FIRST_OFFSET_NAME "offset0"
#define CHANNEL_LETTERS "xyzw"
// By twice what a lane number's bit becomes from 0, plus what it becomes from 1.
#define SWIZZLE_BIT_LETTERS "0pi1"

enum { DEFAULT_DATA_FORMAT = 1 };
enum { LANE_CONTROL_FI = 1, LANE_CONTROL_BOUND_CTRL = 2 }; // the bits of op_sel, with OP_SEL_IS_LANE_CONTROL

// Where the arguments of hwreg() and sendmsg() lie in the immediate. A width is stored less one.
enum { HWREG_ID_MAX = 63, HWREG_OFFSET_SHIFT = 6, HWREG_OFFSET_MAX = 31, HWREG_WIDTH_SHIFT = 11 };
enum {
    MESSAGE_ID_MAX = 15,
    MESSAGE_OPERATION_SHIFT = 4,
    MESSAGE_OPERATION_MAX = 7,
    MESSAGE_STREAM_SHIFT = 8,
    MESSAGE_STREAM_MAX = 3,
};

// ds_swizzle_b32's patterns. Below SWIZZLE_QUAD, a lane reads lane ((lane & keep) | set) ^ flip of its 32.
enum {
    SWIZZLE_LANE_MAX = 31,
    SWIZZLE_SET_SHIFT = 5,
    SWIZZLE_FLIP_SHIFT = 10,
    SWIZZLE_QUAD = 0x8000,
    SWIZZLE_ROTATE = 0xc000, // its count lies where `set` does, and its direction where `flip` does
    SWIZZLE_FFT = 0xe000,
};

// Where the destination's bit comes in the op_sel list of a VOP3 instruction: after those of the sources.
unsigned isa_op_sel_destination_place(const struct isa_operation *operation);

// Whether blgp is written `neg:[a,b,c]`, as CDNA 3 has it for f64 matrices.
bool isa_blgp_is_neg(const struct isa_set *set, const struct isa_operation *operation);

#endif
