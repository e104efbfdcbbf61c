// A case that runs a pixel, vertex or compute shader.
#include "test/cases/stage_case.h"

#include "host/base/failure.h"
#include "test/expect/shader.h"

#define KEY(name) #name,

static void take_setting(const struct test_case *test, const char *key, struct setting *setting) {
    setting->inherited = lookup(test->defaults, key);
    setting->own = lookup(test->node, key);
}

static void take_stage_settings(const struct test_case *test, struct stage_settings *settings) {
    settings->place = test->node;
    take_setting(test, "asm", &settings->code.assembly);
    take_setting(test, "file", &settings->code.file);
    take_setting(test, "flags", &settings->code.flags);
#define TAKE(name) take_setting(test, #name, &settings->name);
    STAGE_SETTINGS(TAKE)
}

gcnsim_status read_case_settings(const struct test_case *test, struct shader_settings *settings,
                                 gcnsim_error *error) {
    static const char *const keys[] = {"asm", "file", "flags", "expect",
                                       COMMON_SETTINGS(KEY) VERTEX_SETTINGS(KEY) NULL};
    const struct node *vertex = setting(test, "vertex_shader");
    bool is_file_name = vertex && vertex->kind == NODE_SCALAR && *vertex->text;
    if (vertex && !is_file_name && (vertex->kind != NODE_MAPPING || vertex->count))
        TRY(CHECK_KEYS(vertex, "'vertex_shader'", error, keys));
    take_stage_settings(test, &settings->main);
    take_stage_settings(&(struct test_case){.node = vertex}, &settings->vertex);
    if (is_file_name)
        settings->vertex.code.file.own = vertex;
    const struct node *expected = lookup(lookup(test->node, "expect"), "picture");
    settings->expects_picture = expected != NULL;
    if (!expected || value_of(settings->main.size))
        return GCNSIM_OK;
    struct picture picture;
    TRY(read_expected_picture(expected, &picture, error));
    settings->default_size[0] = picture.width;
    settings->default_size[1] = picture.height;
    free_picture(&picture);
    return GCNSIM_OK;
}

// The result keeps each text once, so this may be repeated.
static void take_remarks(const struct shader_request *request, struct test_result *result) {
    for (size_t i = 0; i < request->warnings.count; i++)
        add_warning(result, request->warnings.items[i]);
    for (size_t i = 0; i < request->assumptions.count; i++)
        add_assumption(result, "%s", request->assumptions.items[i]);
}

static gcnsim_status judge_stage(void *context, const struct shader_stage *stage, gcnsim_error *error) {
    struct shader_under_test *subject = context;
    struct test_run *run = subject->run;
    subject->stage = stage;
    run->request.object = stage->shader.object;
    subject->expect = lookup(stage->place, "expect");
    take_remarks(subject->request, &run->result);
    TRY(check_shader_names(run, subject->expect, stage, error));
    gcnsim_status status = judge(run, subject->expect, &stage->result, expect_shaded, subject, error);
    if (stage == &subject->request->vertex && !has_ended(stage->result.status) &&
        run->result.status == GCNSIM_OK)
        add_failure(&run->result, run->test->node, "the vertex shader stopped, so nothing was drawn");
    return status;
}

static gcnsim_status run_stage_case(struct test_run *run, gcnsim_error *error) {
    struct shader_settings settings = {0};
    struct shader_request request = {.run = run->request, .memory = &run->memory};
    struct shader_under_test subject = {.run = run, .request = &request};
    TRY(read_case_settings(run->test, &settings, error));
    gcnsim_status status = read_shader_request(&settings, run->options->code, &request, error);
    if (status == GCNSIM_OK)
        status = run_shader_request(run->options->session, &request, judge_stage, &subject, error);
    take_remarks(&request, &run->result);
    free_shader_request(&request);
    return status;
}

const struct case_kind stage_case = {
    .title = "a shader's case",
    .keys = (const char *const[]){STAGE_SETTINGS(KEY) NULL},
    .deciding_keys = (const char *const[]){"stage", PIXEL_SETTINGS(KEY) VERTEX_SETTINGS(KEY) NULL},
    .run = run_stage_case,
};
