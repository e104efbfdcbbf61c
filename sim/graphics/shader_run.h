// What all shader stages share: turning a shader into a dispatch, running it, and reporting.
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

// Runs the shader. The caller sets the members from `stage` to `prepare`, and afterwards owns stage.exports.
gcnsim_status run_shader(struct shader_run *run, const gcnsim_report **report, gcnsim_error *error);

// A `prepare` hook calls this to get a workgroup of one wave for every 64 items, each with room for its
// exports.
gcnsim_status plan_waves(struct shader_run *run, uint64_t item_count, gcnsim_error *error);

// A `fill_wave` hook calls this to turn on the lanes that have a pixel or a vertex.
void cover_lanes(const struct stage *stage, struct wave *wave, uint64_t lanes);

enum { MAX_ITEMS = 1 << 26 };

#endif
