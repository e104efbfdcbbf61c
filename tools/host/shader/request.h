// A typed request to run a shader, or to draw with a vertex and a pixel shader. settings.h fills one from
// what a user wrote. A front end that has typed values can fill one directly.
#ifndef HOST_SHADER_REQUEST_H
#define HOST_SHADER_REQUEST_H

#include "host/image/texture.h"
#include "host/session/session.h"
#include "host/settings/named_memory.h"
#include "host/shader/module/stage.h"

enum { CHANNELS = 4, QUAD_PIXELS = 4, PRIMITIVE_VERTICES = 3 };

// The buffer or image that a binding describes, if any.
struct resource {
    const char *key;           // such as "s4+32"
    struct memory_block block; // of a buffer
    struct texture texture;    // of an image
};

struct shader_stage {
    gcnsim_shader shader; // run_shader_request gives it the bindings
    LIST(gcnsim_binding) bindings;
    LIST(struct resource) resources;
    struct module_stage *module; // NULL unless the shader is GLSL or SPIR-V
    gcnsim_vertices vertices;    // for a vertex shader
    gcnsim_draw draw;            // for a pixel shader; the stage owns the quads
    bool has_picture;            // the quads come from the rasteriser; otherwise the draw has one wave's
    const struct node *place;    // what a message about the whole stage names, or NULL

    // Running it sets these. An item is a vertex, or a corner of a quad.
    struct run_result result;
    size_t item_count;
};

// It starts as zeros.
struct shader_request {
    struct run_request run;      // the simulator, suppressions and options, with a compute shader's grid
    struct named_memory *memory; // owns the data of bindings and vertices
    struct shader_stage main;
    struct shader_stage vertex; // if it has a shader, it gives the main stage its positions and parameters
    unsigned shown_target;      // the export target that the picture shows
    uint8_t background[CHANNELS];

    // For the front end to show.
    struct words warnings;    // whole lines
    struct words assumptions; // such as "block = 64"
};

// Called after each stage has run, with the library's message in `error`. A failure ends the request.
typedef gcnsim_status stage_callback(void *context, const struct shader_stage *stage, gcnsim_error *error);

// The main stage does not run if the vertex stage was stopped. How each ended is in its `result`.
gcnsim_status run_shader_request(struct session *session, struct shader_request *request,
                                 stage_callback *ended, void *context, gcnsim_error *error);
void free_shader_request(struct shader_request *request);

// Zeroed floats that last as long as the memory.
gcnsim_status allocate_floats(const struct named_memory *memory, size_t count, float **floats,
                              gcnsim_error *error);

#endif
