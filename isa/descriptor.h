// The kernel descriptor: the 64 bytes that tell the hardware how to start a kernel's waves.
#ifndef ISA_DESCRIPTOR_H
#define ISA_DESCRIPTOR_H

#include <stdint.h>

enum { DESCRIPTOR_SIZE = 64 };

// Name, first bit and width. The user SGPR enables are in the order in which they are packed.
#define DESCRIPTOR_FIELDS(X)                 \
    X(GROUP_SEGMENT_FIXED_SIZE, 0, 32)       \
    X(PRIVATE_SEGMENT_FIXED_SIZE, 32, 32)    \
    X(KERNARG_SIZE, 64, 32)                  \
    X(CODE_ENTRY_OFFSET, 128, 64)            \
    X(ACCUM_OFFSET, 352, 6)                  \
    X(TG_SPLIT, 368, 1)                      \
    X(COMPUTE_PGM_RSRC1, 384, 32)            \
    X(VGPR_BLOCKS, 384, 6)                   \
    X(SGPR_BLOCKS, 390, 4)                   \
    X(FLOAT_MODE, 396, 8)                    \
    X(DX10_CLAMP, 405, 1)                    \
    X(IEEE_MODE, 407, 1)                     \
    X(FP16_OVERFLOW, 410, 1)                 \
    X(COMPUTE_PGM_RSRC2, 416, 32)            \
    X(ENABLE_PRIVATE_SEGMENT, 416, 1)        \
    X(USER_SGPR_COUNT, 417, 5)               \
    X(ENABLE_WORKGROUP_ID_X, 423, 1)         \
    X(ENABLE_WORKGROUP_ID_Y, 424, 1)         \
    X(ENABLE_WORKGROUP_ID_Z, 425, 1)         \
    X(ENABLE_WORKGROUP_INFO, 426, 1)         \
    X(WORK_ITEM_IDS, 427, 2)                 \
    X(EXCEPTION_ENABLES, 440, 7)             \
    X(ENABLE_PRIVATE_SEGMENT_BUFFER, 448, 1) \
    X(ENABLE_DISPATCH_PTR, 449, 1)           \
    X(ENABLE_QUEUE_PTR, 450, 1)              \
    X(ENABLE_KERNARG_SEGMENT_PTR, 451, 1)    \
    X(ENABLE_DISPATCH_ID, 452, 1)            \
    X(ENABLE_FLAT_SCRATCH_INIT, 453, 1)      \
    X(ENABLE_PRIVATE_SEGMENT_SIZE, 454, 1)   \
    X(WAVEFRONT_SIZE32, 458, 1)              \
    X(USES_DYNAMIC_STACK, 459, 1)            \
    X(KERNARG_PRELOAD_LENGTH, 464, 7)        \
    X(KERNARG_PRELOAD_OFFSET, 471, 9)

enum descriptor_field {
#define X(name, first_bit, width) DESCRIPTOR_##name,
    DESCRIPTOR_FIELDS(X)
#undef X
};

struct descriptor {
    uint8_t bytes[DESCRIPTOR_SIZE];
};

uint64_t descriptor_get(const struct descriptor *descriptor, enum descriptor_field field);
void descriptor_set(struct descriptor *descriptor, enum descriptor_field field, uint64_t value);

// How many user SGPRs each unit of this field asks for.
unsigned descriptor_user_sgprs(enum descriptor_field field);

#endif
