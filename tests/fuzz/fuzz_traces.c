// A trace is read in every way, and stepped through as the debugger does.
//
// Checksums and compression would keep nearly every mutation from the parser. So the linker's --wrap turns
// them off, and the seeds are recorded here, in that form, from the test files in the folder `tests`.
#include "debug/diff/diff.h"
#include "debug/model/packed.h"
#include "debug/model/shader/texture.h"
#include "debug/model/stepping.h"
#include "debug/model/verdict.h"
#include "debug/model/why.h"
#include "test/suite.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ITEMS = 4,
    MOST_STEPS = 40,
    MOST_FOLLOWED = 6,
    SEED_SIZE = 48 << 10,
    MOST_PIXELS = 1 << 16,
    MOST_COMPARED_STEPS = 2000
};

size_t store_plainly(void *context, void *to, size_t room, const void *from,
                     size_t size) __asm__("__wrap_ZSTD_compress2");
size_t load_plainly(void *context, void *to, size_t room, const void *from,
                    size_t size) __asm__("__wrap_ZSTD_decompressDCtx");
unsigned long no_checksum(void) __asm__("__wrap_crc32");

size_t store_plainly(void *context, void *to, size_t room, const void *from, size_t size) {
    (void)context;
    if (size > room)
        return SIZE_MAX;
    memcpy(to, from, size);
    return size;
}

size_t load_plainly(void *context, void *to, size_t room, const void *from, size_t size) {
    return store_plainly(context, to, room, from, size);
}

unsigned long no_checksum(void) {
    return 0;
}

static void record_seed(struct test_run *run, size_t number) {
    char path[64];
    snprintf(path, sizeof path, "seeds/%zu.trace", number);
    gcnsim_error error;
    gcnsim_recorder *recorder;
    gcnsim_simulator *simulator;
    gcnsim_status status =
        gcnsim_recorder_create(path, &(gcnsim_recorder_options){.max_size = SEED_SIZE}, &recorder, &error) ||
        gcnsim_simulator_create(&simulator, &error) || gcnsim_record(recorder, simulator, "seed", &error);
    assert(status == GCNSIM_OK);
    run->options->session->recorder = recorder;
    run_case(run, simulator);
    add_failure(&run->result, run->test->node, "a seed's failure")->wrong_values =
        json_pack("[{s:i, s:i}, {s:i, s:i}, {s:i}, {s:i}]", "register", 1, "file", 1, "address", 4, "size", 4,
                  "item", 3, "x", 2);
    trace_verdict(run);
    run->options->session->recorder = NULL;
    gcnsim_simulator_destroy(simulator);
    gcnsim_recorder_close(recorder, NULL, &error);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    struct session session = {0};
    struct suite suite = {.options.session = &session, .code = EMPTY_CODE_STORE};
    gcnsim_error error;
    gcnsim_status status = start_session(&session, &error) ||
                           load_suite(&suite, (char *[]){"tests", NULL}, &(struct selection){0}, &error);
    assert(status == GCNSIM_OK);
    for (size_t i = 0; i < suite.entries.count; i++)
        if (suite.entries.items[i].run.test)
            record_seed(&suite.entries.items[i].run, i);
    free_checking(&session.checking);
    free_suite(&suite);
    return 0;
}

static gcnsim_error error;

static void read_run(gcnsim_trace *trace, uint64_t number) {
    const gcnsim_trace_run *run = gcnsim_trace_run_at(trace, number);
    const gcnsim_trace_line *lines;
    const gcnsim_trace_count *counts;
    size_t count;
    for (size_t i = 0; i < run->finding_count; i++)
        touch_text(run->findings[i].check);
    for (size_t i = 0; i < run->buffer_count; i++)
        touch_text(run->buffers[i].label);
    succeeds(gcnsim_trace_read_counts(trace, number, &counts, &count, &error), &error);
    if (!succeeds(gcnsim_trace_read_listing(trace, number, &lines, &count, &error), &error))
        return;
    for (const gcnsim_trace_line *line = lines; line < lines + count; line++) {
        touch_text(line->listing.text);
        if (line->source && line->source_line - 1 < line->source->line_count)
            touch_text(line->source->lines[line->source_line - 1]);
    }
}

static void read_wave(gcnsim_trace *trace, uint64_t number) {
    gcnsim_trace_wave wave;
    uint64_t steps[4], first;
    size_t count;
    if (!succeeds(gcnsim_trace_read_wave(trace, number, &wave, &error), &error))
        return;
    assert(gcnsim_trace_run_at(trace, wave.run) && wave.index < wave.group_size &&
           wave.first_step <= wave.end_step);
    gcnsim_trace_position start = {number, wave.first_step};
    succeeds(gcnsim_trace_read_barriers(trace, start, steps, sizeof steps / sizeof *steps, &count, &error),
             &error);
    succeeds(gcnsim_trace_find_workgroup(trace, wave.run, wave.workgroup, &first, &error), &error);
}

static void ask_about(struct debugger *debugger, struct location location) {
    struct why why = {0};
    succeeds(ask_why(debugger, &location, MOST_FOLLOWED, &why, &error), &error);
    free(why.items);
}

static void ask_about_last_step(struct debugger *debugger) {
    const gcnsim_trace_step *step = debugger_cursor(debugger)->previous;
    if (step && step->access_count) {
        const gcnsim_access *access = step->accesses;
        ask_about(debugger,
                  (struct location){.is_memory = true, .span = {access->space, access->address, 4}});
    } else if (step && step->change_count) {
        ask_about(debugger, (struct location){.reg = step->changes->reg, .lane = GCNSIM_EVERY_LANE});
    }
}

