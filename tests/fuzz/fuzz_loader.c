// Any file is refused with a cause, or can be described, listed and launched with default arguments.
#include "host/arguments/argument_list.h"
#include "host/report/findings.h"
#include "tests/fuzz/harness.h"

enum { MOST_KERNELS = 3, MOST_LINES = 200, MOST_STEPS = 50 };

struct listing {
    const gcnsim_code_object *object;
    unsigned line_count;
};

static bool touch_line(const gcnsim_listing_line *line, void *context) {
    struct listing *listing = context;
    gcnsim_location location = gcnsim_locate(listing->object, line->address);
    const gcnsim_code_range *range = gcnsim_describe_address(listing->object, line->address);
    touch_text(range ? gcnsim_frame_at(range, line->address).name : NULL);
    const char *texts[] = {line->text, line->remark, location.function, location.file, location.directory};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        touch_text(texts[i]);
    return ++listing->line_count < MOST_LINES;
}

static void touch_name(const char *name, void *context) {
    (void)context;
    touch_text(name);
}

static void touch_input(gcnsim_register reg, const char *content, void *context) {
    (void)reg;
    touch_name(content, context);
}

static void run_shader(const gcnsim_shader *shader, void *simulator) {
    static const float positions[] = {-1, -1, 0, 1, 1, -1, 0, 1, -1, 1, 0, 1};
    const gcnsim_draw draw = {
        2, 2, 1, .positions = positions, .quads = &(gcnsim_quad){.coverage = 7}, .quad_count = 1};
    gcnsim_launch_options options = {.dimensions = 1, .grid = {1}, .threads = 1, .max_steps = MOST_STEPS};
    gcnsim_exports *exports = NULL;
    const gcnsim_report *report;
    gcnsim_error error = {""};
    gcnsim_list_shader_inputs(shader, touch_input, NULL);
    if (shader->stage == GCNSIM_STAGE_PIXEL)
        succeeds(gcnsim_run_pixels(simulator, shader, &draw, &options, &exports, &report, &error), &error);
    else if (shader->stage == GCNSIM_STAGE_VERTEX)
        succeeds(gcnsim_run_vertices(simulator, shader, &(gcnsim_vertices){.count = 3}, &options, &exports,
                                     &report, &error),
                 &error);
    else
        succeeds(gcnsim_run_compute(simulator, shader, &options, &report, &error), &error);
    gcnsim_exports_destroy(exports);
}

static void launch(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                   const gcnsim_kernel *kernel) {
    gcnsim_launch_options options = {
        .dimensions = 1, .grid = {1}, .grid_counts_groups = true, .threads = 1, .max_steps = MOST_STEPS};
    struct argument_list arguments;
    gcnsim_error error = {""};
    if (succeeds(start_arguments(&arguments, simulator, kernel, &error), &error) &&
        succeeds(complete_arguments(&arguments, &options, &error), &error)) {
        const gcnsim_report *report;
        succeeds(gcnsim_launch(simulator, kernel, &options, &report, &error), &error);
        for (size_t i = 0; i < report->finding_count; i++)
            print_finding(sink(), object, "input", &report->findings[i]);
    }
    free_arguments(&arguments);
}

static void use(const gcnsim_code_object *object, bool is_checked) {
    gcnsim_error error = {""};
    gcnsim_simulator *simulator;
    if (gcnsim_simulator_create(&simulator, &error))
        return;
    gcnsim_set_checks(simulator, is_checked ? "descriptor" : "", &error);
    succeeds(gcnsim_list_code(object, NULL, touch_line, &(struct listing){object, 0}, &error), &error);
    gcnsim_list_variables(object, touch_name, NULL);
    succeeds(gcnsim_list_shaders(object, run_shader, simulator, &error), &error);
    for (size_t i = 0; i < gcnsim_kernel_count(object) && i < MOST_KERNELS; i++) {
        const gcnsim_kernel *kernel = gcnsim_kernel_at(object, i), *found;
        const gcnsim_kernel_info *info = gcnsim_kernel_describe(kernel);
        succeeds(gcnsim_find_kernel(object, info->plain_name, &found, &error), &error);
        touch_text(gcnsim_kernel_occupancy(kernel, info->max_block_size, 0).limited_by);
        launch(simulator, object, kernel);
    }
    gcnsim_simulator_destroy(simulator);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gcnsim_error error = {""};
    size_t surveyed;
    if (succeeds(gcnsim_survey_binary(data, size, &surveyed, touch_name, NULL, &error), &error))
        assert(surveyed <= size);
    gcnsim_code_object *object;
    if (succeeds(gcnsim_code_object_open(data, size, NULL, &object, &error), &error)) {
        use(object, size % 2);
        gcnsim_code_object_close(object);
    }
    return 0;
}
