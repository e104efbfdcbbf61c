// The settings of a shader as a user wrote them, and their conversion to a typed request. A test file's keys
// and the command line's options both fill them. docs/graphics.md and docs/machine-shaders.md describe them.
#ifndef HOST_SHADER_SETTINGS_H
#define HOST_SHADER_SETTINGS_H

#include "host/settings/code_store.h"
#include "host/shader/request.h"

// Each name is both a field of `struct stage_settings` and a key of test files.
// clang-format off
#define COMMON_SETTINGS(X) X(function) X(given) X(user_sgprs) X(address_high) X(driver) X(scratch) X(lds) X(mode) \
    X(args)
#define PIXEL_SETTINGS(X) \
    X(input_ena) X(input_addr) X(color_formats) X(attributes) X(flat) X(front) X(barycentrics) X(coverage) \
    X(primitives) X(size) X(triangles) X(rectangle) X(vertex_shader) X(background) X(show)
#define VERTEX_SETTINGS(X) X(vertices) X(instances)
#define COMPUTE_SETTINGS(X) X(grid) X(groups) X(block) X(workgroup_ids)
#define STAGE_SETTINGS(X) X(stage) X(robust) COMMON_SETTINGS(X) PIXEL_SETTINGS(X) VERTEX_SETTINGS(X) COMPUTE_SETTINGS(X)
// clang-format on

struct stage_settings {
    const struct node *place; // the case or its 'vertex_shader'; NULL on the command line
    struct code_settings code;
#define FIELD(name) struct setting name;
    STAGE_SETTINGS(FIELD)
#undef FIELD
};

// It starts as zeros.
struct shader_settings {
    struct stage_settings main;
    struct stage_settings vertex; // counts only if the main stage has `vertex_shader`
    bool is_for_picture;          // the command draws, so the stage is pixel and attributes have defaults
    bool expects_picture;         // a test will compare the picture
    uint32_t default_size[2];     // of the picture, or zeros
};

// The caller has set the request's `run` and `memory`, whose object holds the main shader unless that is a
// shader file. A vertex shader with code of its own gets that from `store`. The request must be freed even if
// this fails.
gcnsim_status read_shader_request(const struct shader_settings *settings, struct code_store *store,
                                  struct shader_request *request, gcnsim_error *error);

#endif
