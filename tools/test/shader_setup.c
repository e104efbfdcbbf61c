// The settings that a driver would give a shader, as a case states them.
#include "host/base/failure.h"
#include "test/float_mode.h"
#include "test/shading.h"

#include <ctype.h>
#include <stdlib.h>

static gcnsim_status read_dword(const struct shading *shading, const char *key, uint32_t most,
                                uint32_t *value, gcnsim_error *error) {
    uint64_t number = *value;
    TRY(read_count(setting(&shading->test, key), 0, most, &number, error));
    *value = (uint32_t)number;
    return GCNSIM_OK;
}

// Words stand for their bits, and a number for itself.
static gcnsim_status read_bits(const struct node *node, const char *const *words, uint32_t most,
                               uint32_t *mask, gcnsim_error *error) {
    *mask = 0;
    for (size_t i = 0; i < item_count(node); i++) {
        const struct node *item = item_at(node, i);
        uint64_t bits = 0;
        unsigned bit = 0;
        bool is_number = isdigit((unsigned char)*item->text);
        TRY(is_number ? read_count(item, 0, most, &bits, error) : read_choice(item, words, &bit, error));
        *mask |= is_number ? (uint32_t)bits : 1U << bit;
    }
    return GCNSIM_OK;
}

static void count_pixel_shader(const gcnsim_shader *shader, void *count) {
    *(size_t *)count += shader->stage == GCNSIM_STAGE_PIXEL;
}

// A PAL note has one register for all pixel shaders, in which LLVM sets the bits of each.
static gcnsim_status warn_of_merged_inputs(const struct shading *shading, gcnsim_error *error) {
    const gcnsim_shader *shader = &shading->shader;
    size_t count = 0;
    if (shader->driver == GCNSIM_DRIVER_PAL && __builtin_popcount(shader->input_addr) > 1)
        TRY(gcnsim_list_shaders(shader->object, count_pixel_shader, &count, error));
    if (count < 2)
        return GCNSIM_OK;
    refuse(error,
           "gcnsim: warning: the file's SPI_PS_INPUT_ADDR, 0x%x, merges those of its %zu pixel shaders, and "
           "may be wrong for '%.80s'; give input_addr, or compile it alone or for mesa3d",
           shader->input_addr, count, shader->name);
    add_warning(&shading->run->result, error->message);
    return GCNSIM_OK;
}

static gcnsim_status read_pixel_inputs(struct shading *shading, gcnsim_error *error) {
    gcnsim_shader *shader = &shading->shader;
    const char *names[GCNSIM_INPUT_COUNT + 1];
    for (unsigned bit = 0; bit <= GCNSIM_INPUT_COUNT; bit++)
        names[bit] = gcnsim_pixel_input_name(bit);
    const struct node *enabled = setting(&shading->test, "input_ena");
    const struct node *addressed = setting(&shading->test, "input_addr");
    bool is_stated_by_file = shader->input_addr;
    TRY(addressed ? read_bits(addressed, names, UINT16_MAX, &shader->input_addr, error)
                  : warn_of_merged_inputs(shading, error));
    if (enabled)
        TRY(read_bits(enabled, names, UINT16_MAX, &shader->input_ena, error));
    else if (addressed)
        shader->input_ena = shader->input_addr & (is_stated_by_file ? shader->input_ena : UINT16_MAX);
    return GCNSIM_OK;
}

static gcnsim_status read_color_formats(struct shading *shading, gcnsim_error *error) {
    static const char *const names[] = {"any",     "32_r",   "32_gr",  "32_ar",   "fp16", "unorm16",
                                        "snorm16", "uint16", "sint16", "32_abgr", NULL};
    const struct node *node = setting(&shading->test, "color_formats");
    if (item_count(node) > GCNSIM_TARGET_MRTZ)
        return refuse_at(node, error, "there are only %d colour targets", GCNSIM_TARGET_MRTZ);
    for (size_t mrt = 0; mrt < item_count(node); mrt++) {
        unsigned format = 0;
        TRY(read_choice(item_at(node, mrt), names, &format, error));
        shading->shader.color_formats[mrt] = format;
    }
    return GCNSIM_OK;
}

static gcnsim_status read_system_sgprs(struct shading *shading, gcnsim_error *error) {
    static const char *const names[] = {"x", "y", "z", "info", NULL};
    const struct node *node = setting(&shading->test, "workgroup_ids");
    if (!node)
        return GCNSIM_OK;
    uint32_t mask;
    TRY(read_bits(node, names, 0xf, &mask, error));
    for (unsigned axis = 0; axis < 3; axis++)
        shading->shader.has_workgroup_id[axis] = mask >> axis & 1;
    shading->shader.has_workgroup_info = mask >> 3 & 1;
    return GCNSIM_OK;
}

static gcnsim_status read_settings(struct shading *shading, gcnsim_error *error) {
    static const char *const drivers[] = {"none", "pal", "mesa", NULL};
    gcnsim_shader *shader = &shading->shader;
    unsigned driver = shader->driver;
    TRY(read_choice(setting(&shading->test, "driver"), drivers, &driver, error));
    shader->driver = driver;
    TRY(read_dword(shading, "user_sgprs", GCNSIM_MAX_USER_SGPRS, &shader->user_sgpr_count, error));
    TRY(read_dword(shading, "address_high", UINT32_MAX, &shader->address_high, error));
    TRY(read_dword(shading, "scratch", UINT32_MAX, &shader->scratch_size, error));
    TRY(read_dword(shading, "lds", UINT32_MAX, &shader->lds_size, error));
    TRY(read_mode(&shading->test, &shader->mode, error));
    TRY(read_pixel_inputs(shading, error));
    TRY(read_color_formats(shading, error));
    TRY(read_flat_attributes(shading, error));
    return read_system_sgprs(shading, error);
}

// A vertex shader with no code of its own shares the case's.
static gcnsim_status find_object(struct shading *shading, const gcnsim_code_object **object,
                                 gcnsim_error *error) {
    struct test_run *run = shading->run;
    TRY(open_code(run, error));
    *object = run->object;
    const struct node *own = shading->test.node;
    if (own == run->test->node || (!lookup(own, "asm") && !lookup(own, "file")))
        return GCNSIM_OK;
    return find_code(run->code, &shading->test, gcnsim_code_object_target(run->object), object, error);
}

gcnsim_status set_up_shader(struct shading *shading, gcnsim_stage stage, gcnsim_error *error) {
    const struct node *function = setting(&shading->test, "function");
    if (function)
        TRY(need_text(function, "'function'", error));
    const gcnsim_code_object *object;
    TRY(find_object(shading, &object, error));
    TRY(blame(function ? function : shading->test.node,
              gcnsim_find_shader(object, function ? function->text : NULL, stage, &shading->shader, error),
              error));
    if (!shading->shader.stage)
        return refuse_at(shading->test.node, error, "give 'stage': pixel, vertex or compute");
    TRY(read_settings(shading, error));
    return read_bindings(shading, error);
}

void free_shading(struct shading *shading) {
    gcnsim_exports_destroy(shading->exports);
    free(shading->quads);
    free(shading->bindings);
    free(shading->resources);
}
