// Finds a file's shaders, by joining what its metadata says with what its code shows.
#include "sim/loader/shader/shader.h"

#include "sim/loader/names.h"
#include "sim/support/bits.h"

const char *gcnsim_stage_name(gcnsim_stage stage) {
    static const char *const names[] = {"unknown", "pixel", "vertex", "compute", "geometry or tessellation"};
    return names[(unsigned)stage < COUNT_OF(names) ? stage : GCNSIM_STAGE_UNKNOWN];
}

static void add_traits(gcnsim_shader *shader, const struct shader_traits *traits) {
    if (!shader->stage)
        shader->stage = traits->stage;
    shader->user_sgpr_count = (uint32_t)max_u64(shader->user_sgpr_count, traits->primitive_mask_sgpr);
    shader->attribute_count = traits->attribute_count;
    for (unsigned i = 0; i < GCNSIM_MAX_ATTRIBUTES; i++)
        if (traits->f16_attributes >> i & 1)
            shader->attributes[i] |= GCNSIM_ATTRIBUTE_F16;
}

static int compare_entry(const void *entry, const void *item) {
    return compare_numbers(*(const uint64_t *)entry, ((const struct stated_shader *)item)->shader.entry);
}

// PAL has one record for each stage. LLVM names it after the last function of that stage, and legacy notes
// name no function. So its settings also go to any function whose code fits the stage. Compute code shows no
// stage.
static const gcnsim_shader *settings_for(const struct stated_shaders *stated, uint64_t entry,
                                         gcnsim_stage stage) {
    // Only Mesa's list can be longer than the number of stages, and it is sorted by entry address.
    if (stated->list.count > STAGE_COUNT) {
        const struct stated_shader *item =
            bsearch(&entry, stated->list.items, stated->list.count, sizeof *item, compare_entry);
        return item ? &item->shader : NULL;
    }
    const gcnsim_shader *fitting = NULL;
    for (size_t i = 0; i < stated->list.count; i++) {
        const struct stated_shader *item = &stated->list.items[i];
        if (item->has_entry && item->shader.entry == entry)
            return &item->shader;
        if (item->has_entry ? item->shader.driver == GCNSIM_DRIVER_PAL && item->shader.stage == stage
                            : item->shader.stage == (stage ? stage : GCNSIM_STAGE_COMPUTE))
            fitting = &item->shader;
    }
    bool is_alone = stated->list.count == 1 && !stated->list.items->has_entry;
    return is_alone ? &stated->list.items->shader : fitting;
}

// `stage` is the stage that the user asked for, or GCNSIM_STAGE_UNKNOWN.
static gcnsim_shader shader_at(const gcnsim_code_object *object, const struct stated_shaders *stated,
                               uint64_t entry, const char *name, gcnsim_stage stage) {
    struct shader_traits traits = scan_shader(object, entry);
    const gcnsim_shader *settings = settings_for(stated, entry, traits.stage ? traits.stage : stage);
    gcnsim_shader shader = settings ? *settings : default_shader(object, GCNSIM_STAGE_UNKNOWN);
    shader.entry = entry;
    shader.name = name;
    add_traits(&shader, &traits);
    return shader;
}

// Visits every function, even those of unknown stage. Code that declares no function counts as one shader.
static void visit_candidates(const gcnsim_code_object *object, const struct stated_shaders *stated,
                             gcnsim_shader_callback *callback, void *context) {
    bool has_functions = false;
    for (size_t i = 0; i < object->labels.count; i++) {
        const struct label *label = &object->labels.items[i];
        if (label->function != i)
            continue;
        gcnsim_shader shader =
            shader_at(object, stated, label->address, label->plain_name, GCNSIM_STAGE_UNKNOWN);
        callback(&shader, context);
        has_functions = true;
    }
    for (size_t i = 0; !has_functions && i < object->parts.count; i++) {
        const struct image_part *part = &object->parts.items[i];
        if (!part->executable)
            continue;
        const struct label *label = function_at(object, part->address);
        gcnsim_shader shader =
            shader_at(object, stated, part->address, label ? label->plain_name : "", GCNSIM_STAGE_UNKNOWN);
        callback(&shader, context);
        return;
    }
}

