// What a shader stage, or a bare wave, adds to a dispatch. Hooks run on the thread of the wave.
#ifndef SIM_EXEC_STAGE_H
#define SIM_EXEC_STAGE_H

#include "isa/registers.h"
#include "sim/exec/op.h"

#include <gcnsim/shader.h>

enum { MAX_PIXEL_VGPRS = 24, MAX_ENCODED_ATTRIBUTES = 64 };

struct stage {
    gcnsim_stage kind;       // unknown for a bare wave
    gcnsim_exports *exports; // with room for each workgroup; NULL if the stage has none
    uint32_t shown_targets;  // as in gcnsim_shader

    // What runs, for traces. Each is NULL where it does not apply.
    const gcnsim_shader *shader;
    const gcnsim_draw *draw;
    const gcnsim_vertices *vertices;

    // The inputs that a shader's waves start with, for the uninit check.
    bool given_sgprs[SCALAR_REGISTER_COUNT];
    uint32_t given_vgprs;
    uint8_t missing_channels[MAX_ENCODED_ATTRIBUTES]; // of each attribute

    // Any hook may be NULL.
    // Sets a new wave's inputs, before observers see it.
    void (*fill_wave)(const struct stage *stage, struct wave *wave);
    // Called for each read of an interpolation parameter from LDS.
    void (*check_parameter)(const struct stage *stage, const struct wave *wave, const struct op *op);
    // Says what a lane works on, such as "pixel (3,4)".
    void (*name_lane)(const struct stage *stage, const struct wave *wave, unsigned lane, char *text,
                      size_t size);
};

// Returns the site for an error of the stage check at the op's instruction, in the active lanes.
struct finding_site stage_error(const struct wave *wave, const struct op *op, const char *rule);

// Returns a bit for each channel of its target that an export writes.
unsigned channels_written_by(const gcnsim_exports *exports, const struct instruction *instruction);

// Reports a wave that ends without the exports that hardware waits for, or with a NaN for its picture.
void check_exports_at_end(const struct wave *wave, const struct op *op);

#endif
