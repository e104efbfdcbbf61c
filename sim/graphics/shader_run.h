// What the stages share: from a shader to a dispatch, and on to a report.
#ifndef SIM_GRAPHICS_SHADER_RUN_H
#define SIM_GRAPHICS_SHADER_RUN_H

#include "sim/exec/stage.h"
#include "sim/graphics/user_data.h"

// A stage's own structure begins with this one, so that its hooks can cast their argument.
struct shader_run {
    struct stage stage;
    gcnsim_simulator *simulator;
    const gcnsim_shader *shader;
    const gcnsim_launch_options *options; // or NULL
    // Gives the dispatch its geometry and whatever else is the stage's own.
    gcnsim_status (*prepare)(struct shader_run *run, gcnsim_error *error);

    struct dispatch dispatch;
    struct user_data user_data;
};

// The caller has set the members above the gap, and takes the stage's exports.
gcnsim_status run_shader(struct shader_run *run, const gcnsim_report **report, gcnsim_error *error);

// For `prepare`: a workgroup of one wave for every 64 items, each with room for its exports.
gcnsim_status plan_waves(struct shader_run *run, uint64_t item_count, gcnsim_error *error);

// For `fill_wave`: turns on the lanes that stand for something.
void cover_lanes(const struct stage *stage, struct wave *wave, uint64_t lanes);

enum { MAX_ITEMS = 1 << 26 };

#endif
