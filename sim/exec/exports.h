// The storage behind gcnsim_exports. Each wave writes only its own part, so threads need no lock.
#ifndef SIM_EXEC_EXPORTS_H
#define SIM_EXEC_EXPORTS_H

#include "decoder/instruction.h"
#include "sim/exec/wave.h"

#include <gcnsim/shader.h>

enum { CHANNEL_COUNT = 4, COLOR_TARGET_COUNT = 8, TARGET_NULL = 9 };

struct target_rows {
    struct target_rows *next;
    unsigned target;
    uint64_t pc, step;                                          // of the last export
    uint64_t written[CHANNEL_COUNT], compressed[CHANNEL_COUNT]; // masks of lanes
    uint32_t bits[CHANNEL_COUNT][WAVE_LANES];
};

struct wave_exports {
    struct target_rows *targets;
    uint64_t covered; // the lanes that stand for a pixel or a vertex
    uint64_t dropped; // the lanes that the last valid mask left out
    bool is_done, has_valid_mask;
};

struct gcnsim_exports {
    gcnsim_color_format color_formats[COLOR_TARGET_COUNT];
    uint32_t vgpr_count; // that each wave has; 0 if unknown
    size_t wave_count;
    struct wave_exports waves[];
};

// These return NULL if memory runs out. rows_for_writing adds the target's rows on first use.
gcnsim_exports *exports_create(size_t wave_count);
struct target_rows *rows_for_writing(struct wave_exports *wave, unsigned target);

static inline gcnsim_color_format format_of_target(const gcnsim_exports *exports, unsigned target) {
    return target < COLOR_TARGET_COUNT ? exports->color_formats[target] : GCNSIM_COLOR_AS_EXPORTED;
}

// The operand from which an export takes a channel, and the channel's bits within that register.
static inline const struct operand *export_source(const struct instruction *instruction, unsigned channel) {
    return &instruction->operands[ROLE_SRC0 + (channel >> !!instruction->modifiers[MOD_COMPRESSED])];
}

static inline uint32_t export_bits(bool is_compressed, unsigned channel, uint32_t dword) {
    return is_compressed ? dword >> 16 * (channel % 2) & UINT16_MAX : dword;
}

// Mesa's ACO may enable a channel that has no value. It then names v128, which the shader does not have.
static inline bool is_placeholder_source(unsigned vgpr, uint32_t vgpr_count) {
    return vgpr == 128 && vgpr_count && vgpr >= vgpr_count;
}

// Whether the export's EXEC says which pixels are valid.
static inline bool sets_valid_mask(const struct instruction *instruction) {
    return instruction->modifiers[MOD_VALID_MASK] &&
           instruction->modifiers[MOD_EXPORT_TARGET] < GCNSIM_TARGET_POS0;
}

float export_value(bool is_compressed, gcnsim_color_format format, uint32_t bits);

#endif
