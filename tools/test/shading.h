// One shader of a case: its settings, what it works on, and what came of running it.
// docs/graphics.md describes the keys.
#ifndef TEST_SHADING_H
#define TEST_SHADING_H

#include "host/arguments/argument.h"
#include "test/memory.h"

#include <gcnsim/shader.h>

#define SHADER_KEYS "function", "given", "user_sgprs", "address_high", "driver", "scratch", "lds", "mode"
#define VERTEX_KEYS "vertices", "instances"

enum { CHANNELS = 4, QUAD_PIXELS = 4, PRIMITIVE_VERTICES = 3 };

// The buffer or image that an entry of 'given' describes.
struct resource {
    const char *key;
    struct memory_block block; // of a buffer
    struct texture texture;    // of an image
};

// What is not freed by free_shading lasts as long as the run.
struct shading {
    // The caller sets these, and the rest is zero.
    struct test_run *run;
    struct test_case test; // the case, or its 'vertex_shader'
    bool is_for_picture;   // even if the case asks for none

    gcnsim_shader shader;
    gcnsim_binding *bindings;
    struct resource *resources; // one for each binding
    gcnsim_draw draw;
    gcnsim_quad *quads;
    bool has_picture; // if not, a pixel shader has one wave

    unsigned launch;             // its place among the runs of the case
    const gcnsim_report *report; // NULL unless it has run
    gcnsim_exports *exports;
    size_t item_count;
};

// shader_setup.c

// Finds the shader, and applies the case's settings. An unknown stage is left to the code.
gcnsim_status set_up_shader(struct shading *shading, gcnsim_stage stage, gcnsim_error *error);
void free_shading(struct shading *shading);

// shader_bindings.c

gcnsim_status read_bindings(struct shading *shading, gcnsim_error *error);

// shader_attributes.c

// Gives the draw its parameters. If it has no primitives yet, the attributes say how many.
gcnsim_status read_attributes(struct shading *shading, gcnsim_error *error);
gcnsim_status read_flat_attributes(struct shading *shading, gcnsim_error *error);

// shader_scene.c

// Fills the draw, from the case or from what a vertex shader has exported. `vertices` may be NULL.
gcnsim_status read_scene(struct shading *shading, const struct shading *vertices, gcnsim_error *error);

// stage_case.c

// Runs the case's vertex shader, if it has one, and then its own. `ended` hears of each, with the status and
// the message that the library gave, and what it returns is passed on.
typedef gcnsim_status shading_callback(struct shading *shading, gcnsim_status status, gcnsim_error *error);
gcnsim_status shade(struct test_run *run, bool is_for_picture, shading_callback *ended, gcnsim_error *error);

// shader_picture.c

// Paints the valid pixels in their order. The picture must be freed even if this fails.
gcnsim_status paint(const struct shading *shading, struct picture *picture, gcnsim_error *error);
gcnsim_status read_shown_target(const struct shading *shading, unsigned *target, gcnsim_error *error);
gcnsim_status read_expected_picture(const struct node *node, struct picture *picture, gcnsim_error *error);
gcnsim_status expect_picture(const struct shading *shading, const struct node *node, gcnsim_error *error);

// The last valid item at a pixel, or else the last that covers it, or else SIZE_MAX.
size_t item_at_pixel(const struct shading *shading, uint64_t x, uint64_t y);

// shader_expect.c

struct export_name {
    unsigned target;
    int channel; // -1 for all
};

// Reads such as "mrt0" or "param3.y".
bool parse_export_name(const char *text, struct export_name *name);

struct label name_export_target(unsigned target);

// A bit for each channel that any item has written.
unsigned exported_channels(const struct shading *shading, unsigned target);

// Points the failure at the instruction that exported the item.
void place_at_export(const struct shading *shading, size_t item, unsigned target, struct failure *failure);

// Refuses a key of 'expect' that names both memory and an export or another resource.
gcnsim_status check_shader_names(const struct shading *shading, gcnsim_error *error);

// One entry of 'expect', about the exports of a bare wave.
gcnsim_status expect_wave_exports(struct test_run *run, const gcnsim_wave *wave, const struct node *key,
                                  const struct node *value, gcnsim_error *error);

// An entry_visitor, whose context is a shading.
gcnsim_status expect_shaded(void *context, const struct node *key, const struct node *value,
                            gcnsim_error *error);

#endif
