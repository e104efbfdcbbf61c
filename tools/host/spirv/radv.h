// Asks gcnsim-radv what a module declares, and how Mesa's driver launches it.
#ifndef HOST_SPIRV_RADV_H
#define HOST_SPIRV_RADV_H

#include "host/spirv/module.h"
#include "host/spirv/protocol.h"

// Fills in the module's reflection.
gcnsim_status reflect_module(struct spirv_module *module, const char *entry, gcnsim_stage stage,
                             gcnsim_error *error);

// It starts as zeros.
struct driver_launch {
    char *reply; // holds all of the following
    const gcnsim_driver_registers *registers;
    const gcnsim_image_layout
        *layouts;               // for each descriptor that is an image; it has offsets and pitches only
    LIST(gcnsim_buffer) memory; // the driver's own: code, descriptors and push constants
};

// The request's kind, entry, stage and word counts are taken from the module. The launch must be freed even
// if this fails.
gcnsim_status ask_for_launch(const struct spirv_module *module, const struct radv_request *request,
                             const struct radv_descriptor *descriptors, const struct radv_constant *constants,
                             struct driver_launch *launch, gcnsim_error *error);
void free_launch(struct driver_launch *launch);

// Sets the code's `bytes` and `size` to those of a stage.
gcnsim_status find_stage_code(const struct driver_launch *launch, gcnsim_stage stage,
                              gcnsim_driver_code *code, gcnsim_error *error);

// Returns the module's object for this code, which it makes at first use. So launches with the same code
// share their counts in a profile.
gcnsim_status keep_code(struct spirv_module *module, const gcnsim_driver_code *code,
                        const gcnsim_code_object **object, gcnsim_error *error);

#endif
