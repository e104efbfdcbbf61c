// A shader file: GLSL or SPIR-V. It is compiled to machine code only for a launch, since the code depends on
// the specialisation constants and on the layout of the descriptors.
#ifndef HOST_SPIRV_MODULE_H
#define HOST_SPIRV_MODULE_H

#include "host/base/allocate.h"
#include "host/compile/input.h"
#include "host/spirv/reflection.h"

#include <pthread.h>

#define DEFAULT_SHADER_TARGET "gfx900"

struct spirv_words {
    uint32_t *items;
    size_t count;
};

// Threads may share it.
struct spirv_module {
    char *path;
    struct spirv_words words;
    struct reflection reflection;
    // A draw needs both stages, so a vertex or a fragment shader gets a partner of the other. That has an
    // input or an output at each of the first `location_count` locations, and is not part of the results.
    struct spirv_words partner;
    uint32_t location_count;

    pthread_mutex_t lock;
    LIST(struct compiled_code) compiled; // a trace or a profile needs the code until it is written
};

struct compiled_code {
    char *key;
    size_t key_size;
    gcnsim_code_object *object;
};

// The partner of a fragment shader exports this plus N from location N of vertex 0.
enum { FIRST_LOCATION_MARK = 1000 };

// Whether the file's name is that of GLSL, or its content is SPIR-V.
bool is_shader_file(const char *path);

// `entry` and `stage` choose among entry points; NULL and GCNSIM_STAGE_UNKNOWN match any. The options' target
// is not used. glslang's messages go to standard error.
gcnsim_status load_module(const char *path, const struct input_options *options, const char *entry,
                          gcnsim_stage stage, struct spirv_module **result, gcnsim_error *error);

// `module` may be NULL.
void free_module(struct spirv_module *module);

#endif
