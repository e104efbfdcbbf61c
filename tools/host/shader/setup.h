// The steps of read_shader_request, which only this folder and module/ use.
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

// The node that a message about the whole stage names.
const struct node *place_of_settings(const struct stage_settings *settings);

// Refuses a setting that is for another stage.
gcnsim_status check_stage_settings(const struct stage_settings *settings, gcnsim_stage stage,
                                   gcnsim_error *error);

// `usual_count` is for settings that give none; 0 leaves it to the command.
gcnsim_status read_vertices(const struct stage_setup *setup, uint32_t usual_count, gcnsim_error *error);

// Makes a vertex stage the source of a picture's triangles.
gcnsim_status use_for_triangles(const struct stage_setup *setup, gcnsim_error *error);

gcnsim_status read_front(const struct stage_setup *setup, bool *is_counterclockwise, gcnsim_error *error);

// `default_size` may be zeros.
gcnsim_status read_picture_size(const struct stage_setup *setup, const uint32_t default_size[2],
                                uint32_t size[2], gcnsim_error *error);

// read_shader_request for GLSL and SPIR-V. `kind` is unknown if the file is to decide.
gcnsim_status read_module_request(const struct shader_settings *settings, gcnsim_stage kind,
                                  struct code_store *store, struct shader_request *request,
                                  gcnsim_error *error);

// read_attributes for such a shader, whose inputs are arguments.
gcnsim_status read_fragment_inputs(const struct stage_setup *setup, gcnsim_error *error);

gcnsim_status read_bindings(const struct stage_setup *setup, gcnsim_error *error);
gcnsim_status read_flat_attributes(const struct stage_setup *setup, gcnsim_error *error);

// Gives the draw its parameters. If it has no primitives yet, the attributes decide how many there are.
gcnsim_status read_attributes(const struct stage_setup *setup, gcnsim_error *error);

// Fills in a pixel shader's draw, except what a vertex shader or the rasteriser will give it.
gcnsim_status read_scene(const struct stage_setup *setup, const struct shader_settings *all,
                         gcnsim_error *error);

#endif
