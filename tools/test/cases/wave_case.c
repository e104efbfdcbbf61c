// A case that runs a few instructions, or a device function, on a bare wave.
#include "host/base/failure.h"
#include "host/settings/float_mode.h"
#include "test/expect/compare.h"
#include "test/expect/shader.h"

#include <stdlib.h>
#include <string.h>

struct wave_under_test {
    struct test_run *run;
    gcnsim_wave *wave;
};

// A copy of a range of registers, lane after lane, or of LDS.
struct state {
    struct shape shape;
    char *bytes;
};

// The library does not give the size of a wave's LDS, so this probes for its end.
static size_t lds_size(const gcnsim_wave *wave) {
    enum { GRANULE = 1024 };
    gcnsim_error ignored;
    size_t size = 0;
    while (gcnsim_wave_read_lds(wave, size + GRANULE, NULL, 0, &ignored) == GCNSIM_OK)
        size += GRANULE;
    return size;
}

static gcnsim_status find_shape(const struct wave_under_test *subject, const struct node *key,
                                struct shape *shape, gcnsim_error *error) {
    *shape = (struct shape){.name = key->text, .seed = seed_of(key->text)};
    if (is_word(key, "lds")) {
        shape->layout = LAYOUT_BYTES;
        shape->count = lds_size(subject->wave);
        shape->width = 1;
        shape->site.kind = SITE_LDS;
        return GCNSIM_OK;
    }
    gcnsim_register reg;
    if (gcnsim_find_register(gcnsim_wave_target(subject->wave), key->text, &reg, error) != GCNSIM_OK) {
        const char *advice = "";
        if (gcnsim_kernel_count(subject->run->request.object) && !setting(subject->run->test, "function"))
            advice = "; to launch a kernel, give 'grid'";
        else if (strchr(key->text, ':') && !strchr(key->text, '['))
            advice = "; a space must follow the colon";
        return refuse_at(key, error, "%s%s", error->message, advice);
    }
    bool has_lanes = gcnsim_has_lanes(reg);
    shape->layout = has_lanes ? LAYOUT_LANES : LAYOUT_SCALAR;
    shape->count = has_lanes ? GCNSIM_LANES : 1;
    shape->width = reg.count * sizeof(uint32_t);
    shape->site = (struct site){.kind = SITE_REGISTER, .reg = reg};
    return GCNSIM_OK;
}

// The caller frees the bytes in any case.
static gcnsim_status read_state(const struct wave_under_test *subject, const struct node *key,
                                struct state *state, gcnsim_error *error) {
    const struct shape *shape = &state->shape;
    TRY(find_shape(subject, key, &state->shape, error));
    state->bytes = allocate(shape->count, shape->width);
    if (shape->site.kind == SITE_LDS)
        return gcnsim_wave_read_lds(subject->wave, 0, state->bytes, shape->count, error);
    for (uint32_t lane = 0; lane < shape->count; lane++)
        TRY(gcnsim_wave_read(subject->wave, shape->site.reg, lane, state->bytes + lane * shape->width,
                             error));
    return GCNSIM_OK;
}

// Only what the pattern names is written, so that checks can tell it from what was never set.
static gcnsim_status write_state(gcnsim_wave *wave, const struct state *state, const struct pattern *pattern,
                                 gcnsim_error *error) {
    const struct shape *shape = &state->shape;
    for (const struct piece *piece = pattern->items; piece < pattern->items + pattern->count; piece++) {
        size_t size = piece->count * piece->stride;
        if (shape->site.kind == SITE_LDS) {
            TRY(gcnsim_wave_write_lds(wave, piece->offset, state->bytes + piece->offset, size, error));
            continue;
        }
        size_t last = (piece->offset + size - piece->stride) / shape->width;
        for (size_t lane = piece->offset / shape->width; lane <= last; lane++)
            TRY(gcnsim_wave_write(wave, shape->site.reg, (uint32_t)lane, state->bytes + lane * shape->width,
                                  error));
    }
    return GCNSIM_OK;
}

static gcnsim_status give_wave_state(void *context, const struct node *key, const struct node *value,
                                     gcnsim_error *error) {
    const struct wave_under_test *subject = context;
    struct state state = {0};
    struct pattern pattern = {0};
    if (find_block(&subject->run->memory, key->text))
        return refuse_at(key, error, "'%s' is memory, so its values belong under 'memory'", key->text);
    gcnsim_status status = read_state(subject, key, &state, error);
    if (status == GCNSIM_OK)
        status = read_given_pattern(&subject->run->memory, value, &state.shape, &pattern, error);
    if (status == GCNSIM_OK) {
        apply_pattern(&pattern, state.bytes);
        status = blame(value, write_state(subject->wave, &state, &pattern, error), error);
    }
    free_pattern(&pattern);
    free(state.bytes);
    return status;
}

