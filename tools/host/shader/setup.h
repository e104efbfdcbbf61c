// The steps of read_shader_request, which only this folder uses.
#ifndef HOST_SHADER_SETUP_H
#define HOST_SHADER_SETUP_H

#include "host/shader/settings.h"

// One stage, while its settings are read.
struct stage_setup {
    struct shader_request *request;
    const struct stage_settings *settings;
    struct shader_stage *stage;
    bool is_for_picture;
};

gcnsim_status read_bindings(const struct stage_setup *setup, gcnsim_error *error);
gcnsim_status read_flat_attributes(const struct stage_setup *setup, gcnsim_error *error);

// Gives the draw its parameters. If it has no primitives yet, the attributes decide how many there are.
gcnsim_status read_attributes(const struct stage_setup *setup, gcnsim_error *error);

// Fills in a pixel shader's draw, except what a vertex shader or the rasteriser will give it.
gcnsim_status read_scene(const struct stage_setup *setup, const struct shader_settings *all,
                         gcnsim_error *error);

#endif
