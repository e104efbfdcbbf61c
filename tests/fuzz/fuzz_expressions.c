// An expression is printed, followed back, watched and used as a condition, in a trace that seeds.py has
// prepared. The first byte picks the launch and the step.
#include "debug/model/stepping.h"
#include "debug/model/why.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SCALARS = 20, MOST_FOLLOWED = 2, LANE = 3 };

static gcnsim_error error;
static gcnsim_trace *trace;
static struct debugger *debugger;

static void record(gcnsim_recorder *recorder, const char *path) {
    gcnsim_simulator *simulator;
    gcnsim_code_object *object;
    const gcnsim_kernel *kernel;
    gcnsim_buffer out;
    size_t size;
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    assert(file);
    size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    gcnsim_argument arguments[] = {{&out.address, sizeof out.address}, {&(int){3}, sizeof(int)}};
    gcnsim_launch_options options = {
        .dimensions = 1, .grid = {4}, .arguments = arguments, .argument_count = 2};
    gcnsim_status status = gcnsim_simulator_create(&simulator, &error) ||
                           gcnsim_code_object_open(bytes, size, NULL, &object, &error) ||
                           gcnsim_find_kernel(object, NULL, &kernel, &error) ||
                           gcnsim_allocate(simulator, 256, "buffer 'out'", &out, &error) ||
                           gcnsim_set_checks(simulator, "", &error) ||
                           gcnsim_record(recorder, simulator, NULL, &error) ||
                           gcnsim_launch(simulator, kernel, &options, NULL, &error);
    assert(status == GCNSIM_OK);
    gcnsim_simulator_destroy(simulator);
    gcnsim_code_object_close(object);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    gcnsim_recorder *recorder;
    gcnsim_status status = gcnsim_recorder_create("variables.trace", NULL, &recorder, &error);
    assert(status == GCNSIM_OK);
    record(recorder, "O0.hsaco");
    record(recorder, "O2.hsaco");
    status = gcnsim_recorder_close(recorder, NULL, &error) ||
             gcnsim_trace_open("variables.trace", &trace, &error) ||
             debugger_create(trace, &debugger, &error) || debugger_set_lane(debugger, LANE, &error);
    assert(status == GCNSIM_OK);
    return 0;
}

static void print_and_follow(const char *text, enum value_format format) {
    struct answer answer;
    struct why why = {0};
    if (!succeeds(ask(debugger, (struct question){text, NULL, format, MOST_SCALARS}, LANE, &answer, &error),
                  &error))
        return;
    touch_text(answer.value.text);
    touch_text(answer.earlier);
    succeeds(ask_why_of_answer(debugger, &answer, MOST_FOLLOWED, &why, &error), &error);
    free(why.items);
    free_answer(&answer);
}

static void search_with(char *text) {
    const struct cursor *cursor = debugger_cursor(debugger);
    struct frame frame = selected_frame(debugger, NULL);
    struct breakpoint watch, *point;
    struct stop stop;
    char reason[STOP_TEXT_SIZE];
    if (succeeds(prepare_watchpoint(debugger, &frame, text, NULL, &watch, &error), &error))
        add_prepared_watchpoint(debugger, &watch);
    if (cursor->next)
        succeeds(add_breakpoint_if(debugger, &(struct code_addresses){1, {cursor->next->next_pc}}, text,
                                   &point, &error),
                 &error);
    if (succeeds(debugger_step(debugger, GCNSIM_TRACE_FORWARD, 3, &stop, &error), &error))
        describe_stop(debugger, &stop, reason);
    while ((point = breakpoint_at(debugger, 0)))
        delete_breakpoint(debugger, point->number);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gcnsim_trace_wave wave;
    struct location location;
    gcnsim_trace_span span;
    if (!size || gcnsim_trace_read_wave(trace, data[0] % 2, &wave, &error))
        return 0;
    char *text = strndup((const char *)data + 1, size - 1);
    error = (gcnsim_error){""};
    debugger_go_to(debugger, (gcnsim_trace_position){data[0] % 2, wave.end_step * data[0] / UINT8_MAX},
                   &error);
    is_plain_place(debugger, text, &location);
    print_and_follow(text, size % 4 ? FORMAT_COUNT : (enum value_format)(size / 4 % FORMAT_COUNT));
    succeeds(find_examined_memory(debugger, text, &span, &error), &error);
    search_with(text);
    free(text);
    return 0;
}
