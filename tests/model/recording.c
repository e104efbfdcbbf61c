#include "recording.h"

#include <gcnsim/assembler.h>
#include <gcnsim/check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct debugger *debugger;
const struct cursor *cursor;
gcnsim_error error;

static gcnsim_code_object *assemble_kernel(const char *body) {
    char *text;
    assert_true(asprintf(&text,
                         "k: %s\n s_endpgm\n.type k, @function\n.globl k\n.size k, . - k\n"
                         ".rodata\n.p2align 6\n.amdhsa_kernel k\n"
                         ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n"
                         ".amdhsa_group_segment_fixed_size 1024\n"
                         ".amdhsa_next_free_sgpr 32\n.amdhsa_next_free_vgpr 32\n.end_amdhsa_kernel\n",
                         body) > 0);
    uint8_t *bytes;
    size_t size;
    gcnsim_code_object *object;
    assert_ok(gcnsim_assemble(text, strlen(text), &(gcnsim_assembly_options){.file_name = "k.s"}, &bytes,
                              &size, &error));
    assert_ok(gcnsim_code_object_open(bytes, size, NULL, &object, &error));
    free(bytes);
    free(text);
    return object;
}

static void launch(gcnsim_simulator *simulator, const gcnsim_code_object *object, struct scene scene) {
    enum { DWORDS = 1024 };
    const gcnsim_kernel *kernel;
    const gcnsim_report *report;
    gcnsim_buffer buffer;
    assert_ok(gcnsim_find_kernel(object, NULL, &kernel, &error));
    assert_ok(gcnsim_allocate(simulator, DWORDS * sizeof(uint32_t), "buffer 'y'", &buffer, &error));
    for (uint32_t i = 0; i < DWORDS; i++)
        ((uint32_t *)buffer.data)[i] = 1000 + i;
    gcnsim_launch_options options = {
        .dimensions = 1,
        .grid = {scene.groups ? scene.groups : 1},
        .grid_counts_groups = true,
        .block = {GCNSIM_LANES * (scene.waves ? scene.waves : 1)},
        .arguments = &(gcnsim_argument){&buffer.address, sizeof buffer.address},
        .argument_count = 1,
    };
    for (unsigned i = 0; i == 0 || i < scene.launches; i++)
        if (gcnsim_launch(simulator, kernel, &options, &report, &error) == GCNSIM_ERROR)
            fail_msg("%s", error.message);
}

void record(const char *body, struct scene scene) {
    char path[] = P_tmpdir "/gcnsim-model-XXXXXX";
    gcnsim_simulator *simulator;
    gcnsim_recorder *recorder;
    gcnsim_trace *trace;
    forget(NULL);
    gcnsim_code_object *object = assemble_kernel(body);
    int descriptor = mkstemp(path);
    assert_true(descriptor >= 0 && close(descriptor) == 0);
    assert_ok(gcnsim_simulator_create(&simulator, &error));
    assert_ok(gcnsim_set_checks(simulator, scene.checks ? scene.checks : "", &error));
    assert_ok(gcnsim_recorder_create(path, &scene.recording, &recorder, &error));
    assert_ok(gcnsim_record(recorder, simulator, NULL, &error));
    launch(simulator, object, scene);
    assert_ok(gcnsim_recorder_close(recorder, NULL, &error));
    gcnsim_simulator_destroy(simulator);
    gcnsim_code_object_close(object);
    assert_ok(gcnsim_trace_open(path, &trace, &error));
    unlink(path);
    assert_ok(debugger_create(trace, &debugger, &error));
    cursor = debugger_cursor(debugger);
}

int forget(void **state) {
    (void)state;
    if (debugger) {
        gcnsim_trace *trace = debugger_trace(debugger);
        debugger_destroy(debugger);
        gcnsim_trace_close(trace);
    }
    debugger = NULL;
    return 0;
}

struct location location_named(const char *text) {
    struct location location;
    assert_ok(parse_location(debugger, text, &location, &error));
    return location;
}

void go_to(uint64_t wave, uint64_t step) {
    assert_ok(debugger_go_to(debugger, (gcnsim_trace_position){wave, step}, &error));
}
