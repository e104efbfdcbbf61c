// Runs a shader that the command line sets up, and reports its findings.
#ifndef CLI_SHADER_SESSION_H
#define CLI_SHADER_SESSION_H

#include "host/options/command.h"
#include "test/shading.h"

struct shader_viewer {
    bool wants_picture;
    // Called if the shader has run to its end.
    gcnsim_status (*show)(void *context, const struct shading *shading, gcnsim_error *error);
    void *context;
};

gcnsim_status run_shader_session(const struct invocation *invocation, const struct shader_viewer *viewer,
                                 gcnsim_error *error);

// gcnsim run --stage
gcnsim_status run_stage(const struct invocation *invocation, gcnsim_error *error);

#endif
