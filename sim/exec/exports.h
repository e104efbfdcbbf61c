// The storage behind gcnsim_exports. Each wave writes only its own part, so threads need no lock.
#ifndef SIM_EXEC_EXPORTS_H
#define SIM_EXEC_EXPORTS_H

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
    size_t wave_count;
    struct wave_exports waves[];
};

// These return NULL if memory runs out. rows_for_writing adds the target's rows on first use.
gcnsim_exports *exports_create(size_t wave_count);
struct target_rows *rows_for_writing(struct wave_exports *wave, unsigned target);

static inline gcnsim_color_format format_of_target(const gcnsim_exports *exports, unsigned target) {
    return target < COLOR_TARGET_COUNT ? exports->color_formats[target] : GCNSIM_COLOR_AS_EXPORTED;
}

#endif