static gcnsim_status expect_wave_state(void *context, const struct node *key, const struct node *value,
                                       gcnsim_error *error) {
    const struct wave_under_test *subject = context;
    struct export_name name;
    if (parse_export_name(key->text, &name) || is_word(key, "valid"))
        return expect_wave_exports(subject->run, subject->wave, key, value, error);
    struct state state = {0};
    gcnsim_status status = read_state(subject, key, &state, error);
    if (status == GCNSIM_OK)
        status = expect_values(subject->run, value, &state.shape, state.bytes, error);
    free(state.bytes);
    return status;
}

static gcnsim_status create_wave(struct test_run *run, gcnsim_wave **wave, gcnsim_error *error) {
    const struct node *function = setting(run->test, "function");
    if (function)
        TRY(need_text(function, "'function'", error));
    gcnsim_wave_options options = {.function = function ? function->text : NULL};
    TRY(read_dword(setting(run->test, "stack"), 1, UINT32_MAX, &options.stack_size, error));
    TRY(read_mode(setting_levels(run->test, "mode"), &options.mode, error));
    return blame(function ? function : run->test->node,
                 gcnsim_wave_create(run->request.simulator, run->request.object, &options, wave, error),
                 error);
}

// In 'expect', memory with the name of a register or an export would be compared in its place.
static gcnsim_status check_block_names(const struct wave_under_test *subject, gcnsim_error *error) {
    const struct test_run *run = subject->run;
    gcnsim_register reg;
    for (size_t i = 0; i < run->memory.blocks.count; i++)
        if (gcnsim_find_register(gcnsim_wave_target(subject->wave), run->memory.blocks.items[i].name, &reg,
                                 error) == GCNSIM_OK)
            return refuse_at(setting(run->test, "memory"), error,
                             "'%s' is a register, so it cannot name memory",
                             run->memory.blocks.items[i].name);
    return check_shader_names(run, lookup(run->test->node, "expect"), &(struct shader_stage){0}, error);
}

// A case's registers may overlap those that the file gives, but two keys of one mapping may not overlap.
static gcnsim_status check_given_once(const gcnsim_wave *wave, const struct node *level,
                                      gcnsim_error *error) {
    enum { FILE_SIZE = 256 };
    const struct node *given = lookup(level, "given"), *givers[GCNSIM_FILE_MODE + 1][FILE_SIZE] = {0};
    for (size_t i = 0; given && given->kind == NODE_MAPPING && i < given->count; i++) {
        const struct node *key = given->keys[i];
        gcnsim_register reg;
        if (gcnsim_find_register(gcnsim_wave_target(wave), key->text, &reg, error) != GCNSIM_OK)
            continue;
        for (const struct node **giver = &givers[reg.file][reg.first]; reg.count--; *giver++ = key)
            if (*giver)
                return refuse_at(key, error, "%s overlaps %s, so a register is given two values", key->text,
                                 (*giver)->text);
    }
    return GCNSIM_OK;
}

static gcnsim_status run_wave_case(struct test_run *run, gcnsim_error *error) {
    struct wave_under_test subject = {.run = run};
    TRY(create_wave(run, &subject.wave, error));
    TRY(check_block_names(&subject, error));
    TRY(check_given_once(subject.wave, run->test->defaults, error));
    TRY(check_given_once(subject.wave, run->test->node, error));
    TRY(visit_entries(setting_levels(run->test, "given"), "given", give_wave_state, &subject, error));
    struct run_request request = run->request;
    struct run_result result;
    request.kind = RUN_WAVE;
    request.wave = subject.wave;
    run_in_session(run->options->session, &request, &result, error);
    gcnsim_status status =
        judge(run, lookup(run->test->node, "expect"), &result, expect_wave_state, &subject, error);
    // If the wave reached its step limit, destroying it is what tells the observers that it has ended.
    gcnsim_wave_destroy(subject.wave);
    return status;
}

const struct case_kind wave_case = {
    .title = "a case for a bare wave",
    .keys = (const char *const[]){"given", "function", "mode", "stack", NULL},
    .deciding_keys = (const char *const[]){"given", "function", "mode", NULL},
    .run = run_wave_case,
};
