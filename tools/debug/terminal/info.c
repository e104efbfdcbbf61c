// The topics of `info`.
#include "debug/terminal/terminal.h"
#include "host/report/trace_text.h"

const gcnsim_finding *finding_numbered(const gcnsim_trace *trace, uint64_t number,
                                       const gcnsim_trace_run **run) {
    for (uint64_t i = 0; (*run = gcnsim_trace_run_at(trace, i)); i++) {
        if (number <= (*run)->finding_count)
            return &(*run)->findings[number - 1];
        number -= (*run)->finding_count;
    }
    return NULL;
}

static gcnsim_status info_findings(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const gcnsim_trace *trace = debugger_trace(terminal->debugger);
    const gcnsim_trace_run *run;
    uint64_t number = 0;
    (void)request, (void)error;
    for (uint64_t i = 0; (run = gcnsim_trace_run_at(trace, i)); i++) {
        for (size_t k = 0; k < run->finding_count; k++) {
            printf("%" PRIu64 ": ", ++number);
            if (gcnsim_trace_describe(trace)->run_count > 1)
                printf("launch %" PRIu64 ": ", run->number);
            print_finding_briefly(stdout, &run->findings[k]);
        }
    }
    if (!number)
        puts(terminal->cursor->run->has_ended ? "No findings."
                                              : "The trace ends before the findings were known.");
    return GCNSIM_OK;
}

static gcnsim_status info_waves(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct cursor *cursor = terminal->cursor;
    (void)request;
    for (uint32_t i = 0; i < cursor->wave.group_size; i++) {
        gcnsim_trace_wave wave;
        TRY(gcnsim_trace_read_wave(debugger_trace(terminal->debugger),
                                   cursor->position.wave - cursor->wave.index + i, &wave, error));
        fputs(i == cursor->wave.index ? "* " : "  ", stdout);
        print_wave_name(stdout, &wave);
        if (wave.end_step > wave.first_step)
            printf(": steps %" PRIu64 " to %" PRIu64, wave.first_step, wave.end_step - 1);
        else
            fputs(": no steps", stdout);
        puts(wave.has_ended ? "" : ", and no end");
    }
    printf("The trace has %" PRIu64 " wave%s of this launch.\n", cursor->run->wave_count,
           plural(cursor->run->wave_count));
    return GCNSIM_OK;
}

static gcnsim_status info_buffers(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const gcnsim_trace_run *run = terminal->cursor->run;
    (void)request, (void)error;
    for (size_t i = 0; i < run->buffer_count; i++)
        print_safely(stdout, "0x%012" PRIx64 "  %10" PRIu64 " bytes  %s\n", run->buffers[i].address,
                     run->buffers[i].size, run->buffers[i].label);
    printf("%14s  %10u bytes  LDS\n", "", run->lds_size);
    return GCNSIM_OK;
}

static gcnsim_status info_launches(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const gcnsim_trace_run *run;
    struct verdict verdict = {0};
    (void)request, (void)error;
    for (uint64_t i = 0; (run = gcnsim_trace_run_at(debugger_trace(terminal->debugger), i)); i++) {
        fputs(run == terminal->cursor->run ? "* " : "  ", stdout);
        print_run_title(stdout, run);
        read_verdict(debugger_trace(terminal->debugger), i, &verdict);
        fputs(": ", stdout);
        print_outcome(stdout, run, &verdict, "cut short");
    }
    free_verdict(&verdict);
    return GCNSIM_OK;
}

static const struct {
    const char *name;
    command_handler *run;
    const char *format;
} topics[] = {
    {"locals", info_locals, ""},
    {"args", info_arguments, ""},
    {"stack", backtrace_command, ""},
    {"registers", info_registers, ""},
    {"all-registers", info_registers, "all"},
    {"breakpoints", info_breakpoints, ""},
    {"watchpoints", info_breakpoints, ""},
    {"waves", info_waves, ""},
    {"threads", info_waves, ""},
    {"findings", info_findings, ""},
    {"buffers", info_buffers, ""},
    {"launches", info_launches, ""},
    {"lanes", info_lanes, ""},
    {"pixel", info_pixel, ""},
    {"vertex", info_pixel, ""},
    {"descriptors", info_descriptors, ""},
    {"test", info_test, ""},
    // These short forms would otherwise be ambiguous.
    {"b", info_breakpoints, ""},
    {"la", info_launches, ""},
    {"t", info_waves, ""},
};

static const char *topic_name_at(size_t index) {
    return index < COUNT_OF(topics) ? topics[index].name : NULL;
}

gcnsim_status info_command_group(struct terminal *terminal, struct request request, gcnsim_error *error) {
    size_t index = 0;
    TRY(choose_name(cut_word(&request.text), topic_name_at, "topic", &index, error));
    request.format = topics[index].format;
    return topics[index].run(terminal, request, error);
}
