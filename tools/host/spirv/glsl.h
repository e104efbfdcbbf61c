// GLSL to SPIR-V, by glslang.
#ifndef HOST_SPIRV_GLSL_H
#define HOST_SPIRV_GLSL_H

#include "host/base/file.h"
#include "host/compile/input.h"

#include <gcnsim/shader.h>

struct glsl_source {
    const char *path, *text;
    size_t size;
    gcnsim_stage stage;
    const struct input_options *options;
};

// Sets the stage that the file's name gives. For a name that ends in just .glsl, `*stage` must be known
// already.
gcnsim_status find_glsl_stage(const char *path, gcnsim_stage *stage, gcnsim_error *error);

// Leaves the SPIR-V in `code`, mapped. The caller closes it, even if this fails.
gcnsim_status compile_glsl(const struct glsl_source *source, struct file *code, gcnsim_error *error);

#endif
