// Runs the shader that the command line describes, and reports its findings.
#ifndef CLI_RUN_SHADER_H
#define CLI_RUN_SHADER_H

#include "host/options/command.h"
#include "host/shader/exports.h"

// What a command does with the results.
struct shader_results {
    bool wants_picture;
    // Called if the main stage has run to its end.
    gcnsim_status (*show)(void *context, struct shader_request *request, gcnsim_error *error);
    void *context;
    bool only_compiles; // `show` is called with nothing run
};

gcnsim_status run_shader_command(const struct invocation *invocation, const struct shader_results *output,
                                 gcnsim_error *error);

// gcnsim run, for a shader file or with --stage
gcnsim_status run_stage_command(const struct invocation *invocation, gcnsim_error *error);

#endif