static void ask_about_variables(struct debugger *debugger) {
    struct variable_list variables = {0};
    struct frame frame = innermost_frame(debugger, debugger_cursor(debugger)->position);
    do {
        list_variables(&frame, &variables);
        for (size_t i = 0; i < variables.count && i < MOST_STEPS; i++) {
            struct answer answer;
            struct question question = {NULL, variables.items[i], FORMAT_COUNT, MOST_STEPS};
            if (succeeds(ask_in_frame(debugger, debugger_cursor(debugger)->position, &frame, question, 0,
                                      &answer, &error),
                         &error))
                free_answer(&answer);
        }
    } while (move_to_caller(debugger, &frame));
    free((void *)variables.items);
}

static void show_textures(struct debugger *debugger, const struct lane_io *io) {
    for (size_t i = 0; i < io->descriptors.count && i < MOST_ITEMS; i++) {
        const gcnsim_descriptor_info *info = &io->descriptors.items[i].info;
        struct texture_data data = {0};
        struct picture picture = {0};
        size_t unknown;
        touch_text(info->text);
        if (info->size <= MOST_PIXELS && succeeds(load_texture(debugger, info, &data, &error), &error))
            succeeds(paint_texture(&data, info->layout.level_count - 1, 0, &picture, &unknown, &error),
                     &error);
        free_picture(&picture);
        free_texture_data(&data);
    }
}

static void look_at_shader(struct debugger *debugger) {
    const struct cursor *cursor = debugger_cursor(debugger);
    const gcnsim_trace_stage *stage = stage_of(debugger_trace(debugger), cursor->wave.run);
    const struct lane_io *io = debugger_lane_io(debugger);
    struct location location = {.reg = {GCNSIM_FILE_VECTOR, 1, 1}};
    struct picture picture = {0};
    char text[IO_TEXT_SIZE];
    name_item(stage, item_of(&cursor->wave, 3), text);
    describe_fragment(stage, visible_fragment(stage, (struct pixel){2, 2}), text);
    for (size_t i = 0; i < io->vectors.count; i++)
        format_io_vector(&io->vectors.items[i], 0, text);
    show_textures(debugger, io);
    packed_format_of(debugger, location.reg);
    wrong_value_in(debugger, &location, 0);
    debugger_expected_picture(debugger);
    if (stage->quad_count && stage->width * stage->height <= MOST_PIXELS)
        succeeds(
            paint_target(debugger_trace(debugger), cursor->wave.run, main_target(stage), &picture, &error),
            &error);
    free_picture(&picture);
}

static bool give_up(void *context) {
    (void)context;
    return true;
}

static void debug(gcnsim_trace *trace) {
    struct debugger *debugger;
    struct stop stop;
    char text[STOP_TEXT_SIZE];
    if (!succeeds(debugger_create(trace, &debugger, &error), &error))
        return;
    debugger_on_interrupt(debugger, give_up, NULL);
    for (int i = 0; i < MOST_ITEMS; i++)
        if (succeeds(debugger_step(debugger, GCNSIM_TRACE_FORWARD, 3, &stop, &error), &error))
            ask_about_last_step(debugger);
    ask_about_variables(debugger);
    if (succeeds(debugger_continue(debugger, GCNSIM_TRACE_FORWARD, &stop, &error), &error))
        describe_stop(debugger, &stop, text);
    if (succeeds(debugger_step_line(debugger, GCNSIM_TRACE_BACKWARD, LINE_OVER, &stop, &error), &error))
        ask_about_last_step(debugger);
    if (succeeds(debugger_run_to_nearest(debugger, &(struct goal){.kind = GOAL_NAN}, &stop, &error), &error))
        describe_stop(debugger, &stop, text);
    look_at_shader(debugger);
    if (succeeds(debugger_go_to(debugger, (gcnsim_trace_position){1, UINT64_MAX}, &error), &error))
        look_at_shader(debugger);
    debugger_destroy(debugger);
}

static void compare_with(const char *other) {
    struct diff_options options = {
        {"input.trace", other}, .types = (const char *[]){NULL}, .why_limit = MOST_FOLLOWED};
    json_t *json = json_object();
    diff_traces(&options, json, &error);
    json_decref(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gcnsim_trace *trace;
    error = (gcnsim_error){""};
    write_file("input.trace", data, size);
    if (!succeeds(gcnsim_trace_open("input.trace", &trace, &error), &error))
        return 0;
    const gcnsim_trace_summary *summary = gcnsim_trace_describe(trace);
    gcnsim_trace_step step;
    for (uint64_t order = 0; order < summary->step_count && order < MOST_STEPS; order++)
        if (succeeds(gcnsim_trace_read_step_in_order(trace, order, &step, &error), &error))
            touch_text(step.text);
    for (uint64_t run = 0; run < summary->run_count && run < MOST_ITEMS; run++)
        read_run(trace, run);
    for (uint64_t wave = 0; wave < summary->wave_count && wave < MOST_ITEMS; wave++)
        read_wave(trace, wave);
    debug(trace);
    if (summary->step_count <= MOST_COMPARED_STEPS)
        compare_with(size % 2 ? "input.trace" : "seeds/0.trace");
    gcnsim_trace_close(trace);
    return 0;
}
