// What a shader stage, or a bare wave, adds to a dispatch. Hooks run on the thread of the wave.
#ifndef SIM_EXEC_STAGE_H
#define SIM_EXEC_STAGE_H

#include "sim/exec/op.h"

#include <gcnsim/shader.h>

struct stage {
    gcnsim_stage kind;       // unknown for a bare wave
    gcnsim_exports *exports; // with room for each workgroup; NULL if the stage has none

    // The address of a sample that takes derivatives of what helper lanes never computed; or 0.
    uint64_t sample_without_helpers;

    // Any hook may be NULL.
    // Sets a new wave's inputs, before observers see it.
    void (*fill_wave)(const struct stage *stage, struct wave *wave);
    // Sees each read of a parameter from LDS.
    void (*check_parameter)(const struct stage *stage, const struct wave *wave, const struct op *op,
                            unsigned attribute, unsigned channel);
    // Says what a lane works on, such as "pixel (3,4)".
    void (*name_lane)(const struct stage *stage, const struct wave *wave, unsigned lane, char *text,
                      size_t size);
};

// A warning at the op's instruction, about the lanes that are on.
struct finding_site stage_warning(const struct wave *wave, const struct op *op, const char *rule);

// Warns if a wave ends without the exports that hardware waits for.
void check_exports_at_end(const struct wave *wave, const struct op *op);

#endif