struct visitor {
    gcnsim_shader_callback *callback;
    void *context;
};

static void visit_if_known(const gcnsim_shader *shader, void *context) {
    const struct visitor *visitor = context;
    if (shader->stage)
        visitor->callback(shader, visitor->context);
}

gcnsim_status gcnsim_list_shaders(const gcnsim_code_object *object, gcnsim_shader_callback *callback,
                                  void *context, gcnsim_error *error) {
    if (object->kernels.count)
        return GCNSIM_OK;
    struct stated_shaders stated = {0};
    gcnsim_status status = read_shader_metadata(object, &stated, error);
    if (status == GCNSIM_OK)
        visit_candidates(object, &stated, visit_if_known, &(struct visitor){callback, context});
    free(stated.list.items);
    return status;
}

// From the loosest to the closest.
enum fit { FIT_OTHER_STAGE, FIT_UNKNOWN_STAGE, FIT_STAGE };

struct search {
    gcnsim_stage stage;
    enum fit best;
    size_t count; // how many shaders have the best fit
    gcnsim_shader *shader;
    gcnsim_error names;
};

static void consider(const gcnsim_shader *shader, void *context) {
    struct search *search = context;
    enum fit fit = !shader->stage                                     ? FIT_UNKNOWN_STAGE
                   : !search->stage || shader->stage == search->stage ? FIT_STAGE
                                                                      : FIT_OTHER_STAGE;
    if (fit < search->best)
        return;
    if (fit > search->best)
        *search = (struct search){.stage = search->stage, .best = fit, .shader = search->shader};
    append_to_list(&search->names, shader->name, !search->count++);
    *search->shader = *shader;
}

static gcnsim_status choose(const gcnsim_code_object *object, const struct stated_shaders *stated,
                            const char *name, gcnsim_stage stage, gcnsim_shader *shader,
                            gcnsim_error *error) {
    if (name) {
        uint64_t entry;
        TRY(code_object_find_function(object, name, &entry, &name, error));
        *shader = shader_at(object, stated, entry, name, stage);
        return GCNSIM_OK;
    }
    if (object->kernels.count)
        return fail(error, GCNSIM_ERROR, "the file holds kernels, not shaders");
    struct search search = {.stage = stage, .shader = shader};
    visit_candidates(object, stated, consider, &search);
    if (!search.count)
        return fail(error, GCNSIM_ERROR, "there are no instructions to run");
    if (search.count > 1 && search.best == FIT_OTHER_STAGE)
        return fail(error, GCNSIM_ERROR, "the file has no %s shader, only: %s", gcnsim_stage_name(stage),
                    search.names.message);
    if (search.count > 1)
        return fail(error, GCNSIM_ERROR, "the file has %zu shaders that fit; name one of: %s", search.count,
                    search.names.message);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_find_shader(const gcnsim_code_object *object, const char *name, gcnsim_stage stage,
                                 gcnsim_shader *shader, gcnsim_error *error) {
    struct stated_shaders stated = {0};
    gcnsim_status status = read_shader_metadata(object, &stated, error);
    if (status == GCNSIM_OK)
        status = choose(object, &stated, name, stage, shader, error);
    free(stated.list.items);
    TRY(status);
    if (shader->stage == GCNSIM_STAGE_OTHER)
        return fail(
            error, GCNSIM_UNSUPPORTED,
            "'%.200s' is a geometry or tessellation shader; gcnsim runs pixel, vertex and compute shaders",
            shader->name);
    if (!shader->stage)
        shader->stage = stage;
    if (stage && shader->stage != stage)
        return fail(error, GCNSIM_ERROR, "the code is a %s shader, not a %s shader",
                    gcnsim_stage_name(shader->stage), gcnsim_stage_name(stage));
    return GCNSIM_OK;
}
